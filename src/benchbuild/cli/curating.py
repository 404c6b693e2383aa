"""`accept`, `split` and `items`."""

from benchbuild.cli.options import Person, TaskName, open_task
from benchbuild.core.plurals import counted


def accept(task: TaskName, person: Person) -> None:
    """Take the builder's labels in bulk, marked as unreviewed."""
    from benchbuild.cli.output import say, say_counts, say_next
    from benchbuild.workflows import curating
    from benchbuild.workflows.status import next_command

    accepted = curating.accept(open_task(task), person)
    what = "labels" if accepted.ledger.task.type.answer_kind.is_annotated else "items"
    say(f"Accepted {accepted.count:,} of the builder's {what}. The card will call them unreviewed.")
    say_counts("Left", accepted.left_out, "items that ")
    say_next(next_command(accepted.ledger))


def split(task: TaskName) -> None:
    """Put gold items in train, validation and test. Run again, it tops them up."""
    from benchbuild.cli.output import say, say_counts, say_next, say_notes
    from benchbuild.cli.render.status import say_splits
    from benchbuild.workflows import curating
    from benchbuild.workflows.status import next_command, split_counts

    plan, ledger = curating.split(open_task(task))
    say(f"Placed {counted(sum(event.stage == 'final' for event in plan.events), 'more item')}.")
    say_splits(split_counts(ledger))
    say_counts("Left out", plan.left_out, "items that ")
    say_notes([*plan.notes, *ledger.damage])
    say_next(next_command(ledger, just_split=True))


def items(task: TaskName) -> None:
    """Print a task's items and drafts as JSON Lines."""
    from benchbuild.cli.output import say_json, say_notes
    from benchbuild.curate.ledger import Ledger
    from benchbuild.workflows import curating

    ledger = Ledger(open_task(task))
    say_notes(ledger.damage, error=True)
    say_json(curating.item_rows(ledger))
