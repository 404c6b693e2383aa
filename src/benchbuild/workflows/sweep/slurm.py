"""Submitting cells to Slurm, and finding them again from any later call.

Each submission is a batch: a folder whose name is also its jobs' name. Its list of cells is
written before `sbatch` is called, and `squeue` is asked by that name. So no job is lost or sent
twice whenever the caller dies, and nothing needs `sacct` or a job's number, which Slurm reuses.
"""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from secrets import token_hex
from time import monotonic, sleep
from typing import NamedTuple

import msgspec

from benchbuild.core.disk import replace_file
from benchbuild.core.errors import UserError
from benchbuild.workflows.sweep.cells import Cell, RunOutcome
from benchbuild.workflows.sweep.resources import SlurmResources

CELLS = "cells.json"
ENDED = {"COMPLETED", "CANCELLED", "PREEMPTED", "REVOKED", "TIMEOUT", "DEADLINE", "OUT_OF_MEMORY"}
ENDED |= {"FAILED", "BOOT_FAIL", "NODE_FAIL"}
MOST_SECONDS_COMPLETING = 120
# Sites set these for their users. submitit would hide them with those of an enclosing job.
_SITE = ("SLURM_CONF", "SLURM_CONF_SERVER")
_SITE_DEFAULTS = ("account", "partition", "qos", "reservation")


class JobStatus(NamedTuple):
    id: str
    state: str
    reason: str


@dataclass(frozen=True)
class JobHandle:
    """Where a cell was sent."""

    batch: Path
    job: int  # its place in the array
    key: str

    @property
    def outcome(self) -> Path:
        return self.batch / "outcomes" / f"{self.key}.json"

    def entries(self) -> list[RunOutcome] | None:
        if not self.outcome.exists():
            return None
        return msgspec.json.decode(self.outcome.read_bytes(), type=list[RunOutcome])

    def status(self, queue: "Queue") -> JobStatus | None:
        """No place is given for a single job, nor for those that were cancelled while queued."""
        return queue.get((self.batch.name, str(self.job))) or queue.get((self.batch.name, "N/A"))


Queue = dict[tuple[str, str], JobStatus]  # by the job's name and its place in the array


def check_cluster(folder: Path) -> None:
    if missing := [name for name in ("sbatch", "squeue", "srun") if not shutil.which(name)]:
        raise UserError(f"There is no {missing[0]} here. Use --slurm on a cluster's login node.")
    if not find_spec("submitit"):
        raise UserError('--slurm needs submitit. Install the extra: pip install ".[baselines]"')
    if any(each in "%\\" or not each.isprintable() for each in str(folder)):
        raise UserError(
            f"{folder}: Slurm cannot write logs under a path with %, a backslash or a control "
            "character. Rename or move the project's folder."
        )


def ask_queue(batches: Iterable[Path]) -> Queue:
    """Slurm forgets a job some minutes after its end."""
    if not (names := ",".join({batch.name for batch in batches})):
        return {}
    command = ["squeue", "--noheader", "--all", "--array", "--states=all", f"--name={names}"]
    unfiltered = {key: value for key, value in os.environ.items() if not key.startswith("SQUEUE_")}
    answer = subprocess.run(
        [*command, "--format=%j|%K|%i|%T|%r"],
        capture_output=True,
        text=True,
        errors="replace",
        env=unfiltered,
    )
    if answer.returncode:
        raise UserError(f"Slurm does not say which jobs are running. {answer.stderr.strip()}")
    rows = [line.split("|", 4) for line in answer.stdout.splitlines() if line.count("|") >= 4]
    return {(name, place): JobStatus(*rest) for name, place, *rest in rows}


def open_jobs(folder: Path) -> dict[str, JobHandle]:
    """The cells that a queued or running job has yet to end, by key. Hold the lock for this."""
    batches = {
        path.parent: msgspec.json.decode(path.read_bytes(), type=list[list[str]])
        for path in folder.glob(f"*/{CELLS}")
    }
    handles = [
        ticket
        for batch, jobs in batches.items()
        for job, keys in enumerate(jobs)
        for key in keys
        if not (ticket := JobHandle(batch, job, key)).outcome.exists()
    ]
    queue = _settled_queue(handles)
    live = [each for each in handles if (s := each.status(queue)) and s.state not in ENDED]
    for batch in batches.keys() - {each.batch for each in live}:
        (batch / CELLS).unlink()
    return {each.key: each for each in live}


def _settled_queue(handles: Sequence[JobHandle]) -> Queue:
    """A job that is COMPLETING may have been cancelled, or be on its way back to the queue."""
    deadline = monotonic() + MOST_SECONDS_COMPLETING
    while True:
        queue = ask_queue(each.batch for each in handles)
        states = {status.state for each in handles if (status := each.status(queue))}
        if "COMPLETING" not in states or monotonic() > deadline:
            return queue
        sleep(2)


def submit(
    groups: Sequence[Sequence[Cell]],
    program: Sequence[str],
    folder: Path,
    resources: SlurmResources,
) -> dict[str, JobHandle]:
    """One job for each group, as an array. Hold the lock for this."""
    from submitit import SlurmExecutor
    from submitit.core.utils import FailedJobError, FailedSubmissionError

    from benchbuild.workflows.sweep.job import Job

    batch = folder / f"benchbuild-{token_hex(5)}"
    handles = {
        c.key: JobHandle(batch, job, c.key) for job, cells in enumerate(groups) for c in cells
    }
    replace_file(batch / CELLS, msgspec.json.encode([[c.key for c in each] for each in groups]))
    python = shlex.join([sys.executable, "-P"])  # -P: never import a project's files
    executor = SlurmExecutor(batch, max_num_timeout=resources.requeues, python=python)
    asked = resources.for_submitit()
    executor.update_parameters(job_name=batch.name, **asked)
    environment = {"HF_HUB_OFFLINE": "1"} if resources.offline else {}
    try:
        with _own_environment(asked | resources.sbatch), executor.batch():
            for cells in groups:
                work = {handles[cell.key].outcome: cell for cell in cells}
                executor.submit(Job(), work, list(program), environment)
    except (FailedJobError, FailedSubmissionError) as error:
        raise UserError(f"Slurm refused the jobs. Fix [slurm] in the grid.\n{error}") from error
    return handles


@contextmanager
def _own_environment(asked: Mapping[str, object]) -> Iterator[None]:
    """A variable such as SBATCH_JOB_NAME would overrule the script."""
    from submitit.helpers import clean_env

    names = [*_SITE, *(f"SBATCH_{key.upper()}" for key in _SITE_DEFAULTS if not asked.get(key))]
    kept = {name: os.environ[name] for name in names if name in os.environ}
    with clean_env():
        os.environ.update(kept)
        yield
