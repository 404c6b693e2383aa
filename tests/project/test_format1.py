"""A project that the first release wrote opens whole. Mend the code, never tests/format1."""

import json
import shutil
from pathlib import Path

import pytest
from samples import load, sitting

from benchbuild.project.folders import Project
from benchbuild.project.journal import read_journal
from benchbuild.project.runs import load_predictions, load_runs

KEPT = Path(__file__).parents[1] / "format1"
EXPECTED = json.loads((KEPT / "expected.json").read_bytes())
EVENTS = "Add Edit Judgement Place Tag Comment Skip Written Assign Packed Returned Undo"
ROLES = "blind review writer builder reference accept suggestion check baseline"


@pytest.fixture(params=[b"\n", b"\r\n"], ids=["as written", "as git gives it on Windows"])
def project(cli, request):
    shutil.copytree(KEPT / "project", ".", dirs_exist_ok=True)
    for path in filter(Path.is_file, Path().rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", request.param))
    return Project.find()


def as_far_as(known, found):
    """What was found, less the keys that later releases have added."""
    if isinstance(known, dict) and isinstance(found, dict):
        return {key: as_far_as(known[key], found[key]) for key in known if key in found}
    if isinstance(known, list) and isinstance(found, list) and len(known) == len(found):
        return list(map(as_far_as, known, found))
    return pytest.approx(found) if isinstance(found, float) else found


def assert_state(cli, expected):
    assert [status["task"] for status in cli.json("status")] == list(expected)
    for name, known in expected.items():
        status = {key: value for key, value in known["status"].items() if key != "next"}
        assert as_far_as(status, cli.json("status", name)) == status
        assert as_far_as(known["items"], cli.items(name)) == known["items"]


def test_items_gold_judgements_agreement_and_runs(cli, project):
    assert_state(cli, EXPECTED["opened"])
    events = [event for task in project.tasks() for event in read_journal(task.journal)[0]]
    assert {type(event).__name__ for event in events} == set(EVENTS.split())
    assert {getattr(event, "role", "blind") for event in events} == set(ROLES.split())
    assert {run["state"] for run in cli.json("status", "sentiment")["runs"]} == {"finished"}
    for run in load_runs(project.task("sentiment")):
        assert len(load_predictions(run)) == run.items > 0
    assert "Judge A" in cli("person", "judge-a").stdout


def test_its_outstanding_packs_merge(cli, project):
    for _ in range(2):
        cli("merge", KEPT / "returned.json", KEPT / "returned.xlsx")
        assert_state(cli, EXPECTED["merged"])
    assert EXPECTED["merged"] != EXPECTED["opened"]


def test_its_runs_are_reported(cli, project):
    cli("report", "--details", "-o", "report")
    for path in ("report/report.md", "report/index.html"):
        report = Path(path).read_text("utf-8").lower()
        named = ("majority", "linear", "human", "tiny-encoder", "tiny-llm", "placeholder")
        assert [name for name in named if name not in report] == []


def test_it_exports_the_same_rows_as_no_new_data(cli, project):
    said = cli("export", "out").stdout
    assert "Version 1.0." in said  # a new release may word the card anew
    for path, rows in EXPECTED["exported"].items():
        loaded = load("out", Path(path).parent.name)[Path(path).stem]
        assert loaded.to_list() == rows
    card = Path("out/README.md").read_text("utf-8")
    assert "This is only a sample." in card
    assert "Judge A" in card


def test_work_goes_on_in_it(cli, project):
    before = {path: path.read_bytes() for path in Path().glob("datasets/*/*/journal/*")}
    conflict = next(item for item in cli.items("sentiment") if item["state"] == "conflict")
    reviewer = sitting("judge-c", "review", items=[conflict["id"]])
    reviewer.settle_text({"sentence": "One copy."})
    reviewer.label("positive")
    assert "conflict" not in cli.json("status", "sentiment")["states"]
    Path("rules.csv").write_text("from,to\nthe,ðe\n", "utf-8")
    cli("variant", "idiom", "respelt", "--table", "rules.csv")
    assert len(list(Path("datasets/eng/respelt/journal").iterdir())) == 1
    assert {path: path.read_bytes() for path in before} == before
