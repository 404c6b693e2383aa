"""Who judged a task's items, how disputes were settled, and what became of each candidate."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from benchbuild.core.events import ERASED
from benchbuild.core.items import DRAFTED_BY, PROPOSED_FROM, SPLITS
from benchbuild.core.plurals import count_phrase, counted
from benchbuild.curate.blind_labels import first_labels, units_of
from benchbuild.curate.ingest.earlier_imports import DELETED
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.packs.ui_strings import ENGLISH, read_words, words_in_file
from benchbuild.curate.records import Record
from benchbuild.kinds import handler_for
from benchbuild.release.account.released import (
    Passage,
    ReleasedTask,
    count_table,
    listed,
    paragraph,
)
from benchbuild.tasks.answers.pair import BAD
from benchbuild.tasks.answers.scale import Scale
from benchbuild.text.normalise import fold

MADE = {
    "people": "agreed by people",
    "reviewed": "read off the source and confirmed by a person",
    "settled": "disputed, then settled by a reviewer",
    "reference": "imported as they stood",
    "builder": "read off the source, unreviewed",
    "unreviewed": "read off the source and accepted in bulk, unreviewed",
}
UNREAD = ("builder", "unreviewed")
_FATES = {
    "disputed": "Left out as disputed",
    "pending": "Not yet judged by enough people",
    "draft": "Drafts that nobody has written yet",
    "conflict": "Changed in two ways, and not yet reviewed",
}


def how_made(task: ReleasedTask, records: Sequence[Record]) -> str:
    """How many of these items got their gold answer in each way."""
    counts = Counter(_made(task, record) for record in records)
    return "; ".join(f"{count:,} {how}" for how, count in counts.most_common())


def _made(task: ReleasedTask, record: Record) -> str:
    made, roles = str(record.verdict.made), {each.role for each in record.judgements}
    if DRAFTED_BY in record.tags and len(record.judges) > 1:
        return "drafted by a model and checked by people"
    if record.original and made != "settled":
        return "translated by one person and answered blind by another"
    if "writer" in roles and not task.benchmark.task.type.answer_kind.is_annotated:
        return "written or translated by a person"
    if made == "reference" and task.original:
        return f"inherited from {task.original}"
    if made == "reference" and _differ(task, record):
        return "disputed, then settled by an imported final label"
    if made == "people" and len(record.judges) == 1:
        return "given by one person"
    if made == "people" and task.benchmark.task.type.is_labelled and _differ(task, record):
        return "decided by a majority of people"
    if made in UNREAD and record.item.made_from:
        return "derived from the answers in another task, and not judged again"
    if made == "unreviewed" and "builder" not in roles:
        return "accepted in bulk, unreviewed"
    return MADE[made]


def _differ(task: ReleasedTask, record: Record) -> bool:
    """Scores that are close, and spans that overlap, are no dispute."""
    kind = task.benchmark.task.type.answer_kind
    answers = {str(each.answer) for each in record.human_judgements if each.answer is not None}
    return len(answers) > 1 and kind.combine(sorted(answers), unanimous=True) is None


def measured_agreement(ledger: Ledger) -> tuple[float | None, int]:
    """Its value, and the number of items that it was measured on."""
    units = units_of(ledger, first_labels(ledger))
    return handler_for(ledger.task.type).agreement(units), len(units)


def agreement(ledger: Ledger) -> str:
    value, items = measured_agreement(ledger)
    if value is None:
        return "Agreement could not be measured: it needs blind judgements of varied labels."
    name = handler_for(ledger.task.type).agreement_name
    return f"{name} over blind, first judgements is {value:.2f} ({counted(items)})."


def judging(task: ReleasedTask) -> Passage:
    ledger = task.benchmark.ledger
    released, reasons = {record.id for record in task.records}, _offered_reasons(ledger)
    fates = Counter(
        "Released" if record.id in released else _fate(record, reasons)
        for record in ledger
        if not record.is_blank_form
    )
    rows = sorted(fates.items(), key=lambda row: (row[0] != "Released", -row[1], row[0]))
    title = f"What became of the {counted(fates.total(), 'candidate')}"
    outcomes = count_table(title, "Outcome", rows) if rows[1:] else "Every candidate is released."
    return Passage("Judging", [*paragraph(_judges(task)), *paragraph(_disputes(task)), outcomes])


def _judges(task: ReleasedTask) -> Iterator[str]:
    ledger, kind = task.benchmark.ledger, task.benchmark.task.type.answer_kind
    judgements = [each for record in ledger for each in record.human_judgements]
    people = {each.by for each in judgements}
    yield f"People who judged this task's items in this project: {len(people)}."
    if not people:
        return
    if imported := sum(not each.at for each in judgements):
        how_many = "all" if imported == len(judgements) else f"{imported:,}"
        answers = counted(len(judgements), "final answer")
        yield f"Of their {answers}, {how_many} came from imported files."
    yield f"On average, {task.judges_an_item:.1f} people judged a released item."
    roles = {each.role for record in task.records for each in record.judgements}
    if "writer" in roles:
        yield "Whoever wrote or edited an item is its first judge."
    if "builder" in roles:
        whose = "The original's answer" if ledger.originals else "An answer read off the source"
        yield f"{whose} counts as one judge."
    if any(PROPOSED_FROM in record.tags for record in task.records):
        yield "In validation and test, one judge of each item must not see the proposed spans."
    elif "suggestion" in roles:
        yield "A program suggested answers, but a suggestion does not count as a judge."
    if kind.is_asked_of_people:
        yield agreement(ledger)


def _disputes(task: ReleasedTask) -> Iterator[str]:
    ledger = task.benchmark.ledger
    if not (judged := [record for record in ledger if record.judges]):
        return
    yield from _rule(task)
    if settled := sum(record.verdict.made == "settled" for record in judged):
        yield f"A reviewer who saw the earlier answers settled {counted(settled, 'dispute')}."
    if by_file := sum(r.verdict.made == "reference" and _differ(task, r) for r in judged):
        yield f"An imported final label settled {counted(by_file, 'dispute')}."
    if disputed := sum(record.state == "disputed" for record in judged):
        share = f"{disputed / len(judged):.1%} of the {len(judged):,} that people judged"
        yield f"{count_phrase(disputed, 'items are')} left out as disputed ({share})."
    else:
        yield "No dispute is open."


def _rule(task: ReleasedTask) -> Iterator[str]:
    ledger = task.benchmark.ledger
    rules, kind = ledger.task.settings.gold, ledger.task.type.answer_kind
    least = 0
    if ledger.originals:  # two people, whatever the rules, and the original's answer if it has one
        least = 2 + any(j.role == "builder" for record in task.records for j in record.judgements)
    needed = {s: max(rules.judges[s], least) for s in SPLITS if task.benchmark.splits[s]}
    amounts = listed([f"{counted(n, 'judge')} in {split}" for split, n in needed.items()])
    if len(set(needed.values())) == 1:
        amounts = counted(max(needed.values()), "judge")
    who = "all" if rules.rule == "unanimous" or ledger.originals else "more than half"
    within = f" within {kind.widest_gap:g} points" if isinstance(kind, Scale) else ""
    has_others = any(r.verdict.made in ("reference", *UNREAD) for r in task.records)
    opening = "Where people decide, an" if has_others else "An"
    yield f"{opening} item needs {amounts}, and {who} of its judges must agree{within}."
    if isinstance(kind, Scale):
        yield "The gold score is the mean of the scores that agree."


def _offered_reasons(ledger: Ledger) -> dict[str, str]:
    """The reasons to reject that a screen or a pack offers, each with its English."""
    english, translated = (
        [fold(reason.strip()) for reason in words.interface["reasons"].split("|")]
        for words in (words_in_file(ENGLISH.parent), read_words(ledger.task.folder.parent))
    )
    in_english = dict(zip(translated, english, strict=False))
    return in_english | {reason: reason for reason in (*english, DELETED)}


def _fate(record: Record, reasons: Mapping[str, str]) -> str:
    if record.shown == ERASED:
        return "Erased"
    if record.state == "rejected":
        return _rejection(record, reasons)
    if record.state != "gold":
        return _FATES[record.state]
    if record.split is None or record.is_surplus:
        return "Gold, but in no split"
    return "Gold, but held back from this release"


def _rejection(record: Record, reasons: Mapping[str, str]) -> str:
    """A reason that someone typed is not quoted, since it may hold anything."""
    given = [fold(j.rejected) for j in record.judgements if j.rejected is not None]
    if reason := min(filter(None, (reasons.get(g.partition(":")[0]) for g in given)), default=""):
        return f"Rejected: {reason}"
    if given or any(j.role == "review" and j.answer == BAD for j in record.judgements):
        return "Rejected for another reason"
    return "Left out with the item that it translates"
