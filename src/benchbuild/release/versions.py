"""Numbered releases, which the project remembers in `releases/`, and what each one changed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from benchbuild.core.items import digest
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.public_ids import items_by_exported_id
from benchbuild.kinds.label import NO_LABEL
from benchbuild.project.settings import FORMAT, read_record
from benchbuild.release.earlier_export import DataFile, Earlier
from benchbuild.release.parquet import parts_of

FOLDER = "releases"
MAJOR, MINOR, PATCH = range(3)
UNKNOWN = ""  # in place of a hash that a release's files do not tell
Number = tuple[int, int, int]
_ASPECTS = ("edited", "relabelled")
# A benchbuild of format 1 reads only the record with the highest number, and would miss that
# answers are withheld. This one makes it refuse the project.
_GUARD = "999999999.0.0.json"
_RECORD = re.compile(r"(\d+\.\d+\.\d+)(-[0-9a-f]{16})?")


class Snapshot(msgspec.Struct):
    """Enough of a task to tell what has changed. It holds no text, and is never exported."""

    items: dict[str, dict[str, tuple[str, str]]]  # by split and id: hashes of text and label
    rest: str  # a hash of its files and its part of the card
    withheld: bool = False
    task: str = ""  # format 1 has neither this nor the labels
    labels: tuple[str, ...] = ()

    @classmethod
    def of(cls, benchmark: Benchmark, rest: object, withheld: bool) -> "Snapshot":
        items = {
            split: {
                record.id: (record.text_hash, digest(record.id, record.label)) for record in part
            }
            for split, part in parts_of(benchmark).items()
        }
        return cls(items, digest(rest), withheld, benchmark.task.name, benchmark.task.type.labels)


class ReleaseVersion(msgspec.Struct):
    number: Number
    canary: str
    about: str  # a hash of what the card says of the whole
    history: list[tuple[str, list[str]]]  # each version and its changes, the newest first
    tasks: dict[str, Snapshot]
    format: int = FORMAT

    @property
    def version(self) -> str:
        return self.history[0][0]


def last_versions(root: Path, *, format_1: bool = False) -> list[ReleaseVersion]:
    """Those with the highest number. There are several if clones made releases apart."""
    records = (path for path in root.glob(f"{FOLDER}/*.json") if path.name != _GUARD)
    names = ((path, _RECORD.fullmatch(path.stem)) for path in records)
    numbers = {
        path: _number(name[1]) for path, name in names if name and not (format_1 and name[2])
    }
    highest = max(numbers.values(), default=None)
    paths = sorted(path for path, number in numbers.items() if number == highest)
    return list(map(_load, paths))


def label_orders(root: Path, task: str) -> set[tuple[str, ...]]:
    """Every order in which a task's labels were released."""
    editions = (_load(path) for path in root.glob(f"{FOLDER}/*-*.json"))
    return {
        each.labels for edition in editions for each in edition.tasks.values() if each.task == task
    }


def format_1_history(root: Path, version: str) -> list[tuple[str, list[str]]]:
    """The history in a record of format 1, as its card lists it. Empty if there is no record."""
    path = root / FOLDER / f"{version}.json"
    history = _load(path).history if path.is_file() else []
    return [(number, [" ".join(changes)]) for number, changes in history]


def _load(path: Path) -> ReleaseVersion:
    return read_record(path, ReleaseVersion, "Restore it from a copy.")


def last_version(root: Path) -> ReleaseVersion | None:
    return next(iter(last_versions(root)), None)


def record_of(root: Path, edition: ReleaseVersion) -> dict[Path, bytes]:
    """Named after its content too, so that two clones never write one name differently."""
    path = root / FOLDER / f"{edition.version}-{digest(edition)}.json"
    return guard(root) | {path: msgspec.json.encode(edition) + b"\n"}


def guard(root: Path) -> dict[Path, bytes]:
    return {root / FOLDER / _GUARD: b'{"format": 2}\n'}


def versions_before(
    recorded: Sequence[ReleaseVersion], earlier: Earlier, benchmarks: Mapping[str, Benchmark]
) -> list[ReleaseVersion]:
    """What a release is compared with. The Hub may hold a release that has no record here."""
    for name, snapshot in (entry for edition in recorded for entry in edition.tasks.items()):
        snapshot.labels = snapshot.labels or next((file.labels for file in earlier.of(name)), ())
    if not (earlier.address and earlier.data and (history := earlier.card.history)):
        return list(recorded)
    tasks = {name: _read(earlier.of(name), benchmarks.get(name)) for name in earlier.card.tasks}
    editions = [
        ReleaseVersion(_number(history[0][0]), earlier.canary, UNKNOWN, history, tasks),
        *recorded,
    ]
    highest = max(edition.number for edition in editions)
    return [edition for edition in editions if edition.number == highest]


def _read(files: Sequence[DataFile], benchmark: Benchmark | None) -> Snapshot:
    """A task as it was published. An answer that was withheld is taken to be the present one."""
    records = benchmark.ledger.records if benchmark else {}
    own_ids = items_by_exported_id(benchmark.ledger) if benchmark else {}
    snapshot = Snapshot({}, UNKNOWN, any(file.withholds for file in files))
    for file in files:
        snapshot.labels, part = file.labels, snapshot.items.setdefault(file.split, {})
        for row in file.rows:
            id = own_ids.get(row["id"]) or row["id"]
            part[id] = UNKNOWN, UNKNOWN
            if record := records.get(id):
                is_same = all(row.get(key) in (None, text) for key, text in record.fields.items())
                number = row.get("label", NO_LABEL)
                label = record.label if number == NO_LABEL else file.label_of(row)
                part[id] = record.shown if is_same else UNKNOWN, digest(id, label)
    return snapshot


def next_version(
    before: Sequence[ReleaseVersion],
    tasks: Mapping[str, Snapshot],
    about: str,
    canary: str,
    least: str,
) -> ReleaseVersion:
    """It has the last number again if nothing has changed. `least` is the one the team asks for."""
    if not before:
        number = _number(least or "1.0.0")
        return ReleaseVersion(
            number, canary, about, [(_version(number), ["First release."])], dict(tasks)
        )
    changes = [
        change
        for last in before
        for name in tasks
        for change in _changes(name, last.tasks.get(name), tasks[name])
    ]
    if any(last.about not in (UNKNOWN, about) for last in before):
        changes.append((PATCH, "The card was revised."))
    number, history = before[0].number, before[0].history
    if changes:
        number = _raised(number, min(level for level, _ in changes))
    if (number := max(number, _number(least or "0.0.0"))) != before[0].number:
        said = list(dict.fromkeys(line for _, line in changes)) or ["Renumbered."]
        history = [(_version(number), said), *history]
    kept = {name: snapshot for last in before for name, snapshot in last.tasks.items()}
    return ReleaseVersion(number, canary, about, history, kept | dict(tasks))


def _changes(name: str, old: Snapshot | None, new: Snapshot) -> Iterator[tuple[int, str]]:
    if old is None:
        if new.items:
            yield MINOR, f"{name}: new."
        return
    for split in dict.fromkeys([*new.items, *old.items]):
        before, after = old.items.get(split, {}), new.items.get(split, {})
        counts = Counter(added=len(after.keys() - before), removed=len(before.keys() - after))
        for place, aspect in enumerate(_ASPECTS):
            counts[aspect] = sum(before[i][place] != after[i][place] for i in before if i in after)
        if said := ", ".join(f"{count:,} {what}" for what, count in (+counts).items()):
            # Scores from before and after a change to what is scored cannot be compared.
            yield MINOR if split == "train" or not before else MAJOR, f"{name}, {split}: {said}."
    if not (old.items and new.items):
        return
    if old.labels and old.labels != new.labels:
        yield MAJOR, f"{name}: the labels are now {', '.join(new.labels)}, in this order."
    elif old.withheld != new.withheld:
        yield MINOR, f"{name}: the test answers are {'withheld' if new.withheld else 'given'} now."
    elif old.items == new.items and old.rest not in (UNKNOWN, new.rest):
        yield PATCH, f"{name}: the same items, with revised columns or description."


def _number(version: str) -> Number:
    major, minor, patch = map(int, version.split("."))
    return major, minor, patch


def _version(number: Number) -> str:
    return ".".join(map(str, number))


def _raised(number: Number, level: int) -> Number:
    major, minor, patch = number
    return [(major + 1, 0, 0), (major, minor + 1, 0), (major, minor, patch + 1)][level]
