"""The labels from which agreement is measured. Only blind, first judgements count."""

from collections.abc import Iterator

from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import first_judgements


def first_labels(ledger: Ledger) -> Iterator[dict[str, str]]:
    """For each item, the label that each person first gave its present text, unprompted."""
    for record in ledger:
        history = ledger.histories[record.id]
        judgements = record.judgements
        if len(history) != len(record.events):
            texts = record.texts
            judgements = [j for j in first_judgements(history) if j.shown in texts and not j.run]
        blind = (j for j in judgements if j.role == "blind" and j.answer is not None)
        yield {j.by: str(j.answer) for j in sorted(blind, key=lambda judgement: judgement.id)}
