"""Metrics that are computed from statistics summed over the items, as BLEU is."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from benchbuild.project.runs import Scores
from benchbuild.stats.bootstrap import Array, percentile_interval, resample_sums

Rows = Sequence[Sequence[float]]  # the statistics of each item


class Metric(NamedTuple):
    title: str
    digits: int
    sign: int  # -1 where lower is better
    of_sum: Callable[[list[float]], float]

    def text(self, value: float) -> str:
        return f"{value:.{self.digits}f}"


def score_sums(
    metrics: Mapping[str, Metric], statistics: Rows, groups: Sequence[int], seeds: Sequence[int]
) -> Scores:
    """Groups are resampled whole. `seeds` numbers the runs, and each metric is their mean."""
    totals = resample_sums(_sum_by_group(statistics, groups, seeds))
    values = {name: _mean_over_seeds(metric, totals) for name, metric in metrics.items()}
    return with_intervals(seeds.count(0), values)


def bootstrap_scores(metric: Metric, runs: Sequence[Rows], groups: Sequence[int]) -> Array:
    """For a paired test: the runs' mean score on the real data, then on each resample.

    Where lower is better, the scores are negated.
    """
    seeds = [seed for seed, run in enumerate(runs) for _ in run]
    sums = _sum_by_group([row for run in runs for row in run], [*groups] * len(runs), seeds)
    return metric.sign * _mean_over_seeds(metric, resample_sums(sums, paired=True))


def with_intervals(items: int, metrics: Mapping[str, Array]) -> Scores:
    """Each metric has its value on the real data first, and then that on each resample."""
    return Scores(
        items=items,
        metrics={name: float(values[0]) for name, values in metrics.items()},
        intervals={name: percentile_interval(values[1:]) for name, values in metrics.items()},
    )


def _sum_by_group(statistics: Rows, groups: Sequence[int], seeds: Sequence[int]) -> Array:
    group = np.unique(groups, return_inverse=True)[1]
    sums = np.zeros((group.max() + 1, max(seeds) + 1, len(statistics[0])))
    np.add.at(sums, (group, np.array(seeds)), np.array(statistics))
    return sums


def _mean_over_seeds(metric: Metric, totals: Array) -> Array:
    values = [[metric.of_sum(total) for total in resample] for resample in totals.tolist()]
    return np.asarray(np.mean(values, axis=1))
