"""`adapt` and `baseline tune`, from the command to the folder."""

import json
import socket
import time
from math import log
from pathlib import Path

import pytest
from adapted import checkpoints, gap, save_encoder, start, torch, write_corpus  # noqa: F401
from llm_tasks import add_rows, prompts, reviews, scores, sentiment_task
from samples import task
from tiny_llms import CHAT, save_tiny
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoTokenizer,
)

from benchbuild.core.events import Add, Judgement
from benchbuild.core.items import Item, digest
from benchbuild.curate.ledger import Ledger
from benchbuild.training import adapters, objective_module
from benchbuild.training.config import TrainingConfig, Tuning
from benchbuild.training.data.token_store import TokenStore
from benchbuild.training.objectives.clm import Causal

CPU = ("--device", "cpu")  # these tests hold results to fp32's rounding
SMALL = ("--max-length", 32, "--batch", 8, "--rate", 3e-3, *CPU)


@pytest.fixture
def project(cli):
    sentiment_task(cli)
    add_rows(cli, "sentiment", "train", reviews("play", 12))
    write_corpus()
    save_tiny("llm", initializer_range=0.1)


pytestmark = pytest.mark.usefixtures("project")


def adapt(cli, *arguments, model="llm", output="out"):
    return cli.json("adapt", "--model", model, "-o", output, *SMALL, *arguments)


def tune(cli, *arguments, model="llm"):
    small = ("--model", model, "--epochs", 3, "--batch", 5, "--rate", 0.01, "--bits", "none")
    return cli.json("baseline", "tune", "sentiment", *small, *CPU, *arguments)


@pytest.fixture
def learnt(monkeypatch):
    """The text of every example that the loop asks for."""
    seen, example = [], TokenStore.example
    monkeypatch.setattr(TokenStore, "example", lambda *a: seen.append(example(*a)) or seen[-1])
    decode = AutoTokenizer.from_pretrained("llm").decode
    return lambda: "".join(decode(each.tokens) for each in seen)


@pytest.mark.parametrize("method", ["full", "lora"])
def test_an_llm_learns_and_is_an_ordinary_model_afterwards(cli, method, checkpoints):  # noqa: F811
    record = adapt(cli, "corpus.txt", "--method", method)
    [part] = record["parts"]
    assert record["settings"]["objective"] == "causal"
    assert part["after"]["loss"] < part["before"]["loss"] - 0.2
    _, report = AutoModelForCausalLM.from_pretrained("out", output_loading_info=True)
    assert not any(report.values())
    assert cli.json("baseline", "llm", "sentiment", "--model", "out")["status"] == "finished"
    again = adapt(cli, "corpus.txt", "--method", method, model="out", output="more")
    assert again["parts"][0]["before"] == pytest.approx(part["after"], abs=1e-4)
    assert adapt(cli, "corpus.txt", "--method", method)["reused"]
    assert not [path for path in checkpoints.rglob("*") if path.is_file()]


def test_an_encoder_learns_and_can_be_fine_tuned(cli):
    record = adapt(cli, "corpus.txt", "--epochs", 2, model=save_encoder("bert"))
    [part] = record["parts"]
    assert record["settings"]["objective"] == "mlm"
    assert part["after"]["loss"] < part["before"]["loss"] - 0.5
    assert not any(
        AutoModelForMaskedLM.from_pretrained("out", output_loading_info=True)[1].values()
    )
    cli("baseline", "finetune", "sentiment", "--model", "out", "--epochs", 1, "--seeds", 1)


def test_detection_learns_on_a_random_deberta(cli):
    model = save_encoder("deberta", "deberta-v2")
    record = adapt(cli, write_corpus(lines=700), "--epochs", 2, model=model)
    [part] = record["parts"]
    assert record["settings"]["objective"] == "rtd"
    assert part["after"]["generator"] < part["before"]["generator"] - 1
    share = part["after"]["replaced"]
    guessing = -share * log(share) - (1 - share) * log(1 - share)  # by that share alone
    assert part["after"]["detection"] < guessing - 0.01
    assert sum("random weights" in note for note in record["notes"]) == 2
    assert not AutoModel.from_pretrained("out", output_loading_info=True)[1]["missing_keys"]
    cli("baseline", "finetune", "sentiment", "--model", "out", "--epochs", 1, "--seeds", 1)
    masked = adapt(cli, write_corpus(), "--objective", "mlm", model="out", output="masked")
    assert masked["settings"]["objective"] == "mlm"


def test_held_out_text_is_removed_from_corpora_and_both_sides_of_pairs(cli, learnt):
    with Path("corpus.txt").open("a", encoding="utf-8") as file:
        file.write("Owls say that THE FILM is  dull, and leave.\nThe play is dull.\n")
    Path("pairs.tsv").write_text(
        "bel\teng\nThe book is fine!\tfoxes\nbadgers\tthe film is awful\notters\tvoles\n", "utf-8"
    )
    corpus, pairs = adapt(cli, "corpus.txt", "--parallel", "pairs.tsv", "--max-length", 99)["parts"]
    assert (corpus["read"], corpus["removed"], pairs["read"], pairs["removed"]) == (62, 1, 3, 2)
    assert "otters" in learnt() and "play" in learnt()
    assert not any(word in learnt() for word in ("Owls", "foxes", "badgers"))


def test_languages_share_a_budget(cli):
    small, large = write_corpus("small.txt", 10), write_corpus("large.txt", 300)
    Path("pairs.tsv").write_text("".join(f"word {n}\tslova {n}\n" for n in range(99)), "utf-8")
    mix = (small, f"rus={large}", "--parallel", "pairs.tsv", "--parallel-share", 0.1)
    own, other, pairs = adapt(cli, *mix, "--budget", "6k")["parts"]
    assert own["trained"] == pytest.approx(4 * own["characters"], abs=2)
    assert 550 < pairs["trained"] <= 600
    assert 5900 < own["trained"] + other["trained"] + pairs["trained"] <= 6000


def test_weights_divide_the_budget_and_are_signed(cli):
    corpora = write_corpus("own.txt", 300), f"rus={write_corpus('other.txt', 300)}"
    record = adapt(cli, *corpora, "--budget", "4k", "--weights", "ru=3,bel=1")
    assert [part["trained"] for part in record["parts"]] == pytest.approx([1000, 3000], abs=100)
    assert "|weights:bel=1,rus=3|" in record["signature"]
    assert "too little text" not in str(record["notes"])


def test_a_weight_that_the_text_cannot_fill_is_reported(cli):
    corpora = write_corpus("own.txt", 10), f"rus={write_corpus('other.txt', 300)}"
    record = adapt(cli, *corpora, "--budget", "6k", "--weights", "bel=9,rus=1")
    assert [note[:3] for note in record["notes"] if "too little text" in note] == ["bel"]


def test_instructions_and_translations_give_a_base_model_its_chat_template(cli, learnt):
    asked = "Name a tree that grows by the river"
    rows = [{"instruction": f"Tree {n}?", "output": "birch", "original": asked} for n in range(20)]
    rows += [{"instruction": asked, "output": "alder", "original": asked}]
    rows += [{"instruction": "Any news?", "output": "The film is dull."}]
    rows += [{"instruction": "long " * 99, "output": "elm"}, {"instruction": "Eh?", "output": ""}]
    Path("chat.json").write_text(json.dumps(rows), encoding="utf-8")
    Path("pairs.tsv").write_text("bel\teng\nvouk\twolf\nsame here\tsame here\n", "utf-8")
    data = ("--chat", "chat.json", "--parallel", "pairs.tsv", "--max-length", 99)
    chat, forth, back = adapt(cli, *data)["parts"]
    assert (chat["read"], chat["removed"], [*chat["dropped"].values()]) == (24, 1, [1, 1, 1])
    assert chat["after"]["loss"] < chat["before"]["loss"] - 0.5
    assert (forth["name"], back["name"], sum(forth["dropped"].values())) == (
        "bel-eng",
        "eng-bel",
        1,
    )
    cli("new-task", "translation", "--lang", "bel")
    add_rows(cli, "translation", "test", [{"source_text": "wolf", "target_text": "vouk"}])
    [line] = prompts(cli, "translation", "--model", "out")
    assert line["prompt"] + "vouk</s>" in learnt()
    plain = AutoTokenizer.from_pretrained("out")
    asked = plain.apply_chat_template([{"role": "user", "content": "Tree 1?"}])["input_ids"]
    assert asked.count(plain.bos_token_id) == 1 and "<s><s>" not in learnt()
    assert not any(word in learnt() for word in ("alder", "news", "elm", "same"))
    assert cli.json("baseline", "llm", "sentiment", "--model", "out")["settings"]["chat"]


def test_a_base_model_learns_to_stop_where_its_template_ends_a_turn(cli):
    save_tiny("base", chat=CHAT.replace("</s>", "<pad>"))
    # As some published models have it. transformers loads this, but refuses to save it.
    Path("base/generation_config.json").write_text('{"eos_token_id": 2, "temperature": 0.9}')
    Path("chat.json").write_text('[{"instruction": "Tree?", "output": "birch"}]')
    adapt(cli, "--chat", "chat.json", model="base")
    assert AutoModelForCausalLM.from_pretrained("out").generation_config.eos_token_id == [2, 0]


def test_a_folder_that_lost_its_weights_is_made_again_and_another_commands_is_left(cli):
    adapt(cli, "corpus.txt")
    Path("out/model.safetensors").unlink()
    assert not adapt(cli, "corpus.txt")["reused"] and Path("out/model.safetensors").exists()
    Path("out/adaptation.json").unlink()
    refused = cli("adapt", "corpus.txt", "--model", "llm", "-o", "out", fails=True)
    assert "another command saved" in refused.output


def test_a_loss_that_is_no_number_fails_the_run(cli):
    failed = cli(
        "adapt",
        "corpus.txt",
        "--model",
        "llm",
        "-o",
        "out",
        "--rate",
        1e30,
        "--max-length",
        32,
        fails=True,
    )
    assert "diverged" in failed.output and not list(Path("out").iterdir())
    tuning = ("baseline", "tune", "sentiment", "--model", "llm", "--bits", "none", "--rate", 1e30)
    run = json.loads(cli(*tuning, "--json", fails=True).stdout)
    assert (run["status"], run["metrics"]) == ("failed", {})


def test_a_folder_is_replaced_whole_or_not_at_all(cli, monkeypatch):
    adapt(cli, "corpus.txt")
    Path("out/notes.txt").write_text("mine")
    before = {path.name: path.read_bytes() for path in Path("out").iterdir()}

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(type(AutoTokenizer.from_pretrained("llm")), "save_pretrained", full)
        failed = cli("adapt", "corpus.txt", "--model", "llm", "-o", "out", fails=True)
    assert "No space" in failed.output
    assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == before
    adapt(cli, "corpus.txt", "--seed", 1)
    assert Path("out/model.safetensors").read_bytes() != before["model.safetensors"]
    assert Path("out/notes.txt").read_text() == "mine" and not list(Path().glob(".out*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Name a corpus"),
        (("absent.txt",), "absent.txt: no such file"),
        (("corpus.txt", "--epochs", 5), "at most 4 times"),
        (("corpus.txt", "--budget", "much"), "not a number of characters"),
        (("corpus.txt", "--budget", "3"), "less than one sequence"),
        (("corpus.txt", "--weights", "bel=1"), "divides a budget"),
        (("corpus.txt", "--budget", "4k", "--weights", "bel=0"), "above 0"),
        (("corpus.txt", "--budget", "4k", "--weights", "bel=half"), "not a number"),
        (("corpus.txt", "--budget", "4k", "--weights", "bel+rus=1"), "each language"),
        (("corpus.txt", "--budget", "4k", "--weights", "bel_Cyrl=1,bel_Latn=3"), "bel twice"),
        (("corpus.txt", "--objective", "rtd"), "only with causal"),
        (("corpus.txt", "--bits", 4), "Add --method"),
        (("corpus.txt", "-o", "datasets"), "holds other files"),
        (("corpus.txt", "-o", "llm"), "the folder of --model"),
        (("tested.txt",), "1 hold validation or test text"),
    ],
)
def test_a_slip_is_named(cli, arguments, message):
    Path("tested.txt").write_text("The film is dull.")
    assert message in cli("adapt", "--model", "llm", "-o", "out", *arguments, fails=True).output


@pytest.mark.parametrize(
    ("kind", "method", "bits"),
    [
        ("llama", "lora", "none"),
        ("llama", "dora", "none"),
        ("llama", "ia3", "none"),
        ("gpt2", "ia3", "none"),
        ("t5", "lora", "none"),
        ("llama", "lora", "auto"),
        ("llama", "dora", "4"),
        ("llama", "ia3", "4"),
        ("llama", "lora", "8"),
    ],
)
def test_a_tuned_model_is_saved_with_the_scores_of_its_run(cli, kind, method, bits):
    if bits != "none":
        pytest.importorskip("bitsandbytes")
    sizes = {"hidden_size": 64, "intermediate_size": 64} if kind == "llama" else {}
    save_tiny("base", kind, CHAT if kind == "llama" else None, **sizes)
    run = tune(cli, "--method", method, "--bits", bits, "--save", "tuned", model="base")
    losses = run["details"]["validation_losses"]
    assert losses[run["details"]["best_epoch"]] == min(losses) < losses[0]
    assert run["settings"].get("bits") == {"none": None, "8": 8}.get(bits, 4)
    saved = cli.json("baseline", "llm", "sentiment", "--model", "tuned", *CPU)
    assert scores(saved) == pytest.approx(
        scores(run), abs=0.5 if bits == "8" else 2e-3
    )  # 8 rounds states too
    assert saved["details"]["parameters"] == run["details"]["parameters"]


def test_ia3_on_quantised_weights_keeps_the_states_in_bf16(monkeypatch):
    pytest.importorskip("bitsandbytes")
    monkeypatch.setattr(adapters, "pick_dtype", lambda _: "bfloat16")
    model = adapters.load_llm_for_training(Tuning("llm", "ia3", bits="8"), torch.device("cpu"))
    assert model(input_ids=torch.tensor([[5, 6]])).logits.dtype == torch.bfloat16


@pytest.mark.parametrize("method", ["dora", "ia3"])
def test_on_bf16_weights_the_adapter_is_fp32(cli, monkeypatch, method):
    monkeypatch.setattr(adapters, "pick_dtype", lambda _: "bfloat16")
    model = adapters.load_llm_for_training(Tuning("llm", method, bits="none"), torch.device("cpu"))
    kinds = {(each.requires_grad, each.dtype) for each in model.parameters()}
    assert kinds == {(True, torch.float32), (False, torch.bfloat16)}
    losses = tune(cli, "--method", method)["details"]["validation_losses"]
    assert losses[-1] < losses[0]


def test_the_best_epoch_is_kept_and_patience_ends_the_run(cli, monkeypatch):
    losses = iter([9.0, 5.0, 4.0, 4.5, 4.2, 1.0])
    with monkeypatch.context() as patch:
        patch.setattr(
            objective_module.ObjectiveModule,
            "_measure",
            lambda *_: {"validation": {"loss": next(losses)}},
        )
        patch.setattr(TrainingConfig, "rate_at", lambda *_: 0.01)
        stopped = tune(cli, "--epochs", 9, "--patience", 2)
        assert (stopped["details"]["best_epoch"], len(stopped["details"]["losses"])) == (2, 4)
        losses = iter([9.0, 5.0, 4.0])
        assert scores(tune(cli, "--epochs", 2)) == scores(stopped)


def test_items_out_of_domain_do_not_choose_the_epoch(cli):
    losses = tune(cli)["details"]["validation_losses"]
    far = Item("far", {"sentence": "Rain."}, tags={"distribution": "out"}, split="validation")
    label = Judgement(item="far", role="reference", shown=digest(far.fields), answer="negative")
    Ledger(task()).store([Add(item="far", content=far), label])
    again = tune(cli)["details"]
    assert "reused" not in again and again["validation_losses"] == losses


def test_a_finished_run_is_repeated_only_when_its_items_change(cli):
    first = tune(cli)
    assert tune(cli)["details"]["reused"] and first["details"]["removed_items"] == 0
    cli("new-task", "sentiment", "--lang", "bel", "--name", "other")
    add_rows(cli, "other", "test", reviews("play", 2))
    assert tune(cli)["details"]["reused"]
    second = tune(cli, "--save", "tuned")
    assert second["signature"] != first["signature"]
    assert (second["details"]["train_items"], second["details"]["removed_items"]) == (10, 2)
    assert "llm (lora" in cli("report", "--format", "markdown").stdout


def test_a_killed_run_resumes_to_the_same_weights(cli, checkpoints):  # noqa: F811
    model, data = save_encoder("deberta", "deberta-v2"), ("corpus.txt", "--epochs", 4)
    whole = adapt(cli, *data, model=model, output="whole")
    command = ("adapt", *data, *SMALL, "--model", model, "-o", "out", "--checkpoint-every", 3)
    with start("-m", "benchbuild", *command) as process:
        while not list(checkpoints.rglob("latest")):
            assert process.poll() is None, process.communicate()
            time.sleep(0.005)
        process.kill()
    assert not list(Path("out").iterdir())
    assert 0 < adapt(cli, *data, model=model)["resumed_at"] < whole["steps"]
    assert gap("out", "whole") == 0


_BOTH = """
from benchbuild.cli import app
from benchbuild.training.sharding import ShardedCheckpoint
import contextlib, json, sys

def save_and_die(*given, save=ShardedCheckpoint.save):
    save(*given)
    ShardedCheckpoint.save = save
    raise ZeroDivisionError

ShardedCheckpoint.save = save_and_die
for command in json.loads(sys.argv[1]):
    with contextlib.suppress(ZeroDivisionError):
        assert not app([*map(str, command), "--json"], standalone_mode=False)
"""


def in_two_processes(commands):
    """What each command prints."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    Path("both.py").write_text(_BOTH)
    torchrun = ("-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1")
    script = ("both.py", json.dumps(commands))
    with start(
        *torchrun, f"--master-port={port}", *script, OMP_NUM_THREADS="1", **_loopback()
    ) as process:
        output, errors = process.communicate(timeout=900)
    assert process.returncode == 0, errors
    return [json.loads(line) for line in output.splitlines()]


def test_two_processes_give_the_result_of_one(cli):
    """Of 12 items in batches of 11, the last batch leaves one process with nothing to do."""
    encoder = save_encoder("deberta", "deberta-v2")
    tuning = ["baseline", "tune", "sentiment", "--model", "llm", "--method", "ia3"]
    finetuning = ["baseline", "finetune", "sentiment", "--model", encoder, "--seeds", 2]
    commands = [
        ["adapt", "corpus.txt", "--model", "llm", *SMALL, "--batch", 7, "-o"],
        ["adapt", "corpus.txt", "--model", encoder, *SMALL, "--rate", 3e-4, "-o"],
        [*tuning, "--batch", 11, *CPU, "--save"],
        [*finetuning, "--batch", 11, "--patience", 2, "--rate", 3e-4, *CPU, "--save"],
    ]
    records = in_two_processes([[*each, f"two-{n}"] for n, each in enumerate(commands)])
    for number, (command, record) in enumerate(zip(commands, records, strict=True)):
        assert cli.json(*command, f"one-{number}")["signature"] == record["signature"]
        assert gap(f"one-{number}", f"two-{number}") < 1e-4
    assert gap("llm", "two-0") > 1e-2
    for path in task().folder.glob("runs/*.json"):
        path.unlink()
    for alone, together in zip(
        cli.json(*commands[3][:-1])["runs"], records[3]["runs"], strict=True
    ):
        assert together["details"]["loss"] == pytest.approx(alone["details"]["loss"], abs=1e-5)
        assert together["details"]["validation"] == alone["details"]["validation"]
        assert scores(together) == pytest.approx(scores(alone), abs=1e-4)


def test_a_sharded_run_resumes_and_gives_the_result_of_one_process(cli):
    """The last batch has one sequence, so one process has nothing to do.

    As in Gemma 3, the embeddings are tied, and an image encoder gets no gradient.
    """
    text = save_tiny("tied", "gemma3_text", initializer_range=0.1)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = AutoConfig.for_model(
        "gemma3",
        text_config=AutoConfig.from_pretrained(text),
        vision_config=sizes | {"num_hidden_layers": 1},
    )
    AutoModelForCausalLM.from_config(config).save_pretrained("tied")
    command = ["adapt", write_corpus(lines=20), "--model", "tied", *SMALL]
    sequences = cli.json(*command, "--batch", 1, "-o", "count")["steps"]
    command += ["--batch", sequences - 1, "--epochs", 3, "--checkpoint-every", 3]
    [record] = in_two_processes([[*command, "--shard", "-o", "two"]] * 2)
    alone = cli.json(*command, "-o", "one")
    assert (record["signature"], record["resumed_at"]) == (alone["signature"], 3)
    assert record["parts"][0]["after"] == pytest.approx(alone["parts"][0]["after"], abs=1e-4)
    assert gap("one", "two") < 1e-4 < 1e-2 < gap("tied", "two")
    assert "several processes" in cli(*command, "--shard", "-o", "three", fails=True).output


def test_layers_are_computed_again_when_one_sequence_does_not_fit(cli, monkeypatch):
    adapt(cli, "corpus.txt", output="roomy")
    losses, kept = Causal.losses, []

    def cramped(*given):
        def keep(tensor):
            kept.append(1)
            if len(kept) > 30:
                raise torch.OutOfMemoryError("CUDA out of memory.")
            return tensor

        kept.clear()
        with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
            return losses(*given)

    monkeypatch.setattr(Causal, "losses", cramped)
    adapt(cli, "corpus.txt")
    assert gap("out", "roomy") < 1e-5
    said = ["checkpointing" in Path(f, "adaptation.json").read_text() for f in ("out", "roomy")]
    assert said == [True, False]
    monkeypatch.setattr(objective_module, "recompute_layers", lambda _: None)
    failed = cli("adapt", "corpus.txt", "--model", "llm", "-o", "more", fails=True)
    assert "too little memory" in failed.output


def _loopback():
    """Left to itself, gloo listens on the address of the machine's name."""
    names = [name for _, name in socket.if_nameindex() if name in ("lo", "lo0")]
    return {"GLOO_SOCKET_IFNAME": names[0]} if names else {}
