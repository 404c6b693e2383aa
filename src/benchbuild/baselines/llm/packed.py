"""The fast path: each distinct token once, without padding.

The tree of all questions goes through the model in slices. A mask lets a token see only its
ancestors, and the cache keeps only the tokens that a later slice descends from.
"""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers import Cache, DynamicLayer

from benchbuild.baselines.llm.attention import Masks, additive, layer_masks, using_attention
from benchbuild.baselines.llm.gpu import Blocks, attend_in_blocks, takes_blocks
from benchbuild.baselines.llm.passes import Batch, Model, Sums, log_probabilities, with_cache
from benchbuild.baselines.llm.questions import Question, Scored, Target, Tree, grow_tree


class _Layer(DynamicLayer):
    """One layer's keys and values, in room taken once, so that a long prefix is never copied."""

    def __init__(self, room: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.room, self.kept = room, 0
        self.stores: list[Tensor] = []

    def update(self, key_states: Tensor, value_states: Tensor, *args: Any, **kwargs: Any) -> Any:
        pair = (key_states, value_states)
        if not self.stores:
            self.stores = [x.new_empty(*x.shape[:2], self.room, x.shape[3]) for x in pair]
        end = self.kept + key_states.shape[2]
        for store, new in zip(self.stores, pair, strict=True):
            store[:, :, self.kept : end] = new
        self.keys, self.values = (store[:, :, :end] for store in self.stores)
        return self.keys, self.values

    def get_seq_length(self) -> int:
        return self.kept

    @torch.inference_mode()
    def keep(self, first: int, others: Tensor) -> None:
        """Drop all but the `first` tokens and those at the places in `others`."""
        self.kept = first + len(others)
        for store in self.stores:
            store[:, :, first : self.kept] = store[:, :, others.to(store.device)]


class _Walk:
    """Where a model is in a tree."""

    def __init__(self, model: Model, tree: Tree, longest: int) -> None:
        self.model, self.tree, self.longest = model, tree, longest
        self.tokens, self.positions, self.ends = (
            torch.frombuffer(column, dtype=torch.int32).to(model.device, torch.long)
            for column in (tree.tokens, tree.positions, tree.ends)
        )
        self.done = 0
        self.cached = self.tokens[:0]  # the nodes in the cache
        self.layers: list[Any] = []

    def step(self, size: int) -> tuple[list[Target], list[float]]:
        """Run the next slice. If memory runs out, nothing has moved and it can be tried again."""
        start, stop = self.done, min(self.done + size, len(self.tokens))
        new = torch.arange(start, stop, device=self.tokens.device)
        nodes = torch.cat([self.cached, new])
        every = self.tree.targets
        targets = every[bisect_left(every, (start,)) : bisect_left(every, (stop,))]
        cache = Cache(layer_class_to_replicate=partial(_Layer, self.longest + size))  # type: ignore[arg-type]
        cache.layers = list(self.layers)
        inputs: dict[str, object] = with_cache(self.model, cache)
        if in_blocks := takes_blocks(self.model):
            blocks = Blocks.of(new, nodes, self.ends, max(self.tree.positions[start:stop]))
            masks = self._masks(new[blocks.rows], nodes[blocks.columns])
            inputs["blocks"] = blocks
        else:
            masks = self._masks(new[None], nodes[None])
        with using_attention(self.model, attend_in_blocks) if in_blocks else nullcontext():
            values = log_probabilities(
                self.model,
                [target.node - start for target in targets],
                targets,
                input_ids=self.tokens[None, start:stop],
                position_ids=self.positions[None, start:stop],
                attention_mask=masks,
                **inputs,
            )
        self.done, self.layers = stop, cache.layers
        self._keep(nodes, self.ends[nodes] > stop)
        return targets, values

    def _keep(self, nodes: Tensor, needed: Tensor) -> None:
        self.cached, in_place = nodes[needed], int(needed.long().cumprod(0).sum())
        moved = needed.nonzero()[in_place:, 0]
        for layer in self.layers:
            layer.keep(in_place, moved)

    def _masks(self, rows: Tensor, columns: Tensor) -> Masks:
        """Both hold a list of nodes for each block."""
        rows, columns = rows[:, None, :, None], columns[:, None, None]
        seen = (columns <= rows) & (rows < self.ends[columns])

        def mask(window: int | None) -> Tensor:
            if not window:
                return additive(seen, self.model.dtype)
            near = self.positions[rows] - window < self.positions[columns]
            return additive(seen & near, self.model.dtype)

        return layer_masks(self.model, self.longest, mask)


def score_packed(model: Model, questions: Sequence[Question], batch: Batch) -> Scored:
    """The first question is among the first to be scored."""
    walk = _Walk(
        model,
        grow_tree(questions, questions[0].context),
        max(question.length for question in questions),
    )
    sums = Sums(questions)
    while walk.done < len(walk.tokens):
        yield from sums.add(*batch.fit(walk.step))
