"""A run is from the model, and at the effort, that its signature names."""

import pytest
from llm_tasks import sentiment_task
from stand_in_api import said, serving

RUN = ("baseline", "llm", "sentiment")


@pytest.fixture
def server(cli):
    sentiment_task(cli)
    with serving(lambda body: said("1")) as server:
        yield server


def chats(server):
    return [body for *_, body in server.requests if "messages" in body]


def load(server, name, owner="llamacpp", size=100, template=""):
    weights = {"meta": {"size": size}} if owner == "llamacpp" else {}
    server.pages["/v1/models"] = {"data": [{"id": name, "owned_by": owner, **weights}]}
    server.pages["/props"] = {"chat_template": template}


@pytest.mark.parametrize(
    ("owner", "second"),
    [
        ("llamacpp", {"name": "b"}),
        ("llamacpp", {"name": "a", "size": 50}),
        ("sglang", {"name": "b"}),
    ],
)
def test_one_name_stays_one_model(cli, server, owner, second):
    load(server, "/home/models/a", owner)
    assert cli.json(*RUN, *server.options, "--limit", 2)["details"]["loaded"] == "a"
    load(server, owner=owner, **second)
    assert "another name" in " ".join(cli(*RUN, *server.options, fails=True).output.split())
    assert len(chats(server)) == 2
    assert cli.json(*RUN, *server.options, "--model", "other")["details"]["reused"] == 0


@pytest.mark.parametrize("owner", ["vllm", "sglang", "library"])
def test_new_weights_under_one_name_get_no_old_answers(cli, server, owner):
    def reused(weights, rounding=0.0):
        top = {"A": -1 - weights - rounding, "B": -2 + weights + rounding}
        listed = 200, {"choices": [{"logprobs": {"top_logprobs": [top]}}]}
        server.answer = lambda body: said("1") if "messages" in body else listed
        server.pages["/api/tags"] = {"models": [{"name": "m:latest", "digest": str(weights)}]}
        return cli.json(*RUN, *server.options)["details"]["reused"]

    load(server, "m:latest", owner)
    assert [reused(0), reused(0, 0.125), reused(0.5), reused(0.5)] == [0, 6, 0, 6]
    assert cli.json(*RUN, *server.options, "--dry-run")["requests"] == 0


def test_llama_cpp_gives_the_effort_to_a_template_that_takes_it(cli, server):
    command = (*RUN, *server.options, "--reasoning-effort", "high")
    load(server, "a", template="{{ messages }}")
    assert "takes no --reasoning-effort" in " ".join(cli(*command, fails=True).output.split())
    load(server, "a", template="{{ reasoning_effort }}")
    cli(*command, "--request-fields", '{"chat_template_kwargs": {"other": 1}}')
    sent = [body["chat_template_kwargs"] for body in chats(server)]
    assert sent == [{"reasoning_effort": "high", "other": 1}] * 6


@pytest.mark.parametrize("reason", ["error", "abort", "insufficient_system_resource"])
def test_a_reply_that_a_fault_ended_is_not_kept(cli, server, reason):
    server.answer = lambda body: said("It could be 0, but", reason)
    assert "same command" in " ".join(cli(*RUN, *server.options, fails=True).output.split())
    server.answer = lambda body: said("1")
    assert cli.json(*RUN, *server.options)["details"]["reused"] == 0


@pytest.mark.parametrize(("context", "dropped"), [(12, 6), (4096, 0)])
def test_examples_make_room_for_a_reply_that_llama_cpp_cuts(cli, server, context, dropped):
    def answer(body):
        is_crowded = body["messages"][0]["content"].count("\n\n") > 2
        status, reply = said("I would say", "length") if is_crowded else said("1")
        return status, reply | {"timings": {"predicted_n": 2}}

    server.answer = answer
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": context}}
    details = cli.json(*RUN, *server.options, "--shots", 2)["details"]
    assert (details["dropped_examples"], details["unreadable"]) == (dropped, 6 - dropped)


def test_a_reply_that_the_context_cuts_is_not_kept(cli, server):
    status, reply = said("I would say", "length")
    server.answer = lambda body: (status, reply | {"timings": {"predicted_n": 2}})
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": 12}}
    assert "--ctx-size" in cli(*RUN, *server.options, fails=True).output
    server.answer = lambda body: said("1")
    assert cli.json(*RUN, *server.options)["details"]["unreadable"] == 0
