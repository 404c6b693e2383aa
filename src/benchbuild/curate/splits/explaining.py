"""Telling the user what `split` could not do, and why."""

from collections.abc import Iterator

from benchbuild.core.items import HELD_OUT, SPLITS, Split
from benchbuild.core.plurals import counted
from benchbuild.curate.records import Record
from benchbuild.curate.splits.part import Outcome, Part

WAITING = {
    "pending": "still need judging",
    "draft": "are drafts",
    "disputed": "are disputed",
    "rejected": "were rejected",
    "conflict": "are in conflict",
}


def notes_on(part: Part, outcome: Outcome) -> Iterator[str]:
    sizes, placed, rare = outcome
    allocation, asked, name = part.allocation, part.asked, part.task.name
    if allocation.sizes["train"]:
        yield from (
            f"Train has no item labelled {label}: validation and test took them all."
            for label in allocation.labels
            if not allocation.by_label["train", label]
            and any(allocation.by_label[split, label] for split in HELD_OUT)
        )
    final = (id for id, stage in part.stages.items() if stage == "final")
    filled = {allocation.splits_by_item[id] for id in final}
    if displaced := sum(_is_displaced(part, record, filled) for record in part.free):
        yield (
            f"Other items took the places of {counted(displaced, 'disputed item')} in "
            "validation and test, which makes those splits easier. To avoid that, undo this "
            f"split (see: benchbuild history {name}), review, and split again."
        )
    if fixed := [s for s in HELD_OUT if isinstance(asked[s], int) and sizes[s] < asked[s]]:
        scaled = " and ".join(f"{s} from {asked[s]:,} to {sizes[s]:,}" for s in fixed)
        yield f"There are too few gold {part.noun}, so scaled down {scaled}. {_advice(part)}"
    for split in (split for split in HELD_OUT if placed[split] < sizes[split]):
        is_reserved = placed[split] < allocation.sizes[split]
        why = "the rest await judges" if is_reserved else "no more fit the balance, caps and groups"
        yield f"{split.capitalize()} has {placed[split]:,} of {sizes[split]:,} {part.noun}: {why}."
    if rare and (part.in_shares or any(sizes[split] < asked[split] for split in HELD_OUT)):
        yield (
            f'The label "{rare}" is rare, and every label gets as many places as the '
            "rarest. To keep the labels in their own proportions, set balance = [] under "
            f"[split] in {name}/task.toml."
        )


def reasons_left_out(part: Part) -> Iterator[str]:
    """One for each item that got no permanent place."""
    return (_reason(part, r) for r in part.free if part.stages.get(r.id) != "final")


def _is_displaced(part: Part, record: Record, filled: set[Split]) -> bool:
    """Whether it is disputed, and the plan fills the split that it was reserved for."""
    held = record.reservation
    if record.state != "disputed" or not held or held.stage != "earmark":
        return False
    return record.id not in part.stages and held.split in filled


def _advice(part: Part) -> str:
    """How to reach the sizes. Items that are waiting come before new ones."""
    key = "out_of_domain" if part.free[0].out_of_domain else "sizes"
    more = f"add more, or set {key} in {part.task.name}/task.toml."
    waiting = [r for r in part.live if not r.split and not part.is_gold(r, "train")]
    if not waiting:
        return more[0].upper() + more[1:]
    verb = "Write and judge" if any(r.state == "draft" for r in waiting) else "Judge"
    first = f"{verb} the {len(waiting):,} that are waiting first, and split again."
    possible = part.sizes_for(part.live)
    if all(possible[split] >= part.asked[split] for split in HELD_OUT):
        return first
    return f"{first} To reach the full sizes, also {more}"


def _reason(part: Part, record: Record) -> str:
    item = part.items[record.id]
    if record.id in part.stages and record.state != "disputed":
        is_ready = part.is_gold(record, part.allocation.splits_by_item[record.id])
        lacking = "more gold" if is_ready else "judges"
        return f"are reserved for validation or test, and wait for {lacking}"
    if record.state in WAITING and not part.is_gold(record, "train"):
        return WAITING[record.state]
    if all(part.allocation.straddles(item, split) for split in SPLITS if part.asked[split]):
        return "would put one group in two splits"
    if part.allocation.straddles(item, "train"):
        return "share a group with validation or test"
    return (
        "would upset the balance"
        if part.asked["train"]
        else "found no room in the sizes of task.toml"
    )
