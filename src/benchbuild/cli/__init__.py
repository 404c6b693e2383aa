"""The commands. Each parses, calls one workflow and prints; all else is imported on use."""

import io
import os
import sys
from pathlib import Path
from typing import Any

import typer

from benchbuild.cli import (
    baselines,
    checking,
    demo,
    diagnosing,
    drafting,
    gathering,
    history,
    judging,
    labelling,
    llm,
    localising,
    packing,
    releasing,
    reporting,
    serving,
    start,
    surveying,
    sweep,
    team,
    training,
    translating,
)
from benchbuild.cli.help import Group, Headed, group
from benchbuild.core.errors import UserError
from benchbuild.core.memory import collect_less

# In the order of the work.
COMMANDS: Headed = {
    "Start": {
        "demo": demo.demo,
        "survey": surveying.survey,
        "new-task": start.new_task,
        "status": start.status,
    },
    "Gather items": {
        "fetch": surveying.fetch,
        "build": gathering.build,
        "import": gathering.import_,
        "sample": gathering.sample,
        "translate": translating.translate,
        "draft": drafting.draft,
        "items": gathering.items,
        "history": history.history,
        "undo": history.undo,
    },
    "Judge": {
        "label": labelling.label,
        "review": labelling.review,
        "accept": labelling.accept,
        "serve": serving.serve,
        "pack": packing.pack,
        "merge": packing.merge,
    },
    "Team": {
        "plan": team.plan,
        "share": team.share,
        "localise": localising.localise,
        "person": team.person,
        "redact": team.redact,
    },
    "Split and check": {
        "split": checking.split,
        "check": checking.check,
        "variant": checking.variant,
    },
    "Score": {
        "sweep": sweep.sweep,
        "score": reporting.score,
        "prompts": (llm.llm_or_prompts, "Print exactly what an LLM gets."),
        "diagnose": diagnosing.diagnose,
        "adapt": training.adapt,
        "rate": labelling.rate,
        "judge": judging.judge,
        "report": reporting.report,
    },
    "Release": {
        "statement": releasing.statement,
        "export": releasing.export,
        "publish": releasing.publish,
    },
}


class Program(Group):
    """Shows a fault in the user's input, or on their disk, without a traceback."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as in `benchbuild items wic | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit from None
        except (UserError, OSError) as error:
            from benchbuild.cli.output import complain

            complain(error)
            raise typer.Exit(1) from error


app = group(
    "Build, label, score and publish a benchmark for a language that has none.", COMMANDS, Program
)
app.add_typer(baselines.app, name="baseline", rich_help_panel="Score")


def main() -> None:
    collect_less()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows gives a pipe a legacy code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.argv[1:] or not (os.isatty(0) and os.isatty(1)):
        app(prog_name="benchbuild")
    else:
        from benchbuild.tui.home.app import HomeApp

        home = HomeApp(Path.cwd())
        home.run()
        sys.exit(home.return_code)
