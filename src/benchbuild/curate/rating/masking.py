"""Masking the names of models and their makers, in the same way in every reply."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import regex

from benchbuild.curate.rating import model_names as names

MASK = "[name]"
NEAR = 200  # characters of a sentence, on either side of a word, that tell what it means


def _any(words: Iterable[str]) -> str:
    """A pattern for the longest of the words that fits."""
    ordered = sorted(set(words), key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(regex.escape, ordered)) or '(?!)'})"


def _pattern(source: str) -> regex.Pattern[str]:
    return regex.compile(source, regex.IGNORECASE)


# Not \b: Chinese has no spaces, and Markdown puts underscores around a word.
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{M}]"
_START, _END = rf"(?<!{_LETTER}|\d)", rf"(?!{_LETTER})"
_DASH, _VARIANT = r"[-‐‑–_]", rf"{_any(names.VARIANTS)}{_END}"
_SIZE = rf"(?:\dx)?\d+(?:\.\d+)?[bm]{_END}"
_NUMBER = rf"[vr]?\d(?:\.\d)?[a-z]?(?![.,]?\d|%){_END}"  # 3, 3.1, 4o, R1
_ATTACHED = rf"(?:{_DASH}[vr]?|[.:])?\d[\da-z]*+|{_DASH}(?:{_VARIANT}|it{_END})"
# The version, size and variant after a model's name would tell as much as the name.
_VERSION = (
    rf"(?:{_ATTACHED}| (?:{_SIZE}|{_NUMBER})|(?:(?<=\d[a-z]?) | (?=(?-i:\p{{Lu}}))){_VARIANT})*+"
)
_DIVISION = rf"(?: (?:ai|(?=(?-i:\p{{Lu}})){_any(names.DIVISIONS)}){_END})?"
_NUMBERED = (
    rf"o[134](?={_DASH}(?:mini|pro|preview))|(?<=(?:openai(?:['’]s)?|i am|i['’]m) )o[134]{_END}"
)

_ORDINARY_PHRASE = _pattern(rf"(?:{'|'.join(names.ORDINARY_PHRASES)}){_END}")
_ORDINARY_TOPIC = _pattern(rf"{_START}{_any(names.ORDINARY_TOPICS)}{_END}")
_INTRODUCTION = _pattern(
    r"(?<=\b(?:i am|i['’]?m|my name is|my name['’]s|call me|ich bin|je suis|soy|sou|sono|jestem|"
    r"jsem|olen|я|мяне (?:завуць|клічуць)|меня зовут)[ —–:*_\"“«-]{1,6})"
)
_MADE_BY = _pattern(
    r"(?<=\b(?:(?:made|built|created|developed|trained|designed|released|powered) (?:by|at)|"
    r"(?:model|assistant|ai) (?:by|from|called|named)|based on)[ *_\"“]{1,4})"
)
_WELL_KNOWN = regex.compile(rf"\b{_any(map(str.title, names.WELL_KNOWN))}\b(?! \p{{Lu}}\p{{Ll}})")
_ARTICLE = _pattern(r"(?<=\ban? )")
_ABOUT_AI = _pattern(r"\b(?:ai|llms?|language models?|chatbot|assistant|artificial intelligence)\b")
_ENGLISH = _pattern(r"\b(?:the|a|an|is|are|was|were|of|and|or|to|in|with|for|has|have|you|my)\b")
_LATIN, _OTHER_SCRIPT = regex.compile(r"\p{Latin}"), regex.compile(r"[^\P{L}\p{Latin}]")
_SURNAME = regex.compile(r" \p{Lu}\p{Ll}")
_CLAUSE_END = _pattern(r"[*_\"”»]*(?:\s*(?:[\p{P}\n]|\Z)| (?:and|from|by|here)\b)")
_SURE_VERSION = _pattern(rf"{_SIZE}| ai\b")
_KIND_OF_MODEL = _pattern(r" (?:model|llm|language)")
_SPEAKS = _pattern(r" here\b|, (?:i|an?)\b")
_ADDRESSED = _pattern(r"\b(?:talking|chatting|speaking) (?:to|with) \Z")
_ACTS = _pattern(r" (?:speaking|can help|(?:made|built|created|developed|trained) me)\b")
_SENTENCE = regex.compile(r"(?:[^\p{STerm}\n]|\.(?=\w))+")
_NEIGHBOURS = regex.compile(rf"{regex.escape(MASK)}(?:[ /-]{regex.escape(MASK)})+")


class NameMasker:
    """Knows the listed names, and those of these models. It is never told who wrote a reply."""

    def __init__(self, models: Iterable[str] = ()) -> None:
        certain, ambiguous = set(names.MODELS), set(names.WELL_KNOWN)
        for model in models:
            owner, _, short = model.rpartition("/")
            certain |= {each for each in (model, short) if not each.isalpha() and len(each) > 3}
            for word in filter(None, (_family(short), _family(owner))):
                coined = regex.search(r"\p{Ll}\p{Lu}", word)  # as in SmolLM
                (certain if coined else ambiguous).add(word.casefold())
        self._well_known = {*names.WELL_KNOWN, *ambiguous.difference(names.LESS_KNOWN)}
        # A long name may take a case ending, as in the Estonian "Anthropicu".
        inflected = rf"(?:{_END}|(?<=\p{{L}}{{6}})(?=\p{{L}}{{1,4}}{_END}))"
        self._certain = _pattern(
            rf"{_START}(?:(?:{_any(certain)}{inflected}|[a-z]{{1,12}}gpt{_END}|{_NUMBERED})"
            rf"{_VERSION}{_DIVISION}|{_any(names.MAKERS)}{inflected}{_DIVISION})"
        )
        self._ambiguous = _pattern(
            rf"{_START}(?P<name>{_any([*ambiguous, *names.LESS_KNOWN])}){_END}"
            rf"(?P<rest>{_VERSION}{_DIVISION})"
        )

    def mask(self, text: str, prompt: str = "") -> str:
        """The prompt only tells the topic: after a question on horoscopes, "Gemini." is a sign."""
        text = self._certain.sub(
            lambda found: found[0] if _ORDINARY_PHRASE.match(text, found.start()) else MASK, text
        )
        uses = list(self._ambiguous_uses(text, bool(_ORDINARY_TOPIC.search(f"{prompt} {text}"))))
        # Once a reply has used a word as a name, it is one wherever it has a capital.
        named = {found["name"].casefold() for _, found, is_name in uses if is_name}
        for offset, found, is_name in reversed(uses):
            again = found["name"].casefold() in named and found[0][0].isupper()
            if is_name or (again and not _ARTICLE.match(found.string, found.start())):
                text = text[: offset + found.start()] + MASK + text[offset + found.end() :]
        return _NEIGHBOURS.sub(MASK, text)

    def _ambiguous_uses(
        self, text: str, ordinary_topic: bool
    ) -> Iterator[tuple[int, regex.Match[str], bool]]:
        """For each use: where its sentence starts, the match, and whether it is to be masked."""
        for sentence in _SENTENCE.finditer(text):
            for found in self._ambiguous.finditer(sentence[0]):
                use = _Use(found)
                if use.word not in self._well_known:
                    is_name = use.is_less_known_name()
                elif use.has_surname and not self._ambiguous.match(use.after, 1):
                    is_name = False
                else:
                    is_name = use.is_well_known_name(ordinary_topic)
                yield sentence.start(), found, is_name


class _Use:
    """A word that may be a model's name or an ordinary word, in its sentence."""

    def __init__(self, found: regex.Match[str]) -> None:
        sentence, (start, end) = found.string, found.span()
        self.word, self.has_capital = found["name"].casefold(), found[0][0].isupper()
        self.version = found["rest"]
        self.before, self.after = sentence[max(0, start - NEAR) : start], sentence[end : end + NEAR]
        self.nearby = f"{self.before} {self.after}"
        others = {name.casefold() for name in _WELL_KNOWN.findall(self.nearby)} - {self.word}
        listed_with_others = others and not _ORDINARY_TOPIC.search(self.nearby)
        self.about_ai = bool(
            MASK in self.nearby or listed_with_others or _ABOUT_AI.search(self.nearby)
        )
        self.is_speaker = bool(_INTRODUCTION.match(sentence, start))
        by_role = self.has_capital and (_ADDRESSED.search(self.before) or _ACTS.match(self.after))
        self.introduced = self.is_speaker or bool(by_role or _MADE_BY.match(sentence, start))
        self.has_article = bool(_ARTICLE.match(sentence, start))
        self.has_surname = not self.version and bool(_SURNAME.match(self.after))

    def is_less_known_name(self) -> bool:
        if self.word == "open":
            as_name = self.has_capital or self.introduced or bool(_ACTS.match(self.after))
            return as_name and self.version.casefold() == " ai"
        if self.is_speaker and self.has_capital and not self.has_surname:
            return True
        if _SURE_VERSION.search(self.version):
            return True
        if self.word in ("phi", "glm") and regex.match(rf"{_DASH}\d", self.version):
            return True
        return self.about_ai and (self.introduced or (self.has_capital and bool(self.version)))

    def is_well_known_name(self, ordinary_topic: bool) -> bool:
        if _SURE_VERSION.search(self.version) or (self.about_ai and self.introduced):
            return True
        if _ORDINARY_TOPIC.search(self.nearby):
            return False
        if self.version and (self.has_capital or not regex.fullmatch(r" \d", self.version)):
            return True
        is_listed, ends_clause = self.word in names.WELL_KNOWN, bool(_CLAUSE_END.match(self.after))
        if self.introduced:  # but not in "I am able to", though a model is called Able
            return self.has_capital or ends_clause or is_listed
        if self.has_article:
            return self.has_capital and bool(_KIND_OF_MODEL.match(self.after))
        speaks = self.before.casefold().strip() in ("", "as") and _SPEAKS.match(self.after)
        if self.about_ai:
            return self.has_capital or bool(speaks) or self.before.endswith((f"{MASK} ", "'s "))
        if ordinary_topic or not is_listed:
            return False
        if speaks or len(_OTHER_SCRIPT.findall(self.nearby)) > len(_LATIN.findall(self.nearby)):
            return bool(_LATIN.match(self.word))
        # In another language than English, a capital marks a name, unless it opens the sentence.
        opens = not regex.search(r"\p{L}", self.before)
        return self.has_capital and not _ENGLISH.search(self.nearby) and (ends_clause or not opens)


@lru_cache(maxsize=8)  # its patterns are slow to compile
def masker_for(models: frozenset[str]) -> NameMasker:
    return NameMasker(models)


def _family(name: str) -> str:
    """The first word of a name that is no general one: "gemma" of "tiny-gemma-2-9b-it"."""
    words = regex.findall(r"\p{L}{3,}", name)
    return next((word for word in words if word.casefold() not in names.GENERAL), "")
