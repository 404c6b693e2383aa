"""One column of the report: the systems that answered one set of items, scored and compared."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from operator import sub
from statistics import fmean, stdev

from benchbuild.core.items import Split
from benchbuild.curate.annotation.human_baseline import answer_of
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.records import Record
from benchbuild.project.runs import Prediction, Run, Scores, load_predictions, load_runs
from benchbuild.reports.systems import System, by_system
from benchbuild.scoring.classification_metrics import METRICS, Array, metrics_of, tally
from benchbuild.scoring.corpus_metrics import CORPUS_METRICS, merits, paired_bootstrap
from benchbuild.scoring.runs import label_numbers, score_predictions
from benchbuild.scoring.significance import clusters, holm, paired_p, paired_permutation

LEVEL = 0.05


@dataclass(frozen=True)
class SystemResult:
    """A system's answers in one contest."""

    benchmark: Benchmark
    system: System
    runs: list[Run]
    answers: list[list[Prediction]]  # by run

    def on(self, items: Collection[str]) -> "SystemResult":
        kept = ([each for each in run if each.id in items] for run in self.answers)
        return SystemResult(self.benchmark, self.system, self.runs, [run for run in kept if run])

    @cached_property
    def items(self) -> set[str]:
        return {each.id for run in self.answers for each in run}

    def marked(self) -> Iterator[tuple[Prediction, str | None]]:
        """Every answer, and its gold label."""
        return (
            pair
            for run in zip(self.answers, self._gold, strict=True)
            for pair in zip(*run, strict=True)
        )

    @cached_property
    def _gold(self) -> list[list[str | None]]:
        records = self.benchmark.ledger.records
        return [[records[each.id].label for each in run] for run in self.answers]

    @cached_property
    def credit(self) -> dict[str, float]:
        """For each item that it answered, the share of its runs that were right."""
        marks = defaultdict(list)
        for each, gold in self.marked():
            marks[each.id].append(each.prediction == gold)
        return {id: sum(right) / len(right) for id, right in marks.items()}

    @cached_property
    def scores(self) -> Scores:
        return score_predictions(self.benchmark, *self.answers)

    @property
    def metric(self) -> str:
        """The type's first metric, by which systems are ranked and compared."""
        return self.benchmark.task.type.metrics[0]

    @property
    def score(self) -> float:
        return self.scores.metrics[self.metric]

    @property
    def interval(self) -> tuple[float, float]:
        return self.scores.intervals[self.metric]

    @property
    def merit(self) -> float:
        """The score, with a sign that makes more better."""
        return (
            self.score if self.metric in METRICS else CORPUS_METRICS[self.metric].sign * self.score
        )

    @cached_property
    def merits(self) -> Array:
        """`merit` in each resample, for a task without labels."""
        items = sorted(self.items)
        by_id = ({each.id: each.statistics for each in run} for run in self.answers)
        groups = [*clusters(self.benchmark, items).values()]
        return merits(self.metric, [[run[id] for id in items] for run in by_id], groups)

    @cached_property
    def tallies(self) -> Array:
        """By group and by run, for a task with labels."""
        answers = [each for run in self.answers for each in run]
        groups = clusters(self.benchmark, sorted(self.items))
        return tally(
            *label_numbers(self.benchmark, answers),
            len(self.benchmark.task.type.labels),
            [groups[each.id] for each in answers],
            [seed for seed, run in enumerate(self.answers) for _ in run],
        )

    def deviation_of(self, metric: str) -> float | None:
        """The sample's standard deviation over seeds."""
        if len(self.answers) < 2:
            return None
        return stdev(map(float, metrics_of(self.tallies.sum(axis=0))[metric]))

    @property
    def deviation(self) -> float | None:
        return self.deviation_of("accuracy")


@dataclass(frozen=True)
class TaskResults:
    name: str
    benchmark: Benchmark
    records: dict[str, Record]
    entries: dict[System, SystemResult]  # the best first
    out_of_domain: bool = False

    @cached_property
    def groups(self) -> dict[str, int]:
        return clusters(self.benchmark, list(self.records))

    def is_whole(self, entry: SystemResult) -> bool:
        return len(entry.items) == len(self.records)

    @cached_property
    def rivals(self) -> list[SystemResult]:
        """The machines that answered every item. Only they are ranked."""
        return [e for e in self.entries.values() if e.system.kind != "human" and self.is_whole(e)]

    @property
    def human(self) -> SystemResult | None:
        return next((e for e in self.entries.values() if e.system.kind == "human"), None)

    def compare(self, first: SystemResult, second: SystemResult) -> tuple[float, float]:
        """The first's lead on the items that both answered, and its uncorrected p."""
        if first.metric != "accuracy":
            return self._compare_by_sampling(first, second)
        ours, theirs = first.credit, second.credit
        if list(ours) == list(theirs) == list(self.groups):  # as is usual: nothing to look up
            leads, groups = list(map(sub, ours.values(), theirs.values())), [*self.groups.values()]
        else:
            shared = [id for id in ours if id in theirs]
            leads, groups = [ours[i] - theirs[i] for i in shared], [self.groups[i] for i in shared]
        return (fmean(leads), paired_p(leads, groups)) if leads else (0, 1)

    def _compare_by_sampling(
        self, first: SystemResult, second: SystemResult
    ) -> tuple[float, float]:
        """For a metric that is no mean over the items, and so has no exact test."""
        if not (shared := first.items & second.items):
            return 0, 1
        ours, theirs = (
            each if each.items == shared else each.on(shared) for each in (first, second)
        )
        if ours.metric in METRICS:
            return paired_permutation(ours.metric, ours.tallies, theirs.tallies)
        return paired_bootstrap(ours.merits, theirs.merits)

    @cached_property
    def tests(self) -> dict[tuple[System, System], tuple[float, float]]:
        """For every two systems in either order: the first's lead, and its corrected p."""
        pairs = list(combinations(self.entries, 2))
        results = [self.compare(self.entries[a], self.entries[b]) for a, b in pairs]
        tests = {}
        for (a, b), (lead, _), p in zip(pairs, results, holm([p for _, p in results]), strict=True):
            tests[a, b], tests[b, a] = (lead, p), (-lead or 0.0, p)  # never -0.0
        return tests

    def beats(self, first: System, second: System) -> bool:
        lead, p = self.tests.get((first, second), (0, 1))
        return lead > 0 and p < LEVEL

    @cached_property
    def ranks(self) -> dict[System, int]:
        """Systems share the rank of the best among them, down to the first one that it beats."""
        ranks: dict[System, int] = {}
        leader = None
        for place, entry in enumerate(self.rivals, 1):
            if leader is None or self.beats(leader, entry.system):
                leader = entry.system
            ranks[entry.system] = ranks.get(leader, place)
        return ranks


def contests_of(
    name: str, benchmark: Benchmark, split: Split, notes: list[str]
) -> list[TaskResults]:
    """The split, and its out-of-domain part. `notes` is told of the runs that have no place."""
    runs = list(_current(benchmark, split, notes))
    entries = [
        SystemResult(benchmark, system, own, [load_predictions(run) for run in own])
        for system, own in sorted(by_system(runs).items(), key=lambda pair: pair[0])
    ]
    contests: list[TaskResults] = []
    for outside in (False, True):
        records = {r.id: r for r in benchmark.splits[split] if r.out_of_domain == outside}
        present = [part for entry in entries if (part := entry.on(records)).answers]
        ranked = {e.system: e for e in sorted(present, key=lambda entry: -entry.merit)}
        if ranked:
            title = f"{name} (out of domain)" if outside else name
            contests.append(TaskResults(title, benchmark, records, ranked, bool(contests)))
    return contests


def _current(benchmark: Benchmark, split: Split, notes: list[str]) -> Iterator[Run]:
    left: defaultdict[str, int] = defaultdict(int)
    for run in load_runs(benchmark.task):
        if run.split != split:
            continue
        if run.data_hash != benchmark.hash:
            left["stale, since the data has changed"] += 1
        elif run.status == "failed":
            left["failed"] += 1
        elif run.baseline == "human" and _answers_changed(benchmark, run):
            left["stale, since people's answers or their consent have changed"] += 1
        else:
            yield run
    notes += [f"{benchmark.task.name}: runs left out as {why}: {n}." for why, n in left.items()]


def _answers_changed(benchmark: Benchmark, run: Run) -> bool:
    """They are not gold, so the data's hash does not tell."""
    dealt = {r.id: answer_of(r) for r in benchmark.splits["test"] if r.given_to("baseline")}
    scored = {each.id: each.prediction for each in load_predictions(run) if each.id in dealt}
    return scored != {id: given.answer for id, given in dealt.items() if given}
