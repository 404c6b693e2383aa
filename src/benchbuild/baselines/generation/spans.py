"""A run in which an LLM lists a text's entities, or quotes the answer to a question."""

import re
from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

from benchbuild.baselines.generation.translation import read_translation
from benchbuild.baselines.llm.api_model import Served
from benchbuild.baselines.llm.decoding import Completion, Decoding
from benchbuild.baselines.llm.eval_set import EvalSet
from benchbuild.baselines.llm.hf_model import Local
from benchbuild.baselines.llm.run_notes import note_dropped, note_written, timed
from benchbuild.core.progress import Progress
from benchbuild.kinds import entities, extract
from benchbuild.kinds.text import LINE_END
from benchbuild.project.runs import Prediction, Run
from benchbuild.scoring.runs import finish_run, note_unanswered
from benchbuild.tasks.answers.spans import read_spans, says_none, write_spans
from benchbuild.text.normalise import nfc
from benchbuild.text.spans import Span
from benchbuild.text.tagging import LabelledSpan, cut_at, find_phrase

SLACK = 1.5  # how much longer than the longest gold answer a reply may be
_AROUND_NAME = " \t*`\"'“”«»[]{},;"
_BULLET = re.compile(r"\n\s*[-*•] ")
_NO_ENTITIES = re.compile(r"\bnone\b|\bno (named )?entit|\[\s*]|\{\s*}", re.IGNORECASE)


def record(model: Local | Served, eval_set: EvalSet) -> Run:
    own = {"max_tokens": _max_tokens(model, eval_set)} if isinstance(model, Local) else {}
    return model.start_run(eval_set, own, [])


def evaluate(model: Local | Served, eval_set: EvalSet, fresh: bool, progress: Progress) -> Run:
    run, task = record(model, eval_set), eval_set.benchmark.task
    # Without a chat template, only the end of the line shows that an answer is finished.
    plain = isinstance(model, Local) and not model.reader.in_turns(eval_set.prompts[0])
    decoding = Decoding(run.settings["max_tokens"], (LINE_END,) if plain else ())
    replies = model.write(task, eval_set.prompts, decoding, fresh, progress, run)
    note_dropped(run, [reply.dropped for reply in replies])
    note_written(run, replies, "answers")
    with timed(run):
        if task.type.answer_kind.labels_spans:
            predictions = _entities(eval_set, replies, run)
            unread = [
                r.refused or not (lists_entities(r.text, task.type.labels) or (plain and r.empty))
                for r in replies
            ]
            note_unanswered(run, unread)
            if any(unread):
                run.notes.append(
                    f"{sum(unread):,} of {len(unread):,} answers were unreadable, and count as "
                    f"{task.type.answer_kind.missing_counts_as}."
                )
        else:
            predictions = _quotations(eval_set, replies, run, plain)
    return finish_run(eval_set.benchmark, run, predictions)


def prompts(model: Local | Served | None, eval_set: EvalSet) -> Iterator[dict[str, Any]]:
    limit = _max_tokens(model, eval_set) if isinstance(model, Local) else 0
    for prompt in eval_set.prompts:
        text = prompt.text if model else prompt.opening
        text = model.reader.open(prompt, limit).prompt if isinstance(model, Local) else text
        yield {"id": prompt.id, "prompt": text, "choices": []}


def _quotations(
    eval_set: EvalSet, replies: Sequence[Completion], run: Run, plain: bool
) -> list[Prediction]:
    """A missing reply is wrong even where the passage has no answer.

    Only a model that continues plain text may say "no answer" with an empty line, as in lm-eval.
    """
    handler, benchmark = extract.KindHandler(eval_set.benchmark.task.type), eval_set.benchmark
    answers: dict[str, str | None] = dict.fromkeys(prompt.id for prompt in eval_set.prompts)
    for prompt, reply in zip(eval_set.prompts, replies, strict=True):
        if (line := read_translation(reply, prompt)) or (plain and reply.empty):
            answers[prompt.id] = "" if says_none(line) else line
    note_unanswered(run, [answer is None for answer in answers.values()])
    return handler.to_predictions(benchmark, run, answers)


def _entities(eval_set: EvalSet, replies: Sequence[Completion], run: Run) -> list[Prediction]:
    handler = entities.KindHandler(eval_set.benchmark.task.type)
    answers, invented = {}, []
    for item, reply in zip(eval_set.records, replies, strict=True):
        listed = listed_entities("" if reply.refused else reply.text, handler.task_type.labels)
        tokens = cut_at(handler.tokens(item), read_spans(item.label))  # as they are exported
        spans, missing = locate(listed, handler.text_of(item), tokens)
        answers[item.id] = write_spans(spans)
        invented.append(missing)
    predictions = handler.from_stored(eval_set.benchmark, run, answers)
    for prediction, reply in zip(predictions, replies, strict=True):
        prediction.output = [reply.text]
    entities.count_as_wrong(predictions, invented, run)
    return predictions


def lists_entities(reply: str, labels: Sequence[str]) -> bool:
    """Whether a reply can be read: it has a label and a colon, or says that there is no entity."""
    return len(_split_at_labels(reply, labels)) > 1 or bool(_NO_ENTITIES.search(reply))


def _split_at_labels(reply: str, labels: Sequence[str]) -> list[str]:
    names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    return re.split(rf"""(?i)(?<![\w/])({names})[*"]*\s*[:：]""", nfc(reply))


def listed_entities(reply: str, labels: Sequence[str]) -> list[tuple[str, str]]:
    """Each label and its words, from `PER: Ana | LOC: Dakar`, in one line or in several."""
    own = {label.casefold(): label for label in labels}
    parts = _split_at_labels(reply, labels)
    return [
        (own[label.casefold()], words)
        for label, rest in zip(parts[1::2], parts[2::2], strict=True)
        for piece in _BULLET.sub("|", rest).split("\n")[0].split("|")
        if (words := piece.strip(_AROUND_NAME)) and not says_none(words)
    ]


def locate(
    listed: Sequence[tuple[str, str]], text: str, tokens: Sequence[Span]
) -> tuple[list[LabelledSpan], int]:
    """The spans of the listed entities, and how many of them the text does not have.

    Longer names are placed first. A name that is listed once is marked wherever it stands.
    """
    labels_of: dict[str, list[str]] = {}
    for label, words in listed:
        for part in [words] if find_phrase(words, text, tokens) else re.split("[,;،、，]", words):
            name = part.strip(_AROUND_NAME)
            forms = (each for each in (_requoted(name), name) if find_phrase(each, text, tokens))
            name = next(forms, name.rstrip("."))
            labels_of.setdefault(name, []).append(label)
    spans: list[LabelledSpan] = []
    missing = 0
    for name in sorted(filter(None, labels_of), key=len, reverse=True):
        places, labels = find_phrase(name, text, tokens), labels_of[name]
        missing += not places
        free = [(a, b) for a, b in places if all(b <= s.start or s.end <= a for s in spans)]
        spans += (LabelledSpan(*place, labels[: n + 1][-1]) for n, place in enumerate(free))
    return spans, missing


def _requoted(name: str) -> str:
    """With the closing mark that was stripped from a name such as `Teatro «La Fenice»`."""
    for opening, closing in ('""', "«»", "“”"):
        if sum(map(name.count, {opening, closing})) % 2:
            return name + closing
    return name


def _max_tokens(model: Local, eval_set: EvalSet) -> int:
    """Set one limit from the longest gold answer. Some scripts need ten times more tokens."""
    task_type = eval_set.benchmark.task.type
    describe = task_type.answer_kind.describe
    records = eval_set.benchmark.splits[eval_set.setting.split]
    rows = model.reader.tokens_of_all(
        [describe(task_type, str(r.label), r.fields) for r in records]
    )
    return model.token_limit(ceil(SLACK * max(map(len, rows))) + 10)
