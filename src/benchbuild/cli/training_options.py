"""The options that `baseline tune` and `adapt` share."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any

from typer import Option

from benchbuild.training.config import Bits as BitsName
from benchbuild.training.config import Training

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


def shared(given: Mapping[str, Any]) -> dict[str, Any]:
    """Of a command's parameters, those that are fields of `Training`."""
    return {each.name: given[each.name] for each in fields(Training) if each.name in given}
