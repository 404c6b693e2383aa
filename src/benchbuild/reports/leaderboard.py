"""The results on all of a project's tasks, and each system's mean over them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import hypot, inf
from statistics import fmean
from typing import NamedTuple

from benchbuild.core.items import Split
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.derivation import original_name
from benchbuild.project.runs import Run
from benchbuild.project.translated import original_task
from benchbuild.reports.ratings import RatedTask
from benchbuild.reports.shared_rows import shared_rows
from benchbuild.reports.systems import System, names_of, size_of
from benchbuild.reports.task_results import SystemResult, TaskResults, load_results


class Mean(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Leaderboard:
    title: str
    split: Split
    main_tasks: list[TaskResults]  # that people can do too. Their scores are in percent.
    other_tasks: list[TaskResults]  # that a metric scores, such as translation
    rated: list[RatedTask]  # tasks with replies for people to rate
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
        main_tasks: list[TaskResults] = []
        other_tasks: list[TaskResults] = []
        rated = []
        for name, benchmark in benchmarks.items():
            kind = benchmark.task.type.answer_kind
            if kind.is_rated:
                rated.append(RatedTask(name, benchmark.ledger, split))
            else:
                tasks = main_tasks if kind.is_asked_of_people else other_tasks
                tasks += load_results(name, benchmark, split, notes)
        rows = shared_rows([task.results | task.rotated for task in main_tasks + other_tasks])
        main_tasks = [task.in_rows(rows) for task in main_tasks]
        other_tasks = [task.in_rows(rows) for task in other_tasks]
        rated = [task for task in rated if task.replies]
        notes += [note for each in rated for note in each.notes()]
        return cls(title, split, main_tasks, other_tasks, rated, notes, sizes or {})

    @property
    def all_results(self) -> list[TaskResults]:
        return [*self.main_tasks, *self.other_tasks]

    @cached_property
    def variants(self) -> list[tuple[TaskResults, TaskResults]]:
        """Pairs of a task and its variant in another orthography."""
        main = {t.benchmark.task.name: t for t in self.main_tasks if not t.out_of_domain}
        return [
            (main[origin], task)
            for task in main.values()
            if (origin := original_name(task.benchmark.task)) and origin in main
        ]

    @cached_property
    def translations(self) -> list[tuple[TaskResults, TaskResults]]:
        """Pairs of a task and its translation into another language."""
        main = {t.benchmark.task.name: t for t in self.main_tasks if not t.out_of_domain}
        return [
            (main[origin.name], task)
            for task in main.values()
            if (origin := original_task(task.benchmark.task)) and origin.name in main
        ]

    @cached_property
    def averaged(self) -> list[TaskResults]:
        """The tasks in the mean. Out-of-domain parts and variants would count a task twice."""
        derived = {variant.name for _, variant in self.variants}
        return [
            task for task in self.main_tasks if not task.out_of_domain and task.name not in derived
        ]

    def metric_name(self, task: TaskResults | None = None) -> str:
        """The title of this task's first metric, or of all tasks'. "Score" if they differ."""
        tasks = [task] if task else self.main_tasks
        names = {each.title(each.type.metrics[0]) for each in tasks}
        return names.pop() if len(names) == 1 else "Score"

    @cached_property
    def systems(self) -> list[System]:
        """The best mean first. The others go by their distance from the best, on their tasks."""
        whole = self._whole_scores

        def place(system: System) -> tuple[bool, float, float, System]:
            gaps = [max(scores.values()) - scores[system] for scores in whole if system in scores]
            is_last = self.is_sorted_by_mean and len(gaps) < len(whole)
            own = fmean(result.score for result in self.results(system))
            return is_last, fmean(gaps or [inf]), -own, system

        return sorted({system for task in self.main_tasks for system in task.results}, key=place)

    @cached_property
    def is_sorted_by_mean(self) -> bool:
        """A single mean compares nothing, so it earns no place at the top."""
        whole = [set(scores) for scores in self._whole_scores]
        return bool(whole) and len(set.intersection(*whole)) > 1

    @cached_property
    def _whole_scores(self) -> list[dict[System, float]]:
        """For each averaged task, the scores of people and of models that answered every item."""
        return [
            {
                system: result.score
                for system, result in task.results.items()
                if system.kind == "human" or task.is_complete(result)
            }
            for task in self.averaged
        ]

    @cached_property
    def names(self) -> dict[System, str]:
        return names_of([*self.systems, *(s for task in self.other_tasks for s in task.results)])

    @cached_property
    def sizes(self) -> dict[System, int | None]:
        runs: dict[System, list[Run]] = {system: [] for system in self.names}
        for task in self.all_results:
            for system, result in task.results.items():
                runs[system] += result.runs
        return {system: size_of(system, own, self.given_sizes) for system, own in runs.items()}

    @property
    def unsized(self) -> list[str]:
        """The models whose number of parameters is unknown."""
        models = (system for system in self.systems if system.kind in ("encoder", "llm", "other"))
        return sorted({system.model for system in models if not self.sizes[system]})

    def results(self, system: System) -> list[SystemResult]:
        return [task.results[system] for task in self.main_tasks if system in task.results]

    def mean(self, system: System) -> Mean | None:
        """The mean of the tasks' first metrics. None if a model did not answer every item."""
        if any(system not in scores for scores in self._whole_scores):
            return None
        results = [task.results[system] for task in self.averaged]
        value = fmean(result.score for result in results)
        # The tasks are independent samples, so the squares of their errors add up.
        below = hypot(*(result.interval[0] - result.score for result in results))
        above = hypot(*(result.interval[1] - result.score for result in results))
        return Mean(value, value - below / len(results), value + above / len(results))
