"""The `baseline` commands as a sweep uses them. Run as a program, this is a sweep's worker."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import typer

from benchbuild.cli import baselines
from benchbuild.core.errors import UserError
from benchbuild.workflows.sweep.cells import Commands, Option


def single_commands() -> Commands:
    options = {
        name: {
            max(each.opts, key=len).lstrip("-").replace("-", "_"): _option(each)
            for each in command.params
            if each.param_type_name == "option" and "--json" not in each.opts
        }
        for name, command in _commands().items()
    }
    # Without -P, a file in the project could pass for a module.
    return Commands(options, _check_value, _run, [sys.executable, "-P", "-m", __name__])


@cache
def _commands() -> dict[str, Any]:
    group: Any = typer.main.get_command(baselines.app)
    return {name: command for name, command in group.commands.items() if name != "human"}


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
        # What is given is read first, so the lack of a task shows only if the words are sound.
        if error.param and any(word.partition("=")[0] in error.param.opts for word in words):
            raise UserError(error.format_message()) from error


def _run(words: Sequence[str]) -> None:
    baseline, *arguments = words
    command = _commands()[baseline]
    try:
        # A command exits with 1 where its runs failed, which their records tell.
        with suppress(typer.Exit), command.make_context(baseline, arguments) as context:
            command.invoke(context)
    except typer.BadParameter as error:
        raise UserError(error.format_message()) from error


if __name__ == "__main__":
    from benchbuild.workflows.sweep.worker import serve

    with suppress(KeyboardInterrupt, BrokenPipeError):
        serve(_run)
