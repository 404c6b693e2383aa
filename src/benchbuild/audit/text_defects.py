"""Small faults within one text, and the replacement for each where one is safe."""

import html
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

import regex

from benchbuild.text.normalise import nfc, skeleton
from benchbuild.text.scripts import letters_by_script, main_script
from benchbuild.text.words import UNSPACED


class TextDefect(NamedTuple):
    start: int
    end: int
    fixed: str | None = None  # None if a person must decide


Finder = Callable[[str], Iterable[TextDefect]]

_ALIKE = ("Latn", "Cyrl", "Grek")
# A name and its ending may be in two scripts, so an apostrophe ends a word here.
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
# The Belarusian and Ukrainian word for "and", typed on a keyboard that lacks its letter.
_LONE_I = regex.compile(r"(?<=\p{Cyrillic}\w*\W? )i(?= \w*\p{Cyrillic})")
_APOSTROPHE = regex.compile(rf"(?<=[\p{{L}}\p{{M}}])['’ʼ‘`´](?!{UNSPACED.pattern})(?=\p{{L}})")
_PROPER_APOSTROPHES = "’ʼ'"
_SPACES = regex.compile(r"(?<=\S) {2,}(?=\S)")
_CSV_CELL = regex.compile(r'(?<!\S)"(?:[^"]*+(?P<doubled>""))++[^"]*+"(?!\S)')
_STYLES = "b|i|u|em|strong|span|font"
_TAGS = r"a|p|br|hr|div|img|ul|ol|li|h[1-6]|su[bp]|ref|table|t[rdh]|blockquote|code|pre|script"
_MARKUP = regex.compile(
    rf"""
      (?P<entity>&(?:[A-Za-z]{{2,8}}|\#\d{{2,6}}|\#[xX][0-9A-Fa-f]{{2,5}});)
    | (?P<nothing>(?i:</?(?:{_STYLES})(?:\ [\w-]+=[^<>]{{0,300}})?>) | [\xad\ufeff])
    | (?P<quote>(?<=^|[\s(])""(?=\w) | (?<=[\w.,!?…])""(?=$|[\s.,;:!?)]))
    | (?i:</?(?:{_TAGS})(?:\ [\w-]+=[^<>]{{0,300}})?\ ?/?>)
    | \[\[[^\[\]]{{1,200}}\]\] | \{{\{{[^{{}}]{{1,200}}\}}\}}          # wiki
    | \]\(https?:// | \*\*\w[^*]{{0,200}}(?<=\S)\*\*                   # Markdown
    | \[/(?:[a-z]{{1,5}}\d?|')\] | \|[a-z]{{2}}\{{                     # DSL, forums, Toolbox
    | \\(?:[nt]|u[0-9a-f]{{4}})                                        # escapes
    | [\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd]
    | â€ | (?<=\p{{Ll}})Ã[\xa1-\xbf] | (?:[ÐÑ][^\x00-\x7f]){{3}}       # UTF-8 read as Latin-1
    """,
    regex.VERBOSE,
)


def finders(texts: Iterable[str]) -> dict[str, Finder]:
    """The finders by code, in the order of fixing. The task's texts show what is normal."""
    everything = "\n".join(texts)
    script, alphabet = main_script(everything) or "", frozenset(everything.lower())
    return {
        "markup": _markup,
        "mixed-script": partial(_mixed, cache(partial(_fix_word, script, alphabet))),
        "apostrophes": partial(_apostrophes, _odd_apostrophes(everything)),
        "spaces": lambda text: (TextDefect(*m.span(), " ") for m in _SPACES.finditer(text)),
    }


def _markup(text: str) -> list[TextDefect]:
    quotes = list(_csv_quotes(text)) if '""' in text else []
    taken = {at for defect in quotes for at in range(defect.start, defect.end)}
    others = (defect for defect in _leftovers(text) if defect.start not in taken)
    return sorted([*quotes, *others], key=lambda defect: defect.start)


def _csv_quotes(text: str) -> Iterator[TextDefect]:
    """A line that was saved as a CSV cell: in quotes, and with its own quotes doubled."""
    for cell in _CSV_CELL.finditer(text):
        yield TextDefect(cell.start(), cell.start() + 1, "")
        yield from (TextDefect(*span, '"') for span in cell.spans("doubled"))
        yield TextDefect(cell.end() - 1, cell.end(), "")


def _leftovers(text: str) -> Iterator[TextDefect]:
    found = list(_MARKUP.finditer(text))
    # A quotation that ends within another closes with two quotes, but opens with them apart.
    doubled = sum(match.lastgroup == "quote" for match in found) > 1
    for match in found:
        if match.lastgroup == "entity":
            if len(character := html.unescape(match[0])) == 1:
                is_plain = character.isprintable() or character.isspace()
                yield TextDefect(*match.span(), character if is_plain else None)
        elif match.lastgroup != "quote" or doubled:
            yield TextDefect(
                *match.span(), {"nothing": "", "quote": '"'}.get(match.lastgroup or "")
            )


def _mixed(fix: Callable[[str], str | None], text: str) -> Iterator[TextDefect]:
    if text.isascii() or len(letters_by_script(text)) < 2:
        return
    for match in _LETTERS.finditer(text):
        if (fixed := fix(match[0])) != match[0]:
            yield TextDefect(*match.span(), fixed)
        elif fixed == "i" and _LONE_I.match(text, match.start()):
            yield TextDefect(*match.span(), "і")


def _fix_word(usual: str, alphabet: frozenset[str], word: str) -> str | None:
    """The word in one script: unchanged if it is correct, and None if no fix is safe."""
    scripts = letters_by_script(word)
    if len(scripts) < 2 or UNSPACED.search(word) or "Hang" in scripts:
        return word
    for script in sorted(scripts.keys() & _ALIKE, key=lambda name: (name != usual, name)):
        fixed = _respelt(word, script)
        # A capital may stand for some other letter, as I does for the palochka of the Caucasus.
        if fixed and all(new.lower() in alphabet for new in fixed if new.isupper()):
            return fixed
    if scripts.keys() == {"Latn", "Grek"} and usual != "Grek":  # μm, and many alphabets
        return word
    # Other scripts join their prefixes and endings to a name in Latin letters.
    runs = [script for script, _ in groupby(filter(None, map(main_script, word)))]
    is_wrong = scripts.keys() <= set(_ALIKE) or (len(runs) > 2 and min(scripts.values()) == 1)
    return None if is_wrong else word


def _respelt(word: str, script: str) -> str | None:
    look_alikes = _look_alikes(script)
    respelt = [
        letter if main_script(letter) in (script, None) else look_alikes.get(skeleton(letter))
        for letter in unicodedata.normalize("NFD", word)
    ]
    return None if None in respelt else nfc("".join(filter(None, respelt)))


@cache
def _look_alikes(script: str) -> dict[str, str]:
    """A script's letters, by the Latin ones that they look like."""
    own = (letter for letter in map(chr, range(0x500)) if main_script(letter) == script)
    return {skeleton(letter): letter for letter in own if skeleton(letter).isascii()}


def _odd_apostrophes(everything: str) -> dict[str, str]:
    """Maps each rarer kind of apostrophe to the commonest kind."""
    counts = Counter(_APOSTROPHE.findall(everything))
    if counts["‘"] > counts.total() / 3:  # a letter in its own right, as in Uzbek and Hawaiian
        del counts["‘"]
    usual = max(_PROPER_APOSTROPHES, key=counts.__getitem__)
    return {kind: usual for kind in counts if kind != usual} if len(counts) > 1 else {}


def _apostrophes(odd: dict[str, str], text: str) -> Iterator[TextDefect]:
    if any(kind in text for kind in odd):
        found = (match for match in _APOSTROPHE.finditer(text) if match[0] in odd)
        yield from (TextDefect(*match.span(), odd[match[0]]) for match in found)
