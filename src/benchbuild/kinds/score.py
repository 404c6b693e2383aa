"""Graded answers: the answer is a number, and is scored by its correlation with the gold one."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from statistics import fmean, stdev
from typing import ClassVar

import numpy as np

from benchbuild.core.errors import UserError
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.records import Record
from benchbuild.kinds.base import Columns, ReadsPredictions, Scorer, Unit
from benchbuild.kinds.label import NO_LABEL
from benchbuild.project.runs import Prediction, Run, Scores
from benchbuild.scoring.corpus_metrics import with_intervals
from benchbuild.scoring.correlations import CORRELATIONS, correlation, resampled
from benchbuild.stats.bootstrap import Array, percentile_interval, resample_sums
from benchbuild.tasks.answers.scale import range_of, read_number, write_number


def predict_numbers(records: Sequence[Record], numbers: Sequence[float]) -> list[Prediction]:
    pairs = zip(records, numbers, strict=True)
    return [Prediction(record.id, write_number(number), []) for record, number in pairs]


class CorrelationScorer(Scorer):
    sign = 1

    def title(self, metric: str) -> str:
        return CORRELATIONS[metric]

    @cached_property
    def scores(self) -> Scores:
        return with_intervals(len(self.items), {m: self._resampled(m) for m in CORRELATIONS})

    @property
    def deviations(self) -> dict[str, float | None]:
        gold, runs = self._numbers
        if len(runs) < 2:
            return dict.fromkeys(CORRELATIONS)
        return {m: stdev(correlation(m, gold, run) for run in runs) for m in CORRELATIONS}

    @cached_property
    def _bootstrap_scores(self) -> Array:
        return self._resampled(self.metric)

    def _resampled(self, metric: str) -> Array:
        groups = self.clusters(sorted(self.items))
        return resampled(metric, *self._numbers, list(groups.values()))

    @cached_property
    def _numbers(self) -> tuple[Array, list[Array]]:
        """The gold scores and each run's. A missing answer counts as the middle of the scale."""
        items, records = sorted(self.items), self.benchmark.ledger.records
        middle = fmean(range_of(self.benchmark.task.type))
        by_id = ({each.id: float(each.prediction or middle) for each in run} for run in self.runs)
        gold = np.array([float(str(records[id].label)) for id in items])
        return gold, [np.array([run[id] for id in items]) for run in by_id]


class KindHandler(ReadsPredictions):
    scorer = CorrelationScorer
    checks = frozenset({"agreement"})
    hub_category = "sentence-similarity"
    agreement_name = "Krippendorff's interval alpha"
    simple_baselines: ClassVar[Mapping[str, str]] = {
        "majority": "benchbuild.baselines.majority:predict_mean",
        "linear": "benchbuild.baselines.linear:predict_scores",
    }

    def agreement(self, units: Sequence[Unit]) -> float | None:
        return next(iter(_alphas(_sums(units).sum(axis=0, keepdims=True))), None)

    def agreement_interval(self, units: Sequence[Unit]) -> tuple[float, float] | None:
        if self.agreement(units) is None:
            return None
        return percentile_interval(_alphas(resample_sums(_sums(units))[1:]))

    def from_harness(self, cell: str, place: str) -> str:
        return cell.strip("[]'\" ")

    def read_answer(self, cell: str, read_label: Callable[[str], str | None]) -> str | None:
        """Any number will do, such as a cosine: a correlation needs no scale."""
        if not cell.strip():
            return None
        if (number := read_number(cell)) is None:
            raise UserError(f'prediction "{cell.strip():.100}" is not a number')
        return write_number(number)

    def to_predictions(
        self, benchmark: Benchmark, run: Run, answers: Mapping[str, str | None]
    ) -> list[Prediction]:
        return [Prediction(id, answer, []) for id, answer in answers.items()]

    def answer_columns(self, records: Sequence[Record | None]) -> Columns:
        return {"label": [float(str(record.label) if record else NO_LABEL) for record in records]}


def _sums(units: Sequence[Unit]) -> Array:
    """For each item: its scores' number, sum and sum of squares, and how far apart they are."""
    rows = np.zeros((len(units), 4))
    for row, (_, answers) in zip(rows, units, strict=True):
        scores = list(map(float, answers))
        apart = sum((a - b) ** 2 for a, b in combinations(scores, 2)) / (len(scores) - 1)
        row += len(scores), sum(scores), sum(score**2 for score in scores), apart
    return rows


def _alphas(totals: Array) -> list[float]:
    """Interval alpha for each row of summed `_sums`, unless all its scores are equal."""
    count, total, squares, observed = totals.T
    expected = count * squares - total**2
    varies = expected > 1e-9 * count * squares
    return list((1 - (observed * (count - 1))[varies] / expected[varies]).tolist())
