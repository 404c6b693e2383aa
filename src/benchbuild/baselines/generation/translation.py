"""A run on a task whose output is a text, by a translation model, a local LLM or a server."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from typing import Any

from benchbuild.baselines.generation.translator import Telling, encode, tell
from benchbuild.baselines.llm.decoding import Decoding, Start, Written
from benchbuild.baselines.llm.layouts import Prompt
from benchbuild.baselines.llm.local import Local
from benchbuild.baselines.llm.noting import note_dropped, note_written, timed
from benchbuild.baselines.llm.prompts import Exam
from benchbuild.baselines.llm.served import Served
from benchbuild.baselines.llm.templates import ENGLISH, direction_of
from benchbuild.baselines.recording import finish_run, predict_texts
from benchbuild.core.errors import UserError
from benchbuild.core.funnel import Progress
from benchbuild.project.runs import Run
from benchbuild.text.normalise import nfc, squeeze

LINE_END = "\n"
SLACK = 1.5  # how much longer than the longest reference a translation may be


def record(model: Local | Served, exam: Exam) -> Run:
    settings: dict[str, Any] = {"direction": str(direction_of(exam.benchmark))}
    if isinstance(model, Local):
        settings |= {"beams": model.beams, "max_tokens": _most_tokens(model, exam)}
        if _telling(model, exam):
            settings |= {"template": None, "chat": None}
            exam = replace(exam, hash="")
    return model.start_run(exam, settings, ["sacrebleu"])


def sit(model: Local | Served, exam: Exam, fresh: bool, progress: Progress) -> Run:
    run, task = record(model, exam), exam.benchmark.task
    limit = run.settings["max_tokens"]
    if isinstance(model, Local) and (telling := _telling(model, exam)):
        rows = _encoded(model, telling, exam)
        model.note_unknown(run, rows, "texts")
        starts = [Start(row, model.reader.room_after(row, limit)) for row in rows]
        decoding = Decoding(beams=model.beams, first=telling.target)
        texts = model.go_on(task, starts, decoding, fresh, progress, run)
    else:
        # Without a chat template, nothing but the line's end tells that a translation is over.
        plain = isinstance(model, Local) and not model.reader.chat
        decoding = Decoding(limit, (LINE_END,) * plain, run.settings.get("beams", 1))
        texts = model.write(task, exam.prompts, decoding, fresh, progress, run)
        note_dropped(run, [each.dropped for each in texts])
    note_written(run, texts, "translations")
    with timed(run):
        outputs = {p.id: read_translation(t, p) for p, t in zip(exam.prompts, texts, strict=True)}
        predictions = predict_texts(exam.benchmark, run, outputs)
    return finish_run(exam.benchmark, run, predictions)


def prompts(model: Local | Served | None, exam: Exam) -> Iterator[dict[str, Any]]:
    if isinstance(model, Local) and (telling := _telling(model, exam)):
        texts = [telling.prefix + text for text in _sources(exam)]
    elif isinstance(model, Local):
        limit = _most_tokens(model, exam)
        texts = [model.reader.open(prompt, limit).prompt for prompt in exam.prompts]
    else:
        texts = [prompt.text if model else prompt.opening for prompt in exam.prompts]
    for prompt, text in zip(exam.prompts, texts, strict=True):
        yield {"id": prompt.id, "prompt": text, "choices": []}


def read_translation(written: Written, prompt: Prompt) -> str:
    """Chat models announce a translation, repeat its heading, and comment on it afterwards."""
    lines = [] if written.refused else [squeeze(line) for line in nfc(written.text).split("\n")]
    lines = [line for line in lines if line and not line.startswith("```")]
    *shown, heading = prompt.wording.item.split("\n")
    if len(lines) > 1:  # a line that ends in a colon announces, unless the original does so too
        lines = [line for line in lines if line not in shown]
        colon = any(line.endswith(":") for line in shown)
        lines = [line for line in lines if colon or not line.rstrip("*").endswith(":")] or lines
    return next((text for line in lines if (text := line.removeprefix(heading).strip())), "")


def _telling(model: Local, exam: Exam) -> Telling | None:
    """How a translation model is told the direction. None where it is the prompt that tells."""
    if not model.reader.encoder_decoder:
        return None
    telling = tell(model, direction_of(exam.benchmark))
    if not exam.setting.shots and exam.name == ENGLISH:
        return telling
    if not telling.takes_prompts:
        raise UserError(
            f"{model.name}: is a translation model, which takes no prompt or examples. "
            "Leave out --shots and --prompt."
        )
    return None


def _sources(exam: Exam) -> list[str]:
    kind = exam.benchmark.task.type
    source = next(text.name for text in kind.texts if text.name != kind.target)
    return [str(each.fields[source]) for each in exam.records]


def _encoded(model: Local, telling: Telling, exam: Exam) -> list[list[int]]:
    rows = encode(model, telling, _sources(exam))
    for each, row in zip(exam.records, rows, strict=True):
        model.reader.require_room(each.id, len(row))
    return rows


def _most_tokens(model: Local, exam: Exam) -> int:
    """One limit for the whole split, since a tokenizer may need ten times more for one script."""
    if model.max_tokens:
        return model.max_tokens
    records, target = exam.benchmark.splits[exam.setting.split], exam.benchmark.task.type.target
    rows = model.reader.tokens_of_all([str(each.fields[target]) for each in records])
    return ceil(SLACK * max(map(len, rows))) + 10
