"""A dictionary as a plain table: word, homonym, sense and example."""

from collections.abc import Iterator
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.sources.dictionaries.cleaning import split_forms
from benchbuild.sources.dictionaries.entries import EXPECTED, Entry, Example, Sense
from benchbuild.sources.tables.reading import (
    OVERFLOW,
    Table,
    column_key,
    knowing,
    misnamed,
    read_tables,
    with_own_header,
)
from benchbuild.text.normalise import fold, squeeze
from benchbuild.text.spans import take_marks

COLUMNS = {
    "word": ("word", "headword", "lemma", "lexeme"),
    "homonym": ("homonym", "homonym number", "homograph", "hm"),
    "sense": ("sense", "sense number", "meaning", "definition", "gloss"),
    "example": ("example", "sentence", "context"),
    "pos": ("pos", "part of speech"),
    "forms": ("forms", "inflected forms"),
}


def read_table(path: Path) -> Iterator[Entry]:
    tables = read_tables(path, knowing(*(name for names in COLUMNS.values() for name in names)))
    usable = [(table, found) for table in tables if (found := _find_columns(table))]
    if not usable:
        headed = (with_own_header(table, []) for table in tables)
        if table := next((candidate for candidate in headed if candidate.has_header), None):
            raise UserError(misnamed(table, "word, example, and homonym or sense or both"))
        raise UserError(f"{path.name}: is not a dictionary that can be read. {EXPECTED}")
    for table, columns in usable:
        yield from _entries(table, columns)


def _find_columns(table: Table) -> dict[str, str]:
    found = {
        role: column_key(name)
        for role, names in COLUMNS.items()
        for name in reversed(names)
        if column_key(name) in table.columns
    }
    complete = {"word", "example"} <= found.keys() and found.keys() & {"homonym", "sense"}
    return found if complete else {}


def _entries(table: Table, columns: dict[str, str]) -> Iterator[Entry]:
    entries: dict[tuple[str, str], Entry] = {}
    senses: dict[tuple[str, str, str, str], Sense] = {}
    faults = []
    for row in table.rows:
        cell = {role: squeeze(row.cells.get(columns.get(role, ""), "")) for role in COLUMNS}
        if row.overflows:
            faults.append(f"{table.name}, row {row.number}: {OVERFLOW}")
        elif cell["example"] and not cell["word"]:
            faults.append(f"{table.name}, row {row.number}: has an example but no word")
        elif cell["example"]:
            # A homonym or a sense without a number is the first.
            homonym = cell["word"], fold(cell["homonym"]) or "1"
            entry = entries.setdefault(homonym, Entry(cell["word"]))
            key = *homonym, fold(cell["sense"]) or "1", "" if cell["sense"] else fold(cell["pos"])
            if key not in senses:
                senses[key] = Sense(pos=cell["pos"])
                entry.senses.append(senses[key])
            text, marks = take_marks(cell["example"])
            senses[key].examples.append(Example(text, f"row {row.number}", next(iter(marks), None)))
            entry.forms += split_forms(cell["forms"])
    if faults:
        raise UserError.listing(faults)
    return iter(entries.values())
