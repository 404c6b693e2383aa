"""A table's rows as candidates, with every fault that they have."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import msgspec

from benchbuild.core.errors import UserError
from benchbuild.core.items import Candidate, Item, Source, Split
from benchbuild.core.progress import FilterCounts
from benchbuild.core.tasktype import TaskType
from benchbuild.sources.annotation_tools.answers import without_columns
from benchbuild.sources.tables.merged import SHARED_SENTENCE, rows_sharing_a_sentence
from benchbuild.sources.tables.paths import with_column
from benchbuild.sources.tables.table import OVERFLOW, SECTIONS, Row, Table, column_key, whole_number
from benchbuild.tasks.fields import LONGEST_TEXT, option_key, tidy
from benchbuild.tasks.importing.ambiguity import check_columns
from benchbuild.tasks.importing.choices import offered_answer, option_cells, right_options
from benchbuild.tasks.importing.columns import find_columns, split_named, with_nested_columns
from benchbuild.tasks.importing.labels import AmbiguousLabels, LabelReader, by_class_number
from benchbuild.tasks.importing.marks import with_marks
from benchbuild.tasks.importing.options import RowOptions
from benchbuild.tasks.importing.plain_lines import check_plain_lines
from benchbuild.tasks.importing.selection import has_second_header, hidden_rows_to_skip, leave_out
from benchbuild.tasks.importing.splits import is_out_of_domain, split_in
from benchbuild.text.normalise import fold, nfc, squeeze


class TableReader:
    """Reads a table that has one item in each row, and any labels in its columns."""

    def __init__(
        self, table: Table, task_type: TaskType, options: RowOptions, source: Source, folder: str
    ) -> None:
        """`folder` is the name of the file's folder, if that names a split."""
        self.task_type, self.options, self.source = task_type, options, source
        asked = [*options.mapping.values(), *options.annotators]
        self.table = table = with_nested_columns(table, task_type, asked)
        self.columns = find_columns(table, task_type, options.mapping, options.annotators)
        # Belebele's files name FLORES's own parts there.
        if "split" in self.columns and "devtest" in table.values(self.columns["split"]):
            del self.columns["split"]
        class_names = table.class_names.get(self.columns.get("label", ""), ())
        given = by_class_number(options.labels, class_names)
        self.labels = LabelReader(task_type, given, class_names, table.columns)
        self.labels.takes_text = bool(task_type.options_by)
        self._named_options: defaultdict[str, set[str]] = defaultdict(set)
        self.first_number: int | None = None  # that of the first option, if labels are numbers
        self._choices_note = self._number_right_options()
        self._skipped = dict.fromkeys(
            hidden_rows_to_skip(table, options.hidden_rows), "hidden rows"
        )
        self._skipped |= dict.fromkeys(table.section_rows, SECTIONS)
        # A text, and what is written for it.
        if task_type.target and len(task_type.texts) == 2 and not task_type.options:
            sides = [self.columns.get(text.name, "") for text in task_type.texts]
            shared = rows_sharing_a_sentence(table, sides)
            self._skipped |= dict.fromkeys(shared, f"rows {SHARED_SENTENCE}")
        if task_type.answer_kind.is_forced_choice:
            self._skipped |= dict.fromkeys(self._same_sentences(), "pairs of one sentence twice")
        if has_second_header(table, self.columns, self.labels):
            self._skipped[table.rows[0].number] = "rows that continue the header"
        self._check()
        names = [table.part, source.file.rpartition(".")[0], source.file, folder]
        self._split_name = next(filter(split_in, names), "")
        self._named_split = split_in(self._split_name)
        self._is_out = "tag.distribution" not in self.columns and any(map(is_out_of_domain, names))
        self._is_named_by_folder = bool(folder) and self._split_name == folder

    def read(self, counts: FilterCounts, faults: list[str]) -> Iterator[Candidate]:
        for _, row in self._rows(counts):
            try:
                yield self._candidate(row)
            except UserError as error:
                faults.append(self._fault(row, error))
        counts.notes += (f"{self.table.name}: {note}" for note in self._notes())

    @property
    def people(self) -> set[str]:
        """Those whose labels are read. The file's own labels are those of ""."""
        has_labels = "label" in self.columns or self._implied_label
        own = self.options.people.get("", "")
        return {*self.options.annotators, *([own] if has_labels else [])}

    @property
    def _implied_label(self) -> str | None:
        """Where there is no column of labels to read, a row confirms its item."""
        if self.task_type.answer_kind.is_annotated or self.options.mapping.get("label") == "":
            return None
        return self.task_type.labels[0]

    @cached_property
    def tags(self) -> list[str]:
        return [role.removeprefix("tag.") for role in self.columns if role.startswith("tag.")]

    def _same_sentences(self) -> Iterator[int]:
        sides = [self.columns.get(text.name, "") for text in self.task_type.texts]
        for row in self.table.rows:
            first, second = (nfc(row.cells.get(side, "").strip()) for side in sides)
            if first and first == second:
                yield row.number

    def _number_right_options(self) -> str:
        kind = self.task_type
        has_own_options = kind.has_varying_options and not kind.options_by
        if "label" not in self.columns or not ("choices" in self.columns or has_own_options):
            return ""
        if self.options.labels or self.labels.class_names:
            return ""
        label = self.columns["label"]
        values, note, self.first_number = right_options(self.table, kind, self.columns)
        self.table = with_column(self.table, self.table.heading(label), [*values])
        return note

    def _check(self) -> None:
        annotators = [*map(column_key, self.options.annotators)]
        rows = [row for row in self.table.rows if row.number not in self._skipped]
        table = replace(without_columns(self.table, annotators), rows=rows)
        if not table.has_header and len(table.columns) == 1 and not self.options.mapping:
            check_plain_lines(table, self.labels)
        check_columns(table, self.columns, self.options.mapping, self.labels)
        answers = filter(None, [self.columns.get("label"), *annotators])
        self.labels.check_scale({cell for key in answers for cell in table.values(key)}, table.name)

    def _rows(self, counts: FilterCounts) -> Iterator[tuple[int, Row]]:
        """The rows that hold items, each with its place in the table. All rows are counted."""
        for place, row in enumerate(self.table.rows):
            if reason := self._skipped.get(row.number):
                leave_out(self.table, row, reason, counts)
            else:
                counts.read["rows"] += 1
                yield place, row

    def _fault(self, row: Row, error: UserError, place: str = "") -> str:
        if isinstance(error, AmbiguousLabels):
            raise UserError(f"{self.table.name}: {error}") from error
        place = place or f"{self.table.name}, row {row.number}"
        return f"{place}: {error}"

    def _candidate(self, row: Row) -> Candidate:
        item = self._item(row)
        cell = row.cells.get(self.columns.get("label", ""), "")
        label = self._implied_label or self.labels(cell)
        annotators = {
            person: self._offered(item, answer)
            for person in self.options.annotators
            if (answer := self.labels(row.cells.get(column_key(person), "")))
        }
        if label and (person := self.options.people.get("")):
            return Candidate(item, None, "reference", annotators | {person: label})
        return Candidate(item, label and self._offered(item, label), "reference", annotators)

    def _offered(self, item: Item, answer: str) -> str:
        kind = self.task_type
        if not kind.has_varying_options:
            return answer
        answer = offered_answer(kind, item.fields, answer)
        if answer not in kind.labels:
            shared = str(item.fields[kind.options_by])
            (named := self._named_options[fold(shared)]).add(option_key(answer))
            if len(named) > len(kind.labels):
                raise UserError(
                    f'"{shared}" has over {len(kind.labels)} answers, which is the limit'
                )
        return answer

    def _item(self, row: Row) -> Item:
        if row.overflows:
            raise UserError(OVERFLOW)
        cells = {role: row.cells.get(key, "") for role, key in self.columns.items()}
        if "choices" in cells and "choices" not in self.task_type.columns:
            cells |= option_cells(self.task_type, row, self.columns["choices"])
        for text in self.task_type.texts:
            # This keeps marks from being looked for in a huge text. `tidy` has the exact limit.
            if len(cells.get(text.name, "")) > 2 * LONGEST_TEXT:
                raise UserError(f"{text.heading} is longer than {LONGEST_TEXT:,} characters")
        fields = with_marks(self.task_type, cells)
        for key in self.task_type.keys:
            if value := cells.get(key.name, "").strip():
                fields[key.name] = whole_number(key.name, value) if key.kind == "number" else value
        fields = tidy(self.task_type, fields)

        own_id, split = cells.get("id", "").strip(), self._split(cells.get("split", ""))
        tags = {name: tag for name in self.tags if (tag := squeeze(cells[f"tag.{name}"]))}
        if self._is_out and split != "train":
            tags["distribution"] = "out"
        source = msgspec.structs.replace(
            self.source, place=f"row {row.number}", ids={"id": own_id} if own_id else {}
        )
        return Item(
            self.task_type.item_id(fields, split, own_id), fields, source, tags, split=split
        )

    def _split(self, cell: str) -> Split | None:
        if self.options.split:
            return None if self.options.split == "none" else self.options.split
        if cell.strip().casefold() == "trial":  # SemEval's word; in a file's name it may be a topic
            return "validation"
        if cell.strip() and not split_named(cell):
            raise UserError(f'split "{cell}" is not train, validation, dev or test')
        return split_named(cell) or self._named_split

    def _taken(self) -> dict[str, str]:
        """The name of the column that each role was read from."""
        return {role: self.table.heading(column) for role, column in self.columns.items()}

    def _notes(self) -> Iterator[str]:
        table = self.table
        if table.has_header or len(table.columns) > 1:
            taken = (f'{role} from "{heading}"' for role, heading in self._taken().items())
            yield f"took {', '.join(taken)}."
        if table.above:
            yield f"left out the rows above the header: {' / '.join(table.above)[:200]}"
        if not table.has_header:
            first = squeeze(" ".join(table.rows[0].cells.values()))
            yield f'has no header that was recognised, so its first item is "{first[:40]}".'
        if guessed := sorted(self.labels.guessed.items()):
            meaning = ", ".join(f"{value} = {label}" for value, label in guessed)
            yield f"took {meaning}. For another meaning, use --labels VALUE=LABEL,..."
        if self._choices_note:
            yield self._choices_note
        if self._named_split and not self.options.split and "split" not in self.columns:
            name = "its folder" if self._is_named_by_folder else "its name"
            advice = "To split it later, use --split none."
            yield f"is the {self._named_split} split, by {name}. {advice}"
        if self._is_out and (self.options.split or self._named_split) != "train":
            yield "is out of domain, by its name, so its items are tagged distribution=out."
        yield from self._notes_on_unused_columns()

    def _used_columns(self) -> list[str]:
        return [*self._taken().values(), *self.options.annotators]

    def _notes_on_unused_columns(self) -> Iterator[str]:
        used = set(map(column_key, self._used_columns()))
        unused = [
            self.table.heading(key)
            for key in self.table.columns
            if used.isdisjoint([key, column_key(self.table.heading(key))]) and not key.isdigit()
        ]
        if unused:
            yield f"left out the column{'s' * (len(unused) > 1)} {', '.join(unused)}."
            if not self.people and "label" not in self.options.mapping:
                yield "has no label column that was recognised. Name one with --map label=COLUMN."
