"""A corrected file corrects what it said before, and nothing else."""

import shutil
from pathlib import Path

import audited
import pytest
from crashes import files_in
from samples import sitting, task, write_rows

from benchbuild.core.events import Judgement, now
from benchbuild.core.resources import EXAMPLE
from benchbuild.curate.ledger import Ledger

KEPT = Path(__file__).parents[1] / "format1"


@pytest.fixture
def cli(cli):
    cli("new-task", "sentiment", "--lang", "eng", "--name", "mood")
    return cli


def sheet(name, *rows, header="sentence,label"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join([header, *rows]), "utf-8")
    return name


def found(cli, key="label", name="mood"):
    return sorted((item["sentence"], item[key] or item["state"]) for item in cli.items(name))


@pytest.mark.parametrize("together", [False, True])
def test_two_files_of_one_name_are_two_opinions(cli, together):
    files = [sheet("ana/labels.csv", "A,1", "B,0"), sheet("ben/labels.csv", "A,0", "B,0")]
    for some in [files] if together else zip(files):
        cli("import", "mood", *some)
    assert found(cli) == [("A", "disputed"), ("B", "negative")]
    cli("import", "mood", sheet("ana/labels.csv", "A,0", "B,1"))
    assert found(cli) == [("A", "negative"), ("B", "disputed")]
    cli("import", "mood", sheet("ana/labels.csv", "A,"))
    assert found(cli) == [("A", "negative"), ("B", "negative")]


def test_a_corrected_sheet(cli):
    header = "sentence,label,split,domain"
    rows = [f"{text},1,train,news" for text in "ABCDE"]
    cli("import", "mood", sheet("s.csv", *rows, header=header))
    ids = {item["sentence"]: item["id"] for item in cli.items("mood")}
    judge = sitting("ana", name="mood", items=[ids["C"], ids["E"]])
    judge.label("positive")
    judge.label("positive")
    rows = ["A,,train,news", "B,0,train,sport", "C,1,test,news"]
    said = cli("import", "mood", sheet("s.csv", *rows, header=header)).output
    assert found(cli) == [("A", "pending"), ("B", "negative"), ("C", "positive"), ("E", "rejected")]
    moved = next(item for item in cli.items("mood") if item["sentence"] == "C")
    assert (moved["id"], moved["split"]) == (ids["C"], "test")
    assert cli.items("mood")[1]["tags"] == {"domain": "sport"}
    assert cli.json("status", "mood")["judgements"] == 2
    for fact in ('"D"', '"E"', "changed 1 label", "cleared 1 label", "split of 1 item"):
        assert fact in said
    steps = len(cli.json("history", "mood"))
    cli("import", "mood", "s.csv")
    assert len(cli.json("history", "mood")) == steps


@pytest.mark.parametrize("judged", [False, True])
@pytest.mark.parametrize(
    "order", ["train.csv test.csv", "train.csv|test.csv", "test.csv|train.csv"]
)
def test_a_row_that_moves_to_another_file(cli, order, judged):
    cli("import", "mood", sheet("train.csv", "A,1", "B,0", "C,1"), sheet("test.csv", "D,1"))
    if judged:
        sitting("ana", name="mood", items=[cli.items("mood")[2]["id"]]).label("positive")
    sheet("train.csv", "A,1", "B,0")
    sheet("test.csv", "D,1", "C,1")
    for files in order.split("|"):
        cli("import", "mood", *files.split())
    assert found(cli, "split") == [("A", "train"), ("B", "train"), ("C", "test"), ("D", "test")]
    assert cli.json("status", "mood")["judgements"] == judged
    assert cli.json("status", "mood")["states"] == {"gold": 4}


def test_a_new_batch_under_an_old_name_takes_nothing_out(cli):
    for rows in (["A,1", "B,1"], ["C,0", "D,0"], ["C,1", "D,0"]):
        cli("import", "mood", sheet("new.csv", *rows))
    assert [label for _, label in found(cli)] == ["positive"] * 3 + ["negative"]
    cli("undo", "mood", cli.json("history", "mood")[0]["id"], "--yes")
    assert found(cli) == [("C", "positive"), ("D", "negative")]


def test_a_column_that_is_not_read_keeps_its_labels(cli):
    sheet("s.csv", "A,1,1", header="sentence,ana,ben")
    for options in (["--annotators", "ana"], ["--annotators", "ben"], []):
        cli("import", "mood", "s.csv", *options)
    assert found(cli) == [("A", "positive")]


def test_a_file_that_was_moved(cli):
    header = "sentence,label,split"
    cli("import", "mood", sheet("old/s.csv", "A,1,train", "B,1,train", header=header))
    sheet("new/s.csv", "A,0,train", "B,1,test", header=header)
    assert "--same-file" in cli("import", "mood", "new/s.csv", fails=True).output
    cli("import", "mood", "new/s.csv", "--same-file")
    assert found(cli) == [("A", "negative"), ("B", "positive")]
    assert found(cli, "split") == [("A", "train"), ("B", "test")]


@pytest.mark.parametrize(
    ("answer", "outcome"), [("--same-file", "gold"), ("--other-file", "disputed")]
)
def test_format_1_does_not_know_a_files_folder_so_the_user_is_asked(cli, answer, outcome):
    shutil.copytree(KEPT / "project", ".", dirs_exist_ok=True)
    items = cli.items("idiom")
    keys = [*task("idiom").type.columns, "label"]
    rows = [{key: item[key] for key in keys} | {"split": item["split"]} for item in items]
    rows[0]["label"] = next(each for each in task("idiom").type.labels if each != rows[0]["label"])
    name = write_rows(items[0]["source"]["file"], rows)
    assert "--other-file" in cli("import", "idiom", name, fails=True).output
    cli("import", "idiom", name, answer)
    assert [item["state"] for item in cli.items("idiom")] == [outcome] + ["gold"] * len(items[1:])


@pytest.mark.parametrize(
    ("header", "meaning"),
    [
        ("text,hypothesis,label,idx", "entailment"),
        ("sentence1,sentence2,label,idx", "not_entailment"),
        ("premise,hypothesis,label,idx", "not_entailment"),
        ("premise,hypothesis,label,note", None),
        ("sentence1,sentence2,label,note", None),
    ],
)
def test_bare_numbers_for_rte_mean_what_the_columns_tell(cli, header, meaning):
    cli("new-task", "rte", "--lang", "eng")
    sheet("s.csv", "A,B,1,0", "C,D,1,1", header=header)
    said = cli("import", "rte", "s.csv", fails=not meaning).output
    assert [item["label"] for item in cli.items("rte")] == [meaning] * 2 * bool(meaning)
    if not meaning:
        assert said.count("--labels 0=entailment,1=not_entailment") == 1
        cli("import", "rte", sheet("t.csv", "A,B,true,0", header=header))
        assert cli.items("rte")[0]["label"] == "entailment"


def test_a_dry_run_says_the_same_and_stores_nothing(cli, tmp_path):
    cli("new-task", "wic", "--lang", "bel")
    cli("import", "mood", sheet("s.csv", "A,1", "B,1", "C,1"))
    Path("known.txt").write_text("\n".join(audited.sentences(40, 0)), "utf-8")
    for command in (
        ("import", "mood", sheet("s.csv", "A,0", "B,1", "Something new,1")),
        ("build", "wic", EXAMPLE / "dictionary.sfm"),
        ("build", "mood", "known.txt", "--known", "known.txt"),
    ):
        before = files_in(tmp_path)
        preview = cli(*command, "--dry-run").stdout
        assert files_in(tmp_path) == before
        assert cli(*command).stdout.startswith(preview.partition("For example:")[0])


@pytest.mark.parametrize("declines", [False, True])
@pytest.mark.parametrize("again", ["in another split", "retyped", "deleted and restored"])
def test_what_people_rejected_or_edited_does_not_come_back_as_a_new_item(cli, again, declines):
    rows = ["Zosia lives at Elm Road 5,1", "Call Zosia on Monday,1", "Fine,1", "Good,1"]
    cli("import", "mood", sheet("s.csv", *rows))
    judge = sitting("ana", name="mood", items=[item["id"] for item in cli.items("mood")])
    judge.reject("private")
    judge.edit({"sentence": "Call her on Monday"})
    if declines:
        cli("person", "ana", "--no-consent")
    if again == "in another split":
        cli("import", "mood", sheet("test.csv", *rows))
    elif again == "retyped":
        cli("import", "mood", sheet("s.csv", *(row.replace("Zosia", "Zosya") for row in rows)))
    else:
        cli("import", "mood", sheet("s.csv", *rows[2:]))
        numbered = (f"{row},{number}" for number, row in enumerate(rows))
        cli("import", "mood", sheet("s.csv", *numbered, header="sentence,label,id"))
    assert [i for i in cli.items("mood") if "Zos" in i["sentence"] and i["label"]] == []


def test_a_retyped_row_is_corrected_and_a_similar_new_one_is_added(cli):
    header = "id,sentence,label"
    cli(
        "import",
        "mood",
        sheet("s.csv", "1,She have two cats.,0", "2,A dull flim.,1", header=header),
    )
    first = [item["id"] for item in cli.items("mood")]
    rows = ["1,She has two cats.,1", "2,A dull film.,0", "3,She have two cats.,0"]
    assert "text of 1 item" in cli("import", "mood", sheet("s.csv", *rows, header=header)).output
    assert [label for _, label in found(cli)] == ["negative", "positive", "negative"]
    assert [item["id"] for item in cli.items("mood")][:2] == first


def test_a_sheet_of_someone_else_under_the_same_name_takes_no_label_out(cli):
    rows = [f"{text},1" for text in "ABCD"]
    cli("import", "mood", sheet("s.csv", *rows, header="sentence,ana"), "--annotators", "ana")
    cli(
        "import", "mood", sheet("s.csv", "A,1", "B,0", header="sentence,ben"), "--annotators", "ben"
    )
    assert cli.json("status", "mood")["judgements"] == 6


def test_a_renamed_column_is_not_a_second_judge(cli):
    cli("import", "mood", sheet("s.csv", "A,1", header="sentence,Ana"), "--annotators", "ana")
    again = (
        "import",
        "mood",
        sheet("s.csv", "A,1", header="sentence,anna"),
        "--annotators",
        "anna",
    )
    assert "one person" in cli(*again, fails=True).output
    cli(*again, "--same-file")
    assert list(cli.json("status", "mood")["people"]) == ["anna"]


def test_a_split_that_is_not_given_again_stays(cli):
    cli("import", "mood", sheet("s.csv", "A,1"), "--split", "test")
    cli("import", "mood", sheet("s.csv", "A,0"))
    assert (found(cli), found(cli, "split")) == ([("A", "negative")], [("A", "test")])


def test_a_corrected_sheet_in_a_project_that_has_moved(cli, tmp_path_factory, monkeypatch):
    cli("import", "mood", sheet("s.csv", "A,1", "B,1", "C,1"))
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("moved") / "project"))
    cli("import", "mood", "s.csv", "--dry-run")
    assert "--same-file" in cli("import", "mood", sheet("s.csv", "A,", "B,1"), fails=True).output
    cli("import", "mood", "s.csv", "--same-file")
    assert found(cli) == [("A", "pending"), ("B", "positive")]


def test_correcting_a_file_of_format_1_leaves_another_files_labels(cli):
    cli("import", "mood", sheet("ana.csv", "A,1", "B,1", "C,1"))
    cli("import", "mood", sheet("ben.csv", "A,0"))
    for path in task("mood").journal.iterdir():
        lines = path.read_text().splitlines()[1:]
        kept = [line for line in lines if '"event":"file"' not in line and '"repeat"' not in line]
        path.write_text("\n".join(['{"event":"header","format":1}', *kept, ""]))
    cli("import", "mood", sheet("ana.csv", "B,0", "C,1"), "--same-file")
    assert found(cli) == [("A", "negative"), ("B", "negative"), ("C", "positive")]


def test_the_new_rows_of_a_corrected_file_have_its_licence(cli):
    cli("import", "mood", sheet("s.csv", "A,1", "B,1"), "--licence", "MIT", "--credit", "Us")
    cli("import", "mood", sheet("s.csv", "A,1", "C,1"))
    sources = [item["source"] for item in cli.items("mood")]
    assert [(source["licence"], source["credit"]) for source in sources] == [("MIT", "Us")] * 2


def test_a_judged_row_that_is_deleted_is_rejected_until_it_is_back(cli):
    cli("import", "mood", sheet("s.csv", "A,", "B,"))
    for person in ("ana", "ben"):
        sitting(person, name="mood", items=[cli.items("mood")[0]["id"]]).label("positive")
    for rows, state in ((["B,"], "rejected"), (["B,0"], "rejected"), (["A,", "B,0"], "positive")):
        cli("import", "mood", sheet("s.csv", *rows))
        assert found(cli)[0] == ("A", state)


def test_a_batch_of_similar_rows_with_the_same_ids_makes_it_ask(cli):
    header = "id,sentence,label"
    cli("import", "mood", sheet("s.csv", "1,She has cats.,1", "2,They are here.,1", header=header))
    sheet("s.csv", "1,She have cats.,0", "2,They is here.,0", header=header)
    assert "--other-file" in cli("import", "mood", "s.csv", fails=True).output
    cli("import", "mood", "s.csv", "--other-file")
    assert cli.json("status", "mood")["states"] == {"gold": 4}


@pytest.mark.parametrize("how", ["in another clone", "after an undo"])
def test_a_rejection_holds_for_a_row_that_is_retyped(cli, how):
    cli("import", "mood", sheet("s.csv", "Zosia lives at Elm Raod,1", "Fine,1"))
    ana = sitting("ana", name="mood", items=[cli.items("mood")[0]["id"]])
    if how == "after an undo":
        ana.reject("private")
        cli("undo", "mood", cli.json("history", "mood")[0]["id"], "--yes")
    cli("import", "mood", sheet("s.csv", "Zosia lives at Elm Road,1", "Fine,1"))
    if how == "in another clone":
        ana.reject("private")
    assert found(cli) == [("Fine", "positive"), ("Zosia lives at Elm Road", "rejected")]


def test_a_retyped_row_does_not_bring_back_a_label_that_people_overruled(cli):
    cli("import", "mood", sheet("s.csv", "A dull and endless film,1", "Fine,1"))
    for person in ("ana", "ben"):
        sitting(person, "review", "mood", items=[cli.items("mood")[0]["id"]]).label("negative")
    for _ in range(2):
        cli("import", "mood", sheet("s.csv", "A dull and endless film.,1", "Fine,1"))
        assert found(cli) == [("A dull and endless film.", "pending"), ("Fine", "positive")]


@pytest.mark.parametrize("order", [1, -1])
def test_the_old_text_of_a_retyped_item_can_be_a_row_of_its_own(cli, order):
    old, new = "The children goes to school,0", "The children go to school,1"
    for rows in ([old], [new], [old, new][::order]):
        cli("import", "mood", sheet("s.csv", "Fine,1", *rows))
    assert found(cli)[1:] == [(new[:-2], "positive"), (old[:-2], "negative")]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_similar_rows_the_closer_one_is_the_item(cli, order):
    cli("import", "mood", sheet("s.csv", "They don't go to school,", "Fine,1"))
    for person in ("ana", "ben"):
        sitting(person, name="mood", items=[cli.items("mood")[0]["id"]]).label("negative")
    rows = ["They doesn’t go to school,", "They don’t go to school,"][::order]
    cli("import", "mood", sheet("s.csv", *rows, "Fine,1"))
    assert [label for _, label in found(cli)] == ["positive", "pending", "negative"]


@pytest.mark.parametrize("work", ["relabelled", "edited", "in two sheets"])
def test_what_is_taken_out_of_a_row_is_no_longer_gold(cli, work):
    text = "Tell Zosia that the long parcel from the shop has not arrived"
    names, label = (["a.csv", "b.csv"], 0) if work == "in two sheets" else (["a.csv"], 1)
    cli("import", "mood", *(sheet(name, f"{text},{label}", "Fine,1") for name in names))
    for person in ("ana", "ben"):
        judge = sitting(person, "review", "mood", items=[cli.items("mood")[0]["id"]])
        if work == "edited" and person == "ana":
            judge.edit({"sentence": f"{text}."})
        judge.label("negative")
    for name in names:
        cli("import", "mood", sheet(name, f"{text.replace('Zosia', 'her')},0", "Fine,1"))
    gold = [item["sentence"] for item in cli.items("mood") if item["label"]]
    assert sorted(gold) == ["Fine", text.replace("Zosia", "her")][: 1 + (work != "edited")]


def test_an_undone_rejection_does_not_reach_a_similar_row_of_another_file(cli):
    cli("import", "mood", sheet("s.csv", "The children goes to school,0"))
    sitting("ana", "review", "mood", items=[cli.items("mood")[0]["id"]]).reject("not natural")
    cli("undo", "mood", cli.json("history", "mood")[0]["id"], "--yes")
    cli("import", "mood", sheet("t.csv", "The children go to school,1"))
    assert found(cli) == [("The children go to school", "positive")]


@pytest.mark.parametrize("text", ["A dull flim", "A dull film", "A dull fl\u0456m"])
def test_an_empty_cell_clears_its_tag(cli, text):
    header = "sentence,label,domain"
    first = sheet("s.csv", "A dull flim,0,news", "Fine,1,news", header=header)
    cli("import", "mood", first, "--tag", "batch=1")
    cli("import", "mood", sheet("s.csv", f"{text},0,", "Fine,1,news", header=header))
    tags = [tags for _, tags in found(cli, "tags")]
    assert tags == [{"batch": "1"}, {"batch": "1", "domain": "news"}]


@pytest.mark.parametrize("keeps_twin", [False, True])
def test_a_judged_row_that_was_overwritten_gets_its_labels_back(cli, keeps_twin):
    first, twin = "The children go to school", "The children goes to school"
    cli("import", "mood", sheet("s.csv", f"{first},", "Fine,1"))
    for person in ("ana", "ben"):
        sitting(person, name="mood", items=[cli.items("mood")[0]["id"]]).label("positive")
    cli("import", "mood", sheet("s.csv", f"{twin},", "Fine,1"))
    for _ in range(2):
        cli("import", "mood", sheet("s.csv", *[f"{twin},"] * keeps_twin, f"{first},", "Fine,1"))
        assert found(cli)[1:] == [(first, "positive"), *[(twin, "pending")] * keeps_twin]


def test_labels_that_arrive_after_a_row_was_retyped_still_overrule_it(cli):
    cli("import", "mood", sheet("s.csv", "A dull and endless flim,1", "Fine,1"))
    items = [cli.items("mood")[0]["id"]]
    judges = [sitting(person, "review", "mood", items=items) for person in ("ana", "ben")]
    cli("import", "mood", sheet("s.csv", "A dull and endless film,1", "Fine,1"))
    for judge in judges:
        judge.label("negative")
    assert found(cli)[0] == ("A dull and endless film", "pending")
    sitting("ana", "review", "mood", items=items).label("positive")
    assert found(cli)[0] == ("A dull and endless film", "positive")


@pytest.mark.parametrize("how", ["rejected", "edited", "corrected in the sheet"])
def test_an_old_copy_of_a_sheet_brings_back_nothing_private(cli, how):
    old = "Write to zosia@example.org if the very long parcel has not arived by Friday evening,1"
    cli("import", "mood", sheet("s.csv", old, "Fine,1"))
    words = ("zosia@example.org", "her") if how.startswith("corr") else ("arived", "arrived")
    cli("import", "mood", sheet("s.csv", old.replace(*words), "Fine,1"))
    item = next(item["id"] for item in cli.items("mood") if "parcel" in item["sentence"])
    if how == "rejected":
        sitting("ana", "review", "mood", items=[item]).reject("private")
    elif how == "edited":
        sitting("ana", "review", "mood", items=[item]).edit({"sentence": "Write to her"})
    cli("import", "mood", sheet("ben/s.csv", old, "Fine,1"))
    assert len(cli.items("mood")) == 2
    assert [i for i in cli.items("mood") if "zosia" in i["sentence"] and i["label"]] == []


def test_an_edit_that_was_taken_back_does_not_block_the_same_correction(cli):
    cli("import", "mood", sheet("s.csv", "A dull flim,0", "Fine,1"))
    judge = sitting("ana", "review", "mood", items=[cli.items("mood")[0]["id"]])
    judge.edit({"sentence": "A dull film"})
    judge.undo()
    cli("import", "mood", sheet("s.csv", "A dull film,0", "Fine,1"))
    assert found(cli)[0] == ("A dull film", "negative")


@pytest.mark.parametrize(
    ("retyped", "state"),
    [("It isn't a good film", "conflict"), ("It isn’t a good flim", "disputed")],
)
def test_retyping_one_of_two_sheets_does_not_end_their_dispute(cli, retyped, state):
    for name, label in (("a.csv", 0), ("b.csv", 1)):
        cli("import", "mood", sheet(name, f"It isn't a good flim,{label}", "Fine,1"))
    cli("import", "mood", sheet("a.csv", f"{retyped},0", "Fine,1"))
    assert cli.json("status", "mood")["states"] == {"gold": 1, state: 1}


def settle(cli, text):
    item = next(item["id"] for item in cli.items("mood") if item["state"] == "conflict")
    sitting("eve", "review", "mood", items=[item]).settle_text({"sentence": text})


def test_choosing_a_text_lifts_no_rejection(cli):
    cli(
        "import",
        "mood",
        *(sheet(name, "A rude old flim,0", "Fine,1") for name in ("a.csv", "b.csv")),
    )
    sitting("ana", "review", "mood", items=[cli.items("mood")[0]["id"]]).reject("offensive")
    cli("import", "mood", sheet("a.csv", "A rude old film,0", "Fine,1"))
    settle(cli, "A rude old film")
    assert found(cli)[0] == ("A rude old film", "rejected")


def test_choosing_a_text_settles_no_dispute_between_files(cli):
    for name, label in (("a.csv", 0), ("b.csv", 1)):
        cli("import", "mood", sheet(name, f"A long old flim,{label}", "Fine,1"))
    cli("import", "mood", sheet("a.csv", "A long old film,0", "Fine,1"))
    settle(cli, "A long old film")
    assert found(cli)[0] == ("A long old film", "pending")


def test_a_private_premise_stays_private_when_it_is_retyped(cli):
    cli("new-task", "rte", "--lang", "eng")
    for word in ("diabetis", "diabetes"):
        rows = [f"Zosia of Elm Road has {word},{each},true" for each in ("She is ill", "Not well")]
        rows += ["A,B,true", "C,D,true"]
        cli("import", "rte", sheet("s.csv", *rows, header="premise,hypothesis,label"))
        if word == "diabetis":
            sitting("ana", "review", "rte", items=[cli.items("rte")[0]["id"]]).reject("private")
    assert cli.json("status", "rte")["states"] == {"gold": 2, "pending": 1, "rejected": 1}


@pytest.mark.parametrize("order", [1, -1])
def test_the_old_text_is_a_row_of_its_own_though_the_new_one_was_relabelled(cli, order):
    old, new = "The children go to school", "The children goes to school"
    for text in (old, new):
        cli("import", "mood", sheet("s.csv", "Fine,1", f"{text},1"))
    item = next(item["id"] for item in cli.items("mood") if item["sentence"] == new)
    sitting("ana", "review", "mood", items=[item]).label("negative")
    for _ in range(2):
        cli("import", "mood", sheet("s.csv", "Fine,1", *[f"{old},1", f"{new},0"][::order]))
        assert found(cli)[1:] == [(old, "positive"), (new, "negative")]


def test_a_rejected_text_does_not_return_from_another_file_after_it_was_retyped(cli):
    cli("import", "mood", sheet("s.csv", "A rude old flim,0", "Fine,1"))
    sitting("ana", "review", "mood", items=[cli.items("mood")[0]["id"]]).reject("offensive")
    cli("import", "mood", sheet("s.csv", "A rude old film,0", "Fine,1"))
    cli("import", "mood", sheet("test.csv", "A rude old flim,0"), fails=True)
    assert found(cli) == [("A rude old film", "rejected"), ("Fine", "positive")]


def test_a_private_text_is_private_in_its_earlier_spelling_too(cli):
    for word in ("diabetis", "diabetes"):
        cli("import", "mood", sheet("s.csv", f"Zosia of Elm Road has {word},0", "Fine,1"))
    item = next(item["id"] for item in cli.items("mood") if "Zosia" in item["sentence"])
    sitting("ana", "review", "mood", items=[item]).reject("private")
    cli("import", "mood", sheet("test.csv", "Zosia of Elm Road has diabetis,0"))
    assert [item["sentence"] for item in cli.items("mood") if item["label"]] == ["Fine"]


def test_an_item_that_is_held_back_stays_so_when_it_is_retyped(cli):
    cli("new-task", "rte", "--lang", "eng")
    header, others = "premise,hypothesis,label", ["A,B,true", "C,D,true"]
    rows = [f"Zosia of Elm Road has diabetis,{each},true" for each in ("She is ill", "Not well")]
    cli("import", "rte", sheet("s.csv", *rows, *others, header=header))
    sitting("ana", "review", "rte", items=[cli.items("rte")[0]["id"]]).reject("private")
    cli("import", "rte", sheet("s.csv", rows[1].replace("tis", "tes"), *others, header=header))
    assert cli.json("status", "rte")["states"] == {"gold": 2, "pending": 1, "rejected": 1}


def test_a_rejected_row_that_is_retyped_and_moved_stays_rejected(cli):
    header = "sentence,label,split"
    cli("import", "mood", sheet("s.csv", "A rude old flim,0,train", "Fine,1,train", header=header))
    sitting("ana", "review", "mood", items=[cli.items("mood")[0]["id"]]).reject("offensive")
    cli("import", "mood", sheet("s.csv", "A rude old film,0,test", "Fine,1,train", header=header))
    assert found(cli) == [("A rude old film", "rejected"), ("Fine", "positive")]


def test_a_hidden_check_does_not_confirm_a_retyped_row(cli):
    cli("import", "mood", sheet("s.csv", "A dull and endless flim,1", "Fine,1"))
    item = cli.items("mood")[0]["id"]
    sitting("ana", "review", "mood", items=[item]).label("negative")
    cli("import", "mood", sheet("s.csv", "A dull and endless film,1", "Fine,1"))
    ledger = Ledger(task("mood"))
    shown = ledger.records[item].shown
    check = Judgement(item=item, by="ben", at=now(), role="check", shown=shown, answer="negative")
    ledger.apply([check])
    assert ledger.records[item].state == "pending"


def test_choosing_a_files_text_brings_back_the_rejection_that_an_edit_had_lifted(cli):
    cli("import", "mood", sheet("s.csv", "Zosia of Elm Road has diabetis,0", "Fine,1"))
    items = [cli.items("mood")[0]["id"]]
    sitting("ana", "review", "mood", items=items).reject("private")
    sitting("ben", "review", "mood", items=items).edit({"sentence": "She has diabetes"})
    cli("import", "mood", sheet("s.csv", "Zosia of Elm Road has diabetes,0", "Fine,1"))
    settle(cli, "Zosia of Elm Road has diabetes")
    assert found(cli)[1] == ("Zosia of Elm Road has diabetes", "rejected")


@pytest.mark.parametrize("rows", [["A,1", "B,0", "C,0", "D,0"], ["E,0", "F,1"]])
def test_leaving_out_the_meaning_of_numbers_flips_no_label(cli, rows):
    meaning = "0=positive,1=negative"
    cli("import", "mood", sheet("s.csv", "A,0", "B,0", "C,0", "D,1"), "--labels", meaning)
    assert f"--labels {meaning}" in cli("import", "mood", sheet("s.csv", *rows), fails=True).output
    cli("import", "mood", "s.csv", "--labels", "0=negative,1=positive")
    cli("import", "mood", "s.csv")
    assert [label for _, label in found(cli)].count("negative") in (2, 3)


def test_numbers_that_would_flip_most_of_a_label_need_their_meaning(cli):
    cli("import", "mood", sheet("s.csv", *(f"{text},positive" for text in "ABCD")))
    refusal = cli("import", "mood", sheet("s.csv", "A,0", "B,0", "C,0", "D,1"), fails=True)
    assert "3 of the 4 rows that were positive would now be negative" in refusal.output


def test_a_persons_sheet_does_not_become_anonymous_gold(cli):
    cli("import", "mood", sheet("ana.csv", "A,0", "B,1"), "--as", "ana")
    assert '--as "ana"' in cli("import", "mood", "ana.csv", fails=True).output


def test_an_anonymous_sheet_that_is_named_later_is_that_persons_alone(cli):
    cli("import", "mood", sheet("ana.csv", "A,0", "B,1"))
    cli("import", "mood", "ana.csv", "--as", "ana")
    cli("person", "ana", "--no-consent")
    assert found(cli) == [("A", "pending"), ("B", "pending")]


@pytest.mark.parametrize("between", ["a part of it", "an undone correction"])
def test_a_sheet_corrects_its_rows_whatever_was_imported_in_between(cli, between):
    rows = [f"{letter},0" for letter in "ABCDEF"]
    cli("import", "mood", sheet("s.csv", *rows))
    if between == "a part of it":
        cli("import", "mood", sheet("s.csv", "A,1"))
    else:
        for label in "01":
            cli("import", "mood", sheet("s.csv", f"A,{label}", *rows[1:-1]))
        cli("undo", "mood", cli.json("history", "mood")[1]["id"], "--yes")
    cli("import", "mood", sheet("s.csv", *rows[:-1]))
    assert found(cli) == [(letter, "negative") for letter in "ABCDE"]


def test_a_sheet_that_had_two_paths_is_corrected_from_either(cli):
    rows = [f"{letter},0" for letter in "ABCDEF"]
    cli("import", "mood", sheet("here/s.csv", *rows))
    cli("import", "mood", sheet("there/s.csv", "A,1", *rows[1:]), "--same-file")
    cli("import", "mood", sheet("here/s.csv", "A,1", "B,", *rows[2:-1]))
    assert [label for _, label in found(cli)] == ["positive", "pending", *["negative"] * 3]
    cli("import", "mood", sheet("third/s.csv", *rows[:3]), "--same-file")
    assert found(cli) == [(letter, "negative") for letter in "ABC"]


def test_a_sheet_that_only_grew_in_a_moved_project_is_the_same_sheet(cli, tmp_path, monkeypatch):
    rows = [f"{letter},0" for letter in "ABCDEF"]
    cli("import", "mood", sheet("s.csv", *rows[:5]))
    monkeypatch.chdir(shutil.copytree(Path.cwd(), tmp_path.with_name(f"{tmp_path.name}-moved")))
    cli("import", "mood", sheet("s.csv", *rows))
    cli("import", "mood", sheet("s.csv", *rows[1:]))
    assert [text for text, _ in found(cli)] == [*"BCDEF"]


def test_sheets_without_a_split_label_the_items_that_have_one(cli):
    cli("import", "mood", sheet("test.csv", "A,", "B,1"))
    for person in ("ana", "ben"):
        cli("import", "mood", sheet(f"{person}.csv", "A,0"), "--as", person)
    cli("import", "mood", sheet("corrections.csv", "B,0"))
    assert found(cli) == [("A", "negative"), ("B", "disputed")]
    assert found(cli, "split") == [("A", "test"), ("B", "test")]


def test_a_sheet_with_a_split_places_the_items_that_had_none(cli):
    cli("import", "mood", sheet("all.csv", "A,0", "B,1"))
    cli("import", "mood", sheet("train.csv", "A,0"), sheet("test.csv", "B,1"))
    assert found(cli, "split") == [("A", "train"), ("B", "test")]


def test_a_sheet_that_two_clones_corrected_is_imported_again_before_a_release(cli):
    rows, journal = [f"{letter},0" for letter in "ABCDEF"], task("mood").journal
    cli("import", "mood", sheet("train.csv", *rows))
    cli("import", "mood", sheet("train.csv", *rows[:-1]))
    theirs = max(journal.iterdir())
    theirs.rename("theirs")
    cli("import", "mood", sheet("train.csv", "A,1", *rows[1:]))
    Path("theirs").rename(theirs)
    assert "two clones at once" in cli("export", "out", fails=True).output
    cli("import", "mood", sheet("train.csv", "A,1", *rows[1:-1]))
    cli("export", "out")
    kept = [("A", "positive"), *((letter, "negative") for letter in "BCDE")]
    assert found(cli) == [*kept, ("F", "rejected")]


@pytest.mark.parametrize(
    ("name", "asks"), [("a (1).csv", True), ("a_final_v2.csv", True), ("b.csv", False)]
)
def test_a_sheet_can_be_corrected_under_a_new_name(cli, name, asks):
    rows = [f"{letter},0" for letter in "ABCDEF"]
    cli("import", "mood", sheet("a.csv", *rows))
    sheet(name, *rows[:-1])
    if asks:
        assert "--same-file" in cli("import", "mood", name, fails=True).output
    cli("import", "mood", name, "--same-file")
    assert [text for text, _ in found(cli)] == [*"ABCDE"]


@pytest.mark.parametrize("labels_first", [False, True])
def test_peoples_older_sheets_bring_back_no_row_that_was_deleted_or_corrected(cli, labels_first):
    rows = ["Ivan Petrov is ill", "A very long and dull flim", "B", "C", "D"]
    cli("import", "mood", sheet("master.csv", *rows, header="sentence"))
    labelled = [f"{row},0" for row in rows]
    people = [(sheet(f"{name}.csv", *labelled), "--as", name) for name in ("ana", "ben")]
    corrected = [(sheet("master.csv", "A very long and dull film", *"BCD", header="sentence"),)]
    for arguments in [*people, *corrected, *people] if labels_first else [*corrected, *people] * 2:
        cli("import", "mood", *arguments)
    assert cli.json("status", "mood")["states"] == {"gold": 3, "conflict": 1, "rejected": 1}
    cli("import", "mood", sheet("master.csv", *rows, header="sentence"))
    assert ("Ivan Petrov is ill", "negative") in found(cli)


def test_a_label_file_does_not_replace_the_answers_in_a_tools_export(cli):
    rows = write_rows("p.jsonl", [{"text": "A", "label": "positive", "answer": "accept"}])
    labels = sheet("l.csv", "negative", header="label")
    assert "of its own" in cli("import", "mood", rows, "--label-file", labels, fails=True).output


@pytest.mark.parametrize("given", ["label=Checked", "sentence=Cleaned", "label="])
def test_leaving_out_the_earlier_map_stops(cli, given):
    cli("new-task", "sentiment", "--lang", "eng", "--name", "mapped")
    checked = "negative" if "Checked" in given else ""
    rows = (f"{n},Zosia says {n},Someone says {n},positive,{checked}" for n in range(4))
    Path("map.csv").write_text("\n".join(["id,sentence,Cleaned,label,Checked", *rows]))
    cli("import", "mapped", "map.csv", "--map", given)
    before = cli.items("mapped")
    assert given.lower() in cli("import", "mapped", "map.csv", fails=True).output.lower()
    cli("import", "mapped", "map.csv", "--map", given)
    assert cli.items("mapped") == before
    role = given.partition("=")[0]
    cli("import", "mapped", "map.csv", "--map", f"{role}={role}")
    assert cli.items("mapped") != before


def test_leaving_the_labels_out_takes_back_those_of_the_last_import(cli):
    cli("import", "mood", sheet("s.csv", "A,0", "B,1"))
    assert "cleared 2 labels" in cli("import", "mood", "s.csv", "--map", "label=").output
    assert found(cli) == [("A", "pending"), ("B", "pending")]


def test_labels_that_outlast_their_column_or_their_judge_are_told_of(cli):
    cli("import", "mood", sheet("s.csv", "A,0"))
    said = cli("import", "mood", sheet("s.csv", "A", header="sentence")).output
    assert "still count" in said and "--map label=" in said
    cli("import", "mood", "s.csv", "--map", "label=")
    assert found(cli) == [("A", "pending")]

    header, options = "sentence,label,who", ["--map", "annotator=who"]
    cli("import", "mood", sheet("t.csv", "B,0,ana", "B,0,ben", header=header), *options)
    said = cli("import", "mood", sheet("t.csv", "B,0,ana", header=header), *options).output
    assert "1 label by ben" in said and "--same-file" in said
    cli("import", "mood", "t.csv", *options, "--same-file")
    assert found(cli) == [("A", "pending"), ("B", "pending")]
