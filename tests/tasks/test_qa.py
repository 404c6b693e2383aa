from collections import Counter
from pathlib import Path

from samples import sitting, write_rows

from benchbuild.curate.annotation.drafts import Filled


def test_drafts_spread_over_topics_and_places_and_grow(cli):
    cli("new-task", "qa", "--lang", "bel")
    Path("topics.txt").write_bytes("Ежа\r\n\r\nсвяты \r\nежа\r\n".encode("utf-16"))
    cli("build", "qa", "topics.txt", "--set", "per_topic=8")
    first = cli.items("qa")
    places = Counter((item["tags"]["topic"].lower(), item["proposed"]) for item in first)
    assert places == {(topic, place): 2 for topic in ("ежа", "святы") for place in "1234"}
    cli("build", "qa", "topics.txt", "--set", "per_topic=9")
    assert len(cli.items("qa")) == len(first) + 2
    assert "limit" in cli("build", "qa", "--set", "per_topic=1000000", fails=True).output


def test_a_question_is_gold_once_a_second_person_finds_its_answer(cli):
    cli("new-task", "qa", "--lang", "bel")
    cli("build", "qa", "--set", "per_topic=1")
    answers = {f"answer{n}": f"Адказ {n}" for n in "1234"}
    sitting("writer", name="qa").fill_draft(Filled({"question": "Што?", **answers}, "3"))
    [item] = (each for each in cli.items("qa") if each["state"] != "draft")
    assert item["label"] is None and item["tags"]["topic"]
    sitting("judge", name="qa", only="items").label("3")
    assert [each["label"] for each in cli.items("qa") if each["id"] == item["id"]] == ["3"]


def test_nobody_else_can_make_the_ids_and_so_learn_the_answers(cli):
    for name in ("ours", "theirs"):
        cli("new-task", "qa", "--lang", "bel", "--name", name)
        cli("build", name, "--set", "per_topic=1")
    ours, theirs = ({item["id"] for item in cli.items(name)} for name in ("ours", "theirs"))
    assert len(ours) == 10 and ours.isdisjoint(theirs)


def test_questions_import_with_letters(cli):
    cli("new-task", "qa", "--lang", "eng")
    row = {"Question": "Which?", "A": "one", "B": "two", "C": "three", "D": "four", "Answer": "C"}
    cli("import", "qa", write_rows("quiz.jsonl", [row]))
    [item] = cli.items("qa")
    assert item[f"answer{item['label']}"] == "three"
