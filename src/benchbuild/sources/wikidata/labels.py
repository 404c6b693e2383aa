"""The labels of any number of entities, in a fixed amount of memory."""

import os
import weakref
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from tempfile import TemporaryFile, gettempdir
from typing import IO, NamedTuple

from benchbuild.core.errors import UserError
from benchbuild.text.normalise import squeeze

ANY_LANGUAGE = "mul"  # Wikidata's code for a default label
MOST_IN_MEMORY = 32 << 20  # bytes of records; the rest go to a temporary file


class Label(NamedTuple):
    text: str
    language: str


def pack(entity: str, label: Label) -> tuple[str, bytes]:
    """The key of the bucket for a label, and its record in that bucket."""
    text = label.text.replace("\n", " ")
    return entity[-4:], f"\n{entity}\t{label.language}\t{text}".encode()


class Labels:
    """Labels as records in byte strings, in buckets by the end of the id, to avoid many objects.

    A language in Latin letters can use tens of millions of default labels, even if it has few of
    its own.
    """

    def __init__(self, languages: Sequence[str]) -> None:
        """Where sources give an entity several labels, the first of `languages` wins."""
        self._languages = languages
        self._buckets: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._held = 0  # bytes
        self._file: IO[bytes] | None = None
        # Where each bucket's parts are in the file: a start, a length, a start, a length...
        self._stored: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))

    def add(self, packed: Iterable[tuple[str, bytes]]) -> None:
        for bucket, record in packed:
            self._buckets[bucket] += record
            self._held += len(record)
        if self._held > MOST_IN_MEMORY:
            try:
                self._store()
            except OSError as error:
                raise UserError(
                    f"{gettempdir()}: cannot hold the dump's labels ({error.strerror}). "
                    "Make room there, or name another folder in the variable TMPDIR."
                ) from error

    def get(self, entity: str) -> Label | None:
        _, *records = self._read(entity[-4:]).split(f"\n{entity}\t".encode())
        found = (record.partition(b"\n")[0].decode().split("\t", 1) for record in records)
        labels = (Label(squeeze(text), language) for language, text in found)
        return min(labels, key=lambda label: self._languages.index(label.language), default=None)

    def _store(self) -> None:
        if self._file is None:
            self._file = TemporaryFile()  # noqa: SIM115 - it lives as long as this object
            weakref.finalize(self, self._file.close)
        self._file.seek(0, os.SEEK_END)
        for bucket, records in self._buckets.items():
            self._stored[bucket].extend((self._file.tell(), self._file.write(records)))
        self._buckets.clear()
        self._held = 0

    def _read(self, bucket: str) -> bytes:
        parts, places = [], self._stored[bucket]
        if self._file:
            for start, length in zip(places[::2], places[1::2], strict=True):
                self._file.seek(start)
                parts.append(self._file.read(length))
        return b"".join([*parts, self._buckets[bucket]])
