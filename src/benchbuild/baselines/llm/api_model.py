"""A model behind an OpenAI-compatible server."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from msgspec.structs import replace

from benchbuild.baselines.llm.decoding import Completion, Decoding
from benchbuild.baselines.llm.eval_set import EvalSet
from benchbuild.baselines.llm.label_scoring import (
    BY_LIKELIHOOD,
    GENERATED,
    GeneratedAnswer,
    finish_judged,
    finish_scored,
    read_label,
    require_options_shown,
    score_labels,
)
from benchbuild.baselines.llm.layouts import Prompt
from benchbuild.baselines.llm.run_notes import tally, timed
from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.core.progress import Progress, no_progress
from benchbuild.models.lookup import model_name, require_extra
from benchbuild.models.reasoning import ends_reasoning, without_thinking
from benchbuild.models.requests import LoglikelihoodRequest
from benchbuild.models.response_cache import TEXTS, ResponseCache
from benchbuild.models.tokenization import PromptTokenizer, load_prompt_tokenizer
from benchbuild.models.truncation import TruncationCheck
from benchbuild.models.weights_history import WeightsHistory
from benchbuild.project.runs import Run
from benchbuild.project.task import Task

if TYPE_CHECKING:
    from benchbuild.models.api_client import Client

TRIES_WHILE_EMPTY = 3
_OUR_FIELDS = {"model", "messages", "prompt", "stream", "echo", "logit_bias"}
_FIELDS_WITH_OPTIONS = {  # whose values the signature states
    "max_tokens": "--max-tokens",
    "max_completion_tokens": "--max-tokens",
    "reasoning_effort": "--reasoning-effort",
}
_SHORT_REQUEST = Prompt.of([{"role": "user", "content": "Reply with the one word OK."}])
BYTES_PER_TOKEN = 3  # a guess, since a server's tokenizer cannot be known


Kept = TypeVar("Kept", GeneratedAnswer, Completion)


@dataclass(frozen=True)
class Served:
    name: str
    url: str
    key_env: str | None = None
    max_tokens: int = 1024
    concurrency: int = 8
    timeout: float = 120
    retries: int = 5
    reasoning_effort: str | None = None
    request_fields: Mapping[str, Any] = field(default_factory=dict, hash=False)
    # With the model's tokenizer, labels and texts are scored by log-probability.
    tokenizer: str | None = None
    chat: bool | None = None  # these four are as for a local model, and go with `tokenizer`
    context: int | None = None
    stride: int | None = None
    trusted: bool = False

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound or "@" in parts.netloc or parts.query or not self.url.isprintable():
            raise UserError(
                "--server should look like http://localhost:8000/v1. "
                "A key goes in the environment, never in the address."
            )
        if taken := sorted(_OUR_FIELDS.intersection(self.request_fields)):
            raise UserError(f'--request-fields cannot set "{taken[0]}".')
        for name, option in _FIELDS_WITH_OPTIONS.items():
            if name in self.request_fields:
                raise UserError(f'--request-fields cannot set "{name}". Use {option}.')

    @cached_property
    def reader(self) -> PromptTokenizer:
        require_extra("transformers")
        return load_prompt_tokenizer(str(self.tokenizer), self.chat, self.context, self.trusted)

    @property
    def scores_labels(self) -> bool:
        """By their log-probability. Otherwise a label is read from a generated answer."""
        return bool(self.tokenizer)

    def refuse_shared_key(self, judge: "Served") -> None:
        """The general key belongs to one server, and must not reach the other."""
        require_extra("openai")
        from benchbuild.models.api_client import OTHER_KEY_VARIABLE, key_variable

        own, other = (urlsplit(each.url).netloc for each in (self, judge))
        named = any(key_variable(each.url, each.key_env) for each in (self, judge))
        if own != other and not named and os.environ.get(OTHER_KEY_VARIABLE, "").strip():
            raise UserError(
                f"{OTHER_KEY_VARIABLE} could be the key for {own} or for {other}. Put each key "
                "in a variable of its own, and name them with --key-env and --judge-key-env."
            )

    def count(
        self, prompts: Sequence[Prompt], unscored: Sequence[LoglikelihoodRequest] = ()
    ) -> dict[str, int]:
        """Scoring takes a request for each choice, or with llama.cpp one for each token."""
        scored = [len(each.context) + len(choice) for each in unscored for choice in each.choices]
        read = sum(len(prompt.text.encode()) for prompt in prompts) // BYTES_PER_TOKEN
        one_by_one = sum(len(choice) for each in unscored for choice in each.choices)
        return {
            "requests": len(prompts) + len(scored),
            "input_tokens": read + sum(scored),
            "most_output_tokens": len(prompts) * self.max_tokens + len(scored),
        } | ({"llama_cpp_requests": len(prompts) + one_by_one} if one_by_one > len(scored) else {})

    def start_run(
        self, eval_set: EvalSet, settings: dict[str, Any], packages: Sequence[str] = ()
    ) -> Run:
        require_extra("openai")
        own = settings | {"max_tokens": self.max_tokens} | self.settings | settings
        return eval_set.start_run(["openai", *packages], own, model=self.name)

    @property
    def settings(self) -> dict[str, Any]:
        """The fields are signed by a hash, since signatures are published."""
        fields = digest(self.request_fields)[:8] if self.request_fields else None
        own = {"reasoning_effort": self.reasoning_effort, "request_fields": fields}
        own["tokenizer"] = self.tokenizer and model_name(self.tokenizer)
        return {"server": urlsplit(self.url).hostname} | {k: v for k, v in own.items() if v}

    def record(self, eval_set: EvalSet) -> Run:
        if not self.scores_labels:
            require_options_shown(eval_set)
            return self.start_run(eval_set, {"scoring": GENERATED})
        own = {"scoring": BY_LIKELIHOOD, "max_tokens": None, "context": self.context}
        return self.start_run(eval_set, own | self.reader.settings)

    def evaluate(
        self, eval_set: EvalSet, fresh: bool = False, progress: Progress = no_progress
    ) -> Run:
        """Score a task with labels."""
        run = self.record(eval_set)
        if self.scores_labels:
            return finish_scored(eval_set, run, score_labels(self, eval_set, run, fresh, progress))
        task = eval_set.benchmark.task
        self._check_loaded(task, run)
        prompts, texts = eval_set.prompts, self._texts(task, fresh)

        def keep(prompt: Prompt, reply: Completion) -> GeneratedAnswer:
            answer = read_label(eval_set, prompt, reply)
            if answer.needs_judge:  # so that a judge can be added without asking again
                texts.add(_key(prompt), reply)
            return answer

        answers = self._answers(prompts, self._labels(eval_set, fresh), keep, run, progress)
        return finish_judged(
            eval_set, run, answers, lambda n: texts.known[_key(prompts[n])].text, fresh, progress
        )

    def score(
        self,
        task: Task,
        requests: Sequence[LoglikelihoodRequest],
        run: Run | None,
        fresh: bool,
        progress: Progress,
    ) -> list[list[float]]:
        """Return the log-probability of each request's choices."""
        from benchbuild.models.server_scoring import ServerScorer

        self._check_loaded(task, run)
        results, new = self._scores(task, fresh), self.unscored(task, requests, fresh)
        tally(run, reused=sum(request.key not in new for request in requests))
        if new:
            with timed(run), closing(self._client()) as client:
                scorer = ServerScorer(client, self.reader)
                if run:
                    run.details["method"] = "echo" if scorer.echoes else "forced tokens"
                # Side by side, llama.cpp's requests would take each other's cached prompts.
                sender = self if scorer.echoes else dataclasses.replace(self, concurrency=1)
                sender._send_all(new, lambda k: results.add(k, scorer.score(new[k])), run, progress)
        return [results.known[request.key] for request in requests]

    def unscored(
        self, task: Task, requests: Iterable[LoglikelihoodRequest], fresh: bool
    ) -> dict[str, LoglikelihoodRequest]:
        known = self._scores(task, fresh).known
        return {key: request for request in requests if (key := request.key) not in known}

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
        require_extra("openai")
        self._check_loaded(task, run)
        texts = self._answers(prompts, self._texts(task, fresh), _whole, run, progress)
        # Where the server's template opens the reasoning, only its end shows in a reply.
        reasons = any(ends_reasoning(each.text) for each in texts)
        if not reasons and any(_may_be_reasoning(each) for each in texts):
            reasons = self._starts_in_reasoning(task, fresh)
        answers = (without_thinking(t.text, reasons and _may_be_reasoning(t)) for t in texts)
        return [replace(t, text=decoding.trim(a)) for t, a in zip(texts, answers, strict=True)]

    def _starts_in_reasoning(self, task: Task, fresh: bool) -> bool:
        """Send a request whose reasoning is short, with room to finish it."""
        from benchbuild.models.api_client import TooLong

        cache = self._texts(task, fresh)
        [reply] = self._answers([_SHORT_REQUEST], cache, _whole, None, no_progress)
        if reply.cut and self.max_tokens < Served.max_tokens and not ends_reasoning(reply.text):
            roomier = dataclasses.replace(self, max_tokens=Served.max_tokens)
            with suppress(TooLong):  # a context so small is not a reasoning model's
                return roomier._starts_in_reasoning(task, fresh)
        return reply.reasoned or ends_reasoning(reply.text)

    def written(
        self, task: Task, prompts: Sequence[Prompt], fresh: bool
    ) -> list[Completion | None]:
        """Return the cached text for each prompt, or None. Nothing is sent."""
        known = self._texts(task, fresh).known
        found = (known.get(_key(prompt)) for prompt in prompts)
        return [each if each and not each.empty else None for each in found]

    def _identity(self, task: Task) -> object:
        identity = self.url.rstrip("/"), self.name, self.max_tokens, self._fields
        changes = WeightsHistory(task, self.url, self.name).changes
        return (*identity, changes) if changes else identity

    @property
    def _fields(self) -> dict[str, Any]:
        effort = {"reasoning_effort": self.reasoning_effort} if self.reasoning_effort else {}
        return {**effort, **self.request_fields}

    def _client(self) -> "Client":
        from benchbuild.models.api_client import Client

        waits = self.timeout, self.retries
        return Client(self.url, self.name, self.key_env, self.max_tokens, *waits, self._fields)

    def _check_loaded(self, task: Task, run: Run | None) -> None:
        from benchbuild.models.loaded_model import identify_model, require_same_model

        try:
            client = dataclasses.replace(self, reasoning_effort=None, request_fields={})._client()
        except UserError:  # cached answers need no key
            return
        with closing(client):
            loaded, weights = identify_model(client, self.name)
        if loaded:
            require_same_model(task, self.url, self.name, loaded)
            if run and "loaded" not in run.details:
                run.details["loaded"] = loaded.name
                if loaded.name not in self.name:
                    run.notes.append(f"The answers are from {loaded.name}, which the server has.")
        if weights and WeightsHistory(task, self.url, self.name).update(weights) and run:
            run.notes.append(
                f'"{self.name}" has changed on the server, so no earlier answer was reused. '
                "Other runs under this name are from the earlier model: repeat them."
            )

    def _labels(self, eval_set: EvalSet, fresh: bool) -> ResponseCache[GeneratedAnswer]:
        task = eval_set.benchmark.task
        labels = ResponseCache(task, self._identity(task), GeneratedAnswer, fresh)
        if eval_set.judge:  # it needs the texts, which `redact` may have deleted
            texts, known = self._texts(task, fresh).known, labels.known.items()
            labels.known = {
                key: each for key, each in known if key in texts or not each.needs_judge
            }
        return labels

    def _scores(self, task: Task, fresh: bool) -> ResponseCache[list[float]]:
        return ResponseCache(task, (self._identity(task), BY_LIKELIHOOD), list[float], fresh)

    def _texts(self, task: Task, fresh: bool) -> ResponseCache[Completion]:
        return ResponseCache(task, self._identity(task), Completion, fresh, TEXTS)

    def unsent(self, eval_set: EvalSet, fresh: bool) -> Iterable[Prompt]:
        task = eval_set.benchmark.task
        if task.type.answer_kind.is_chosen_by_model:
            return _unanswered(eval_set.prompts, self._labels(eval_set, fresh)).values()
        return _unanswered(eval_set.prompts, self._texts(task, fresh)).values()

    def _answers(
        self,
        prompts: Sequence[Prompt],
        results: ResponseCache[Kept],
        keep: Callable[[Prompt, Completion], Kept],
        run: Run | None,
        progress: Progress,
    ) -> list[Kept]:
        from benchbuild.models.loaded_model import pass_effort

        new, keys = _unanswered(prompts, results), [_key(prompt) for prompt in prompts]
        tally(run, reused=sum(key not in new for key in keys))
        if new:
            with timed(run), closing(self._client()) as client:
                if self.reasoning_effort:
                    pass_effort(client, self.reasoning_effort)
                # The longest goes first, so that a context that is too short shows at once.
                order = sorted(new, key=lambda key: -len(new[key].text.encode()))
                ask = partial(_ask, client, TruncationCheck(self.url, client.ask))
                self._send_all(
                    order, lambda k: results.add(k, keep(new[k], ask(new[k]))), run, progress
                )
        if run and (empty := len(_unanswered(prompts, results))):
            run.details["unanswered"] = run.details.get("unanswered", 0) + empty
        return [results.known[key] for key in keys]

    def _send_all(
        self, keys: Iterable[str], send: Callable[[str], None], run: Run | None, progress: Progress
    ) -> None:
        from benchbuild.models.api_client import Crowded

        waiting, concurrency = dict.fromkeys(keys), self.concurrency
        total = len(waiting)

        def send_one(key: str) -> None:
            send(key)
            del waiting[key]

        send_one(next(iter(waiting)))  # alone, so that a wrong key or name costs one request
        while waiting:
            with ThreadPoolExecutor(concurrency) as pool:
                try:
                    for job in as_completed([pool.submit(send_one, key) for key in list(waiting)]):
                        job.result()
                        what = f"Asking about {run.task}" if run else "Asking"
                        progress(what, total - len(waiting), total)
                except Crowded:
                    if concurrency == 1:
                        raise
                    concurrency //= 2
                finally:  # requests already sent are paid for, so they finish
                    pool.shutdown(cancel_futures=True)


def _may_be_reasoning(reply: Completion) -> bool:
    """Even a server that sets reasoning apart may give it as the answer, if it is unfinished."""
    return reply.cut and not reply.reasoned and bool(without_thinking(reply.text))


def _whole(prompt: Prompt, reply: Completion) -> Completion:
    return reply


def _key(prompt: Prompt) -> str:
    """Hash a request. Labels' words are part of it, but a single word is a hidden reference."""
    words = prompt.wording.words
    return digest(prompt.messages, words if len(words) > 1 else ())


def _unanswered(prompts: Sequence[Prompt], results: ResponseCache[Kept]) -> dict[str, Prompt]:
    """Find the prompts to send. An empty reply is usually a server's fault, so it is sent again."""
    keyed, known = {_key(prompt): prompt for prompt in prompts}, results.known
    return {key: prompt for key, prompt in keyed.items() if key not in known or known[key].empty}


def _ask(
    client: "Client", truncation: TruncationCheck, prompt: Prompt, dropped: int = 0
) -> Completion:
    from benchbuild.models.api_client import Crowded, TooLong

    for _ in range(TRIES_WHILE_EMPTY):
        try:
            reply = client.ask(prompt.messages)
        except TooLong as error:
            if not prompt.shots or isinstance(error, Crowded):
                raise
            return _ask(client, truncation, prompt.cut_to(prompt.shots - 1), dropped + 1)
        if not reply.empty:
            break
    try:
        truncation.check(prompt.messages, reply.tokens[0])
    except TooLong as error:  # a server that refuses the check's longer prompt cuts nothing
        if isinstance(error, Crowded):
            raise
    return replace(reply, dropped=dropped)
