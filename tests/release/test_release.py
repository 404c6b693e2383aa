import json
import shutil
from pathlib import Path

import pyarrow.parquet
import pytest
from samples import rows_for, sentiment, sitting, task, write_rows


def files(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def texts(folder):
    return b"".join(files(folder)[name] for name in ("README.md", "croissant.json")).decode()


def rows(config, split):
    return pyarrow.parquet.read_table(f"out/data/{config}/{split}.parquet").to_pylist()


def set_up(settings):
    Path("benchbuild.toml").write_text(settings, "utf-8")


def add(cli, file, text, *options):
    cli("import", "sentiment", write_rows(file, [{"text": text, "label": 1}]), *options)


@pytest.fixture
def small(cli):
    sentiment(cli, 6, labelled=True, file="test.jsonl")


def test_a_clone_exports_the_same_bytes_before_and_after_a_release(cli, small, monkeypatch):
    cli("baseline", "majority", "sentiment")
    shutil.copytree("datasets", "clone/datasets")
    cli("export", "first", "--record")
    cli("export", "first")
    monkeypatch.chdir("clone")
    cli("export", "second")
    assert files("second") == files("../first")
    assert "| Majority | 50.0" in texts("second")


def test_the_version_says_what_changed_and_the_canary_stays(cli, small):
    def released():
        cli("export", "out", "--record")
        return json.loads(files("out")["croissant.json"])["version"]

    assert released() == released() == "1.0.0"
    canary = rows("sentiment", "test")[0]["canary"]
    set_up('[statement]\nuses = "Evaluation."')
    assert released() == "1.0.1"
    add(cli, "train.jsonl", "Something to learn from")
    assert released() == "1.1.0"
    ana = sitting("ana", "review")
    ana.go_to(rows("sentiment", "test")[0]["id"])
    ana.reject("broken")
    assert released() == "2.0.0"
    assert "- **2.0.0** sentiment, test: 1 removed." in texts("out")
    set_up('version = "3.1.4"')
    assert released() == "3.1.4"
    assert rows("sentiment", "train")[0]["canary"] == canary
    assert canary in texts("out")


def test_croissant_is_valid_and_reads_every_config_after_one_is_exported_again(cli, small):
    mlcroissant = pytest.importorskip("mlcroissant")
    cli("new-task", "wsc", "--lang", "eng")
    cli("import", "wsc", write_rows("dev.jsonl", rows_for(task("wsc").type, 4)), "--tag", "a b=c")
    set_up('licence = "MIT"\ndate = "2027-01-31"\nauthors = ["A"]\n[statement]\nbiases = "Few."')
    cli("export", "out")
    cli("export", "out", "--task", "sentiment")
    data = mlcroissant.Dataset(Path("out/croissant.json").resolve())
    assert not data.metadata.ctx.issues.warnings
    assert data.metadata.data_biases == ["Few."]
    assert data.metadata.data_annotation_protocol
    for config, split in (("sentiment", "test"), ("wsc", "validation"), ("wsc_wnli", "validation")):
        read = [row[f"{config}/{split}/label"] for row in data.records(f"{config}/{split}")]
        assert read == [row["label"] for row in rows(config, split)]


def test_the_card_says_which_statement_fields_are_empty(cli, small):
    set_up('[statement]\nspeakers = "Farmers."')
    assert "speakers" not in cli("export", "out").stdout
    filled, empty = texts("out").split("are empty:")
    assert "Farmers." in filled
    assert "- Who judged them" in empty
    assert "- Who wrote" not in empty


def test_people_are_named_only_if_they_agreed_and_never_to_reviewers(cli, small):
    for name in ("volha", "mark"):
        sitting(name, "review").comment("seen")
    cli("person", "volha", "--variety", "Hrodna", "--consent", "--credit", "Volha Piatrova")
    (task().folder / "guidelines.md").write_text("Ask Mark to mark it: help@uni.example.")
    add(cli, "dev.jsonl", "Another", "--credit", "Collected by Janka Kupala")
    set_up(
        'authors = ["Janka Kupala"]\nhomepage = "https://example.org/lab"\ncitation = "@misc{k}"'
    )
    cli("export", "out")
    assert "Contributors: Volha Piatrova." in texts("out")
    assert "Ask [withheld] to mark it" in texts("out")
    cli("export", "out", "--anonymous")
    for secret in ("volha", "piatrova", "janka", "kupala", "example.org", "uni.example", "{k}"):
        assert secret not in texts("out").lower()

    with Path("out/README.md").open("a") as card:
        card.write("\nThanks to our lab.\n")
    assert "new folder" in cli("export", "out", "--anonymous", fails=True).stderr


@pytest.mark.parametrize("kind", ["sib", "belebele"])
def test_withheld_labels_leave_no_trace(cli, kind, monkeypatch):
    def exported(folder, shift):
        Path(folder).mkdir()
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            cli("new-task", kind, "--lang", "eng")
            labels = task(kind).type.labels
            given = [row | {"label": labels[shift]} for row in rows_for(task(kind).type, 5)]
            cli("import", kind, write_rows("test.jsonl", given), "--tag", f"hint={shift}")
            cli("export", "out", "--withhold-test-labels", "--label-counts", "--record")
            cli("export", "out/harness", "--format", "lm-eval")  # withheld once, withheld still
            assert {row["label"] for row in rows(kind, "test")} == {-1}
            return files("out")

    assert exported("one", 0) == exported("other", 1)


def test_an_earlier_harness_config_does_not_keep_the_labels(cli, small):
    add(cli, "dev.jsonl", "An example")
    cli("export", "out", "--format", "lm-eval", "--shots", 1)
    Path("out/theirs.yaml").write_text("task: theirs")
    cli("export", "out", "--format", "lm-eval", "--withhold-test-labels")
    assert {Path(name).stem for name in files("out")} == {
        "benchbuild_items",
        "eng_sentiment",
        "theirs",
    }


def test_label_counts(cli):
    cli("new-task", "sentiment", "--lang", "eng")
    given = write_rows("test.jsonl", [{"text": "Fine", "ana": 1, "ben": 1}])
    cli("import", "sentiment", given, "--annotators", "ana,ben")
    cli("export", "out", "--label-counts")
    assert [(row["votes_0"], row["votes_1"]) for row in rows("sentiment", "test")] == [(0, 2)]


def test_a_licence_that_forbids_the_chosen_one_stops_the_export(cli, small):
    add(cli, "dev.jsonl", "Borrowed", "--licence", "CC BY-NC 4.0")
    set_up('licence = "CC-BY-4.0"')
    for form in ("hub", "lm-eval"):
        assert "commercial" in cli("export", "out", "--format", form, fails=True).stderr
    assert not Path("out").exists()
    set_up('licence = "CC-BY-NC-4.0"')
    cli("export", "out")


def test_guidelines_cannot_break_out_of_their_section(cli, small):
    (task().folder / "guidelines.md").write_text("```\n<!-- /benchbuild -->\n<script>")
    cli("export", "out")
    once = files("out")
    cli("export", "out")
    assert files("out") == once
    assert "````markdown\n```" in texts("out")


def test_the_card_knows_who_is_on_the_team(cli, small):
    cli("import", "sentiment", write_rows("new.jsonl", [{"text": "Not judged yet"}]))
    cli("share", "sentiment", "--among", "ulrike,e")
    cli("person", "zosia", "--consent", "--credit", "Zosia K.")
    cli("redact", "--item", cli.items("sentiment")[0]["id"], "--yes")
    add(cli, "train-e.jsonl", "From a file with a name")
    (task().folder / "guidelines.md").write_text("Redact addresses, or ask Ulrike.")
    cli("export", "out")
    card = texts("out")
    assert "Redact addresses, or ask [withheld]." in card
    assert "People who judged this task's items in this project: 0." in card
    assert "Contributors: Zosia K.\n" in card


def test_a_task_with_nothing_left_is_taken_out_of_the_release(cli, small):
    cli("new-task", "cola", "--lang", "eng")
    cli("import", "cola", write_rows("dev.jsonl", [{"text": "A secret", "label": 1}]))
    cli("export", "out", "--record")
    cli("redact", "--item", cli.items("cola")[0]["id"], "--yes")
    cli("export", "out", "--task", "sentiment")
    assert "data/cola/validation.parquet" not in files("out")
    for _ in range(2):
        assert "Version 2.0.0" in cli("export", "out", "--record").stdout
        assert set(files("out")) == {"README.md", "croissant.json", "data/sentiment/test.parquet"}
        assert texts("out").count("cola") == texts("out").count("cola, validation: 1 removed") == 1
