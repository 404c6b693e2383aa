import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from llm_tasks import add_rows, prompts, reviews, sentiment_task

from benchbuild.project.folders import Project
from benchbuild.tasks import find_type, type_names
from benchbuild.workflows.llm import Setting, set_exams

ROWS = {
    "wic": {"sentence1": "A <b>bank</b> failed.", "sentence2": "The <b>banks</b> flooded."},
    "wsc": {"text": "Ann met Eve as she left.", "span1_text": "Eve", "span2_text": "she"}
    | {"span1_index": 2, "span2_index": 4},
    "senses": {"sentence": "A <b>bank</b>.", "sense1": "river side", "sense2": "money house"},
    "sib": {"index_id": 1, "text": "A goal."},
    "belebele": {"link": "a", "question_number": 1, "flores_passage": "Rain.", "question": "What?"}
    | {f"mc_answer{number}": f"Option {number}" for number in "1234"},
}


@pytest.mark.parametrize("name", [name for name in type_names() if find_type(name).is_labelled])
def test_every_type_has_an_english_and_a_belarusian_prompt(cli, name):
    kind = find_type(name)
    row = ROWS.get(name) or {text.name: f"Some {text.name}." for text in kind.texts}
    cli("new-task", name, "--lang", "bel")
    add_rows(cli, name, "test", [row | {"label": kind.labels[1]}])
    english, native = prompts(cli, name, "--prompt", "en,be")
    letters = {"belebele": "ABCD", "qa": "ABCD", "senses": "AB", "choice": "ABCDEFGHIJ"}
    words = letters.get(name, "01" if len(kind.labels) == 2 else kind.labels)
    assert english["choices"] == [f" {word}" for word in words]
    assert english["prompt"] == prompts(cli, name)[0]["prompt"] != native["prompt"]
    [item] = cli.items(name)
    for line in (english, native):
        texts = [item[text.name] for text in kind.texts if not text.optional]
        assert all(text in line["prompt"].replace("*", "") for text in texts)
        assert all(choice.strip() in line["prompt"] for choice in line["choices"])
        assert line["prompt"].count("*") == 2 * len(kind.marks)


def test_a_prompt_in_full(cli):
    sentiment_task(cli, test=1, validation=1)
    [line] = prompts(cli, "sentiment", "--shots", 1)
    assert set(line) == {"id", "prompt", "choices"}
    assert line["prompt"] == (
        "What is the sentiment of the Belarusian sentence?\n"
        "Answer 0 if it is negative.\nAnswer 1 if it is positive.\n\n"
        "Sentence: The book is dull.\nAnswer: 0\n\n"
        "Sentence: The film is dull.\nAnswer:"
    )


def test_prompts_follow_the_tasks_labels(cli):
    cli("new-task", "sentiment", "--lang", "ace", "--labels", "negative,mixed,positive")
    add_rows(cli, "sentiment", "test", reviews("film", 1))
    [line] = prompts(cli, "sentiment")
    assert line["choices"] == [" negative", " mixed", " positive"]
    assert "Answer mixed if the label is mixed." in line["prompt"]


def test_another_language_gets_a_scaffold_that_must_be_translated(cli):
    cli("new-task", "sentiment", "--lang", "zho")
    add_rows(cli, "sentiment", "test", reviews("film", 1))
    path = Path("datasets/zho/sentiment/prompts/zho.jinja")
    assert "still in English" in cli("prompts", "sentiment", "--prompt", "zho", fails=True).output
    own = '{% set gap = "" %}{% set words = {"negative": "差", "positive": "好"} %}'
    text = path.read_text("utf-8").replace("{% set translated = false %}", own)
    path.write_text(text.replace("Answer:", "答案"), "utf-8")
    [line] = prompts(cli, "sentiment", "--prompt", "Chinese")
    assert line["prompt"].endswith("\n答案")
    assert line["choices"] == ["差", "好"]


def test_a_type_of_ones_own_gets_a_prompt_from_its_fields(cli):
    Path("task.toml").write_text(
        'type = "copa"\nquestion = "Which is the cause?"\nlabels = ["x", "y"]\n'
        'fields = ["words", {name = "a", option = "x"}, {name = "b", option = "y"}]'
    )
    cli("new-task", "task.toml", "--lang", "bel")
    add_rows(cli, "copa", "test", [{"words": "It is wet.", "a": "Rain", "b": "Sun", "label": "x"}])
    [line] = prompts(cli, "copa")
    assert line["prompt"].startswith("Which is the cause?")
    assert line["prompt"].endswith("Words: It is wet.\nA. Rain\nB. Sun\nAnswer:")


def test_a_prompt_file_as_windows_saves_it_gives_the_same_prompts(cli):
    path = sentiment_task(cli) / "prompts/bel.jinja"
    clean = prompts(cli, "sentiment", "--prompt", "bel")
    path.write_bytes(path.read_text("utf-8").replace("\n", " \r\n").encode("utf-16"))
    assert prompts(cli, "sentiment", "--prompt", "bel") == clean


def test_an_items_text_stays_text(cli):
    text = "{{ 7*7 }} {% raw %} [/b] \x1b[31m </script> =1+1 %_& {0}"
    sentiment_task(cli, test=0, validation=0)
    add_rows(cli, "sentiment", "test", [{"sentence": text, "label": "positive"}])
    assert cli.items("sentiment")[0]["sentence"] in prompts(cli, "sentiment")[0]["prompt"]
    assert "\x1b" not in cli("prompts", "sentiment").stdout


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{ sentence.__class__.__mro__ }}", "unsafe"),
        ("\n{{ sentense }}", "line 2: 'sentense' is undefined"),
        ("\n\n{% if %}", "line 3"),
        ("{{ 'a' * 10 ** 12 }}", "not available"),
        ("{% include 'eng.jinja' %}", "mine.jinja"),
        ("{{ " + "(" * 5000, "nested too deeply"),
        ("{% set words = ['a', 'b'] %}{{ sentence }}", "words must look like"),
        ("{% set words = {'negative': 'positive'} %}{{ sentence }}", "a word of its own"),
        ("Sentence:", "shows nothing of the item"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_prompt_is_named(cli, source, message):
    (sentiment_task(cli) / "prompts/mine.jinja").write_text(source)
    assert message in cli("prompts", "sentiment", "--prompt", "mine", fails=True).output


def examples_in(cli, *options):
    """They must be the same for every item."""
    lines = prompts(cli, "sentiment", *options)
    [examples] = {tuple(line["prompt"].split("\n\n")[1:-1]) for line in lines}
    return examples


def test_examples_are_the_first_of_validation_or_a_list(cli):
    sentiment_task(cli)
    items = [item for item in cli.items("sentiment") if item["split"] == "validation"]
    assert [item["sentence"] for item in items] == [row["sentence"] for row in reviews("book", 6)]
    worded = [f"Sentence: {i['sentence']}\nAnswer: {int(i['label'] == 'positive')}" for i in items]
    assert examples_in(cli, "--shots", 3) == tuple(worded[:3])
    listed = examples_in(cli, "--examples", f"{items[4]['id']},{items[0]['id']}")
    assert listed == (worded[4], worded[0])


def test_a_draw_is_balanced_and_seeded(cli):
    sentiment_task(cli, validation=11)
    draws = [examples_in(cli, "--shots=4", "--examples=balanced", "--seed", s) for s in (1, 2, 1)]
    assert draws[0] == draws[2] != draws[1]
    assert all(Counter(each[-1] for each in draw) == {"0": 2, "1": 2} for draw in draws)


def test_examples_never_come_from_test(cli):
    sentiment_task(cli, validation=0)
    for options in (["--shots", 1], ["--examples", cli.items("sentiment")[0]["id"]]):
        assert "validation" in cli("prompts", "sentiment", *options, fails=True).output


def test_an_item_is_never_among_its_own_examples(cli):
    sentiment_task(cli, validation=2)
    twins = [row | {"sentence": row["sentence"].upper()} for row in reviews("film", 6)]
    add_rows(cli, "sentiment", "validation", twins)
    add_rows(cli, "sentiment", "train", reviews("play", 2) + reviews("book", 2))
    assert "FILM" not in "".join(examples_in(cli, "--shots", 4))
    assert all("play" in each for each in examples_in(cli, "--shots", 2, "--split", "dev"))


def test_an_empty_split_is_refused(cli):
    sentiment_task(cli, test=0)
    assert "test is empty" in cli("baseline", "llm", "sentiment", "--model=m", fails=True).output


def test_without_the_extra_prompts_work_and_scoring_says_what_to_install(cli):
    sentiment_task(cli)
    program = (
        "import sys; sys.modules.update(torch=None, transformers=None, openai=None)\n"
        "from benchbuild.cli import main; main()"
    )

    def run(*arguments):
        return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True)

    assert len(run("prompts", "sentiment").stdout.splitlines()) == 6
    assert b".[baselines]" in run("baseline", "llm", "sentiment", "--model=m").stderr
    served = run("baseline", "llm", "sentiment", "--model=m", "--server=http://127.0.0.1:9/v1")
    assert served.stderr.strip().endswith(b"pip install openai")


@pytest.mark.parametrize(("end", "choice"), [("", "0"), (" ", " 0"), (" \r\n", " 0")])
def test_without_a_gap_the_files_last_space_is_kept(cli, end, choice):
    sentiment_task(cli)
    own = '{% set gap = "" %}{{ sentence }}\nAnswer:' + end
    Path("datasets/bel/sentiment/prompts/own.jinja").write_bytes(own.encode())
    [line, *_] = prompts(cli, "sentiment", "--prompt", "own")
    assert line["prompt"].endswith("Answer:") and line["choices"][0] == choice


@pytest.mark.parametrize("examples", ["nearest", "random"])
def test_a_setting_takes_the_examples_that_the_command_takes(cli, examples):
    sentiment_task(cli)
    [exam] = set_exams(Project.find().task("sentiment"), [Setting(shots=2, examples=examples)])
    shown = prompts(cli, "sentiment", "--shots", 2, "--examples", examples)
    assert [each.text for each in exam.prompts] == [line["prompt"] for line in shown]
