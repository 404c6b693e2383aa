from pathlib import Path

import pytest
from llm_tasks import predictions
from samples import load, sitting, task, write_rows

from benchbuild.curate.annotation import human_baseline
from benchbuild.curate.annotation.drafts import Filled
from benchbuild.tasks.answers.pair import labels_shown
from benchbuild.workflows.human import deal, trials

NAME = "minimal-pairs"
ANIMALS = ("goat", "heron", "otter", "badger", "salmon", "donkey")
PAIRS = [
    {"good": f"The old {animal} sleeps here.", "bad": f"The old {animal} sleep here."}
    | {"phenomenon": ("agreement", "morphology")[n % 2]}
    for n, animal in enumerate(ANIMALS)
]


def judge(person, name, choose):
    own = sitting(person, name=name)
    while own.current:
        own.label(choose(own.current))


def gold(cli):
    return sorted(item["good"] for item in cli.items(NAME) if item["state"] == "gold")


@pytest.fixture
def imported(cli):
    cli("new-task", NAME, "--lang", "eng")
    cli("import", NAME, write_rows("test.jsonl", PAIRS))


@pytest.fixture
def cola(cli):
    """Ana corrects each wrong sentence, and Ben confirms both. The first two pairs are in test."""
    cli("new-task", "cola", "--lang", "eng")
    cli("new-task", NAME, "--lang", "eng")
    rows = [
        {"sentence": pair["bad"], "split": "test" if n < 2 else "train"}
        for n, pair in enumerate(PAIRS)
    ]
    cli("import", "cola", write_rows("rows.jsonl", rows))
    ana = sitting("ana", name="cola")
    for item in cli.items("cola"):
        ana.go_to(item["id"])
        corrected = {"sentence": item["sentence"].replace("sleep", "sleeps")}
        ana.write_twin(Filled(corrected, tags={"phenomenon": "agreement"}))
    judge("ben", "cola", lambda r: "acceptable" if "sleeps" in str(r.fields) else "unacceptable")
    cli("build", NAME, "cola")
    cli("split", NAME)
    return {item["sentence"]: item["id"] for item in cli.items("cola")}


def test_confirmed_twins_become_pairs_at_no_cost(cli, cola):
    items = cli.items(NAME)
    assert {(i["good"], i["bad"]) for i in items} == {(p["good"], p["bad"]) for p in PAIRS}
    assert {(i["state"], i["split"], i["tags"]["phenomenon"]) for i in items} == {
        ("gold", "test", "agreement")
    }
    assert cli.json("status", NAME)["waiting"] == 0


def test_a_pair_that_only_a_builder_gave_is_not_confirmed(cli):
    cli("new-task", "cola", "--lang", "eng")
    cli("new-task", NAME, "--lang", "eng")
    table = "".join(f"{pair['bad']},{pair['good']}\n" for pair in PAIRS)
    Path("pairs.csv").write_text(f"wrong,right\n{table}", "utf-8")
    cli("build", "cola", "pairs.csv", "--set", "origin=textbook")
    assert any(item["state"] == "gold" for item in cli.items("cola"))
    assert "not yet confirmed" in cli("build", NAME, "cola", fails=True).output
    judge("ben", "cola", lambda record: record.proposed)
    cli("build", NAME, "cola")
    assert len(gold(cli)) == len(PAIRS)


@pytest.mark.parametrize("change", ["reject", "edit", "erase", "refuse"])
def test_a_pair_goes_when_its_sentence_does(cli, cola, change):
    item, review = cola[PAIRS[3]["bad"]], sitting("cleo", "review", "cola")
    review.go_to(item)
    if change == "reject":
        review.reject("broken text")
    elif change == "edit":
        review.edit({"sentence": "Badger the sleeps."})
    elif change == "erase":
        cli("redact", "--item", item, "--yes")
    else:
        cli("person", "ana", "--no-consent")
        assert gold(cli) == []
        return
    assert gold(cli) == sorted(pair["good"] for pair in PAIRS if pair is not PAIRS[3])
    cli("export", "out", "--task", NAME)
    assert len(load("out", NAME)["test"]) == len(PAIRS) - 1


@pytest.mark.parametrize("only", [(), ("--task", NAME)])
def test_pairs_do_not_give_away_withheld_labels(cli, cola, only):
    assert "withheld" in cli("export", "out", "--withhold-test-labels", *only).output
    assert sorted(load("out", NAME)["test"]["good"]) == sorted(p["good"] for p in PAIRS[2:])
    cli("export", "harness", "--format", "lm-eval", *only)
    rows = Path(f"harness/eng_{NAME}.jsonl").read_text("utf-8")
    assert "otter" in rows
    assert "goat" not in rows
    cli("export", "alone", "--task", "cola")


def test_predictions_for_an_export_without_those_pairs_are_scored(cli, cola):
    cli("export", "out", "--withhold-test-labels")
    rows = [{"id": id, "prediction": "good"} for id in load("out", NAME)["test"]["id"]]
    run = cli.json("score", NAME, write_rows("theirs.jsonl", rows))
    assert (run["items"], run["metrics"]["accuracy"]) == (len(PAIRS) - 2, 1)
    assert "†" in cli("report", NAME).output
    assert "lacks 1 of" in cli("score", NAME, write_rows("few.jsonl", rows[1:]), fails=True).output
    rows = [{"id": item["id"], "prediction": "good"} for item in cli.items(NAME)]
    assert cli.json("score", NAME, write_rows("all.jsonl", rows))["items"] == len(PAIRS)


def test_imported_pairs_do_not_give_them_away_either(cli, cola):
    cli("new-task", NAME, "--lang", "eng", "--name", "copied")
    cli("import", "copied", write_rows("test.jsonl", PAIRS))
    cli("export", "out", "--withhold-test-labels")
    assert len(load("out", "copied")["test"]) == len(PAIRS) - 2


def test_labels_cannot_be_withheld_after_their_pairs_are_out(cli, cola):
    cli("export", "pairs", "--task", NAME, "--record")
    failed = cli("export", "out", "--task", "cola", "--withhold-test-labels", fails=True)
    assert "shows 4 of the 4 withheld labels" in failed.output


def test_the_builder_can_leave_out_the_test_split(cli, cola):
    cli("new-task", NAME, "--lang", "eng", "--name", "open")
    cli("build", "open", "cola", "--set", "from_test=false")
    assert len(cli.items("open")) == len(PAIRS) - 2


def test_people_see_either_sentence_first_and_may_dispute_a_pair(cli, imported):
    kind = task(NAME).type
    assert {labels_shown(kind, pair)[0] for pair in PAIRS} == {"good", "bad"}
    judge("ana", NAME, lambda record: "bad" if "goat" in record.fields["good"] else "good")
    assert [item["state"] for item in cli.items(NAME)] == ["disputed", *["gold"] * 5]


def test_a_reviewer_who_prefers_the_bad_sentence_rejects_the_pair(cli, imported):
    judge("ana", NAME, lambda record: "bad" if "goat" in record.fields["good"] else "good")
    sitting("eve", "review", NAME).label("bad")
    assert [item["state"] for item in cli.items(NAME)] == ["rejected", *["gold"] * 5]
    cli("export", "out")
    assert "Rejected for another reason" in Path("out/README.md").read_text()


def test_a_written_pair_needs_a_second_judge(cli):
    cli("new-task", NAME, "--lang", "eng")
    sitting("ana", name=NAME).write_new(Filled({"good": "We are.", "bad": "We is."}))
    assert [item["state"] for item in cli.items(NAME)] == ["pending"]
    judge("ben", NAME, lambda record: "good")
    assert gold(cli) == ["We are."]


@pytest.mark.parametrize(
    ("name", "row", "label"),
    [(NAME, PAIRS[0], "good"), ("chat", {"prompt": "Who sleeps?"}, "usable")],
)
def test_one_persons_file_needs_a_second_judge_also_without_labels(cli, name, row, label):
    cli("new-task", name, "--lang", "eng")
    cli("import", name, write_rows("test.jsonl", [row]), "--as", "ana")
    assert [item["state"] for item in cli.items(name)] == ["pending"]
    assert not sitting("ana", name=name).current
    judge("ben", name, lambda record: label)
    assert [item["state"] for item in cli.items(name)] == ["gold"]


def test_imported_pairs_can_be_left_to_judges_after_all(cli, imported):
    cli("import", NAME, "test.jsonl", "--map", "label=")
    assert {item["state"] for item in cli.items(NAME)} == {"pending"}


def test_people_are_a_baseline(cli, imported):
    cli("baseline", "human", NAME, "--people", "ana")
    [trial] = trials([task(NAME)], "ana")
    while trial.current:
        trial.label("bad" if "goat" in trial.current.fields["good"] else "good")
    assert cli.json("baseline", "human", NAME)["metrics"] == {"accuracy": pytest.approx(5 / 6)}
    assert len(gold(cli)) == 6


def test_nobody_is_asked_the_pairs_of_an_earlier_baseline_pack(cli, cola):
    cli("baseline", "human", "cola", "--people", "ivo")
    assert "Ask others" in cli("baseline", "human", NAME, "--people", "ivo", fails=True).output


def test_a_baseline_pack_answers_none_of_its_own_items(cli, cola):
    for pack in deal([task("cola"), task(NAME)], ["ivo", "uma"], "packs").values():
        asked = [text for s in pack.sections for r in s.items for text in r.fields.values()]
        shown = (r for s in pack.sections for r in (*s.examples, *s.practice))
        assert len(asked) == len(set(asked))
        assert set(asked).isdisjoint(text for r in shown for text in r.fields.values())


def test_a_later_baseline_pack_answers_none_of_an_earlier_one(cli, cola, monkeypatch):
    monkeypatch.setattr(human_baseline, "PRACTICE", 0)  # it would show all six pairs
    earlier = {p.person: p for p in deal([task(NAME)], ["ivo", "uma"], "packs").values()}
    for pack in deal([task("cola")], ["ivo", "uma"], "packs").values():
        [pairs], [section] = earlier[pack.person].sections, pack.sections
        asked = {text for r in pairs.items for text in r.fields.values()}
        shown = {r.fields["sentence"] for r in (*section.examples, *section.practice)}
        assert shown
        assert asked.isdisjoint(shown)


def test_a_language_model_is_reported_by_phenomenon(cli, imported, tmp_path):
    from tiny_llms import CHAT, plain_score, save_tiny, tiny_model, tiny_tokenizer

    run = cli.json("baseline", "llm", NAME, "--model", save_tiny(tmp_path / "model", chat=CHAT))
    model, tokenizer, items = tiny_model(), tiny_tokenizer(), {i["id"]: i for i in cli.items(NAME)}
    for each in predictions(run):
        rows = (tokenizer.encode(items[each["id"]][side]) for side in ("good", "bad"))
        good, bad = (plain_score(model, row[:1], row[1:]) for row in rows)
        assert each["scores"] == pytest.approx([good, bad], abs=1e-3)
        assert each["prediction"] == ("good" if good > bad else "bad")
    assert list(run["metrics"]) == ["accuracy"]
    report = cli("report", "--format", "markdown").stdout
    assert "| agreement (3) | morphology (3) |" in report


def test_an_encoder_is_scored_by_pseudo_log_likelihood(cli, imported, tmp_path):
    import torch
    from tiny_encoders import tiny_config, tiny_tokenizer
    from transformers import AutoModelForMaskedLM

    model, tokenizer = AutoModelForMaskedLM.from_config(tiny_config("bert")), tiny_tokenizer()
    tokenizer.mask_token = "[PAD]"
    for part in (model.eval(), tokenizer):
        part.save_pretrained(tmp_path / "encoder")

    @torch.no_grad()
    def plain(text):
        ids, total = tokenizer.encode(text), 0
        for place in range(1, len(ids) - 1):
            masked = torch.tensor([[*ids[:place], tokenizer.mask_token_id, *ids[place + 1 :]]])
            total += model(masked).logits[0, place].log_softmax(-1)[ids[place]].item()
        return total

    run = cli.json("baseline", "llm", NAME, "--model", tmp_path / "encoder")
    assert run["settings"]["scoring"] == "pseudo-log-likelihood"
    items = {item["id"]: item for item in cli.items(NAME)}
    for each in predictions(run):
        expected = [plain(items[each["id"]][side]) for side in ("good", "bad")]
        assert each["scores"] == pytest.approx(expected, abs=1e-3)


def test_turblimp_keeps_its_texts(cli, real_data):
    path = real_data / "labelled/turblimp/augmented_subject_verb_agreement.csv"
    cli("new-task", NAME, "--lang", "tur")
    cli("import", NAME, path, "--split", "test")
    assert 0.45 < cli.json("baseline", "majority", NAME)["metrics"]["accuracy"] < 0.55
    cli("export", "out")
    given = {tuple(line.split(";")[:2]) for line in path.read_text("utf-8").splitlines()[1:]}
    assert {(row["good"], row["bad"]) for row in load("out", NAME)["test"]} == given
