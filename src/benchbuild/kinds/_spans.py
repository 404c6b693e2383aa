"""What the two kinds of answer that are spans have in common."""

from abc import ABC, abstractmethod
from ast import literal_eval
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np

from benchbuild.curate.records import Record
from benchbuild.kinds.base import ReadsPredictions, Unit
from benchbuild.kinds.text import logged_text
from benchbuild.stats.bootstrap import Array, percentile_interval, resample_sums


def feature(dtype: str) -> dict[str, Any]:
    return {"dtype": dtype, "_type": "Value"}


def list_of(member: dict[str, Any]) -> dict[str, Any]:
    return {"feature": member, "_type": "Sequence"}


NO_REPLY = repr([None])  # from Inspect, for a reply that is missing or unreadable


def parsed(cell: str) -> object:
    """A cell's list or object, if it holds one. Otherwise its text."""
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        if isinstance(value := literal_eval(cell), list | dict):
            return value
    return cell


class SpanHandler(ReadsPredictions, ABC):
    checks = frozenset({"agreement"})
    llm_runner = "benchbuild.baselines.generation.spans"

    def text_of(self, record: Record) -> str:
        return str(record.fields[self.task_type.target])

    def from_harness(self, cell: str, place: str) -> str:
        return logged_text(cell, place) if cell else NO_REPLY

    def read_answer(self, cell: str, read_label: Callable[[str], str | None]) -> str | None:
        """An empty cell says that there is no span, which may be right."""
        return None if cell == NO_REPLY else cell.strip()

    @abstractmethod
    def overlap(self, text: str, first: str, second: str) -> tuple[float, float]:
        """How much two people's answers share, and how much they would if they were the same."""

    def agreement(self, units: Sequence[Unit]) -> float | None:
        shared, whole = self._overlaps(units).sum(axis=0)
        return float(shared / whole) if whole else None

    def agreement_interval(self, units: Sequence[Unit]) -> tuple[float, float] | None:
        if not (by_item := self._overlaps(units))[:, 1].any():
            return None
        sums = resample_sums(by_item)[1:]
        shared, whole = sums[sums[:, 1] > 0].T
        return percentile_interval(shared / whole)

    def _overlaps(self, units: Sequence[Unit]) -> Array:
        rows = np.zeros((len(units), 2))
        for row, (fields, answers) in zip(rows, units, strict=True):
            for pair in combinations(answers, 2):
                row += self.overlap(str(fields[self.task_type.target]), *pair)
        return rows
