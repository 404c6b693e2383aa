"""`share` and `person`."""

from typing import Annotated

import typer

from benchbuild.cli.options import TaskName, open_task
from benchbuild.core.plurals import counted


def share(
    task: TaskName,
    among: Annotated[str, typer.Option(metavar="A,B,C", help="The people.")],
    overlap: Annotated[
        float | None,
        typer.Option(help="People for each item: 1.2 doubles one in five. Else as gold needs."),
    ] = None,
    checks: Annotated[int, typer.Option(min=0, help="Gold items to hide in each queue.")] = 0,
    leaver: Annotated[
        str | None, typer.Option("--from", metavar="NAME", help="Hand on what NAME has not done.")
    ] = None,
) -> None:
    """Share the items among people. Their queues and packs follow it."""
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
    from benchbuild.workflows import team

    record = team.describe(Project.find(), name, variety=variety, consent=consent, credit=credit)
    agreed = {True: "given", False: "declined, so their work is not used", None: "not asked"}
    say(f"{record.name}\n  Variety  {record.variety or 'not given'}")
    say(f"  Consent  {agreed[record.consent]}\n  Credit   {record.credit or 'none'}")
