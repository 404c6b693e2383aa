"""`pack` and `merge`: work that is done offline."""

from pathlib import Path
from typing import Annotated

import typer

from benchbuild.cli.labelling import Only
from benchbuild.cli.options import Models, Pairs, TaskName, open_task
from benchbuild.core.errors import UserError
from benchbuild.core.plurals import counted


def pack(
    task: TaskName,
    person: Annotated[str, typer.Option("--for", metavar="NAME", help="Who will fill it in.")],
    path: Annotated[Path, typer.Option("-o", "--output", help="FILE.html or FILE.xlsx.")],
    limit: Annotated[int | None, typer.Option(min=0, help="At most this many items.")] = None,
    only: Only = None,
    blanks: Annotated[int, typer.Option(min=0, max=10_000, help="Forms for new items.")] = 0,
    rate: Annotated[bool, typer.Option("--rate", help="Models' replies, to rate.")] = False,
    pairs: Pairs = False,
    models: Models = None,
) -> None:
    """Write a page or a spreadsheet for someone to fill in offline."""
    from benchbuild.cli.output import say, say_next
    from benchbuild.workflows import packing

    if rate or pairs or models:
        if only or blanks:
            raise UserError("--only and --blanks are for items, and not for replies to rate.")
        made = packing.pack_replies(
            open_task(task), person, path, limit=limit, pairs=pairs, models=models or ()
        )
        held = counted(len(made.sections[0].cases), "pair" if pairs else "conversation")
    else:
        made = packing.pack(open_task(task), person, path, limit=limit, only=only, blanks=blanks)
        drafts = sum(record.item.draft for record in made.sections[0].items)
        held = f"{counted(len(made.sections[0].items) - drafts)}, {counted(drafts, 'draft')}"
    say(f"Wrote {path} for {made.person}: {held}.")
    say_next("send it to them; when their answers come back: benchbuild merge FILE")


def merge(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE", help="Saved answers, pasted text or sheets.")
    ],
) -> None:
    """Take in the answers from packs. Merging a file again adds nothing."""
    from benchbuild.cli.output import complain, say, say_counts, say_next, say_notes, text
    from benchbuild.project.folders import Project
    from benchbuild.workflows import merging

    results = merging.merge(Project.find(), paths)
    for merged in results:
        if merged.people:
            say(text(merged.file, "bold"), f", from {', '.join(sorted(merged.people))}")
            say_counts("Answers", merged.answers)
            say_notes(merged.notes if merged.answers else [*merged.notes, "It holds no answers."])
    if faults := [fault for merged in results for fault in merged.faults]:
        closing = "All else was merged." if any(merged.answers for merged in results) else ""
        complain(UserError.listing(list(dict.fromkeys(faults)), closing))
        raise typer.Exit(1)
    say_next("benchbuild status")
