"""The forms in which text is stored, compared and shown."""

import re
import unicodedata
from typing import Literal

APOSTROPHES = "'’ʼ‘`´ʹ′"
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
# Cyrillic, then Greek letters, and the Latin ones that they look like.
LOOK_ALIKES = str.maketrans(
    "аеіјорсухѕАВЕІЈКМНОРСТХЅοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "aeijopcyxsABEIJKMHOPCTXSoABEZHIKMNOPTYX"
)
_LONG_RUN_OF_MARKS = re.compile(
    r"([^\w\s]{200})"
)  # `re` takes no combining mark for a word character
_PICTURES = {code: 0x2400 + code for code in range(0x20) if code not in b"\t\n"} | {
    code: ord("␦") for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)
}
MISSING = ("", "nan", "na", "n/a", "#n/a", "null")  # as pandas, R, Excel and databases write it


def normalised(form: Literal["NFC", "NFD", "NFKC"], text: str) -> str:
    """Python sorts combining marks in quadratic time, so an unnaturally long run is cut up."""
    if len(text) < 2000:
        return unicodedata.normalize(form, text)
    return "".join(unicodedata.normalize(form, part) for part in _LONG_RUN_OF_MARKS.split(text))


def nfc(text: str) -> str:
    return normalised("NFC", text)


def squeeze(text: str) -> str:
    """NFC on one line, with single spaces."""
    return nfc(" ".join(text.split()))


def fold(text: str) -> str:
    """A key under which text is the same, whatever its case, spacing or kind of apostrophe."""
    return squeeze(_APOSTROPHE.sub("'", text).casefold())


def in_ascii_digits(text: str) -> str:
    """A whole number in any script, such as ۴ or ৪, as 4. Other text stays as it is."""
    return "".join(str(int(digit)) for digit in text) if text.isdecimal() else text


def skeleton(text: str) -> str:
    """What a reader sees. A change that keeps the skeleton is cosmetic."""
    return _APOSTROPHE.sub("'", squeeze(text)).translate(LOOK_ALIKES)


def visible(text: str) -> str:
    """Replace control characters, which a terminal would obey. Offsets stay the same."""
    return text.translate(_PICTURES)


def escape_formula(cell: str) -> str:
    """Keep a spreadsheet from running a CSV's cell. In many countries, a `;` starts a cell too."""
    return re.sub(r'(?:^|(?<=;))(?="*[=+@\t\r-])', "'", cell)
