"""`import`: bring in items that already exist as a table."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from os.path import normcase
from pathlib import Path
from typing import NamedTuple, cast

from benchbuild.core.errors import UserError
from benchbuild.core.items import Source, digest
from benchbuild.core.memory import no_collection
from benchbuild.core.plurals import count_phrase
from benchbuild.core.progress import FilterCounts
from benchbuild.curate.ingest.candidates import ALREADY_THERE
from benchbuild.curate.ingest.earlier_imports import ImportedFile
from benchbuild.curate.ingest.imports import Import
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.privacy.people import person_named
from benchbuild.project.task import Task
from benchbuild.sources.annotation_tools import as_export, read_labelled
from benchbuild.sources.annotation_tools.answers import Export
from benchbuild.sources.downloads.receipts import receipt_for
from benchbuild.sources.frames import Frame, is_frame, read_frame
from benchbuild.sources.hub import is_hub_name, read_hub
from benchbuild.sources.tables.table import Table, column_key
from benchbuild.tasks.importing.choices import check_same_counting
from benchbuild.tasks.importing.columns import check_mapping
from benchbuild.tasks.importing.exports import reader_for
from benchbuild.tasks.importing.judgements import stored_file_name
from benchbuild.tasks.importing.label_files import join_labels, label_header_score
from benchbuild.tasks.importing.options import RowOptions
from benchbuild.tasks.importing.rows import TableReader
from benchbuild.tasks.importing.selection import parts_with_items
from benchbuild.tasks.importing.spans import read_conll_file
from benchbuild.tasks.importing.splits import split_folder, split_in
from benchbuild.workflows.adding import Added, store_items, tagged
from benchbuild.workflows.arguments import (
    Names,
    Pairs,
    PathLike,
    Paths,
    TaskLike,
    as_list,
    as_pairs,
    as_path,
    as_paths,
    as_split,
    as_tags,
    as_task,
)
from benchbuild.workflows.download_terms import own_terms_notes, with_terms
from benchbuild.workflows.dropped_file import listing_dropped

Input = PathLike | Frame


class _FileWithLabels(NamedTuple):
    file: Input
    label_files: Sequence[Path]


@no_collection()
def import_files(
    task: TaskLike,
    files: PathLike | Frame | Iterable[PathLike | Frame],
    options: RowOptions | None = None,
    *,
    split: str | None = None,
    mapping: Pairs = None,
    labels: Pairs = None,
    annotators: Names = None,
    people: Pairs = None,
    label_files: Paths = None,
    hidden_rows: bool | None = None,
    config: str | None = None,
    licence: str | None = None,
    credit: str = "",
    tags: Pairs = None,
    domain: str | None = None,
    same_file: bool | None = None,
    dry_run: bool = False,
    dropped: PathLike | None = None,
) -> Added:
    """Import files, Hub data sets by name, DataFrames, Datasets or DatasetDicts.

    If any of them has a fault, nothing is imported. `dropped` names a file in which to list
    the rows that are left out. `label_files` hold the labels for files that have only texts.
    `people` names whoever labelled a file, or renames its annotators: `{"1": "ana"}`.

    A file that was imported before replaces what it gave then. It is known by its whole path.
    With `same_file`, it is known by its name alone. Data in memory is known by its contents.
    """
    task, tags, options = as_task(task), as_tags(tags, domain), options or RowOptions()
    if split is not None:
        options = replace(
            options, split="none" if str(split).lower() == "none" else as_split(split)
        )
    options = replace(
        options,
        mapping=as_pairs("--map", mapping) or options.mapping,
        labels=as_pairs("--labels", labels) or options.labels,
        annotators=as_list(annotators) or options.annotators,
        people=_people(people) or options.people,
        hidden_rows=options.hidden_rows if hidden_rows is None else hidden_rows,
    )
    check_mapping(task.type, options.mapping)
    is_one = isinstance(files, str | os.PathLike) or is_frame(files)
    given = [files] if is_one else list(cast(Iterable[PathLike | Frame], files))
    paths = [as_path(file) for file in given if isinstance(file, str | os.PathLike)]
    inputs = _with_label_files(given, label_paths := as_paths(label_files))
    counts, source = FilterCounts(), Source("", "", licence or "unknown", credit)
    with listing_dropped(dropped, task, counts, [*paths, *label_paths]):
        imported = _Reading(task, options, config, source, tags, counts).read_all(inputs)
        ledger = Ledger(task, as_stored=True)
        changes = Import(ledger, imported, counts, same_file)
        step = changes.step()
        is_again = any(earlier.parts for earlier in changes.earlier.values())
        if step.is_empty and not (is_again or counts.dropped[ALREADY_THERE]):
            raise _nothing_to_use(counts)
    ledger = Ledger(task) if task.type.options_by else ledger
    return store_items(ledger, step, counts, dry_run=dry_run)


def _people(given: Pairs) -> dict[str, str]:
    """`ana` is the name of whoever labelled the file, and `1=ana,2=ben` renames its users."""
    if isinstance(given, str) and "=" not in given:
        return {"": person_named(given)}
    return {old: person_named(new) for old, new in as_pairs("--as", given).items()}


def _with_label_files(files: Sequence[Input], label_files: list[Path]) -> list[_FileWithLabels]:
    """Several files of texts each take the file of labels in the same place."""
    if len(files) == 1 or not label_files:
        return [_FileWithLabels(file, label_files) for file in files]
    if len(files) != len(label_files):
        raise UserError(
            f"Give --label-file once for each of the {len(files)} files, in the same order."
        )
    return [
        _FileWithLabels(file, [labels]) for file, labels in zip(files, label_files, strict=True)
    ]


@dataclass
class _Reading:
    """The files of one import. Every fault of every file is reported at once."""

    task: Task
    options: RowOptions
    config: str | None
    terms: Source  # the licence and the credit
    tags: dict[str, str]
    counts: FilterCounts
    faults: list[str] = field(default_factory=list)
    imported: dict[str, ImportedFile] = field(default_factory=dict)
    by_first_number: dict[int | None, str] = field(default_factory=dict)  # a table's name

    def read_all(self, inputs: Sequence[_FileWithLabels]) -> list[ImportedFile]:
        for file, label_files in inputs:
            try:
                self._read(file, label_files)
            except UserError as error:
                self.faults.append(str(error))
        if self.faults:
            raise UserError.listing(_grouped(self.faults), self._remedy())
        check_same_counting(self.task.type, self.by_first_number)
        rows = [row for file in self.imported.values() for row in file.rows]
        if not rows:
            raise _nothing_to_use(self.counts)
        if unlabelled := sum(row.label is None and not row.annotators for row in rows):
            self.counts.notes.append(f"Rows without a label: {unlabelled:,}.")
        return list(self.imported.values())

    def _read(self, file: Input, label_files: Sequence[Path]) -> None:
        id, name, folder, parts = self._open(file)
        with self.counts.of_file(id):
            parts = parts_with_items(name, parts, self.counts)
            if label_files:
                parts = [self._joined(name, parts, label_files)]
        source = Source(name, "", self.terms.licence, self.terms.credit)
        if isinstance(file, str | os.PathLike):
            source = with_terms(source, [receipt_for(as_path(file))], self.terms)
            self.counts.notes += own_terms_notes([as_path(file)], self.terms)
        imported = self.imported.setdefault(id, ImportedFile(id, name))
        with self.counts.of_file(id):
            for part in parts:
                self._add(reader_for(part, self.task.type, self.options, source, folder), imported)

    def _open(self, file: Input) -> tuple[str, str, str, list[Table | Export]]:
        """Its id, its name, the name of its split's folder if it has one, and its tables."""
        kind = type(file).__name__
        if is_frame(file):
            tables = read_frame(file, kind)
            unknown = [table.part for table in tables if table.part and not split_in(table.part)]
            if unknown and not self.options.split:
                raise UserError(
                    f'The key "{unknown[0]}" is not train, validation, dev or test. Rename it, or '
                    "import that part by itself, with split=."
                )
            id = digest([(t.part, t.class_names, [row.cells for row in t.rows]) for t in tables])
            # Each has a name of its own, or it could be taken for a correction of another.
            return id, f"{kind}-{id[:8]}", "", [*map(as_export, tables)]
        if not isinstance(file, str | os.PathLike):
            raise UserError(
                f"Give a file, a DataFrame, a Dataset or a DatasetDict, and not a {kind}."
            )
        if is_hub_name(name := os.fspath(file)):
            tables = read_hub(name, self.config)
            return digest(name, self.config), name, "", [*map(as_export, tables)]
        path, root = as_path(file), self.task.root
        parts = read_conll_file(path, self.task.type, self.options) or read_labelled(
            path, self.options.header_score(self.task.type)
        )
        return _file_id(path, root), stored_file_name(path), split_folder(path, root), parts

    def _joined(self, name: str, parts: Sequence[Table | Export], paths: Sequence[Path]) -> Export:
        mapping = self.options.mapping
        labels = []
        for path in paths:
            found = read_labelled(path, label_header_score(mapping))
            labels.append(_only(path.name, parts_with_items(path.name, found, self.counts)))
        if isinstance(texts := _only(name, parts), Export):
            raise UserError(f"{name}: has labels of its own. Import it without --label-file.")
        return join_labels(texts, labels, mapping, self.counts)

    def _add(self, reader: TableReader, file: ImportedFile) -> None:
        file.rows += tagged(reader.read(self.counts, self.faults), self.tags)
        self.by_first_number.setdefault(reader.first_number, reader.table.name)
        people = {person_named(person) for person in reader.people if person}
        file.judges |= {("blind", person) for person in people}
        if "" in reader.people or self.options.mapping.get("label") == "":
            file.judges.add(("reference", ""))
        file.columns.update(reader.table.columns, map(column_key, people))
        file.tags.update(reader.tags)
        file.guessed |= reader.labels.guessed
        file.meanings |= {
            value.casefold(): reader.labels.copy()(value) or "" for value in reader.labels.given
        }
        file.split_option = self.options.split or ""
        file.mapping = {
            role: name and column_key(name) for role, name in self.options.mapping.items()
        }
        file.read |= reader.columns
        file.gives_splits |= bool(self.options.split) or "split" in reader.columns

    def _remedy(self) -> str:
        if not any(': label "' in fault for fault in self.faults):
            return "Nothing was imported."
        return (
            f"Nothing was imported. Fix such labels in the file, add them to labels in "
            f"{self.task.name}/task.toml, or say what they mean with --labels VALUE=LABEL."
        )


def _grouped(faults: Iterable[str]) -> list[str]:
    """A fault that many rows of a file share is said once, with the first of those rows."""
    alike = defaultdict[str, list[str]](list)
    for fault in dict.fromkeys(faults):
        alike[re.sub(r", row \d+:", ":", fault, count=1)].append(fault)
    lines = []
    for same in alike.values():
        more = f"{same[0].removesuffix('.')}. The same is true of {len(same) - 1:,} more rows."
        lines += same if len(same) <= 3 else [more]
    return lines


def _only(name: str, parts: Sequence[Table | Export]) -> Table | Export:
    if len(parts) > 1:
        raise UserError(f"{name}: has {len(parts)} tables. With --label-file, a file needs one.")
    return parts[0]


def _nothing_to_use(counts: FilterCounts) -> UserError:
    reasons = ", ".join(count_phrase(count, why) for why, count in counts.dropped.most_common())
    return UserError(f"Nothing was imported, since every row was left out: {reasons}.")


def _file_id(path: Path, root: Path) -> str:
    """Hashed, since a folder's name may be a person's."""
    path, root = path.resolve(), root.resolve()
    whole = digest(normcase(path.as_uri()))
    return f"{whole}-{digest(path.relative_to(root).parts)}" if path.is_relative_to(root) else whole
