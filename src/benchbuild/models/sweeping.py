"""Where a baseline meets a sweep. Outside one, nothing here changes what a command does.

A sweep runs the single commands themselves, twice. In the rehearsal a command makes all its
checks, names its runs, and is stopped before any work. Then a worker runs it in earnest, beside
the other commands for the same model.
"""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from msgspec.structs import replace

from benchbuild.project.runs import Run, load_runs, stored_run
from benchbuild.project.task import Task

Given = ParamSpec("Given")
Made = TypeVar("Made")
Intended = Sequence[tuple[Task, Run]]  # records from `start_run`


class Rehearsed(BaseException):
    """Stops a command where its work would begin. `except Exception` lets it pass."""


@dataclass
class Memory:
    """What the commands of one process keep for each other."""

    slots: dict[object, tuple[object, Any]] = field(default_factory=dict)  # see `reuse`
    revisions: dict[str, str] = field(default_factory=dict)  # by model
    missing: dict[str, str] = field(default_factory=dict)  # models, and what is wrong with them
    finished: dict[object, dict[str, Run]] = field(default_factory=dict)


@dataclass
class Watch:
    """What a sweep learns of one command."""

    memory: Memory
    rehearsal: bool = False
    remote: bool = False  # whether the work will be done on other machines
    free: frozenset[str] = frozenset()  # settings in which an earlier run may differ
    runs: list[tuple[Task, Run, Run | None]] = field(default_factory=list)  # and the earlier one
    models: list[str] = field(default_factory=list)

    @contextmanager
    def on(self) -> Iterator[None]:
        token = WATCH.set(self)
        try:
            yield
        finally:
            WATCH.reset(token)

    def alike(self, task: Task, run: Run) -> Run | None:
        def bare(each: Run) -> str:
            settings = {k: v for k, v in each.settings.items() if k not in self.free}
            return replace(each, settings=settings).sign()

        finished = self.memory.finished
        if (key := (task.folder, self.free)) not in finished:
            finished[key] = {bare(r): r for r in load_runs(task) if r.status == "finished"}
        return finished[key].get(bare(run))


WATCH: ContextVar[Watch | None] = ContextVar("watch", default=None)


def finished_before(intended: Intended, fresh: bool = False) -> list[Run | None]:
    """The finished run for each record, if any. Call this once, before the work on them."""
    stored = [None if fresh else stored_run(*each) for each in intended]
    found = [run if run and run.status == "finished" else None for run in stored]
    if watch := WATCH.get():
        if not fresh:
            found = [run or watch.alike(*each) for run, each in zip(found, intended, strict=True)]
        watch.runs += [(*each, run) for each, run in zip(intended, found, strict=True)]
        if watch.rehearsal and not all(found):
            raise Rehearsed
    return found


def skipped_by_sweep(intended: Intended, fresh: bool = False) -> list[Run | None]:
    """`finished_before`, for a baseline that otherwise makes its runs anew every time."""
    return finished_before(intended, fresh or not WATCH.get())


def reuse(slot: object, key: object, make: Callable[[], Made]) -> Made:
    """In a sweep, a slot keeps what was made for as long as the key stays equal."""
    if not (watch := WATCH.get()):
        return make()
    slots = watch.memory.slots
    if slot in slots and slots[slot][0] != key:
        del slots[slot]
        if not watch.rehearsal:
            gc.collect()  # two models may not fit in memory together
    if slot not in slots:
        slots[slot] = key, make()
    made: Made = slots[slot][1]
    return made


def shared(make: Callable[Given, Made]) -> Callable[Given, Made]:
    """In a sweep, keep the latest result for the next call with equal arguments."""

    @wraps(make)
    def once(*given: Given.args, **named: Given.kwargs) -> Made:
        return reuse(once, (given, named), lambda: make(*given, **named))

    return once


def evict(kept: object) -> None:
    """Free what a `shared` function has kept, to make room for another model."""
    if (watch := WATCH.get()) and watch.memory.slots.pop(kept, None):
        gc.collect()


def shared_weights(load: Callable[Given, Made]) -> Callable[Given, Made]:
    """`shared`, for what a rehearsal must never load. Callers leave the result as they found it."""

    @shared
    @wraps(load)
    def guarded(*given: Given.args, **named: Given.kwargs) -> Made:
        if (watch := WATCH.get()) and watch.rehearsal:
            raise Rehearsed
        return load(*given, **named)

    return guarded
