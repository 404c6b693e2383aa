"""Tasks for Inspect, in which a model writes its answers, as it does behind an API."""

from benchbuild.baselines.llm.eval_set import EvalSet
from benchbuild.baselines.llm.layouts import Prompt
from benchbuild.core.resources import TEMPLATES
from benchbuild.core.tasktype import TaskType
from benchbuild.curate.records import Record
from benchbuild.kinds import entities, extract
from benchbuild.kinds.base import Row
from benchbuild.release.harnesses import Harness, HarnessTask
from benchbuild.release.options import Options
from benchbuild.release.parquet import is_withheld
from benchbuild.release.standalone import standalone
from benchbuild.scoring.classification_metrics import METRICS
from benchbuild.scoring.translation_metrics import bleu_tokenizer
from benchbuild.tasks.answers.spans import NONE, read_spans
from benchbuild.text.tagging import cut_at

LOADER = "benchbuild_inspect"
_KINDS = ("label", "score", "text", "extract", "entities")  # those that the loader reads
_CONFIG = """\
from {loader} import load_task
from inspect_ai import task


@task(name={name!r})
def benchmark():
    return load_task(__file__, {version!r}, {kind!r}, {metrics!r}, {settings!r})
"""


class Inspect(Harness):
    suffix = ".py"
    without_answers = (
        f"Without answers, Inspect gives no score. Run: python {LOADER}.py LOG answers.jsonl, "
        "and give that file to: benchbuild score"
    )

    def cannot_score(self, task_type: TaskType) -> str | None:
        if task_type.answer_kind.name in _KINDS:
            return None
        if task_type.answer_kind.has_prompt:
            return "the export cannot read its kind of answer"
        return (
            "it needs the likelihood of whole texts, which Inspect's chat models do not give. "
            "Use --format lm-eval"
        )

    def rows(self, exam: EvalSet, options: Options) -> tuple[list[Row], Row]:
        task = exam.benchmark.task
        rows: list[Row] = []
        for record, prompt in zip(exam.records, exam.prompts, strict=True):
            target, metadata = "", _to_read(task.type, record, prompt)
            if not is_withheld(record, options):
                target, metadata["gold"] = _gold(task.type, record, prompt)
                if task.type.answer_kind.labels_spans:  # a name may end inside a word
                    metadata["tokens"] = cut_at(metadata["tokens"], metadata["gold"])
            rows.append({"input": prompt.messages, "target": target, "metadata": metadata})
        scoring: Row = {"kind": task.type.answer_kind.name, "metrics": [], "settings": {}}
        if all(row["target"] for row in rows):
            names = dict.fromkeys([*task.type.metrics, *(METRICS if task.type.is_labelled else ())])
            scoring["metrics"] = [name for name in names if name != "unseen_f1"] or ["f1"]
            scoring["settings"] = {"labels": len(task.type.labels), "language": task.language.code}
            if task.type.answer_kind.is_translation:
                scoring["settings"]["tokenize"] = bleu_tokenizer("".join(r["target"] for r in rows))
        return rows, scoring

    def config(self, task: HarnessTask) -> str:
        version = task.prompt_hash[:8]
        return _CONFIG.format(loader=LOADER, name=task.name, version=version, **task.scoring)

    def loader(self) -> tuple[str, str]:
        source = (TEMPLATES / "shared" / f"{LOADER}.py.txt").read_text("utf-8")
        return f"{LOADER}.py", standalone(source)


def _to_read(task_type: TaskType, record: Record, prompt: Prompt) -> Row:
    """What the loader needs to read a reply. It tells nothing of the right answer."""
    kind = task_type.answer_kind
    if kind.labels_spans:
        handler = entities.KindHandler(task_type)
        text, tokens = handler.text_of(record), handler.tokens(record)
        return {"text": text, "tokens": tokens, "labels": task_type.labels}
    known: Row = {"item": prompt.wording.item}
    if kind.is_chosen_by_model:
        known["words"] = prompt.wording.words
    if kind.is_scale:
        known["labels"] = task_type.labels
    return known


def _gold(task_type: TaskType, record: Record, prompt: Prompt) -> tuple[str, object]:
    """The right answer as Inspect shows it, and as the loader scores it."""
    kind, label = task_type.answer_kind, str(record.label)
    if kind.is_classification:
        number = task_type.labels.index(label)
        return prompt.wording.words[number], number
    if kind.is_scale:
        return label, float(label)
    if kind.labels_spans:
        return kind.describe(task_type, label, record.fields), read_spans(label)
    if kind.marks_spans:
        answers = extract.words_of(str(record.fields[task_type.target]), label)
        return next(iter(answers), NONE), answers
    return prompt.wording.words[0], str(record.fields[task_type.target])
