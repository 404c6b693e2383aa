"""What the systems' scores owe to the order of the options, and to one label."""

from collections.abc import Iterator
from dataclasses import replace

from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.tables import ReportCell, ReportTable, count_cell, percent, score_cell
from benchbuild.reports.task_results import SystemResult, TaskResults
from benchbuild.scoring.answer_order import find_lean, leans_on, under_every_rotation


def rotation_tables(leaderboard: Leaderboard) -> Iterator[ReportTable]:
    header = ["System", "Accuracy", "Under every rotation", "Items"]
    note = "An item counts under every rotation if it is right wherever its answer stands."
    for task in leaderboard.main_tasks:
        rows = [
            [ReportCell(leaderboard.names[system]), *_figures(result)]
            for system, result in task.rotated.items()
        ]
        if rows:
            yield ReportTable(f"{task.name}: with the options rotated", header, rows, note)


def _figures(result: SystemResult) -> list[ReportCell]:
    scorer = result.scorer
    held = [under_every_rotation(scorer.benchmark, run) for run in scorer.runs]
    scorers = (scorer, replace(scorer, runs=held))
    accuracies = [score_cell(replace(result, scorer=each), "accuracy") for each in scorers]
    return [*accuracies, count_cell(len(result.items))]


def lean_tables(leaderboard: Leaderboard, task: TaskResults) -> Iterator[ReportTable]:
    """It tells how common a gold label is, so it is not for withheld answers."""
    rows = []
    for system, result in task.results.items():
        if lean := find_lean(task.benchmark, result.runs[0].baseline, result.scorer.predictions):
            shares = (lean["answers"], lean["gold"])
            cells = (ReportCell(percent(share), figures={"value": share}) for share in shares)
            rows.append([ReportCell(leaderboard.names[system]), ReportCell(leans_on(lean)), *cells])
    if rows:
        header = ["System", "Leans on", "Answers", "Gold"]
        note = "The share of the readable answers that give it, and of the gold ones, in percent."
        yield ReportTable(f"{task.name}: answers that lean", header, rows, note, text_columns=2)
