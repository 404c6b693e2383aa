"""The commands with which a person judges: `label`, `review`, `rate` and `accept`."""

import gc
import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from benchbuild.cli.options import Models, Pairs, Person, TaskName, open_task
from benchbuild.core.errors import UserError
from benchbuild.core.plurals import count_phrase, counted

if TYPE_CHECKING:
    from textual.app import App

    from benchbuild.workflows.base_sitting import BaseSitting
    from benchbuild.workflows.sitting import Sitting

Only = Annotated[
    Literal["items", "drafts"] | None, typer.Option(help="Only judge items, or only write drafts.")
]


def label(
    task: TaskName,
    person: Person,
    only: Only = None,
    order: Annotated[
        Literal["random", "model"],
        typer.Option(help="model: first show items for train that probably have a rare label."),
    ] = "random",
) -> None:
    """Label items blind, and write drafts. Keys 1, 2, ... give the labels in order."""
    from benchbuild.workflows.sitting import Sitting

    opened, picker = open_task(task), None
    if order == "model":
        from benchbuild.baselines.active_learning import pick_likely

        opened.require_labels("--order model")
        picker = pick_likely
    sit(Sitting(opened, person, "label", only=only, picker=picker, hurried=True))


def review(task: TaskName, person: Person, only: Only = None) -> None:
    """Confirm, change or reject earlier labels, and settle disputes."""
    from benchbuild.workflows.sitting import Sitting

    sit(Sitting(open_task(task), person, "review", only=only, hurried=True))


def rate(task: TaskName, person: Person, pairs: Pairs = False, models: Models = None) -> None:
    """Rate models' replies from 1 to 5, blind and in random order."""
    from benchbuild.cli.output import say, say_next
    from benchbuild.tui.rating import RatingApp
    from benchbuild.workflows.rating import RatingSitting

    sitting = RatingSitting(open_task(task), person, pairs=pairs, models=models or ())
    run_screen(RatingApp(sitting))
    what = "pairs" if pairs else "conversations"
    say(
        f"All saved. You have rated {sitting.done:,} {what}, and {len(sitting.waiting):,} are left."
    )
    ask_consent(sitting)
    say_next(f"benchbuild status {sitting.task.name}")


def accept(task: TaskName, person: Person) -> None:
    """Accept all the builder's labels, marked as unreviewed."""
    from benchbuild.cli.output import say, say_counts, say_next
    from benchbuild.workflows import curating
    from benchbuild.workflows.status import next_command

    accepted = curating.accept(open_task(task), person)
    what = "labels" if accepted.ledger.task.type.answer_kind.is_annotated else "items"
    say(f"Accepted {accepted.count:,} of the builder's {what}. The card will call them unreviewed.")
    say_counts("Left", accepted.left_out, "items that ")
    say_next(next_command(accepted.ledger))


def run_screen(screen: "App[None]") -> None:
    if not sys.stdin.isatty():
        raise UserError("The labelling screen needs a terminal to read keys from.")
    screen.run()
    if screen.return_code:
        raise typer.Exit(screen.return_code)


def sit(sitting: "Sitting") -> None:
    gc.freeze()  # otherwise garbage collection would go through all items during a key press
    from benchbuild.tui.app import LabelApp

    run_screen(LabelApp(sitting))

    from benchbuild.cli.output import say, say_next

    say(
        f"All saved. You have judged {counted(len(sitting.answers))} of {sitting.task.name}, "
        f"and {count_phrase(len(sitting.waiting), 'items still need')} you."
    )
    ask_consent(sitting)
    say_next(f"benchbuild status {sitting.task.name}")


def ask_consent(sitting: "BaseSitting[Any]") -> None:
    """Ask after a person's first work. The question is that of the packs, which teams translate."""
    from benchbuild.cli.output import say, say_notes, text
    from benchbuild.curate.packs.ui_strings import read_words
    from benchbuild.project.folders import Project
    from benchbuild.text.normalise import fold, visible
    from benchbuild.workflows.team import describe

    project, name = Project(sitting.task.root), sitting.person
    if not sitting.has_worked or describe(project, name).consent is not None:
        return
    words = read_words(sitting.task.folder.parent)
    say(text(words.consent_question(project.settings.licence), "bold"))
    meanings = {"y": True, "1": True, "n": False, "2": False} | words.yes_and_no
    choices = visible(f"1 {words.interface['yes']}, 2 {words.interface['no']}")
    try:
        while (answer := fold(typer.prompt(choices))) not in meanings:
            say("Type 1 or 2, and press Enter.")
    except typer.Abort:
        say_notes([f'\nTo answer later: benchbuild person "{name}" --consent (or --no-consent)'])
        return
    describe(project, name, consent=meanings[answer])
    outcome = "may be published" if meanings[answer] else "is kept, but will not be used"
    say(f'Thank you. Your work {outcome}. To change that: benchbuild person "{name}" --help')
