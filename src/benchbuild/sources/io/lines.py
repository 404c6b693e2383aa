"""Reading a source file in any encoding, compressed or not: whole, or line by line."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress, no_progress
from benchbuild.sources.io.compression import display_name, open_bounded, open_bytes
from benchbuild.sources.io.encoding import checked_encoding, decode_checked, undecodable
from benchbuild.sources.io.files import check_size
from benchbuild.sources.io.limits import LONGEST_LINE, check_bytes

HEAD = 1 << 18  # bytes from which the encoding is detected


def read_unpacked(path: Path) -> bytes:
    check_size(path)
    held = io.BytesIO()
    with open_bytes(path) as stream:
        while chunk := stream.read(1 << 20):
            held.write(chunk)
            check_bytes(held.tell(), path.name)
    return held.getvalue()


def read_checked_text(path: Path) -> str:
    """The whole text of a file. Corrupted text is refused."""
    return decode_checked(read_unpacked(path), path.name)


def read_head(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(HEAD)


@contextmanager
def open_text(path: Path, progress: Progress) -> Iterator[io.TextIOWrapper]:
    """The file is opened twice, so it cannot be standard input."""
    encoding = checked_encoding(read_head(path), display_name(path))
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
