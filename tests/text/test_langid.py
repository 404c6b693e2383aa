from benchbuild.text import langid
from benchbuild.text.language import find_language

TEXTS = {
    "Das Hotel ist super.": None,
    "Die Band war cool.": None,
    "The weather is nice today.": "English",
    "Het weer is vandaag erg mooi.": "Dutch",
    "El hotel es muy bonito.": "Spanish",
}


def test_short_sentences_are_told_by_the_full_models_of_a_few_languages(monkeypatch):
    german, sizes = langid.find_lingua(find_language("deu"), "Latn"), []
    among = langid._among
    monkeypatch.setattr(langid, "_among", lambda *some: sizes.append(len(some)) or among(*some))
    assert german.others(list(TEXTS)) == list(TEXTS.values())
    assert sizes == [1 + langid.RIVALS]


def test_with_more_languages_than_are_loaded_none_gets_in(monkeypatch):
    monkeypatch.setattr(langid, "RIVALS", 1)
    found = langid.find_lingua(find_language("deu"), "Latn").others(list(TEXTS))
    assert [each is None for each in found] == [each is None for each in TEXTS.values()]


def test_nothing_in_doubt_needs_no_rival():
    assert langid.find_lingua(find_language("deu"), "Latn").others([]) == []
