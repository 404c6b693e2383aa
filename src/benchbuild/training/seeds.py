"""What the training loops share. A step's batch and noise follow from the seed and its number."""

import ctypes
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

import numpy as np
import torch
from torch import Tensor

MOST_GRADIENT_NORM = 1.0


class Diverged(Exception):
    """The loss, a gradient or a score is no longer a number."""


def batches(numbers: Sequence[int], size: int, seed: int, steps: range) -> Iterator[list[int]]:
    """The batch of each of these steps. Every epoch has an order of its own."""
    epoch_steps = ceil(len(numbers) / size)
    for epoch, own in groupby(steps, lambda step: step // epoch_steps):
        order = np.random.default_rng([seed, epoch]).permutation(numbers)
        yield from (order[step % epoch_steps * size :][:size].tolist() for step in own)


def step_seed(seed: int, step: int) -> int:
    return int(np.random.default_rng([seed, step, 1]).integers(2**62))


def trim_heap() -> None:
    """No two packed batches are of one size, and glibc keeps the holes that they leave."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def adamw(weights: Sequence[Tensor], rate: float, weight_decay: float) -> torch.optim.Optimizer:
    """As in Trainer, biases and normalisation weights do not decay."""
    groups = [
        {"params": [w for w in weights if w.ndim > 1], "weight_decay": weight_decay},
        {"params": [w for w in weights if w.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, rate, fused=True)
