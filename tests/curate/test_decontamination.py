"""Every baseline keeps held-out text out by one rule, and loses no more than it must."""

from pathlib import Path

import pytest
from adapted import checkpoints, torch  # noqa: F401
from llm_tasks import add_rows, prompts
from tiny_encoders import save_tiny as save_encoder
from tiny_llms import save_tiny as save_llm

LABELS = ("negative", "positive")
TESTED = [f"The ferry number {n} came late again." for n in range(20)]
CLEAN = [f"Our neighbour has planted {n} apple trees." for n in range(8)]


def labelled(texts, **more):
    return [{"sentence": text, "label": LABELS[n % 2], **more} for n, text in enumerate(texts)]


def new_task(cli, kind, language="bel", **splits):
    cli("new-task", kind, "--lang", language)
    for split, rows in splits.items():
        add_rows(cli, f"{language}/{kind}", split, rows)


@pytest.fixture
def train(cli, tmp_path):
    def run(baseline, *options, task="bel/sentiment"):
        if baseline == "finetune":
            options += ("--model", save_encoder(tmp_path / "bert"), "--seeds", 1, "--epochs", 1)
        elif baseline == "tune":
            if not Path("llm").exists():
                save_llm("llm")
            options += ("--model", "llm", "--bits", "none", "--epochs", 1, "--limit", 2)
        return cli.json("baseline", baseline, task, *options)

    return run


def test_other_data_loses_test_sentences_that_stand_inside_longer_texts(cli, train):
    new_task(cli, "sentiment", test=labelled(TESTED))
    longer = [f"Well, I must say this. {text.upper()} And it rained." for text in TESTED]
    new_task(cli, "sentiment", "eng", train=labelled(longer + CLEAN))
    counts = train("finetune")["details"]["transfer"]["eng/sentiment"]
    assert (counts["in our validation or test"], counts["used"]) == (20, 8)


def test_other_data_loses_what_the_files_ids_show_to_be_translations(cli, train):
    def with_ids(texts):
        return [row | {"id": n} for n, row in enumerate(labelled(texts))]

    new_task(cli, "sentiment", test=with_ids(TESTED[:4]))
    new_task(cli, "sentiment", "eng", train=with_ids(CLEAN))
    assert train("finetune")["details"]["transfer"]["eng/sentiment"]["used"] == 4


@pytest.mark.parametrize("baseline", ["linear", "finetune", "tune"])
def test_the_tasks_own_train_loses_its_test_text(cli, train, baseline):
    leaks = [f"She said: {TESTED[0]}", "ferry number 3 came late again"]
    new_task(cli, "sentiment", test=labelled(TESTED), train=labelled(CLEAN + leaks))
    assert (
        "Training items removed for holding validation or test text: 2." in train(baseline)["notes"]
    )


@pytest.mark.parametrize("baseline", ["finetune", "tune"])
def test_another_tasks_test_costs_items_only_when_the_model_is_saved(cli, train, baseline):
    new_task(cli, "sentiment", test=labelled(TESTED), train=labelled(CLEAN))
    pair = {"text": " ".join(CLEAN[:3]), "hypothesis": "There are trees.", "label": "entailment"}
    new_task(cli, "rte", test=[pair])
    alone, saved = train(baseline), train(baseline, "--save", "saved")
    assert (alone["details"]["removed_items"], saved["details"]["removed_items"]) == (0, 3)
    assert alone["signature"] != saved["signature"]


def test_a_phrase_that_most_items_share_is_no_leak(cli, train):
    ending = "This review was sent from my telephone, so please excuse the many spelling mistakes."
    test, own = ([f"{text} {ending}" for text in texts] for texts in (TESTED, CLEAN))
    copies = [f"{opening} {test[0]}" for opening in ("First!", "Second!", "Third!")]
    new_task(cli, "sentiment", test=labelled(test), train=labelled(own + copies))
    assert train("linear")["notes"][0].endswith("test text: 3.")


def test_an_example_is_left_out_for_any_of_its_texts(cli):
    def pair(text, hypothesis):
        return {"text": text, "hypothesis": hypothesis, "label": "entailment"}

    examples = [pair(CLEAN[0], f"So {TESTED[0]}"), pair(CLEAN[1], "There is a garden.")]
    new_task(cli, "rte", test=[pair(TESTED[0], "It was late.")], validation=examples)
    for choice in ("first", "nearest"):
        [line] = prompts(cli, "rte", "--shots", 1, "--examples", choice)
        assert CLEAN[1] in line["prompt"]
