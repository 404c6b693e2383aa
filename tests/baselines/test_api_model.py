import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from llm_tasks import GOOD, predictions, prompts, sentiment_task
from stand_in_api import refused, said, serving

from benchbuild.baselines.llm.answer_parsing import read_answer

KEY = "sk-very-secret"
BLOCKED = {"code": 403, "metadata": {"error_type": "content_policy_violation"}}


def right(body):
    item = body["messages"][0]["content"].split("\n\n")[-1]
    return said(f"<think>0 or 1?</think>The answer is {int(any(word in item for word in GOOD))}.")


@pytest.fixture
def server(cli):
    sentiment_task(cli)
    with serving(right) as server:
        server.options = ("sentiment", *server.options)
        server.command = ("baseline", "llm", *server.options)
        yield server


def test_generated_answers_are_scored_and_marked_so(cli, server):
    run = cli.json(*server.command, "--shots", 2, "--max-tokens", 77)
    assert (run["metrics"]["accuracy"], run["metrics"]["unreadable"]) == (1, 0)
    assert "scoring:generated" in run["signature"]
    assert run["details"]["input_tokens"] == 60
    sent = sorted(body["messages"][0]["content"] for *_, body in server.requests)
    assert sent == sorted(line["prompt"] for line in prompts(cli, *server.options, "--shots", 2))
    assert {body["max_tokens"] for *_, body in server.requests} == {77}


def test_requests_are_counted_before_any_is_sent(cli, server):
    count = cli.json(*server.command, "--dry-run", "--max-tokens", 10)
    assert (count["requests"], count["most_output_tokens"], server.requests) == (6, 60, [])
    assert cli(*server.command, "--limit", 2).output.startswith("2 requests")
    assert cli(*server.command).output.startswith("4 requests")


def test_requests_run_side_by_side(cli, server):
    together = threading.Barrier(5, timeout=20)

    def answer(body):
        if len(server.requests) > 1:
            together.wait()
        return right(body)

    server.answer = answer
    assert cli.json(*server.command, "--retries", 0)["metrics"]["accuracy"] == 1


def test_passing_faults_are_retried(cli, server):
    faults = [refused(429), refused(500), "slow", said(""), said(None)]

    def answer(body):
        fault = faults.pop(0) if faults else None
        time.sleep(1.5 if fault == "slow" else 0)
        return fault if isinstance(fault, tuple) else right(body)

    server.answer = answer
    assert cli.json(*server.command, "--timeout", 1)["metrics"]["accuracy"] == 1
    assert not faults


def test_a_lasting_fault_gives_no_score_and_the_run_resumes(cli, server):
    server.answer = lambda body: right(body) if len(server.requests) <= 4 else refused(500)
    failed = cli(*server.command, "--retries", 1, "--concurrency", 1, fails=True)
    assert "Run the same command" in failed.output
    assert not list(Path().rglob("llm-*.json"))
    server.answer, server.requests = right, []
    assert cli.json(*server.command)["metrics"]["accuracy"] == 1
    assert len(server.requests) == 2


def test_an_unreadable_answer_is_wrong_and_counted(cli, server):
    odd = {"dull": said("I cannot say."), "fine": said("<think>1", "length"), "grim": said("")}
    server.answer = lambda body: next((odd[w] for w in odd if w in str(body)), right(body))
    run = cli.json(*server.command)
    assert (run["metrics"]["accuracy"], run["metrics"]["unreadable"]) == (0.5, 0.5)
    assert [line["prediction"] for line in predictions(run)].count(None) == 3
    assert "Raise --max-tokens" in " ".join(run["notes"])
    assert cli.json(*server.command, "--dry-run")["requests"] == 1


def test_a_reply_without_choices_is_empty_and_does_not_stop_the_run(cli, server):
    nothing = 200, {"object": "chat.completion", "usage": {"completion_tokens": 0}}
    server.answer = lambda body: nothing if "dull" in str(body) else right(body)
    assert "1 of those were empty" in " ".join(cli.json(*server.command)["notes"])


def test_reasoning_models_get_the_parameters_that_they_take(cli, server):
    def answer(body):
        if "max_tokens" in body:
            return refused(400, "'max_tokens' is refused. Use 'max_completion_tokens' instead.")
        return refused(400, "Unsupported: 'temperature'") if "temperature" in body else right(body)

    server.answer = answer
    assert "temperature 0" in " ".join(cli.json(*server.command)["notes"])
    assert len(server.requests) == 8


def test_a_refusal_or_a_filter_costs_one_item_and_one_request(cli, server):
    odd = {
        "dull": said(None, refusal="I cannot answer 0 to that."),
        "grim": said(None, "content_filter"),
        "fine": refused(400, "The prompt was flagged.", code="invalid_prompt"),
    }
    server.answer = lambda body: next((odd[w] for w in odd if w in str(body)), right(body))
    for _ in range(2):
        run = cli.json(*server.command)
    assert (run["metrics"]["accuracy"], len(server.requests)) == (0.5, 6)
    assert "3 of those were refused" in " ".join(run["notes"])


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        (refused(429, "You exceeded your quota.", type="insufficient_quota"), "no credit left"),
        (refused(400, "max_tokens is too large: 1024.", param="max_tokens"), "Lower --max-tokens"),
        (refused(200, "The provider is down."), "The provider is down."),
    ],
)
def test_a_fault_that_waiting_cannot_mend_is_named_at_once(cli, server, fault, remedy):
    server.answer = lambda body: fault
    assert remedy in cli(*server.command, fails=True).output
    assert len(server.requests) == 1


def test_a_rate_limit_is_waited_out_as_long_as_its_headers_say(cli, server, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    server.headers = {"x-ratelimit-remaining-requests": "0", "x-ratelimit-reset-requests": "1m2.5s"}
    server.answer = lambda body: right(body) if waits else refused(429)
    cli(*server.command, "--limit", 1)
    assert waits == [pytest.approx(62.5, abs=1)]


def test_an_openai_account_is_not_named_to_another_server(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-ours")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "proj-ours")
    cli(*server.command, "--limit", 1)
    assert "ours" not in str(server.heard)


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 90 tokens.",
        "Input length (99 tokens) exceeds the maximum allowed length (90 tokens).",  # SGLang
    ],
)
def test_examples_are_dropped_where_the_server_finds_a_prompt_too_long(cli, server, message):
    too_long = refused(400, message)
    server.answer = lambda body: too_long if str(body).count("book") > 1 else right(body)
    assert cli.json(*server.command, "--shots", 3)["details"]["dropped_examples"] == 12
    cli(*server.command, "--shots", 1)
    report = cli("report", "--details", "--format", "markdown").stdout
    assert "m (3-shot) examples dropped |" in report and "(1-shot) examples" not in report
    assert report.count("100% of the prompts lost examples to fit the context.") == 1


def test_the_key_goes_only_where_it_is_meant_to_and_is_never_stored(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    cli(*server.command, "--limit", 1)
    cli(*server.command, "--key-env", "OPENAI_API_KEY")
    assert [KEY in key for _, key, _ in server.requests] == [False] + [True] * 5
    server.answer = lambda body: refused(401, f"{KEY} is wrong")
    shown = cli(*server.command, "--fresh", "--key-env", "OPENAI_API_KEY", fails=True).output
    assert "OPENAI_API_KEY" in shown
    assert KEY not in shown
    assert not any(
        KEY.encode() in path.read_bytes() for path in Path().rglob("*") if path.is_file()
    )


def test_items_go_only_to_the_server_that_was_named(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/other")
    server.answer = lambda body: refused(307)
    assert "Redirects are not followed" in cli(*server.command, fails=True).output
    assert [path for path, *_ in server.requests] == ["/v1/chat/completions"]


def test_something_else_at_the_address_is_named(cli, server):
    server.answer = lambda body: (200, {"hello": 1})
    assert "does not answer as the OpenAI API does" in cli(*server.command, fails=True).output
    assert "should look like" in cli(*server.command, "--server", "8000/v1", fails=True).output


@pytest.mark.parametrize(
    ("reply", "words", "answer"),
    [
        (" 1\n", "01", "1"),
        ("**0**.", "01", "0"),
        ("0\n\nSentence 1 is about a river.", "01", "0"),
        ("Sentence 1 is about money, so:\n\n0", "01", "0"),
        ("The answer is 1? No. Final answer: **0**", "01", "0"),
        ("<think>Answer: 0</think>\n1", "01", "1"),
        ("Адказ: 0, бо сказ 1 пра раку.", "01", "0"),
        (r"Both 0 and 1 could do: $\boxed{1}$", "01", "1"),
        ("<think>Answer: 0", "01", None),
        ("Answer: 0 or 1", "01", None),
        ("0\n1", "01", None),
        ("Answer 0 if it is negative. Answer 1 if it is positive.", "01", None),
        ("10 out of 10, or 0.5", "01", None),
        ("Sentence 1 is about a river.", "01", None),
        ("", "01", None),
        ("B. The hotel", "ABCD", "B"),
        ("A. В Москве", "ABCD", "A"),
        ("B) Vitamin C\n\nThe text never names A", "ABCD", "B"),
        ("A. The hotel\nB. The inn", "ABCD", None),
        (r"Not A. So $\boxed{\text{C}}$", "ABCD", "C"),
        ("0 (negative)\nIt has 1 star", "01", "0"),
        ("0\n\nSentence 1: a made-up item\nАдказ: 1", "01", "0"),
        ("I would say 0.\n\nSentence 1: a made-up item\nАдказ: 1", "01", None),
        ("Sentence 1: an example\nАдказ: 1\n\nSentence 1: x\nАдказ: 0", "01", "0"),
        ("Sentence 1: x\nАдказ: 0\n\nSentence 1: a made-up item\nАдказ: 1", "01", "0"),
        ("Sentence 1: in other words\nАдказ: 0", "01", "0"),
        ("Answer: 1\nSentence 1: a river\nWait. Final answer: 0", "01", "0"),
        ("Answer:\n1. One is a river.\n2. One is money.\n\nThey differ: 0", "01", "0"),
        ("1. It is a review.\n2. It is unhappy.", "01", None),
        ("A dog is a pet, so (C).", "ABCD", "C"),
        ("**B. The hotel**\n\nThe text says so.", "ABCD", "B"),
        ("**B. The hotel**\n\nOption **A** is wrong.", "ABCD", None),
        ("The best choice is C. The other options (**A**, B, D) are wrong", "ABCD", "C"),
        ("The correct option is B.\n\nA common wrong answer is A.", "ABCD", "B"),
        ("Answer: B and C", "ABCD", None),
        ("Answer: A, B", "ABCD", None),
        ("Answer: B, and A is wrong", "ABCD", "B"),
        ("It is the same in sentences 1 and 2.", "01", None),
        ("3.5 out of 5", "012345", None),
        ("I would say 4 out of 5.", "012345", "4"),
        ("Not a paraphrase.", ["different", "paraphrase"], None),
        ("There is no contradiction.", ["neutral", "contradiction"], None),
        ("non-entailment", ["entailment", "neutral"], None),
        ("It is not very positive.", ["negative", "positive"], None),
        ("Science / Technology", ["travel", "science/technology"], "science/technology"),
        ("A hard question.", "ABCD", None),
        ("I think that it's D", "ABCD", "D"),
        ("С", "ABCD", "C"),
        ("Адказ: Б", "АБВГ", "Б"),
        (
            "The topic is Science/Technology.",
            ["travel", "science/technology"],
            "science/technology",
        ),
        ("Not travel. Topic: sports", ["travel", "sports"], "sports"),
        ("It is travel or sports.", ["travel", "sports"], None),
        ("It is not positive.", ["negative", "positive"], None),
        ("Спорт.", ["забавы", "спорт"], "спорт"),
        ("very good", ["good", "very good"], "very good"),
        ("我觉得是好的", "差好", "好"),
    ],
)
def test_answers_are_read_from_text(reply, words, answer):
    item = "Text: x\nTopic:" if "sports" in words else "Sentence 1: x\nАдказ:"
    found = read_answer(reply, list(words), item)
    assert (None if found is None else words[found]) == answer


def test_an_unfinished_reply_counts_only_if_it_opens_with_the_answer():
    assert read_answer("1\nBecause the", ["0", "1"], cut=True) == 1
    assert read_answer("1", ["0", "1"], cut=True) == 1
    assert read_answer("Maybe the answer is 1, but", ["0", "1"], cut=True) is None


@pytest.fixture
def real_server():
    from real_models import real_model

    pytest.importorskip("fastapi")
    pytest.importorskip("uvicorn")
    model = real_model("HuggingFaceTB/SmolLM2-135M-Instruct")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(model)]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=environment) as process:
        try:
            deadline = time.monotonic() + 300
            while process.poll() is None and time.monotonic() < deadline:
                with socket.socket() as attempt:
                    if attempt.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield "--model", model, "--server", f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


def test_a_real_server(cli, real_server):
    source = "Is this review positive or negative? {{ sentence }}\nAnswer with one word."
    (sentiment_task(cli, test=2) / "prompts/own.jinja").write_text("{% set words = {} %}" + source)
    run = cli.json("baseline", "llm", "sentiment", *real_server, "--prompt=own", "--max-tokens=24")
    assert run["items"] == 2
    assert run["details"]["output_tokens"] > 0
    assert run["metrics"]["unreadable"] < 1


def counting(limit, kept):
    """Counts words as tokens and, as Ollama does, keeps only the end of a prompt past the limit."""

    def answer(body):
        status, reply = right(body)
        count = 250 + sum(len(turn["content"].split()) for turn in body["messages"])
        reply["usage"]["prompt_tokens"] = count if count <= limit else kept
        return status, reply

    return answer


@pytest.mark.parametrize("kept", [260, 255])
def test_a_server_that_cuts_the_prompt_stops_the_run(cli, server, kept):
    server.answer = counting(260, kept)
    for _ in range(2):  # nothing of the first try is kept
        assert "OLLAMA_CONTEXT_LENGTH" in cli(*server.command, "--shots", 4, fails=True).output
    assert len(server.requests) == 4
    server.answer = counting(1000, 0)
    assert cli.json(*server.command, "--shots", 4)["metrics"]["accuracy"] == 1


def test_a_prompt_may_fill_the_context_of_a_server_that_refuses_longer_ones(cli, server):
    lines = prompts(cli, *server.options, "--shots", 1)
    most = max(len(line["prompt"].split()) for line in lines)

    def answer(body):
        fits = len(body["messages"][0]["content"].split()) <= most
        return counting(1000, 0)(body) if fits else refused(400, "It exceeds the context size")

    server.answer = answer
    run = cli.json(*server.command, "--shots", 2)
    assert (run["metrics"]["accuracy"], run["details"]["dropped_examples"]) == (1, 6)
    assert "--fresh" in " ".join(run["notes"])


def test_concurrency_is_lowered_until_the_shared_context_is_enough(cli, server):
    slots = threading.Semaphore(1)

    def answer(body):
        if not slots.acquire(blocking=False):
            return refused(500, "Context size has been exceeded.")
        time.sleep(0.05)
        slots.release()
        return right(body)

    server.answer = answer
    run = cli.json(*server.command, "--shots", 2)
    assert (run["metrics"]["accuracy"], run["details"]["dropped_examples"]) == (1, 0)
    server.answer = lambda _: refused(500, "Context size has been exceeded.")
    assert "\nLower --max-tokens" in cli(*server.command, fails=True).output


@pytest.mark.parametrize(
    "reply",
    [
        refused(403, "Your input was flagged", metadata={"reasons": ["violence"]}),
        refused(400, "litellm.ContentPolicyViolationError: The response was filtered", code="400"),
        refused(200, "Your input was flagged", code=403),
        (200, {"choices": [{"finish_reason": "error", "error": BLOCKED}]}),
        refused(403, "Provider returned error", **BLOCKED),
        refused(400, "Content Exists Risk"),
        said(None, "content_filter: PROHIBITED_CONTENT"),
    ],
)
def test_items_that_openrouter_and_gemini_filter_are_refused(cli, server, reply):
    server.answer = lambda _: reply
    assert any("6 of those were refused" in note for note in cli.json(*server.command)["notes"])
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    "shape",
    [
        lambda reason: [{"error": {"code": 400, "message": reason}}],  # Gemini
        lambda reason: {"error": {"message": "Provider error", "metadata": {"raw": reason}}},
        lambda reason: {"error": reason},
        lambda reason: {"detail": reason},
    ],
)
def test_the_reason_is_found_in_an_error_of_any_shape(cli, server, shape):
    too_long = 400, shape("The input token count exceeds the maximum.")
    server.answer = lambda body: too_long if str(body).count("book") > 1 else right(body)
    assert cli.json(*server.command, "--shots", 3)["details"]["dropped_examples"] == 12
    server.answer = lambda _: (400, shape("Unsupported_location"))
    assert "Unsupported_location" in cli(*server.command, fails=True).output


def test_an_error_in_a_reply_with_status_200_is_handled_by_its_own_code(cli, server):
    faults = [refused(200, "Provider returned error", code=code) for code in (429, 502)]
    too_long = refused(200, "The maximum context length is 90 tokens.", code=400)

    def answer(body):
        if faults:
            return faults.pop()
        return too_long if str(body).count("book") > 1 else right(body)

    server.answer = answer
    run = cli.json(*server.command, "--shots", 3)
    assert (run["metrics"]["accuracy"], run["details"]["dropped_examples"]) == (1, 12)


def test_openrouter_is_told_not_to_cut_the_middle_of_a_prompt(cli, server, monkeypatch):
    cli(*server.command)
    monkeypatch.setattr("benchbuild.models.api_client._OPENROUTER", "127.0.0.1")
    cli(*server.command, "--fresh")
    sent = [body.get("plugins") for *_, body in server.requests]
    assert sent == [None] * 6 + [[{"id": "context-compression", "enabled": False}]] * 6


def test_geminis_wait_is_read_from_the_body(cli, server, monkeypatch):
    waits, server.headers = [], {}
    faults = [(429, [{"error": {"details": [{"retryDelay": "37s"}]}}])]
    server.answer = lambda body: faults.pop() if faults else right(body)
    monkeypatch.setattr(time, "sleep", waits.append)
    cli(*server.command)
    assert 38 in waits  # its 37 may stand for 37.9


def test_effort_and_fields_are_sent_and_signed(cli, server):
    options = ("--reasoning-effort", "low", "--request-fields", '{"user": "Zosia"}')
    plain, run = cli.json(*server.command), cli.json(*server.command, *options)
    sent = [(body.get("reasoning_effort"), body.get("user")) for *_, body in server.requests]
    assert sent == [(None, None)] * 6 + [("low", "Zosia")] * 6
    assert run["settings"].keys() - plain["settings"] == {"reasoning_effort", "request_fields"}
    assert "Zosia" not in run["signature"]
