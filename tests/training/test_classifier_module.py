"""The fast path is the same training as a plain padded loop."""

from copy import deepcopy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
import torch
from tiny_encoders import FAST, KINDS, LAYERS, tiny_config
from transformers import (
    AutoConfig,
    AutoModelForSequenceClassification,
    get_linear_schedule_with_warmup,
)

from benchbuild.core.errors import UserError
from benchbuild.models.encoder_tokens import TokenizedInput
from benchbuild.models.fast import encoder_forward, linear
from benchbuild.models.fast.dropout import Dropout
from benchbuild.training import classifiers
from benchbuild.training.checkpoints import Checkpoint
from benchbuild.training.classifier_module import Examples
from benchbuild.training.config import Recipe
from benchbuild.training.distributed import Processes
from benchbuild.training.finetuner import Finetuner

CPU = torch.device("cpu")
RECIPE = Recipe(epochs=2, rate=5e-5, batch=6, weight_decay=0.5)
TRAIN, SEED = range(14), 5


def sequences(count):
    """Pairs of very different lengths, which leave half of the vocabulary unused."""
    random = np.random.default_rng(0)
    return [
        TokenizedInput(random.integers(2, 40, n, np.int32), (np.arange(n) > n // 2).astype(np.int8))
        for n in random.integers(3, 45, count)
    ]


def make(kind, dropout=0.0, outputs=3):
    torch.manual_seed(0)
    config = tiny_config(kind, dropout)
    config.num_labels = outputs
    return AutoModelForSequenceClassification.from_config(config).eval()


def tuner(width=1, device=CPU, recipe=RECIPE):
    examples = Examples([n % 3 for n in range(16)], TRAIN, range(0), width)
    return Finetuner(sequences(16 * width), examples, recipe, Processes.on(device.type))


def trained(model, depth=None, using=None):
    tuning = (using or tuner()).start(deepcopy(model), depth)
    with TemporaryDirectory() as folder:
        tuning.train(SEED, Checkpoint(Path(folder)))
    return tuning


def weights(tuning):
    return tuning.whole_model().state_dict()


def lower_part(name, depth):
    """What freezing should hold still, told by name."""
    stack = [f".{word}.{n}." for word in ("layer", "layers") for n in range(depth)]
    return any(part in name for part in ("embeddings.", "encoder.LayerNorm", *stack))


def padded_loop(model, depth, width):
    """Trainer's recipe, written with nothing of ours. Gives each epoch's loss."""
    data = tuner(width)
    for name, weight in model.named_parameters():
        weight.requires_grad_(depth is None or not lower_part(name, depth))
    named = [(n, w) for n, w in model.train().named_parameters() if w.requires_grad]
    exempt = [w for n, w in named if "bias" in n or "norm" in n.lower()]
    decaying = [w for _, w in named if not any(w is other for other in exempt)]
    groups = [{"params": decaying, "weight_decay": 0.5}, {"params": exempt, "weight_decay": 0}]
    optimizer = torch.optim.AdamW(groups, RECIPE.rate)
    schedule = get_linear_schedule_with_warmup(optimizer, 0, 6)
    for epoch in range(2):
        total = 0
        for items in torch.tensor(np.random.default_rng([SEED, epoch]).permutation(14)).split(6):
            rows = [data.sequences[item * width + n] for item in items for n in range(width)]
            ids, types = torch.zeros(2, len(rows), max(map(len, rows)), dtype=torch.long)
            for n, row in enumerate(rows):
                ids[n, : len(row)], types[n, : len(row)] = map(torch.tensor, (row.ids, row.types))
            extra = {"token_type_ids": types} if model.config.model_type == "bert" else {}
            logits = model(ids, attention_mask=(ids > 0).long(), **extra).logits
            loss = torch.nn.functional.cross_entropy(logits.view(len(items), -1), items % 3)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step(), schedule.step(), optimizer.zero_grad()
            total += loss.item() * len(items)
        yield total / 14


def assert_same(found, expected):
    """All within 1e-4, and most far closer. Softmax ignores the keys' bias, so its gradient is
    rounding error alone, which Adam scales up to a step of either sign."""
    for name, weight in expected.items():
        idle = name.endswith(("key.bias", "key_proj.bias", "k_lin.bias"))
        assert (found[name] - weight).abs().max() < (1e-4 if idle else 5e-6), name


@pytest.mark.parametrize("depth", [None, 0, 2, LAYERS])
@pytest.mark.parametrize("kind", [*FAST, "distilbert"])
def test_loss_and_weights_match_a_plain_padded_loop(kind, depth):
    model = make(kind)
    tuning = trained(model, depth)
    losses = list(padded_loop(model, depth, width=1))
    assert tuning.packed == (kind in FAST)
    assert tuning.module.state.losses == pytest.approx(losses, abs=1e-4)
    assert_same(weights(tuning), model.state_dict())


def test_multiple_choice_matches_a_plain_padded_loop():
    model = make("bert", outputs=1)
    tuning = trained(model, using=tuner(width=3))
    losses = list(padded_loop(model, None, width=3))
    assert tuning.module.state.losses == pytest.approx(losses, abs=1e-4)


@pytest.mark.parametrize("depth", [0, 1, LAYERS])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "albert"])
def test_frozen_weights_do_not_move_and_the_others_do(kind, depth):
    model = make(kind, dropout=0.1)
    after = weights(trained(model, depth))
    still = {
        n for n, w in model.named_parameters() if torch.equal(w, after[n]) and ".conv." not in n
    }
    assert still == {
        name
        for name, _ in model.named_parameters()
        if lower_part(name, depth) and ".conv." not in name
    }
    assert kind != "deberta-v2" or "deberta.encoder.rel_embeddings.weight" in still


def test_shared_layers_freeze_all_or_none():
    model = make("albert")
    with pytest.raises(UserError, match="share their weights"):
        trained(model, 1)
    after = weights(trained(model, LAYERS))
    moved = {n.split(".")[-2] for n, w in model.named_parameters() if not torch.equal(w, after[n])}
    assert moved == {"pooler", "classifier"}


def test_stored_frozen_states_change_nothing(monkeypatch):
    model, shared = make("deberta-v2", dropout=0.1), tuner()
    alone = weights(trained(model, 2))
    for depth in (LAYERS, 1):
        trained(model, depth, shared)
    torch.testing.assert_close(weights(trained(model, 2, shared)), alone, atol=0, rtol=0)
    monkeypatch.setattr(classifiers, "MAX_FROZEN_BYTES", 150 * 32 * 4)
    crowded = trained(model, 2)
    assert 0 < len(crowded.module.classifier.frozen.states) < 16
    assert_same(weights(crowded), alone)


@pytest.mark.parametrize("kind", FAST)
def test_running_out_of_memory_splits_the_batch_and_keeps_the_result(kind, monkeypatch):
    # With the usual 1e-8, Adam turns the rounding of a gradient near 0 into a step, on some CPUs.
    monkeypatch.setattr(torch.optim, "AdamW", partial(torch.optim.AdamW, eps=1e-6))
    model = make(kind, dropout=0.1)
    roomy, whole_pass, refused = trained(model), classifiers.PackedClassifier.__call__, []

    def cramped(self, numbers, noise=None):
        if self.size(numbers) > 60:
            refused.append(numbers)
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return whole_pass(self, numbers, noise)

    monkeypatch.setattr(classifiers.PackedClassifier, "__call__", cramped)
    split = trained(model)
    assert refused
    assert split.module.state.losses == pytest.approx(roomy.module.state.losses, abs=1e-4)
    assert_same(weights(split), weights(roomy))


def test_dropout_is_fair_and_fresh_at_each_use():
    drop, ones = Dropout.of(1, [(0, 200), (1, 200)], CPU), torch.ones(400, 768)
    first, second = (drop(ones, torch.nn.Dropout(0.1)) for _ in range(2))
    assert first.unique().tolist() == pytest.approx([0, 1 / 0.9], abs=1e-4)
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.003)
    assert (first == 0).float().mean(0).std() == pytest.approx((0.09 / 400) ** 0.5, rel=0.15)
    for one, other in ((first, second), (first[:200], first[200:])):
        assert ((one == 0) & (other == 0)).float().mean() == pytest.approx(0.01, abs=0.002)


@pytest.mark.parametrize("kind", FAST)
def test_dropout_disturbs_the_logits_as_much_as_transformers_own(kind):
    model, rows = make(kind, dropout=0.1), sequences(1) * 40
    fast = classifiers.PackedClassifier(model, rows, encoder_forward.find_architecture(model))
    with torch.no_grad():
        ours, theirs = (
            torch.cat([each(range(40), noise) for noise in range(0, 1000, 100)]).std(0).mean()
            for each in (fast, classifiers.PlainClassifier(model, rows))
        )
    assert float(ours) == pytest.approx(float(theirs), rel=0.12)


def test_a_fast_path_that_disagrees_with_transformers_is_not_used():
    model = make("bert")
    model.bert.encoder.layer[0].attention.self.scaling = 1.0
    assert not trained(model).packed


@pytest.mark.parametrize("kind", FAST)
def test_bf16_autocast_keeps_fp32_weights_and_nearly_the_same_loss(kind, monkeypatch):
    """The CPU's autocast stands in for CUDA's."""
    model = make(kind, dropout=0.1)
    exact = trained(model, 1).module.state.losses
    monkeypatch.setattr(linear, "has_fast_linear", lambda: False)
    monkeypatch.setattr(classifiers, "_precision", lambda _: torch.autocast("cpu", torch.bfloat16))
    rounded = trained(model, 1)
    assert exact != rounded.module.state.losses == pytest.approx(exact, rel=0.05)
    assert {weight.dtype for weight in rounded.whole_model().parameters()} == {torch.float32}


@pytest.mark.parametrize("kind", ["canine", "convbert", "fnet"])
def test_a_prediction_does_not_depend_on_the_other_items_where_padding_shows(kind):
    sizes = {"hidden_size": 32, "num_attention_heads": 4, "intermediate_size": 48}
    config = AutoConfig.for_model(kind, **sizes, num_hidden_layers=1, initializer_range=0.2)
    model = AutoModelForSequenceClassification.from_config(config)
    classify = classifiers.PlainClassifier(model, sequences(8))
    torch.testing.assert_close(classify(range(8)), torch.cat([classify([n]) for n in range(8)]))
