"""Removing stress marks, bullets and authors from examples, so that they read as running text."""

import regex

from benchbuild.sources.dictionaries.entries import Entry, Example
from benchbuild.text.normalise import nfc, squeeze
from benchbuild.text.spans import follow

LONGEST_FOLLOWED = 2000  # characters; in a longer example, the word is searched for again

# In other scripts such accents are spelling, as Yoruba's tones are. So are ѓ, ѐ and с́.
_STRESS = regex.compile(r"(?<=(?i:[аеёиіїоуыэюяєѣъәөүұӧӱӓ]))[\u0300\u0301]+")
_UNSEEN = regex.compile(r"[\u00ad\ufeff]|</?(?:[biu]|em|strong|span|small)(?: [^<>]{0,200})?>")
_BULLET = regex.compile(r"^[※⮡•▪◦□■►→≋]+ ?")
_NAME = r"(?:\p{Lu}[\p{L}\p{M}'’-]*+\.? ?){1,4}"
_QUOTE = r"""["“”»«]"""
_AUTHOR = regex.compile(
    # In brackets after the last sentence, unless what they hold is itself a sentence.
    rf"(?<=[.!?…]{_QUOTE}?|{_QUOTE}\.) ?"
    r"\((?:[*\p{Lu}][^()]{0,100}(?<![!?]|\p{Ll}{4}\.))?\)\.?$"
    rf"|(?<=[^ ]{_QUOTE}\.?) ?[-–—]{{1,2}} ?{_NAME}$"  # after a quotation and a dash
    rf"|(?<=[.!?…]) [-–—]{{1,2}} ?{_NAME}(?<!\.)$"  # after a dash; a reply has its own stop
    rf"| \((?=\p{{Lu}}\.){_NAME}\)(?=\.?$)"  # with an initial, before the full stop
)
_QUOTED = regex.compile(r"""[„“"«»]([^„“”"«»]*+)[“”"»«](\.?)""")
_ENDS = regex.compile(r"\p{Sentence_Terminal}\P{L}*$")


def unstressed(text: str) -> str:
    return nfc(_STRESS.sub("", nfc(text)))


def clean_text(text: str) -> str:
    text = squeeze(unstressed(_UNSEEN.sub("", text)))
    text = _AUTHOR.sub("", _BULLET.sub("", text))
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].strip() + quoted[2] if quoted else text


def clean_entry(entry: Entry) -> Entry:
    entry.word = squeeze(unstressed(entry.word))
    entry.forms = list(dict.fromkeys(squeeze(unstressed(form)) for form in entry.forms))
    for sense in entry.senses:
        cleaned = map(_clean_example, sense.examples)
        sense.examples = [example for example in cleaned if example.text]
    return entry


def split_phrases(text: str) -> list[str]:
    """`a sharp knife; a sharp turn` is two examples, but a sentence keeps its semicolons."""
    parts = [text] if _ENDS.search(text[-20:]) else text.split(";")
    return [part.strip() for part in parts if part.strip()]


def split_forms(text: str) -> list[str]:
    return [form.strip() for form in regex.split("[;,]", text) if form.strip()]


def _clean_example(example: Example) -> Example:
    text, target = clean_text(example.text), example.target
    if target and len(example.text) <= LONGEST_FOLLOWED:
        return Example(text, example.place, follow(target, example.text, text))
    return Example(text, example.place)
