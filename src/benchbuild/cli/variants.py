"""`variant`."""

from pathlib import Path
from typing import Annotated

import typer

from benchbuild.cli.options import (
    TaskName,
)
from benchbuild.core.plurals import count_phrase, counted


def variant(
    task: TaskName,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Of the new task: wic_latin.")],
    table: Annotated[Path | None, typer.Option(help="Rules, in columns from and to.")] = None,
    command: Annotated[str | None, typer.Option(help="A program that converts lines.")] = None,
) -> None:
    """Derive a task in another orthography. It keeps the ids, labels and splits."""
    from benchbuild.cli.output import say, say_next, say_notes
    from benchbuild.curate.ledger import Ledger
    from benchbuild.workflows import variants
    from benchbuild.workflows.status import next_command

    made = variants.variant(task, name, table=table, command=command)
    were = "was" if made.updated == 1 else "were"
    say(f"{made.task.name} has {counted(made.items)}; {made.updated:,} {were} updated now.")
    if made.unchanged:
        say_notes([f"{count_phrase(made.unchanged, 'items are')} spelt as in the original."])
    if made.left_over:
        say_notes([f"These letters were not converted: {' '.join(made.left_over)}"])
    say_next(next_command(Ledger(made.task)))
