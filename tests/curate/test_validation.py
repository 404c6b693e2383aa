"""Nothing is stored that would break a task, and no setting may contradict what is stored."""

from datetime import date, time
from pathlib import Path

import openpyxl
import pytest
from samples import configure, sentiment, sitting, task, write_rows

from benchbuild.core.errors import UserError
from benchbuild.curate.annotation.drafts import Filled

CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n"


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda s: s.label("postive"), 'label "postive" is not one of negative, positive'),
        (lambda s: s.label(1), "is not one of"),
        (lambda s: s.label(None), "either an answer"),
        (lambda s: s.comment(7), "cannot be stored"),
        (lambda s: s.comment("\ud800"), "cannot be stored"),
        (lambda s: s.settle_split("dev"), "cannot be stored"),
        (lambda s: s.settle_text({"text": "A"}), "has the fields sentence"),
        (lambda s: s.settle_text({"sentence": " "}), "is empty"),
        (lambda s: s.edit({"sentence": "#NAME?"}), "formula"),
        (lambda s: s.write_new(Filled({"sentence": "A"}, "good")), "is not one of"),
    ],
)
def test_a_bad_event_is_refused_and_nothing_is_stored(cli, action, message):
    sentiment(cli, 1)
    with pytest.raises(UserError, match=message):
        action(sitting("ana"))
    assert len(cli.json("history", "sentiment")) == 1


@pytest.mark.parametrize("shown", ["#NAME?", "#ИМЯ?", "Err:509", "error cell"])
@pytest.mark.parametrize(("text", "is_taken"), [("- Fine, she said.", True), ("Fine.", False)])
def test_a_spreadsheets_error_is_no_edit(cli, shown, text, is_taken):
    cli("new-task", "sentiment", "--lang", "eng")
    cli("import", "sentiment", write_rows("rows.jsonl", [{"text": text}]))
    cli("pack", "sentiment", "--for", "ana", "-o", "ana.xlsx")
    book = openpyxl.load_workbook("ana.xlsx")
    book["Items"]["B2"], book["Items"]["C2"] = shown.replace("error cell", "#NAME?"), "positive"
    book["Items"]["B2"].data_type = "e" if shown == "error cell" else "s"
    book.save("ana.xlsx")
    said = cli("merge", "ana.xlsx").output
    assert cli.items("sentiment")[0]["sentence"] == text
    assert cli.json("status", "sentiment")["judgements"] == is_taken
    assert ("only as a comment" in said) != is_taken


@pytest.mark.parametrize(
    ("text", "shown", "is_edit"),
    [
        ("5/10", date(2027, 5, 10), False),
        ("5/10", "10-May", False),
        ("5/10", "05.10.2027", False),
        ("5/10/99", date(1999, 10, 5), False),
        ("May 1945", "May-45", False),
        ("5:10", time(5, 10), False),
        ("5/10", "6/10", True),
        ("5/10/1999", "10/5/1999", True),
        ("5/10/1999", date(1998, 10, 5), True),
    ],
)
def test_a_text_that_became_a_date_is_no_edit(cli, text, shown, is_edit):
    cli("new-task", "sentiment", "--lang", "eng")
    cli("import", "sentiment", write_rows("rows.jsonl", [{"text": text}]))
    cli("pack", "sentiment", "--for", "ana", "-o", "ana.xlsx")
    book = openpyxl.load_workbook("ana.xlsx")
    book["Items"]["B2"], book["Items"]["C2"] = shown, "positive"
    book.save("ana.xlsx")
    cli("merge", "ana.xlsx")
    assert cli.items("sentiment")[0]["sentence"] == (str(shown) if is_edit else text)
    assert cli.json("status", "sentiment")["judgements"] == 1


@pytest.mark.parametrize("other", ["cola", "rte", "wic"])
def test_a_changed_type_is_refused(cli, other):
    sentiment(cli, 2)
    configure("sentiment", 'type = "sentiment"', f'type = "{other}"')
    lines = (task().folder / "task.toml").read_text("utf-8").split("\n")
    said = cli("export", "out", fails=True).output
    assert f"task.toml, line {lines.index(f'type = {chr(34)}{other}{chr(34)}') + 1}:" in said
    assert 'type = "sentiment"' in said


def test_labels_that_the_type_cannot_have_are_refused_with_their_file(cli):
    cli("new-task", "wsc", "--lang", "eng")
    configure("wsc", 'type = "wsc"', 'type = "perplexity"')
    said = cli("status", fails=True).output
    assert f"{Path('eng/wsc/task.toml')}: A perplexity task has no labels" in said
    assert 'Restore the line "labels" or "type"' in said


def test_a_renamed_field_is_refused_and_an_optional_one_can_be_added(cli):
    Path("own.toml").write_text('type = "own"\nlabels = ["a", "b"]\n[[fields]]\nname = "phrase"\n')
    cli("new-task", "own.toml", "--lang", "eng")
    cli("import", "own", write_rows("test.jsonl", [{"phrase": "A", "label": "a"}]))
    configure("own", '"phrase"', '"text"')
    said = cli("status", fails=True).output
    assert "line 4" in said
    assert 'Restore the name "phrase" in place of "text"' in said
    configure("own", '"text"', '"phrase"\n[[fields]]\nname = "note"')
    assert "optional = true" in cli("status", fails=True).output
    configure("own", '"note"', '"note"\noptional = true')
    cli("export", "out")


@pytest.mark.parametrize(
    ("pattern", "command"),
    [
        ("datasets/eng/sentiment/task.toml", "status"),
        ("datasets/eng/language.toml", "status"),
        ("datasets/eng/sentiment/runs/*.json", "status"),
        ("datasets/eng/sentiment/runs/*.jsonl", "report"),
        ("datasets/eng/sentiment/guidelines.md", "export out"),
        ("datasets/eng/sentiment/prompts/eng.jinja", "prompts sentiment"),
        ("benchbuild.toml", "export out"),
        ("test.jsonl", "import sentiment test.jsonl"),
    ],
)
def test_a_conflict_marker_is_named(cli, pattern, command):
    sentiment(cli, 4, labelled=True, file="test.jsonl")
    cli("baseline", "majority", "sentiment")
    [path] = Path().glob(pattern)
    content = path.read_text("utf-8")
    path.write_text(CONFLICT.format(content, content), "utf-8")
    assert "line 1: has a git conflict marker" in cli(*command.split(), fails=True).output


@pytest.mark.parametrize("marker", ["<<<<<<< HEAD", "=======", "||||||| base", ">>>>>>> theirs"])
@pytest.mark.parametrize("pattern", ["task.toml", "runs/*.json", "runs/*.jsonl"])
def test_a_marker_that_was_left_over_is_named(cli, pattern, marker):
    sentiment(cli, 4, labelled=True, file="test.jsonl")
    cli("baseline", "majority", "sentiment")
    [path] = Path("datasets/eng/sentiment").glob(pattern)
    lines = [*path.read_text("utf-8").splitlines(), marker]
    path.write_text("\n".join(lines) + "\n", "utf-8")
    said = cli("report", fails=True).output
    assert f"line {len(lines)}: has a git conflict marker ({marker[:7]})" in said


def test_both_sides_of_a_conflict_in_a_journal_are_read(cli):
    sentiment(cli, 2)
    ana = sitting("ana")
    ana.label("positive")
    ana.label("positive")
    path = max(task().journal.iterdir())
    header, *lines = path.read_text("utf-8").splitlines()
    path.write_text(f"{header}\n{CONFLICT.format(*lines)}", "utf-8")
    status = cli.json("status", "sentiment")
    assert (status["judgements"], "git conflict marker" in status["damage"][0]) == (2, True)


def test_work_that_arrives_in_the_old_folder_of_a_renamed_task_is_not_passed_over(cli):
    sentiment(cli, 2, labelled=True, file="test.jsonl")
    elsewhere, old = sitting("ana"), task().folder
    new = old.rename(old.with_name("mood"))
    old.mkdir()
    elsewhere.reject("private")
    for command in ("status", "export out"):
        assert "If the task was renamed" in cli(*command.split(), fails=True).output
    for path in (old / "journal").iterdir():
        path.rename(new / "journal" / path.name)
    assert cli.json("status", "mood")["states"] == {"gold": 1, "rejected": 1}
