"""An answer that is a number. The type's labels are the points that people choose from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf, isfinite
from statistics import fmean

from benchbuild.core.answer_kinds import AnswerKind
from benchbuild.core.errors import UserError
from benchbuild.core.items import Fields
from benchbuild.core.tasktype import TaskType

USUAL_GAP = 0.4  # of the scale's range: 2 points between 0 and 5


def write_number(number: float) -> str:
    return repr(number + 0.0).removesuffix(".0")


def read_number(text: str) -> float | None:
    """A decimal comma counts as a point."""
    try:
        number = float(text.replace(",", ".").replace("٫", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if isfinite(number) and "_" not in text else None


def range_of(task_type: TaskType) -> tuple[float, float]:
    return float(task_type.labels[0]), float(task_type.labels[-1])


def first_key(task_type: TaskType) -> int:
    """The digit that gives the first label. On a scale from 0, each point's key is its number."""
    counts_from_0 = task_type.labels == tuple("0123456789"[: len(task_type.labels)])
    return 0 if task_type.answer_kind.is_scale and counts_from_0 else 1


@dataclass(frozen=True)
class Scale(AnswerKind):
    widest_gap: float = 2  # between two judges' scores, before the item is in dispute
    missing_counts_as: str = "the middle of the scale"

    __hash__ = AnswerKind.__hash__

    def adapt(self, task_type: TaskType) -> TaskType:
        points = [-inf if (n := read_number(label)) is None else n for label in task_type.labels]
        # A withheld score is exported as -1, so no real one may be negative.
        if len(points) < 2 or points[0] < 0 or any(a >= b for a, b in pairwise(points)):
            raise UserError(
                "labels must be the points of a scale, from low to high and none below 0, "
                'such as ["1", "2", "3", "4", "5"]'
            )
        kind = replace(self, widest_gap=USUAL_GAP * (points[-1] - points[0]))
        return replace(task_type, labels=tuple(map(write_number, points)), answer_kind=kind)

    def fault(self, task_type: TaskType, answer: str, fields: Fields | None) -> str | None:
        number, (low, high) = read_number(answer), range_of(task_type)
        if number is None or not low <= number <= high or write_number(number) != answer:
            return f'score "{answer:.100}" is not a number from {low:g} to {high:g}'
        return None

    def combine(self, answers: Sequence[str], unanimous: bool) -> str | None:
        """The mean. By the majority rule, a minority that is far from the others is left out."""
        if len(set(answers)) == 1:
            return answers[0]
        scores, gap = sorted(map(float, answers)), self.widest_gap + 1e-9
        close = {tuple(s for s in scores if low <= s <= low + gap) for low in scores}
        most, *others = sorted(close, key=len, reverse=True)
        is_enough = len(most) == len(scores) if unanimous else 2 * len(most) > len(scores)
        if not is_enough or (others and len(others[0]) == len(most)):
            return None
        return write_number(round(fmean(most), 6))

    def nearest_label(self, task_type: TaskType, answer: str) -> str:
        return min(task_type.labels, key=lambda point: abs(float(point) - float(answer)))


SCORE = Scale("score", "scores", is_annotated=True, is_scale=True)
