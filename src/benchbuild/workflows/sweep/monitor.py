"""Waiting for jobs on Slurm. They also run if nobody waits, so this may stop at any time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from time import monotonic, sleep

from benchbuild.core.errors import UserError
from benchbuild.workflows.sweep.cells import Cell, RunOutcome, Tell
from benchbuild.workflows.sweep.slurm import ENDED, JobHandle, JobStatus, Queue, ask_queue

MOST_SECONDS_BETWEEN_QUESTIONS = 30  # the controller serves a whole cluster
SECONDS_FOR_A_FILE_TO_SHOW = 60  # NFS may remember for so long that it was not there


def follow(
    cells: Sequence[Cell], handles: Mapping[str, JobHandle], tell: Tell
) -> Iterator[tuple[Cell, list[RunOutcome]]]:
    waiting = {handles[cell.key]: cell for cell in cells}
    started, told, gone = monotonic(), "", dict[JobHandle, float]()
    while waiting:
        queue, summary = _ask(waiting)
        if summary != told:
            tell(told := summary)
        for handle, cell in list(waiting.items()):
            entries = handle.entries()
            if entries is None and queue is not None and _is_lost(handle, queue, gone):
                entries = cell.unfinished("failed", _loss(handle, handle.status(queue)))
            if entries is not None:
                del waiting[handle]
                yield cell, entries
        if waiting:
            sleep(min(1 + (monotonic() - started) / 20, MOST_SECONDS_BETWEEN_QUESTIONS))


def _ask(handles: Iterable[JobHandle]) -> tuple[Queue | None, str]:
    try:
        queue = ask_queue(handle.batch for handle in handles)
    except UserError as error:  # jobs outlive a restart of the controller
        return None, f"{error} Still waiting."
    return queue, _describe(queue)


def _is_lost(handle: JobHandle, queue: Queue, gone: dict[JobHandle, float]) -> bool:
    """For a cell with no outcome. `gone` keeps the time at which each job was first missed."""
    if (status := handle.status(queue)) and status.state != "COMPLETED":
        return status.state in ENDED
    return monotonic() - gone.setdefault(handle, monotonic()) > SECONDS_FOR_A_FILE_TO_SHOW


def _describe(queue: Queue) -> str:
    states = Counter(
        state.lower() + (f" ({reason})" if state == "PENDING" and reason != "None" else "")
        for _, state, reason in queue.values()
    )
    return "Jobs: " + (", ".join(f"{n} {state}" for state, n in sorted(states.items())) or "none")


def _loss(handle: JobHandle, status: JobStatus | None) -> str:
    end = f"Slurm's job {status.id} ended as {status.state}" if status else "Its job ended"
    return f"{end} before this run did. See {handle.batch}"
