"""Beam search, of which greedy decoding and sampling are the cases with one beam.

It finds what transformers does with `early_stopping=True`. A finished text leaves the batch,
and a waiting one takes its place.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor

from benchbuild.baselines.llm.decoding import Decoding, Finish, Start
from benchbuild.core.errors import UserError
from benchbuild.models.requests import Tokens

REFILL = 0.25


@dataclass(frozen=True)
class StoppingRules:
    """When a text is complete."""

    decoding: Decoding
    tokenizer: Any
    ends: frozenset[int]  # the tokens that end a text
    _closing: dict[int, bool] = field(default_factory=dict)  # see `_may_close`

    def stops(self, tokens: Tokens) -> bool:
        if tokens[-1] in self.ends or not self.decoding.stop:
            return tokens[-1] in self.ends
        if not self._may_close(tokens[-1]):
            return False
        longest = max(len(stop.encode()) for stop in self.decoding.stop)
        # One token more, since decoders drop the white space that a text begins with.
        tail = self.tokenizer.decode(list(tokens[-longest - 1 :]), skip_special_tokens=True)
        return any(stop in tail for stop in self.decoding.stop)

    def _may_close(self, token: int) -> bool:
        """Whether a stop string can end in this token. It saves decoding every row's tail."""
        if token not in self._closing:
            text = self.tokenizer.decode([token, token])  # the second keeps its white space
            lasts = {"\ufffd", *(stop[-1] for stop in self.decoding.stop)}  # or a part of one
            self._closing[token] = not lasts.isdisjoint(text)
        return self._closing[token]

    def text(self, tokens: Tokens) -> str:
        marks = {*self.ends, self.decoding.first}
        kept = [token for token in tokens if token not in marks]
        return self.decoding.trim(self.tokenizer.decode(kept, skip_special_tokens=True))


class _Beam(NamedTuple):
    start: int
    tokens: tuple[int, ...] = ()
    score: float = 0.0
    parent: int = 0  # the row that it grew from


def search(
    starts: Sequence[Start],
    at_once: int,
    add: Callable[[list[Tokens], int], Tensor],
    step: Callable[[list[int], list[int]], Tensor],
    rules: StoppingRules,
    finish: Finish,
) -> None:
    """`add` and `step` are as in `Branches`. Up to `at_once` starts are being written at a time."""
    beams: list[_Beam] = []
    streams: dict[int, torch.Generator] = {}
    complete: list[list[_Beam]] = [[] for _ in starts]
    waiting, active = range(len(starts)), 0
    while beams or waiting:
        parts = [step([b.parent for b in beams], [b.tokens[-1] for b in beams])] if beams else []
        # Reading prompts takes a pass of its own, so it waits for a share of the rows to be free.
        if waiting and at_once - active >= min(len(waiting), at_once * REFILL):
            new, waiting = waiting[: at_once - active], waiting[at_once - active :]
            parts.append(add([starts[number].tokens for number in new], len(beams)))
            beams += map(_Beam, new)
            active += len(new)
            for number in new if rules.decoding.temperature else ():
                streams[number] = torch.Generator(parts[0].device).manual_seed(starts[number].seed)
        logits, going = torch.cat(parts) if len(parts) > 1 else parts[0], []
        for number, longer in _extend(beams, logits, rules, streams).items():
            going += (own := _prune(longer, complete[number], starts[number].limit, rules))
            if not own:
                active -= 1
                finish(number, max(complete[number], key=lambda b: b.score / len(b.tokens)).tokens)
        beams = _reorder_beams(going)


def _extend(
    beams: list[_Beam], logits: Tensor, rules: StoppingRules, streams: dict[int, torch.Generator]
) -> dict[int, list[_Beam]]:
    """For each start, its beams with each of their best next tokens."""
    count, heat = rules.decoding.beams, rules.decoding.temperature
    scores = logits.log_softmax(-1, dtype=torch.float32)
    if heat:  # with Gumbel noise, the best token is one drawn from the distribution
        noise = torch.empty_like(scores)
        for own, beam in zip(noise, beams, strict=True):
            own.uniform_(generator=streams[beam.start])
        scores = scores / heat - noise.log_().neg_().log_()
    kept = count * max(2, len(rules.ends) + 1)
    values, tokens = scores.max(-1, keepdim=True) if count == 1 else scores.topk(kept)
    if values.isnan().any():
        raise UserError("The model gives scores that are not numbers. Try --dtype float32.")
    longer: dict[int, list[_Beam]] = defaultdict(list)
    for row, (beam, *best) in enumerate(zip(beams, tokens.tolist(), values.tolist(), strict=True)):
        longer[beam.start] += [
            _Beam(beam.start, (*beam.tokens, token), beam.score + value, row)
            for token, value in zip(*best, strict=True)
        ]
    return longer


def _prune(
    longer: list[_Beam], complete: list[_Beam], limit: int, rules: StoppingRules
) -> list[_Beam]:
    """The beams that go on. Those of the best that end here are added to `complete`."""
    going: list[_Beam] = []
    count = rules.decoding.beams
    for rank, beam in enumerate(sorted(longer, key=lambda beam: -beam.score)):
        if len(beam.tokens) < limit and not rules.stops(beam.tokens):
            going.append(beam)
        elif rank < count:
            complete.append(beam)
        if len(going) == count:
            break
    return going if len(complete) < count else []


def _reorder_beams(beams: list[_Beam]) -> list[_Beam]:
    """In the order that leaves most in their parent's row, since moving one copies its cache."""
    staying = {beam.parent: beam for beam in beams if beam.parent < len(beams)}
    moving = (beam for beam in beams if staying.get(beam.parent) is not beam)
    return [staying.get(row) or next(moving) for row in range(len(beams))]
