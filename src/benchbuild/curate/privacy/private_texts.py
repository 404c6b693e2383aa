"""The texts that people took out of a task as private, and the other items that still have them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from benchbuild.core.events import TESTING_ROLES, Add, Edit
from benchbuild.curate.groups import pair_of
from benchbuild.curate.packs.ui_strings import read_words
from benchbuild.curate.records import Record, fields_of
from benchbuild.project.task import Task
from benchbuild.text.anonymise import anonymise
from benchbuild.text.normalise import fold


class PrivateTexts:
    """Those rejected as private, and those with contact details that were rejected or edited."""

    def __init__(
        self,
        task: Task,
        records: Collection[Record],
        versions: Callable[[str], Sequence[Add | Edit]],
    ) -> None:
        self._task, self._records = task, records
        self._names = [text.name for text in task.type.texts]
        self._texts: set[str] = set()
        # By a text that items can share, or a pair's group: the events that took it out.
        self._events: defaultdict[str, set[str]] = defaultdict(set)
        for record in records:
            is_edited = record.fields is not record.item.fields
            if record.verdict.state == "rejected" or is_edited or _is_check(record):
                self._add(record, versions(record.id))

    def withdrawn(self) -> set[str]:
        """The texts that no item may show, as long as nobody has confirmed an item with them."""
        gold = (record for record in self._records if record.label) if self._texts else ()
        return self._texts.difference(text for record in gold for text in self._texts_of(record))

    def copies(self) -> dict[str, list[str]]:
        """The other items that have such a text, each with the events that took it out."""
        copies = {}
        for record in self._records if self._events else ():
            keys = (*self._texts_of(record), pair_of(record))
            if events := {id for key in keys for id in self._events.get(key, ())}:
                copies[record.id] = sorted(events)
        return copies

    def shared(self) -> set[str]:
        """The withdrawn texts that are more than a short answer. No other task may show them."""
        return self.withdrawn() & self._events.keys()

    def _add(self, record: Record, versions: Sequence[Add | Edit]) -> None:
        rejections = [each for each in record.judgements if each.rejected is not None]
        private = {each.id for each in rejections if self._says_private(str(each.rejected))}
        changes = {each.id for each in (*rejections, *record.of(Edit)) if each.by}
        kept = set() if record.state == "rejected" else set(self._texts_of(record))
        # A rejection in a hidden check changes no gold label, but this reason must be heard.
        unheard = any(each.id in private and each.role in TESTING_ROLES for each in rejections)
        is_private = private and (record.state == "rejected" or unheard)
        if is_private:
            self._events[pair_of(record)] |= private
        for field in self._task.type.texts:
            for text in {str(fields_of(each).get(field.name, "")) for each in versions} - {
                "",
                *kept,
            }:
                if changes and anonymise(text) != text:
                    self._texts.add(text)
                    self._events[text] |= changes
                elif is_private:
                    self._texts.add(text)
                    if field.group:  # not a hypothesis or an answer, which may be just "Yes"
                        self._events[text] |= private

    def _texts_of(self, record: Record) -> list[str]:
        return [str(record.fields.get(name, "")) for name in self._names]

    def _says_private(self, reason: str) -> bool:
        return any(word in fold(reason) for word in self._reasons)

    @cached_property
    def _reasons(self) -> set[str]:
        """In a pack, the last of the usual reasons is "Private", as the team has translated it."""
        usual = read_words(self._task.folder.parent).interface["reasons"]
        return {"privat", "privacy", "personal", fold(usual.rpartition("|")[2])} - {""}


def _is_check(record: Record) -> bool:
    given = record.assigned
    return bool(given) and any(each.role in TESTING_ROLES for each in record.judgements)
