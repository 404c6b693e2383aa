"""Texts and groups that are in two splits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from benchbuild.audit.contamination import long_texts
from benchbuild.audit.context import AuditContext
from benchbuild.audit.findings import Finding, Severity, few, once, quoted
from benchbuild.audit.fuzzy_index import FuzzyIndex
from benchbuild.core.items import HELD_OUT, SPLITS
from benchbuild.curate.records import Record
from benchbuild.text.near_duplicates import letters_of
from benchbuild.text.normalise import skeleton

# Published splits keep scores comparable, which is worth more than a few copies cost.
TOLERATED_IF_PUBLISHED = 0.02

Pair = tuple[Record, Record]  # an item of validation or test, and its like in an earlier split
_KEPT = "If these splits are official, keep them and waive this, so that the card says so."


def check_leaks(subject: AuditContext) -> Iterator[Finding]:
    """Each leaked item is reported once, under the plainest cause."""
    if exact := list(_across_splits(subject.copies)):
        remedy = f"Each is followed by its copy in the earlier split: reject that. {_KEPT}"
        severity = _severity(subject, exact)
        yield _leak(subject, "exact", severity, exact, "the same text as an item", remedy)
    known = {later.id for later, _ in exact}
    for kind, groups in sorted(_straddling(subject).items()):
        pairs = list(_across_splits(groups))
        if any(later.id not in known for later, _ in pairs):
            known |= {later.id for later, _ in pairs}
            ours = any(a.label and b.label and not (a.item.split or b.item.split) for a, b in pairs)
            remedy = f"Reject the items on one side. {_KEPT}"
            what = f"the same {kind} as an item"
            yield _leak(subject, kind, "error" if ours else "warning", pairs, what, remedy)
    if near := [pair for pair in _near(subject) if pair[0].id not in known]:
        remedy = f"Each is followed by its like: reject that if it gives the answer away. {_KEPT}"
        yield _leak(subject, "near", "warning", near, "nearly the same text as an item", remedy)
    known |= {later.id for later, _ in near}
    if parts := [pair for pair in _sharing_a_part(subject) if pair[0].id not in known]:
        remedy = f"Reject the items on one side, unless that text is a formula. {_KEPT}"
        yield _leak(subject, "part", "note", parts, "one of the texts of an item", remedy)


def _across_splits(sets: Iterable[list[Record]]) -> Iterator[Pair]:
    for records in sets:
        placed = sorted((record for record in records if record.split), key=_order)
        # One with a gold label is the better witness, since only those are released.
        first = min(placed, key=lambda r: (_order(r), r.label is None), default=None)
        yield from ((later, first) for later in placed if first and later.split != first.split)


def _order(record: Record) -> int:
    return SPLITS.index(record.split)


def _straddling(subject: AuditContext) -> dict[str, list[list[Record]]]:
    """By kind of group, the items of each group that has several."""
    members: defaultdict[str, list[Record]] = defaultdict(list)
    for record in subject.records:
        for group in sorted(subject.groups[record.id]) if record.split else ():
            members[group].append(record)
    kinds = defaultdict(list)
    for group, records in members.items():
        if len(records) > 1:
            kinds[group.partition(":")[0]].append(records)
    return kinds


def _near(subject: AuditContext) -> Iterator[Pair]:
    by_split: list[dict[str, Record]] = [{} for _ in SPLITS]
    for record in subject.records:
        if record.split:
            by_split[_order(record)].setdefault(letters_of(skeleton(subject.whole(record))), record)
    for place in (2, 1):
        later = by_split[place]
        earlier = {text: r for each in reversed(by_split[:place]) for text, r in each.items()}
        if later and earlier:
            records = list(earlier.values())
            likes = dict(FuzzyIndex(list(later)).like(list(earlier)))
            for own, (text, record) in enumerate(later.items()):
                if own in likes:
                    yield record, records[likes[own]]
                elif text and text in earlier:  # too short to have a piece
                    yield record, earlier[text]


def _sharing_a_part(subject: AuditContext) -> Iterator[Pair]:
    """In any field, grouped or not: one item's hypothesis may be another's premise."""
    if sum(not text.option for text in subject.type.texts) > 1:
        sets = long_texts(subject, subject.records).values()
        yield from _across_splits(records for records in sets if len(records) > 1)


def _severity(subject: AuditContext, pairs: Sequence[Pair]) -> Severity:
    released = [pair for pair in pairs if all(record.label for record in pair)]
    if not all(_is_published(subject, record) for pair in released for record in pair):
        return "error"
    many = len(released) > TOLERATED_IF_PUBLISHED * len(subject.held_out)
    return "error" if many else "warning"


def _is_published(subject: AuditContext, record: Record) -> bool:
    """Its split came with a published data set's keys, or from the Hub (`owner/name`)."""
    has_keys = any(key.name in record.fields for key in subject.type.keys)
    return bool(record.item.split) and (has_keys or "/" in record.item.source.file)


def _leak(
    subject: AuditContext,
    about: str,
    severity: Severity,
    pairs: Sequence[Pair],
    what: str,
    remedy: str,
) -> Finding:
    pairs = sorted(pairs, key=lambda pair: (-_order(pair[0]), _order(pair[1])))
    sizes = Counter(record.split for record in subject.held_out)
    first = {later.id: (later.split, earlier.split) for later, earlier in reversed(pairs)}
    counts = Counter(first.values())
    parts = [
        f"{counts[later, earlier]:,} of {sizes[later]:,} in {later}, with {earlier}"
        for later in reversed(HELD_OUT)
        for earlier in SPLITS
        if counts[later, earlier]
    ]
    shown = ((b,) if about == "exact" else (a, b) for a, b in pairs)
    return Finding(
        "leak",
        severity,
        f"Items have {what} of another split: {'; '.join(parts)}.",
        once(record.id for pair in pairs for record in pair),
        remedy,
        about=about,
        examples=few(quoted(*map(subject.whole, each)) for each in shown),
    )
