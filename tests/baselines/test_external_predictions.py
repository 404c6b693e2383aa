"""`score` scores what the model said, and each model once."""

from pathlib import Path

import pytest
from samples import configure, sentiment, task, write_rows


@pytest.fixture
def items(cli):
    sentiment(cli, 4, labelled=True, file="test.jsonl")
    return cli.items("sentiment")


def answers(items, name="said.jsonl", label=None):
    Path(name).parent.mkdir(exist_ok=True)
    return write_rows(name, ({"id": i["id"], "prediction": label or i["label"]} for i in items))


@pytest.mark.parametrize(("column", "is_known"), [("pred_label", True), ("gpt", False)])
def test_the_gold_column_of_exported_rows_is_not_scored(cli, items, column, is_known):
    gold = ({key: item[key] for key in ("id", "sentence", "label")} for item in items)
    command = (
        "score",
        "sentiment",
        write_rows("r.jsonl", (g | {column: "positive"} for g in gold)),
    )
    if is_known:
        assert cli.json(*command)["metrics"]["accuracy"] == 0.5
    else:
        assert "may hold the gold labels" in cli(*command, fails=True).output


def test_two_files_of_one_name_are_two_models(cli, items):
    for folder in "ab":
        cli("score", "sentiment", answers(items, f"{folder}/said.jsonl"))
    assert len(cli.json("status", "sentiment")["runs"]) == 2


def test_a_run_is_replaced_after_its_task_was_renamed(cli, items):
    cli("score", "sentiment", answers(items, label="positive"), "--model", "m")
    task().folder.rename(task().folder.with_name("reviews"))
    cli("score", "reviews", answers(items), "--model", "m")
    assert [run["metrics"]["accuracy"] for run in cli.json("status", "reviews")["runs"]] == [1]


def test_numbers_are_not_guessed_once_the_labels_have_had_another_order(cli, items):
    configure("sentiment", '["negative", "positive"]', '["positive", "negative"]')
    said = cli("score", "sentiment", answers(items, label="1"), fails=True).output
    assert "--labels 0=positive,1=negative" in said
