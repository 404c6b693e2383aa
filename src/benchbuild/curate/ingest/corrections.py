"""Whether a file corrects an earlier import, and whether it is read in the same way."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from benchbuild.core.errors import UserError
from benchbuild.core.events import Add, AnyEvent, Judgement, Place
from benchbuild.core.items import digest
from benchbuild.curate.ingest.candidates import labels_of
from benchbuild.curate.ingest.earlier_imports import (
    EarlierImports,
    FileImport,
    ImportedFile,
    Judge,
    of_one_sheet,
)
from benchbuild.curate.ledger import Ledger
from benchbuild.sources.tables.table import column_key

# How browsers and people mark a new copy. A bare number may well tell two annotators apart.
_VERSION = re.compile(
    r"^copy of |(?:[ _.-]*\(\d+\)|"
    r"[ _.-]+(?:v\d+|copy|final|new|fixed|corrected|updated|[\d-]{8,10}))+$"
)


def find_earlier(
    ledger: Ledger, file: ImportedFile, parts: Sequence[FileImport], same_file: bool | None
) -> EarlierImports:
    """Stops where the file could be a correction, or someone else's opinion."""
    own = of_one_sheet(ledger, parts, {file.id})
    old = list(_format1_parts(ledger, file.name))
    namesakes = set() if own else {part.file for part in parts if _is_named(part, file.name)}
    renamed = set() if own or namesakes else _under_other_names(file, parts, bool(same_file))
    namesakes |= renamed
    elsewhere = of_one_sheet(ledger, parts, namesakes)
    if same_file and len(elsewhere) > len(of_one_sheet(ledger, parts, set(sorted(namesakes)[:1]))):
        raise UserError(
            f"{file.name}: {len(namesakes)} files like it were imported, so --same-file could "
            f"mean any of them. Undo that one first: benchbuild history {ledger.task.name}"
        )
    rows = {(digest(r.item.fields), r.item.split) for r in file.rows if elsewhere or own[1:]}
    earlier = EarlierImports([*old, *elsewhere, *own] if same_file else own, bool(same_file), rows)
    if same_file:
        file.judges |= _lost_columns(file, earlier)
    elif same_file is None:
        # In a clone, or once the project has moved, a file has only its place in the project.
        place = file.id.partition("-")[2]
        in_place = {part.file for part in elsewhere if place and part.file.endswith(place)}
        alike = of_one_sheet(ledger, parts, in_place | renamed)
        if (
            _differences(ledger, file, EarlierImports(old))
            or _differences(ledger, file, EarlierImports(alike))
            or "split" in _differences(ledger, file, EarlierImports(elsewhere))
        ):
            raise UserError(
                f"{file.name}: differs from a file that was imported before, under this name or "
                "one like it. If this is that file, corrected, add --same-file. If it is "
                "someone else's, add --other-file. Nothing was imported."
            )
        if any(part.is_mostly_in(rows) for part in alike) and _same_judges(file, alike):
            earlier = EarlierImports(alike, present=rows)  # it has at most gained some rows
        _check_renamed_columns(file, earlier)
        _check_meanings(file, [*alike, *own])
    _check_split_option(file, earlier.parts)
    _check_mapping(file, earlier.parts)
    return earlier


def _under_other_names(file: ImportedFile, parts: Sequence[FileImport], any_name: bool) -> set[str]:
    """The files that this one may be a new copy of, as "a (1).csv" is of "a.csv"."""
    if not (parts and PurePath(file.name).suffix):  # a DataFrame corrects nothing
        return set()
    texts = {digest(row.item.fields) for row in file.rows}
    found = set()
    for part in parts:
        if 2 * len(texts & part.by_text.keys()) > len(part.by_text) and _same_judges(file, [part]):
            name = next(iter(part.by_text.values())).content.source.file
            if any_name or _without_version(name) == _without_version(file.name):
                found.add(part.file)
    return found


def _without_version(name: str) -> str:
    return _VERSION.sub("", PurePath(name).stem.casefold())


def _same_judges(file: ImportedFile, earlier: Sequence[FileImport]) -> bool:
    labels = (event for part in earlier for event in part.live if type(event) is Judgement)
    return {(label.role, label.by) for label in labels if label.answer} <= file.judges


def _differences(ledger: Ledger, file: ImportedFile, earlier: EarlierImports) -> set[str]:
    """In what a file differs from earlier ones, if it has most of their rows."""
    if not earlier.parts:
        return set()
    rows = {digest(row.item.fields): row for row in file.rows}
    records = (ledger.records[id] for id in earlier.rows if id in ledger.records)
    pairs = [(r, row) for r in records if (row := rows.get(digest(r.item.fields)))]
    if not pairs or 2 * len(pairs) < len(earlier.rows):
        return set()
    found = {"rows"} if len(pairs) < len(earlier.rows) else set()
    placed = {(digest(row.item.fields), row.item.split) for row in file.rows}
    for record, row in pairs:
        is_moved = (digest(record.item.fields), record.item.split) not in placed
        if is_moved and (row.item.split or file.gives_splits):
            found.add("split")
        for each in record.judgements:
            is_read = (each.role, each.by) in file.judges and each in earlier.by_item[record.id]
            if is_read and each.answer not in labels_of([row]).get((each.role, each.by), ()):
                found.add("label")
    return found


def _check_meanings(file: ImportedFile, earlier: Sequence[FileImport]) -> None:
    """Leaving out the `--labels` of the last time would flip the file's labels."""
    live = [part for part in earlier if part.live]
    given = live[-1].meanings if live else {}
    if any(given.get(value, label) != label for value, label in file.guessed.items()):
        option = ",".join(f"{value}={label}" for value, label in given.items())
        raise UserError(
            f"{file.name}: was imported before with --labels {option}. Give that again, or say "
            "what its labels mean now. Nothing was imported."
        )


def _check_split_option(file: ImportedFile, earlier: Sequence[FileImport]) -> None:
    """Leaving out the `--split` of the last time would move the items, as from test to train."""
    given = next((part.split_option for part in reversed(earlier) if part.live), "")
    splits = {row.item.split for row in file.rows} - {None, given}
    if given and splits and not file.split_option:
        raise UserError(
            f"{file.name}: was imported before with --split {given}. Give that again or, to move "
            f"its items, --split {min(map(str, splits))}. Nothing was imported."
        )


def _check_mapping(file: ImportedFile, earlier: Sequence[FileImport]) -> None:
    """Leaving out the `--map` of the last time would take texts or labels from other columns."""
    given = next((part.mapping for part in reversed(earlier) if part.live), {})
    by_hash = {digest(column): column for column in ("", *file.columns)}
    forgotten = [
        f"{role}={by_hash[hash]}"
        for role, hash in given.items()
        if hash in by_hash and role not in file.mapping
        if file.read.get(role, "") != by_hash[hash]
    ]
    if forgotten:
        raise UserError(
            f"{file.name}: was imported before with --map {','.join(forgotten)}. Give that again, "
            "or say with --map which columns to read now. Nothing was imported."
        )


def _lost_columns(file: ImportedFile, earlier: EarlierImports) -> set[Judge]:
    """The people whose columns the file had before, and has no longer."""
    events = (event for own in earlier.by_item.values() for event in own)
    people = {event.by for event in events if type(event) is Judgement and event.by}
    return {("blind", person) for person in people if column_key(person) not in file.columns}


def _check_renamed_columns(file: ImportedFile, earlier: EarlierImports) -> None:
    """Under two names, one person would be two judges who agree."""
    before: defaultdict[str, dict[str, object]] = defaultdict(dict)
    for event in (event for own in earlier.by_item.values() for event in own):
        if type(event) is Judgement and event.by:
            before[event.by][event.shown] = event.answer
    for _, lost in sorted(_lost_columns(file, earlier)):
        for role, new in sorted(file.judges):
            if new in before:
                continue
            given = ((digest(r.item.fields), labels_of([r]).get((role, new))) for r in file.rows)
            agrees = Counter(
                before[lost][text] in answers
                for text, answers in given
                if answers and text in before[lost]
            )
            if not new and agrees[True] > 9 * agrees[False] and len(file.judges) == 1:
                raise UserError(
                    f'{file.name}: was imported before as the labels of "{lost}". Add: --as '
                    f'"{lost}". If they are not that person\'s, undo that import first. Nothing '
                    "was imported."
                )
            if new and agrees[True] > 9 * agrees[False]:
                raise UserError(
                    f'{file.name}: had the column "{lost}", and now has "{new}" with the same '
                    "labels. If that is one person, add --same-file. If they are two people, add "
                    "--other-file. Nothing was imported."
                )


def _is_named(part: FileImport, name: str) -> bool:
    return any(type(event) is Add and event.content.source.file == name for event in part.live)


def _format1_parts(ledger: Ledger, name: str) -> Iterator[FileImport]:
    """What is known to have come from a file of this name. Another file's label is left alone."""
    items = set[str]()
    for step in (step for step in ledger.journal.steps if step.header.format == 1):
        adds = (e for e in step.events if type(e) is Add and not e.by and not e.content.draft)
        added = {add.item for add in adds if add.content.source.file == name}
        items |= added
        live = [e for e in ledger.journal.live_events(step, "") if e.item in items]
        labels = [e for e in live if type(e) is Judgement and e.role in ("reference", "blind")]
        answers = Counter((each.item, each.role, each.by) for each in labels)
        own: list[AnyEvent] = [e for e in live if type(e) is Add and e.item in added]
        own += (e for e in live if type(e) is Place and e.stage == "source")
        own += (
            each
            for each in labels
            if not each.at and answers[each.item, each.role, each.by] == 1
            if each.item in added or each.replaces  # only the same file could replace a label
        )
        if own:
            yield FileImport(step.id, "", own, own)
