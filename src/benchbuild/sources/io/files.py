"""Checking that a file exists and is not too large, and reading a small one as text."""

from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.sources.io.encoding import decode
from benchbuild.sources.io.limits import check_bytes


def require_file(path: Path) -> None:
    if not path.is_file():
        raise UserError(f"{path}: {'is a folder, not a file' if path.is_dir() else 'no such file'}")


def check_size(path: Path) -> None:
    """Refuse a file that is too large to be read whole."""
    require_file(path)
    check_bytes(path.stat().st_size, path.name)


def read_text(path: Path) -> str:
    check_size(path)
    return decode(path.read_bytes(), path.name)
