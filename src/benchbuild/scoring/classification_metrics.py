"""Accuracy, macro-F1 and MCC, with intervals from resampling groups of items."""

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np
from numpy.typing import NDArray

from benchbuild.project.runs import Scores

RESAMPLES, AT_ONCE = 2000, 100
Z = 1.96  # for 95%
METRICS = {"accuracy": "Accuracy", "macro_f1": "Macro-F1", "mcc": "MCC"}
Array = NDArray[np.float64]


def score(
    gold: Sequence[int],
    predicted: Sequence[int],
    labels: int,
    groups: Sequence[int] | None = None,
    seeds: Sequence[int] | None = None,
) -> Scores:
    """Labels are numbered from 0. A prediction of `labels` stands for no answer, and is wrong.

    Answers with one number in `groups` are resampled together. Where `seeds` numbers the run
    that gave each answer, the metrics are means over those runs.
    """
    tallies = tally(gold, predicted, labels, groups, seeds)
    metrics = {name: each.mean(axis=1) for name, each in metrics_of(resample(tallies)).items()}
    scores = summarise(len(gold) if seeds is None else seeds.count(0), metrics)
    # With all answers right or all wrong, every resample is alike, however few the groups.
    doubt = Z**2 / (len(tallies) + Z**2)  # the width of Wilson's interval
    if scores.metrics["accuracy"] == 0:
        scores.intervals["accuracy"] = (0.0, doubt)
    elif scores.metrics["accuracy"] == 1:
        for name, low in metrics_of(_with_errors(tallies.sum(axis=(0, 1)), doubt)).items():
            scores.intervals[name] = (min(float(low), scores.metrics[name]), scores.metrics[name])
    return scores


def point_scores(gold: Sequence[int], predicted: Sequence[int]) -> dict[str, float]:
    """The metrics alone, without intervals."""
    total = tally(gold, predicted, max(*gold, *predicted) + 1, [0] * len(gold))[0, 0]
    return {name: float(value) for name, value in metrics_of(total).items()}


def tally(
    gold: Sequence[int],
    predicted: Sequence[int],
    labels: int,
    groups: Sequence[int] | None = None,
    seeds: Sequence[int] | None = None,
) -> Array:
    """By group and by seed, three counts for each label: right answers, gold, and answers."""
    group = np.unique(range(len(gold)) if groups is None else groups, return_inverse=True)[1]
    seed = np.zeros(len(gold), int) if seeds is None else np.array(seeds)
    shape = (group.max() + 1, seed.max() + 1, labels + 1)

    def count(label: Sequence[int], weights: NDArray[np.bool_] | None = None) -> Array:
        cells = np.ravel_multi_index((group, seed, np.array(label)), shape)
        return np.bincount(cells, weights, prod(shape)).reshape(shape).astype(float)

    return np.stack([count(gold, np.equal(gold, predicted)), count(gold), count(predicted)], 2)


def _with_errors(perfect: Array, share: float) -> Array:
    """A tally in which that share of each label's items go evenly to the other labels."""
    actual = perfect[1]
    hits = actual * (1 - share)
    said = hits + share * (actual.sum() - actual) / max(1, len(actual) - 2)
    said[-1] = 0  # "no answer"
    return np.stack([hits, actual, said])


def summarise(items: int, metrics: Mapping[str, Array]) -> Scores:
    """Of each metric's values, the first is the real one, and the rest are those of resamples."""
    return Scores(
        items=items,
        metrics={name: float(values[0]) for name, values in metrics.items()},
        intervals={
            name: (float(np.quantile(values[1:], 0.025)), float(np.quantile(values[1:], 0.975)))
            for name, values in metrics.items()
        },
    )


def resample(tallies: Array, *, paired: bool = False) -> Array:
    """The sum of the groups' tallies, then its like for each resample.

    If `paired`, any tallies of the same groups meet the same resamples.
    """
    kinds, counts = tallies.reshape(len(tallies), -1), np.ones(len(tallies), int)
    if not paired:  # groups with equal tallies stand for each other, so only their number is drawn
        kinds, counts = np.unique(kinds, axis=0, return_counts=True)
    rng, shares = np.random.default_rng(0), counts / len(tallies)
    drawn = (rng.multinomial(len(tallies), shares, AT_ONCE) for _ in range(RESAMPLES // AT_ONCE))
    sums = np.vstack([counts @ kinds, *(each @ kinds for each in drawn)])
    return sums.reshape(-1, *tallies.shape[1:])


def metrics_of(tallies: Array) -> dict[str, Array]:
    hits, actual, said = np.moveaxis(tallies, -2, 0)
    total = actual.sum(axis=-1)
    either = (actual + said)[..., :-1]  # as in scikit-learn, absent labels stay out of the mean
    spread = np.sqrt((total**2 - (actual**2).sum(axis=-1)) * (total**2 - (said**2).sum(axis=-1)))
    return {
        "accuracy": hits.sum(axis=-1) / total,
        "macro_f1": _ratio(2 * hits[..., :-1], either).sum(axis=-1) / (either > 0).sum(axis=-1),
        "mcc": _ratio(hits.sum(axis=-1) * total - (actual * said).sum(axis=-1), spread),
    }


def _ratio(above: Array, below: Array) -> Array:
    ratio: Array = np.divide(above, below, out=np.zeros_like(above), where=below > 0)
    return ratio
