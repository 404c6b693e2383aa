"""Every baseline starts and finishes its run record here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pkgutil import resolve_name
from typing import Any, cast

from msgspec.structs import replace

from benchbuild.core.items import DRAFT_CHANGED
from benchbuild.core.local_paths import public_tag
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.records import Record
from benchbuild.kinds import handler_for
from benchbuild.project.runs import Prediction, Run, Scores, save_run
from benchbuild.project.task import Task
from benchbuild.scoring.answer_order import ROTATED, find_lean, under_every_rotation

NOT_OFFERED = 20.0  # a margin, and not infinity, which JSON cannot hold
MOST_TAG_VALUES = 30  # a tag with more values is like an id, and gets no scores of its own
# From the task, the items to learn from, those to predict, and a seed.
Predictor = Callable[[Task, Sequence[Record], Sequence[Record], int], list[Prediction]]


def start_run(benchmark: Benchmark, baseline: str, packages: Sequence[str], **known: Any) -> Run:
    """A record with all that its signature needs. `known` sets fields of `Run`."""
    versions = {package: version(package) for package in ("benchbuild", "numpy", *packages)}
    task, data = benchmark.task.name, benchmark.hash
    return Run(task=task, baseline=baseline, data_hash=data, versions=versions, **known)


def simple_baseline(task: Task, name: str) -> Predictor:
    """The function that makes the predictions of "majority" or "linear" for this kind of answer."""
    if function := handler_for(task.type).simple_baselines.get(name):
        return cast(Predictor, resolve_name(function))
    raise task.no_labels_error(f"the {name} baseline")


def predict_best(
    records: Sequence[Record], scores: Sequence[Sequence[float]], labels: Sequence[str]
) -> list[Prediction]:
    """Predict the label with the highest score. In a tie, the first label wins.

    The row of an item that offers only the first labels may be short.
    """
    return [
        Prediction(
            record.id, labels[max(range(len(row)), key=row.__getitem__)], padded(row, labels)
        )
        for record, row in zip(records, scores, strict=True)
    ]


def padded(scores: Sequence[float], labels: Sequence[str]) -> list[float]:
    """A score for every label. One that the item does not offer is far below the others."""
    return [*scores, *[min(scores) - NOT_OFFERED] * (len(labels) - len(scores))]


def score_predictions(benchmark: Benchmark, predictions: Sequence[Prediction]) -> Scores:
    return handler_for(benchmark.task.type).scorer(benchmark, [predictions]).scores


def group_by_tag(records: Iterable[Record]) -> dict[str, dict[str, list[str]]]:
    """The items' ids by tag and value, both sorted, for the tags that have few enough values."""
    ids: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        for tag, value in record.tags.items():
            ids[tag][public_tag(tag, value)].append(record.id)
    return {
        tag: dict(sorted(by_value.items()))
        for tag, by_value in sorted(ids.items())
        if len(by_value) <= MOST_TAG_VALUES and tag != DRAFT_CHANGED  # a measure, and no category
    }


def note_unanswered(run: Run, missing: Sequence[bool]) -> None:
    """Record the share for the report, where the stored predictions do not show it."""
    if any(missing):
        run.metrics["unreadable"] = sum(missing) / len(missing)


def finish_run(benchmark: Benchmark, run: Run, predictions: Sequence[Prediction]) -> Run:
    """Score the predictions, overall and by tag, and store the run."""
    records, task_type = benchmark.ledger.records, benchmark.task.type
    outside = [each for each in predictions if records[each.id].out_of_domain]
    main = [each for each in predictions if not records[each.id].out_of_domain] or outside
    by_id = {prediction.id: prediction for prediction in main}
    by_tag = {
        tag: {
            value: score_predictions(benchmark, [by_id[id] for id in ids])
            for value, ids in by_value.items()
        }
        for tag, by_value in group_by_tag(records[id] for id in by_id).items()
    }

    notes = list(run.notes)
    answers = {(each.prediction, *(each.output or each.statistics)) for each in main}
    is_expected = run.baseline == "majority" or task_type.answer_kind.is_forced_choice
    is_unread = run.metrics.get("unreadable") == 1
    if len(main) > 1 and len(answers) == 1 and not (is_expected or is_unread):
        who = "People" if run.baseline == "human" else "It"
        like = ", as the majority baseline does" if task_type.is_labelled else ""
        notes.append(f"{who} gave every item the same answer{like}.")
    scores, details = score_predictions(benchmark, main), dict(run.details)
    metrics, intervals = scores.metrics | run.metrics, scores.intervals | run.intervals
    if any(each.rotations for each in main):
        held = score_predictions(benchmark, under_every_rotation(benchmark, main))
        metrics[ROTATED], intervals[ROTATED] = held.metrics["accuracy"], held.intervals["accuracy"]
    if lean := find_lean(benchmark, run.baseline, main):
        details["lean"] = lean
    finished = replace(
        run,
        items=scores.items,
        metrics=task_type.order_metrics(metrics),
        intervals=intervals,
        details=details,
        out_of_domain=score_predictions(benchmark, outside) if outside else None,
        by_tag=by_tag,
        notes=notes,
    )
    return save_run(benchmark.task, finished, predictions)
