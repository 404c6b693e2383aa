"""Who or what wrote, drafted and translated a task's texts."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from statistics import fmean

from benchbuild.core.events import Add, Edit
from benchbuild.core.items import DRAFT_CHANGED, DRAFTED_BY
from benchbuild.core.local_paths import MODEL_CREDIT
from benchbuild.curate.records import Record, fields_of
from benchbuild.curate.translating.counts import count_translations
from benchbuild.release.account.gathering import BUILD, IMPORT, Gathering
from benchbuild.release.account.released import Passage, ReleasedTask, count_table
from benchbuild.reports.tables import ReportCell, ReportTable, count_cell
from benchbuild.tasks.placeholders import TEMPLATED

_FROM_OUTSIDE = {BUILD: "Taken from a source by a program", IMPORT: "Imported"}


def writing(task: ReleasedTask, found: list[Gathering]) -> Passage:
    kinds = {item.id: gathering.kind for gathering in found for item in gathering.items}
    counts = task.by_split(lambda r: _writer(task, r, kinds.get(r.id, "")), names_secrets=True)
    rows = [[ReportCell(way), *cells] for way, cells in counts.items()]
    table = ReportTable("Who wrote the items", ["Text", *task.parts], rows, task.split_note)
    only = [f"All items are of one kind: {way[0].lower()}{way[1:]}." for way in counts]
    return Passage(
        "Writing", [table if len(only) > 1 else only[0], *_translated(task), *_drafted(task)]
    )


def _writer(task: ReleasedTask, record: Record, kind: str) -> str:
    item, history = record.item, task.benchmark.ledger.histories[record.id]
    if DRAFTED_BY in record.tags:
        return "Drafted by a model" + (", then checked by a person" if record.judges else "")
    if any(type(event) is Add and event.by for event in history):
        return _written_here(task, record)
    if _has_made_error(record):
        way = "Pairs of a source's sentence and a copy with an error that a program made"
    elif item.source.credit.startswith(MODEL_CREDIT.removesuffix(" by ")):
        way = "Written by a model"
    elif item.made_from:
        way = "Put together by a program from the items of another task"
    else:
        way = _FROM_OUTSIDE.get(kind, "Not recorded")
    is_edited = any(type(event) is Edit and event.by for event in record.events)
    return f"{way}, then edited by a person" if is_edited else way


def _has_made_error(record: Record) -> bool:
    """True of both twins, so that the count says nothing of their labels."""
    if record.item.made_from:
        return "phenomenon" in record.tags and not {"rule", "agreement"}.isdisjoint(record.tags)
    return any(group.startswith("swap:") for group in record.item.groups)


def _written_here(task: ReleasedTask, record: Record) -> str:
    if record.original or record.tags.get("origin") in ("translation", "translated"):
        return "Translated by a person"
    ledger = task.benchmark.ledger
    ids = (group.removeprefix("draft:") for group in record.item.groups)
    drafts = [r for id in ids if (r := ledger.records.get(id)) and r.item.draft]
    prepared = [v for draft in drafts for v in ledger.versions(draft.id) if not v.by]
    given = {text for version in prepared for text in fields_of(version).values()}
    task_type = ledger.task.type
    suggested = task_type.suggest(record.fields).values() if task_type.suggest else ()
    texts = {record.fields.get(text.name, "") for text in task_type.texts} - {"", *suggested}
    if texts <= given:
        return "Proposed by a program, and kept unchanged by a person"
    if record.tags.get(TEMPLATED) == "all":
        return "Filled in from sentence patterns, then accepted or corrected by a person"
    if texts & given or TEMPLATED in record.tags:
        return "Begun by a program, and completed by a person"
    if any(draft.item.context for draft in drafts):
        return "Written or translated by a person, from material that a program chose"
    return "Written by a person"


def _translated(task: ReleasedTask) -> Iterator[str | ReportTable]:
    if made := count_translations(task.benchmark.ledger, task.records):
        yield (
            f"This is a translation of {task.benchmark.task.settings.translation_of} from "
            f"{made.language}, with the same ids and splits, and under the licence of its sources."
        )
        counts = {
            "Answered blind by a second speaker": made.answered,
            "With a blind answer that differs from the original's": made.differing,
            "Of those, kept after a review": made.settled,
            "Released, and flagged as making no sense in the culture": made.flagged,
            "Released, and adapted to the culture": made.adapted,
            "Rejected by the translator": made.dropped,
        }
        yield count_table("The translation", "Items", counts.items())


def drafted_changes(task: ReleasedTask) -> dict[tuple[str, str], list[float]]:
    """By split and model, the share of each of its drafts that people changed."""
    changes = defaultdict(list)
    for split, records in task.parts.items():
        for tags in (record.tags for record in records if DRAFTED_BY in record.tags):
            with suppress(ValueError):  # an imported tag may hold anything
                change = float(tags.get(DRAFT_CHANGED, ""))
                changes[split, task.team.hide_from_reviewers(tags[DRAFTED_BY])].append(change)
    return changes


def _drafted(task: ReleasedTask) -> Iterator[str | ReportTable]:
    rows = [
        [
            ReportCell(split),
            ReportCell(model),
            count_cell(len(own)),
            count_cell(sum(map(bool, own))),
            ReportCell(f"{fmean(own):.0%}"),
        ]
        for (split, model), own in drafted_changes(task).items()
    ]
    if rows:
        yield (
            f"A model drafted some items. In the data, {DRAFTED_BY} names the model, and "
            f"{DRAFT_CHANGED} gives the share of its characters that people changed."
        )
        header = ["Split", "Drafted by", "Items", "Changed by people", "Mean change"]
        yield ReportTable("Drafts by models", header, rows, text_columns=2)
