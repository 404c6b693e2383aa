"""Every baseline starts and finishes its run record here."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from msgspec.structs import replace

from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.records import Record
from benchbuild.project.runs import Prediction, Run, Scores, save_run
from benchbuild.scoring.classification_metrics import score
from benchbuild.scoring.corpus_metrics import score_sums, text_statistics
from benchbuild.scoring.first_metric import first_metric_first
from benchbuild.scoring.significance import clusters

MOST_TAG_VALUES = 30  # a tag with more names items and does not group them


def start_run(benchmark: Benchmark, baseline: str, packages: Sequence[str], **known: Any) -> Run:
    """A record with all that its signature needs. `known` sets fields of `Run`."""
    versions = {package: version(package) for package in ("benchbuild", "numpy", *packages)}
    task, data = benchmark.task.name, benchmark.hash
    return Run(task=task, baseline=baseline, data_hash=data, versions=versions, **known)


def predict_best(
    records: Sequence[Record], scores: Sequence[Sequence[float]], labels: Sequence[str]
) -> list[Prediction]:
    """Take the label with the highest score, and the first of equals."""
    return [
        Prediction(record.id, labels[max(range(len(labels)), key=row.__getitem__)], list(row))
        for record, row in zip(records, scores, strict=True)
    ]


def predict_texts(benchmark: Benchmark, run: Run, outputs: Mapping[str, str]) -> list[Prediction]:
    """Compare texts, by item, with their references. The run is told sacreBLEU's signatures."""
    records, target = benchmark.ledger.records, benchmark.task.type.target
    references = [str(records[id].fields[target]) for id in outputs]
    rows, run.details["sacrebleu"] = text_statistics([*outputs.values()], references)
    return [
        Prediction(id, None, [], [outputs[id]], row) for id, row in zip(outputs, rows, strict=True)
    ]


def score_predictions(benchmark: Benchmark, *runs: Sequence[Prediction]) -> Scores:
    """One run's scores, or the mean of several on the same items."""
    task_type = benchmark.task.type
    answers = [each for run in runs for each in run]
    tied = clusters(benchmark, [each.id for each in answers])
    groups = [tied[each.id] for each in answers]
    seeds = [seed for seed, run in enumerate(runs) for _ in run]
    if task_type.output == "reply":  # people's ratings score it
        return Scores(len(runs[0]), {}, {})
    if not task_type.is_labelled:
        return score_sums(task_type.metrics, [each.statistics for each in answers], groups, seeds)
    return score(*label_numbers(benchmark, answers), len(task_type.labels), groups, seeds)


def label_numbers(
    benchmark: Benchmark, answers: Sequence[Prediction]
) -> tuple[list[int], list[int]]:
    """The gold labels and the answers, numbered as `metrics.score` takes them."""
    numbers = {name: number for number, name in enumerate([*benchmark.task.type.labels, None])}
    records = benchmark.ledger.records
    gold = benchmark.label_ids([records[each.id] for each in answers])
    return gold, [numbers[each.prediction] for each in answers]


def finish_run(benchmark: Benchmark, run: Run, predictions: Sequence[Prediction]) -> Run:
    """Score the predictions, overall and by tag, and store the run."""
    records = benchmark.ledger.records
    outside = [each for each in predictions if records[each.id].out_of_domain]
    inside = [each for each in predictions if not records[each.id].out_of_domain]
    main = inside or outside
    tagged: defaultdict[str, defaultdict[str, list[Prediction]]]
    tagged = defaultdict(lambda: defaultdict(list))
    for each in main:
        for tag, value in records[each.id].tags.items():
            tagged[tag][value].append(each)

    notes = list(run.notes)
    answers = {(each.prediction, *(each.output or each.statistics)) for each in main}
    if len(answers) == 1 < len(main) and run.baseline != "majority":
        like = ", as the majority baseline does" * benchmark.task.type.is_labelled
        who = "People" if run.baseline == "human" else "It"
        notes.append(f"{who} gave every item the same answer{like}.")
    scores = score_predictions(benchmark, main)
    finished = replace(
        run,
        items=scores.items,
        metrics=first_metric_first(benchmark.task.type, scores.metrics | run.metrics),
        intervals=scores.intervals | run.intervals,
        out_of_domain=score_predictions(benchmark, outside) if outside else None,
        by_tag={
            tag: {value: score_predictions(benchmark, parts[value]) for value in sorted(parts)}
            for tag, parts in sorted(tagged.items())
            if len(parts) <= MOST_TAG_VALUES
        },
        notes=notes,
    )
    return save_run(benchmark.task, finished, predictions)
