"""Rating replies in a page and in a spreadsheet."""

import json
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from browser import click, opened, save, start
from chats import chat, figures, rater, reply, standing
from samples import sitting, task, write_rows

from benchbuild.workflows.packing import pack_replies


def packed(name="ana.html", **options):
    return pack_replies(task("chat"), "ana", Path(name), **options)


def returned(made, revision, name="back.json", number=1, **answer):
    answers = [{"number": number, "revision": revision, **answer}]
    Path(name).write_text(json.dumps({"pack": made.id, "answers": answers}))
    return name


def marks():
    return {each.aspect: each.answer for each in standing()}


def rows_of(sheet):
    header, *rows = sheet.iter_rows()
    return [{title.value: cell for title, cell in zip(header, row, strict=True)} for row in rows]


@pytest.mark.parametrize("pairs", [False, True])
def test_no_file_tells_of_a_model(cli, pairs):
    runs = [*chat(cli), reply("maker/zebra-3b", "I am Zebra")]
    made = packed(pairs=pairs)
    packed("ana.xlsx", pairs=pairs)
    with zipfile.ZipFile("ana.xlsx") as book:
        sheets = b"".join(map(book.read, book.namelist())).decode()
    secrets = ["maker", "able-7b", "weak", "zebra", *(Path(r.predictions).name[:20] for r in runs)]
    secrets += [each for case in made.sections[0].cases for each in (case.item, *case.hashes)]
    for content in (sheets, Path("ana.html").read_text("utf-8")):
        assert "I am [name]" in content
        assert [secret for secret in secrets if secret in content.lower()] == []


def test_a_page_is_rated_closed_reopened_and_merged(cli):
    chat(cli, 2)
    hostile = "</script><img src=x onerror=alert(1)> **bold**"
    reply("maker/weak-1b", hostile)
    cli("pack", "chat", "--for", "ana", "--rate", "-o", "ana.html")
    cli("pack", "chat", "--for", "ana", "--pairs", "-o", "pairs.html")
    shutil.rmtree("datasets/eng/chat/runs")
    with opened("ana.html") as page:
        start(page)
        page.keyboard.type("330")
        page.keyboard.press("Backspace")
        save(page, "early.json")
    with opened("ana.html") as page:
        assert "1 / 4" in page.inner_text("header")
        page.keyboard.press("ArrowLeft")
        for _ in range(4):
            good = "Good" in page.inner_text(".sides")
            assert good or hostile.replace("**", "") in page.inner_text(".sides")
            page.keyboard.type("54" if good else "21")
        save(page, "late.json")
    with opened("pairs.html", 360, 640) as page:
        start(page)
        page.keyboard.press("1" if "Good" in page.locator(".card").first.inner_text() else "2")
        click(page, "Tie")
        save(page, "pairs.json")
    cli("merge", "late.json", "early.json", "pairs.json")
    journal = sorted(task("chat").journal.iterdir())
    cli("merge", "pairs.json", "late.json")
    assert sorted(task("chat").journal.iterdir()) == journal
    found = {key: row["value"] for key, row in figures(cli).items() if key[0]}
    assert found == {
        ("able-7b", "helpfulness"): 5,
        ("able-7b", "naturalness"): 4,
        ("able-7b", "win_rate"): 0.75,
        ("weak-1b", "helpfulness"): 2,
        ("weak-1b", "naturalness"): 1,
    }


def test_undo_in_a_page_withdraws_a_merged_rating(cli):
    chat(cli, 1)
    packed()
    with opened("ana.html") as page:
        start(page)
        page.keyboard.type("43")
        cli("merge", save(page, "early.json"))
        page.keyboard.press("Backspace")
        cli("merge", save(page, "late.json"))
    assert marks() == {"helpfulness": 4}


def test_a_spreadsheet_comes_back_as_people_fill_it(cli):
    chat(cli, 2)
    reply("maker/weak-1b", "=1+1")
    packed("ana.xlsx")
    packed("pairs.xlsx", pairs=True)
    book, pairs = map(openpyxl.load_workbook, ("ana.xlsx", "pairs.xlsx"))
    for row in rows_of(book["Replies"]):
        good = row["(reply 1)"].value.startswith("Good")
        assert row["(reply 1)"].data_type == "s"
        row["helpfulness"].value = 5 if good else " 2,0"
        row["naturalness"].value = "natural" if good else "Cannot judge"
    for row in rows_of(pairs["Replies"]):
        row["preference"].value = "а" if row["(reply A 1)"].value.startswith("Good") else "b"
    book.save("back.xlsx")
    pairs.save("pairs-back.xlsx")
    cli("merge", "back.xlsx", "pairs-back.xlsx")
    found = {key: row["value"] for key, row in figures(cli).items() if key[0]}
    assert sorted(found.values()) == [1, 2, 5, 5]
    assert found["able-7b", "win_rate"] == 1
    assert rater("ana").current is None


def test_a_bad_row_is_refused_whole(cli):
    chat(cli, 1)
    packed("ana.xlsx")
    book = openpyxl.load_workbook("ana.xlsx")
    first, second = rows_of(book["Replies"])
    first["helpfulness"].value, first["naturalness"].value = 4, 0
    second["helpfulness"].value, second["(reply 1)"].value = 3, first["(reply 1)"].value
    book.save("back.xlsx")
    output = " ".join(cli("merge", "back.xlsx", fails=True).output.split())
    assert 'row 2: naturalness "0" is not one of 1, 2, 3, 4, 5' in output
    assert "row 3: holds another row's text" in output
    assert marks() == {}


def test_a_later_return_changes_only_what_it_gives(cli):
    chat(cli, 1)
    made = packed()
    cli("merge", returned(made, 1, ratings={"helpfulness": 2, "naturalness": 3}))
    cli("merge", returned(made, 3, ratings={"helpfulness": 5}))
    cli("merge", returned(made, 2, ratings={"helpfulness": 1, "naturalness": 1}))
    assert marks() == {"helpfulness": 5, "naturalness": 3}
    cli("merge", returned(made, 4, ratings={"helpfulness": 4, "naturalness": 6}), fails=True)
    cli("merge", returned(made, 4, label="usable"), fails=True)
    assert marks() == {"helpfulness": 5, "naturalness": 3}


def test_one_person_counts_once_across_packs_and_the_terminal(cli):
    chat(cli, 1)
    older, newer = (packed(name, models=["able-7b"]) for name in ("a.html", "b.html"))
    rater("ana", models=["able-7b"]).choose(1)
    cli("merge", returned(newer, 9, ratings={"helpfulness": 5}))
    cli("merge", returned(older, 2, ratings={"helpfulness": 2}))
    assert [each.answer for each in standing()] == [5]


def test_a_return_for_an_erased_prompt_is_passed_over(cli):
    chat(cli, 1)
    made = packed()
    cli("redact", "--item", cli.items("chat")[0]["id"], "--yes")
    assert "erased" in cli("merge", returned(made, 1, ratings={"helpfulness": 5})).output


def test_rating_without_a_file_name_says_what_is_missing(cli):
    chat(cli, 1)
    assert "-o FILE.html" in cli("pack", "chat", "--for", "ana", "--rate", fails=True).output


def test_no_rater_gets_a_prompt_whose_text_was_rejected_as_private_elsewhere(cli):
    secret = "Olena Bondar of Mill Street was in hospital last week."
    cli("new-task", "chat", "--lang", "eng")
    prompts = [{"turn1": f"Write her a card. {secret}"}, {"turn1": "Tell me of the sea."}]
    cli("import", "chat", write_rows("test.jsonl", prompts))
    reply("maker/able-7b", "Good"), reply("maker/weak-1b", "Poor")
    cli("new-task", "sentiment", "--lang", "eng")
    cli("import", "sentiment", write_rows("rows.jsonl", [{"sentence": secret}]))
    sitting("ana").reject("private")

    cli("pack", "--for", "ben", "-o", "out")
    cli("pack", "chat", "--for", "eve", "--rate", "-o", "out/rate.html")
    cli("pack", "chat", "--for", "eve", "--pairs", "-o", "out/pairs.html")
    pages = [path.read_text("utf-8") for path in Path("out").iterdir()]
    assert [("of the sea" in page, "Bondar" in page) for page in pages] == [(True, False)] * 3
    assert len(rater("ben").waiting) == 2
