"""Whether a translation is aligned with its original, judged by lengths and numbers alone.

Each pair of lines gives evidence, as a log-likelihood ratio, that the one translates the other.
The Viterbi algorithm then finds the likeliest shift for each line, with a penalty for each change.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import exp, log
from statistics import fmean
from typing import NamedTuple

from benchbuild.sources.flores.layout import Lines

WIDEST_SHIFT = 10
CHANGE_PENALTY = 10.0
# The score of a line with no counterpart: below most true pairs, and above most false ones.
UNRELATED = -0.4
# Standard deviations of the log of two lines' length ratio, each with its share of true pairs.
TRUE_SPREADS = ((0.12, 0.6), (0.24, 0.35))
CHANCE_SPREAD, CHANCE_SHARE = 0.5, 0.05
SAME_NUMBER, OTHER_NUMBERS = 3.0, -1.5
SEARCHED = 30  # lines on either side of a change, for its exact place
NEARLY_AS_LIKELY = 3.0
ODD_LENGTH = log(3)

# Takes an index in the original and one in the translation. None where either line is missing.
Evidence = Callable[[int, int], float | None]


@dataclass(frozen=True)
class Misalignment:
    """The first place where a translation stops matching its original line by line."""

    index: int
    shift: int | None  # lines added or, if negative, missing; None where no shift explains it
    within: range  # the indices that are nearly as likely


@dataclass(frozen=True)
class Fit:
    score: float  # above 0, the texts are likelier to be parallel than not
    misalignment: Misalignment | None = None
    odd: tuple[int, ...] = ()  # lines that are far longer or shorter than their original


class _Shape(NamedTuple):
    length: float  # as a log, and relative to the text's usual line
    numbers: frozenset[str]


class _Path(NamedTuple):
    score: float
    first_change: tuple[int, int | None] | None = None  # its index, and the new shift


def align(translation: Lines, original: Lines) -> Fit:
    shared = sorted(translation.keys() & original.keys())
    if not shared:
        return Fit(0)
    ours, theirs = _shapes(translation, shared), _shapes(original, shared)

    def evidence(source: int, target: int) -> float | None:
        known = source in theirs and target in ours
        return _evidence(theirs[source], ours[target]) if known else None

    score, change = _likeliest_path(shared, evidence)
    odd = tuple(i for i in shared if abs(ours[i].length - theirs[i].length) > ODD_LENGTH)
    return Fit(score, _locate(*change, evidence, min(translation)) if change else None, odd)


def _shapes(lines: Lines, shared: list[int]) -> dict[int, _Shape]:
    usual = fmean(log(len(lines[index])) for index in shared)
    return {index: _Shape(log(len(text)) - usual, _numbers(text)) for index, text in lines.items()}


def _numbers(text: str) -> frozenset[str]:
    """The numbers in a text, in any script's digits and with any separators."""
    runs = re.findall(r"\d+(?:[.,٫٬ ]\d+)*", text)
    return frozenset("".join(str(int(d)) for d in run if d.isdecimal()) for run in runs)


def _density(gap: float, spread: float) -> float:
    return exp(-0.5 * (gap / spread) ** 2) / spread


def _evidence(source: _Shape, target: _Shape) -> float:
    gap = min(abs(target.length - source.length), ODD_LENGTH)
    true = sum(share * _density(gap, spread) for spread, share in TRUE_SPREADS)
    lengths = log(true / _density(gap, CHANCE_SPREAD) + CHANCE_SHARE)
    if source.numbers & target.numbers:
        return lengths + SAME_NUMBER
    # A number that only the original has says little, since many translators spell numbers out.
    return lengths + (OTHER_NUMBERS if target.numbers else 0)


def _likeliest_path(indices: list[int], evidence: Evidence) -> _Path:
    shifts = [None, *sorted(range(-WIDEST_SHIFT, WIDEST_SHIFT + 1), key=abs)]
    paths = {shift: _Path(0 if shift == 0 else float("-inf")) for shift in shifts}
    for index in indices:
        best = max(paths.values(), key=lambda path: path.score)
        for shift, path in paths.items():
            if best.score - CHANGE_PENALTY > path.score:
                path = _Path(best.score - CHANGE_PENALTY, best.first_change or (index, shift))
            found = None if shift is None else evidence(index, index + shift)
            gain = UNRELATED if found is None else found
            paths[shift] = _Path(path.score + gain, path.first_change)
    return max(paths.values(), key=lambda path: path.score)


def _locate(near: int, shift: int | None, evidence: Evidence, first: int) -> Misalignment:
    """Try the misalignment at each nearby line, leaving out the lines that it adds or drops."""
    scores, score = {}, 0.0
    for index in range(max(first, near - SEARCHED), near + SEARCHED):
        scores[index] = score
        shifted = shift and evidence(index + max(-shift, 0), index + max(shift, 0))
        score += (evidence(index, index) or 0) - (shifted or 0)
    best = max(scores, key=scores.__getitem__)
    likely = [index for index in scores if scores[index] > scores[best] - NEARLY_AS_LIKELY]
    return Misalignment(best, shift, range(likely[0], likely[-1] + 1))
