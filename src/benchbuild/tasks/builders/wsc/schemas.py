"""What every source of Winograd drafts gives, and the settings that they share."""

from dataclasses import dataclass, field
from typing import Annotated

import msgspec

from benchbuild.core.items import Source
from benchbuild.tasks.builders.sentences import TextSettings
from benchbuild.text.spans import Span


class WscSettings(TextSettings, kw_only=True):
    anaphor: str | list[str] = "PRON Person=3"
    agree: str | list[str] = "Gender, Number"
    pronouns: str | list[str] = ""
    most: Annotated[int, msgspec.Meta(ge=1)] = 2000


@dataclass(frozen=True)
class Schema:
    """A draft, before it takes the shape of one task type."""

    key: str  # the same in every build
    source: Source
    text: str = ""  # none where it is still to be translated
    pronoun: Span | None = None
    candidates: tuple[Span, ...] = ()  # none, or two with the likelier antecedent first
    promise: float = 0  # how good a schema it would be, compared with others from such a source
    context: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    groups: tuple[str, ...] = ()
