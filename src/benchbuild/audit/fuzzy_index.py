"""Finding many texts inside others, exactly or nearly, in any script and in linear time.

Each wanted text is cut into short pieces. Every position in the searched text is looked up among
their hashes. Two texts are compared only where several pieces of one text line up.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from benchbuild.text.batches import batches

SIMILAR = 90  # rapidfuzz's ratio, over letters alone
PIECE = 8  # letters
MOST_SHARING = 4  # texts kept for each piece, so that a set phrase cannot make the work quadratic
BLOCK = 1 << 18  # letters searched at once
_DRIFT = 32  # letters by which insertions may shift one piece against another
_FILTER_BITS = 24
_ODD = np.uint64(0x9E3779B97F4A7C15)

Numbers = NDArray[np.int64]


class FuzzyIndex:
    """Texts to look for. Here all texts are given as match keys."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        lengths = np.array([len(text) for text in texts], np.int64)
        owners, numbers = _spread(lengths // PIECE)
        offsets = numbers * PIECE
        hashes = _hashes("".join(texts))[(lengths.cumsum() - lengths)[owners] + offsets]
        order = np.argsort(hashes, kind="stable")
        self._hashes, self._first, sharing = np.unique(
            hashes[order], return_index=True, return_counts=True
        )
        self._sharing = np.minimum(sharing, MOST_SHARING)
        self._owners, self._offsets = owners[order], offsets[order]
        kept = self._owners[_spread(sharing)[1] < MOST_SHARING]
        self._needed = np.ceil(np.bincount(kept, minlength=len(texts)) / 3)
        self._filter = np.zeros(1 << _FILTER_BITS, bool)
        self._filter[_slots(self._hashes)] = True

    def inside(self, running: Iterable[str]) -> Iterator[tuple[int, int]]:
        """The index of each text in the running text, and its approximate start. May repeat."""
        overlap = 2 * max(map(len, self.texts), default=0)
        tail, before = "", 0
        for block in batches(running, max(BLOCK, overlap), len):
            text = tail + "".join(block)
            owners, places, offsets = self._hits(text)
            starts = np.maximum(places - offsets, 0)
            likely = self._has_enough(owners, starts // _DRIFT)[owners]
            owners, starts = owners[likely], starts[likely]
            # The first hit in a region may be a stray one, so exact starts are tried as well.
            near, exact = self._lined_up(owners, starts // _DRIFT), self._lined_up(owners, starts)
            for hit in dict.fromkeys([*near.tolist(), *exact.tolist()]):
                owner, start = int(owners[hit]), int(starts[hit])
                wanted = self.texts[owner]
                if _alike(wanted, text[start : start + len(wanted)]):
                    yield owner, before + start
            tail = text[len(text) - min(overlap, len(text)) :]
            before += len(text) - len(tail)

    def like(self, others: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The indices of each text and each of the others that are nearly the same as a whole."""
        before = 0
        for block in batches(others, BLOCK, len):
            owners, places, _ = self._hits("".join(block))
            holders = np.searchsorted(list(accumulate(map(len, block))), places, side="right")
            hits = self._lined_up(owners, holders)
            for owner, holder in zip(owners[hits].tolist(), holders[hits].tolist(), strict=True):
                if _alike(self.texts[owner], block[holder]):
                    yield owner, before + holder
            before += len(block)

    def _hits(self, text: str) -> tuple[Numbers, Numbers, Numbers]:
        """For each piece that is found: its owner, its position in `text`, and in its owner."""
        hashes = _hashes(text)
        places = np.flatnonzero(self._filter[_slots(hashes)])
        rows = np.searchsorted(self._hashes, hashes[places]).clip(max=len(self._hashes) - 1)
        real = self._hashes[rows] == hashes[places]
        places, rows = places[real], rows[real]
        hits, numbers = _spread(self._sharing[rows])
        pieces = self._first[rows[hits]] + numbers
        return self._owners[pieces], places[hits], self._offsets[pieces]

    def _has_enough(self, owners: Numbers, regions: Numbers) -> NDArray[np.bool_]:
        """For each text, whether any region has enough of its pieces. Faster than `_lined_up`."""
        keys, counts = np.unique(owners << 32 | regions, return_counts=True)
        enough = np.zeros(len(self.texts), bool)
        enough[(keys >> 32)[counts >= self._needed[keys >> 32]]] = True
        return enough

    def _lined_up(self, owners: Numbers, regions: Numbers) -> Numbers:
        """One hit for each text and region that has enough of its pieces."""
        _, first, counts = np.unique(owners << 32 | regions, return_index=True, return_counts=True)
        enough: Numbers = first[counts >= self._needed[owners[first]]]
        return enough


def _alike(first: str, second: str) -> bool:
    # The dots that pad each Chinese or Korean syllable would always match.
    return bool(fuzz.ratio(first.replace(".", ""), second.replace(".", ""), score_cutoff=SIMILAR))


def _hashes(text: str) -> NDArray[np.uint64]:
    """The hash of the piece that starts at each position."""
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)
    hashes = np.zeros(max(0, len(points) - PIECE + 1), np.uint64)
    for place in range(PIECE):
        hashes += points[place : place + len(hashes)]
        hashes *= _ODD
    return hashes


def _slots(hashes: NDArray[np.uint64]) -> Numbers:
    return (hashes >> np.uint64(64 - _FILTER_BITS)).astype(np.int64)


def _spread(counts: Numbers) -> tuple[Numbers, Numbers]:
    """[2, 0, 3] gives [0, 0, 2, 2, 2] and [0, 1, 0, 1, 2]."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
