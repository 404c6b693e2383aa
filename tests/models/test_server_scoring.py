"""A server's log-probabilities are those of the same model here."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import pytest
import torch
from llm_tasks import scores, sentiment_task
from stand_in_api import refused, said, serving
from tiny_llms import CHAT, save_tiny, tiny_model, tiny_tokenizer


@pytest.fixture
def cli(cli):
    sentiment_task(cli)
    save_tiny("llm", chat=CHAT, **SHAPE)
    # The second word's letters are not in the tokenizer, which spells them in bytes.
    Path("datasets/bel/sentiment/prompts/own.jinja").write_text(
        '{% set words = {"negative": "negative", "positive": "добра"} %}{{ sentence }}\nAnswer:',
        "utf-8",
    )
    cli("new-task", "perplexity", "--lang", "eng")
    Path("test.csv").write_text("text\nThe sentiment is positive 😀 today\nAnswer B\n", "utf-8")
    cli("import", "perplexity", "test.csv")
    return cli


SHAPE = {"hidden_size": 64, "num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 32}


def assert_same_as_local(cli, url):
    served = ("--model", "m", "--server", url, "--tokenizer", "llm")
    for task in (("sentiment", "--prompt", "own", "--shots", 1), ("perplexity",)):
        here = cli.json("baseline", "llm", *task, "--model", "llm")
        there = cli.json("baseline", "llm", *task, *served)
        assert there["metrics"] == pytest.approx(here["metrics"], rel=1e-3)
        assert "tokenizer:llm" in there["signature"]
        if "sentiment" in task:
            torch.testing.assert_close(
                *(torch.tensor(scores(r)) for r in (here, there)), atol=0.01, rtol=0
            )
        assert cli.json("baseline", "llm", *task, *served, "--dry-run")["requests"] == 0


def echoing(tokenizer):
    """Answers as vLLM and SGLang do: nothing for the first token, and one written token last."""
    model = tiny_model(**SHAPE)

    @torch.inference_mode()
    def answer(body):
        tokens = body["prompt"]
        rows = model(torch.tensor([tokens])).logits[0].log_softmax(-1)
        found = [None, *rows[range(len(tokens) - 1), tokens[1:]].tolist(), rows[-1].max().item()]
        assert body["echo"] and body["logprobs"] and body["max_tokens"] == 1
        choice = {"text": tokenizer.decode(tokens) + "x", "logprobs": {"token_logprobs": found}}
        return 200, {"choices": [choice]}

    return answer


def test_a_dry_run_counts_the_requests_that_llama_cpp_takes(cli):
    texts = ["The sentiment is positive 😀 today", "Answer B"]
    tokens = sum(len(tiny_tokenizer().encode(text, add_special_tokens=False)) for text in texts)
    with serving(echoing(tiny_tokenizer())) as server:
        served = ("--model", "m", "--server", server.options[-1], "--tokenizer", "llm")
        command = ("baseline", "llm", "perplexity", *served, "--dry-run")
        count = cli.json(*command)
        assert (count["requests"], count["llama_cpp_requests"]) == (2, tokens)
        assert f"about {tokens}." in " ".join(cli(*command).output.split())
        assert not server.requests


def test_a_server_that_echoes(cli):
    with serving(echoing(tiny_tokenizer())) as server:
        assert_same_as_local(cli, server.options[-1])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda _: refused(400, "cannot unmarshal array"), "does not give log-probabilities"),
        (lambda _: refused(404), "does not give log-probabilities"),
        (lambda _: said("Hello"), "does not give log-probabilities"),
        (lambda _: refused(400, "Prompt contains invalid tokens"), "another tokenizer"),
        (lambda _: refused(401), "Put the key"),
        (lambda _: refused(400, "maximum context length is 8"), "a few tokens below the server's"),
        (
            lambda _: (
                200,
                {"choices": [{"text": "zz", "logprobs": {"token_logprobs": [0] * 99}}]},
            ),
            "another tokenizer",
        ),
    ],
)
def test_what_a_server_lacks_is_found_before_an_item_is_sent(cli, answer, message):
    with serving(answer) as server:
        command = ("baseline", "llm", "sentiment", *server.options, "--tokenizer", "llm")
        assert message in " ".join(cli(*command, fails=True).output.split())
    assert len(server.requests) == 1


@contextmanager
def llama_cpp(model, port):
    from gguf_files import save_gguf

    save_gguf(model, tiny_tokenizer(chat=CHAT), "llm.gguf")
    command = ["llama-server", "--model", "llm.gguf", "--port", str(port), "--threads", "1"]
    command += ["--log-disable", "--flash-attn", "off", "-ctk", "f32", "-ctv", "f32"]
    with subprocess.Popen(command) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.mark.skipif(not shutil.which("llama-server"), reason="llama.cpp is not installed")
def test_llama_cpp(cli):
    model = tiny_model(**SHAPE)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with llama_cpp(model, port) as url:
        assert_same_as_local(cli, url)
    model.model.norm.weight.data *= 1.5  # as if trained further, so the file's size stays
    model.save_pretrained("llm")
    with llama_cpp(model, port) as url:
        assert_same_as_local(cli, url)
    options = ("--model", "m", "--server", url, "--tokenizer", "llm")
    with llama_cpp(model, port):
        assert cli.json("baseline", "llm", "perplexity", *options)["details"]["reused"] == 2
