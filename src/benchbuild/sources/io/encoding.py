"""Turning bytes into text: detecting the encoding, and refusing text that is corrupted."""

import io

from benchbuild.core.conflicts import refuse_conflict
from benchbuild.core.errors import UserError
from benchbuild.text.mojibake import has_lost_letters, stray_lines
from benchbuild.text.normalise import visible

DOCUMENTS = (b"%PDF", b"{\\rtf")  # how they start; WordPad and TextEdit save rich text
CORRUPTED_FROM = 1 / 3  # of the lines; a word or two may look so by chance
LOOKED_AT = 1 << 18  # characters in which lost letters are looked for


def encoding_of(data: bytes) -> str:
    """The encoding of a file, or of its start. A start in plain ASCII is read as UTF-8."""
    import chardet

    # Plain ASCII that holds "+AGE-" or "~{" would be detected as UTF-7 or HZ.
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


def text_of_head(head: bytes) -> str:
    """Text that is good enough to detect a file's format. It never fails to decode."""
    return io.TextIOWrapper(io.BytesIO(head), encoding_of(head), "replace").read().lstrip("\ufeff")


def checked_encoding(head: bytes, name: str) -> str:
    """The encoding of a file that is streamed. Refuses it if its first bytes are corrupted."""
    encoding = encoding_of(head)
    _refuse_garbled(head, encoding, name)
    _refuse_lost_letters(head.decode(encoding, "ignore"), name)
    return encoding


def decode_checked(data: bytes, name: str, *, may_lose_letters: bool = False) -> str:
    """Like `decode`, but refuses corrupted text. For text that will become items."""
    if data.startswith(DOCUMENTS):
        raise UserError(f"{name}: is a PDF or rich text. Save it as plain text, in UTF-8.")
    encoding = encoding_of(data)
    text = decode(data, name, encoding).rstrip("\x1a")  # with which DOS's `copy` ends a file
    if "\0" in text:
        raise UserError(has_nul(name, text))
    _refuse_garbled(data, encoding, name)
    if not may_lose_letters:
        _refuse_lost_letters(text, name)
    return text


def has_nul(name: str, text: str, first_line: int = 1) -> str:
    """The error message for a text that has a NUL character."""
    line = first_line + text.count("\n", 0, text.index("\0"))
    return f"{name}: is not text, or has a stray NUL character (line {line:,}). Save it as UTF-8."


def _refuse_garbled(data: bytes, encoding: str, name: str) -> None:
    """One stray byte makes a file of UTF-8 look like another encoding, which garbles all of it."""
    if not encoding.lower().startswith("utf") and (strays := stray_lines(data)):
        raise UserError(
            f"{name}, line {strays[0]:,}: has a byte that is not UTF-8"
            + (f", as do {len(strays) - 1:,} more lines" if strays[1:] else "")
            + ", though other text in the file is UTF-8, and would be garbled. Open the file as "
            "UTF-8, retype or delete what shows as \ufffd, and save it."
        )


def _refuse_lost_letters(text: str, name: str) -> None:
    lines = {n: line for n, line in enumerate(text[:LOOKED_AT].split("\n"), 1) if line.strip()}
    lost = [number for number, line in lines.items() if has_lost_letters(line)]
    if len(lost) > max(1, CORRUPTED_FROM * len(lines)):
        raise UserError(
            f'{name}, line {lost[0]:,}: has "?" in place of letters, as do {len(lost) - 1:,} more '
            f"({visible(lines[lost[0]][:40])}). The file was saved in an encoding that lacks them. "
            'Save the original again as XLSX, "CSV UTF-8" or UTF-8 text.'
        )
