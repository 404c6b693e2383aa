"""Telling the user what a file changes in the items and labels that are already stored."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from benchbuild.core.errors import UserError
from benchbuild.core.events import AnyEvent, Judgement, Role
from benchbuild.core.plurals import counted, first_few
from benchbuild.curate.ingest.earlier_imports import ImportedFile
from benchbuild.curate.ingest.row_matching import RowMatcher
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import Record
from benchbuild.tasks.fields import shared_values

FEWEST_RENUMBERED = 3  # rows; fewer may all have been corrected by hand
MOST_SHOWN = 3  # deleted rows


@dataclass
class ImportNotes:
    ledger: Ledger
    file: ImportedFile
    notes: list[str]  # which it adds to

    def unread(self, labels: Iterable[Judgement]) -> None:
        """Labels outlast their column, since this may be another sheet under the same name."""
        for person, count in sorted(Counter(label.by for label in labels).items()):
            whose, option = (f" by {person}", "--same-file") if person else ("", "--map label=")
            self._add(
                f"gave {counted(count, 'label')}{whose} before, and gives none now. The earlier "
                f"ones still count. To take them out, import it again with {option}"
            )

    def new_batch(self, missing: Collection[Record]) -> None:
        self._add(
            f"most of its earlier rows are missing, so it was taken for a new batch, and those "
            f"{len(missing):,} stay. If it replaces them, import it again with --same-file."
        )

    def deleted(self, removed: Collection[Record], staying: Collection[Record]) -> None:
        if removed:
            self._add(f"took out {self._listed(removed)}.")
        if staying:
            self._add(
                f"withdrew its labels for {self._listed(staying)}. People or other files have "
                "labelled those items, so they stay, as rejected unless another source has them."
            )

    def changes(
        self, before: list[AnyEvent], after: list[AnyEvent], matcher: RowMatcher, retyped: int
    ) -> None:
        changes = self._label_changes(before, after)
        if disputed := changes.pop("disputed", 0):
            self._add(
                f"another file gives {counted(disputed)} another label. Settle that in review. "
                "If this file corrects the other, undo the other's import."
            )
        said = [f"{what} {counted(count, 'label')}" for what, count in sorted(changes.items())]
        items = {row.item.id for row in self.file.rows}
        if moved := len(items & matcher.places.keys() & self.ledger.records.keys()):
            said.append(f"changed the split of {counted(moved)}")
        if kept := len(items & matcher.not_moved):
            said.append(f"left {counted(kept)} in validation or test")
        if retyped:
            said.append(f"corrected the text of {counted(retyped)}")
        if said:
            self._add(f"of items already here, {', '.join(said)}.")

    def _label_changes(self, before: list[AnyEvent], after: list[AnyEvent]) -> Counter[str]:
        records, changes = self.ledger.records, Counter[str]()
        old, new = _answers(before), _answers(after)
        for item, role, person in (key for key in old.keys() | new.keys() if key[0] in records):
            was, now = old[item, role, person], new[item, role, person]
            if was and was != now:
                changes["changed" if now else "cleared"] += 1
            elif not was:
                alike = (j for j in records[item].judgements if (j.role, j.by) == (role, person))
                if (others := {each.answer for each in alike} - {None}) != now:
                    changes["disputed" if others else "added"] += 1
        return changes

    def _listed(self, records: Collection[Record]) -> str:
        kind = self.ledger.task.type
        shown = [f'"{shared_values(kind, r.fields)[0]:.40}"' for r in records]
        rows = counted(len(records), "deleted row")
        return f"{rows}, no longer in the file ({first_few(shown, MOST_SHOWN)})"

    def _add(self, text: str) -> None:
        self.notes.append(f"{self.file.name}: {text}")


def refuse_renumbering(file: ImportedFile, before: list[AnyEvent], after: list[AnyEvent]) -> None:
    """If most rows of one label now have another, `--labels` was most likely left out."""
    new, changes = _answers(after), defaultdict[object, list[object]](list)
    for judge, answers in _answers(before).items():
        if len(answers) == len(new[judge]) == 1:
            changes[answers.pop()] += new[judge]
    for was, now in changes.items():
        label, count = Counter(now).most_common(1)[0]
        if count >= max(FEWEST_RENUMBERED, len(now) / 2) and label != was:
            raise UserError(
                f"{file.name}: {count:,} of the {len(now):,} rows that were {was} would "
                f"now be {label}. Say what the file's labels mean, with --labels VALUE=LABEL. "
                "Nothing was imported."
            )


def _answers(events: Sequence[AnyEvent]) -> defaultdict[tuple[str, Role, str], set[object]]:
    answers: defaultdict[tuple[str, Role, str], set[object]] = defaultdict(set)
    replaced = {id for event in events for id in event.replaces}
    for event in events:
        if type(event) is Judgement and event.id not in replaced:
            answers[event.item, event.role, event.by].add(event.answer)
    return answers
