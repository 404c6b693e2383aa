"""Filling forms with an LLM, a box at a time, or with a translation model."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from msgspec.structs import replace

from benchbuild.baselines.drafting.boxes import Box, Form
from benchbuild.baselines.generation.translation import read_translation
from benchbuild.baselines.generation.translation_models import encode, language_tags
from benchbuild.baselines.llm.api_model import Served
from benchbuild.baselines.llm.decoding import Completion, Decoding, GenerationRequest
from benchbuild.baselines.llm.hf_model import Local
from benchbuild.baselines.llm.layouts import Prompt
from benchbuild.core.progress import Progress
from benchbuild.project.task import Task
from benchbuild.tasks.direction import Direction
from benchbuild.text.language import Language
from benchbuild.text.sentences import split_sentences

SPARE_TOKENS, GROWTH = 100, 4  # a translation may take four times the tokens of its original


def only_translates(model: Local | Served) -> bool:
    return isinstance(model, Local) and model.reader.encoder_decoder


def fill_forms(
    model: Local | Served, task: Task, forms: Sequence[Form], source: Language, progress: Progress
) -> None:
    """`source` is the language of the originals that do not name theirs."""
    if isinstance(model, Local) and only_translates(model):
        _translate(model, task, forms, source, progress)
        return
    for boxes in zip_longest(*(form.boxes() for form in forms)):
        asked = [(form, box) for form, box in zip(forms, boxes, strict=True) if box]
        prompts = [form.prompt(box) for form, box in asked]
        decoding = _decoding(model, [box.original for _, box in asked])
        # A text that several drafts share is translated once.
        keys = [
            prompt.text if box.original else form.record.id
            for (form, box), prompt in zip(asked, prompts, strict=True)
        ]
        distinct = dict(zip(keys, prompts, strict=True))
        written = model.write(task, list(distinct.values()), decoding, progress=progress)
        replies = dict(zip(distinct, written, strict=True))
        for (form, box), prompt, key in zip(asked, prompts, keys, strict=True):
            form.fill(box, _text_of(replies[key], prompt, box.original))


def _decoding(model: Local | Served, originals: Sequence[str]) -> Decoding:
    if isinstance(model, Served):
        return Decoding()
    longest = max(map(len, model.reader.tokens_of_all(originals)))
    stop = () if model.reader.chat else ("\n",)
    return Decoding(model.max_tokens or SPARE_TOKENS + GROWTH * longest, stop)


def _text_of(reply: Completion, prompt: Prompt, original: str) -> str:
    if reply.cut:  # its last line is unfinished
        reply = replace(reply, text=reply.text.rpartition("\n")[0])
    text = read_translation(reply, prompt)
    is_echo = any(line in text for line in prompt.text.split("\n") if line)
    only_introduces = text.endswith(":") and not original.endswith((":", "："))
    return "" if is_echo or only_introduces else text


def _translate(
    model: Local, task: Task, forms: Sequence[Form], source: Language, progress: Progress
) -> None:
    """A sentence at a time, since translation models drop parts of a longer text."""
    by_language = defaultdict[Language, list[tuple[Form, Box]]](list)
    for form in forms:
        for box in form.boxes():
            if box.original:
                by_language[box.source or source].append((form, box))
    for language, asked in by_language.items():
        tags = language_tags(model, Direction(language, task.language))
        parts = [list(split_sentences(box.original, language)) for _, box in asked]
        distinct = list(dict.fromkeys(sentence for part in parts for sentence in part))
        rows = encode(model, tags, distinct)
        limits = (model.max_tokens or GROWTH * len(row) for row in rows)
        requests = list(map(GenerationRequest, rows, map(model.reader.room_after, rows, limits)))
        decoding = Decoding(first=tags.target)
        replies = model.generate_from_ids(task, requests, decoding, False, progress)
        written = dict(zip(distinct, replies, strict=True))
        for (form, box), part in zip(asked, parts, strict=True):
            sentences = [written[sentence] for sentence in part]
            if not any(each.cut for each in sentences):
                form.fill(box, " ".join(each.text for each in sentences))
