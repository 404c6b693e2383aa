"""What `Local.write` and `Served.write` take and give: how to write, and what was written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from benchbuild.baselines.llm.answer_parsing import without_thinking
from benchbuild.core.items import digest


@dataclass(frozen=True)
class Decoding:
    """Greedy by default. A server is told neither `beams` nor `temperature`."""

    max_tokens: int = 1024  # a server's own budget, which includes reasoning, takes its place
    stop: tuple[str, ...] = ()  # the text ends before the first of these
    beams: int = 1
    temperature: float = 0.0  # above 0, tokens are drawn at random
    seed: int = 13
    first: int | None = None  # a token that an encoder-decoder must begin with

    def seed_of(self, id: str) -> int:
        """Each prompt draws from its own stream, so its text does not depend on the others."""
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

    @property
    def empty(self) -> bool:
        """For no stated reason, which is more likely a server's fault than the model's."""
        return not (self.text.strip() or self.cut or self.refused)


class Start(NamedTuple):
    """What a local model goes on from."""

    tokens: Sequence[int]
    limit: int  # of new tokens
    seed: int = 0


# Is told of each start as soon as it is done: its number, and the new tokens.
Finish = Callable[[int, Sequence[int]], None]
