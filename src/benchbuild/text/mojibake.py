"""Text that the wrong encoding has corrupted: `für` as `fÃ¼r`, or as `f?r`."""

import re

# The share of non-ASCII bytes that must be valid UTF-8. Normalising corrupted text loses a few,
# and text that really is in another encoding stays far below this.
LEAST_UTF8 = 0.8
BEYOND_CHANCE = 12  # a line with so many non-ASCII letters is not valid UTF-8 by chance
_ASCII = bytes(range(128))
# An accented Latin letter after a plain one, or a dash or a curly quote by itself.
_TELLTALE = re.compile(r"(?:[a-z][\xc0-\u017f]|(?<![^\0-~])[\u2010-\u2026])(?![^\0-~])")
# Two words that are all question marks, a long run of them, or a word with some inside it.
_LOST = re.compile(
    r'\?\?[,.]? \?\?|\?{8}|(?<![^\s",;])[^\W\d_]++(?:\?++[^\W\d_]++)++[.,!]?(?![^\s",;])'
)


def share_of_utf8(data: bytes) -> float:
    """The share of the non-ASCII bytes that are valid UTF-8."""
    read = data.decode(errors="ignore").encode()
    return len(read.translate(None, _ASCII)) / max(1, len(data.translate(None, _ASCII)))


def stray_lines(data: bytes) -> list[int]:
    """The numbers of the lines that are not UTF-8, if other text clearly is."""
    lines = [line.decode(errors="replace") for line in data.splitlines()]
    strays = [number for number, line in enumerate(lines, 1) if "\ufffd" in line]
    valid = [line for line in lines if not line.isascii() and "\ufffd" not in line]
    # In Chinese or Thai code pages, a part of a line often passes for UTF-8 by chance.
    shows_utf8 = (
        len(valid) > len(strays) / 2
        or any(len(line.encode()) - len(line) >= BEYOND_CHANCE for line in valid)
        or any(_TELLTALE.search(line) for line in lines if line.count("\ufffd") < 2)
        or share_of_utf8(data) >= LEAST_UTF8
    )
    return strays if shows_utf8 else []


def has_lost_letters(text: str) -> bool:
    """Windows writes "?" for each letter that its code page lacks."""
    return "?" in text and bool(_LOST.search(text))
