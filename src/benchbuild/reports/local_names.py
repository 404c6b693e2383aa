"""Keeping the names of local files, folders and servers out of reports and cards."""

import re
from pathlib import Path

from benchbuild.baselines.icl.resources import BY_TRANSLATOR
from benchbuild.core.items import digest
from benchbuild.core.local_paths import without_folders

_WITHHELD_HASHES = ("data", "prompt")  # someone could try answers until these hashes match
_HASH = re.compile(r"[\da-f]{8}|host-[\da-f]{4}")  # a revision, or a host that is hidden already
PUBLIC_HOSTS = {  # any other server may be inside the team's own network
    *("api.anthropic.com", "api.deepseek.com", "api.groq.com", "api.mistral.ai", "api.openai.com"),
    *("api.together.xyz", "generativelanguage.googleapis.com", "openrouter.ai"),
    *("router.huggingface.co", "localhost", "127.0.0.1", "::1"),
}


def model_name(model: str, root: Path | None = None) -> str:
    """Only the last part of a path. `root` tells the folder `models/ours` from a Hub name."""
    if "/" in model and root and (root / model).exists():
        return without_folders(f"/{model}")
    return without_folders(model)


def unnamed_model(predictions: Path) -> str:
    """Stands for a model that the user did not name. Its file's name is not published."""
    return f"model-{digest(predictions.resolve().as_uri())[:6]}"


def setting_value(setting: str, value: str, root: Path | None = None) -> str:
    """A file or a server stands as a short hash, which still tells two runs apart."""
    if setting.endswith("server"):
        return _host(value)
    if setting == "judge":
        model, _, origin = value.rpartition("@")  # its revision or its server
        return f"{model_name(model, root)}@{_host(origin)}" if model else model_name(value, root)
    if setting == "train_on":
        sources, _, hash = value.rpartition("@")
        named = (name if "/" in name else _file(name) for name in sources.split("+"))
        return f"{'+'.join(named)}@{hash}"
    is_file = (
        setting == "parallel"
        or (setting == "word_list" and value != BY_TRANSLATOR)
        or (setting == "translator" and value.startswith("file "))
    )
    return _file(value) if is_file else value


def signature(stored: str, *, secret: bool, root: Path | None = None) -> str:
    """A run's signature as it is published. With `secret`, the test answers are withheld."""
    parts = []
    is_external = "baseline:elsewhere" in stored.split("|")
    for part in stored.split("|"):
        key, colon, value = part.partition(":")
        if not (secret and key in _WITHHELD_HASHES):
            shown = model_name(value, root) if key == "model" else value
            if key == "model" and is_external and " " not in shown:
                # Someone else's `runs/best` looks like a Hub name, and cannot be looked up here.
                shown = shown.rpartition("/")[2]
            parts.append(key + colon + setting_value(key, shown, root))
    return "|".join(parts)


def signature_parts(stored: str) -> dict[str, str]:
    return dict(part.partition(":")[::2] for part in stored.split("|"))


def _host(name: str) -> str:
    return name if name in PUBLIC_HOSTS or _HASH.fullmatch(name) else f"host-{digest(name)[:4]}"


def _file(name: str) -> str:
    return f"file-{digest(name)[:4]}"
