"""Language identification with Lingua, among the languages of one script."""

from collections import defaultdict
from collections.abc import Sequence
from math import log10

import langcodes
import lingua

from benchbuild.text.language import Language
from benchbuild.text.words import ngrams, words

_BY_SCRIPT = {
    "Arab": lingua.Language.all_with_arabic_script,
    "Cyrl": lingua.Language.all_with_cyrillic_script,
    "Deva": lingua.Language.all_with_devanagari_script,
    "Latn": lingua.Language.all_with_latin_script,
}
_FAMILIES = {"nor": ("nob", "nno"), "hbs": ("bos", "hrv", "srp"), "fil": ("tgl",)}
_SAME_SCRIPT = {"Aran": "Arab", "Hans": "Hani", "Hant": "Hani"}
SURE, LIKELY, UNLIKELY = 0.99999, 0.5, 0.03  # by trigrams alone
CLOSE = 0.8  # of the winner's confidence, by the full models
RIVALS = 7  # at most, whose full models are loaded, at 0.1 s and 20 MB each
# A text is almost entirely in the language if at most these shares of its sentences are
# uncertain, and are unlike the rest.
MOST_UNSURE, MOST_OUTLIERS = 0.25, 0.01
FEWEST_TO_LEARN = 500  # sentences

_among = lingua.LanguageDetectorBuilder.from_languages


class Lingua:
    """Recognises one language in one script."""

    def __init__(self, own: frozenset[lingua.Language], among: set[lingua.Language]) -> None:
        self.own, self._first = own, min(own, key=_name)
        self._quick = _among(*among).with_low_accuracy_mode().build()
        self._familiar: set[str] = set()

    def others(self, texts: Sequence[str]) -> list[str | None]:
        """For each text, None if it is in the language, or else the name of its likely language.

        Trigrams decide most sentences. The full models are slow to load, so they are used only
        for the rest, and not at all if the texts are almost entirely in the language.
        """
        quick = self._quick.compute_language_confidence_in_parallel(list(texts), self._first)
        unsure = {text: score for text, score in zip(texts, quick, strict=True) if score < SURE}
        if (outliers := self._outliers(texts, unsure)) is None:
            found = self._identify_with_full_models(unsure)
        else:
            found = {text: self._quick.detect_language_of(text) for text in outliers}
        return [
            None if text not in found or found[text] in self.own else _name(found[text])
            for text in texts
        ]

    def _identify_with_full_models(
        self, unsure: dict[str, float]
    ) -> dict[str, lingua.Language | None]:
        """Loads only the models of this language and of the likeliest others in these texts."""
        weights: defaultdict[lingua.Language, float] = defaultdict(float)
        clear = {}
        for text, confidence in unsure.items():
            guesses = self._quick.compute_language_confidence_values(text)[: RIVALS + 1]
            for guess in guesses:
                weights[guess.language] += guess.value
            if confidence < UNLIKELY <= guesses[0].value:
                clear[text] = guesses[0].language
        ranked = sorted(weights.keys() - self.own, key=lambda other: (-weights[other], other.name))
        rivals = [other for other in ranked[:RIVALS] if weights[other] >= UNLIKELY] or ranked[:1]
        unloaded = {text: language for text, language in clear.items() if language not in rivals}
        asked = [text for text in unsure if text not in unloaded]
        full = _among(*self.own, *rivals).build()
        found = zip(asked, full.detect_languages_in_parallel_of(asked), strict=True)
        return unloaded | {
            text: language
            for text, language in found
            if language not in self.own and not (unsure[text] > LIKELY and self._close(full, text))
        }

    def _close(self, full: lingua.LanguageDetector, text: str) -> bool:
        """Whether the language scores so close to the best one that the trigrams may decide."""
        best = full.compute_language_confidence_values(text)[0].value
        return full.compute_language_confidence(text, self._first) > CLOSE * best

    def _outliers(self, texts: Sequence[str], unsure: dict[str, float]) -> list[str] | None:
        """The few uncertain texts that are unlike the certain ones. None if languages are mixed."""
        if len(unsure) > MOST_UNSURE * len(texts) + 2:
            return None
        if not self._familiar and len(texts) >= FEWEST_TO_LEARN:
            self._familiar = _grams(" ".join(text for text in texts if text not in unsure))
        if not self._familiar:
            return None
        outliers = [text for text, score in unsure.items() if not self._fits(text, score)]
        return outliers if len(outliers) <= MOST_OUTLIERS * len(texts) + 2 else None

    def _fits(self, text: str, confidence: float) -> bool:
        """Odds that are ten times higher in Lingua count as much as 4% more known 4-grams."""
        if not confidence or not (grams := _grams(text)):
            return False
        familiar = len(grams & self._familiar) / len(grams)
        return familiar + 0.04 * log10(confidence / (1 - confidence)) > 0.6


def find_lingua(language: Language, script: str) -> Lingua | None:
    """None where Lingua does not know the language, or knows it only in another script."""
    script = _SAME_SCRIPT.get(script, script)
    among = set(_BY_SCRIPT[script]()) if script in _BY_SCRIPT else _written_in(script)
    codes = _codes(language.code)
    own = frozenset(
        candidate for candidate in among if candidate.iso_code_639_3.name.lower() in codes
    )
    if own and script not in _BY_SCRIPT:  # it is alone in its script, or shares only Han
        among = set(lingua.Language.all())
    return Lingua(own, among) if own else None


def are_english(texts: Sequence[str]) -> list[bool]:
    """For text in Latin letters that nothing else can check. Only clear cases count."""
    builder = lingua.LanguageDetectorBuilder.from_all_languages_with_latin_script()
    detector = builder.with_low_accuracy_mode().build()
    scores = detector.compute_language_confidence_in_parallel(list(texts), lingua.Language.ENGLISH)
    return [score > 0.5 for score in scores]


def _grams(text: str) -> set[str]:
    padded = (f" {word} " for word in set(words(text.lower())))
    return {gram for word in padded for gram in ngrams(word, 4) or [word]}


def _name(language: lingua.Language | None) -> str:
    return language.name.title() if language else "no clear language"


def _codes(code: str) -> set[str]:
    """Lingua calls Standard Arabic `ara` and Standard Malay `msa`."""
    if not langcodes.tag_is_valid(code) or code.startswith("x-"):
        return set()
    wider = langcodes.get(code).prefer_macrolanguage()
    return {code, wider.to_alpha3(), *_FAMILIES.get(code, ())}


def _written_in(script: str) -> set[lingua.Language]:
    def usual(language: lingua.Language) -> str:
        found = str(langcodes.get(language.iso_code_639_1.name).maximize().script)
        return _SAME_SCRIPT.get(found, found)

    return {language for language in lingua.Language.all() if usual(language) == script}
