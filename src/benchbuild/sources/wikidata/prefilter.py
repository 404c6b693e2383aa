"""Cutting a dump's line down to the useful parts by a byte search. Most lines are dropped.

Inside a JSON string a quote is escaped, so `"claims":` and similar can only be keys.
"""

import re
from collections.abc import Callable, Sequence

from benchbuild.sources.wikidata.labels import ANY_LANGUAGE

Search = Callable[[bytes, int, int], re.Match[bytes] | None]

# The dump's own order of keys.
_START = re.compile(rb'\{"type": ?"item", ?"id": ?"\w+", ?"labels": ?')
_LINE_ENDS = (b"},", b"}", b"},\r", b"}\r")
_OBJECT = r'\{(?:"(?:[^"\\]++|\\.)*+"|[^}"])*+\}'


class Prefilter:
    def __init__(self, languages: Sequence[str], script: str) -> None:
        # Millions of items have a default label, nearly always in ASCII.
        beyond_ascii = "" if script == "Latn" else r"(?=[^}]*(?:\\u|[\x80-\xff]))"
        self._searches = [*map(_term, languages), _term(ANY_LANGUAGE, beyond_ascii)]

    def abridge(self, block: bytes, start: int, end: int) -> bytes | None:
        """The item with only its best label and its claims, or None if it has no wanted label.

        A line that is not an item in the dump's layout is returned whole, for the parser to check.
        """
        head = _START.match(block, start, end)
        if not head or not block.endswith(_LINE_ENDS, start, end):
            return block[start:end]
        # Bots have described far more items than people have labelled, so search only the labels.
        labels_end = block.find(b'"descriptions":', start, end)
        if labels_end < 0:
            return block[start:end]
        terms = (search(block, start, labels_end) for search in self._searches)
        if not (term := next(filter(None, terms), None)):
            return None
        claims = block.find(b'"claims":', labels_end, end)
        sitelinks = block.rfind(b',"sitelinks":', claims, end) if claims > 0 else -1
        if sitelinks < 0:
            return block[start:end]
        return b"".join((head[0], b'{"', term[0], b"},", memoryview(block)[claims:sitelinks], b"}"))


def _term(code: str, condition: str = "") -> Search:
    """Finds a label, without its first quote: a search for that would stop every few bytes."""
    code = re.escape(code)
    return re.compile(f'{code}"(?<="{code}"): ?{condition}{_OBJECT}'.encode()).search
