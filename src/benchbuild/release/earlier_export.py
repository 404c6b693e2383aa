"""What an earlier export left in a folder or a Hub repository, as its own files tell it."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from benchbuild.kinds.label import NO_LABEL
from benchbuild.release.card import Card
from benchbuild.sources.io.encoding import decode
from benchbuild.tasks.answers.scale import write_number

CARD, CROISSANT = "README.md", "croissant.json"
DATA_PATH = re.compile(r"data/([^/]+)/((?:train|validation|test)(?:_ood)?)\.parquet")
_ANSWERS = ("target_text", "ner_tags", "answers")  # these columns are null where withheld

Row = dict[str, Any]


@dataclass(frozen=True)
class DataFile:
    config: str
    split: str
    table: pyarrow.Table

    @classmethod
    def read(cls, path: str, content: bytes) -> "DataFile | None":
        """None unless benchbuild wrote it."""
        try:
            table = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content)).read()
        except (pyarrow.ArrowException, OSError):
            return None
        place = DATA_PATH.fullmatch(path)
        is_ours = {"id", "canary"} <= set(table.column_names)
        return cls(place[1], place[2], table) if place and is_ours else None

    @cached_property
    def rows(self) -> list[Row]:
        return list(self.table.to_pylist())

    @property
    def first_rows(self) -> list[Row]:
        return list(self.table.slice(0, 1).to_pylist())

    @cached_property
    def labels(self) -> tuple[str, ...]:
        described = json.loads((self.table.schema.metadata or {}).get(b"huggingface", "{}"))
        return tuple(
            described.get("info", {}).get("features", {}).get("label", {}).get("names", ())
        )

    def label_of(self, row: Row) -> str:
        """A row's label or score, as the journal writes it."""
        number = row["label"]
        return self.labels[number] if isinstance(number, int) else write_number(number)

    @property
    def is_test(self) -> bool:
        return self.split.startswith("test")

    @property
    def withholds(self) -> bool:
        return self.is_test and any(has_answer(row) is False for row in self.first_rows)


def has_answer(row: Row) -> bool | None:
    """None in a task that has no answers."""
    if "label" in row:
        return bool(row["label"] != NO_LABEL)
    return next((row[column] is not None for column in _ANSWERS if column in row), None)


@dataclass(frozen=True)
class Earlier:
    files: dict[str, bytes] = field(default_factory=dict)  # only those that a release replaces
    address: str = ""  # of a Hub repository

    @classmethod
    def read(
        cls, paths: Collection[str], fetch: Callable[[str], bytes], address: str = ""
    ) -> "Earlier":
        files = {name: fetch(name) for name in (CARD, CROISSANT) if name in paths}
        card = card_in(files)
        listed, theirs = card.data_files(), card.without_tasks().data_files()
        for path in sorted(path for path in paths if DATA_PATH.fullmatch(path)):
            if path not in theirs:
                content = fetch(path)
                # One that no card lists is ours if it looks so: the card may have been deleted.
                if path in listed or DataFile.read(path, content):
                    files[path] = content
        return cls(files, address)

    @classmethod
    def in_folder(cls, folder: Path) -> "Earlier":
        found = [folder / CARD, folder / CROISSANT, *folder.glob("data/*/*.parquet")]
        paths = {path.relative_to(folder).as_posix() for path in found if path.is_file()}
        return cls.read(paths, lambda path: (folder / path).read_bytes())

    @cached_property
    def card(self) -> Card:
        return card_in(self.files)

    @cached_property
    def data(self) -> list[DataFile]:
        found = (DataFile.read(p, data) for p, data in self.files.items() if DATA_PATH.fullmatch(p))
        return [file for file in found if file]

    @property
    def canary(self) -> str:
        return next((row["canary"] for file in self.data for row in file.first_rows), "")

    def of(self, config: str) -> list[DataFile]:
        return [file for file in self.data if file.config == config]


def rows_in(files: Iterable[DataFile]) -> list[Row]:
    return [row for file in files for row in file.rows]


def card_in(files: Mapping[str, bytes]) -> Card:
    return Card.parse(decode(files[CARD], CARD)) if CARD in files else Card()
