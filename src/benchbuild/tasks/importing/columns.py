"""Which column holds which field."""

import re
from collections.abc import Mapping, Sequence

from benchbuild.core.errors import UserError
from benchbuild.core.items import Split
from benchbuild.core.tasktype import TaskType
from benchbuild.sources.tables.paths import with_paths
from benchbuild.sources.tables.table import Table, column_key

LABEL_NAMES = (
    "label", "gold_label", "labels", "acceptable", "correct_answer_num", "sentiment", "polarity",
    "category", "topic", "class", "answer", "answer_key", "entailment_label",
)  # fmt: skip
SPAN_COLUMNS = {
    "tokens": ("tokens", "words"),
    "label": (
        "spans", "entities", "ner_tags", "tags", "ner", "answers",
        "answer", "answer_text", "labels", "label",
    ),
}  # fmt: skip
_SCORE_NAMES = ("score", "similarity_score", "similarity", "relatedness_score", "label", "rating")
ID_NAMES = ("id", "idx")
_CHOICES = (
    "choices", "options", "candidates", "answers", "candidate_answers", "endings", "choices.text",
    "question.choices", "senses",
)  # fmt: skip
# Other columns are left out, as they may have names or comments that must not be published.
_TAGS = (
    "domain", "genre", "pos", "orthography", "phenomenon", "value_type", "distribution",
    "error_type", "detailed_source",
)  # fmt: skip
# Where SuperLim's WiC and Winograd sets, and ARC's questions, keep each field.
_NESTED = {
    "sentence1": "first.context",
    "start1": "first.word.location.start",
    "end1": "first.word.location.stop",
    "sentence2": "second.context",
    "start2": "second.word.location.start",
    "end2": "second.word.location.stop",
    "span1_start": "candidate_antecedent.location.start",
    "span1_end": "candidate_antecedent.location.stop",
    "span2_start": "pronoun.location.start",
    "span2_end": "pronoun.location.stop",
    "question": "question.stem",
}
_SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
    "testa": "validation",  # as CoNLL's shared tasks name them
    "testb": "test",
}


def usual_names(task_type: TaskType) -> dict[str, tuple[str, ...]]:
    """Each role that a column can have, and what such a column is usually called."""
    names: dict[str, tuple[str, ...]] = {name: (name,) for name in task_type.columns}
    names |= {mark.word_index: (mark.word_index,) for mark in task_type.marks if mark.word_index}
    names |= {text.name: (text.name, *text.aliases) for text in task_type.texts}
    names |= {role: (*names[role], path) for role, path in _NESTED.items() if role in names}
    if task_type.options and task_type.is_labelled:
        names.setdefault("choices", _CHOICES)
    if task_type.is_labelled:
        names |= {"label": LABEL_NAMES, "annotator": ()}
    if task_type.answer_kind.is_scale:
        names |= {"label": _SCORE_NAMES, "annotator": ()}
    if task_type.answer_kind.marks_spans:
        names |= {**SPAN_COLUMNS, "tag.title": ("title",)}
    if task_type.options_by:  # the column is called as the options are, without their number
        names["label"] += (task_type.options[0].name.rstrip("0123456789"),)
    names |= {"id": ID_NAMES, "split": ("split", "semeval_set")}
    return names | {f"tag.{t}": (t,) for t in _TAGS}


def check_mapping(task_type: TaskType, mapping: Mapping[str, str]) -> None:
    roles = [role for role in usual_names(task_type) if not role.startswith("tag.")]
    for role, column in mapping.items():
        takes_labels_back = role == "label" and not column
        if not (role in roles or takes_labels_back or re.fullmatch(r"tag\.\w+", role)):
            raise UserError(f'--map: "{role}" is not one of {", ".join(roles)}, or tag.NAME')


def with_nested_columns(table: Table, task_type: TaskType, names: Sequence[str]) -> Table:
    """The table with a column for each path among these names and the usual ones."""
    first = table.rows[0].record
    usual = [
        name
        for role_names in usual_names(task_type).values()
        for name in role_names
        if "." in name and isinstance(first.get(name.partition(".")[0]), dict)
    ]
    return with_paths(table, [*filter(None, names), *usual])


def columns_called(table: Table, names: Sequence[str]) -> list[str]:
    """The columns with these names, in the names' order, but nested ones last."""
    found = [key for key in dict.fromkeys(map(column_key, names)) if key in table.columns]
    return sorted(found, key=lambda key: column_key(table.heading(key)) != key)


def options_from_0(table: Table, task_type: TaskType) -> dict[str, tuple[str, ...]]:
    """The name of each option's column, if those start at 0, as with `choice0`."""
    for first in task_type.options[:1]:
        stems = (name[:-1] for name in (first.name, *first.aliases) if name.endswith("1"))
        for stem in stems:
            if len(columns_called(table, [f"{stem}0", f"{stem}1"])) == 2:
                return {text.name: (f"{stem}{n}",) for n, text in enumerate(task_type.options)}
    return {}


def find_columns(
    table: Table, task_type: TaskType, mapping: Mapping[str, str], annotators: Sequence[str]
) -> dict[str, str]:
    """The column for each role that the table fills. An empty mapping leaves a role unfilled."""
    columns = {role: column_key(name) for role, name in mapping.items() if name}
    asked = [*filter(None, mapping.values()), *annotators]
    faults = [f'has no column "{name}"' for name in asked if column_key(name) not in table.columns]
    taken = set(map(column_key, asked))
    for role, names in (usual_names(task_type) | options_from_0(table, task_type)).items():
        found = [key for key in columns_called(table, names) if key not in taken]
        if role == "choices":
            found = [key for key in found if _starts_with_list(table, key)]
        if found and role not in mapping:
            columns[role] = found[0]
            taken.add(found[0])

    texts = [text for text in task_type.texts if not (text.option and "choices" in columns)]
    needed = [text.name for text in texts if not text.optional]
    if not table.has_header and not columns and len(table.columns) == len(needed):
        return dict(zip(needed, table.columns, strict=True))  # plain lines
    faults += [f"has no column for {name}" for name in needed if name not in columns]
    faults += [
        f"{columns[n]} holds lists, and not text" for n in needed if columns.get(n) in table.lists
    ]
    if faults:
        raise UserError(f"{table.name}: {'; '.join(faults)}. {_advice(table, columns)}")
    return columns


def _starts_with_list(table: Table, column: str) -> bool:
    return table.rows[0].cells.get(column, "").startswith("[")


def _advice(table: Table, columns: Mapping[str, str]) -> str:
    names = [path for column in table.columns for path in table.headings.get(column, [column])]
    seen = f"Its columns are {', '.join(names[:40])}"
    if not table.has_header:
        first = ", ".join(cell[:20] for cell in table.rows[0].cells.values())
        seen += f", as no header was recognised (it starts: {first})"
    advice = f"{seen}. Name them with --map FIELD=COLUMN."
    if any(isinstance(value, dict | list) for value in table.rows[0].record.values()):
        advice += " For a nested value, give its path, such as first.word.text or answers.0."
    if "id" in columns and len(table.columns) <= 2:
        advice += " If it holds only labels, import the file of texts with --label-file THIS_FILE."
    return advice


def split_named(name: str) -> Split | None:
    return _SPLIT_NAMES.get(name.strip().casefold())
