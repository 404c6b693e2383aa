"""Multiple-choice questions whose options come as one list, or differ in number."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from benchbuild.core.errors import UserError
from benchbuild.core.items import Fields
from benchbuild.core.tasktype import TaskType
from benchbuild.sources.tables.paths import value_of
from benchbuild.sources.tables.table import Row, Table, cell_text, column_key
from benchbuild.tasks.fields import option_label
from benchbuild.tasks.importing.columns import options_from_0
from benchbuild.text.normalise import in_ascii_digits


class RightOptions(NamedTuple):
    labels: list[str]
    note: str = ""  # on how they were read, if they were changed
    first_number: int | None = None  # that of the first option, if the file gives numbers


def option_cells(task_type: TaskType, row: Row, column: str) -> dict[str, str]:
    """The text of each of the task's options."""
    names, options = [text.name for text in task_type.texts if text.option], _options(row, column)
    if task_type.has_varying_options and len(options) < len(names):
        options += [""] * (len(names) - len(options))
    if len(options) != len(names):
        raise UserError(f"{column} has {len(options)} options, and the task needs {len(names)}")
    return dict(zip(names, options, strict=True))


def offered_answer(task_type: TaskType, fields: Fields, answer: str) -> str:
    """Where options differ by item: the label of one that the item has, or else its text."""
    labels = task_type.labels_for(fields)
    if answer in labels:
        return answer
    if label := option_label(task_type, fields, answer):
        return label
    if answer.isdecimal() and task_type.options_by and not labels:  # the file only numbers them
        return f"{task_type.options[0].heading.rstrip('0123456789')}{answer}"
    if labels:
        raise UserError(f'label "{answer:.100}" is not one of the options of this row')
    return answer


def _options(row: Row, column: str) -> list[str]:
    if not isinstance(value := value_of(row, column), list):
        raise UserError(f'{column} is not a list such as ["one", "two"]')
    return [cell_text(each.get("text") if isinstance(each, dict) else each) for each in value]


def right_options(table: Table, task_type: TaskType, columns: Mapping[str, str]) -> RightOptions:
    """Each row's label, where the file gives the right option's text or counts options from 0."""
    labels, label = [text.option for text in task_type.texts if text.option], columns["label"]
    typed = [cell.strip() for cell in table.values(label)]
    values = list(map(in_ascii_digits, typed))
    heading = table.heading(label)
    where = f"{table.name}: {heading}"
    given = set(values) - {"", "-1"}
    places = [str(number) for number in range(len(labels))]
    by_text = _by_text(_options_by_row(table, task_type, columns), typed, labels)
    if given and by_text and by_text != values:
        if given <= {*places, *labels, *(alias.upper() for alias in task_type.label_aliases)}:
            raise _ambiguous(f"{where} could be the right option's text or its place", labels)
        return RightOptions(by_text, f"took {heading} as the text of the right option.")
    are_places = bool(given) and given <= {*places}
    if are_places and ("0" in given or options_from_0(table, task_type)):
        by_place = dict(zip(places, labels, strict=True))
        why = f"{heading} has a 0" if "0" in given else "their columns do"
        note = f"counted the options from 0, since {why}."
        return RightOptions([by_place.get(value, "") for value in values], note, 0)
    if are_places and _has_json_numbers(table, label):
        raise _ambiguous(f"{where} could be a place that counts from 0 or from 1", labels)
    return RightOptions(values, first_number=1 if are_places else None)


def check_same_counting(task_type: TaskType, tables: Mapping[int | None, str]) -> None:
    """`tables` names one of an import's tables for each `first_number` that was found."""
    if 0 in tables and 1 in tables:
        doubt = f"{tables[0]} counts the options from 0, and {tables[1]} could count from 0 or 1"
        raise _ambiguous(f"{doubt}. If they differ, import each by itself", task_type.labels)


def _options_by_row(
    table: Table, task_type: TaskType, columns: Mapping[str, str]
) -> Iterator[list[str]]:
    for row in table.rows:
        if "choices" not in columns:
            options = [row.cells.get(columns.get(t.name, ""), "") for t in task_type.options]
        elif isinstance(value_of(row, columns["choices"]), list):
            options = _options(row, columns["choices"])
        else:
            options = []
        yield [option.strip() for option in options]


def _by_text(rows: Iterator[list[str]], values: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The labels, if every value is the text of just one of its row's options."""
    found = []
    for options, value in zip(rows, values, strict=True):
        if value and (options.count(value) != 1 or len(options) > len(labels)):
            return []
        found.append(labels[options.index(value)] if value else "")
    return found


def _has_json_numbers(table: Table, column: str) -> bool:
    """Programs count from 0. A label in quotes, "1", is the task's own name for an option."""
    first = table.rows[0].record
    return any(column_key(key) == column and type(value) is int for key, value in first.items())


def _ambiguous(doubt: str, labels: Sequence[str]) -> UserError:
    from_0 = ",".join(f"{place}={label}" for place, label in enumerate(labels))
    return UserError(
        f"{doubt}. To count from 0, give --labels {from_0}. "
        f"To count from 1, give --labels {labels[0]}={labels[0]}"
    )
