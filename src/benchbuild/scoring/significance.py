"""Which items vary together, and whether two systems really differ on them."""

from collections.abc import Sequence
from functools import lru_cache
from math import erfc, lcm, sqrt

import numpy as np

from benchbuild.core.items import Split
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.groups import connected_groups, groups_of
from benchbuild.scoring.classification_metrics import Array, metrics_of

FEWEST_GROUPS = 5  # fewer cannot show how groups vary, so each item then stands alone
STEPS = 60  # of one item's credit: whole for means over 1 to 6 seeds, and near enough for more
PERMUTATIONS, AT_ONCE = 10_000, 500


def clusters(benchmark: Benchmark, items: Sequence[str]) -> dict[str, int]:
    """A number for each of these items of a split, the same for all that vary together."""
    known = _tied(benchmark, benchmark.hash, benchmark.ledger.records[items[0]].split)
    found = {id: known[id] for id in items}
    enough = len(set(found.values())) >= FEWEST_GROUPS
    return found if enough else {id: number for number, id in enumerate(found)}


@lru_cache(maxsize=1)  # every system and every tag asks again
def _tied(benchmark: Benchmark, data_hash: str, split: Split) -> dict[str, int]:
    """A chain of group keys gives its items one number."""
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
    # Each group's lead falls to either side by a coin's toss. The transform multiplies them out.
    size = 1 << total.bit_length()
    turns = np.exp(-2j * np.pi * np.arange(size // 2 + 1) / size)
    transform = np.ones_like(turns)
    for lead, count in zip(*np.unique(np.abs(leads), return_counts=True), strict=True):
        transform *= ((1 + turns**lead) / 2) ** count
    behind = (total - abs(int(leads.sum()))) // 2
    return float(np.clip(2 * np.fft.irfft(transform, size)[: behind + 1].sum(), 0, 1))


def paired_permutation(metric: str, ours: Array, theirs: Array) -> tuple[float, float]:
    """From two systems' tallies of the same groups: our lead, and its two-sided p.

    For a metric that is no mean over items, such as MCC, the swaps of groups are drawn at random.
    """
    runs = lcm(ours.shape[1], theirs.shape[1])  # so that every run has a partner to swap with
    ours, theirs = (np.tile(each, (1, runs // each.shape[1], 1, 1)) for each in (ours, theirs))
    # Groups with equal differences stand for each other, so only their number is drawn.
    kinds, counts = np.unique((theirs - ours).reshape(len(ours), -1), axis=0, return_counts=True)
    our_total, their_total = ours.sum(axis=0), theirs.sum(axis=0)

    def leads(swapped: Array) -> Array:
        moved = (swapped @ kinds).reshape(-1, *our_total.shape)
        first, second = metrics_of(our_total + moved), metrics_of(their_total - moved)
        return np.asarray((first[metric] - second[metric]).mean(axis=1))

    rng, lead = np.random.default_rng(0), float(leads(np.zeros(len(kinds)))[0])
    draws = (
        rng.binomial(counts, 0.5, (AT_ONCE, len(kinds))) for _ in range(0, PERMUTATIONS, AT_ONCE)
    )
    return lead, sampled_p(lead, np.concatenate([leads(each.astype(float)) for each in draws]))


def sampled_p(lead: float, by_chance: Array) -> float:
    """The two-sided p of a lead, from a sample of the leads that chance alone gives.

    Past the whole sample, the normal tail stands in. Otherwise p would have a floor, and among
    many systems Holm's correction would turn even the largest lead into a tie.
    """
    as_far = int(np.count_nonzero(np.abs(by_chance) >= abs(lead) - 1e-12))
    p, spread = (as_far + 1) / (len(by_chance) + 1), sqrt(np.mean(by_chance**2))
    return p if as_far or not spread else min(p, erfc(abs(lead) / spread / sqrt(2)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for their number, so that the chance of any false find stays at the level."""
    corrected, floor = list(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[place] = floor = max(floor, min(1.0, p_values[place] * (len(p_values) - rank)))
    return corrected
