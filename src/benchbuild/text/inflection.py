"""Finding a headword in a sentence without knowing the language's grammar."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from benchbuild.text.normalise import fold, normalised
from benchbuild.text.spans import Span
from benchbuild.text.words import UNSPACED, word_spans, words

SHORTEST_STEM = 3
LONGEST_ENDING = 4
# Hebrew, Arabic and Syriac dictionaries write the vowels that running text leaves out.
_VOWEL_POINTS = re.compile("[\u0591-\u05c7\u064b-\u0652\u0670\u0730-\u074a]")


class Found(NamedTuple):
    span: Span
    exact: bool  # the headword itself, or a form that its entry lists


def find_word(text: str, word: str, forms: Sequence[str] = ()) -> Found | None:
    """The headword or a listed form if the text has one, or else the nearest inflected form.

    A match in the same letter case is preferred: Schloss is a noun, and schloss is a verb.
    """
    spans = word_spans(text)
    tokens = [fold(text[start:end]) for start, end in spans]
    wanted = [parts for form in (word, *forms) if (parts := words(fold(form)))]
    best: tuple[float, Span] | None = None
    if exact := [
        (spans[first][0], spans[first + len(parts) - 1][1])
        for parts in wanted
        for first in range(len(tokens) - len(parts) + 1)
        if tokens[first : first + len(parts)] == parts
    ]:
        cased = (span for span in exact if text[slice(*span)] in (word, *forms))
        return Found(next(cased, exact[0]), exact=True)
    for form in (word, *forms):
        if UNSPACED.search(form) and (start := text.find(form)) >= 0:
            return Found((start, start + len(form)), exact=True)
    for parts in wanted:
        for first in range(len(tokens) - len(parts) + 1):
            similarity = min(map(_likeness, parts, tokens[first : first + len(parts)]))
            if similarity > (best[0] if best else 0):
                best = similarity, (spans[first][0], spans[first + len(parts) - 1][1])
    return Found(best[1], exact=False) if best else None


def _likeness(word: str, token: str) -> float:
    """From 0 if the token is not a form of the word, to 1 if it is the word itself."""
    word, token = _bare(word), _bare(token)
    if word == token:
        return 1
    stem = Prefix.similarity(word, token)
    keeps_stem = stem >= max(SHORTEST_STEM, len(word) / 2, len(word) - LONGEST_ENDING)
    if keeps_stem and len(token) - stem <= max(LONGEST_ENDING, stem):  # another ending
        return 2 * stem / (len(word) + len(token))
    if len(word) >= SHORTEST_STEM and word in token and len(token) <= 2 * len(word) + 2:
        return 2 * len(word) / (len(word) + len(token)) - 0.05  # a prefix, or reduplication
    return 0


@lru_cache(maxsize=1 << 14)
def _bare(word: str) -> str:
    return _VOWEL_POINTS.sub("", without_accents(word))


def without_accents(word: str) -> str:
    """Dictionaries write accents that running text often does not."""
    letters = normalised("NFD", word)
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
