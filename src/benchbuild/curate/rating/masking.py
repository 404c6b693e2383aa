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
_START = rf"(?<!{_LETTER}|\d)"
# A name in Latin letters may take a Cyrillic ending, as in the Kazakh "Metaның".
_END = rf"(?:(?!{_LETTER})|(?<=\p{{Latin}}{{3}})(?=\p{{Cyrillic}}))"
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
_ORDINARY_TOPICS = {
    name: _pattern(rf"{_START}{_any(words)}{_END}") for name, words in names.ORDINARY_TOPICS.items()
}
_LISTED = {*names.WELL_KNOWN, *names.LESS_KNOWN}
_INTRODUCTION = _pattern(
    r"(?<=\b(?:i am|i['’]?m|my name is|my name['’]s|call me|ich bin|je suis|soy|sou|sono|jestem|"
    r"nama saya|minu nimi on|nimeni on|me llamo|mi nombre es|mein name ist|je m['’]appelle|"
    r"jsem|olen|я|мяне (?:завуць|клічуць)|меня зовут)[ —–:*_\"“«-]{1,6})"
)
_MADE_BY = _pattern(
    r"(?<=\b(?:(?:made|built|created|developed|trained|designed|released|powered) (?:by|at)|"
    r"(?:created|developed|trained) by the|"
    r"(?:model|assistant|ai) (?:by|from|called|named)|based on)[ *_\"“]{1,4})"
)
_WELL_KNOWN = regex.compile(rf"\b{_any(map(str.title, names.WELL_KNOWN))}\b(?! \p{{Lu}}\p{{Ll}})")
_ARTICLE = _pattern(r"(?<=\ban? )")
_DEFINITE_ARTICLE = _pattern(r"\bthe \Z")
_ABOUT_AI = _pattern(r"\b(?:ai|llms?|language models?|chatbot|assistant|artificial intelligence)\b")
_ENGLISH = _pattern(r"\b(?:the|a|an|is|are|was|were|of|and|or|to|in|with|for|has|have|you|my)\b")
_ROMANCE = _pattern(rf"\b{_any(names.ROMANCE_WORDS)}\b|[ñã]|[ai]d[ao]\b")
_IS = _pattern(r" (?:es|é|è|est|ist)\b")
_LATIN, _OTHER_SCRIPT = regex.compile(r"\p{Latin}"), regex.compile(r"[^\P{L}\p{Latin}]")
_SURNAME = regex.compile(r" \p{Lu}\p{Ll}")
_COMPOUND = _pattern(rf"{_DASH}(?!model)\p{{L}}{{5}}")  # as in the German "Meta-Analyse"
_CLAUSE_END = _pattern(r"[*_\"”»]*(?:\s*(?:[\p{P}\n]|\Z)| (?:and|from|by|here)\b)")
_SURE_VERSION = _pattern(rf"{_SIZE}| ai\b")
_KIND_OF_MODEL = _pattern(r" (?:model|llm|language)")
_SPEAKS = _pattern(r" here\b|, (?:i|an?)\b")
_ADDRESSED = _pattern(r"\b(?:talking|chatting|speaking) (?:to|with) \Z")
_ACTS = _pattern(r" (?:speaking|can help|is my name|(?:made|built|created|developed|trained) me)\b")
_SENTENCE = regex.compile(r"(?:[^\p{STerm}\n]|\.(?=\w))+")
_NEIGHBOURS = regex.compile(rf"{regex.escape(MASK)}(?:[ /-]{regex.escape(MASK)})+")


class NameMasker:
    """Knows the listed names, and those of these models. It is never told who wrote a reply."""

    def __init__(self, models: Iterable[str] = ()) -> None:
        certain, own = set(names.MODELS), set[str]()
        for model in models:
            owner, _, short = model.rpartition("/")
            certain |= {each for each in (model, short) if not each.isalpha() and len(each) > 3}
            for word in filter(None, (_family(short), _family(owner))):
                coined = regex.search(r"\p{Ll}\p{Lu}", word)  # as in SmolLM
                (certain if coined else own).add(word.casefold())
                if maker := names.MAKER_OF.get(word.casefold()):
                    own.add(maker)
            if family := _family(short):  # with its next word, as in "Aya Expanse"
                pairs = regex.findall(rf"{regex.escape(family)}-\p{{L}}{{3,}}", short)
                certain.update(pair.replace("-", " ") for pair in pairs)
        self._own = own  # the names of the task's models and makers that may be ordinary words
        # A long name may take a case ending, as in the Estonian "Anthropicu".
        inflected = rf"(?:{_END}|(?<=\p{{L}}{{6}})(?=\p{{L}}{{1,4}}{_END}))"
        self._certain = _pattern(
            rf"{_START}(?:(?:{_any(certain)}{inflected}|[a-z]{{1,12}}gpt{_END}|{_NUMBERED})"
            rf"{_VERSION}{_DIVISION}|{_any(names.MAKERS)}{inflected}{_DIVISION})"
        )
        with_endings = own - _LISTED.difference(names.TAKE_ENDINGS)
        self._ambiguous = _pattern(
            rf"{_START}(?:(?P<name>{_any(_LISTED | own)}){_END}"
            rf"|(?P<name>{_any(with_endings)})(?<=\p{{L}}{{6}})\p{{L}}{{1,4}}{_END})"
            rf"(?P<rest>{_VERSION}{_DIVISION})"
        )

    def mask(self, text: str, prompt: str = "") -> str:
        """The prompt only tells the topic: after a question on horoscopes, "Gemini." is a sign."""
        text = self._certain.sub(
            lambda found: found[0] if _ORDINARY_PHRASE.match(text, found.start()) else MASK, text
        )
        uses = list(self._ambiguous_uses(text, prompt))
        # Once a reply has used a word as a name, it is one wherever it has a capital.
        named = {found["name"].casefold() for _, found, is_name in uses if is_name}
        for offset, found, is_name in reversed(uses):
            again = found["name"].casefold() in named and found[0][0].isupper()
            if is_name or (again and not _ARTICLE.match(found.string, found.start())):
                text = text[: offset + found.start()] + MASK + text[offset + found.end() :]
        return _NEIGHBOURS.sub(MASK, text)

    def _ambiguous_uses(
        self, text: str, prompt: str
    ) -> Iterator[tuple[int, regex.Match[str], bool]]:
        """For each use: where its sentence starts, the match, and whether it is to be masked."""
        topics = {name for name in _ORDINARY_TOPICS if _is_ordinary_in(name, f"{prompt} {text}")}
        for sentence in _SENTENCE.finditer(text):
            for found in self._ambiguous.finditer(sentence[0]):
                use = _Use(found)
                if use.word in names.LESS_KNOWN:
                    is_name = use.is_less_known_name()
                elif use.has_surname and not self._ambiguous.match(use.after, 1):
                    is_name = False
                else:
                    is_name = use.is_well_known_name(use.word in topics)
                if use.word in self._own and use.word not in topics:
                    is_name = is_name or use.is_written_as_name()
                yield sentence.start(), found, is_name


def _is_ordinary_in(name: str, text: str) -> bool:
    """Whether the text is about the name's ordinary meaning, such as the zodiac for "gemini"."""
    return name in _ORDINARY_TOPICS and bool(_ORDINARY_TOPICS[name].search(text))


class _Use:
    """A word that may be a model's name or an ordinary word, in its sentence."""

    def __init__(self, found: regex.Match[str]) -> None:
        sentence, (start, end) = found.string, found.span()
        self.word, self.has_capital = found["name"].casefold(), found[0][0].isupper()
        self.version = found["rest"]
        self.before, self.after = sentence[max(0, start - NEAR) : start], sentence[end : end + NEAR]
        self.nearby = f"{self.before} {self.after}"
        others = {name.casefold() for name in _WELL_KNOWN.findall(self.nearby)} - {self.word}
        self.ordinary_topic = _is_ordinary_in(self.word, self.nearby)
        listed_with_others = others and not self.ordinary_topic
        self.about_ai = bool(
            MASK in self.nearby or listed_with_others or _ABOUT_AI.search(self.nearby)
        )
        self.is_speaker = bool(_INTRODUCTION.match(sentence, start))
        by_role = self.has_capital and (_ADDRESSED.search(self.before) or _ACTS.match(self.after))
        self.introduced = self.is_speaker or bool(by_role or _MADE_BY.match(sentence, start))
        self.has_article = bool(_ARTICLE.match(sentence, start))
        is_prefix = self.word == "meta" and _COMPOUND.match(self.after)
        self.has_surname = not self.version and bool(is_prefix or _SURNAME.match(self.after))

    @property
    def opens_sentence(self) -> bool:
        return not regex.search(r"\p{L}", self.before)

    def is_written_as_name(self) -> bool:
        """In any language, a capital letter inside a sentence marks a name."""
        if not self.has_capital or self.has_surname or _DEFINITE_ARTICLE.search(self.before):
            return False
        if self.introduced or not self.opens_sentence:
            return True
        # A capital says nothing about the first word, as in the Spanish "Llama al médico".
        if _SPEAKS.match(self.after) or _IS.match(self.after):
            return True
        if self.word not in _LISTED and len(self.word) < 6:  # it may be a word of any language
            return False
        is_ordinary = self.word in names.ORDINARY_OPENINGS and _ROMANCE.search(self.after)
        return not (is_ordinary or _ENGLISH.search(self.after))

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
        speaks = self.before.casefold().strip() in ("", "as") and _SPEAKS.match(self.after)
        if self.ordinary_topic:
            says_i = speaks and regex.match(r" here\b|, I\b", self.after)
            return self.has_capital and bool(self.introduced or says_i)
        if self.version and (self.has_capital or not regex.fullmatch(r" \d", self.version)):
            return True
        is_listed, ends_clause = self.word in names.WELL_KNOWN, bool(_CLAUSE_END.match(self.after))
        if self.introduced:  # but not in "I am able to", though a model is called Able
            return self.has_capital or ends_clause or is_listed
        if self.has_article:
            return self.has_capital and bool(_KIND_OF_MODEL.match(self.after))
        if self.about_ai:
            return self.has_capital or bool(speaks) or self.before.endswith((f"{MASK} ", "'s "))
        if ordinary_topic or not is_listed:
            return False
        if speaks or len(_OTHER_SCRIPT.findall(self.nearby)) > len(_LATIN.findall(self.nearby)):
            return bool(_LATIN.match(self.word))
        # In another language than English, a capital marks a name, unless it opens the sentence.
        is_placed_as_name = ends_clause or not self.opens_sentence
        return self.has_capital and is_placed_as_name and not _ENGLISH.search(self.nearby)


@lru_cache(maxsize=8)  # its patterns are slow to compile
def masker_for(models: frozenset[str]) -> NameMasker:
    return NameMasker(models)


def _family(name: str) -> str:
    """The word that names a model's family: "gemma" in "tiny-gemma-2-9b"."""
    words = [w for w in regex.findall(r"\p{L}{3,}", name) if w.casefold() not in names.GENERAL]
    return next(iter(words), "")
