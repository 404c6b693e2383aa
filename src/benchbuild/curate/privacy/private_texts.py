"""The texts that people took out of a task as private, and the other items that still have them."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeGuard

from rapidfuzz.distance import Levenshtein

from benchbuild.core.events import Add, AnyEvent, Edit, Judgement
from benchbuild.core.items import digest
from benchbuild.curate.groups import pair_of
from benchbuild.curate.packs.ui_strings import read_words
from benchbuild.curate.records import Record, fields_of, not_undone
from benchbuild.project.task import Task
from benchbuild.text.anonymise import contact_details
from benchbuild.text.normalise import fold

TYPO = 3  # changed characters, up to which a text is still the private one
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
        self._task, self._records, self._changed = task, records, changed
        self._texts: set[str] = set()
        self.cleaned: set[str] = set()  # what people made of such texts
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

    def copies(self, versions: Callable[[str], Sequence[Add | Edit]]) -> dict[str, list[str]]:
        """The items that have such a text, each with the events that took it out.

        `versions` gives all the texts that an item has had, since fixing a typo cleans nothing.
        """
        copies = {}
        for record in self._records.values() if self._events else ():
            keys = (*self._texts_of([record]), pair_of(record))
            earlier = earlier_spellings(record, versions(record.id))
            own = {event.id for event in self._changed.get(record.id, ())}
            events = {id for text in earlier for id in self._events.get(text, ())} - own
            if events := events.union(*(self._events.get(key, ()) for key in keys)):
                copies[record.id] = sorted(events)
        return copies

    def _add_rejected(self, record: Record | None, events: Sequence[AnyEvent]) -> None:
        judgements = [event for event in events if isinstance(event, Judgement) and not event.run]
        versions = [event for event in events if isinstance(event, Add | Edit)]
        for rejection in judgements:
            if not self._says_private(rejection.rejected):
                continue
            answers = (each for each in judgements if each.answer)
            clean = {j.shown for j in answers if rejection.id in (*j.replaces, *j.settles)}
            if rejection.shown in clean:  # that very text was confirmed
                continue
            # Every spelling that it has had, but for those that people cleaned or looked into.
            clean.update(each.shown for each in judgements if rejection.id in each.rechecks)
            clean.update(digest(each.fields) for each in versions if _lifts(each, rejection))
            clean.discard(rejection.shown)
            if record and record.shown in clean:
                self.cleaned.update(self._texts_of([record]))
            for fields in (each for each in map(fields_of, versions) if digest(each) not in clean):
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


def earlier_spellings(
    record: Record, versions: Iterable[Add | Edit], cleaned: Container[str] = ()
) -> set[str]:
    """The texts that an item had before a typo was fixed. A `cleaned` text has none."""
    pairs = ((old, record.fields.get(name)) for v in versions for name, old in fields_of(v).items())
    return {
        old
        for old, new in pairs
        if isinstance(old, str) and isinstance(new, str) and old != new and new not in cleaned
        if Levenshtein.distance(old, new, score_cutoff=TYPO) <= TYPO
    }


def _lifts(version: Add | Edit, rejection: Judgement) -> TypeGuard[Edit]:
    return type(version) is Edit and (
        version.overrules is None or rejection.id in version.overrules
    )


def is_change(event: AnyEvent) -> bool:
    return type(event) is Edit or (type(event) is Judgement and event.rejected is not None)
