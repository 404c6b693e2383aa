"""On a real Slurm without accounting, which `.ci/slurm` starts."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from sweep_worker import give_orders, noted, watch_workers
from sweeps import states, sweep, take_results, two_tasks

# Importing it closes every log handler. Inside a command, absl's would take pytest's stream along.
pytest.importorskip("submitit")
pytestmark = pytest.mark.skipif(
    not os.environ.get("BENCHBUILD_TEST_SLURM"), reason="run this under .ci/slurm"
)
GRID = "[majority]\n[slurm]\ncpus = 2\n"
HELD = "ukr/sentiment"


@pytest.fixture(autouse=True)
def project(cli, monkeypatch, tmp_path):
    (folder := tmp_path / 'it\'s #1 "мова" $(touch x); `touch y`').mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    two_tasks(cli)
    watch_workers(monkeypatch)
    yield
    give_orders()


def slurm(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.strip()


def until(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def held():
    return [note["SLURM_JOB_ID"] for note in noted("start") if HELD in note["start"]]


def submissions():
    return len(list(Path(".sweeps/slurm").iterdir()))


def cancel_while_waiting(monkeypatch, jobs):
    def sleep(seconds):
        subprocess.run(["scancel", "--quiet", jobs])
        time.sleep(seconds)

    monkeypatch.setattr("benchbuild.workflows.sweep.monitor.sleep", sleep)


def leave_a_job_running(cli):
    """Its first run is finished, and its second waits."""
    give_orders(hold=HELD)
    assert states(sweep(cli, GRID, "--slurm", "--no-wait")) == ["queued"] * 2
    return until(held)[0]


def test_an_array_gives_the_local_results(cli, monkeypatch):
    import tiny_encoders

    monkeypatch.setenv("SBATCH_JOB_NAME", "another")
    monkeypatch.setenv("SQUEUE_PARTITION", "urgent")
    tiny_encoders.save_tiny("bert")
    grid = """
        [majority]
        [finetune]
        model = "bert"
        seeds = 2
        epochs = 1
        [slurm]
        partition = "main"
        time = "1:00:00"
        sbatch = {comment = "it's $(touch z) #2"}
        """
    give_orders(hold="majority")
    sweep(cli, grid, "--slurm", "--no-wait")
    job = slurm("scontrol", "show", "job", until(lambda: noted("start"))[0]["SLURM_JOB_ID"])
    for asked in ("ArrayTaskId=", "TimeLimit=01:00:00", "Comment=it's $(touch z) #2", "Requeue=1"):
        assert asked in job
    give_orders()
    assert not sweep(cli, grid, "--slurm")["failed"]
    assert submissions() == 1
    assert len({note["SLURM_JOB_ID"] for note in noted("start")}) == 2
    assert len(noted("load")) == 1
    assert not any(Path(name).exists() for name in "xyz")
    assert states(sweep(cli, grid, "--slurm")) == ["skipped"] * 6

    there = take_results()
    for task in ("bel/sentiment", HELD):
        cli("baseline", "majority", task)
        cli("baseline", "finetune", task, "--model=bert", "--seeds=2", "--epochs=1")
    assert take_results() == there


def test_the_next_call_attaches_and_a_cancelled_job_is_redone(cli):
    job = leave_a_job_running(cli)
    assert states(sweep(cli, GRID, "--slurm", "--no-wait")) == ["skipped", "queued"]
    assert "are on Slurm" in cli("sweep", "grid.toml", fails=True).output
    assert submissions() == 1
    slurm("scancel", job)
    assert states(sweep(cli, GRID, "--slurm", "--no-wait")) == ["skipped", "queued"]
    assert submissions() == 2

    again = until(lambda: held()[1:])[0]
    with pytest.MonkeyPatch.context() as patch:
        cancel_while_waiting(patch, again)
        lost = sweep(cli, GRID, "--slurm", fails=True)
    assert f"job {again} ended as CANCELLED" in lost["runs"][1]["error"]
    give_orders()
    assert states(sweep(cli, GRID, "--slurm")) == ["skipped", "finished"]


def test_an_array_that_is_cancelled_in_the_queue_fails_whole(cli, monkeypatch):
    import tiny_encoders

    tiny_encoders.save_tiny("bert")
    cancel_while_waiting(monkeypatch, "--state=PENDING")
    grid = "[finetune]\nmodel = 'bert'\n[slurm]\njobs = 3\nsbatch = {hold = true}"
    runs = sweep(cli, grid, "--slurm", fails=True)["runs"]
    assert ["ended as CANCELLED" in run["error"] for run in runs] == [True] * 6


@pytest.mark.parametrize("cause", ["pre-emption", "the warning of the time limit"])
def test_a_job_that_is_put_back_in_the_queue_resumes(cli, cause):
    job = leave_a_job_running(cli)
    if cause == "pre-emption":
        slurm("srun", "--partition=urgent", "--cpus-per-task=2", "true")
    else:
        slurm("scancel", "--signal=USR2", job)
    until(lambda: slurm("squeue", "--noheader", "--format=%T", "--job", job) == "PENDING")
    give_orders()
    assert states(sweep(cli, GRID, "--slurm")) == ["skipped", "finished"]
    assert held() == [job, job]
    assert len(noted("start")) == 3
    assert submissions() == 1


def test_a_job_goes_on_past_a_killed_worker(cli):
    give_orders(kill="bel/sentiment")
    assert states(sweep(cli, GRID, "--slurm", fails=True)) == ["failed", "finished"]


def test_a_refusal_is_told_and_leaves_nothing_queued(cli):
    Path("grid.toml").write_text(GRID + "partition = 'none'")
    assert "invalid partition" in cli("sweep", "grid.toml", "--slurm", fails=True).output
    assert states(sweep(cli, GRID, "--slurm", "--plan")) == ["planned"] * 2


def test_a_path_that_slurm_would_rewrite_is_refused(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(Path.cwd().rename(tmp_path / "100%just"))
    Path("grid.toml").write_text(GRID)
    assert "Rename or move" in cli("sweep", "grid.toml", "--slurm", fails=True).output
