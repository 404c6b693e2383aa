"""Every text that a project has withdrawn, in any task and any orthography.

A text is withdrawn if it is private, if it was erased, or if its writer declined the licence.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

import regex
from rapidfuzz import fuzz, process

from benchbuild.curate.derivation import Orthographies
from benchbuild.curate.groups import text_key
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.privacy.lost_rejections import lost_objections
from benchbuild.curate.privacy.private_texts import Objection, details_in, objected_items
from benchbuild.curate.privacy.redaction import Erasures, key_hash
from benchbuild.curate.records import fields_of
from benchbuild.curate.translating.matching import imported_translations
from benchbuild.project.translated import translations_by_original
from benchbuild.tasks.fields import shared_values
from benchbuild.text.anonymise import anonymise
from benchbuild.text.language import Language
from benchbuild.text.match_keys import match_key
from benchbuild.text.overlap import NgramIndex, TextFinder
from benchbuild.text.sentences import long_sentences

NEARLY = 85  # rapidfuzz's ratio, from which a text counts as a copy of a private one
_CELL_END = regex.compile(r"\t| \| ")

Cause = Literal["private", "erased", "refused"]


class WithdrawnTexts:
    def __init__(self, ledgers: Sequence[Ledger]) -> None:
        self.ledgers = {ledger.task.name: ledger for ledger in ledgers}
        self.erasures = ledgers[0].people.erasures if ledgers else Erasures.of([])
        self.refused = {text for ledger in ledgers for text in ledger.refused_texts()}
        self.confirmed: set[str] = set()
        self.objections: defaultdict[str, list[Objection]] = defaultdict(list)  # by text
        self._private: set[str] = set()  # with the short answers
        self._details: defaultdict[str, set[str]] = defaultdict(set)
        self._by_task = {ledger.task.name: ledger.private_texts() for ledger in ledgers}
        objections = list(lost_objections(ledgers))
        for name, private in self._by_task.items():
            self.confirmed |= private.confirmed
            self._private |= private.withdrawn
            objections += _with_sentences(private.objections, self.ledgers[name].task.language)
            for detail, events in private.details.items():
                self._details[detail] |= events
        self._add(objections)
        # A draft to translate has no text of its own, so its rejection is no objection yet.
        if self.has_private or any(each.rejections for each in self._by_task.values()):
            self._add(list(self._respelled_objections()))

    def __bool__(self) -> bool:
        return bool(self.has_private or self._private or self.refused or self.erasures.texts)

    @property
    def has_private(self) -> bool:
        return bool(self.objections or self._details)

    @cached_property
    def orthographies(self) -> Orthographies:
        return Orthographies(ledger.task for ledger in self.ledgers.values())

    @cached_property
    def translations(self) -> dict[str, list[str]]:
        return translations_by_original(ledger.task for ledger in self.ledgers.values())

    @property
    def sentences(self) -> set[str]:
        """The private and refused texts that are more than a short answer."""
        return self.objections.keys() | self._refused_spellings

    def objected_items(self, ledger: Ledger) -> dict[str, set[str]]:
        """By item, the events that objected to something that it has had."""
        if not self.has_private:
            return {}
        return objected_items(ledger, self._objections_to, self.confirmed)

    def causes_in(self, text: str) -> Iterator[Cause]:
        """Why a text that was once published may not be published now."""
        if text in self._private or any(self._objections_to(text)):
            yield "private"
        if self._refused_finder.is_in([text]):
            yield "refused"
        if self.erasures.are_in(text):
            yield "erased"

    def resembles_any(self, source_text: str) -> bool:
        """Whether a source's own text, which has not been cleaned, may hold a withdrawn one."""
        # An item may hold the text as it is, or with placeholders for contact details.
        return bool(self) and any(map(self._resembles, {source_text, anonymise(source_text)}))

    def _resembles(self, text: str) -> bool:
        cells = [text_key(cell) for cell in _CELL_END.split(text)]
        hashes = map(key_hash, (text_key(text), "|".join(cells), *cells))
        if not self.erasures.texts.isdisjoint(hashes) or any(self.causes_in(text)):
            return True
        key, index = match_key(text), self._index
        if index.has(key) or any(index.spans(key)):
            return True
        return bool(process.extractOne(key, self._keys, scorer=fuzz.ratio, score_cutoff=NEARLY))

    def _add(self, objections: Iterable[Objection]) -> None:
        for objection in objections:
            self.objections[objection.text].append(objection)
        self._finder = TextFinder(self.objections, short_too=True)

    def _objections_to(self, text: str) -> Iterator[Objection]:
        for found in self._finder.texts_in(text):
            yield from self.objections[found]
        for detail in details_in(text, user_names=False) if self._details else ():
            events = self._details.get(detail, ())
            yield from (Objection(event, text, False, {detail}) for event in events)

    def _respelled_objections(self) -> Iterator[Objection]:
        """An objection to an item holds for its other spellings, and in its other languages."""
        types = Counter(ledger.task.type.name for ledger in self.ledgers.values())
        for name, ledger in self.ledgers.items():
            if not (self._copies(name) or types[ledger.task.type.name] > 1):
                continue
            rejections = self._by_task[name].rejections  # also of items that have been taken out
            objected = [*rejections.items(), *self.objected_items(ledger).items()]
            texts = {item: self._other_spellings(name, item) for item, _ in objected}
            for item, other, record in imported_translations(ledger, texts, self.ledgers.values()):
                texts[item] |= _texts_of(other, record.id)
            for item, events in objected:
                for text in texts[item] - self.confirmed:
                    yield from (Objection(event, text, False) for event in events)

    def _copies(self, task: str) -> list[str]:
        families = ({original, *others} for original, others in self.translations.items())
        languages = {name for family in families if task in family for name in family}
        return [*self.orthographies.others(task), *sorted(languages - {task})]

    def _other_spellings(self, task: str, item: str) -> set[str]:
        others = (self.ledgers[name] for name in self._copies(task) if name in self.ledgers)
        item = self.ledgers[task].shared_id(item)
        return {text for other in others for text in _texts_of(other, item)}

    @cached_property
    def _refused_spellings(self) -> set[str]:
        texts = set(self.refused)
        for name, ledger in self.ledgers.items():
            for version in ledger.refused_versions():
                if not self.refused.isdisjoint(fields_of(version).values()):
                    texts |= self._other_spellings(name, version.item)
        return texts

    @cached_property
    def _refused_finder(self) -> TextFinder:
        return TextFinder(self._refused_spellings, short_too=True)

    @cached_property
    def _keys(self) -> list[str]:
        return [match_key(text) for text in self._private | self.sentences]

    @cached_property
    def _index(self) -> NgramIndex:
        return NgramIndex(self._keys)


def _texts_of(ledger: Ledger, item: str) -> set[str]:
    versions = map(fields_of, ledger.versions(item))
    return {text for fields in versions for text in shared_values(ledger.task.type, fields)}


def _with_sentences(objections: Iterable[Objection], language: Language) -> Iterator[Objection]:
    """Any one sentence of a rejected passage may be its private part."""
    for objection in objections:
        yield objection
        if not objection.details:
            for sentence in long_sentences(objection.text, language) - {objection.text}:
                yield Objection(objection.event, sentence, is_certain=False)
