"""`baseline human`."""

from pathlib import Path
from typing import Annotated

import typer

from benchbuild.cli.options import AsJson, TaskNames


def human(
    names: TaskNames,
    people: Annotated[
        str | None, typer.Option(metavar="A,B,C", help="Deal the items, and write a pack each.")
    ] = None,
    person: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="Answer here, and not in a pack.")
    ] = None,
    items: Annotated[int, typer.Option(min=1, help="How many to draw from each task.")] = 100,
    folder: Annotated[Path, typer.Option("-o", "--output", help="For the packs.")] = Path("packs"),
    as_json: AsJson = False,
) -> None:
    """Measure people on a sample of test. With no option, score the answers so far."""
    from benchbuild.cli.labelling import sit
    from benchbuild.cli.output import say, say_json, say_next
    from benchbuild.cli.render.runs import say_run
    from benchbuild.workflows import human as workflow
    from benchbuild.workflows.arguments import as_tasks

    tasks = as_tasks(names)
    if people:
        packs = workflow.deal(tasks, people, folder, items)
        orders = {
            str(path): {section.ledger.task.name: len(section.items) for section in pack.sections}
            for path, pack in packs.items()
        }
        if as_json:
            say_json([orders])
            return
        for path, order in orders.items():
            say(f"{path}: {', then '.join(f'{count} of {task}' for task, count in order.items())}")
        say_next(
            f"send the packs, merge the answers, then: benchbuild baseline human {' '.join(names)}"
        )
    elif person:
        for trial in workflow.trials(tasks, person):
            sit(trial)
            if trial.waiting:
                break
    else:
        for task in tasks:
            say_run(workflow.score(task), as_json)
