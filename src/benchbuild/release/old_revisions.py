"""Whether the files of an old revision hold something that must not become public."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz import fuzz, process

from benchbuild.core.events import ERASED, PEOPLES_ROLES, Add, Judgement, Tag
from benchbuild.core.local_paths import public_credit
from benchbuild.core.tasktype import TaskType, Text
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ingest.earlier_imports import is_deletion
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.privacy.private_items import PrivateItems
from benchbuild.curate.privacy.private_texts import details_in
from benchbuild.curate.privacy.redaction import Erasures
from benchbuild.curate.public_ids import PUBLIC_ID, items_by_exported_id, open_fields, versions_of
from benchbuild.curate.records import Record, fields_of
from benchbuild.project.variants import read_variant
from benchbuild.release.attribution import Team
from benchbuild.release.card import Card, CardSection
from benchbuild.release.disclosure import (
    WithheldAnswers,
    WithheldQuotes,
    share_labels,
    translated_test_items,
)
from benchbuild.release.earlier_export import CARD, DATA_PATH, DataFile, Row, card_in, has_answer
from benchbuild.release.features import texts_in
from benchbuild.reports.local_names import signature
from benchbuild.text.normalise import fold, squeeze
from benchbuild.text.words import words

ERASED_TEXT = "erased text"
REFUSED = "text by someone who declined the licence"
PRIVATE = "text that was since rejected or edited as private"
DELETED = "items whose row or task was deleted, or whose import was undone"
EDITED_OUT = "a name that was since edited out"
UNASKED = "text by someone who was never asked for consent"
UNLICENSED_LABELS = "labels by someone who declined the licence or was never asked"
ERASED_NAME = "a name that was since erased"
ANSWERS = "withheld test answers"
TELLING_IDS = "test ids that give away withheld answers"
WITHDRAWN_CREDIT = "a contributor's name that was since erased or withdrawn"
FILE_NAMES = "names of your files or servers"

_WORDS = {"private": PRIVATE, "erased": ERASED_TEXT, "refused": REFUSED}
TYPO = 70  # rapidfuzz's ratio, from which a word was only respelt
_ONE_TEXT = TaskType("", "", (Text("text"),))  # for a row whose task may be gone
_FILE_NAME = re.compile(r".+\.[A-Za-z]\w{1,6}")
_VOTES = re.compile(r"votes_\d+")
_CORPUS_FINDING = re.compile(r"^\| (contamination|unread)/", re.MULTILINE)


@dataclass(frozen=True)
class Secrets:
    """It reads the old files themselves, so it needs no record of the releases that wrote them."""

    benchmarks: Sequence[Benchmark]
    withheld: Collection[str]  # task names
    team: Team
    erasures: Erasures
    was_private: bool = False  # the old revisions have never been public
    new_card: str = ""  # any word in it is public anyway, even if it is also an erased name

    @cached_property
    def quotes(self) -> WithheldQuotes:
        return WithheldQuotes(self._secret.values(), self._private.withdrawn)

    def may_be_in(self, path: str) -> bool:
        """Whether a file is worth downloading. Any card may name a person or a file."""
        if not DATA_PATH.fullmatch(path):
            return path == CARD
        withdrawn = self._erased or self._refused or self._private.withdrawn
        return bool(self.withheld or withdrawn or self.was_private)

    def among(self, files: Mapping[str, bytes]) -> set[str]:
        return {secret for path, content in files.items() for secret in self.within(path, content)}

    def within(self, path: str, content: bytes) -> set[str]:
        """The kinds of secret that one file holds, in words for the user."""
        if path == CARD:
            return set(self._in_card(card_in({CARD: content})))
        file = DataFile.read(path, content) if self.may_be_in(path) else None
        if not file:
            return set()
        return {secret for row in file.rows for secret in self._in_row(file, row)}

    def in_prompt(self, template: str) -> set[str]:
        """A prompt may give an item as a solved example."""
        found = {_WORDS[cause] for cause in self._private.withdrawn.causes_in(squeeze(template))}
        return found | {ANSWERS} if self._answers.shown_by([template]) else found

    def _in_card(self, card: Card) -> Iterator[str]:
        # The card's list ends in a full stop, which may also be the end of the last name.
        credited = {name.rstrip(".") for each in self.team.credited for name in each.split("; ")}
        if any(name.rstrip(".") not in credited for name in card.contributors):
            yield WITHDRAWN_CREDIT
        elif self._names_erased_person(card):
            yield ERASED_NAME
        if self.was_private and details_in(_guidelines(card)) - details_in(self.new_card):
            yield PRIVATE
        for section in card.tasks.values():
            if self.was_private and self._dropped_credits.intersection(section.sources):
                yield EDITED_OUT
            if section.is_format_1 and self._names_a_file(section):
                yield FILE_NAMES
            for paragraph in filter(self.quotes.are_in, section.guidelines.split("\n\n")):
                causes = self._private.withdrawn.causes_in(squeeze(paragraph))
                yield from [_WORDS[cause] for cause in causes] or [ANSWERS]

    @cached_property
    def _dropped_credits(self) -> set[str]:
        ledgers = [each.ledger for each in self.benchmarks]
        events = (e for ledger in ledgers for step in ledger.journal.steps for e in step.events)
        credits = {event.content.source.credit for event in events if isinstance(event, Add)}
        return credits - {record.item.source.credit for ledger in ledgers for record in ledger}

    def _names_a_file(self, section: CardSection) -> bool:
        """A card of format 1 named sources, models, word lists and corpora by their files."""
        sources = [record.item.source for each in self.benchmarks for record in each.ledger]
        files, credits = {each.file for each in sources}, {each.credit for each in sources}
        for name in section.sources:
            # The task may be gone by now, so a name that only looks like a file's counts too.
            is_file = name not in credits and (name in files or _FILE_NAME.fullmatch(name))
            if is_file or public_credit(name) != name:
                return True
        if any(signature(line, secret=False) != line for line in section.signatures):
            return True
        return bool(_CORPUS_FINDING.search(section.text))

    def _in_row(self, file: DataFile, row: Row) -> Iterator[str]:
        texts = texts_in(row)
        items = [
            (benchmark.task.name, item)
            for benchmark, item in self._items.get(row["id"], ())
            if _has_had(benchmark, item, texts)
        ]
        if items:
            is_withheld = not self._tested.isdisjoint(items)
        else:
            is_withheld = file.is_test and bool(self.withheld)
            if self._is_erased(row["id"], texts):
                yield ERASED_TEXT
            elif self.was_private and row["id"] not in self._items:
                yield DELETED
            if not self._refused.isdisjoint(texts):
                yield REFUSED
        if self.was_private:
            yield from self._unfit_for_public(items, texts)
            if any(_shows_unlicensed_label(self._ledgers[t], i, file, row) for t, i in items):
                yield UNLICENSED_LABELS
        yield from (_WORDS[cause] for text in texts for cause in self._private.causes_in(text))
        answered = has_answer(row)
        if is_withheld and answered:
            yield ANSWERS
        elif is_withheld and answered is False and not PUBLIC_ID.fullmatch(row["id"]):
            yield TELLING_IDS  # format 1 published the items' own ids: see public_ids.py
        for task in self._answers.shown_by(texts):
            task_type = self._secret[task].task.type
            has_such_spans = task_type.answer_kind.marks_spans and "label" not in row
            has_such_label = answered and (
                has_such_spans or share_labels(task_type.labels, file.labels)
            )
            has_score = answered and isinstance(row.get("label"), float)
            is_pair = task_type.twin and answered is None and row.keys() >= {"good", "bad"}
            if task_type.answer_kind.hides_target or has_such_label or has_score or is_pair:
                yield ANSWERS

    def _unfit_for_public(self, items: Sequence[tuple[str, str]], texts: set[str]) -> Iterator[str]:
        """What a private repository may hold. `items` are a row's, each with its task's name."""
        ledgers = self._ledgers
        records = filter(None, (ledgers[task].records.get(item) for task, item in items))
        if items and all(any(map(is_deletion, record.judgements)) for record in records):
            yield DELETED
        for ledger, item in ((ledgers[task], item) for task, item in items):
            if (record := ledger.records.get(item)) and _lost_a_name(
                ledger, record, texts, texts & self._dropped_tags
            ):
                yield EDITED_OUT
            for version in ledger.versions(item):
                is_unasked = version.by and version.at and ledger.people[version.by].consent is None
                if is_unasked and not texts.isdisjoint(fields_of(version).values()):
                    yield UNASKED

    def _names_erased_person(self, card: Card) -> bool:
        if not (self.erasures.aliases and self.new_card):
            return False
        names = _possible_names(card.body) - _possible_names(self.new_card)
        return any(map(self.erasures.has_name, names))

    def _is_erased(self, id: str, texts: set[str]) -> bool:
        if id in self._erased or any(self.erasures.has_text(_ONE_TEXT, {"text": t}) for t in texts):
            return True
        # The project keeps neither the text's hash nor the public id of a variant's erased item.
        is_unknown = bool(PUBLIC_ID.fullmatch(id)) and id not in self._items
        return is_unknown and self._has_erased_variant

    @cached_property
    def _ledgers(self) -> dict[str, Ledger]:
        return {each.task.name: each.ledger for each in self.benchmarks}

    @cached_property
    def _private(self) -> PrivateItems:
        return PrivateItems([each.ledger for each in self.benchmarks])

    @cached_property
    def _dropped_tags(self) -> set[str]:
        """The values that tags have had, and that no item has now."""
        ledgers = [each.ledger for each in self.benchmarks]
        events = [e for ledger in ledgers for step in ledger.journal.steps for e in step.events]
        tags = [event.tags for event in events if isinstance(event, Tag)]
        tags += (event.content.tags for event in events if isinstance(event, Add))
        present = {value for ledger in ledgers for r in ledger for value in r.tags.values()}
        return {value for own in tags for value in own.values()} - present

    @cached_property
    def _erased(self) -> set[str]:
        """Format 1 kept no hashes of erased texts, only the items' ids."""
        return {item for benchmark in self.benchmarks for item in _erased_in(benchmark)}

    @cached_property
    def _refused(self) -> set[str | int]:
        versions = (v for each in self.benchmarks for v in each.ledger.refused_versions())
        return {text for version in versions for text in fields_of(version).values() if text}

    @cached_property
    def _has_erased_variant(self) -> bool:
        return any(_erased_in(each) for each in self.benchmarks if read_variant(each.task))

    @cached_property
    def _items(self) -> dict[str, list[tuple[Benchmark, str]]]:
        items = defaultdict(list)
        for benchmark in self.benchmarks:
            for exported, item in items_by_exported_id(benchmark.ledger).items():
                items[exported].append((benchmark, item))
        return items

    @cached_property
    def _secret(self) -> dict[str, Benchmark]:
        return {each.task.name: each for each in self.benchmarks if each.task.name in self.withheld}

    @cached_property
    def _tested(self) -> set[tuple[str, str]]:
        """Withheld test items and their translations, each with its task's name."""
        translations = {
            (other.task.name, item)
            for secret in self._secret.values()
            for other in self.benchmarks
            for item in translated_test_items(secret, other)
        }
        return translations | {
            (task, record.id)
            for task, benchmark in self._secret.items()
            for record in benchmark.ledger
            if record.split == "test"
        }

    @cached_property
    def _answers(self) -> WithheldAnswers:
        return WithheldAnswers(self._secret.values())


def _shows_unlicensed_label(ledger: Ledger, item: str, file: DataFile, row: Row) -> bool:
    """Whether the row's answer or votes may rest on such a label. Other people's may give them."""
    unlicensed = (
        event.by in ledger.declined or (event.at and ledger.people[event.by].consent is None)
        for event in (*ledger.all_events(item), *ledger.undone.get(item, ()))
        if isinstance(event, Judgement) and event.by and event.answer is not None
        if event.role in PEOPLES_ROLES
    )
    if not (has_answer(row) and any(unlicensed)):
        return False
    record = ledger.records.get(item)
    if record is None or record.label is None:
        return True
    votes = sum(count or 0 for column, count in row.items() if _VOTES.fullmatch(column))
    if votes > len({(j.by, j.answer) for j in record.human_judgements}):
        return True
    kind = ledger.task.type
    names = [view.labels[kind.labels.index(record.label)] for view in kind.views if view.labels]
    return "label" in row and file.label_of(row) not in (record.label, *names)


def _lost_a_name(ledger: Ledger, record: Record, published: set[str], tags: set[str]) -> bool:
    """Whether a published version has a word that may be a name, and that the item has no more."""
    versions = map(fields_of, ledger.versions(record.id))
    now = [*record.fields.values(), *record.tags.values()]
    old = {text for fields in versions for text in fields.values()}.union(tags).difference(now)
    present = words(fold(" ".join(map(str, now))))
    # In a script without capitals, any word may be a name.
    names = (w for text in old & published for w in words(str(text)) if not w.islower())
    return not all(
        process.extractOne(fold(w), present, scorer=fuzz.ratio, score_cutoff=TYPO) for w in names
    )


def _guidelines(card: Card) -> str:
    return "\n".join(section.guidelines for section in card.tasks.values())


def _possible_names(text: str) -> set[str]:
    """Every run of up to three words, spelt as the journal spells a name."""
    found = words(fold(text))
    return {" ".join(found[n : n + size]) for n in range(len(found)) for size in (1, 2, 3)}


def _erased_in(benchmark: Benchmark) -> list[str]:
    ledger = benchmark.ledger
    versions = (
        event for item in (*ledger.histories, *ledger.undone) for event in ledger.versions(item)
    )
    return [event.item for event in versions if isinstance(event, Add) and event.hash == ERASED]


def _has_had(benchmark: Benchmark, item: str, texts: set[str]) -> bool:
    """An id is not enough: SIB's items have the same ids in every language."""
    kind = benchmark.task.type
    required = [text.name for text in kind.texts if not text.optional]
    versions = (open_fields(kind, fields) for fields in versions_of(benchmark.ledger, item))
    return any({each[name] for name in required if name in each} <= texts for each in versions)
