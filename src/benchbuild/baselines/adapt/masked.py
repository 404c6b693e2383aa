"""Masked-language modelling, with logits only for the tokens that were masked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForMaskedLM

from benchbuild.baselines.adapt.objective import Example, grouped, summed_loss
from benchbuild.baselines.fast_paths import agrees
from benchbuild.baselines.finetune.architectures import Architecture, Model, find_architecture
from benchbuild.baselines.finetune.dropout import Dropout
from benchbuild.baselines.finetune.packing import Pack
from benchbuild.baselines.finetune.tokens import Tokenizer
from benchbuild.baselines.llm.passes import logits_at
from benchbuild.baselines.matmul import use_fast_linear
from benchbuild.baselines.models import NO_HUB_KERNELS, loading
from benchbuild.core.errors import UserError

SHARE = 0.15
CHECKED_PLACES = 16


class Masked(NamedTuple):
    """Examples one after another, as one run of tokens."""

    original: Tensor
    shown: Tensor
    places: Tensor  # of the tokens to be predicted
    chances: Tensor  # for each place, a number from 0 to 1 for the objective to draw with


@dataclass(frozen=True)
class Masker:
    tokenizer: Tokenizer
    always_hidden: bool = False  # or, as in BERT, a tenth stay and a tenth become any token

    def count(self, example: Example) -> int:
        return int(np.ceil(SHARE * len(self._open(example))))

    def mask(self, examples: Sequence[Example], noise: int | None, device: torch.device) -> Masked:
        starts = np.cumsum([0, *(len(each.tokens) for each in examples)])
        original = np.concatenate([each.tokens for each in examples]).astype(np.int64)
        chosen, drawn = [], []
        for example, start in zip(examples, starts, strict=False):
            rng = np.random.default_rng([noise or 0, example.number, 1])
            chosen.append(start + rng.permutation(self._open(example))[: self.count(example)])
            drawn.append(rng.random((2, len(chosen[-1]))))
        places, (fates, chances) = np.concatenate(chosen), np.hstack(drawn)
        shown, fates = original.copy(), fates * (not self.always_hidden)
        shown[places[fates < 0.8]] = self.tokenizer.mask_token_id
        shown[places[fates > 0.9]] = chances[fates > 0.9] * len(self.tokenizer)
        columns = original, shown, places, chances.astype(np.float32)
        return Masked(*(torch.from_numpy(each).to(device) for each in columns))

    def _open(self, example: Example) -> np.ndarray:
        return np.flatnonzero(~np.isin(example.tokens, self._special))

    @cached_property
    def _special(self) -> list[int]:
        return list(self.tokenizer.all_special_ids)


def dropout_for(examples: Sequence[Example], noise: int | None, device: torch.device) -> Dropout:
    sequences = [(each.number, len(each.tokens)) for each in examples]
    return Dropout() if noise is None else Dropout.of(noise, sequences, device)


def pack_to_check(examples: Iterable[Example], device: torch.device) -> tuple[Tensor, Pack]:
    """The longest example, and after it a short neighbour that must change nothing."""
    tokens = max((each.tokens for each in examples), key=len)
    rows = tokens, tokens[:CHECKED_PLACES]
    ids = torch.from_numpy(np.concatenate(rows)).to(device, torch.long)
    return ids, Pack([len(row) for row in rows], device, Dropout())


def climb(model: Model, architecture: Architecture, ids: Tensor, pack: Pack, depth: int) -> Tensor:
    """The states after so many layers."""
    states = architecture.embed(model, ids, torch.zeros_like(ids), pack)
    for number in range(depth):
        states = architecture.layer(model, number, states, pack)
    return states


@dataclass
class MaskedLanguage:
    model: Model
    masker: Masker
    notes: list[str]
    parts: ClassVar = {"loss": 1.0}

    @classmethod
    def load(cls, name: str, tokenizer: Tokenizer, trusted: bool) -> "MaskedLanguage":
        with loading(name):
            model, report = AutoModelForMaskedLM.from_pretrained(
                name,
                dtype=torch.float32,
                trust_remote_code=trusted,
                output_loading_info=True,
                **NO_HUB_KERNELS,
            )
        require_body(name, report["missing_keys"], model.base_model_prefix)
        use_fast_linear(model)
        fresh = "The model came without a head that predicts tokens, so one was made afresh."
        return cls(model.eval(), Masker(tokenizer), [fresh] if report["missing_keys"] else [])

    def __post_init__(self) -> None:
        self._packed = find_architecture(self.model)

    @property
    def path(self) -> str:
        return "fast" if self._packed else "plain"

    def check(self, examples: Iterable[Example]) -> None:
        if not (architecture := self._packed):
            return
        ids, pack = pack_to_check(examples, self.model.device)
        places = torch.arange(pack.lengths[0], device=ids.device)[-CHECKED_PLACES:]
        if not agrees(
            self.model,
            lambda: self._fast(architecture, ids, places, pack),
            lambda: logits_at(self.model, places, input_ids=ids[None, : pack.lengths[0]]),
        ):
            self._packed = None

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)

    def counts(self, example: Example) -> list[int]:
        return [self.masker.count(example)]

    def passes(self, examples: Sequence[Example], tokens: int) -> list[list[Example]]:
        examples = [each for each in examples if self.masker.count(each)]
        sizes = [len(each.tokens) for each in examples]
        return grouped(examples, sizes, tokens) if self._packed else [[each] for each in examples]

    def losses(self, examples: Sequence[Example], noise: int | None) -> Tensor:
        masked = self.masker.mask(examples, noise, self.model.device)
        if self._packed:
            drop = dropout_for(examples, noise, self.model.device)
            pack = Pack([len(each.tokens) for each in examples], self.model.device, drop)
            logits = self._fast(self._packed, masked.shown, masked.places, pack)
        else:  # one sequence a pass, so that its dropout does not depend on the others
            torch.manual_seed((noise or 0) + examples[0].number)
            self.model.train(noise is not None)
            logits = logits_at(self.model, masked.places, input_ids=masked.shown[None])
        return summed_loss(logits, masked.original[masked.places])[None]

    def _fast(self, architecture: Architecture, ids: Tensor, places: Tensor, pack: Pack) -> Tensor:
        model = self.model
        states = climb(model, architecture, ids, pack, model.config.num_hidden_layers)[places]
        if model.config.model_type == "modernbert":
            head, states = model.decoder, model.head(model.base_model.final_norm(states))
        else:
            head = model.cls if hasattr(model, "cls") else model.lm_head
        logits: Tensor = head(states)
        return logits


def require_body(name: str, missing: Sequence[str], prefix: str) -> None:
    if lacking := sorted(key for key in missing if key.startswith(f"{prefix}.")):
        raise UserError(
            f"{name}: its weights do not fit its config.json. {len(lacking)} of them, "
            f"such as {lacking[0]}, would start at random."
        )
