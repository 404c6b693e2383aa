"""`check`, and what can be done about its findings."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchbuild import audit
from benchbuild.audit import Finding
from benchbuild.audit.contamination import search_corpora
from benchbuild.audit.repairs import Repair, plan_repair, plan_undo
from benchbuild.audit.text_checks import TEXT_DEFECTS
from benchbuild.audit.waivers import Waiver, read_waivers, set_waivers
from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress, no_progress
from benchbuild.core.results import Results
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ledger import Ledger
from benchbuild.project.task import Task
from benchbuild.release.card_warnings import remember_warnings
from benchbuild.text.normalise import squeeze
from benchbuild.workflows.arguments import (
    Names,
    Paths,
    ProjectLike,
    TaskLike,
    Tasks,
    as_ledger,
    as_list,
    as_paths,
    as_task,
    project_and_tasks,
)


@dataclass(frozen=True)
class Scope:
    only: Sequence[str] = ()  # codes, or names of findings; by default, all
    corpora: Sequence[Path] = ()
    models: Sequence[str] = ()

    @property
    def codes(self) -> Sequence[str]:
        codes = [name.partition("/")[0] for name in self.only]
        if unknown := next((code for code in codes if code not in audit.CODES), None):
            raise UserError(f'"{unknown}" is not one of {", ".join(audit.CODES)}.')
        return codes or audit.CODES


def check(
    project: ProjectLike = None,
    tasks: Tasks = (),
    scope: Scope | None = None,
    progress: Progress = no_progress,
    *,
    only: Names = (),
    corpus: Paths = (),
    model: Paths = (),
) -> Results[Finding]:
    """Find leaks, shortcuts, wrong labels and other faults in the named tasks, or in all."""
    project, tasks = project_and_tasks(project, tasks)
    models = [model] if isinstance(model, str | os.PathLike) else model or ()
    scope = scope or Scope(as_list(only), as_paths(corpus), [os.fspath(name) for name in models])
    everything = project.tasks()
    tasks, codes = tasks or everything, scope.codes
    if missing := next((path for path in scope.corpora if not path.exists()), None):
        raise UserError(f"--corpus: there is no {missing}")
    names, languages = {t.name for t in tasks}, {t.language.code for t in tasks}
    near = everything if "shared-text" in codes else tasks
    ledgers = [Ledger(task) for task in near if task.language.code in languages]
    chosen = [ledger for ledger in ledgers if ledger.task.name in names]
    corpora = search_corpora(scope.corpora, chosen, progress) if scope.corpora else []
    findings = []
    for ledger in chosen:
        findings += (
            found := audit.check(
                ledger,
                ledgers,
                codes=codes,
                corpora=corpora,
                models=scope.models,
                progress=progress,
            )
        )
        if not scope.only:
            remember_warnings(Benchmark(ledger), found)
    return Results(f for f in findings if not scope.only or any(map(f.is_called, scope.only)))


def items_of(task: Task, findings: Sequence[Finding]) -> list[str]:
    if items := list(dict.fromkeys(item for finding in findings for item in finding.items)):
        return items
    why = "is about the task as a whole, and has no items" if findings else "is not found now"
    raise UserError(f"That {why}. See the findings: benchbuild check {task.name}")


def waive(
    task: TaskLike, findings: Finding | Sequence[Finding] | str, reason: str
) -> Results[Waiver]:
    """Accept findings, which may be given by name. The card repeats the reason."""
    task = as_task(task)
    if isinstance(findings, str):
        findings = check(task, only=findings) if as_list(findings) else []
    elif isinstance(findings, Finding):
        findings = [findings]
    if not findings:
        raise UserError(f"That is not found now. See the findings: benchbuild check {task.name}")
    if not squeeze(reason):
        raise UserError('Say why, for the card: --reason "These are the official splits."')
    new = {finding.name: Waiver.of(finding, squeeze(reason)) for finding in findings}
    set_waivers(task, new)
    return Results(new.values())


def unwaive(task: TaskLike, name: str) -> Results[Waiver]:
    """Withdraw the waiver of a finding."""
    task = as_task(task)
    waivers = read_waivers(task)
    if not (gone := [waiver for waiver in waivers if waiver.recalled().is_called(name)]):
        names = ", ".join(waiver.finding for waiver in waivers) or "none"
        raise UserError(f'{task.name} has no waiver for "{name}". It has: {names}.')
    set_waivers(task, {waiver.finding: None for waiver in gone})
    return Results(gone)


def repair(task: TaskLike, only: Names = ()) -> Repair:
    """Fix the text defects that are safe to fix. Waived ones stay, unless `only` names them."""
    task, only = as_task(task), as_list(only)
    if unknown := next((code for code in only if code not in TEXT_DEFECTS), None):
        raise UserError(f'"{unknown}" has no safe repair. These have: {", ".join(TEXT_DEFECTS)}.')
    waived = [waiver.finding for waiver in read_waivers(task)]
    ledger = Ledger(task)
    planned = plan_repair(ledger, spared=TEXT_DEFECTS.keys() - only if only else waived)
    ledger.store(planned.events)
    return planned


def undo_repair(task: TaskLike) -> Repair:
    """Take the last repair back."""
    ledger = as_ledger(task)
    planned = plan_undo(ledger)
    ledger.store(planned.events)
    return planned
