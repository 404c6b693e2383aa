"""The tables of a task whose replies have been rated."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from benchbuild.curate.rating.agreement import RaterAgreement
from benchbuild.curate.rating.cases import PREFERENCE, SCALES
from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.local_names import model_name
from benchbuild.reports.rating_statistics import Estimate
from benchbuild.reports.ratings import Panel, Rated
from benchbuild.reports.tables import ABSENT, ReportCell, ReportTable, interval, p_value, points
from benchbuild.reports.task_results import LEVEL
from benchbuild.scoring.runs import MOST_TAG_VALUES

_MARKS = [question.aspect for question in SCALES]


def rated_tables(standings: Leaderboard) -> Iterator[ReportTable]:
    for rated in standings.rated:
        if rated.unrated:
            rows = [
                [ReportCell(rated.names[s]), ReportCell(f"{n:,}")] for s, n in rated.unrated.items()
            ]
            yield ReportTable(f"{rated.name}: not yet rated by people", ["System", "Prompts"], rows)
        for panel in rated.panels:
            made = (_means(rated, panel), _duels(rated, panel), _agreement(rated, panel))
            yield from (table for table in made if table.rows)
        if rated.flagged:
            rows = [
                [ReportCell(rated.names[s]), ReportCell(f"{n:,}")] for s, n in rated.flagged.items()
            ]
            title = f"{rated.name}: replies flagged as naming their author"
            note = "Raters could tell who wrote these. Their ratings are counted."
            yield ReportTable(title, ["System", "Replies"], rows, note)


def _title(rated: Rated, panel: Panel, what: str) -> str:
    who = f"model-labelled by {model_name(panel.judge.model)}" if panel.judge else "by people"
    return f"{rated.name}: {what}, {who}"


def _means(rated: Rated, panel: Panel) -> ReportTable:
    columns = [panel.opinions.means(aspect) for aspect in _MARKS]
    main = columns[1] | columns[0]
    rows = [
        [
            ReportCell(rated.names[system]),
            ReportCell(f"{mean.items:,}"),
            ReportCell(f"{mean.ratings:,}"),
        ]
        + [_mean(column.get(system)) for column in columns]
        for system, mean in sorted(main.items(), key=lambda each: (-each[1].value, each[0]))
    ]
    header = ["System", "Prompts", "Ratings", *map(str.capitalize, _MARKS)]
    note = "Means over prompts, from 1 to 5, with 95% intervals. " + _who(rated, panel)
    return ReportTable(_title(rated, panel, "ratings"), header, rows, note)


def _mean(mean: Estimate | None) -> ReportCell:
    return ReportCell(f"{mean.value:.2f}", f"[{mean.low:.2f}, {mean.high:.2f}]") if mean else ABSENT


def _duels(rated: Rated, panel: Panel) -> ReportTable:
    rows = [
        [
            *(ReportCell(rated.names[system]) for system in (duel.first, duel.second)),
            ReportCell(f"{duel.wins:,} / {duel.ties:,} / {duel.losses:,}"),
            ReportCell(
                points(duel.rate.value), interval(duel.rate.low, duel.rate.high), duel.p < LEVEL
            ),
            ReportCell(p_value(duel.p)),
        ]
        for duel in panel.opinions.duels
    ]
    note = [
        "In percent over prompts, with a tie as half a win, and 95% intervals.",
        "p is from a paired test against 50, with Holm's correction.",
        "Equal replies are not compared.",
        _who(rated, panel),
    ]
    if panel.judge:
        note.append(f"It saw both orders, and {panel.changed:,} verdicts that changed are ties.")
    header = ["System", "Against", "Won / tied / lost", "Win rate", "p"]
    return ReportTable(
        _title(rated, panel, "the better of two"), header, rows, " ".join(note), words=2
    )


def _who(rated: Rated, panel: Panel) -> str:
    if not panel.judge:
        return f"People who rated: {panel.people:,}."
    own = any(system.model == panel.judge.model for system in rated.names)
    return "The judge is an LLM, and no speaker." + " It is among those judged." * own


def _agreement(rated: Rated, panel: Panel) -> ReportTable:
    rows = [
        [
            ReportCell(aspect.capitalize()),
            ReportCell(f"{asked:,}"),
            ReportCell(f"{unanswered:,}"),
            *_alpha(concord),
        ]
        for aspect, concord in panel.agreement.items()
        for unanswered, asked in [panel.unanswered(aspect)]
        if asked
    ]
    unanswered, among = ("Cannot judge", "people's first answers")
    if panel.judge:
        unanswered, among = ("Unreadable", "the judge and one person for each case")
    note = (
        f"Krippendorff's alpha between {among}: ordinal for ratings, and nominal for "
        f'{PREFERENCE.aspect}. What stands under "{unanswered}" is left out of every figure.'
    )
    header = ["Question", "Answers", unanswered, "Cases shared", "Alpha"]
    return ReportTable(_title(rated, panel, "agreement"), header, rows, note)


def _alpha(concord: RaterAgreement) -> list[ReportCell]:
    if concord.alpha is None or not concord.interval:
        return [ReportCell(f"{concord.cases:,}"), ABSENT]
    aside = "[{:.2f}, {:.2f}]".format(*concord.interval)
    return [ReportCell(f"{concord.cases:,}"), ReportCell(f"{concord.alpha:.2f}", aside)]


def rated_details(rated: Rated) -> Iterator[ReportTable]:
    """People's means by each tag, and by the number of turns."""
    tagged: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for reply in rated.replies:
        for tag, value in (
            rated.records[reply.item].tags | {"turns": str(len(reply.turns))}
        ).items():
            tagged[tag][value].add(reply.item)
    useful = {tag: parts for tag, parts in tagged.items() if 1 < len(parts) <= MOST_TAG_VALUES}
    for panel in (each for each in rated.panels if not each.judge):
        for (tag, parts), aspect in product(sorted(useful.items()), _MARKS):
            columns = {
                value: panel.opinions.on(parts[value]).means(aspect) for value in sorted(parts)
            }
            rows = [
                [ReportCell(name), *(_mean(column.get(system)) for column in columns.values())]
                for system, name in rated.names.items()
                if any(system in column for column in columns.values())
            ]
            if rows:
                yield ReportTable(f"{rated.name}: {aspect} by {tag}", ["System", *columns], rows)
