"""English that agrees with a number."""

import re
from collections.abc import Sequence

_OF_ONE = {"are": "is", "were": "was", "have": "has", "their": "its"}
# The first plural among a phrase's first words, as in "inflected forms of verbs".
_NOUN = re.compile(r"(?!(?:from|of|in|with|without|that) )(?:[\w-]+ ){0,2}?\w{2,}[^\Wsu]s\b")
# A verb agrees with that noun if it follows the noun, or one of these words.
_AGREEING = re.compile(
    r"(?:^|\b(?:that|which|still|and|or)|,) "
    r"(are|were|have|need|share|wait|stay|count|hold|open|pair|repeat|belong)\b|\b(their)\b"
)
_COMPLEMENT = re.compile(r"(?<=\bthat is )(not )?((?:whole )?\w{2,}[^\Wsu]s)\b")


def counted(count: int, noun: str = "item") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def agreeing(count: int, phrase: str) -> str:
    """A plural phrase, such as "items that are drafts", as it reads after this number."""
    if count != 1 or not (noun := _NOUN.match(phrase)):
        return phrase
    rest = _AGREEING.sub(_of_one, phrase[noun.end() :])
    return _singular(noun[0]) + _COMPLEMENT.sub(_with_article, rest)


def _singular(noun: str) -> str:
    return re.sub("(?<=ss)es$|s$", "", re.sub("ies$", "y", noun))


def _with_article(found: re.Match[str]) -> str:
    article = "an" if found[2][0] in "aeiou" else "a"
    return f"{found[1] or ''}{article} {_singular(found[2])}"


def _of_one(found: re.Match[str]) -> str:
    word = found[1] or found[2]
    return found[0].removesuffix(word) + _OF_ONE.get(word, f"{word}s")


def count_phrase(count: int, phrase: str) -> str:
    return f"{count:,} {agreeing(count, phrase)}"


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")
