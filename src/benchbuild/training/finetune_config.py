"""What a user chooses about the training. The defaults are BelarusianGLUE's."""

from dataclasses import dataclass
from math import inf

from benchbuild.core.errors import UserError

DEFAULT_MODEL = "microsoft/mdeberta-v3-base"

# How much is frozen: the embeddings and this many layers above them, or nothing at all.
Depth = int | None


@dataclass(frozen=True)
class Recipe:
    epochs: int = 5
    rate: float = 2e-5
    batch: int = 16
    weight_decay: float = 0.01
    max_length: int = 512  # tokens; less where the model takes less
    plain: bool = False  # use no fast path

    def __post_init__(self) -> None:
        if min(self.epochs, self.batch, self.max_length) < 1:
            raise UserError("--epochs, --batch and --max-length must each be at least 1.")
        if not (0 < self.rate < inf and 0 <= self.weight_decay < inf):
            raise UserError("--rate must be above 0, and --weight-decay must not be below 0.")


def read_depths(freeze: str, layers: int) -> list[Depth]:
    """`none,embeddings,3,all` for a model of 12 layers is None, 0, 3, 12: the shallowest first."""
    known: dict[str, Depth] = {"none": None, "embeddings": 0, "all": layers}
    known |= {str(number): number for number in range(layers + 1)}
    words = freeze.casefold().replace(",", " ").split()
    if not words or not known.keys() >= set(words):
        raise UserError(
            f'--freeze "{freeze}": give none, embeddings, all, a number of layers up to '
            f"{layers}, or a list such as none,embeddings,{layers}."
        )
    return sorted({known[word] for word in words}, key=lambda depth: -1 if depth is None else depth)


def depth_name(depth: Depth) -> str:
    return {None: "none", 0: "embeddings"}.get(depth, str(depth))
