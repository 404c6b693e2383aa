"""What `build` and `import` share."""

from typing import TYPE_CHECKING, Annotated

import typer

from benchbuild.core.plurals import count_phrase

if TYPE_CHECKING:
    from benchbuild.workflows.adding import Added

EXAMPLES = 5  # items that a dry run shows
LONGEST_SHOWN = 100  # characters of each text

Licence = Annotated[
    str | None, typer.Option("--licence", "--license", help="The source's, such as CC-BY-4.0.")
]
Credit = Annotated[str, typer.Option(help="How the card should name the source.")]
Tags = Annotated[
    list[str] | None, typer.Option("--tag", metavar="NAME=VALUE", help="A tag for every item.")
]
Domain = Annotated[str | None, typer.Option(help="Short for --tag domain=VALUE.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what it would do, and store nothing.")
]


def say_added(added: "Added") -> None:
    from benchbuild.cli.output import say, say_funnel, say_next, say_notes
    from benchbuild.workflows.status import next_command

    drafts = any(record.state == "draft" for record in added.ledger)
    say_funnel(added.funnel, "items or drafts" if drafts else "items")
    say_notes(added.ledger.damage)
    earmarks = [r.earmark.stage for r in added.ledger if r.earmark and r.state != "gold"]
    if earmarks:
        spares = earmarks.count("spare")
        say(
            f"In the whole task, {count_phrase(len(earmarks), 'items are')} reserved for "
            f"validation and test, and are shown first. Spares among them: {spares:,}."
        )
    if added.dry_run:
        _say_examples(added)
        say("This was a dry run, and nothing was stored. To store it, leave out --dry-run.")
        return
    if not added.step.is_empty:
        say(f"To take this back: benchbuild undo {added.ledger.task.name} {added.step.id}")
    say_next(next_command(added.ledger))


def _say_examples(added: "Added") -> None:
    from benchbuild.cli.output import say, text
    from benchbuild.curate.packs.brackets import with_brackets

    kind, records = added.ledger.task.type, added.ledger.records
    ids = dict.fromkeys(event.item for part in added.step.parts.values() for event in part)
    shown = [record for id, record in records.items() if id in ids][:EXAMPLES]
    if shown:
        say("For example:")
    for record in shown:
        texts = (with_brackets(kind, each, record.fields) for each in kind.texts)
        label = record.verdict.label or record.proposed or record.state
        about = ", ".join(filter(None, [label, record.item.split]))
        joined = " | ".join(" ".join(each.split())[:LONGEST_SHOWN] for each in texts if each)
        say("  ", text(about, "bold"), f"  {joined}")
