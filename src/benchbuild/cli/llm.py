"""`baseline llm` and `prompts`, which take the same options."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from benchbuild.cli.options import NO_FAST_PATH, AsJson, ScoredSplit, TaskNames, options_of
from benchbuild.core.plurals import count_phrase

if TYPE_CHECKING:
    from benchbuild.project.runs import Run

WAYS = ("first", "balanced", "random", "nearest-per-label", "nearest")


def _method(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="In-context methods", **more)


Several = list[str] | None
Presets = Annotated[
    Several, _method("Presets, such as icl, x-icl or sentence-bm25, or all.", metavar="NAME,...")
]
Choose = Annotated[
    bool, _method("Score every setting on validation, and only the best on test.", "--choose")
]
Other = Annotated[
    Several,
    _method("The language to align with or translate into; eng by default.", metavar="LANG,..."),
]
ExamplesFrom = Annotated[Several, _method("own, other, or a language.", metavar="LANG,...")]
WithTranslations = Annotated[
    bool | None,
    _method("Give each example's translation.", "--with-translations/--no-translations"),
]
Pairs = Annotated[Several, _method("Parallel sentences to give; 0 by default.", metavar="K,...")]
PairsBy = Annotated[Several, _method("As --examples; nearest by default.", metavar="WAY,...")]
Retriever = Annotated[
    Several, _method("bm25, embeddings, or a sentence-transformers model.", metavar="NAME,...")
]
Glosses = Annotated[bool | None, _method("Give the meanings of the item's words.")]
Form = Annotated[Several, _method("original, translated or word-by-word.", metavar="FORM,...")]
Layout = Annotated[
    Several, _method("plain, one-turn, first-turn, last-turn or own-turn.", metavar="NAME,...")
]
Instruction = Annotated[Several, _method("before or after the examples.", metavar="PLACE,...")]
Parallel = Annotated[
    list[Path] | None,
    _method("A FLORES folder, a table, or two files of lines (give it twice).", metavar="PATH"),
]
WordList = Annotated[str, _method("A table of two columns, translator, or induced (the default).")]
Translator = Annotated[str, _method("A model (NLLB by default), or a file of translations.")]


def _local(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="A local model", **more)


def _served(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="A model behind an API", **more)


def _judge(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="A judge of generated labels", **more)


def llm_or_prompts(
    command: typer.Context,
    tasks: TaskNames,
    model: Annotated[str, typer.Option(help="A name on the Hub or a server, or a folder.")] = "",
    shots: Annotated[
        list[str] | None, typer.Option(metavar="K,...", help="Examples to give; 0 by default.")
    ] = None,
    prompt: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Files in the task's prompts/; eng by default."),
    ] = None,
    examples: Annotated[
        str, typer.Option(help=f"{', '.join(WAYS)}, or ID,ID,...; first by default.")
    ] = "",
    seed: Annotated[int, typer.Option(help="For balanced and random draws.")] = 13,
    split: ScoredSplit = "test",
    limit: Annotated[int | None, typer.Option(min=1, help="Score only this many items.")] = None,
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Also ask with the options in every rotation.")
    ] = False,
    max_tokens: Annotated[
        int | None,
        typer.Option(min=1, help="The limit for each text, with reasoning; 1,024 on an API."),
    ] = None,
    reasoning_effort: Annotated[
        str | None,
        typer.Option(metavar="LEVEL", help="Such as low or high, where a model takes it."),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse no earlier result.")] = False,
    as_json: AsJson = False,
    method: Presets = None,
    choose: Choose = False,
    other: Other = None,
    examples_from: ExamplesFrom = None,
    with_translations: WithTranslations = None,
    retriever: Retriever = None,
    pairs: Pairs = None,
    pairs_by: PairsBy = None,
    parallel: Parallel = None,
    glosses: Glosses = None,
    word_list: WordList = "",
    text: Form = None,
    translator: Translator = "",
    layout: Layout = None,
    instruction: Instruction = None,
    chat: Annotated[
        bool | None, _local("Use the chat template; by default, if there is one.")
    ] = None,
    generate: Annotated[bool, _local("Read labels from generated answers.", "--generate")] = False,
    thinking: Annotated[bool, _local("Let it reason, and then generate.", "--thinking")] = False,
    device: Annotated[str, _local("cuda (all GPUs), cuda:0, mps or cpu.")] = "auto",
    dtype: Annotated[
        Literal["float32", "bfloat16", "float16"] | None, _local("bfloat16 on a GPU, else float32.")
    ] = None,
    bits: Annotated[Literal["8", "4"] | None, _local("Quantise, with bitsandbytes.")] = None,
    batch_tokens: Annotated[int | None, _local("Tokens in one pass.", min=1)] = None,
    max_length: Annotated[
        int | None, _local("Drop examples beyond this length; for perplexity, the window.", min=1)
    ] = None,
    beams: Annotated[int, _local("For beam search, where a model writes.", min=1, max=64)] = 1,
    stride: Annotated[int | None, _local("Tokens between perplexity's windows.", min=1)] = None,
    plain: Annotated[bool, _local(NO_FAST_PATH, "--plain")] = False,
    trusted: Annotated[bool, _local("Run the model's own code.", "--trust-remote-code")] = False,
    server: Annotated[
        str, _served("An OpenAI-compatible server's address, with its /v1.", metavar="URL")
    ] = "",
    tokenizer: Annotated[
        str | None,
        _served(
            "Its tokenizer, to score by log-probability: vLLM, SGLang, llama.cpp.", metavar="NAME"
        ),
    ] = None,
    request_fields: Annotated[
        str | None, _served("More fields for each request.", metavar="JSON")
    ] = None,
    key_env: Annotated[str | None, _served("The environment variable with the key.")] = None,
    concurrency: Annotated[int, _served("Requests at a time.", min=1, max=256)] = 8,
    timeout: Annotated[float, _served("Seconds to wait for a request.", min=0.01)] = 120,
    retries: Annotated[int, _served("How often to try a request again.", min=0)] = 5,
    dry_run: Annotated[bool, _served("Only count the requests and tokens.", "--dry-run")] = False,
    judge: Annotated[
        str, _judge("An LLM that reads the label in each unreadable answer.", metavar="MODEL")
    ] = "",
    judge_server: Annotated[str, _judge("Its server, unless it is local.", metavar="URL")] = "",
    judge_key_env: Annotated[str | None, _judge("The environment variable with its key.")] = None,
) -> None:
    from benchbuild.cli.output import progress_bar, say_json
    from benchbuild.workflows.llm_evaluation import LlmEvaluation, require_model

    if command.info_name == "llm":
        require_model(model)
    with progress_bar() as progress:
        evaluation = LlmEvaluation(**options_of(command), progress=progress)
        if command.info_name == "prompts":
            say_result = partial(say_json, evaluation.prompts())
        elif isinstance(result := evaluation.run(partial(say_requests, error=as_json)), dict):
            say_result = partial(_say_estimate, result, as_json)
        else:
            say_result = partial(_say_runs, result, as_json)
    say_result()  # once the progress bar is gone


def _say_estimate(count: dict[str, int], as_json: bool) -> None:
    from benchbuild.cli.output import say_json

    say_requests(count, error=as_json)
    if as_json:
        say_json([count])


def say_requests(count: dict[str, int], error: bool = False) -> None:
    from benchbuild.cli.output import say

    sentence = "{:,} requests to send: about {:,} input tokens, and at most {:,} output tokens."
    if "llama_cpp_requests" in count:
        sentence += " llama.cpp takes a request for each token that is scored: about {:,}."
    say(sentence.format(*count.values()), error=error)


def _say_runs(runs: "list[Run]", as_json: bool) -> None:
    import msgspec

    from benchbuild.cli.output import say, say_json, say_table
    from benchbuild.cli.render.runs import TITLES, say_comparison, say_run
    from benchbuild.workflows.llm import spread

    if as_json:
        several = {"runs": runs, "spread": spread(runs)} if len(runs) > 1 else {}
        say_json([msgspec.to_builtins(runs[0]) | several])
        return
    has_methods = any(run.details.keys() & {"context_seconds", "chosen_among"} for run in runs)
    if len(runs) > 1 and has_methods:
        say_comparison(runs)
    else:
        for run in runs:
            say_run(msgspec.structs.replace(run, notes=[*_remarks(run), *run.notes]), False)
    if rows := spread(runs):
        titles = dict.fromkeys(TITLES[name] for run in runs for name in [*run.metrics][:1])
        say(f"\n{' or '.join(titles)} across the prompts:")
        say_table(
            ["Task", "Shots", "Prompts", "Mean", "SD", "Lowest", "Highest"],
            [[f"{x:.3f}" if isinstance(x, float) else x for x in row.values()] for row in rows],
        )


def _remarks(run: "Run") -> list[str]:
    remarks = []
    if "accuracy_norm" in run.metrics:
        figures = (run.metrics["accuracy_norm"], *run.intervals["accuracy_norm"])
        remarks.append("Length-normalised accuracy: {:.3f} [{:.2f},{:.2f}]".format(*figures))
    if reused := run.details.get("reused"):
        remarks.append(
            f"{count_phrase(reused, 'results were')} kept from earlier runs. --fresh computes "
            "them again."
        )
    return remarks
