"""What each task is called in a release. A released config keeps its name."""

from collections import Counter
from collections.abc import Iterator, Sequence

from benchbuild.core.errors import UserError
from benchbuild.curate.benchmark import Benchmark
from benchbuild.release.card import Card
from benchbuild.release.versions import ReleaseVersion, Snapshot


def name_tasks(
    benchmarks: Sequence[Benchmark],
    editions: Sequence[ReleaseVersion] = (),
    card: Card | None = None,
) -> dict[str, Benchmark]:
    """A new one has its folder's name, with the language in front where that name is shared.

    A renamed task is a new one. If its old config had the language in front, so does its new one.
    """
    tasks, names = {each.task.name for each in benchmarks}, dict[str, str]()
    prefixed = set[str]()  # the languages that have lost such a config
    for name, task in _released(benchmarks, editions, card or Card()):
        if task in tasks and name not in names.values():
            names.setdefault(task, name)
        elif task not in tasks and name == task.replace("/", "_"):
            prefixed.add(task.partition("/")[0])
    uses = Counter([*(each.task.folder.name for each in benchmarks), *names.values()])
    named = {}
    for benchmark in benchmarks:
        short, full = _possible_names(benchmark)
        is_short = uses[short] == 1 and benchmark.task.folder.parent.name not in prefixed
        name = names.get(benchmark.task.name, short if is_short else full)
        if name in named:
            raise UserError(f'Two configs would be called "{name}". Rename the folder of one task.')
        named[name] = benchmark
    return named


def _possible_names(benchmark: Benchmark) -> tuple[str, str]:
    return benchmark.task.folder.name, benchmark.task.name.replace("/", "_")


def _released(
    benchmarks: Sequence[Benchmark], editions: Sequence[ReleaseVersion], card: Card
) -> Iterator[tuple[str, str]]:
    """Names and their tasks, the surest first."""
    snapshots = [entry for edition in editions for entry in edition.tasks.items()]
    yield from ((name, snapshot.task) for name, snapshot in snapshots)
    yield from ((name, section.task) for name, section in card.tasks.items())
    # Format 1 did not say whose a name was, and kept the short name after taking the long one.
    for name, section in sorted(card.tasks.items(), key=lambda entry: -len(entry[0])):
        fitting = [each for each in benchmarks if name in _possible_names(each)]
        fitting = [each for each in fitting if section.is_in(each.task.language.name)]
        if len(fitting) == 1 and not section.task:
            yield name, fitting[0].task.name
    for name, snapshot in sorted(snapshots, key=lambda entry: -len(entry[0])):
        fitting = [each for each in benchmarks if name in _possible_names(each)]
        fitting = [each for each in fitting if any(_likeness(each, snapshot))]
        if fitting and not snapshot.task:
            oldest_first = sorted(fitting, key=lambda each: min(_journal_files(each)))
            yield name, max(oldest_first, key=lambda each: _likeness(each, snapshot)).task.name


def _likeness(benchmark: Benchmark, snapshot: Snapshot) -> tuple[int, int]:
    """How many of the released items a task has with the same text, and how many at all."""
    records = benchmark.ledger.records
    texts = {id: text for part in snapshot.items.values() for id, (text, _) in part.items()}
    shared = texts.keys() & records.keys()
    return sum(records[id].shown == texts[id] for id in shared), len(shared)


def _journal_files(benchmark: Benchmark) -> Iterator[str]:
    return (path.name for path in benchmark.task.journal.glob("[!.]*.jsonl"))
