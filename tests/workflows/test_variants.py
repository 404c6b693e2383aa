import shlex
import sys
from pathlib import Path

import pytest
from samples import load, sitting, write_rows

from benchbuild.release.transliteration import by_table

RULES = dict(zip("абзклмнорстуыі", "abzklmnorstuyi", strict=True)) | {"ш": "sz", "ь": "", "я": "ja"}
PAIRS = [
    ("😀 Шашок шукаў <b>замок</b> шнурка.", "<b>Замок</b> на шашы.", "same"),
    ("Яна шыла <b>кашулю</b>, кашулю!", "КАШУЛЯ, <b>кашуля</b>", "different"),
]


def table(rules=RULES):
    lines = ["from,to", *(f"{old},{new}" for old, new in rules.items())]
    Path("rules.csv").write_text("\n".join(lines), "utf-8")
    return Path("rules.csv")


def program(code):
    Path("convert.py").write_text(f"import re, sys\nfor line in sys.stdin:\n    {code}", "utf-8")
    return f"{shlex.quote(Path(sys.executable).as_posix())} convert.py".replace("'", '"')


def marks(cli, name):
    items = sorted(cli.items(name), key=lambda item: item["label"], reverse=True)
    return [i[f"sentence{n}"][i[f"start{n}"] : i[f"end{n}"]] for i in items for n in "12"]


def kept(cli, name):
    return {(item["id"], item["label"], item["split"]) for item in cli.items(name)}


@pytest.fixture
def wic(cli):
    cli("new-task", "wic", "--lang", "bel")
    rows = [dict(zip(("sentence1", "sentence2", "label"), pair, strict=True)) for pair in PAIRS]
    cli("import", "wic", write_rows("test.jsonl", rows))


def test_a_table_keeps_case_and_takes_the_longest_rule(cli):
    convert = by_table(table(RULES | {"шш": "X"}))
    assert convert(["Шаша ША КАШ шш"]) == ["Szasza SZA KASZ X"]


def test_ids_labels_splits_and_marks_survive(cli, wic):
    said = cli("variant", "wic", "latin", "--table", table()).stdout
    assert "not converted: ю ў" in said
    assert kept(cli, "bel-Latn/latin") == kept(cli, "wic")
    assert marks(cli, "latin") == ["zamok", "Zamok", "kaszulю", "kaszulja"]
    for name in ("wic", "latin"):
        cli("baseline", "majority", name)
    assert "wic in two orthographies" in cli("report").stdout
    cli("export", "out")
    assert list(load("out", "latin")["test"]["id"]) == list(load("out", "wic")["test"]["id"])


def test_a_command_may_spell_a_word_by_its_neighbours(cli, wic):
    command = program('print(re.sub(r"(?<=ў )з|(?<=ў) $|а(?= каш)", "зь", line.strip()))')
    cli("variant", "wic", "soft", "--command", command)
    assert marks(cli, "bel/soft") == ["зьамок", "Замок", "кашулю", "кашуля"]


def test_it_follows_its_original_and_is_not_released_behind_it(cli, wic):
    cli("variant", "wic", "latin", "--table", table())
    assert "0 were updated" in cli("variant", "wic", "latin", "--table", table()).stdout
    ana = sitting("ana", "review", "wic")
    ana.go_to(cli.items("wic")[0]["id"])
    ana.reject("private")
    assert "Derive it again" in cli("export", "out", fails=True).stderr
    for rules in (RULES | {"ш": "š"}, RULES):
        cli("variant", "wic", "latin", "--table", table(rules))
        assert kept(cli, "latin") == {each for each in kept(cli, "wic") if each[1]}
    assert "sz" in cli.items("latin")[0]["sentence1"]
    cli("export", "out")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("pass", "one for each"),
        ("sys.exit('no dictionary')", "no dictionary"),
        ("print(line.strip())", "changes nothing"),
        ("print()", "is empty"),
    ],
)
def test_a_bad_command_changes_nothing(cli, wic, code, message):
    assert message in cli("variant", "wic", "bad", "--command", program(code), fails=True).stderr
    assert not list(Path().rglob("bad"))
