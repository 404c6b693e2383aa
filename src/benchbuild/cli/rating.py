"""`rate`."""

from benchbuild.cli.labelling import ask_consent, run_screen
from benchbuild.cli.options import Models, Pairs, Person, TaskName, open_task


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
