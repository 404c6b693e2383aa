"""The export, run by the real Inspect."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from llm_tasks import add_rows, sentiment_task
from samples import rows_for, task
from stand_in_api import said, serving

TEMPLATE_MARKS = "{prompt} {{ 7*7 }} {% raw %} %s $x \\n ''' {"
# In a process of its own, since Inspect patches zipfile and asyncio. The mock model is given its
# count of tokens, or it would download a tokenizer.
RUN = """
import json, sys
sys.modules["benchbuild"] = None  # the export must not need it
from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model

replies = json.load(open("replies.json"))

def answer(messages, *_):
    text, finish = replies[messages[-1].text]
    output = ModelOutput.from_content("m", text, {"length": "max_tokens"}.get(finish, finish))
    output.usage = ModelUsage()
    return output

model = get_model("mockllm/model", custom_outputs=answer)
served = get_model("openai-api/local/m", base_url=sys.argv[1], api_key="none")
options = {"display": "none", "log_dir": "logs", "log_realtime": False, "max_retries": 0}
logs = eval("moved", model, **options) + eval("withheld", served, **options)
assert {log.status for log in logs} == {"success"}, [log.error for log in logs]
from benchbuild_inspect import write_answers

results = {}
for log in logs:
    if log.results.scores:
        results[log.eval.task] = {k: m.value for k, m in log.results.scores[0].metrics.items()}
    else:
        write_answers(log.location, f"{log.eval.task}.jsonl")
json.dump(results, open("results.json", "w"))
"""


def samples(folder, name="*"):
    files = Path(folder).glob(f"{name}.samples.jsonl")
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def replies_to(rows):
    """Right, wrong, wordy, unreadable and unfinished replies, by their prompts."""
    for n, row in enumerate(rows):
        right, other = row["target"], rows[n - 1]["target"]
        ways = [
            (right, "stop"),
            (other, "stop"),
            (f"<think>Maybe {other}.</think>\n{right}", "stop"),
            (f"Here it is:\n{right}\nI hope that helps.", "stop"),
            ("I cannot tell.", "stop"),
            ("", "length"),
            (f"Well, {right} or", "length"),
            ("3.5/5" if row["metadata"].keys() >= {"words", "labels"} else right, "stop"),
        ]
        yield row["input"][-1]["content"], ways[n % len(ways)]


@pytest.mark.skipif(not find_spec("inspect_ai"), reason="needs Inspect")
def test_inspect_gives_our_scores_for_the_same_replies(cli):
    names = ("cola", "choice", "sts", "translation", "extractive-qa", "ner")
    for name in names:
        cli("new-task", name, "--lang", "deu")
        task_type = task(name).type
        rows = list(rows_for(task_type, 14))
        rows[0][task_type.texts[0].name] += f" {TEMPLATE_MARKS}"
        if name == "extractive-qa":  # a missing reply must not pass for "no answer"
            rows[2:] = [row | {"label": []} for row in rows[2:]]
        add_rows(cli, name, "test", rows)
    cli("export", "out", "--format", "inspect")
    Path("out").rename("moved")
    cli("export", "withheld", "--format", "inspect", "--withhold-test-labels")
    replies = dict(pair for name in names for pair in replies_to(samples("moved", f"deu_{name}")))
    assert sum(TEMPLATE_MARKS in prompt for prompt in replies) == len(names)
    Path("replies.json").write_text(json.dumps(replies))

    def answer(body):
        status, reply = said(*replies[body["messages"][-1]["content"]])
        reply["choices"][0]["index"], reply["usage"]["total_tokens"] = 0, 12
        return status, reply | {"id": "1", "model": "m"}

    with serving(answer) as server:
        subprocess.run([sys.executable, "-c", RUN, server.options[-1]], check=True)
        runs = cli.json("baseline", "llm", *names, *server.options)["runs"]
    results = json.loads(Path("results.json").read_bytes())
    for name, run in zip(names, runs, strict=True):
        theirs, first = results[f"deu_{name}"], task(name).type.metrics[0]
        assert theirs[first] not in (0, 1, 100)
        assert theirs == pytest.approx({metric: run["metrics"][metric] for metric in theirs})
        sent_in = cli.json("score", name, f"deu_{name}.jsonl")
        assert theirs == pytest.approx({metric: sent_in["metrics"][metric] for metric in theirs})
        assert any("as listing no entity" in note for note in sent_in["notes"]) == (name == "ner")
    rows = cli.json("report")["scores"]
    for name in ("sts", "translation", "extractive-qa", "ner"):
        prompted, sent = (row["unanswered_share"] for row in rows if row["task"] == name)
        assert prompted == sent > 0


def test_it_says_what_it_left_out(cli):
    sentiment_task(cli)
    for name in ("minimal-pairs", "perplexity", "chat"):
        cli("new-task", name, "--lang", "bel")
        add_rows(cli, name, "test", list(rows_for(task(name).type, 2)))
    printed = " ".join(cli("export", "out", "--format", "inspect", "--shots", 2).stdout.split())
    assert printed.count("left out, as it needs the likelihood") == 2
    assert "chat: left out, as only people can score replies" in printed
    assert [each.name for each in Path("out").glob("bel_*.py")] == ["bel_sentiment_2shot.py"]
    assert all(row["input"][0]["content"].count("The book is") == 2 for row in samples("out"))


@pytest.mark.parametrize("later", ["hub", "lm-eval", "inspect"])
def test_no_answers_stay_in_a_folder_once_they_are_withheld(cli, later):
    sentiment_task(cli)
    for layout in ("inspect", "lm-eval"):
        cli("export", "out", "--format", layout)
    assert all(row["target"] for row in samples("out")) and len(samples("out")) == 6
    cli("export", "out", "--format", later, "--withhold-test-labels")
    assert not any(row["target"] or "gold" in row["metadata"] for row in samples("out"))
    assert Path("out/bel_sentiment.yaml").exists() == (later == "lm-eval")


@pytest.mark.parametrize("how", ["erased", "withheld"])
def test_a_prompt_that_quotes_a_secret_stops_the_export(cli, how):
    sentiment_task(cli)
    add_rows(
        cli, "sentiment", "test", [{"sentence": "Zosia of Elm Road is ill again.", "label": 0}]
    )
    [item] = (each for each in cli.items("sentiment") if "Zosia" in each["sentence"])
    prompt = task().folder / "prompts/eng.jinja"
    prompt.write_text(f"For example: {item['sentence']}\n{prompt.read_text('utf-8')}", "utf-8")
    cli("export", "before", "--format", "inspect")
    if how == "erased":
        cli("redact", "--item", item["id"], "--yes")
    options = ["--withhold-test-labels"] if how == "withheld" else []
    printed = cli("export", "out", "--format", "inspect", *options, fails=True).output
    assert "prompts/eng.jinja" in printed and how in printed
    assert not Path("out").exists()


def test_senses_that_no_item_stores_can_be_withheld(cli):
    cli("new-task", "senses", "--lang", "eng")
    lines = {"The bank is steep.": "slope", "The bank is shut.": "firm"}
    rows = [{"word": "bank", "sentence": line, "sense": sense} for line, sense in lines.items()]
    add_rows(cli, "senses", "test", [row | {"start": 4, "end": 8} for row in rows])
    cli("export", "out", "--format", "inspect", "--withhold-test-labels")
    assert [row["id"][0] for row in samples("out")] == ["t", "t"]


def test_a_name_inside_a_word_can_be_found_unless_that_would_give_it_away(cli):
    cli("new-task", "ner", "--lang", "fin")
    add_rows(cli, "ner", "test", [{"text": "Asun Turussa", "spans": [[5, 9, "LOC"]]}])
    cli("export", "out", "--format", "inspect")
    cli("export", "withheld", "--format", "inspect", "--withhold-test-labels")
    tokens = [samples(folder)[0]["metadata"]["tokens"] for folder in ("out", "withheld")]
    assert tokens == [[[0, 4], [5, 9], [9, 12]], [[0, 4], [5, 12]]]
