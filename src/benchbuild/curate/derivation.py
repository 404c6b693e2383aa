"""Whether a variant still is what its original gives."""

from benchbuild.core.items import digest
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import not_undone
from benchbuild.project.variants import Variant

DERIVED = "derived-"  # begins the ids of the events that `variant` makes


def fingerprint(variant: Ledger, original: Benchmark) -> str:
    """Changes with the original, and with whatever is derived or undone in any clone."""
    events = (event for history in variant.histories.values() for event in not_undone(history))
    return digest(original.hash, sorted(e.id for e in events if e.id.startswith(DERIVED)))


def is_up_to_date(variant: Ledger, settings: Variant, original: Benchmark) -> bool:
    if recorded := {step.header.fingerprint for step in variant.journal.steps} - {""}:
        return fingerprint(variant, original) in recorded
    return settings.data_hash == original.hash
