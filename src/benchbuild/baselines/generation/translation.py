"""A run on a translation task, with a translation model, a local LLM or a server."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import ceil
from typing import Any

from msgspec import structs

from benchbuild.baselines.generation.translation_models import LanguageTags, encode, language_tags
from benchbuild.baselines.llm.api_model import Served
from benchbuild.baselines.llm.decoding import Completion, Decoding, GenerationRequest
from benchbuild.baselines.llm.eval_set import EvalSet
from benchbuild.baselines.llm.hf_model import Local
from benchbuild.baselines.llm.layouts import Prompt
from benchbuild.baselines.llm.run_notes import note_dropped, note_unknown, note_written, timed
from benchbuild.baselines.llm.templates import ENGLISH, direction_of
from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress
from benchbuild.kinds.text import LINE_END, predict_texts
from benchbuild.project.runs import Run
from benchbuild.scoring.runs import finish_run, note_unanswered
from benchbuild.text.normalise import nfc, squeeze

SLACK = 1.5  # how much longer than the longest reference a translation may be
_BOLD_HEADING = re.compile(r"^\*\*([^*:]+)(?::\*\*|\*\*:)")
_COLON, _QUOTE = (":", "："), tuple('"“”«»')
_LAYOUT = re.compile(r"```.*|[-*_]{3,}|#+ .*")  # Markdown's fences, rules and headings
_INTRODUCTION = re.compile(
    r"(?:Sure|Certainly|Of course|Okay)[.!]|(?:[\w ]+[.!,] )?Here(?:'s|’s| is) .*translat.*"
)
_CALLED_TRANSLATION = re.compile(r"^[^:]*\b[Tt]ranslation\b[^:]*: ")
_IN_BOLD = re.compile(r"(?:> |[-*] )?\*\*([^*]+)\*\*|> (.*)")
_IN_QUOTES = re.compile(r'"([^"]+)"|“([^“”]+)”')


def record(model: Local | Served, eval_set: EvalSet) -> Run:
    settings: dict[str, Any] = {"direction": str(direction_of(eval_set.benchmark))}
    if isinstance(model, Local):
        settings |= {"beams": model.beams, "max_tokens": _max_tokens(model, eval_set)}
        if _language_tags(model, eval_set):
            settings |= {"template": None, "chat": None}
            eval_set = replace(eval_set, hash="")
    return model.start_run(eval_set, settings, ["sacrebleu"])


def evaluate(model: Local | Served, eval_set: EvalSet, fresh: bool, progress: Progress) -> Run:
    run, task = record(model, eval_set), eval_set.benchmark.task
    limit = run.settings["max_tokens"]
    if isinstance(model, Local) and (tags := _language_tags(model, eval_set)):
        rows = _encoded(model, tags, eval_set)
        note_unknown(run, model.reader, rows, "texts")
        starts = [GenerationRequest(row, model.reader.room_after(row, limit)) for row in rows]
        decoding = Decoding(beams=model.beams, first=tags.target)
        texts = model.generate_from_ids(task, starts, decoding, fresh, progress, run)
    else:
        # Without a chat template, only the end of the line shows that a translation is finished.
        plain = isinstance(model, Local) and not model.reader.in_turns(eval_set.prompts[0])
        decoding = Decoding(limit, (LINE_END,) if plain else (), run.settings.get("beams", 1))
        texts = model.write(task, eval_set.prompts, decoding, fresh, progress, run)
        note_dropped(run, [each.dropped for each in texts])
    note_written(run, list(map(_cut_only_if_lost, texts, eval_set.prompts)), "translations")
    with timed(run):
        outputs = {
            p.id: read_translation(t, p) for p, t in zip(eval_set.prompts, texts, strict=True)
        }
        predictions = predict_texts(eval_set.benchmark, run, outputs)
    note_unanswered(run, [not text for text in outputs.values()])
    return finish_run(eval_set.benchmark, run, predictions)


def prompts(model: Local | Served | None, eval_set: EvalSet) -> Iterator[dict[str, Any]]:
    if isinstance(model, Local) and (tags := _language_tags(model, eval_set)):
        texts = [tags.prefix + text for text in _sources(eval_set)]
    elif isinstance(model, Local):
        limit = _max_tokens(model, eval_set)
        texts = [model.reader.open(prompt, limit).prompt for prompt in eval_set.prompts]
    else:
        texts = [prompt.text if model else prompt.opening for prompt in eval_set.prompts]
    for prompt, text in zip(eval_set.prompts, texts, strict=True):
        yield {"id": prompt.id, "prompt": text, "choices": []}


def read_translation(written: Completion, prompt: Prompt) -> str:
    """Find the translation. Chat models add an introduction, the heading, or comments."""
    lines = [] if written.refused else [squeeze(line) for line in nfc(written.text).split("\n")]
    lines = [_BOLD_HEADING.sub(r"\1:", line) for line in lines if line]
    *shown, heading = prompt.wording.item.split("\n")
    source = shown[-1] if shown else ""
    for place, (line, following) in enumerate(pairwise(lines)):
        if line == source and following.startswith(heading):  # the model repeats the item
            lines = lines[place:]
            break
    if len(lines) > 1:  # a line that ends in a colon is an introduction, unless the source has one
        lines = [line for line in lines if line not in shown and not _LAYOUT.fullmatch(line)]
        colon = any(line.endswith(_COLON) for line in shown)
        lines = [line for line in lines if colon or not line.rstrip("*").endswith(_COLON)] or lines
    if len(lines) > 1 and _INTRODUCTION.fullmatch(lines[0]) and ": " not in lines[0]:
        del lines[0]
    text = next((text for line in lines if (text := line.removeprefix(heading).strip())), "")
    if sum(map(source.count, _COLON)) < 2:  # one follows the source's own heading
        text = _CALLED_TRANSLATION.sub("", text)
    text = _unwrapped(_IN_BOLD, text)
    return text if source.rstrip(".").endswith(_QUOTE) else _unwrapped(_IN_QUOTES, text)


def _cut_only_if_lost(written: Completion, prompt: Prompt) -> Completion:
    """A model that runs out of tokens on a later line has finished its translation."""
    if written.cut and (text := read_translation(written, prompt)):
        whole_lines = Completion(written.text.rpartition("\n")[0])
        return structs.replace(written, cut=read_translation(whole_lines, prompt) != text)
    return written


def _unwrapped(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.fullmatch(text)
    return found[found.lastindex or 0] if found else text


def _language_tags(model: Local, eval_set: EvalSet) -> LanguageTags | None:
    """Return the language tags for a translation model, or None if the prompt is used instead."""
    if not model.reader.encoder_decoder:
        return None
    tags = language_tags(model, direction_of(eval_set.benchmark))
    if not eval_set.setting.shots and eval_set.name == ENGLISH:
        return tags
    if not tags.takes_prompts:
        raise UserError(
            f"{model.name}: is a translation model, which takes no prompt or examples. "
            "Leave out --shots and --prompt."
        )
    return None


def _sources(eval_set: EvalSet) -> list[str]:
    task_type = eval_set.benchmark.task.type
    source = next(text.name for text in task_type.texts if text.name != task_type.target)
    return [str(each.fields[source]) for each in eval_set.records]


def _encoded(model: Local, tags: LanguageTags, eval_set: EvalSet) -> list[list[int]]:
    rows = encode(model, tags, _sources(eval_set))
    for each, row in zip(eval_set.records, rows, strict=True):
        model.reader.require_room(each.id, len(row))
    return rows


def _max_tokens(model: Local, eval_set: EvalSet) -> int:
    """Set one limit from the longest reference. Some scripts need ten times more tokens."""
    records, target = (
        eval_set.benchmark.splits[eval_set.setting.split],
        eval_set.benchmark.task.type.target,
    )
    rows = model.reader.tokens_of_all([str(each.fields[target]) for each in records])
    return model.token_limit(ceil(SLACK * max(map(len, rows))) + 10)
