"""Where a task's candidates came from: its sources, builds and imports."""

import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from benchbuild.core.events import Add, Header
from benchbuild.core.items import Item
from benchbuild.core.plurals import count_phrase, counted
from benchbuild.core.resources import TEMPLATES
from benchbuild.curate.ingest.candidates import ALREADY_THERE
from benchbuild.curate.ingest.provenance import GIVEN
from benchbuild.curate.ledger import Ledger
from benchbuild.release.account.released import (
    Passage,
    ReleasedTask,
    count_table,
    listed,
    paragraph,
)
from benchbuild.reports.tables import ReportCell, ReportTable, count_cell

BUILD, IMPORT, TRANSLATE, UNRECORDED = "build", "import", "translate", "unrecorded"


@dataclass
class Gathering:
    """All imports, or all builds with the same settings."""

    kind: str
    settings: dict[str, str]
    items: list[Item] = field(default_factory=list)  # candidates and drafts
    times: int = 0  # builds or files
    read: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    uncounted: int = 0  # items of which the journal has no counts


def gatherings(ledger: Ledger) -> list[Gathering]:
    """An item belongs to the first step that gave it and is not undone.

    So a build that two clones both made counts once.
    """
    found: dict[object, Gathering] = {}
    seen = set[str]()
    for step in ledger.journal.steps:
        kind = _kind_of(step.header)
        for file, stored in step.parts.items() if kind else ():
            live = ledger.journal.live_events(step, file)
            given = {e.item for e in live if type(e) is Add and not (e.by or e.replaces)}
            records = (ledger.records.get(id) for id in given - seen)
            new = [record.item for record in records if record and not record.is_blank_form]
            repeated = len(given & seen)
            seen |= given
            if not new:
                continue
            settings = step.header.settings
            own = found.setdefault((kind, *sorted(settings.items())), Gathering(kind, settings))
            own.items += new
            tally = step.header.tallies.get(file)
            if tally is None or len(live) < len(stored):  # a later import replaced a part of it
                own.uncounted += len(new)
                continue
            own.times += 1
            own.read.update(tally.read)
            # A corrected file finds its own rows in the task, and those were not dropped.
            own.dropped.update(tally.dropped | ({ALREADY_THERE: repeated} if file else {}))
    return list(found.values())


def _kind_of(header: Header) -> str:
    if header.kind in (BUILD, IMPORT, TRANSLATE):
        return header.kind
    return "" if header.kind else UNRECORDED


def sources(task: ReleasedTask) -> Passage:
    rows = [[ReportCell(n), ReportCell(terms), count_cell(size)] for n, terms, size in task.sources]
    header = ["Source", "Licence", "Items"]
    return Passage("Sources", [ReportTable("Sources", header, rows, text_columns=2)])


def candidates(task: ReleasedTask, found: list[Gathering]) -> Passage:
    passage, said = Passage("Candidates", []), set[str]()
    builds = [gathering for gathering in found if gathering.kind == BUILD]
    for gathering in found:
        name = f"the {gathering.kind}"
        if gathering.kind == BUILD and len(builds) > 1:
            name = f"build {builds.index(gathering) + 1}"
        method = [sentence for sentence in _method(task, gathering) if sentence not in said]
        said.update(method)
        passage.blocks.extend(paragraph([*method, *_counts(task, gathering, name)]))
        if dropped := sorted((+gathering.dropped).items(), key=lambda row: (-row[1], row[0])):
            table = count_table(f"Dropped by {name}", "What was dropped, and why", dropped)
            passage.blocks.append(table)
    return passage


def _method(task: ReleasedTask, gathering: Gathering) -> Iterator[str]:
    """What the builder does, and what it did for items with certain tags."""
    if gathering.kind != BUILD:
        return
    keys = {"all"}
    for item in gathering.items:
        keys.update(item.tags, (f"{tag}={value}" for tag, value in item.tags.items()))
        keys.update(f"group={group.partition(':')[0]}" for group in item.groups)
    described = builder_methods().get(task.benchmark.task.type.name, {})
    yield from (text for key, text in described.items() if key in keys)


@cache
def builder_methods() -> dict[str, dict[str, str]]:
    return tomllib.loads((TEMPLATES / "shared/methods/builders.toml").read_text("utf-8"))


def _counts(task: ReleasedTask, gathering: Gathering, name: str) -> Iterator[str]:
    drafts = sum(item.draft for item in gathering.items)
    sizes = {"candidate": len(gathering.items) - drafts, "draft": drafts}
    gave = listed([counted(size, noun) for noun, size in sizes.items() if size])
    if gathering.kind == UNRECORDED:
        yield (
            f"For {gave}, the method, the settings and what was dropped are not recorded: an "
            "earlier version of benchbuild added them."
        )
        return
    if gathering.kind == TRANSLATE:
        yield f"Items of {task.benchmark.task.settings.translation_of} became {gave} to translate."
        return
    name = name.capitalize()
    if gathering.kind == BUILD and gathering.times > 1:
        name += f" was run {gathering.times} times. In all, it"
    read = sorted(gathering.read.items(), key=lambda row: (row[1], row[0]))
    amounts = listed([count_phrase(count, unit) for unit, count in read])
    yield f"{name} read {amounts}, and gave {gave}." if read else f"{name} gave {gave}."
    if gathering.kind == BUILD and gathering.times > 1 and read:
        yield "What several runs read or dropped is counted once for each run."
    if gathering.uncounted:
        yield f"For {gathering.uncounted:,} of them, what was read and dropped is not recorded."
    elif read and not +gathering.dropped:
        yield "Nothing was dropped."
    if gathering.kind == IMPORT:
        yield "How the items were made before the import is not recorded."
    if settings := "; ".join(f"{key} = {value}" for key, value in gathering.settings.items()):
        yield f"Its settings were: {task.team.hide_from_reviewers(settings)}."
    if GIVEN in gathering.settings.values():
        yield f"A value that may name a file or a person stands as {GIVEN}."
