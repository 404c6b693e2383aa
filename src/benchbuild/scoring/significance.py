"""Paired significance tests between two systems, in which groups of items stay together."""

from collections.abc import Sequence
from functools import lru_cache
from math import erfc, lcm, sqrt

import numpy as np

from benchbuild.core.items import Split
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.groups import connected_groups, groups_of
from benchbuild.scoring.classification_metrics import metrics_of
from benchbuild.stats.bootstrap import Array

FEWEST_GROUPS = 5  # fewer cannot show how groups vary, so single items are then resampled
STEPS = 60  # an item's accuracy is rounded to 1/60, which is exact for a mean over 1 to 6 seeds
PERMUTATIONS, BATCH_SIZE = 10_000, 500


def clusters(benchmark: Benchmark, items: Sequence[str]) -> dict[str, int]:
    """Number these items of one split. Items with the same number are resampled together."""
    in_split = _group_numbers(benchmark, benchmark.hash, benchmark.ledger.records[items[0]].split)
    numbers = {id: in_split[id] for id in items}
    if len(set(numbers.values())) < FEWEST_GROUPS:
        return {id: number for number, id in enumerate(numbers)}
    return numbers


@lru_cache(maxsize=1)  # every system and every tag asks again
def _group_numbers(benchmark: Benchmark, data_hash: str, split: Split) -> dict[str, int]:
    records = benchmark.splits[split]
    numbers = connected_groups([groups_of(record, benchmark.task.type) for record in records])
    return {record.id: number for record, number in zip(records, numbers, strict=True)}


def paired_p(differences: Sequence[float], groups: Sequence[int]) -> float:
    """The exact two-sided permutation test, in which whole groups swap sides.

    With one run a side and no groups, this is McNemar's exact test.
    """
    leads = np.rint(np.bincount(groups, differences) * STEPS).astype(int)
    if not leads.any():
        return 1.0
    leads //= np.gcd.reduce(leads)
    total = int(np.abs(leads).sum())
    # By chance, each group's lead goes to either side. The distribution of the total is thus a
    # convolution, which the Fourier transform turns into a product.
    size = 1 << total.bit_length()
    roots = np.exp(-2j * np.pi * np.arange(size // 2 + 1) / size)
    transform = np.ones_like(roots)
    for lead, count in zip(*np.unique(np.abs(leads), return_counts=True), strict=True):
        transform *= ((1 + roots**lead) / 2) ** count
    behind = (total - abs(int(leads.sum()))) // 2
    return float(np.clip(2 * np.fft.irfft(transform, size)[: behind + 1].sum(), 0, 1))


def paired_permutation(metric: str, ours: Array, theirs: Array) -> tuple[float, float]:
    """Our lead and its two-sided p, from two systems' tallies of the same groups.

    This is for a metric that is not a mean over items, such as MCC. The swaps are sampled.
    """
    runs = lcm(ours.shape[1], theirs.shape[1])  # so that every run has a partner to swap with
    ours, theirs = (np.tile(each, (1, runs // each.shape[1], 1, 1)) for each in (ours, theirs))
    # It is quicker to draw groups with equal differences as one.
    distinct, counts = np.unique((theirs - ours).reshape(len(ours), -1), axis=0, return_counts=True)
    our_total, their_total = ours.sum(axis=0), theirs.sum(axis=0)

    def leads(swapped: Array) -> Array:
        moved = (swapped @ distinct).reshape(-1, *our_total.shape)
        first, second = metrics_of(our_total + moved), metrics_of(their_total - moved)
        return np.asarray((first[metric] - second[metric]).mean(axis=1))

    rng, lead = np.random.default_rng(0), float(leads(np.zeros(len(distinct)))[0])
    draws = (
        rng.binomial(counts, 0.5, (BATCH_SIZE, len(distinct)))
        for _ in range(0, PERMUTATIONS, BATCH_SIZE)
    )
    return lead, _sampled_p(lead, np.concatenate([leads(each.astype(float)) for each in draws]))


def paired_bootstrap(ours: Array, theirs: Array, groups: int) -> tuple[float, float]:
    """Our lead and its two-sided p, from two systems' `bootstrap_scores` on the same groups.

    Resamples of a few groups hardly vary, so p is at least the chance that one side leads in all.
    """
    leads = ours - theirs
    p = _sampled_p(float(leads[0]), leads[1:] - leads[0])
    return float(leads[0]), max(p, 0.5 ** (groups - 1))


def _sampled_p(lead: float, by_chance: Array) -> float:
    """The two-sided p of a lead, from a sample of the leads that chance alone gives.

    If no sampled lead is as large, p comes from the normal distribution. Otherwise p could never
    be below 1 / samples, and with many systems Holm's correction would make every lead a tie.
    """
    as_large = int(np.count_nonzero(np.abs(by_chance) >= abs(lead) - 1e-12))
    p, deviation = (as_large + 1) / (len(by_chance) + 1), sqrt(np.mean(by_chance**2))
    return p if as_large or not deviation else min(p, erfc(abs(lead) / deviation / sqrt(2)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for multiple comparisons."""
    corrected, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, p_values[index] * (len(p_values) - rank)))
        corrected[index] = highest
    return corrected
