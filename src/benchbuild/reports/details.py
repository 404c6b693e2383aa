"""The tables that `--details` adds for a task of the overview."""

from collections.abc import Container, Iterable, Iterator

from benchbuild.core.plurals import counted
from benchbuild.reports.descriptions import flags
from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.order_tables import lean_tables
from benchbuild.reports.systems import System
from benchbuild.reports.tables import (
    ABSENT,
    ON_A_PART,
    ReportCell,
    ReportTable,
    count_cell,
    p_value,
    rank_cell,
    score_cell,
)
from benchbuild.reports.task_results import SIGNIFICANCE_LEVEL, SystemResult, TaskResults
from benchbuild.scoring.runs import group_by_tag
from benchbuild.text.normalise import squeeze

MOST_MISSED, LONGEST_QUOTE = 50, 200


def details(
    leaderboard: Leaderboard,
    task: TaskResults,
    *,
    secret: bool,
    is_flores: bool,
    private: Container[str],
) -> Iterator[ReportTable]:
    """If the labels are `secret`, the tables that could reveal them are left out."""
    yield ranking(leaderboard, task)
    if len(task.results) > 1:
        yield paired_tests(leaderboard, task)
    if not secret and not task.type.answer_kind.is_forced_choice:  # the summary has those
        yield from by_tag(leaderboard, task)
    if not secret and task.type.is_labelled:
        yield from lean_tables(leaderboard, task)
        yield confusions(leaderboard, task)
        yield from missed_by_all(task, is_flores, private)
        yield from reversed_items(task, is_flores, private)


def ranking(leaderboard: Leaderboard, task: TaskResults) -> ReportTable:
    best = next(iter(task.results.values()))
    metrics = list(dict.fromkeys([best.scorer.metric, *best.scores.metrics]))
    rows = [
        [
            rank_cell(task, system),
            ReportCell(leaderboard.names[system], flags([result])),
            *(score_cell(result, metric) for metric in metrics),
            count_cell(len(result.items)),
            count_cell(len(result.scorer.runs)),
        ]
        for system, result in task.results.items()
    ]
    groups = counted(len(set(task.groups.values())), "group")
    note = f"{counted(len(task.records))} in {groups}. "
    note += "= marks a tie: the system is not significantly worse than the first with its rank."
    header = ["Rank", "System", *map(task.title, metrics), "Items", "Runs"]
    return ReportTable(f"{task.name}: ranking", header, rows, note, text_columns=2)


def paired_tests(leaderboard: Leaderboard, task: TaskResults) -> ReportTable:
    def cell(row: System, column: System) -> ReportCell:
        if row == column:
            return ABSENT
        lead, p = task.tests[row, column]
        differs = p < SIGNIFICANCE_LEVEL
        text = f"{100 * lead:+.1f}{'' if differs else ' ='}"
        wins, loses = task.beats(row, column), task.beats(column, row)
        return ReportCell(text, p_value(p), wins, loses, {"value": lead, "p": p})

    rows = [
        [ReportCell(f"{number}. {leaderboard.names[row]}"), *(cell(row, c) for c in task.results)]
        for number, row in enumerate(task.results, 1)
    ]
    header = ["System", *(str(number) for number in range(1, len(rows) + 1))]
    note = (
        "The row's score minus the column's, in percentage points on the items that both "
        "answered, and p with Holm's correction. = marks a tie."
    )
    return ReportTable(f"{task.name}: paired tests", header, rows, note)


def by_tag(leaderboard: Leaderboard, task: TaskResults) -> Iterator[ReportTable]:
    metric = "accuracy" if task.type.is_labelled else task.type.metrics[0]
    title = metric if metric == "accuracy" else task.title(metric)
    for tag, by_value in group_by_tag(task.records.values()).items():
        parts = [set(ids) for ids in by_value.values()]
        if len(parts[0]) == len(task.records) and not task.type.answer_kind.is_forced_choice:
            continue
        rows = [
            [ReportCell(leaderboard.names[system])]
            + [_part_cell(result.on(part), metric, len(part)) for part in parts]
            for system, result in task.results.items()
        ]
        header = ["System", *(f"{value} ({len(ids):,})" for value, ids in by_value.items())]
        is_partial = any(len(each.items) < len(task.records) for each in task.results.values())
        note = ON_A_PART if is_partial else ""
        yield ReportTable(f"{task.name}: {title} by {tag}", header, rows, note)


def _part_cell(result: SystemResult, metric: str, size: int) -> ReportCell:
    mark = " †" if len(result.items) < size else ""
    return score_cell(result, metric, mark) if result.items else ABSENT


def confusions(leaderboard: Leaderboard, task: TaskResults) -> ReportTable:
    counts = {system: result.labels.confusions for system, result in task.results.items()}
    named = {label for confusions in counts.values() for pair in confusions for label in pair}
    labels = [
        each for each in task.type.labels if each in named or not task.type.has_varying_options
    ]
    answers: list[str | None] = list(labels)
    if any(answer is None for confusions in counts.values() for _, answer in confusions):
        answers.append(None)
    rows = [
        [ReportCell("" if place else leaderboard.names[system]), ReportCell(gold)]
        + [count_cell(confusions[gold, each])._replace(best=each == gold) for each in answers]
        for system, confusions in counts.items()
        for place, gold in enumerate(labels)
    ]
    header = ["System", "Gold", *(answer or "no answer" for answer in answers)]
    note = "Rows are gold labels, and columns are predictions. Counts are summed over seeds."
    return ReportTable(f"{task.name}: confusions", header, rows, note, text_columns=2)


def missed(task: TaskResults) -> list[str]:
    """The items that no run of any model got right, not counting the majority baseline."""
    models = [r.labels.item_accuracy for r in task.ranked if r.system.kind != "majority"]
    return [id for id in task.records if models and not any(accuracy[id] for accuracy in models)]


def missed_by_all(
    task: TaskResults, is_flores: bool, private: Container[str]
) -> Iterator[ReportTable]:
    about, note = "every model misses", "Some may have a wrong gold label."
    return _listed(task, missed(task), about, note, is_flores, private)


def reversed_items(
    task: TaskResults, is_flores: bool, private: Container[str]
) -> Iterator[ReportTable]:
    ids = [record.id for record in task.item_analysis.reversed] if task.item_analysis else []
    about = "good models miss more often than weak ones"
    note = f"To review them: benchbuild check {task.benchmark.task.name} --open discrimination"
    return _listed(task, ids, about, note, is_flores, private)


def _listed(
    task: TaskResults,
    items: Iterable[str],
    about: str,
    note: str,
    is_flores: bool,
    private: Container[str],
) -> Iterator[ReportTable]:
    if not (ids := [id for id in items if id not in private]):
        return
    # FLORES must stay off pages that crawlers can reach.
    fields = () if is_flores else task.type.texts
    rows = []
    for record in (task.records[id] for id in ids[:MOST_MISSED]):
        texts = (squeeze(str(record.fields.get(field.name, ""))) for field in fields)
        quote = " / ".join(_shorten(text) for text in texts if text) or "(FLORES)"
        rows.append([ReportCell(record.id), ReportCell(str(record.label)), ReportCell(quote)])
    if len(ids) > MOST_MISSED:
        note = f"These are the first {MOST_MISSED}. For all, use --json. {note}"
    title = f"{task.name}: the {counted(len(ids))} that {about}"
    yield ReportTable(title, ["Id", "Gold", "Text"], rows, note, text_columns=3)


def _shorten(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…"
