from pathlib import Path

import pytest
from samples import configure, sentiment, task, write_rows


@pytest.mark.parametrize(
    ("asked", "name", "language", "tag"),
    [
        ("bel", "bel/wic", "Belarusian", "be"),
        ("be", "bel/wic", "Belarusian", "be"),
        ("bel_Cyrl", "bel/wic", "Belarusian", "be"),
        ("be-tarask", "bel/wic", "Belarusian", "be-tarask"),
        ("Belarusian", "bel/wic", "Belarusian", "be"),
        ("vro", "vro/wic", "Võro", "vro"),
        ("tgl", "tgl/wic", "Tagalog", "tl"),
        ("nan", "nan/wic", "Min Nan Chinese", "nan"),
        ("qaa", "qaa/wic", "qaa", "qaa"),
        ("x-ours", "x-ours/wic", "x-ours", "x-ours"),
    ],
)
def test_naming_a_language(cli, asked, name, language, tag):
    cli("new-task", "wic", "--lang", asked)
    made = task("wic")
    assert (made.name, made.language.name, made.language.tag) == (name, language, tag)


@pytest.mark.parametrize(
    "arguments",
    [
        ["wic", "--lang", "Klingonish"],
        ["wic", "--lang", "../up"],
        ["wic", "--lang", ""],
        ["wic", "--lang", "bel", "--name", "../up"],
        ["wic", "--lang", "bel", "--name", "con"],
        ["sentiment", "--lang", "bel", "--labels", "a,A"],
        ["belebele", "--lang", "bel", "--labels", "a,b"],
        ["nonsense", "--lang", "bel"],
        ["missing.toml", "--lang", "bel"],
    ],
)
def test_bad_arguments_make_nothing(cli, tmp_path, arguments):
    cli("new-task", *arguments, fails=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("asked", "code"), [("swh", "sw"), ("arb", "ar"), ("als", "sq"), ("no", "nb")]
)
def test_wikidatas_code_for_a_standard_variety(cli, asked, code):
    cli("new-task", "rte", "--lang", asked)
    assert task("rte").language.wikidata == (code,)


def test_nothing_is_overwritten(cli):
    cli("new-task", "wic", "--lang", "bel")
    Path("datasets/bel/wic/guidelines.md").write_text("Ours")
    assert "exists already" in cli("new-task", "wic", "--lang", "be", fails=True).output
    assert task("wic").guidelines == "Ours"


def test_another_script_gets_its_own_folder(cli):
    cli("new-task", "wic", "--lang", "bel")
    cli("new-task", "wic", "--lang", "bel_Latn")
    assert task("bel-Latn/wic").language.script == "Latn"
    assert "bel/wic, bel-Latn/wic" in cli("status", "wic", fails=True).output


def test_the_text_corrects_a_guessed_script(cli):
    cli("new-task", "sentiment", "--lang", "azb")
    cli("import", "sentiment", write_rows("rows.jsonl", [{"text": "بو بیر جومله دیر " * 5}]))
    assert (task().language.script, task().language.direction) == ("Arab", "rtl")


def test_the_project_is_found_from_below(cli, monkeypatch):
    sentiment(cli)
    monkeypatch.chdir("datasets/eng")
    assert cli.json("status", "sentiment")["items"] == 6


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 2", "format = 3", "newer benchbuild"),
        ("seed = 13", "sead = 13", "sead"),
        ("seed = 13", "seed = ", "line"),
        ('"negative", ', '"bad", ', "labels lacks negative"),
    ],
)
def test_faults_in_settings(cli, old, new, message):
    sentiment(cli, labelled=True)
    configure("sentiment", old, new)
    assert message in cli("status", fails=True).output
