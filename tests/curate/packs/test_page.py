"""Packs as pages, in a real browser."""

import json
import re
from pathlib import Path

from browser import click, opened, save, start
from samples import sentiment, write_rows

SELECT = "(box, [start, end]) => { box.focus(); box.setSelectionRange(start, end) }"


def answer_by_text(page, count):
    for _ in range(count):
        page.keyboard.press("2" if "good" in page.inner_text(".item") else "1")


def test_label_close_reopen_finish_save_merge(cli):
    sentiment(cli, 80)
    for person in ("ana", "ben"):
        cli("pack", "sentiment", "--for", person, "-o", f"{person}.html")
    with opened("ana.html") as page:
        page.get_by_label("Yes").check()
        page.get_by_label("If you want credit").fill("A. Volunteer")
        start(page)
        answer_by_text(page, 3)
        page.keyboard.press("Backspace")
        save(page, "early.json")
    with opened("ana.html") as page:
        assert "2 / 80" in page.inner_text("header")
        answer_by_text(page, 78)
        save(page, "late.json")
    with opened("ben.html", 360, 640, has_touch=True) as page:
        start(page)
        page.get_by_role(
            "button", name=("good" in page.inner_text(".item") and "pos") or "neg"
        ).tap()
        answer_by_text(page, 79)
        blocks = [box.input_value() for box in page.locator("textarea").all()]
    assert len(blocks) > 1
    chat = "".join(f"[02.01.27] Ben:\n{block[:70]}\n{block[70:]}\n" for block in blocks)
    Path("chat.txt").write_text(chat, "utf-16")

    cli("merge", "late.json", "early.json", "chat.txt")
    assert "80  merged before" in cli("merge", "late.json").output
    assert cli.json("status", "sentiment")["judgements"] == 160
    for item in cli.items("sentiment"):
        assert item["label"] == ("positive" if "good" in item["sentence"] else "negative")
    assert "A. Volunteer" in cli("person", "ana").output
    cli("pack", "sentiment", "--for", "ana", "-o", "again.html", "--blanks", "1")
    assert '"asksPerson": false' in Path("again.html").read_text("utf-8")


def test_marks_edits_and_hostile_text(cli):
    hostile = "</script><img src=x onerror=alert(1)> {{ 7*7 }} <!--"
    cli("new-task", "wic", "--lang", "eng")
    row = {"sentence1": "😀 𞤀 <b>bank</b>", "sentence2": f"<b>river</b> bank {hostile}"}
    cli("import", "wic", write_rows("rows.jsonl", [row]))
    Path("datasets/eng/wic/guidelines.md").write_text(f"{hostile} ![](http://127.0.0.1:9/x.png)")
    cli("pack", "wic", "--for", "ana", "-o", "ana.html")
    with opened("ana.html") as page:
        start(page)
        assert page.locator("mark").all_inner_texts() == ["bank", "river"]
        assert hostile in page.inner_text(".item")
        page.keyboard.press("e")
        first, second = page.locator("textarea").nth(1), page.locator("textarea").nth(2)
        first.evaluate(SELECT, [0, 0])
        page.keyboard.type("Cafe\u0301 ")
        second.evaluate(SELECT, [6, 10])
        page.get_by_role("button", name="Mark").nth(1).click()
        click(page, "Save")
        page.keyboard.press("2")
        cli("merge", save(page, "back.json"))
    [item] = cli.items("wic")
    assert item["sentence1"] == "Café 😀 𞤀 bank"
    assert [item[f"sentence{n}"][item[f"start{n}"] : item[f"end{n}"]] for n in "12"] == ["bank"] * 2
    assert cli.json("status", "wic")["judgements"] == 1


def test_writing_in_translated_words_survives_a_closed_tab(cli):
    cli("new-task", "rte", "--lang", "bel")
    Path("datasets/bel/pack-words.toml").write_text('[interface]\nstart = "Пачаць"', "utf-8")
    cli("pack", "rte", "--for", "ana", "-o", "ana.html", "--blanks", "1")
    with opened("ana.html") as page:
        start(page, "Пачаць")
        page.get_by_label("Text").fill("Тэкст")
        page.get_by_label("Hypothesis: entailment").fill("Так")
        click(page, "Save")
        assert "missing: Hypothesis: not entailment" in page.inner_text("main")
    with opened("ana.html") as page:
        page.get_by_label("Hypothesis: not entailment").fill("Не")
        click(page, "Save")
        cli("merge", save(page, "back.json"))
    written = {(item["text"], item["hypothesis"]) for item in cli.items("rte")}
    assert written == {("Тэкст", "Так"), ("Тэкст", "Не")}


def test_a_pack_tells_nothing_of_the_labels(cli):
    sentiment(cli, 40, labelled=True)
    cli("pack", "sentiment", "--for", "ana", "-o", "ana.html")
    page = Path("ana.html").read_text("utf-8")
    [section] = json.loads(re.search(r'application/json">(.*)</script>', page)[1])["sections"]
    assert not re.search("positive|negative", json.dumps(section["items"]))
    items = cli.items("sentiment")
    assert not any(item["id"] in page for item in items)
    order = [item["fields"]["sentence"] for item in section["items"]]
    assert order != [item["sentence"] for item in items]


def test_the_human_baseline_in_one_pack(cli):
    for name, first in (("first", 0), ("second", 80)):
        sentiment(cli, 80, labelled=True, name=name, first=first)
        cli("split", name)
    cli("baseline", "human", "first", "second", "--people", "ana")
    with opened("packs/for-ana.html") as page:
        for _ in range(2):
            assert page.locator(".card .question").count() == 6
            start(page)
            for _ in range(5):
                page.keyboard.press("1")
                wrong = "good" in page.inner_text(".item")
                assert ("The answer here is: positive" in page.inner_text("main")) == wrong
                page.keyboard.press("Enter")
            answer_by_text(page, 10)
        cli("merge", save(page, "back.json"))
    run = cli.json("baseline", "human", "second")
    assert (run["items"], run["metrics"]["accuracy"]) == (10, 1)
