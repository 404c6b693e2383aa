"""Whether the files of an old revision hold what has since been erased or withheld."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from benchbuild.core.events import ERASED, Add
from benchbuild.core.tasktype import TaskType, Text
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.privacy.redaction import Erasures
from benchbuild.curate.public_ids import PUBLIC_ID, items_by_exported_id, open_fields, versions_of
from benchbuild.curate.records import fields_of
from benchbuild.project.variants import read_variant
from benchbuild.release.attribution import Team
from benchbuild.release.card import Card
from benchbuild.release.disclosure import TextFinder, references_of
from benchbuild.release.earlier_export import CARD, DataFile, Row, card_in, has_answer
from benchbuild.reports.rendering import as_markdown

ERASED_TEXT, ERASED_NAME, ANSWERS = "erased text", "an erased name", "withheld test answers"
REFUSED = "text by someone who declined the licence"
_ALIAS = re.compile("person-[0-9a-f]{6}")
_ONE_TEXT = TaskType("", "", (Text("text"),))  # for a row whose task may be gone


@dataclass(frozen=True)
class Secrets:
    """It reads the old files themselves, so it needs no record of the releases that wrote them."""

    benchmarks: Sequence[Benchmark]
    withheld: Collection[str]  # tasks
    team: Team
    erasures: Erasures

    def __bool__(self) -> bool:
        erased = self.erasures.texts or self._erased or self._has_erased_name
        return bool(self.withheld or erased or self._refused)

    def among(self, files: Mapping[str, bytes]) -> set[str]:
        return {secret for path, content in files.items() for secret in self.within(path, content)}

    def within(self, path: str, content: bytes) -> set[str]:
        if path == CARD:
            credited = "; ".join(self.team.credited)
            gone = [name for name in card_in({CARD: content}).contributors if name not in credited]
            return {ERASED_NAME} if gone and self._has_erased_name else set()
        file = DataFile.read(path, content) if self else None
        return (
            {secret for row in file.rows for secret in self._in_row(file, row)} if file else set()
        )

    def names_a_source(self, card: Card) -> bool:
        """A card of format 1 named each source by its file."""
        files = {r.item.source.file for each in self.benchmarks for r in each.ledger} - {""}
        old = [section.text for section in card.tasks.values() if not section.task]
        return any(f"| {as_markdown(file)} |" in text for text in old for file in files)

    def _in_row(self, file: DataFile, row: Row) -> Iterator[str]:
        texts = {value for value in row.values() if isinstance(value, str)}
        holders = [
            (benchmark, item)
            for benchmark, item in self._items.get(row["id"], ())
            if _has_had(benchmark, item, texts)
        ]
        if not holders and self._is_erased(row["id"], texts):
            yield ERASED_TEXT
        if not self._refused.isdisjoint(texts) and not holders:
            yield REFUSED
        if has_answer(row):
            is_tested = any((each.task.name, item) in self._tested for each, item in holders)
            if is_tested or (not holders and file.is_test and self.withheld):
                yield ANSWERS
        if any(map(self._references.within, texts)):
            yield ANSWERS

    def _is_erased(self, id: str, texts: set[str]) -> bool:
        if id in self._erased or any(self.erasures.has_text(_ONE_TEXT, {"text": t}) for t in texts):
            return True
        # Of a variant's erased item, neither the text's hash nor the public id is kept.
        is_unknown = bool(PUBLIC_ID.fullmatch(id)) and id not in self._items
        return is_unknown and self._has_erased_variant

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
    def _has_erased_name(self) -> bool:
        return any(_ALIAS.fullmatch(person.name) for person in self.team.people)

    @cached_property
    def _items(self) -> dict[str, list[tuple[Benchmark, str]]]:
        items = defaultdict(list)
        for benchmark in self.benchmarks:
            for exported, item in items_by_exported_id(benchmark.ledger).items():
                items[exported].append((benchmark, item))
        return items

    @cached_property
    def _secret(self) -> list[Benchmark]:
        return [each for each in self.benchmarks if each.task.name in self.withheld]

    @cached_property
    def _tested(self) -> set[tuple[str, str]]:
        return {(b.task.name, r.id) for b in self._secret for r in b.ledger if r.split == "test"}

    @cached_property
    def _references(self) -> TextFinder:
        return TextFinder(text for each in self._secret for text in references_of(each))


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
