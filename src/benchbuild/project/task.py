"""One task's folder, and the type that its settings give it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from benchbuild.core.errors import UserError
from benchbuild.core.items import ADAPTED, CULTURE, FLAGGED, Item
from benchbuild.core.resources import TEMPLATES, type_names
from benchbuild.core.tasktype import USABLE, Mark, TaskType, Text
from benchbuild.project.settings import convert, read_toml
from benchbuild.project.task_settings import FieldSettings, TaskSettings
from benchbuild.sources.io.files import read_text
from benchbuild.tasks import find_type, phrases
from benchbuild.tasks.answers.scale import Scale
from benchbuild.tasks.direction import TAG, Direction, find_direction
from benchbuild.text.language import Language

# What `items` and the export put beside an item's fields.
RESERVED_NAMES = frozenset({"id", "label", "proposed", "split", "state", "tags", "source"})
LABEL_METRICS = ("accuracy", "macro_f1", "mcc")
# A file of its own, since two clones that each add the language must get the same language.toml.
SCRIPT_CONFIRMED = "script-confirmed.txt"


@dataclass(frozen=True)
class Task:
    folder: Path
    language: Language
    settings: TaskSettings
    type: TaskType

    @classmethod
    def open(cls, folder: Path) -> "Task":
        if folder.name == phrases.FOLDER and not (folder / "task.toml").exists():
            settings = TaskSettings(phrases.TYPE.name)
            return cls(folder, read_language(folder.parent), settings, phrases.TYPE)
        settings, kind = read_task_file(folder / "task.toml")
        kind = _as_translation(kind) if settings.translation_of else kind
        return cls(folder, read_language(folder.parent), settings, kind)

    @property
    def name(self) -> str:
        """As commands take it: `bel/wic`."""
        return f"{self.folder.parent.name}/{self.folder.name}"

    @property
    def root(self) -> Path:
        """The project's folder."""
        return self.folder.parents[2]

    @property
    def journal(self) -> Path:
        return self.folder / "journal"

    def require_labels(self, purpose: str) -> None:
        """`purpose` is a way to score the task, or an option."""
        if not self.type.is_labelled:
            raise self.no_labels_error(purpose)

    def no_labels_error(self, purpose: str) -> UserError:
        instead = f"Score a model on it with: benchbuild baseline llm {self.name} --model MODEL"
        if self.type.answer_kind.labels_spans:  # which needs no larger install
            instead = f"Score a model on it with: benchbuild baseline linear {self.name}"
        remedy = "Leave that out." if purpose.startswith("--") else instead
        has = (
            "has spans, and no one label for an item"
            if self.type.answer_kind.marks_spans
            else "has no labels"
        )
        return UserError(f"{self.name} {has}, which {purpose} needs. {remedy}")

    def direction(self, items: Iterable[Item]) -> Direction | None:
        """None unless the task is to translate."""
        if not self.type.answer_kind.is_translation:
            return None
        return find_direction(self.language, self.folder.name, self.settings.build.get(TAG), items)

    def own_texts(self, items: Iterable[Item]) -> tuple[Text, ...]:
        """The fields that are in the task's language. Of a translation, that is one side."""
        if not (direction := self.direction(items)):
            return self.type.texts
        into = direction.target.code == self.language.code
        return tuple(text for text in self.type.texts if (text.name == self.type.target) == into)

    @property
    def guidelines(self) -> str:
        if self.type is phrases.TYPE:
            return read_text(TEMPLATES / "shared" / "translating.md")
        path = self.folder / "guidelines.md"
        return read_text(path) if path.is_file() else ""

    def __repr__(self) -> str:
        return f"<Task {self.name}: {self.type.name} in {self.language.name}>"


def read_language(folder: Path) -> Language:
    path = folder / "language.toml"
    language = convert(read_toml(path), Language, path)
    if (folder / SCRIPT_CONFIRMED).exists():
        return msgspec.structs.replace(language, guessed_script="")
    return language


def read_task_file(path: Path) -> tuple[TaskSettings, TaskType]:
    table = read_toml(path)
    if "fields" in table:
        settings = convert({"type": "custom"} | table, TaskSettings, path)
        return settings, _with_scoring(_own_type(settings, path), settings, path)

    built_in = find_type(str(table.get("type", "")))
    defaults = read_toml(TEMPLATES / built_in.name / "task.toml")
    for key, default in defaults.items():
        given = table.setdefault(key, default)
        if isinstance(default, dict) and isinstance(given, dict):
            table[key] = default | given
    settings = convert(table, TaskSettings, path)
    try:
        task_type = with_labels(built_in, settings.labels)
    except UserError as error:
        raise UserError(f'{path}: {error} Restore the line "labels" or "type".') from error
    task_type = replace(task_type, question=settings.question or built_in.question)
    return settings, _with_scoring(task_type, settings, path)


def _as_translation(task_type: TaskType) -> TaskType:
    """Each draft gives one item, whose label is checked against its original's and no other."""
    asked = {**task_type.annotator_tags, CULTURE: (FLAGGED, ADAPTED)}
    return replace(
        task_type,
        per_label=(),
        twin=None,
        builder=None,
        built_from="",
        label_from=None,
        annotator_tags=asked,
    )


def _with_scoring(task_type: TaskType, settings: TaskSettings, path: Path) -> TaskType:
    """With the settings that only some kinds of answer can follow."""
    kind, faults = task_type.answer_kind, []
    metrics = LABEL_METRICS if task_type.is_labelled else task_type.metrics
    if settings.answer not in ("", kind.name):
        faults.append(f'answer: a {task_type.name} task has "{kind.name}". Add fields of your own')
    if unknown := [name for name in settings.metrics if name not in metrics]:
        faults.append(f'metrics: "{unknown[0]}" is not one of {", ".join(metrics)}')
    if (gap := settings.gold.widest_gap) is not None:
        if isinstance(kind, Scale):
            kind = replace(kind, widest_gap=gap)
        else:
            faults.append("widest_gap is only for answers that are scores")
    if faults:
        raise UserError.listing([f"{path.name}: {fault}" for fault in faults])
    return replace(task_type, answer_kind=kind, metrics=settings.metrics or task_type.metrics)


def with_labels(task_type: TaskType, labels: tuple[str, ...]) -> TaskType:
    """The type with a team's own labels, where nothing in it depends on the usual ones."""
    if task_type.answer_kind.labels_spans or task_type.answer_kind.is_scale:
        return task_type.answer_kind.adapt(replace(task_type, labels=labels))
    if not task_type.is_labelled and labels != task_type.labels:
        raise UserError(f"A {task_type.name} task has no labels to choose.")
    if task_type.is_labelled and len(labels) < 2:
        raise UserError(f"A {task_type.name} task needs two or more labels.")
    fixed = any(text.option for text in task_type.texts) or any(v.labels for v in task_type.views)
    if fixed and labels != task_type.labels:
        raise UserError(f"The labels of {task_type.name} must be {', '.join(task_type.labels)}.")
    twin = task_type.twin
    if twin and not {twin.wrong, twin.right} <= set(labels):
        twin = None
    return replace(task_type, labels=labels, twin=twin)


def _own_type(settings: TaskSettings, path: Path) -> TaskType:
    given = [FieldSettings(each) if isinstance(each, str) else each for each in settings.fields]
    task_type = TaskType(
        name=settings.type,
        question=settings.question or "Which label fits?",
        labels=settings.labels,
        fields=tuple(
            Mark(each.marks, f"{each.name}_start", f"{each.name}_end", each.title or each.name)
            if each.marks
            else Text(each.name, each.title, (), each.option, each.group, each.optional)
            for each in given
        ),
    )
    texts = [text.name for text in task_type.texts]
    options = sorted(text.option for text in task_type.texts if text.option)
    faults = [f'"{name}" cannot name a field' for name in texts if name in RESERVED_NAMES]
    faults += [f'marks = "{m.of}" names no text' for m in task_type.marks if m.of not in texts]
    if not texts or len({each.name for each in given}) < len(given):
        faults.append("fields must include a text, and each must have a name of its own")
    is_labelled = settings.answer in ("", task_type.answer_kind.name)
    if is_labelled and len(settings.labels) < 2:
        faults.append("labels must be two or more different names")
    if options and options != sorted(settings.labels):
        faults.append("there must be one option for each label, or none")
    if faults:
        raise UserError.listing([f"{path.name}: {fault}" for fault in faults])
    try:
        return task_type if is_labelled else _with_answer(task_type, settings)
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from error


def _with_answer(task_type: TaskType, settings: TaskSettings) -> TaskType:
    """A kind of answer brings the defaults of the built-in type that has it."""
    built_in = (
        each for each in map(find_type, type_names()) if each.answer_kind.is_asked_of_people
    )
    models = {each.answer_kind.name: each for each in built_in}
    if not (model := models.get(settings.answer)):
        raise UserError(f'answer: "{settings.answer}" is not one of {", ".join(sorted(models))}')
    return model.answer_kind.adapt(
        replace(
            task_type,
            question=settings.question or model.question,
            labels=model.labels if settings.labels == (USABLE,) else settings.labels,
            answer_kind=model.answer_kind,
            target=model.target and task_type.texts[0].name,
            metrics=model.metrics,
        )
    )
