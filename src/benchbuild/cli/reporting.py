"""`report` and `score`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from benchbuild.cli.options import (
    AnyTasks,
    AsJson,
    ScoredSplit,
    TaskName,
    options_of,
)

Form = Literal["markdown", "csv", "latex", "html"]
Withhold = Annotated[
    bool | None,
    typer.Option(
        "--withhold-test-labels/--give-test-labels",
        help="Once withheld, they stay so until you give them.",
    ),
]


def report(
    tasks: AnyTasks = None,
    form: Annotated[Form | None, typer.Option("--format", help="Print or write it so.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A .md, .csv, .tex or .html file, or a folder for all."
        ),
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add paired tests, tags, confusions and missed items.")
    ] = False,
    split: ScoredSplit = "test",
    withhold: Withhold = None,
    as_json: AsJson = False,
) -> None:
    """Compare all runs, in a table for a paper or on a leaderboard page."""
    from benchbuild.cli.output import say, say_json, say_next, say_notes
    from benchbuild.cli.render.tables import say_report_table
    from benchbuild.project.folders import Project
    from benchbuild.reports.formats import FORMATS, as_data
    from benchbuild.workflows import reporting

    made = reporting.report(Project.find(), tasks or (), split, detailed=details, withhold=withhold)
    written = reporting.write_report(made, output, form) if output else []
    for path in written:
        say(f"Wrote {path}", error=as_json)
    if as_json:
        say_json([as_data(made)])
    elif form and not output:
        sys.stdout.write(FORMATS[form][0](made))
    elif not output:
        for table in made.tables:
            say_report_table(table)
    say_notes(made.leaderboard.notes, error=bool(as_json or form))
    if any(path.suffix == ".html" for path in written) and (unsized := made.leaderboard.unsized):
        remedy = "To plot them, give their sizes under [sizes] in benchbuild.toml."
        say_notes([f"No size is known for {', '.join(unsized)}. {remedy}"], error=as_json)
    if not (as_json or form or output):
        say_next("benchbuild report -o report")


def score(
    command: typer.Context,
    task: TaskName,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table of id and prediction.")],
    model: Annotated[str | None, typer.Option(help="Its name in reports and the card.")] = None,
    kind: Annotated[
        Literal["encoder", "llm", "other"] | None,
        typer.Option(help="Its group in the report; by default, that of its other runs."),
    ] = None,
    parameters: Annotated[str | None, typer.Option(metavar="SIZE", help="Such as 7B.")] = None,
    seed: Annotated[int | None, typer.Option(help="Tells apart the runs of one model.")] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="VALUE=LABEL,...", help="What the file's values mean.")
    ] = None,
    split: ScoredSplit = "test",
    as_json: AsJson = False,
) -> None:
    """Score predictions that were made elsewhere. They join the report."""
    from benchbuild.cli.render.runs import say_run
    from benchbuild.workflows import reporting

    say_run(reporting.score(**options_of(command)), as_json)
