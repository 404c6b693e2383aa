"""The results of all systems on one task: scored, ranked and compared."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import cast

from benchbuild.audit.item_analysis import FEWEST_MODELS, ItemAnalysis, analyse, bare_name
from benchbuild.core.items import Split
from benchbuild.core.tasktype import TaskType
from benchbuild.curate.annotation.human_baseline import answer_of
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.records import Record
from benchbuild.kinds import handler_for
from benchbuild.kinds.base import Scorer
from benchbuild.kinds.label import LabelScorer
from benchbuild.project.runs import Run, Scores, load_predictions, load_runs
from benchbuild.reports.systems import System, by_system
from benchbuild.scoring.significance import clusters, holm

SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class SystemResult:
    """One system's runs on one task."""

    system: System
    runs: list[Run]
    scorer: Scorer

    def on(self, items: Collection[str]) -> "SystemResult":
        return replace(self, scorer=self.scorer.on(items))

    @property
    def items(self) -> set[str]:
        return self.scorer.items

    @property
    def scores(self) -> Scores:
        return self.scorer.scores

    @property
    def score(self) -> float:
        """The value of the type's first metric."""
        return self.scores.metrics[self.scorer.metric]

    @property
    def interval(self) -> tuple[float, float]:
        return self.scores.intervals[self.scorer.metric]

    @cached_property
    def unanswered(self) -> float:
        """The share of the answers that were empty or could not be read."""
        task_type = self.scorer.benchmark.task.type
        if task_type.is_labelled or task_type.answer_kind.is_scale:
            return fmean(each.prediction is None for each in self.scorer.predictions)
        return fmean(run.metrics.get("unreadable", 0) for run in self.runs)

    @property
    def labels(self) -> LabelScorer:
        """The scorer, in a classification task."""
        return cast(LabelScorer, self.scorer)


@dataclass(frozen=True)
class TaskResults:
    name: str
    benchmark: Benchmark
    records: dict[str, Record]
    results: dict[System, SystemResult]  # the best first
    rotated: dict[System, SystemResult]  # from rotated runs, which may have had fewer items
    out_of_domain: bool = False

    @property
    def type(self) -> TaskType:
        return self.benchmark.task.type

    @cached_property
    def groups(self) -> dict[str, int]:
        return clusters(self.benchmark, list(self.records))

    def in_rows(self, rows: Mapping[System, System]) -> "TaskResults":
        """With each result under the system that stands for it in all tasks."""
        results, rotated = (
            {rows[own]: replace(result, system=rows[own]) for own, result in each.items()}
            for each in (self.results, self.rotated)
        )
        return replace(self, results=results, rotated=rotated)

    def title(self, metric: str) -> str:
        return next(iter(self.results.values())).scorer.title(metric)

    def is_complete(self, result: SystemResult) -> bool:
        return len(result.items) == len(self.records)

    @cached_property
    def ranked(self) -> list[SystemResult]:
        """The systems that answered every item, except people. Only these get a rank."""
        complete = filter(self.is_complete, self.results.values())
        return [result for result in complete if result.system.kind != "human"]

    @property
    def human(self) -> SystemResult | None:
        return next((r for r in self.results.values() if r.system.kind == "human"), None)

    @property
    def has_enough_models(self) -> bool:
        """For an item analysis."""
        models = {bare_name(r.system.model) for r in self.ranked if r.system.kind != "majority"}
        return len(models) >= FEWEST_MODELS

    @cached_property
    def item_analysis(self) -> ItemAnalysis | None:
        if not self.type.is_labelled:
            return None
        runs = [
            (run, {each.id: each.prediction for each in predictions})
            for result in self.ranked
            for run, predictions in zip(result.runs, result.scorer.runs, strict=True)
        ]
        return analyse(self.type, list(self.records.values()), runs)

    def compare(self, first: SystemResult, second: SystemResult) -> tuple[float, float]:
        """The first system's lead on the items that both answered, and its uncorrected p."""
        return first.scorer.compare(second.scorer, self.groups)

    def compare_all(
        self, pairs: Collection[tuple[SystemResult, SystemResult]]
    ) -> list[tuple[float, float]]:
        """As `compare` for each pair, with Holm's correction."""
        tests = [self.compare(first, second) for first, second in pairs]
        corrected = holm([p for _, p in tests])
        return [(lead, p) for (lead, _), p in zip(tests, corrected, strict=True)]

    @cached_property
    def tests(self) -> dict[tuple[System, System], tuple[float, float]]:
        """For each pair of systems in both orders: the first one's lead, and the corrected p."""
        pairs, tests = list(combinations(self.results.values(), 2)), {}
        for (first, second), (lead, p) in zip(pairs, self.compare_all(pairs), strict=True):
            tests[first.system, second.system] = lead, p
            tests[second.system, first.system] = -lead or 0.0, p  # never -0.0
        return tests

    def beats(self, first: System, second: System) -> bool:
        lead, p = self.tests.get((first, second), (0, 1))
        return lead > 0 and p < SIGNIFICANCE_LEVEL

    @cached_property
    def ranks(self) -> dict[System, int]:
        """Systems share a rank until one is significantly worse than the first with that rank."""
        ranks: dict[System, int] = {}
        leader = None
        for place, result in enumerate(self.ranked, 1):
            if leader is None or self.beats(leader, result.system):
                leader = result.system
            ranks[result.system] = ranks.get(leader, place)
        return ranks

    def is_tied(self, system: System) -> bool:
        return system in self.ranks and list(self.ranks.values()).count(self.ranks[system]) > 1


def load_results(
    name: str, benchmark: Benchmark, split: Split, notes: list[str]
) -> list[TaskResults]:
    """The results on the split, and on its out-of-domain part. Runs left out go into `notes`."""
    scorer = handler_for(benchmark.task.type).scorer
    runs = list(_current_runs(benchmark, split, notes))
    results, rotated = (
        [
            SystemResult(system, own, scorer(benchmark, [load_predictions(run) for run in own]))
            for system, own in sorted(grouped.items())
        ]
        for grouped in (by_system(runs), by_system(runs, rotated=True))
    )
    parts: list[TaskResults] = []
    for outside in (False, True):
        records = {r.id: r for r in benchmark.splits[split] if r.out_of_domain == outside}
        if present := _best_first(results, records):
            title = f"{name} (out of domain)" if outside else name
            turned = _best_first(rotated, records)
            parts.append(TaskResults(title, benchmark, records, present, turned, bool(parts)))
    return parts


def _best_first(results: list[SystemResult], items: Collection[str]) -> dict[System, SystemResult]:
    present = [part for result in results if (part := result.on(items)).items]
    present.sort(key=lambda result: -result.scorer.sign * result.score)
    return {result.system: result for result in present}


def _current_runs(benchmark: Benchmark, split: Split, notes: list[str]) -> Iterator[Run]:
    left_out: Counter[str] = Counter()
    for run in load_runs(benchmark.task):
        if run.split != split:
            continue
        if run.data_hash != benchmark.hash:
            left_out["stale, since the data has changed"] += 1
        elif run.status == "failed":
            left_out["failed"] += 1
        elif run.baseline == "human" and _answers_changed(benchmark, run):
            left_out["stale, since people's answers or their consent have changed"] += 1
        else:
            yield run
    for reason, count in left_out.items():
        notes.append(f"{benchmark.task.name}: runs left out as {reason}: {count}.")


def _answers_changed(benchmark: Benchmark, run: Run) -> bool:
    """The human baseline's answers are not gold, so the data's hash does not cover them."""
    assigned = {r.id: answer_of(r) for r in benchmark.splits["test"] if r.given_to("baseline")}
    scored = {each.id: each.prediction for each in load_predictions(run) if each.id in assigned}
    return scored != {id: given.answer for id, given in assigned.items() if given}
