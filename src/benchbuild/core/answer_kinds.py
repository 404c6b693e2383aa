"""The kinds of answer that a task can ask for, and the facts that every layer may need.

How a kind is scored, compared, checked and exported is in its module in `benchbuild.kinds`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class AnswerKind:
    name: str  # of its module in `benchbuild.kinds`
    # The test answers as messages call them. None if there are none for a release to withhold.
    answers: str | None = None
    # People give each item its answer. Otherwise they only confirm that the item is `usable`.
    is_annotated: bool = False
    is_classification: bool = False  # the answer is one of the type's labels
    hides_target: bool = False  # the type's `target` field is the answer
    is_translation: bool = False  # the items are in two languages
    is_rated: bool = False  # people rate the model's output, and no metric scores it
    is_generated: bool = False  # the model writes text
    has_prompt: bool = True
    takes_examples: bool = True  # the prompt is a template for an item, so few-shot prompts work


LABEL = AnswerKind("label", "labels", is_annotated=True, is_classification=True)
TEXT = AnswerKind("text", "references", hides_target=True, is_translation=True, is_generated=True)
LIKELIHOOD = AnswerKind("likelihood", has_prompt=False, takes_examples=False)
REPLY = AnswerKind("reply", is_rated=True, is_generated=True, takes_examples=False)
