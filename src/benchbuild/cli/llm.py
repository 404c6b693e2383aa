"""`baseline llm` and `prompts`, which take the same options."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from benchbuild.cli import icl_options
from benchbuild.cli.options import (
    AsJson,
    ScoredSplit,
    TaskNames,
    options_of,
)
from benchbuild.core.errors import UserError

if TYPE_CHECKING:
    from benchbuild.project.runs import Run


def _local(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="A model that runs here", **more)


def _served(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="A model behind an API", **more)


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
        str, typer.Option(help=f"{', '.join(icl_options.WAYS)}, or ID,ID,...; first by default.")
    ] = "",
    seed: Annotated[int, typer.Option(help="For balanced and random draws.")] = 13,
    split: ScoredSplit = "test",
    limit: Annotated[int | None, typer.Option(min=1, help="Score only so many items.")] = None,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, help="For each text, reasoning included; 1,024 on an API.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse no earlier result.")] = False,
    as_json: AsJson = False,
    method: icl_options.Presets = None,
    choose: icl_options.Choose = False,
    other: icl_options.Other = None,
    examples_from: icl_options.ExamplesFrom = None,
    with_translations: icl_options.WithTranslations = None,
    retriever: icl_options.Retriever = None,
    pairs: icl_options.Pairs = None,
    pairs_by: icl_options.PairsBy = None,
    parallel: icl_options.Parallel = None,
    glosses: icl_options.Glosses = None,
    word_list: icl_options.WordList = "",
    text: icl_options.Form = None,
    translator: icl_options.Translator = "",
    layout: icl_options.Layout = None,
    instruction: icl_options.Instruction = None,
    chat: Annotated[bool | None, _local("Use the chat template; on where there is one.")] = None,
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
    trusted: Annotated[bool, _local("Run the model's own code.", "--trust-remote-code")] = False,
    server: Annotated[
        str, _served("An OpenAI-compatible server's address, with its /v1.", metavar="URL")
    ] = "",
    key_env: Annotated[str | None, _served("The environment variable with the key.")] = None,
    concurrency: Annotated[int, _served("Requests at a time.", min=1, max=256)] = 8,
    timeout: Annotated[float, _served("Seconds for a request.", min=0.01)] = 120,
    retries: Annotated[int, _served("For each request.", min=0)] = 5,
    dry_run: Annotated[bool, _served("Only count the requests and tokens.", "--dry-run")] = False,
) -> None:
    from benchbuild.cli.output import progress_bar, say_json
    from benchbuild.workflows.llm_evaluation import LlmEvaluation, require_model

    if command.info_name == "llm":
        require_model(model)
    if dry_run and not server:
        raise UserError("--dry-run goes only with --server.")
    with progress_bar() as progress:
        evaluation = LlmEvaluation(**options_of(command, "dry_run"), progress=progress)
        if command.info_name == "prompts":
            say_result = partial(say_json, evaluation.prompts())
        elif dry_run:
            say_result = partial(_say_estimate, evaluation.estimate(), as_json)
        else:
            runs = evaluation.run(announce=partial(say_requests, error=as_json))
            say_result = partial(_say_runs, runs, as_json)
    say_result()  # once the progress bar is gone


def _say_estimate(count: dict[str, int], as_json: bool) -> None:
    from benchbuild.cli.output import say_json

    say_requests(count, error=as_json)
    if as_json:
        say_json([count])


def say_requests(count: dict[str, int], error: bool = False) -> None:
    from benchbuild.cli.output import say

    sentence = "{:,} requests to send: roughly {:,} tokens in, and at most {:,} out."
    say(sentence.format(*count.values()), error=error)


def _say_runs(runs: "list[Run]", as_json: bool) -> None:
    import msgspec

    from benchbuild.cli.output import say, say_json, say_table
    from benchbuild.cli.render.comparison import say_comparison
    from benchbuild.cli.render.runs import TITLES, say_run
    from benchbuild.workflows.llm import spread

    if as_json:
        several = {"runs": runs, "spread": spread(runs)} if len(runs) > 1 else {}
        say_json([msgspec.to_builtins(runs[0]) | several])
        return
    if len(runs) > 1 and any(
        run.details.keys() & {"context_seconds", "chosen_among"} for run in runs
    ):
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
        remarks.append(f"{reused:,} results were kept from earlier runs; --fresh redoes them.")
    return remarks
