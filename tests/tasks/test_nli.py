from pathlib import Path

from samples import sitting, write_rows

from benchbuild.curate.annotation.drafts import Filled

TEXT = """The women were selling fish at the market all morning.
Where did the old man leave his boat last night?
A heavy storm closed the only road to the village.
My brother teaches music at a school in the capital.
"""


def test_a_premise_from_raw_text_gives_an_item_for_each_label(cli):
    cli("new-task", "nli", "--lang", "eng")
    Path("text.txt").write_text(TEXT, "utf-8")
    assert "that is a question" in cli("build", "nli", "text.txt", "--set", "premises=2").output
    assert len(cli.items("nli")) == 2
    cli("build", "nli", "text.txt")
    premises = [item["premise"] for item in cli.items("nli")]
    assert sorted(premises) == sorted(line for line in TEXT.splitlines() if "?" not in line)

    labels, ana = ("entailment", "neutral", "contradiction"), sitting("ana", name="nli")
    ana.fill_draft(Filled(ana.current.fields | {f"hypothesis.{each}": each for each in labels}))
    written = [item for item in cli.items("nli") if item["state"] == "pending"]
    assert sorted(item["hypothesis"] for item in written) == sorted(labels)
    assert len({item["premise"] for item in written}) == 1


def test_labels_are_read_as_published_data_sets_write_them(cli):
    cli("new-task", "nli", "--lang", "eng")
    given = {"contradictory": "contradiction", "-": None, "0": "entailment", "1": "neutral"}
    rows = [{"sentence1": "It rains.", "sentence2": f"A {key}", "gold_label": key} for key in given]
    cli("import", "nli", write_rows("rows.jsonl", rows))
    assert [item["label"] for item in cli.items("nli")] == list(given.values())


def test_sick_keeps_its_labels_and_splits(cli):
    rows = [
        {"sentence_A": f"A dog runs {n}", "sentence_B": "A dog moves", "SemEval_set": part}
        | {"entailment_label": "ENTAILMENT", "entailment_AB": "A_entails_B"}
        for n, part in enumerate(["TRAIN", "TRIAL", "TEST"])
    ]
    cli("new-task", "nli", "--lang", "eng")
    cli("import", "nli", write_rows("sick.jsonl", rows))
    assert [(item["label"], item["split"]) for item in cli.items("nli")] == [
        ("entailment", split) for split in ("train", "validation", "test")
    ]
