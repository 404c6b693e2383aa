"""From ratings, by people or by a judge, to means, win rates and agreement."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from statistics import fmean, stdev
from typing import NamedTuple

from benchbuild.curate.rating.agreement import Opinion
from benchbuild.curate.rating.cases import MARKS, PREFERENCE, TIE
from benchbuild.project.verdicts import JudgeVerdict
from benchbuild.reports.systems import System
from benchbuild.scoring.significance import holm, paired_p

ByItem = Mapping[str, Sequence[float]]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    items: int
    ratings: int


class PairwiseResult(NamedTuple):
    first: System
    second: System
    wins: int
    ties: int
    losses: int
    rate: Estimate  # the first's, with a tie as half a win
    p: float  # corrected


def estimate(by_item: ByItem, lowest: float, highest: float) -> Estimate:
    """Each prompt counts once, however many rated it.

    The 95% interval is Student's, with one made-up prompt at each end of the scale. Without
    those, ratings that are few or nearly all alike would give one far too narrow.
    """
    from scipy.special import stdtrit

    means = [fmean(values) for values in by_item.values()]
    value, padded = fmean(means), [*means, lowest, highest]
    margin = float(stdtrit(len(padded) - 1, 0.975)) * stdev(padded) / len(padded) ** 0.5
    low, high = max(lowest, fmean(padded) - margin), min(highest, fmean(padded) + margin)
    ratings = sum(map(len, by_item.values()))
    return Estimate(value, min(low, value), max(high, value), len(means), ratings)


@dataclass(frozen=True)
class Opinions:
    """Those of all the people, or of one judge."""

    given: Sequence[Opinion]
    authors: Mapping[str, Collection[System]]  # of each reply; systems may write the same text

    def on(self, items: Collection[str]) -> "Opinions":
        return Opinions([each for each in self.given if each.item in items], self.authors)

    def means(self, aspect: str) -> dict[System, Estimate]:
        marks: defaultdict[System, defaultdict[str, list[float]]] = defaultdict(_by_item)
        for opinion in self.given:
            if opinion.aspect == aspect and isinstance(opinion.answer, int):
                for system in self.authors[opinion.replies[0]]:
                    marks[system][opinion.item].append(opinion.answer)
        return {system: estimate(own, MARKS[0], MARKS[-1]) for system, own in marks.items()}

    @cached_property
    def _credits(self) -> dict[tuple[System, System], ByItem]:
        """For every two systems in either order, what the first got in each comparison."""
        credits: defaultdict[tuple[System, System], defaultdict[str, list[float]]]
        credits = defaultdict(_by_item)
        for opinion in self.given:
            if opinion.aspect == PREFERENCE.aspect and opinion.answer is not None:
                for ours, theirs in (opinion.replies, opinion.replies[::-1]):
                    credit = 0.5 if opinion.answer == TIE else float(opinion.answer == ours)
                    for pair in product(self.authors[ours], self.authors[theirs]):
                        credits[pair][opinion.item].append(credit)
        return {pair: own for pair, own in credits.items() if pair[0] != pair[1]}

    @cached_property
    def duels(self) -> list[PairwiseResult]:
        """The winner of each goes first."""
        systems = sorted({system for system, _ in self._credits})
        met = (pair for pair in combinations(systems, 2) if pair in self._credits)
        pairs = [max(pair, pair[::-1], key=lambda each: sum(self._leads(each))) for pair in met]
        tests = holm([paired_p(leads, range(len(leads))) for leads in map(self._leads, pairs)])
        duels = []
        for pair, p in zip(pairs, tests, strict=True):
            credits = [credit for own in self._credits[pair].values() for credit in own]
            counts = credits.count(1), credits.count(0.5), credits.count(0)
            duels.append(PairwiseResult(*pair, *counts, estimate(self._credits[pair], 0, 1), p))
        return sorted(duels, key=lambda duel: -duel.rate.value)

    def _leads(self, pair: tuple[System, System]) -> list[float]:
        return [2 * fmean(credits) - 1 for credits in self._credits[pair].values()]


def _by_item() -> defaultdict[str, list[float]]:
    return defaultdict(list)


def both_ways(verdicts: Iterable[JudgeVerdict]) -> tuple[list[JudgeVerdict], int]:
    """One verdict for each pair, and how many changed with the order: those are ties."""
    orders = defaultdict(list)
    for verdict in verdicts:
        orders[frozenset(verdict.replies), verdict.aspect].append(verdict)
    joined, changed = [], 0
    for first, *other in orders.values():
        answers = {first.answer, *(each.answer for each in other)}
        differ = len(answers) > 1 and None not in answers
        answer = None if None in answers else TIE if differ else first.answer
        joined.append(JudgeVerdict(first.item, first.replies, first.aspect, answer))
        changed += differ
    return joined, changed
