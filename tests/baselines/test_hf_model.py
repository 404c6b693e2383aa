import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from llm_tasks import add_rows, predictions, prompts, reviews, scores, sentiment_task
from real_models import real_model
from tiny_llms import (
    CHAT,
    harness_scores,
    plain_score,
    save_tiny,
    tiny_model,
    tiny_tokenizer,
    torch,
    transformers,
)

from benchbuild.models import loading, response_cache


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("models") / "tiny", chat=CHAT)


def llm(cli, model, *options, task="sentiment"):
    return cli.json("baseline", "llm", task, "--model", model, "--device", "cpu", *options)


def failure(cli, model, *options):
    return cli("baseline", "llm", "sentiment", "--model", model, *options, fails=True).output


def assert_agrees_with_references(cli, folder, *options):
    run, lines = llm(cli, folder, *options), prompts(cli, "sentiment", "--model", folder, *options)
    config = transformers.AutoConfig.from_pretrained(folder)
    kind = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
    plain = getattr(transformers, kind).from_pretrained(folder, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    wanted = []
    for line in lines:
        context = tokenizer.encode(line["prompt"], add_special_tokens="<s>" not in line["prompt"])
        choices = [tokenizer.encode(each, add_special_tokens=False) for each in line["choices"]]
        wanted += [plain_score(plain, context, choice) for choice in choices]
    assert [each["id"] for each in predictions(run)] == [line["id"] for line in lines]
    assert scores(run) == pytest.approx(wanted, abs=1e-3)
    assert scores(run) == pytest.approx(harness_scores(plain, tokenizer, lines), abs=1e-3)


@pytest.mark.parametrize("chat", ["--chat", "--no-chat"])
def test_what_prompts_prints_is_what_is_scored(cli, model, chat):
    sentiment_task(cli)
    assert_agrees_with_references(cli, model, "--shots", 2, chat)


@pytest.mark.parametrize(
    "name", ["HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2", "google/flan-t5-small"]
)
def test_real_models_agree_with_a_plain_pass_and_the_harness(cli, name):
    sentiment_task(cli, test=2)
    assert_agrees_with_references(cli, real_model(name), "--shots", 1)


def test_both_accuracies_follow_from_the_scores(cli, model):
    source = '{% set words = {"negative": "A", "positive": "~~ not a bad one"} %}{{ sentence }}'
    (sentiment_task(cli, test=5) / "prompts/long.jinja").write_text(source)
    run = llm(cli, model, "--prompt", "long")
    gold = {item["id"]: item["label"] == "positive" for item in cli.items("sentiment")}
    for metric, lengths in (("accuracy", (1, 1)), ("accuracy_norm", (1, 16))):
        rows = [(line["id"], *line["scores"]) for line in predictions(run)]
        hits = [(yes / lengths[1] > no / lengths[0]) == gold[id] for id, no, yes in rows]
        assert run["metrics"][metric] == pytest.approx(sum(hits) / 5)
    assert run["metrics"]["accuracy"] != run["metrics"]["accuracy_norm"]


def test_the_chat_template_is_in_the_signature_and_the_cache_key(cli, model):
    sentiment_task(cli)
    chat, plain = llm(cli, model), llm(cli, model, "--no-chat")
    assert "|chat:True|" in chat["signature"]
    assert "|chat:False|" in plain["signature"]
    assert plain["details"]["reused"] == 0
    assert scores(chat) != scores(plain)


def test_one_load_serves_many_tasks_and_settings(cli, model, monkeypatch):
    sentiment_task(cli)
    cli("new-task", "sentiment", "--lang", "bel", "--name", "more")
    add_rows(cli, "more", "test", reviews("song", 3))
    add_rows(cli, "more", "train", reviews("play", 2))
    loads, load = [], loading.load_model
    monkeypatch.setattr(loading, "load_model", lambda *given: loads.append(1) or load(*given))
    options = ["more", "--prompt", "eng", "--prompt", "bel", "--shots", "0,2"]
    found = llm(cli, model, *options)
    assert len({run["signature"] for run in found["runs"]}) == 8
    first_two = sorted(run["metrics"]["accuracy"] for run in found["runs"][:2])
    assert [found["spread"][0][end] for end in ("min", "max")] == first_two
    shown = cli("baseline", "llm", "sentiment", "--model", model, "--device=cpu", *options).output
    assert "across the prompts" in shown
    assert "Length-normalised" in shown
    assert len(loads) == 1


def test_a_killed_run_resumes(cli, model, monkeypatch):
    folder, add = sentiment_task(cli), response_cache.ResponseCache.add

    def add_or_die(self, key, result):
        if len(self.known) == 5:  # four items, and whether the model reasons by itself
            raise SystemExit(1)
        add(self, key, result)

    with monkeypatch.context() as patch:
        patch.setattr(response_cache.ResponseCache, "add", add_or_die)
        failure(cli, model, "--device", "cpu")
    [kept] = folder.glob("runs/cache/*.jsonl")
    kept.write_bytes(kept.read_bytes()[:-9])
    resumed = llm(cli, model)
    assert resumed["details"]["reused"] == 3
    assert llm(cli, model)["details"]["reused"] == 6
    found, fresh = scores(resumed), llm(cli, model, "--fresh")
    assert fresh["details"]["reused"] == 0
    assert found == pytest.approx(scores(fresh), abs=1e-4)


def test_only_what_changed_is_scored_again(cli, tmp_path):
    folder, model = sentiment_task(cli), save_tiny(tmp_path / "tiny")
    llm(cli, model)
    path = folder / "prompts/eng.jinja"
    path.write_text(
        path.read_text().replace("{{ sentence }}", '{{ sentence | replace("dull", "x") }}')
    )
    add_rows(cli, "sentiment", "test", reviews("song", 1))
    assert llm(cli, model)["details"]["reused"] == 5
    save_tiny(model, initializer_range=0.2)
    assert llm(cli, model)["details"]["reused"] == 0


def test_the_run_says_how_many_examples_were_dropped(cli, tmp_path):
    sentiment_task(cli)
    model = save_tiny(tmp_path / "short", "gpt2", n_positions=130)
    run, lines = (
        llm(cli, model, "--shots=6"),
        prompts(cli, "sentiment", "--shots=6", "--model", model),
    )
    dropped = sum(6 - line["prompt"].count("The book") for line in lines)
    assert 0 < dropped == run["details"]["dropped_examples"] < 36
    assert any(f"{dropped} examples were dropped" in note for note in run["notes"])


def test_a_slower_path_is_announced(cli, tmp_path):
    sentiment_task(cli)
    assert "slower" in " ".join(llm(cli, save_tiny(tmp_path / "mamba", "mamba"))["notes"])


def test_remote_code_runs_only_when_trusted(cli, tmp_path, monkeypatch):
    sentiment_task(cli)
    monkeypatch.setattr(
        "transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "code")
    )
    model = save_tiny(tmp_path / "own")
    (model / "own.py").write_text(
        "from transformers import LlamaConfig, LlamaForCausalLM\nopen('ran', 'w').close()\n"
        "class Config(LlamaConfig):\n    model_type = 'own'\n"
        "class Model(LlamaForCausalLM):\n    config_class = Config\n"
    )
    config = json.loads((model / "config.json").read_text()) | {"model_type": "own"}
    config["auto_map"] = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (model / "config.json").write_text(json.dumps(config))
    assert "--trust-remote-code" in failure(cli, model)
    assert not Path("ran").exists()
    assert llm(cli, model, "--trust-remote-code")["items"] == 6


@pytest.mark.parametrize("bits", [8, 4])
def test_a_quantised_model_scores_nearly_the_same(cli, tmp_path, bits):
    pytest.importorskip("bitsandbytes")
    sentiment_task(cli)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "head_dim": 32, "initializer_range": 0.03}
    model = save_tiny(tmp_path / "tiny", **sizes)
    whole, small = llm(cli, model), llm(cli, model, "--bits", bits)
    assert f"|bits:{bits}|" in small["signature"]
    assert scores(whole) != scores(small) == pytest.approx(scores(whole), abs=0.2)


def test_models_that_cannot_be_scored_get_a_short_message(cli, tmp_path):
    sentiment_task(cli)
    assert "neither a folder nor a model" in failure(cli, "./no/such/model")
    assert "no chat template" in failure(cli, save_tiny(tmp_path / "base"), "--chat")
    broken = tiny_model()
    broken.model.save_pretrained(tmp_path / "headless")
    broken.lm_head.weight.data[:] = torch.nan
    broken.save_pretrained(tmp_path / "nan")
    for name, message in (("headless", "lacks lm_head"), ("nan", "not numbers")):
        tiny_tokenizer().save_pretrained(tmp_path / name)
        assert message in failure(cli, tmp_path / name)
    assert not list(Path("datasets").rglob("llm-*.json"))


class ClosedHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(401)
        self.send_header("X-Error-Code", "GatedRepo" if "gated" in self.path else "RepoNotFound")
        self.end_headers()

    do_GET = do_HEAD


def test_a_gated_or_missing_model_gets_its_remedy(cli, monkeypatch):
    from huggingface_hub import constants

    sentiment_task(cli)
    with HTTPServer(("127.0.0.1", 0), ClosedHub) as hub:
        url = f"http://127.0.0.1:{hub.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=hub.serve_forever, args=[0.01]).start()
        try:
            assert "Ask for access" in failure(cli, "someone/gated")
            assert "Check the spelling" in failure(cli, "someone/missing")
        finally:
            hub.shutdown()
