"""Spans in the forms that data sets and annotation tools write them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from benchbuild.core.errors import UserError
from benchbuild.sources.tables.table import cell_text, whole_number
from benchbuild.text.normalise import nfc
from benchbuild.text.spans import Span
from benchbuild.text.tagging import LabelledSpan

SPACE = " "  # as a token, which has a tag but marks nothing
_STARTS, _ENDS = ("start", "start_offset", "answer_start", "begin"), ("end", "end_offset")
_LABELS = ("label", "labels", "type", "entity_group", "entity", "tag")


def spans_in(value: object, text: str) -> list[LabelledSpan]:
    """Read `[start, end, label]`, `[start, words]`, objects, or one object of parallel lists."""
    return [_span(member, text) for member in _members(value)]


def has_place(answer: object) -> bool:
    """SQuAD 1.1 has a few answers of no words, and CMRC has some that its passages lack."""
    member = _member(answer)
    return member.get("text") != "" and all(member.get(key) != -1 for key in _STARTS)


def _members(value: object) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, dict) and all(isinstance(each, list) for each in value.values()):
        if len(set(map(len, value.values()))) > 1:
            raise UserError(f"the lists {', '.join(value)} differ in length")
        yield from (dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True))
        return
    yield from map(_member, value if isinstance(value, list | tuple) else [value])


def _member(value: object) -> Mapping[str, Any]:
    if isinstance(value, list | tuple):
        has_words = list(map(type, value)) == [int, str]
        keys = ("start", "text") if has_words else ("start", "end", "label")
        return dict(zip(keys, value, strict=False))
    return value if isinstance(value, dict) else {"text": value}


def _first(member: Mapping[str, Any], keys: Sequence[str]) -> str:
    value = next((member[key] for key in keys if member.get(key) is not None), None)
    if isinstance(value, list) and len(value) > 1:
        raise UserError(f"a span has several labels: {value!s:.100}")
    return cell_text(value[0] if isinstance(value, list) and value else value)


def _span(member: Mapping[str, Any], text: str) -> LabelledSpan:
    words, label = _first(member, ["text"]), _first(member, _LABELS).strip()
    if not (start := _first(member, _STARTS)):
        return LabelledSpan(*_only_place(words.strip(), text), label)
    first, end = whole_number("start", start), _first(member, _ENDS)
    last = whole_number("end", end) if end else first + len(words)
    # A browser counts an emoji, or a letter of Adlam, as two.
    in_browser = _from_utf_16(text, first)
    readings = [
        (first, last),
        (in_browser, _from_utf_16(text, last) if end else in_browser + len(words)),
    ]
    for a, b in readings:
        if not words or _letters(text[a:b]) == _letters(words):
            return LabelledSpan(a, b, label)
    raise UserError(
        f'the span "{words:.60}" is not at {first}: there stands "{text[first:last]:.60}"'
    )


def _letters(words: str) -> str:
    """Label Studio writes a line break in a span as a backslash and an n.

    A translated answer often has another letter case than it has in its passage.
    """
    return nfc("".join(words.replace("\\n", "\n").split())).lower()


def _from_utf_16(text: str, offset: int) -> int:
    return len(text[:offset].encode("utf-16-le")[: 2 * offset].decode("utf-16-le", "ignore"))


def _only_place(words: str, text: str) -> Span:
    if not words:
        raise UserError("a span needs its start and its end")
    if (count := text.count(words)) != 1:
        raise UserError(f'"{words:.60}" stands {count} times in the text. Give its start.')
    return text.index(words), text.index(words) + len(words)


def find_tokens(tokens: Sequence[str], text: str) -> list[Span] | None:
    """Where the tokens are in the text. None unless they are all of it, apart from its spaces."""
    spans, end = [], 0
    for token in tokens:
        if token == SPACE:
            spans.append((end, end))
            continue
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            return None
        spans.append((start, end := start + len(token)))
    return None if text[end:].strip() else spans
