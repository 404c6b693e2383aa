"""Which items a person is shown, and in what order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from heapq import nsmallest
from itertools import chain
from operator import attrgetter
from typing import Literal

from benchbuild.core.events import Add, AnyEvent, Assign, Judgement, Place, Skip
from benchbuild.curate.records import SCREENED, Record

Mode = Literal["label", "review", "baseline"]
LARGE = 60_000  # events
BATCH = 40  # items
_by = attrgetter("by")


class Need(IntEnum):
    """How much an item needs a person, from most to least."""

    SETTLING = 0
    HELD_OUT = 1
    JUDGING = 2
    WRITING = 3
    SPARE = 4  # from here on, the benchmark can do without
    NONE = 5


SETTLING, HELD_OUT, JUDGING, WRITING, SPARE, NONE = Need  # quicker than looking each up in Need


def need_of(record: Record) -> Need:
    state, _, made = record.verdict
    if record.is_surplus:
        return NONE
    if state == "pending" or made == "unreviewed":
        reservation = record.reservation
        if reservation and reservation.stage == "spare":
            # An item that only people can label is as useful for train as any other.
            return SPARE if any(each.role == "builder" for each in record.judgements) else JUDGING
        if reservation or record.split in ("validation", "test"):
            return HELD_OUT
        return JUDGING if state == "pending" else NONE
    if state == "draft":
        return NONE if record.is_blank_form else WRITING
    return SETTLING if state in ("disputed", "conflict") else NONE


def is_waiting(record: Record) -> bool:
    """Whether the benchmark lacks this item until a person sees to it."""
    return record.state != "gold" and need_of(record) < SPARE


def of_kind(records: Iterable[Record], only: str | None) -> list[Record]:
    """Only the "items", only the "drafts", or all."""
    return [record for record in records if not only or record.item.draft == (only == "drafts")]


def is_newcomer(records: Iterable[Record], person: str) -> bool:
    """Whether `share` has given this person nothing."""
    return not any(r.assigned and person in r.given_to("judging") for r in records)


def queue(
    records: Iterable[Record], person: str, mode: Mode, *, newcomer: bool = False
) -> tuple[list[str], list[str]]:
    """The ids of the items that need this person, and of the others that they may judge.

    Within each need, the items that a person has already judged go first, and then the builder's
    best. Drafts keep their builder's order, but those that are out in others' packs go last.
    A `newcomer` then gets what others were given, from the end that those will reach last.
    """
    tiers: defaultdict[tuple[bool, bool, int, Need, int], list[Record]] = defaultdict(list)
    checks, of_others = [], []
    for record in records:
        judged, skips = [], 0
        if person in map(_by, record.events):
            judged = record.judged_by(person)
            skips = len(own := [skip for skip in record.of(Skip) if skip.by == person])
            if mode == "label" and any(skip.saw_label for skip in own):
                continue
        if (
            record.assigned
            and person in record.given_to("check")
            and not (judged or record.held_for)
        ):
            checks += [record.id] if mode == "label" else []
        elif (need := _need_for(record, person, mode, judged)) is not None:
            is_out = record.is_out_with_others(person)
            tiers[need >= SPARE, is_out, skips, need, _progress(record)].append(record)
        elif newcomer and mode == "label" and not judged and _is_owed(record):
            of_others.append(record)
    queues: tuple[list[str], list[str]] = [], []
    for tier in sorted(tiers):
        ids = _best_first(tiers[tier])
        if tier[1]:
            by_id = {record.id: record for record in tiers[tier]}
            ids = least_contested([by_id[id] for id in ids], person)
        queues[tier[0]].extend(ids)
    if of_others:
        of_others.sort(key=lambda r: (not r.item.draft, r.item.rank or 0, r.id), reverse=True)
        queues[0].extend(least_contested(of_others, person))
    for check in sorted(checks):  # each at a place that its id picks
        queues[0].insert(int(check[-6:], 16) % (len(queues[0]) + 1), check)
    return queues


def least_contested(records: Sequence[Record], person: str) -> list[str]:
    """The ids, first of what the fewest others hold, and then of what they will reach last.

    So if everyone holds the same drafts, the second person starts at the end, and the third in
    the middle.
    """
    out = {r.id: [each for each in r.packs_out if each.person != person] for r in records}
    starts: dict[str, int] = {}
    for packed in chain.from_iterable(out.values()):
        starts[packed.pack] = min(packed.number, starts.get(packed.pack, packed.number))

    def rank(id: str) -> tuple[int, int]:
        nearest = min((each.number - starts[each.pack] for each in out[id]), default=0)
        return len({each.person for each in out[id]}), -nearest

    return sorted(out, key=rank)


def _is_owed(record: Record) -> bool:
    is_wanted = bool(record.assigned) and SETTLING < need_of(record) < SPARE
    return is_wanted and bool(record.given_to("judging") - record.judges)


def _progress(record: Record) -> int:
    """Lower for an item with more judges. Drafts follow items: kept ones, then reserved ones.

    Disputes over validation and test come first, then those over spares, then the rest.
    """
    if record.verdict.state == "disputed":
        if record.reservation:
            return -1 if record.reservation.stage == "spare" else -2
        return -2 if record.split in ("validation", "test") else 0
    if record.item.draft:
        if SCREENED in record.tags:
            return 1
        return 3 if record.item.rank is not None and not record.reservation else 2
    return -sum(each.role != "suggestion" for each in record.judgements) if record.judgements else 0


def _best_first(records: Sequence[Record]) -> list[str]:
    """Items go by id within each batch, since a builder's exact order may tell their labels."""
    if records[0].item.draft:
        return [record.id for record in sorted(records, key=lambda record: record.item.rank or 0)]
    ranked = sorted((r.item.rank, r.item.id) for r in records if r.item.rank is not None)
    unranked = sorted(record.item.id for record in records if record.item.rank is None)
    if not ranked:
        return unranked
    ranked += ((place / len(unranked), id) for place, id in enumerate(unranked))
    ids = [id for _, id in sorted(ranked)]
    return [id for at in range(0, len(ids), BATCH) for id in sorted(ids[at : at + BATCH])]


def likely_first(events: Sequence[AnyEvent], person: str) -> set[str]:
    """In a large task, the few items among which a person's queue will most likely start."""
    if len(events) < LARGE:
        return set()
    if any(type(e) is Assign and e.purpose == "baseline" and person in e.people for e in events):
        return set()  # their examples are chosen from the whole task
    touched = {e.item for e in events if e.by == person}
    ranks = {
        e.item: e.content.rank or 0 for e in events if type(e) is Add and e.item not in touched
    }
    reserved = {e.item for e in events if type(e) is Place and e.stage == "earmark"}
    return (reserved & ranks.keys()).union(
        id for _, id in nsmallest(1000, zip(ranks.values(), ranks, strict=True))
    )


def _need_for(record: Record, person: str, mode: Mode, judged: list[Judgement]) -> Need | None:
    """None where the item is not for this person."""
    state, need = record.verdict.state, need_of(record)
    if need is SETTLING and mode == "review":
        # Whoever opened a dispute by reviewing should leave it to someone else if they can.
        return SPARE if any(judgement.role == "review" for judgement in judged) else need
    if record.held_for:  # anyone may look again, unless they judged it with all that in mind
        return None if any({*each.rechecks} >= {*record.held_for} for each in judged) else need
    if judged or state in ("rejected", "conflict") or record.is_blank_form:
        return None
    if record.is_surplus:  # an answer that was given may still be confirmed
        return NONE if record.verdict.label else None
    if mode == "review" and not record.judgements and state != "draft":
        return None
    if record.assigned and (people := record.given_to("judging")):
        if person in people:
            return need if HELD_OUT <= need <= WRITING else JUDGING
        if mode == "label" or people.isdisjoint(map(_by, record.judgements)):
            return None  # though anyone may review what those people have said
    return NONE if need is SETTLING else need
