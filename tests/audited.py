"""Small tasks with no fault but the one that a test plants. The language is made up."""

import json
import random
from pathlib import Path

from benchbuild import audit
from benchbuild.curate.ledger import Ledger
from benchbuild.project.folders import Project

LATIN, CYRILLIC = ("ptkmnlr", "aiu"), ("пткмнлр", "аіу")
SPLITS = ("train", "train", "train", "validation", "test", "test")


def sentences(count, seed=0, letters=LATIN, size=(7, 12)):
    chance = random.Random(seed)

    def word():
        return "".join(chance.choice(each) for _ in range(chance.randint(2, 4)) for each in letters)

    return [" ".join(word() for _ in range(chance.randint(*size))) + "." for _ in range(count)]


def rows(count=240, seed=0, letters=LATIN, **columns):
    """Balanced in every split. Each of `columns` is a function of the row's number."""
    return [
        {"id": n, "sentence": text, "label": n // 6 % 2, "split": SPLITS[n % 6]}
        | {name: make(n) for name, make in columns.items()}
        for n, text in enumerate(sentences(count, seed, letters))
    ]


def add(cli, task, table, *options, licence="CC-BY-4.0", file="rows.jsonl"):
    Path(file).write_text("".join(json.dumps(row) + "\n" for row in table), "utf-8")
    cli("import", task, file, *options, *(["--licence", licence] if licence else []))


def make(cli, table, kind="sentiment", *options, lang="qaa", name=None, **named):
    cli("new-task", kind, "--lang", lang, "--name", name or kind)
    if kind == "rte":
        options += ("--labels", "0=not_entailment,1=entailment")
    add(cli, name or kind, table, *options, **named)


def ledger(task="sentiment"):
    return Ledger(Project.find().task(task))


def found(code, task="sentiment", **options):
    """The findings with a code, by name."""
    others = [Ledger(each) for each in Project.find().tasks()]
    return {each.name: each for each in audit.check(ledger(task), others, codes=[code], **options)}


def numbers(finding):
    """A finding's items, as the ids of their rows."""
    records = ledger(finding.task).records
    return [int(records[id].item.source.ids["id"]) for id in finding.items]
