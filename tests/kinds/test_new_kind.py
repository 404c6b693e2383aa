"""One new module is enough to score, compare, check and export a new kind of answer."""

from importlib import import_module
from pathlib import Path

import pytest
from samples import load, write_rows

from benchbuild import kinds
from benchbuild.core.tasktype import TaskType, Text
from benchbuild.tasks import translation


@pytest.fixture(autouse=True)
def graded_task(cli, monkeypatch):
    """The new type takes the place of `translation`, and so needs no templates of its own."""
    monkeypatch.setattr(
        kinds, "__path__", [*kinds.__path__, str(Path(__file__).parent / "example")]
    )
    task_type = TaskType(
        name="translation",
        question="Is the grade right?",
        fields=(Text("sentence"), Text("grade")),
        answer_kind=import_module("benchbuild.kinds.graded").GRADED,
        target="grade",
        metrics=("mae",),
    )
    monkeypatch.setattr(translation, "TYPE", task_type)
    cli("new-task", "translation", "--lang", "qaa")
    rows = [{"sentence": f"This is sentence {n}.", "grade": str(n % 5)} for n in range(30)]
    cli("import", "translation", write_rows("test.jsonl", rows))


def test_systems_are_scored_ranked_and_compared(cli):
    items = cli.items("translation")
    for model, error in (("far", 2), ("near", 0.5)):
        rows = [{"id": item["id"], "prediction": int(item["grade"]) + error} for item in items]
        cli("score", "translation", write_rows(f"{model}.jsonl", rows), "--model", model)

    report = cli.json("report")
    ranking = [(row["system"], row["mae"], row["rank"]) for row in report["scores"]]
    assert ranking == [("near", 0.5, 1), ("far", 2, 2)]
    assert report["tests"][0]["lead"] == 1.5
    assert "| Mean error |" in cli("report", "--format", "markdown").stdout


def test_the_answers_are_exported_or_withheld(cli):
    assert "balance" not in {finding["code"] for finding in cli.json("check", "translation")}
    cli("export", "open")
    assert set(load("open", "translation")["test"]["grade"]) == set(range(5))
    assert "sentence-similarity" in Path("open/README.md").read_text("utf-8")

    cli("export", "secret", "--withhold-test-labels")
    assert set(load("secret", "translation")["test"]["grade"]) == {None}
    assert "The test grades are withheld" in Path("secret/README.md").read_text("utf-8")
