"""Reserving items for validation and test, and placing them there permanently."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from benchbuild.core.events import Place
from benchbuild.core.items import Split
from benchbuild.core.memory import no_collection
from benchbuild.curate.records import Record
from benchbuild.curate.splits.explaining import notes_on, reasons_left_out
from benchbuild.curate.splits.part import Part
from benchbuild.project.task import Task


@dataclass
class Plan:
    events: list[Place] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # items, by reason
    notes: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        placed = sum(event.stage == "final" for event in self.events)
        return f"<Plan: {placed:,} items placed, {self.left_out.total():,} left out>"


@no_collection()
def plan_splits(task: Task, records: Iterable[Record], *, final: bool) -> Plan:
    """Reserve items for validation and test and, if `final`, place the gold items.

    Without `final`, new items have come, so the places that nobody has touched are drawn again.
    """
    rules, plan = task.settings.split, Plan()
    records = list(records)
    if task.type.options_by:
        # Later items are asked only for the rare options, so the first are no fair sample. Nothing
        # is reserved, and the gold items are drawn at random.
        ready = (r for r in records if r.split or (final and r.label and not r.is_surplus))
        records = [replace(record, item=replace(record.item, rank=None)) for record in ready]
    splits_by_group: dict[str, set[Split]] = {}
    outside = [record for record in records if record.out_of_domain]
    inside = [record for record in records if not record.out_of_domain]
    # Out-of-domain items choose first, as they have no train to fall back on.
    parts = [
        Part(
            task, outside, dict(rules.out_of_domain.items()), splits_by_group, "out-of-domain items"
        ),
        Part(task, inside, rules.sizes, splits_by_group, "items"),
    ]
    for part in (part for part in parts if part.free):
        outcome = part.run(final)
        plan.events += part.events()
        if final:
            plan.notes += notes_on(part, outcome)
            plan.left_out.update(reasons_left_out(part))
    return plan


def usable(task: Task, records: Sequence[Record]) -> int:
    """How many of these items count towards the sizes, given the balance and the caps."""
    return Part(task, records, task.settings.split.sizes, {}, "items").supply(records)
