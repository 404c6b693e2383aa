"""The plain and the fast forward pass of a classifier. Both give the same training."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from benchbuild.core.progress import Progress
from benchbuild.models.batching import Model, pad
from benchbuild.models.encoder_tokens import TokenizedInput
from benchbuild.models.fast.dropout import Dropout
from benchbuild.models.fast.encoder_forward import Architecture
from benchbuild.models.fast.probe import agrees
from benchbuild.models.fast.sequence_packing import PackedBatch
from benchbuild.models.loading import uses_bf16

MAX_FROZEN_BYTES = 2**30  # sequences past this go through the frozen layers at every use
MIN_WIDTH = 8  # of a padded batch. CANINE and Funnel pool their tokens, and fail on fewer.
# Padding changes their output, so each sequence is predicted alone.
_SEE_PADDING = ("canine", "convbert", "fnet", "funnel", "nystromformer", "yoso")
TOKENS_FROZEN_AT_ONCE = {"cpu": 1024, "mps": 1024, "cuda": 8192}


class Classifier(Protocol):
    model: Model
    sequences: Sequence[TokenizedInput]

    def __call__(self, numbers: Sequence[int], step_seed: int | None = None) -> Tensor:
        """Return a row of logits for each sequence. Dropout is off unless `step_seed` is given."""

    def size(self, numbers: Sequence[int]) -> int:
        """Count the tokens that a pass over these sequences computes."""


def _precision(device: torch.device) -> AbstractContextManager[object]:
    return torch.autocast("cuda", torch.bfloat16) if uses_bf16(device) else nullcontext()


def _round_up_length(length: int) -> int:
    """Round up to 64, 96, 128, 192, 256 and so on."""
    power = max(64, 1 << (length - 1).bit_length())
    return power * 3 // 4 if 64 < length <= power * 3 // 4 else power


def padded(model: Model, sequences: Sequence[TokenizedInput]) -> dict[str, Tensor]:
    """Return the arguments for transformers' own forward pass."""

    def column(rows: Iterable[np.ndarray], value: int = 0) -> Tensor:
        batch = pad(rows, value=value)
        lacking = max(0, MIN_WIDTH - batch.shape[1])
        return nn.functional.pad(batch, (0, lacking), value=value).to(model.device)

    batch = {
        "input_ids": column((each.ids for each in sequences), model.config.pad_token_id),
        "attention_mask": column(np.ones(len(each)) for each in sequences),
    }
    if _has_types(model):
        batch["token_type_ids"] = column(each.types for each in sequences)
    return batch


def _logits(model: Model, sequences: Sequence[TokenizedInput]) -> Tensor:
    """A row for each sequence or, if the head scores tokens, for each token that is no padding."""
    output = model(**(batch := padded(model, sequences)))
    logits: Tensor = output.get("logits")
    if "start_logits" in output:
        logits = torch.stack([output.start_logits, output.end_logits], -1)
    return logits[batch["attention_mask"].bool()] if logits.ndim == 3 else logits


def _has_types(model: Model) -> bool:
    return getattr(model.config, "type_vocab_size", 0) > 1


@dataclass
class PlainClassifier:
    """transformers' own forward pass, on padded batches. It suits any architecture."""

    model: Model
    sequences: Sequence[TokenizedInput]

    def __call__(self, numbers: Sequence[int], step_seed: int | None = None) -> Tensor:
        self.model.train(step_seed is not None)
        if step_seed is not None:
            torch.manual_seed(step_seed + numbers[0])
        sequences = [self.sequences[n] for n in numbers]
        alone = step_seed is None and self.model.config.model_type in _SEE_PADDING
        batches = [[each] for each in sequences] if alone else [sequences]
        with _precision(self.model.device):
            return torch.cat([_logits(self.model, batch) for batch in batches]).float()

    def size(self, numbers: Sequence[int]) -> int:
        return len(numbers) * max(len(self.sequences[n]) for n in numbers)


@dataclass
class FrozenStates:
    """The output of the frozen layers for each sequence, reused across epochs, seeds and depths."""

    depth: int = 0
    states: dict[int, Tensor] = field(default_factory=dict)


@dataclass
class PackedClassifier:
    """The fast path: no padding, frozen layers run once, and a last layer for the head alone."""

    model: Model
    sequences: Sequence[TokenizedInput]
    architecture: Architecture
    frozen: FrozenStates = field(default_factory=FrozenStates)
    _even_packs: dict[tuple[int, int], PackedBatch] = field(default_factory=dict)  # by shape

    def __call__(self, numbers: Sequence[int], step_seed: int | None = None) -> Tensor:
        pack = self._pack(numbers, step_seed)
        with _precision(self.model.device):
            return self._classify(self._inputs(numbers), pack)

    def fixed_shape(
        self, numbers: Sequence[int], step_seed: int
    ) -> tuple[Callable[..., Tensor], tuple[Tensor, Tensor]]:
        """Return the pass as a function and its inputs, in one of a few shapes for CUDA graphs."""
        device, lengths = self.model.device, [len(self.sequences[n]) for n in numbers]
        length = min(_round_up_length(max(lengths)), self._longest)
        drop = Dropout.of(
            step_seed, [(number, length) for number in numbers], device
        )  # sets the seed
        if (shape := (len(numbers), length)) not in self._even_packs:
            self._even_packs[shape] = PackedBatch([length] * len(numbers), device, drop)
        starts, places = np.cumsum([0, *lengths[:-1]])[:, None], np.arange(length)
        lasts = np.array(lengths)[:, None] - 1
        rows = torch.from_numpy((starts + np.minimum(places, lasts)).ravel()).to(device)
        padding = torch.from_numpy(places > lasts).to(device)

        def classify(inputs: Tensor, padding: Tensor) -> Tensor:
            with _precision(device):
                return self._classify(inputs, self._even_packs[shape].with_padding(padding))

        with _precision(device):
            return classify, (self._inputs(numbers)[rows], padding)

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self.sequences))

    def _inputs(self, numbers: Sequence[int]) -> Tensor:
        """Return each token's state after the frozen layers, or else its id and type."""
        return self._frozen_states(numbers) if self.frozen.depth else self._ids(numbers)

    def _classify(self, inputs: Tensor, pack: PackedBatch) -> Tensor:
        layers = self.model.config.num_hidden_layers
        states = inputs if self.frozen.depth else self._embed(inputs, pack)
        states = self.architecture.run_layers(
            self.model, states, pack, range(self.frozen.depth, layers - 1)
        )
        if self.architecture.reads_first_token:
            pack.narrow()
        if self.frozen.depth < layers:
            states = self.architecture.run_layers(self.model, states, pack, [layers - 1])
        else:
            states = pack.wanted(states)
        return self.architecture.head(self.model, states, pack).float()

    def size(self, numbers: Sequence[int]) -> int:
        return sum(len(self.sequences[n]) for n in numbers)

    @torch.no_grad()
    def freeze_to(self, depth: int, progress: Progress) -> None:
        """Compute the states after `depth` layers, starting from the stored ones if possible."""
        frozen = self.frozen
        room = MAX_FROZEN_BYTES // (4 * self.model.config.hidden_size)
        if depth < frozen.depth:
            frozen.depth, frozen.states = 0, {}
        if depth == frozen.depth:
            return
        for numbers in self._chunks(room):
            pack = self._pack(numbers)
            with _precision(self.model.device):
                states = self.architecture.run_layers(
                    self.model, self._frozen_states(numbers), pack, range(frozen.depth, depth)
                )
            frozen.states.update(zip(numbers, torch.split(states, pack.lengths), strict=True))
            progress("frozen layers", numbers[-1] + 1, len(self.sequences))
        frozen.depth = depth

    def _chunks(self, room: int) -> Iterator[list[int]]:
        ends = np.cumsum([len(each) for each in self.sequences])
        chunks = ends[ends <= room] // TOKENS_FROZEN_AT_ONCE[self.model.device.type]
        for numbers in np.split(np.arange(len(chunks)), np.flatnonzero(np.diff(chunks)) + 1):
            if len(numbers):
                yield numbers.tolist()

    def _frozen_states(self, numbers: Sequence[int]) -> Tensor:
        stored, fresh = self.frozen.states, {}
        if missing := [n for n in numbers if n not in stored]:
            pack = self._pack(missing)
            states = self._embed(self._ids(missing), pack)
            states = self.architecture.run_layers(
                self.model, states, pack, range(self.frozen.depth)
            )
            fresh = dict(zip(missing, torch.split(states, pack.lengths), strict=True))
        return torch.cat([stored[n] if n in stored else fresh[n] for n in numbers])

    def _pack(self, numbers: Sequence[int], step_seed: int | None = None) -> PackedBatch:
        lengths, device = [len(self.sequences[n]) for n in numbers], self.model.device
        sequences = list(zip(numbers, lengths, strict=True))
        dropout = Dropout() if step_seed is None else Dropout.of(step_seed, sequences, device)
        return PackedBatch(lengths, device, dropout)

    def _ids(self, numbers: Sequence[int]) -> Tensor:
        ids = np.concatenate([self.sequences[n].ids for n in numbers])
        types = np.concatenate([self.sequences[n].types for n in numbers])
        if not _has_types(self.model):
            types = np.zeros_like(types)
        return torch.from_numpy(np.stack([ids, types], 1)).to(self.model.device, torch.long)

    def _embed(self, ids: Tensor, pack: PackedBatch) -> Tensor:
        return self.architecture.embed(self.model, ids[:, 0], ids[:, 1], pack)


def packing_agrees(
    model: Model, architecture: Architecture, sequences: Sequence[TokenizedInput]
) -> bool:
    """Check the fast path on the longest and the shortest sequence. fp32 shows small faults."""
    sample = [max(sequences, key=len), min(sequences, key=len)]
    packed = PackedClassifier(model, sample, architecture)
    pack = PackedBatch([*map(len, sample)], model.device, Dropout())
    return agrees(
        model,
        lambda: packed._classify(packed._ids([0, 1]), pack),
        lambda: torch.cat([_logits(model, [each]) for each in sample]),
    )
