"""Findings that the team has considered and accepts.

`check --waive` stores them in the task's `waivers/`. A `waivers.toml`, as in format 1, counts too.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import tomlkit

from benchbuild.audit.findings import Finding, Severity
from benchbuild.core.disk import replace_files
from benchbuild.core.items import digest
from benchbuild.project.registers import Change, Register, encoded
from benchbuild.project.settings import FORMAT, convert, read_toml
from benchbuild.project.task import Task

FILE, FOLDER = "waivers.toml", "waivers"


class Waiver(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    finding: str  # its name, or its code
    reason: Annotated[str, msgspec.Meta(pattern=r"\S")]
    severity: Severity = "warning"
    message: str = ""  # as it was then
    items: list[str] = []  # of an error

    @classmethod
    def of(cls, finding: Finding, reason: str) -> "Waiver":
        items = sorted(finding.items) if finding.severity == "error" else []
        return cls(finding.name, reason, finding.severity, finding.message, items)

    def covers(self, finding: Finding) -> bool:
        """A waiver covers an error only for the items it lists. New items stop `publish` again."""
        as_seen = self.severity == "error" and set(finding.items) <= set(self.items)
        return finding.is_called(self.finding) and (finding.severity != "error" or as_seen)

    def recalled(self) -> Finding:
        """The finding as it was when it was waived."""
        code, _, about = self.finding.partition("/")
        return Finding(code, self.severity, self.message, self.items, about=about)


class _Waivers(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    waiver: list[Waiver] = []


def read_waivers(task: Task) -> list[Waiver]:
    """A finding can have two waivers, if two clones waived it separately."""
    return sorted(_register(task).values(), key=lambda waiver: waiver.finding)


def set_waivers(task: Task, waivers: Mapping[str, Waiver | None]) -> None:
    """By the finding's name. None withdraws a waiver."""
    register, files = _register(task), dict[Path, bytes]()
    for finding, waiver in waivers.items():
        files |= register.files_to_set(finding, waiver)
    replace_files(files)


def write_waivers(task: Task, waivers: Iterable[Waiver]) -> None:
    """For `redact`: store the waivers from `read_waivers` with new reasons, and erase the old."""
    register, files = _register(task), dict[Path, bytes | str]()
    current = sorted(register.values(), key=lambda waiver: waiver.finding)
    for stored, waiver in zip(current, waivers, strict=True):
        stored.reason = waiver.reason
    standing = list(map(id, register.standing.values()))
    for path, change in register.stored.items():
        if id(change) not in standing:
            change.value = None
        files[path] = encoded(change)
    if register.initial:
        kept = [c.value for c in register.initial.values() if c.value and id(c) in standing]
        files[task.folder / FILE] = tomlkit.dumps(msgspec.to_builtins(_Waivers(waiver=kept)))
    replace_files(files)


def _register(task: Task) -> Register[Waiver]:
    path = task.folder / FILE
    written = convert(read_toml(path), _Waivers, path).waiver if path.is_file() else []
    initial = {digest(waiver): Change(waiver.finding, waiver) for waiver in written}
    return Register(task.folder / FOLDER, Waiver, initial)


def reason_for(finding: Finding, waivers: Sequence[Waiver]) -> str | None:
    return next((waiver.reason for waiver in waivers if waiver.covers(finding)), None)
