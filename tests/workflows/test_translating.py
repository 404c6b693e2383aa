import asyncio
import re
import shutil
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from browser import click, opened, save, start
from releases import everything_in
from samples import configure, rows_for, sitting, task, write_rows
from server.test_desk import Office
from stand_in_api import said, serving

import benchbuild as bb
from benchbuild.core.items import digest
from benchbuild.curate.annotation.assignment import is_taken
from benchbuild.curate.annotation.drafts import Filled
from benchbuild.curate.annotation.judging import shown_in_review
from benchbuild.curate.annotation.shared_texts import known_fields
from benchbuild.curate.decontamination import LeakFilter
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.translating.counts import count_translations
from benchbuild.curate.translating.matching import translations_in
from benchbuild.server.findings import Findings
from benchbuild.server.live_project import LiveProject
from benchbuild.tasks import type_names
from benchbuild.tui.app import LabelApp
from benchbuild.tui.forms import sheet_for_writing
from benchbuild.tui.render import remarks

OTHER = {"negative": "positive", "positive": "negative"}


def original(cli, kind="sentiment", count=8, rows=None, licence="CC-BY-4.0"):
    """Half of the items are in train, and half in test."""
    cli("new-task", kind, "--lang", "deu", "--name", "t")
    rows = rows or list(rows_for(task("deu/t").type, count))
    for split, part in (("train", rows[: len(rows) // 2]), ("test", rows[len(rows) // 2 :])):
        file = write_rows(f"{split}.jsonl", part)
        cli("import", "deu/t", file, "--licence", licence, "--credit", "A corpus")


def records(name="fra/t"):
    return Ledger(task(name)).records


def translate_all(person="ana", **tags):
    """A made-up language, in which the first letter of each text is doubled in capitals."""
    own, originals = sitting(person, name="fra/t", only="drafts"), records("deu/t")
    while draft := own.current:
        source, kind = originals[draft.original], own.task.type
        values = dict(source.fields)
        for text in kind.texts:
            if values[text.name] and not draft.fields[text.name]:
                values[text.name] = digest(values[text.name]).ljust(len(values[text.name]), "x")
        label = source.label if kind.answer_kind.marks_spans else None
        own.fill_draft(Filled(values, label, tags))


def answer_all(person="ben", change=lambda label: label):
    own, originals = sitting(person, name="fra/t", only="items"), records("deu/t")
    while record := own.current:
        own.label(change(originals[record.id].label))


def translated(cli, *options, **how):
    original(cli, **how)
    cli("translate", "deu/t", "--to", "fra", *options)
    translate_all()


def states():
    return {record.state for record in Ledger(task("fra/t"))}


def first_of(split):
    return min(id for id, record in records("deu/t").items() if record.split == split)


@pytest.mark.parametrize("kind", type_names())
def test_any_type_keeps_its_ids_splits_and_labels(cli, kind):
    translated(cli, kind=kind)
    assert states() == {"pending"}
    answer_all()
    ours, theirs = Ledger(task("fra/t")), Ledger(task("deu/t"))
    assert {(r.id, r.split, r.label) for r in ours} == {(r.id, r.split, r.label) for r in theirs}
    assert states() == {"gold"}
    assert {a: b.id for a, b in translations_in(ours, theirs).items()} == {r.id: r.id for r in ours}
    assert "are translated already: 8" in cli("translate", "deu/t", "--to", "fra").output


@pytest.mark.parametrize(("answer", "differing"), [("0-9", 0), ("20-25", 8)])
def test_the_card_counts_a_second_speaker_who_marks_other_words(cli, answer, differing):
    rows = [
        {
            "context": f"Die Brücke steht seit {year} dort.",
            "question": "Was?",
            "answer": "Die Brücke",
        }
        for year in range(1901, 1909)
    ]
    translated(cli, kind="extractive-qa", rows=rows)
    answer_all(change=lambda _: answer)
    assert count_translations(Ledger(task("fra/t")), []).differing == differing


def test_the_translator_cannot_make_gold_and_the_second_speaker_sees_no_label(cli):
    translated(cli)
    configure("fra/t", 'rule = "unanimous"', 'rule = "majority"')
    cli("accept", "fra/t", "--as", "ana")
    assert states() == {"pending"}
    for record in Ledger(task("fra/t")):
        assert shown_in_review(record, "ben") == []
        assert "tive" not in str(remarks(task("fra/t").type, record, "ben", blind=False))
    answer_all(change=OTHER.get)
    assert states() == {"disputed"}

    id = first_of("test")
    label = records("deu/t")[id].label
    sitting("ana", "review", "fra/t", items=[id]).label(label)
    assert records()[id].state == "disputed"
    sitting("cy", "review", "fra/t", items=[id]).label(OTHER[label])
    assert records()[id].label == OTHER[label]


def test_two_speakers_who_agree_against_the_original_make_a_dispute(cli):
    original(cli)
    bb.translate("deu/t", "fra", sample=1)
    own = sitting("ana", name="fra/t")
    own.fill_draft(Filled({"sentence": "Quelle journée."}, OTHER[own.current.proposed]))
    assert states() == {"pending"}
    answer_all(change=OTHER.get)
    assert states() == {"disputed"}


def test_spans_that_lose_a_label_of_the_original_are_a_dispute(cli):
    original(cli, "ner")
    bb.translate("deu/t", "fra", sample=1)
    sitting("ana", name="fra/t").fill_draft(Filled({"text": "Il pleut."}, "none"))
    answer_all(change=lambda _: "none")
    assert states() == {"disputed"}


def test_a_sample_is_balanced_and_can_grow(cli):
    rows = [{"sentence": f"Tag {n}", "label": sorted(OTHER)[n % 5 == 0]} for n in range(60)]
    original(cli, rows=rows)
    made = bb.translate("deu/t", "fra", sample=8)
    assert sorted((r.split, r.proposed) for r in made.ledger) == sorted(
        2 * [(split, label) for split in ("train", "test") for label in OTHER]
    )
    assert bb.translate("deu/t", "fra", sample=12).drafts == 4
    only = bb.translate("deu/t", "ita", splits="test")
    assert [record.split for record in only.ledger] == ["test"] * 30


def passages():
    return [
        {"premise": f"Ein langer Satz über den Ort Nummer {n // 2}.", "hypothesis": f"Satz {n}."}
        | {"label": "neutral"}
        for n in range(8)
    ]


def test_a_shared_text_is_translated_once_and_goes_with_its_translators_consent(cli):
    original(cli, "nli", rows=passages())
    cli("translate", "deu/t", "--to", "fra")
    premise, own = "Une longue phrase sur un lieu.", sitting("ana", name="fra/t")
    own.fill_draft(Filled({"premise": premise, "hypothesis": "Une."}))
    own = sitting("ben", name="fra/t", only="drafts")
    known = known_fields(own.ledger, own.current)
    assert known == {"premise": premise, "hypothesis": ""}
    own.fill_draft(Filled(known | {"hypothesis": "Deux."}))

    sitting("cy", name="fra/t", only="items").edit({"premise": "Corrigée.", "hypothesis": "Trois."})
    assert [
        r.fields["premise"] for r in Ledger(task("fra/t")) if r.judgements and not r.item.draft
    ] == ["Corrigée."] * 2
    cli("person", "ana", "--no-consent")
    assert states() == {"draft"}


def test_a_model_translates_a_shared_text_once_and_never_sees_the_label(cli):
    original(cli, "nli", rows=passages())
    cli("translate", "deu/t", "--to", "fra")
    with serving(lambda body: said(f"Phrase {digest(body['messages'])}.")) as server:
        cli("draft", "fra/t", *server.options)
    prompts = [body["messages"][-1]["content"] for *_, body in server.requests]
    assert len(prompts) == 4 + 8
    assert all("German: " in prompt and "neutral" not in prompt for prompt in prompts)
    own = sitting("ana", name="fra/t")
    own.fill_draft(Filled(own.current.fields))
    assert [r.tags["draft_changed"] for r in own.ledger if not r.item.draft] == ["0.00"]


def exported(cli, *options):
    cli("export", "out", "--task", "fra/t", *options)
    files = Path("out").rglob("fra*/*.parquet")
    return {id for file in files for id in pyarrow.parquet.read_table(file)["id"].to_pylist()}


def test_the_card_the_export_and_the_report(cli):
    original(cli, count=24)
    cli("translate", "deu/t", "--to", "fra")
    sitting("ana", name="fra/t").reject("makes no sense here")
    translate_all(culture="adapted")
    own = sitting("ben", name="fra/t")
    own.label(OTHER[records("deu/t")[own.current.id].label])
    answer_all()
    assert len(exported(cli)) == 22
    card = Path("out/README.md").read_text("utf-8")
    for line in ("speaker | 23 |", "original's | 1 |", "to the culture | 22 |", "translator | 1 |"):
        assert line in card
    assert "The original's answer counts as one judge." in card
    assert "An item needs 3 judges" in card
    assert "| A corpus | CC-BY-4.0 | 22 |" in card.replace("\\", "")
    for name in ("deu/t", "fra/t"):
        cli("baseline", "majority", name)
    paired = cli("report", "--format", "markdown").output.partition("in two languages")[2]
    tested = sum(r.split == "test" and r.state == "gold" for r in records("fra/t").values())
    assert "| Items |" in paired and f"| {tested} |" in paired


@pytest.mark.parametrize("how", ["private", "erased", "edited", "private elsewhere"])
def test_a_withdrawn_original_does_not_go_out_through_its_translation(cli, how):
    translated(cli)
    answer_all()
    cli("translate", "deu/t", "--to", "ita")
    id = first_of("train")
    text, translation = (records(name)[id].fields["sentence"] for name in ("deu/t", "fra/t"))
    if how == "private":
        sitting("cy", "review", "deu/t", items=[id]).reject("private")
    elif how == "edited":
        own = sitting("cy", "review", "deu/t", items=[id])
        own.edit({"sentence": "Ohne den Namen."})
        own.label("negative")
        sitting("di", "label", "deu/t", items=[id]).label("negative")
    elif how == "erased":
        cli("redact", "--item", id, "--yes")
        stored = "".join(path.read_text("utf-8") for path in Path("datasets").rglob("*.jsonl"))
        assert text not in stored
        assert translation not in stored
    else:
        cli("new-task", "cola", "--lang", "deu")
        cli("import", "cola", write_rows("other.jsonl", [{"sentence": text}]))
        sitting("cy", name="cola").reject("private")
    assert exported(cli) == records("deu/t").keys() - {id}
    cli("pack", "ita/t", "--for", "eva", "-o", "pack.html")
    page = Path("pack.html").read_text("utf-8")
    assert text not in page
    assert records("deu/t")[first_of("test")].fields["sentence"] in page


def test_after_an_edit_of_the_original(cli):
    rows = [{"sentence": f"Ein  guter Tag {n}.", "label": "positive"} for n in range(4)]
    translated(cli, rows=rows)
    answer_all()
    bb.translate("deu/t", "ita")
    cli("check", "deu/t", "--repair")
    assert "Ein guter Tag 0." in [r.fields["sentence"] for r in records("deu/t").values()]
    assert (bb.translate("deu/t", "ita").drafts, states()) == (0, {"gold"})

    own = sitting("cy", "review", "deu/t", items=[id := first_of("test")])
    own.edit({"sentence": "Ohne den Namen."})
    own.label("positive")
    sitting("di", "label", "deu/t", items=[id]).label("positive")
    again = bb.translate("deu/t", "ita")
    assert (again.drafts, sum(record.state == "draft" for record in again.ledger)) == (1, 4)
    assert records()[id].held_for
    sitting("ben", "review", "fra/t").label("positive")
    assert states() == {"gold"}


def test_a_translation_of_a_translation_follows_the_first_original(cli):
    translated(cli)
    answer_all()
    made = bb.translate("fra/t", "ita")
    assert made.drafts == 8
    cli("redact", "--item", first_of("test"), "--yes")
    assert sum(record.state == "draft" for record in Ledger(made.task)) == 7
    cli("undo", "ita/t", made.step, "--yes")
    assert not records("ita/t")


@pytest.mark.parametrize("kind", ["cola", "sts", "ner"])
def test_the_report_pairs_the_items_of_a_sample(cli, kind):
    original(cli, kind, 48)
    cli("translate", "deu/t", "--to", "fra", "--sample", "24")
    translate_all()
    answer_all()
    for name in ("deu/t", "fra/t"):
        cli("baseline", "linear", name)
    table = next(table for table in bb.report().summary if "two languages" in table.title)
    (row,) = table.rows
    first, second, difference = (float(c.text.replace("−", "-")) for c in row[1:4])
    assert difference == pytest.approx(second - first, abs=0.11)


def test_prompts_take_examples_from_the_original_but_no_test_item(cli):
    translated(cli)
    answer_all()
    options = "--examples-from", "other", "--other", "deu", "--shots", "4"
    shown = cli("prompts", "fra/t", *options).output
    for record in records("deu/t").values():
        assert (record.fields["sentence"] in shown) == (record.split == "train")


def test_the_server_drops_a_draft_whose_original_turns_out_private(cli):
    original(cli)
    folder = bb.translate("deu/t", "fra").task.folder
    live = LiveProject(bb.Project.find(), print)
    sitting("cy", "review", "deu/t", items=[id := first_of("test")]).reject("private")
    live.refresh()
    assert [r.original for r in live.tasks[folder].ledger if r.state != "draft"] == [id]


def test_a_variant_of_a_translation_is_outdated_by_the_first_original(cli):
    translated(cli)
    answer_all()
    Path("rules.csv").write_text("from,to\nx,ẋ\n", "utf-8")
    cli("variant", "fra/t", "dotted", "--table", "rules.csv")
    assert {record.state for record in records("dotted").values()} == {"gold"}
    sitting("cy", "review", "deu/t", items=[first_of("test")]).reject("private")
    assert "Derive it again" in cli("export", "out", "--task", "dotted", fails=True).output


def test_an_original_whose_writer_declines_takes_its_translation_with_it(cli):
    original(cli)
    sitting("wu", name="deu/t").write_new(Filled({"sentence": "Mein eigener Satz."}, "positive"))
    own = sitting("cy", name="deu/t")
    own.settle_split("train")
    own.label("positive")
    cli("translate", "deu/t", "--to", "fra")
    translate_all()
    answer_all()
    assert len(exported(cli)) == 9
    cli("person", "wu", "--no-consent")
    assert len(exported(cli)) == 8


def test_neither_task_gives_away_the_others_answers(cli):
    translated(cli)
    answer_all()
    cli("export", "first", "--task", "deu/t", "--withhold-test-labels")
    for name in ("deu/t", "fra/t"):
        refused = cli("export", "second", "--task", name, "--give-test-labels", fails=True)
        assert "give away" in refused.output
    assert len(exported(cli)) == 8
    assert "withheld" in Path("out/README.md").read_text("utf-8")


def test_the_originals_of_test_items_are_held_out(cli):
    translated(cli, "--split", "test")
    theirs = Ledger(task("deu/t"))
    clear = LeakFilter.for_task(Ledger(task("fra/t")), others=[theirs]).examples(
        theirs.task, list(theirs)
    )
    assert [record.split for record in clear] == ["train"] * 4


def test_what_cannot_be_translated_is_refused_with_the_reason(cli):
    original(cli, licence="CC-BY-ND-4.0")
    assert "allows no translations" in cli("translate", "deu/t", "--to", "fra", fails=True).output
    assert "variant" in cli("translate", "deu/t", "--to", "deu", fails=True).output
    assert not Path("datasets/fra").exists()


def test_another_task_is_not_written_to_and_a_lost_original_is_named(cli):
    translated(cli)
    cli("new-task", "sentiment", "--lang", "ita", "--name", "t")
    assert "--name" in cli("translate", "deu/t", "--to", "ita", fails=True).output
    Path("datasets/deu/t").rename("datasets/deu/renamed")
    assert "translation_of" in cli("export", "out", fails=True).output
    configure("fra/t", "deu/t", "deu/renamed")
    assert states() == {"pending"}


async def test_in_the_terminal(cli):
    original(cli, "nli", rows=passages())
    cli("translate", "deu/t", "--to", "fra")
    async with LabelApp(sitting("ana", name="fra/t")).run_test() as pilot:
        await pilot.press("enter", *"Lieu", "tab", *"Une", "f2", "enter", *"Deux", "f2")
    written = [r.fields for r in Ledger(task("fra/t")) if not r.item.draft]
    assert written == [{"premise": "Lieu", "hypothesis": text} for text in ("Une", "Deux")]


def packed(cli, file):
    rows = [
        {"premise": f"Ort {n}.", "hypothesis": "Es regnet.", "label": "neutral"} for n in "abcd"
    ]
    original(cli, "nli", rows=rows)
    cli("translate", "deu/t", "--to", "fra", "--split", "test")
    cli("pack", "fra/t", "--for", "ana", "-o", file)
    return file


def assert_merged(cli, file):
    cli("merge", file)
    written = {(*r.fields.values(), r.tags.get("culture")) for r in Ledger(task("fra/t"))}
    assert written == {("Ici.", "Il pleut.", "flagged"), ("Là.", "Il pleut.", None)}
    answer_all()
    assert states() == {"gold"}


def test_in_a_page(cli):
    with opened(packed(cli, "pack.html")) as page:
        start(page)
        assert "Es regnet." in page.inner_text("main")
        page.get_by_label("Premise").fill("Ici.")
        page.get_by_label("Hypothesis").fill("Il pleut.")
        page.get_by_label("culture").select_option("flagged")
        click(page, "Save")
        page.get_by_label("Premise").fill("Là.")
        click(page, "Save")
        save(page, "back.json")
    assert_merged(cli, "back.json")


def test_in_a_workbook(cli):
    book = openpyxl.load_workbook(packed(cli, "pack.xlsx"))
    header, *rows = book["Write"].iter_rows()
    first = {"premise": "Ici.", "hypothesis": "Il pleut.", "culture": "flagged"}
    for row, typed in zip(rows, (first, {"premise": "Là."}), strict=True):
        for title, cell in zip(header, row, strict=True):
            cell.value = typed.get(title.value.lower(), cell.value)
    book.save("back.xlsx")
    assert_merged(cli, "back.xlsx")


def questions(cli):
    passage = "Die Brücke wurde 1897 in Lille gebaut."
    rows = [
        {"context": passage, "question": f"Frage {n}?", "answer": answer}
        for n, answer in enumerate(["1897", "Lille", "Brücke"] * 2)
    ]
    original(cli, "extractive-qa", rows=rows)
    cli("translate", "deu/t", "--to", "fra", "--split", "test")


def test_a_passage_that_is_corrected_on_a_page_keeps_the_answers_on_their_words(cli):
    questions(cli)
    cli("pack", "fra/t", "--for", "ana", "-o", "pack.html")
    corrected = "😀 Le pont date de 1897, à Lille."

    def mark(word):
        click(page, "Save")
        assert "Marked in the original" in page.inner_text("main")
        page.locator(".word").get_by_text(word, exact=True).click()
        click(page, "These words are the answer")

    with opened("pack.html") as page:
        start(page)
        boxes = page.locator("textarea")
        boxes.first.fill("Pont date de 1897, à Lile.")
        for question, word in (("Quand ?", "1897"), ("Où ?", "Lile")):
            boxes.last.fill(question)
            mark(word)
        boxes.first.fill(corrected)
        boxes.last.fill("Quoi ?")
        mark("pont")
        # The words of one answer were corrected, so it is asked again.
        assert [box.input_value() for box in boxes.all()] == [corrected, "Où ?"]
        mark("Lille")
        save(page, "back.json")
    cli("merge", "back.json")
    kind, written = task("fra/t").type, list(Ledger(task("fra/t")))
    assert {r.fields["context"] for r in written} == {corrected}
    assert {
        r.fields["question"]: kind.answer_kind.describe(kind, r.judgements[0].answer, r.fields)
        for r in written
    } == {"Quand ?": "1897", "Où ?": "Lille", "Quoi ?": "pont"}


async def test_the_terminal_shows_the_originals_answer_while_it_is_marked(cli):
    questions(cli)
    async with LabelApp(sitting("ana", name="fra/t")).run_test() as pilot:
        await pilot.press("enter", *"Pont", "tab", *"Quoi", "f2")
        assert "Marked in the original" in str(pilot.app.screen.query_one("#question").render())


def two_options(cli):
    rows = [{"question": f"Was {n}?", "choices": ["Tee", "Eis"], "label": "Eis"} for n in "ab"]
    original(cli, "choice", rows=rows)
    cli("translate", "deu/t", "--to", "fra", "--split", "test")


def test_a_form_has_only_the_options_of_the_original(cli):
    two_options(cli)
    own = sitting("ana", name="fra/t")
    sheet = sheet_for_writing(own, own.current)
    assert (len(sheet.layout.options), sheet.labels) == (2, ["1", "2"])
    cli("pack", "fra/t", "--for", "ana", "-o", "pack.html", "--blanks", "1")
    with opened("pack.html") as page:
        start(page)
        counts = []
        for _ in range(2):
            counts.append(page.get_by_label("Option").count())
            for heading, text in (("Question", "Quoi ?"), ("Option 1", "Thé"), ("Option 2", "Eau")):
                page.get_by_label(heading).first.fill(text)
            if counts[-1] > 2:  # the blank form
                page.get_by_label("Label").select_option("7")
                click(page, "Save")
                assert "Option 7" in page.get_by_role("alert").last.inner_text()
                page.get_by_label("Label").select_option("1")
            click(page, "Save")
    assert sorted(counts) == [2, 10]


def test_a_translation_whose_label_has_no_option_is_kept_as_a_comment(cli):
    two_options(cli)
    cli("pack", "fra/t", "--for", "ana", "-o", "pack.xlsx")
    book = openpyxl.load_workbook("pack.xlsx")
    typed = {"question": "Quoi ?", "option 1": "Thé", "option 2": "Eau", "your answer": "7"}
    for title, cell in zip(*book["Write"].iter_rows(), strict=True):
        cell.value = typed.get(title.value.lower(), cell.value)
    book.save("back.xlsx")
    assert "comment" in cli("merge", "back.xlsx").output
    assert "Quoi ?" in "".join(
        path.read_text("utf-8") for path in Path("datasets").rglob("*.jsonl")
    )


def test_the_second_speaker_corrects_a_passage_on_a_page_and_answers_nothing_twice(cli):
    questions(cli)
    ana, passage = sitting("ana", name="fra/t"), "pont date de 1897, à Lille."
    spans = {"Quoi ?": "0-4", "Quand ?": "13-17", "Où ?": "21-26"}
    for question, span in spans.items():
        ana.fill_draft(Filled({"context": passage, "question": question}, span))
    words = {"Quoi ?": "pont", "Quand ?": "1897", "Où ?": "Lille"}

    def answer():
        [word] = (word for asked, word in words.items() if asked in page.inner_text("main"))
        page.locator(".word").get_by_text(word, exact=True).click()
        click(page, "These words are the answer")

    cli("pack", "fra/t", "--for", "ben", "-o", "pack.html")
    with opened("pack.html") as page:
        start(page)
        answer()
        answer()
        click(page, "Edit")
        page.locator("textarea").first.fill(f"Le {passage}")
        click(page, "Save")
        answer()
        save(page, "back.json")
    cli("merge", "back.json")
    items = [record for record in Ledger(task("fra/t")) if not record.item.draft]
    assert {r.fields["question"]: r.label for r in items} == {
        "Quoi ?": "3-7",
        "Quand ?": "16-20",
        "Où ?": "24-29",
    }
    for record in items:
        assert {j.by: j.role for j in record.judgements} == {"ana": "writer", "ben": "blind"}


@pytest.mark.parametrize("where", ["page"])
def test_correcting_a_passage_keeps_the_answers_that_it_has_already(cli, where):
    questions(cli)
    passage = "pont date de 1897."
    sitting("ana", name="fra/t").fill_draft(Filled({"context": passage, "question": "?"}, "13-17"))
    sitting("ben", name="fra/t", only="items").label("13-17")
    if where == "terminal":
        own = sitting("ana", name="fra/t", only="drafts")
        own.fill_draft(Filled({"context": f"Le {passage}", "question": "Quoi ?"}, "3-7"))
    else:
        cli("pack", "fra/t", "--for", "ana", "-o", "pack.html")
        with opened("pack.html") as page:
            start(page)
            page.locator("textarea").first.fill(f"Le {passage}")
            page.locator("textarea").last.fill("Quoi ?")
            click(page, "Save")
            click(page, "No answer")
            save(page, "back.json")
        cli("merge", "back.json")
    (first,) = (r for r in Ledger(task("fra/t")) if r.fields["question"] == "?")
    assert (first.fields["context"], first.label) == (f"Le {passage}", "16-20")


@pytest.mark.parametrize("how", ["item", "draft", "deleted task", "erased draft"])
def test_what_is_private_in_a_translation_is_so_in_its_original(cli, how):
    original(cli)
    for language in ("fra", "ita"):
        cli("translate", "deu/t", "--to", language)
    id = first_of("train")
    text = records("deu/t")[id].fields["sentence"]
    [draft] = (record.id for record in records().values() if record.original == id)
    if how == "erased draft":
        cli("redact", "--item", draft, "--yes")
    elif how == "item":
        translate_all()
        sitting("ben", name="fra/t", items=[id]).reject("private")
    else:
        sitting("ana", name="fra/t", items=[draft]).reject("private")
    if how == "deleted task":
        shutil.rmtree("datasets/fra/t")
    cli("export", "out")
    cli("pack", "ita/t", "--for", "eva", "-o", "out/pack.html")
    assert text not in everything_in("out")
    if how != "erased draft":
        sitting("cy", "review", "deu/t", items=[id]).label(records("deu/t")[id].label)
        cli("export", "out")
        assert text in everything_in("out")


def test_a_private_question_without_a_context_is_so_in_its_original(cli):
    rows = [{"question": f"Wer ist {digest(n)}?", "choices": [f"a{n}", f"b{n}"]} for n in range(8)]
    translated(cli, kind="choice", rows=[row | {"label": 0} for row in rows])
    sitting("ben", name="fra/t", items=[id := first_of("train")]).reject("private")
    cli("export", "out")
    assert records("deu/t")[id].fields["question"] not in everything_in("out")


def test_a_text_that_another_clone_translated_meanwhile_is_erased_too(cli):
    translated(cli)
    id = first_of("train")
    texts = [records(name)[id].fields["sentence"] for name in ("deu/t", "fra/t")]
    shutil.move("datasets/fra", "away")
    cli("redact", "--item", id, "--yes")
    shutil.move("away", "datasets/fra")
    assert texts[1] not in cli("items", "fra/t").output
    [item] = re.findall(r"redact --item (\w+)", " ".join(cli("status", "fra/t").output.split()))
    cli("redact", "--item", item, "--yes")
    assert not any(text in everything_in("datasets") for text in texts)
    assert "redact" not in cli("status", "fra/t").output


def test_a_pack_does_not_bring_back_a_translation_of_what_was_erased_meanwhile(cli):
    original(cli)
    cli("translate", "deu/t", "--to", "fra")
    cli("pack", "fra/t", "--for", "ana", "-o", "pack.xlsx")
    book, id = openpyxl.load_workbook("pack.xlsx"), first_of("train")
    erased = records("deu/t")[id].fields["sentence"]
    for row in book["Write"].iter_rows(min_row=2):
        row[2].value = digest(row[1].value)
    book.save("back.xlsx")
    assert "--only-these" not in cli("redact", "--item", id, "--yes").output
    assert "erased" in cli("merge", "back.xlsx").output
    assert digest(erased) not in everything_in("datasets/fra")
    assert [record.state for record in Ledger(task("fra/t"))].count("pending") == 7


def test_a_translation_follows_senses_that_its_original_renumbers(cli):
    def bring(file, *senses):
        rows = ({"word": "Bank", "sentence": f"Die <b>Bank</b>: {s}.", "sense": s} for s in senses)
        cli("import", "deu/t", write_rows(file, rows))

    def write_one():
        own = sitting("ana", name="fra/t", only="drafts")
        fields = records("deu/t")[own.current.original].fields
        known = known_fields(own.ledger, own.current)
        senses = {
            f"sense{title.split()[1]}": f"Le {text}"
            for title, text in own.current.item.context.items()
            if title.startswith("Sense ")
        }
        assert all(known[name] in ("", senses.get(name)) for name in known if "sense" in name)
        values = fields | dict.fromkeys(["sense1", "sense2", "sense3"], "") | senses
        own.fill_draft(
            Filled(values | {"word": "Banc", "sentence": f"Une{fields['sentence'][3:]}!"})
        )

    def second():
        own = sitting("ben", name="fra/t", only="items")
        while record := own.current:
            sense = f"Le {record.fields['sentence'][10:-2]}"
            own.label(next(n for n in "123" if record.fields.get(f"sense{n}") == sense))

    cli("new-task", "senses", "--lang", "deu", "--name", "t")
    bring("test.jsonl", "Geldhaus", "Sitz")
    cli("translate", "deu/t", "--to", "fra")
    write_one()
    second()
    bring("train.jsonl", "Ablagerung")
    cli("translate", "deu/t", "--to", "fra")
    write_one()
    write_one()
    second()
    assert [record.state for record in Ledger(task("fra/t"))] == ["gold"] * 3
    assert count_translations(Ledger(task("fra/t")), []).differing == 0


@pytest.mark.parametrize(
    ("kind", "field", "change"),
    [("sentiment", "sentence", OTHER.get), ("ner", "text", lambda label: "0-1:DATE")],
)
async def test_only_the_reviewer_of_a_dispute_sees_the_original(cli, kind, field, change):
    translated(cli, kind=kind)

    async def shown_to(person, mode):
        async with LabelApp(sitting(person, mode, name="fra/t")).run_test() as pilot:
            return str(pilot.app.screen.query_one("#text").render())

    assert "German" not in await shown_to("eve", "review")
    answer_all(change=change)
    assert "German" not in await shown_to("eve", "label")
    disputed = records("deu/t")[sitting("eve", "review", name="fra/t").current.id]
    assert f"in German: {disputed.fields[field]}" in await shown_to("eve", "review")


def test_only_a_reviewers_link_shows_the_original(cli, monkeypatch):
    monkeypatch.setattr(Findings, "update", lambda self: None)
    translated(cli)
    assert "German" not in str(Office().eve.hand("fra/t"))
    answer_all(change=OTHER.get)
    said = [each for item in Office().rita.hand("review") for each in item["original"]]
    shown = {each["text"] for each in said if each["who"] == "Sentence in German"}
    assert shown == {record.fields["sentence"] for record in records("deu/t").values()}


def test_undoing_the_originals_import_tells_of_its_translations(cli):
    translated(cli)
    answer_all()
    said = " ".join(cli("undo", "deu/t", bb.history("deu/t")[0].id, "--yes").output.split())
    assert "4 judgements by ana, 4 judgements by ben" in said
    assert "Translations in fra/t that count as rejected" in said


def test_the_title_names_no_language_that_has_only_drafts(cli):
    original(cli)
    cli("translate", "deu/t", "--to", "fra")
    cli("export", "out")
    assert "French" not in Path("out/README.md").read_text("utf-8")


def test_the_human_baseline_asks_nobody_who_has_seen_the_item_in_a_copy(cli):
    translated(cli)
    answer_all()
    Path("rules.csv").write_text("from,to\nx,y\n", "utf-8")
    cli("variant", "fra/t", "other", "--table", "rules.csv")
    for name, new in (("deu/t", "ivo"), ("fra/other", "uma")):
        cli("baseline", "human", name, "--people", f"ana,ben,{new}")
        assert {person for r in Ledger(task(name)) for person in r.given_to("baseline")} == {new}


def test_whoever_chooses_between_two_translations_sees_the_original(cli, monkeypatch):
    monkeypatch.setattr(Findings, "update", lambda self: None)
    original(cli)
    cli("translate", "deu/t", "--to", "fra", "--sample", "1")
    office = Office()
    writers = [(person, *person.hand("fra/t")) for person in (office.ana, office.ben)]
    for (person, draft), text in zip(writers, ("Bon", "Beau"), strict=True):
        person.answer(draft, fields={"sentence": text}, label=draft["suggested"])
    [conflict], [record] = office.rita.hand("review"), Ledger(task("fra/t"))
    source = records("deu/t")[record.id].fields["sentence"]
    assert conflict["original"] == [{"who": "Sentence in German", "text": source}]

    async def on_screen():
        async with LabelApp(sitting("eve", "review", name="fra/t")).run_test() as pilot:
            return str(pilot.app.screen.query_one("#text").render())

    shown = asyncio.run(on_screen())
    assert f"in German: {source}" in shown and "press Enter to choose" in shown


@pytest.mark.parametrize("has_second_speaker", [True, False])
def test_a_held_translation_is_judged_beside_its_edited_original(cli, has_second_speaker):
    translated(cli, "--sample", "1")
    cli("pack", "fra/t", "--for", "uma", "-o", "early.html")
    if has_second_speaker:
        answer_all()
    [id], new = records().keys() & records("deu/t"), "Ohne den Namen."
    label, own = records("deu/t")[id].label, sitting("cy", "review", "deu/t", items=[id])
    own.edit({"sentence": new})
    own.label(label)
    sitting("di", "label", "deu/t", items=[id]).label(label)
    # The early pack lacks the warning, so its answer could not release the item.
    assert records()[id].held_for and not is_taken(records()[id], task("fra/t").settings.gold)

    async def on_screen():
        async with LabelApp(sitting("eve", "review", name="fra/t")).run_test() as pilot:
            return str(pilot.app.screen.query_one("#text").render())

    shown = [asyncio.run(on_screen())]
    for name in ("eve.html", "eve.xlsx"):
        cli("pack", "fra/t", "--for", "eve", "-o", name)
    shown.append(str([list(sheet.values) for sheet in openpyxl.load_workbook("eve.xlsx")]))
    with opened("eve.html") as page:
        start(page)
        shown.append(page.inner_text("main"))
    assert [f"in German: {new}" in each for each in shown] == [has_second_speaker] * 3

    sitting("eve", "review", "fra/t").label(label)
    assert (records()[id].state == "gold") == has_second_speaker
    if not has_second_speaker:
        assert f"in German: {new}" in asyncio.run(on_screen())
        sitting("eve", "review", "fra/t").label(label)
        assert records()[id].state == "gold"
