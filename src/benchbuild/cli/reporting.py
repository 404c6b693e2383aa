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
from benchbuild.core.errors import UserError

Form = Literal["markdown", "csv", "figures", "latex", "html"]
Withhold = Annotated[
    bool | None,
    typer.Option(
        "--withhold-test-labels/--give-test-labels",
        help="Once withheld, they stay so until you give them in public.",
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
    methods: Annotated[
        bool,
        typer.Option("--methods", help="Write a paper's data section, in Markdown or LaTeX."),
    ] = False,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="With --methods: name nobody, for blind review.")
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

    if methods:
        if details or as_json or split != "test":
            raise UserError("--methods does not go with --details, --json or --split.")
        _methods(tasks or [], form, output, anonymous=anonymous, withhold=withhold)
        return
    if anonymous:
        raise UserError("--anonymous goes only with --methods.")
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


def _methods(
    tasks: list[str],
    form: str | None,
    output: Path | None,
    *,
    anonymous: bool,
    withhold: bool | None,
) -> None:
    from benchbuild.cli.output import say, say_notes
    from benchbuild.project.folders import Project
    from benchbuild.release.methods import FORMATS
    from benchbuild.workflows.methods import methods, write_methods
    from benchbuild.workflows.reporting import writer_of

    write = writer_of(FORMATS, form or "markdown")
    made = methods(Project.find(), tasks, anonymous=anonymous, withhold=withhold)
    if output:
        for path in write_methods(made, output, form):
            say(f"Wrote {path}")
    else:
        sys.stdout.write(write(made))
    notes = list(made.notes)
    if unanswered := sum(not answer for _, answer in made.checklist):
        notes.append(
            f"Questions of the ACL checklist that are left for you to answer: {unanswered}."
        )
    say_notes(notes, error=not output)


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
