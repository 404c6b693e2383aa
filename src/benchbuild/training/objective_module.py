"""Training on tokenized text with one of the objectives, for `adapt` and `baseline tune`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from benchbuild.core.progress import Progress
from benchbuild.models.batching import OutOfMemory, TokenBudget
from benchbuild.models.loading import four_bits_would_help, uses_bf16
from benchbuild.training.config import TrainingConfig
from benchbuild.training.distributed import Processes
from benchbuild.training.gradient_checkpointing import recompute_layers
from benchbuild.training.loop import Diverged, TrainingModule, TrainingState
from benchbuild.training.objectives.base import Objective, TokenizedExample
from benchbuild.training.objectives.clm import Causal, EncoderDecoder
from benchbuild.training.sharding import shard

TOKENS_PER_PASS = {"cpu": 2048, "mps": 1024, "cuda": 8192}
SHARDED_TOKENS_PER_PASS = 4096  # a sharded pass cannot be made smaller when memory runs out

Group = list[TokenizedExample]  # what one forward pass reads
Losses = dict[str, float]  # the mean of each part of the objective, in nats


@dataclass(frozen=True)
class TrainingData:
    example: Callable[[int], TokenizedExample]
    train: Sequence[int]  # the numbers of one epoch's examples
    held_out: dict[str, Sequence[int]]  # named sets, measured at the start and after each epoch


@dataclass
class ObjectiveState(TrainingState):
    losses: list[float] = field(default_factory=list)  # for each step
    held_out: list[dict[str, Losses]] = field(default_factory=list)  # for each epoch, from 0


class ObjectiveModule(TrainingModule[ObjectiveState]):
    def __init__(
        self,
        objective: Objective,
        data: TrainingData,
        config: TrainingConfig,
        processes: Processes,
        choose_by: str | None = None,
        sharded: bool = False,
    ) -> None:
        """`choose_by` names the held-out set that chooses the epoch. Without it, the last is kept.

        With `sharded`, the model must be on the CPU, and each process keeps a part of it.
        """
        objective.check(map(data.example, data.train))
        if sharded:
            shard(objective.model, processes)
        super().__init__(objective.model, data.train, config, processes)
        self.objective, self.data, self.choose_by = objective, data, choose_by
        self.is_sharded = self.recomputes_layers = sharded
        self._budget = TokenBudget(TOKENS_PER_PASS[processes.device.type])
        self._loss_weights = torch.tensor([*objective.parts.values()], device=processes.device)
        for table in objective.model.modules():
            if isinstance(table, nn.Embedding):  # a dense gradient is a gigabyte of zeros per pass
                table.sparse = table.weight.is_cpu and not sharded

    def start(self, stored_state: dict[str, Any], progress: Progress) -> None:
        self.state = ObjectiveState(**stored_state)
        if not self.state.held_out:
            self.state.held_out.append(self._measure(progress))

    def compute_gradients(self, batch: list[int], step_seed: int) -> Tensor:
        loss = self._mean_losses(batch, step_seed) @ self._loss_weights
        for weight in self.weights:
            # An idle expert or an image encoder has no gradient. Without one it would get no state
            # in the optimizer, and a sharded checkpoint could not be read back.
            if weight.grad is None:
                weight.grad = torch.zeros_like(weight)
            elif weight.grad.is_sparse:
                weight.grad = weight.grad.to_dense()
        return loss

    def end_step(self, batch: list[int], output: Tensor) -> float:
        self.state.losses.append(float(output))
        return self.state.losses[-1]

    def end_epoch(self, progress: Progress) -> list[float]:
        self.state.held_out.append(self._measure(progress))
        if not self.choose_by:
            return []
        return [-sum(losses[self.choose_by].values()) for losses in self.state.held_out[1:]]

    def memory_message(self) -> str:
        """Tell the user what to try when even the smallest pass does not fit in memory."""
        return (
            "There is too little memory to train this model, even on one sequence at a time. "
            f"Try {', '.join(self._remedies())}, or a smaller model."
        )

    def _remedies(self) -> Iterator[str]:
        model: Any = self.objective.model
        if isinstance(self.objective, Causal | EncoderDecoder):
            if not hasattr(model, "peft_config"):
                yield "more GPUs" if self.is_sharded else "--shard on several GPUs"
                yield "--method lora"
            elif four_bits_would_help(model.config):
                yield "--bits 4"
        yield "shorter sequences"

    @torch.no_grad()
    def _measure(self, progress: Progress) -> dict[str, Losses]:
        measured: dict[str, Losses] = {}
        for name, numbers in self.data.held_out.items():
            progress("Measuring the held-out loss", len(measured), len(self.data.held_out))
            losses = self._mean_losses(numbers).tolist()
            measured[name] = dict(zip(self.objective.parts, losses, strict=True))
        return measured

    def _mean_losses(self, batch: Sequence[int], step_seed: int | None = None) -> Tensor:
        """Return each part's mean over the batch. With `step_seed`, also set the gradients."""
        objective, device = self.objective, self.processes.device
        examples = [self.data.example(number) for number in self.processes.share(batch)]
        counts = torch.zeros(len(objective.parts), device=device)
        counts += torch.tensor(np.sum([*map(objective.counts, examples)], axis=0)).to(counts)
        self.processes.add_up([counts])

        def attempt(tokens: int) -> Tensor:
            self.free_gradients()
            total = torch.zeros_like(counts)
            groups = objective.passes(examples, tokens) if examples else []
            for group, scale in self._scaled(groups, filler=batch[0]):
                with torch.autocast(device.type, torch.bfloat16, enabled=uses_bf16(device)):
                    losses = objective.losses(group, step_seed) / counts.clamp(min=1)
                if step_seed is not None:
                    torch.autograd.backward(losses @ self._loss_weights * scale)
                total += losses.detach() * bool(scale)
            return total

        means = attempt(SHARDED_TOKENS_PER_PASS) if self.is_sharded else self._retry_on_oom(attempt)
        self.processes.add_up([means])
        if not means.isfinite().all():
            raise Diverged
        return means

    def _scaled(self, groups: list[Group], filler: int) -> list[tuple[Group, int]]:
        """Pair each group with the factor for its gradients.

        FSDP averages the gradients of the processes, and all must make the same number of passes.
        So a process with fewer groups repeats the example `filler`, with a factor of 0.
        """
        if not self.is_sharded:
            return [(group, 1) for group in groups]
        missing = self.processes.maximum(len(groups)) - len(groups)
        fillers = [([self.data.example(filler)], 0)] * missing
        return [(group, self.processes.count) for group in groups] + fillers

    def _retry_on_oom(self, attempt: Callable[[int], Tensor]) -> Tensor:
        """Try smaller passes. If one sequence is still too much, turn on gradient checkpointing."""
        if not self.recomputes_layers:
            with suppress(OutOfMemory):
                return self._budget.retry_on_oom(attempt)
            recompute_layers(self.objective.model)
            self.recomputes_layers = True
            self._budget.tokens = TOKENS_PER_PASS[self.processes.device.type]
        return self._budget.retry_on_oom(attempt)
