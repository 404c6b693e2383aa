"""Which items of a project may leave it, after the checks that can stop a release."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchbuild.audit import Finding, check_for_release
from benchbuild.core.errors import UserError
from benchbuild.core.events import ERASED
from benchbuild.core.memory import no_collection
from benchbuild.core.plurals import count_phrase
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.derivation import Orthographies, original_name
from benchbuild.curate.ingest.rival_imports import refuse_rival_imports
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.origins import source_tasks
from benchbuild.curate.privacy.private_items import PrivateItems
from benchbuild.project.folders import Project
from benchbuild.project.task import Task
from benchbuild.project.translated import originals_of
from benchbuild.release.account.released import listed
from benchbuild.release.attribution import never_asked
from benchbuild.release.config_names import name_tasks
from benchbuild.release.disclosure import disclosing_items
from benchbuild.release.earlier_export import Earlier
from benchbuild.release.gating import flores_tasks
from benchbuild.release.options import Options
from benchbuild.release.selection import (
    Selection,
    check_variants,
    select,
    without_items,
)
from benchbuild.release.telling_pairs import without_telling_pairs
from benchbuild.release.versions import (
    ReleaseVersion,
    last_versions,
    versions_before,
)
from benchbuild.release.withholding import exported_tasks, withheld_tasks


@dataclass(frozen=True)
class Audited:
    """The project's tasks, and the findings of those that the user named."""

    benchmarks: list[Benchmark]
    named: set[str]
    findings: list[Finding]
    private: dict[str, set[str]]  # by task, the items to leave out

    @property
    def without_private(self) -> list[Benchmark]:
        """Of the other tasks, what an earlier export wrote may hold a private text."""
        return [each for each in self.benchmarks if not _private_gold(each, self.private)]


@dataclass(frozen=True)
class Cleared:
    """What may leave the project."""

    selection: Selection
    findings: list[Finding]
    before: list[ReleaseVersion]
    notes: list[str]


@no_collection()
def audit_project(project: Project, tasks: Sequence[str], strict: bool) -> Audited:
    project.check_journals()
    benchmarks = [Benchmark(Ledger(task)) for task in project.tasks()]
    named = {project.task(name).name for name in tasks} or {each.task.name for each in benchmarks}
    ready = [each for each in benchmarks if each.task.name in named and any(each.splits.values())]
    check_variants(ready)
    for benchmark in ready:
        refuse_rival_imports(benchmark.ledger)
    private = PrivateItems([each.ledger for each in benchmarks]).left_out
    return Audited(benchmarks, named, _check(ready, benchmarks, strict), private)


def _check(
    going: Sequence[Benchmark], everything: Sequence[Benchmark], strict: bool
) -> list[Finding]:
    ledgers = [each.ledger for each in everything]
    findings = [f for each in going for f in check_for_release(each.ledger, ledgers)]
    # A team may export a benchmark with errors to look at it, unless that breaks a licence.
    if stops := [each for each in findings if each.blocks and (strict or each.code == "licence")]:
        raise UserError.listing(
            [f"{each.task}: {each.name}: {each.message} {each.remedy}" for each in stops],
            "Nothing was released. To see the items, or waive a finding: benchbuild check",
        )
    return findings


def clear_items(
    project: Project,
    audited: Audited,
    options: Options | None,
    earlier: Earlier,
    beside: Collection[str] = (),
    withheld_beside: Collection[str] = (),
) -> Cleared:
    """`beside` are tasks that are in the same folder, and are not written again."""
    options, recorded = options or Options(), last_versions(project.root)
    everything = name_tasks(audited.benchmarks, recorded, earlier.card)
    before = versions_before(recorded, earlier, everything)
    chosen = select(everything, audited.named, earlier)
    ready = with_items(chosen)
    others = [each for each in ready.values() if each.task.name not in audited.named]
    findings = [*audited.findings, *_check(others, audited.benchmarks, strict=False)]
    errors = [finding for finding in audited.findings if finding.blocks]
    notes = [*_left_out(chosen), *(f"{e.task}: {e.message} This stops publish." for e in errors)]
    if unasked := unasked_note(ready.values(), audited.benchmarks):
        notes.append(f"{unasked} This stops publish --public.")
    of_flores = flores_tasks(audited.benchmarks)
    if flores := [name for name, each in ready.items() if each.task.name in of_flores]:
        notes.append(f"{', '.join(flores)}: FLORES text. Do not put it where crawlers reach it.")

    # A config whose task is gone stands for itself: it may be a task that was renamed.
    there = {
        file.config for file in earlier.data if file.withholds and file.config in earlier.card.tasks
    }
    there = {everything[name].task.name if name in everything else name for name in there}
    withheld = withheld_tasks(
        project, options.withhold, audited.named, there.union(withheld_beside)
    )
    released = {name: old for last in before for name, old in last.tasks.items() if old.items}
    out = exported_tasks(project).union(beside)
    public = {n: b for n, b in everything.items() if n in released or b.task.name in out}
    chosen, pair_notes = without_telling_pairs(chosen, audited.benchmarks, withheld)
    ready = {name: chosen[name] for name in ready}
    notes += pair_notes
    # Earlier exports left such pairs out too, unless a release's record shows that it had them.
    gone = {id for old in released.values() for part in old.items.values() for id in part}
    elsewhere = {name: each for name, each in public.items() if each.task.name not in beside}
    public |= without_telling_pairs(elsewhere, audited.benchmarks, withheld, gone)[0]
    disclosing, reasons = disclosing_items(public | ready, withheld, ready)
    by_task = {everything[name].task.name: ids for name, ids in disclosing.items()}
    by_task = Orthographies(each.task for each in audited.benchmarks).spread(by_task)
    chosen = {name: without_items(each, by_task[each.task.name]) for name, each in chosen.items()}
    chosen, private_notes = _without_private(chosen, audited.private)
    notes += private_notes
    selection = Selection(everything, chosen, audited.named, withheld, options, earlier)
    if kinds := withheld_kinds(selection):
        given = [n for n, task in _with_answers(selection).items() if task.name not in withheld]
        except_in = f", except in {listed(given)}" if given else ""
        notes.append(f"The test {kinds} are withheld{except_in}; --give-test-labels gives them.")
    return Cleared(selection, findings, before, [*notes, *reasons])


def _without_private(
    chosen: Mapping[str, Benchmark], private: Mapping[str, set[str]]
) -> tuple[dict[str, Benchmark], list[str]]:
    kept, notes = dict(chosen), []
    for name, benchmark in chosen.items():
        if ids := _private_gold(benchmark, private):
            kept[name] = without_items(benchmark, ids)
            items = count_phrase(len(ids), "items that have")
            notes.append(
                f"{name}: left out {items} had private or erased text, or text whose writer "
                f"declined the licence, such as {min(ids)}. In review, reject each one that still "
                "has such text, and confirm the others. Then runs are scored on what is released."
            )
    return kept, notes


def _private_gold(benchmark: Benchmark, private: Mapping[str, set[str]]) -> set[str]:
    ids = private.get(benchmark.task.name)
    return (
        {r.id for part in benchmark.splits.values() for r in part if r.id in ids} if ids else set()
    )


def unasked_note(going: Collection[Benchmark], everything: Sequence[Benchmark]) -> str:
    originals = {original_name(each.task) for each in going}  # a variant holds their work too
    originals.update(task.name for each in going for task in originals_of(each.task))
    originals.update(source.name for each in going for source in _sources_used(each))
    if names := never_asked(
        [*going, *(each for each in everything if each.task.name in originals)]
    ):
        return (
            f"No consent to the licence is on record for {', '.join(names)}, whose work this "
            "holds. Ask, and record it: benchbuild person NAME --consent (or --no-consent)."
        )
    return ""


def _sources_used(benchmark: Benchmark) -> list[Task]:
    """The tasks whose judges gave some of this one's items their labels."""
    is_built = any(record.item.made_from for part in benchmark.splits.values() for record in part)
    return source_tasks(benchmark.task) if is_built else []


def with_items(benchmarks: Mapping[str, Benchmark]) -> dict[str, Benchmark]:
    return {name: each for name, each in benchmarks.items() if any(each.splits.values())}


def withheld_kinds(selection: Selection) -> str:
    tasks = [task for task in _with_answers(selection).values() if task.name in selection.withheld]
    return listed(sorted(filter(None, {task.type.answer_kind.answers for task in tasks})))


def _with_answers(selection: Selection) -> dict[str, Task]:
    tested = {name: each.task for name, each in selection.chosen.items() if each.splits["test"]}
    return {name: task for name, task in tested.items() if task.type.answer_kind.answers}


def _left_out(benchmarks: Mapping[str, Benchmark]) -> Iterator[str]:
    for ledger in (each.ledger for each in benchmarks.values()):
        yield from (f"{ledger.task.name}: {line}" for line in ledger.damage)
        kept = (record for record in ledger if record.shown != ERASED)
        if left := sum(record.label is None or record.split is None for record in kept):
            items = count_phrase(left, "items that are not gold or in no split")
            yield f"{ledger.task.name}: left out {items}."
