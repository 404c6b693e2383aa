"""From which language into which a task's texts go."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from benchbuild.core.errors import UserError
from benchbuild.core.items import Item
from benchbuild.text.language import Language, find_language

TAG = "direction"
_CODE = r"[a-z]{3}(?:_[A-Z][a-z]{3})?"


class Direction(NamedTuple):
    source: Language
    target: Language

    def __str__(self) -> str:
        """As `find_direction` reads it. A script is named only where it is not the usual one."""
        return "-".join(
            f"{side.code}_{side.script}" if side.script in side.tag.split("-") else side.code
            for side in self
        )


def find_direction(own: Language, task: str, stated: object, items: Iterable[Item]) -> Direction:
    """The direction from the settings and the items' tags, or else from the task's name.

    By default, it is from English.
    """
    given = sorted({item.tags[TAG] for item in items if TAG in item.tags})
    if stated:
        given.insert(0, str(stated))
    if not given:
        is_named = re.fullmatch(f"{_CODE}-{_CODE}", task) and own.code in task
        given = [task if is_named else f"eng-{own.code}"]
    first, *others = (_parsed(own, task, text) for text in given)
    if other := next((way for way in others if str(way) != str(first)), None):
        raise UserError(
            f"{task}: would have both {first} and {other}, and their scores cannot be mixed. "
            f"Give each direction a task of its own, with new-task --name {first}"
        )
    return first


def _parsed(own: Language, task: str, given: str) -> Direction:
    # The team's own code may be a private one, with a hyphen of its own.
    names = re.split(r"(?<!\bx)-", given)
    try:
        pair = [find_language(name) for name in names]
    except UserError:
        pair = []
    if len(pair) != 2 or [side.code for side in pair].count(own.code) != 1:
        raise UserError(
            f'{task}: "{given}" is not a direction between {own.name} and another language. '
            f'In task.toml, set one such as direction = "{own.code}-fra".'
        )
    # FLORES and NLLB have some languages in two scripts, so the guessed script is made definite.
    pair = [own if side.code == own.code else side for side in pair]
    return Direction(*(replace(side, guessed_script="") for side in pair))
