"""The tables that look closer at one task."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from benchbuild.core.plurals import counted
from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.systems import System
from benchbuild.reports.tables import (
    ABSENT,
    ReportCell,
    ReportTable,
    p_value,
    rank_cell,
    score_cell,
)
from benchbuild.reports.task_results import LEVEL, SystemResult, TaskResults
from benchbuild.scoring.classification_metrics import METRICS
from benchbuild.scoring.runs import MOST_TAG_VALUES
from benchbuild.text.normalise import squeeze

MOST_MISSED, LONGEST_QUOTE = 50, 200


def details(
    standings: Leaderboard, contest: TaskResults, *, secret: bool, is_flores: bool
) -> Iterator[ReportTable]:
    """Where the labels are `secret`, whatever tells of them is left out."""
    yield ranking(standings, contest)
    if len(contest.entries) > 1:
        yield paired_tests(standings, contest)
    if not secret:
        yield from by_tag(standings, contest)
        yield confusions(standings, contest)
        yield from missed_by_all(contest, is_flores)


def ranking(standings: Leaderboard, contest: TaskResults) -> ReportTable:
    rows = [
        [
            rank_cell(contest, system),
            ReportCell(standings.names[system]),
            ReportCell(f"{len(entry.credit):,}"),
            ReportCell(str(len(entry.answers))),
            *(score_cell(entry, metric) for metric in METRICS),
        ]
        for system, entry in contest.entries.items()
    ]
    groups = counted(len(set(contest.groups.values())), "group")
    note = f"{counted(len(contest.records))} in {groups}. "
    note += "= marks a tie: no significant difference from the first of that rank."
    header = ["Rank", "System", "Items", "Runs", *METRICS.values()]
    return ReportTable(f"{contest.name}: ranking", header, rows, note, words=2)


def paired_tests(standings: Leaderboard, contest: TaskResults) -> ReportTable:
    def cell(row: System, column: System) -> ReportCell:
        if row == column:
            return ABSENT
        lead, p = contest.tests[row, column]
        return ReportCell(f"{100 * lead:+.1f}" + " =" * (p >= LEVEL), p_value(p), p < LEVEL)

    rows = [
        [ReportCell(f"{number}. {standings.names[row]}"), *(cell(row, c) for c in contest.entries)]
        for number, row in enumerate(contest.entries, 1)
    ]
    header = ["System", *(str(number) for number in range(1, len(rows) + 1))]
    note = "The row's lead in points on the items that both answered, and the corrected p. "
    return ReportTable(f"{contest.name}: paired tests", header, rows, note + "= marks a tie.")


def by_tag(standings: Leaderboard, contest: TaskResults) -> Iterator[ReportTable]:
    tagged: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for record in contest.records.values():
        for tag, value in record.tags.items():
            tagged[tag][value].add(record.id)
    for tag, parts in sorted(tagged.items()):
        values = sorted(parts)
        if len(parts) <= MOST_TAG_VALUES and len(parts[values[0]]) < len(contest.records):
            rows = [
                [
                    ReportCell(standings.names[system]),
                    *(_part(entry, parts[value]) for value in values),
                ]
                for system, entry in contest.entries.items()
            ]
            header = ["System", *(f"{value} ({len(parts[value]):,})" for value in values)]
            yield ReportTable(f"{contest.name}: accuracy by {tag}", header, rows)


def _part(entry: SystemResult, items: set[str]) -> ReportCell:
    part = entry.on(items)
    return score_cell(part) if part.answers else ABSENT


def confusions(standings: Leaderboard, contest: TaskResults) -> ReportTable:
    labels = contest.benchmark.task.type.labels
    counts = {
        system: Counter((gold, answer.prediction) for answer, gold in entry.marked())
        for system, entry in contest.entries.items()
    }
    silent = any(said is None for each in counts.values() for _, said in each)
    answers: list[str | None] = [*labels, None] if silent else [*labels]
    rows = [
        [ReportCell("" if place else standings.names[system]), ReportCell(gold)]
        + [ReportCell(f"{own[gold, said]:,}", best=said == gold) for said in answers]
        for system, own in counts.items()
        for place, gold in enumerate(labels)
    ]
    header = ["System", "Gold", *(said or "no answer" for said in answers)]
    note = "Each column is an answer. Counts are summed over seeds."
    return ReportTable(f"{contest.name}: confusions", header, rows, note, words=2)


def missed(contest: TaskResults) -> list[str]:
    """The items that no run of any model got right. The majority baseline is no model."""
    models = [entry for entry in contest.rivals if entry.system.kind != "majority"]
    return [id for id in contest.records if models and not any(e.credit[id] for e in models)]


def missed_by_all(contest: TaskResults, is_flores: bool) -> Iterator[ReportTable]:
    # A page that quoted FLORES would put it where crawlers reach.
    texts, rows = () if is_flores else contest.benchmark.task.type.texts, []
    ids = missed(contest)
    for record in (contest.records[id] for id in ids[:MOST_MISSED]):
        whole = (squeeze(str(record.fields.get(text.name, ""))) for text in texts)
        cut = (text[:LONGEST_QUOTE] + "…" * (len(text) > LONGEST_QUOTE) for text in whole if text)
        rows.append(
            [
                ReportCell(record.id),
                ReportCell(str(record.label)),
                ReportCell(" / ".join(cut) or "(FLORES)"),
            ]
        )
    if rows:
        note = f"The first {MOST_MISSED}; --json has all. " * (len(ids) > MOST_MISSED)
        title = f"{contest.name}: the {counted(len(ids))} that every model misses"
        yield ReportTable(title, ["Id", "Gold", "Text"], rows, note + "Some may be mislabelled.", 3)
