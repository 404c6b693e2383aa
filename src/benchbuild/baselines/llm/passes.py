"""What every way of scoring shares: one forward pass, its size, and the sums."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch

from benchbuild.baselines.llm.questions import Question, Scored, Target
from benchbuild.baselines.models import out_of_memory
from benchbuild.core.errors import UserError

Model = Any  # transformers' models have no common type that declares what they take
Result = TypeVar("Result")


class OutOfMemory(UserError):
    """Not even the smallest pass fits."""


@dataclass
class Batch:
    """How many tokens go into a pass. It halves whenever memory runs out."""

    tokens: int
    remedy: str = "Try fewer --shots or a smaller model."

    def fit(self, attempt: Callable[[int], Result]) -> Result:
        while True:
            try:
                return attempt(self.tokens)
            except (RuntimeError, MemoryError) as error:
                if not out_of_memory(error):
                    raise
            # Outside the handler, whose traceback holds on to the failed pass's tensors.
            if self.tokens == 1:
                raise OutOfMemory(
                    f"The model runs out of memory even on the smallest batch. {self.remedy}"
                )
            self.tokens //= 2
            torch.cuda.empty_cache()


def cache_argument(model: Model) -> str:
    """transformers is renaming it, and models with remote code keep the old name."""
    taken = inspect.signature(model.forward).parameters
    return next((name for name in ("cache", "past_key_values") if name in taken), "")


def with_cache(model: Model, cache: object) -> dict[str, object]:
    return {cache_argument(model): cache, "use_cache": True}


def logits_at(model: Model, places: torch.Tensor, **inputs: object) -> torch.Tensor:
    """Run the model, and give a row for each of `places`, which count the batch row after row.

    Only those places reach the output layer, whose cost would otherwise rival that of the rest.
    What the model then does to its logits, such as capping them, stays in force.
    """
    picked = False
    places = places.to(model.device)  # later, the copy would wait for the GPU to finish

    def pick(_: object, arguments: tuple[torch.Tensor, ...]) -> torch.Tensor:
        nonlocal picked
        picked, states = True, arguments[0].flatten(0, -2)
        return states[places.to(states.device)][None]

    with (model.get_output_embeddings() or torch.nn.Identity()).register_forward_pre_hook(pick):
        logits: torch.Tensor = model(**inputs).logits.flatten(0, -2)
    # Some models use the layer's weights without calling it.
    return logits if picked else logits[places.to(logits.device)]


@torch.inference_mode()
def log_probabilities(
    model: Model, places: Sequence[int], targets: Sequence[Target], **inputs: object
) -> list[float]:
    """Of each target's token, at its place in the batch."""
    distinct, rows = np.unique(places or [0], return_inverse=True)
    tokens = np.array([target.token for target in targets], np.int64)
    logits = logits_at(model, torch.from_numpy(distinct), **inputs)
    found = logits.log_softmax(-1, dtype=torch.float32)[rows[: len(tokens)], tokens]
    return list(found.tolist())


class Sums:
    """Adds up the choices' tokens, and tells when a question has all of its own."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self._scores = [[0.0] * len(question.choices) for question in questions]
        self._missing = [sum(map(len, question.choices)) for question in questions]

    def add(self, targets: Sequence[Target], values: Sequence[float]) -> Scored:
        for target, value in zip(targets, values, strict=True):
            self._scores[target.question][target.choice] += value
            self._missing[target.question] -= 1
            if not self._missing[target.question]:
                yield target.question, self._scores[target.question]
