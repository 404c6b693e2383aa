"""The options that `baseline tune` and `adapt` share."""

from typing import Annotated

from typer import Option

from benchbuild.training.config import Bits as BitsName

Model = Annotated[str, Option(help="A name on the Hub, or a folder.")]
Rank = Annotated[int, Option(min=1, max=1024, help="Of LoRA and DoRA.")]
Bits = Annotated[BitsName, Option(help="Quantise the frozen weights, with bitsandbytes.")]
Rate = Annotated[float | None, Option(help="The highest learning rate.")]
Batch = Annotated[int | None, Option(min=1, help="Sequences a step, in all processes together.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]
Device = Annotated[str, Option(help="auto, cpu, mps, cuda or cuda:N.")]
CheckpointEvery = Annotated[
    int | None, Option(min=1, metavar="STEPS", help="By default, every minute or few.")
]
