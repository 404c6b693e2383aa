"""One run, from the pretrained weights to scores. What runs can share is kept between them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import torch

from benchbuild.core.progress import Progress, no_progress
from benchbuild.models.encoder_tokens import Tokens
from benchbuild.models.fast.embedding_pruning import PrunedEmbeddings
from benchbuild.models.fast.encoder_forward import Architecture, Model, find_architecture
from benchbuild.models.fast.linear import use_fast_linear
from benchbuild.models.fast.private_names import takes_plain_path
from benchbuild.training.classifier_loop import ClassifierLoop, Examples
from benchbuild.training.classifiers import (
    FrozenStates,
    PackedClassifier,
    PlainClassifier,
    packing_agrees,
    padded,
)
from benchbuild.training.finetune_config import Depth, Recipe
from benchbuild.training.freezing import freeze


@dataclass(frozen=True)
class TrainingJob:
    training: ClassifierLoop
    packed: bool
    whole_model: Callable[[], Model]  # once it is trained and scored


@dataclass
class Finetuner:
    """Sets up the training of fresh copies of one model on one set of sequences."""

    sequences: list[Tokens]
    examples: Examples
    recipe: Recipe
    device: torch.device
    _frozen: FrozenStates = field(default_factory=FrozenStates)
    _agrees: bool | None = None

    def start(
        self, model: Model, depth: Depth, seed: int, progress: Progress = no_progress
    ) -> TrainingJob:
        first = self.sequences[0]
        sample = Tokens(first.ids[:8], first.types[:8])
        layers = getattr(model.config, "num_hidden_layers", 0)
        freeze(model, depth, layers, padded(model, [sample]))
        fast = not takes_plain_path(self.recipe.plain)
        if fast and (architecture := find_architecture(model)):
            whole = self._rows.shrink(model)
            use_fast_linear(model.to(self.device))
            if self._packing_agrees(model, architecture):
                packed = PackedClassifier(model, self._rows.sequences, architecture, self._frozen)
                packed.freeze_to(depth or 0, progress)
                loop = ClassifierLoop(packed, self.examples, self.recipe, seed)
                return TrainingJob(loop, True, lambda: self._rows.restore(model, whole, loop.decay))
            model.set_input_embeddings(whole)
        model.to(self.device)
        if fast:
            use_fast_linear(model)
        plain = PlainClassifier(model, self.sequences)
        return TrainingJob(
            ClassifierLoop(plain, self.examples, self.recipe, seed), False, lambda: model
        )

    @cached_property
    def _rows(self) -> PrunedEmbeddings:
        return PrunedEmbeddings(self.sequences)

    def _packing_agrees(self, model: Model, architecture: Architecture) -> bool:
        if self._agrees is None:
            with self._rows.taking_original_ids(model):
                self._agrees = packing_agrees(model, architecture, self.sequences)
        return self._agrees
