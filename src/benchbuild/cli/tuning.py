"""`baseline tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from benchbuild.cli import training_options
from benchbuild.cli.options import AsJson, TaskName, Trusted, options_of
from benchbuild.training.config import Tuning

if TYPE_CHECKING:
    from benchbuild.project.runs import Run

PRESETS = "lora and dora: 4 bits, rate 2e-4, batch 64. ia3: rate 8e-3, batch 4, patience 2."


def tune(
    command: typer.Context,
    task: TaskName,
    model: training_options.Model,
    method: Annotated[Literal["lora", "dora", "ia3"], Option(help=PRESETS)] = "lora",
    prompt: Annotated[str, Option(help="A file in the task's prompts/.")] = Tuning.prompt,
    epochs: Annotated[int | None, Option(min=1, help="At most; 10 by default.")] = None,
    rate: training_options.Rate = None,
    batch: training_options.Batch = None,
    patience: Annotated[
        int | None, Option(min=1, help="Stop after so many epochs without a better one.")
    ] = None,
    rank: training_options.Rank = Tuning.rank,
    bits: training_options.Bits = Tuning.bits,
    seed: training_options.Seed = Tuning.seed,
    chat: Annotated[
        bool | None, Option(help="Use the chat template; on where there is one.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Score only so many items.")] = None,
    save: Annotated[
        Path | None, Option(metavar="DIR", help="Write the model, with its adapter merged.")
    ] = None,
    device: training_options.Device = Tuning.device,
    checkpoint_every: training_options.CheckpointEvery = None,
    trust_remote_code: Trusted = False,
    as_json: AsJson = False,
) -> None:
    """Tune an LLM on a task with LoRA, DoRA or IA3."""
    from benchbuild.cli.output import progress_bar
    from benchbuild.cli.render.runs import say_run
    from benchbuild.workflows.tuning import tune

    with progress_bar() as progress:
        run = tune(**options_of(command), progress=progress)
    if not run:
        return
    if run.status == "finished" and not as_json:
        _say_training(run, save)
    say_run(run, as_json)
    if run.status == "failed":
        raise typer.Exit(1)


def _say_training(run: "Run", save: Path | None) -> None:
    from benchbuild.cli.output import say

    details = run.details
    if details.get("reused"):
        say("Finished before, and not run again.")
    epochs = f"epoch {details['best_epoch']} of {len(details['losses'])}"
    say(f"Learnt from {details['train_items']:,} items, and kept {epochs}.")
    if losses := details["validation_losses"]:
        say(f"Validation loss: {losses[0]:.3f} before, {losses[details['best_epoch']]:.3f} after.")
    if save:
        say(f"Saved in {save}.")
