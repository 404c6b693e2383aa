"""The replies that a task's runs hold, as events: a rating must not hang on a run's files."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from benchbuild.core.events import Add, Edit, Reply
from benchbuild.core.items import digest
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.records import Record, fields_of
from benchbuild.project.runs import Run, load_predictions, load_runs, run_name
from benchbuild.text.normalise import nfc

UNNAMED = "[name]"
# Parts of models' names that are not what a model calls itself.
_GENERAL = "adapted base chat instruct large latest medium mini model small tiny tuned turbo"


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
            said = [unnamed(nfc(text.strip()), model, prompts) for text in prediction.output]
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


def unnamed(text: str, model: str, prompts: list[str]) -> str:
    """Models introduce themselves. A name that the prompts hold too gives nothing away."""
    names = _names(model)
    return text if any(map(names.search, prompts)) else names.sub(UNNAMED, text)


@lru_cache(maxsize=64)
def _names(model: str) -> regex.Pattern[str]:
    """The whole name in any case, and its words where they have a capital: "SmolLM", "GPT-4"."""
    short = model.rpartition("/")[2]
    whole = [name for name in (model, short) if len(name) > 3 and not name.isalpha()]
    parts = {word.casefold() for word in regex.findall(r"\p{L}{3,}", short)} - {*_GENERAL.split()}
    wholes, words = ("|".join(map(regex.escape, each)) or "(?!)" for each in (whole, sorted(parts)))
    family = rf"(?=\p{{Lu}})(?i:(?:chat)?(?:{words}))(?:[-.]?\d\w*+)*+"
    # The rest of the name would tell as much: "Llama 3.1" or "Llama 3", and "GPT-4o mini".
    rest = regex.findall(r"\p{L}{3,}|\d+\p{L}?", short)
    tail = r"(?:[ -](?i:\L<rest>)(?:\.\d++)?\b)*+"
    return regex.compile(rf"\b(?:(?i:{wholes})|{family})\b{tail}", rest=rest or [UNNAMED])
