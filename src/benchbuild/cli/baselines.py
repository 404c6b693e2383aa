"""`baseline`, with those of its commands that need no pretrained model."""

from pathlib import Path
from typing import Annotated

import typer

from benchbuild.cli import finetune, llm, training
from benchbuild.cli.help import group
from benchbuild.cli.options import AsJson, ScoredSplit, TaskName, TaskNames


def human(
    names: TaskNames,
    people: Annotated[
        str | None,
        typer.Option(metavar="A,B,C", help="Write a pack of test items for each person."),
    ] = None,
    person: Annotated[
        str | None,
        typer.Option("--as", metavar="NAME", help="Answer on the screen, without a pack."),
    ] = None,
    items: Annotated[int, typer.Option(min=1, help="How many to draw from each task.")] = 100,
    folder: Annotated[
        Path, typer.Option("-o", "--output", help="The folder for the packs.")
    ] = Path("packs"),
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
        for sitting in workflow.trials(tasks, person):
            sit(sitting)
            if sitting.waiting:
                break
    else:
        for task in tasks:
            say_run(workflow.score(task), as_json)


def majority(task: TaskName, split: ScoredSplit = "test", as_json: AsJson = False) -> None:
    """Always answer with the most common label."""
    from benchbuild.cli.render.runs import say_run
    from benchbuild.workflows import baselines

    say_run(baselines.majority(task, split), as_json)


def linear(
    task: TaskName,
    split: ScoredSplit = "test",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the training.")] = 13,
    as_json: AsJson = False,
) -> None:
    """Train a linear SVM on character n-grams."""
    from benchbuild.cli.render.runs import say_run
    from benchbuild.workflows import baselines

    say_run(baselines.linear(task, split, seed), as_json)


app = group(
    "Score a baseline: majority, linear, human, finetune, llm or tune.",
    {
        "Simple baselines, and people": {"majority": majority, "linear": linear, "human": human},
        "Pretrained models": {
            "finetune": finetune.finetune,
            "llm": (llm.llm_or_prompts, "Score an LLM, zero- or few-shot."),
            "tune": training.tune,
        },
    },
)
