"""Which items of two tasks are translations of each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import product
from statistics import StatisticsError, correlation

from benchbuild.core.tasktype import TaskType
from benchbuild.curate.fingerprints import published_key
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import Record
from benchbuild.tasks.answers.spans import labels_in

SAME_LABELS = 0.9  # of the items with one id in two languages, if they are translations
SAME_LENGTHS, FEWEST_PASSAGES = 0.8, 10  # a correlation that is rarely reached by chance
FEWEST_RARER = 10  # labels besides the commonest, without which two files may agree by chance
_HASH = re.compile(r"[0-9a-f-]{16,}")  # as SQuAD's ids are; no two files share one by chance
ByFileId = dict[tuple[object, ...], Record]


def translations_in(ours: Ledger, theirs: Ledger) -> dict[str, Record]:
    """Their item for each id of ours.

    They are known by the ids that `translate` keeps, by the type's keys, or by the files' ids.
    """
    same_ids = ((r, theirs.records[r.id]) for r in ours if r.id in theirs.records)
    made = {a.id: b for a, b in same_ids if (a.original or b.original) and not a.item.draft}
    return _published(ours, theirs) | made


def _published(ours: Ledger, theirs: Ledger) -> dict[str, Record]:
    kind = ours.task.type
    known = {key: r for r in theirs if (key := published_key(kind, r.fields))}
    found = {r.id: known[key] for r in ours if (key := published_key(kind, r.fields)) in known}
    return found or with_same_file_ids(ours, theirs)


def with_same_file_ids(ours: Ledger, theirs: Ledger) -> dict[str, Record]:
    """As `translations_in`, by the files' ids alone."""
    # A later batch may count its rows anew, or have no translation. It must not hide the others.
    by_file = (_paired(*files) for files in product(_each_file(ours), _each_file(theirs)))
    candidates = [_paired(_by_file_id(ours), _by_file_id(theirs))]
    candidates += sorted(filter(_has_varied_labels, by_file), key=len)
    parallel = (pairs for pairs in candidates if _are_parallel(ours.task.type, pairs))
    return {a.id: b for pairs in parallel for a, b in pairs}


def imported_translations(
    ours: Ledger, items: Collection[str], ledgers: Iterable[Ledger]
) -> Iterator[tuple[str, Ledger, Record]]:
    """Each of these ids with the item that a parallel file gives in another language's task."""
    for theirs in ledgers if items else ():
        is_same_type = ours.task.type.name == theirs.task.type.name
        if is_same_type and ours.task.language.code != theirs.task.language.code:
            same = with_same_file_ids(ours, theirs)
            yield from ((id, theirs, same[id]) for id in items if id in same)


def _paired(own: ByFileId, known: ByFileId) -> list[tuple[Record, Record]]:
    return [(record, known[key]) for key, record in own.items() if key in known]


def _has_varied_labels(pairs: list[tuple[Record, Record]]) -> bool:
    counts = Counter(a.label for a, b in pairs if a.label and b.label)
    return counts.total() - max(counts.values(), default=0) >= FEWEST_RARER


def _are_parallel(task_type: TaskType, pairs: list[tuple[Record, Record]]) -> bool:
    """Unrelated files count their rows alike, but do not label them alike."""
    kind = task_type.answer_kind
    labels = [(a.label, b.label) for a, b in pairs if a.label and b.label]
    if not kind.marks_spans:
        agreed = sum(a == b for a, b in labels)
    elif all(_HASH.fullmatch(str(a.item.source.ids["id"])) for a, _ in pairs):
        return True
    elif kind.labels_spans:  # their offsets differ between languages
        agreed = sum(labels_in(a) == labels_in(b) for a, b in labels)
    else:
        texts = {(a.fields[task_type.target], b.fields[task_type.target]) for a, b in pairs}
        return _lengths_agree([(len(str(a)), len(str(b))) for a, b in texts])
    return agreed >= SAME_LABELS * len(labels)


def _lengths_agree(lengths: list[tuple[int, int]]) -> bool:
    """A long passage has a long translation (Gale and Church, 1993)."""
    with suppress(StatisticsError):  # all have one length
        if len(lengths) >= FEWEST_PASSAGES:
            ours, theirs = zip(*lengths, strict=True)
            return correlation(ours, theirs) >= SAME_LENGTHS
    return False


def _each_file(ledger: Ledger) -> list[ByFileId]:
    files = defaultdict(list)
    for record in ledger:
        files[record.item.source.file].append(record)
    return list(filter(None, map(_by_file_id, files.values())))


def _by_file_id(items: Iterable[Record]) -> ByFileId:
    """With the split, where each split's file counts anew."""
    records = [record for record in items if "id" in record.item.source.ids]
    ids = Counter(record.item.source.ids["id"] for record in records)
    anew = len(ids) < len(records)
    return {(r.item.source.ids["id"], r.item.split if anew else None): r for r in records}
