"""Which tagged words count as anaphors, and which nouns agree with them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from benchbuild.core.errors import UserError
from benchbuild.sources.treebanks import Word
from benchbuild.tasks.builders.wsc.schemas import WscSettings
from benchbuild.tasks.request import as_list
from benchbuild.text.normalise import fold

NOUNS = ("NOUN", "PROPN")
_CONDITION = re.compile(r"(?:([\w\[\]]+)(!?)=)?([^=!]+)")
_COLUMNS = ("form", "lemma", "xpos", "deprel")
# Grammar decides what these refer to, so they are skipped unless the pattern names the feature.
_BOUND = {"Reflex": "Yes", "PronType": "Dem,Ind,Int,Neg,Rcp,Rel,Tot"}

Test = Callable[[Word], bool]


def anaphor_test(settings: WscSettings) -> Test:
    if listed := set(map(fold, as_list(settings.pronouns))):
        return lambda word: fold(word.form) in listed
    patterns = [settings.anaphor] if isinstance(settings.anaphor, str) else settings.anaphor
    choices = [_conditions(pattern) for pattern in patterns]
    return lambda word: any(all(test(word) for test in tests) for tests in choices)


def _conditions(pattern: str) -> list[Test]:
    parts = re.sub(r" *(!?=|,) *", r"\1", pattern).replace("|", " ").split()
    bound = [f"{name}!={values}" for name, values in _BOUND.items() if name not in pattern]
    matches = [_CONDITION.fullmatch(part) for part in (*parts, *bound)]
    if not parts or not all(matches):
        raise UserError(
            f'task.toml, [build] or --set: anaphor "{pattern}" cannot be read. Give a part of '
            'speech and its features, such as "PRON Person=3" or "VERB Person=3 Mood!=Imp".'
        )
    return [_test(match[1], bool(match[2]), match[3]) for match in matches if match]


def _test(name: str | None, negated: bool, wanted: str) -> Test:
    values = set(fold(wanted).split(","))

    def test(word: Word) -> bool:
        if name is None:
            found = [word.upos, word.xpos]
        else:
            found = [getattr(word, name)] if name in _COLUMNS else [*_values(word.feats, name)]
        return any(value.casefold() in values for value in found) != negated

    return test


def _values(feats: Mapping[str, str], name: str) -> set[str]:
    return set(feats[name].split(",")) if name in feats else set()


@dataclass(frozen=True)
class AgreementFeatures:
    features: Sequence[str]  # as the anaphor has them; a noun has `Number` for `Number[obj]`
    unmarked: frozenset[str]  # those that most of the file's nouns lack

    @classmethod
    def among(cls, features: Sequence[str], words: Sequence[Word]) -> "AgreementFeatures":
        nouns = [word for word in words if word.upos in NOUNS]
        unmarked = (
            name
            for name in features
            if sum(_on_nouns(name) in noun.feats for noun in nouns) < len(nouns) / 2
        )
        return cls(features, frozenset(unmarked))

    def holds(self, anaphor: Word, noun: Word) -> bool:
        for name in self.features:
            # A possessive refers to the owner, whose features are in a layer of their own.
            wanted = _values(anaphor.feats, f"{name}[psor]") or _values(anaphor.feats, name)
            given = _values(noun.feats, _on_nouns(name))
            if wanted and wanted.isdisjoint(given) and (given or name not in self.unmarked):
                return False
        return True


def _on_nouns(name: str) -> str:
    return name.partition("[")[0]
