"""`baseline human`: deal the items, let people answer, and score them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.core.events import AnyEvent
from benchbuild.core.plurals import count_phrase
from benchbuild.core.results import Results
from benchbuild.curate.annotation.human_baseline import (
    deal_items,
    dealt_to,
    latin_order,
    section_for,
    unanswered,
    without_answers_to_others,
)
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.fingerprints import main_texts
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.localisation.guidelines import translated_guidelines
from benchbuild.curate.packs.brackets import with_brackets
from benchbuild.curate.packs.contents import Pack, Section
from benchbuild.curate.privacy.people import person_named
from benchbuild.curate.privacy.private_items import PrivateItems
from benchbuild.project.folders import Project
from benchbuild.project.runs import Run
from benchbuild.project.task import Task
from benchbuild.release.selection import check_variants, without_items
from benchbuild.release.withholding import withheld_tasks
from benchbuild.reports.rendering import as_markdown
from benchbuild.text.match_keys import match_key
from benchbuild.text.overlap import NgramIndex
from benchbuild.workflows.arguments import (
    Names,
    PathLike,
    TaskLike,
    Tasks,
    as_list,
    as_path,
    as_task,
    as_tasks,
)
from benchbuild.workflows.packing import new_pack_path, write_pack
from benchbuild.workflows.sitting import Sitting


def human(
    tasks: Tasks, people: Names = None, *, items: int = 100, output: PathLike = "packs"
) -> Results[Path] | Results[Run]:
    """With `people`, write a pack of test items for each. Without, score the answers so far."""
    if people:
        return Results(deal(tasks, people, output, items))
    return Results(score(task) for task in as_tasks(tasks))


def deal(tasks: Tasks, names: Names, folder: PathLike, size: int = 100) -> dict[Path, Pack]:
    """Deal the tasks that are not dealt yet, and write each person one pack of what they owe."""
    tasks, folder = as_tasks(tasks), as_path(folder)
    people = sorted(set(map(person_named, as_list(names))))
    benchmarks = [*map(_opened, tasks)]
    ledgers = _all_ledgers(benchmarks)
    unfit = _unfit(benchmarks, ledgers)
    if declined := [p for p in people if any(p in b.ledger.declined for b in benchmarks)]:
        raise UserError(
            f"{declined[0]} has declined the licence, so their answers would not count. "
            "Name someone else, who then gets any items of theirs."
        )
    fit = [without_items(b, unfit[b.task.name]) for b in benchmarks]
    deals = list(zip(fit, deal_items(fit, people, size, ledgers), strict=True))
    for benchmark, events in deals:
        if not (events or dealt_to(benchmark.ledger)):
            raise UserError(
                f"{benchmark.task.name}: these people have seen every test item, or get it in "
                "another task. Ask others."
            )
    deals = [(benchmark, events) for benchmark, events in deals if events]
    if not deals and (strangers := set(people) - dealt_to(*(b.ledger for b in benchmarks))):
        raise UserError(f"The items are dealt already, and none went to {min(strangers)}.")
    for benchmark, events in deals:
        benchmark.ledger.store(events, "baseline human")

    benchmarks = [without_items(Benchmark(b.ledger), unfit[b.task.name]) for b in benchmarks]
    packs = {}
    for person in people:
        if sections := _owed(benchmarks, person, ledgers):
            path = new_pack_path(tasks[0].root, folder, person)
            packs[path] = write_pack(person, sections, path)
    return packs


def score(task: TaskLike) -> Run:
    from benchbuild.baselines.human import run_human

    return run_human(_opened(as_task(task)))


def trials(tasks: Sequence[Task], name: str) -> list["HumanBaselineSitting"]:
    """A person's sittings in the terminal, in their order."""
    person = person_named(name)
    benchmarks = [*map(_opened, tasks)]
    ledgers = _all_ledgers(benchmarks)
    unfit = _unfit(benchmarks, ledgers)
    fit = [without_items(b, unfit[b.task.name]) for b in benchmarks]
    if sections := _owed(fit, person, ledgers):
        return [HumanBaselineSitting(section, person) for section in sections]
    raise UserError(
        f"No items of the human baseline are waiting for {person}. "
        f'To give them some, first run this with --people "{person}" in place of --as.'
    )


def waiting_sections(
    ledgers: Sequence[Ledger], person: str, private: PrivateItems
) -> list[Section]:
    """What a person has yet to answer in these tasks, of the items that are dealt already."""
    dealt = [Benchmark(ledger) for ledger in ledgers if dealt_to(ledger)]
    unfit = ({*private.left_out.get(b.task.name, ()), *_quoted(b)} for b in dealt)
    everything = list(private.withdrawn.ledgers.values())  # the project's other tasks too
    return _owed(list(map(without_items, dealt, unfit)), person, everything)


def _opened(task: Task) -> Benchmark:
    if not task.type.answer_kind.is_asked_of_people:
        raise task.no_labels_error("the human baseline")
    return Benchmark(Ledger(task))


def _all_ledgers(benchmarks: Sequence[Benchmark]) -> list[Ledger]:
    opened = {each.task.name: each.ledger for each in benchmarks}
    tasks = Project(benchmarks[0].task.root).tasks() if benchmarks else []
    return [opened.get(task.name) or Ledger(task) for task in tasks]


def _unfit(benchmarks: Sequence[Benchmark], ledgers: Sequence[Ledger]) -> dict[str, set[str]]:
    """By task, the private items, and the test items that the guidelines give as examples."""
    check_variants(benchmarks)
    private = PrivateItems(ledgers).left_out
    return {b.task.name: {*private.get(b.task.name, ()), *_quoted(b)} for b in benchmarks}


def _quoted(benchmark: Benchmark) -> Iterator[str]:
    task = benchmark.task
    keys = {
        record.id: {match_key(str(record.fields[n])) for n in main_texts(task.type, record.fields)}
        for record in benchmark.splits["test"]
    }
    guidelines = match_key(task.guidelines + translated_guidelines(task))
    found = NgramIndex(chain(*keys.values())).keys_in(guidelines)
    return (id for id, own in keys.items() if own <= found)


def _owed(benchmarks: Sequence[Benchmark], person: str, ledgers: Sequence[Ledger]) -> list[Section]:
    people = sorted(dealt_to(*(b.ledger for b in benchmarks)))
    if person not in people:
        return []
    dealt = sorted((b for b in benchmarks if dealt_to(b.ledger)), key=lambda b: b.task.name)
    withheld = withheld_tasks(Project(dealt[0].task.root))
    sections = [
        unanswered(section_for(each, person, is_withheld=each.task.name in withheld))
        for each in latin_order(dealt, people.index(person))
    ]
    return [each for each in without_answers_to_others(sections, person, ledgers) if each.items]


class HumanBaselineSitting(Sitting):
    """A sitting that opens with examples and practice. Practice is not stored."""

    def __init__(self, section: Section, person: str) -> None:
        task = section.ledger.task
        left, practice = [record.id for record in section.items], section.practice
        self._practice = {record.id: record.label for record in practice}
        super().__init__(task, person, "baseline", items=[*self._practice, *left])
        self.waiting -= self._practice.keys()
        self.notice = (
            f"The first {count_phrase(len(practice), 'items are')} practice." if practice else ""
        )
        self._examples = section.examples

    @property
    def guidelines(self) -> str:
        kind, lines = self.task.type, [super().guidelines, "## Examples\n"]
        for record in self._examples:
            shown = (text for text in kind.texts if record.fields.get(text.name))
            texts = (with_brackets(kind, text, record.fields) for text in shown)
            answer = kind.answer_kind.describe(kind, str(record.label), record.fields)
            lines.append(f"- **{as_markdown(answer)}**: {as_markdown(' / '.join(texts))}")
        return "\n".join(lines)

    def _judge(
        self, answer: str | None = None, rejected: str | None = None, also: Sequence[AnyEvent] = ()
    ) -> None:
        record, kind = self._record(), self.task.type.answer_kind
        if (gold := self._practice.get(record.id)) is None:
            super()._judge(answer, rejected, also)
            return
        right = kind.describe(self.task.type, gold, record.fields)
        if answer and kind.is_right(answer, gold):
            self.notice = f"Right: that practice item was {right}."
            self.forward()
        else:
            self.notice = f"Practice: the answer here is {right}. Give it to go on."
