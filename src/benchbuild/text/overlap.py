"""Finding texts inside other texts, whatever their case, spacing and punctuation."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray

from benchbuild.text.anonymise import PLACEHOLDER
from benchbuild.text.normalise import APOSTROPHES, LOOK_ALIKES, normalised

# All three are counted in the letters of a match key.
SHORTEST_TEXT = 10  # a shorter text stands inside another by chance
SHORTEST_PART = 20  # a shorter part of a text says nothing about where it came from
NGRAM_LENGTH = 60  # two texts do not share so many letters in a row by chance

_WEIGHTS = np.random.default_rng(0).integers(2**64, size=NGRAM_LENGTH, dtype=np.uint64)
_INVISIBLE = regex.compile(rf"[{APOSTROPHES}\p{{Default_Ignorable_Code_Point}}]")
_THOUSANDS_SEPARATOR = regex.compile(r"(?<=\d)[ ,.](?=\d{3}(?!\d))")
_NUMBER, _SYLLABLE = regex.compile(r"\d+"), regex.compile(r"[\p{Han}\p{Hangul}]")
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}\p{N}\0]+")
_LOWER_LOOK_ALIKES = {
    chr(own).casefold(): chr(latin).casefold() for own, latin in LOOK_ALIKES.items()
}


def match_key(text: str) -> str:
    """The letters by which texts are compared, with look-alike letters made the same.

    A number is enclosed in bars, or 1 would be found in 12. A Chinese or Korean syllable counts
    as three letters. A text without letters, such as an emoji, is its own key.
    """
    plain = normalised("NFKC", _INVISIBLE.sub("", PLACEHOLDER.sub("", text))).casefold()
    if _NUMBER.search(plain):
        plain = _NUMBER.sub("\0\\g<0>\0", _THOUSANDS_SEPARATOR.sub("", plain))
    letters = _NOT_LETTERS.sub("", plain.replace(" ", "")).replace("\0", "|")
    for own, latin in _LOWER_LOOK_ALIKES.items():  # twice as fast as str.translate
        letters = letters.replace(own, latin)
    return _SYLLABLE.sub(r"\g<0>..", letters) or text.strip()


class NgramIndex:
    """Match keys to look for. Their n-grams are kept as hashes: strings would take gigabytes."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = set(keys) - {""}
        self._joined = "\0".join(self._keys) + "\0" * NGRAM_LENGTH
        self._ngrams = np.sort(_hashes(self._joined, NGRAM_LENGTH))
        self._parts = _hashes(self._joined, SHORTEST_PART)
        self._part_starts = self._parts.argsort()
        self._parts.sort()
        self._short_lengths: dict[str, set[int]] = {}  # of the keys that begin so
        for key in self._keys:
            if SHORTEST_TEXT <= len(key) < NGRAM_LENGTH:
                self._short_lengths.setdefault(key[:SHORTEST_TEXT], set()).add(len(key))

    def has(self, letters: str) -> bool:
        """Whether the letters are a key, or a part of one that is too short for `spans`."""
        if not SHORTEST_PART <= len(letters) < NGRAM_LENGTH:
            return letters in self._keys
        parts = _hashes(letters, SHORTEST_PART)
        first, end = self._parts.searchsorted(parts), self._parts.searchsorted(parts, "right")
        rarest = (end - first).argmin()
        starts = self._part_starts[first[rarest] : end[rarest]] - rarest
        return any(self._joined.startswith(letters, start) for start in starts)

    def spans(self, letters: str) -> Iterator[tuple[int, int]]:
        """The start and end of each short key, and each n-gram of a long one, in the letters."""
        if len(letters) >= NGRAM_LENGTH:
            ngrams = _hashes(letters, NGRAM_LENGTH)
            nearest = self._ngrams.take(self._ngrams.searchsorted(ngrams), mode="clip")
            for start in np.flatnonzero(nearest == ngrams).tolist():
                yield start, start + NGRAM_LENGTH
        lengths = self._short_lengths
        for start in range(len(letters) - SHORTEST_TEXT + 1):
            for length in lengths.get(letters[start : start + SHORTEST_TEXT], ()):
                if start + length <= len(letters) and letters[start : start + length] in self._keys:
                    yield start, start + length

    def keys_in(self, letters: str) -> set[str]:
        """The keys that stand whole in the letters. One under SHORTEST_TEXT must be all of them."""
        found = self._keys & {letters}
        for start, end in self.spans(letters):
            candidates = self._keys_by_opening.get(letters[start:end], ())
            found.update(key for key in candidates if letters.startswith(key, start))
        return found

    @cached_property
    def _keys_by_opening(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in self._keys:
            keys.setdefault(key[:NGRAM_LENGTH], []).append(key)
        return keys


def _hashes(letters: str, length: int) -> NDArray[np.uint64]:
    """The hash of the n-gram that starts at each place."""
    codes = np.frombuffer(letters.encode("utf-32-le", "surrogatepass"), "<u4")
    return np.correlate(codes.astype(np.uint64), _WEIGHTS[:length])
