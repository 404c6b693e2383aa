"""Choosing the solved examples that go before every item of a run."""

import random
from itertools import zip_longest
from math import inf

from benchbuild.core.errors import UserError
from benchbuild.core.items import Split
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.decontamination import LeakFilter
from benchbuild.curate.records import Record

FIRST, BALANCED = "first", "balanced"
_SOURCES: tuple[Split, ...] = ("validation", "train")


def choose_examples(
    benchmark: Benchmark, scored: Split, shots: int, method: str = FIRST, seed: int = 13
) -> list[Record]:
    """`method` is "first", "balanced", or item ids between commas."""
    if not shots:
        return []
    leak_filter = LeakFilter.for_task(benchmark.ledger, (scored, "test"))
    pool = leak_filter.examples(benchmark.task, offered(benchmark))
    return fixed_set(benchmark, pool, shots, method, seed)


def fixed_set(
    benchmark: Benchmark, pool: list[Record], shots: int, method: str, seed: int
) -> list[Record]:
    if method == BALANCED:
        pool = _in_turns(pool, benchmark.task.type.labels, random.Random(seed))
    elif method != FIRST:
        pool = _listed(benchmark, pool, method)
    if len(pool) < shots:
        raise UserError(
            f"{benchmark.task.name}: {shots:,} examples are asked for, and {len(pool):,} can be "
            "had. They come from the gold of validation and train, never from test or from what "
            "is being scored or shares a passage with it. Lower --shots, or add items to those "
            "splits."
        )
    return pool[:shots]


def offered(benchmark: Benchmark) -> list[Record]:
    """The gold of validation, then of train."""
    # A split that its source gave keeps the source's order. Others are in order of id, as shuffled.
    places = {record.id: n for n, record in enumerate(benchmark.ledger) if record.item.split}
    return [
        record
        for split in _SOURCES
        for record in sorted(benchmark.splits[split], key=lambda r: places.get(r.id, inf))
    ]


def _in_turns(pool: list[Record], labels: tuple[str, ...], rng: random.Random) -> list[Record]:
    """Rounds of one item a label, so that any number taken from the start is balanced."""
    piles = [[record for record in pool if record.label == label] for label in labels]
    rounds = zip_longest(*(rng.sample(pile, len(pile)) for pile in piles))
    return [record for turn in rounds for record in rng.sample(turn, len(turn)) if record]


def _listed(benchmark: Benchmark, pool: list[Record], ids: str) -> list[Record]:
    allowed = {record.id: record for record in pool}
    wanted = list(dict.fromkeys(ids.replace(",", " ").split()))
    faults = [
        f"--examples: {id} has no gold label in validation or train, or its text is tested"
        if id in benchmark.ledger.records
        else f'--examples: "{id}" is not {FIRST}, {BALANCED}, nearest, random or the id of an item'
        for id in wanted
        if id not in allowed
    ]
    if faults:
        raise UserError.listing(faults, f"See the ids: benchbuild items {benchmark.task.name}")
    return [allowed[id] for id in wanted]
