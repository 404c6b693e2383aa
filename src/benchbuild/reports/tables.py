"""A table that any format can show, and the cells that several tables have."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from benchbuild.reports.systems import System
from benchbuild.reports.task_results import SystemResult, TaskResults


class ReportCell(NamedTuple):
    text: str
    aside: str = ""  # in smaller type, such as an interval
    best: bool = False
    worse: bool = False  # significantly
    figures: Mapping[str, float | None] | None = None  # unrounded, by their column in figures.csv


@dataclass(frozen=True)
class ReportTable:
    title: str
    header: list[str]
    rows: list[list[ReportCell]]
    note: str = ""
    text_columns: int = 1  # the first columns hold text, and the rest numbers

    @property
    def name_column(self) -> int:
        """The column that says what a row is about."""
        return self.header.index("System") if "System" in self.header[: self.text_columns] else 0


ABSENT = ReportCell("–")
ON_A_PART = "† marks a score on only part of the items."


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def count_cell(count: int) -> ReportCell:
    return ReportCell(f"{count:,}", figures={"value": count})


def p_cell(p: float) -> ReportCell:
    return ReportCell(p_value(p), figures={"value": p})


def estimate_cell(
    value: float, low: float, high: float, text: Callable[[float], str] = percent
) -> ReportCell:
    """A figure and its interval. By default it is a share, shown in percent."""
    figures = {"value": value, "low": low, "high": high}
    return ReportCell(text(value), f"[{text(low)}, {text(high)}]", figures=figures)


def score_cell(
    result: SystemResult, metric: str | None = None, mark: str = "", best: bool = False
) -> ReportCell:
    """A score in percent. The default metric is the type's first."""
    metric = metric or result.scorer.metric
    cell = estimate_cell(result.scores.metrics[metric], *result.scores.intervals[metric])
    if (deviation := result.scorer.deviations.get(metric)) is not None:
        figures = {**(cell.figures or {}), "sd": deviation}
        cell = cell._replace(text=f"{cell.text} ±{percent(deviation)}", figures=figures)
    return cell._replace(text=cell.text + mark, best=best)


def rank_cell(task: TaskResults, system: System) -> ReportCell:
    rank = str(task.ranks.get(system, "–"))
    figures = {"value": task.ranks[system]} if system in task.ranks else None
    return ReportCell(f"{rank}=" if task.is_tied(system) else rank, figures=figures)
