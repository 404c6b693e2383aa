"""What each imported file has stored in the journal."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from benchbuild.core.events import Add, AnyEvent, Judgement, Revert, Role
from benchbuild.core.items import Candidate
from benchbuild.curate.ledger import Ledger

DELETED = "its row was deleted"  # the reason for which such an item is rejected
RowKey = tuple[str, str | None]  # the hash of a row's texts, and its split
Judge = tuple[Role, str]  # whose labels a column holds


@dataclass
class ImportedFile:
    # A hash of its whole path. In the project's folder, "-" and a hash of its path there follow.
    id: str
    name: str
    rows: list[Candidate] = field(default_factory=list)
    judges: set[Judge] = field(default_factory=set)  # of the columns that are read
    columns: set[str] = field(default_factory=set)
    tags: set[str] = field(default_factory=set)  # those that it has a column for
    meanings: dict[str, str] = field(default_factory=dict)  # of its labels, as the user gave them
    guessed: dict[str, str] = field(default_factory=dict)  # those taken for bare values, as 0 and 1
    split_option: str = ""  # what --split said
    mapping: dict[str, str] = field(default_factory=dict)  # by role, the column that --map gave
    read: dict[str, str] = field(default_factory=dict)  # by role, the column that was read
    gives_splits: bool = False  # whether a row without a split is meant to have none

    @cached_property
    def is_of_people(self) -> bool:
        """Whether it only has people's labels. Such a sheet is often an old copy of another."""
        return any(r.annotators for r in self.rows) and all(r.label is None for r in self.rows)


@dataclass(frozen=True)
class FileImport:
    """What one file gave in one step."""

    step: str
    file: str  # its id, or "" in format 1, which stored only its name
    events: Sequence[AnyEvent]
    live: Sequence[AnyEvent]  # those that are neither undone nor replaced by a later import
    meanings: Mapping[str, str] = field(default_factory=dict)
    split_option: str = ""
    mapping: Mapping[str, str] = field(default_factory=dict)  # hashed: a column may name a person

    @cached_property
    def items(self) -> set[str]:
        return {event.item for event in self.live if type(event) is Add}

    @cached_property
    def by_text(self) -> dict[str, Add]:
        return {event.hash: event for event in self.live if type(event) is Add}

    @cached_property
    def is_of_people(self) -> bool:
        labels = [event for event in self.events if type(event) is Judgement and event.answer]
        return bool(labels) and all(label.by for label in labels)

    def is_mostly_in(self, rows: Set[RowKey]) -> bool:
        own = [(event.hash, event.content.split) for event in self.events if type(event) is Add]
        return 2 * sum(row in rows for row in own) >= len(own)


@dataclass(frozen=True)
class EarlierImports:
    parts: Sequence[FileImport]  # oldest first
    is_confirmed: bool = False  # whether the user has said that the file replaces them
    present: Set[RowKey] = frozenset()  # the rows that the file has now

    @cached_property
    def by_item(self) -> dict[str, list[AnyEvent]]:
        events = defaultdict(list)
        for event in {event.id: event for part in self.parts for event in part.live}.values():
            events[event.item].append(event)
        return dict(events)

    @cached_property
    def rows(self) -> set[str]:
        """The items that the file held before. Its name may also have had other batches."""
        if self.is_confirmed:
            return {item for part in self.parts for item in part.items}
        live = [part for part in self.parts if part.items]
        alike = [part for part in live if part.is_mostly_in(self.present)]
        if not alike:
            return live[-1].items if live else set()
        rows = {item for part in alike for item in part.items}
        return {item for item in rows if not any(map(is_deletion, self.by_item[item]))}

    @cached_property
    def rivals(self) -> tuple[FileImport, FileImport] | None:
        """Two corrections that were made apart, so that neither replaced the other's rows."""
        live = [part for part in self.parts if part.file and part.items]
        pairs = (pair for pair in combinations(live, 2) if pair[0].items & pair[1].items)
        return next(
            (p for p in pairs if {e.id for e in p[0].live} != {e.id for e in p[1].live}), None
        )

    def reverts(self, is_replaced: Callable[[AnyEvent], bool]) -> Iterator[Revert]:
        """Also of parts that are undone now, so that redoing those brings no old label back."""
        for part in self.parts:
            ids = tuple(event.id for event in part.events if is_replaced(event))
            if part.file and len(ids) == len(part.events):
                yield Revert(part.step, part.file)
            elif ids:
                yield Revert(part.step, part.file, ids)


def is_deletion(event: AnyEvent) -> bool:
    return isinstance(event, Judgement) and event.rejected == DELETED


def imported_parts(ledger: Ledger) -> list[FileImport]:
    journal = ledger.journal
    return [
        FileImport(
            step.id,
            file,
            events,
            journal.live_events(step, file),
            step.header.meanings.get(file, {}),
            step.header.splits.get(file, ""),
            step.header.mappings.get(file, {}),
        )
        for step in journal.steps
        for file, events in step.parts.items()
        if file
    ]


def deleted_from_sources(ledger: Ledger, parts: Sequence[FileImport]) -> set[str]:
    """The items whose rows were deleted from a sheet that is more than people's labels."""
    journal, sources = ledger.journal, [part for part in parts if not part.is_of_people]
    undone = {step.id for step in journal.steps if journal.is_undone(step)}
    had = {
        e.item for part in sources if part.step not in undone for e in part.events if type(e) is Add
    }
    rejected = {event.item for part in sources for event in part.live if is_deletion(event)}
    return had.difference(*(part.items for part in sources)) | rejected


def of_one_sheet(ledger: Ledger, parts: Sequence[FileImport], ids: set[str]) -> list[FileImport]:
    """The imports of these files, also from the other paths that they are known to have had."""
    journal = ledger.journal
    links = [
        {file, *others}
        for step in journal.steps
        for file, others in step.header.same_files.items()
        if not journal.is_undone(step)
    ]
    while linked := [link for link in links if link & ids and link - ids]:
        ids = ids.union(*linked)
    return [part for part in parts if part.file in ids]
