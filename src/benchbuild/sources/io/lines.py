"""The lines of a text file of any size and encoding, compressed or not."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress, no_progress
from benchbuild.sources.io.bounded_reading import open_bounded
from benchbuild.sources.io.compression import display_name, open_bytes
from benchbuild.sources.io.encoding import refuse_garbled, refuse_lost_letters
from benchbuild.sources.io.files import encoding_of, undecodable
from benchbuild.sources.io.limits import LONGEST_LINE

HEAD = 1 << 18  # bytes from which the encoding is detected


def read_head(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(HEAD)


def text_of_head(head: bytes) -> str:
    """Text that is good enough to detect a file's format. It never fails to decode."""
    return io.TextIOWrapper(io.BytesIO(head), encoding_of(head), "replace").read().lstrip("\ufeff")


@contextmanager
def open_text(path: Path, progress: Progress) -> Iterator[io.TextIOWrapper]:
    """The file is opened twice, so it cannot be standard input."""
    head, name = read_head(path), display_name(path)
    encoding = encoding_of(head)
    refuse_garbled(head, encoding, name)
    refuse_lost_letters(head.decode(encoding, "ignore"), name)
    with open_bounded(path, progress) as stream, io.TextIOWrapper(stream, encoding) as text:
        yield text


def read_lines(path: Path, progress: Progress = no_progress) -> Iterator[tuple[int, str]]:
    """Each line with its number, without its end."""
    name, number = display_name(path), 0
    with open_text(path, progress) as text:
        try:
            while line := text.readline(LONGEST_LINE):
                number += 1
                if len(line) == LONGEST_LINE:
                    raise UserError(
                        f"{name}, line {number}: is longer than the limit of "
                        f"{LONGEST_LINE:,} characters. Cut it into shorter lines."
                    )
                yield number, line.lstrip("\ufeff").rstrip("\n\x1a")
        except UnicodeDecodeError as error:
            raise undecodable(name, error, number) from error
