"""Git conflicts: naming their markers, and preventing them where a file has to change."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path

from benchbuild.core.disk import replace_file
from benchbuild.core.errors import UserError

MARKER = re.compile(rb"(?:<{7}|={7}|>{7}|\|{7})(?: |\r?$)")
_OPENING = re.compile(r"^<{7} ", re.MULTILINE)
_CLOSING = re.compile(r"^>{7} ", re.MULTILINE)
_GLOB_MARK = re.compile(r"[\\*?\[]")


def refuse_conflict(text: str, name: str) -> None:
    """Refuse free text with a whole conflict. One marker alone may be a quotation or a heading."""
    opening = _OPENING.search(text) if "<<<<<<< " in text else None
    if opening and _CLOSING.search(text, opening.end()):
        raise _conflict(name, text.count("\n", 0, opening.start()) + 1, "<<<<<<<")


def refuse_marker(path: Path, name: str) -> None:
    """Name any marker in a file that could not be parsed, even one that was left over."""
    lines = path.read_bytes().removeprefix(BOM_UTF8).splitlines()
    for number, line in enumerate(lines, 1):
        if MARKER.match(line):
            raise _conflict(name, number, line[:7].decode())


def _conflict(name: str, line: int, marker: str) -> UserError:
    return UserError(
        f"{name}, line {line:,}: has a git conflict marker ({marker}), because two copies "
        "changed this file. Keep one of the two versions, and delete the lines that start "
        "with <<<<<<<, ======= and >>>>>>>."
    )


def ignore_in_git(root: Path, pattern: str) -> None:
    _add_lines(root / ".gitignore", [f"**/{pattern}"])


def keep_out_of_git(root: Path, files: Iterable[Path]) -> None:
    """Have this clone's git ignore output files in the project, which each clone writes anew.

    No .gitignore would do: the project's could conflict, and the Hub obeys one beside the files.
    """
    root = root.resolve()
    if top := next((each for each in (root, *root.parents) if (each / ".git").is_dir()), None):
        inside = (path for path in map(Path.resolve, files) if root in path.parents)
        names = (_GLOB_MARK.sub(r"\\\g<0>", p.relative_to(top).as_posix()) for p in inside)
        _add_lines(top / ".git" / "info" / "exclude", (f"/{name}" for name in names))


def _add_lines(path: Path, lines: Iterable[str]) -> None:
    before = path.read_bytes().splitlines() if path.is_file() else []
    if new := [line for line in map(str.encode, lines) if line not in before]:
        replace_file(path, b"".join(line + b"\n" for line in (*before, *new)))


def merge_by_union(folder: Path) -> None:
    """Two clones may erase neighbouring lines. This tells git to keep the lines of both."""
    replace_file(folder / ".gitattributes", "*.jsonl merge=union\n")
