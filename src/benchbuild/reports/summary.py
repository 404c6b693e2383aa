"""The tables that open the report: every system's scores, and the main comparisons."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from benchbuild.core.plurals import counted
from benchbuild.reports.descriptions import flags
from benchbuild.reports.details import by_tag
from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.systems import System
from benchbuild.reports.tables import (
    ABSENT,
    ON_A_PART,
    ReportCell,
    ReportTable,
    count_cell,
    estimate_cell,
    p_cell,
    rank_cell,
    score_cell,
)
from benchbuild.reports.task_results import SIGNIFICANCE_LEVEL, SystemResult, TaskResults
from benchbuild.scoring.significance import FEWEST_GROUPS

_TEST_COLUMNS = ("Difference", "p", "Verdict")
_PROMPT_ADDITIONS = ("shots", "pairs", "glosses", "text")  # settings that add to a plain prompt
_INTERVALS = f"95% intervals resampled by group, or by item with under {FEWEST_GROUPS} groups"
_LEGEND = {
    "*": "* marks the best system, apart from people.",
    "=": "= marks systems that tie for best "
    f"(paired test, Holm's correction, {SIGNIFICANCE_LEVEL:.0%}).",
    "±": "± is the standard deviation over seeds.",
    "†": ON_A_PART,
}


def summary_tables(leaderboard: Leaderboard) -> Iterator[ReportTable]:
    if leaderboard.main_tasks:
        yield _overview(leaderboard)
    for task in leaderboard.main_tasks:
        if task.human and task.ranked:
            yield _against_people(leaderboard, task, task.human)
    for original, variant in leaderboard.variants:
        yield _paired(leaderboard, original, variant, "orthographies")
    for original, translation in leaderboard.translations:
        yield _paired(leaderboard, original, translation, "languages")
    for task in leaderboard.main_tasks:
        yield from _in_context_methods(leaderboard, task)
        if task.type.answer_kind.is_forced_choice:  # its tags tell no answer
            yield from by_tag(leaderboard, task)
    for task in leaderboard.other_tasks:
        yield _corpus_scores(leaderboard, task)


def _overview(leaderboard: Leaderboard) -> ReportTable:
    """A row for each system, and a column for each metric of each main task."""
    columns = [(task, metric) for task in leaderboard.main_tasks for metric in task.type.metrics]
    only_accuracy = all(metric == "accuracy" for _, metric in columns)
    header = [
        task.name if task.type.metrics == ("accuracy",) else f"{task.name} {task.title(metric)}"
        for task, metric in columns
    ]
    rows = [
        [ReportCell(leaderboard.names[system], flags(leaderboard.results(system)))]
        + [_overview_cell(task, system, metric) for task, metric in columns]
        for system in leaderboard.systems
    ]
    has_several = len(leaderboard.averaged) > 1
    means = list(map(leaderboard.mean, leaderboard.systems)) if has_several else []
    if any(means):
        header.insert(0, "Mean")
        for row, mean in zip(rows, means, strict=True):
            row.insert(1, estimate_cell(*mean) if mean else ABSENT)
    shown = "".join(cell.text for row in rows for cell in row[1:])
    note = [f"In percent, with {_INTERVALS}."]
    note += [meaning for sign, meaning in _LEGEND.items() if sign in shown]
    if not all(means):
        which = "Those without one come last," if leaderboard.is_sorted_by_mean else "Systems are"
        note.append(
            f"A mean needs every task. {which} in order of their distance from the best score, "
            "on the tasks that they took."
        )
    if not only_accuracy:
        note.append("The best system and the mean are based on each task's first column.")
    title = f"{'Accuracy' if only_accuracy else 'Scores'} on {leaderboard.split}"
    return ReportTable(title, ["System", *header], rows, " ".join(note))


def _overview_cell(task: TaskResults, system: System, metric: str) -> ReportCell:
    if not (result := task.results.get(system)):
        return ABSENT
    if not task.is_complete(result):
        return score_cell(result, metric, " †")
    if metric == result.scorer.metric and len(task.ranks) > 1 and task.ranks.get(system) == 1:
        return score_cell(result, metric, " =" if task.is_tied(system) else " *", best=True)
    return score_cell(result, metric)


def _test_cells(
    lead: float, p: float, ahead: str = "better", behind: str = "worse"
) -> list[ReportCell]:
    verdict = ahead if lead > 0 else behind
    if p >= SIGNIFICANCE_LEVEL:
        verdict = "tie"
    difference = ReportCell(f"{100 * lead:+.1f}", figures={"value": lead})
    return [difference, p_cell(p), ReportCell(verdict)]


def _against_people(
    leaderboard: Leaderboard, task: TaskResults, human: SystemResult
) -> ReportTable:
    rows = [[ReportCell("Human"), score_cell(human), ABSENT, ABSENT, ABSENT]]
    on_sample = (result.on(human.items) for result in task.ranked)
    for result in sorted(on_sample, key=lambda result: -result.score):
        test = _test_cells(*task.tests[result.system, human.system], "above", "below")
        rows.append([ReportCell(leaderboard.names[result.system]), score_cell(result), *test])
    title = f"{task.name}: on the {counted(len(human.items))} that people answered"
    people = human.runs[0].details.get("people")
    note = f"One person answered each item. People who answered: {people}." if people else ""
    note = f"{note} p has Holm's correction for all pairs of systems in the task.".lstrip()
    return ReportTable(title, ["System", leaderboard.metric_name(task), *_TEST_COLUMNS], rows, note)


def _paired(
    leaderboard: Leaderboard, original: TaskResults, variant: TaskResults, two: str
) -> ReportTable:
    def regrouped(result: SystemResult) -> SystemResult:
        return replace(result, scorer=replace(result.scorer, grouped_as=original.benchmark))

    pairs = [
        (regrouped(converted.on(result.items)), result.on(converted.items))
        for system, result in original.results.items()
        if (converted := variant.results.get(system)) and converted.items & result.items
    ]
    rows = [
        [
            ReportCell(leaderboard.names[result.system]),
            score_cell(result),
            score_cell(converted),
            *_test_cells(*test),
            count_cell(len(result.items)),
        ]
        for (converted, result), test in zip(pairs, original.compare_all(pairs), strict=True)
    ]
    note = f"{leaderboard.metric_name(original)} on the same items."
    if not rows:
        note = "No system has been run on both yet."
    header = ["System", original.name, variant.name, *_TEST_COLUMNS, "Items"]
    return ReportTable(f"{original.name} in two {two}", header, rows, note)


def _in_context_methods(leaderboard: Leaderboard, task: TaskResults) -> Iterator[ReportTable]:
    """A table for each LLM that was run with both a plain prompt and an in-context method."""

    def cells(result: SystemResult) -> list[ReportCell]:
        name = leaderboard.names[result.system]
        if any("chosen_among" in run.details for run in result.runs):
            name += ", chosen on validation"
        return [ReportCell(name), score_cell(result), count_cell(len(result.items))]

    title = f"{task.name}: in-context methods against the plain prompt"
    header = ["System", leaderboard.metric_name(task), "Items", *_TEST_COLUMNS]
    note = (
        "Each row is tested against the first, on the items that both answered (Holm's correction)."
    )
    by_model = defaultdict(list)
    for result in task.results.values():
        if result.runs[0].baseline == "llm":
            by_model[result.system.model].append(result)
    for results in by_model.values():
        plain = max(filter(_is_plain, results), key=lambda result: len(result.items), default=None)
        has_method = any("context_seconds" in result.runs[0].details for result in results)
        if plain and has_method and len(results) > 1:
            pairs = [(result, plain) for result in results if result is not plain]
            rows = [[*cells(plain), ABSENT, ABSENT, ABSENT]]
            for (result, _), test in zip(pairs, task.compare_all(pairs), strict=True):
                rows.append(cells(result) + _test_cells(*test))
            yield ReportTable(title, header, rows, note)


def _is_plain(result: SystemResult) -> bool:
    settings = result.runs[0].settings
    return settings.get("method", "zs") == "zs" and not any(map(settings.get, _PROMPT_ADDITIONS))


def _corpus_scores(leaderboard: Leaderboard, task: TaskResults) -> ReportTable:
    """The table of a task that is not in the overview, such as translation."""
    metrics = next(iter(task.results.values())).scorer.metrics
    best, rows = next(iter(task.ranked), None), []
    for system, result in task.results.items():
        row = [rank_cell(task, system), ReportCell(leaderboard.names[system], flags([result]))]
        for name in task.type.metrics:
            value, ends = result.scores.metrics[name], result.scores.intervals[name]
            row.append(estimate_cell(value, *ends, metrics[name].text))
        if best and best is not result:
            row.append(p_cell(task.tests[system, best.system][1]))
        else:
            row.append(ABSENT)
        rows.append([*row, count_cell(len(result.items))])
    signatures = {
        f"{metrics[name].title}: {signature}."
        for result in task.results.values()
        for name, signature in result.runs[0].details.get("sacrebleu", {}).items()
    }
    first = metrics[task.type.metrics[0]]
    note = [f"{'Higher' if first.sign > 0 else 'Lower'} is better. With {_INTERVALS}."]
    if best and len(rows) > 1:
        note.append(
            f"p compares {first.title} with the best system's "
            "(paired bootstrap, Holm's correction)."
        )
    note += sorted(signatures)
    header = ["Rank", "System", *(metrics[name].title for name in task.type.metrics), "p", "Items"]
    title = f"{task.name} on {leaderboard.split}"
    return ReportTable(title, header, rows, " ".join(note), text_columns=2)
