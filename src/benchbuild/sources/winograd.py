"""WSCollection.xml, the 285 English Winograd schemas, and files in its format."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.sources.io.compression import open_bounded
from benchbuild.sources.io.xml import Element, stream, text_of
from benchbuild.text.normalise import squeeze
from benchbuild.text.spans import Span

ROOT = "collection"


@dataclass(frozen=True)
class Problem:
    text: str
    pronoun: Span
    correct: str
    incorrect: str
    author: str


def read_collection(path: Path) -> Iterator[Problem]:
    with open_bounded(path) as file:
        for schema in stream(file, path.name, ["schema"], root=ROOT, expected="WSCollection.xml"):
            yield _problem(schema, f"{path.name}, line {schema.sourceline}")


def _problem(schema: Element, place: str) -> Problem:
    before, pronoun, after, key, author = (
        squeeze(text_of(schema.find(part)))
        for part in ("text/txt1", "text/pron", "text/txt2", "correctAnswer", "source")
    )
    answers = [squeeze(text_of(answer)) for answer in schema.iterfind("answers/answer")]
    letter = key.strip(" .()").upper()
    if not (pronoun and len(answers) == 2 and all(answers) and letter in ("A", "B")):
        raise UserError(
            f"{place}: a <schema> needs a <pron> in its <text>, two <answer>s, and A or B as "
            "its <correctAnswer>."
        )
    opening = f"{before} {pronoun}".lstrip()
    text = opening + (after if after[:1] in ".,;:!?'’" else f" {after}")
    correct, incorrect = answers if letter == "A" else reversed(answers)
    return Problem(text, (len(opening) - len(pronoun), len(opening)), correct, incorrect, author)
