"""Small values that clones change apart, stored so that git and synced folders always merge them.

A change is a new file, which is named after its content and lists the changes that it replaces.
No file is edited or deleted. Two values stand side by side if neither writer saw the other's.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from benchbuild.core.items import digest
from benchbuild.project.settings import FORMAT, read_record

Value = TypeVar("Value")


class Change(msgspec.Struct, Generic[Value]):
    key: str
    value: Value | None  # None withdraws the key's value
    replaces: list[str] = []
    format: int = FORMAT


@dataclass(frozen=True)
class Register(Generic[Value]):
    folder: Path
    kind: type[Value]
    initial: Mapping[str, Change[Value]] = field(default_factory=dict)  # stored elsewhere, by id

    @cached_property
    def stored(self) -> dict[Path, Change[Value]]:
        kind = Change[self.kind]  # type: ignore[name-defined]
        paths = sorted(self.folder.glob("[!.]*.json"))
        return {path: read_record(path, kind, "Restore it from a copy.") for path in paths}

    @cached_property
    def standing(self) -> dict[str, Change[Value]]:
        """The changes that nothing replaces, by id."""
        # A synced folder's conflicted copy has more after the id in its name.
        changes = {**self.initial, **{path.name[:16]: c for path, c in self.stored.items()}}
        replaced = {id for change in changes.values() for id in change.replaces}
        return {id: change for id, change in changes.items() if id not in replaced}

    def values(self, key: str | None = None) -> list[Value]:
        """What stands for one key, or for all."""
        changes = (change for change in self.standing.values() if key in (None, change.key))
        return [change.value for change in changes if change.value is not None]

    def files_to_set(self, key: str, value: Value | None) -> dict[Path, bytes]:
        """The file that makes this the key's only value. There is none if it is so already."""
        if self.values(key) == ([] if value is None else [value]):
            return {}
        replaced = sorted(id for id, change in self.standing.items() if change.key == key)
        change = Change(key, value, replaced)
        return {self.folder / f"{digest(change)}.json": encoded(change)}


def encoded(change: Change[Value]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(change)) + b"\n"
