"""The commands that manage a team: `plan`, `share`, `person` and `redact`."""

from typing import TYPE_CHECKING, Annotated

import typer

from benchbuild.cli.options import AnyTask, AsJson, TaskName, open_task
from benchbuild.core.plurals import counted

if TYPE_CHECKING:
    from benchbuild.workflows.planning import Forecast


def plan(
    task: AnyTask = None,
    accuracy: Annotated[
        float, typer.Option(min=0, max=1, help="That you expect of models.")
    ] = 0.75,
    as_json: AsJson = False,
) -> None:
    """Show the hours left, and how precise a test set of each size is."""
    from benchbuild.cli.output import say_json
    from benchbuild.workflows.planning import forecast

    forecasts = forecast([open_task(task)] if task else None, accuracy)
    if as_json:
        say_json([forecasts[0] if task else forecasts])
        return
    for each in forecasts:
        _say_forecast(each)


def _say_forecast(forecast: "Forecast") -> None:
    from benchbuild.cli.output import say, say_notes, text

    say(text(forecast.task, "bold"))
    left = counted(forecast.judgements, "judgement"), counted(forecast.drafts, "draft")
    say(f"  Left     {', '.join(left)} to write")
    paces = {"a judgement": forecast.seconds, "a draft": forecast.writing_seconds}
    timed = [f"{seconds:.1f} s {what}" for what, seconds in paces.items() if seconds]
    say(f"  So far   {', '.join([*timed, f'{forecast.rejection_rate:.0%} rejected'])}")
    rates, stated = forecast.rates, []
    if not forecast.seconds:
        stated.append(f"{rates.judgement:.0f} s a judgement")
    if not forecast.writing_seconds:
        stated += [f"{rates.edit:.0f} s an edit", f"{rates.text:.0f} s a written text"]
    say(f"  Hours    {forecast.hours:.1f}")
    if stated:
        say(f"  Assumed  {', '.join(stated)}, until your team has been timed")
    if (rejected := forecast.assumed_rejection_rate) is not None:
        basis = ", as measured for such sources," if rejected else ""
        say(f"  Assumed  {rejected:.0%} rejected{basis} until your team has judged more")
    if forecast.items_lacking:
        lacking = counted(forecast.items_lacking, "more item")
        if 0 < forecast.candidates_lacking < forecast.items_lacking:
            lacking += f", which is {counted(forecast.candidates_lacking, 'pair')}"
        say_notes([f"  The sizes in task.toml need {lacking}. The hours include them."])
    if forecast.margins:
        say(f"  The 95% interval of a model that scores {forecast.accuracy:.0%}:")
    for size, margin in forecast.margins.items():
        say(f"  {counted(size, 'test item'):>18}  ±{100 * margin:.1f} points")


def share(
    task: TaskName,
    among: Annotated[str, typer.Option(metavar="A,B,C", help="The people.")],
    overlap: Annotated[
        float | None,
        typer.Option(
            help="People for each item: with 1.2, one item in five gets two. "
            "By default, as many as gold needs."
        ),
    ] = None,
    checks: Annotated[int, typer.Option(min=0, help="Gold items to hide in each queue.")] = 0,
    leaver: Annotated[
        str | None, typer.Option("--from", metavar="NAME", help="Share out what NAME has not done.")
    ] = None,
) -> None:
    """Assign the items to people, for their screens and packs."""
    from benchbuild.cli.output import say, say_next, say_notes, say_table
    from benchbuild.workflows import team

    opened = open_task(task)
    shared = team.share(opened, among, overlap=overlap, checks=checks, taking_from=leaver)
    say(f"Gave out {counted(shared.given)}.")
    people = sorted(shared.owed | shared.checks)
    say_table(["", "To do", "Checks"], [[p, shared.owed[p], shared.checks[p]] for p in people])
    say_notes(shared.notes)
    say_next(f"benchbuild pack {opened.name} --for NAME -o FILE.html")


def person(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As they give it after --as.")],
    variety: Annotated[str | None, typer.Option(help="Their variety of the language.")] = None,
    consent: Annotated[
        bool | None, typer.Option(help="Whether their work may be published under the licence.")
    ] = None,
    credit: Annotated[
        str | None, typer.Option(help='The name to publish, or "" for no credit.')
    ] = None,
) -> None:
    """Show or change a person's record."""
    from benchbuild.cli.output import say
    from benchbuild.project.folders import Project
    from benchbuild.server.links import Links
    from benchbuild.workflows import team

    project = Project.find()
    record = team.describe(project, name, variety=variety, consent=consent, credit=credit)
    agreed = {True: "given", False: "declined, so their work is not used", None: "not asked"}
    say(f"{record.name}\n  Variety  {record.variety or 'not given'}")
    say(f"  Consent  {agreed[record.consent]}\n  Credit   {record.credit or 'none'}")
    if consent is False:
        linked = Links(project.root).read().links
        if note := team.unknown_name_note(project, record.name, linked):
            say(note)


def redact(
    name: Annotated[str | None, typer.Option("--person", help="A name to erase.")] = None,
    items: Annotated[
        list[str] | None, typer.Option("--item", metavar="ID", help="An item whose text to erase.")
    ] = None,
    only_these: Annotated[
        bool, typer.Option("--only-these", help="Leave other items that share a text with them.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
) -> None:
    """Erase a person's name or an item's text, permanently."""
    from benchbuild.cli.output import say, say_notes
    from benchbuild.workflows import redacting

    erasure = redacting.redact(person=name, items=items, only_these=only_these, dry_run=True)
    say(erasure.summary)
    if not yes:
        typer.confirm("It cannot be undone. Go on?", abort=True)
    erasure.carry_out()
    say("Erased.")
    say_notes(
        [
            "If you have published it, old revisions on the Hub still hold it. To remove them: "
            "benchbuild publish OWNER/NAME --squash-history",
            "Export again to clear those folders, and delete your earlier reports. Git history, "
            "source files and packs that were sent may still hold it.",
        ]
    )
