"""Keeping the folders of a model's path out of what is published."""

import re
from pathlib import PureWindowsPath

MODEL_CREDIT = "Model-written by "
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.:@+-]+(?<!\.gguf)")  # llama.cpp's models/a.gguf is a file
_PATH_START = re.compile(r"[/\\~]|\w:[/\\]")
# A slash in brackets or before a space is not a path's: "NLLB (en/de)", "GPT-4 w/ examples".
_NOT_SEPARATORS = re.compile(r"\(.*?\)|\[.*?\]|\{.*?\}|<.*?>|/ ")


def without_folders(model: str) -> str:
    """The last part of a path of any system. A Hub name or a plain name stays as it is."""
    has_separator = re.search(r"[/\\]", _NOT_SEPARATORS.sub("", model))
    if _PATH_START.match(model) or (has_separator and not _HUB_NAME.fullmatch(model)):
        return PureWindowsPath(model).name or "model"
    return model


def public_models(models: str) -> str:
    """For one model, or several with commas between them, as in an item's `model` tag."""
    return ", ".join(map(without_folders, models.split(", ")))


def public_tag(tag: str, value: str) -> str:
    return public_models(value) if tag == "model" else value


def public_credit(credit: str) -> str:
    """Items that a model wrote may be stored with the model's whole path in their credit."""
    if not credit.startswith(MODEL_CREDIT):
        return credit
    models, separator, rest = credit.removeprefix(MODEL_CREDIT).partition("; ")
    return MODEL_CREDIT + public_models(models) + separator + rest
