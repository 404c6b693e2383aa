"""Reading a label from generated text. An unclear text counts as no answer."""

from collections.abc import Sequence

import regex

from benchbuild.models.reasoning import without_thinking
from benchbuild.text.normalise import skeleton
from benchbuild.text.words import UNSPACED

LONGEST = 2000  # characters read from each end of a reply
_HEADING = regex.compile(r"(?m)^[^:：\n]{1,30}(?=[:：])")
_LIST_NUMBER = regex.compile(r"(?m)^[ *#]*+(?:Step )?(\d+)[.):](?=[ *]++\S)")
_DECIMAL = regex.compile(r"\b\d{1,3}[.,]\d{1,2}\b")
_DECORATION = r"""[ *_`"'«»„“”()\[\]{}$#>]*+"""
_NEGATION = r"(?:not|n't) (?:an? |very )?|\bno |\bnon-"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED.pattern}]"


def read_answer(reply: str, words: Sequence[str], item: str = "", cut: bool = False) -> int | None:
    """The number of the word that `reply` gives as its answer.

    `item` is the item as the prompt words it. `cut` says that the token budget ran out.
    """
    reply = without_thinking(reply)
    if len(reply) > 2 * LONGEST:
        reply = f"{reply[:LONGEST]} …\n… {reply[-LONGEST:]}"
    text, word = _as_seen(reply), _any_of(words)
    if cut:  # it might have gone on to change its mind, unless it opened with the answer
        return _only(_found(rf"\A{_alone(word)}", text))
    if {"1", "2"} <= set(_LIST_NUMBER.findall(text)):  # steps, and not labels
        text = _LIST_NUMBER.sub("", text)
    *headings, cue = list(map(skeleton, _HEADING.findall(item))) or ["answer"]
    opening, *items = _split_at_items(text, headings, cue)
    asked = _as_seen(item.rpartition("\n")[0])
    for part in (*(each for each in items if each.startswith(asked)), opening):
        if found := _declared(part, word, cue):
            return _only(found)
    parts = (
        _declared(part, word, cue) or _mentioned(part, words, headings)
        for part in (opening, *items)
    )
    return _only([number for found in parts for number in found])


def read_score(reply: str, points: Sequence[str], item: str, cut: bool) -> float | None:
    """A score on a scale of `points`, also where it is written as "3.5", "4.0" or "4/5"."""
    reply = regex.sub(rf"(?<=\d) ?/ ?{regex.escape(points[-1])}(?:\.0)?(?![.,]?\d)", "", reply)
    numbers = {each: float(each.replace(",", ".")) for each in (*points, *_DECIMAL.findall(reply))}
    scores = {each: n for each, n in numbers.items() if float(points[0]) <= n <= float(points[-1])}
    found = read_answer(reply, list(scores), item, cut)
    return None if found is None else list(scores.values())[found]


def _as_seen(text: str) -> str:
    return "\n".join(filter(None, map(skeleton, text.split("\n"))))


def _split_at_items(text: str, headings: Sequence[str], cue: str) -> list[str]:
    """A model may repeat the examples, or go on to make up more items and answer them."""
    if not headings:
        return [text]
    begins, ends = (rf"^{regex.escape(each)}[:：]" for each in (headings[0], cue))
    return regex.split(rf"(?ms)(?={begins}.*?{ends})", text)


def _declared(text: str, word: str, cue: str) -> list[int]:
    """The last word that is called the answer, or else those on lines of their own."""
    chosen = "(?:correct|best) (?:option|choice)"
    called = rf"(?<!(?i:wrong|incorrect) )(?i:answer|{chosen}|{regex.escape(cue)})"
    called += rf"{_DECORATION}(?:is\b|[:：—])++"
    stated = rf"(?:{called}|\\boxed(?:\{{\\text(?:bf)?)?|<answer>)[\s*]*+{_DECORATION}"
    others = rf"{_DECORATION}(?:or\b|/|(?:,|and\b){_alone(word)})"
    last = _found(rf"{stated}{word}(?!{others})", text)[-1:]
    return last or _found(rf"^{_alone(word)}", text)


def _mentioned(text: str, words: Sequence[str], headings: Sequence[str]) -> list[int]:
    """The words in bold, or else one that opens the text as in "B. Vitamin A", or else all."""
    word = _any_of(words)
    if bold := _found(rf"\*\*{word}(?:[.)]?\*\*|[.)] )", text):
        return bold
    listed = rf"{word}(?:[.)] | \()"
    if _found(rf"\A{_DECORATION}{listed}", text):
        return _found(listed, text)
    # Not "Sentence 1", "not positive" or "out of 5", nor a sentence's first word, as in "A dog".
    before = "|".join(
        [_NEGATION, r"\d out of ", *(_heading_start(each, words) for each in headings)]
    )
    return _found(rf"(?<!(?i:{before}))(?!(?<=(?:^|[.!?]) ?)\p{{L}} \p{{Ll}}){word}", text)


def _alone(word: str) -> str:
    return rf"{_DECORATION}{word}{_DECORATION}[.!。]?{_DECORATION}$"


def _heading_start(heading: str, words: Sequence[str]) -> str:
    start, space, last = heading.rpartition(" ")
    return f"{regex.escape(start)}s? " if space and last in words else "(?!)"


def _any_of(words: Sequence[str]) -> str:
    """A pattern for the words, whole, each in a group that is named for its number."""
    groups = []
    for number, word in sorted(enumerate(words), key=lambda pair: -len(pair[1])):
        # A single letter in another case is a word: "a". Look-alike letters pass.
        cases = (word, word.lower(), word.upper(), word.capitalize())[: 4 if word[1:] else 1]
        forms = "|".join(regex.escape(skeleton(form)).replace("/", " ?/ ?") for form in cases)
        groups.append(f"(?P<w{number}>(?{'i' if word[1:] else ''}:{forms}))")
    return rf"(?<!{_LETTER}|\d[.,/])(?:{'|'.join(groups)})(?!{_LETTER}|[.,/]\d)"


def _found(pattern: str, text: str) -> list[int]:
    matches = regex.finditer(pattern, text, regex.V1 | regex.MULTILINE)
    return [int(str(match.lastgroup)[1:]) for match in matches]


def _only(found: list[int]) -> int | None:
    return found[0] if len(set(found)) == 1 else None
