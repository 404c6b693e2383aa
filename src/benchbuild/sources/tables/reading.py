"""Tables of any format, read into rows of text under the columns that the caller wants."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from functools import lru_cache
from itertools import dropwhile
from pathlib import Path

import regex

from benchbuild.core.errors import UserError
from benchbuild.core.memory import no_collection
from benchbuild.sources.io.compression import suffix_of
from benchbuild.sources.io.encoding import decode_checked
from benchbuild.sources.io.limits import check_shape
from benchbuild.sources.io.lines import read_unpacked
from benchbuild.sources.tables.delimited import SEPARATORS, Grid, read_grid, rows_only, sample
from benchbuild.sources.tables.json_rows import LOOKS_LIKE_JSON, json_parts
from benchbuild.sources.tables.parquet import read_parquet
from benchbuild.sources.tables.spreadsheets import WORKBOOKS, read_workbook

SPREADSHEETS = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
JSON = frozenset({".json", ".jsonl", ".ndjson"})
DELIMITED = frozenset({".csv", ".tsv"})
TABLES = SPREADSHEETS | JSON | DELIMITED | {".parquet"}
HEADER_WITHIN = 30  # rows
OVERFLOW = "has more cells than the header. Put a text that holds the separator in quotes."

_BARE = re.compile(r"[\w\s]+")
# A possible column name, and not a number, a date or a sentence. "Nr." is a name.
_NAME = regex.compile(r"(?=.*\p{L})(?!.{26}|.{3,}\p{Sentence_Terminal})\S+(?: \S+){0,2}")
_MARKUP = re.compile(r"\s*+<(?:\?xml|!doctype|html|table)\b", re.IGNORECASE)
_FENCE = re.compile(r"\A(\s*+)```\w*+(?=\n)(.*\n)```\s*+\Z", re.DOTALL)  # pasted from a chat

# Scores a row as the header, from the column keys of its cells. 0 means that it is not one.
HeaderScore = Callable[[Sequence[str]], int]


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # as an editor or a spreadsheet shows it
    cells: dict[str, str]  # by column key
    overflows: bool = False  # it has values to the right of the last column


@dataclass(frozen=True)
class Table:
    """Without a header, the columns are called 1, 2, 3 and so on."""

    name: str  # "reviews.csv", or "reviews.xlsx, sheet train"
    columns: list[str]
    rows: list[Row]
    has_header: bool = True
    above: Sequence[str] = ()  # the rows above the header, such as a title
    part: str = ""  # the sheet, the JSON key or the Hub split
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of numbered columns
    lists: frozenset[str] = frozenset()  # columns whose cells were lists, now written out

    def headed(self, columns: list[str]) -> "Table":
        """With these names for its columns, in order."""
        rows = [
            replace(row, cells=dict(zip(columns, row.cells.values(), strict=False)))
            for row in self.rows
        ]
        return replace(self, columns=columns, rows=rows, has_header=True)


@lru_cache(maxsize=1 << 10)
def column_key(name: str) -> str:
    """`Sentence 1`, `sentence_1` and `SENTENCE1` are one column."""
    return re.sub(r"[\W_]+", "", name.casefold())


def knowing(*names: str) -> HeaderScore:
    """A score that prefers the row with the most of these names as the header."""
    keys = set(map(column_key, names))
    return lambda cells: len(keys.intersection(cells))


def with_own_header(table: Table, notes: list[str]) -> Table:
    """Detect a header in any language: a row of short names, above a column that has few such."""
    if table.has_header:
        return table
    rows = list(dropwhile(_is_title, table.rows))
    if len(rows) < 2:
        return table
    first, *rest = rows
    names = [first.cells.get(column, "").strip() for column in table.columns]
    below = (
        [cell for row in rest[:100] if (cell := row.cells.get(column, "").strip())]
        for column, name in zip(table.columns, names, strict=True)
        if name
    )
    if not all(map(_NAME.fullmatch, filter(None, names))) or not any(
        sum(bool(_NAME.fullmatch(cell)) for cell in cells) < 0.1 * len(cells) for cells in below
    ):
        return table
    notes.append(f"Took row {first.number} of {table.name} as its header: {', '.join(names)}.")
    columns = _columns(names)
    return replace(table, rows=rest).headed(
        columns if len({*columns}) == len(names) else table.columns
    )


def _is_title(row: Row) -> bool:
    return sum(bool(cell.strip()) for cell in row.cells.values()) < 2


def misnamed(table: Table, expected: str) -> str:
    """The message of a reader that knows its columns only by their English names."""
    found = f"the columns {', '.join(table.columns[:20])}" if table.has_header else "no header"
    return f"{table.name}: has {found}. Expected {expected}. Give its header these English names."


def refuse_overflow(table: Table, row: Row) -> None:
    if row.overflows:
        raise UserError(f"{table.name}, row {row.number}: {OVERFLOW}")


def whole_number(name: str, value: str) -> int:
    if match := re.fullmatch(r"(\d{1,18})(?:[.,]0+)?", value.strip()):
        return int(match[1])
    raise UserError(f'{name} "{value}" is not a whole number')


@no_collection()
def read_tables(path: Path, score: HeaderScore, *, may_lose_letters: bool = False) -> list[Table]:
    """Read a file's tables: one, unless it has several sheets or parts. It may be compressed."""
    name, suffix, data = path.name, suffix_of(path.name), read_unpacked(path)
    if suffix in SPREADSHEETS or data.startswith(WORKBOOKS):
        return [
            _from_grid(place, [(n, list(map(_text, row))) for n, row in rows], score, sheet)
            for place, sheet, rows in read_workbook(name, data)
        ]
    if suffix == ".parquet":
        records, classes = read_parquet(name, data)
        return [from_records(name, records, class_names=classes)]
    text = _FENCE.sub(r"\1\2", decode_checked(data, name, may_lose_letters=may_lose_letters))
    if _MARKUP.match(text):
        raise UserError(f"{name}: is a web page or XML. Save the table as XLSX or CSV.")
    check_shape(name, text.count("\n"), 0)
    if suffix in JSON or (suffix not in DELIMITED and LOOKS_LIKE_JSON.match(text)):
        parts = json_parts(name, text)
        return [
            from_records(f"{name}, {key}" if len(parts) > 1 else name, records, key)
            for key, records in parts.items()
        ]
    return [_read_delimited(name, rows_only(text), score)]


def from_records(
    name: str,
    records: Sequence[tuple[int, object]],
    part: str = "",
    class_names: Mapping[str, Sequence[str]] | None = None,
) -> Table:
    """A table from numbered JSON objects. One level of nesting, as in SuperGLUE, is flattened."""
    rows, lists = [], set[str]()
    for number, record in records:
        if not isinstance(record, dict):
            raise UserError(f'{name}, row {number}: is not an object such as {{"text": "..."}}')
        nested = [value for value in record.values() if isinstance(value, dict)]
        cells = {
            column_key(key): _text(value)
            for part_of_record in (*nested, record)
            for key, value in part_of_record.items()
            if not isinstance(value, dict)
        }
        lists.update(column_key(key) for key, value in record.items() if isinstance(value, list))
        if any(cell.strip() for cell in cells.values()):
            rows.append(Row(number, cells))
    columns = list(dict.fromkeys(key for row in rows for key in row.cells))
    classes = {column_key(key): names for key, names in (class_names or {}).items()}
    return Table(name, columns, rows, part=part, class_names=classes, lists=frozenset(lists))


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)


def _columns(header: Sequence[str]) -> list[str]:
    return [column_key(cell) or str(place) for place, cell in enumerate(header, 1)]


def _header_score(cells: Sequence[str], score: HeaderScore) -> int:
    return score([column_key(cell) for cell in cells])


def _from_grid(name: str, grid: Grid, score: HeaderScore, part: str = "") -> Table:
    grid = [(number, cells) for number, cells in grid if any(map(str.strip, cells))]
    scores = [_header_score(cells, score) for _, cells in grid[:HEADER_WITHIN]]
    if all(len(cells) == 1 for _, cells in grid):
        # In a list of sentences, "Content." is one of them: a header is a bare name, near the top.
        scores = [s if _BARE.fullmatch(grid[n][1][0]) else 0 for n, s in enumerate(scores[:3])]
    above = []
    if has_header := any(scores):
        top = scores.index(max(scores))
        header, above = grid[top][1], [" ".join(cells).strip() for _, cells in grid[:top]]
        columns = _columns(header)
        repeated = [key for key, count in Counter(columns).items() if count > 1 and score([key])]
        if repeated:
            raise UserError(f'{name}: two columns are called "{repeated[0]}". Rename one.')
        # Files that were joined end to end repeat their header.
        grid = [row for row in grid[top + 1 :] if len(header) == 1 or row[1] != header]
    else:
        width = max((len(cells) for _, cells in grid), default=0)
        columns = [str(place) for place in range(1, width + 1)]
    rows = [
        Row(n, dict(zip(columns, cells, strict=False)), any(map(str.strip, cells[len(columns) :])))
        for n, cells in grid
    ]
    return Table(name, columns, rows, has_header, above, part)


def _read_delimited(name: str, text: str, score: HeaderScore) -> Table:
    def fit(separator: str) -> tuple[int, int, int]:
        rows = sample(text, separator, HEADER_WITHIN)
        known, width = max(((_header_score(row, score), len(row)) for row in rows), default=(0, 0))
        return known, width if known else 0, min(map(len, rows), default=0)

    separator = max(SEPARATORS, key=fit)
    known, _, least_width = fit(separator)
    check_shape(name, 0, text.count(separator))
    if suffix_of(name) not in DELIMITED and not known:
        # Plain lines: their commas and quotes are text.
        lines = enumerate(text.split("\n"), 1)
        tabbed = separator == "\t" and least_width > 1
        grid = [(number, line.split("\t") if tabbed else [line]) for number, line in lines]
    else:
        grid = read_grid(text, separator, name)
    return _from_grid(name, grid, score)
