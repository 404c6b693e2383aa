"""The tables of tasks that are scored by the text that a model writes or predicts."""

from collections.abc import Iterator

from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.tables import ABSENT, ReportCell, ReportTable, p_value, rank_cell
from benchbuild.reports.task_results import SystemResult, TaskResults
from benchbuild.scoring.corpus_metrics import CORPUS_METRICS


def generation_tables(standings: Leaderboard) -> Iterator[ReportTable]:
    return (_table(standings, contest) for contest in standings.generated)


def _table(standings: Leaderboard, contest: TaskResults) -> ReportTable:
    names, best = contest.benchmark.task.type.metrics, next(iter(contest.rivals), None)
    rows = [
        [
            rank_cell(contest, system),
            ReportCell(standings.names[system]),
            ReportCell(f"{len(entry.items):,}"),
            *(_cell(entry, name) for name in names),
            ReportCell(p_value(contest.tests[system, best.system][1]))
            if best and best is not entry
            else ABSENT,
        ]
        for system, entry in contest.entries.items()
    ]
    main = CORPUS_METRICS[names[0]]
    signatures = {
        f"{CORPUS_METRICS[name].title}: {signature}."
        for entry in contest.entries.values()
        for name, signature in entry.runs[0].details.get("sacrebleu", {}).items()
    }
    note = [
        f"{'Higher' if main.sign > 0 else 'Lower'} is better. 95% intervals, resampled by group.",
        f"p compares {main.title} with the best system's (paired bootstrap, Holm's correction).",
        *sorted(signatures),
    ]
    titles = [CORPUS_METRICS[name].title for name in names]
    header = ["Rank", "System", "Items", *titles, "p"]
    return ReportTable(
        f"{contest.name} on {standings.split}", header, rows, " ".join(note), words=2
    )


def _cell(entry: SystemResult, name: str) -> ReportCell:
    text, (low, high) = CORPUS_METRICS[name].text, entry.scores.intervals[name]
    return ReportCell(text(entry.scores.metrics[name]), f"[{text(low)}, {text(high)}]")
