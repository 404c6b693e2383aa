"""`new-task`."""

from pathlib import Path
from typing import Annotated

import typer

from benchbuild.core.resources import type_names

TYPES = f"{', '.join(type_names())}, or a task.toml of your own."


def new_task(
    task_type: Annotated[
        str, typer.Argument(metavar="TYPE", help=TYPES, autocompletion=type_names)
    ],
    lang: Annotated[
        str, typer.Option(metavar="CODE", help="bel, be, bel_Cyrl, Belarusian, or a private qaa.")
    ],
    name: Annotated[str | None, typer.Option(help="The task's name, if not its type's.")] = None,
    labels: Annotated[str | None, typer.Option(metavar="A,B,C", help="Labels, in order.")] = None,
    language_name: Annotated[str | None, typer.Option(help="For a private code.")] = None,
) -> None:
    """Scaffold a task: settings, guidelines and prompts."""
    from benchbuild.cli.output import say, say_next
    from benchbuild.project.folders import Project
    from benchbuild.workflows import scaffold

    project = Project.around(Path()) or Project(Path.cwd())
    task = scaffold.new_task(project, task_type, lang, name, labels, language_name)
    named = f", labels {', '.join(task.type.labels)}" * task.type.is_labelled
    say(f"Made {task.name}: {task.language.name}{named}.")
    say(f"Its settings, guidelines and prompts are in {task.folder.relative_to(project.root)}.")
    say_next(f"benchbuild {'build' if task.type.builder else 'import'} {task.name} FILE")
