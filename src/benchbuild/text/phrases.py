"""Finding many phrases, however inflected, in one pass over a corpus."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from benchbuild.text.inflection import SHORTEST_STEM, Found, find_word, without_accents
from benchbuild.text.normalise import fold
from benchbuild.text.spans import Span
from benchbuild.text.words import UNSPACED, word_spans, words

SHORTEST_CONTENT_WORD = 4  # letters; a shorter word is usually a preposition or an article


class Phrase(NamedTuple):
    text: str
    target: Span


class _Wording(NamedTuple):
    phrase: Phrase
    words: list[str]
    target: range  # which of the words are the target's


class PhraseFinder:
    """A sentence is compared only with the phrases that share a pair of stems with it."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._by_pair: defaultdict[tuple[str, str], list[_Wording]] = defaultdict(list)
        for phrase in phrases:
            for wording in _wordings(phrase):
                pairs = _pairs(" ".join(wording.words))
                self._by_pair[max(pairs, key=lambda pair: len("".join(pair)))].append(wording)

    def find(self, sentence: str) -> dict[Phrase, Found]:
        """The phrases that the sentence holds, each with the place of its target."""
        return {
            wording.phrase: found
            for pair in dict.fromkeys(_pairs(sentence))
            for wording in self._by_pair.get(pair, ())
            if (found := _place(wording, sentence))
        }


def _units(text: str) -> list[Span]:
    """Words or, in a script without spaces, letters."""
    spans = word_spans(text)
    if UNSPACED.search(text):
        return [(offset, offset + 1) for start, end in spans for offset in range(start, end)]
    return spans


def _pairs(text: str) -> list[tuple[str, str]]:
    stems = (without_accents(fold(text[start:end]))[:SHORTEST_STEM] for start, end in _units(text))
    return list(pairwise(stems))


def _wordings(phrase: Phrase) -> Iterator[_Wording]:
    """The word orders to look for. There are none for `to run`: `to` does not show the sense."""
    text, (start, end) = phrase
    units = _units(text)
    parts = [text[slice(*unit)] for unit in units]
    inside = [place for place, unit in enumerate(units) if start < unit[1] and unit[0] < end]
    others = words(f"{text[:start]} {text[end:]}")
    is_unspaced = bool(UNSPACED.search(text))
    if inside and others and (is_unspaced or others[1:] or len(others[0]) >= SHORTEST_CONTENT_WORD):
        yield _Wording(phrase, parts, range(inside[0], inside[-1] + 1))
        if len(parts) == 2 and not is_unspaced:  # many languages allow either order
            yield _Wording(phrase, parts[::-1], range(1 - inside[0], 2 - inside[0]))


def _place(wording: _Wording, sentence: str) -> Found | None:
    gap = "" if UNSPACED.search(wording.phrase.text) else " "
    if not (found := find_word(sentence, gap.join(wording.words))):
        return None
    start, end = found.span
    units = [unit for unit in _units(sentence) if start <= unit[0] < end]
    # Words with a comma between them are not a phrase.
    has_break = any(
        mark in sentence[start:end] and mark not in wording.phrase.text for mark in ",;:"
    )
    if len(units) != len(wording.words) or has_break:
        return None
    return Found((units[wording.target[0]][0], units[wording.target[-1]][1]), found.exact)
