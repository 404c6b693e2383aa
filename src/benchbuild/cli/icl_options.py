"""The options of `baseline llm` and `prompts` that make an in-context method."""

from collections.abc import Callable, Mapping
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from benchbuild.cli.options import parse_list
from benchbuild.core.errors import UserError

if TYPE_CHECKING:
    from benchbuild.workflows.icl import Method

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

_LISTS = ("examples_from", "pairs_by", "retriever", "text", "other", "layout", "instruction")


def each_of(given: Several) -> list[str]:
    return list(dict.fromkeys(parse_list(",".join(given or ()))))


def parse_methods(given: Mapping[str, Any], chat: Callable[[], bool]) -> "list[Method]":
    """Every combination of the listed values. `given` is the command's parameters, by name."""
    from benchbuild.workflows.icl import PRESETS, make_method

    values: dict[str, list[Any]] = {name: each_of(given[name]) for name in _LISTS}
    values |= {name: [_count(name, n) for n in each_of(given[name])] for name in ("shots", "pairs")}
    values |= {n: [given[n]] for n in ("with_translations", "glosses") if given[n] is not None}
    values["examples"] = ways = parse_list(given["examples"])
    if not set(ways) <= set(WAYS):  # ids
        values |= {"examples": [given["examples"]], "shots": values["shots"] or [len(ways)]}
    values = {name: each for name, each in values.items() if each}
    names = each_of(given["method"])
    turns = bool(names or "layout" in values) and chat()
    methods = [
        make_method(name, dict(zip(values, row, strict=True)), turns)
        for name in (PRESETS if "all" in names else names or [""])
        for row in product(*values.values())
    ]
    _refuse_idle(values, methods)
    return methods


def _count(option: str, text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        what = "examples" if option == "shots" else option
        raise UserError(f'--{option}: "{text}" is not a number of {what}')
    return int(text)


def _refuse_idle(given: Mapping[str, list[Any]], methods: "list[Method]") -> None:
    shots = "shots" in given or any(method.shots for method in methods)
    needs = {
        "examples_from": (shots, "--shots K"),
        "with_translations": (shots, "--shots K"),
        "examples": (shots or given.get("examples") == ["first"], "--shots K"),
        "pairs_by": (any(method.pairs for method in methods), "--pairs K"),
        "retriever": (any(method.retrieves for method in methods), "--examples nearest or --pairs"),
    }
    for name, (used, remedy) in needs.items():
        if name in given and not used:
            raise UserError(f"--{name.replace('_', '-')} does nothing without {remedy}.")
