"""Identification of a language that Lingua lacks, learnt from examples of it and its neighbours.

Texts come as bags: a sentence's words in lower case, with spaces between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import MultinomialNB

from benchbuild.text.words import ngrams

FOLDS = 5
SPREAD = 3.0  # standard deviations below the known text's own familiarity
LEAST_MARGIN = 0.12  # text of another genre is less familiar than the examples are to each other
_SIZES = range(1, 6)  # of character n-grams


@dataclass(frozen=True)
class HeldOut:
    """Cross-validation results: the shares of unseen examples that were classified correctly."""

    known_kept: float
    unlike_dropped: float | None
    accuracy: float


class NgramIdentifier:
    """Naive Bayes chooses between the language and each neighbour.

    A sentence in a third language could win by chance, so a sentence must also share enough
    n-grams with the known text.
    """

    def __init__(self, known: Sequence[str], unlike: Sequence[Sequence[str]]) -> None:
        bags = [*known, *(bag for neighbour in unlike for bag in neighbour)]
        classes = np.repeat(range(1 + len(unlike)), [len(known), *map(len, unlike)])
        self._vectorizer = CountVectorizer(analyzer=_grams)
        counts = self._vectorizer.fit_transform(bags)
        sizes = np.asarray(counts.sum(axis=1)).ravel()

        chosen, familiarity = np.zeros(len(bags), bool), np.zeros(len(bags))
        # Not shuffled: examples are often translations of one text, and must be held out together.
        for train, test in StratifiedKFold(FOLDS).split(counts, classes):
            model = _fit(counts[train], classes[train])
            chosen[test], familiarity[test] = _judge(model, counts[test], sizes[test])
        own = classes == 0
        self._usual, self._size = familiarity[own].mean(), np.median(sizes[own])
        self._margin = max(SPREAD * familiarity[own].std(), LEAST_MARGIN)
        right = (chosen & self._is_familiar(familiarity, sizes)) == own
        dropped = float(right[~own].mean()) if unlike else None
        self.held_out = HeldOut(float(right[own].mean()), dropped, float(right.mean()))
        self._model = _fit(counts, classes)

    def accepts(self, bags: Sequence[str]) -> list[bool]:
        if not bags:
            return []
        sizes = np.array([len(_grams(bag)) for bag in bags])
        chosen, familiarity = _judge(self._model, self._vectorizer.transform(bags), sizes)
        return list(map(bool, chosen & self._is_familiar(familiarity, sizes)))

    def _is_familiar(self, familiarity: Any, sizes: Any) -> Any:
        # In a short sentence, one new word weighs more.
        widening = np.clip(self._size / np.maximum(sizes, 1), 1, None) ** 0.25
        return familiarity >= self._usual - self._margin * widening


def _grams(bag: str) -> list[str]:
    return [gram for word in bag.split() for gram in _word_grams(word)]


@lru_cache(maxsize=1 << 15)
def _word_grams(word: str) -> list[str]:
    return [gram for size in _SIZES for gram in ngrams(f" {word} ", size)]


def _fit(counts: Any, classes: Any) -> Any:
    return MultinomialNB(alpha=0.1, fit_prior=False).fit(counts, classes)


def _judge(model: Any, counts: Any, sizes: Any) -> tuple[Any, Any]:
    """Whether the language beats its neighbours, and the share of n-grams that it is known for."""
    familiar = counts @ (model.feature_count_[0] > 0).astype(int)
    return model.predict(counts) == 0, familiar / np.maximum(sizes, 1)
