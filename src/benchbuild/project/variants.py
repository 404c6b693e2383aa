"""`variant.toml`, which marks a task as another one in a different orthography."""

from pathlib import Path

import msgspec
import tomlkit

from benchbuild.core.disk import replace_file
from benchbuild.project.settings import FORMAT, convert, read_toml
from benchbuild.project.task import Task

FILE = "variant.toml"


class Variant(msgspec.Struct, forbid_unknown_fields=True):
    of: str  # the original's name
    data_hash: str = ""  # in format 1, the original's when this was last derived
    format: int = FORMAT


def read_variant(task: Task) -> Variant | None:
    path = task.folder / FILE
    return convert(read_toml(path), Variant, path) if path.is_file() else None


def write_variant(folder: Path, variant: Variant) -> None:
    replace_file(folder / FILE, tomlkit.dumps({"format": variant.format, "of": variant.of}))
