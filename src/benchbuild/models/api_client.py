"""One request to an OpenAI-compatible server, through the official client."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import openai

from benchbuild.baselines.llm.decoding import Completion
from benchbuild.core.errors import UserError

# A company's key goes to that company alone, unless the user says otherwise with --key-env.
KEY_VARIABLES = {"api.openai.com": "OPENAI_API_KEY", "api.anthropic.com": "ANTHROPIC_API_KEY"}
OTHER_KEY_VARIABLE = "BENCHBUILD_API_KEY"
_OPENAI, _OPENROUTER = "api.openai.com", "openrouter.ai"
# Otherwise OpenRouter cuts the middle out of a prompt that exceeds a context of 8k or less.
_NO_COMPRESSION = {"plugins": [{"id": "context-compression", "enabled": False}]}
_TOO_LONG = re.compile(
    r"context.(length|size|window)|too long|(model|allowed) length|input token count", re.I
)
# In a 400. A gateway has its own code, and quotes the provider's.
_FILTERED = re.compile(
    r"content_filter|content_?policy_?violation|invalid_prompt"
    r"|Content Exists Risk|data_inspection_failed",  # from DeepSeek and Alibaba
    re.I,
)
_NO_CREDIT = "insufficient_quota"
_FLAGGED = re.compile(r"flagged|moderation|content_policy")  # in OpenRouter's 403
# How OpenRouter, vLLM, SGLang and DeepSeek end a reply after a fault.
_BROKEN_OFF = ("error", "abort", "aborted", "insufficient_system_resource")
_LOOKUP_SECONDS = 10
_CROWDED = "Context size has been exceeded"
_RETRY_DELAY = re.compile(rb'"retryDelay"\s*:\s*"([\d.]+s)"')  # in the body of Gemini's 429
Reply = TypeVar("Reply")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


class TooLong(UserError):
    """The prompt does not fit in the model's context."""


class Crowded(TooLong):
    """The requests that llama.cpp has in hand do not fit in the context that they share."""


class Rejected(UserError):
    """The server does not take such a request."""

    def __init__(self, url: str, reason: str, remedy: str) -> None:
        super().__init__(f"{url}: {reason}\n{remedy}")
        self.reason = reason


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning: object = None  # servers name it in two ways
    reasoning_content: object = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    error: object = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice] | msgspec.UnsetType | None = msgspec.UNSET
    usage: _Usage | None = None
    error: object = None  # gateways report a provider's fault so, with status 200
    timings: object = None  # from llama.cpp


class _Slot(msgspec.Struct):
    n_ctx: int = 0


class _Properties(msgspec.Struct):
    default_generation_settings: _Slot


def key_variable(url: str, key_env: str | None) -> str | None:
    """The variable with this server's key. None, if it gets the general one."""
    return key_env or KEY_VARIABLES.get(str(urlsplit(url).hostname))


class Client:
    def __init__(
        self,
        url: str,
        model: str,
        key_env: str | None,
        budget: int,
        timeout: float,
        retries: int,
        fields: Mapping[str, Any],
    ) -> None:
        """`fields` are added to each request, and take the place of ours."""
        self.url, host = url, str(urlsplit(url).hostname)
        self.fields = (_NO_COMPRESSION if host.endswith(_OPENROUTER) else {}) | dict(fields)
        self.root, self._budget = url.rstrip("/").removesuffix("/v1"), budget
        self._variable = key_variable(url, key_env)
        self._key = os.environ.get(self._variable or OTHER_KEY_VARIABLE, "").strip()
        if self._variable and not self._key:
            raise UserError(f"Put the key for {url} in the environment as {self._variable}.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError("The API key in the environment has invalid characters. Copy it again.")
        # Ollama knows only the name that OpenAI has deprecated. Models that refuse it say so.
        # `stop` is never sent: reasoning models refuse it, or would meet it in their reasoning.
        limit = "max_completion_tokens" if host == _OPENAI else "max_tokens"
        self._parameters: dict[str, Any] = {"model": model, limit: budget, "temperature": 0}
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            timeout=timeout,
            max_retries=retries,
            # A redirect would hand the test items to a server that nobody named.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                event_hooks={"response": [_set_error_status, _set_retry_after]},
            ),
        )
        if host != _OPENAI:  # the client takes these from the environment, for any server
            self._client.organization = self._client.project = None

    def ask(self, messages: Any) -> Completion:
        sent = self._parameters
        try:
            raw = self._client.chat.completions.with_raw_response.create(
                messages=messages, extra_body=self.fields, **sent
            )
            completion = msgspec.json.decode(raw.content, type=_Completion)
        except openai.PermissionDeniedError as error:
            if _FLAGGED.search(_reason(error)):
                return Completion("", refused=True)
            raise self._explain(error) from None
        except openai.BadRequestError as error:
            if _FILTERED.search(f"{error.code} {_reason(error)}"):
                return Completion("", refused=True)
            if "output limit was reached" in _reason(error):  # all of it went on reasoning
                return Completion("", cut=True)
            if (adapted := _adapted(sent, error)) == sent:
                raise self._explain(error) from None
            self._parameters = adapted
            return self.ask(messages)
        except openai.OpenAIError as error:
            raise self._explain(error) from None  # the cause may quote the key
        except (msgspec.DecodeError, UnicodeDecodeError):
            completion = _Completion()
        if completion.error:
            raise self._explain(completion.error)
        if completion.choices is msgspec.UNSET and not completion.usage:  # Gemini may give none
            raise UserError(f"{self.url}: does not answer as the OpenAI API does.")
        choice = (completion.choices or [_Choice()])[0]
        if choice.finish_reason in _BROKEN_OFF:
            raise self._explain(choice.error or "The server stopped in the middle of a reply.")
        written = _written(choice, completion.usage, {**sent, **self.fields})
        if completion.timings and written.cut and written.tokens[1] < self._budget:
            self._require_room(sum(written.tokens))
        return written

    def _require_room(self, tokens: int) -> None:
        """llama.cpp takes a prompt that leaves no room for the reply, and then cuts the reply."""
        found = self.get(f"{self.root}/props", _Properties)
        if found and 0 < (context := found.default_generation_settings.n_ctx) <= tokens + 1:
            raise TooLong(
                f"{self.url}: its context of {context:,} tokens ran out in the middle of a reply. "
                "Start llama-server with a larger --ctx-size, or lower --max-tokens."
            )

    def complete(self, kind: type[Reply], **fields: Any) -> Reply | None:
        """Have one token written after a prompt. None, if the reply is not of that `kind`."""
        try:
            raw = self._client.completions.with_raw_response.create(
                model=self._parameters["model"],
                max_tokens=1,
                temperature=0,
                extra_body=self.fields,
                **fields,
            )
            return msgspec.json.decode(raw.content, type=kind)
        except openai.OpenAIError as error:
            # The server also counts the last token that is scored, and the one that it writes.
            limit = "--max-length to a few tokens below the server's context"
            raise self._explain(error, limit) from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            return None

    def get(self, path: str, kind: type[Reply]) -> Reply | None:
        """Look up what the server says of itself. None, if it says nothing of that `kind`."""
        brief = self._client.with_options(max_retries=0, timeout=_LOOKUP_SECONDS)
        brief.organization, brief.project = self._client.organization, self._client.project
        try:
            return msgspec.json.decode(brief.get(path, cast_to=bytes), type=kind)
        except (openai.OpenAIError, msgspec.DecodeError, UnicodeDecodeError):
            return None

    def close(self) -> None:
        self._client.close()

    def _explain(self, error: object, limit: str = "--max-tokens") -> UserError:
        reason = _reason(error)
        message_text = " ".join((reason.replace(self._key, "…") if self._key else reason).split())
        status = getattr(error, "status_code", 0)
        details = " ".join(
            [message_text, *(str(getattr(error, name, "")) for name in ("code", "type"))]
        )
        if _CROWDED in details or (status in (400, 413, 422) and _TOO_LONG.search(details)):
            kind = Crowded if _CROWDED in details else TooLong
            return kind(f"{self.url}: {message_text[:300]}\nLower {limit}, or use another model.")
        remedy = "The answers so far are kept. Run the same command to continue."
        if status in (401, 403):
            remedy = f"Put the key in {self._variable or OTHER_KEY_VARIABLE}, or use --key-env."
        elif status == 404:
            remedy = "Check --model, and whether --server should end in /v1."
        elif status // 100 == 3:
            remedy = "Redirects are not followed. Give --server the final address."
        elif status == 402 or _NO_CREDIT in details:
            remedy = f"The account has no credit left, and waiting will not help. {remedy}"
        elif status in (400, 422) and re.search(r"max_(completion_|new_)?tokens", message_text):
            remedy = "Lower --max-tokens."
        elif status == 429:
            remedy = f"Lower --concurrency, or wait. {remedy}"
        elif isinstance(error, openai.APITimeoutError):
            remedy = f"Raise --timeout. {remedy}"
        elif isinstance(error, openai.APIConnectionError):
            remedy = f"Is the server running? {remedy}"
        if status in (400, 404, 405, 422, 501):
            return Rejected(self.url, message_text[:300], remedy)
        return UserError(f"{self.url}: {message_text[:300]}\n{remedy}")


def _reason(error: object) -> str:
    """The client's own text has only the field `message`, and many servers explain elsewhere."""
    if not isinstance(error, openai.APIStatusError) or not (body := error.body):
        return str(error)
    if isinstance(body, dict) and body.get("message") and "metadata" not in body:
        return str(error)
    return f"Error code: {error.status_code} - {body}"


def _set_error_status(response: Any) -> None:
    """OpenRouter may send 200 before a request fails. The error's code is then the true status."""
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        reply = msgspec.json.decode(response.read(), type=_Completion)
        error = reply.error or (reply.choices[0].error if reply.choices else None)
        if response.is_success and isinstance(error, dict) and error.get("code") in range(400, 600):
            response.status_code = error["code"]


def _set_retry_after(response: Any) -> None:
    """Turn what a server says of its rate limit into Retry-After, which the client obeys."""
    headers = response.headers
    body = response.read() if response.is_error else b""
    if _NO_CREDIT.encode() in body or _CROWDED.encode() in body:
        headers["x-should-retry"] = "false"
    if response.status_code != 429:
        return
    spent = [n for n in ("requests", "tokens") if headers.get(f"x-ratelimit-remaining-{n}") == "0"]
    waits = [_seconds(headers.get(f"x-ratelimit-reset-{name}", "")) for name in spent or ["tokens"]]
    # Gemini rounds its wait down, and a retry that comes too early is wasted.
    waits += (_seconds(delay.decode()) + 1 for delay in _RETRY_DELAY.findall(body))
    if max(waits) and not {"retry-after", "retry-after-ms"} & headers.keys():
        headers["retry-after"] = str(max(waits))


def _seconds(duration: str) -> float:
    """Parse a duration such as 6m0s or 20ms."""
    parts = re.findall(r"(\d+(?:\.\d+)?)(ms|s|m|h)", duration[:40])
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)


def _adapted(parameters: dict[str, Any], error: openai.BadRequestError) -> dict[str, Any]:
    """Change a parameter that was refused. Reasoning models refuse max_tokens and temperature."""
    adapted, message_text = dict(parameters), _reason(error)
    refused = error.param == "max_tokens" and error.code == "unsupported_parameter"
    if "max_tokens" in adapted and (
        refused or re.search(r"max_completion_tokens\W+instead", message_text)
    ):
        adapted["max_completion_tokens"] = adapted.pop("max_tokens")
    elif error.param == "temperature" or "temperature" in message_text.lower():
        adapted.pop("temperature", None)
    return adapted


def _written(choice: _Choice, usage: _Usage | None, sent: dict[str, Any]) -> Completion:
    message, usage = choice.message or _Message(), usage or _Usage()
    content = message.content or ""
    if isinstance(content, list):  # parts, of which the reasoning has another type
        content = "".join(
            str(part.get("text", "")) for part in content if part.get("type") == "text"
        )
    return Completion(
        content or message.refusal or "",
        cut=choice.finish_reason in ("length", "model_length"),
        refused=bool(message.refusal) or str(choice.finish_reason).startswith("content_filter"),
        tokens=(usage.prompt_tokens or 0, usage.completion_tokens or 0),
        greedy=sent.get("temperature") == 0,
        reasoned=bool(str(message.reasoning or message.reasoning_content or "").strip()),
    )
