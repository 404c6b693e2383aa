"""A loaded model, and the fastest exact way to score with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from math import inf
from typing import NamedTuple

import numpy as np
import torch

from benchbuild.baselines.fast_paths import agrees
from benchbuild.baselines.llm.gpu import takes_blocks
from benchbuild.baselines.llm.loading import four_bits_would_help
from benchbuild.baselines.llm.packed import score_packed
from benchbuild.baselines.llm.padded import (
    has_stray_window,
    plain_scores,
    score_after_prefix,
    score_encoder_decoder,
    score_whole,
)
from benchbuild.baselines.llm.passes import Batch, Model, cache_argument
from benchbuild.baselines.llm.questions import Question, Scored
from benchbuild.baselines.llm.threads import in_threads

# Tokens in a pass. More would not multiply faster.
BATCHES = {"cpu": 256, "mps": 512, "cuda": 8192}
MOST_UNDER_ONE_MASK = 2048  # where attention costs the square of a pass
METHODS: dict[str, Callable[[Model, Sequence[Question], Batch], Scored]] = {  # the fastest first
    "packed": score_packed,
    "prefix": score_after_prefix,
    "whole": score_whole,
    "encoder-decoder": score_encoder_decoder,
}
# Given several tokens after a cache, these start their state anew, which bf16 can hide.
_FORGETFUL = ("mamba", "falcon_mamba", "jamba", "zamba")
CHECKED_PLACES, CHECKED_TOKENS = 16, 8  # at the end of the longest question, and at each place


@dataclass
class Engine:
    model: Model
    methods: list[str]  # that its architecture allows. All but the last must pass a check.
    method: str  # that scored last; before that, the fastest
    batch: Batch
    copies: list["Engine"] = field(default_factory=list)  # on other GPUs

    @classmethod
    def around(
        cls, model: Model, batch: int | None = None, copies: Sequence[Model] = ()
    ) -> "Engine":
        methods = _allowed_methods(model.eval())
        usual = BATCHES.get(model.device.type, MOST_UNDER_ONE_MASK)
        if methods[0] == "packed" and not takes_blocks(model):
            usual = min(usual, MOST_UNDER_ONE_MASK)
        bits = "--bits 4, " if four_bits_would_help(model.config) else ""
        size = Batch(batch or usual, f"Try {bits}fewer --shots or a smaller model.")
        return cls(model, methods, methods[0], size, [cls.around(each, batch) for each in copies])

    @property
    def turning_length(self) -> float:
        """LongRoPE turns every position another way once one in the pass is beyond this."""
        rope = getattr(self.model.config.get_text_config(), "rope_parameters", None) or {}
        turns = rope.get("rope_type") == "longrope"
        return float(rope["original_max_position_embeddings"]) if turns else inf

    def score(self, questions: Sequence[Question]) -> Scored:
        engines = [self, *self.copies][: len(questions)]
        if len(engines) < 2:
            yield from self._score_here(questions)
            return

        def job(engine: Engine, numbers: list[int], give: Callable[..., None]) -> None:
            for place, scores in engine._score_here([questions[n] for n in numbers]):
                give((numbers[place], scores))

        # Neighbours in this order share the most.
        order = sorted(range(len(questions)), key=lambda number: questions[number].context)
        shares = zip(engines, np.array_split(order, len(engines)), strict=True)
        yield from in_threads([partial(job, engine, share.tolist()) for engine, share in shares])
        self.method = max((engine.method for engine in engines), key=self.methods.index)

    def _score_here(self, questions: Sequence[Question]) -> Scored:
        turn = self.turning_length
        usual = [n for n, question in enumerate(questions) if question.length <= turn]
        long = [n for n, question in enumerate(questions) if question.length > turn]
        if usual:
            scored = self._score_checked([questions[n] for n in usual])
            yield from ((usual[place], scores) for place, scores in scored)
        else:
            self.method = "whole"
        yield from ((number, self._score_long(questions[number])) for number in long)

    def _score_long(self, question: Question) -> list[float]:
        """Alone. If only some of its choices pass the turning length, so is each of those."""
        context, choices = question
        parts = [choices] if len(context) > self.turning_length else [(each,) for each in choices]
        alone = [Question(context, part) for part in parts]
        scored = dict(score_whole(self.model, alone, Batch(1, self.batch.remedy)))
        return [score for number in range(len(parts)) for score in scored[number]]

    def _score_checked(self, questions: Sequence[Question]) -> Scored:
        """No score is given until the method has agreed with a plain pass."""
        # Running texts share nothing, and CUDA's attention is far faster without a mask.
        texts = self.model.device.type == "cuda" and all(len(q.choices) == 1 for q in questions)
        for method in () if texts else self.methods[:-1]:
            if (scored := self._try(method, questions)) is not None:
                self.method = method
                return scored
        self.method = self.methods[-1]
        return METHODS[self.method](self.model, questions, self.batch)

    def _try(self, method: str, questions: Sequence[Question]) -> Scored | None:
        """The probe goes in with the run's own questions, so the fast pass costs little more."""
        probe = _Probe.of(max(questions, key=lambda question: question.length))
        held: list[tuple[int, list[float]]] = []
        rest: Scored = iter(())

        def fast() -> torch.Tensor:
            nonlocal rest
            rest = METHODS[method](self.model, [probe.question, *questions], self.batch)
            while (result := next(rest))[0]:
                held.append(result)
            return probe.by_place(result[1])

        if not agrees(
            self.model, fast, partial(probe.score_plainly, self.model, self.batch.remedy)
        ):
            return None
        return ((number - 1, scores) for number, scores in chain(held, rest))


def _allowed_methods(model: Model) -> list[str]:
    if model.config.is_encoder_decoder:
        return ["encoder-decoder"]
    if not cache_argument(model) or model.config.model_type in _FORGETFUL:
        return ["whole"]
    config = model.config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or ())
    # Those that use transformers' own attention know a token's place only by what they are told.
    told = model.is_backend_compatible() or config.model_type == "xglm"
    if told and kinds <= {"full_attention", "sliding_attention"} and not has_stray_window(model):
        return ["packed", "prefix", "whole"]
    return ["prefix", "whole"]


class _Probe(NamedTuple):
    """Asks for several tokens at each of a question's last places, which takes one plain pass."""

    context: list[int]
    tail: list[int]
    asked: list[int]

    @classmethod
    def of(cls, question: Question) -> "_Probe":
        tokens = [*question.context, *max(question.choices, key=len)]
        count = min(CHECKED_PLACES, len(tokens) - 1)
        asked = [*dict.fromkeys(reversed(tokens))][:CHECKED_TOKENS]
        return cls(tokens[:-count], tokens[-count:], asked)

    @property
    def question(self) -> Question:
        """Its last choice is a decoy, which the tree reads first and which must change nothing."""
        choices = [
            [*self.tail[:place], token]
            for place, own in enumerate(self.tail)
            for token in (*self.asked, own)
        ]
        return Question.of(self.context, [*choices, [0] * len(self.tail)])

    def by_place(self, scores: list[float]) -> torch.Tensor:
        """Each asked token's own score. Sums would share their errors, and give a noisy check."""
        sums = torch.tensor(scores[:-1], dtype=torch.float64).view(len(self.tail), -1)
        return torch.cat([sums[:1, :-1], sums[1:, :-1] - sums[:-1, -1:]])

    def score_plainly(self, model: Model, remedy: str) -> torch.Tensor:
        scores = plain_scores(model, self.context + self.tail[:-1], len(self.tail), remedy)
        return scores[:, self.asked].cpu()
