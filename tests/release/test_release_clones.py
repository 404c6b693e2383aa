"""Two clones release, check and waive apart, and git merges them."""

import subprocess
from pathlib import Path

import pytest
from releases import everything_in, rows, task_of
from samples import write_rows

from benchbuild.audit.waivers import read_waivers
from benchbuild.project.folders import Project


def git(*words):
    user = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    done = subprocess.run(["git", *user, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def commit():
    git("add", "datasets", *Path().glob("releases"))
    git("commit", "-m", "Work", "--allow-empty")


@pytest.fixture
def apart(cli):
    """Runs two lists of commands on two branches, and merges those."""

    def run(*sides):
        commit()
        git("branch", "-f", "other")
        for branch, commands in zip(("other", "main"), sides, strict=True):
            git("checkout", branch)
            for command in commands:
                cli(*command.replace("OUT", f"out-{branch}").split())
            commit()
        git("merge", "other", "-m", "Merge")

    git("init", "-b", "main")
    task_of(cli)
    for name in ("a", "b"):
        write_rows(f"{name}-train.jsonl", [{"text": f"New in {name}", "label": 1}])
        write_rows(f"{name}.jsonl", ({"text": f"<b>{name}</b> {n}"} for n in range(2)))
    return run


def test_two_releases_with_one_number(cli, apart):
    cli("export", "out", "--record")
    apart(*([f"import sentiment {name}-train.jsonl", "export OUT --record"] for name in "ab"))
    assert "Version 1.2.0" in cli("export", "out", "--record").stdout
    assert "1.2.0. Nothing has changed" in cli("export", "out", "--record").stdout


def test_withholding_wins_over_a_choice_made_apart(cli, apart):
    apart(["export OUT --withhold-test-labels"], ["export OUT --give-test-labels --record"])
    cli("export", "out")
    assert {row["label"] for row in rows("out/data/sentiment/test.parquet")} == {-1}


@pytest.mark.parametrize(
    ("there", "here"),
    [(["export OUT --withhold-test-labels"], ""), (["export OUT"], ""), ([], "--task sentiment")],
)
def test_giving_answers_ends_no_withholding_of_a_task_that_is_not_synced(cli, apart, there, here):
    cli("export", "out", "--withhold-test-labels")
    write_rows("test.jsonl", ({"text": f"Only there, {n}", "label": n % 2} for n in range(4)))
    apart(
        ["new-task cola --lang eng", "import cola test.jsonl", *there],
        [f"export OUT --give-test-labels --record {here}"],
    )
    cli("export", "new")
    assert {row["label"] for row in rows("new/data/cola/test.parquet")} == {-1}
    cli("export", "new", "--give-test-labels", "--record")
    assert "withheld" not in cli("export", "newer").stdout


def test_checks_and_waivers(cli, apart):
    cli("check")
    cli("check", "sentiment", "--waive", "licence/missing", "--reason", "Before.")
    waive = "check sentiment --waive size --reason"
    apart(
        ["import sentiment a.jsonl", "check", f"{waive} First."],
        ["check sentiment --unwaive licence/missing", "check", f"{waive} Second."],
    )
    task = Project.find().task("sentiment")
    assert sorted(waiver.reason for waiver in read_waivers(task)) == ["First.", "Second."]
    assert "not checked" not in cli("export", "out").stdout
    cli("check", "sentiment", "--unwaive", "size")
    assert read_waivers(task) == []


def test_redacting_a_name_reaches_replaced_waivers(cli):
    task_of(cli)
    cli("person", "zofia", "--consent")
    Path("datasets/eng/sentiment/waivers.toml").write_text(
        '[[waiver]]\nfinding = "size"\nreason = "Zofia wrote this."\n'
        '[[waiver]]\nfinding = "spaces"\nreason = "Zofia wants them."\n'
    )
    for reason in ("Zofia said so.", "Zofia said so again."):
        cli("check", "sentiment", "--waive", "size", "--reason", reason)
    cli("redact", "--person", "zofia", "--yes")
    assert "zofia" not in everything_in("datasets").lower()
    reasons = [waiver.reason for waiver in read_waivers(Project.find().task("sentiment"))]
    assert [reason.partition("] ")[2] for reason in reasons] == ["said so again.", "wants them."]
