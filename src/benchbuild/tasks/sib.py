"""Topic classification of FLORES sentences, after SIB-200."""

from benchbuild.core.items import Fields
from benchbuild.core.tasktype import HubConfig, Key, TaskType, Text


def _original_columns(fields: Fields, label: str) -> Fields:
    return {"index_id": fields["index_id"], "category": label, "text": fields["text"]}


TYPE = TaskType(
    name="sib",
    question="What is this about?",
    fields=(Key("index_id", "number"), Text("text", aliases=("sentence",), group="sentence")),
    labels=(
        "science/technology",
        "travel",
        "politics",
        "sports",
        "health",
        "entertainment",
        "geography",
    ),
    builder="benchbuild.tasks.builders.sib:build",
    views=(HubConfig(columns=_original_columns),),
)
