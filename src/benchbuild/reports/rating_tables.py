"""The tables of a task whose replies have been rated."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product

from benchbuild.curate.rating.cases import PREFERENCE, SCALES
from benchbuild.curate.rating.opinions import RaterAgreement
from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.rating_statistics import Estimate
from benchbuild.reports.ratings import RatedTask, RaterGroup
from benchbuild.reports.systems import System
from benchbuild.reports.tables import (
    ABSENT,
    ReportCell,
    ReportTable,
    count_cell,
    estimate_cell,
    p_cell,
)
from benchbuild.reports.task_results import SIGNIFICANCE_LEVEL
from benchbuild.scoring.runs import MOST_TAG_VALUES

_ASPECTS = [question.aspect for question in SCALES]


def rated_tables(leaderboard: Leaderboard) -> Iterator[ReportTable]:
    for rated in leaderboard.rated:
        if rated.unrated:
            rows = _counts(rated, rated.unrated)
            yield ReportTable(f"{rated.name}: not yet rated by people", ["System", "Prompts"], rows)
        for raters in rated.rater_groups:
            tables = (_means(rated, raters), _pairwise(rated, raters), _agreement(rated, raters))
            yield from (table for table in tables if table.rows)
        if rated.flagged:
            rows = _counts(rated, rated.flagged)
            title = f"{rated.name}: replies flagged as naming their author"
            note = "Raters could tell who wrote these replies. The ratings still count."
            yield ReportTable(title, ["System", "Replies"], rows, note)


def _counts(rated: RatedTask, counts: Mapping[System, int]) -> list[list[ReportCell]]:
    return [[ReportCell(rated.names[system]), count_cell(n)] for system, n in counts.items()]


def _title(rated: RatedTask, raters: RaterGroup, what: str) -> str:
    who = f"model-labelled by {rated.judge_name(raters.judge)}" if raters.judge else "by people"
    return f"{rated.name}: {what}, {who}"


def _means(rated: RatedTask, raters: RaterGroup) -> ReportTable:
    columns = [raters.opinions.means(aspect) for aspect in _ASPECTS]
    main = columns[1] | columns[0]
    rows = [
        [
            ReportCell(rated.names[system]),
            *(_mean(column.get(system)) for column in columns),
            count_cell(mean.items),
            count_cell(mean.ratings),
        ]
        for system, mean in sorted(main.items(), key=lambda each: (-each[1].value, each[0]))
    ]
    header = ["System", *map(str.capitalize, _ASPECTS), "Prompts", "Ratings"]
    note = "Means over prompts, from 1 to 5, with 95% intervals. " + _who(rated, raters)
    return ReportTable(_title(rated, raters, "ratings"), header, rows, note)


def _mean(mean: Estimate | None) -> ReportCell:
    return estimate_cell(mean.value, mean.low, mean.high, "{:.2f}".format) if mean else ABSENT


def _pairwise(rated: RatedTask, raters: RaterGroup) -> ReportTable:
    rows = [
        [
            *(ReportCell(rated.names[system]) for system in (pair.first, pair.second)),
            estimate_cell(pair.rate.value, pair.rate.low, pair.rate.high)._replace(
                best=pair.p < SIGNIFICANCE_LEVEL and pair.rate.value > 0.5,
                worse=pair.p < SIGNIFICANCE_LEVEL and pair.rate.value < 0.5,
            ),
            p_cell(pair.p),
            ReportCell(
                f"{pair.wins:,} / {pair.ties:,} / {pair.losses:,}",
                figures={"wins": pair.wins, "ties": pair.ties, "losses": pair.losses},
            ),
        ]
        for pair in raters.opinions.pairwise
    ]
    note = [
        "Win rates are in percent, with 95% intervals. A tie counts as half a win.",
        "p tests whether the win rate differs from 50 (paired test, Holm's correction).",
        "Identical replies are not compared.",
        _who(rated, raters),
    ]
    if raters.judge:
        note.append("It saw each pair in both orders.")
        note.append(f"The {raters.changed:,} verdicts that changed with the order count as ties.")
    header = ["System", "Against", "Win rate", "p", "Won / tied / lost"]
    return ReportTable(
        _title(rated, raters, "the better of two"), header, rows, " ".join(note), text_columns=2
    )


def _who(rated: RatedTask, raters: RaterGroup) -> str:
    if not raters.judge:
        return f"People who rated: {raters.people:,}."
    note = "The judge is an LLM, not a speaker."
    if any(reply.model == raters.judge.model for reply in rated.replies):
        note += " It also judged its own replies."
    return note


def _agreement(rated: RatedTask, raters: RaterGroup) -> ReportTable:
    rows = []
    for aspect, agreement in raters.agreement.items():
        missing, asked = raters.unanswered(aspect)
        if asked:
            counts = map(count_cell, (asked, missing, agreement.cases))
            rows.append([ReportCell(aspect.capitalize()), _alpha(agreement), *counts])
    unanswered, among = ("Cannot judge", "people's first answers")
    if raters.judge:
        unanswered, among = ("Unreadable", "the judge and one person for each case")
    note = (
        f"Krippendorff's alpha between {among}: ordinal for ratings, and nominal for "
        f'{PREFERENCE.aspect}. Answers under "{unanswered}" are left out of every figure.'
    )
    header = ["Question", "Alpha", "Answers", unanswered, "Cases shared"]
    return ReportTable(_title(rated, raters, "agreement"), header, rows, note)


def _alpha(agreement: RaterAgreement) -> ReportCell:
    if agreement.alpha is None or not agreement.interval:
        return ABSENT
    return estimate_cell(agreement.alpha, *agreement.interval, "{:.2f}".format)


def rated_details(rated: RatedTask) -> Iterator[ReportTable]:
    """People's means by each tag, and by the number of turns."""
    tagged: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for reply in rated.replies:
        tags = rated.records[reply.item].tags | {"turns": str(len(reply.turns))}
        for tag, value in tags.items():
            tagged[tag][value].add(reply.item)
    useful = {tag: parts for tag, parts in tagged.items() if 1 < len(parts) <= MOST_TAG_VALUES}
    for raters in (each for each in rated.rater_groups if not each.judge):
        for (tag, parts), aspect in product(sorted(useful.items()), _ASPECTS):
            columns = {
                value: raters.opinions.on(parts[value]).means(aspect) for value in sorted(parts)
            }
            rows = [
                [ReportCell(name), *(_mean(column.get(system)) for column in columns.values())]
                for system, name in rated.names.items()
                if any(system in column for column in columns.values())
            ]
            if rows:
                yield ReportTable(f"{rated.name}: {aspect} by {tag}", ["System", *columns], rows)
