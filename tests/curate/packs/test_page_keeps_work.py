"""Slips, second tabs and cut messages lose nothing. All on a phone's screen, in one browser."""

import json
from pathlib import Path

import pytest
from browser import click, phone, save, shared_browser, start
from chats import chat, reply, standing
from curate.packs.test_merge import labels_by, packed, returned
from curate.packs.test_page import SELECT, answer_by_text
from curate.test_shared_writing import add_drafts, question, texts
from playwright.sync_api import expect
from samples import sentiment, sitting, task, write_rows

from benchbuild.core.events import Comment
from benchbuild.curate.annotation.drafts import Filled
from benchbuild.curate.ledger import Ledger
from benchbuild.workflows.human import deal
from benchbuild.workflows.merging import merge

PAIR = {"text": "It rains.", "hypothesis.entailment": "Wet.", "hypothesis.not_entailment": "Dry."}


@pytest.fixture(scope="module")
def browser():
    with shared_browser() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    with phone(browser) as tab:
        yield tab


@pytest.fixture
def begin(cli, tab):
    """Pack a task for Ana, open the pack and start it."""

    def begin(name, *options):
        cli("pack", name, "--for", "ana", "-o", "ana.html", *options)
        start(page := tab("ana.html"))
        return page

    return begin


def imported(cli, name, *rows):
    cli("new-task", name, "--lang", "eng")
    cli("import", name, write_rows("rows.jsonl", rows))


def fill(page, *values):
    for box, value in zip(page.locator("textarea").all(), values, strict=False):
        box.fill(value)


def typed(page):
    return [box.input_value() for box in page.locator("textarea").all()]


def send(cli, page):
    return cli("merge", save(page, "back.json")).output


def comments(name):
    records = Ledger(task(name)).records.values()
    return " ".join(comment.text for record in records for comment in record.of(Comment))


def is_in_view(page, locator):
    box, screen = locator.bounding_box(), page.viewport_size
    fits_across = 0 <= box["x"] <= screen["width"] - box["width"]
    return fits_across and -1 <= box["y"] <= screen["height"] - box["height"] + 1


def test_undo_returns_to_the_filled_draft_even_after_a_reload(cli, begin):
    cli("new-task", "rte", "--lang", "eng")
    page = begin("rte", "--blanks", "2")
    fill(page, *PAIR.values())
    click(page, "Save")
    page.reload()
    click(page, "Undo")
    page.reload()
    assert typed(page) == [*PAIR.values()]
    assert "0 / 2" in page.inner_text("header")


def test_undo_returns_to_an_edit_or_a_twin_and_keeps_a_comment(cli, begin):
    imported(cli, "cola", {"text": "She walk"})
    page = begin("cola")
    for form in ("Edit", "Correct it"):
        click(page, form)
        fill(page, "She walks")
        click(page, "Save")
        click(page, "Undo")
        assert typed(page) == ["She walks"]
        click(page, "Cancel")
    page.keyboard.press("1")
    click(page, "Back")
    click(page, "Comment")
    fill(page, "Typed, and never saved")
    page.reload()
    click(page, "Undo")
    send(cli, page)
    assert comments("cola") == "Typed, and never saved"


def test_two_tabs_catch_up_with_each_other(cli, tab):
    sentiment(cli, 2)
    cli("pack", "sentiment", "--for", "ana", "-o", "ana.html", "--blanks", "1")
    older, newer = tab("ana.html"), tab("ana.html")
    newer.get_by_label("No", exact=True).check()
    expect(older.get_by_label("No", exact=True)).to_be_checked()
    older.get_by_label("Which variety").fill("Northern")
    click(older, "Start")
    for page, count in ((older, "0 / 3"), (newer, "1 / 3")):
        expect(page.locator("header")).to_contain_text(count)
        page.locator(".item").wait_for()
        answer_by_text(page, 1)
    fill(newer, "Long work")
    expect(older.locator("textarea")).to_have_value("Long work")
    back = json.loads(Path(save(older, "back.json")).read_text("utf-8"))
    assert (back["about"]["consent"], back["about"]["variety"]) == (False, "Northern")
    assert {answer.get("label") for answer in back["answers"]} == {"negative", "positive", None}


def test_a_tab_that_missed_the_news_overwrites_nothing(cli, begin):
    sentiment(cli, 2)
    page = begin("sentiment")
    # A tab hears nothing of its own writes, as a frozen tab hears nothing of another's.
    page.evaluate("write(1, {number: 1, label: 'positive'}); write('place', 2); write('stamp', 7)")
    page.keyboard.press("1")
    send(cli, page)
    assert labels_by("ana") == ["positive"]


def test_a_mark_follows_the_caret(cli, begin):
    imported(cli, "wic", {"sentence1": "Там <b>яны</b> былі", "sentence2": "Тут <b>яны</b>"})
    page = begin("wic")
    click(page, "Edit")
    box, mark = page.get_by_label("Sentence 1"), page.locator("mark").first
    box.evaluate(SELECT, [4, 4])
    page.keyboard.type("якраз ")
    assert mark.inner_text() == "яны"
    box.evaluate(SELECT, [10, 10])
    page.keyboard.type("я")
    page.keyboard.press("Backspace")
    assert mark.inner_text() == "яны"
    box.fill("Вось якраз яны былі")
    assert mark.inner_text() == "яны"
    box.evaluate(SELECT, [14, 14])
    page.keyboard.type("\u200cж-я'е' - ")
    assert mark.inner_text() == "яны\u200cж-я'е"


@pytest.mark.parametrize("kind", ["labels", "drafts", "pairs"])
def test_a_double_tap_answers_one_item(cli, begin, kind):
    if kind == "labels":
        sentiment(cli, 3)
        page, name = begin("sentiment"), "positive"
    elif kind == "drafts":
        add_drafts(cli, "rte", *(PAIR | {"text": f"Text {n}."} for n in range(3)))
        page, name = begin("rte"), "Keep it"
    else:
        chat(cli, 3)
        page, name = begin("chat", "--pairs"), "Tie"
    page.set_viewport_size({"width": 360, "height": 2000})
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    for wait, count in ((120, 1), (400, 1), (0, 2)):
        box = page.get_by_role("button", name=name).bounding_box()
        page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
        page.clock.run_for(wait)
        assert f"{count} / 3" in page.inner_text("header")


OPTIONS = {"question": "Why?", "answer1": "a", "answer2": "b", "answer3": "c", "answer4": "d"}
FORMS = {
    "rte": (
        PAIR | {"text": "It […] rains."},
        [
            ["It […] rained.", "Wet.", "Dry."],
            ["It rains.", "Café", " Cafe\u0301 "],
            ["It rains.", "#NAME?", "Dry."],
            ["It rains.", " ", "Dry."],
            ["It rains.", "Wet.", "wet."],
        ],
    ),
    "qa": (OPTIONS, [["Why?", "a", "b", "c", "a "], ["Why?", "a", "b", "c", "A"]]),
}


@pytest.mark.parametrize("name", FORMS)
def test_the_page_saves_just_the_drafts_that_merge_takes(cli, tab, name):
    fields, forms = FORMS[name]
    add_drafts(cli, name, fields)
    made, label = packed(name=name), "1" if name == "qa" else None
    start(page := tab("ana.html"))
    if label:
        click(page, "Write it now")
        page.get_by_label("Label").select_option(label)
    for values in forms:
        fill(page, *values)
        click(page, "Save")
        answer = {"number": 1, "label": label, "fields": dict(zip(fields, values, strict=True))}
        [merged] = merge(".", returned(made, answer))
        is_saved = "1 / 1" in page.inner_text("header")
        assert is_saved == ("added" in merged.answers) == (values is forms[-1]), values


def test_unsaved_text_is_pointed_out_and_sent(cli, begin):
    cli("new-task", "rte", "--lang", "eng")
    page = begin("rte", "--blanks", "2")
    fill(page, *PAIR.values())
    click(page, "Save")
    fill(page, "Half a text")
    click(page, "Back")
    fill(page, "It pours.")
    send(cli, page)
    assert texts(cli, "rte", "text") == ["It rains."] * 2
    assert "Half a text" in comments("rte") and "It pours." in comments("rte")
    click(page, "It pours.")
    click(page, "Save")
    send(cli, page)
    assert texts(cli, "rte", "text") == ["It pours."] * 2


def test_an_edit_that_changes_nothing_keeps_the_label(cli, begin):
    sentiment(cli, 1)
    page = begin("sentiment")
    for name in ("positive", "Back", "Edit", "Save"):
        click(page, name)
    send(cli, page)
    assert labels_by("ana") == ["positive"]


def test_a_passage_that_is_fixed_in_one_draft_is_fixed_in_the_others(cli, begin):
    add_drafts(cli, "belebele", *({"link": "one", "question_number": n} for n in range(4)))
    for _ in range(2):
        ben = sitting("ben", name="belebele", only="drafts")
        ben.fill_draft(Filled(ben.current.fields | question("A pasage."), "1"))
    page = begin("belebele", "--only", "drafts")
    for passage in ("A pasage.", "A passage."):
        fill(page, *question(passage).values())
        page.get_by_label("Label").select_option("1")
        click(page, "Save")
        send(cli, page)
        if passage == "A pasage.":
            click(page, "Back")
    assert texts(cli, "belebele", "flores_passage") == ["A passage."] * 4
    assert {item["state"] for item in cli.items("belebele")} <= {"pending", "gold"}


def test_a_passage_that_is_fixed_in_one_item_is_fixed_in_the_other(cli, begin):
    keys = ({"link": "one", "question_number": n, "question": f"Why {n}?"} for n in (1, 2))
    imported(cli, "belebele", *(question("A pasage.") | each for each in keys))
    page = begin("belebele")
    for heading, text in (("Passage", "A passage."), ("Question", "How?")):
        click(page, "Edit")
        page.get_by_label(heading).fill(text)
        click(page, "Save")
        assert "A passage." in page.inner_text(".item")
        page.keyboard.press("1")
    send(cli, page)
    assert texts(cli, "belebele", "flores_passage") == ["A passage."] * 2
    assert "How?" in texts(cli, "belebele", "question")
    assert cli.json("status", "belebele")["judgements"] == 2


def test_a_hypothesis_is_never_stored_in_place_of_one_that_is_shown(cli, begin):
    marks = {"span2_start": 19, "span2_end": 21}
    marks |= {"span1_start.correct": 0, "span1_end.correct": 3}
    marks |= {"span1_start.incorrect": 9, "span1_end.incorrect": 13}
    add_drafts(cli, "wsc", {"text": "Tom told Bill that he won."} | marks)
    page = begin("wsc")
    click(page, "Write it now")
    assert typed(page)[1] == "Tom told Bill that Tom won."
    fill(page, "Tom told Bill that he lost.")
    assert typed(page)[1:] == ["", ""]
    assert "the program writes it" in page.inner_text("main")
    page.get_by_label("Hypothesis: correct").fill("Tom lost.")
    click(page, "Save")
    send(cli, page)
    assert texts(cli, "wsc", "hypothesis") == ["Tom lost.", "Tom told Bill that Bill lost."]


def test_a_private_item_sends_no_twin(cli, begin):
    imported(cli, "cola", {"text": "Zosia live here"})
    page = begin("cola")
    click(page, "Correct it")
    click(page, "Save")
    assert "Correct the text first" in page.inner_text("main")
    fill(page, "Zosia lives here")
    for name in ("Save", "Back", "Reject", "Private"):
        click(page, name)
    send(cli, page)
    assert "lives" not in Path("back.json").read_text("utf-8")
    assert [item["state"] for item in cli.items("cola")] == ["rejected"]


def test_blocks_are_short_and_the_missing_ones_are_named(cli, begin):
    cli("new-task", "rte", "--lang", "eng")
    page = begin("rte", "--blanks", "3")
    written = ["а" * 500, "б" * 1800, "в" * 500]
    for text in written:
        fill(page, text, "Wet.", "Dry.")
        click(page, "Save")
    blocks = typed(page)
    assert max(map(len, blocks)) < 2000
    assert blocks[1].startswith("BENCHBUILD 2 of 5")

    Path("chat.txt").write_text("\n".join([blocks[0][:300], *blocks[1:4]]))
    output = " ".join(cli("merge", "chat.txt", fails=True).output.split())
    assert "blocks 1, 5 of 5 are missing" in output
    assert set(texts(cli, "rte", "text")) == {written[1]}
    Path("chat.txt").write_text("\n".join([blocks[0][:300], *reversed(blocks)]))
    cli("merge", "chat.txt")
    assert set(texts(cli, "rte", "text")) == set(written)


def test_consent_is_answered_first_and_can_be_changed_when_sending(cli, tab):
    sentiment(cli, 2)
    packed()
    page = tab("ana.html")
    page.keyboard.press("Enter")
    click(page, "Start")
    assert is_in_view(page, page.get_by_text("Choose Yes or No"))
    start(page)
    click(page, "Send")
    page.get_by_label("No", exact=True).check()
    Path("chat.txt").write_text(typed(page)[0])
    assert "declined" in cli("merge", "chat.txt").output


def test_long_words_fit_and_counts_keep_their_order_from_right_to_left(cli, tab):
    sentiment(cli, 10)
    words = {"guidelines": "تعليمات" * 6, "send": "إرسال" * 8, "answered": "أجيب"}
    lines = ['direction = "rtl"', "[interface]", *(f'{k} = "{v}"' for k, v in words.items())]
    Path("datasets/eng/pack-words.toml").write_text("\n".join(lines), "utf-8")
    packed()
    start(page := tab("ana.html"))
    assert is_in_view(page, page.get_by_role("button", name=words["send"]))
    click(page, words["send"])
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    is_left_to_right = """(holder) => {
        const text = document.createNodeIterator(holder, NodeFilter.SHOW_TEXT,
            (node) => (node.data.includes("/") ? 1 : 3)).nextNode();
        const left = (offset) => {
            const range = new Range();
            range.setStart(text, offset);
            range.setEnd(text, offset + 1);
            return range.getBoundingClientRect().x;
        };
        return left(text.data.indexOf("/") - 2) < left(text.data.indexOf("/") + 2);
    }"""
    for selector in ("header", "h2"):
        assert page.locator(selector).first.evaluate(is_left_to_right)


def test_the_human_baseline_asks_nothing_twice(cli, tab):
    for name, first in (("first", 0), ("second", 80)):
        sentiment(cli, 80, labelled=True, name=name, first=first)
        cli("split", name)
    deal = ("baseline", "human", "first", "second", "--people", "ana")
    cli(*deal)
    page = tab("packs/for-ana.html")
    page.set_viewport_size({"width": 360, "height": 400})
    for answers in (9, 4):
        start(page)
        for _ in range(5):
            page.keyboard.press("1")
            assert is_in_view(page, page.get_by_role("button", name="Go on"))
            page.keyboard.press("Enter")
        click(page, "Skip")
        answer_by_text(page, answers)
    for _ in range(15):
        page.keyboard.press("ArrowLeft")
    answer_by_text(page, 2)
    assert "15 / 20" in page.inner_text("header")
    send(cli, page)
    assert cli.json(*deal) == {str(Path("packs/for-ana-2.html")): {"eng/second": 5}}


def test_a_task_with_only_test_practises_on_items_that_the_person_is_not_asked(cli):
    sentiment(cli, 14, labelled=True, file="test.jsonl")
    for made in deal("sentiment", "ana,ben", "packs").values():
        [section] = made.sections
        practice, asked = ({r.id for r in own} for own in (section.practice, section.items))
        assert (len(practice), len(asked), practice & asked) == (5, 7, set())


def test_a_task_without_practice_says_so(cli, tab):
    sentiment(cli, 4, labelled=True, file="test.jsonl")
    cli("baseline", "human", "sentiment", "--people", "ana")
    assert "no practice" in tab("packs/for-ana.html").inner_text("main")


def test_a_reply_is_rendered_and_rated_in_any_order(cli, begin):
    chat(cli, 1)
    reply("maker/rich-1b", "**Bold** <i>raw</i> ![](http://127.0.0.1:9/x)\n\n- one\n\n[name]")
    page = begin("chat", "--rate", "--of", "rich-1b")
    assert page.locator(".sides :is(strong, li, i, img)").all_inner_texts() == ["Bold", "one"]
    assert "[name]: Tell me" in page.inner_text(".sides")
    click(page, "Nearly natural")
    click(page, "Of no use")
    assert "Answered: 1 / 1" in page.inner_text("main")
    send(cli, page)
    assert sorted(each.answer for each in standing()) == [1, 4]


def test_a_long_pair_names_its_sides_and_an_empty_reply(cli, begin):
    chat(cli, 1)
    reply("maker/long-1b", "Line\n" * 80)
    reply("maker/mute-1b", None)
    page = begin("chat", "--pairs", "--of", "long-1b", "--of", "mute-1b")
    assert "replied with nothing" in page.inner_text(".sides")
    side = page.locator(".card", has_text="Line")
    side.evaluate("(card) => card.scrollIntoView({block: 'center'})")
    assert is_in_view(page, side.get_by_role("heading", name="Reply"))


def test_a_fresh_copy_in_another_browser_does_not_lift_a_private_rejection(cli, begin, browser):
    sentiment(cli, 1)
    page = begin("sentiment")
    page.keyboard.type("05")
    first = save(page, "first.json")
    with phone(browser) as tab:
        start(page := tab("ana.html"))
        page.evaluate("Date.now = () => 4e12")
        page.keyboard.press("1")
        cli("merge", first, save(page, "second.json"))
    assert [record.state for record in Ledger(task())] == ["rejected"]
