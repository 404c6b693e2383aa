"""The warnings that `check` found, kept for the card: an export has no time to seek them."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec

from benchbuild.audit import CAN_BE_ERRORS, NEED_OPTIONS, Finding
from benchbuild.audit.findings import BEFORE_CUES
from benchbuild.core.disk import replace_files
from benchbuild.curate.benchmark import Benchmark
from benchbuild.project.registers import Change, Register

_KEY = "warnings"


def remember_warnings(benchmark: Benchmark, findings: Iterable[Finding]) -> None:
    """Without any item's words. What can be an error, every export seeks anew."""
    kept = [
        Finding(each.code, each.severity, without_cues(each.message), about=each.about)
        for each in findings
        if each.severity == "warning" and each.code not in CAN_BE_ERRORS | NEED_OPTIONS
    ]
    if benchmark.splits["test"]:
        with suppress(OSError):  # a project can be checked where it cannot be changed
            replace_files(_register(benchmark).files_to_set(_KEY, kept))


def recall_warnings(benchmark: Benchmark) -> list[Finding] | None:
    """None if this version of the data has not been checked."""
    checks = _register(benchmark).values()
    return [finding for check in checks for finding in check] if checks else None


def without_cues(message: str) -> str:
    """A shortcut's cues are words of test items, each with its label."""
    return message.partition(BEFORE_CUES)[0]


def _register(benchmark: Benchmark) -> Register[list[Finding]]:
    folder, format_1 = benchmark.task.folder / "runs" / "checks" / benchmark.hash, {}
    with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        stored = folder.with_suffix(".json").read_bytes()
        format_1[benchmark.hash] = Change(_KEY, msgspec.json.decode(stored, type=list[Finding]))
    return Register(folder, list[Finding], format_1)
