"""The replies that a task's runs hold, as events: a rating must not depend on a run's files."""

from collections.abc import Iterator

import regex

from benchbuild.core.events import Add, Edit, Reply
from benchbuild.core.items import digest
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.rating.masking import MASK
from benchbuild.curate.records import Record, fields_of
from benchbuild.project.runs import Run, load_predictions, load_runs, run_name
from benchbuild.text.normalise import nfc


def prompts_of(ledger: Ledger, record: Record) -> list[str]:
    return [turn for text in ledger.task.type.texts if (turn := str(record.fields[text.name]))]


def replies_in_runs(ledger: Ledger) -> list[Reply]:
    """Each system's replies to the prompts as they now stand. A fresh run's go before a stale's."""
    benchmark, found = Benchmark(ledger), dict[str, Reply]()
    records = {record.id: record for split in benchmark.splits.values() for record in split}
    # What a run was asked may have been an edit by someone whose work is no longer used.
    ledger = Ledger(ledger.task, everyone=True) if ledger.declined else ledger
    finished = (run for run in load_runs(ledger.task) if run.status == "finished")
    for run in sorted(finished, key=lambda run: (run.data_hash == benchmark.hash, run.items)):
        for reply in _replies(ledger, run, records, fresh=run.data_hash == benchmark.hash):
            found[digest(reply.item, reply.model, reply.settings, run.seed)] = reply
    return list(found.values())


def _replies(ledger: Ledger, run: Run, records: dict[str, Record], fresh: bool) -> Iterator[Reply]:
    given = run.settings | {"limit": None, "revision": (run.revision or "")[:8] or None}
    given |= {"prompt": run.prompt_hash and run.prompt_hash[:8]}
    settings = {key: str(value) for key, value in given.items() if value is not None}
    model, name = run.model or run.baseline, run_name(run)
    for prediction in load_predictions(run):
        record = records.get(prediction.id)
        if record and (fresh or _never_changed(ledger, record)):
            prompts = prompts_of(ledger, record)
            said = [nfc(text.strip()) for text in prediction.output]
            if len(said) == len(prompts):
                turns = tuple(zip(prompts, said, strict=True))
                id = digest(record.id, model, settings, turns)  # the same in every clone
                yield Reply(
                    id=id, item=record.id, run=name, model=model, settings=settings, turns=turns
                )


def _never_changed(ledger: Ledger, record: Record) -> bool:
    """A stale run does not say what it was asked, so only then is that known."""
    versions = (each for each in ledger.histories[record.id] if isinstance(each, Add | Edit))
    return all(fields_of(version) == record.fields for version in versions)


def as_stored(record: Record, reply: Reply) -> Reply:
    """The journal's copy of a run's reply, or else the reply itself.

    Format 1 stored a reply with its model's name already masked. Ratings and packs know it by
    the hash of that text.
    """
    stored = [
        each
        for each in record.of(Reply)
        if (each.model, each.settings) == (reply.model, reply.settings)
    ]
    masked = (each for each in stored if _is_masked_copy(each, reply))
    return reply if any(each.id == reply.id for each in stored) else next(masked, reply)


def _is_masked_copy(stored: Reply, reply: Reply) -> bool:
    if [prompt for prompt, _ in stored.turns] != [prompt for prompt, _ in reply.turns]:
        return False
    words = [reply.model, *regex.findall(r"\p{L}+|\d+\p{L}?", reply.model)]
    word = "|".join(map(regex.escape, words))
    name = rf"(?:{regex.escape(MASK)}|(?i:(?:chat)?(?:{word})[\w.-]*(?: (?:{word})[\w.-]*)*))"
    return all(
        regex.fullmatch(name.join(map(regex.escape, masked.split(MASK))), text)
        if MASK in masked
        else masked == text
        for (_, masked), (_, text) in zip(stored.turns, reply.turns, strict=True)
    )
