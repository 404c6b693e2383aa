from pathlib import Path

import yaml
from samples import load, sentiment, sitting, write_rows


def card():
    return Path("out/README.md").read_text("utf-8")


def test_yes_no_and_norwegian_stay_strings(cli):
    cli("new-task", "sentiment", "--lang", "no", "--labels", "yes,no")
    cli("import", "no/sentiment", write_rows("test.jsonl", [{"text": "Ja", "label": "No"}]))
    cli("export", "out")
    assert yaml.safe_load(card().split("---")[1])["language"] == ["no"]
    loaded = load("out", "sentiment")["test"]
    assert (loaded.features["label"].names, loaded[0]["label"]) == (["yes", "no"], 1)


def test_names_comments_and_paths_stay_in_the_project(cli, tmp_path):
    import pyarrow.parquet

    cli("new-task", "sentiment", "--lang", "eng")
    row = {"text": "Fine", "label": 1, "annotator": "Zdzislau", "comment": "secret remark"}
    cli("import", "sentiment", write_rows(tmp_path / "volha-test.jsonl", [row]))
    volha = sitting("Volha", "review")
    volha.comment("secret remark")
    volha.label("positive")
    cli("export", "out")
    rows = pyarrow.parquet.read_table("out/data/sentiment/test.parquet").to_pylist()
    assert [row["sentence"] for row in rows] == ["Fine"]
    for private in ("volha", "zdzislau", "secret", tmp_path.name):
        assert private not in f"{card()} {rows}".lower()


def test_users_text_is_text_in_the_card(cli):
    cli("new-task", "sentiment", "--lang", "eng")
    rows = write_rows("test.jsonl", [{"text": "A", "label": 1}])
    cli("import", "sentiment", rows, "--credit", "<script> | {{ 7*7 }} [x](y)")
    cli("export", "out")
    assert r"| \<script\> \| {{ 7\*7 }} \[x\](y) |" in card()


def test_one_name_in_two_languages(cli):
    for lang in ("eng", "deu"):
        sentiment(cli, 4, labelled=True, lang=lang, file="test.jsonl")
    cli("export", "out")
    assert len(load("out", "deu_sentiment")["test"]) == 4


def test_load_dataset_gives_the_latest_export_and_not_its_cached_one(cli):
    cli("new-task", "sentiment", "--lang", "deu")
    for label, number in (("negative", 0), ("positive", 1)):
        file = write_rows("test.jsonl", [{"sentence": "Ein guter Film.", "label": label}])
        cli("import", "sentiment", file)
        cli("export", "out")
        assert list(load("out", "sentiment")["test"]["label"]) == [number]


def test_a_split_that_is_gone_leaves_no_file(cli):
    sentiment(cli, 1, labelled=True, file="dev.jsonl")
    cli("import", "sentiment", write_rows("test.jsonl", [{"text": "B", "label": 1}]))
    cli("export", "out")
    ana = sitting("ana", "review")
    ana.go_to(next(i["id"] for i in cli.items("sentiment") if i["split"] == "validation"))
    ana.reject("private")
    cli("export", "out")
    assert [path.name for path in Path("out").rglob("*.parquet")] == ["test.parquet"]


def test_someone_elses_readme_is_never_overwritten(cli):
    sentiment(cli, 4, labelled=True, file="test.jsonl")
    Path("README.md").write_text("Our notes")
    cli("export", ".", fails=True)
    assert Path("README.md").read_text() == "Our notes"
