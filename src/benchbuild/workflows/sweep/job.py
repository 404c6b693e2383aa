"""What runs on a node: one group of cells. It starts anew each time that Slurm requeues it."""

import signal
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import sleep

import msgspec
from submitit import JobEnvironment
from submitit.core.utils import DelayedSubmission

from benchbuild.core.disk import replace_file
from benchbuild.workflows.sweep.cells import Cell
from benchbuild.workflows.sweep.worker import Worker


class Job:
    def checkpoint(self, *given: object) -> DelayedSubmission:
        """With this, submitit requeues the job when Slurm warns it. Runs save their own state."""
        return DelayedSubmission(self, *given)

    def __call__(
        self, cells: Mapping[Path, Cell], program: Sequence[str], environment: Mapping[str, str]
    ) -> None:
        """`cells` is keyed by the file for each one's outcome."""
        worker = Worker(program, JobEnvironment().paths.stdout, environment, _ignore_warnings)
        try:
            for path, cell in cells.items():
                if not path.exists():
                    entries = worker.run(cell)
                    if any(entry.state == "failed" for entry in entries):
                        sleep(1)  # if Slurm is killing the job, this process goes next
                    replace_file(path, msgspec.json.encode(entries))
        finally:
            worker.close()


def _ignore_warnings() -> None:
    """Slurm warns every process of a job, and the worker's death would look like a failed run."""
    for name in ("TERM", JobEnvironment.USR_SIG):
        signal.signal(signal.Signals[f"SIG{name}"], signal.SIG_IGN)
