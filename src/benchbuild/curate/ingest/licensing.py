"""Filling in the licence and credit of items that were added without them."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from benchbuild.core.events import Add
from benchbuild.core.items import Candidate, Source
from benchbuild.core.plurals import counted
from benchbuild.curate.groups import pair_of
from benchbuild.curate.ledger import Ledger


def completed(source: Source, licence: str | None, credit: str) -> Source:
    known = source.licence if source.licence != "unknown" else licence or "unknown"
    return replace(source, licence=known, credit=source.credit or credit)


def complete_sources(
    ledger: Ledger, candidates: Iterable[Candidate]
) -> tuple[list[Add], list[str]]:
    """The events for the items that are offered again or were written from them, and notes.

    Each `add` is stored again under its own id: of two such, the one that says more stands.
    """
    offered: dict[str, Source] = {}  # by an item's id, and by the groups that its offspring get
    for item in (candidate.item for candidate in candidates):
        if (known := ledger.records.get(item.id)) and item.fields in (
            known.item.fields,
            known.fields,
        ):
            offered |= dict.fromkeys((item.id, f"draft:{item.id}", pair_of(known)), item.source)
    adds, done = [], Counter[str]()
    for add in (e for events in ledger.histories.values() for e in events if type(e) is Add):
        item, old = add.content, add.content.source
        if given := next(filter(None, map(offered.get, (item.id, *item.groups))), None):
            new = completed(old, given.licence, given.credit)
            if new != old:
                adds.append(replace(add, content=replace(item, source=new)))
            for what in ("licence", "credit"):
                before, after, wanted = (getattr(each, what) for each in (old, new, given))
                if after != before:
                    done[f'Filled in the {what} "{after}"'] += 1
                elif wanted not in (after, "", "unknown"):
                    done[f'Only an unknown {what} is filled in, so "{after}" stays'] += 1
    return adds, [f"{what} for {counted(count)} already here." for what, count in done.items()]
