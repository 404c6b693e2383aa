"""Texts or words beside their translations: from a table, TMX, two files of lines, or FLORES."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import langcodes

from benchbuild.core.errors import UserError
from benchbuild.sources.flores.discovery import choose_code, find_files
from benchbuild.sources.flores.layout import Lines, code_in, part_named
from benchbuild.sources.flores.line_mapping import Placing, place
from benchbuild.sources.flores.sheets import FloresSheet, read_sheets
from benchbuild.sources.io.compression import open_bounded, suffix_of
from benchbuild.sources.io.lines import read_checked_text
from benchbuild.sources.io.xml import Element, stream, text_of
from benchbuild.sources.tables.reading import (
    TABLES,
    Table,
    column_key,
    knowing,
    read_tables,
    refuse_overflow,
    with_own_header,
)
from benchbuild.text.language import Language, base_of
from benchbuild.text.normalise import fold, squeeze
from benchbuild.text.words import words

MOST_PAIRS = 200_000
_OWN = ("source", "src", "sourcetext", "original", "text", "sentence", "word", "headword", "lemma")
_OTHER = ("target", "tgt", "targettext", "translation", "reference", "gloss", "meaning")
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"  # TMX 1.1 has a plain `lang`
_CODES = ("{*}bpt", "{*}ept", "{*}it", "{*}ph", "{*}ut")  # they hold the original's markup


class Pair(NamedTuple):
    own: str  # in the task's language
    other: str
    line: int | None = None  # its index in FLORES
    label: str | None = None


class Sides(NamedTuple):
    own: Language
    other: Language
    vocabulary: Collection[str]  # folded words of `own`, to find its column if no header names it


def read_parallel(
    paths: Sequence[Path], sides: Sides, notes: list[str] | None = None
) -> list[Pair]:
    if any(path.is_dir() or (code_in(path.name) and part_named(path)) for path in paths):
        own, other = (_flores_lines(paths, language) for language in (sides.own, sides.other))
        pairs = [Pair(own[line], other[line], line) for line in sorted(own.keys() & other.keys())]
    elif len(paths) == 2 and not any(suffix_of(path.name) in {*TABLES, ".tmx"} for path in paths):
        pairs = _oriented(_side_by_side(paths), sides.vocabulary)
    else:
        pairs = [pair for path in paths for pair in read_pairs(path, sides, notes)]
    return _checked(pairs, ", ".join(path.name for path in paths))


def read_pairs(path: Path, sides: Sides, notes: list[str] | None = None) -> list[Pair]:
    """A table of two columns, in either order, or one whose header names the two; or TMX."""
    if suffix_of(path.name) == ".tmx":
        units = islice(_read_tmx(path, sides.own, sides.other), MOST_PAIRS + 1)
        return _oriented(_checked([Pair(*unit) for unit in units], path.name), ())
    names = [*_names(sides.own, sides), *_names(sides.other, sides), *_OWN, *_OTHER]

    def as_header(cells: Sequence[str]) -> int:
        # One match is not enough: a word list may have an entry for "word" or "English".
        return known if (known := knowing(*names)(cells)) > 1 else 0

    notes = [] if notes is None else notes
    tables = (with_own_header(table, notes) for table in read_tables(path, as_header) if table.rows)
    return _checked([pair for table in tables for pair in _from_table(table, sides)], path.name)


def _checked(pairs: list[Pair], name: str) -> list[Pair]:
    if not pairs:
        raise UserError(f"{name}: has no texts with their translations. Give two columns.")
    if len(pairs) > MOST_PAIRS:
        raise UserError(f"{name}: has over {MOST_PAIRS:,} pairs, the limit. Give a part of it.")
    return pairs


def _names(language: Language, sides: Sides) -> list[str]:
    """Its codes, and what it is called in English and in either language of the pair."""
    names = [language.name, f"{language.code}_{language.script}", language.code, language.tag]
    tags = [one.tag or one.code for one in (language, sides.own, sides.other)]
    if langcodes.tag_is_valid(tags[0]):
        named = langcodes.get(tags[0])
        names += map(named.language_name, filter(langcodes.tag_is_valid, tags[1:]))
    return [column_key(name) for name in names if name]


def _from_table(table: Table, sides: Sides) -> list[Pair]:
    for row in table.rows:
        refuse_overflow(table, row)
    own_names, other_names = _names(sides.own, sides), _names(sides.other, sides)
    own, other = (
        [name for name in names if name in table.columns]
        for names in ([*own_names, *_OWN], [*other_names, *_OTHER])
    )
    rows = [row.cells for row in table.rows]
    lettered = {key for row in rows for key, cell in row.items() if any(map(str.isalpha, cell))}
    filled = [column for column in table.columns if column in lettered]
    columns = [own[0], other[0]] if own and other else filled
    top = table.columns if table.has_header else map(column_key, rows[0].values())
    names_one_side = not (own and other) and not {*top}.isdisjoint(own_names[:2])
    if len(columns) != 2 or names_one_side:
        raise UserError(
            f'{table.name}: needs two columns, or a header with "{sides.own.name}" and '
            f'"{sides.other.name}". If it translates into another language, name that with '
            "--other, or as a translation task's direction."
        )
    pairs = [Pair(row.get(columns[0], ""), row.get(columns[1], "")) for row in rows]
    stated = columns[0] in own_names or columns[1] in other_names
    return _oriented(pairs, () if stated else sides.vocabulary)


def _side_by_side(paths: Sequence[Path]) -> list[Pair]:
    first, second = (read_checked_text(path).rstrip().split("\n") for path in paths)
    if len(first) != len(second):
        raise UserError(
            f"{paths[0].name} has {len(first):,} lines, but {paths[1].name} has {len(second):,}. "
            "Each line must translate the line with the same number in the other file."
        )
    return list(map(Pair, first, second))


def _oriented(pairs: Sequence[Pair], vocabulary: Collection[str]) -> list[Pair]:
    """Whole pairs, with the task's language first."""
    cleaned = (Pair(squeeze(pair.own), squeeze(pair.other)) for pair in pairs)
    whole = [pair for pair in cleaned if pair.own and pair.other]
    first, second = (
        sum(word in vocabulary for word in set(words(fold(" ".join(side)))))
        for side in ([pair.own for pair in whole], [pair.other for pair in whole])
    )
    return whole if first >= second else [Pair(pair.other, pair.own) for pair in whole]


def _flores_lines(paths: Sequence[Path], language: Language) -> Lines:
    files = find_files(paths, language)
    if not (code := choose_code(files.values(), language)):
        raise UserError(
            f"{paths[0]}: has no FLORES file in {language.name} ({language.code}). "
            "Check that it is the right folder."
        )
    return {
        line: text
        for path in files
        if files[path] == code
        for sheet in read_sheets(path, code, [code])
        if isinstance(sheet, FloresSheet)
        for line, text in place(sheet, lambda _: {}, Placing()).mapping.lines.items()
    }


def _read_tmx(path: Path, own: Language, other: Language) -> Iterator[tuple[str, str]]:
    """The segments of each unit of a TMX translation memory that has both languages."""
    seen: Counter[str] = Counter()
    has_both = False
    with open_bounded(path) as file:
        for unit in stream(file, path.name, ["tu"], root="tmx", expected="a translation memory"):
            segments = _segments(unit)
            seen.update(segments.keys())
            if (first := _in(own, segments)) and (second := _in(other, segments)):
                has_both = True
                yield first, second
    if not has_both:
        found = ", ".join(code for code, _ in seen.most_common(12)) or "none"
        raise UserError(
            f"{path.name}: has no unit in both {own.name} and {other.name}; its languages are "
            f"{found}. If it translates into another language, name that with --other."
        )


def _segments(unit: Element) -> dict[str, str]:
    for code in list(unit.iter(*_CODES)):
        code.clear(keep_tail=True)
    segments = {}
    for variant in unit.iterfind("{*}tuv"):
        language = variant.get(_LANG, variant.get("lang", "")).lower().replace("_", "-")
        segments[language] = text_of(variant.find("{*}seg"))
    return segments


def _in(language: Language, segments: dict[str, str]) -> str | None:
    """The segment with the language's own tag, or else with that of one of its varieties."""
    tag = language.tag.lower()
    codes = (language.code, base_of(tag))
    varieties = (text for code, text in segments.items() if base_of(code) in codes)
    return segments.get(tag) or next(varieties, None)
