"""Reading a file whose text will become items, and refusing it if that text is spoilt."""

import io
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.sources.io.compression import open_bytes
from benchbuild.sources.io.files import check_size, decode, encoding_of
from benchbuild.sources.io.limits import check_bytes
from benchbuild.text.mojibake import has_lost_letters, stray_lines
from benchbuild.text.normalise import visible

DOCUMENTS = (b"%PDF", b"{\\rtf")  # how they start; WordPad and TextEdit save rich text
CORRUPTED_FROM = 1 / 3  # of the lines; a word or two may look so by chance
LOOKED_AT = 1 << 18  # characters in which lost letters are looked for


def read_unpacked(path: Path) -> bytes:
    check_size(path)
    held = io.BytesIO()
    with open_bytes(path) as stream:
        while chunk := stream.read(1 << 20):
            held.write(chunk)
            check_bytes(held.tell(), path.name)
    return held.getvalue()


def read_legible(path: Path) -> str:
    """The text of a file, which may be compressed."""
    return legible(read_unpacked(path), path.name)


def legible(data: bytes, name: str, *, may_lose_letters: bool = False) -> str:
    if data.startswith(DOCUMENTS):
        raise UserError(f"{name}: is a PDF or rich text. Save it as plain text, in UTF-8.")
    encoding = encoding_of(data)
    text = decode(data, name, encoding).rstrip("\x1a")  # with which DOS's `copy` ends a file
    if "\0" in text:
        raise UserError(has_nul(name, text))
    refuse_garbled(data, encoding, name)
    if not may_lose_letters:
        refuse_lost_letters(text, name)
    return text


def has_nul(name: str, text: str, first_line: int = 1) -> str:
    """The message for a text that has one."""
    line = first_line + text.count("\n", 0, text.index("\0"))
    return f"{name}: is not text, or has a stray NUL character (line {line:,}). Save it as UTF-8."


def refuse_garbled(data: bytes, encoding: str, name: str) -> None:
    """One stray byte makes a file of UTF-8 pass for another encoding, which garbles all of it."""
    if not encoding.lower().startswith("utf") and (strays := stray_lines(data)):
        raise UserError(
            f"{name}, line {strays[0]:,}: has a byte that is not UTF-8"
            + (f", as do {len(strays) - 1:,} more lines" if strays[1:] else "")
            + ", though other text in the file is UTF-8, and would be garbled. Open the file as "
            "UTF-8, retype or delete what shows as \ufffd, and save it."
        )


def refuse_lost_letters(text: str, name: str) -> None:
    lines = {n: line for n, line in enumerate(text[:LOOKED_AT].split("\n"), 1) if line.strip()}
    lost = [number for number, line in lines.items() if has_lost_letters(line)]
    if len(lost) > max(1, CORRUPTED_FROM * len(lines)):
        raise UserError(
            f'{name}, line {lost[0]:,}: has "?" in place of letters, as do {len(lost) - 1:,} more '
            f"({visible(lines[lost[0]][:40])}). The file was saved in an encoding that lacks them. "
            'Save the original again as XLSX, "CSV UTF-8" or UTF-8 text.'
        )
