"""Running cells on this machine: a worker on each GPU, or one where there is none."""

import os
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic

from benchbuild.core.items import digest
from benchbuild.models.lookup import count_gpus
from benchbuild.workflows.sweep.cells import Cell, RunOutcome, Tell
from benchbuild.workflows.sweep.planning import share_out
from benchbuild.workflows.sweep.worker import Worker

Ended = tuple[Cell, list[RunOutcome]]
Environment = Mapping[str, str]
VISIBLE = "CUDA_VISIBLE_DEVICES"
MOST_SILENT_SECONDS = 30


def find_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them. CUDA reads that list up to its first bad entry."""
    count = count_gpus()
    if VISIBLE in os.environ:
        return [name.strip() for name in os.environ[VISIBLE].split(",")][:count]
    return [str(number) for number in range(count)]


@dataclass
class Machine:
    program: Sequence[str]
    logs: Path
    tell: Tell
    _workers: list[Worker] = field(default_factory=list)
    _ended: SimpleQueue[Ended] = field(default_factory=SimpleQueue)
    _stopped: bool = False

    def run(self, cells: Sequence[Cell], gpus: Sequence[str]) -> Iterator[Ended]:
        """Cells that name a CUDA device themselves go last and alone, and see every GPU."""
        if len(gpus) < 2:
            yield from self._run(share_out(cells), [{}])
            return
        share = max(1, (os.cpu_count() or 1) // len(gpus))
        threads = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", str(share))}
        wide = [cell for cell in cells if cell.value("device").startswith("cuda")]
        narrow = [cell for cell in cells if not cell.value("device").startswith("cuda")]
        yield from self._run(share_out(narrow, len(gpus)), [{VISIBLE: g} | threads for g in gpus])
        yield from self._run(share_out(wide), [{}])

    def _run(self, groups: Sequence[list[Cell]], lanes: Sequence[Environment]) -> Iterator[Ended]:
        waiting = deque(groups)
        with ThreadPoolExecutor(len(lanes)) as pool:
            try:
                jobs = [pool.submit(self._work, waiting, lane) for lane in lanes]
                yield from self._wait(jobs)
            except BaseException:
                self._stopped = True
                for worker in self._workers:
                    worker.kill()
                raise
        for job in jobs:
            job.result()

    def _wait(self, jobs: Sequence[Future[None]]) -> Iterator[Ended]:
        spoke = monotonic()
        while not (all(job.done() for job in jobs) and self._ended.empty()):
            with suppress(Empty):
                yield self._ended.get(timeout=0.1)
                spoke = monotonic()
            if monotonic() - spoke > MOST_SILENT_SECONDS:
                spoke = monotonic()
                for line in filter(None, [worker.last_log_line for worker in self._workers]):
                    self.tell(line)

    def _work(self, waiting: deque[list[Cell]], environment: Environment) -> None:
        while group := _next(waiting):
            worker = Worker(self.program, _new_log(self.logs, group), environment)
            self._workers.append(worker)
            with closing(worker):
                for cell in group:
                    if self._stopped:
                        return
                    self._ended.put((cell, worker.run(cell)))


def _next(waiting: deque[list[Cell]]) -> list[Cell]:
    try:
        return waiting.popleft()
    except IndexError:  # asking first would race with the other threads
        return []


def _new_log(logs: Path, group: Sequence[Cell]) -> Path:
    model = re.sub(r"[^A-Za-z0-9]+", "-", group[0].model or group[0].baseline)[-40:].strip("-")
    path = logs / f"{model}-{digest(group[0].key)[:8]}.log"
    path.write_bytes(b"")
    return path
