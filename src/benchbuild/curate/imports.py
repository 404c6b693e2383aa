"""The step that an import stores.

It holds all that each file says, and replaces what the same file said before. So a corrected file
corrects its own labels and nobody else's, and undoing one import leaves the others whole.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from secrets import token_hex

from msgspec.structs import replace

from benchbuild.core.errors import UserError
from benchbuild.core.events import ERASED, Add, AnyEvent, Judgement, Place, Role
from benchbuild.core.funnel import Funnel
from benchbuild.core.items import Candidate, digest
from benchbuild.core.wording import counted
from benchbuild.curate.earlier_imports import (
    EarlierImports,
    Part,
    format1_parts,
    imported_parts,
    is_named,
)
from benchbuild.curate.intake import Intake, add_event, judgement_events, labels_of
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.licensing import complete_sources
from benchbuild.curate.records import Record
from benchbuild.curate.row_matching import Moves, recognised
from benchbuild.project.steps import Step

MOST_SHOWN = 3  # deleted rows


@dataclass
class ImportedFile:
    id: str  # two files of one name in two folders have different ids
    name: str
    rows: list[Candidate] = field(default_factory=list)
    judges: set[tuple[Role, str]] = field(default_factory=set)  # whose labels its columns hold


def import_step(
    ledger: Ledger, files: Sequence[ImportedFile], funnel: Funnel, same_file: bool | None
) -> Step:
    """`same_file` says whether a file corrects one of the same name from another folder."""
    parts = imported_parts(ledger)
    earlier = {file.id: _earlier(ledger, file, parts, same_file) for file in files}
    for file in files:
        file.rows = recognised(ledger, file.rows, earlier[file.id].by_item)
    movable = {id for each in earlier.values() for id in each.by_item} | _deleted_before(parts)
    moves = Moves(ledger, (row for file in files for row in file.rows), movable)
    for file in files:
        file.rows = list(moves.apply(file.rows))

    rows = [row for file in files for row in file.rows]
    completed, notes = complete_sources(ledger, rows) if ledger.records else ([], [])
    funnel.notes += notes
    writer = _Writer(ledger, funnel, moves.places, {add.id: add for add in completed})
    present = {row.item.id for row in rows}
    for file in files:
        writer.add(file, earlier[file.id], present)
    return writer.finish()


def _earlier(
    ledger: Ledger, file: ImportedFile, parts: Sequence[Part], same_file: bool | None
) -> EarlierImports:
    own = [part for part in parts if part.file == file.id]
    old = list(format1_parts(ledger, file.name))
    namesakes = set() if own else {part.file for part in parts if is_named(part, file.name)}
    elsewhere = [part for part in parts if part.file in namesakes]
    if same_file and len(namesakes) > 1:
        raise UserError(
            f"{file.name}: {len(namesakes)} files of this name were imported, so --same-file could "
            f"mean any of them. Undo that one first: benchbuild history {ledger.task.name}"
        )
    if same_file:
        return EarlierImports([*old, *elsewhere, *own])
    if same_file is None and (
        _contradicts(ledger, file, EarlierImports(old), labels_too=True)
        or _contradicts(ledger, file, EarlierImports(elsewhere), labels_too=False)
    ):
        raise UserError(
            f"{file.name}: a file of this name was imported before, perhaps from another folder, "
            "and this one gives some of its rows otherwise. If this is that file, corrected, add "
            "--same-file. If it is someone else's, add --other-file. Nothing was imported."
        )
    return EarlierImports(own)


def _contradicts(
    ledger: Ledger, file: ImportedFile, earlier: EarlierImports, *, labels_too: bool
) -> bool:
    """Whether a file has most of the same rows, with another split or with other labels."""
    rows = {digest(row.item.fields): row for row in file.rows} if earlier.parts else {}
    records = (ledger.records[id] for id in earlier.by_item if id in ledger.records)
    pairs = [(r, row) for r in records if (row := rows.get(digest(r.item.fields)))]
    if not pairs or 2 * len(pairs) < len(earlier.last_rows):
        return False
    placed = {(digest(row.item.fields), row.item.split) for row in file.rows}
    if any((digest(record.item.fields), record.item.split) not in placed for record, _ in pairs):
        return True
    if not labels_too:
        return False
    return not earlier.last_rows <= {record.id for record, _ in pairs} or any(
        each.answer not in labels_of([row]).get((each.role, each.by), ())
        for record, row in pairs
        for each in record.judgements
        if each in earlier.by_item[record.id] and (each.role, each.by) in file.judges
    )


def _deleted_before(parts: Sequence[Part]) -> set[str]:
    """Items that were kept when their rows were deleted. They may have gone to another file."""
    by_file = defaultdict(list)
    for part in parts:
        by_file[part.file].append(part)
    imports = [EarlierImports(own) for own in by_file.values() if len(own) > 1]
    return {id for each in imports for id in each.by_item.keys() - each.last_rows}


class _Writer:
    def __init__(
        self, ledger: Ledger, funnel: Funnel, places: dict[str, Place], completed: dict[str, Add]
    ) -> None:
        self._ledger, self._funnel, self._intake = ledger, funnel, Intake(ledger, funnel)
        self._places, self._completed = places, completed
        self._step = Step.new("import")
        self._added: set[str] = set()

    def add(self, file: ImportedFile, earlier: EarlierImports, present: Collection[str]) -> None:
        """`present` are the items that any file of this import holds."""
        rows: dict[str, list[Candidate]] = {}
        for row in file.rows:
            admitted = rows.setdefault(row.item.id, [])
            if self._intake.admits(row.item):
                admitted.append(row)
        events: list[AnyEvent] = []
        for id, own in rows.items():
            before = earlier.by_item.get(id, [])
            events += self._row(own, before, file.judges) if own else before
        unchanged = {e.id: e for id in rows for e in earlier.by_item.get(id, ())}
        if len(rows) == len(earlier.last_rows) and unchanged == {e.id: e for e in events}:
            return
        self._step.parts[file.id] = events
        if earlier.parts:
            removed, unlabelled = self._deleted(file, earlier, rows.keys(), present)
            self._step.reverts += earlier.reverts(
                lambda event: (
                    event.item in rows
                    or event.item in removed
                    or (event.item in unlabelled and type(event) is Judgement)
                )
            )
        self._describe(file, list(unchanged.values()), events)

    def finish(self) -> Step:
        stored = {event.id for event in self._step.events} if self._completed else set()
        rest = [add for add in self._completed.values() if add.id not in stored]
        self._step.parts[""] += [*rest, *self._intake.closed_drafts()]
        return self._step

    def _row(
        self, rows: list[Candidate], before: list[AnyEvent], judges: Collection[tuple[Role, str]]
    ) -> Iterator[AnyEvent]:
        """An item's events. What a column that is not read now said of it before, stays."""
        item, record = rows[0].item, self._ledger.records.get(rows[0].item.id)
        if not any(type(event) is Add for event in before):
            first = replace(item, fields=record.item.fields) if record else item
            add = add_event(first, repeat=record is not None or item.id in self._added)
            self._added.add(item.id)
            yield self._completed.get(add.id, add)
        for event in before:
            if isinstance(event, Add):
                add = self._completed.get(event.id, event)
                yield replace(add, content=replace(add.content, tags=add.content.tags | item.tags))
            elif not (isinstance(event, Judgement) and (event.role, event.by) in judges):
                yield event
        if item.id in self._places:
            yield self._places[item.id]
        history = self._ledger.histories.get(item.id, ())
        replaced = {id for event in history if event not in before for id in event.replaces}
        for judgement in judgement_events(item.id, digest(item.fields), labels_of(rows)):
            while judgement.id in replaced and not any(e.id == judgement.id for e in before):
                judgement.id = digest(judgement.id)
            yield judgement

    def _deleted(
        self,
        file: ImportedFile,
        earlier: EarlierImports,
        rows: Collection[str],
        present: Collection[str],
    ) -> tuple[set[str], set[str]]:
        """Of the rows that the file no longer has: those to take out, and those to unlabel."""
        records, notes = self._ledger.records, self._funnel.notes
        missing = earlier.last_rows.difference(rows)
        moved = missing.intersection(present)  # to another file of this import
        gone = [records[id] for id in sorted(missing - moved) if records[id].shown != ERASED]
        if 2 * len(gone) > len(earlier.last_rows):
            notes.append(
                f"{file.name}: most of its earlier rows are missing, so it was taken for a new "
                f"batch. Those {len(gone):,} stay in the task. To take them out, undo their "
                f"import: benchbuild history {self._ledger.task.name}"
            )
            return moved, set()
        by_text = {record.shown: record for record in records.values() if record.id not in missing}
        kept = [r for r in gone if _has_work(r) and r.shown not in by_text]
        removed = [r for r in gone if not _has_work(r) or r.shown in by_text]
        for record in filter(_has_work, removed):  # it was moved to a file that came before
            self._step.parts[""] += _copied_judgements(record, by_text[record.shown])
        if removed:
            notes.append(f"{file.name}: took out {self._listed(removed)}.")
        if kept:
            notes.append(
                f"{file.name}: withdrew its labels for {self._listed(kept)}. People have worked on "
                "these items, so they stay. To take one out, reject it in review."
            )
        return moved | {record.id for record in removed}, {record.id for record in kept}

    def _listed(self, records: Sequence[Record]) -> str:
        name = self._ledger.task.type.texts[0].name
        shown = ", ".join(f'"{record.fields[name]!s:.40}"' for record in records[:MOST_SHOWN])
        more = ", ..." if len(records) > MOST_SHOWN else ""
        return f"{counted(len(records), 'deleted row')}, no longer in the file ({shown}{more})"

    def _describe(self, file: ImportedFile, before: list[AnyEvent], after: list[AnyEvent]) -> None:
        records, changes = self._ledger.records, Counter[str]()
        if not records:
            return
        old, new = _answers(before), _answers(after)
        for item, role, person in (key for key in old.keys() | new.keys() if key[0] in records):
            was, now = old[item, role, person], new[item, role, person]
            alike = (j for j in records[item].judgements if (j.role, j.by) == (role, person))
            others = {each.answer for each in alike} - was
            if was and was != now:
                changes["changed" if now else "cleared"] += 1
            elif not was and now != others:
                changes["disputed" if others else "added"] += 1
        if disputed := changes.pop("disputed", 0):
            self._funnel.notes.append(
                f"{file.name}: another file gives {counted(disputed)} another label. Settle that "
                "in review. If this file corrects the other, undo the other's import."
            )
        said = [f"{what} {counted(count, 'label')}" for what, count in sorted(changes.items())]
        if moved := len({row.item.id for row in file.rows} & self._places.keys() & records.keys()):
            said.append(f"changed the split of {counted(moved)}")
        if said:
            self._funnel.notes.append(f"{file.name}: of items already here, {', '.join(said)}.")


def _answers(events: Sequence[AnyEvent]) -> defaultdict[tuple[str, Role, str], set[object]]:
    answers: defaultdict[tuple[str, Role, str], set[object]] = defaultdict(set)
    replaced = {id for event in events for id in event.replaces}
    for event in events:
        if type(event) is Judgement and event.id not in replaced:
            answers[event.item, event.role, event.by].add(event.answer)
    return answers


def _has_work(record: Record) -> bool:
    return any(event.by and event.at for event in record.events)


def _copied_judgements(record: Record, to: Record) -> Iterator[Judgement]:
    for judgement in record.judgements:
        if judgement.at:
            yield replace(
                judgement, id=token_hex(8), item=to.id, shown=to.shown, replaces=(), settles=()
            )
