"""`redact`."""

from typing import Annotated

import typer

from benchbuild.core.errors import UserError


def redact(
    name: Annotated[str | None, typer.Option("--person", help="A name to erase.")] = None,
    items: Annotated[
        list[str] | None, typer.Option("--item", metavar="ID", help="An item whose text to erase.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
) -> None:
    """Erase a person's name or an item's text, for good."""
    from benchbuild.cli.output import say, say_notes
    from benchbuild.project.folders import Project
    from benchbuild.workflows import redacting

    if bool(name) == bool(items):
        raise UserError("Give either --person NAME or --item ID.")
    project = Project.find()
    erasure = (
        redacting.erase_person(project, name)
        if name
        else redacting.erase_items(project, items or ())
    )
    say(erasure.summary)
    if not yes:
        typer.confirm("It cannot be undone. Go on?", abort=True)
    erasure.carry_out()
    say("Erased.")
    say_notes(
        [
            "If you have published it, old revisions on the Hub still hold it. To remove them: "
            "benchbuild publish OWNER/NAME --squash-history",
            "Export and report again to clear those folders. Git history, source files and packs "
            "that were sent may still hold it.",
        ]
    )
