"""A model's reasoning is never taken for its answer."""

import json
import shutil
from pathlib import Path

import pytest
from llm_tasks import predictions, prompts, sentiment_task
from stand_in_api import said, serving
from tiny_llms import CHAT, save_reasoner, save_tiny, tiny_tokenizer
from transformers import Mistral3Config

from benchbuild.baselines.llm.answer_parsing import read_answer
from benchbuild.baselines.llm.decoding import Decoding
from benchbuild.baselines.llm.layouts import Prompt
from benchbuild.core.errors import UserError
from benchbuild.models.beam_search import StoppingRules
from benchbuild.project.folders import Project
from benchbuild.workflows.llm import Local, Served

OPENING = "<|assistant|>\n{% endif %}"
ALWAYS = CHAT.replace(OPENING, "<|assistant|>\n<think>\n{% endif %}")
SWITCHED = CHAT.replace(
    OPENING, "<|assistant|>\n{% if not enable_thinking %}<think></think>{% endif %}{% endif %}"
)
CHANNELS = "Reasoning: {{ reasoning_effort | default('medium') }}\n" + CHAT.replace(
    OPENING, "<|start|>assistant{% endif %}"
)


@pytest.fixture
def cli(cli):
    sentiment_task(cli)
    return cli


def first_prompt(cli, *options):
    [line, *_] = prompts(cli, "sentiment", "--model", "llm", *options)
    return line["prompt"], line["choices"]


def test_labels_are_scored_after_the_reasoning_that_a_template_opens(cli):
    save_tiny("llm", chat=ALWAYS)
    prompt, choices = first_prompt(cli)
    assert prompt.endswith("<think>\n\n</think>") and choices == ["\n\n0", "\n\n1"]
    assert (
        "thinking:False" in cli.json("baseline", "llm", "sentiment", "--model", "llm")["signature"]
    )
    assert first_prompt(cli, "--thinking")[0].endswith("<think>\n")


@pytest.mark.parametrize("is_token", [False, True])
def test_so_they_are_where_the_model_opens_it_by_itself(cli, is_token):
    save_tiny("llm", chat=CHAT)
    lines = prompts(cli, "sentiment", "--model", "llm")
    save_reasoner("llm", [line["prompt"] + "\n" for line in lines], is_token)
    command = ("baseline", "llm", "sentiment", "--model", "llm")
    for options in ((), (), ("--generate", "--max-tokens", 3)):  # once from the cache
        run = cli.json(*command, *options)
        assert {line["prediction"] for line in predictions(run)} == {"positive"}
        assert "by itself" in str(run["notes"])
    run = cli.json(*command, "--thinking", "--max-tokens", 40)
    assert {line["prediction"] for line in predictions(run)} == {"negative"}


def test_a_templates_switch_may_be_named_thinking(cli):
    save_tiny("llm", chat=SWITCHED.replace("enable_thinking", "thinking"))
    assert first_prompt(cli)[0].endswith("<think></think>")
    assert "<think>" not in first_prompt(cli, "--thinking")[0]


def test_a_template_that_reads_only_a_list_of_parts_gets_the_prompt(cli):
    save_tiny("llm", chat=CHAT)
    expected = first_prompt(cli, "--shots", 1)
    parts = "{% for part in turn.content if part.type == 'text' %}{{ part.text }}{% endfor %}"
    save_tiny("llm", chat=CHAT.replace("{{ turn.content }}", parts))
    assert first_prompt(cli, "--shots", 1) == expected


def test_a_template_that_only_an_image_models_processor_has_is_used(cli):
    save_tiny("llm", chat=CHAT)
    expected = first_prompt(cli)
    Mistral3Config().save_pretrained("images")
    tiny_tokenizer("<s> $A", None).save_pretrained("images")
    assert not Local("images").reader.chat
    Path("images/chat_template.json").write_text(json.dumps({"chat_template": CHAT}))
    shutil.rmtree("llm")
    Path("images").rename("llm")
    assert first_prompt(cli) == expected


def test_a_template_that_refuses_a_system_message_is_explained(cli):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}"
    save_tiny("llm", chat=refusal + CHAT)
    with pytest.raises(UserError, match="Leave out the system message"):
        Local("llm").reader.in_chat([{"role": role, "content": "A"} for role in ("system", "user")])


def test_a_reply_that_only_announces_itself_is_kept_whole():
    assert Decoding().trim(reply := "Thanks. Here is my response: A") == reply


def test_unreadable_answers_are_not_called_the_same_answer(cli):
    with serving(lambda body: said("Hm")) as server:
        options = ("--model", "m", "--server", server.options[-1])
        run = cli.json("baseline", "llm", "sentiment", *options)
    assert run["metrics"]["unreadable"] == 1 and "same answer" not in str(run["notes"])


def test_reasoning_may_have_another_tag(cli):
    save_tiny("llm", chat=ALWAYS.replace("<think>", "<thought>"))
    assert first_prompt(cli)[0].endswith("<thought>\n\n</thought>")
    for begin, end in (
        ("<seed:think>", "</seed:think>"),
        ("Here is my thought process:\n", "\n\nHere is my response:\n"),
        ("◁think▷", "◁/think▷"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<|inner_prefix|>", "<|inner_suffix|>"),
    ):
        assert [Decoding().trim(f"{begin}Hm{rest}") for rest in ("", f"{end}A")] == ["", "A"]


def test_gpt_oss_answers_in_its_final_channel_unless_it_may_reason(cli):
    save_tiny("llm", chat=CHANNELS)
    assert first_prompt(cli)[0].endswith("<|start|>assistant<|channel|>final<|message|>")
    prompt, _ = first_prompt(cli, "--reasoning-effort", "high")
    assert prompt.startswith("Reasoning: high") and prompt.endswith("<|start|>assistant")


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("<|channel|>analysis<|message|>Answer: 0?<|end|><|channel|>final<|message|>1", 1),
        ("<|channel|>analysis<|message|>The answer is 0", None),
        ("analysisThe answer is 0, or not.assistantfinal1", 1),
        ("analysisThe answer is 0", None),
    ],
)
def test_only_the_final_channel_is_an_answer(reply, label):
    assert read_answer(reply, ["0", "1"]) == label


@pytest.mark.parametrize(
    ("written", "opened", "answer"),
    [
        ("Hm, a dog", True, ""),
        ("Hm</think>A dog", True, "A dog"),
        ("<think>Hm", False, ""),
        ("<think>Hm</think>A dog<pad>", False, "A dog"),
        ("Hm</think>\n<answer>\nA dog\n</answer>", True, "A dog"),
        ("Hm</think>\n<response>\nA dog\n</response>\n", True, "A dog"),
        ("A dog", False, "A dog"),
    ],
)
def test_marks_of_reasoning_count_though_they_are_special_tokens(written, opened, answer):
    tokenizer = tiny_tokenizer()
    tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    rules = StoppingRules(Decoding(in_reasoning=opened), tokenizer, frozenset())
    assert rules.text(tokenizer.encode(written, add_special_tokens=False)) == answer


def test_unfinished_reasoning_is_not_a_text(cli):
    save_tiny("llm", chat=ALWAYS)
    task, asked = Project.find().task("sentiment"), [Prompt.of([{"role": "user", "content": "A"}])]
    [plain], [reasoned] = (
        Local("llm", thinking=thinking).write(task, asked, Decoding(5))
        for thinking in (False, True)
    )
    assert plain.text and (reasoned.text, reasoned.cut) == ("", True)


def test_nor_is_it_from_a_server_whose_template_opens_it(cli):
    replies = {"A": said("Hm</think>A dog"), "B": said("Hm, I must", "length")}
    with serving(lambda body: replies[body["messages"][0]["content"]]) as server:
        asked = [Prompt.of([{"role": "user", "content": text}]) for text in replies]
        texts = Served("m", server.options[-1]).write(Project.find().task("sentiment"), asked)
    assert [each.text for each in texts] == ["A dog", ""]


@pytest.mark.parametrize(("greeting", "text"), [("Hm</think>OK", ""), ("OK", "Hm, I must")])
def test_nor_where_all_of_the_servers_replies_are_unfinished(cli, greeting, text):
    task, asked = Project.find().task("sentiment"), [Prompt.of([{"role": "user", "content": "A"}])]

    def answer(body):
        is_item = body["messages"] == asked[0].messages
        return said("Hm, I must", "length") if is_item else said(greeting)

    with serving(answer) as server:
        for _ in range(2):
            assert Served("m", server.options[-1]).write(task, asked)[0].text == text
    assert len(server.requests) == 2


def test_nor_where_the_limit_is_too_low_for_any_reasoning_to_end(cli):
    task, asked = Project.find().task("sentiment"), [Prompt.of([{"role": "user", "content": "A"}])]

    def answer(body):
        return said("Hm, I must", "length") if body["max_tokens"] < 300 else said("Hm</think>OK")

    with serving(answer) as server:
        assert Served("m", server.options[-1], max_tokens=64).write(task, asked)[0].text == ""


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
@pytest.mark.parametrize(("for_greeting", "text"), [("Hm", ""), ("\n\n", "Hm, I must")])
def test_nor_where_a_server_sets_only_finished_reasoning_apart(cli, field, for_greeting, text):
    """Some of vLLM's parsers do. A model that reasons only at times keeps its cut reply."""
    replies = {
        "A": said("A dog", **{field: "Hm"}),
        "B": said("A big", "length", **{field: "Hm"}),
        "C": said("Hm, I must", "length", **{field: None}),
    }
    asked = [Prompt.of([{"role": "user", "content": each}]) for each in replies]
    greeting, task = said("OK", **{field: for_greeting}), Project.find().task("sentiment")
    with serving(lambda body: replies.get(body["messages"][0]["content"], greeting)) as server:
        for _ in range(2):  # once from the cache
            texts = Served("m", server.options[-1]).write(task, asked)
            assert [each.text for each in texts] == ["A dog", "A big", text]


def test_a_plain_layout_has_no_template_to_turn_reasoning_on(cli):
    save_tiny("llm", chat=SWITCHED)
    options = ("--model", "llm", "--thinking", "--layout", "plain", "--max-tokens", 2)
    assert "--layout plain" in cli("baseline", "llm", "sentiment", *options, fails=True).output


@pytest.mark.parametrize("option", ["--generate", "--thinking"])
def test_a_local_model_can_answer_by_generating(cli, monkeypatch, option):
    save_tiny("llm", chat=SWITCHED)
    monkeypatch.setattr(StoppingRules, "text", lambda *_: "1")
    run = cli.json("baseline", "llm", "sentiment", "--model", "llm", option, "--max-tokens", 3)
    assert (run["metrics"]["accuracy"], run["metrics"]["unreadable"]) == (0.5, 0)
    assert run["settings"]["scoring"] == "generated"
    assert run["settings"].get("thinking") == (option == "--thinking" or None)


SERVER = ("--server", "URL")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (("--thinking",), "--thinking needs a chat template"),
        (("--max-tokens", 5), "--max-tokens"),
        (("--concurrency", 2), "--concurrency"),
        (("--tokenizer", "llm"), "--tokenizer"),
        (("--request-fields", "{}x"), "JSON"),
        ((*SERVER, "--thinking"), "--thinking"),
        ((*SERVER, "--layout", "plain"), "--layout plain"),
        ((*SERVER, "--bits", 4), "--bits"),
        ((*SERVER, "--max-length", 99), "--max-length"),
        ((*SERVER, "--tokenizer", "llm", "--reasoning-effort", "low"), "--tokenizer"),
        ((*SERVER, "--request-fields", '{"model": "other"}'), '"model"'),
        ((*SERVER, "--request-fields", '{"max_tokens": 5}'), "Use --max-tokens"),
    ],
)
def test_an_option_that_does_not_apply_is_an_error(cli, options, named):
    save_tiny("llm", chat=CHAT)
    with serving(lambda body: said("1")) as server:
        options = [server.options[-1] if each == "URL" else each for each in options]
        failed = cli("baseline", "llm", "sentiment", "--model", "llm", *options, fails=True)
    assert named in " ".join(failed.output.split()) and not server.requests
