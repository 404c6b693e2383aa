"""Unimax (Chung et al., 2023): a budget shared as evenly as the languages' sizes allow."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def unimax(sizes: Sequence[float], budget: float, most_epochs: int) -> list[float]:
    """Each one's characters. What a small one cannot use goes to the larger ones."""
    shares = [0.0] * len(sizes)
    for done, place in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[place] = min(budget / (len(sizes) - done), most_epochs * sizes[place])
        budget -= shares[place]
    return shares


def draw(sizes: NDArray[np.float64], share: float, seed: int) -> NDArray[np.intp]:
    """Places in `sizes`: all of them as often as the share allows, then a random part."""
    whole, rest = divmod(share + 1e-3, sizes.sum())  # so that rounding cannot cost an example
    order = np.random.default_rng(seed).permutation(len(sizes))
    return np.concatenate([np.tile(order, int(whole)), order[sizes[order].cumsum() <= rest]])
