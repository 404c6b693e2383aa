"""Whether the splits and their labels can bear the scores that will rest on them."""

from collections import Counter
from collections.abc import Iterator

from benchbuild.audit.context import AuditContext
from benchbuild.audit.findings import Finding, Severity, counted
from benchbuild.core.items import HELD_OUT
from benchbuild.curate.agreement import alpha, first_labels
from benchbuild.curate.benchmark import margin

FEWEST_TO_TELL = 20  # items
SKEW = 0.2  # by which the commonest label's share may pass an even one
VAGUE, PRECISE = 100, 385  # items that give an accuracy within 10 points, and within 5
LEAST_ALPHA = 0.667  # Krippendorff's lowest for tentative conclusions


def check_journal(subject: AuditContext) -> Iterator[Finding]:
    if damage := subject.ledger.damage:
        message = f"{counted(len(damage), 'line')} of the journal could not be read."
        remedy = "Restore the file from a copy. A line that a crash cut off was never confirmed."
        yield Finding("damage", "warning", message, [], remedy, examples=damage)


def check_balance(subject: AuditContext) -> Iterator[Finding]:
    splits, labels = subject.benchmark.splits, subject.type.labels
    for split, records in splits.items():
        if len(records) < FEWEST_TO_TELL:
            continue
        counts = Counter(record.label for record in records)
        label, count = counts.most_common(1)[0]
        absent = [each for each in labels if not counts[each]]
        is_skewed = count / len(records) > 1 / len(labels) + SKEW
        if not absent and not is_skewed:
            continue
        message = f"In {split}, {count / len(records):.0%} of the items are {label}"
        message += f", and none is {' or '.join(absent)}." if absent else "."
        misleads = split in HELD_OUT and subject.type.metrics[0] == "accuracy"
        severity: Severity = "warning" if absent or misleads else "note"
        if split == "test" and len(counts) == 1:
            severity = "error"
        remedy = "Add items with the scarce labels, or report macro-F1 or MCC beside accuracy."
        yield Finding("balance", severity, message, [], remedy, about=split)


def check_size(subject: AuditContext) -> Iterator[Finding]:
    size = subject.benchmark.test_size
    if not size:
        remedy = f"See what it needs: benchbuild status {subject.ledger.task.name}"
        yield Finding("size", "note", "Test has no gold items yet.", [], remedy)
    elif size < PRECISE and subject.type.is_labelled:
        # Near chance, MCC runs from -1 to 1 where accuracy runs from 0 to 1.
        is_mcc = subject.type.metrics[0] == "mcc"
        score, scale = ("an MCC near 0", 2) if is_mcc else ("an accuracy near 50%", 1)
        yield Finding(
            "size",
            "warning" if size < VAGUE else "note",
            f"With {counted(size)} in test, {score} is known to within "
            f"{100 * scale * margin(0.5, size):.1f} points either way (95% interval).",
            [],
            f"Treat close scores as ties, or add items: {PRECISE} give {5 * scale} points.",
        )


def check_agreement(subject: AuditContext) -> Iterator[Finding]:
    labels = zip(subject.ledger, first_labels(subject.ledger), strict=True)
    units = {record.id: list(given.values()) for record, given in labels if len(given) > 1}
    agreement = alpha(units.values())
    if len(units) >= FEWEST_TO_TELL and agreement is not None and agreement < LEAST_ALPHA:
        kinds = {id: len(set(given)) for id, given in units.items()}
        yield Finding(
            "agreement",
            "warning",
            f"People agree little: Krippendorff's alpha is {agreement:.2f} over "
            f"{counted(len(units))}, where {LEAST_ALPHA} is the usual floor.",
            sorted((id for id in kinds if kinds[id] > 1), key=lambda id: (-kinds[id], id)),
            "Go through the disagreements together, and put what you decide in guidelines.md.",
        )


def check_review(subject: AuditContext) -> Iterator[Finding]:
    for split in reversed(HELD_OUT):
        records = subject.benchmark.splits[split]
        if unread := [r.id for r in records if r.verdict.made in ("builder", "unreviewed")]:
            yield Finding(
                "unreviewed",
                "warning" if split == "test" else "note",
                f"No person has read {len(unread):,} of {counted(len(records))} in {split}.",
                unread,
                "Have a speaker confirm their labels.",
                about=split,
            )
