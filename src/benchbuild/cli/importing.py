"""`import`."""

from typing import Annotated

import typer

from benchbuild.cli.options import (
    TaskName,
    options_of,
    split_names,
)
from benchbuild.cli.source_options import (
    Credit,
    Domain,
    DryRun,
    Licence,
    Tags,
    say_added,
)


def import_(
    command: typer.Context,
    task: TaskName,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE", help="Files, or a Hub data set's name.")
    ],
    split: Annotated[
        str | None,
        typer.Option(
            help="train, validation, test or none; else as the file says.",
            autocompletion=split_names,
        ),
    ] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=COLUMN", help="A column with an unusual name."),
    ] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="VALUE=LABEL,...", help="What the file's labels mean.")
    ] = None,
    annotators: Annotated[
        str | None,
        typer.Option(metavar="COL,COL", help="Columns that hold a person's labels each."),
    ] = None,
    config: Annotated[str | None, typer.Option(help="The config of a Hub data set.")] = None,
    licence: Licence = None,
    credit: Credit = "",
    tags: Tags = None,
    domain: Domain = None,
    same_file: Annotated[
        bool | None,
        typer.Option(
            "--same-file/--other-file",
            help="Whether it corrects a file of the same name that came from another folder.",
        ),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Bring in labelled or unlabelled items from tables or the Hub."""
    from benchbuild.workflows.importing import import_files

    say_added(import_files(**options_of(command)))
