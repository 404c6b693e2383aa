"""Answers that are spans of the type's `target` text.

They are stored as offsets in code points: "0-10:PER|14-19:LOC", "31-38", or "none". An answer holds
no words, so it is only true of the text that was judged.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from benchbuild.core.answer_kinds import AnswerKind
from benchbuild.core.errors import UserError
from benchbuild.core.items import Fields, Item
from benchbuild.core.tasktype import USABLE, TaskType
from benchbuild.text.normalise import squeeze
from benchbuild.text.spans import Span, follow, keeps_offsets, stored_span
from benchbuild.text.tagging import LabelledSpan, token_spans
from benchbuild.text.words import words

NONE = "none"
LEAST_OVERLAP = 0.5  # Dice's coefficient, from which two spans are the same answer to a question
_SPAN = re.compile(r"([0-9]{1,6})-([0-9]{1,6})(?::(.+))?")


def write_spans(spans: Iterable[LabelledSpan]) -> str:
    parts = (f"{start}-{end}{label and ':'}{label}" for start, end, label in sorted(set(spans)))
    return "|".join(parts) or NONE


def read_spans(answer: str | None) -> list[LabelledSpan]:
    if answer in (None, NONE):
        return []
    matches = [_SPAN.fullmatch(part) for part in str(answer).split("|")]
    if not all(matches):
        raise UserError(f'"{answer:.100}" is not a list of spans')
    return [LabelledSpan(int(m[1]), int(m[2]), m[3] or "") for m in matches if m]


def labels_in(answer: str | None) -> set[str]:
    return {span.label for span in read_spans(answer)}


def says_none(reply: str) -> bool:
    """Whether a model's words are the one that its prompt gives for no span."""
    return [word.lower() for word in words(reply)] == [NONE]


def as_stored(text: str, spans: Iterable[LabelledSpan]) -> str:
    """The answer with these spans of `text`, once the text is stripped and put in NFC."""
    moved = []
    for start, end, label in spans:
        marked = text[start:end]
        if not (0 <= start < end <= len(text) and marked.strip()):
            raise UserError(f"{start} to {end} marks no words of the text")
        tight = end - len(marked.lstrip()), start + len(marked.rstrip())
        moved.append(LabelledSpan(*stored_span(text, tight), label))
    return write_spans(moved)


def untouched(answer: str, old: str, new: str) -> str | None:
    """The answer in an edited text, if it has spans and the words of each are as they were."""
    moved = []
    for start, end, label in read_spans(answer):
        span = follow((start, end), old, new)
        if span is None or new[slice(*span)] != old[start:end]:
            return None
        moved.append(LabelledSpan(*span, label))
    return write_spans(moved) if moved else None


def tokens_of(item: Item, name: str, text: str) -> list[Span]:
    """The tokens of the item's present `text`: its source's, unless an edit has moved them."""
    if not (item.token_lengths and keeps_offsets(str(item.fields[name]), text)):
        return token_spans(text)
    tokens, end = [], 0
    for length in item.token_lengths:
        start = end
        while text[start : start + 1].isspace():
            start += 1
        tokens.append((start, end := start + length))
    return tokens if end == len(text) else token_spans(text)


@dataclass(frozen=True, eq=False)
class _Spans(AnswerKind):
    def adapt(self, task_type: TaskType) -> TaskType:
        """The spans are marked in the first text."""
        if any("|" in label for label in task_type.labels):
            raise UserError("The label of a span cannot have a | in it.")
        if self.labels_spans == (task_type.labels == (USABLE,)):
            raise UserError(
                f'The answer "{self.name}" takes {"" if self.labels_spans else "no "}labels.'
            )
        return replace(task_type, target=task_type.texts[0].name)

    def nearest_label(self, task_type: TaskType, answer: str) -> str:
        """All items are alike, so a sample of them is drawn at random, and scores as the whole."""
        return task_type.labels[0]

    def fault(self, task_type: TaskType, answer: str, fields: Fields | None) -> str | None:
        try:
            spans = read_spans(answer)
        except UserError as error:
            return str(error)
        if write_spans(spans) != answer:
            return f'the spans "{answer:.100}" are not in order'
        text = str(fields.get(task_type.target, "")) if fields else None
        for start, end, label in spans:
            if label not in (task_type.labels if self.labels_spans else ("",)):
                return f'label "{label:.100}" is not one of {", ".join(task_type.labels)}'
            if start >= end or (
                text is not None and not (end <= len(text) and text[start:end].strip())
            ):
                return f"{start} to {end} marks no words of the text"
        for first, second in pairwise(spans if self.labels_spans else ()):
            if first.end > second.start:
                both = (f'"{text[a:b]}"' if text else f"{a} to {b}" for a, b, _ in (first, second))
                return f"the spans {' and '.join(both)} overlap, and a word can be in only one"
        return None

    def describe(self, task_type: TaskType, answer: str, fields: Fields) -> str:
        text = str(fields.get(task_type.target, ""))
        return (
            " | ".join(
                f"{label}{label and ': '}{squeeze(text[start:end])}"
                for start, end, label in read_spans(answer)
            )
            or NONE
        )


@dataclass(frozen=True, eq=False)
class _Extract(_Spans):
    """A judge marks one span. Gold has the span of each judge who agrees, as SQuAD's test has."""

    def combine(self, answers: Sequence[str], unanimous: bool) -> str | None:
        if unanimous:
            is_agreed = all(self.is_right(*pair) for pair in combinations(set(answers), 2))
            agreeing = list(answers) if is_agreed else []
        else:
            groups = ([a for a in answers if self.is_right(a, centre)] for centre in answers)
            agreeing = max(groups, key=len)
        if 2 * len(agreeing) <= len(answers):
            return None
        return write_spans(span for answer in agreeing for span in read_spans(answer))

    def is_right(self, answer: str, gold: str) -> bool:
        return answer == gold or any(
            2 * (min(a.end, b.end) - max(a.start, b.start))
            >= LEAST_OVERLAP * (a.end - a.start + b.end - b.start)
            for a in read_spans(answer)
            for b in read_spans(gold)
        )


ENTITIES = _Spans(
    "entities",
    "spans",
    is_annotated=True,
    is_generated=True,
    marks_spans=True,
    labels_spans=True,
    missing_counts_as="listing no entity",
)
EXTRACT = _Extract("extract", "answers", is_annotated=True, is_generated=True, marks_spans=True)
