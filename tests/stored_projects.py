"""Facts about the project in the current folder, for comparing one release with another."""

import json
from collections import Counter
from pathlib import Path

import msgspec
import pyarrow.parquet

from benchbuild.curate.ledger import Ledger
from benchbuild.curate.privacy.people import People
from benchbuild.curate.rating.ratings import Ratings
from benchbuild.project.folders import Project
from benchbuild.project.journal import read_journal
from benchbuild.project.runs import load_predictions, load_runs
from benchbuild.project.verdicts import load_judges
from benchbuild.release.versions import last_version


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def events(task):
    return as_json(read_journal(task.journal)[0])


def event_counts():
    tasks = Project.find().tasks()
    return {task.name: Counter(event["event"] for event in events(task)) for task in tasks}


def people():
    """Each person's variety, consent and credit name, by language."""
    return {
        name: {"variety": person.variety, "consent": person.consent, "credit": person.credit}
        for name, person in People(Path()).known.items()
    }


def ratings(task):
    """The ratings by people that count, and the verdicts of LLM judges."""
    standing = Ratings(Ledger(task)).standing
    rows = [(r.by, r.item, r.aspect, r.replies, r.answer) for r in standing]
    for judge in load_judges(task):
        rows += [(judge.model, v.item, v.aspect, v.replies, v.answer) for v in judge.verdicts]
    return as_json(sorted(rows, key=str))


def runs():
    """Each run's metrics and predictions, by task."""
    return {
        task.name: [
            {"baseline": run.baseline, "model": run.model, "metrics": run.metrics}
            | {"predictions": as_json(load_predictions(run))}
            for run in task_runs
        ]
        for task in Project.find().tasks()
        if (task_runs := load_runs(task))
    }


def release():
    edition = last_version(Path())
    configs = {
        name: {"withheld": config.withheld}
        | {"items": {split: len(items) for split, items in config.items.items()}}
        for name, config in edition.tasks.items()
    }
    return {"version": edition.version, "canary": edition.canary, "configs": configs}


def exported_rows(folder):
    """An export's rows by config and split, without their ids and in a fixed order."""
    tables = {}
    for path in Path(folder).glob("data/*/*.parquet"):
        rows = pyarrow.parquet.read_table(path).drop_columns("id").to_pylist()
        tables[f"{path.parent.name}/{path.stem}"] = sorted(rows, key=str)
    return tables
