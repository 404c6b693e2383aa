"""A task's Hub configs, as Parquet files."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import pyarrow
import pyarrow.parquet

from benchbuild.core.local_paths import public_tag
from benchbuild.core.tasktype import HubConfig, TaskType
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.public_ids import public_ids
from benchbuild.curate.records import Record
from benchbuild.kinds import handler_for
from benchbuild.release.features import Feature, arrow_type, feature_of
from benchbuild.release.options import Options


@dataclass(frozen=True)
class Config:
    name: str
    features: dict[str, Feature]  # by column
    labels: Sequence[str]
    category: str  # as the Hub names kinds of task
    counts: dict[str, int]  # by split
    files: dict[str, bytes]  # by split

    @property
    def columns(self) -> dict[str, str]:
        """Each with the name of its Arrow type."""
        return {column: str(arrow_type(feature)) for column, feature in self.features.items()}

    @property
    def checksum(self) -> str:
        return sha256(b"".join(self.files.values())).hexdigest()[:16]

    def path(self, split: str) -> str:
        return f"data/{self.name}/{split}.parquet"


def parts_of(benchmark: Benchmark) -> dict[str, list[Record]]:
    """The splits as they are published: none empty, and out-of-domain items apart."""
    parts = {
        split + suffix: [record for record in records if record.out_of_domain == bool(suffix)]
        for suffix in ("", "_ood")
        for split, records in benchmark.splits.items()
    }
    return {name: records for name, records in parts.items() if records}


def is_withheld(record: Record, options: Options) -> bool:
    return bool(options.withhold) and record.split == "test"


def exported_ids(benchmark: Benchmark, options: Options) -> dict[str, str]:
    """Each item's id in the export. Rows go in order of these, so their order tells nothing."""
    ids = {record.id: record.id for part in benchmark.splits.values() for record in part}
    if options.withhold and benchmark.task.type.answer_kind.answers:
        public = public_ids(benchmark.ledger)
        ids |= {record.id: public[record.id] for record in benchmark.splits["test"]}
    return ids


def configs_of(name: str, benchmark: Benchmark, options: Options, canary: str) -> Iterator[Config]:
    if parts := parts_of(benchmark):
        ids = exported_ids(benchmark, options)
        records = [r for part in parts.values() for r in sorted(part, key=lambda r: ids[r.id])]
        task_type = benchmark.task.type
        for view in task_type.views:
            columns = _columns(task_type, view, records, ids, options)
            # In every row, so that it goes wherever the text is copied.
            columns.setdefault("canary", [canary] * len(records))
            yield _config(name + view.suffix, columns, task_type, view, parts)


def _columns(
    task_type: TaskType,
    view: HubConfig,
    records: Sequence[Record],
    ids: Mapping[str, str],
    options: Options,
) -> dict[str, list[Any]]:
    """Where a label is withheld, so is all that could tell it: its name, the tags, the votes."""
    handler = handler_for(task_type)
    blank: dict[str, Any] = dict.fromkeys(task_type.columns)
    told = [
        None if task_type.answer_kind.answers and is_withheld(r, options) else r for r in records
    ]
    names = [str(record.label) if record else "" for record in told]
    rows = [view.columns(blank | r.fields, name) for r, name in zip(records, names, strict=True)]
    columns: dict[str, list[Any]] = {"id": [ids[record.id] for record in records]}
    columns |= {column: [row.get(column) for row in rows] for column in rows[0]}
    columns |= handler.input_columns(records, told) | handler.answer_columns(told)
    for tag in sorted({tag for record in filter(None, told) for tag in record.tags}):
        column = f"tag_{tag}" if tag in (*columns, "label", "canary") else tag
        values = [record.tags.get(tag) if record else None for record in told]
        columns[column] = [public_tag(tag, value) if value else value for value in values]
    if options.label_counts:
        columns |= handler.vote_columns(told)
    return columns


def _config(
    name: str,
    columns: dict[str, list[Any]],
    task_type: TaskType,
    view: HubConfig,
    parts: dict[str, list[Record]],
) -> Config:
    handler = handler_for(task_type)
    labels = list(view.labels or task_type.labels)
    features = {column: feature_of(values) for column, values in columns.items()}
    features |= handler.hub_features(labels)
    dtypes = {column: arrow_type(feature) for column, feature in features.items()}
    # With this, a file that is downloaded without its card still names its labels.
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pyarrow.table(columns, schema=pyarrow.schema(dtypes.items(), metadata))

    files, start = {}, 0
    for split, part in parts.items():
        sink = pyarrow.BufferOutputStream()
        pyarrow.parquet.write_table(table.slice(start, len(part)), sink)
        files[split] = sink.getvalue().to_pybytes()
        start += len(part)
    counts = {split: len(part) for split, part in parts.items()}
    return Config(name, features, labels, handler.hub_category, counts, files)
