"""`plan`: the hours of work that are left, and what a test set of each size buys."""

from collections import Counter
from statistics import fmean
from typing import overload

import msgspec

from benchbuild.core.results import Results
from benchbuild.curate.annotation.assignment import people_needed
from benchbuild.curate.annotation.drafts import inherited_label
from benchbuild.curate.annotation.queues import Need, is_waiting, need_of
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import Record
from benchbuild.project.task import Task
from benchbuild.stats.intervals import margin
from benchbuild.workflows.arguments import ProjectLike, for_each_task

TEST_SIZES = (100, 204, 400, 1000, 2000)


class Forecast(msgspec.Struct):
    task: str
    seconds: float | None  # for one judgement; None until someone has been timed
    writing_seconds: float | None  # for one draft
    rejection_rate: float  # of the items that people have judged
    judgements: int  # left, with those that go to replacing rejected items
    drafts: int
    candidates_lacking: int  # to build or import, if the sizes are to be reached
    hours: float | None
    accuracy: float
    margins: dict[int, float]  # half the 95% interval at that accuracy, by the size of test


@overload
def forecast(ledger: Ledger | Task | str, accuracy: float = 0.75) -> Forecast: ...  # type: ignore[overload-overlap]
@overload
def forecast(ledger: ProjectLike = None, accuracy: float = 0.75) -> Results[Forecast]: ...
def forecast(
    ledger: Ledger | ProjectLike = None, accuracy: float = 0.75
) -> Forecast | Results[Forecast]:
    """The hours left, and how precise a test set of each size is. A project gives a list."""
    return for_each_task(ledger, lambda each: _forecast(each, accuracy))


def _forecast(ledger: Ledger, accuracy: float) -> Forecast:
    task, records = ledger.task, list(ledger)
    judged = [record for record in records if record.judges]
    rate = sum(record.state == "rejected" for record in judged) / (len(judged) or 1)
    needed, lacking = _needed(ledger, records, 1 - rate)
    judgements: float = sum(_judgements_left(task, record) for record in needed)
    fresh = sum(not record.judges and record.state != "draft" for record in needed)
    judgements += fresh * rate / (1 - rate) if rate < 1 else 0  # a reject takes one judgement
    drafts = sum(record.state == "draft" for record in needed)

    seconds, writing = _pace(records, writing=False), _pace(records, writing=True)
    timed = (seconds or not judgements) and (writing or not drafts)
    hours = (judgements * (seconds or 0) + drafts * (writing or 0)) / 3600 if timed else None
    tested = Counter(record.target_split for record in records if record.state != "rejected")[
        "test"
    ]
    sizes = sorted({*TEST_SIZES, tested} - {0})
    margins = {size: margin(accuracy, size) for size in sizes if task.type.is_labelled}
    return Forecast(
        task=task.name,
        seconds=seconds,
        writing_seconds=writing,
        rejection_rate=rate,
        judgements=round(judgements),
        drafts=drafts,
        candidates_lacking=lacking,
        hours=hours,
        accuracy=accuracy,
        margins=margins,
    )


def _judgements_left(task: Task, record: Record) -> int:
    people = people_needed(record, task.settings.gold)
    if record.state != "draft":
        return max(1, people - len(record.judges))
    items = len(task.type.labels) if task.type.per_label else 1
    return 0 if inherited_label(record) else items * (people - 1)  # its writer is the first judge


def _needed(ledger: Ledger, records: list[Record], kept: float) -> tuple[list[Record], int]:
    """The items to finish before the sizes are reached, and how many more candidates that takes."""
    waiting = list(filter(is_waiting, records))
    sizes = ledger.task.settings.split.sizes.values()
    in_shares = any(size and isinstance(size, float) for size in sizes)
    if in_shares or any(record.item.split for record in records):
        return waiting, 0
    short = int(sum(sizes)) - sum(record.state == "gold" for record in records)
    urgent = sum(need_of(record) <= Need.HELD_OUT for record in waiting)
    lacking = round(short / kept) - len(waiting) if kept else 0
    return sorted(waiting, key=need_of)[: max(urgent, short)], max(0, lacking)


def _pace(records: list[Record], *, writing: bool) -> float | None:
    times = [
        judgement.seconds
        for record in records
        for judgement in record.human_judgements
        if judgement.seconds and (judgement.role == "writer") == writing
    ]
    return fmean(times) if times else None
