"""The `baseline` commands as a sweep uses them. Run as a program, this is a sweep's worker."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from inspect import signature
from pkgutil import resolve_name
from typing import Any

import typer

from benchbuild.cli import baselines
from benchbuild.cli.options import options_of
from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress, no_progress
from benchbuild.scoring.plans import RunPlan
from benchbuild.workflows.sweep.cells import Commands, Option

# Each takes the parameters of its command, under the same names. It is imported on use.
PLANNERS = {
    "majority": "baselines:plan_majority",
    "linear": "baselines:plan_linear",
    "finetune": "finetune:plan_finetune",
    "llm": "llm_evaluation:plan_evaluation",
    "tune": "tuning:plan_tuning",
}


def single_commands() -> Commands:
    options = {
        name: {
            max(each.opts, key=len).lstrip("-").replace("-", "_"): _option(each)
            for each in command.params
            if each.param_type_name == "option" and "--json" not in each.opts
        }
        for name, command in _commands().items()
    }
    # Without -P, a file in the project could be imported in place of a module.
    return Commands(options, _check_value, _plan, [sys.executable, "-P", "-m", __name__])


@cache
def _commands() -> dict[str, Any]:
    group: Any = typer.main.get_command(baselines.app)
    return {name: group.commands[name] for name in PLANNERS}


def _option(parameter: Any) -> Option:
    return Option(
        flag=max(parameter.opts, key=len),
        negation=next(iter(parameter.secondary_opts), None),
        takes_value=not parameter.is_flag,
        repeatable=parameter.multiple,
        default=parameter.default,
    )


def _check_value(baseline: str, words: Sequence[str]) -> None:
    try:
        _commands()[baseline].make_context(baseline, list(words))
    except typer.BadParameter as error:
        # Options are read first. If they are valid, the error is only about the missing task.
        if error.param and any(word.partition("=")[0] in error.param.opts for word in words):
            raise UserError(error.format_message()) from error


def _plan(words: Sequence[str], progress: Progress = no_progress) -> RunPlan[Any]:
    """The command line only reads the words. The baseline's own planner does the rest."""
    baseline, *arguments = words
    try:
        options = options_of(_commands()[baseline].make_context(baseline, arguments))
    except typer.BadParameter as error:
        raise UserError(error.format_message()) from error
    planner: Callable[..., RunPlan[Any]] = resolve_name(
        f"benchbuild.workflows.{PLANNERS[baseline]}"
    )
    if options.pop("dry_run", False):
        raise UserError("With dry_run the command makes no run. Use it outside the sweep.")
    if "progress" in signature(planner).parameters:
        options["progress"] = progress
    return planner(**options)


if __name__ == "__main__":
    from benchbuild.cli.output import progress_bar
    from benchbuild.core.memory import collect_less
    from benchbuild.workflows.sweep.worker import serve

    collect_less()
    with suppress(KeyboardInterrupt, BrokenPipeError), progress_bar() as shown:
        serve(partial(_plan, progress=shown))
