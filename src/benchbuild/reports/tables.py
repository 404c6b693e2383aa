"""Tables apart from any format, and those that sum up the report."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from benchbuild.core.plurals import counted
from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.systems import System
from benchbuild.reports.task_results import LEVEL, SystemResult, TaskResults
from benchbuild.scoring.classification_metrics import METRICS
from benchbuild.scoring.significance import holm


class ReportCell(NamedTuple):
    text: str
    aside: str = ""  # in smaller type: the interval
    best: bool = False


@dataclass(frozen=True)
class ReportTable:
    title: str
    header: list[str]
    rows: list[list[ReportCell]]
    note: str = ""
    words: int = 1  # how many columns, from the left, hold words and not figures


ABSENT = ReportCell("–")


def points(share: float) -> str:
    return f"{100 * share:.1f}"


def interval(low: float, high: float) -> str:
    return f"[{points(low)}, {points(high)}]"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def score_cell(
    entry: SystemResult, metric: str = "accuracy", mark: str = "", best: bool = False
) -> ReportCell:
    spread = entry.deviation_of(metric)
    text = points(entry.scores.metrics[metric]) + ("" if spread is None else f" ±{points(spread)}")
    return ReportCell(text + mark, interval(*entry.scores.intervals[metric]), best)


def first_score_cell(entry: SystemResult) -> ReportCell:
    return score_cell(entry, entry.metric)


def summary(standings: Leaderboard) -> Iterator[ReportTable]:
    if standings.contests:
        yield overview(standings)
    yield from (t for contest in standings.contests if (t := beside_people(standings, contest)))
    yield from (orthographies(standings, *pair) for pair in standings.variants)


def overview(standings: Leaderboard) -> ReportTable:
    columns = [(c, metric) for c in standings.contests for metric in c.benchmark.task.type.metrics]
    only_accuracy = all(metric == "accuracy" for _, metric in columns)
    header = [
        c.name if c.benchmark.task.type.metrics == ("accuracy",) else f"{c.name} {METRICS[metric]}"
        for c, metric in columns
    ]
    rows = [
        [
            ReportCell(standings.names[system]),
            *(_standing(c, system, metric) for c, metric in columns),
        ]
        for system in standings.systems
    ]
    if len(standings.averaged) > 1:
        header.append("Mean")
        for row, mean in zip(rows, map(standings.mean, standings.systems), strict=True):
            row.append(
                ReportCell(points(mean.value), interval(mean.low, mean.high)) if mean else ABSENT
            )
    signs = {
        "*": "* is the best machine.",
        "=": f"= marks machines that tie for best (paired test, Holm's correction, {LEVEL:.0%}).",
        "±": "± is the standard deviation over seeds.",
        "†": "† is on part of the items.",
    }
    used = "".join(cell.text for row in rows for cell in row[1:])
    legend = [meaning for sign, meaning in signs.items() if sign in used]
    if not only_accuracy:
        legend.append("Marks and the mean go by each task's first column.")
    note = " ".join(["In percent, with 95% intervals resampled by group.", *legend])
    title = f"{'Accuracy' if only_accuracy else 'Scores'} on {standings.split}"
    return ReportTable(title, ["System", *header], rows, note)


def _standing(contest: TaskResults, system: System, metric: str) -> ReportCell:
    if not (entry := contest.entries.get(system)):
        return ABSENT
    if not contest.is_whole(entry):
        return score_cell(entry, metric, " †")
    if metric == entry.metric and len(contest.ranks) > 1 and contest.ranks.get(system) == 1:
        return score_cell(entry, metric, " =" if is_tied(contest, system) else " *", best=True)
    return score_cell(entry, metric)


def is_tied(contest: TaskResults, system: System) -> bool:
    return system in contest.ranks and [*contest.ranks.values()].count(contest.ranks[system]) > 1


def rank_cell(contest: TaskResults, system: System) -> ReportCell:
    return ReportCell(f"{contest.ranks.get(system, '–')}{'=' * is_tied(contest, system)}")


def verdict(lead: float, p: float, ahead: str, behind: str) -> list[ReportCell]:
    said = "tie" if p >= LEVEL else ahead if lead > 0 else behind
    return [ReportCell(f"{100 * lead:+.1f}"), ReportCell(p_value(p)), ReportCell(said)]


def beside_people(standings: Leaderboard, contest: TaskResults) -> ReportTable | None:
    if not (human := contest.human) or not contest.rivals:
        return None
    rows = [[ReportCell("Human"), first_score_cell(human), ABSENT, ABSENT, ABSENT]]
    for entry in sorted((e.on(human.credit) for e in contest.rivals), key=lambda e: -e.score):
        said = verdict(*contest.tests[entry.system, human.system], "above", "below")
        rows.append([ReportCell(standings.names[entry.system]), first_score_cell(entry), *said])
    title = f"{contest.name}: on the {counted(len(human.credit))} that people answered"
    people = human.runs[0].details.get("people")
    note = f"Each item had one answer. People who answered: {people}." if people else ""
    return ReportTable(
        title, ["System", standings.metric_name(contest), "Difference", "p", "Verdict"], rows, note
    )


def orthographies(
    standings: Leaderboard, original: TaskResults, variant: TaskResults
) -> ReportTable:
    pairs = [
        (entry.on(other.credit), other.on(entry.credit))
        for system, entry in original.entries.items()
        if (other := variant.entries.get(system)) and other.credit.keys() & entry.credit.keys()
    ]
    results = [original.compare(second, first) for first, second in pairs]
    rows = [
        [
            ReportCell(standings.names[a.system]),
            first_score_cell(a),
            first_score_cell(b),
            *verdict(lead, p, "better", "worse"),
        ]
        for (a, b), (lead, _), p in zip(pairs, results, holm([p for _, p in results]), strict=True)
    ]
    header = ["System", original.name, variant.name, "Difference", "p", "Verdict"]
    note = (
        f"{standings.metric_name(original)} on the same items."
        if rows
        else "No system has been run on both yet."
    )
    return ReportTable(f"{original.name} in two orthographies", header, rows, note)
