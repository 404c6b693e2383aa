import csv
import io
import random
import shutil
import subprocess
from itertools import product
from pathlib import Path

import lxml.html
import pytest
from samples import rows_for, sentiment, sitting, task, write_rows
from scipy.stats import binomtest

from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ledger import Ledger
from benchbuild.project.runs import Prediction, save_run
from benchbuild.reports.leaderboard import Mean
from benchbuild.reports.plots import Dot, pareto_front
from benchbuild.scoring.classification_metrics import score
from benchbuild.scoring.runs import finish_run, start_run
from benchbuild.scoring.significance import holm, paired_p
from benchbuild.workflows import human

HOSTILE = "=1+1 %_&#$ {\\x} [sic] [/b] </script><b> \x1b[31m Мова ħ 😀"


def store(baseline, wrong, name="sentiment", items=None, **known):
    """A run that misses the test items at these places."""
    benchmark = Benchmark(Ledger(task(name)))
    labels = benchmark.task.type.labels
    answers = [
        Prediction(record.id, labels[labels.index(record.label) - (place in wrong)], [])
        for place, record in enumerate(benchmark.splits["test"][:items])
    ]
    return finish_run(benchmark, start_run(benchmark, baseline, [], **known), answers)


def scores(cli):
    return {row["system"]: row for row in cli.json("report")["scores"]}


@pytest.fixture
def hundred(cli):
    sentiment(cli, 100, labelled=True, file="test.jsonl")


@pytest.fixture
def field(cli, hundred):
    cli("baseline", "majority", "sentiment")
    for depth, seed in product(("none", "embeddings", "6"), (1, 2)):
        wrong = range(10 * seed + 20 * (depth == "6"))
        known = {"settings": {"freeze": depth}, "details": {"parameters": 10**8}}
        store("finetune", wrong, model="us/encoder", seed=seed, **known)
    store("llm", range(45), model="them/chat-7B", settings={"shots": 0})
    store("llm", range(30), model=HOSTILE, settings={"shots": 0})
    store("human", range(2), items=40)


def test_the_paired_test_is_mcnemars_and_for_groups_an_enumeration():
    leads = [1] * 30 + [-1] * 14 + [0] * 50
    assert paired_p(leads, range(94)) == pytest.approx(binomtest(14, 44).pvalue)
    sums = [3, -1, 2 / 3, 2, 2, -1 / 3, 4, 1]
    swapped = [abs(sum(each)) for each in product(*((lead, -lead) for lead in sums))]
    expected = sum(each >= sum(sums) - 1e-9 for each in swapped) / len(swapped)
    halves = [lead / 2 for lead in sums for _ in "ab"]
    assert paired_p(halves, [n // 2 for n in range(16)]) == pytest.approx(expected)
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_intervals_by_group_cover_the_truth_where_those_by_item_do_not():
    draw, groups, covered = random.Random(0), [n // 8 for n in range(400)], [0, 0]
    for _ in range(100):
        said = [right for _ in range(50) for right in [int(draw.random() < 0.7)] * 8]
        for way, given in enumerate((groups, None)):
            low, high = score([1] * 400, said, 2, given).intervals["accuracy"]
            covered[way] += low <= 0.7 <= high
    assert covered[0] >= 88 > 65 > covered[1]


def test_a_stored_run_and_the_report_share_the_interval_by_group(cli):
    cli("new-task", "rte", "--lang", "eng")
    rows = [{"text": f"T{n // 10}", "hypothesis": f"H{n}", "label": n // 100} for n in range(200)]
    cli("import", "rte", write_rows("test.jsonl", rows))
    low, high = cli.json("baseline", "majority", "rte")["intervals"]["accuracy"]
    assert high - low == pytest.approx(0.44, abs=0.06)  # 0.14 by item
    row = scores(cli)["Majority"]
    assert (row["accuracy_low"], row["accuracy_high"]) == (low, high)


def test_seeds_ties_and_people(cli, field):
    rows = scores(cli)
    best = rows["encoder"]
    assert (best["accuracy"], best["accuracy_sd"]) == pytest.approx((0.85, 0.0707), abs=1e-4)
    assert [name for name, row in rows.items() if row["rank"] == 1 and row["tied"]] == [
        "encoder (embeddings frozen)",
        "encoder",
    ]
    assert (rows["Human"]["rank"], rows["chat-7B (0-shot)"]["parameters"]) == (None, 7 * 10**9)
    _, same_items = cli("report", "--format", "markdown").stdout.split("40 items that people")
    assert "| encoder | 62.5 ±17.7" in same_items
    assert "correction for all pairs of systems" in same_items
    assert "| -32.5 | <0.001 | below |" in same_items.replace("\\", "")
    tested = sorted(item["id"] for item in cli.items("sentiment"))
    assert cli.json("report")["missed"] == {"sentiment": tested[:10]}


def test_a_lead_that_only_looks_significant_among_many_is_a_tie(cli, hundred):
    store("llm", [], model="a")
    store("llm", range(6), model="b")  # p = 0.031
    assert scores(cli)["b"]["rank"] == 2
    store("llm", range(3), model="c")
    assert {(row["rank"], row["tied"]) for row in scores(cli).values()} == {(1, True)}


def test_stale_failed_and_shorter_runs_have_no_place(cli, hundred):
    store("llm", [], model="old")
    ana = sitting("ana", "review")
    ana.go_to(cli.items("sentiment")[0]["id"])
    ana.reject("broken")
    assert "stale" in cli("report", fails=True).stderr
    store("llm", [], model="m", items=5, settings={"limit": 5})
    run = store("llm", range(9), model="m")
    run.model, run.status = "diverged", "failed"
    save_run(task(), run, [])
    assert [(name, row["items"]) for name, row in scores(cli).items()] == [("m", 99)]


def test_a_score_by_tag_is_marked_if_it_is_on_a_part_of_the_items(cli):
    rows = [{"text": f"Day {n}", "label": n % 2, "domain": "ab"[n >= 20]} for n in range(40)]
    cli("new-task", "sentiment", "--lang", "eng")
    cli("import", "sentiment", write_rows("test.jsonl", rows))
    store("llm", [], model="whole")
    store("llm", [], model="sampled", items=25, settings={"limit": 25})
    page = cli("report", "--details", "--format=markdown").stdout
    table = page.partition("accuracy by domain")[2].partition("† marks")[0].split("\n")
    marked = {name: "†" in row for row in table for name in ("whole", "sampled") if name in row}
    assert marked == {"whole": False, "sampled": True}


def test_a_ranking_opens_with_the_metric_that_ranks(cli):
    rows = [{"sentence": f"Day {n} came.", "label": n % 2} for n in range(10)]
    cli("new-task", "cola", "--lang", "eng")
    cli("import", "cola", write_rows("test.jsonl", rows))
    store("llm", [0], name="cola", model="m")
    page = cli("report", "--details", "--format=markdown").stdout
    assert "| Rank | System | MCC | Accuracy | Macro-F1 |" in page


def test_the_mean_needs_every_task(cli, hundred):
    sentiment(cli, 10, labelled=True, name="other", file="test.jsonl")
    store("llm", [], model="one")
    store("llm", [], "other", model="another")
    assert "| Mean" not in cli("report", "--format=markdown").stdout
    for name in ("sentiment", "other"):
        store("llm", range(5), name, model="both")
    assert "| Mean" in cli("report", "--format=markdown").stdout
    [mean] = cli.json("report")["means"]
    assert (mean["system"], mean["value"]) == ("both", pytest.approx(0.725))


def test_a_single_mean_earns_no_place_at_the_top(cli, hundred):
    def order():
        page = cli("report", "--format=markdown").stdout
        return sorted(("weak", "fair", "strong"), key=lambda name: page.find(f"| {name}"))

    sentiment(cli, 10, labelled=True, name="other", file="test.jsonl")
    store("llm", [], model="strong")
    store("llm", range(20), model="fair")
    store("llm", range(60), model="weak")
    store("llm", range(6), "other", model="weak")
    assert order() == ["strong", "fair", "weak"]
    store("llm", range(2), "other", model="fair")
    assert order() == ["fair", "weak", "strong"]
    assert "Those without one come last" in cli("report", "--format=markdown").stdout


def test_out_of_domain_items_have_a_column_outside_the_mean(cli, hundred):
    rows = write_rows("test.jsonl", [{"text": f"Far {n}", "label": n % 2} for n in range(6)])
    cli("import", "sentiment", rows, "--tag", "distribution=out")
    store("llm", [], model="m")
    sizes = {row["task"]: row["items"] for row in cli.json("report")["scores"]}
    assert sizes == {"sentiment": 100, "sentiment (out of domain)": 6}
    assert "Mean" not in cli("report").stdout


def test_every_format_keeps_text_as_text(cli, field):
    shown = cli("report", "--details").stdout
    assert "[sic]" in shown
    assert "\x1b" not in shown
    cli("report", "-o", "report")
    page = lxml.html.parse("report/index.html")
    assert not page.xpath("//script | //b | //*[@src] | //link")
    labels = set(page.xpath("//svg/text/text() | //figure//li/text()"))
    assert {"human", "best encoder", "Pareto front", "emb."} <= labels
    cells = csv.reader(io.StringIO(Path("report/report.csv").read_text("utf-8")))
    assert not any(cell.startswith("=") for row in cells for cell in row)
    assert "<b>" not in Path("report/report.md").read_text("utf-8").split("```")[0]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex")
def test_the_latex_compiles(cli, field):
    cli("report", "--details", "-o", "report.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]


def test_a_page_for_hidden_labels_names_no_item(cli, field):
    item = cli.json("report")["missed"]["sentiment"][0]
    assert item in cli("report", "--format", "html").stdout
    Path("benchbuild.toml").write_text("withhold_test_labels = true")
    assert item not in cli("report", "--format", "html").stdout + cli("report", "--json").stdout


def test_the_pareto_front():
    places = [(1, 0.5), (2, 0.4), (2, 0.7), (3, 0.7), (4, 0.9)]
    front = pareto_front(Dot(x, Mean(y, y, y), "", 0) for x, y in places)
    assert [(dot.x, dot.score.value) for dot in front] == [(1, 0.5), (2, 0.7), (4, 0.9)]


def test_predictions_from_elsewhere_join_the_report(cli, hundred):
    rows = [{"id": item["id"], "prediction": item["label"]} for item in cli.items("sentiment")]
    rows[0]["prediction"] = ""
    cli(
        "score",
        "sentiment",
        write_rows("p.jsonl", rows),
        "--model",
        "theirs",
        "--parameters",
        "1.5B",
    )
    row = scores(cli)["theirs"]
    assert (row["accuracy"], row["parameters"]) == (0.99, 1_500_000_000)
    for changed, message in (
        (rows[1:], "lacks 1 of the 100"),
        ([*rows, {"id": "x", "prediction": "0"}], 'row 101: "x" is not the id'),
        ([*rows, rows[0] | {"prediction": "1"}], "another prediction"),
        ([rows[0] | {"prediction": "postive"}, *rows[1:]], "postive"),
    ):
        failed = cli("score", "sentiment", write_rows("bad.jsonl", changed), fails=True)
        assert message in failed.stderr


@pytest.mark.parametrize("first", [0, 1])
def test_options_may_be_numbered_as_exported_or_as_named(cli, first):
    cli("new-task", "belebele", "--lang", "eng")
    cli("import", "belebele", write_rows("test.jsonl", rows_for(task("belebele").type, 8)))
    items = cli.items("belebele")
    rows = [{"id": item["id"], "prediction": int(item["label"]) - 1 + first} for item in items]
    assert cli.json("score", "belebele", write_rows("p.jsonl", rows))["metrics"]["accuracy"] == 1


@pytest.mark.parametrize("numbers", [["1", "2", "3"], ["1.0", "3.0"], ["0", "4"]])
def test_score_asks_where_numbers_could_count_from_0_or_1(cli, numbers):
    cli("new-task", "belebele", "--lang", "eng")
    cli("import", "belebele", write_rows("test.jsonl", rows_for(task("belebele").type, 8)))
    items = cli.items("belebele")
    given = [numbers[n % len(numbers)] for n in range(len(items))]
    rows = [{"id": item["id"], "prediction": n} for item, n in zip(items, given, strict=True)]
    said = cli("score", "belebele", write_rows("p.jsonl", rows), fails=True).stderr
    for first, meanings in enumerate(["0=1,1=2,2=3,3=4", "1=1,2=2,3=3,4=4"]):
        assert meanings in said
        if "0" not in numbers:
            run = cli.json("score", "belebele", "p.jsonl", "--labels", meanings)
            pairs = zip(items, given, strict=True)
            right = sum(int(item["label"]) - 1 + first == float(n) for item, n in pairs)
            assert run["metrics"]["accuracy"] == right / 8


def test_the_answers_of_someone_who_declines_leave_the_report_and_the_card(cli, hundred):
    cli("baseline", "majority", "sentiment")
    cli("baseline", "human", "sentiment", "--people", "ana,ben", "--items", "20")
    for person, slip in (("ana", 0), ("ben", 1)):
        [trial] = human.trials([task()], person)
        labels = task().type.labels
        while record := trial.current:
            trial.label(labels[labels.index(record.label) - slip * (record.id in trial.waiting)])
    cli("baseline", "human", "sentiment")
    assert scores(cli)["Human"]["accuracy"] == 0.5
    assert "People who answered: 2." in cli("report").stdout

    cli("person", "ben", "--no-consent")
    assert "Human" not in scores(cli)
    assert "their consent" in cli("export", "out").stdout
    assert "Human" not in Path("out/README.md").read_text("utf-8")
    cli("baseline", "human", "sentiment")
    assert (scores(cli)["Human"]["accuracy"], scores(cli)["Human"]["items"]) == (1, 10)


def test_no_lead_has_no_minus(cli, hundred):
    store("llm", [0], model="a")
    store("llm", [1], model="b")
    assert "-0.0" not in cli("report", "--details").stdout
