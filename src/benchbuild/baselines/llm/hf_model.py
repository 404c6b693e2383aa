"""A model that runs on this machine. It gives log-probabilities, or generates text."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property, partial
from importlib.metadata import version
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from benchbuild.baselines.llm.decoding import Completion, Decoding, GenerationRequest
from benchbuild.baselines.llm.eval_set import EvalSet
from benchbuild.baselines.llm.label_scoring import (
    BY_LIKELIHOOD,
    GENERATED,
    finish_scored,
    finish_written,
    require_options_shown,
    score_labels,
)
from benchbuild.baselines.llm.layouts import Prompt
from benchbuild.baselines.llm.own_reasoning import reader_for
from benchbuild.baselines.llm.run_notes import tally, timed
from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.core.progress import Progress, no_progress
from benchbuild.models.lookup import (
    MODEL_FILES,
    model_name,
    model_revision,
    pick_device,
    require_extra,
)
from benchbuild.models.requests import LoglikelihoodRequest
from benchbuild.models.response_cache import TEXTS, ResponseCache
from benchbuild.models.tokenization import PromptTokenizer, load_prompt_tokenizer
from benchbuild.project.runs import Run, load_runs
from benchbuild.project.task import Task

if TYPE_CHECKING:
    from benchbuild.models.generate import TextGenerator
    from benchbuild.models.loglikelihood import Engine

ANSWER_TOKENS = 64  # for a generated label, with the words around it
REASONING_TOKENS = 4096  # more, where the model may reason first
_SLOWER = {
    "prefix": "This architecture has no fast path. A slower method with the same results was used, "
    "which shares only the instruction and the examples.",
    "whole": "This architecture has no fast path. A slower method with the same results was used, "
    "which reads every prompt in full.",
    "encoder-decoder": "An encoder-decoder cannot share work between prompts, so each prompt was "
    "read in full, which is slower.",
}


@dataclass(frozen=True)
class Local:
    """A local model. Its weights are loaded when first needed, and serve any number of runs."""

    name: str
    chat: bool | None = None
    context: int | None = None
    device: str = "auto"
    dtype: str | None = None
    bits: int | None = None
    batch: int | None = None
    trusted: bool = False
    max_tokens: int | None = None  # to write; by default as the task needs
    beams: int = 1
    stride: int | None = None  # between the windows on a long text; by default they do not overlap
    plain: bool = False  # use no fast path
    generate: bool = False  # answer a task with labels by generating, as a chat API does
    thinking: bool = False  # reason before answering, which implies `generate`
    reasoning_effort: str | None = None  # which implies `thinking`

    @cached_property
    def reader(self) -> PromptTokenizer:
        require_extra("transformers")
        reader = load_prompt_tokenizer(self.name, self.chat, self.context, self.trusted)
        return reader.with_thinking(self.reasoning_effort) if self.reasons else reader

    @property
    def reasons(self) -> bool:
        return self.thinking or bool(self.reasoning_effort)

    @property
    def scores_labels(self) -> bool:
        """By their log-probability. Otherwise a label is read from a generated answer."""
        return not (self.generate or self.reasons)

    def token_limit(self, answer: int) -> int:
        """The most tokens to write, for an answer that needs so many."""
        reasoning = min(REASONING_TOKENS, self.reader.context // 2) if self.reasons else 0
        return self.max_tokens or answer + reasoning

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The settings that can change a score."""
        require_extra()
        from benchbuild.models.loading import pick_dtype

        dtype = self.dtype or pick_dtype(pick_device(self.device))
        settings = self.reader.settings | {"dtype": dtype, "bits": self.bits}
        settings["plain"] = self.plain or None
        return {key: value for key, value in settings.items() if value is not None}

    @property
    def revision(self) -> str:
        """Refuses a folder that was saved again, or new weights could get the old revision."""
        revision, files = self._first_seen
        if files != _file_stamps(self.name):
            raise UserError(f"{self.name} has changed since it was first used. Make a new Local.")
        return revision

    @cached_property
    def _first_seen(self) -> tuple[str, set[tuple[str, int]]]:
        return model_revision(self.name), _file_stamps(self.name)

    @cached_property
    def engine(self) -> "Engine":
        from benchbuild.models.loading import load_model
        from benchbuild.models.loglikelihood import Engine

        device, dtype = pick_device(self.device), self.settings["dtype"]
        model, copies = load_model(self.name, device, dtype, self.bits, self.trusted, self.plain)
        return Engine.for_model(model, self.batch, copies, self.plain)

    @cached_property
    def masked(self) -> "Local":
        """The same model, where it is an encoder, to give pseudo-log-likelihoods."""
        return _Masked(*astuple(self))

    @cached_property
    def writer(self) -> "TextGenerator":
        from benchbuild.models.generate import TextGenerator

        return TextGenerator(self.engine, self.reader.tokenizer)

    def start_run(
        self, eval_set: EvalSet, settings: dict[str, Any], packages: Sequence[str] = ()
    ) -> Run:
        """Start a run's record. `settings` lead the signature, and override the model's own."""
        context = {"context": self.reader.context} if self.context else {}
        return eval_set.start_run(
            ["torch", "transformers", "tokenizers", *packages],
            settings | self.settings | context | settings,
            model=model_name(self.name),
            revision=self.revision,
        )

    def record(self, eval_set: EvalSet) -> Run:
        if self.scores_labels:
            return self.start_run(eval_set, {"scoring": BY_LIKELIHOOD})
        require_options_shown(eval_set)
        limit = self.token_limit(ANSWER_TOKENS)
        return self.start_run(eval_set, {"scoring": GENERATED, "max_tokens": limit})

    def evaluate(
        self, eval_set: EvalSet, fresh: bool = False, progress: Progress = no_progress
    ) -> Run:
        """Score a task with labels."""
        run, task, prompts = self.record(eval_set), eval_set.benchmark.task, eval_set.prompts
        if not self.scores_labels:
            # Without a chat template, the model would go on to make up another item.
            stop = () if self.reader.in_turns(prompts[0]) else ("\n\n",)
            decoding = Decoding(run.settings["max_tokens"], stop)
            texts = self.write(task, prompts, decoding, fresh, progress, run)
            return finish_written(eval_set, run, texts, fresh, progress)
        scores = score_labels(self, eval_set, run, fresh, progress)
        if (method := run.details.get("method")) in _SLOWER:
            from benchbuild.models.fast.private_names import takes_plain_path

            if not takes_plain_path(self.plain):
                run.notes.append(_SLOWER[method])
        return finish_scored(eval_set, run, scores)

    def score(
        self,
        task: Task,
        requests: Sequence[LoglikelihoodRequest],
        run: Run | None,
        fresh: bool,
        progress: Progress,
    ) -> list[list[float]]:
        """Return the log-probability of each request's choices."""
        results = ResponseCache(task, self._identity, list[float], fresh)
        keys = [request.key for request in requests]
        new = {k: each for k, each in zip(keys, requests, strict=True) if k not in results.known}
        self._prepare(task, run, sum(key not in new for key in keys), bool(new))
        scored = self.engine.score(list(new.values())) if new else ()
        with timed(run):
            order = list(new)
            for done, (number, scores) in enumerate(scored, 1):
                if not all(map(isfinite, scores)):
                    raise UserError(
                        f"{self.name}: gives scores that are not numbers, so there is no result. "
                        "Try --dtype float32."
                    )
                results.add(order[number], scores)
                progress(f"Scoring {task.name}", done, len(new))
        if new:
            self._note_method(run, self.engine.method)
        return [results.known[key] for key in keys]

    def write(
        self,
        task: Task,
        prompts: Sequence[Prompt],
        decoding: Decoding = Decoding(),  # noqa: B008 (frozen)
        fresh: bool = False,
        progress: Progress = no_progress,
        run: Run | None = None,
    ) -> list[Completion]:
        """Generate a text after each prompt. The time and the counts are added to `run`."""
        reader = reader_for(self, task, prompts, run, fresh)
        decoding = dataclasses.replace(decoding, in_reasoning=reader.starts_in_reasoning)
        with timed(run):
            openings = list(reader.open_all(prompts, decoding.max_tokens))
        requests = [
            GenerationRequest(
                tokens, reader.room_after(tokens, decoding.max_tokens), decoding.seed_of(each.id)
            )
            for each, (_, tokens, _) in zip(prompts, openings, strict=True)
        ]
        shots = [opening.shots for opening in openings]
        texts = self.generate_from_ids(task, requests, decoding, fresh, progress, run, shots)
        return [
            replace(text, dropped=prompt.shots - kept)
            for text, prompt, kept in zip(texts, prompts, shots, strict=True)
        ]

    def generate_from_ids(
        self,
        task: Task,
        requests: Sequence[GenerationRequest],
        decoding: Decoding,
        fresh: bool,
        progress: Progress,
        run: Run | None = None,
        families: Sequence[int] = (),
    ) -> list[Completion]:
        """Generate from tokens. Requests with the same number in `families` share a prefix."""
        way = (self._identity, astuple(decoding))
        results = ResponseCache(task, way, Completion, fresh, TEXTS)
        keys = [digest(list(request.tokens), request.limit, request.seed) for request in requests]
        new: defaultdict[int, dict[str, GenerationRequest]] = defaultdict(dict)
        for key, request, family in zip(keys, requests, families or [0] * len(keys), strict=True):
            if key not in results.known:
                new[family][key] = request
        self._prepare(task, run, sum(key in results.known for key in keys), bool(new))
        before, total = len(results.known), sum(map(len, new.values()))

        def finish(
            order: list[tuple[str, GenerationRequest]], number: int, tokens: Sequence[int]
        ) -> None:
            key, request = order[number]
            counts = (len(request.tokens), len(tokens))
            results.add(key, Completion(rules.text(tokens), not rules.stops(tokens), tokens=counts))
            progress(f"Writing for {task.name}", len(results.known) - before, total)

        with timed(run):
            for some in new.values():
                rules, done = self.writer.rules(decoding), partial(finish, list(some.items()))
                self.writer.write(list(some.values()), rules, done)
                self._note_method(run, self.writer.method)
        return [results.known[key] for key in keys]

    @property
    def _identity(self) -> object:
        return self.revision, self.settings, version("transformers")

    def _prepare(self, task: Task, run: Run | None, reused: int, needed: bool) -> None:
        """Load the weights if they are needed, outside the run's time."""
        tally(run, reused=reused)
        if run and needed:
            model = self.engine.model
            run.details["device"] = model.device.type
            run.details["parameters"] = model.num_parameters()
        elif run and "parameters" not in run.details:  # take their number from an earlier run
            alike = (each for each in load_runs(task) if each.revision == run.revision)
            sizes = (each.details.get("parameters") for each in alike)
            run.details["parameters"] = next(filter(None, sizes), None)

    def _note_method(self, run: Run | None, method: str) -> None:
        """Call this after the work, since a check may refuse a method or the batch may shrink."""
        from benchbuild.models.fast.private_names import fallback_notes

        if run:
            run.details |= {"method": method, "batch_tokens": self.engine.batch.tokens}
            run.notes += [note for note in fallback_notes(self.plain) if note not in run.notes]


class _Masked(Local):
    @cached_property
    def engine(self) -> Any:
        from benchbuild.models.batching import TokenBudget
        from benchbuild.models.pseudo_likelihood import BATCHES, MaskedEngine, load_masked_model

        device, dtype, reader = pick_device(self.device), self.settings["dtype"], self.reader
        model = load_masked_model(self.name, device, dtype, self.bits, self.trusted, self.plain)
        batch = TokenBudget(self.batch or BATCHES.get(device.type, 1024), "Try a smaller model.")
        return MaskedEngine(model, batch, reader.tokenizer.mask_token_id, reader.special_affixes)


def _file_stamps(model: str) -> set[tuple[str, int]]:
    """When each file of a model's folder was written. Empty for a model on the Hub."""
    files = Path(model).iterdir() if Path(model).is_dir() else ()
    return {(file.name, file.stat().st_mtime_ns) for file in files if file.suffix in MODEL_FILES}
