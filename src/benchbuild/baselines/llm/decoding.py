"""The options and the results of `Local.write` and `Served.write`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from benchbuild.core.items import digest
from benchbuild.models.reasoning import without_thinking


@dataclass(frozen=True)
class Decoding:
    """How to generate; greedy by default. A server is sent neither `beams` nor `temperature`."""

    max_tokens: int = 1024  # a server's own budget, which includes reasoning, takes its place
    stop: tuple[str, ...] = ()  # the text ends before the first of these
    beams: int = 1
    temperature: float = 0.0  # above 0, tokens are drawn at random
    seed: int = 13
    first: int | None = None  # a token that an encoder-decoder must begin with
    in_reasoning: bool = False  # the chat template has opened the reasoning

    def seed_of(self, id: str) -> int:
        """Give each prompt its own seed, so that its text does not depend on the other prompts."""
        return int(digest(self.seed, id), 16) >> 1 if self.temperature else 0

    def trim(self, text: str) -> str:
        text = without_thinking(text)
        for stop in self.stop:
            text = text.partition(stop)[0]
        return text.strip()


class Completion(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    cut: bool = False  # by the token budget
    refused: bool = False  # by a server, or its filter
    dropped: int = 0  # examples that did not fit in the context
    tokens: tuple[int, int] = (0, 0)  # read and written, where known
    greedy: bool = True  # False where a server takes no temperature
    reasoned: bool = False  # a server gave the reasoning apart from this text

    @property
    def empty(self) -> bool:
        """Whether it is empty for no stated reason, which is usually the server's fault."""
        return not (self.text.strip() or self.cut or self.refused)


class GenerationRequest(NamedTuple):
    """The tokens that a local model continues."""

    tokens: Sequence[int]
    limit: int  # of new tokens
    seed: int = 0


Requests = Sequence[GenerationRequest]
# Is called with each request's number and its new tokens, as soon as it is finished.
OnFinish = Callable[[int, Sequence[int]], None]
