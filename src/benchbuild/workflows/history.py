"""`history` and `undo`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from benchbuild.core.errors import UserError
from benchbuild.core.events import Add, AnyEvent, Judgement, Place, Revert
from benchbuild.core.memory import no_collection
from benchbuild.core.plurals import first_few
from benchbuild.core.results import Results
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.privacy.people import People
from benchbuild.curate.privacy.redaction import is_rejection, people_in
from benchbuild.curate.records import Record
from benchbuild.project.folders import Project
from benchbuild.project.journal import read_steps
from benchbuild.project.steps import Journal, Step
from benchbuild.project.task import Task
from benchbuild.project.translated import translations_by_original
from benchbuild.workflows.arguments import TaskLike, as_task

MOST_NAMED = 3  # files or people, in a summary
# What each kind of event is counted as. The others only keep records.
_COUNTED = {
    "Add": "items",
    "Judgement": "judgements",
    "Edit": "edits",
    "Comment": "comments",
    "Tag": "tags",
    "Skip": "skips",
    "Assign": "assignments",
    "Packed": "sent",
    "Reply": "replies",
}
# Format 1 does not say which command stored a step. The first event here that it holds tells.
_TOLD_BY = {"Returned": "merge", "Packed": "pack", "Assign": "share", "Reply": "replies"}
_PERMANENT = {
    "redact": "What redact has erased cannot be brought back.",
    "replies": "It only stored models' replies, which people's ratings refer to.",
}


class HistoryEntry(msgspec.Struct):
    """A step, as `history` lists it."""

    id: str
    kind: str
    time: str
    counts: dict[str, int]
    people: list[str]
    files: list[str]
    undoes: str | None
    undone_by: list[str]
    replaced_by: list[str]  # later imports of the same file

    @property
    def summary(self) -> str:
        names = [self.undoes] if self.undoes else self.files or self.people
        about = first_few(names, MOST_NAMED)
        if self.kind == "import" and self.files and self.people:  # files may share a name
            about += f", judged by {first_few(self.people, MOST_NAMED)}"
        counts = ", ".join(f"{what}: {count:,}" for what, count in self.counts.items())
        parts = [f"{self.kind} {about}".strip(), f"({counts})" if counts else ""]
        if self.undone_by:
            parts.append(f"undone by {', '.join(self.undone_by)}")
        elif self.replaced_by:
            parts.append(f"imported again in {self.replaced_by[-1]}")
        return "  ".join(filter(None, parts))


@dataclass(frozen=True)
class Undoing:
    """What undoing a step would change, to confirm before it is carried out."""

    entry: HistoryEntry
    changes: Counter[str]  # items, by what happens to them
    set_aside: Counter[str]  # judgements that stop counting, by person
    restored: Counter[str]  # and those that count again
    notes: list[str]
    id: str  # of the undo, which is a step too
    carry_out: Callable[[], None]

    def __repr__(self) -> str:
        return f"<Undoing of {self.entry.kind} {self.entry.id}: {dict(self.changes)}>"


@no_collection()
def history(task: TaskLike) -> Results[HistoryEntry]:
    """Every command and sitting that changed the task's items, oldest first."""
    task = as_task(task)
    journal, people = read_steps(task.journal), People(task.root)
    return Results(_entry(journal, step, people) for step in journal.steps)


def undo_now(task: TaskLike, id: str) -> Undoing:
    """Take back a step that `history` lists. The undo is a step too, and can be undone."""
    undoing = undo(task, id)
    undoing.carry_out()
    return undoing


@no_collection()
def undo(task: TaskLike, id: str) -> Undoing:
    """Nothing changes until `carry_out` is called. The step's events stay in the journal."""
    task = as_task(task)
    # Unchecked, since the step may be the very thing that keeps the task from opening.
    ledger = Ledger(task, checked=False)
    step = next((each for each in ledger.journal.steps if each.id == id.strip().lower()), None)
    if step is None:
        raise UserError(f'{task.name} has no step "{id}". See: benchbuild history {task.name}')
    entry = _entry(ledger.journal, step, ledger.people)
    if entry.kind in _PERMANENT:
        raise UserError(f"Step {step.id} cannot be undone. {_PERMANENT[entry.kind]}")
    live = [event for file in step.parts for event in ledger.journal.live_events(step, file)]
    if entry.undone_by and not live:
        redo = f"benchbuild undo {task.name} {entry.undone_by[0]}"
        raise UserError(f"Step {step.id} is undone already. To bring it back: {redo}")

    is_sitting = any(event.at for event in live)
    undoing = Step.new("undo")
    undoing.reverts = [Revert(step.id, events=tuple(e.id for e in live) if is_sitting else None)]
    before, judged = _states(ledger), _judgements(ledger)
    ledger.preview(undoing)
    after, still_judged = _states(ledger), _judgements(ledger)
    notes = list(_notes(ledger, entry, live))
    gold, still_gold = ({id for id, state in each.items() if state[0]} for each in (before, after))
    for name, translated in _translations(task, gold - still_gold):
        judged |= _judgements(translated)
        notes.append(
            f"Translations in {name} that count as rejected while their original is not gold: "
            f"{len(translated):,}."
        )
    return Undoing(
        entry,
        Counter(what for id in before | after for what in _changes(before.get(id), after.get(id))),
        set_aside=Counter(judged[id] for id in judged.keys() - still_judged),
        restored=Counter(still_judged[id] for id in still_judged.keys() - judged),
        notes=notes,
        id=undoing.id,
        carry_out=lambda: ledger.write(undoing),
    )


def _entry(journal: Journal, step: Step, people: People) -> HistoryEntry:
    events = people.erasures.without_names(step.events)
    counts = Counter(filter(None, map(_counted_as, {e.id: e for e in events}.values())))
    files = {event.content.source.file for event in events if type(event) is Add and not event.by}
    others = journal.reverted_by(step)
    return HistoryEntry(
        id=step.id,
        kind=step.header.kind or _kind_of(events),
        time=step.header.at,
        counts=dict(counts),
        people=sorted({name for event in events for name in people_in(event)} - {""}),
        files=sorted(files - {""}),
        undoes=step.reverts[0].step if step.header.kind == "undo" else None,
        undone_by=[other.id for other in others if other.header.kind == "undo"],
        replaced_by=[other.id for other in others if other.header.kind != "undo"],
    )


def _counted_as(event: AnyEvent) -> str | None:
    if isinstance(event, Place):
        return {"final": "placed", "source": "moved"}.get(event.stage)
    if isinstance(event, Judgement) and event.role in ("reference", "builder", "suggestion"):
        return "labels"
    return "erased" if is_rejection(event) else _COUNTED.get(type(event).__name__)


def _kind_of(events: list[AnyEvent]) -> str:
    names = {type(event).__name__ for event in events}
    roles = {event.role for event in events if isinstance(event, Judgement)}
    if any(map(is_rejection, events)):
        return "redact"
    if told := next((kind for name, kind in _TOLD_BY.items() if name in names), None):
        return told
    if any(event.by and event.at for event in events):
        return next((role for role in ("accept", "review") if role in roles), "label")
    if "Add" in names or roles:
        return "build" if roles & {"builder", "suggestion"} else "import"
    return "split" if names == {"Place"} else "edit"


State = tuple[str | None, str, str | None]  # an item's gold label, text and split


def _states(ledger: Ledger) -> dict[str, State]:
    return {record.id: (record.label, record.shown, record.split) for record in ledger}


def _translations(task: Task, items: set[str]) -> Iterator[tuple[str, list[Record]]]:
    """What people have translated of these items, with the name of its task."""
    with suppress(UserError):  # a task that does not open must not keep a step from being undone
        tasks = {each.name: each for each in Project(task.root).tasks()} if items else {}
        for name in translations_by_original(tasks.values()).get(task.name, ()):
            written = (record for record in Ledger(tasks[name]) if not record.item.draft)
            if translated := [record for record in written if record.original in items]:
                yield name, translated


def _judgements(records: Iterable[Record]) -> dict[str, str]:
    """Who gave each of the judgements and ratings that count."""
    return {
        each.id: each.by
        for record in records
        for each in record.of(Judgement)
        if each.by and (each.run or each in record.judgements) and not is_rejection(each)
    }


def _changes(before: State | None, after: State | None) -> list[str]:
    if before is None or after is None:
        return ["items are taken out" if before else "items are brought back"]
    parts = zip(("their gold label", "their text", "their split"), before, after, strict=True)
    return [f"items are changed in {what}" for what, old, new in parts if old != new]


def _notes(ledger: Ledger, entry: HistoryEntry, undone: list[AnyEvent]) -> Iterator[str]:
    """`ledger` is the task as it will be."""
    added = {event.item for event in undone if type(event) is Add}
    if kept := len(added & ledger.records.keys()):
        yield f"{kept:,} of its items stay, because another step holds them too."
    if entry.replaced_by:
        yield f"Its file was imported again, in step {', '.join(entry.replaced_by)}. That stays."
    parents = {f"{kind}:{id}" for id in added - ledger.records.keys() for kind in ("draft", "pair")}
    if written := sum(not parents.isdisjoint(record.item.groups) for record in ledger):
        yield f"What people wrote from its items stays: {written:,}. Reject those in review."
    if entry.kind == "merge":
        ids = {event.id for event in undone}
        for step in ledger.journal.steps:
            live = (e for file in step.parts for e in ledger.journal.live_events(step, file))
            if any(event.id in ids for event in live):
                yield (
                    f"Another copy of the project merged the same answers, in step {step.id}. "
                    "They count until you undo that step too."
                )
        yield "An answer on consent stays. To change one: benchbuild person NAME"
