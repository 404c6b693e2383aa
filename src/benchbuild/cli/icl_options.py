"""The options of `baseline llm` and `prompts` that make an in-context method."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    pass

WAYS = ("first", "balanced", "random", "nearest-per-label", "nearest")


def _option(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="In-context methods", **more)


Several = list[str] | None
Presets = Annotated[
    Several, _option("Presets, such as icl, x-icl or sentence-bm25, or all.", metavar="NAME,...")
]
Choose = Annotated[
    bool, _option("Score every setting on validation, and only the best on test.", "--choose")
]
Other = Annotated[
    Several, _option("The language to align with or translate into; eng.", metavar="LANG,...")
]
ExamplesFrom = Annotated[Several, _option("own, other, or a language.", metavar="LANG,...")]
WithTranslations = Annotated[
    bool | None,
    _option("Give each example's translation.", "--with-translations/--no-translations"),
]
Pairs = Annotated[Several, _option("Parallel sentences to give; 0.", metavar="K,...")]
PairsBy = Annotated[Several, _option("As --examples; nearest.", metavar="WAY,...")]
Retriever = Annotated[
    Several, _option("bm25, embeddings, or a sentence-transformers model.", metavar="NAME,...")
]
Glosses = Annotated[bool | None, _option("Give the meanings of the item's words.")]
Form = Annotated[Several, _option("original, translated or word-by-word.", metavar="FORM,...")]
Layout = Annotated[
    Several, _option("plain, one-turn, first-turn, last-turn or own-turn.", metavar="NAME,...")
]
Instruction = Annotated[Several, _option("before or after the examples.", metavar="PLACE,...")]
Parallel = Annotated[
    list[Path] | None,
    _option("A FLORES folder, a table, or twice for two files of lines.", metavar="PATH"),
]
WordList = Annotated[str, _option("A table of two columns, translator, or induced (the default).")]
Translator = Annotated[str, _option("A model (NLLB by default), or a file of translations.")]
