"""Users' files, and the one place where their bytes become text."""

from pathlib import Path

from benchbuild.core.conflicts import refuse_conflict
from benchbuild.core.errors import UserError
from benchbuild.sources.io.limits import check_bytes


def require_file(path: Path) -> None:
    if not path.is_file():
        raise UserError(f"{path}: {'is a folder, not a file' if path.is_dir() else 'no such file'}")


def check_size(path: Path) -> None:
    """Refuse a file that is too large to be read whole."""
    require_file(path)
    check_bytes(path.stat().st_size, path.name)


def encoding_of(data: bytes) -> str:
    """Of a file or of its start. What follows a start in plain ASCII is, today, UTF-8."""
    import chardet

    # Plain ASCII that holds "+AGE-" or "~{" would pass for the two that are left out.
    found = chardet.detect(
        data, max_bytes=len(data) + 1, prefer_superset=True, exclude_encodings=("utf-7", "hz")
    )["encoding"]
    return "utf-8" if not found or (found == "Windows-1252" and data.isascii()) else found


def decode(data: bytes, name: str, encoding: str = "") -> str:
    """Text in any encoding, with every kind of line end made `\\n`."""
    try:
        text = data.decode(encoding or encoding_of(data))
    except UnicodeDecodeError as error:
        raise undecodable(name, error) from error
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    refuse_conflict(text, name)
    return text


def undecodable(name: str, error: UnicodeDecodeError, lines_before: int = 0) -> UserError:
    line = lines_before + error.object[: error.start].decode(error.encoding, "replace").count("\n")
    if error.reason in ("unexpected end of data", "truncated data"):
        return UserError(
            f"{name}, line {line + 1:,}: is cut off in the middle of a character. "
            "Copy the file again, or delete that line."
        )
    return UserError(
        f"{name}, line {line + 1:,}: is not text, or has a byte in another encoding. Open the file "
        "as UTF-8, retype or delete what shows as \ufffd, and save it."
    )


def read_text(path: Path) -> str:
    check_size(path)
    return decode(path.read_bytes(), path.name)
