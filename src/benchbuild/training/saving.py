"""The folder of an adapted model, which is whole or is not there."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from secrets import token_hex
from shutil import rmtree
from typing import Any

import msgspec
from safetensors import SafetensorError

from benchbuild.core.disk import put_in_place
from benchbuild.core.errors import UserError
from benchbuild.models.lookup import quiet_transformers
from benchbuild.training.classifier_saving import RECORD_FILE, SIGNATURE_FILE, check_folder, holds


def check_output(folder: Path, model: str) -> None:
    if os.path.ismount(folder) or folder.resolve() in (Path.cwd(), *Path.cwd().parents):
        raise UserError(f"{folder}: cannot be replaced as a whole. Name a new folder inside it.")
    check_folder(folder, model)
    if any(folder.iterdir()) and not _read_record(folder):  # which tells its files from others
        raise UserError(f"{folder}: holds a model that another command saved. Name a new folder.")


def save_folder(
    folder: Path, signature: str, record: Mapping[str, Any], *writers: Callable[[Path], object]
) -> None:
    """An earlier model gives way, and what else its folder held stays."""
    folder = folder.resolve()
    new, old = (folder.with_name(f".{folder.name}.{end}") for end in ("new", token_hex(4)))
    rmtree(new, ignore_errors=True)  # left by a kill
    try:
        with quiet_transformers():
            for write in writers:
                write(new)
        (new / SIGNATURE_FILE).write_bytes(signature.encode())
        files = sorted(path.name for path in new.iterdir())
        text = msgspec.json.format(msgspec.json.encode({**record, "files": files}))
        (new / RECORD_FILE).write_bytes(text + b"\n")
        for path in filter(Path.is_file, new.rglob("*")):
            with path.open("rb+") as file:
                os.fsync(file.fileno())
    except (SafetensorError, OSError, RuntimeError) as error:  # how they report a full disk
        rmtree(new, ignore_errors=True)
        raise UserError(f"{folder}: could not be written ({error}).") from error
    folder.mkdir(exist_ok=True)
    replaced = {*_read_record(folder).get("files", ()), *files, RECORD_FILE}
    kept = [path.name for path in folder.iterdir() if path.name not in replaced]
    put_in_place(folder, old)
    put_in_place(new, folder)
    for name in kept:
        put_in_place(old / name, folder / name)
    rmtree(old)


def saved_record(folder: Path, signature: str) -> dict[str, Any]:
    """Empty, unless the folder holds that very run, with all its files."""
    record = _read_record(folder)
    whole = all((folder / name).exists() for name in record.get("files", ()))
    return record if whole and holds(folder, signature) else {}


def _read_record(folder: Path) -> dict[str, Any]:
    try:
        return msgspec.json.decode((folder / RECORD_FILE).read_bytes(), type=dict[str, Any])
    except (OSError, msgspec.DecodeError):
        return {}
