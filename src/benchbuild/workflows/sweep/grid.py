"""From a grid's file to its cells. A key is an option of the table's `baseline` command."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from benchbuild.core.disk import replace_file
from benchbuild.core.errors import UserError
from benchbuild.core.resources import TEMPLATES
from benchbuild.project.folders import Project
from benchbuild.project.settings import read_toml
from benchbuild.workflows.sweep.cells import Cell, Commands, Option
from benchbuild.workflows.sweep.resources import SlurmResources, read_resources

GRIDS = TEMPLATES / "shared" / "sweeps"
MOST_CELLS, MOST_SEEDS, MOST_BYTES = 20_000, 1000, 10**6
TASK, SEEDS = "task", frozenset({"seed", "seeds"})
COMPARING = ("choose", "save")  # these pick the best of a command's runs, so its lists stay whole
COMMA_LISTS = ("freeze", "examples")

Table = dict[str, Any]
Axes = dict[str, list[list[str]]]  # for each option, the words of each of its values


def write_template(name: str, path: Path) -> None:
    known = {each.stem: each for each in sorted(GRIDS.glob("*.toml"))}
    if name.casefold() not in known:
        raise UserError(f'There is no template "{name}". Choose from {", ".join(known)}.')
    if path.exists():
        raise UserError(f"{path}: is there already. Name a new file.")
    replace_file(path, known[name.casefold()].read_bytes())


@dataclass
class Grid:
    """The valid part of a grid. Errors are collected in `faults`, to be shown all together."""

    project: Project
    commands: Commands
    cells: list[Cell] = field(default_factory=list)
    resources: SlurmResources = field(default_factory=SlurmResources)
    faults: dict[str, str] = field(default_factory=dict)  # where each was first met

    @classmethod
    def read(cls, path: Path, project: Project, commands: Commands) -> "Grid":
        if not path.is_file():
            raise UserError(f"{path}: there is no such file. To start one, add: --template laptop")
        if path.stat().st_size > MOST_BYTES:
            raise UserError(f"{path}: is over {MOST_BYTES:,} bytes, too large to be a grid.")
        grid, top = cls(project, commands), read_toml(path)
        grid.resources, faults = read_resources(top.pop("slurm", {}))
        grid.faults = dict.fromkeys(faults, "[slurm]")
        tables = list(grid._tables(top))
        known = {key for _, baseline, _ in tables for key in grid._keys(baseline)}
        for key, value in top.items():
            if tables and _resolve(key, value, known) not in known:
                grid.fault(_unknown("option", key, known))
        for place, baseline, table in tables:
            grid._add(place, baseline, grid._merged(place, grid._keys(baseline), top, table))
        if not grid.cells and not grid.faults:
            grid.fault(f"There is no run. Add a table: [{'], ['.join(commands.options)}].")
        return grid

    def fault(self, message: object, place: str = "") -> None:
        self.faults.setdefault(str(message), place)

    def _tables(self, top: Table) -> Iterator[tuple[str, str, Table]]:
        """The place, baseline and contents of each table. They are removed from `top`."""
        for name, value in list(top.items()):
            tables = value if isinstance(value, list) else [value]
            if not tables or not all(isinstance(each, dict) for each in tables):
                continue
            del top[name]
            if name not in self.commands.options:
                self.fault(_unknown("baseline", name, self.commands.options))
                continue
            for number, table in enumerate(tables, 1):
                yield f"[[{name}]] {number}" if len(tables) > 1 else f"[{name}]", name, table

    def _keys(self, baseline: str) -> set[str]:
        options = self.commands.options[baseline]
        return {TASK, *options, *(["seeds"] if "seed" in options else [])}

    def _merged(self, place: str, known: set[str], common: Table, own: Table) -> Table:
        """The keys that stand above all tables go to those baselines that take them."""
        inherited = {_resolve(key, value, known): value for key, value in common.items()}
        table: Table = {}
        for written, value in own.items():
            if (key := _resolve(written, value, known)) not in known:
                self.fault(_unknown("option", written, known), place)
            elif key in table:
                self.fault(f"{key} is given twice.", place)
            else:
                table[key] = value
        if table.keys() & SEEDS:  # a table's own seeds replace the common ones, in either form
            known = known - SEEDS
        return {key: value for key, value in inherited.items() if key in known} | table

    def _add(self, place: str, baseline: str, table: Table) -> None:
        options = self.commands.options[baseline]
        tasks = self._tasks(table.pop(TASK, None), place)
        axes = self._axes(place, baseline, table)
        if len(self.cells) + len(tasks) * prod(map(len, axes.values())) > MOST_CELLS:
            raise UserError(f"{place}: the grid has over {MOST_CELLS:,} runs. Split it.")
        default = options["model"].default if "model" in options else None
        for task, values in product(tasks, product(*axes.values())):
            given = {key: words for key, words in zip(axes, values, strict=True) if words}
            cell = Cell(place, baseline, task, None, given)
            cell.model = cell.value("model") or str(default or "") or None
            self.cells.append(cell)

    def _tasks(self, named: object, place: str) -> list[str]:
        if named is None:
            named = self._labelled
        if named == []:
            self.fault("There are no tasks. Those without labels must be named in `tasks`.", place)
        tasks = []
        for name in dict.fromkeys(map(str, named if isinstance(named, list) else [named])):
            try:
                tasks.append(self.project.task(name).name)
            except UserError as error:
                self.fault(error, place)
        return list(dict.fromkeys(tasks))

    @cached_property
    def _labelled(self) -> list[str]:
        """Translation, perplexity and chat take few of the baselines and their options."""
        return [task.name for task in self.project.tasks() if task.type.is_labelled]

    def _axes(self, place: str, baseline: str, table: Table) -> Axes:
        options, axes = self.commands.options[baseline], Axes()
        compares = any(table.get(key) for key in COMPARING)
        if "seed" in options and not (compares and "seeds" in options):
            try:
                table = _with_seeds_listed(table, options)
            except UserError as error:
                self.fault(error, place)
                table.pop("seeds", None)
        # Depths and seeds vary fastest, since neighbours share what their frozen layers give.
        for key in sorted(table, key=lambda key: (key in SEEDS, key == "freeze")):
            values = table[key] if isinstance(table[key], list) else [table[key]]
            if not values:
                self.fault(f"{key} is an empty list. Give it a value, or leave it out.", place)
            elif compares and (options[key].repeatable or key in COMMA_LISTS):
                values = values if isinstance(values[0], list) else [values]
            for value in values[: MOST_CELLS + 1]:
                try:
                    words = _words(key, options[key], value)
                    self.commands.check_value(baseline, words)
                    axes.setdefault(key, []).append(words)
                except UserError as error:
                    self.fault(error, place)
        return axes


def _resolve(key: str, value: object, known: Iterable[str]) -> str:
    """A plural key means its option: `models` is `model`. `seeds` is `seed` only for a list."""
    key = key.replace("-", "_")
    is_plural = key not in known or (key == "seeds" and isinstance(value, list))
    return key.removesuffix("s") if is_plural else key


def _unknown(kind: str, name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name.casefold(), known, 1)
    advice = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(sorted(known))}."
    return f'There is no {kind} "{name}". {advice}'


def _words(key: str, option: Option, value: object) -> list[str]:
    """The arguments for one value. If it is a list (inside a list), all go to one command."""
    if not option.takes_value:
        if not isinstance(value, bool):
            raise UserError(f"{key} must be true or false.")
        return [flag] if (flag := option.flag if value else option.negation) else []
    parts = value if isinstance(value, list) else [value]
    if not all(type(part) in (str, int, float) and "\0" not in str(part) for part in parts):
        raise UserError(f"{key} must be a text, a number, or a list of them.")
    # On the command line, the shell reads the tilde.
    texts = [f"{Path.home()}{x[1:]}" if x.startswith("~/") else x for x in map(str, parts)]
    if texts and not option.repeatable:
        texts = [",".join(texts)]
    return [f"{option.flag}={text}" for text in texts]


def _with_seeds_listed(table: Table, options: Mapping[str, Option]) -> Table:
    """The runs of `--seed 13 --seeds 3` as three cells, which can fail and be shared out alone."""
    first, counted = table.get("seed", options["seed"].default), options.get("seeds")
    count = table.get("seeds", counted.default if counted and not isinstance(first, list) else 1)
    if type(count) is not int or not 1 <= count <= MOST_SEEDS:
        raise UserError(f"seeds must be a list of seeds, or how many: 1 to {MOST_SEEDS:,}.")
    listed = {key: value for key, value in table.items() if key != "seeds"}
    if count > 1:
        if type(first) is not int:
            raise UserError("With a number of seeds, seed must be one number: the first.")
        listed["seed"] = list(range(first, first + count))
    return listed | ({"seeds": 1} if counted else {})
