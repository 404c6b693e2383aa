"""`export` and `publish`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchbuild.baselines.llm.eval_set import Setting
from benchbuild.core.conflicts import keep_out_of_git
from benchbuild.core.disk import replace_files, replacing
from benchbuild.core.errors import UserError
from benchbuild.core.memory import no_collection
from benchbuild.core.results import Results
from benchbuild.curate.benchmark import Benchmark
from benchbuild.project.folders import Project
from benchbuild.project.task import Task
from benchbuild.release import harnesses
from benchbuild.release.card_warnings import recall_warnings
from benchbuild.release.earlier_export import CARD, Earlier
from benchbuild.release.inspect_tasks import Inspect
from benchbuild.release.lm_eval import LmEval
from benchbuild.release.option_orders import record_option_orders
from benchbuild.release.options import Options
from benchbuild.release.progress import mark_reached
from benchbuild.release.receipts import check_synced, receipt_for
from benchbuild.release.repository import Release, assemble, canary_of, secrets_of, write_folder
from benchbuild.release.versions import (
    FOLDER,
    ReleaseVersion,
    record_of,
)
from benchbuild.release.withholding import record_withheld, withheld_tasks
from benchbuild.workflows.arguments import (
    Names,
    PathLike,
    ProjectLike,
    Tasks,
    as_path,
    each_of,
    project_and_tasks,
    refuse_unknown_options,
)
from benchbuild.workflows.clearance import (
    Audited,
    audit_project,
    clear_items,
    unasked_note,
    with_items,
    withheld_kinds,
)

if TYPE_CHECKING:
    from benchbuild.release.upload import Published

__all__ = ["Options", "Setting", "export", "export_harness", "prepare", "publish"]

_HARNESSES = {"lm-eval": LmEval(), "inspect": Inspect()}
_NOTHING = (
    "No task has gold items in a split yet, so there is nothing to release. "
    "See what is left to do: benchbuild status"
)


def prepare(
    project: ProjectLike,
    tasks: Tasks = (),
    options: Options | None = None,
    *,
    strict: bool = False,
) -> Release:
    """The release of the named tasks, or of all, in memory. If `strict`, any error stops it."""
    project, tasks = _named(project, tasks)
    return _prepare(project, audit_project(project, tasks, strict), options, Earlier())


def items_to_release(task: Task, withhold: bool | None) -> tuple[Benchmark, Options]:
    """What an export of this task alone would hold, and its options."""
    project = Project(task.root)
    audited = audit_project(project, [task.name], strict=False)
    selection = clear_items(project, audited, Options(withhold=withhold), Earlier()).selection
    [(name, benchmark)] = selection.chosen.items()
    return benchmark, selection.options_of(name)


def export(
    project: ProjectLike,
    folder: PathLike,
    tasks: Tasks = (),
    options: Options | None = None,
    *,
    record: bool = False,
    **choices: bool | None,
) -> Release:
    """Write the benchmark for the Hub. With `record` it counts as a release, as `publish` does.

    `choices` are the fields of `Options`, such as `anonymous=True`.
    """
    project, tasks = _named(project, tasks)
    folder, options = _output_folder(project, folder), _with_choices(options, choices)
    if record and options and options.anonymous:
        raise UserError("An anonymous export cannot be recorded as a release. Leave out --record.")
    audited, earlier = audit_project(project, tasks, strict=record), Earlier.in_folder(folder)
    if CARD in earlier.files and not earlier.card.is_ours:
        raise UserError(
            f"{folder}: has a {CARD} that benchbuild did not write. Use another folder."
        )
    release = _prepare(project, audited, options, earlier)
    withheld = release.secrets.withheld
    outdated = harnesses.outdated_configs(folder, audited.without_private, withheld)
    edition = release.edition if record else None
    with _remembering(project, options, withheld, release.tasks, edition, tasks, public=record):
        if record:  # someone may upload the folder by hand
            replace_files(receipt_for(project.root, release.files))
        write_folder(release, folder)
        harnesses.remove_configs(outdated)
    keep_out_of_git(project.root, (folder / path for path in release.files))
    if not (options and options.anonymous):
        mark_reached(_released(audited, release), "published" if record else "exported")
    return replace(release, notes=[*release.notes, *_removed(outdated.values())])


def export_harness(
    project: ProjectLike,
    folder: PathLike,
    tasks: Tasks = (),
    options: Options | None = None,
    settings: Sequence[Setting] = (),
    *,
    format: str = "lm-eval",
    prompts: Names = None,
    shots: Names = 0,
    **choices: bool | None,
) -> tuple[list[harnesses.HarnessTask], list[str]]:
    """Write a config for each task under each setting. Returns them, and notes.

    By default, the settings are the usual prompt and any other `prompts`, with each of `shots`.
    `format` is "lm-eval" or "inspect".
    """
    if not (harness := _HARNESSES.get(format)):
        raise UserError(f'format "{format}" is not one of {", ".join(_HARNESSES)}.')
    if any(setting.rotate for setting in settings):
        raise UserError("An export cannot rotate options. Use: benchbuild baseline llm --rotate")
    if not all(map(str.isdecimal, counts := each_of(shots))):
        raise UserError("--shots must be whole numbers, such as 0,2.")
    names = dict.fromkeys([Setting.prompt, *each_of(prompts)])
    settings = settings or [Setting(name, int(count)) for name in names for count in counts]
    project, tasks = _named(project, tasks)
    folder, options = _output_folder(project, folder), _with_choices(options, choices)
    audited, there = audit_project(project, tasks, strict=False), harnesses.configs_in(folder)
    beside = {task for task, _ in there.values()}
    cleared = clear_items(
        project, audited, options, Earlier(), beside, harnesses.withheld_in(folder)
    )
    selection, secrets = cleared.selection, secrets_of(project, cleared.selection)
    if found := secrets.among(Earlier.in_folder(folder).files):
        raise UserError(
            f"{folder}: also has an export for the Hub, which holds {' and '.join(sorted(found))}. "
            "Export that again first, or take another folder."
        )
    canary = canary_of(project, audited.benchmarks, cleared.before)
    written, notes = harnesses.harness_tasks(harness, selection, settings, canary, secrets)
    own = {path: task for path, (task, _) in there.items() if path.suffix == harness.suffix}
    stale = {path: task for path, task in own.items() if task in audited.named}
    stale |= harnesses.outdated_configs(folder, audited.without_private, selection.withheld)
    if not (written or stale):
        closing = "There is nothing for the harness to run. See why: benchbuild status"
        raise UserError.listing(notes, closing)
    with _remembering(project, options, selection.withheld, {task.origin for task in written}):
        files = harnesses.write_harness(harness, written, folder, selection, stale)
        keep_out_of_git(project.root, files)
    again = {task.origin for task in written}
    notes += _removed(
        [task for path, task in stale.items() if path not in own or task not in again]
    )
    if withheld_kinds(selection):
        notes.append(harness.without_answers)
    return Results(written), [*cleared.notes, *notes]


def _removed(tasks: Collection[str]) -> list[str]:
    gone = ", ".join(sorted(set(tasks)))
    return [f"Removed the outdated harness configs of {gone}."] if gone else []


def publish(
    project: ProjectLike,
    repo_id: str,
    tasks: Tasks = (),
    options: Options | None = None,
    *,
    public: bool = False,
    gate: bool = True,
    squash_history: bool | None = None,
    confirm: Callable[[str], bool] | None = None,
    record_lost: bool = False,
    dry_run: bool = False,
    **choices: bool | None,
) -> tuple[Release, "Published"]:
    """Upload a release in one commit, tag it, and record it in the project.

    If a public history would hold erased text or withheld answers, `squash_history` decides, or
    else `confirm` is asked whether to squash it. Without either, nothing is sent.
    `record_lost` allows replacing a release on the Hub that this project has no record of.
    A `dry_run` makes the release in memory, and does not contact the Hub.
    """
    from benchbuild.release import upload

    project, tasks = _named(project, tasks)
    options = _with_choices(options, choices)
    upload.check_repo_id(repo_id)
    audited = audit_project(project, tasks, strict=True)
    if dry_run:
        release = _prepare(project, audited, options, Earlier())
        return release, upload.Published("", gate and release.card.is_gated, [])
    (project.root / FOLDER).mkdir(exist_ok=True)
    remote = upload.look_at(repo_id, public=public)
    release = _prepare(project, audited, options, remote.earlier)
    if not record_lost:
        check_synced(project.root, remote.repo_id, remote.earlier, release.files)
    if public and release.unasked:
        raise UserError(f"{release.unasked} Nothing was released.")
    history, notes = upload.check_history(
        release, remote, public=public, squash=squash_history, confirm=confirm
    )
    withheld, edition = release.secrets.withheld, release.edition
    with _remembering(project, options, withheld, release.tasks, edition, tasks, public=public):
        replace_files(receipt_for(project.root, release.files))
        published = upload.upload(release, remote, public=public, gate=gate, squash=history)
    mark_reached(_released(audited, release), "published")
    return release, replace(published, notes=[*notes, *published.notes])


def _released(audited: Audited, release: Release) -> list[Benchmark]:
    return [each for each in audited.benchmarks if each.task.name in release.tasks]


def _named(project: ProjectLike, tasks: Tasks) -> tuple[Project, list[str]]:
    project, named = project_and_tasks(project, tasks)
    return project, [task.name for task in named]


def _output_folder(project: Project, given: PathLike) -> Path:
    folder = as_path(given)
    for own in (FOLDER, "datasets"):
        if folder.resolve().is_relative_to((project.root / own).resolve()):
            raise UserError(
                f"{folder}: the project keeps its own files in {own}/. Use another folder."
            )
    return folder


def _with_choices(options: Options | None, choices: Mapping[str, Any]) -> Options:
    refuse_unknown_options(choices, Options)
    given = {name: value for name, value in choices.items() if value is not None}
    return replace(options or Options(), **given)


@contextmanager
def _remembering(
    project: Project,
    options: Options,
    withheld: Collection[str],
    going: Collection[str],
    edition: ReleaseVersion | None = None,
    named: Collection[str] = (),
    *,
    public: bool = False,
) -> Iterator[None]:
    """Record a release once the block has written it. Fail first if it cannot be recorded."""
    choice = record_withheld(
        project, withheld, going, asked=options.withhold, public=public, named=named
    )
    if withheld_tasks(project) <= set(withheld):  # withholding counts even if the block is cut off
        replace_files(choice)
        choice = {}
    choice |= record_option_orders(task for task in project.tasks() if task.name in going)
    if edition:
        choice |= record_of(project.root, edition)
    with replacing(choice):
        yield


@no_collection()
def _prepare(
    project: Project, audited: Audited, options: Options | None, earlier: Earlier
) -> Release:
    cleared = clear_items(project, audited, options, earlier)
    chosen = cleared.selection.chosen
    if not (earlier.data or earlier.card.is_ours or with_items(chosen)):
        raise UserError(_NOTHING)
    release = assemble(project, cleared.selection, cleared.findings, cleared.before)
    notes = [*cleared.notes, *release.notes]
    if release.stale:
        notes.append(f"Removed what the project no longer has: {', '.join(sorted(release.stale))}.")
    tested = (name for name, each in chosen.items() if each.splits["test"])
    if unchecked := [name for name in tested if recall_warnings(chosen[name]) is None]:
        notes.append(
            f"{', '.join(unchecked)}: not checked as it is now, so the card may lack warnings, "
            "such as of shortcuts. Run first: benchbuild check"
        )
    return replace(release, notes=notes, unasked=unasked_note(chosen.values(), audited.benchmarks))
