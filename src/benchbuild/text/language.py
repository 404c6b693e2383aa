"""A language as `language.toml` describes it, and how to find one by code or name."""

import re
from typing import Literal

import msgspec

from benchbuild.core.errors import UserError
from benchbuild.text.scripts import RIGHT_TO_LEFT

_IN_WIKIDATA = {"no": "nb"}
_PRIVATE = re.compile(r"q[a-t][a-z]|x(-[a-z0-9]{1,8})+")


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    code: str  # ISO 639-3, or a private code
    name: str
    script: str  # ISO 15924
    tag: str = ""  # BCP 47
    direction: Literal["ltr", "rtl"] = "ltr"
    guessed_script: str = ""  # while this equals `script`, no text or person has confirmed it
    other_scripts: tuple[str, ...] = ()
    wikidata: tuple[str, ...] = ()  # Wikidata's codes for the language and its variants
    abbreviations: tuple[str, ...] = ()
    format: int = 1

    @property
    def script_is_a_guess(self) -> bool:
        return self.script == self.guessed_script


def direction_of(script: str) -> Literal["ltr", "rtl"]:
    return "rtl" if script in RIGHT_TO_LEFT else "ltr"


def base_of(tag: str) -> str:
    """`be` for `be-tarask` or `BE_BY`."""
    return re.split("[-_]", tag.lower())[0]


def find_language(asked: str) -> Language:
    """Take `bel`, `be`, `bel_Cyrl`, `be-tarask`, `Belarusian` or a private code."""
    import langcodes
    from langcodes.data_dicts import LANGUAGE_ALPHA3, LANGUAGE_ALPHA3_BIBLIOGRAPHIC

    asked = asked.strip()
    head, *subtags = re.split("[-_]", asked.lower())
    if _PRIVATE.fullmatch(asked.lower()):
        head, subtags = asked.lower(), []
    if _PRIVATE.fullmatch(head):
        code = short = name = head
        likely = "Latn"
    else:
        if not (len(head) <= 3 and langcodes.tag_is_valid("-".join([head, *subtags]))):
            head, subtags = _code_by_name(asked), []
        if head == "und":
            raise UserError('--lang: "und" is not a language. Use a private code, such as qaa.')
        # Without normalize=False, langcodes turns some codes into others: tgl into fil.
        pairs = [*LANGUAGE_ALPHA3.items(), *LANGUAGE_ALPHA3_BIBLIOGRAPHIC.items()]
        short = next((two for two, three in pairs if three == head and len(two) == 2), head)
        code = LANGUAGE_ALPHA3.get(short, short)
        name = langcodes.get(short, normalize=False).language_name()
        likely = langcodes.get(head).maximize().script or "Latn"

    stated = next(
        (subtag.title() for subtag in subtags if len(subtag) == 4 and subtag.isalpha()), None
    )
    variants = [subtag for subtag in subtags if subtag.title() != stated]
    script_tags = [stated] if stated and stated != likely else []
    tag = "-".join([short, *script_tags, *variants])
    return Language(
        code=code,
        name=name,
        tag=tag,
        script=stated or likely,
        direction=direction_of(stated or likely),
        guessed_script="" if stated else likely,
        wikidata=_wikidata_codes(tag, short),
    )


def _wikidata_codes(tag: str, short: str) -> tuple[str, ...]:
    """Wikidata lists a standard variety under its macrolanguage: swh under sw."""
    import langcodes

    usual = _IN_WIKIDATA.get(short)
    if not usual and len(short) == 3 and not _PRIVATE.fullmatch(short):
        usual = langcodes.get(short, normalize=False).prefer_macrolanguage().language
    if usual and usual != short:
        return (usual,)
    return tuple(dict.fromkeys([tag.lower(), short]))


def _code_by_name(name: str) -> str:
    import langcodes

    try:
        found = langcodes.find(name)
    except LookupError:
        found = None
    # langcodes matches a name's beginning: it takes "Klingonish" for Klingon.
    asked, stem = name.casefold(), found.language_name().casefold() if found else ""
    if found is None or (asked.startswith(stem) and asked != stem):
        raise UserError(
            f'--lang: "{name}" is not a known language code or name. Give its ISO 639 code. '
            "If it has none, give a private code (qaa to qtz, or x-name)."
        )
    return str(found.language)
