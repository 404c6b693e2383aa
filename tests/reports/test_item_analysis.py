import csv
import io
from pathlib import Path

import lxml.html
import numpy as np
import pytest
from browser import opened
from chats import chat, rate_all
from samples import sentiment, sitting, task

from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ledger import Ledger
from benchbuild.project.runs import Prediction
from benchbuild.scoring.runs import finish_run, start_run
from benchbuild.stats.discrimination import reversed_items

PLANTED = 8


def store(model, wrong=(), baseline="llm", unread=(), **known):
    benchmark = Benchmark(Ledger(task()))
    labels = benchmark.task.type.labels
    answers = [
        Prediction(r.id, None if n in unread else labels[labels.index(r.label) - (n in wrong)], [])
        for n, r in enumerate(benchmark.splits["test"])
    ]
    finish_run(benchmark, start_run(benchmark, baseline, [], model=model, **known), answers)


@pytest.fixture
def ids(cli):
    sentiment(cli, 120, labelled=True, file="test.jsonl")
    return [record.id for record in Benchmark(Ledger(task())).splits["test"]]


@pytest.fixture
def planted(ids):
    """Four good models miss the first items. Two weak ones get them right, and miss many others."""
    for n in range(4):
        store(f"good{n}-7B", {*range(PLANTED), 20 + n})
    store("weak-1B", range(30, 80))
    store("weaker", range(55, 110), "elsewhere")
    return ids[:PLANTED]


def found(cli):
    return [id for f in cli.json("check", "--only", "discrimination") for id in f["items"]]


@pytest.mark.parametrize("labels", [2, 4])
def test_chance_and_a_constant_model_list_no_item(labels):
    rng = np.random.default_rng(0)
    gold = rng.integers(labels, size=400)
    knows = np.linspace(0.9, 0.1, 7)[:, None] > rng.random(400) + rng.normal(0, 0.2, (7, 400))
    answers = np.where(knows, gold, rng.integers(labels, size=knows.shape))
    answers = np.vstack([answers, np.zeros(400, int)])
    right = answers == gold
    assert np.sum(right[:4].sum(axis=0) < right[4:].sum(axis=0)) > 10
    assert reversed_items(answers, gold, np.ones((400, labels), bool)) == []


def test_report_and_check_list_the_same_items(cli, planted):
    store(None, baseline="human")
    [analysis] = cli.json("report")["item_analysis"]
    assert sorted(analysis["reversed_ids"]) == sorted(found(cli)) == sorted(planted)
    assert (analysis["models"], analysis["all_right"]) == (6, 120 - PLANTED - 4 - 80)
    assert analysis["best_and_people"] == "people ahead"
    store("perfect")
    assert cli.json("report")["item_analysis"][0]["best_and_people"] == "not separated"


def test_people_are_ahead_only_if_they_beat_every_system_that_ties_for_best(cli, ids):
    def verdict():
        return cli.json("report")["item_analysis"][0]["best_and_people"]

    store(None, range(6), baseline="human")
    store("first", range(19))
    for n in range(4):
        store(f"weak{n}", range(70 + n))
    assert verdict() == "people ahead"
    store("second", range(100, 120))
    assert verdict() == "not separated"


def test_the_finding_outlasts_the_first_correction(cli, planted):
    ana = sitting("ana", "review")
    ana.go_to(planted[0])
    ana.reject("broken")
    assert sorted(found(cli)) == sorted(planted[1:])


def test_seeds_and_prompts_are_not_models(cli, ids):
    for n in range(4):
        store("us/good", range(PLANTED), seed=n)
        store("good", range(PLANTED), settings={"shots": n})
    store("weak", range(30, 80))
    assert cli.json("report")["item_analysis"] == found(cli) == []


def test_withheld_answers_stay_out_of_every_format(cli, planted):
    assert planted[0] in cli("report", "--format", "html").stdout
    Path("benchbuild.toml").write_text("withhold_test_labels = true")
    shown = cli("report", "--details", "--json", "-o", "report").stdout
    shown += "".join(path.read_text("utf-8") for path in Path("report").iterdir())
    assert "Item analysis" in shown
    assert not any(text in shown for text in [*planted, "confusions"])


def test_rows_say_how_they_were_run_and_the_csv_has_the_figures(cli, planted):
    store("mumbler", unread=range(63), settings={"shots": 5}, metrics={"accuracy_rotated": 0.25})
    cli("report", "-o", "report")
    page = lxml.html.parse("report/index.html")
    rows = {th[0].text_content(): th for th in page.xpath("(//table)[1]/tbody//th")}
    assert list(rows)[-3:] == ["weak-1B", "weaker", "mumbler (5-shot)"]
    assert "sent in" in rows["weaker"].text_content()
    assert "52% unreadable" in rows["mumbler (5-shot)"].text_content()
    [described] = page.xpath("//*[@id=$id]", id=rows["mumbler (5-shot)"][0].get("href")[1:])
    assert "5 examples in the prompt" in described.text_content()
    assert "every rotation of the options: 25.0%" in described.text_content()
    assert "size is not known: weaker; mumbler" in page.xpath("string(//figure)")
    paired = page.xpath("//details[contains(summary, 'paired tests')]")[0]
    for mark, sign in (("best", "+"), ("worse", "-")):
        assert {text[0] for text in paired.xpath(f".//td[@class='{mark}']/bdi/text()")} == {sign}
    scores, table = (
        list(csv.DictReader(io.StringIO(Path("report", name).read_text("utf-8"))))
        for name in ("report.csv", "figures.csv")
    )
    assert [row["mean"] for row in scores] == [row["accuracy"] for row in scores]
    assert len(scores) == 7
    assert cli("report", "--format", "figures").stdout.startswith("table,")
    cli("report", "-o", "one.csv")
    assert Path("one.csv").read_text("utf-8").startswith("task,")
    leads = [float(row["value"]) for row in table if row["table"] == "sentiment: paired tests"]
    assert (len(leads), max(leads)) == (42, pytest.approx(54 / 120))


def test_the_page_can_be_read_on_a_phone(cli, planted):
    chat(cli)
    rate_all("ana")
    cli("report", "-o", "report")
    with opened("report/index.html", width=360) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.get_by_role("cell", name="5.00").first.bounding_box()["x"] < 250
        page.evaluate("document.querySelectorAll('.scroll').forEach(e => e.scrollLeft = 999)")
        lefts = "cells => cells.map(cell => cell.getBoundingClientRect().left)"
        assert min(page.locator("tbody th:visible").evaluate_all(lefts)) >= 0
        assert page.locator("svg text").first.bounding_box()["height"] >= 12
        dots = [dot.bounding_box() for dot in page.locator("circle").all()]
    centres = np.array([complex(dot["x"], dot["y"]) for dot in dots])
    assert np.sum(abs(centres[:, None] - centres) < dots[0]["width"]) == len(dots) == 5
