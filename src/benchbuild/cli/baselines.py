"""`baseline`, with its two commands that need neither people nor a pretrained model."""

from typing import Annotated

import typer

from benchbuild.cli import finetune, human, llm, tuning
from benchbuild.cli.help import group
from benchbuild.cli.options import AsJson, ScoredSplit, TaskName


def majority(task: TaskName, split: ScoredSplit = "test", as_json: AsJson = False) -> None:
    """Always answer with the commonest label."""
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
        "The floor and the ceiling": {"majority": majority, "linear": linear, "human": human.human},
        "Pretrained models": {
            "finetune": finetune.finetune,
            "llm": (llm.llm_or_prompts, "Score an LLM, zero- or few-shot."),
            "tune": tuning.tune,
        },
    },
)
