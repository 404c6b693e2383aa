"""Language modelling: how likely a model finds text that speakers wrote."""

from benchbuild.core.answer_kinds import LIKELIHOOD
from benchbuild.core.tasktype import TaskType, Text

TYPE = TaskType(
    name="perplexity",
    question="Is this good running text in the language?",
    fields=(Text("text", aliases=("sentence", "passage", "content"), group="passage"),),
    answer_kind=LIKELIHOOD,
    target="text",
    metrics=("bits_per_byte", "byte_perplexity"),
    builder="benchbuild.tasks.builders.perplexity:build",
)
