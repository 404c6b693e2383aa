"""`build`."""

from pathlib import Path
from typing import Annotated

import typer

from benchbuild.cli.options import (
    TaskName,
    options_of,
)
from benchbuild.cli.source_options import (
    Credit,
    Domain,
    DryRun,
    Licence,
    Tags,
    say_added,
)


def build(
    command: typer.Context,
    task: TaskName,
    sources: Annotated[
        list[Path] | None, typer.Argument(metavar="SOURCE", help="Files or folders.")
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(help="English SIB-200 or Belebele; for WiC, a corpus.")
    ] = None,
    known: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Text in the language, to learn it.")
    ] = None,
    unlike: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Text in a neighbouring language.")
    ] = None,
    licence: Licence = None,
    credit: Credit = "",
    copyrighted: Annotated[
        bool, typer.Option("--copyrighted", help="Never take two neighbouring sentences.")
    ] = False,
    tags: Tags = None,
    domain: Domain = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Override a build setting of task.toml."),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Make items from dictionaries, text, treebanks, Wikidata or FLORES."""
    from benchbuild.cli.output import progress_bar
    from benchbuild.workflows import building

    with progress_bar() as progress:
        added = building.build(**options_of(command), progress=progress)
    say_added(added)
