"""A release holds exactly what the project holds now."""

import json
import re
import shutil
from pathlib import Path

import pytest
from releases import (
    FORMAT_1,
    configs,
    erase_one,
    everything_in,
    files,
    open_format_1,
    rows,
    task_of,
)
from samples import configure, load, rows_for, sitting, task, write_rows

from benchbuild.core.local_paths import without_folders

LAYOUTS = pytest.mark.parametrize("layout", ["hub", "lm-eval"])


@LAYOUTS
@pytest.mark.parametrize("only", [[], ["--task", "kept"]])
@pytest.mark.parametrize("fate", ["deleted", "renamed", "erased", "refused", "withheld"])
def test_nothing_stale_stays_and_other_peoples_files_do(cli, layout, only, fate):
    task_of(cli, "eng/kept")
    task_of(cli, "eng/old")
    cli(
        "import",
        "old",
        write_rows("test.jsonl", [{"text": "Judged", "ana": 1, "ben": 1}]),
        "--annotators",
        "ana,ben",
    )
    export = ["export", "out", "--format", layout]
    cli(*export)
    theirs = {"data/mine/test.parquet": b"theirs", "mine.yaml": b"task: mine"}
    Path("out/data/mine").mkdir(parents=True)
    for path, content in theirs.items():
        Path("out", path).write_bytes(content)
    gone = ""
    match fate:
        case "deleted":
            shutil.rmtree("datasets/eng/old")
        case "renamed":
            Path("datasets/eng/old").rename("datasets/eng/new")
        case "erased":
            gone = erase_one(cli, "old")
        case "refused":
            cli("person", "ana", "--no-consent")
            gone = "Judged"
        case "withheld":
            export.append("--withhold-test-labels")
    cli(*export, *only)
    now = files("out")
    assert theirs.items() <= now.items()
    if fate == "withheld":
        data = (p for p in now.keys() - theirs.keys() if p.endswith((".parquet", ".jsonl")))
        assert {row["label"] for path in data for row in rows(f"out/{path}")} == {-1}
    elif gone:
        assert gone not in everything_in("out")
    else:
        assert not re.search(r"[/_]old[/.]", " ".join(now) + now.get("README.md", b"").decode())
    if not only:
        cli("export", "fresh", "--format", layout)
        assert files("fresh") | theirs == now


@LAYOUTS
def test_the_last_item_can_be_taken_out(cli, layout):
    task_of(cli, count=1)
    cli("export", "out", "--format", layout)
    gone = erase_one(cli, "sentiment")
    cli("export", "out", "--format", layout)
    assert gone not in everything_in("out")
    cli("export", "new", "--format", layout, fails=True)


def test_a_task_that_is_not_named_keeps_its_items_and_gets_no_new_ones(cli):
    task_of(cli, "eng/one")
    task_of(cli, "eng/two")
    cli("export", "out", "--label-counts")
    before = files("out/data/two")
    cli("import", "two", write_rows("more-test.jsonl", [{"text": "Not yet", "label": 1}]))
    cli("export", "out", "--task", "one")
    assert files("out/data/two") == before


@pytest.mark.parametrize("folder", ["one", "renamed"])
def test_a_variant_does_not_keep_what_its_original_lost(cli, folder):
    task_of(cli, "eng/one")
    Path("rules.csv").write_text("from,to\nsays,sez\n")
    cli("variant", "one", "respelt", "--table", "rules.csv")
    cli("export", "out")
    ana = sitting("ana", "review", "one")
    ana.go_to(cli.items("one")[0]["id"])
    ana.reject("private")
    Path("datasets/eng/one").rename(f"datasets/eng/{folder}")
    assert "Derive it again" in cli("export", "out", fails=True).stderr
    cli("export", "out", "--task", folder)
    assert len(rows("out/data/respelt/test.parquet")) == 3


def test_files_go_even_if_their_card_was_deleted(cli):
    task_of(cli, "eng/one")
    task_of(cli, "eng/two")
    cli("export", "out")
    Path("out/README.md").unlink()
    shutil.rmtree("datasets/eng/two")
    cli("export", "out")
    assert configs() == ["one"]


@pytest.mark.parametrize(("options", "folder"), [(["--record"], "new"), ([], "out")])
def test_a_released_config_keeps_its_name(cli, options, folder):
    task_of(cli, "sco/sentiment")
    cli("export", "out", *options)
    task_of(cli, "eng/sentiment")
    cli("export", folder, *options)
    assert configs(folder) == ["eng_sentiment", "sentiment"]
    assert load(folder, "sentiment")["test"][0]["sentence"].startswith("sco/")
    shutil.rmtree("datasets/sco")
    cli("export", folder, *options)
    assert configs(folder) == ["eng_sentiment"]


@pytest.mark.parametrize("known_from", ["record", "folder"])
def test_a_config_of_format_1_keeps_its_name(cli, known_from):
    open_format_1()
    if known_from == "folder":
        shutil.rmtree("releases")
        shutil.copytree(FORMAT_1 / "exported", "out")
    task_of(cli, "deu/qa")
    cli("export", "out")
    assert configs() == sorted([*configs(FORMAT_1 / "exported"), "deu_qa"])


def test_the_order_of_labels_is_a_major_version(cli):
    task_of(cli)
    cli("export", "out", "--record")
    configure("sentiment", '"negative", "positive"', '"positive", "negative"')
    assert "Version 2.0.0" in cli("export", "new", "--record").stdout
    exported = rows("out/data/sentiment/test.parquet")
    answers = write_rows("a.jsonl", ({"id": r["id"], "prediction": r["label"]} for r in exported))
    assert "--labels 0=positive,1=negative" in cli("score", "sentiment", answers, fails=True).stderr
    run = cli.json("score", "sentiment", answers, "--labels", "0=negative,1=positive")
    assert run["metrics"]["accuracy"] == 1


def test_also_after_a_release_of_format_1(cli):
    open_format_1()
    shutil.copytree(FORMAT_1 / "exported", "out")
    configure("eng/sentiment", '"negative", "positive"', '"positive", "negative"')
    assert "the labels are now positive, negative" in cli("export", "out").stdout


@pytest.mark.parametrize(
    "model",
    [
        "/home/zofia/best",
        r"C:\Users\zofia\best",
        "../zofia/best/",
        "zofia/best",
        "runs of zofia/final/best",
        "zofia's runs/best",
        "zofia-runs/best",
        "",
    ],
)
def test_no_file_or_path_is_named(cli, model):
    task_of(cli, count=30, file="Interview with Zofia test.jsonl")
    Path("zofia/best").mkdir(parents=True)
    long = "One more sentence that is long enough to be searched for."
    cli("import", "sentiment", write_rows("dev.jsonl", [{"text": long, "label": 1}]))
    answers = ({"id": item["id"], "prediction": 0} for item in cli.items("sentiment"))
    cli("score", "sentiment", write_rows("Zofia.jsonl", answers), "--model", model)
    cli("score", "sentiment", "Zofia.jsonl", "--model", "/elsewhere/best")
    Path("zofia.txt").write_text(long)
    cli(
        "check", "sentiment", "--corpus", "zofia.txt", "--waive", "contamination", "--reason", "So."
    )
    cli("export", "out")
    cli("report", "-o", "out/report")
    published = everything_in("out") + cli("report", "--json").stdout
    assert "zofia" not in published.lower()
    assert "A corpus holds" in published
    assert len({row["system"] for row in cli.json("report")["scores"]}) == 2


@pytest.mark.parametrize("name", ["org/model-7b", "GPT-4 w/ examples", "NLLB (en/de)", "a/b:8b"])
def test_a_name_that_is_no_path_stays_whole(name):
    assert without_folders(name) == name


def test_nor_the_path_of_a_model_that_doubts_a_label(cli):
    moods = [{"text": f"A {('bad', 'good')[n % 2]} {n}.", "label": n % 2} for n in range(1, 60)]
    cli("new-task", "sentiment", "--lang", "eng")
    cli("import", "sentiment", write_rows("test.jsonl", [*moods, {"text": "A bad 0.", "label": 1}]))
    answers = (
        {"id": item["id"], "prediction": int("good" in item["sentence"])}
        for item in cli.items("sentiment")
    )
    cli("score", "sentiment", write_rows("given.jsonl", answers), "--model", "/home/zofia/best")
    cli("check", "sentiment", "--waive", "wrong-label", "--reason", "So.")
    cli("export", "out")
    cli("report", "--methods", "-o", "out/paper")
    assert "doubt the labels" in everything_in("out")
    assert "zofia" not in everything_in("out")


def test_a_card_does_not_name_the_teams_server(cli, monkeypatch):
    from stand_in_api import said, serving

    monkeypatch.setattr("benchbuild.reports.local_names.PUBLIC_HOSTS", ())
    task_of(cli)
    with serving(lambda _: said("1")) as server:
        cli("baseline", "llm", "sentiment", *server.options)
    cli("export", "out", "--anonymous")
    assert "|server:[withheld]|" in everything_in("out")
    cli("export", "named")
    cli("report", "-o", "named/report")
    assert "|server:host-" in everything_in("named")
    published = everything_in("out") + everything_in("named") + cli("report", "--methods").stdout
    assert "127.0.0.1" not in published


def test_nor_the_path_or_the_server_of_a_judge(cli, monkeypatch):
    """llama.cpp's models go by the paths of their files."""
    from stand_in_api import said, serving

    from benchbuild.reports.local_names import signature

    monkeypatch.setattr("benchbuild.reports.local_names.PUBLIC_HOSTS", ())
    task_of(cli)
    with serving(lambda _: said("Hm.")) as server:
        for path in ("/home/zofia/a/j.gguf", "/home/zofia/b/j.gguf"):
            judge = ("--judge", path, "--judge-server", server.options[-1])
            cli("baseline", "llm", "sentiment", *server.options, *judge)
    assert len({row["system"] for row in cli.json("report")["scores"]}) == 2
    cli("export", "out")
    cli("report", "-o", "out/report")
    published = everything_in("out") + cli("report", "--methods").stdout
    assert "|judge:j.gguf@host-" in published
    assert "zofia" not in published and "127.0.0.1" not in published
    shown = signature("server:ours|judge:j@ours", secret=False)
    assert signature(shown, secret=False) == shown  # or a published card would seem to name it
    assert signature("judge:a/b@12fd25f7", secret=False) == "judge:a/b@12fd25f7"


def test_nor_those_of_rated_models_and_their_judges(cli):
    """Each still has a name of its own."""
    from chats import chat, rate_all, reply
    from stand_in_api import said, serving

    chat(cli, 2)
    for model in ("/home/zofia/a/m.gguf", "/home/zofia/b/m.gguf", "zofia/m.gguf"):
        reply(model, "Good", server="gpu1.zofia.example")
    reply("zofia/m.gguf", "Fair", server="gpu2.zofia.example")
    rate_all("ben")
    with serving(lambda _: said("Answer: 3")) as server:
        for path, limit in (("zofia/j.gguf", 50), ("zofia/j.gguf", 99), ("/zofia/b/j.gguf", 99)):
            cli("judge", "chat", "--model", path, *server.options[2:], "--max-tokens", limit)
    rows = [row for row in cli.json("report")["ratings"] if row["measure"] == "helpfulness"]
    assert len({(row["system"], row["rated_by"]) for row in rows}) == len(rows) == 6 * 4
    cli("export", "out")
    cli("report", "--details", "-o", "out/report")
    assert "zofia" not in everything_in("out") + cli("report", "--methods").stdout


def test_nor_the_path_of_a_model_that_wrote_items(cli):
    """Format 1 stored the whole path in the items."""
    cli("new-task", "cola", "--lang", "eng")
    path = "/home/zofia/my models/best"
    sheet = write_rows("test.jsonl", [{"sentence": "The dog bark.", "label": 0}])
    cli("import", "cola", sheet, "--credit", f"Model-written by {path}", "--tag", f"model={path}")
    Path("run.json").write_text(json.dumps({"model": path}))
    output = [{"id": "a", "output": ["The dogs was barking all night."]}]
    cli("build", "cola", write_rows("run.predictions.jsonl", output), "--set", "identify=false")
    assert {item["tags"]["model"] for item in cli.items("cola")} == {path, "best"}
    cli("baseline", "majority", "cola")
    cli("export", "out")
    cli("report", "-o", "out/report")
    assert "Model-written by best" in everything_in("out")
    assert "zofia" not in everything_in("out")


def test_nor_the_files_of_a_baseline(cli):
    from benchbuild.reports.local_names import signature

    stored = "model:a/b|word_list:zofia.tsv|parallel:zofia|translator:file zofia.txt"
    shown = signature(f"{stored}|train_on:eng/rte+zofia.csv@12345678", secret=False)
    assert "zofia" not in shown
    assert "model:a/b" in shown
    assert "eng/rte+" in shown


def is_gated(cli, name):
    cli("export", name, "--task", name)
    return "extra_gated_prompt" in Path(name, "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("kind", "key", "values"),
    [
        ("sib", "index_id", [1523, 1644, 5, 76, 33]),
        ("belebele", "link", [f"https://en.wikinews.org/wiki/{n}" for n in range(5)]),
    ],
)
def test_flores_is_known_by_its_content_and_not_by_the_type(cli, kind, key, values):
    cli("new-task", kind, "--lang", "eng")
    own = list(rows_for(task(kind).type, 5))
    cli("import", kind, write_rows("test.jsonl", own))
    assert not is_gated(cli, kind)

    cli("new-task", kind, "--lang", "eng", "--name", "theirs")
    field = task(kind).type.texts[0].name
    texts = [f"A sentence of the published set, number {n}." for n in range(5)]
    given = (row | {key: v, field: t} for row, v, t in zip(own, values, texts, strict=True))
    cli("import", "theirs", write_rows("test.jsonl", given))
    assert is_gated(cli, "theirs")

    task_of(cli)
    assert not is_gated(cli, "sentiment")
    cli("import", "sentiment", write_rows("dev.jsonl", [{"text": texts[0].upper(), "label": 1}]))
    assert is_gated(cli, "sentiment")


@pytest.mark.parametrize("kinds", [(["--kind", "llm"], []), ([], ["--kind", "llm"])])
def test_a_model_has_one_row_though_its_kind_is_given_once(cli, kinds):
    for name, kind in zip(("eng/one", "eng/two"), kinds, strict=True):
        task_of(cli, name)
        answers = ({"id": item["id"], "prediction": item["label"]} for item in cli.items(name))
        cli("score", name, write_rows("answers.jsonl", answers), "--model", "m", *kind)
    cli("score", "two", "answers.jsonl", "--model", "m")
    report = cli.json("report")
    assert [row["kind"] for row in report["scores"]] == ["llm", "llm"]
    assert [mean["system"] for mean in report["means"]] == ["m"]


def test_a_renamed_task_keeps_the_language_in_front_of_its_config(cli):
    task_of(cli, "eng/sentiment")
    task_of(cli, "sco/sentiment")
    cli("export", "out", "--record")
    Path("datasets/sco/sentiment").rename("datasets/sco/mood")
    for folder, options in (("out", []), ("new", ["--record"]), ("later", [])):
        cli("export", folder, *options)
        assert configs(folder) == ["eng_sentiment", "sco_mood"]


def test_erased_items_are_not_counted_as_left_out(cli):
    task_of(cli, "eng/sentiment")
    erase_one(cli, "sentiment")
    assert "left out" not in cli("export", "out").output
