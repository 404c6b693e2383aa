"""Building `translation` and `perplexity` tasks."""

from collections import Counter
from pathlib import Path

import openpyxl
import pytest

PAIRS = {
    "The cat sleeps on the sofa.": "Кот спіць на канапе.",
    "We will travel to the sea tomorrow.": "Заўтра мы паедзем да мора.",
    "My brother has bought a new car.": "Мой брат купіў новую машыну.",
}


def write(name, *lines):
    Path(name).write_text("\n".join(lines), "utf-8")
    return name


def pairs_of(cli, task):
    return {item["source_text"]: item["target_text"] for item in cli.items(task)}


@pytest.mark.parametrize("name", ["eng-bel", "bel-eng"])
@pytest.mark.parametrize("form", ["files", "swapped", "table", "named", "misnamed"])
def test_parallel_text_in_any_order_serves_either_direction(cli, name, form):
    files = [write("a.txt", *PAIRS), write("b.txt", *PAIRS.values())]
    rows = [f"{english}\t{own}" for english, own in PAIRS.items()]
    sources = {
        "files": files,
        "swapped": files[::-1],
        "table": [write("bare.tsv", *rows)],
        "named": [write("named.tsv", "English\tbel", *rows)],
        "misnamed": [write("usual.tsv", "source\ttarget", *rows)],
    }[form]
    cli("new-task", "translation", "--lang", "bel", "--name", name)
    cli("build", name, *sources, "--set", "identify=false")
    assert pairs_of(cli, name) == (PAIRS if name == "eng-bel" else {b: a for a, b in PAIRS.items()})


def test_sides_in_one_script_are_told_by_their_words(cli):
    german = ["Die Katze schläft auf dem Sofa.", "Wir fahren morgen ans Meer.", "Er hat ein Auto."]
    cli("new-task", "translation", "--lang", "deu")
    cli("build", "translation", write("a.txt", *german), write("b.txt", *PAIRS))
    assert pairs_of(cli, "translation") == dict(zip(PAIRS, german, strict=True))


def test_pairs_that_would_flatter_a_score_are_left_out(cli):
    rows = [*map("\t".join, PAIRS.items()), "Microsoft Word\tMicrosoft Word.", "12\t12."]
    cli("new-task", "translation", "--lang", "bel")
    said = cli("build", "translation", write("pairs.tsv", *rows)).output
    assert pairs_of(cli, "translation") == PAIRS
    assert "not translated" in said and "without words" in said


def test_a_task_has_one_direction(cli):
    table = write("pairs.tsv", *map("\t".join, PAIRS.items()))
    cli("new-task", "translation", "--lang", "bel")
    for wrong in ("fra-eng", "bel-bel", "bel"):
        refusal = cli("build", "translation", table, "--set", f"direction={wrong}", fails=True)
        assert "is not a direction" in refusal.output
    cli("build", "translation", table, "--set", "direction=bel-eng")
    cli("split", "translation")
    assert "Belarusian text into English" in cli("prompts", "translation").output
    mixed = cli("build", "translation", table, "--set", "direction=eng-bel", fails=True)
    assert "cannot be mixed" in mixed.output


def test_flores_keeps_its_lines_splits_and_licence(cli, real_data):
    flores = real_data / "flores200"
    cli("new-task", "translation", "--lang", "amh", "--name", "amh-rus")
    for _ in range(2):
        cli("build", "amh-rus", flores)
    items = cli.items("amh-rus")
    assert Counter(item["split"] for item in items) == {"validation": 997, "test": 1012}
    last = next(item for item in items if item["source"]["place"] == "devtest, line 1012")
    for field, code in (("source_text", "amh_Ethi"), ("target_text", "rus_Cyrl")):
        lines = (flores / f"devtest/{code}.devtest").read_text("utf-8").strip().split("\n")
        assert last[field] == lines[-1]
    assert last["source"]["licence"] == "CC-BY-SA-4.0"


def test_a_language_that_flores_lacks_gets_drafts(cli, real_data):
    cli("new-task", "translation", "--lang", "vro")
    cli("build", "translation", real_data / "flores200")
    items = cli.items("translation")
    assert (len(items), {item["state"] for item in items}) == (2009, {"draft"})
    assert all(item["source_text"] and not item.get("target_text") for item in items)


def test_passages_keep_the_text_and_end_where_a_paragraph_is_left_out(cli):
    own = [f"Гэта абзац нумар {n}, у якім дзед доўга расказвае пра лес і раку." for n in range(5)]
    foreign = "This paragraph is in English, and it has no place in a Belarusian benchmark."
    write("book.txt", own[0], "— Так.", own[1], "— Так.", foreign, own[2], own[0], *own[3:])
    cli("new-task", "perplexity", "--lang", "bel")
    cli("build", "perplexity", "book.txt", "--set", "lines=separate")
    texts = {item["text"] for item in cli.items("perplexity")}
    assert texts == {f"{own[0]}\n— Так.\n{own[1]}\n— Так.", own[2], "\n".join(own[3:])}


def test_a_long_paragraph_is_cut_at_sentences_and_copyright_allows_only_those(cli):
    paragraph = " ".join(PAIRS.values())
    for name, options, expected in (
        ("cut", ["--set", "length=50"], {paragraph[:47], paragraph[48:]}),
        ("owned", ["--copyrighted"], set(list(PAIRS.values())[::2])),
    ):
        cli("new-task", "perplexity", "--lang", "bel", "--name", name)
        cli("build", name, write("story.txt", paragraph), *options)
        assert {item["text"] for item in cli.items(name)} == expected


def test_a_translated_draft_needs_a_second_speaker(cli, real_data):
    cli("new-task", "translation", "--lang", "vro")
    cli("build", "translation", real_data / "flores200")
    cli("pack", "translation", "--for", "ala", "-o", "ala.xlsx", "--limit", 1)
    book = openpyxl.load_workbook("ala.xlsx")
    for heading, cell in zip(book["Write"][1], book["Write"][2], strict=True):
        cell.value = "Tere hummogust!" if heading.value == "Translation" else cell.value
    book.save("back.xlsx")
    cli("merge", "back.xlsx")
    [item] = [item for item in cli.items("translation") if item["state"] != "draft"]
    assert (item["target_text"], item["split"], item["label"]) == ("Tere hummogust!", "test", None)
    assert cli.json("status", "translation")["judgements"] == 1
