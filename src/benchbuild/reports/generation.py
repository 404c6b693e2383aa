"""The tables of tasks that are scored by the text that a model writes or predicts."""

from collections.abc import Iterator

from benchbuild.reports.leaderboard import Standings
from benchbuild.reports.tables import ABSENT, Cell, Table, p_value, rank_cell
from benchbuild.reports.task_results import Contest, Entry
from benchbuild.scoring.corpus_metrics import SUMMED


def generation_tables(standings: Standings) -> Iterator[Table]:
    return (_table(standings, contest) for contest in standings.generated)


def _table(standings: Standings, contest: Contest) -> Table:
    names, best = contest.benchmark.task.type.metrics, next(iter(contest.rivals), None)
    rows = [
        [
            rank_cell(contest, system),
            Cell(standings.names[system]),
            Cell(f"{len(entry.items):,}"),
            *(_cell(entry, name) for name in names),
            Cell(p_value(contest.tests[system, best.system][1]))
            if best and best is not entry
            else ABSENT,
        ]
        for system, entry in contest.entries.items()
    ]
    main = SUMMED[names[0]]
    signatures = {
        f"{SUMMED[name].title}: {signature}."
        for entry in contest.entries.values()
        for name, signature in entry.runs[0].details.get("sacrebleu", {}).items()
    }
    note = [
        f"{'Higher' if main.sign > 0 else 'Lower'} is better. 95% intervals, resampled by group.",
        f"p compares {main.title} with the best system's (paired bootstrap, Holm's correction).",
        *sorted(signatures),
    ]
    titles = [SUMMED[name].title for name in names]
    header = ["Rank", "System", "Items", *titles, "p"]
    return Table(f"{contest.name} on {standings.split}", header, rows, " ".join(note), words=2)


def _cell(entry: Entry, name: str) -> Cell:
    text, (low, high) = SUMMED[name].text, entry.scores.intervals[name]
    return Cell(text(entry.scores.metrics[name]), f"[{text(low)}, {text(high)}]")
