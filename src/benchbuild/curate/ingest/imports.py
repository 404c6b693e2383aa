"""The step that an import stores.

It holds all that each file says, and replaces what the same file said before. So a corrected file
corrects its own labels and nobody else's, and undoing one import leaves the others whole.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from benchbuild.core.events import ERASED, Add, AnyEvent, Edit, Judgement, Undo
from benchbuild.core.items import Candidate, Fields, Item, digest
from benchbuild.core.progress import FilterCounts
from benchbuild.curate.ingest.candidates import (
    ALREADY_THERE,
    Intake,
    add_event,
    judgement_events,
    labels_of,
)
from benchbuild.curate.ingest.corrections import find_earlier
from benchbuild.curate.ingest.earlier_imports import (
    DELETED,
    EarlierImports,
    FileImport,
    ImportedFile,
    deleted_from_sources,
    imported_parts,
    is_deletion,
)
from benchbuild.curate.ingest.import_notes import ImportNotes, refuse_renumbering
from benchbuild.curate.ingest.licensing import complete_sources, completed
from benchbuild.curate.ingest.row_ids import use_ids_of_texts
from benchbuild.curate.ingest.row_matching import RowMatcher, has_work, was_objected_to
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import Record, fields_of, not_undone
from benchbuild.project.steps import Step
from benchbuild.sources.tables.table import column_key
from benchbuild.tasks.fields import looks_the_same


class Import:
    def __init__(
        self,
        ledger: Ledger,
        files: Sequence[ImportedFile],
        counts: FilterCounts,
        same_file: bool | None,
    ) -> None:
        """`same_file` says whether a file corrects one of the same name from another folder."""
        self.ledger, self.files, self.counts = ledger, files, counts
        use_ids_of_texts(ledger, files)
        self.parts = imported_parts(ledger)
        self.earlier = {f.id: find_earlier(ledger, f, self.parts, same_file) for f in files}
        self.matcher = RowMatcher(ledger, files, self.earlier, same_file, self.parts)
        self.matcher.run()
        for file in (file for file in files if file.id in self.matcher.corrections):
            _inherit_source(file, self.earlier[file.id])
        rows = [row for file in files for row in file.rows]
        self.items = {row.item.id for row in rows}
        adds, notes = complete_sources(ledger, rows) if ledger.records else ([], [])
        counts.notes += notes
        self.completed = {add.id: add for add in adds}  # with the licence that is given now
        self.intake = Intake(ledger, counts)
        self.added: set[str] = set()
        self.deleted = deleted_from_sources(ledger, self.parts)

    def step(self) -> Step:
        step = Step.new("import")
        for file in self.files:
            with self.counts.of_file(file.id):
                _FileImport(self, file).add_to(step)
        stored = {event.id for event in step.events} if self.completed else set()
        step.parts[""] += (add for add in self.completed.values() if add.id not in stored)
        step.parts[""] += self.intake.closed_drafts()
        return step


class _FileImport:
    def __init__(self, whole: Import, file: ImportedFile) -> None:
        self._whole, self._file, self._records = whole, file, whole.ledger.records
        self._earlier: EarlierImports = whole.earlier[file.id]
        self._is_correction = file.id in whole.matcher.corrections
        self._notes = ImportNotes(whole.ledger, file, whole.counts.notes)
        self._retyped = 0

    def add_to(self, step: Step) -> None:
        rows = defaultdict(list)
        for row in self._file.rows:
            if self._is_erased(row.item.id):
                self._whole.intake.admits(row.item)  # which counts it
            else:
                rows[row.item.id].append(row)
        before = [event for id in rows for event in self._earlier.by_item.get(id, ())]
        after = [event for own in rows.values() for event in self._events(own)]
        missing = {id for id in self._earlier.rows.difference(rows) if not self._is_erased(id)}
        labels = (e for e in before if type(e) is Judgement and e.answer is not None)
        self._notes.unread(label for label in labels if not self._has_column(label))
        is_same = not missing and {e.id: e for e in before} == {e.id: e for e in after}
        if is_same and not self._earlier.rivals:
            return
        if self._file.guessed:
            refuse_renumbering(self._file, before, after)
        if others := {part.file for part in self._earlier.parts} - {"", self._file.id}:
            step.header.same_files[self._file.id] = sorted(others)
        if self._file.split_option:
            step.header.splits[self._file.id] = self._file.split_option
        if self._file.meanings:
            step.header.meanings[self._file.id] = self._file.meanings
        if mapping := self._file.mapping:
            step.header.mappings[self._file.id] = {r: digest(c) for r, c in mapping.items()}
        removed, unlabelled = self._deleted(missing)
        step.parts[self._file.id] = [*after, *self._rejections(unlabelled)]
        if not self._file.is_of_people:  # another clone may be importing people's older copies
            taken_out = sorted(removed - self._whole.items - self._kept_by_other_files)
            step.parts[self._file.id] += (_deletion(self._records[id]) for id in taken_out)
        step.reverts += self._earlier.reverts(
            lambda event: (
                event.item in rows
                or event.item in removed
                or (event.item in unlabelled and self._is_read(event))
            )
        )
        if self._records:
            self._notes.changes(before, after, self._whole.matcher, self._retyped)

    def _is_erased(self, item: str) -> bool:
        return item in self._records and self._records[item].shown == ERASED

    def _is_read(self, event: AnyEvent) -> bool:
        """Whether it is a label from a column that is read again now. The others stay."""
        return isinstance(event, Judgement) and (event.role, event.by) in self._file.judges

    @cached_property
    def _other_files(self) -> list[FileImport]:
        own = {part.file for part in self._earlier.parts}
        return [part for part in self._whole.parts if part.file not in own]

    @cached_property
    def _in_other_files(self) -> set[str]:
        return {item for part in self._other_files for item in part.items}

    @cached_property
    def _kept_by_other_files(self) -> set[str]:
        """People's sheets of labels do not keep a row that its source has deleted."""
        if self._file.is_of_people:
            return self._in_other_files
        return {item for part in self._other_files if not part.is_of_people for item in part.items}

    def _events(self, rows: list[Candidate]) -> Iterator[AnyEvent]:
        """All that the file says of one item."""
        whole, record = self._whole, self._records.get(rows[0].item.id)
        if record and len(rows) > 1:  # of several texts, the stored one stays
            rows = sorted(rows, key=lambda row: row.item.fields != record.item.fields)
        item = rows[0].item
        before = [e for e in self._earlier.by_item.get(item.id, ()) if not is_deletion(e)]
        yield from self._deletions(item)
        if record and self._corrects_text(record, item, before):
            self._retyped += 1
            for row in rows:
                whole.intake.drop(ALREADY_THERE, row.item)
            yield from self._new_text(record, item, before)
            others = (e for e in before if not isinstance(e, Add | Edit))
            yield from (event for event in others if not self._is_read(event))
            yield from self._judgements([r for r in rows if r.item.fields == item.fields], before)
            return
        if record and item.fields != record.fields:
            rows = [self._as_stored(row, record) for row in rows]
        if record and self._has_older_text(record, item, before):
            whole.intake.drop(ALREADY_THERE, item)
            yield add_event(item, repeat=True)  # so the two texts are a conflict, for review
            yield from self._judgements(rows[:1], before)
            return
        if not (admitted := [row for row in rows if whole.intake.admits(row.item)]):
            # The stored text keeps only the labels that the row still gives.
            given = {answer for answers in labels_of(rows).values() for answer in answers}
            labels = (e for e in before if isinstance(e, Judgement) and self._is_read(e))
            wrong = {each.id for each in labels if each.answer not in given}
            yield from (event for event in before if event.id not in wrong)
            return
        if not any(type(event) is Add for event in before):
            first = replace(item, fields=record.item.fields) if record else item
            add = add_event(first, repeat=record is not None or item.id in whole.added)
            whole.added.add(item.id)
            yield whole.completed.get(add.id, add)
        for event in before:
            if isinstance(event, Add):
                yield self._following(whole.completed.get(event.id, event), item)
            elif not self._is_read(event):
                yield event
        if item.id in whole.matcher.places:
            yield whole.matcher.places[item.id]
        yield from self._judgements(admitted, before)

    def _deletions(self, row: Item) -> Iterator[AnyEvent]:
        """A deleted row is back if another file has it, unless that is an old copy with labels."""
        if not (self._file.is_of_people and row.id in self._whole.deleted):
            own = self._earlier.by_item.get(row.id, ())
            deletions = filter(is_deletion, not_undone(self._whole.ledger.all_events(row.id)))
            yield from (Undo(item=row.id, replaces=(d.id,)) for d in deletions if d not in own)
        elif row.id not in self._earlier.rows or any(
            map(is_deletion, self._earlier.by_item[row.id])
        ):
            id, shown = digest(row.id, DELETED), digest(row.fields)
            yield Judgement(id=id, item=row.id, role="reference", shown=shown, rejected=DELETED)

    def _has_older_text(self, record: Record, row: Item, before: list[AnyEvent]) -> bool:
        """Whether people labelled a text that another file has corrected since."""
        if before or not self._file.is_of_people or record.shown == ERASED:
            return False
        versions = map(fields_of, self._whole.ledger.versions(record.id))
        return row.fields not in (record.fields, record.item.fields) and row.fields in versions

    def _new_text(self, record: Record, row: Item, before: list[AnyEvent]) -> Iterator[AnyEvent]:
        """As on the screen, judgements still count if only an apostrophe or a space changed."""
        if looks_the_same(self._whole.ledger.task.type, _text_given(before), row.fields):
            adds = [event for event in before if isinstance(event, Add)]
            replaced, carried = tuple(add.id for add in adds), tuple(sorted(record.texts))
            yield from (self._following(add, row) for add in adds)
            yield Edit(
                item=row.id, replaces=replaced, fields=row.fields, carries=carried, overrules=()
            )
        else:
            known = {"source": record.item.source, "split": record.item.split}
            yield add_event(replace(row, tags=self._tags(record.item, row), **known))

    def _as_stored(self, row: Candidate, record: Record) -> Candidate:
        """A row whose text only looks like the stored one still gives it its labels."""
        for fields in (record.fields, record.item.fields):
            if looks_the_same(self._whole.ledger.task.type, fields, row.item.fields):
                return replace(row, item=replace(row.item, fields=fields))
        return row

    def _following(self, add: Add, row: Item) -> Add:
        """With the row's tags and tokens, which may change while its text does not."""
        now = replace(add.content, tags=self._tags(add.content, row))
        return replace(add, content=replace(now, token_lengths=row.token_lengths))

    def _tags(self, earlier: Item, row: Item) -> dict[str, str]:
        """An empty cell clears its tag. One that an option gave before stays."""
        kept = {name: tag for name, tag in earlier.tags.items() if name not in self._file.tags}
        return kept | row.tags

    def _corrects_text(self, record: Record, row: Item, before: list[AnyEvent]) -> bool:
        """Where people or another file have given the item a text too, that makes a conflict."""
        if not (self._is_correction and record.id in self._earlier.rows):
            return False
        ledger, given = self._whole.ledger, _text_given(before)
        if row.fields == given or ledger.people.erasures.has_text(ledger.task.type, row.fields):
            return False
        history = not_undone(ledger.all_events(record.id))
        edits = (event for event in history if type(event) is Edit and event not in before)
        if any(edit.fields == row.fields for edit in edits):
            return False
        if not looks_the_same(ledger.task.type, given, row.fields):
            return True
        return not was_objected_to(ledger, record.id) and record.id not in self._in_other_files

    def _judgements(self, rows: list[Candidate], before: list[AnyEvent]) -> Iterator[Judgement]:
        item, history = rows[0].item, self._whole.ledger.histories.get(rows[0].item.id, ())
        replaced = {id for e in history if e.replaces and e not in before for id in e.replaces}
        for judgement in judgement_events(item.id, digest(item.fields), labels_of(rows)):
            while judgement.id in replaced and not any(e.id == judgement.id for e in before):
                judgement.id = digest(judgement.id)  # in format 1, another file took it back
            yield judgement

    def _deleted(self, missing: set[str]) -> tuple[set[str], set[str]]:
        """Of the rows that the file no longer has: those to take out, and those to unlabel."""
        moved = missing & self._whole.items  # to another file of this import
        gone = [self._records[id] for id in sorted(missing - moved)]
        if gone and not self._is_correction:
            self._notes.new_batch(gone)
            return moved, set()
        kept = {record.id for record in gone if self._has_other_work(record)}
        shared = {record.id for record in gone} & self._kept_by_other_files
        removed = [r for r in gone if r.id not in kept and r.id not in shared]
        self._notes.deleted(removed, [r for r in gone if r.id in kept or r.id in shared])
        return moved | shared | {record.id for record in removed}, kept - shared

    def _rejections(self, kept: set[str]) -> Iterator[Judgement]:
        """A deleted row is not published. Its judgements stay in view, and review can overrule."""
        for record in (self._records[id] for id in sorted(kept)):
            own = self._earlier.by_item[record.id]
            if all(
                each.at
                or (each.by and not self._file.is_of_people and each not in own)
                or (each in own and self._has_column(each))
                for each in record.judgements
            ):
                yield _deletion(record)

    def _has_column(self, label: Judgement) -> bool:
        """If not, this may be someone else's sheet, saved under the same name."""
        return self._is_read(label) or column_key(label.by) in self._file.columns

    def _has_other_work(self, record: Record) -> bool:
        own = self._earlier.by_item[record.id]
        others = (j for j in record.judgements if not (j in own and self._is_read(j)))
        return has_work(self._whole.ledger, record.id) or not all(map(is_deletion, others))


def _deletion(record: Record) -> Judgement:
    return Judgement(item=record.id, role="reference", shown=record.shown, rejected=DELETED)


def _text_given(events: Sequence[AnyEvent]) -> Fields:
    """The text that a file's events gave an item. An edit corrects its add."""
    versions = [event for event in events if isinstance(event, Add | Edit)]
    return fields_of(max(versions, key=lambda version: type(version) is Edit))


def _inherit_source(file: ImportedFile, earlier: EarlierImports) -> None:
    """The new rows of a corrected file have its licence and credit, unless others are given."""
    events = (event for item in earlier.rows for event in earlier.by_item[item])
    sources = [
        event.content.source for event in events if type(event) is Add and event.hash != ERASED
    ]
    if len(known := {(source.licence, source.credit) for source in sources}) == 1:
        licence, credit = known.pop()
        for number, row in enumerate(file.rows):
            if (source := completed(row.item.source, licence, credit)) != row.item.source:
                file.rows[number] = replace(row, item=replace(row.item, source=source))
