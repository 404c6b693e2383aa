"""A pack's interface words, which a team can translate."""

from pathlib import Path

import msgspec

from benchbuild.core.resources import TEMPLATES
from benchbuild.project.settings import convert, read_toml
from benchbuild.text.normalise import fold

WORDS_FILE = "pack-words.toml"
ENGLISH = TEMPLATES / "shared" / "pack" / WORDS_FILE


class Words(msgspec.Struct, forbid_unknown_fields=True):
    format: int = 1
    direction: str = "ltr"
    interface: dict[str, str] = {}
    tasks: dict[str, str] = {}  # labels, questions, headings and hints, by their English

    def of(self, english: str) -> str:
        return self.tasks.get(english, english)

    def label(self, name: str) -> str:
        return self.tasks.get(name, name.replace("_", " "))

    def consent_question(self, licence: str) -> str:
        terms = licence or self.interface["its_licence"]
        return self.interface["consent"].replace("{licence}", terms)

    @property
    def yes_and_no(self) -> dict[str, bool]:
        """In English and as the team has translated them, folded."""
        own = {fold(self.interface["yes"]): True, fold(self.interface["no"]): False}
        return {"yes": True, "no": False} | own


def read_words(language_folder: Path) -> Words:
    english, path = convert(read_toml(ENGLISH), Words, ENGLISH), language_folder / WORDS_FILE
    if not path.is_file():
        return english
    own = convert(read_toml(path), Words, path)
    return msgspec.structs.replace(own, interface=english.interface | own.interface)
