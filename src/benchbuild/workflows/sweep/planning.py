"""Checking a grid by rehearsing its commands, and sharing out those that are due."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from io import StringIO
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress
from benchbuild.models.lookup import check_model, require_extra
from benchbuild.models.sweeping import Memory, Rehearsed, Watch
from benchbuild.workflows.sweep.cells import Cell
from benchbuild.workflows.sweep.grid import COMPARING, Grid
from benchbuild.workflows.sweep.worker import watch_for

LOADING = ("device", "dtype", "bits")  # a change in one of these loads the model again


def rehearse(grid: Grid, remote: bool, progress: Progress) -> list[str]:
    """Give each cell its entries, or the grid a fault. Returns the models that are needed."""
    memory, models = Memory(), list[str]()
    _check_folders(grid)
    for done, cell in enumerate(sorted(grid.cells, key=lambda cell: cell.model or "")):
        progress("Checking", done, len(grid.cells))
        watch = watch_for(cell, memory)
        watch.rehearsal, watch.remote = True, remote
        try:
            with watch.on():
                _check_model(grid, cell, memory)
                _rehearse(grid, cell, watch)
        except (UserError, OSError) as error:
            grid.fault(error, cell.place)
        if cell.is_due:
            models += watch.models
    grid.cells = _without_repeats(grid.cells)
    return list(dict.fromkeys(models))


def _check_model(grid: Grid, cell: Cell, memory: Memory) -> None:
    """Apart from the command, which would stop at an earlier fault."""
    if (model := cell.local_model) and model not in memory.missing:
        require_extra()
        try:
            check_model(model)
        except UserError as error:
            memory.missing[model] = str(error)
            grid.fault(error, cell.place)


def _rehearse(grid: Grid, cell: Cell, watch: Watch) -> None:
    stopped = True
    with suppress(Rehearsed), redirect_stdout(StringIO()):
        grid.commands.run(cell.words)
        stopped = False
    cell.entries = [
        cell.entry("skipped", earlier) if earlier else cell.entry("planned", run)
        for _, run, earlier in watch.runs
    ]
    if stopped and not cell.is_due:
        cell.entries.append(cell.entry("planned"))
    if not cell.entries:
        raise UserError("With these options the command makes no run. Use it on its own.")


def _check_folders(grid: Grid) -> None:
    saving = set()
    for cell in grid.cells:
        if folder := cell.value("save"):
            if Path(folder).resolve() in saving:
                remedy = "Give each task and model a table with a folder of its own."
                grid.fault(f"Several models would be saved in {folder}. {remedy}", cell.place)
            saving.add(Path(folder).resolve())


def _without_repeats(cells: Sequence[Cell]) -> list[Cell]:
    """Other options can mean the same run: a seed changes nothing where nothing is drawn."""
    seen, kept = set[object](), []
    for cell in cells:
        runs = [entry.signature or cell.key for entry in cell.entries]
        runs += [cell.key] if cell.given.keys() & COMPARING else []
        if not seen.issuperset(runs):
            kept.append(cell)
        seen.update(runs)
    return kept


def share_out(cells: Sequence[Cell], workers: int = 1) -> list[list[Cell]]:
    """A group for each model, and more only where a worker would otherwise be idle."""
    by_model = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: [cell.baseline, *map(cell.value, LOADING)]):
        by_model[cell.model].append(cell)
    quick = [by_model.pop(None)] if None in by_model else []
    groups = list(by_model.values())
    while (
        0 < len(groups) < workers
        and (largest := max(groups, key=_divisible))
        and _divisible(largest) > 1
    ):
        groups.remove(largest)
        groups += [largest[: len(largest) // 2], largest[len(largest) // 2 :]]
    return quick + sorted(groups, key=len, reverse=True)


def _divisible(group: Sequence[Cell]) -> int:
    """A server gets no more requests at a time than the grid says."""
    return len(group) if all(cell.local_model for cell in group) else 0
