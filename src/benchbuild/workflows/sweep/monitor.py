"""Waiting for jobs on Slurm. They need nobody to wait, so this may stop at any time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from time import monotonic, sleep

from benchbuild.core.errors import UserError
from benchbuild.workflows.sweep.cells import Cell, RunOutcome, Tell
from benchbuild.workflows.sweep.slurm import ENDED, JobHandle, JobStatus, Queue, ask_queue

MOST_SECONDS_BETWEEN_QUESTIONS = 30  # the controller serves a whole cluster
SECONDS_FOR_A_FILE_TO_SHOW = 60  # NFS may remember for so long that it was not there


def follow(
    cells: Sequence[Cell], tickets: Mapping[str, JobHandle], tell: Tell
) -> Iterator[tuple[Cell, list[RunOutcome]]]:
    waiting = {tickets[cell.key]: cell for cell in cells}
    started, told, gone = monotonic(), "", dict[JobHandle, float]()
    while waiting:
        queue, news = _ask(waiting)
        if news != told:
            tell(told := news)
        for ticket, cell in list(waiting.items()):
            entries = ticket.entries()
            if entries is None and queue is not None and _is_lost(ticket, queue, gone):
                entries = cell.unfinished("failed", _loss(ticket, ticket.status(queue)))
            if entries is not None:
                del waiting[ticket]
                yield cell, entries
        if waiting:
            sleep(min(1 + (monotonic() - started) / 20, MOST_SECONDS_BETWEEN_QUESTIONS))


def _ask(tickets: Iterable[JobHandle]) -> tuple[Queue | None, str]:
    try:
        queue = ask_queue(ticket.batch for ticket in tickets)
    except UserError as error:  # jobs outlive a restart of the controller
        return None, f"{error} Waiting on."
    return queue, _describe(queue)


def _is_lost(ticket: JobHandle, queue: Queue, gone: dict[JobHandle, float]) -> bool:
    """For a cell with no outcome. `gone` keeps the time at which each job was first missed."""
    if (status := ticket.status(queue)) and status.state != "COMPLETED":
        return status.state in ENDED
    return monotonic() - gone.setdefault(ticket, monotonic()) > SECONDS_FOR_A_FILE_TO_SHOW


def _describe(queue: Queue) -> str:
    states = Counter(
        state.lower() + (f" ({reason})" if state == "PENDING" and reason != "None" else "")
        for _, state, reason in queue.values()
    )
    return "Jobs: " + (", ".join(f"{n} {state}" for state, n in sorted(states.items())) or "none")


def _loss(ticket: JobHandle, status: JobStatus | None) -> str:
    end = f"Slurm's job {status.id} ended as {status.state}" if status else "Its job ended"
    return f"{end} before this run did. See {ticket.batch}"
