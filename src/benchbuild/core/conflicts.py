"""Git conflicts: naming their markers, and preventing them where a file has to change."""

import re
from pathlib import Path

from benchbuild.core.disk import replace_file
from benchbuild.core.errors import UserError

MARKER = re.compile(rb"(?:<{7}|={7}|>{7}|\|{7})(?: |\r?$)")
_OPENING = re.compile(r"^<{7} ", re.MULTILINE)
_CLOSING = re.compile(r"^>{7} ", re.MULTILINE)


def refuse_conflict(text: str, name: str) -> None:
    opening = _OPENING.search(text) if "<<<<<<< " in text else None
    if opening and _CLOSING.search(text, opening.end()):
        line = text.count("\n", 0, opening.start()) + 1
        raise UserError(
            f"{name}, line {line:,}: has a git conflict marker (<<<<<<<), because two copies "
            "changed this file. Keep one of the two versions, and delete the lines that start "
            "with <<<<<<<, ======= and >>>>>>>."
        )


def ignore_in_git(root: Path, pattern: str) -> None:
    path, line = root / ".gitignore", f"**/{pattern}".encode()
    before = path.read_bytes() if path.is_file() else b""
    if line not in before.splitlines():
        gap = b"\n" if before and not before.endswith(b"\n") else b""
        replace_file(path, before + gap + line + b"\n")


def merge_by_union(folder: Path) -> None:
    """Two clones may erase neighbouring lines. This tells git to keep the lines of both."""
    replace_file(folder / ".gitattributes", "*.jsonl merge=union\n")
