"""`export` and `publish`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from benchbuild.audit import Finding, check_for_release
from benchbuild.baselines.llm.prompts import Setting
from benchbuild.core.errors import UserError
from benchbuild.core.memory import no_collection
from benchbuild.core.wording import so_many
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.derivation import is_up_to_date
from benchbuild.project.folders import Project
from benchbuild.project.variants import read_variant
from benchbuild.release.gating import has_flores
from benchbuild.release.harness import HarnessTask, harness_tasks, write_harness
from benchbuild.release.naming import never_asked
from benchbuild.release.options import Options
from benchbuild.release.repository import Release, assemble, canary_of, write_folder
from benchbuild.release.versions import remembering
from benchbuild.release.warnings import recall_warnings
from benchbuild.release.withholding import check_secrecy, is_secret
from benchbuild.workflows.reporting import benchmarks_of

if TYPE_CHECKING:
    from benchbuild.release.hub import Published

__all__ = ["Options", "Setting", "export", "export_harness", "prepare", "publish"]


@dataclass(frozen=True)
class _Cleared:
    """Tasks that may leave the project. Some may have nothing to give."""

    benchmarks: dict[str, Benchmark]
    everything: list[Benchmark]
    findings: list[Finding]
    options: Options
    notes: list[str]


@no_collection()
def prepare(
    project: Project,
    tasks: Sequence[str] = (),
    options: Options | None = None,
    *,
    strict: bool = False,
) -> Release:
    """The release of the named tasks, or of all, in memory. If `strict`, any error stops it."""
    cleared = _clear(project, tasks, options or Options(), strict)
    release = assemble(
        project, cleared.benchmarks, cleared.everything, cleared.findings, cleared.options
    )
    notes = [*cleared.notes, *release.notes]
    tested = (name for name, each in cleared.benchmarks.items() if each.splits["test"])
    if unchecked := [name for name in tested if recall_warnings(cleared.benchmarks[name]) is None]:
        notes.append(
            f"{', '.join(unchecked)}: not checked as it is now, so the card may lack warnings, "
            "such as of shortcuts. Run first: benchbuild check"
        )
    return replace(release, notes=notes)


def export(
    project: Project,
    folder: Path,
    tasks: Sequence[str] = (),
    options: Options | None = None,
    *,
    record: bool = False,
) -> Release:
    """With `record` it counts as a release, as one that is published does."""
    if record and options and options.anonymous:
        raise UserError("An anonymous export is no release. Leave out --record.")
    release = prepare(project, tasks, options, strict=record)
    with remembering(project.root, release.edition) if record else nullcontext():
        write_folder(release, folder, alone=bool(options and options.anonymous))
    return release


def export_harness(
    project: Project,
    folder: Path,
    tasks: Sequence[str] = (),
    options: Options | None = None,
    settings: Sequence[Setting] = (Setting(),),
) -> tuple[list[HarnessTask], list[str]]:
    """Write a config for each task under each setting. Returns them, and notes."""
    cleared = _clear(project, tasks, options or Options(), strict=False)
    tested = {name: each for name, each in cleared.benchmarks.items() if each.splits["test"]}
    if not tested:
        raise UserError("No task has gold items in test yet. See why: benchbuild status")
    canary = canary_of(project, cleared.everything)
    written = harness_tasks(tested, settings, cleared.options, canary)
    notes = [f"{name}: left out, as it has no test." for name in cleared.benchmarks.keys() - tested]
    unscored = (name for name, each in tested.items() if not each.task.type.metrics)
    notes += [f"{name}: left out, as only people can score replies." for name in unscored]
    if not written:
        raise UserError.listing(sorted(notes), "There is nothing for the harness to run.")
    write_harness(written, folder)
    if cleared.options.withhold and any(each.task.type.answers for each in tested.values()):
        notes.append(
            "Without answers, run the harness with --predict_only --output_path DIR, and give the "
            "samples that it writes to: benchbuild score"
        )
    return written, [*cleared.notes, *sorted(notes)]


def publish(
    project: Project,
    repo_id: str,
    tasks: Sequence[str] = (),
    options: Options | None = None,
    *,
    public: bool = False,
    gate: bool = True,
) -> tuple[Release, "Published"]:
    """Upload in one commit, tag it, and remember what went."""
    from benchbuild.release.hub import upload

    release = prepare(project, tasks, options, strict=True)
    with remembering(project.root, release.edition):
        return release, upload(release, repo_id, public=public, gate=gate)


def _clear(project: Project, tasks: Sequence[str], options: Options, strict: bool) -> _Cleared:
    named, loaded = {project.task(name).name for name in tasks}, benchmarks_of(project)
    chosen = {name: each for name, each in loaded.items() if not named or each.task.name in named}
    everything = list(loaded.values())
    ready = {name: each for name, each in chosen.items() if any(each.splits.values())}
    if not ready:
        raise UserError(
            "No task has gold items in a split yet, so there is nothing to release. "
            "See what is left to do: benchbuild status"
        )
    _check_variants(ready, everything)
    ledgers = [each.ledger for each in everything]
    findings = [f for each in ready.values() for f in check_for_release(each.ledger, ledgers)]
    errors = [finding for finding in findings if finding.blocks]
    # A broken benchmark may be looked at. One that breaks a licence may not be handed on.
    if stops := [each for each in errors if strict or each.code == "licence"]:
        raise UserError.listing(
            [f"{each.task}: {each.name}: {each.message} {each.remedy}" for each in stops],
            "Nothing was released. To see the items, or waive a finding: benchbuild check",
        )
    notes = [*_left_out(chosen), *(f"{e.task}: {e.message} This stops publish." for e in errors)]
    if unasked := never_asked(ready.values()):
        notes.append(
            f"No consent to the licence is on record for {', '.join(unasked)}, whose work this "
            "holds. Ask, and record it: benchbuild person NAME --consent (or --no-consent)"
        )
    if flores := [name for name, each in ready.items() if has_flores(each)]:
        notes.append(f"{', '.join(flores)}: FLORES text. Do not put it where crawlers reach it.")
    withhold = is_secret(project, options.withhold)
    notes += check_secrecy(project, loaded, ready, withhold)
    return _Cleared(chosen, everything, findings, replace(options, withhold=withhold), notes)


def _left_out(benchmarks: Mapping[str, Benchmark]) -> Iterator[str]:
    for ledger in (each.ledger for each in benchmarks.values()):
        yield from (f"{ledger.task.name}: {line}" for line in ledger.damage)
        if left := sum(record.label is None or record.split is None for record in ledger):
            items = so_many(left, "items that are not gold or in no split")
            yield f"{ledger.task.name}: left out {items}."


def _check_variants(benchmarks: Mapping[str, Benchmark], everything: Sequence[Benchmark]) -> None:
    """One that lags behind would bring back what was corrected or rejected in its original."""
    by_name = {each.task.name: each for each in everything}
    for ledger in (each.ledger for each in benchmarks.values()):
        task, variant = ledger.task, read_variant(ledger.task)
        if (
            variant
            and variant.of in by_name
            and not is_up_to_date(ledger, variant, by_name[variant.of])
        ):
            raise UserError(
                f"{variant.of} has changed since {task.name} was derived from it. Derive it "
                f"again: benchbuild variant {variant.of} {task.folder.name} --table FILE"
            )
