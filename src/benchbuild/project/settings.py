"""Reading a project's small files: the settings that the team edits, and JSON records."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from benchbuild.core.conflicts import refuse_marker
from benchbuild.core.errors import UserError

FORMAT = 2  # of everything that a project stores

Kind = TypeVar("Kind")
Positive = Annotated[int, msgspec.Meta(ge=1)]


def check_format(version: object, place: str) -> None:
    if isinstance(version, int) and version > FORMAT:
        raise UserError(
            f"{place}: is in format {version}, from a newer benchbuild; this one reads up to "
            f"format {FORMAT}. Upgrade benchbuild."
        )


def read_toml(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UserError(f"{_short(path)}: is not in UTF-8, as TOML must be. Save it so.") from error
    except tomllib.TOMLDecodeError as error:
        refuse_marker(path, _short(path))
        hint = 'Quotes must be straight ("), spaces plain, and a backslash doubled.'
        raise UserError(f"{_short(path)}: is not valid TOML: {error}. {hint}") from error
    except RecursionError as error:
        raise UserError(f"{_short(path)}: is nested too deeply to be settings") from error
    check_format(table.get("format"), _short(path))
    return table


def convert(table: dict[str, Any], kind: type[Kind], path: Path) -> Kind:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise UserError(f"{_short(path)}: {str(error).replace('`$.', '`')}") from error


def read_record(path: Path, kind: type[Kind], remedy: str) -> Kind:
    """A JSON file that benchbuild wrote. `remedy` says what to do if it is damaged."""
    try:
        record = msgspec.json.decode(path.read_bytes(), type=dict)
        check_format(record.get("format"), _short(path))
        return msgspec.convert(record, kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        refuse_marker(path, _short(path))
        raise UserError(f"{_short(path)}: {error}. {remedy}") from error


def _short(path: Path) -> str:
    return f"{path.absolute().parent.name}/{path.name}"
