"""`sample`."""

from pathlib import Path
from typing import Annotated

import typer

from benchbuild.cli.options import Device, TaskName, Trusted, open_task, options_of


def sample(
    command: typer.Context,
    task: TaskName,
    model: Annotated[str, typer.Option(help="A causal model: a name on the Hub, or a folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new .jsonl file.")],
    like: Annotated[
        list[Path] | None, typer.Option(help="Text in the language, for the model to go on from.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=100_000, help="Samples to draw.")] = 500,
    temperature: Annotated[float, typer.Option(min=0.01, max=5, help="Higher is wilder.")] = 0.8,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="For each sample; 200.")] = None,
    seed: int = 13,
    device: Device = "auto",
    trusted: Trusted = False,
) -> None:
    """Draw sentences from a language model, for people to judge."""
    from benchbuild.cli.output import progress_bar, say_funnel, say_next
    from benchbuild.workflows import sampling

    opened = open_task(task)
    with progress_bar() as progress:
        funnel = sampling.sample(**options_of(command), progress=progress)
    say_funnel(funnel, "model-written sentences")
    say_next(f'benchbuild build {opened.name} "{output}"')
