"""A sweep from its file to its end."""

import shutil
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from benchbuild.core.disk import replace_file
from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.core.progress import Progress, no_progress
from benchbuild.models.download import download
from benchbuild.project.folders import Project
from benchbuild.workflows.sweep import slurm
from benchbuild.workflows.sweep.cells import Cell, Commands, RunOutcome, Tell
from benchbuild.workflows.sweep.grid import Grid
from benchbuild.workflows.sweep.local import Machine, find_gpus
from benchbuild.workflows.sweep.monitor import follow
from benchbuild.workflows.sweep.planning import plan_cells, share_out

FOLDER = ".sweeps"  # logs, and what was sent to Slurm


def _silent(line: str) -> None:
    """For callers that show none."""


@dataclass
class Sweep:
    path: Path
    grid: Grid
    models: list[str]  # those that the runs to come will load
    tickets: dict[str, slurm.JobHandle]

    @classmethod
    def plan(
        cls,
        project: Project,
        path: Path,
        commands: Commands,
        on_slurm: bool = False,
        progress: Progress = no_progress,
    ) -> "Sweep":
        """Check everything and run nothing. All faults are raised as one."""
        sweep = cls(path, Grid.read(path, project, commands), [], {})
        try:
            if on_slurm:
                slurm.check_cluster(sweep.folder)
            # First, or a run that ends during the planning would be sent again.
            if (sweep.folder / "slurm").is_dir() and shutil.which("squeue"):
                with sweep._lock("slurm"):
                    sweep.tickets = slurm.open_jobs(sweep.folder / "slurm")
        except UserError as error:
            sweep.grid.fault(error)
        sweep.models = plan_cells(sweep.grid, on_slurm, progress)
        if faults := sweep.grid.faults:
            lines = [
                ", ".join(filter(None, [path.name, at])) + f": {x}" for x, at in faults.items()
            ]
            raise UserError.listing(lines, "Nothing was run.")
        sweep._mark_queued()
        return sweep

    @property
    def folder(self) -> Path:
        return self.grid.project.root / FOLDER

    @property
    def entries(self) -> list[RunOutcome]:
        """One for each run, though several cells may name it."""
        entries = [entry for cell in self.grid.cells for entry in cell.entries]
        entries_by_run: dict[object, RunOutcome] = {}
        for entry in entries:
            key = entry.signature or entry.command
            if key not in entries_by_run or entries_by_run[key].state == "skipped":
                entries_by_run[key] = entry
        return list(entries_by_run.values())

    @property
    def counts(self) -> Counter[str]:
        return Counter(entry.state for entry in self.entries)

    @property
    def due(self) -> list[Cell]:
        return [cell for cell in self.grid.cells if cell.is_due]

    @property
    def queued(self) -> list[Cell]:
        return [c for c in self.grid.cells if any(each.state == "queued" for each in c.entries)]

    @cached_property
    def gpus(self) -> list[str]:
        return find_gpus() if any(cell.local_model for cell in self.due) else []

    def download(self) -> Iterator[str]:
        """Names each model before it is fetched."""
        for model in self.models:
            if not Path(model).is_dir():
                yield model
                download(model)

    def run_here(self, tell: Tell = _silent) -> Generator[Cell]:
        """Gives each cell as it ends."""
        if self.queued:
            raise UserError(
                "Some of these runs are on Slurm. Add --slurm to wait for them, or stop them: "
                f"scancel --name {self.tickets[self.queued[0].key].batch.name}"
            )
        with self._lock(digest(str(self.path.resolve())), wait=False):
            (logs := self.folder / "logs").mkdir(exist_ok=True)
            machine = Machine(self.grid.commands.worker, logs, tell)
            for cell, entries in machine.run(self.due, self.gpus):
                cell.entries = entries
                yield cell

    def submit(self) -> tuple[int, Path | None]:
        """Send what no job has yet. Returns the number of jobs, and their folder."""
        folder, resources = self.folder / "slurm", self.grid.resources
        with self._lock("slurm"):
            self.tickets |= slurm.open_jobs(folder)  # another call may have come between
            self._mark_queued()
            if not (groups := share_out(self.due, resources.jobs or 1)):
                return 0, None
            self.tickets |= slurm.submit(groups, self.grid.commands.worker, folder, resources)
        self._mark_queued()
        return len(groups), self.tickets[groups[0][0].key].batch

    def follow(self, tell: Tell = _silent) -> Generator[Cell]:
        """Gives each submitted cell as it ends, and reports the state of the jobs."""
        for cell, entries in follow(self.queued, self.tickets, tell):
            cell.entries = entries
            yield cell

    def _mark_queued(self) -> None:
        for cell in self.due:
            if cell.key in self.tickets:
                cell.entries = cell.unfinished("queued")

    @contextmanager
    def _lock(self, name: str, wait: bool = True) -> Iterator[None]:
        if not (self.folder / ".gitignore").exists():
            replace_file(self.folder / ".gitignore", "*\n")
        try:
            with FileLock(self.folder / f"{name}.lock", blocking=wait):
                yield
        except Timeout:
            raise UserError(f"{self.path}: another command is running it already.") from None
