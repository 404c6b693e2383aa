"""Labelled spans, the tokens that people mark, and the BIO tags that stand for both."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import regex

from benchbuild.core.errors import UserError
from benchbuild.core.plurals import counted
from benchbuild.text.spans import Span
from benchbuild.text.words import UNSPACED

OUTSIDE = "O"
_SPACED = rf"(?:(?!{UNSPACED.pattern})[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d])+"
_TOKEN = regex.compile(rf"{_SPACED}(?:['’]{_SPACED})*|(?!\s)\X|[^\s\x1c-\x1f]")
# BIO, with the letters that BIOES, BILOU and BMES have for a last token and for an only one.
_TAG = regex.compile(r"([BIMELSU])[-_](.+)", regex.IGNORECASE)
_STARTS, _ENDS = "BSU", "ELSU"


class LabelledSpan(NamedTuple):
    start: int
    end: int
    label: str = ""


def token_spans(text: str) -> list[Span]:
    """Each word and each punctuation mark. In a script without spaces, each letter."""
    return [match.span() for match in _TOKEN.finditer(text) if not match[0].isspace()]


def cut_at(tokens: Sequence[Span], spans: Iterable[LabelledSpan]) -> list[Span]:
    """Cut each token in which a span starts or ends, as a name does before its suffix."""
    edges = sorted({edge for span in spans for edge in (span.start, span.end)})
    pieces: list[Span] = []
    for start, end in tokens:
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        pieces += pairwise([start, *inside, end])
    return pieces


def tokens_at_apostrophes(text: str) -> list[Span]:
    """As `token_spans`, but with three tokens for "dell'Italia" or "Ankara'da"."""
    return token_spans(text.replace("'", ".").replace("’", "."))


def cuts_at_apostrophe(text: str, spans: Iterable[LabelledSpan]) -> bool:
    """Whether a span starts or ends at an apostrophe inside a word."""
    whole, parts = (set(chain(*split(text))) for split in (token_spans, tokens_at_apostrophes))
    return any({span.start, span.end} & (parts - whole) for span in spans)


def join_tokens(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    """A text, and where each token is in it. A script without spaces gets none."""
    parts, spans, length, previous = [], [], 0, ""
    for token in tokens:
        if previous and not UNSPACED.search(previous[-1] + token[0]):
            parts.append(" ")
            length += 1
        parts.append(previous := token)
        spans.append((length, length := length + len(token)))
    return "".join(parts), spans


def tag_names(labels: Iterable[str]) -> list[str]:
    return [OUTSIDE, *(f"{prefix}-{label}" for label in labels for prefix in "BI")]


def is_tag(text: str) -> bool:
    return text == OUTSIDE or (" " not in text and bool(_TAG.fullmatch(text)))


def to_tags(tokens: Sequence[Span], spans: Iterable[LabelledSpan]) -> list[str]:
    """BIO tags. A token that is partly in a span counts as inside it."""
    tags, starts, ends = [OUTSIDE] * len(tokens), [t[0] for t in tokens], [t[1] for t in tokens]
    for span in spans:
        first = bisect_right(ends, span.start)
        for place in range(first, bisect_left(starts, span.end)):
            tags[place] = f"{'B' if place == first else 'I'}-{span.label}"
    return tags


def from_tags(tokens: Sequence[Span], tags: Sequence[str]) -> list[LabelledSpan]:
    """As in conlleval and seqeval, an `I-` tag that continues nothing starts a span."""
    if len(tokens) != len(tags):
        raise UserError(f"has {counted(len(tokens), 'token')}, but {counted(len(tags), 'tag')}")
    spans: list[LabelledSpan] = []
    open_label = None
    for (start, end), tag in zip(tokens, tags, strict=True):
        if tag == OUTSIDE:
            open_label = None
            continue
        parts = _TAG.fullmatch(tag)
        prefix, label = (parts[1].upper(), parts[2]) if parts else ("I", tag)
        if label == open_label and prefix not in _STARTS:
            spans[-1] = spans[-1]._replace(end=end)
        else:
            spans.append(LabelledSpan(start, end, label))
        open_label = None if prefix in _ENDS else label
    return spans


def find_phrase(phrase: str, text: str, tokens: Sequence[Span]) -> list[Span]:
    """Where the phrase stands as whole tokens, however it is spaced, or else in other case."""
    pattern = r"\s*".join(map(regex.escape, "".join(phrase.split())))
    starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
    for flags in (0, regex.IGNORECASE) if pattern else ():
        matches = (match.span() for match in regex.finditer(pattern, text, flags))
        if found := [(start, end) for start, end in matches if start in starts and end in ends]:
            return found
    return []
