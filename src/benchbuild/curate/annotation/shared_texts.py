"""Items with one grouped key share their grouped texts, as two questions share a passage."""

from collections.abc import Iterator

from benchbuild.core.items import Fields
from benchbuild.core.tasktype import TaskType
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import Record


def grouped_key(task_type: TaskType, record: Record) -> Fields:
    key = {each.name: record.fields.get(each.name, "") for each in task_type.keys if each.group}
    return key if all(key.values()) else {}


def mates(ledger: Ledger, record: Record) -> Iterator[Record]:
    """The other items, but no drafts, that have this one's grouped key."""
    if keys := grouped_key(ledger.task.type, record):
        for other in ledger:
            usable = other is not record and other.state not in ("draft", "conflict")
            if usable and keys.items() <= other.fields.items():
                yield other


def known_fields(ledger: Ledger, draft: Record) -> Fields:
    """A draft's fields, with the shared texts that were already written for another item."""
    mate = min(mates(ledger, draft), key=lambda each: each.state == "rejected", default=None)
    shared = [text.name for text in ledger.task.type.texts if text.group]
    return draft.fields | ({name: mate.fields[name] for name in shared} if mate else {})
