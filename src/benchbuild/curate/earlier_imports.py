"""What the journal knows of a file that is imported again."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from benchbuild.core.events import Add, AnyEvent, Judgement, Place, Revert
from benchbuild.curate.ledger import Ledger


@dataclass(frozen=True)
class Part:
    """What one file gave in one step."""

    step: str
    file: str  # its id, or "" in format 1, which stored only its name
    events: Sequence[AnyEvent]
    live: Sequence[AnyEvent]  # those that are neither undone nor replaced by a later import


@dataclass(frozen=True)
class EarlierImports:
    parts: Sequence[Part]  # oldest first

    @cached_property
    def by_item(self) -> dict[str, list[AnyEvent]]:
        events = defaultdict(list)
        for event in {event.id: event for part in self.parts for event in part.live}.values():
            events[event.item].append(event)
        return dict(events)

    @cached_property
    def last_rows(self) -> set[str]:
        """The items that the file held when it was last imported."""
        rows = ({event.item for event in part.live if type(event) is Add} for part in self.parts)
        return next(filter(None, reversed(list(rows))), set())

    def reverts(self, is_replaced: Callable[[AnyEvent], bool]) -> Iterator[Revert]:
        """Also of parts that are undone now, so that redoing those brings no old label back."""
        for part in self.parts:
            ids = tuple(event.id for event in part.events if is_replaced(event))
            if part.file and len(ids) == len(part.events):
                yield Revert(part.step, part.file)
            elif ids:
                yield Revert(part.step, part.file, ids)


def imported_parts(ledger: Ledger) -> list[Part]:
    journal = ledger.journal
    return [
        Part(step.id, file, events, journal.live_events(step, file))
        for step in journal.steps
        for file, events in step.parts.items()
        if file
    ]


def is_named(part: Part, name: str) -> bool:
    return any(type(event) is Add and event.content.source.file == name for event in part.live)


def format1_parts(ledger: Ledger, name: str) -> Iterator[Part]:
    """What files of this name gave in format 1. Only a file's labels have no time."""
    steps = [step for step in ledger.journal.steps if step.header.format == 1]
    adds = (event for step in steps for event in step.events if type(event) is Add)
    items = {add.item for add in adds if add.content.source.file == name and not add.by}
    for step in steps if items else ():
        events = [e for e in ledger.journal.live_events(step, "") if e.item in items and _is_row(e)]
        if events:
            yield Part(step.id, "", events, events)


def _is_row(event: AnyEvent) -> bool:
    if isinstance(event, Judgement):
        return not event.at and event.role in ("reference", "blind")
    if isinstance(event, Add):
        return not event.content.draft
    return isinstance(event, Place) and event.stage == "source"
