"""Zip archives that cannot exhaust memory."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from benchbuild.core.errors import UserError
from benchbuild.sources.io.files import require_file
from benchbuild.sources.io.limits import LARGEST_FILE, MOST_PACKED, check_bytes

# zipfile raises the last two for a corrupted header.
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


def check_archive(data: bytes, name: str) -> None:
    """Refuse a zip that holds too much to be read whole."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_bytes(sum(member.file_size for member in archive.infolist()), name)
    except ZIP_DAMAGE as error:
        raise UserError(f"{name}: is cut off or damaged ({error}). Copy it again.") from error


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """An archive. Damage that shows while its members are read is reported too."""
    require_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except ZIP_DAMAGE as error:
        raise UserError(f"{path.name}: is damaged, or is not a zip archive ({error})") from error


def open_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    """One file of an archive, as a stream. zipfile reads no more than the size it declares."""
    place = f"{Path(archive.filename or '').name}, {name}"
    try:
        member = archive.getinfo(name)
        if member.file_size > min(LARGEST_FILE, (1 << 20) + MOST_PACKED * member.compress_size):
            raise UserError(
                f"{place}: would unpack to {member.file_size / 2**20:,.0f} MiB. The limits are "
                f"{LARGEST_FILE >> 30} GiB, and {MOST_PACKED} times the packed size."
            )
        # zipfile inflates the other methods without a bound, whatever size is declared.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UserError(f"{place}: uses an unusual compression method. Unpack it first.")
        return archive.open(member)
    except KeyError as error:
        raise UserError(f"{place}: is missing from the archive. Copy it again.") from error
    except (OSError, NotImplementedError) as error:
        raise UserError(f"{place}: is damaged ({error}). Copy the archive again.") from error
    except RuntimeError as error:
        raise UserError(f"{place}: needs a password. Unpack it first.") from error
