"""What a team's own server has loaded. llama.cpp and SGLang ignore the name that is asked for."""

from pathlib import PureWindowsPath
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec

from benchbuild.core.errors import UserError
from benchbuild.models.api_client import KEY_VARIABLES, Client
from benchbuild.models.response_cache import ResponseCache
from benchbuild.models.server_scoring import likeliest_tokens
from benchbuild.models.weights_history import Fingerprint
from benchbuild.project.task import Task

LLAMA_CPP, SGLANG, VLLM = "llamacpp", "sglang", "vllm"
# llama.cpp repeats its figures exactly. The others round differently with each batch.
_TOLERANCES = {LLAMA_CPP: 0.01, SGLANG: 0.2, VLLM: 0.2}
_OPEN_TEXT = "* * *\n\n"  # any language may follow, so training changes what is likely
_MOST_LOGPROBS = 20  # that vLLM lists


class _Weights(msgspec.Struct):
    size: int = 0


class _Card(msgspec.Struct):
    id: str
    owned_by: str | None = None
    meta: _Weights | None = None


class _Cards(msgspec.Struct):
    data: list[_Card]


class _Tag(msgspec.Struct):
    name: str
    digest: str


class _Tags(msgspec.Struct):
    models: list[_Tag]


class _Properties(msgspec.Struct):
    chat_template: str = ""
    chat_template_caps: dict[str, Any] = {}

    @property
    def ignores_effort(self) -> bool:
        supported = self.chat_template_caps.get("supports_reasoning_effort")
        return bool(self.chat_template) and not (
            supported or "reasoning_effort" in self.chat_template
        )


class LoadedModel(NamedTuple):
    name: str  # without its folder, since runs are published
    size: int  # in bytes, or 0 if the server does not say

    def __str__(self) -> str:
        return f"{self.name} ({self.size:,} bytes)" if self.size else self.name


def identify_model(client: Client, name: str) -> tuple[LoadedModel | None, Fingerprint | None]:
    cards = _cards(client)
    return _loaded_model(cards), _fingerprint(client, cards, name)


def _loaded_model(listed: list[_Card]) -> LoadedModel | None:
    """None, if the server goes by the name in each request, or does not answer."""
    cards = [card for card in listed if card.owned_by in (LLAMA_CPP, SGLANG)]
    # As a router, llama.cpp goes by the name. It then lists several models, or no weights.
    if len(cards) != 1 or not (cards[0].meta or cards[0].owned_by == SGLANG):
        return None
    return LoadedModel(PureWindowsPath(cards[0].id).name, (cards[0].meta or _Weights()).size)


def _fingerprint(client: Client, cards: list[_Card], name: str) -> Fingerprint | None:
    """None, unless the server is llama.cpp, SGLang, vLLM or Ollama."""
    tagged = name if ":" in name else f"{name}:latest"
    if owner := next((card.owned_by for card in cards if card.owned_by in _TOLERANCES), None):
        if owner == LLAMA_CPP:  # a cached prompt would change the rounding
            client.fields["cache_prompt"] = False
        logprobs = likeliest_tokens(client, _OPEN_TEXT, _MOST_LOGPROBS)
        return Fingerprint("", logprobs, _TOLERANCES[owner]) if logprobs else None
    if any(card.id == tagged for card in cards):
        tags = client.get(f"{client.root}/api/tags", _Tags) or _Tags([])
        return next((Fingerprint(tag.digest) for tag in tags.models if tag.name == tagged), None)
    return None


def require_same_model(task: Task, url: str, name: str, loaded: LoadedModel) -> None:
    """Cached answers and signatures go by the name, so one name must stay one model."""
    seen = ResponseCache(task, urlsplit(url).hostname, LoadedModel, False, "loaded")
    if name not in seen.known:
        seen.add(name, loaded)
    elif (earlier := seen.known[name]) != loaded:
        raise UserError(
            f'{url}: has {loaded} loaded, but in earlier runs "{name}" was {earlier}. '
            "Load that one again, or give this one another name with --model."
        )


def pass_effort(client: Client, effort: str) -> None:
    """llama.cpp may ignore `reasoning_effort`, unless it is given to the chat template."""
    if not any(card.owned_by == LLAMA_CPP for card in _cards(client)):
        return
    found = client.get(f"{client.root}/props", _Properties)
    if found and found.ignores_effort:
        raise UserError(
            f"{client.url}: the model's chat template takes no --reasoning-effort. To turn "
            "reasoning off, start llama-server with --reasoning off, and give --model a new name."
        )
    given = client.fields.get("chat_template_kwargs")
    others = given if isinstance(given, dict) else {}
    client.fields["chat_template_kwargs"] = {"reasoning_effort": effort, **others}


def _cards(client: Client) -> list[_Card]:
    listed = (
        None if urlsplit(client.url).hostname in KEY_VARIABLES else client.get("/models", _Cards)
    )
    return listed.data if listed else []
