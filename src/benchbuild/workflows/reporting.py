"""`report` and `score`."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from benchbuild.baselines.external_predictions import score_file
from benchbuild.core.conflicts import keep_out_of_git
from benchbuild.core.disk import replace_files
from benchbuild.core.errors import UserError
from benchbuild.core.memory import no_collection
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.privacy.private_items import PrivateItems, refuse_left_out
from benchbuild.project.folders import Project
from benchbuild.project.runs import Run
from benchbuild.release.gating import flores_tasks
from benchbuild.release.metadata import title_of
from benchbuild.release.option_orders import has_renumbered_options
from benchbuild.release.selection import changed_original
from benchbuild.release.versions import label_orders
from benchbuild.release.withholding import withheld_tasks
from benchbuild.reports.formats import FORMATS, Report
from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.local_names import model_name, unnamed_model
from benchbuild.reports.systems import kinds_of_models
from benchbuild.text.normalise import squeeze
from benchbuild.workflows.arguments import (
    Pairs,
    PathLike,
    ProjectLike,
    TaskLike,
    Tasks,
    as_pairs,
    as_path,
    as_split,
    as_task,
    project_and_tasks,
)

Document = TypeVar("Document")
Formats = Mapping[str, tuple[Callable[[Document], str], str]]  # each one's writer and file name


def benchmarks_of(project: Project, tasks: Sequence[str] = ()) -> dict[str, Benchmark]:
    """The named tasks, or all: each by its name, with the language in front where it is shared."""
    uses = Counter(folder.name for folder in project.task_folders())
    chosen = {}
    for task in [project.task(name) for name in tasks] or project.tasks():
        name = task.folder.name if uses[task.folder.name] == 1 else task.name.replace("/", "_")
        chosen[name] = Benchmark(Ledger(task))
    return chosen


@no_collection()
def report(
    project: ProjectLike = None,
    tasks: Tasks = (),
    split: str = "test",
    *,
    detailed: bool = False,
    withhold: bool | None = None,
) -> Report:
    """Compare all runs of the named tasks, or of all. `write_report` writes the result."""
    project, named = project_and_tasks(project, tasks)
    split = as_split(split)
    settings, benchmarks = project.settings, benchmarks_of(project, [t.name for t in named])
    title = title_of(settings, [each.task.language for each in benchmarks.values()])
    leaderboard = Leaderboard.of(title, benchmarks, split, settings.sizes)
    if not (leaderboard.all_results or leaderboard.rated):
        labelled = any(each.task.type.is_labelled for each in benchmarks.values())
        first = (
            f"Make one: benchbuild baseline {'majority TASK' if labelled else 'llm TASK --model M'}"
        )
        raise UserError(
            "\n".join([*leaderboard.notes, f"There is no run on {split} to report. {first}"])
        )
    reported = {each.task.name: each for each in benchmarks.values()}
    secret = not withheld_tasks(project, withhold).isdisjoint(reported)
    if secret and split == "test" and leaderboard.main_tasks:
        leaderboard.notes.append(
            "The test labels are withheld, and so are the tables that show them."
        )
    others = (Benchmark(Ledger(task)) for task in project.tasks() if task.name not in reported)
    everything = [*reported.values(), *others]
    private = PrivateItems([each.ledger for each in everything]).left_out
    for variant in filter(changed_original, reported.values()):  # it may hold what was taken out
        private[variant.task.name] = set(variant.ledger.records)
    return Report(leaderboard, detailed, secret, flores_tasks(everything), private)


@no_collection()
def write_report(report: Report, path: PathLike, form: str | None = None) -> list[Path]:
    """To a file, in the format that its name ends in; to a folder, in every format."""
    if not isinstance(report, Report):
        raise UserError("Give the result of report(), as in write_report(report(project), path).")
    return write_formats(report, FORMATS, path, form)


def writer_of(formats: Formats[Document], form: str) -> Callable[[Document], str]:
    if form not in formats:
        raise UserError(f'--format: "{form}" is not one of {", ".join(formats)}.')
    return formats[form][0]


def write_formats(
    document: Document, formats: Formats[Document], path: PathLike, form: str | None
) -> list[Path]:
    path = as_path(path)
    suffixes = {Path(file).suffix: name for name, (_, file) in formats.items()}
    if form:
        writer_of(formats, form)
    if path.is_dir() or not (path.suffix or form):
        wanted = {path / file: name for name, (_, file) in formats.items() if form in (None, name)}
    elif form := form or suffixes.get(path.suffix.lower()):
        wanted = {path: form}
    else:
        raise UserError(f"{path.name}: end its name in {', '.join(suffixes)}, or give --format.")
    replace_files({file: formats[name][0](document) for file, name in wanted.items()})
    if project := Project.around(path.resolve().parent):
        keep_out_of_git(project.root, wanted)
    return list(wanted)


def score(
    task: TaskLike,
    file: PathLike,
    model: str | None = None,
    *,
    kind: str | None = None,
    split: str = "test",
    labels: Pairs = None,
    **options: Any,
) -> Run:
    """Score predictions that were made elsewhere. `options` are those of `score_file`."""
    task, file = as_task(task), as_path(file)
    options = {"split": as_split(split), "meanings": as_pairs("--labels", labels)} | options
    model = squeeze(model or "") or unnamed_model(file)
    ledger = Ledger(task)
    # Predictions for a release lack the items that it leaves out, which would count as wrong.
    refuse_left_out(ledger, [options["split"]])
    orders = {step.header.labels for step in ledger.journal.steps}
    orders |= label_orders(task.root, task.name)
    # Labels that were added at the end have changed no number.
    options["reordered"] = any(order != task.type.labels[: len(order)] for order in orders)
    options["reordered"] |= has_renumbered_options(ledger)
    options["unreleased"] = _unreleased(ledger)
    kind = kind or kinds_of_models(Project(task.root)).get(model_name(model, task.root))
    return score_file(Benchmark(ledger), file, model, kind=kind or "other", **options)


def _unreleased(ledger: Ledger) -> set[str]:
    """A task without answers of its own loses the test items that show another task's."""
    if not ledger.task.type.answer_kind.answers and withheld_tasks(Project(ledger.task.root)):
        from benchbuild.workflows.releasing import items_to_release

        with suppress(UserError):  # then there is no export either
            released, _ = items_to_release(ledger.task, None)
            return ledger.records.keys() - {r.id for part in released.splits.values() for r in part}
    return set()
