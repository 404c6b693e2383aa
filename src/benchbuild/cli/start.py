"""`new-task` and `status`."""

from pathlib import Path
from typing import Annotated

import typer

from benchbuild.cli.options import AnyTask, AsJson
from benchbuild.core.resources import type_names

TYPES = f"{', '.join(type_names())}, or a task.toml of your own."


def new_task(
    task_type: Annotated[
        str, typer.Argument(metavar="TYPE", help=TYPES, autocompletion=type_names)
    ],
    lang: Annotated[
        str, typer.Option(metavar="CODE", help="bel, be, bel_Cyrl, Belarusian, or a private qaa.")
    ],
    name: Annotated[
        str | None, typer.Option(help="The task's name. By default, that of its type.")
    ] = None,
    labels: Annotated[str | None, typer.Option(metavar="A,B,C", help="Labels, in order.")] = None,
    language_name: Annotated[
        str | None, typer.Option(help="The language's name, for a private code.")
    ] = None,
) -> None:
    """Create a task, with its settings, guidelines and prompts."""
    from benchbuild.cli.output import say, say_next
    from benchbuild.project.folders import Project
    from benchbuild.workflows import scaffold

    project = Project.around(Path()) or Project(Path.cwd())
    task = scaffold.new_task(project, task_type, lang, name, labels, language_name)
    named = f", labels {', '.join(task.type.labels)}" if task.type.is_labelled else ""
    say(f"Made {task.name}: {task.language.name}{named}.")
    say(f"Its settings, guidelines and prompts are in {task.folder.relative_to(project.root)}.")
    say_next(f"benchbuild {'build' if task.type.builder else 'import'} {task.name} FILE")


def status(task: AnyTask = None, as_json: AsJson = False) -> None:
    """Show how far each task has come, and the next command."""
    from benchbuild.cli.output import say_json, say_notes
    from benchbuild.cli.render.status import say_status
    from benchbuild.project.folders import Project
    from benchbuild.workflows import status as workflow

    project = Project.find()
    project.check_journals()
    statuses = workflow.status([project.task(task)] if task else project)
    if as_json:
        say_notes((line for each in statuses for line in each.damage), error=True)
        say_json([statuses[0] if task else statuses])
    else:
        say_status(statuses)
