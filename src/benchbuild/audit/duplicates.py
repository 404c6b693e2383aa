"""Items that are copies of each other within a split, or that have two labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from benchbuild.audit.context import AuditContext
from benchbuild.audit.findings import Finding, counted, few, once, quoted
from benchbuild.core.items import SPLITS
from benchbuild.curate.records import Record
from benchbuild.text.normalise import squeeze


def check_duplicates(subject: AuditContext) -> Iterator[Finding]:
    # Rows without ids that hold one text are one item, and their labels dispute it.
    merged = [
        [record]
        for record in subject.records
        if record.state == "disputed"
        and len({j.answer for j in record.judgements if j.role == "reference"}) > 1
    ]
    copies = _spelt_alike(subject) if subject.type.twin else subject.copies
    clashing = [each for each in copies if len({r.verdict.label for r in each} - {None}) > 1]
    if sets := clashing + merged:
        message = f"The same text has two labels in {counted(len(sets), 'case')}."
        remedy = "Decide which label is right, and reject the other item."
        yield _duplicate(subject, "labels", sets, message, remedy)
    reported = {each[0].id for each in clashing}
    repeated = [
        together
        for each in copies
        if each[0].id not in reported
        for split in (*SPLITS, None)
        if len(together := [record for record in each if record.split == split]) > 1
    ]
    if repeated:
        message = f"Repeats within one split: {counted(sum(len(each) - 1 for each in repeated))}."
        yield _duplicate(subject, "repeated", repeated, message, "Reject all but one of each.")


def _spelt_alike(subject: AuditContext) -> list[list[Record]]:
    """Where a text's form is judged, a capital or an ß may be all that parts it from its twin."""
    alike = defaultdict(list)
    for record in chain.from_iterable(subject.copies):
        alike[squeeze(subject.whole(record))].append(record)
    return [records for records in alike.values() if len(records) > 1]


def _duplicate(
    subject: AuditContext, about: str, sets: Sequence[list[Record]], message: str, remedy: str
) -> Finding:
    items = once(record.id for each in sets for record in each)
    examples = few(quoted(subject.whole(each[0])) for each in sets)
    return Finding("duplicate", "warning", message, items, remedy, about=about, examples=examples)
