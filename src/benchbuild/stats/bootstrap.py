"""The percentile bootstrap. Its seed is fixed, so the same data gives the same interval."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 2000
BATCH_SIZE = 100  # resamples that are in memory at once
Array = NDArray[np.float64]


def resample_counts(counts: ArrayLike, resamples: int = RESAMPLES) -> Iterator[NDArray[np.int64]]:
    """Draw units with replacement, and yield the resamples in batches.

    `counts` says how often each distinct unit occurs in the data. Each row of a batch says the
    same of one resample.
    """
    counts = np.asarray(counts)
    rng, total = np.random.default_rng(0), counts.sum()
    for done in range(0, resamples, BATCH_SIZE):
        yield rng.multinomial(total, counts / total, min(BATCH_SIZE, resamples - done))


def resample_sums(by_group: Array, *, paired: bool = False) -> Array:
    """Sum over the groups, which are the first axis: first the real data, then each resample.

    With `paired`, all arrays with the same number of groups get the same resamples.
    """
    rows, counts = by_group.reshape(len(by_group), -1), np.ones(len(by_group), int)
    if not paired:  # it is quicker to draw equal groups as one
        rows, counts = np.unique(rows, axis=0, return_counts=True)
    sums = np.vstack([counts @ rows, *(batch @ rows for batch in resample_counts(counts))])
    return sums.reshape(-1, *by_group.shape[1:])


def percentile_interval(resampled: ArrayLike) -> tuple[float, float]:
    """The 95% interval of a statistic, from its value in each resample."""
    low, high = np.quantile(np.asarray(resampled), [0.025, 0.975])
    return float(low), float(high)
