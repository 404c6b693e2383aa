"""`redact`."""

from typing import Annotated

import typer


def redact(
    name: Annotated[str | None, typer.Option("--person", help="A name to erase.")] = None,
    items: Annotated[
        list[str] | None, typer.Option("--item", metavar="ID", help="An item whose text to erase.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask for confirmation.")] = False,
) -> None:
    """Erase a person's name or an item's text, for good."""
    from benchbuild.cli.output import say, say_notes
    from benchbuild.workflows import redacting

    erasure = redacting.redact(person=name, items=items, dry_run=True)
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
