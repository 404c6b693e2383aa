"""From FLORES to a loaded export, through the screen. What is typed here is model-written."""

from collections import defaultdict
from pathlib import Path

import openpyxl
import pytest
import samples
from flores_files import (
    QUESTIONS,
    TOPICS,
    translated,
    write_all,
    write_lines,
    write_records,
)

from benchbuild.cli.options import open_task
from benchbuild.curate.annotation.drafts import Filled
from benchbuild.tui.app import LabelApp
from benchbuild.workflows.sitting import Sitting

ASKED = {"question": "Дзе?", **{f"mc_answer{n}": f"Адказ {n}" for n in "1234"}}


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    return write_all(tmp_path_factory.mktemp("published"))


@pytest.fixture(params=["made up", "real"])
def published(request, made_up):
    """The folders of FLORES, SIB-200 and Belebele."""
    if request.param == "made up":
        return made_up / "flores", made_up / "sib", made_up / "belebele"
    real_data = request.getfixturevalue("real_data")
    return real_data / "flores200", real_data / "sib200", real_data / "belebele"


async def type_into_the_next_draft(task, *texts):
    async with LabelApp(Sitting(open_task(task), "ala", "label")).run_test() as pilot:
        await pilot.press("enter")
        for text in texts:
            pilot.app.focused.insert(text)
            await pilot.press("enter")
        await pilot.press("f2")


def load(cli, task):
    from datasets import load_dataset

    cli("export", "hub")
    assert "license: cc-by-sa-4.0" in Path("hub/README.md").read_text("utf-8")
    return load_dataset(str(Path("hub").resolve()), task, cache_dir=str(Path("cache").resolve()))


async def test_sib_from_part_of_flores_and_a_draft(cli, published):
    flores, reference, _ = published
    lines = (flores / "devtest/bel_Cyrl.devtest").read_text("utf-8").split("\n")[:250]
    cli("new-task", "sib", "--lang", "bel")
    own = write_lines(Path("ours.txt"), lines)
    cli("build", "sib", own, "--reference", reference, "--set", "translate_rest=true")
    await type_into_the_next_draft("sib", "Новы сказ.")

    gold = {item["index_id"]: item for item in cli.items("sib") if item["state"] == "gold"}
    assert [item["text"] for item in gold.values()].count("Новы сказ.") == 1
    rows = {row["index_id"]: (name, row) for name, part in load(cli, "sib").items() for row in part}
    assert rows.keys() == gold.keys()
    for index, (split, row) in rows.items():
        item = gold[index]
        assert (row["text"], row["category"], split) == (item["text"], item["label"], item["split"])


async def test_a_sentence_written_on_screen_is_not_built_again(cli, made_up):
    cli("new-task", "sib", "--lang", "bel")
    cli("build", "sib", "--reference", made_up / "sib")
    await type_into_the_next_draft("sib", "Новы сказ.")
    cli("build", "sib", made_up / "flores", "--reference", made_up / "sib")
    indices = [item["index_id"] for item in cli.items("sib") if item["state"] == "gold"]
    assert sorted(indices) == sorted(TOPICS)


async def test_belebele_is_translated_answered_blind_and_reviewed(cli, published):
    flores, _, reference = published
    lines = (flores / "devtest/bel_Cyrl.devtest").read_text("utf-8").split("\n")[:40]
    cli("new-task", "belebele", "--lang", "bel")
    sources = write_lines(Path("ours.txt"), lines), flores / "metadata_devtest.tsv"
    cli("build", "belebele", *sources, "--reference", reference)
    answers = {(i["link"], i["question_number"]): i["proposed"] for i in cli.items("belebele")}

    await type_into_the_next_draft("belebele", *ASKED.values())
    writing = Sitting(open_task("belebele"), "ala", "label", only="drafts")
    assert len(writing.waiting) == len(answers) - 1
    while draft := writing.current:
        writing.fill_draft(Filled(draft.fields | ASKED, draft.proposed))
    assert cli.json("status", "belebele")["gold"] == 0

    def answer(record):
        return answers[record.fields["link"], record.fields["question_number"]]

    blind = Sitting(open_task("belebele"), "bohdan", "label")
    missed = blind.current
    blind.label("1" if answer(missed) != "1" else "2")
    while item := blind.current:
        blind.label(answer(item))
    review = Sitting(open_task("belebele"), "cimur", "review")
    assert review.waiting == {missed.id}
    review.label(answer(missed))

    cli("split", "belebele")
    loaded = load(cli, "belebele")
    assert list(loaded) == ["test"]
    rows = {(row["link"], row["question_number"]): row for row in loaded["test"]}
    assert {key: row["correct_answer_num"] for key, row in rows.items()} == answers
    assert QUESTIONS[0].keys() <= set(loaded["test"].column_names)


def test_belebele_may_be_split_by_passage(cli, made_up):
    cli("new-task", "belebele", "--lang", "bel")
    settings = Path("datasets/bel/belebele/task.toml")
    all_test = "{ train = 0, validation = 0, test = 1.0 }"
    in_three = "{ train = 600, validation = 93, test = 207 }"
    settings.write_text(settings.read_text("utf-8").replace(all_test, in_three), "utf-8")
    asked = write_records(Path("asked.jsonl"), map(translated, QUESTIONS))
    cli("build", "belebele", made_up / "flores", asked, "--reference", made_up / "belebele")
    cli("accept", "belebele", "--as", "ala")
    cli("split", "belebele")

    homes = defaultdict(list)
    for item in cli.items("belebele"):
        homes[item["link"]].append(item["split"])
    assert {len(set(splits)) for splits in homes.values()} == {1}
    assert {splits[0] for splits in homes.values()} == {"train", "validation", "test"}


async def test_a_passage_is_translated_once_and_edited_for_both_questions(cli, made_up):
    cli("new-task", "belebele", "--lang", "vro")
    cli("build", "belebele", "--reference", made_up / "belebele")
    await type_into_the_next_draft("belebele", "Урывак.", *ASKED.values())
    await type_into_the_next_draft("belebele", "Калі?", *list(ASKED.values())[1:])

    def written(name):
        return sorted(item[name] for item in cli.items("belebele") if item["state"] != "draft")

    assert written("flores_passage") == ["Урывак."] * 2
    sitting = Sitting(open_task("belebele"), "bohdan", "label")
    sitting.edit(sitting.current.fields | {"flores_passage": "Іншы.", "mc_answer1": "Так"})
    assert written("flores_passage") == ["Іншы."] * 2
    assert written("mc_answer1") == ["Адказ 1", "Так"]


@pytest.mark.parametrize(("task", "text"), [("sib", "text"), ("belebele", "flores_passage")])
def test_a_file_that_comes_later_spares_the_translators(task, text, cli, made_up):
    cli("new-task", task, "--lang", "bel")
    cli("build", task, "--reference", made_up / task)
    count = len(cli.items(task))
    cli("build", task, made_up / "flores", "--reference", made_up / task)
    items = cli.items(task)
    assert len(items) == count
    assert all(item[text] and (item["label"] or item["proposed"]) for item in items)


@pytest.mark.parametrize(
    ("task", "typed", "state"),
    [("sib", {"text": "Новы сказ."}, "gold"), ("belebele", ASKED, "pending")],
)
def test_drafts_are_translated_in_a_pack(task, typed, state, cli, made_up):
    cli("new-task", task, "--lang", "bel")
    sources = [made_up / "flores"] if task == "belebele" else []
    cli("build", task, *sources, "--reference", made_up / task)
    cli("pack", task, "--for", "ala", "-o", "ala.xlsx", "--limit", "3")
    book = openpyxl.load_workbook("ala.xlsx")
    names = {text.heading: text.name for text in samples.task(task).type.texts}
    for heading, cell in zip(book["Write"][1], book["Write"][2], strict=True):
        cell.value = typed.get(names.get(heading.value), cell.value)
    book.save("back.xlsx")
    cli("merge", "back.xlsx")
    [item] = [item for item in cli.items(task) if item["state"] != "draft"]
    assert item.items() >= {**typed, "state": state}.items()
