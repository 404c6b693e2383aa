"""Every command that loads a model gives on CUDA what it gives on the CPU, up to rounding."""

from pathlib import Path

import pytest
from adapted import checkpoints, save_encoder, torch, write_corpus  # noqa: F401
from llm_tasks import add_rows, predictions, reviews, scores, sentiment_task
from tiny_llms import CHAT, save_tiny

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
SMALL = ("--epochs", 2, "--batch", 4, "--rate", 1e-3)


@pytest.fixture
def both(cli):
    """Runs a command on the CPU and on the GPU."""
    sentiment_task(cli)
    add_rows(cli, "sentiment", "train", reviews("play", 12))
    sizes = {"hidden_size": 64, "intermediate_size": 64, "head_dim": 32}  # as 4 bits need them
    save_tiny("llm", chat=CHAT, initializer_range=0.05, **sizes)
    return lambda *command: [cli.json(*command, "--device", each) for each in ("cpu", "cuda")]


@pytest.mark.parametrize("bits", [(), ("--bits", 8), ("--bits", 4)])
def test_labels(both, bits):
    cpu, gpu = both(
        "baseline", "llm", "sentiment", "--model", "llm", "--shots", 2, "--fresh", *bits
    )
    assert scores(gpu) == pytest.approx(scores(cpu), abs=0.05)
    assert (gpu["details"]["device"], gpu["details"]["method"]) == ("cuda", "packed")


@pytest.mark.parametrize("options", [(), ("--beams", 2), ("--bits", 4), ("--bits", 8)])
def test_translations(cli, both, options):
    cli("new-task", "translation", "--lang", "bel")
    rows = [{"source": row["sentence"], "target": "Так."} for row in reviews("song", 5)]
    add_rows(cli, "translation", "test", rows)
    command = ("baseline", "llm", "translation", "--model", "llm", "--dtype", "float32", "--fresh")
    cpu = predictions(cli.json(*command, *options, "--device", "cpu"))
    gpu = cli.json(*command, *options, "--device", "cuda")
    assert (gpu["details"]["device"], gpu["details"]["method"]) == ("cuda", "prefix")
    assert "--bits" in options or predictions(gpu) == cpu  # each device quantises in its own way


def test_perplexity(cli, both):
    cli("new-task", "perplexity", "--lang", "bel")
    add_rows(cli, "perplexity", "test", [{"text": f"Text {n} goes on. " * 30} for n in range(3)])
    cpu, gpu = both("baseline", "llm", "perplexity", "--model", "llm", "--max-length", 200)
    assert gpu["metrics"] == pytest.approx(cpu["metrics"], rel=0.01)


def test_diagnose(cli, both):
    pairs = "".join(f"слова {n} тут\tword {n} here\n" for n in range(9))
    Path("pairs.tsv").write_text(f"bel\teng\n{pairs}", "utf-8")
    cpu, gpu = both("diagnose", "--model", "llm", "--parallel", "pairs.tsv")
    assert gpu["information_parity"] == pytest.approx(cpu["information_parity"], rel=0.01)


@pytest.mark.parametrize("plain", [(), ("--plain",)])
def test_finetune(cli, both, plain):
    from tiny_encoders import save_tiny

    command = ("baseline", "finetune", "sentiment", "--seeds", 1, *SMALL, *plain)
    cpu, gpu = both(*command, "--model", save_tiny("encoder", dropout=0.0), "--save", "saved")
    assert gpu["details"]["loss"] == pytest.approx(cpu["details"]["loss"], rel=0.05)
    assert gpu["details"]["path"] == ("plain" if plain else "fast")
    assert cli.json(*command, "--model", "saved")["status"] == "finished"


@pytest.mark.parametrize(
    ("method", "bits"),
    [("lora", "4"), ("lora", "8"), ("dora", "none"), ("ia3", "none"), ("ia3", "4")],
)
def test_tune(cli, both, method, bits):
    options = ("--method", method, "--bits", bits, "--save", "saved")
    cpu, gpu = both("baseline", "tune", "sentiment", "--model", "llm", *SMALL, *options)
    assert (gpu["details"]["path"], gpu["details"]["method"]) == ("fast", "packed")
    losses = [run["details"]["validation_losses"] for run in (gpu, cpu)]
    assert losses[0] == pytest.approx(losses[1], rel=0.02)
    saved = cli.json("baseline", "llm", "sentiment", "--model", "saved")
    assert scores(saved) == pytest.approx(scores(gpu), abs=0.1)


@pytest.mark.parametrize("kind", ["llm", "bert", "deberta-v2"])
def test_adapt(both, kind):
    model = "llm" if kind == "llm" else save_encoder("encoder", kind)
    cpu, gpu = both(
        "adapt", write_corpus(), "--model", model, *SMALL, "--max-length", 32, "-o", "out"
    )
    assert gpu["path"] == "fast"
    for when, tolerance in (("before", 0.02), ("after", 0.1)):
        assert gpu["parts"][0][when] == pytest.approx(cpu["parts"][0][when], rel=tolerance)
