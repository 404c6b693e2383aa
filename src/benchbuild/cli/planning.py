"""`plan`."""

from typing import TYPE_CHECKING, Annotated

import typer

from benchbuild.cli.options import AnyTask, AsJson, open_task
from benchbuild.core.plurals import counted

if TYPE_CHECKING:
    from benchbuild.workflows.planning import Forecast


def plan(
    task: AnyTask = None,
    accuracy: Annotated[float, typer.Option(min=0, max=1, help="That models will reach.")] = 0.75,
    as_json: AsJson = False,
) -> None:
    """Show the hours left, and how precise a test set of each size is."""
    from benchbuild.cli.output import say_json
    from benchbuild.workflows.planning import forecast

    forecasts = forecast([open_task(task)] if task else None, accuracy)
    if as_json:
        say_json([forecasts[0] if task else forecasts])
    for each in () if as_json else forecasts:
        _say(each)


def _say(forecast: "Forecast") -> None:
    from benchbuild.cli.output import say, say_notes, text

    say(text(forecast.task, "bold"))
    left = counted(forecast.judgements, "judgement"), counted(forecast.drafts, "draft")
    say(f"  Left     {', '.join(left)} to write")
    paces = {"a judgement": forecast.seconds, "a draft": forecast.writing_seconds}
    timed = [f"{seconds:.1f} s {what}" for what, seconds in paces.items() if seconds]
    say(f"  So far   {', '.join([*timed, f'{forecast.rejection_rate:.0%} rejected'])}")
    hours = (
        "unknown until someone has done a few"
        if forecast.hours is None
        else f"{forecast.hours:.1f}"
    )
    say(f"  Hours    {hours}")
    if forecast.candidates_lacking:
        say_notes(
            [f"  The sizes in task.toml take {forecast.candidates_lacking:,} more candidates."]
        )
    if forecast.margins:
        say(f"  The 95% interval of a model that scores {forecast.accuracy:.0%}:")
    for size, margin in forecast.margins.items():
        say(f"  {size:>7,} test items  ±{100 * margin:.1f} points")
