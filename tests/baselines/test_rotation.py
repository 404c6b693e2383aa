"""`baseline llm --rotate`, and answers that lean on one label or position."""

import re
from pathlib import Path

import pytest
from llm_tasks import add_rows, predictions, prompts, sentiment_task
from releases import everything_in
from samples import rows_for, task
from stand_in_api import refused, said, serving
from sweeps import states, sweep

import benchbuild as bb

COUNTS = [2, 3, 4] * 8  # of each item's options


@pytest.fixture
def choice(cli):
    """The right option is the one that says so. It stands first in 13 of the 24 test items."""
    cli("new-task", "choice", "--lang", "eng")
    for split, counts in (("test", COUNTS), ("validation", [3, 4])):
        rows = []
        for n, count in enumerate(counts):
            right = 0 if n < 13 else count - 1
            options = [f"{'right' if k == right else 'wrong'} {split}{n}x{k}" for k in range(count)]
            row = {"question": f"Which of {split} {n}?", "label": str(right + 1)}
            rows.append(row | {f"choice{k}": text for k, text in enumerate(options, 1)})
        add_rows(cli, "choice", split, rows)


def knows(*numbers):
    """A model that knows these test items, and otherwise answers A."""

    def answer(body):
        letter, number = re.search(r"(\w)\. right test(\d+)", str(body["messages"])).groups()
        return said(letter if int(number) in numbers else "A")

    return answer


def test_only_what_holds_under_every_rotation_counts(cli, choice):
    with serving(knows(*range(6))) as server:
        command = ("baseline", "llm", "choice", *server.options)
        plain = cli.json(*command)
        assert cli.json(*command, "--rotate", "--dry-run")["requests"] == sum(COUNTS) - 24
        run = cli.json(*command, "--rotate")
        printed = " ".join(cli(*command, "--rotate").stdout.split())
    assert run["metrics"]["accuracy"] == plain["metrics"]["accuracy"] == pytest.approx(13 / 24)
    assert run["metrics"]["accuracy_rotated"] == 6 / 24
    assert run["signature"].replace("rotate:True|", "") == plain["signature"] != run["signature"]
    assert sorted(len(each["rotations"]) for each in predictions(run)) == sorted(COUNTS)
    lean = run["details"]["lean"]
    assert (lean["position"], lean["answers"], lean["gold"]) == (1, 60 / 72, 24 / 72)
    assert "Accuracy under every rotation: 0.250" in printed
    assert "lean on position 1: 83% of them give it, and 33% should" in printed


def test_a_model_that_is_right_does_not_lean_however_uneven_the_gold(cli, choice):
    with serving(knows(*range(24))) as server:
        for options in ((), ("--rotate",)):
            run = cli.json("baseline", "llm", "choice", *server.options, *options)
            assert "lean" not in run["details"]
    assert run["metrics"]["accuracy_rotated"] == 1


@pytest.mark.parametrize(("items", "leans"), [(4, False), (12, True)])
def test_a_lean_on_a_label_needs_enough_items(cli, items, leans):
    sentiment_task(cli, test=items)
    with serving(lambda body: said("1")) as server:
        run = cli.json("baseline", "llm", "sentiment", *server.options)
    lean = {"label": "positive", "position": None, "answers": 1, "gold": 0.5, "p": 2 / 2**6}
    assert run["details"].get("lean") == (pytest.approx(lean) if leans else None)


def test_a_stopped_run_goes_on_from_python_and_a_sweep_finds_it(cli, choice):
    right = knows(*range(24))
    with serving(lambda b: refused(401) if len(server.requests) > 30 else right(b)) as server:
        cli(
            "baseline", "llm", "choice", *server.options, "--rotate", "--concurrency", 1, fails=True
        )
        server.answer, url = right, server.options[-1]
        (run,) = bb.llm(task("choice"), "m", server=url, rotate=True)
        assert run.metrics["accuracy_rotated"] == 1 and run.details["reused"] >= 29
        grid = f'tasks = ["choice"]\n[llm]\nmodel = "m"\nserver = "{url}"\nrotate = [true, false]'
        assert sorted(states(sweep(cli, grid, "--plan"))) == ["planned", "skipped"]


@pytest.mark.parametrize("method", [(), ("--examples", "nearest", "--layout", "plain")])
def test_each_option_stands_once_in_each_place_and_examples_stay(cli, choice, method):
    lines = prompts(cli, "choice", "--rotate", "--shots", 1, *method)
    assert len(lines) == sum(COUNTS)
    for plain in prompts(cli, "choice", "--shots", 1, *method):
        own = [line for line in lines if line["id"] == plain["id"]]
        assert own[0] == plain | {"rotation": 0}
        starts, items = zip(*(line["prompt"].rsplit("Question", 1) for line in own), strict=True)
        placed = {line for item in items for line in item.split("\n")[1:-1]}
        assert len(set(starts)) == 1 and len(placed) == len(plain["choices"]) ** 2


@pytest.mark.parametrize("way", [(), ("--generate", "--max-tokens", 2)])
def test_a_local_model_gives_the_answers_of_a_task_rotated_by_hand(cli, tmp_path, way):
    from tiny_llms import save_tiny

    options = ("--model", save_tiny(tmp_path / "model"), *way)
    for name, shift in (("qa", 0), ("moved", 1)):
        cli("new-task", "qa", "--lang", "bel", "--name", name)
        rows = [
            row | {f"answer{(k + shift) % 4 + 1}": row[f"answer{k + 1}"] for k in range(4)}
            for row in rows_for(task("qa").type, 6)
        ]
        add_rows(cli, name, "test", rows)

    def by_question(name, run):
        questions = {item["id"]: item["question"] for item in cli.items(name)}
        return {questions[each["id"]]: each for each in predictions(run)}

    run = cli.json("baseline", "llm", "qa", *options, "--rotate")
    plain, moved = (
        by_question(name, cli.json("baseline", "llm", name, *options)) for name in ("qa", "moved")
    )
    assert run["items"] == 6
    for question, ours in by_question("qa", run).items():
        assert ours["scores"] == plain[question]["scores"]
        assert ours["rotations"][:2] == [each[question]["prediction"] for each in (plain, moved)]


def test_it_is_refused_where_the_order_cannot_matter(cli, choice):
    for name in ("sentiment", "minimal-pairs"):
        cli("new-task", name, "--lang", "eng")
        assert "no options" in cli("prompts", "choice", name, "--rotate", fails=True).output
    result = cli("prompts", "choice", "--rotate", "--prompt", "text", fails=True)
    assert "does not list the options" in " ".join(result.output.split())
    assert not list(Path("datasets").glob("*/*/runs/*"))


def test_a_rotated_run_and_the_plain_one_are_one_system(cli, choice):
    with serving(knows(*range(6))) as server:
        for options in (("--rotate",), ()):
            cli("baseline", "llm", "choice", *server.options, *options)
    [row] = cli.json("report")["scores"]
    assert row["system"] == "m (0-shot)" and "rotate:True" in str(row)


def test_the_report_says_that_a_run_took_only_a_sample(cli, choice):
    with serving(knows(*range(6))) as server:
        cli("baseline", "llm", "choice", *server.options, "--rotate", "--limit", "7")
    report = cli("report", "--details", "--format", "markdown").stdout
    assert "Scored on a sample of 7 items." in report
    assert re.search(r"Under every rotation \| Items \|\n.*\n.* \| 7 \|\n", report)


def test_a_rotated_sample_is_reported_beside_a_whole_plain_run(cli, choice):
    with serving(knows(*range(6))) as server:
        cli("baseline", "llm", "choice", *server.options)
        cli("baseline", "llm", "choice", *server.options, "--rotate", "--limit", "7")
    assert [row["items"] for row in cli.json("report")["scores"]] == [24]
    report = cli("report", "--format", "markdown").stdout
    assert re.search(r"Under every rotation \| Items \|\n.*\n.* \| 7 \|\n", report)
    assert "limit:7|rotate:True" in report


def test_the_report_shows_a_lean_only_while_the_answers_are_given(cli, choice):
    def published(*options):
        cli("export", "out", *options)
        cli("report", "-o", "out/report", "--details")
        return everything_in("out")

    with serving(knows(*range(6))) as server:
        cli("baseline", "llm", "choice", *server.options, "--rotate")
    given, withheld = published(), published("--withhold-test-labels")
    assert "| position 1 | 83.3 | 33.3 |" in given
    assert "position 1" not in withheld and "83.3" not in withheld
    assert re.search(r"m \S+shot\S+ \| 54\.2 .* \| 25\.0 ", withheld)


def test_a_model_that_writes_is_not_asked_about_options_that_it_cannot_see(cli, choice):
    with serving(lambda _: said("A")) as server:
        result = cli("baseline", "llm", "choice", "--prompt", "text", *server.options, fails=True)
    assert "shows no options" in " ".join(result.output.split())
    assert not server.requests
