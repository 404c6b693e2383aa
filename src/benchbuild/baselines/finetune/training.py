"""The training loop: Trainer's recipe, over any classifier."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from heapq import nlargest
from math import ceil, isfinite, prod
from time import perf_counter
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from benchbuild.baselines.cuda_graphs import CudaGraphs
from benchbuild.baselines.fast_paths import agrees
from benchbuild.baselines.finetune.checkpoints import Checkpoint
from benchbuild.baselines.finetune.classifiers import Classifier, PackedClassifier
from benchbuild.baselines.finetune.recipe import Recipe
from benchbuild.baselines.metrics import point_scores
from benchbuild.baselines.models import out_of_memory
from benchbuild.baselines.steps import (
    MOST_GRADIENT_NORM,
    Diverged,
    adamw,
    batches,
    noise_of,
    trim_heap,
)
from benchbuild.core.funnel import Progress, no_progress

# A CPU gains nothing from larger passes, and the system may kill a process that asks for too much.
CPU_TOKENS_A_PASS = 2048
MOST_ITEMS_A_PASS = 128
WEIGHTS_BETWEEN_TRIMS = 100  # six of BERT's layers

Result = TypeVar("Result")


@dataclass(frozen=True)
class Examples:
    """Item `n` is the classifier's sequence `n` or, with options, `width` of them in a row."""

    gold: Sequence[int]
    train: range
    validation: range
    width: int = 1
    metric: str = "accuracy"  # which chooses the epoch

    def sequences(self, items: Sequence[int]) -> list[int]:
        return [item * self.width + option for item in items for option in range(self.width)]


@dataclass
class State:
    """All that a killed run needs, beside the weights and the optimizer."""

    step: int = 0
    seconds: float = 0.0
    train_scores: list[Tensor] = field(default_factory=list)  # by epoch, as each item was learnt
    losses: list[float] = field(default_factory=list)  # by finished epoch
    validation: list[float] = field(default_factory=list)  # the first metric, by finished epoch
    best_epoch: int = 0  # from 1


class Loop:
    def __init__(
        self, classifier: Classifier, examples: Examples, recipe: Recipe, seed: int
    ) -> None:
        self.classifier, self.examples, self.recipe, self.seed = classifier, examples, recipe, seed
        self.device = classifier.model.device
        self.weights = [each for each in classifier.model.parameters() if each.requires_grad]
        self.optimizer = adamw(self.weights, recipe.rate, recipe.weight_decay)
        self.state = State()
        self.earlier_seconds = 0.0  # spent before the checkpoint that it went on from
        self.epoch_steps = ceil(len(examples.train) / recipe.batch)
        self.steps = self.epoch_steps * recipe.epochs
        self._gold = torch.tensor(examples.gold)
        self._tokens_a_pass = CPU_TOKENS_A_PASS if self.device.type == "cpu" else 2**16
        self._graphs = self._new_graphs()
        if self.device.type == "cpu":  # so that gradients take the room that activations leave
            for weight in self.weights[WEIGHTS_BETWEEN_TRIMS::WEIGHTS_BETWEEN_TRIMS]:
                weight.register_post_accumulate_grad_hook(lambda _: trim_heap())

    def run(self, checkpoint: Checkpoint, progress: Progress = no_progress) -> None:
        """Train, from where the checkpoint stands, and leave the best epoch in the model."""
        if stored := checkpoint.load(self.weights, self.optimizer):
            self.state = State(**stored)
            self.earlier_seconds = self.state.seconds
        state, started = self.state, perf_counter() - self.state.seconds
        if self._graphs and not self._fitting(self._replay_agrees):
            self._graphs = None
        steps = range(state.step, self.steps)
        for items in batches(self.examples.train, self.recipe.batch, self.seed, steps):
            loss = self._step(items)
            if self.device.type == "cpu":
                trim_heap()
            if epoch_ends := state.step % self.epoch_steps == 0:
                self._end_epoch(checkpoint)
            state.seconds = perf_counter() - started
            if state.step < self.steps and checkpoint.is_due(self.weights, epoch_ends):
                checkpoint.save(self.weights, self.optimizer, vars(state))
                checkpoint.keep_only_epoch(state.best_epoch)
            progress(self._describe(loss), state.step, self.steps)
        self.optimizer.state.clear()
        self.optimizer.zero_grad()
        self._graphs = None
        if state.best_epoch < self.recipe.epochs:
            checkpoint.load_epoch(state.best_epoch, self.weights)

    @torch.no_grad()
    def predict(self, items: Sequence[int]) -> Tensor:
        """Log-probabilities: a row for each item, a column for each label."""
        scores = self._fitting(lambda: torch.cat([self._scores(p) for p in self._passes(items)]))
        if not scores.isfinite().all():
            raise Diverged
        return scores.cpu()

    @property
    def decay(self) -> float:
        """What weight decay alone made of a weight, up to the best epoch."""
        steps = range(self.state.best_epoch * self.epoch_steps)
        return prod(1 - self._rate(step) * self.recipe.weight_decay for step in steps)

    def _rate(self, step: int) -> float:
        return self.recipe.rate * (1 - step / self.steps)

    def _step(self, items: list[int]) -> float:
        state = self.state
        scores = self._fitting(lambda: self._find_gradients(items))
        norm = nn.utils.clip_grad_norm_(self.weights, MOST_GRADIENT_NORM, foreach=None)
        for group in self.optimizer.param_groups:
            group["lr"] = self._rate(state.step)
        self.optimizer.step()
        if not self._graphs:
            self.optimizer.zero_grad()
        scores = scores.cpu()  # only now, so that a GPU never waits for the work above
        loss = float(nn.functional.nll_loss(scores, self._gold[items]))
        if not isfinite(loss + float(norm)):
            raise Diverged
        if state.step % self.epoch_steps == 0:
            state.train_scores.append(torch.zeros(len(self.examples.train), scores.shape[1]))
        state.train_scores[-1][items] = scores
        state.step += 1
        return loss

    def _find_gradients(self, items: list[int]) -> Tensor:
        # A graph adds to the very tensors that it was captured with.
        self.optimizer.zero_grad(set_to_none=not self._graphs)
        noise = noise_of(self.seed, self.state.step)
        return torch.cat([self._learn(part, len(items), noise) for part in self._passes(items)])

    def _learn(self, part: list[int], count: int, noise: int) -> Tensor:
        """Add the gradients of a part of a batch of `count` items, and give its scores."""

        def learn(classify: Callable[..., Tensor], gold: Tensor, *inputs: object) -> Tensor:
            scores = classify(*inputs).view(len(gold), -1).log_softmax(-1)
            torch.autograd.backward(nn.functional.nll_loss(scores, gold, reduction="sum") / count)
            return scores.detach()

        numbers, gold = self.examples.sequences(part), self._gold[part].to(self.device)
        if self._graphs and isinstance(self.classifier, PackedClassifier):
            classify, inputs = self.classifier.fixed_shape(numbers, noise)
            return self._graphs.run(count, partial(learn, classify), gold, *inputs)
        return learn(self.classifier, gold, numbers, noise)

    def _scores(self, items: Sequence[int]) -> Tensor:
        return self.classifier(self.examples.sequences(items)).view(len(items), -1).log_softmax(-1)

    def _passes(self, items: Sequence[int]) -> Iterator[list[int]]:
        part: list[int] = []
        for item in items:
            size = self.classifier.size(self.examples.sequences([*part, item]))
            if part and (size > self._tokens_a_pass or len(part) == MOST_ITEMS_A_PASS):
                yield part
                part = []
            part.append(item)
        yield part

    def _fitting(self, work: Callable[[], Result]) -> Result:
        """Do the work again in smaller passes, for as long as it runs out of memory."""
        while True:
            try:
                return work()
            except (RuntimeError, MemoryError) as error:
                if not (out_of_memory(error) and self._tokens_a_pass):
                    raise
            self._tokens_a_pass //= 2
            self._graphs = self._graphs and self._new_graphs()  # the old ones hold their memory

    def _replay_agrees(self) -> bool:
        """Whether a graph gives the gradients that the same step gives without one."""
        size = self.classifier.size
        items = nlargest(
            self.recipe.batch, self.examples.train, lambda n: size(self.examples.sequences([n]))
        )

        @torch.enable_grad()
        def gradients(repeats: int) -> Tensor:
            self._graphs = self._new_graphs()
            for _ in range(repeats):  # the second time, the step is captured and replayed
                self._find_gradients(items)
            return torch.stack([each.grad.norm() for each in self.weights if each.grad is not None])

        return agrees(self.classifier.model, partial(gradients, 2), partial(gradients, 1))

    def _new_graphs(self) -> CudaGraphs | None:
        packed = isinstance(self.classifier, PackedClassifier)
        return CudaGraphs(self.device) if packed and self.device.type == "cuda" else None

    def _end_epoch(self, checkpoint: Checkpoint) -> None:
        state, train, validation = self.state, self.examples.train, self.examples.validation
        state.losses.append(
            float(nn.functional.nll_loss(state.train_scores[-1], self._gold[train]))
        )
        epoch = len(state.losses)
        if not validation:
            state.best_epoch = epoch
            return
        gold, said = self._gold[validation].tolist(), self.predict(validation).argmax(-1).tolist()
        state.validation.append(point_scores(gold, said)[self.examples.metric])
        state.best_epoch = 1 + int(np.argmax(state.validation))
        if state.best_epoch == epoch < self.recipe.epochs:
            checkpoint.save_epoch(epoch, self.weights)

    def _describe(self, loss: float) -> str:
        epoch = ceil(self.state.step / self.epoch_steps)
        validation = "".join(f", validation {each:.3f}" for each in self.state.validation[-1:])
        return f"epoch {epoch}/{self.recipe.epochs}, loss {loss:.3f}{validation}"
