"""Which tasks keep their test answers back. The project remembers it in `releases/withheld/`."""

from collections.abc import Collection
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.project.folders import Project
from benchbuild.project.journal import journal_files
from benchbuild.project.registers import Change, Register
from benchbuild.project.translated import translations_by_original
from benchbuild.release.versions import FOLDER, guard, last_versions

# While answers are withheld, each register has a value: the tasks that a release gave as
# exceptions, and the tasks that have been exported.
EXPORTS, RELEASES = "exports", "releases"


def withheld_tasks(
    project: Project,
    asked: bool | None = None,
    named: Collection[str] = (),
    withheld_there: Collection[str] = (),
) -> set[str]:
    """Once answers were withheld, those of every task are, until they are given in public.

    `asked` is the user's choice for the `named` tasks, or for all. `withheld_there` are the tasks
    that have no answers in the folder or repository that is written to.
    """
    tasks, exceptions = _task_names(project), _exceptions(project)
    withheld = tasks.intersection(withheld_there)
    if project.settings.withhold_test_labels:
        withheld = set(tasks)
    elif exceptions:
        withheld |= {task for task in tasks for given in exceptions if task not in given}
    elif asked or withheld_there:
        withheld = set(tasks)
    if asked is None:
        return withheld
    withheld = withheld.union(named or tasks) if asked else withheld.difference(named or tasks)
    if withheld and not asked:
        _refuse_parting(project, withheld, named)
    return withheld


def _refuse_parting(project: Project, withheld: set[str], given: Collection[str]) -> None:
    """A task and its translations have the same answers, even if only one is released now."""
    tasks = [task for task in project.tasks() if task.type.answer_kind.is_annotated]
    for original, translations in translations_by_original(tasks).items():
        family = {original, *translations}
        if (shown := family.intersection(given)) and (secret := family & withheld):
            options = " ".join(f"--task {name}" for name in sorted(family))
            raise UserError(
                f"The test answers of {min(shown)} would give away those of {min(secret)}, which "
                f"are withheld: they are the same items in two languages. To give both, use: "
                f"{options} --give-test-labels"
            )


def exported_tasks(project: Project) -> set[str]:
    """Those that left the project while answers were withheld, and so may be public by now.

    If one of them was renamed or deleted, any task may be that one.
    """
    tasks, exported = _task_names(project), set[str]().union(*_exported(project).values())
    return exported if exported <= tasks else tasks


def record_withheld(
    project: Project,
    withheld: Collection[str],
    going: Collection[str],
    *,
    asked: bool | None,
    public: bool,
    named: Collection[str],
) -> dict[Path, bytes]:
    """The files that make the project, and every clone of it, remember this.

    Withholding ends only where the user gives the answers in `public`, since any other copy may be
    for a colleague. If tasks are `named`, it ends only for those: another clone may have more.
    A folder or repository without answers starts it only the first time.
    """
    register = _register(project)
    if not (public and asked is False):
        if not withheld:
            return {}
        withheld = withheld_tasks(project).union(withheld if asked or not register.standing else ())
    goes_on = withheld or (named and _exceptions(project))
    names = _task_names(project).difference(withheld)
    marks = [mark for name in names for mark in _journal_marks(project, name)[:1]]
    given = sorted([*names, *marks]) if goes_on else None
    exported = sorted(exported_tasks(project).union(going)) if goes_on else None
    files = register.files_to_set(RELEASES, given)
    files |= _exported(project).files_to_set(EXPORTS, exported)
    return guard(project.root) | files if files else {}


def _task_names(project: Project) -> set[str]:
    return {f"{folder.parent.name}/{folder.name}" for folder in project.task_folders()}


def _exceptions(project: Project) -> list[list[str]]:
    """Empty unless answers are withheld.

    They still are if one clone ended that while another exported a further task without them.
    """
    stored = _register(project).values() or [[] for _ in _exported(project).values()]
    tasks = _task_names(project)
    return [[name for name in tasks if _is_given(project, name, given)] for given in stored]


def _is_given(project: Project, name: str, given: list[str]) -> bool:
    """Another task that takes a given task's name has another journal, and stays withheld."""
    marks = {entry for entry in given if entry.startswith(f"{name}/")}
    return name in given and (not marks or marks <= set(_journal_marks(project, name)))


def _journal_marks(project: Project, name: str) -> list[str]:
    """One for each file of the task's journal. They are stored beside the given tasks' names."""
    files = journal_files(project.root / "datasets" / name / "journal")
    return [f"{name}/{digest(file.name)}" for file in files]


def _exported(project: Project) -> Register[list[str]]:
    return Register(project.root / FOLDER / "withheld" / "exported", list[str])


def _register(project: Project) -> Register[list[str]]:
    format_1 = {
        edition.version: Change[list[str]](RELEASES, [])
        for edition in last_versions(project.root, format_1=True)
        if any(task.withheld for task in edition.tasks.values())
    }
    return Register(project.root / FOLDER / "withheld", list[str], format_1)
