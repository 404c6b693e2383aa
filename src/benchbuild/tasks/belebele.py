"""Multiple-choice reading comprehension on FLORES passages, after Belebele."""

from benchbuild.core.tasktype import HubConfig, Key, TaskType, Text

TYPE = TaskType(
    name="belebele",
    question="Which answer is right?",
    fields=(
        Key("link", group="link"),
        Key("question_number", "number"),
        Text("flores_passage", "Passage", ("passage",), group="passage"),
        Text("question"),
        *(Text(f"mc_answer{number}", f"Answer {number}", option=number) for number in "1234"),
    ),
    labels=("1", "2", "3", "4"),
    label_aliases={"a": "1", "b": "2", "c": "3", "d": "4"},
    builder="benchbuild.tasks.builders.belebele:build",
    views=(HubConfig(columns=lambda fields, label: {**fields, "correct_answer_num": label}),),
)
