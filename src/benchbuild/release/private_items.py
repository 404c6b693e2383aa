"""The items that no release may hold, for a text that is private or whose writer declined."""

from collections.abc import Collection, Sequence

from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.derivation import original_name
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.privacy.private_texts import earlier_spellings
from benchbuild.text.overlap import TextFinder


def private_items(benchmarks: Sequence[Benchmark]) -> dict[str, set[str]]:
    """By task. A text that one task withdraws stays out of all, in every orthography."""
    ledgers = {each.task.name: each.ledger for each in benchmarks}
    texts, cleaned = set[str](), set[str]()
    for ledger in ledgers.values():
        private = ledger.private_texts()
        texts |= private.shared() | ledger.refused_texts()
        cleaned |= private.cleaned
    if not texts:
        return {}
    # A variant's items have the ids of its original's, so each family shares them.
    family = {name: original_name(each.task) or name for name, each in ledgers.items()}

    def find(texts: Collection[str]) -> dict[str, set[str]]:
        found = {name: _items_with(ledger, texts, cleaned) for name, ledger in ledgers.items()}
        return {
            name: {id for other in found if family[other] == family[name] for id in found[other]}
            for name in found
        }

    items = find(texts)
    respelled = {
        str(record.fields.get(text.name, ""))
        for name, ledger in ledgers.items()
        for id in items[name] - _items_with(ledger, texts, cleaned)
        if (record := ledger.records.get(id)) and len(ledger.task.type.shared_texts) == 1
        for text in ledger.task.type.shared_texts
    }
    return find(texts | respelled - {""}) if respelled else items


def _items_with(ledger: Ledger, texts: Collection[str], cleaned: set[str]) -> set[str]:
    finder = TextFinder(texts)
    foreign = set(texts) - ledger.private_texts().shared()  # its own have been held back in it
    return {
        record.id
        for record in ledger
        if any(value in texts for value in record.fields.values())
        or finder.is_in(record.fields.values())
        or (foreign and foreign & earlier_spellings(record, ledger.versions(record.id), cleaned))
    }
