"""A sweep is a list of cells, each of them one `baseline` command."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from benchbuild.core.items import digest
from benchbuild.project.runs import Run
from benchbuild.scoring.plans import RunPlan

State = Literal["skipped", "planned", "queued", "finished", "failed"]
Tell = Callable[[str], None]  # is called with a line about the progress
Planner = Callable[[Sequence[str]], RunPlan[Any]]  # takes the words of a `baseline` command


@dataclass(frozen=True)
class Option:
    flag: str  # --chat
    negation: str | None  # --no-chat
    takes_value: bool
    repeatable: bool
    default: object


@dataclass(frozen=True)
class Commands:
    """The `baseline` commands, as the command line defines them.

    The words of a command are its arguments after `benchbuild baseline`.
    """

    options: Mapping[str, Mapping[str, Option]]  # by baseline, then by key in a grid
    check_value: Callable[[str, Sequence[str]], None]  # a baseline, and the words of one option
    plan: Planner
    worker: Sequence[str]  # the program that calls `worker.serve`


class RunOutcome(Struct, kw_only=True):
    """What became of one run."""

    state: State
    task: str
    baseline: str
    model: str | None
    split: str | None = None
    signature: str | None = None  # unknown while a helper model has yet to make the prompts
    metrics: dict[str, float] = {}
    error: str | None = None
    command: str

    def __repr__(self) -> str:
        return f"<{self.state}: {self.command.removeprefix('benchbuild baseline ')}>"


class Cell(Struct):
    place: str  # its table in the grid
    baseline: str
    task: str
    model: str | None
    given: dict[str, list[str]]  # the words of each option, by its key
    entries: list[RunOutcome] = []

    @property
    def words(self) -> list[str]:
        return [self.baseline, self.task, *(word for each in self.given.values() for word in each)]

    @property
    def title(self) -> str:
        return " ".join(word for word in self.words if word != "--seeds=1")

    @property
    def key(self) -> str:
        return digest(self.baseline, self.task, sorted(self.given.items()))

    @property
    def is_due(self) -> bool:
        return any(entry.state == "planned" for entry in self.entries)

    @property
    def local_model(self) -> str | None:
        return None if self.value("server") else self.model

    def value(self, key: str) -> str:
        return "".join(self.given.get(key, ())).partition("=")[2]

    def entry(self, state: State, run: Run | None = None, error: str | None = None) -> RunOutcome:
        entry = RunOutcome(
            state=state,
            task=self.task,
            baseline=self.baseline,
            model=self.model,
            error=error,
            command=shlex.join(["benchbuild", "baseline", *self.words]),
        )
        if run is None:
            return entry
        metrics = run.metrics if state in ("skipped", "finished") else {}
        return replace(entry, split=run.split, signature=run.sign(), metrics=metrics)

    def unfinished(self, state: State, error: str | None = None) -> list[RunOutcome]:
        """Its entries, with a new state for those that are still to be run."""
        return [
            entry if entry.state == "skipped" else replace(entry, state=state, error=error)
            for entry in self.entries
        ]
