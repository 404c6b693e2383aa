"""`adapt`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from benchbuild.cli import training_options
from benchbuild.cli.options import AsJson, Trusted, options_of
from benchbuild.training.config import Adapting, Method, ObjectiveName

if TYPE_CHECKING:
    from benchbuild.training.data.sources import Adaptation, SourceReport

CORPUS = "Files, folders or archives of text. For another language than --lang: rus=PATH."
PARALLEL = "Tables, TMX, FLORES, or two files of lines. Unless the other side is English: rus=FILE."
EPOCHS = "Times through the text: 1, or 2 for --chat. Under --budget, the most for any: 4."


def adapt(
    command: typer.Context,
    model: training_options.Model,
    output: Annotated[
        Path, Option("--output", "-o", "--save", metavar="DIR", help="For the model.")
    ],
    corpora: Annotated[list[str] | None, Argument(metavar="[CORPUS]...", help=CORPUS)] = None,
    lang: Annotated[str, Option(help="Needed where the project has several languages.")] = "",
    parallel: Annotated[list[str] | None, Option(metavar="FILE", help=PARALLEL)] = None,
    chat: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Instructions with their answers.")
    ] = None,
    budget: Annotated[
        str, Option(metavar="CHARACTERS", help="Such as 50M; the languages share it by Unimax.")
    ] = "",
    parallel_share: Annotated[float, Option(help="Of the budget.")] = Adapting.parallel_share,
    objective: Annotated[ObjectiveName | None, Option(help="By default, the model's own.")] = None,
    method: Annotated[Method, Option(help="For an LLM: all weights, or an adapter.")] = "full",
    epochs: Annotated[int | None, Option(min=1, help=EPOCHS)] = None,
    rate: training_options.Rate = None,
    batch: training_options.Batch = None,
    max_length: Annotated[int | None, Option(min=8, help="Tokens a sequence.")] = None,
    rank: training_options.Rank = Adapting.rank,
    bits: training_options.Bits = "none",
    seed: training_options.Seed = Adapting.seed,
    reading: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="How a corpus is read: column, lines, private."),
    ] = None,
    device: training_options.Device = Adapting.device,
    shard: Annotated[
        bool, Option("--shard", help="Spread an LLM's weights over the processes, with FSDP.")
    ] = False,
    checkpoint_every: training_options.CheckpointEvery = None,
    trust_remote_code: Trusted = False,
    as_json: AsJson = False,
) -> None:
    """Train a model further on text, instructions or translations."""
    from benchbuild.cli.output import progress_bar, say_json
    from benchbuild.workflows.adapting import adapt_model

    with progress_bar() as progress:
        record = adapt_model(None, **options_of(command), progress=progress)
    if record:
        say_json([record]) if as_json else _say(record, output)
        if record.status == "failed":
            raise typer.Exit(1)


def _say(record: "Adaptation", folder: Path) -> None:
    from benchbuild.cli.output import say, say_next, say_notes, say_table, text

    for part in (each for each in record.parts if each.read):
        lost = {"held validation or test text": part.removed, **part.dropped}
        reasons = "; ".join(f"{count:,} {why}" for why, count in lost.items())
        say(text(f"{part.name}: ", "bold"), f"{part.read:,} {part.unit}. Left out: {reasons}.")
    say_table(
        ["", "Characters", "Epochs", "Held-out loss", "After"],
        [
            [p.name, p.trained, _epochs(p), _losses(p.before), _losses(p.after)]
            for p in record.parts
        ],
    )
    done = "Finished before, and not run again" if record.reused else f"{record.seconds:.1f} s"
    say(text(f"{record.signature}\n{record.steps:,} steps. {done}.", "dim"))
    say_notes(record.notes)
    if record.status == "finished":
        say(f"Saved in {folder}.")
        baseline = "llm" if record.settings["objective"] == "causal" else "finetune"
        say_next(f"benchbuild baseline {baseline} TASK --model {folder}")


def _epochs(part: "SourceReport") -> str:
    return f"{part.trained / max(1, part.characters):.2f}"


def _losses(losses: dict[str, float]) -> str:
    return "\n".join(f"{name} {loss:.3f}".removeprefix("loss ") for name, loss in losses.items())
