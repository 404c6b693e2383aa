"""A file's unpacked bytes, for readers that keep a part of all that they read."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress, no_progress
from benchbuild.sources.io.compression import Stream, display_name, open_bytes
from benchbuild.sources.io.limits import MOST_PACKED

ALWAYS_UNPACKED = 64 << 20  # bytes


@contextmanager
def open_bounded(path: Path, progress: Progress = no_progress) -> Iterator[IO[bytes]]:
    """Like `open_bytes`, but shows its progress, and refuses a file that unpacks without end."""
    with open_bytes(path) as stream:
        yield io.BufferedReader(_Counted(stream, display_name(path), progress), 1 << 16)


class _Counted(io.RawIOBase):
    def __init__(self, stream: Stream, name: str, progress: Progress) -> None:
        self._stream, self._name, self._progress, self._unpacked = stream, name, progress, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count, size = self._stream.readinto(buffer), self._stream.size
        self._unpacked += count
        if size and self._unpacked > max(ALWAYS_UNPACKED, MOST_PACKED * size):
            raise UserError(
                f"{self._name}: unpacks to more than the limit of {MOST_PACKED} times its size. "
                "If it really holds that much, unpack it first."
            )
        self._progress(f"Reading {self._name}", self._stream.position(), size)
        return count
