"""The files of an append-only journal: one file of JSON Lines for each command or sitting."""

import io
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from typing import cast

import msgspec

from benchbuild.core.conflicts import MARKER, merge_by_union
from benchbuild.core.disk import put_in_place, replace_file, sync_folder, temporary_file
from benchbuild.core.events import AnyEvent, Batch, File, Header, Revert
from benchbuild.core.items import digest
from benchbuild.project.settings import check_format
from benchbuild.project.steps import Journal, Step

CONFLICT = "is a git conflict marker"
_Line = AnyEvent | Batch | Header | File | Revert
_NOT_EVENTS = {Batch, Header, File, Revert}
_decoder: msgspec.json.Decoder[_Line] = msgspec.json.Decoder(_Line)
_encoder = msgspec.json.Encoder()
_BLOCK = 1 << 16  # bytes decoded at a time
_NAME = re.compile(r"(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-(\d{3})\d{3}-([0-9a-f]{8})")


def read_journal(folder: Path) -> tuple[list[AnyEvent], list[str]]:
    """Every event that is not undone, once, and a message for each line that could not be read."""
    journal = read_steps(folder)
    return journal.events, journal.damage


def read_steps(folder: Path) -> Journal:
    steps: dict[str, Step] = {}
    damage: list[str] = []
    for path in journal_files(folder):
        step = _read_step(path, damage)
        # A synced folder may keep two copies of a file, of which one is longer, or not yet erased.
        if (first := steps.setdefault(step.id, step)) is not step:
            first.reverts += step.reverts
            for file, events in step.parts.items():
                known = {event.id: event for event in first.parts.setdefault(file, [])}
                first.parts[file] += [event for event in events if known.get(event.id) != event]
    return Journal(list(steps.values()), damage)


def _read_step(path: Path, damage: list[str]) -> Step:
    step = Step(_header_from_name(path.name))
    events = step.parts.setdefault("", [])
    for lines in _read_file(path, damage):
        if _NOT_EVENTS.isdisjoint(map(type, lines)):
            events += cast("list[AnyEvent]", lines)
            continue
        for line in lines:
            match line:
                case Header():
                    check_format(line.format, f"journal/{path.name}")
                    step.header = line if line.id else step.header
                case File():
                    events = step.parts.setdefault(line.id, [])
                case Revert():
                    step.reverts.append(line)
                case Batch():
                    events += line.events
                case _:
                    events.append(line)
    return step


def _header_from_name(name: str) -> Header:
    """In format 1, only the name of a step's file tells its id and its time."""
    if found := _NAME.match(name):
        return Header(1, id=found[8], at=found.expand(r"\1-\2-\3T\4:\5:\6.\7+00:00"))
    return Header(1, id=digest(name)[:8])


def journal_files(folder: Path) -> list[Path]:
    # On a memory stick or in an archive, macOS puts a `._NAME` beside each file.
    return sorted(path for path in folder.glob("*.jsonl") if not path.name.startswith("._"))


def _read_file(path: Path, damage: list[str]) -> Iterator[list[_Line]]:
    with path.open("rb") as file:
        while block := file.read(_BLOCK) + file.readline():
            try:
                yield _decoder.decode_lines(block.removeprefix(BOM_UTF8))
            except (msgspec.DecodeError, UnicodeDecodeError):
                before = path.read_bytes().count(b"\n", 0, file.tell() - len(block))
                yield _salvage(block, f"journal/{path.name}", before, damage)


def _salvage(block: bytes, name: str, lines_before: int, damage: list[str]) -> list[_Line]:
    lines = []
    for number, raw in enumerate(io.BytesIO(block.removeprefix(BOM_UTF8)), lines_before + 1):
        try:
            lines += _decoder.decode_lines(raw)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            fault = f"is damaged ({error})" if raw.endswith(b"\n") else "was cut off"
            fault = CONFLICT if MARKER.match(raw) else fault
            damage.append(f"{name}, line {number}: {fault}; the rest was read.")
    return lines


def _new_path(folder: Path, id: str) -> Path:
    # The writer's name stays out of it, since a file's name is hard to erase from backups.
    return folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{id}.jsonl"


def write_step(folder: Path, step: Step) -> None:
    """Store one command's events in a file of their own: all of them, or none."""
    lines: list[_Line] = [step.header, *step.reverts, *step.parts.get("", ())]
    for file, events in step.parts.items():
        if file:
            lines += [File(file), *events]
    replace_file(_new_path(folder, step.id), _encoder.encode_lines(lines))


class Appender:
    """Stores a sitting's events as they happen. Nobody else ever writes to its file."""

    def __init__(self, folder: Path, header: Header) -> None:
        self._folder, self._header = folder, _encoder.encode_lines([header])
        self._path = _new_path(folder, header.id)

    def append(self, events: Sequence[AnyEvent]) -> None:
        """Return once the events are on disk. On OSError, they are not stored."""
        line = _one_line(events)
        self._folder.mkdir(exist_ok=True)
        # Opened anew each time: git and synced folders replace files under a running program.
        with self._path.open("ab", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            try:
                unwritten = line if size else self._header + line
                while unwritten:
                    unwritten = unwritten[file.write(unwritten) :]
                os.fsync(file.fileno())
                if not size:
                    sync_folder(self._folder)
                    sync_folder(self._folder.parent)
            except OSError:
                # If the truncation fails too, the next line must not follow a half-written one.
                self._path = _new_path(self._folder, token_hex(4))
                with suppress(OSError):
                    file.truncate(size)
                raise


def rewrite_journal(folder: Path, change: Callable[[AnyEvent], AnyEvent | None]) -> None:
    """The one exception to appending: change or drop events in place, for `redact`."""
    paths = journal_files(folder)
    while paths:
        paths = _rewrite_files(paths, change)


def _rewrite_files(paths: list[Path], change: Callable[[AnyEvent], AnyEvent | None]) -> list[Path]:
    """A full disk changes none. Returns those that someone's sitting has appended to meanwhile."""
    ready, grown = [], []
    with ExitStack() as stack:
        for path in paths:
            before = path.read_bytes()
            after = b"".join(_rewritten(raw, change) for raw in io.BytesIO(before))
            if after != before:
                ready.append((path, len(before), stack.enter_context(temporary_file(path, after))))
        if ready:
            merge_by_union(paths[0].parent)
        for path, size, temporary in ready:
            if path.stat().st_size == size:
                put_in_place(temporary, path)
            else:
                grown.append(path)
    return grown


def _rewritten(raw: bytes, change: Callable[[AnyEvent], AnyEvent | None]) -> bytes:
    try:
        line = _decoder.decode(raw.removeprefix(BOM_UTF8))
    except (msgspec.DecodeError, UnicodeDecodeError):
        return b""  # a half-written line counts for nothing, and may hold what is to be erased
    if isinstance(line, Header | File | Revert):
        return raw
    events = line.events if isinstance(line, Batch) else [line]
    changed = [event for event in map(change, events) if event]
    return raw if changed == events else _one_line(changed) if changed else b""


def _one_line(events: Sequence[AnyEvent]) -> bytes:
    return _encoder.encode_lines([events[0] if len(events) == 1 else Batch(list(events))])
