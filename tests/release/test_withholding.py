"""Withheld is withheld everywhere."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest
from releases import erase_one, everything_in, files, open_format_1, rows, task_of
from samples import rows_for, sitting, task, write_rows
from stand_in_hub import stand_in_hub

from benchbuild.core import tasktype
from benchbuild.core.items import digest
from benchbuild.tasks import find_type

WITHHOLD, GIVE = "--withhold-test-labels", "--give-test-labels"


def labels(cli, *options, folder="look"):
    shutil.rmtree("look", ignore_errors=True)
    cli("export", folder, *options)
    return {
        path.parent.name: {row["label"] for row in rows(path)} != {-1}
        for path in Path(folder).glob("data/*/test.parquet")
    }


def reports_gold(cli, *options):
    cli("report", "-o", "report", *options)
    return "says number" in everything_in("report")


@pytest.fixture
def scored(cli):
    task_of(cli)
    wrong = ({"id": item["id"], "prediction": ""} for item in cli.items("sentiment"))
    cli("score", "sentiment", write_rows("wrong.jsonl", wrong))


@pytest.mark.parametrize("layout", ["hub", "lm-eval", "inspect"])
def test_a_plain_export_withholds_until_the_labels_are_given(cli, scored, layout):
    assert reports_gold(cli)
    cli("export", "out", "--format", layout, WITHHOLD)
    shutil.rmtree("out")
    assert (reports_gold(cli), reports_gold(cli, GIVE), reports_gold(cli)) == (False, True, False)
    assert cli.json("report")["missed"] == {}
    Path("datasets/eng/sentiment").rename("datasets/eng/renamed")
    task_of(cli, "sco/later")
    assert labels(cli) == {"renamed": False, "later": False}
    assert labels(cli, GIVE, "--task", "later") == {"later": True}
    assert labels(cli) == {"renamed": False, "later": False}
    cli("export", "out", GIVE, "--task", "later", "--record")
    assert labels(cli) == {"renamed": False, "later": True}
    assert "are withheld, except in later;" in cli("export", "look").stdout
    cli("export", "out", GIVE, "--record")
    assert reports_gold(cli)


@pytest.mark.parametrize("options", [[], ["--record"]])
def test_only_a_release_ends_withholding(cli, scored, options):
    cli("export", "out", WITHHOLD, *options)
    assert labels(cli, GIVE) == {"sentiment": True}
    assert labels(cli) == {"sentiment": False}
    cli("export", "out", GIVE, "--record")
    assert labels(cli) == {"sentiment": True}


@pytest.mark.parametrize("options", [[], ["--public"]])
def test_a_private_copy_with_the_answers_ends_no_withholding(cli, scored, options, monkeypatch):
    with stand_in_hub() as hub:
        hub.connect(monkeypatch)
        cli("publish", "us/bench", WITHHOLD, *options)
        for choice in ([GIVE], [], [GIVE]):
            cli("publish", "us/full", *choice)
            assert (reports_gold(cli), labels(cli)) == (False, {"sentiment": False})
        cli("publish", "us/bench", GIVE, "--public")
        assert (reports_gold(cli), labels(cli)) == (True, {"sentiment": True})


def test_an_old_private_repository_does_not_restart_withholding(cli, scored, monkeypatch):
    with stand_in_hub() as hub:
        hub.connect(monkeypatch)
        cli("publish", "us/draft", WITHHOLD)
        cli("publish", "us/bench", GIVE, "--public")
        cli("publish", "us/draft")
        assert labels(cli) == {"sentiment": True}


def test_a_release_without_the_withheld_task_ends_no_withholding(cli, scored):
    task_of(cli, "sco/open")
    cli("export", "out", WITHHOLD, "--record")
    cli("export", "out", GIVE, "--task", "open", "--record")
    Path("datasets/eng/sentiment").rename("aside")
    cli("export", "out", "--record")
    Path("aside").rename("datasets/eng/sentiment")
    assert labels(cli) == {"sentiment": False, "open": True}


@pytest.mark.parametrize("layout", ["hub", "lm-eval", "inspect"])
def test_an_old_folder_does_not_restart_withholding(cli, scored, layout):
    cli("export", "old", "--format", layout, WITHHOLD)
    cli("export", "out", GIVE, "--record")
    cli("export", "old", "--format", layout)
    assert labels(cli) == {"sentiment": True}
    cli("export", "old", "--format", layout, WITHHOLD)
    assert labels(cli) == {"sentiment": False}


@pytest.mark.parametrize("layout", ["hub", "lm-eval", "inspect"])
def test_a_folder_without_labels_stays_so_in_a_clone_that_knows_nothing(cli, scored, layout):
    cli("export", "out", "--format", layout, WITHHOLD)
    before = files("out")
    shutil.rmtree("releases")
    cli("export", "out", "--format", layout)
    assert files("out") == before
    assert not reports_gold(cli)


def test_a_record_of_format_1_still_withholds(cli):
    open_format_1()
    path = next(Path("releases").glob("*.json"))
    record = json.loads(path.read_bytes())
    record["tasks"]["cola"]["withheld"] = True
    path.write_text(json.dumps(record))
    assert labels(cli, "--task", "cola") == {"cola": False}
    cli("export", "out", "--task", "cola", GIVE, "--record")
    assert labels(cli, "--task", "cola", "--task", "qa") == {"cola": True, "qa": False}


@pytest.mark.parametrize("kind", ["cola", "wsc", "rte", "qa", "translation"])
def test_what_is_published_is_the_same_whatever_the_answers_and_ids(cli, kind, monkeypatch):
    def published(turn):
        Path(f"project{turn}").mkdir()
        with monkeypatch.context() as patch:
            patch.chdir(f"project{turn}")
            patch.setattr(tasktype, "digest", partial(digest, turn))  # for other items' ids
            cli("new-task", kind, "--lang", "spa")
            task_type, given = find_type(kind), []
            for number, row in enumerate(rows_for(task_type, 8)):
                row["id"] = f"{turn}-{number}"
                if task_type.is_labelled:
                    row["label"] = task_type.labels[(number + turn) % len(task_type.labels)]
                else:
                    row[task_type.target] = f"Turn {turn}, sentence {number}. " * 20 * (turn + 1)
                given.append(row)
            cli("import", kind, write_rows("test.jsonl", given), "--tag", f"turn={turn}")
            if task_type.is_labelled:
                cli("baseline", "majority", kind)
            cli("export", "out", WITHHOLD, "--label-counts")
            cli("export", "out/harness", "--format", "lm-eval")
            cli("export", "out/inspect", "--format", "inspect")
            return {item["id"] for item in cli.items(kind)}, files("out")

    (ids, first), (other_ids, second) = published(0), published(1)
    assert ids.isdisjoint(other_ids)
    assert first == second


def test_score_takes_the_ids_of_any_export(cli):
    task_of(cli, count=6)
    gold = {item["sentence"]: item["label"] for item in cli.items("sentiment")}
    exported = []
    for option in (GIVE, WITHHOLD):
        cli("export", "out", option)
        exported.append(rows("out/data/sentiment/test.parquet"))
    ana = sitting("ana", "review")
    ana.go_to(cli.items("sentiment")[-1]["id"])
    label = cli.items("sentiment")[-1]["label"]
    ana.edit({"sentence": "Corrected since"})
    ana.label(label)
    sitting("ben").label(label)
    erase_one(cli, "sentiment")
    shutil.rmtree("releases")
    for table in exported:
        answers = ({"id": row["id"], "prediction": gold[row["sentence"]]} for row in table)
        run = cli.json("score", "sentiment", write_rows("answers.jsonl", answers))
        assert run["metrics"]["accuracy"] == 1
        assert run["items"] == 5


def test_a_variant_has_its_originals_ids_and_cannot_give_its_labels(cli):
    task_of(cli)
    Path("rules.csv").write_text("from,to\nsays,sez\n")
    cli("variant", "sentiment", "respelt", "--table", "rules.csv")
    cli("export", "out", WITHHOLD)
    ids = [[row["id"] for row in rows(path)] for path in Path("out").glob("data/*/test.parquet")]
    assert ids[0] == ids[1]
    cli("score", "respelt", write_rows("a.jsonl", ({"id": id, "prediction": 0} for id in ids[0])))
    said = cli("export", "out", "--task", "respelt", GIVE, fails=True).stderr
    assert "4 of the 4 withheld labels of sentiment" in said

    Path("datasets/eng/sentiment").rename("datasets/eng/renamed")
    assert cli.json("score", "respelt", "a.jsonl")["items"] == 4
    cli("variant", "renamed", "respelt", "--table", "rules.csv")
    cli("export", "out")
    assert [row["id"] for row in rows("out/data/respelt/test.parquet")] == ids[0]


def test_the_remedy_for_two_tasks_with_the_same_answers_works(cli):
    task_of(cli)
    Path("rules.csv").write_text("from,to\nsays,sez\n")
    cli("variant", "sentiment", "respelt", "--table", "rules.csv")
    cli("export", "out", WITHHOLD)
    said = cli("export", "out", "--task", "respelt", GIVE, fails=True).stderr
    options = " ".join(said.split()).partition("give the answers, with ")[2].rstrip(".").split()
    assert labels(cli, *options) == {"sentiment": True, "respelt": True}


def test_the_card_and_croissant_quote_no_answer(cli):
    cli("new-task", "sentiment", "--lang", "eng")
    given = [{"text": f"A sentence to be tested, number {n}", "label": 1} for n in range(20)]
    cli("import", "sentiment", write_rows("test.jsonl", given))
    cli("check", "sentiment", "--waive", "balance/test", "--reason", "It is so.")
    guidelines = f'Read it twice.\n\n"{given[0]["text"]}" is\npositive, for one.'
    (task().folder / "guidelines.md").write_text(guidelines)
    cli("export", "out", WITHHOLD)
    published = everything_in("out")
    assert "Read it twice." in published
    assert "for one" not in published
    assert "are positive" not in published


def test_one_folder_cannot_withhold_in_one_layout_and_give_in_the_other(cli):
    task_of(cli)
    harness = ["export", "out", "--format", "lm-eval"]
    cli("export", "out")
    cli(*harness)
    assert "withheld test answers" in cli(*harness, WITHHOLD, fails=True).stderr
    cli("export", "out", WITHHOLD)
    assert not list(Path("out").glob("*.jsonl"))
    cli(*harness)


def test_score_reads_the_numbers_of_the_export_where_other_data_sets_differ(cli):
    cli("new-task", "rte", "--lang", "eng")
    cli("import", "rte", write_rows("test.jsonl", rows_for(task("rte").type, 4)))
    cli("export", "out")
    exported = rows("out/data/rte/test.parquet")
    answers = write_rows("a.jsonl", ({"id": r["id"], "prediction": r["label"]} for r in exported))
    assert cli.json("score", "rte", answers)["metrics"]["accuracy"] == 1


@pytest.mark.parametrize("holder", ["sentiment", "other"])
def test_no_train_item_shows_a_withheld_label(cli, holder):
    task_of(cli, count=19)
    task_of(cli, "eng/other", file="train.jsonl")
    cli("import", "sentiment", write_rows("test.jsonl", [{"text": "Good", "label": 1}]))

    def add_to_train(*texts):
        cli("import", holder, write_rows("train.jsonl", ({"text": t, "label": 1} for t in texts)))

    add_to_train("She said: ENG/SENTIMENT says number 1. So be it.", "good!", "Good for nothing")
    assert "are left out: 2" in cli("export", "out", WITHHOLD).stdout
    train = [row["sentence"] for row in rows(f"out/data/{holder}/train.parquet")]
    assert [text for text in train if "eng/other" not in text] == ["Good for nothing"]
    add_to_train("eng/sentiment says number 3")
    assert "shows 3 of the 20 withheld labels" in cli("export", "out", fails=True).stderr


def test_the_same_text_with_another_question_shows_no_label(cli):
    task_of(cli)
    cli("new-task", "cola", "--lang", "eng")
    same = ({"sentence": item["sentence"], "label": 1} for item in cli.items("sentiment"))
    cli("import", "cola", write_rows("train.jsonl", same))
    cli("export", "out", WITHHOLD)
    assert len(rows("out/data/cola/train.parquet")) == 4


@pytest.mark.parametrize("released", [[], ["--task", "respelt"], ["--task", "other"]])
@pytest.mark.parametrize("text", ["He says it is a very fine day.", "She says no.", "He says."])
def test_no_guidelines_quote_a_withheld_item(cli, text, released):
    task_of(cli)
    task_of(cli, "eng/other")
    cli("import", "sentiment", write_rows("test.jsonl", [{"text": text, "label": 1}]))
    for name in ("sentiment", "other"):
        guidelines = f'The sayso is yours.\n\nExample: "{text.upper()}" is positive.'
        (task(name).folder / "guidelines.md").write_text(guidelines)
    Path("rules.csv").write_text("from,to\nsays,sez\n")
    cli("variant", "sentiment", "respelt", "--table", "rules.csv")
    cli("export", "out", WITHHOLD, *released)
    card = Path("out/README.md").read_text("utf-8")
    assert "The sayso is yours." in card
    assert "Example:" not in card


def test_a_near_copy_in_train_is_left_out(cli):
    cli("new-task", "sentiment", "--lang", "eng", "--name", "near")
    text = "We waited 20 minutes, and the soup was cold when it finally arrived."
    copies = [text.replace("arrived", "arived"), text.replace("We", "They")]
    others = [text.replace("20", "2"), "A lovely evening."]
    for split, texts in {"test": [text], "train": copies + others}.items():
        cli(
            "import", "near", write_rows(f"{split}.jsonl", ({"text": t, "label": 0} for t in texts))
        )
    for option, kept in {
        "--withhold-test-labels": others,
        "--give-test-labels": copies + others,
    }.items():
        cli("export", "out", option)
        assert {row["sentence"] for row in rows("out/data/near/train.parquet")} == {*kept}


def test_a_withheld_task_that_takes_a_given_tasks_name_stays_withheld(cli):
    task_of(cli, "eng/one")
    task_of(cli, "eng/two")
    cli("export", "out", "--withhold-test-labels")
    cli("export", "out", "--task", "one", "--give-test-labels", "--record")
    Path("datasets/eng/one").rename("datasets/eng/old")
    Path("datasets/eng/two").rename("datasets/eng/one")
    for folder in ("out", "new"):
        cli("export", folder)
        assert {row["label"] for row in rows(f"{folder}/data/one/test.parquet")} == {-1}
    cli("export", "out", "--task", "old", "--give-test-labels", "--record")
    cli("export", "new")
    assert {row["label"] for row in rows("new/data/one/test.parquet")} == {-1}
    cli("export", "out")
    assert {row["label"] for row in rows("out/data/old/test.parquet")} == {0, 1}
