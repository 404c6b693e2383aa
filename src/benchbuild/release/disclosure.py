"""Finding withheld answers in what else is published."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from benchbuild.core.errors import UserError
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.public_ids import open_fields
from benchbuild.curate.records import Record
from benchbuild.text.overlap import match_key

SHORTEST = 16  # letters; a shorter text stands elsewhere by chance
MOST_GIVEN_AWAY = 0.1  # of a task's references; beyond that, leaving items out is no small repair


class TextFinder:
    """Finds texts alone or in a passage, whatever the case and punctuation."""

    def __init__(self, sought: Iterable[str]) -> None:
        self._by_opening = defaultdict(set)
        for text in sought:
            if len(key := match_key(text)) >= SHORTEST:
                self._by_opening[key[:SHORTEST]].add(key)

    def within(self, passage: str) -> set[str]:
        text = match_key(passage) if self._by_opening else ""
        return {
            key
            for at in range(len(text) - SHORTEST + 1)
            for key in self._by_opening.get(text[at : at + SHORTEST], ())
            if text.startswith(key, at)
        }


def references_of(benchmark: Benchmark) -> list[str]:
    task_type = benchmark.task.type
    test = benchmark.splits["test"] if task_type.answer_kind.hides_target else []
    return [str(record.fields[task_type.target]) for record in test]


def disclosing_items(
    public: Mapping[str, Benchmark], withheld: Collection[str], going: Collection[str]
) -> tuple[dict[str, set[str]], list[str]]:
    """The items to leave out of the tasks that are `going`, and notes.

    Raises where that would not do: the other direction of a translation task holds all of its
    references, and a variant all of its original's labels.
    """
    left_out, notes = defaultdict[str, set[str]](set), []
    for name in (name for name, each in public.items() if each.task.name in withheld):
        task_type, size = public[name].task.type, len(public[name].splits["test"])
        for other in (other for other in public if name in going or other in going):
            is_open = public[other].task.name not in withheld
            if not (shown := _shown(public[name], public[other], is_open)):
                continue
            count = len(set[str]().union(*shown.values()))
            answers = task_type.answer_kind.answers
            fact = f"{other} shows {count:,} of the {size:,} withheld {answers} of {name}."
            scored = (
                public[other].splits["test"] if public[other].task.type.answer_kind.answers else []
            )
            if (
                count > MOST_GIVEN_AWAY * size
                or other not in going
                or any(record.id in shown for record in scored)
            ):
                raise UserError(
                    f"{fact} Nothing was released. Reject those items, such as {min(shown)}; or "
                    "release only one of the tasks, with --task; or give the answers, with "
                    f"--task {public[name].task.name} --give-test-labels."
                )
            left_out[other].update(shown)
            notes.append(f"{fact} The items that show them are left out: {len(shown):,}.")
    return left_out, notes


def _shown(secret: Benchmark, other: Benchmark, is_open: bool) -> dict[str, set[str]]:
    """The other task's items that show answers of the secret one, each with those answers."""
    task_type = secret.task.type
    if task_type.answer_kind.is_annotated:
        is_alike = is_open and set(other.task.type.labels) == set(task_type.labels)
        tested = {record.id for record in secret.splits["test"]} if is_alike else set()
        return {record.id: {record.id} for record in other.splits["test"] if record.id in tested}
    if not (references := references_of(secret)):
        return {}
    finder = TextFinder(references)
    found = {
        record.id: {key for text in _texts(other, record, is_open) for key in finder.within(text)}
        for part in other.splits.values()
        for record in part
    }
    return {id: keys for id, keys in found.items() if keys}


def _texts(benchmark: Benchmark, record: Record, is_open: bool) -> Iterator[str]:
    task_type = benchmark.task.type
    fields = (
        record.fields
        if is_open or record.split != "test"
        else open_fields(task_type, record.fields)
    )
    return (str(fields.get(text.name, "")) for text in task_type.texts)
