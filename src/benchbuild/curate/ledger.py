"""A task's present state, computed from its journal and never stored."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial

from benchbuild.core.events import Add, AnyEvent, Edit, Packed, Reply
from benchbuild.core.memory import no_collection
from benchbuild.curate.annotation.model_drafts import proposal_behind, provenance
from benchbuild.curate.groups import text_key
from benchbuild.curate.origins import Origins, source_tasks
from benchbuild.curate.privacy.lost_rejections import record_rejections
from benchbuild.curate.privacy.people import People
from benchbuild.curate.privacy.private_texts import PrivateTexts, may_object
from benchbuild.curate.privacy.redaction import alias_of, rejection, translating, without_text
from benchbuild.curate.privacy.refusals import refused_events, without_copies
from benchbuild.curate.records import Record, fields_of, hold_back, resolve
from benchbuild.curate.shared_options import SharedOptions
from benchbuild.curate.translating.following import Originals
from benchbuild.curate.validation import check_events, check_settings
from benchbuild.project.journal import read_steps, write_step
from benchbuild.project.steps import Step, distinct
from benchbuild.project.task import Task
from benchbuild.project.translated import originals_of
from benchbuild.project.variants import read_variant
from benchbuild.tasks.fields import shared_values

_CAME_BACK = (
    "An erased {what} has come back with another copy's files. It is not used. To erase it from "
    "those files too: benchbuild redact {option}"
)


class Ledger:
    def __init__(
        self,
        task: Task,
        *,
        everyone: bool = False,
        only: Callable[[Sequence[AnyEvent]], set[str]] | None = None,
        checked: bool = True,
        as_stored: bool = False,
    ) -> None:
        """`only` picks some items from the events. The others are absent until `load_rest`.

        With `everyone` it holds the work of those who declined the licence, and the items and
        packs of steps that were undone, since answers to them may still arrive.
        With `as_stored`, items that share their options have only their own.
        """
        self._shares_options = bool(task.type.options_by) and not as_stored
        self.task, self._everyone, self._checked = task, everyone, checked
        self.people = People(task.root)
        self.declined = self.people.declined
        self.originals: Originals | None = None  # where the task is a translation
        with no_collection():
            if chain := originals_of(task):
                original = Ledger(chain[0], checked=False)
                self.originals = Originals(task, original, keeps_all=everyone)
            self.journal = read_steps(task.journal)
            self._load(None if self._shares_options else only)

    def _load(self, only: Callable[[Sequence[AnyEvent]], set[str]] | None = None) -> None:
        self.records: dict[str, Record] = {}
        self.histories: defaultdict[str, list[AnyEvent]] = defaultdict(list)
        self.options: SharedOptions | None = None
        if self._shares_options:
            self.options = SharedOptions(self.task, self.histories, self._resolve)
        self.damage = list(self.journal.damage)
        self._unused: defaultdict[str, list[AnyEvent]] = defaultdict(list)
        self._objections: dict[str, set[str]] = {}  # by item, the events that called it private
        self.__dict__.pop("undone", None)
        events = self.journal.events
        if any(step.reverts for step in self.journal.steps):
            from benchbuild.curate.ingest.rival_imports import moves_between_sheets

            if moves := moves_between_sheets(self):
                events = [event for event in events if event.id not in moves]
        if self._everyone:
            events += self._still_out(events)
        picked = only(events) if only else None
        self._unread: Sequence[AnyEvent] = ()
        if picked:
            self._unread, self._picked = events, picked
            events = [event for event in events if event.item in picked]
        self._take_in(events)
        if any(step.reverts for step in self.journal.steps):  # a corrected item keeps its place
            order = (event.item for step in self.journal.steps for event in step.events)
            self.records = {id: self.records[id] for id in order if id in self.records}

    @property
    def is_partial(self) -> bool:
        return bool(self._unread)

    def load_rest(self) -> None:
        events, self._unread = self._unread, ()
        with no_collection():
            self._take_in([event for event in events if event.item not in self._picked])

    def __iter__(self) -> Iterator[Record]:
        """The items and the open drafts."""
        return (record for record in self.records.values() if record.verdict.state != "written")

    @cached_property
    def undone(self) -> dict[str, list[AnyEvent]]:
        """By item, the events of steps that were undone."""
        undone = defaultdict(list)
        for event in self._without_erased(self.journal.undone_events):
            undone[event.item].append(event)
        return dict(undone)

    def all_events(self, item: str) -> list[AnyEvent]:
        """With those of people who declined the licence."""
        return [*self.histories.get(item, ()), *self._unused.get(item, ())]

    def refused_versions(self) -> list[Add | Edit]:
        """What was written or edited by people who declined the licence."""
        events = [event for own in self._unused.values() for event in own]
        if self.declined and not self._everyone:  # undoing a step does not end a refusal
            events += (e for own in self.undone.values() for e in own if e.by in self.declined)
        return [event for event in events if isinstance(event, Add | Edit)]

    def refused_texts(self) -> set[str]:
        """The sentences and passages that only people who declined the licence have written."""
        from benchbuild.text.sentences import long_sentences  # which a screen should not wait for

        shared_in, texts = partial(shared_values, self.task.type), set[str]()
        for version in self.refused_versions():
            others = [
                fields_of(v) for v in self.versions(version.item) if v.by not in self.declined
            ]
            known = text_key(" ".join(text for fields in others for text in shared_in(fields)))
            own = shared_in(fields_of(version))
            own += [each for text in own for each in long_sentences(text, self.task.language)]
            texts.update(text for text in own if text_key(text) not in known)
        in_use = (text for r in self.records.values() if texts for text in shared_in(r.fields))
        return texts.difference(in_use)

    def private_texts(self, *, taken_out: bool = True) -> PrivateTexts:
        """With `taken_out`, also of the texts whose import was undone or corrected."""
        stored = (*self.histories.values(), *self._unused.values(), *self.undone.values())
        items = {event.item for events in stored for event in events if may_object(event)}
        if taken_out:
            items.update(self.undone)
        changed = {item: self.all_events(item) for item in items}
        for item, events in changed.items():
            events += (e for e in self.undone.get(item, ()) if isinstance(e, Add | Edit))
        return PrivateTexts(self, changed)

    def may_copy(self, record: Record, person: str) -> bool:
        """Whether a person's new item may repeat this one's text. Always, unless `everyone`."""
        undone = self.undone.get(record.id, ()) if self._everyone else ()
        others = self.declined - {person}
        return not any(version.by in others or version in undone for version in record.versions)

    def versions(self, item: str) -> list[Add | Edit]:
        """Every text that an item has had, even in steps that were undone."""
        events = (*self.histories.get(item, ()), *self.undone.get(item, ()))
        return [event for event in events if isinstance(event, Add | Edit)]

    def shared_id(self, item: str) -> str:
        """The item's id in other languages. Only a draft to translate has another one."""
        links = (each.content.translates for each in self.versions(item) if isinstance(each, Add))
        return next((link[0] for link in links if link), item)

    def apply(self, events: Sequence[AnyEvent]) -> None:
        """Take in events that are stored already, or that the caller is about to write."""
        histories = self.histories
        touched = dict.fromkeys(event.item for event in events) if histories else histories
        for event in events:
            histories[event.item].append(event)
        self._update(touched)

    def _update(self, items: Iterable[str]) -> None:
        if self.options:
            undone = self.undone.values() if self.declined and not self._everyone else ()
            refused = (e for own in (*self._unused.values(), *undone) for e in own)
            self.options.update(items, (event for event in refused if event.by in self.declined))
            return
        for item in items:
            self._resolve(item, self.histories[item])

    def _resolve(self, item: str, history: Sequence[AnyEvent]) -> Record | None:
        kind, rules = self.task.type.answer_kind, self.task.settings.gold
        record = resolve(history, kind, rules)
        if record and self.task.type.label_from and record.item.made_from and self._origins:
            record = resolve(self._origins.supported(record.item, history), kind, rules)
        if record and self.originals:
            record = self.originals.follow(record, history)
        if record is None:
            self.records.pop(item, None)
            return None
        self.records[item] = record
        if proposal := proposal_behind(self, record):  # the text may have changed in many ways
            record.tags = record.tags | provenance(self.task.type, proposal, record.fields)
        if item in self._unused or item in self._objections:
            private = self._objections.get(item, set())
            hold_back(record, history, self._unused.get(item, ()), private)
        return record

    @cached_property
    def _origins(self) -> Origins | None:
        if read_variant(self.task):  # which follows its original
            return None
        return Origins(self.task.type, (Ledger(t, checked=False) for t in source_tasks(self.task)))

    def hold_as_private(self, objections: Mapping[str, set[str]]) -> None:
        """Hold back each item until someone has confirmed it in spite of those events."""
        for item, events in objections.items():
            self._objections[item] = events.union(self._objections.get(item, ()))
        self._update(objections)

    def store(self, events: Sequence[AnyEvent], kind: str = "") -> None:
        """Write a command's events, all or none. `kind` names the command in the history."""
        self.write(Step.new(kind, events))
        self.apply(events)

    def check(self, events: Sequence[AnyEvent]) -> None:
        check_events(self.task, self.records, self.people.erasures, events)

    def write(self, step: Step) -> None:
        """Every command's events are stored through here, and none that is not valid."""
        if not step.is_empty:
            self.check(step.events)
            step.header.type, step.header.labels = self.task.type.name, self.task.type.labels
            record_rejections(self, step.events)
            write_step(self.task.journal, step)
            if step not in self.journal.steps:
                self.journal = self.journal.with_step(step)

    def preview(self, step: Step) -> None:
        """Become what the task will be once this step is written."""
        self.journal = self.journal.with_step(step)
        if step.reverts or any(event.item in self.histories for event in step.events):
            with no_collection():
                self._load()
        else:
            self.apply(distinct(step.events))

    def _take_in(self, events: list[AnyEvent]) -> None:
        events = self._without_erased(events)
        if self.declined and not self._everyone:  # their work stays in the journal, unused
            for event in refused_events(events, self.declined):
                self._unused[event.item].append(event)
            unused = {event.id for own in self._unused.values() for event in own}
            events = [event for event in events if event.id not in unused]
            events = without_copies(events, self.refused_versions(), self.undone)
        self.apply(events)
        self.hold_as_private(self.private_texts(taken_out=False).held_back())
        for item, erasure in self.people.erasures.held:
            if item in self.records and not read_variant(self.task):  # which follows its original
                self.hold_as_private({item: {erasure}})
        if self._checked:
            check_settings(self.task, self.journal, self.records.values())

    def _without_erased(self, events: list[AnyEvent]) -> list[AnyEvent]:
        erasures = self.people.erasures
        if names := erasures.names_in(self._stored()):
            self._note_return("name", f"--person {alias_of(min(names))}")
            events = erasures.without_names(events)
        items = erasures.items_in(self.task.type, events)
        if self.originals and (erased := self.originals.erased):
            items |= translating(events, erased)
        if items:
            own = [event for event in self._stored() if event.item in items]
            if back := [event.item for event in own if without_text(event, items) != event]:
                self._note_return("text", f"--item {min(back)}")
                changed = (without_text(event, items) for event in events)
                events = distinct([*filter(None, changed), *map(rejection, sorted(set(back)))])
        return events

    def _stored(self) -> Iterator[AnyEvent]:
        """Where two clones erased in one file, git keeps a blank and a full copy of an event."""
        return (event for step in self.journal.steps for event in step.events)

    def _note_return(self, what: str, option: str) -> None:
        if (note := _CAME_BACK.format(what=what, option=option)) not in self.damage:
            self.damage.append(note)

    def _still_out(self, events: Sequence[AnyEvent]) -> list[AnyEvent]:
        """What the answers to a pack need, from the steps that were undone."""
        added = {e.item for e in events if self.undone and type(e) is Add and not e.replaces}
        return [
            event
            for undone in self.undone.values()
            for event in undone
            if isinstance(event, Packed | Reply) or (type(event) is Add and event.item not in added)
        ]

    def __repr__(self) -> str:
        return f"<Ledger of {self.task.name}: {len(self.records):,} items>"
