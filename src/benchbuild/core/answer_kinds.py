"""The kinds of answer that a task can ask for, and the facts that every layer may need.

How a kind is scored, compared, checked and exported is in its module in `benchbuild.kinds`.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from benchbuild.core.items import Fields

if TYPE_CHECKING:
    from benchbuild.core.tasktype import TaskType


@dataclass(frozen=True)
class AnswerKind:
    """The methods are those for labels. A kind whose answers are no labels overrides them.

    An answer is stored as a string, with one spelling for each answer, such as "3.5".
    """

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
    is_scale: bool = False  # the answer is a number, and the type's labels are points of its scale
    # The first option is always the right one, so people are shown the options in a random order.
    is_forced_choice: bool = False
    marks_spans: bool = False  # the answer is offsets in the type's `target` text
    labels_spans: bool = False  # there are any number of spans, each with one of the type's labels
    has_prompt: bool = True
    takes_examples: bool = True  # the prompt is a template for an item, so few-shot prompts work
    missing_counts_as: str = "wrong"  # how a missing answer is scored, as messages say it

    def __hash__(self) -> int:
        return hash(self.name)  # quicker than hashing every field, for each item's verdict

    @property
    def is_open(self) -> bool:
        """Whether people give answers that are not among the type's labels."""
        return self.is_annotated and not self.is_classification

    @property
    def is_asked_of_people(self) -> bool:
        """Whether people can do the task as models do. A report averages such tasks, in percent."""
        return self.is_annotated or self.is_forced_choice

    @property
    def is_chosen_by_model(self) -> bool:
        """Whether an LLM answers a prompt with one of the type's labels."""
        return self.is_classification or self.is_scale

    def adapt(self, task_type: "TaskType") -> "TaskType":
        """A team's own fields or labels, set up for this kind. Raises if they do not suit it."""
        return task_type

    def nearest_label(self, task_type: "TaskType", answer: str) -> str:
        """The label that stands for a gold answer in an example."""
        return answer

    def fault(self, task_type: "TaskType", answer: str, fields: Fields | None) -> str | None:
        """Why this answer cannot be stored. `fields` are those that were judged, if known."""
        if answer in task_type.labels or task_type.options_by:
            return None
        return f'label "{answer:.100}" is not one of {", ".join(task_type.labels)}'

    def combine(self, answers: Sequence[str], unanimous: bool) -> str | None:
        """The gold answer, from one answer for each judge. None if they disagree."""
        answer, count = Counter(answers).most_common(1)[0]
        is_enough = count == len(answers) if unanimous else 2 * count > len(answers)
        return answer if is_enough else None

    def is_right(self, answer: str, gold: str) -> bool:
        """Whether a person's answer to a gold item counts as correct."""
        return self.combine([answer, gold], unanimous=True) is not None

    def describe(self, task_type: "TaskType", answer: str, fields: Fields) -> str:
        """The answer as people read it."""
        return answer


LABEL = AnswerKind("label", "labels", is_annotated=True, is_classification=True)
TEXT = AnswerKind("text", "references", hides_target=True, is_translation=True, is_generated=True)
LIKELIHOOD = AnswerKind("likelihood", has_prompt=False, takes_examples=False)
REPLY = AnswerKind("reply", is_rated=True, is_generated=True, takes_examples=False)
