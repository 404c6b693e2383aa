"""All the contests of a project, and what can be said across them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import hypot
from statistics import fmean
from typing import NamedTuple

from benchbuild.core.items import Split
from benchbuild.curate.benchmark import Benchmark
from benchbuild.project.runs import Run
from benchbuild.project.variants import read_variant
from benchbuild.reports.ratings import Rated
from benchbuild.reports.systems import KINDS, System, names_of, size_of
from benchbuild.reports.task_results import SystemResult, TaskResults, contests_of
from benchbuild.scoring.classification_metrics import METRICS


class Mean(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Leaderboard:
    title: str
    split: Split
    contests: list[TaskResults]  # of tasks with labels
    generated: list[TaskResults]  # of the others that a metric scores
    rated: list[Rated]  # tasks with replies for people to rate
    notes: list[str]
    given_sizes: Mapping[str, str | float]

    @classmethod
    def of(
        cls,
        title: str,
        benchmarks: Mapping[str, Benchmark],
        split: Split = "test",
        sizes: Mapping[str, str | float] | None = None,
    ) -> "Leaderboard":
        notes: list[str] = []
        scored = {name: each for name, each in benchmarks.items() if each.task.type.metrics}
        contests = [c for name, b in scored.items() for c in contests_of(name, b, split, notes)]
        labelled = [c for c in contests if c.benchmark.task.type.is_labelled]
        generated = [c for c in contests if not c.benchmark.task.type.is_labelled]
        chats = {name: b for name, b in benchmarks.items() if b.task.type.output == "reply"}
        rated = [r for name, b in chats.items() if (r := Rated(name, b.ledger, split)).replies]
        notes += [note for each in rated for note in each.notes()]
        return cls(title, split, labelled, generated, rated, notes, sizes or {})

    @property
    def all_results(self) -> list[TaskResults]:
        return [*self.contests, *self.generated]

    @cached_property
    def variants(self) -> list[tuple[TaskResults, TaskResults]]:
        """Each orthography variant, after the task that it was derived from."""
        main = {c.benchmark.task.name: c for c in self.contests if not c.out_of_domain}
        origins = ((read_variant(c.benchmark.task), c) for c in main.values())
        return [(main[origin.of], c) for origin, c in origins if origin and origin.of in main]

    @cached_property
    def averaged(self) -> list[TaskResults]:
        """Each task once: without its out-of-domain part and its variants."""
        derived = {variant.name for _, variant in self.variants}
        return [c for c in self.contests if not c.out_of_domain and c.name not in derived]

    def metric_name(self, contest: TaskResults | None = None) -> str:
        """Of a contest's first metric, or of the one that all have. Otherwise it is "Score"."""
        contests = [contest] if contest else self.contests
        names = {METRICS[each.benchmark.task.type.metrics[0]] for each in contests}
        return names.pop() if len(names) == 1 else "Score"

    @cached_property
    def systems(self) -> list[System]:
        """By kind, then the best first."""

        def place(system: System) -> tuple[int, int, float, System]:
            own = self.entries(system)
            return KINDS.index(system.kind), -len(own), -fmean(e.score for e in own), system

        return sorted({system for c in self.contests for system in c.entries}, key=place)

    @cached_property
    def names(self) -> dict[System, str]:
        return names_of([*self.systems, *(s for c in self.generated for s in c.entries)])

    @cached_property
    def sizes(self) -> dict[System, int | None]:
        runs: dict[System, list[Run]] = {system: [] for system in self.names}
        for contest in self.all_results:
            for system, entry in contest.entries.items():
                runs[system] += entry.runs
        return {system: size_of(system, own, self.given_sizes) for system, own in runs.items()}

    @property
    def unsized(self) -> list[str]:
        models = (system for system in self.systems if system.kind in ("encoder", "llm", "other"))
        return sorted({system.model for system in models if not self.sizes[system]})

    def entries(self, system: System) -> list[SystemResult]:
        return [c.entries[system] for c in self.contests if system in c.entries]

    def mean(self, system: System) -> Mean | None:
        """Of each task's first metric. Only for a system that took every task whole, or people."""
        entries = [
            entry
            for contest in self.averaged
            if (entry := contest.entries.get(system))
            if system.kind == "human" or contest.is_whole(entry)
        ]
        if len(entries) < len(self.averaged):
            return None
        value = fmean(entry.score for entry in entries)
        # The tasks are sampled apart, so their errors add in squares.
        below, above = (hypot(*(e.interval[end] - e.score for e in entries)) for end in (0, 1))
        return Mean(value, value - below / len(entries), value + above / len(entries))
