"""Turning prompts into tokens for a local model: with its chat template, within its context."""

import json
import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from jinja2 import TemplateError

from benchbuild.baselines.llm.layouts import PLAIN, Prompt, split_at_answer
from benchbuild.core.errors import UserError
from benchbuild.models.cache import shared
from benchbuild.models.lookup import loading
from benchbuild.models.reasoning import closing_of, openings_in, opens_reasoning
from benchbuild.models.requests import LoglikelihoodRequest, common_length

# Goes inside a special token's spelling where an item holds one, so that it stays text.
_AS_TEXT = "\ufdd0"
# Some templates tell the model the date, which would change the scores from day to day.
# This is the one that Llama 3's falls back on.
_FIXED_DATE = (
    "{% macro strftime_now(form) %}{{ form.replace('%Y', '2024').replace('%d', '26')"
    ".replace('%m', '07').replace('%b', 'Jul').replace('%B', 'July') }}{% endmacro +%}"
)
_GREETING = [{"role": "user", "content": "Hello"}]
_TAIL, _MARGIN = 200, 4  # characters, tokens
PROMPTS_AT_ONCE = 256
NO_LIMIT = 10**9
_LENGTH_KEYS = ("max_position_embeddings", "max_seq_len", "n_positions", "seq_length")

Given = TypeVar("Given")
Read = TypeVar("Read")


class GenerationInput(NamedTuple):
    """The exact text and tokens that a model continues when it generates."""

    prompt: str
    tokens: "array[int]"
    shots: int


@dataclass(frozen=True)
class TokenizedPrompt:
    """Exactly what is scored for an item: each of `choices`, straight after `prompt`."""

    prompt: str
    choices: tuple[str, ...]
    request: LoglikelihoodRequest
    shots: int


@dataclass(frozen=True)
class PromptTokenizer:
    tokenizer: Any
    chat: bool
    context: int = NO_LIMIT
    encoder_decoder: bool = False
    stretches: bool = False  # whether an item without examples may be longer than `context`
    is_masked: bool = False  # whether the model is an encoder that fills in masked tokens
    thinking: bool = False  # whether the model may reason before it answers
    effort: str | None = None  # of that reasoning
    own_opening: str = ""  # of reasoning, which the model would write if the prompt did not
    _encoded: dict[str, list[int]] = field(default_factory=dict, compare=False, repr=False)

    def read_all(self, prompts: Sequence[Prompt]) -> Iterator[TokenizedPrompt]:
        def texts(prompt: Prompt) -> list[str]:
            text, choices = self._split(prompt)
            return [text, *(text[-_TAIL:] + choice for choice in ("", *choices))]

        return (reader.read(prompt) for reader, prompt in self._pretokenized(prompts, texts))

    def open_all(self, prompts: Sequence[Prompt], room: int) -> Iterator[GenerationInput]:
        ahead = self._pretokenized(prompts, lambda prompt: [self._opening(prompt)])
        return (reader.open(prompt, room) for reader, prompt in ahead)

    def tokens_of_all(self, texts: Sequence[str]) -> list[list[int]]:
        ahead = self._pretokenized(texts, lambda text: [self._escape_special(text)])
        return [reader.tokens(text) for reader, text in ahead]

    def _pretokenized(
        self, prompts: Sequence[Given], texts_of: Callable[[Given], Iterable[str]]
    ) -> Iterator[tuple["PromptTokenizer", Given]]:
        """Yield each prompt with a tokenizer that has its tokens ready. Batches use all cores."""
        reader = replace(self, _encoded={})
        for start in range(0, len(prompts), PROMPTS_AT_ONCE):
            some = prompts[start : start + PROMPTS_AT_ONCE]
            reader._encoded.clear()
            if texts := [text for each in some for text in texts_of(each) if _AS_TEXT not in text]:
                rows = self.tokenizer(
                    texts, add_special_tokens=False, return_attention_mask=False, verbose=False
                )
                reader._encoded.update(zip(texts, rows["input_ids"], strict=True))
            yield from ((reader, prompt) for prompt in some)

    def read(self, prompt: Prompt) -> TokenizedPrompt:
        """Tokenize a prompt for scoring, with as many of its examples as fit."""
        reading = _fitted(prompt, self._read, lambda each: self._length(each) <= self.context)
        self.require_room(prompt.id, self._length(reading))
        return reading

    def open(self, prompt: Prompt, room: int) -> GenerationInput:
        """Tokenize a prompt for generating, with the examples that leave `room` for new tokens."""
        most = self.context - (0 if self.encoder_decoder else room)
        opening = _fitted(prompt, self._open, lambda each: len(each.tokens) <= most)
        first_new_token = 0 if self.encoder_decoder else 1
        self.require_room(prompt.id, len(opening.tokens) + first_new_token)
        return opening

    def room_after(self, tokens: Sequence[int], wanted: int) -> int:
        taken = 2 if self.encoder_decoder else len(tokens)  # a decoder's start, and its language
        return wanted if self.stretches else max(1, min(wanted, self.context - taken))

    def tokens(self, text: str) -> list[int]:
        """Tokenize a user's text. Even the spelling of a special token is treated as text."""
        return self.encode(self._escape_special(text))

    def with_special_tokens(self, tokens: list[int]) -> list[int]:
        """Add the special tokens that the tokenizer puts round a text, but never a second BOS."""
        before, after = self.special_affixes
        if before and before[0] in tokens[: len(before) + 1]:  # the chat template wrote the BOS
            before = []
        return before + tokens + (after if self.encoder_decoder else [])

    @property
    def first_token(self) -> int:
        """The token from which a text's own first token is predicted."""
        begin = self.tokenizer.bos_token_id
        return int(self.tokenizer.eos_token_id if begin is None else begin)

    @property
    def settings(self) -> dict[str, Any]:
        """What it adds to a run's signature."""
        thinking = self.thinking or (False if self.always_reasons else None)
        return {"chat": self.chat, "thinking": thinking, "reasoning_effort": self.effort}

    @property
    def lead(self) -> list[int]:
        """The tokens after which a choice is scored when there is no prompt."""
        return self.with_special_tokens([]) or [self.tokenizer.eos_token_id]

    def share_unknown(self, contexts: Collection[Sequence[int]]) -> float:
        unknown = self.tokenizer.unk_token_id
        if unknown in (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id):
            return 0.0  # tokenizers that know every byte name one of these as a formality
        return sum(each.count(unknown) for each in contexts) / sum(map(len, contexts))

    def _length(self, reading: TokenizedPrompt) -> int:
        request = reading.request
        return len(request.context) if self.encoder_decoder else request.length

    def require_room(self, id: str, length: int) -> None:
        if length > self.context and not self.stretches:
            raise UserError(
                f"Item {id} takes {length:,} tokens without any example, and the model reads at "
                f"most {self.context:,}. Items are never cut. Use a model with a longer context, "
                "or shorten the instruction."
            )

    def in_turns(self, prompt: Prompt) -> bool:
        """Whether the prompt goes through the chat template."""
        return self.chat and prompt.layout != PLAIN

    def _text(self, prompt: Prompt) -> str:
        if self.in_turns(prompt):
            return self.in_chat(prompt.messages)
        return self._escape_special(prompt.text) + prompt.wording.gap

    def _opening(self, prompt: Prompt) -> str:
        return self._text(prompt).rstrip(" ")  # a space belongs to the token after it

    def _split(self, prompt: Prompt) -> tuple[str, Sequence[str]]:
        words = [self._escape_special(word) for word in prompt.wording.words]
        return split_at_answer(self._text(prompt), words)

    def _open(self, prompt: Prompt) -> GenerationInput:
        text = self._opening(prompt)
        tokens = self.with_special_tokens(self.encode(text)) or [self.first_token]
        return GenerationInput(text.replace(_AS_TEXT, ""), array("i", tokens), prompt.shots)

    def _read(self, prompt: Prompt) -> TokenizedPrompt:
        text, choices = self._split(prompt)
        request = self.request(text, choices)
        if len(set(request.choices)) < len(set(choices)):
            raise UserError(
                f"This model's tokenizer cannot tell {', '.join(prompt.wording.words)} apart. "
                "Set `words` in the prompt's file to others, such as digits."
            )
        shown = [each.replace(_AS_TEXT, "") for each in (text, *choices)]
        return TokenizedPrompt(shown[0], tuple(shown[1:]), request, prompt.shots)

    def in_chat(self, messages: Sequence[dict[str, str]], opening: bool = True) -> str:
        """Apply the chat template. With `opening`, end where the assistant's next turn begins."""
        text = self._templated(messages, opening)
        if self.thinking or not opening:
            return text
        return text + self.own_opening + closing_of(text + self.own_opening)

    def reasoning_probe(self, prompt: Prompt) -> tuple[list[str], LoglikelihoodRequest]:
        """The ways to open reasoning, and a request for their probabilities after the prompt."""
        added = self.tokenizer.get_added_vocab()
        tags = openings_in(" ".join([self.tokenizer.get_chat_template(), *added]))
        # Unless a tag is one token, its last character may share a token with the line's end.
        starts = [tag if tag in added else tag[:-1] for tag in tags]
        text, context, _ = self.open(prompt.cut_to(0), 0)
        _, taken, choices = self._join(text[-_TAIL:], starts)
        return tags, LoglikelihoodRequest.of(context[: -taken or None], choices)

    @cached_property
    def always_reasons(self) -> bool:
        """Whether the template opens the reasoning, whatever it is told."""
        return self.chat and opens_reasoning(replace(self, thinking=False)._templated(_GREETING))

    @cached_property
    def starts_in_reasoning(self) -> bool:
        return self.thinking and opens_reasoning(self._templated(_GREETING))

    def with_thinking(self, effort: str | None) -> "PromptTokenizer":
        if not self.chat:
            raise UserError("--thinking needs a chat template.")
        if effort and "reasoning_effort" not in self.tokenizer.get_chat_template():
            raise UserError("This model's chat template takes no --reasoning-effort.")
        return replace(self, thinking=True, effort=effort)

    @cached_property
    def switches_reasoning(self) -> bool:
        """Whether `thinking` changes the prompt."""
        on, off = replace(self, thinking=True), replace(self, thinking=False, effort=None)
        return on.in_chat(_GREETING) != off.in_chat(_GREETING)

    def _templated(self, messages: Sequence[dict[str, str]], opening: bool = True) -> str:
        try:
            return self._render(messages, opening, self._takes_only_parts)
        except (TemplateError, TypeError, ValueError) as error:
            has_system = messages[0]["role"] == "system"
            remedy = "Leave out the system message." if has_system else "Add --no-chat."
            raise UserError(f"The model's chat template fails ({error}). {remedy}") from error

    @cached_property
    def _takes_only_parts(self) -> bool:
        """The template of a model that reads images may drop a message that is a plain string."""
        return _AS_TEXT not in self._render([{"role": "user", "content": _AS_TEXT}], True, False)

    def _render(self, messages: Sequence[dict[str, str]], opening: bool, as_parts: bool) -> str:
        def content(text: str) -> object:
            return [{"type": "text", "text": text}] if as_parts else text

        template = self.tokenizer.get_chat_template()
        switch = "enable_thinking" if "enable_thinking" in template else "thinking"
        text: str = self.tokenizer.apply_chat_template(
            [m | {"content": content(self._escape_special(m["content"]))} for m in messages],
            chat_template=_FIXED_DATE + template,
            tokenize=False,
            add_generation_prompt=opening,
            **{switch: self.thinking},
            **({"reasoning_effort": self.effort} if self.effort else {}),
        )
        return text

    def request(self, text: str, choices: Sequence[str]) -> LoglikelihoodRequest:
        ids = self.encode(text)
        if self.encoder_decoder:
            return LoglikelihoodRequest.of(
                self.with_special_tokens(ids), [self.encode(each) for each in choices]
            )
        # A choice can change only the last few tokens, so a long text need not be read again.
        tail, taken, tokens = self._join(text[-_TAIL:], choices)
        if tail[-taken - _MARGIN :] != ids[-taken - _MARGIN :]:
            _, taken, tokens = self._join(text, choices)
        context = self.with_special_tokens(ids)[: -taken or None]
        return LoglikelihoodRequest.of(context or self.lead, tokens)

    def _join(self, text: str, choices: Sequence[str]) -> tuple[list[int], int, list[list[int]]]:
        """Return the text's tokens, how many of the last merge with a choice, and the choices.

        All choices are scored from the same point, or their scores could not be compared.
        """
        ids, joined = self.encode(text), [self.encode(text + choice) for choice in choices]
        shared = min(common_length(ids, each[:-1]) for each in joined)
        return ids, len(ids) - shared, [each[shared:] for each in joined]

    def encode(self, text: str) -> list[int]:
        if text in self._encoded:
            return self._encoded[text]
        encode = partial(self.tokenizer.encode, add_special_tokens=False, verbose=False)
        if _AS_TEXT not in text:
            return list(encode(text))
        pieces = enumerate(self._special.split(text))
        return [
            token
            for number, piece in pieces
            for token in encode(piece.replace(_AS_TEXT, ""), split_special_tokens=number % 2 == 0)
        ]

    def _escape_special(self, text: str) -> str:
        return self._special.sub(lambda found: found[0][0] + _AS_TEXT + found[0][1:], text)

    @cached_property
    def _special(self) -> re.Pattern[str]:
        added = self.tokenizer.added_tokens_decoder.values()
        spellings = sorted((each.content for each in added if each.special), key=len, reverse=True)
        return re.compile(f"({'|'.join(map(re.escape, spellings)) or '(?!)'})")

    @cached_property
    def special_affixes(self) -> tuple[list[int], list[int]]:
        """The special tokens that the tokenizer puts before and after any text."""
        bare, with_special_tokens = self.encode("a"), self.tokenizer.encode("a")
        start = next(
            n
            for n in range(len(with_special_tokens) + 1)
            if with_special_tokens[n : n + len(bare)] == bare
        )
        return with_special_tokens[:start], with_special_tokens[start + len(bare) :]


def _fitted(prompt: Prompt, read: Callable[[Prompt], Read], fits: Callable[[Read], bool]) -> Read:
    """Tokenize the prompt with the most examples that fit, or else with none."""
    if fits(whole := read(prompt)):
        return whole
    counts = range(prompt.shots)
    too_many = bisect_left(counts, True, key=lambda count: not fits(read(prompt.cut_to(count))))
    return read(prompt.cut_to(max(0, too_many - 1)))


def _processors_template(model: str) -> str | None:
    """Mistral Small 3.1 keeps its chat template in a file that a tokenizer does not read."""
    from transformers.utils.hub import cached_file

    try:
        path = Path(str(cached_file(model, "chat_template.json")))
    except OSError:
        return None
    return str(json.loads(path.read_bytes())["chat_template"])


@shared
def load_prompt_tokenizer(
    model: str, chat: bool | None = None, context: int | None = None, trusted: bool = False
) -> PromptTokenizer:
    """Load the tokenizer, but no weights. By default, a chat template is used if there is one."""
    from transformers import AutoConfig, AutoTokenizer
    from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

    with loading(model):
        config = AutoConfig.from_pretrained(model, trust_remote_code=trusted)
        tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=trusted)
        if not tokenizer.chat_template and hasattr(config, "vision_config"):
            tokenizer.chat_template = _processors_template(model)
    if not tokenizer.encode("a", add_special_tokens=False):
        raise UserError(f"{model}: has no tokenizer. Save one beside it with save_pretrained.")
    if chat and not tokenizer.chat_template:
        raise UserError(f"{model}: has no chat template. Leave out --chat.")
    stated = [getattr(config.get_text_config(), key, None) for key in _LENGTH_KEYS]
    # Without a table of positions (T5, BLOOM, Mamba), a length is only what it was trained on.
    most = stated[0] or stated[1]
    has_decoder = config.is_encoder_decoder or getattr(config, "is_decoder", False)
    is_masked = config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not has_decoder
    if is_masked and most:  # RoBERTa reserves two of its positions
        most = min(most, tokenizer.model_max_length)
    usual = next(filter(None, [*stated, tokenizer.model_max_length]), NO_LIMIT)
    return PromptTokenizer(
        tokenizer,
        bool(tokenizer.chat_template) if chat is None else chat,
        min(context or usual, most or NO_LIMIT),
        config.is_encoder_decoder,
        stretches=not most,
        is_masked=is_masked,
    )
