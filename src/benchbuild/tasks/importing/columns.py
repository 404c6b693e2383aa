"""Which column holds which field, and which split a table is."""

import re
from collections.abc import Mapping, Sequence

from benchbuild.core.errors import UserError
from benchbuild.core.items import Split
from benchbuild.core.tasktype import TaskType
from benchbuild.sources.tables.reading import Table, column_key

_LABEL = (
    "label", "gold_label", "labels", "acceptable", "correct_answer_num", "sentiment", "polarity",
    "category", "topic", "class", "answer",
)  # fmt: skip
# Other columns are left out, as they may have names or comments that must not be published.
_TAGS = (
    "domain", "genre", "pos", "orthography", "phenomenon", "value_type", "distribution",
    "error_type", "detailed_source",
)  # fmt: skip
_SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def usual_names(task_type: TaskType) -> dict[str, tuple[str, ...]]:
    """What a column can be mapped to, and what it is usually called."""
    names = {name: (name,) for name in task_type.columns}
    names |= {mark.word_index: (mark.word_index,) for mark in task_type.marks if mark.word_index}
    aliases = {text.name: (text.name, *text.aliases) for text in task_type.texts}
    tags = {f"tag.{tag}": (tag,) for tag in _TAGS}
    label = {"label": _LABEL} if task_type.is_labelled else {}
    return {**names, **aliases, **label, "id": ("id", "idx"), "split": ("split",), **tags}


def check_mapping(task_type: TaskType, mapping: Mapping[str, str]) -> None:
    roles = [role for role in usual_names(task_type) if not role.startswith("tag.")]
    for role in mapping:
        if role not in roles and not re.fullmatch(r"tag\.\w+", role):
            raise UserError(f'--map: "{role}" is not one of {", ".join(roles)}, or tag.NAME')


def find_columns(
    table: Table, task_type: TaskType, mapping: Mapping[str, str], annotators: Sequence[str]
) -> dict[str, str]:
    """The column for each role that the table fills. An empty mapping leaves a role unfilled."""
    columns = {role: column_key(name) for role, name in mapping.items() if name}
    asked = [*filter(None, mapping.values()), *annotators]
    faults = [f'has no column "{name}"' for name in asked if column_key(name) not in table.columns]
    taken = set(map(column_key, asked))
    for role, names in usual_names(task_type).items():
        found = [key for key in map(column_key, names) if key in table.columns and key not in taken]
        if found and role not in mapping:
            columns[role] = found[0]
            taken.add(found[0])

    needed = [text.name for text in task_type.texts if not text.optional]
    if not table.has_header and not columns and len(table.columns) == len(needed):
        return dict(zip(needed, table.columns, strict=True))  # plain lines
    faults += [f"has no column for {name}" for name in needed if name not in columns]
    faults += [
        f"{columns[n]} holds lists, and not text" for n in needed if columns.get(n) in table.lists
    ]
    if faults:
        first = ", ".join(cell[:20] for cell in table.rows[0].cells.values()) if table.rows else ""
        seen = f"Its columns are {', '.join(table.columns)}"
        seen += "" if table.has_header else f", as no header was recognised (it starts: {first})"
        raise UserError(
            f"{table.name}: {'; '.join(faults)}. {seen}. Name them with --map FIELD=COLUMN."
        )
    return columns


def split_named(name: str) -> Split | None:
    return _SPLIT_NAMES.get(name.strip().casefold())


def split_in(name: str) -> Split | None:
    """The split that a file's or a sheet's name holds as a word, if it holds just one."""
    found = {split for word in re.findall(r"[^\W\d_]+", name) if (split := split_named(word))}
    return found.pop() if len(found) == 1 else None
