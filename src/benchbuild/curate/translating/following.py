"""A translated item follows its original: its label, its split, its licence and its rejection.

None of that is stored in the translation. It is applied whenever the journal is read, so that a
later change to the original takes effect at once, and so does undoing that change.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from benchbuild.core.events import ERASED, AnyEvent, Judgement, Role
from benchbuild.core.items import OPTION_ORDER, digest
from benchbuild.core.tasktype import TaskType
from benchbuild.curate.gold import DISPUTED, REJECTED, Verdict
from benchbuild.curate.records import Record, fields_of, hold_back, resolve
from benchbuild.project.task import Task
from benchbuild.tasks.answers.spans import labels_in
from benchbuild.text.normalise import fold

if TYPE_CHECKING:
    from benchbuild.curate.ledger import Ledger


def option_order(kind: TaskType, original: Record) -> str:
    """A translation's group. The original's added options may get other numbers later."""
    texts = filter(None, (original.fields.get(text.name) for text in kind.options))
    return f"{OPTION_ORDER}{original.id}:{'.'.join(map(_option_hash, texts))}"


def _option_hash(text: object) -> str:
    return digest(fold(str(text)))[:8]


class Originals:
    def __init__(self, task: Task, original: "Ledger", *, keeps_all: bool) -> None:
        """With `keeps_all` nothing is rejected for its original, so that answers can be merged."""
        self.ledger, self._keeps_all = original, keeps_all
        self._type = task.type
        # The translator and the original must not outvote the second speaker.
        self._rules = replace(task.settings.gold, rule="unanimous")

    def follow(self, record: Record, history: Sequence[AnyEvent]) -> Record:
        """The record as it is with its original taken into account."""
        if not (translates := record.item.translates):
            return record
        id, text = translates
        original = self.ledger.records.get(id)
        record.original = id
        if original and (vote := self._vote(record, original)):
            record = resolve([*history, vote], self._type.answer_kind, self._rules) or record
            record.original = id
        if original:
            record.split = original.split or record.split
            record.item = replace(record.item, source=original.item.source)
        if record.state == "written":
            return record
        if original and original.label and (id, text) not in self._refused:
            self._judge(record, self.label_for(record, original))
            if text in original.texts:
                return record
            if not record.item.draft:  # the edit may have taken something private out
                # The second speaker does not see the original, so another look must follow theirs.
                blind = ("blind",) if record.lacks_second_judge else ()
                hold_back(record, history, (), {digest(id, original.shown, *blind)})
                return record
        if not self._keeps_all:
            record.verdict = REJECTED
        return record

    def sharing(self, record: Record, name: str) -> list[tuple[str, str]]:
        """The originals that have the text which this field translates, each with its field."""
        original = self.ledger.records.get(record.original)
        fields = original.fields if original else {}
        texts = (text for own, text in fields.items() if self.field_for(record, own) == name)
        return self._by_text[str(text)] if (text := next(texts, "")) else []

    def field_for(self, record: Record, name: str) -> str | None:
        """The translation's field for its original's. None for an option that was added since."""
        if not self._type.options_by or not (original := self.ledger.records.get(record.original)):
            return name
        names, key = [text.name for text in self._type.options], original.fields.get(name)
        if name in names and key:
            for group in (each for each in record.item.groups if each.startswith(OPTION_ORDER)):
                if _option_hash(key) in (order := group.rpartition(":")[2].split(".")):
                    return names[order.index(_option_hash(key))]
        return name if name not in names or original.stored_fields.get(name) else None

    def label_for(self, record: Record, original: Record) -> str:
        """The original's gold label, as the translation numbers its options."""
        if not self._type.options_by:
            return str(original.label)
        labels = {text.name: str(text.option) for text in self._type.options}
        name = next(name for name, label in labels.items() if label == original.label)
        # The last label stands for an option that the translation lacks.
        return labels.get(self.field_for(record, name) or "", self._type.labels[-1])

    @cached_property
    def erased(self) -> set[str]:
        return {id for id, record in self.ledger.records.items() if record.shown == ERASED}

    @cached_property
    def _by_text(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for record in self.ledger:
            for text in self._type.texts:
                found[str(record.fields.get(text.name, ""))].append((record.id, text.name))
        return found

    @cached_property
    def _refused(self) -> set[tuple[str, str]]:
        return {(each.item, digest(fields_of(each))) for each in self.ledger.refused_versions()}

    def _vote(self, record: Record, original: Record) -> Judgement | None:
        """The original's label: a proposal to the translator, and then one of the judges."""
        kind = self._type.answer_kind
        if not original.label or kind.marks_spans or not kind.is_asked_of_people:
            return None
        role: Role = "suggestion" if record.item.draft else "builder"
        label = self.label_for(record, original)
        if record.item.draft:
            label = kind.nearest_label(self._type, label)
        id = digest(record.id, "original", label)
        return Judgement(id=id, item=record.id, role=role, shown=record.shown, answer=label)

    def _judge(self, record: Record, gold: str) -> None:
        """Gold needs someone other than the translator who gave that answer."""
        if record.state not in ("gold", "disputed"):
            return
        kind, label = self._type.answer_kind, record.verdict.label
        others = [str(j.answer) for j in record.human_judgements if j.answer and j.role != "writer"]
        if record.lacks_second_judge:  # not yet a dispute, since its review shows the labels
            record.verdict = Verdict("pending", label)
        elif label:
            is_seconded = any(kind.is_right(answer, label) for answer in others)
            has_survived = record.verdict.made == "settled" or self.agrees(label, gold)
            if not (is_seconded and has_survived):
                record.verdict = DISPUTED

    def agrees(self, answer: str, original: str) -> bool:
        """Whether an answer to a translation is that of its original.

        Offsets differ between languages. So spans are compared by which labels occur, and the
        answer to a question by whether there is one.
        """
        if self._type.answer_kind.marks_spans:
            return labels_in(answer) == labels_in(original)
        return self._type.answer_kind.is_right(answer, original)
