"""`demo`: the real commands, run one after another on the example."""

import shlex
import shutil
from contextlib import chdir
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from benchbuild.core.errors import UserError
from benchbuild.core.resources import EXAMPLE

CREDIT = "--licence MIT --credit 'Example, model-written and model-labelled'"
STEPS = {
    "Start a Word-in-Context task, and build its pairs from a dictionary.": [
        "new-task wic --lang bel",
        f"build wic example/dictionary.sfm {CREDIT}",
    ],
    "Speakers would now review the pairs. Here we accept the dictionary's labels.": [
        "accept wic --as demo",
        "split wic",
    ],
    "Add a sentiment task from a table, with some sentences left for you to label.": [
        "new-task sentiment --lang bel",
        f"import sentiment example/sentiment.csv {CREDIT}",
        "split sentiment",
    ],
    "Look for faults, and see how well simple baselines do.": [
        "check",
        "baseline majority sentiment",
        "baseline linear sentiment",
        "baseline linear wic",
        "report",
    ],
    "Write the data set as the Hugging Face Hub takes it.": [
        "status",
        "export out",
        "publish your-name/demo --dry-run",
    ],
}


def demo(
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="A new folder.")] = None,
) -> None:
    """Take a small Belarusian example through every step."""
    from benchbuild.cli import app
    from benchbuild.cli.output import say, text
    from benchbuild.core.disk import LEFTOVERS, new_folder
    from benchbuild.workflows.scaffold import new_project

    # An earlier demo may hold someone's labels, so it is never reused.
    names = (Path("benchbuild-demo" + (f"-{n}" if n > 1 else "")) for n in count(1))
    folder = folder or next(name for name in names if not name.exists())
    if folder.exists() and not all(each.match(LEFTOVERS) for each in folder.iterdir()):
        raise UserError(f"{folder}: is not empty. Name a new folder.")
    say(f"Working in {folder}. The Belarusian example is model-written and model-labelled.")
    with new_folder(folder) as made, chdir(made):
        new_project(made)
        shutil.copytree(EXAMPLE, made / "example")
        for explanation, commands in STEPS.items():
            say("\n", text(f"# {explanation}", "bold"))
            for command in commands:
                say("\n", text(f"$ benchbuild {command}", "bold green"))
                if failure := app(shlex.split(command), standalone_mode=False):
                    raise SystemExit(failure)
    say("\n", text("Your turn: label a few items. Keys 1 and 2 answer, and Esc leaves.", "bold"))
    say(text(f"  cd {folder}\n  benchbuild label sentiment --as YOUR-NAME", "bold cyan"))
