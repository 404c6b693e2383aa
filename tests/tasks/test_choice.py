import json
from pathlib import Path

import pytest
from samples import load, task, write_rows

from benchbuild import score

ROWS = [
    {"question": "Which is a fish?", "choices": ["oak", "cod", "owl"], "label": 1},
    {"context": "It rained.", "question": "So?", "choices": ["Mud.", "Dust."], "label": 0},
    {"question": "Which is last?", "choices": list("qrstuvwxyz"), "label": 9},
]


@pytest.fixture(autouse=True)
def choice(cli):
    cli("new-task", "choice", "--lang", "eng")


def exported(cli, split="test"):
    cli("export", "out")
    return load("out", "choice")[split]


def test_choices_are_imported_and_exported_as_a_list(cli):
    cli("import", "choice", write_rows("test.jsonl", ROWS))
    rows = [{name: row[name] for name in ROWS[1]} for row in exported(cli)]
    assert sorted(rows, key=str) == sorted(({"context": ""} | row for row in ROWS), key=str)


@pytest.mark.parametrize(
    "answers", [("B", "A"), ("2", "1"), ("1", "0"), ("cod", "Mud"), ("۲", "1"), ("১", "০")]
)
def test_a_table_has_an_option_in_each_column(cli, answers):
    table = "question,A,B,C,answer\nA fish?,oak,cod,owl,{}\nAfter rain?,Mud,Dust,,{}\n"
    Path("test.csv").write_text(table.format(*answers), "utf-8")
    cli("import", "choice", "test.csv")
    assert [item["label"] for item in cli.items("choice")] == ["2", "1"]


def test_a_number_in_another_script_may_be_the_text_of_an_option(cli):
    rows = [{"question": "Six and six?", "choices": ["۱۱", "۱۲"], "answer": "۱۲"}]
    cli("import", "choice", write_rows("test.jsonl", rows))
    assert [item["label"] for item in cli.items("choice")] == ["2"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"choices": ["oak"], "label": 0}, "fewer than two options"),
        ({"choices": list("abcdefghijk")}, "has 11 options"),
        ({"label": 3}, "not one of the options"),
    ],
)
def test_a_row_that_does_not_fit_is_refused(cli, change, message):
    file = write_rows("test.jsonl", [*ROWS[1:], ROWS[0] | change])
    assert message in cli("import", "choice", file, fails=True).output


def test_options_are_scored_by_letter_or_by_their_text(cli):
    twice = {"question": "Same?", "choices": ["yes", "yes", "no"], "label": 2}
    cli("import", "choice", write_rows("test.jsonl", [ROWS[1], twice]))

    def prompts(name):
        lines = cli("prompts", "choice", "--prompt", name).stdout.splitlines()
        return sorted((each["prompt"], each["choices"]) for each in map(json.loads, lines))

    assert prompts("eng")[0][1] == [" A", " B"]
    assert prompts("text") == [
        ("It rained.\nQuestion: So?\nAnswer:", [" Mud.", " Dust."]),
        ("Question: Same?\nAnswer:", [" yes", " yes", " no"]),
    ]


def test_erasing_an_item_erases_its_context_or_else_its_question(cli):
    others = [ROWS[1] | {"context": "It snowed."}, ROWS[0] | {"choices": ["elm", "eel"]}]
    cli("import", "choice", write_rows("test.jsonl", [*ROWS[:2], *others]))
    fish, rain, *_ = cli.items("choice")
    cli("redact", "--item", fish["id"], "--item", rain["id"], "--yes")
    assert [item["context"] for item in cli.items("choice") if item["label"]] == ["It snowed."]


def test_xcopa_keeps_its_texts(cli, real_data):
    path = real_data / "labelled/xcopa/val.qu.jsonl"
    cli("import", "choice", path)
    assert cli.json("baseline", "majority", "choice", "--split", "validation")["items"] == 100
    given = map(json.loads, path.read_bytes().splitlines())
    assert {(r["context"], *r["choices"], r["label"]) for r in exported(cli, "validation")} == {
        (r["premise"], r["choice1"], r["choice2"], r["label"]) for r in given
    }


@pytest.mark.parametrize("labels", [(0, 2), (1, 2)])
def test_columns_of_options_may_start_at_0(cli, labels):
    options = {"choice0": "oak", "choice1": "cod", "choice2": "owl"}
    rows = [{"question": f"Number {n}?", **options, "label": n} for n in labels]
    cli("import", "choice", write_rows("test.jsonl", rows))
    assert sorted((row["label"], row["choices"]) for row in exported(cli)) == [
        (n, ["oak", "cod", "owl"]) for n in labels
    ]


def test_the_files_of_one_import_are_not_counted_in_two_ways(cli):
    for name, label in (("train", 0), ("dev", 1)):
        Path(f"{name}.csv").write_text(f"question,A,B,label\n{name}?,oak,cod,{label}\n", "utf-8")
    command = ("import", "choice", "train.csv", "dev.csv")
    assert "dev.csv could count" in " ".join(cli(*command, fails=True).output.split())
    cli(*command, "--labels", "0=1,1=2")
    assert sorted(item["label"] for item in cli.items("choice")) == ["1", "2"]


def test_predictions_may_be_the_texts_of_options(cli):
    sums = {"question": "One and one?", "choices": ["2", "1", "3"], "label": 0}
    cli("import", "choice", write_rows("test.jsonl", [*ROWS, sums]))
    rows = [{"id": r["id"], "prediction": r["choices"][r["label"]]} for r in exported(cli)]
    assert score(task("choice"), write_rows("mine.jsonl", rows), "mine").metrics["accuracy"] == 1


def test_a_deleted_row_without_a_context_is_named_by_its_question(cli):
    cli("import", "choice", write_rows("test.jsonl", ROWS))
    output = cli("import", "choice", write_rows("test.jsonl", ROWS[1:])).output
    assert '"Which is a fish?"' in " ".join(output.split())
