"""The texts that people took out of a task as private, and the other items that still have them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from benchbuild.core.events import Add, AnyEvent, Edit, Judgement
from benchbuild.curate.groups import pair_of
from benchbuild.curate.packs.ui_strings import read_words
from benchbuild.curate.records import Record, fields_of, not_undone
from benchbuild.project.task import Task
from benchbuild.text.anonymise import contact_details
from benchbuild.text.normalise import fold

_SAYS_PRIVATE = re.compile(r"\b(?:private?|privacy|personal (?:data|details?|information))\b")
_PLACE_OF_PRIVATE = 4  # among a pack's usual reasons, which a team translates in their order


class PrivateTexts:
    """Those rejected as private, and those whose contact details were taken out.

    A text stays private when its item is edited or taken out, or its rejecter declines the licence.
    """

    def __init__(
        self, task: Task, records: Mapping[str, Record], changed: Mapping[str, Sequence[AnyEvent]]
    ) -> None:
        """`changed` has all the events of each item that was rejected, edited or taken out."""
        self._task, self._records = task, records
        self._texts: set[str] = set()
        # By a text that items can share, or a pair's group: the events that took it out.
        self._events: defaultdict[str, set[str]] = defaultdict(set)
        for item, events in changed.items():
            events = not_undone(events)
            self._add_rejected(records.get(item), events)
            self._add_contact_details(records.get(item), events)

    def withdrawn(self) -> set[str]:
        """The texts that no item may show, as long as nobody has confirmed an item with them."""
        gold = (record for record in self._records.values() if record.label) if self._texts else ()
        return self._texts.difference(text for record in gold for text in self._texts_of([record]))

    def shared(self) -> set[str]:
        """The withdrawn texts that are more than a short answer. No other task may show them."""
        return self.withdrawn() & self._events.keys()

    def copies(self, undone: Callable[[str], Sequence[AnyEvent]]) -> dict[str, list[str]]:
        """The items that have such a text, each with the events that took it out.

        `undone` gives an item's undone events, which hold its text before a file retyped it.
        """
        copies = {}
        for record in self._records.values() if self._events else ():
            earlier = (event.content.fields for event in undone(record.id) if type(event) is Add)
            keys = [text for fields in earlier for text in fields.values() if isinstance(text, str)]
            keys += (*self._texts_of([record]), pair_of(record))
            if events := {id for key in keys for id in self._events.get(key, ())}:
                copies[record.id] = sorted(events)
        return copies

    def _add_rejected(self, record: Record | None, events: Sequence[AnyEvent]) -> None:
        judgements = [event for event in events if isinstance(event, Judgement) and not event.run]
        closed = {id for j in judgements if j.answer for id in (*j.replaces, *j.settles)}
        versions = [fields_of(event) for event in events if isinstance(event, Add | Edit)]
        for rejection in judgements:
            if rejection.id in closed or not self._says_private(rejection.rejected):
                continue
            # Every spelling that it has had, but for a present text that people have cleaned.
            is_lifted = record and not (
                rejection in record.judgements
                or rejection.id in record.held_for
                or rejection.shown == record.shown
            )
            cleaned = record.fields if record and is_lifted else None
            for fields in (each for each in versions if each != cleaned):
                for field in self._task.type.texts:
                    if text := str(fields.get(field.name, "")):
                        self._texts.add(text)
                        if field.group:  # not a hypothesis or an answer, which may be just "Yes"
                            self._events[text].add(rejection.id)
            if record and self._task.type.twin:
                self._events[pair_of(record)].add(rejection.id)

    def _add_contact_details(self, record: Record | None, events: Sequence[AnyEvent]) -> None:
        present = self._texts_of([record] if record and record.state != "rejected" else [])
        kept = {detail for text in present for detail in contact_details(text)}
        changes = {event.id for event in events if event.by and is_change(event)}
        for fields in (fields_of(event) for event in events if isinstance(event, Add | Edit)):
            for text in (str(fields.get(field.name, "")) for field in self._task.type.texts):
                if not contact_details(text) <= kept:
                    self._texts.add(text)
                    if changes:
                        self._events[text] |= changes

    def _texts_of(self, records: Iterable[Record]) -> list[str]:
        texts = self._task.type.texts
        return [str(record.fields.get(text.name, "")) for record in records for text in texts]

    def _says_private(self, reason: str | None) -> bool:
        if not (folded := fold(reason or "")):
            return False
        return bool(_SAYS_PRIVATE.search(folded)) or folded in self._translated

    @cached_property
    def _translated(self) -> list[str]:
        usual = read_words(self._task.folder.parent).interface["reasons"].split("|")
        return [fold(reason) for reason in usual[_PLACE_OF_PRIVATE : _PLACE_OF_PRIVATE + 1]]


def is_change(event: AnyEvent) -> bool:
    return type(event) is Edit or (type(event) is Judgement and event.rejected is not None)
