"""Keeping the names of local files and folders, which runs record, out of reports and cards."""

import re
from pathlib import Path, PureWindowsPath

from benchbuild.baselines.icl.resources import BY_TRANSLATOR
from benchbuild.core.items import digest

# How paths begin on any system. A Hub name has only one slash.
_PATH = re.compile(r"/|~|\\\\|\w:[/\\]|\.\.?[/\\]|[\w.-]+/[^/]*[^\s/]/|[\w. -]+(\\[\w. -]+)+\\?$")
_WITHHELD_HASHES = ("data", "prompt")  # of the answers, which could be tried one after another


def model_name(model: str, root: Path | None = None) -> str:
    """Of a path, only the last part. `root` tells the folder `models/ours` from a Hub name."""
    is_path = _PATH.match(model) or ("/" in model and root and (root / model).exists())
    return PureWindowsPath(model).name or "model" if is_path else model


def setting_value(setting: str, value: str) -> str:
    """A file stands as a short hash, which still tells two runs apart."""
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
    parts = []
    for part in stored.split("|"):
        key, colon, value = part.partition(":")
        if not (secret and key in _WITHHELD_HASHES):
            shown = model_name(value, root) if key in ("model", "judge") else value
            parts.append(key + colon + setting_value(key, shown))
    return "|".join(parts)


def _file(name: str) -> str:
    return f"file-{digest(name)[:4]}"
