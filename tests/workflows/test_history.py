"""Any step can be undone, and no judgement is lost by that."""

import shutil
from pathlib import Path

import pytest
from curate.packs.test_merge import packed, returned
from samples import sentiment, sitting, task, write_rows

KEPT = Path(__file__).parents[1] / "format1"


def undo(cli, place, name="sentiment"):
    return cli("undo", name, cli.json("history", name)[place]["id"], "--yes").output


def judgements(cli):
    return cli.json("status", "sentiment")["judgements"]


def test_the_history_lists_each_step(cli):
    sentiment(cli, 6, labelled=True)
    sitting("ana", "review").label("negative")
    cli("split", "sentiment")
    steps = cli.json("history", "sentiment")
    assert [step["kind"] for step in steps] == ["import", "review", "split"]
    assert steps[0]["counts"] == {"items": 6, "labels": 6}
    assert sorted(step["time"] for step in steps) == [step["time"] for step in steps]
    assert f"{steps[0]['id']}  " in cli("history", "sentiment").output


def test_the_history_tells_two_peoples_files_of_one_name_apart(cli):
    cli("new-task", "sentiment", "--lang", "eng")
    for person in ("ana", "ben"):
        Path(person).mkdir()
        Path(person, "labels.csv").write_text("sentence,label\nA fine film.,positive\n", "utf-8")
        cli("import", "sentiment", f"{person}/labels.csv", "--as", person)
    said = cli("history", "sentiment").output
    assert "labels.csv, judged by ana" in said
    assert "labels.csv, judged by ben" in said


def test_an_undo_says_whose_work_it_affects_and_can_be_undone(cli):
    sentiment(cli, 3)
    sitting("ana").label("positive")
    before, first = cli.items("sentiment"), cli.json("history", "sentiment")[0]["id"]
    assert "1 judgement by ana" in cli("undo", "sentiment", first, fails=True).output
    assert cli.items("sentiment") == before
    for depth in range(5):
        undo(cli, -1 if depth else 0)
        assert cli.items("sentiment") == (before if depth % 2 else [])
    assert "undone already" in cli("undo", "sentiment", first, "--yes", fails=True).output
    assert "has no step" in cli("undo", "sentiment", "nothing", "--yes", fails=True).output


def test_undoing_a_merge_names_the_step_in_which_another_clone_merged_the_same(cli):
    sentiment(cli, 3)
    answers = returned(packed("ben"), {"number": 1, "label": "positive"})
    shutil.copytree("datasets", "before")
    cli("merge", answers)
    shutil.move("datasets", "clone")
    shutil.move("before", "datasets")
    cli("merge", answers)
    shutil.copytree("clone", "datasets", dirs_exist_ok=True)
    first, second = (s["id"] for s in cli.json("history", "sentiment") if s["kind"] == "merge")
    assert second in cli("undo", "sentiment", first, "--yes").output
    assert judgements(cli) == 1
    assert "Another copy" not in cli("undo", "sentiment", second, "--yes").output
    assert judgements(cli) == 0


def test_an_undo_names_each_change_to_an_item(cli):
    cli("new-task", "sentiment", "--lang", "eng")
    others = [{"text": text, "label": "negative"} for text in ("Too cold.", "Never again.")]
    for word, label in (("wonderfull", "negative"), ("wonderful", "positive")):
        row = {"text": f"The soup that we had there was {word}.", "label": label}
        cli("import", "sentiment", write_rows("rows.jsonl", [*others, row]))
    said = undo(cli, -1)
    assert "in its gold label" in said and "in its text" in said


def test_an_import_that_is_undone_and_done_right_keeps_peoples_work(cli):
    cli("new-task", "sentiment", "--lang", "eng")
    rows = write_rows("rows.jsonl", [{"text": "One"}, {"text": "Two"}])
    cli("import", "sentiment", rows, "--licence", "A-long-and-wrong-licence", "--split", "train")
    sitting("ana").label("positive")
    made = packed("ben")
    undo(cli, 0)
    undo(cli, -2)  # the pack
    cli("merge", returned(made, *({"number": n, "label": "positive"} for n in (1, 2))))
    assert cli.items("sentiment") == []
    cli("import", "sentiment", rows, "--licence", "MIT", "--split", "test")
    assert {(i["source"]["licence"], i["split"]) for i in cli.items("sentiment")} == {
        ("MIT", "test")
    }
    assert judgements(cli) == 3


def test_undoing_one_import_leaves_another_whole(cli):
    cli("new-task", "sentiment", "--lang", "eng")
    for name, texts in (("a.jsonl", "AB"), ("b.jsonl", "BC")):
        rows = write_rows(name, ({"text": text, "label": 1} for text in texts))
        cli("import", "sentiment", rows, "--credit", name)
    assert cli.items("sentiment")[1]["source"]["credit"] == "a.jsonl"
    assert "1 of its items stay" in undo(cli, 0)
    left = [(i["sentence"], i["label"], i["source"]["credit"]) for i in cli.items("sentiment")]
    assert left == [("B", "positive", "b.jsonl"), ("C", "positive", "b.jsonl")]


def test_undoing_a_correction_or_a_licence_restores_the_import_before(cli):
    sentiment(cli, 3, labelled=True)
    before = cli.items("sentiment")
    rows = [{"text": item["sentence"], "label": 1} for item in before[:2]]
    cli("import", "sentiment", write_rows("rows.jsonl", rows), "--licence", "MIT")
    assert len(cli.items("sentiment")) == 2
    undo(cli, -1)
    assert cli.items("sentiment") == before


def test_a_sitting_that_goes_on_after_its_undo_loses_nothing(cli):
    sentiment(cli, 3)
    ana = sitting("ana")
    ana.label("positive")
    undo(cli, -1)
    ana.label("positive")
    assert judgements(cli) == 1


def test_a_merge_that_was_undone_can_be_done_again(cli):
    sentiment(cli, 1)
    back = returned(packed(), {"number": 1, "label": "positive"})
    cli("merge", back)
    undo(cli, -1)
    assert judgements(cli) == 0
    cli("merge", back)
    assert judgements(cli) == 1


def test_an_erasure_is_not_undone_in_any_way(cli):
    sentiment(cli, 1, labelled=True)
    [item] = cli.items("sentiment")
    undo(cli, 0)
    cli("redact", "--item", item["id"], "--yes")
    last = cli.json("history", "sentiment")[-1]["id"]
    assert "cannot be undone" in cli("undo", "sentiment", last, "--yes", fails=True).output
    undo(cli, 1)
    cli("import", "sentiment", "rows.jsonl")
    assert [item["sentence"] for item in cli.items("sentiment")] == [""]


def test_every_step_of_format_1_can_be_undone_and_brought_back(cli):
    shutil.copytree(KEPT / "project", ".", dirs_exist_ok=True)
    before, steps = cli.items("sentiment"), cli.json("history", "sentiment")
    assert {"import", "label", "review", "split", "pack", "share"} <= {s["kind"] for s in steps}
    for step in (step for step in steps if step["kind"] != "redact"):
        cli("undo", "sentiment", step["id"], "--yes")
        undo(cli, -1)
        assert cli.items("sentiment") == before


def test_a_label_that_an_old_release_let_in_can_be_undone(cli):
    sentiment(cli, 1)
    sitting("ana").label("positive")
    path = max(task().journal.iterdir())
    path.write_bytes(path.read_bytes().replace(b"positive", b"postive"))
    assert "benchbuild history" in cli("status", fails=True).output
    undo(cli, -1)
    assert judgements(cli) == 0


@pytest.mark.parametrize("suffix", [" (conflicted copy)", ".sync-conflict-20270102"])
def test_a_copy_of_an_undone_file_is_undone_too(cli, suffix):
    shutil.copytree(KEPT / "project", ".", dirs_exist_ok=True)
    undo(cli, 0)
    after, path = cli.items("sentiment"), min(task().journal.iterdir())
    shutil.copy(path, path.with_stem(path.stem + suffix))
    assert cli.items("sentiment") == after


def test_a_later_return_fills_in_what_an_undone_merge_had_given(cli):
    sentiment(cli, 1)
    made = packed()
    for revision in (1, 2):
        back = returned(made, {"number": 1, "revision": revision, "label": "positive"})
        cli("merge", back)
    undo(cli, -2)
    for _ in range(2):
        cli("merge", back)
        assert judgements(cli) == 1


def test_nobody_disputes_their_own_earlier_answer(cli):
    sentiment(cli, 1)
    [item], made = cli.items("sentiment"), packed("ben")
    for label in ("negative", "positive", "positive"):
        sitting("ana", items=[item["id"]]).label(label)
    undo(cli, -2)
    for revision, label in enumerate(("negative", "positive")):  # each in a clone of its own
        cli("merge", returned(made, {"number": 1, "revision": revision, "label": label}))
        max(task().journal.iterdir()).rename(f"{revision}.jsonl")
    for name in ("0.jsonl", "1.jsonl"):
        Path(name).rename(task().journal / name)
    assert cli.items("sentiment")[0]["label"] == "positive"
