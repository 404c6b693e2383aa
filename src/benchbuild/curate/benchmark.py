"""The finished part of a task: its gold items, by split. Baselines and the export read this."""

from dataclasses import dataclass
from functools import cached_property

from benchbuild.core.errors import UserError
from benchbuild.core.items import SPLITS, Split, digest
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import Record
from benchbuild.project.task import Task


@dataclass(frozen=True)
class Benchmark:
    ledger: Ledger

    @property
    def task(self) -> Task:
        return self.ledger.task

    @cached_property
    def splits(self) -> dict[Split, list[Record]]:
        """In order of id, which is a random order, and the same in every clone."""
        usable = (r for r in self.ledger if r.label is not None and not r.is_surplus)
        gold = sorted(usable, key=lambda r: r.id)
        return {split: [record for record in gold if record.split == split] for split in SPLITS}

    @cached_property
    def hash(self) -> str:
        """Changes with anything that could change a score."""
        rows = {
            split: [
                (r.id, r.text_hash, r.label, r.out_of_domain, *r.item.token_lengths)
                for r in records
            ]
            for split, records in self.splits.items()
        }
        return digest(self.task.type.labels, rows)

    @property
    def test_size(self) -> int:
        """Without the out-of-domain items, unless there are no others."""
        test = self.splits["test"]
        return sum(not record.out_of_domain for record in test) or len(test)

    def label_ids(self, records: list[Record]) -> list[int]:
        kind = self.task.type
        ids = {name: n for n, name in enumerate(kind.labels)}
        return [ids[kind.answer_kind.nearest_label(kind, str(each.label))] for each in records]

    def require(self, split: Split) -> list[Record]:
        """A split's items, or an error that says why it has none."""
        if records := self.splits[split]:
            return records
        name = self.task.name
        if waiting := sum(record.split == split for record in self.ledger):
            gold = "has a gold label" if self.task.type.answer_kind.is_annotated else "is gold yet"
            raise UserError(
                f"{name}: none of the {waiting:,} items in {split} {gold}, so there is nothing "
                f"to score or learn from. Judge them: benchbuild label {name} --as NAME"
            )
        if not self.task.settings.split.sizes.get(split):
            raise UserError(
                f"{name}: has no {split}, as sizes in its task.toml gives that none. Give it a "
                f"size before you split, or take a baseline that needs no {split}."
            )
        raise UserError(f"{name}: {split} is empty. See what it needs: benchbuild status {name}")
