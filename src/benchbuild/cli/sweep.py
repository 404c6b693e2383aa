"""`sweep`."""

from collections import Counter, defaultdict
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from benchbuild.cli.options import AsJson
from benchbuild.core.errors import UserError

if TYPE_CHECKING:
    from benchbuild.workflows.sweep.cells import Cell
    from benchbuild.workflows.sweep.running import Sweep

STATES = ("skipped", "planned", "queued", "finished", "failed")


def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The grid, in TOML.")],
    template: Annotated[
        str | None, Option(metavar="NAME", help="Only write FILE: laptop or belarusianglue.")
    ] = None,
    plan: Annotated[
        bool, Option("--plan", "--dry-run", help="Only check the grid, and list its runs.")
    ] = False,
    download: Annotated[bool, Option("--download", help="Only fetch the models.")] = False,
    slurm: Annotated[bool, Option("--slurm", help="Run it as a job array.")] = False,
    wait: Annotated[bool, Option(help="With --slurm, stay until the jobs end.")] = True,
    as_json: AsJson = False,
) -> None:
    """Run a grid of baselines, here or on Slurm. Repeat it to do only what is left."""
    from benchbuild.cli.output import progress_bar, say
    from benchbuild.cli.sweep_worker import single_commands
    from benchbuild.project.folders import Project
    from benchbuild.workflows.sweep.running import Sweep

    if template:
        _write_template(template, file, as_json)
        return
    if not (wait or slurm):
        raise UserError("--no-wait goes only with --slurm.")
    with progress_bar() as progress:
        made = Sweep.plan(Project.find(), file, single_commands(), slurm, progress)
    if plan and not as_json:
        for cell in made.due:
            say(cell.title)
    _say_plan(made, slurm, as_json)
    if not plan and (download or (slurm and made.grid.resources.offline)):
        for model in made.download():
            say(f"Fetching {model}", error=as_json)
    if not (plan or download):
        if slurm:
            _run_on_slurm(made, wait, as_json)
        else:
            _say_each(made.run_here(_tell), len(made.due))
    _say_end(made, slurm, with_report=wait and not (plan or download), as_json=as_json)
    if made.counts["failed"]:
        raise typer.Exit(1)


def _write_template(name: str, file: Path, as_json: bool) -> None:
    from benchbuild.cli.output import say, say_json, say_next
    from benchbuild.workflows.sweep.grid import write_template

    write_template(name, file)
    if as_json:
        say_json([{"wrote": str(file)}])
    else:
        say(f"Wrote {file}. Edit it to name your tasks and models.")
        say_next(f"benchbuild sweep {file} --plan")


def _say_plan(made: "Sweep", slurm: bool, as_json: bool) -> None:
    from benchbuild.cli.output import say, say_notes, say_table

    rows = defaultdict[str, Counter[str]](Counter)
    for entry in made.entries:
        rows[f"{entry.baseline} {entry.model or ''}".strip()][entry.state] += 1
    shown = {"skipped": "Done", "queued": "On Slurm", "planned": "To run"}
    if not made.counts["queued"]:
        del shown["queued"]
    if not as_json:
        table = [[name, *(counts[state] for state in shown)] for name, counts in rows.items()]
        total = ["All", *(made.counts[state] for state in shown)]
        say_table(["", *shown.values()], [*table, total])
    if not slurm and len(made.gpus) > 1:
        say(f"A worker runs on each of the GPUs {', '.join(made.gpus)}.", error=as_json)
    if slurm and made.models and not made.grid.resources.gpus:
        say_notes(["To give each job a GPU, set gpus = 1 under [slurm]."], error=as_json)


def _run_on_slurm(made: "Sweep", wait: bool, as_json: bool) -> None:
    from benchbuild.cli.output import say

    jobs, batch = made.submit()
    if batch:
        say(f"Jobs submitted: {jobs}. Their logs are in {batch}", error=as_json)
        say(f"To stop them: scancel --name {batch.name}", error=as_json)
    if wait and made.queued:
        say("The jobs go on if this command ends. Repeat it to wait again.", error=as_json)
        _say_each(made.follow(_tell), len(made.queued))


def _tell(line: str) -> None:
    from benchbuild.cli.output import say, text

    say(text(line, "dim"), error=True)


def _say_each(ending: "Generator[Cell]", total: int) -> None:
    from benchbuild.cli.output import say, text

    with closing(ending):  # which stops the workers
        for number, cell in enumerate(ending, 1):
            errors = [entry.error for entry in cell.entries if entry.error]
            verdict = text("failed  ", "bold red") if errors else text("finished", "green")
            say(f"{number:>{len(str(total))}}/{total} ", verdict, f" {cell.title}", error=True)
            if errors:
                say(text(f"  {errors[0]}", "red"), error=True)


def _say_end(made: "Sweep", slurm: bool, with_report: bool, as_json: bool) -> None:
    from benchbuild.cli.output import say, say_json, say_next, text

    counts = made.counts
    if as_json:
        report = _report(made, as_json) if with_report else None
        say_json([{s: counts[s] for s in STATES} | {"runs": made.entries, "report": report}])
        return
    again = f"benchbuild sweep {made.path}{' --slurm' if slurm else ''}"
    if not with_report:
        say_next(again if counts["planned"] or counts["queued"] else "benchbuild report")
        return
    say()
    _report(made, as_json)
    say(f"Finished now: {counts['finished']:,}. Done before: {counts['skipped']:,}.")
    if counts["failed"]:
        say(text(f"Failed: {counts['failed']:,}. The next call tries them again.", "bold red"))
        for command, error in {e.command: e.error for e in made.entries if e.error}.items():
            say(f"{command}\n  {error}")
    say_next(again if counts["failed"] else "benchbuild report -o report")


def _report(made: "Sweep", as_json: bool) -> object:
    """The report of the grid's tasks: on test, unless the grid scores only another split."""
    from benchbuild.cli.output import say_notes
    from benchbuild.cli.render.tables import say_report_table
    from benchbuild.reports.formats import as_data
    from benchbuild.workflows.reporting import report

    splits = {entry.split or "test" for entry in made.entries}
    tasks = list(dict.fromkeys(entry.task for entry in made.entries))
    try:
        found = report(made.grid.project, tasks, "test" if "test" in splits else min(splits))
    except UserError as error:  # as when every run failed, which must still be shown
        say_notes([str(error)], error=as_json)
        return None
    if as_json:
        return as_data(found)
    for table in found.tables:
        say_report_table(table)
    say_notes(found.leaderboard.notes)
    return None
