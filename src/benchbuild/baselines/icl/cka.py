"""How alike a model's states are for the same sentences in two languages, layer by layer."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from benchbuild.baselines.llm.hf_model import Local
from benchbuild.sources.parallel import Pair
from benchbuild.stats.bootstrap import Array

FEWEST_PAIRS = 3  # of two, the similarity is always 1
AT_ONCE, LONGEST = 8, 512  # texts, and tokens of each


class Similarity(TypedDict):
    pairs: int
    layers: list[float]  # the embeddings first
    shuffled: list[float]  # the same with the sentences mismatched: what chance gives


def linear_cka(first: Array, second: Array) -> float:
    """Kornblith et al.'s centred kernel alignment. Each row stands for a sentence."""
    a, b = (centred @ centred.T for centred in (x - x.mean(axis=0) for x in (first, second)))
    return float((a * b).sum() / (np.linalg.norm(a) * np.linalg.norm(b) or 1))


def compare(model: Local, pairs: Sequence[Pair]) -> Similarity:
    own = _pooled(model, [pair.own for pair in pairs])
    other = _pooled(model, [pair.other for pair in pairs])
    return {
        "pairs": len(pairs),
        "layers": list(map(linear_cka, own, other)),
        "shuffled": list(map(linear_cka, own, np.roll(other, 1, axis=1))),
    }


def _pooled(model: Local, texts: Sequence[str]) -> Array:
    """By layer and text, the mean state of its tokens."""
    import torch
    from torch.nn.utils.rnn import pad_sequence

    reader, whole = model.reader, model.engine.model
    network = whole.get_encoder() if reader.encoder_decoder else whole.base_model
    # A decoder's first state is huge whatever its token, so a token that is left out goes first.
    lead = [] if reader.encoder_decoder else reader.lead
    encoded = map(reader.tokens, texts)
    rows = [torch.tensor([*lead, *ids][: min(LONGEST, reader.context)]) for ids in encoded]
    order, means = np.argsort([len(row) for row in rows]), []
    for start in range(0, len(rows), AT_ONCE):
        batch = [rows[place].to(whole.device) for place in order[start : start + AT_ONCE]]
        mask = pad_sequence([torch.ones_like(row) for row in batch], batch_first=True)
        with torch.inference_mode():
            ids = pad_sequence(batch, batch_first=True)
            states = network(ids, attention_mask=mask, output_hidden_states=True).hidden_states
        weights = mask[:, len(lead) :, None].float().cpu()
        sums = [(each[:, len(lead) :].float().cpu() * weights).sum(1) for each in states]
        means.append((torch.stack(sums) / weights.sum(1).clamp(min=1)).double().numpy())
    return np.concatenate(means, axis=1)[:, np.argsort(order)]
