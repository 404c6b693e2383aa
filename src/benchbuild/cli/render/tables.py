"""How a table of the report looks in a terminal of any width. No figure is ever cut."""

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from benchbuild.cli.output import say, text
from benchbuild.reports.tables import ReportCell, ReportTable

GAP = 3  # between two columns


def say_report_table(table: ReportTable) -> None:
    """If it is too wide, the intervals go under their scores; then it is cut into pieces."""
    console = Console()
    stacked = len(_pieces(table, console.width, stacked=False)) > 1
    say(text(table.title, "bold"))
    for columns in _pieces(table, console.width, stacked):
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for place in columns:
            if place < table.text_columns:
                grid.add_column(text(table.header[place]), overflow="fold")
            else:
                grid.add_column(text(table.header[place]), justify="right", no_wrap=True)
        for row in table.rows:
            grid.add_row(*(_shown(row[place], stacked) for place in columns))
        console.print(grid)
    console.print(text(f"{table.note}\n" if table.note else "", "dim"))


def _shown(cell: ReportCell, stacked: bool) -> Text:
    aside = ("\n" if stacked else " ") + cell.aside if cell.aside else ""
    return Text.assemble(text(cell.text, "bold green" if cell.best else ""), text(aside, "dim"))


def _pieces(table: ReportTable, width: int, stacked: bool) -> list[list[int]]:
    """The columns of each piece. Those with words, which can wrap, are in every one."""
    widths = []
    for place, title in enumerate(table.header):
        lines = (line for row in table.rows for line in _shown(row[place], stacked).split())
        widths.append(GAP + max([text(title).cell_len, *(line.cell_len for line in lines)]))
    room = width + GAP - min(sum(widths[: table.text_columns]), width * 2 // 5)
    pieces = [list[int]()]
    for place in range(table.text_columns, len(widths)):
        if pieces[-1] and sum(widths[each] for each in (*pieces[-1], place)) > room:
            pieces.append([])
        pieces[-1].append(place)
    return [[*range(table.text_columns), *piece] for piece in pieces]
