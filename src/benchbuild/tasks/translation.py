"""Translation into or out of the language, as in FLORES."""

from benchbuild.core.answer_kinds import TEXT
from benchbuild.core.tasktype import TaskType, Text

TYPE = TaskType(
    name="translation",
    question="Is this a full and faithful translation?",
    fields=(
        Text(
            "source_text",
            "Original",
            ("source", "original", "src", "sentence", "text"),
            group="sentence",
        ),
        Text(
            "target_text",
            "Translation",
            ("target", "translation", "reference", "tgt"),
            group="sentence",
        ),
    ),
    answer_kind=TEXT,
    target="target_text",
    metrics=("chrf", "bleu"),
    builder="benchbuild.tasks.builders.translation:build",
)
