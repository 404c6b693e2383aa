"""What became of a task's items in translation, for the card."""

from collections.abc import Sequence
from typing import NamedTuple

from benchbuild.core.answer_kinds import AnswerKind
from benchbuild.core.events import Judgement
from benchbuild.core.items import ADAPTED, CULTURE, FLAGGED
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import Record, first_judgements


class TranslationCounts(NamedTuple):
    language: str  # of the original
    answered: int  # blind, by a second speaker
    differing: int  # from the original's answer
    settled: int  # of those, the ones that are released
    flagged: int
    adapted: int
    dropped: int  # drafts that a person rejected


def count_translations(ledger: Ledger, released: Sequence[Record]) -> TranslationCounts | None:
    """None unless the task is a translation. A blind answer counts even if it was changed later."""
    if not (originals := ledger.originals):
        return None
    answered, differing = 0, set[str]()
    for record in ledger:
        original = originals.ledger.records.get(record.original)
        first = first_judgements(ledger.histories[record.id])
        answers = [str(j.answer) for j in first if j.role == "blind" and j.answer and not j.run]
        if answers and original and original.label:
            answered += 1
            label = originals.label_for(record, original)
            is_same = all(originals.agrees(answer, label) for answer in answers)
            if not is_same or _marks_other_words(ledger.task.type.answer_kind, first):
                differing.add(record.id)
    tags = [record.tags.get(CULTURE) for record in released]
    return TranslationCounts(
        originals.ledger.task.language.name,
        answered,
        len(differing),
        sum(record.id in differing for record in released),
        tags.count(FLAGGED),
        tags.count(ADAPTED),
        sum(r.item.draft and any(j.rejected is not None for j in r.judgements) for r in ledger),
    )


def _marks_other_words(kind: AnswerKind, judgements: Sequence[Judgement]) -> bool:
    """Only the translator's marks say where the original's spans are in the translation."""
    marked = {j.shown: str(j.answer) for j in judgements if j.role == "writer" and j.answer}
    blind = (j for j in judgements if j.role == "blind" and j.answer and j.shown in marked)
    return kind.marks_spans and not all(
        kind.is_right(str(j.answer), marked[j.shown]) for j in blind
    )
