"""Giving readers a plain file, for one that is compressed, piped in or in an archive."""

import re
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from benchbuild.core.errors import UserError
from benchbuild.sources.io.archives import open_member, open_zip
from benchbuild.sources.io.compression import inner_name, open_bytes
from benchbuild.sources.io.limits import LARGEST_FILE

LONGEST_HEADER = 1 << 16  # bytes
_UNSAFE = re.compile(r'[<>:"|?*\0-\x1f\ud800-\udfff]')

Member = tuple[str, Path]  # its name in the archive, and a copy of it


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    with open_bytes(path) as stream:
        if stream.packed or stream.size is None:
            with _spooled(stream, inner_name(path.name)) as copy:
                yield copy
        else:
            yield path


def zip_members(path: Path, wanted: Callable[[str], bool]) -> Iterator[Member]:
    """Each temporary copy is deleted when the next one is requested."""
    with open_zip(path) as archive:
        for name in sorted({info.filename for info in archive.infolist() if not info.is_dir()}):
            if wanted(name):
                with open_member(archive, name) as member, _spooled(member, name) as copy:
                    yield _UNSAFE.sub("_", name), copy


def tar_members(path: Path, wanted: Callable[[str], bool]) -> Iterator[Member]:
    try:
        with (
            open_bytes(path) as stream,
            tarfile.open(fileobj=stream, mode="r|", tarinfo=_Header) as archive,
        ):
            for member in archive:
                # Links are not followed: they could name any file.
                if (
                    member.isfile()
                    and wanted(member.name)
                    and (file := archive.extractfile(member))
                ):
                    with _spooled(file, member.name) as copy:
                        yield _UNSAFE.sub("_", member.name), copy
    except (tarfile.TarError, RecursionError) as error:
        raise UserError(f"{path.name}: is damaged, or is not a tar archive ({error})") from error


class _Header(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """tarfile reads a long name into memory, whatever size its header claims."""
        if not self.isfile() and self.size > LONGEST_HEADER:
            raise tarfile.TarError("a header is too long")
        return super()._proc_member(archive)  # type: ignore[misc]


@contextmanager
def _spooled(stream: IO[bytes], name: str) -> Iterator[Path]:
    """A temporary copy. Only the last part of the name is used, so it stays in its folder."""
    name = _UNSAFE.sub("_", re.split(r"[/\\]", name)[-1])[-60:].strip(". ") or "text"
    with TemporaryDirectory() as folder:
        with (copy := Path(folder, name)).open("wb") as file:
            while chunk := stream.read(1 << 20):
                file.write(chunk)
                if file.tell() > LARGEST_FILE:
                    raise UserError(
                        f"{name}: unpacks to more than the limit of {LARGEST_FILE >> 30} "
                        "GiB. Unpack it first, and give the file itself."
                    )
        yield copy
