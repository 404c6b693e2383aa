"""Choosing the split of each item, among items that share one set of sizes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil
from typing import Literal, NamedTuple

from benchbuild.core.events import Place
from benchbuild.core.items import HELD_OUT, SPLITS, Split, digest
from benchbuild.curate.gold import NO_VOTE, decide
from benchbuild.curate.groups import connected_groups, groups_of, values_of
from benchbuild.curate.records import Record
from benchbuild.curate.splits.drawing import draw_order, lasting_reservations
from benchbuild.curate.splits.stratified_split import Allocation, SplitItem, allocate
from benchbuild.project.task import Task

Stage = Literal["final", "earmark", "spare"]
Sizes = dict[Split, int]
LIVE = ("gold", "pending", "draft")


class Outcome(NamedTuple):
    sizes: Sizes  # those asked for, scaled down to what the gold items can fill
    placed: Counter[Split]  # in validation and test for good, without the reserved items
    rare: str | None  # a label that is so rare that it limits the others


class Part:
    """Items that are split together, with one set of sizes."""

    def __init__(
        self,
        task: Task,
        records: Sequence[Record],
        asked: Mapping[Split, float],
        splits_by_group: dict[str, set[Split]],
        noun: str,
    ) -> None:
        self.task, self.rules, self.noun = task, task.settings.split, noun
        self.asked = {split: asked.get(split, 0) for split in SPLITS}
        self.in_shares = any(size and isinstance(size, float) for size in asked.values())
        self.items = {record.id: self._split_item(record) for record in records}
        self.free = [record for record in records if not record.split]
        # Sorted only now, since a large task's texts are read much faster in their stored order.
        records = sorted(
            records, key=lambda record: (draw_order(record, self.rules.seed), record.id)
        )
        # Disputed items are drawn too, or test would hold only the easy ones.
        self.live = [
            r for r in records if r.state in LIVE or (r.state == "disputed" and not r.split)
        ]
        self.stages: dict[str, Stage] = {}
        self.lasting: list[Record] | None = None  # in a new draw, the reservations that stay
        seen = {self.items[record.id].label for record in self.live}
        labels = [label for label in task.type.labels if label in seen]
        # With one label so far, nothing can be balanced yet.
        self.allocation = Allocation(
            labels if len(labels) != 1 else task.type.labels, splits_by_group=splits_by_group
        )
        for record in records:
            if record.split and record.state in LIVE:
                self.allocation.put(self.items[record.id], record.split)
            elif record.split:
                self.allocation.claim(self.items[record.id].groups, record.split)

    def run(self, final: bool) -> Outcome:
        if not final:
            self.lasting = lasting_reservations(self.live, self.items)
        ready = [r for r in self.live if r.split or self.is_gold(r, "train")]
        sizes = self.sizes_for(ready)
        if final:
            self._allocate(self.live, sizes, "final")
        short = not final or any(self.allocation.sizes[split] < sizes[split] for split in HELD_OUT)
        placed = self.allocation.sizes.copy()
        waiting = self.live if short else self._not_for_train()
        goal = sizes if len(ready) == len(self.live) else self.sizes_for(self.live)
        self._allocate(waiting, goal, "earmark")
        lacking = {split: self.allocation.sizes[split] - placed[split] for split in HELD_OUT}
        step = len(self.allocation.labels) or 1
        spares = {s: ceil(self.rules.spares * lacking[s] / step - 1e-6) * step for s in HELD_OUT}
        self._allocate(
            waiting, {s: self.allocation.sizes[s] + spares[s] for s in HELD_OUT}, "spare"
        )
        rare = self._rare_label(ready) if final else None
        if final:
            # Train never gives an item back, so it waits while a rare label leaves test no room.
            is_blocked = bool(rare and self.asked["test"] and not sizes["test"])
            if not is_blocked and (self.asked["train"] or self._has_surplus()):
                self._fill_train()
        return Outcome(sizes, placed, rare)

    def _not_for_train(self) -> list[Record]:
        """Gold that the splits have no room for yet is of more use in train than as a spare.

        But train cannot take what a group ties to validation or test, so that stays reserved.
        """
        waiting = {r.id for r in self.live if not self.is_gold(r, "train")}
        placed = self.allocation.splits_by_item
        held = [r.id for r in self.live if placed.get(r.id, r.target_split) in HELD_OUT]
        groups = dict(
            zip(held, connected_groups([self.items[id].groups for id in held]), strict=True)
        )
        tied = {group for id, group in groups.items() if id in waiting or id in placed}
        return [r for r in self.live if r.id in waiting or groups.get(r.id) in tied]

    def _split_item(self, record: Record) -> SplitItem:
        rules, task_type = self.rules, self.task.type
        groups = groups_of(record, task_type)
        balanced = "label" in rules.balance and task_type.is_labelled
        balanced = balanced and not (record.item.draft and task_type.per_label)
        missed = [record.tags.get(tag, value) != value for tag, value in rules.prefer.items()]
        return SplitItem(
            id=record.id,
            label=_likely_label(record) if balanced else None,
            stratum=tuple(record.tags.get(tag, "") for tag in rules.balance if tag != "label"),
            match=min(values_of(rules.match, record, groups), default="") if rules.match else "",
            groups=frozenset(groups),
            caps={
                key: cap
                for name, cap in rules.caps.items()
                for key in values_of(name, record, groups)
            },
            rank=tuple(missed),
            weight=len(task_type.labels) if record.item.draft and task_type.per_label else 1,
        )

    def is_gold(self, record: Record, split: Split) -> bool:
        is_held = record.item.draft or record.held_for or record.lacks_second_judge
        if is_held or (record.target_split or "train") == split:
            return record.state == "gold"
        kind, rules = self.task.type.answer_kind, self.task.settings.gold
        return decide(record.judgements, kind, rules, split).state == "gold"

    def sizes_for(self, records: Sequence[Record]) -> Sizes:
        """The sizes asked for, scaled down to what these items can fill."""
        supply = self.supply(records)
        total = sum(self.asked.values())
        scale = supply if self.in_shares else min(1, supply / total)
        step = len(self.allocation.labels) or 1
        sizes: Sizes = {
            # A very small task still gets one item of each label in each split, if it has enough.
            split: max(int(size * scale + 1e-6) // step, bool(size) and supply >= 3 * step) * step
            for split, size in self.asked.items()
        }
        if not self.asked["train"] and total * scale > supply - 1e-6:  # what rounding left over
            last: Split = "test" if self.asked["test"] else "validation"
            sizes[last] += (supply - sum(sizes.values())) // step * step
        return sizes

    def _rare_label(self, records: Sequence[Record]) -> str | None:
        """The rarest label, if it has under a quarter of an equal share of the items."""
        counts, labels = Counter(self.items[r.id].label for r in records), self.allocation.labels
        rarest = min(labels, key=lambda label: counts[label], default=None)
        is_rare = rarest and 0 < 4 * len(labels) * counts[rarest] < len(records)
        return rarest if is_rare else None

    def _has_surplus(self) -> bool:
        """Whether there are more items than the sizes can ever take, and train may have them."""
        # Items without labels are kept back instead, to replace those that people reject.
        if self.free[0].out_of_domain or not self.task.type.answer_kind.is_annotated:
            return False
        if self.in_shares:
            return sum(self.asked.values()) < 1 - 1e-6
        step = len(self.allocation.labels) or 1
        return all(self.asked[split] - self.allocation.sizes[split] < step for split in HELD_OUT)

    def _allocate(self, records: Iterable[Record], sizes: Sizes, stage: Stage) -> None:
        if all(self.allocation.sizes[split] >= sizes[split] for split in HELD_OUT):
            return
        train_only = self.rules.train_only.items()
        free = [
            r
            for r in records
            if r.id not in self.allocation.splits_by_item and not train_only & r.tags.items()
        ]
        # Reserved items come first, so that people's work goes to the split that it was done for.
        self._keep_lasting(sizes)
        for only_reserved in (True, False) if self.lasting is None else (False,):
            offered = {
                split: [
                    self.items[record.id]
                    for record in free
                    if (not only_reserved or record.target_split == split)
                    and (stage != "final" or self.is_gold(record, split))
                ]
                for split in HELD_OUT
                if self.allocation.sizes[split] < sizes[split]
            }
            allocate(self.allocation, offered, sizes)
        self.stages |= {
            r.id: stage
            for r in free
            if r.id in self.allocation.splits_by_item and r.id not in self.stages
        }

    def _keep_lasting(self, sizes: Sizes) -> None:
        """No label keeps more than its share, or a source with the other label would get none."""
        allocation = self.allocation
        for record in self.lasting or ():
            item, split = self.items[record.id], record.target_split or "train"
            if self.rules.train_only.items() & record.tags.items():
                continue
            size, labelled = sizes.get(split, 0), allocation.by_label[split, item.label]
            is_full = item.label and labelled * len(allocation.labels) >= size
            if allocation.sizes[split] < size and not is_full and allocation.fits(item, split):
                allocation.put(item, split)

    def _fill_train(self) -> None:
        free = [
            r
            for r in self.live
            if r.id not in self.allocation.splits_by_item and self.is_gold(r, "train")
        ]
        items = [self.items[record.id] for record in free]
        if self.rules.balance_train:
            allocate(
                self.allocation,
                {"train": items},
                {"train": self.allocation.sizes["train"] + len(items)},
            )
        else:
            for item in items:
                if self.allocation.fits(item, "train"):
                    self.allocation.put(item, "train")
        self.stages |= {
            item.id: "final" for item in items if item.id in self.allocation.splits_by_item
        }

    def events(self) -> Iterator[Place]:
        for record in self.free:
            stage = self.stages.get(record.id, "earmark")
            split = self.allocation.splits_by_item.get(record.id)
            before = (
                (record.reservation.split, record.reservation.stage) if record.reservation else None
            )
            # A disputed item stays reserved, so that reviewers still see it early.
            stays = split is None and record.state == "disputed"
            if (split, stage) != (before or (None, "earmark")) and not stays:
                yield Place(item=record.id, replaces=record.placings, split=split, stage=stage)

    def supply(self, records: Iterable[Record]) -> int:
        return _supply([self.items[record.id] for record in records], self.allocation.labels)


def _likely_label(record: Record) -> str | None:
    """The label so far. For a disputed item, one of its answers, drawn by lot."""
    if record.state != "disputed":
        return record.verdict.label
    answers = (str(j.answer) for j in record.judgements if j.role not in NO_VOTE)
    return min(answers, key=lambda answer: digest(record.id, answer))


def _supply(items: Sequence[SplitItem], labels: Sequence[str]) -> int:
    """How many items could be placed, by the scarcest label and by the capped groups."""
    by_label: defaultdict[str | None, list[SplitItem]] = defaultdict(list)
    for item in items:
        by_label[item.label].append(item)
    scarcest = min((_within_caps(by_label[label]) for label in labels), default=0)
    return min(_within_caps(by_label[None]) + len(labels) * scarcest, _within_caps(items))


def _within_caps(items: Sequence[SplitItem]) -> int:
    supply = sum(item.weight for item in items)
    capped = [(key, cap) for item in items for key, cap in item.caps.items() if key in item.groups]
    if capped:
        supply = min(supply, sum(dict(capped).values()) * len(items) // len(capped))
    return supply
