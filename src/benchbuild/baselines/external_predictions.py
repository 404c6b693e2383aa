"""Predictions that were made elsewhere: read, checked against a split, and stored as a run."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.core.items import Split
from benchbuild.core.plurals import count_phrase, counted
from benchbuild.core.tasktype import TaskType
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.public_ids import PUBLIC_ID, items_by_exported_id
from benchbuild.kinds import handler_for
from benchbuild.kinds.base import ReadsPredictions
from benchbuild.project.runs import Run
from benchbuild.scoring.runs import finish_run, note_unanswered, start_run
from benchbuild.sources.tables.reading import read_tables
from benchbuild.sources.tables.records import from_records
from benchbuild.sources.tables.table import Row, Table, column_key, knowing
from benchbuild.tasks.fields import option_label
from benchbuild.tasks.importing.labels import LabelReader

HARNESS = "filteredresps"  # in the samples that lm-evaluation-harness logs
ANSWERS = (
    HARNESS,
    "prediction",
    "predictions",
    "predictiontext",
    "predictedlabel",
    "predlabel",
    "predicted",
    "pred",
    "preds",
    "answer",
    "label",
)
_NUMBER = re.compile(r"\+?(\d{1,8})(?:[.,]0*)?")  # a spreadsheet may write 1 as 1.0
_ID = re.compile("t?[0-9a-f]{16}")
_SIZE = re.compile(r"(\d+(?:\.\d+)?(?:e\+?\d\d?)?) ?([kmbt]?)", re.IGNORECASE)


def read_size(size: str | float) -> int:
    """Parse a number of parameters, such as 278M or 7B."""
    if found := _SIZE.fullmatch(str(size).strip()[:30]):
        count = round(float(found[1]) * 1000 ** " kmbt".index(found[2].lower() or " "))
        if count:
            return int(count)
    raise UserError(f'"{size}" is not a number of parameters, such as 278M or 7B.')


def score_file(
    benchmark: Benchmark,
    path: Path,
    model: str,
    *,
    split: Split = "test",
    kind: str = "other",
    parameters: str | None = None,
    seed: int | None = None,
    meanings: Mapping[str, str] | None = None,
    reordered: bool = False,
    unreleased: Set[str] = frozenset(),
) -> Run:
    """Score the file. It must have every item of the split, so that hard ones cannot be left out.

    If the labels were `reordered` since some release, a label's number could mean two things.
    A file that lacks any of the `unreleased` items is scored without all of them.
    """
    handler = handler_for(benchmark.task.type)
    if not isinstance(handler, ReadsPredictions):
        raise benchmark.task.no_labels_error("scoring a file")
    wanted = [record.id for record in benchmark.require(split)]
    answers, notes = _read(benchmark, handler, path, meanings or {}, reordered)
    worth = benchmark.task.type.answer_kind.missing_counts_as
    extra = len(answers.keys() - wanted)
    released = [id for id in wanted if id not in unreleased]
    if released and any(id in unreleased and id not in answers for id in wanted):
        items = counted(len(wanted) - len(released))
        notes.append(f"Scored without the {items} that exports leave out, and so not ranked.")
        wanted = released
    if missing := [id for id in wanted if id not in answers]:
        raise UserError(
            f"{path.name}: lacks {len(missing):,} of the {len(wanted):,} items in {split}, such as "
            f"{missing[0]}. Give each a row; an empty prediction counts as {worth}."
        )
    if extra:
        notes.append(
            f"Left out {counted(extra, 'prediction')} for items that are not gold in {split}."
        )
    if empty := sum(answers[id] is None for id in wanted):
        notes.append(f"{count_phrase(empty, 'predictions are empty, and count')} as {worth}.")
    run = start_run(benchmark, "elsewhere", [], split=split, model=model, seed=seed, notes=notes)
    run.details = {"kind": kind} | ({"parameters": read_size(parameters)} if parameters else {})
    if not benchmark.task.type.answer_kind.is_chosen_by_model:
        note_unanswered(run, [answers[id] is None for id in wanted])
    predictions = handler.to_predictions(benchmark, run, {id: answers[id] for id in wanted})
    return finish_run(benchmark, run, predictions)


def _read(
    benchmark: Benchmark,
    handler: ReadsPredictions,
    path: Path,
    meanings: Mapping[str, str],
    reordered: bool,
) -> tuple[dict[str, str | None], list[str]]:
    tables = [_by_row(table) for table in read_tables(path, knowing("id", *ANSWERS)) if table.rows]
    kind = benchmark.task.type
    for table in tables:
        _check_not_gold(table, benchmark)
    cells = [(table, row, _answer(table, row, handler)) for table in tables for row in table.rows]
    own_ids = items_by_exported_id(benchmark.ledger)
    options = [_option(benchmark, own_ids.get(_id(t, row), ""), cell) for t, row, cell in cells]
    # An option may be a number or a letter, so the file as a whole tells whether it gives texts.
    are_labels = _reader(kind, meanings, False).are_readable([cell for *_, cell in cells])
    by_text = any(options) and None not in options and not are_labels
    matches = (_NUMBER.fullmatch(cell.strip()) for *_, cell in cells if not by_text)
    numbers = {int(match[1]) for match in matches if match} if kind.is_labelled else set()
    by_position = any(HARNESS in table.columns for table in tables)
    if not (by_position or meanings):
        by_position = _numbers_are_positions(kind.labels, numbers, path)
    positions = set(map(str, numbers)).difference(meanings, () if by_position else kind.labels)
    if reordered and kind.options_by and not (by_text or meanings):
        raise UserError(
            f"{path.name}: does not give the answers' texts, and some options of "
            f"{benchmark.task.name} have had other numbers in an export. Give the texts. If the "
            f"file is for the present order, add: --labels {_as_exported(kind.labels)}"
        )
    if reordered and positions:
        raise UserError(
            f"{path.name}: gives labels by number, and the labels of {benchmark.task.name} have "
            "had another order. Say what the numbers mean. For the present order: "
            f"--labels {_as_exported(kind.labels)}"
        )
    reader = _reader(kind, meanings, by_position)
    answers: dict[str, str | None] = {}
    faults = []
    for (table, row, cell), option in zip(cells, options, strict=True):
        id = _id(table, row)
        try:
            # The public id of an item that was erased since then is no longer known.
            if id not in own_ids and not PUBLIC_ID.fullmatch(id):
                raise UserError(f'"{id}" is not the id of an item of {benchmark.task.name}')
            answer = (option or None) if by_text else handler.read_answer(cell, reader)
            if answers.setdefault(own_ids.get(id, id), answer) != answer:
                raise UserError(f"{id} has another prediction above")
        except UserError as error:
            faults.append(f"{table.name}, row {row.number}: {error}")
    if faults:
        raise UserError.listing(faults, "Nothing was scored.")
    if reader.guessed and kind.answer_kind.is_forced_choice:  # its export numbers no labels
        raise UserError(
            f'{path.name}: "{max(reader.guessed)}" could say which sentence was chosen, or whether '
            "that was right. Nothing was scored. Say which, as in: --labels 1=good,0=bad"
        )
    taken = ", ".join(f"{value} as {label}" for value, label in sorted(reader.guessed.items()))
    return answers, [f"Took {taken}. For other meanings, give --labels."] if taken else []


def _id(table: Table, row: Row) -> str:
    return row.cells.get("id" if table.has_header else "1", "").strip().lower()


def _option(benchmark: Benchmark, id: str, cell: str) -> str | None:
    """The label of the item's option with this text. "" if there is nothing to look up."""
    if not (cell.strip() and (record := benchmark.ledger.records.get(id))):
        return ""
    return option_label(benchmark.task.type, record.fields, cell.strip())


def _by_row(table: Table) -> Table:
    """SQuAD's scripts write one JSON object, with a key for each id."""
    record = table.rows[0].record
    if len(table.rows) > 1 or not record or not all(map(_ID.fullmatch, record)):
        return table
    rows = ({"id": id, "prediction": answer} for id, answer in record.items())
    return from_records(table.name, list(enumerate(rows, 1)))


def _check_not_gold(table: Table, benchmark: Benchmark) -> None:
    """Refuse a `label` column that may hold exported gold labels instead of predictions."""
    texts = {column_key(text.name) for text in benchmark.task.type.texts}
    if next((name for name in ANSWERS if name in table.columns), "") != "label":
        return
    tags = {tag for record in benchmark.ledger for tag in record.tags}
    usual = {*benchmark.task.type.columns, *tags, "id", "label", "canary", "split"}
    added = [name for name in table.columns if name not in map(column_key, usual)]
    added = [name for name in added if not name.startswith("votes") and not name.isdecimal()]
    if added and (texts <= set(table.columns) or any("pred" in name for name in added)):
        raise UserError(
            f'{table.name}: "label" may hold the gold labels, and "{added[0]}" the predictions. '
            'Name the column that holds the predictions "prediction".'
        )


def _answer(table: Table, row: Row, handler: ReadsPredictions) -> str:
    if not table.has_header and table.columns == ["1", "2"]:
        return row.cells.get("2", "")
    # An object, such as the export's `spans`, is in the table as a column for each of its keys.
    objects = {column_key(k): v for k, v in row.record.items() if isinstance(v, dict)}
    column = next((name for name in ANSWERS if name in table.columns or name in objects), None)
    if column is None or "id" not in table.columns:
        raise UserError(f'{table.name}: needs a column "id" and a column "prediction".')
    cell = repr(objects[column]) if column in objects else row.cells.get(column, "")
    if column == HARNESS:
        return handler.from_harness(cell, f"{table.name}, row {row.number}")
    return cell


def _numbers_are_positions(labels: Sequence[str], numbers: set[int], path: Path) -> bool:
    """Tell whether numbers count labels from 0, or are names such as 1 to 4. Refuse if unclear."""
    names = {int(label): position for position, label in enumerate(labels) if label.isdecimal()}
    could_be_positions = all(number < len(labels) for number in numbers)
    could_be_names = numbers <= names.keys()
    if all(names.get(number, number) == number for number in numbers):  # no number has two meanings
        return bool(names) and could_be_positions and not could_be_names
    if could_be_positions != could_be_names:
        return could_be_positions
    as_named = ",".join(f"{label}={label}" for label in labels)
    raise UserError(
        f"{path.name}: its numbers ({', '.join(map(str, sorted(numbers)[:10]))}) do not tell how "
        "the labels are counted. Nothing was scored. If they count from 0, as in the export, add "
        f"--labels {_as_exported(labels)}. If they are the labels' names, add --labels {as_named}."
    )


def _as_exported(labels: Sequence[str]) -> str:
    return ",".join(f"{number}={label}" for number, label in enumerate(labels))


def _reader(task_type: TaskType, meanings: Mapping[str, str], by_position: bool) -> LabelReader:
    labels = task_type.labels
    renamed = {
        name: label
        for view in task_type.views
        for name, label in zip(view.labels or (), labels, strict=False)
    }
    as_exported = replace(task_type, numberings={})  # other data sets' numbers do not apply
    return LabelReader(as_exported, {**renamed, **meanings}, labels if by_position else ())
