"""The training loop of every objective that adapts a model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, isfinite
from time import perf_counter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from benchbuild.core.progress import Progress, no_progress
from benchbuild.models.batching import OutOfMemory, TokenBudget, within_memory
from benchbuild.models.loading import four_bits_would_help, uses_bf16
from benchbuild.training.checkpoints import Checkpoint
from benchbuild.training.config import TrainingConfig
from benchbuild.training.distributed import Processes
from benchbuild.training.gradient_checkpointing import recompute_layers
from benchbuild.training.objectives.base import Objective, TokenizedExample
from benchbuild.training.objectives.clm import Causal, EncoderDecoder
from benchbuild.training.seeds import (
    MOST_GRADIENT_NORM,
    Diverged,
    adamw,
    batches,
    step_seed,
    trim_heap,
)
from benchbuild.training.sharding import ShardedCheckpoint, shard

TOKENS_A_PASS = {"cpu": 2048, "mps": 1024, "cuda": 8192}
SHARDED_TOKENS_A_PASS = 4096  # it cannot shrink when memory runs out
DIVERGED = "It diverged: the loss is not a number. Try a lower --rate."

Group = list[TokenizedExample]  # what one pass reads
Losses = dict[str, float]  # for each part of the objective, its mean in nats


@dataclass(frozen=True)
class TrainingData:
    example: Callable[[int], TokenizedExample]
    train: Sequence[int]  # the numbers of one epoch's examples
    held_out: dict[str, Sequence[int]]  # named sets, measured before training and by epoch


@dataclass
class TrainingState:
    """All that a killed run needs, beside the weights and the optimizer."""

    step: int = 0
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)  # by step
    held_out: list[dict[str, Losses]] = field(default_factory=list)  # by epoch, from 0
    best_epoch: int = 0


@dataclass
class TrainingLoop:
    objective: Objective
    data: TrainingData
    recipe: TrainingConfig
    seed: int
    processes: Processes
    checkpoint: Checkpoint
    checkpoint_every: int | None = None
    choose_by: str | None = None  # the held-out set that picks the epoch; otherwise the last
    progress: Progress = no_progress
    sharded: bool = False  # the model comes on the CPU, and each process keeps a share of it

    def __post_init__(self) -> None:
        self.objective.check(map(self.data.example, self.data.train))
        self._recomputes = self.sharded
        if self.sharded:
            model = self.objective.model
            shard(model, self.processes)
            self.checkpoint = ShardedCheckpoint(self.checkpoint.folder, model, self.processes)
        self.weights = [each for each in self.objective.model.parameters() if each.requires_grad]
        self.optimizer = adamw(self.weights, self.recipe.rate, self.recipe.weight_decay)
        self.epoch_steps = ceil(len(self.data.train) / self.recipe.batch)
        self.steps = self.epoch_steps * self.recipe.epochs
        self.state = TrainingState(**self.checkpoint.load(self.weights, self.optimizer) or {})
        self.resumed_at = self.state.step
        self._pass = TokenBudget(TOKENS_A_PASS[self.processes.device.type])
        for table in self.objective.model.modules():
            if isinstance(table, nn.Embedding):  # or each pass would fill a gigabyte with zeros
                table.sparse = table.weight.is_cpu and not self.sharded

    def run(self) -> TrainingState:
        """Train from where the checkpoint stands. The first process ends with the best epoch."""
        state, started = self.state, perf_counter() - self.state.seconds
        if not state.held_out:
            state.held_out.append(self._measure())
        for numbers in self._batches():
            state.losses.append(self._step(numbers))
            state.step += 1
            if epoch_ends := state.step % self.epoch_steps == 0:
                self._end_epoch()
            state.seconds = perf_counter() - started
            if (self.processes.is_first or self.sharded) and self._checkpoint_is_due(epoch_ends):
                self.checkpoint.save(self.weights, self.optimizer, vars(state))
                self.checkpoint.keep_only_epoch(state.best_epoch)
            self.progress(f"Training, loss {state.losses[-1]:.3f}", state.step, self.steps)
        self.optimizer.state.clear()
        if self.processes.is_first and state.best_epoch < len(state.held_out) - 1:
            self.checkpoint.load_epoch(state.best_epoch, self.weights)
        return state

    def _batches(self) -> Iterator[list[int]]:
        state, patience = self.state, self.recipe.patience
        steps = range(state.step, self.steps)
        for numbers in batches(self.data.train, self.recipe.batch, self.seed, steps):
            if patience and state.step // self.epoch_steps - state.best_epoch >= patience:
                return
            yield numbers

    def _step(self, numbers: Sequence[int]) -> float:
        noise = step_seed(self.seed, self.state.step)
        loss = float(self._mean_losses(numbers, noise) @ self._shares)
        with within_memory(self._too_little_memory):
            if not self.sharded:
                self._add_up_gradients()
            norm: Any = nn.utils.clip_grad_norm_(self.weights, MOST_GRADIENT_NORM)
            if not isfinite(norm.full_tensor() if self.sharded else norm):
                raise Diverged
            for group in self.optimizer.param_groups:
                group["lr"] = self.recipe.rate_at(self.state.step, self.steps)
            self.optimizer.step()
        self.optimizer.zero_grad()
        if self.processes.device.type == "cpu":
            trim_heap()
        return loss

    def _add_up_gradients(self) -> None:
        for weight in self.weights:  # a process may have had no example, or an expert no token
            weight.grad = (
                torch.zeros_like(weight) if weight.grad is None else weight.grad.to_dense()
            )
        self.processes.add_up([w.grad for w in self.weights if w.grad is not None])

    def _mean_losses(self, numbers: Sequence[int], noise: int | None = None) -> Tensor:
        """Over the whole batch. With `noise`, this process's share leaves its gradients."""
        objective, device = self.objective, self.processes.device
        examples = [self.data.example(number) for number in self.processes.share(numbers)]
        counts = torch.zeros(len(objective.parts), device=device)
        counts += torch.tensor(np.sum([*map(objective.counts, examples)], axis=0)).to(counts)
        self.processes.add_up([counts])

        def attempt(tokens: int) -> Tensor:
            self.optimizer.zero_grad()
            total = torch.zeros_like(counts)
            groups = objective.passes(examples, tokens) if examples else []
            for group, weight in self._weighted(groups, numbers[0]):
                with torch.autocast(device.type, torch.bfloat16, enabled=uses_bf16(device)):
                    losses = objective.losses(group, noise) / counts.clamp(min=1)
                if noise is not None:
                    torch.autograd.backward(losses @ self._shares * weight)
                total += losses.detach() * bool(weight)
            return total

        with within_memory(self._too_little_memory):
            means = attempt(SHARDED_TOKENS_A_PASS) if self.sharded else self._fit(attempt)
        self.processes.add_up([means])
        if not means.isfinite().all():
            raise Diverged
        return means

    def _weighted(self, groups: list[Group], spare: int) -> list[tuple[Group, int]]:
        """Sharded, all processes must make as many passes, and FSDP averages their gradients."""
        if not self.sharded:
            return [(group, 1) for group in groups]
        idle = [([self.data.example(spare)], 0)] * (self.processes.most(len(groups)) - len(groups))
        return [(group, self.processes.count) for group in groups] + idle

    def _fit(self, attempt: Callable[[int], Tensor]) -> Tensor:
        """With smaller passes and, if one sequence is still too much, gradient checkpointing."""
        if not self._recomputes:
            with suppress(OutOfMemory):
                return self._pass.fit(attempt)
            recompute_layers(self.objective.model)
            self._recomputes, self._pass.tokens = True, TOKENS_A_PASS[self.processes.device.type]
        return self._pass.fit(attempt)

    @cached_property
    def _shares(self) -> Tensor:
        return torch.tensor([*self.objective.parts.values()], device=self.processes.device)

    @torch.no_grad()
    def _measure(self) -> dict[str, Losses]:
        self.progress("Measuring the held-out loss", self.state.step, self.steps)
        return {
            name: dict(zip(self.objective.parts, self._mean_losses(numbers).tolist(), strict=True))
            for name, numbers in self.data.held_out.items()
        }

    def _end_epoch(self) -> None:
        state = self.state
        state.held_out.append(self._measure())
        state.best_epoch = epoch = len(state.held_out) - 1
        if self.choose_by:
            losses = [sum(each[self.choose_by].values()) for each in state.held_out[1:]]
            state.best_epoch = 1 + int(np.argmin(losses))
            if self.processes.is_first and state.best_epoch == epoch:
                self.checkpoint.save_epoch(epoch, self.weights)

    def _checkpoint_is_due(self, epoch_ends: bool) -> bool:
        if self.checkpoint_every:
            return self.state.step % self.checkpoint_every == 0
        return self.checkpoint.is_due(self.weights, epoch_ends)

    def _too_little_memory(self) -> str:
        return (
            "There is too little memory to train this model, even on one sequence at a time. "
            f"Try {', '.join(self._remedies())}, or a smaller model."
        )

    def _remedies(self) -> Iterator[str]:
        model: Any = self.objective.model
        if isinstance(self.objective, Causal | EncoderDecoder):
            if not hasattr(model, "peft_config"):
                yield "more GPUs" if self.sharded else "--shard on several GPUs"
                yield "--method lora"
            elif four_bits_would_help(model.config):
                yield "--bits 4"
        yield "shorter sequences"
