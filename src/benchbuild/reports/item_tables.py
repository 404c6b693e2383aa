"""How far a task can be trusted to separate systems: the report's item analysis."""

from collections.abc import Iterator
from typing import Any

from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.tables import ABSENT, ReportCell, ReportTable, count_cell
from benchbuild.reports.task_results import TaskResults


def best_against_people(task: TaskResults) -> str | None:
    """The paired tests of the best systems and people, on the items that people answered."""
    if not (task.human and task.ranked):
        return None
    best, people = [system for system, rank in task.ranks.items() if rank == 1], task.human.system
    if all(task.beats(people, system) for system in best):
        return "people ahead"
    return "system ahead" if any(task.beats(system, people) for system in best) else "not separated"


def item_analysis_tables(leaderboard: Leaderboard) -> Iterator[ReportTable]:
    """Counts only, so that it can be published when the labels are withheld."""
    rows = []
    for task in (task for task in leaderboard.main_tasks if task.has_enough_models):
        verdict, found = best_against_people(task), task.item_analysis
        people = ReportCell(verdict) if verdict else ABSENT
        if found:
            counts = (found.all_right, len(found.reversed), found.items, found.models)
            right, missed, items, models = map(count_cell, counts)
            rows.append([ReportCell(task.name), right, missed, people, items, models])
        elif verdict:
            rows.append([ReportCell(task.name), ABSENT, ABSENT, people, ABSENT, ABSENT])
    if rows:
        header = ["Task", "All right", "Reversed", "Best and people", "Items", "Models"]
        note = (
            "All right: items that every system gets right, apart from the majority baseline. "
            "Reversed: items that good models miss more often than weak ones, beyond chance. "
            "Not separated: the items that people answered show no significant difference "
            "between them and the best system, or one that ties with it. "
            "All runs of a model count as one model."
        )
        yield ReportTable("Item analysis", header, rows, note)


def item_analysis_rows(leaderboard: Leaderboard, *, secret: bool) -> list[dict[str, Any]]:
    rows = []
    for task in (task for task in leaderboard.main_tasks if task.has_enough_models):
        row: dict[str, Any] = {"task": task.name, "best_and_people": best_against_people(task)}
        if found := task.item_analysis:
            ids = None if secret else [record.id for record in found.reversed]
            row |= found._asdict() | {"reversed": len(found.reversed), "reversed_ids": ids}
        rows.append(row)
    return rows
