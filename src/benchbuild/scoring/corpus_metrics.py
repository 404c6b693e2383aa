"""Metrics of a whole test set that follow from its items' summed statistics."""

from collections.abc import Callable, Sequence
from functools import cache
from math import exp, log
from typing import Any, NamedTuple

import numpy as np

from benchbuild.project.runs import Scores
from benchbuild.scoring.classification_metrics import Array, resample, summarise
from benchbuild.scoring.significance import sampled_p
from benchbuild.text.scripts import letters_by_script
from benchbuild.text.words import UNSPACED

BLEU_STATISTICS = 10  # they come first; the rest are chrF++'s
Rows = Sequence[Sequence[float]]


class Metric(NamedTuple):
    title: str
    digits: int
    sign: int  # -1 where lower is better
    of_sum: Callable[[list[float]], float]

    def text(self, value: float) -> str:
        return f"{value:.{self.digits}f}"


@cache
def _bleu(tokenizer: str = "13a") -> Any:
    from sacrebleu.metrics import BLEU

    return BLEU(tokenize=tokenizer, force=True)


@cache
def _chrf() -> Any:
    from sacrebleu.metrics import CHRF

    return CHRF(word_order=2)


# sacreBLEU's own significance tests call the same two private methods.
def _score(metric: Any, total: list[float]) -> float:
    return float(metric._compute_score_from_stats(total).score)


CORPUS_METRICS = {
    "chrf": Metric("chrF++", 1, 1, lambda total: _score(_chrf(), total[BLEU_STATISTICS:])),
    "bleu": Metric("BLEU", 1, 1, lambda total: _score(_bleu(), total[:BLEU_STATISTICS])),
    # An item's statistics are its log-likelihood and its length in UTF-8.
    "bits_per_byte": Metric("Bits per byte", 3, -1, lambda total: -total[0] / total[1] / log(2)),
    "byte_perplexity": Metric("Byte perplexity", 3, -1, lambda total: exp(-total[0] / total[1])),
}


def text_statistics(
    outputs: Sequence[str], references: Sequence[str]
) -> tuple[list[list[float]], dict[str, str]]:
    """Each output's statistics for BLEU and chrF++, and sacreBLEU's signature of either."""
    metrics = {"bleu": _bleu(bleu_tokenizer("".join(references))), "chrf": _chrf()}
    parts = (each._extract_corpus_statistics(outputs, [references]) for each in metrics.values())
    rows = [[*bleu, *chrf] for bleu, chrf in zip(*parts, strict=True)]
    return rows, {name: str(metric.get_signature()) for name, metric in metrics.items()}


def bleu_tokenizer(text: str) -> str:
    """The usual one splits at spaces, and would give no BLEU to a script that has none."""
    letters = letters_by_script(text)
    if 2 * len(UNSPACED.findall(text)) <= letters.total():
        return "13a"
    return "zh" if 2 * letters["Hani"] > letters.total() > 10 * letters["Hira"] else "char"


def score_sums(
    names: Sequence[str], statistics: Rows, groups: Sequence[int], seeds: Sequence[int]
) -> Scores:
    """As `metrics.score`: groups are resampled whole, and the metrics are means over seeds."""
    totals = resample(_tally(statistics, groups, seeds))
    values = {name: _values(CORPUS_METRICS[name], totals).mean(axis=1) for name in names}
    return summarise(seeds.count(0), values)


def merits(name: str, runs: Sequence[Rows], groups: Sequence[int]) -> Array:
    """The runs' mean score, then its like for each resample. More is better."""
    seeds = [seed for seed, run in enumerate(runs) for _ in run]
    tallies = _tally([row for run in runs for row in run], [*groups] * len(runs), seeds)
    values: Array = _values(CORPUS_METRICS[name], resample(tallies, paired=True)).mean(axis=1)
    return CORPUS_METRICS[name].sign * values


def paired_bootstrap(ours: Array, theirs: Array) -> tuple[float, float]:
    """From two systems' `merits` on the same items: our lead, and its two-sided p."""
    leads = ours - theirs
    return float(leads[0]), sampled_p(float(leads[0]), leads[1:] - leads[0])


def _tally(statistics: Rows, groups: Sequence[int], seeds: Sequence[int]) -> Array:
    group = np.unique(groups, return_inverse=True)[1]
    tallies = np.zeros((group.max() + 1, max(seeds) + 1, len(statistics[0])))
    np.add.at(tallies, (group, np.array(seeds)), np.array(statistics))
    return tallies


def _values(metric: Metric, totals: Array) -> Array:
    return np.array([[metric.of_sum(seed) for seed in drawn] for drawn in totals.tolist()])
