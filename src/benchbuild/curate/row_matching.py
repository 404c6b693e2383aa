"""Giving an imported row the id of the item that it already is, so that its judgements stay."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace
from rapidfuzz import fuzz

from benchbuild.core.events import Add, Place
from benchbuild.core.items import Candidate, Item, digest
from benchbuild.curate.ledger import Ledger

SAME_ROW = 80  # rapidfuzz's ratio, above which a row with a known id is that item, retyped


def recognised(ledger: Ledger, rows: Sequence[Candidate], own: Collection[str]) -> list[Candidate]:
    """Rows that were renumbered or retyped. `own` are the items that this file gave before."""
    stored = [record for record in ledger.records.values() if not record.item.draft]
    if not stored:
        return list(rows)
    by_content = {(r.shown, r.item.split): r.item for r in stored}
    by_content |= {(digest(r.item.fields), r.item.split): r.item for r in stored}
    by_key = {_key(r.item): r.item for r in stored if r.id in own and "id" in r.item.source.ids}

    def match(item: Item) -> Item | None:
        if item.id in ledger.records:
            return None
        if same := by_content.get((digest(item.fields), item.split)):
            return same
        keyed = by_key.get(_key(item))
        return keyed if keyed and fuzz.ratio(_text(keyed), _text(item)) >= SAME_ROW else None

    return [_as(row, found.id) if (found := match(row.item)) else row for row in rows]


class Moves:
    """Finds the rows that are now in another split, or that come back after an undo."""

    def __init__(self, ledger: Ledger, rows: Iterable[Candidate], movable: Iterable[str]) -> None:
        """A `movable` item moves only if none of the `rows`, of any file, is in its old split."""
        self._ledger, records = ledger, ledger.records
        settled = {row.item.id for row in rows if self._is_in_place(row.item)}
        self._free: defaultdict[str, list[str]] = defaultdict(list)  # by the hash of their text
        for id in sorted((records.keys() & movable) - settled):
            self._free[digest(records[id].item.fields)].append(id)
        for id, events in ledger.undone.items():
            for add in (e for e in events if type(e) is Add and not e.content.draft):
                if id not in records and id in ledger.histories and id not in self._free[add.hash]:
                    self._free[add.hash].append(id)
        self._taken: dict[str, str] = {}  # a row that is repeated moves once
        self.places: dict[str, Place] = {}

    def apply(self, rows: Sequence[Candidate]) -> Iterator[Candidate]:
        for row in rows:
            item = row.item
            is_new = self._free and item.id not in self._taken and not self._is_in_place(item)
            if is_new and (free := self._free.get(digest(item.fields))):
                free.remove(id := item.id if item.id in free else free[0])
                self._taken[item.id] = id
                self._place(id, item)
            yield _as(row, self._taken[item.id]) if item.id in self._taken else row

    def _is_in_place(self, item: Item) -> bool:
        record = self._ledger.records.get(item.id)
        return record is not None and record.item.split == item.split

    def _place(self, id: str, row: Item) -> None:
        earlier = tuple(event.id for event in self._ledger.histories[id] if type(event) is Place)
        if id in self._ledger.records or (row.split and earlier):
            self.places[id] = Place(item=id, replaces=earlier, split=row.split, stage="source")


def _as(row: Candidate, id: str) -> Candidate:
    return replace(row, item=replace(row.item, id=id))


def _key(item: Item) -> tuple[str | None, str | None]:
    return item.source.ids.get("id"), item.split


def _text(item: Item) -> str:
    return " ".join(map(str, item.fields.values()))
