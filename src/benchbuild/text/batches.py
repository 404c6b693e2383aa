"""Taking texts from a stream by their length, so that a batch's memory is bounded."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batches(elements: Iterable[T], size: int, length: Callable[[T], int]) -> Iterator[list[T]]:
    """A batch ends with the element that makes it longer than `size`. Nothing is read ahead."""
    batch, total = [], 0
    for element in elements:
        batch.append(element)
        if (total := total + length(element)) > size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
