"""Whether the size, balance and labels of the splits are good enough for reliable scores."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from benchbuild.audit.context import AuditContext
from benchbuild.audit.findings import Finding, Severity, counted
from benchbuild.core.items import HELD_OUT
from benchbuild.core.tasktype import TaskType
from benchbuild.curate.blind_labels import first_labels, units_of
from benchbuild.kinds import handler_for
from benchbuild.stats.intervals import margin

FEWEST_TO_TELL = 20  # items
SKEW = 0.2  # by how much the commonest label's share may exceed an equal share
VAGUE, PRECISE = 100, 385  # items that give an accuracy within 10 points, and within 5
LEAST_ALPHA = 0.667  # the lowest value that Krippendorff accepts for tentative conclusions


def check_journal(context: AuditContext) -> Iterator[Finding]:
    if damage := context.ledger.damage:
        message = f"The journal has {counted(len(damage), 'fault')}."
        remedy = "Restore a damaged file from a copy. A line cut off by a crash was never saved."
        yield Finding("damage", "warning", message, [], remedy, examples=damage)


def check_balance(context: AuditContext) -> Iterator[Finding]:
    for split, records in context.benchmark.splits.items():
        if len(records) < FEWEST_TO_TELL:
            continue
        counts = Counter(record.label for record in records)
        label, count = counts.most_common(1)[0]
        offered = [context.type.labels_for(record.fields) for record in records]
        absent = [name for name in min(offered, key=len) if not counts[name]]
        is_skewed = count / len(records) > fmean(1 / len(labels) for labels in offered) + SKEW
        if not absent and not is_skewed:
            continue
        message = f"In {split}, {count / len(records):.0%} of the items are {label}"
        message += f", and none is {' or '.join(absent)}." if absent else "."
        misleads = split in HELD_OUT and context.type.metrics[0] == "accuracy"
        severity: Severity = "warning" if absent or misleads else "note"
        if split == "test" and len(counts) == 1:
            severity = "error"
        remedy = "Add items with the rare labels, or report macro-F1 or MCC as well as accuracy."
        yield Finding("balance", severity, message, [], remedy, about=split)


def check_size(context: AuditContext) -> Iterator[Finding]:
    size = context.benchmark.test_size
    if not size:
        remedy = f"See what it needs: benchbuild status {context.ledger.task.name}"
        yield Finding("size", "note", "Test has no gold items yet.", [], remedy)
    elif size < PRECISE and context.type.is_labelled:
        message = f"With {counted(size)} in test, {precision(context.type, size)} (95% interval)."
        points = 10 if context.type.metrics[0] == "mcc" else 5
        remedy = f"Treat close scores as ties, or add items: {PRECISE} give {points} points."
        yield Finding("size", "warning" if size < VAGUE else "note", message, [], remedy)
    elif is_vague(context.type, size):
        message = f"With {counted(size)} in test, scores are imprecise."
        yield Finding("size", "warning", message, [], "Treat close scores as ties, or add items.")


def is_vague(task_type: TaskType, size: int) -> bool:
    """Whether a test of spans or ratings is too small. No formula gives their precision."""
    return size < VAGUE and (task_type.answer_kind.marks_spans or task_type.answer_kind.is_scale)


def precision(task_type: TaskType, size: int) -> str:
    """Near chance, MCC runs from -1 to 1 where accuracy runs from 0 to 1."""
    is_mcc = task_type.metrics[0] == "mcc"
    score, scale = ("an MCC near 0", 2) if is_mcc else ("an accuracy near 50%", 1)
    return f"{score} is known to within {100 * scale * margin(0.5, size):.1f} points either way"


def check_agreement(context: AuditContext) -> Iterator[Finding]:
    units, handler = first_labels(context.ledger), handler_for(context.type)
    agreement = handler.agreement(units_of(context.ledger, units))
    if len(units) >= FEWEST_TO_TELL and agreement is not None and agreement < LEAST_ALPHA:
        kinds = {id: len(set(given.values())) for id, given in units.items()}
        yield Finding(
            "agreement",
            "warning",
            f"Agreement is low: {handler.agreement_name} is {agreement:.2f} over "
            f"{counted(len(units))}, and the usual minimum is {LEAST_ALPHA}.",
            sorted((id for id in kinds if kinds[id] > 1), key=lambda id: (-kinds[id], id)),
            "Go through the disagreements together, and put what you decide in guidelines.md.",
        )


def check_review(context: AuditContext) -> Iterator[Finding]:
    for split in reversed(HELD_OUT):
        records = context.benchmark.splits[split]
        if unread := [r.id for r in records if r.verdict.made in ("builder", "unreviewed")]:
            yield Finding(
                "unreviewed",
                "warning" if split == "test" else "note",
                f"No person has read {len(unread):,} of {counted(len(records))} in {split}.",
                unread,
                "Have a speaker confirm their labels.",
                about=split,
            )
