"""Imports that two clones made without seeing each other's."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from benchbuild.core.errors import UserError
from benchbuild.core.events import Add
from benchbuild.curate.ingest.earlier_imports import (
    EarlierImports,
    FileImport,
    imported_parts,
    is_deletion,
    of_one_sheet,
)
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import Record


def moves_between_sheets(ledger: Ledger) -> set[str]:
    """The deletions of rows that another sheet has, which a clone imported at the same time."""
    parts, moves = imported_parts(ledger), set[str]()
    for part in parts:
        if deletions := [event for event in part.live if is_deletion(event)]:
            sheet = of_one_sheet(ledger, parts, {part.file})
            rows = {event.item for own in sheet for event in own.events if type(event) is Add}
            for other in parts:
                # One that has most of the same rows may be an old copy of the sheet.
                if not (
                    other.is_of_people or other in sheet or 2 * len(rows & other.items) > len(rows)
                ):
                    moves.update(each.id for each in deletions if each.item in other.items)
    return moves


def refuse_rival_imports(ledger: Ledger) -> None:
    parts = imported_parts(ledger)
    if len({part.step for part in parts}) < 2:
        return
    for file in {part.file for part in parts}:
        # Each would bring back the rows and the labels that the other took out.
        if rivals := EarlierImports(of_one_sheet(ledger, parts, {file})).rivals:
            name = next(iter(rivals[0].by_text.values())).content.source.file
            raise UserError(
                f"{ledger.task.name}: {name} was imported in two clones at once, in the steps "
                f"{rivals[0].step} and {rivals[1].step}. Import the sheet as it is now, or undo "
                "one of those steps. Nothing was released."
            )
    _refuse_opposite_copies(ledger, parts)


def _refuse_opposite_copies(ledger: Ledger, parts: Sequence[FileImport]) -> None:
    """One clone may import a text while another corrects a row to that text."""
    by_text: defaultdict[str, list[Record]] = defaultdict(list)
    for record in ledger:
        if record.label:
            by_text[record.shown].append(record)
    for one, other in (pair for own in by_text.values() for pair in combinations(own, 2)):
        ids, splits = {one.id, other.id}, {one.item.split, other.item.split} - {None}
        if one.label != other.label and len(splits) < 2 and not any(ids <= p.items for p in parts):
            raise UserError(
                f"{ledger.task.name}: the items {one.id} and {other.id} have the same text and "
                f"different labels. Reject one of them: benchbuild check {ledger.task.name} "
                "--open --as NAME. Nothing was released."
            )
