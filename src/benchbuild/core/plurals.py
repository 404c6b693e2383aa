"""English that agrees with a number."""

import re

_OF_ONE = {"items": "item", "are": "is", "were": "was", "have": "has"}
_PLURAL = re.compile(r"^items\b|\b(?:are|were|have|need|share|wait|stay|count)\b")


def counted(count: int, noun: str = "item") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def agreeing(count: int, phrase: str) -> str:
    """A phrase about items, such as "items that are drafts", as it reads after this number."""
    if count != 1 or not phrase.startswith("items"):
        return phrase
    return _PLURAL.sub(lambda word: _OF_ONE.get(word[0], f"{word[0]}s"), phrase)


def count_phrase(count: int, phrase: str) -> str:
    return f"{count:,} {agreeing(count, phrase)}"
