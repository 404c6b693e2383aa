"""A project of every task type that commit d28f362 wrote opens whole.

Fix the code, never tests/format1_all_types. Its write.py says who did what.
"""

import copy
import json
import shutil
from pathlib import Path

import pytest
import stored_projects
from project.test_format1 import as_far_as, assert_state
from samples import task

from benchbuild.curate.ledger import Ledger
from benchbuild.project.folders import Project

KEPT = Path(__file__).parents[1] / "format1_all_types"
EXPECTED = json.loads((KEPT / "expected.json").read_bytes())
OPENED, MERGED = EXPECTED["opened"], EXPECTED["merged"]
# That release used these three although someone had declined the licence. The first two are what
# judge-d had rejected or edited. Of the third, the language was added after judge-e's refusal.
NO_LONGER_GOLD = {
    "eng/sentiment": ["0cf67a3649d98e4d", "f1810e7b62efad33"],
    "sco/sentiment": ["07578219efbb7938"],
}


@pytest.fixture(autouse=True)
def project(cli):
    shutil.copytree(KEPT / "project", ".", dirs_exist_ok=True)
    return Project.find()


def assert_found(known, found):
    assert as_far_as(known, found) == known


def assert_tasks(cli, expected):
    tasks = copy.deepcopy(expected)
    for name, ids in NO_LONGER_GOLD.items():
        for item in (item for item in tasks[name]["items"] if item["id"] in ids):
            item |= {"state": "pending", "label": None}
        status = tasks[name]["status"]
        tasks[name]["status"] = {"items": status["items"], "gold": status["gold"] - len(ids)}
    assert_state(cli, tasks)


def assert_people(expected):
    assert stored_projects.people() == expected["sco"] | expected["eng"]


def stored_events(folder):
    """The journal's events by id, read without benchbuild."""
    files = folder.glob("journal/*.jsonl")
    lines = [json.loads(line) for path in files for line in path.read_bytes().splitlines()]
    events = [event for line in lines for event in line.get("events", [line])]
    return {event["id"]: event for event in events if event["event"] != "header"}


def test_every_event_is_read(project):
    assert stored_projects.event_counts() == EXPECTED["events"]
    for each in project.tasks():
        found = {event["id"]: event for event in stored_projects.events(each)}
        assert_found(stored_events(KEPT / "project/datasets" / each.name), found)


def test_items_gold_people_and_ratings(cli):
    assert_tasks(cli, OPENED["tasks"])
    assert_people(OPENED["people"])
    assert stored_projects.ratings(task("chat")) == OPENED["ratings"]


def test_runs_and_the_release():
    assert_found(EXPECTED["runs"], stored_projects.runs())
    assert stored_projects.release() == EXPECTED["release"]


def test_its_outstanding_packs_merge_twice(cli):
    for _ in range(2):
        cli("merge", *sorted((KEPT / "returned").iterdir()))
        assert_tasks(cli, OPENED["tasks"] | MERGED["tasks"])
        assert_people(MERGED["people"])
        assert stored_projects.ratings(task("chat")) == MERGED["ratings"]
    for name, known in MERGED["human"].items():
        assert_found(known, cli.json("baseline", "human", name))


def test_its_runs_and_ratings_are_reported(cli):
    assert_found(EXPECTED["rating_figures"], cli.json("report")["ratings"])
    cli("report", "--details", "-o", "report")
    names = {run["model"] or run["baseline"] for runs in EXPECTED["runs"].values() for run in runs}
    for path in ("report/report.md", "report/index.html"):
        report = Path(path).read_text("utf-8").lower()
        assert [name for name in (*names, "referee") if name not in report] == []


@pytest.mark.parametrize("over_the_old", [False, True], ids=["new folder", "its old folder"])
def test_it_exports_the_same_rows_and_still_withholds_test_labels(cli, over_the_old):
    if over_the_old:
        shutil.copytree(KEPT / "exported", "out")
    cli("export", "out", "--record")
    rows = stored_projects.exported_rows("out")
    before = stored_projects.exported_rows(KEPT / "exported")
    configs = copy.deepcopy(EXPECTED["release"]["configs"])
    for name, ids in NO_LONGER_GOLD.items():
        part, unused = f"{name.replace('/', '_')}/train", Ledger(task(name)).records
        texts = [unused[id].fields["sentence"] for id in ids]
        before[part] = [row for row in before[part] if row["sentence"] not in texts]
        configs[name.replace("/", "_")]["items"]["train"] -= len(ids)
    assert rows == before
    assert {row["label"] for row in rows["cola/test"]} == {-1}
    assert stored_projects.release()["configs"] == configs
    card = Path("out/README.md").read_text("utf-8")
    assert "This is only a sample." in card
    assert "Judge A" in card
    assert "Judge Gone" not in card
