"""`check`, and what can be done about its findings."""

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
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ledger import Ledger
from benchbuild.project.folders import Project
from benchbuild.project.task import Task
from benchbuild.release.card_warnings import remember_warnings
from benchbuild.text.normalise import squeeze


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
    project: Project,
    tasks: Sequence[Task] = (),
    scope: Scope | None = None,
    progress: Progress = no_progress,
) -> list[Finding]:
    """The findings of these tasks, or of all."""
    scope, everything = scope or Scope(), project.tasks()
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
    return [each for each in findings if not scope.only or any(map(each.is_called, scope.only))]


def items_of(task: Task, findings: Sequence[Finding]) -> list[str]:
    if items := list(dict.fromkeys(item for finding in findings for item in finding.items)):
        return items
    why = "is about the task as a whole, and has no items" if findings else "is not found now"
    raise UserError(f"That {why}. See the findings: benchbuild check {task.name}")


def waive(task: Task, findings: Sequence[Finding], reason: str) -> list[Waiver]:
    if not findings:
        raise UserError(f"That is not found now. See the findings: benchbuild check {task.name}")
    if not squeeze(reason):
        raise UserError('Say why, for the card: --reason "These are the official splits."')
    new = {finding.name: Waiver.of(finding, squeeze(reason)) for finding in findings}
    set_waivers(task, new)
    return list(new.values())


def unwaive(task: Task, name: str) -> list[Waiver]:
    waivers = read_waivers(task)
    if not (gone := [waiver for waiver in waivers if waiver.recalled().is_called(name)]):
        names = ", ".join(waiver.finding for waiver in waivers) or "none"
        raise UserError(f'{task.name} has no waiver for "{name}". It has: {names}.')
    set_waivers(task, {waiver.finding: None for waiver in gone})
    return gone


def repair(task: Task, only: Sequence[str] = ()) -> Repair:
    """Fix what can be fixed safely. A waived finding is left alone, unless `only` names it."""
    if unknown := next((code for code in only if code not in TEXT_DEFECTS), None):
        raise UserError(f'"{unknown}" has no safe repair. These have: {", ".join(TEXT_DEFECTS)}.')
    waived = [waiver.finding for waiver in read_waivers(task)]
    ledger = Ledger(task)
    planned = plan_repair(ledger, spared=TEXT_DEFECTS.keys() - only if only else waived)
    ledger.store(planned.events)
    return planned


def undo_repair(task: Task) -> Repair:
    ledger = Ledger(task)
    planned = plan_undo(ledger)
    ledger.store(planned.events)
    return planned
