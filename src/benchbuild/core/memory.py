"""Keeping Python's cycle collector out of the way of bulk work."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_less() -> None:
    """For a process of our own. Full collections would be a third of its start with torch.

    Young garbage, such as a batch's tensors, is still collected soon.
    """
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, 300)
    atexit.register(gc.freeze)


@contextmanager
def no_collection() -> Iterator[None]:
    """For steps that make many objects and no garbage: the collector would double their time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
