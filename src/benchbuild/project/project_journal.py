"""The journal of the whole project: what people said of themselves, and what was erased."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from benchbuild.core.disk import replace_file
from benchbuild.core.errors import UserError
from benchbuild.core.events import AnyEvent, Declared
from benchbuild.core.items import digest
from benchbuild.project.journal import CONFLICT, read_steps, write_step
from benchbuild.project.settings import FORMAT, convert, read_toml
from benchbuild.project.steps import Step, distinct

_FORMAT_LINE = re.compile(rb"^((?:\xef\xbb\xbf)?format *= *)\d+", re.MULTILINE)


class _Format1Person(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    variety: str = ""
    consent: bool | None = None
    credit: str = ""
    revision: int = 0
    format: int = 1


def project_journal(root: Path) -> Path:
    return root / "datasets" / "journal"


def read_project_events(root: Path) -> list[AnyEvent]:
    journal = read_steps(project_journal(root))
    if damage := [line for line in journal.damage if CONFLICT not in line]:
        raise UserError.listing(
            [f"datasets/{line.partition(';')[0]}." for line in damage],
            "It may hold a refusal of the licence. Restore the file from git or from another copy.",
        )
    old = [event for events in format1_people(root).values() for event in events]
    return distinct([*journal.events, *old])


def write_project_events(root: Path, kind: str, events: Sequence[AnyEvent]) -> None:
    if events:
        _raise_format(root)
        write_step(project_journal(root), Step.new(kind, events))


def format1_people(root: Path) -> dict[Path, list[Declared]]:
    """Format 1's files, as events. A synced folder's conflicted copies of them count too."""
    paths = sorted(root.glob("datasets/*/people/[!.]*.toml"))
    return {path: list(_declared(path)) for path in paths}


def format1_id(name: str, revision: int, question: str, value: object, copies: str = "") -> str:
    return digest(name, revision, question, value, copies)


def _declared(path: Path) -> Iterator[Declared]:
    person = convert(read_toml(path), _Format1Person, path)
    answers = {
        "variety": person.variety or None,
        "consent": person.consent,
        "credit": person.credit,
    }
    for question, value in answers.items():
        # As in a pack, an empty credit counts as cleared if a copy of the file has it filled.
        copies = path.parents[1].name if question == "credit" else ""
        if value is not None:
            id = format1_id(person.name, person.revision, question, value, copies)
            yield Declared(id=id, by=person.name, question=question, value=value, pack=copies)


def _raise_format(root: Path) -> None:
    """A release that does not read this journal would miss a refusal, so it has to stop."""
    for path in root.glob("datasets/*/language.toml"):
        if read_toml(path).get("format") != FORMAT:
            content, found = _FORMAT_LINE.subn(rb"\g<1>%d" % FORMAT, path.read_bytes(), count=1)
            if not found:
                content = b"format = %d\n" % FORMAT + content.removeprefix(b"\xef\xbb\xbf")
            replace_file(path, content)
