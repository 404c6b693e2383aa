"""`redact`: erase a person's name or an item's text, permanently.

The erasure is recorded first, and holds from then on. So a second try finishes one that was cut
off, and erases what has come back with another clone's files.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from benchbuild.audit.waivers import read_waivers, write_waivers
from benchbuild.core.disk import LEFTOVERS, clear_leftovers, replace_file
from benchbuild.core.errors import UserError
from benchbuild.core.events import (
    Add,
    AnyEvent,
    Comment,
    Declared,
    Edit,
    Erased,
    Judgement,
    Written,
)
from benchbuild.core.items import Fields, digest
from benchbuild.curate.derivation import original_name
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.localisation.erasing import quoting, without_names
from benchbuild.curate.packs.ui_strings import PRIVATE
from benchbuild.curate.privacy import redaction
from benchbuild.curate.privacy.people import People, person_named
from benchbuild.curate.privacy.private_items import PrivateItems
from benchbuild.curate.privacy.redaction import Erasures, alias_of
from benchbuild.curate.records import fields_of, twins_of
from benchbuild.curate.translating.matching import imported_translations
from benchbuild.models.response_cache import forget_texts
from benchbuild.project.folders import Project
from benchbuild.project.journal import read_steps, rewrite_journal, write_step
from benchbuild.project.project_journal import (
    format1_people,
    project_journal,
    read_project_events,
    write_project_events,
)
from benchbuild.project.runs import erase_outputs
from benchbuild.project.steps import Step
from benchbuild.project.task import Task
from benchbuild.project.translated import translations_by_original
from benchbuild.tasks.fields import shared_values
from benchbuild.text.match_keys import SHORTEST_PART, match_key
from benchbuild.text.normalise import squeeze
from benchbuild.text.overlap import NgramIndex, TextFinder
from benchbuild.text.sentences import long_sentences
from benchbuild.workflows.arguments import Names, ProjectLike, as_list, as_project
from benchbuild.workflows.scaffold import shipped_guidelines

MOST_SHOWN = 10  # of the other items that are erased too
NO_EXAMPLE = "[An example was erased here.]"


@dataclass(frozen=True)
class Erasure:
    """What would be erased, to confirm before it is carried out."""

    summary: str
    carry_out: Callable[[], None]

    def __repr__(self) -> str:
        return f"<Erasure: {self.summary}>"


def redact(
    project: ProjectLike = None,
    *,
    person: str | None = None,
    items: Names = None,
    only_these: bool = False,
    dry_run: bool = False,
) -> Erasure:
    """Erase a person's name or the text of some items, permanently."""
    if bool(person) == bool(items):
        raise UserError("Give either --person NAME or --item ID.")
    erasure = (
        erase_person(project, person)
        if person
        else erase_items(project, items, only_these=only_these)
    )
    if not dry_run:
        erasure.carry_out()
    return erasure


def erase_person(project: ProjectLike, name: str) -> Erasure:
    """`name` may also be the alias of a name that was erased, and has come back."""
    project = as_project(project)
    tasks, answers = project.tasks(), read_project_events(project.root)
    phrases = project.phrase_tasks()
    events = [event for task in (*tasks, *phrases) for event in _stored(task)]
    erasures = Erasures.of(answers)
    came_back = {alias_of(each): each for each in erasures.names_in([*events, *answers])}
    name = came_back.get(person_named(name), person_named(name))
    alias, own = alias_of(name), [e for e in answers if isinstance(e, Declared) and e.by == name]
    names = [name, *(str(each.value) for each in own if each.question == "credit" and each.value)]
    hide = partial(redaction.hide_names, names=names)
    change = partial(redaction.without_person, name=name, hide=hide)
    count = sum(change(event) != event for event in events)
    if not (count or own or erasures.has_name(name)):
        raise UserError(f'Nobody in this project is called "{name}".')

    def carry_out() -> None:
        old = {p: e for p, e in format1_people(project.root).items() if e and e[0].by == name}
        # A refusal of the licence must outlive the name, and so the file that held it.
        moved = [change(event) for events in old.values() for event in events]
        _record(project, [Erased(id=digest(alias), alias=alias), *moved])
        for task in tasks:
            rewrite_journal(task.journal, change)
            if task.type.options_by:
                in_options = partial(redaction.with_option_text, task.type, change=hide)
                rewrite_journal(task.journal, in_options)
            _unname(task, hide)
        for task in phrases:
            rewrite_journal(task.journal, change)
            rewrite_journal(task.journal, without_names(_stored(task), hide))
        # Last, since a second try learns the name for credit from these.
        rewrite_journal(project_journal(project.root), change)
        for path in old:
            path.unlink()
        _clear_leftovers(project)

    summary = f'This erases the name "{name}" from {count:,} events. The work stays, as {alias}. '
    return Erasure(f"{summary}If this person goes on, it must be under that name.", carry_out)


def _unname(task: Task, hide: Callable[[str], str]) -> None:
    """In what the card repeats: it cannot hide a name that the project no longer knows."""
    # The shipped lines name nobody, though "Mark" is a word in them.
    shipped = set(shipped_guidelines(task.type, task.language).split("\n"))
    lines = task.guidelines.split("\n")
    hidden = "\n".join(line if line in shipped else hide(line) for line in lines)
    if hidden != task.guidelines:
        replace_file(task.folder / "guidelines.md", hidden)
    waivers = read_waivers(task)
    for waiver in waivers:
        waiver.reason = hide(waiver.reason)
    write_waivers(task, waivers)  # also if there are none: one that was withdrawn has a reason too


def erase_items(project: ProjectLike, ids: Names, *, only_these: bool = False) -> Erasure:
    """Any other item with the same text goes too, unless `only_these` is set."""
    project, ids = as_project(project), as_list(ids)
    tasks, phrases = project.tasks(), project.phrase_tasks()
    stored = {task.name: _stored(task) for task in (*tasks, *phrases)}
    known = {event.item for events in stored.values() for event in events}
    if unknown := [id for id in ids if id not in known]:
        raise UserError(f'No item has the id "{unknown[0]}". See: benchbuild items TASK')
    # A draft to translate quotes its original, and has no text of its own.
    drafts = (e for events in stored.values() for e in events if type(e) is Add and e.item in ids)
    ids = [*ids, *(link[0] for draft in drafts if (link := draft.content.translates))]
    before = People(project.root).erasures
    texts = {text for task in tasks for text in _texts(task, stored[task.name], ids, only_these)}
    erased = set() if only_these else _shared_texts(tasks, stored, ids)
    texts |= _longer_texts(tasks, stored, erased)
    texts -= before.texts
    after = Erasures(before.aliases, before.texts | texts)
    doomed = {task.name: _doomed(task, stored[task.name], after, ids) for task in tasks}
    for name, translations in translations_by_original(tasks).items():
        for other in translations:
            doomed[other] |= redaction.translating(stored[other], doomed[name])
    for task in tasks:
        if original := original_name(task):
            copies = {event.item for event in stored[task.name]}
            doomed[task.name] |= doomed.get(original, set()) & copies
    for task in phrases:  # erasing a translation erases no item, and bans no text
        own = stored[task.name]
        doomed[task.name] = _doomed(task, own, after, ids) | quoting(own, TextFinder(erased))
    news = {name: items - _erased(stored[name]) for name, items in doomed.items()}
    ledgers = [Ledger(task, checked=False) for task in tasks]
    parallel = _parallel_items(ledgers, news)
    shared = _to_hold_back(ledgers, news, is_private=not only_these)
    hashes, held = tuple(sorted(texts)), tuple(sorted({*shared, *parallel}))
    tasks += phrases

    def carry_out() -> None:
        erased_event = Erased(id=digest(hashes, held), texts=hashes, held=held)
        _record(project, [erased_event] if hashes or held else [])
        for task in tasks:
            _unquote(task, erased)
            if rejections := [redaction.rejection(item) for item in sorted(news[task.name])]:
                write_step(task.journal, Step.new("redact", rejections))
        for task in tasks:
            items = doomed[task.name]
            rewrite_journal(task.journal, partial(_without_quotes, task, items, TextFinder(erased)))
            forget_texts(task)
            erase_outputs(task, items)
        _clear_leftovers(project)

    counts = ", ".join(f"{len(items):,} in {name}" for name, items in news.items() if items)
    if not counts:
        return Erasure("That text was erased before. This erases what is left of it.", carry_out)
    lines = [f"This erases every item and draft with that text: {counts}."]
    others = (e for task in tasks for e in stored[task.name] if e.item in news[task.name])
    # A translation goes with its original, even with --only-these.
    adds = (e for e in others if type(e) is Add and not e.content.translates)
    texts_by_id = {add.item: _one_line(add.content.fields) for add in adds if add.item not in ids}
    if texts_by_id and not only_these:
        lines += (f"  {id}  {text}" for id, text in islice(texts_by_id.items(), MOST_SHOWN))
        lines.append("If what they share may stay, such as a common question, add --only-these.")
    if parallel:
        lines.append(
            "By their files' ids, these items seem to be translations of what is erased. They are "
            "not erased, and wait for review. To erase one too: benchbuild redact --item ID"
        )
        lines += (f"  {id}  {text}" for id, text in sorted(parallel.items()))
    return Erasure("\n".join(lines), carry_out)


def _parallel_items(ledgers: Sequence[Ledger], doomed: Mapping[str, set[str]]) -> dict[str, str]:
    """Each with its task and text. Files are paired by a guess, so a person must decide."""
    return {
        record.id: f"{other.task.name}: {_one_line(record.fields)}"
        for ledger in ledgers
        for _, other, record in imported_translations(ledger, doomed[ledger.task.name], ledgers)
        if record.id not in doomed[other.task.name]
    }


def _without_quotes(
    task: Task, items: set[str], erased: TextFinder, event: AnyEvent
) -> AnyEvent | None:
    """A comment on another item may quote an erased text, and so may an added option."""

    def hide(option: str) -> str:
        return redaction.NO_OPTION if event.item in items or erased.is_in([option]) else option

    if isinstance(event, Comment) and erased.is_in([event.text]):
        return None
    return redaction.without_text(redaction.with_option_text(task.type, event, hide), items)


def _to_hold_back(
    ledgers: Sequence[Ledger], doomed: Mapping[str, set[str]], *, is_private: bool
) -> set[str]:
    """The items that need a look for what they share with the doomed ones, such as a phone number.

    Once the texts are erased, that can no longer be worked out.
    """
    events = set[str]()
    for ledger in ledgers:
        items = doomed[ledger.task.name]
        for item in items & ledger.records.keys() if is_private else ():
            shown = ledger.records[item].shown
            ledger.apply([Judgement(item=item, role="review", shown=shown, rejected=PRIVATE)])
        for item in items:
            events.update(each.id for each in (*ledger.all_events(item), *ledger.versions(item)))
    private = PrivateItems(ledgers)
    return {
        item
        for ledger in ledgers
        for item, objections in private.to_look_at(ledger).items()
        if objections & events and item not in doomed[ledger.task.name]
    }


def _one_line(fields: Fields) -> str:
    texts = (text for text in fields.values() if text and isinstance(text, str))
    return " | ".join(squeeze(text)[:40] for text in texts)


def _stored(task: Task) -> list[AnyEvent]:
    """Every event in the task's files, whether it counts or not."""
    return [event for step in read_steps(task.journal).steps for event in step.events]


def _texts(
    task: Task, events: Sequence[AnyEvent], ids: Sequence[str], whole: bool
) -> Iterator[str]:
    """The hashes of every text that these items, and their twins, have had."""
    items = twins_of(ids, events).union(ids)
    for event in events:
        if event.item in items and isinstance(event, Add | Edit):
            yield from redaction.text_hashes(task.type, fields_of(event), whole=whole)


def _shared_texts(
    tasks: Sequence[Task], stored: Mapping[str, list[AnyEvent]], ids: Sequence[str]
) -> set[str]:
    return {
        text
        for task in tasks
        for event in stored[task.name]
        if event.item in ids and isinstance(event, Add | Edit)
        for text in shared_values(task.type, fields_of(event))
    }


def _unquote(task: Task, erased: Collection[str]) -> None:
    """The card repeats the guidelines, which may give an erased text or a part as an example."""
    sentences = (each for text in erased for each in long_sentences(text, task.language))
    keys = (key for key in map(match_key, (*erased, *sentences)) if len(key) >= SHORTEST_PART)
    index, lines = NgramIndex(keys), task.guidelines.split("\n")
    for size in (1, 2, 3):  # an example may be wrapped over some lines
        for start in range(len(lines)):
            if any(index.spans(match_key(" ".join(lines[start : start + size])))):
                lines[start : start + size] = [NO_EXAMPLE]
    if (kept := "\n".join(lines)) != task.guidelines:
        replace_file(task.folder / "guidelines.md", kept)


def _longer_texts(
    tasks: Sequence[Task], stored: Mapping[str, list[AnyEvent]], erased: Collection[str]
) -> set[str]:
    """The hashes of the items that have such a text inside a longer one, such as a passage."""
    versions = [
        (task.type, fields_of(event))
        for task in tasks
        for event in stored[task.name]
        if isinstance(event, Add | Edit)
    ]
    finder = TextFinder(erased)
    return {
        text
        for task_type, fields in versions
        if finder.is_in(fields.values())
        for text in redaction.text_hashes(task_type, fields, whole=True)
    }


def _doomed(task: Task, events: list[AnyEvent], erasures: Erasures, ids: Sequence[str]) -> set[str]:
    """The items with an erased text, and the drafts that they were written from."""
    items = erasures.items_in(task.type, events) | {e.item for e in events if e.item in ids}
    return items | {e.item for e in events if isinstance(e, Written) and items & {*e.items}}


def _erased(events: Sequence[AnyEvent]) -> set[str]:
    return {event.item for event in events if redaction.is_rejection(event)}


def _record(project: Project, events: Sequence[AnyEvent]) -> None:
    stored = {event.id for event in read_steps(project_journal(project.root)).events}
    write_project_events(project.root, "redact", [e for e in events if e.id not in stored])


def _clear_leftovers(project: Project) -> None:
    """What killed commands had written aside may hold the name or the text."""
    for folder in {path.parent for path in project.root.glob(f"datasets/**/{LEFTOVERS}")}:
        clear_leftovers(folder, older_than=0)
