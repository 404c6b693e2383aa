"""Finding the FLORES line of each sentence in a sheet, or saying where they are misaligned."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import msgspec

from benchbuild.core.errors import UserError
from benchbuild.sources.flores.alignment import Fit, Misalignment, align
from benchbuild.sources.flores.layout import PARTS, WHOLE, Lines, place_of
from benchbuild.sources.flores.sheets import FloresSheet, SheetRow

# A file that lacks at most this many lines has probably lost them, and is not just unfinished.
NEARLY_WHOLE = 10
# How much evidence it takes to choose a part, or an unusual way to read a file.
CONVINCING = 4.0
MOST_ODD_LINES_SHOWN = 10
OVERRIDE = "If it is right as it is, add --set check_alignment=false."

# Gives the original's sentences that are known, from the article link of each line.
Original = Callable[[Lines], Lines]


class Placing(msgspec.Struct, frozen=True):
    part: str = ""
    first_line: int = 1
    check_alignment: bool = True


@dataclass(frozen=True)
class LineMapping:
    """One way to match the rows of a sheet to the lines of FLORES."""

    part: str
    span: range
    entries: dict[int, SheetRow]  # by index
    usual: bool = True

    @property
    def lines(self) -> Lines:
        return {index: entry.text for index, entry in self.entries.items() if entry.text}

    @property
    def links(self) -> Lines:
        return {index: entry.link for index, entry in self.entries.items() if entry.link}

    @property
    def outside(self) -> list[int]:
        return [index for index in self.entries if index not in self.span]


@dataclass(frozen=True)
class Placed:
    mapping: LineMapping
    original: Lines
    fit: Fit

    @property
    def score(self) -> float:
        """The alignment score, less a penalty for each unusual thing about the mapping."""
        penalties = [bool(self.mapping.outside), not self.mapping.usual].count(True)
        return self.fit.score - CONVINCING * penalties


def place(sheet: FloresSheet, original: Original, settings: Placing) -> Placed:
    """Choose the mapping that fits the original best, and refuse it if it is misaligned."""
    stated = sheet.part or settings.part
    tried = [_try(mapping, original) for mapping in _mappings(sheet, settings.first_line)]
    tried.sort(key=lambda placed: placed.score, reverse=True)
    best = next((other for other in tried if other.mapping.part == stated), tried[0])
    fault = _wrong_part(best, tried[0]) or _wrong_count(sheet, best) or _misalignment(sheet, best)
    if best.mapping.outside:
        raise UserError(f"{sheet.file}{fault}")
    if fault and settings.check_alignment:
        raise UserError(f"{sheet.file}{fault} {OVERRIDE}")
    rivals = [other.score for other in tried if other.mapping.part != best.mapping.part]
    # Where there is nothing to compare with, the builder says what is lacking.
    comparable = any(other.original or other.mapping.links for other in tried)
    if not stated and comparable and rivals and best.score - max(rivals) < CONVINCING:
        raise UserError(
            f"{sheet.file}: neither its name nor its text shows which part of FLORES it is. "
            "Add --set part=dev or --set part=devtest."
        )
    return best


def doubts(sheet: FloresSheet, placed: Placed) -> Iterator[str]:
    """Notes on what a person should check. They are not reasons to refuse the file."""
    entries = placed.mapping.entries
    if odd := [str(entries[index].row) for index in placed.fit.odd]:
        more = " and more" if len(odd) > MOST_ODD_LINES_SHOWN else ""
        yield (
            f"{sheet.file}: check the lines that are far longer or shorter than their original: "
            f"{', '.join(odd[:MOST_ODD_LINES_SHOWN])}{more}."
        )
    # Lengths cannot show a shift in the last few lines. Only the line count of a whole file can.
    last = max(entries.keys() & placed.original.keys(), default=None)
    if last is not None and not sheet.id_column and placed.mapping.span[-1] not in entries:
        yield (
            f"{sheet.file} is read as {place_of(*entries)}. Check that its line "
            f'{entries[last].row} translates "{placed.original[last]}"'
        )


def _try(mapping: LineMapping, original: Original) -> Placed:
    known = {i: text for i, text in original(mapping.links).items() if i in mapping.span}
    return Placed(mapping, known, align(mapping.lines, known))


def _mappings(sheet: FloresSheet, first_line: int) -> Iterator[LineMapping]:
    joined = sheet.part is None and sheet.id_column is None and len(sheet.entries) == len(WHOLE)
    spans = {"FLORES": WHOLE} if joined or sheet.id_column == "index_id" else PARTS
    for part, span in spans.items():
        for number, places in enumerate(_numberings(sheet, first_line)):
            entries = zip((span.start + n for n in places), sheet.entries.values(), strict=True)
            yield LineMapping(part, span, dict(sorted(entries)), usual=number == 0)


def _numberings(sheet: FloresSheet, first_line: int) -> list[list[int]]:
    """Where the entries may stand in their part, counting from 0. The usual way comes first."""
    keys = list(sheet.entries)
    from_one = [key - 1 for key in keys]
    match sheet.id_column:
        case "index_id":
            return [keys]
        case "line":
            return [from_one]
        case "id":  # FLORES+ counts from 0; FLORES-200 on the Hub, and people, count from 1
            return [keys] if 0 in keys else [from_one, keys] if 1 in keys else [keys, from_one]
    # An empty line is either a sentence that is not translated yet, or just an empty line.
    closed = list(range(len(keys)))
    has_gaps = keys != closed and any(entry.text for entry in sheet.entries.values())
    ways = [keys, closed] if has_gaps else [closed]
    return [[place + first_line - 1 for place in way] for way in ways]


def _wrong_part(chosen: Placed, best: Placed) -> str | None:
    stated, likely = chosen.mapping.part, best.mapping.part
    if stated == likely or best.fit.score < max(chosen.fit.score, 0) + CONVINCING:
        return None
    row = next(iter(chosen.mapping.entries.values())).row
    return f", line {row}: the file is given as {stated}, but its text is {likely}. Rename it."


def _wrong_count(sheet: FloresSheet, placed: Placed) -> str | None:
    mapping = placed.mapping
    size, reach = len(mapping.span), max(mapping.entries) - mapping.span.start + 1
    if sheet.id_column and mapping.outside:
        row = mapping.entries[mapping.outside[0]].row
        return f", row {row}: its id is not among the {size:,} sentences of {mapping.part}."
    if sheet.id_column or reach == size or reach < size - NEARLY_WHOLE:
        return None
    counts = f"The file ends at sentence {reach:,}, and {mapping.part} has {size:,}."
    unplaced = ": a line is missing, joined to another or added, perhaps near the end."
    return f"{_misalignment(sheet, placed) or unplaced} {counts}"


def _misalignment(sheet: FloresSheet, placed: Placed) -> str | None:
    if (misalignment := placed.fit.misalignment) is None:
        return None
    entries, word = placed.mapping.entries, "row" if sheet.id_column else "line"

    def row_at(index: int) -> int:
        return entries[min(entries, key=lambda other: abs(other - index))].row

    first, last = row_at(misalignment.within[0]), row_at(misalignment.within[-1])
    where = f" (here, or in {word}s {first} to {last})" if first != last else ""
    cause, sample = _cause(misalignment, placed.mapping.part), _sample(misalignment, placed, word)
    return (
        f", {word} {row_at(misalignment.index)}: {cause}{where}, "
        f"judging by the lengths and numbers in the original.{sample}\n"
        "Make each line of the file the translation of that line of FLORES."
    )


def _cause(misalignment: Misalignment, part: str) -> str:
    if misalignment.shift is None:
        return f"from here on the text is not that of {part}"
    lines = "a line is" if abs(misalignment.shift) == 1 else f"{abs(misalignment.shift)} lines are"
    return f"{lines} missing or joined" if misalignment.shift < 0 else f"{lines} added or split off"


def _sample(misalignment: Misalignment, placed: Placed, word: str) -> str:
    """A pair of lines that is certainly after the misalignment, for the user to compare."""
    entries = placed.mapping.entries
    index = next(
        (i for i in entries if i >= misalignment.within[-1] and i in placed.original), None
    )
    if index is None:
        return ""
    return (
        f"\n  {word} {entries[index].row}: {entries[index].text[:200]}"
        f"\n  should translate: {placed.original[index][:200]}"
    )
