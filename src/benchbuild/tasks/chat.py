"""Prompts of one or two turns, to which models reply for people to rate, after MT-bench-SMUGRI."""

from benchbuild.core.answer_kinds import REPLY
from benchbuild.core.tasktype import TaskType, Text

TYPE = TaskType(
    name="chat",
    question="Is this something that a speaker might ask?",
    fields=(
        Text("turn1", "First turn", ("prompt", "question", "instruction", "text"), group="prompt"),
        Text("turn2", "Second turn", ("follow_up",), optional=True),
    ),
    answer_kind=REPLY,
    metrics=(),
    builder="benchbuild.tasks.builders.chat:build",
)
