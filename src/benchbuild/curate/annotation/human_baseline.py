"""Choosing the items of the human baseline, and giving them to people."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from benchbuild.core.events import Assign, Judgement, Packed
from benchbuild.core.items import digest
from benchbuild.curate.annotation.assignment import assign
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.groups import groups_of
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.packs.contents import Section
from benchbuild.curate.records import Record

EXAMPLES, PRACTICE = 3, 5  # of each label; in all
Thing = TypeVar("Thing")
Kin = tuple[str, str]  # the name of a task type, and an item's id in every language


def deal_items(
    benchmarks: Sequence[Benchmark], people: Sequence[str], size: int, ledgers: Sequence[Ledger]
) -> list[list[Assign]]:
    """Draw each task's test items, and give each to a person who meets it in no other task.

    Of a task that is dealt already, only the items of people who declined the licence are given.
    """
    met = defaultdict[Kin, set[str]](set)
    for dealt in map(Benchmark, filter(dealt_to, ledgers)):
        for person in dealt_to(dealt.ledger):
            section = section_for(dealt, person, is_withheld=False)
            for kin in _kin(dealt.ledger, [*section.items, *section.examples, *section.practice]):
                met[kin].add(person)
    return [list(_deal(each, people, size, ledgers, met)) for each in benchmarks]


def _deal(
    benchmark: Benchmark,
    people: Sequence[str],
    size: int,
    ledgers: Sequence[Ledger],
    met: defaultdict[Kin, set[str]],
) -> Iterator[Assign]:
    """Nobody gets an item that they have seen in the `ledgers`, or have `met`, which is updated.

    An item keeps its id in another language or orthography. One that was made from other items is
    known to whoever has seen all of those.
    """
    kind, able = benchmark.task.type, {}
    copies = _viewers(each for each in ledgers if each.task.type.name == kind.name)
    origins = _viewers(each for each in ledgers if each.task.type.name == kind.built_from)
    for record in benchmark.require("test"):
        parts = [origins[id] for id in record.item.made_from] or [set()]
        able[record.id] = set(people) - copies[record.id] - set.intersection(*parts)
        able[record.id].difference_update(*(met[kin] for kin in _kin(benchmark.ledger, [record])))
    draw = _in_proportion if kind.answer_kind.is_scale else _balanced
    fit = [record for record in benchmark.splits["test"] if able[record.id]]
    if dealt_to(benchmark.ledger):
        declined = benchmark.ledger.declined
        drawn = [r for r in fit if (given := r.given_to("baseline")) and given <= declined]
    else:
        drawn = draw(benchmark, fit, size)
    held: Counter[tuple[str, object]] = Counter()
    # Label by label, so that each person gets a share. Items that few may take go first.
    for record in sorted(
        drawn, key=lambda r: (len(able[r.id]), str(r.label), *sorted(r.tags.items()))
    ):
        groups = groups_of(record, kind)
        person = min(
            sorted(able[record.id]),
            key=lambda p: (held[p, record.label], held[p, None], sum(held[p, g] for g in groups)),
        )
        held.update((person, key) for key in (record.label, None, *groups))
        for kin in _kin(benchmark.ledger, [record]):
            met[kin].add(person)
        yield assign(record, record.given_to("baseline") | {person}, "baseline")


def dealt_to(*ledgers: Ledger) -> set[str]:
    return {p for ledger in ledgers for record in ledger for p in record.given_to("baseline")}


def section_for(benchmark: Benchmark, person: str, *, is_withheld: bool) -> Section:
    """A person's items, with examples and practice, which show their labels.

    Only a task with nothing but test takes its practice from there, among the items that this
    person is not asked. It has none if its test answers are withheld.
    """
    ledger, kind, splits = benchmark.ledger, benchmark.task.type, benchmark.splits
    dealt = [record for record in splits["test"] if record.given_to("baseline")]
    own = [record for record in dealt if person in record.given_to("baseline")]
    shown = splits["validation"] or splits["train"]
    asked = dealt if shown else own
    taken = {group for record in asked for group in groups_of(record, kind)} | {r.id for r in asked}

    def pick(records: Sequence[Record], count: int) -> list[Record]:
        free = [r for r in records if r.id not in taken and not taken & groups_of(r, kind)]
        picked = sorted(_balanced(benchmark, free, count), key=lambda record: record.id)
        taken.update(record.id for record in picked)
        return picked

    labels = 2 if kind.has_varying_options else len(kind.labels)
    examples = pick(splits["train"] or splits["validation"], EXAMPLES * labels)
    examples.sort(key=lambda record: kind.labels.index(_stratum(benchmark, record)))
    practice = pick(shown if shown or is_withheld else splits["test"], PRACTICE)
    return Section(ledger, own, examples, practice, purpose="baseline")


def without_answers_to_others(
    sections: Sequence[Section], person: str, ledgers: Sequence[Ledger]
) -> Iterator[Section]:
    """Leave out the examples and practice that answer what the person still owes in any task."""
    asked: set[Kin] = set()
    for ledger in ledgers:
        owed = (r for r in ledger if person in r.given_to("baseline") and not answer_of(r))
        asked.update(_kin(ledger, owed))
    for section in sections:
        examples, practice = (
            [record for record in shown if asked.isdisjoint(_kin(section.ledger, [record]))]
            for shown in (section.examples, section.practice)
        )
        yield replace(section, examples=examples, practice=practice)


def _kin(ledger: Ledger, records: Iterable[Record]) -> Iterator[Kin]:
    """These items in any language or orthography, and the items that they were made from."""
    kind = ledger.task.type
    for record in records:
        yield kind.name, ledger.shared_id(record.id)
        yield from ((kind.built_from, id) for id in record.item.made_from)


def unanswered(section: Section) -> Section:
    """Leave out what a person has answered, and the practice if they have begun the task."""
    left = [record for record in section.items if not answer_of(record)]
    if len(left) == len(section.items):
        return section
    return replace(section, items=left, practice=())


def answers_to(record: Record) -> list[Judgement]:
    people = record.given_to("baseline")
    return [each for each in record.judgements if each.role == "baseline" and each.by in people]


def answer_of(record: Record) -> Judgement | None:
    """Where two clones each dealt the item, the random ids pick the one answer that counts."""
    return min(answers_to(record), key=lambda judgement: judgement.id, default=None)


def latin_order(things: Sequence[Thing], row: int) -> list[Thing]:
    """A row of a balanced Latin square: over all rows, each thing follows each other equally.

    An odd number of things takes twice as many rows, the second half reversed.
    """
    count = len(things)
    first = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(count)]
    order = [things[(start + row) % count] for start in first]
    return order[::-1] if count % 2 and row // count % 2 else order


def _viewers(ledgers: Iterable[Ledger]) -> defaultdict[str, set[str]]:
    """By item, the people who have seen it, or a draft to translate it."""
    viewers = defaultdict[str, set[str]](set)
    for ledger in ledgers:
        for item, history in ledger.histories.items():
            seen = viewers[ledger.shared_id(item)]
            seen |= {e.by for e in history if not (isinstance(e, Judgement) and e.role == "accept")}
            seen |= {event.person for event in history if isinstance(event, Packed)}
    return viewers


def _stratum(benchmark: Benchmark, record: Record) -> str:
    kind = benchmark.task.type
    return kind.answer_kind.nearest_label(kind, str(record.label))


def _in_proportion(benchmark: Benchmark, records: Sequence[Record], size: int) -> list[Record]:
    """Each score keeps its share. A correlation is higher where scores are spread evenly."""
    seed = benchmark.task.settings.split.seed
    ordered = sorted(records, key=lambda r: (float(str(r.label)), digest(seed, r.id)))
    return _evenly_spaced(ordered, min(size, len(ordered)))


def _evenly_spaced(records: Sequence[Record], count: int) -> list[Record]:
    return [records[(2 * step + 1) * len(records) // (2 * count)] for step in range(count)]


def _balanced(benchmark: Benchmark, records: Sequence[Record], size: int) -> list[Record]:
    """Equal by label, then by the balanced tags. Other tags keep their shares."""
    rules = benchmark.task.settings.split
    tags = [tag for tag in (*rules.balance, "distribution") if tag != "label"]
    cells: defaultdict[tuple[str, ...], list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda r: (sorted(r.tags.items()), digest(rules.seed, r.id))):
        cells[_stratum(benchmark, record), *(record.tags.get(tag, "") for tag in tags)].append(
            record
        )
    quotas: Counter[tuple[str, ...]] = Counter()
    by_label: Counter[str] = Counter()
    for _ in range(min(size, len(records))):
        open_cells = (cell for cell in sorted(cells) if quotas[cell] < len(cells[cell]))
        cell = min(open_cells, key=lambda cell: (by_label[cell[0]], quotas[cell]))
        quotas[cell] += 1
        by_label[cell[0]] += 1
    return [each for cell, quota in quotas.items() for each in _evenly_spaced(cells[cell], quota)]
