"""The cells of XLSX, XLS and ODS workbooks."""

import io
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from benchbuild.core.errors import UserError
from benchbuild.sources.io.archives import check_archive
from benchbuild.sources.io.limits import check_shape

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # how their files start, whatever they are called

Area = tuple[tuple[int, int], tuple[int, int]]  # the row and column of two corners
Rows = list[tuple[int, Sequence[object]]]  # those that are not empty, each with its number


def read_workbook(file: str, data: bytes) -> Iterator[tuple[str, str, Rows]]:
    """Each sheet's place for messages, its own name, and its rows."""
    from python_calamine import CalamineError, CalamineWorkbook

    if data.startswith(b"PK"):
        check_archive(data, file)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            place = f"{file}, sheet {name}" if len(book.sheet_names) > 1 else file
            yield place, name, _rows(*_load(book, name), place)
    except CalamineError as error:
        raise UserError(
            f"{file}: cannot be read as a spreadsheet ({error}). Open it, and save it as XLSX "
            "without a password."
        ) from error


def _load(book: "CalamineWorkbook", name: str) -> tuple["CalamineSheet", list[Area]]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        return sheet, sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in ODS
        return book.get_sheet_by_name(name, load_merged_cells=False), []


def _rows(sheet: "CalamineSheet", merged: list[Area], place: str) -> Rows:
    height, width = (last + 1 for last in sheet.end or (0, 0))
    covered = sum(len(range(top, min(bottom, height))) for (top, _), (bottom, _) in merged)
    check_shape(place, height, max(height * width, covered))
    rows = sheet.to_python(skip_empty_area=False)
    filled = [(number, row) for number, row in enumerate(rows, 1) if row.count("") < len(row)]
    # A cell that is merged downwards, such as a word beside its senses, applies to each row.
    for (top, column), (bottom, _) in merged:
        if column < width:
            for row in rows[top + 1 : bottom + 1]:
                if row[column] == "":
                    row[column] = rows[top][column]
    return list(filled)
