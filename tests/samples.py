"""Small made-up tasks for tests."""

import json
from pathlib import Path

from benchbuild.project.folders import Project
from benchbuild.workflows.sitting import Sitting


def task(name="sentiment"):
    return Project.find().task(name)


def sitting(person, mode="label", name="sentiment", **options):
    return Sitting(task(name), person, mode, **options)


def write_rows(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return name


def sentiment(
    cli, count=6, *, labelled=False, name="sentiment", lang="eng", file="rows.jsonl", first=0
):
    cli("new-task", "sentiment", "--lang", lang, "--name", name)
    rows = [
        {"sentence": f"A {('bad', 'good')[n % 2]} day, number {n}."}
        | ({"label": ("negative", "positive")[n % 2]} if labelled else {})
        for n in range(first, first + count)
    ]
    cli("import", f"{lang}/{name}", write_rows(file, rows))


def configure(name, old, new):
    path = task(name).folder / "task.toml"
    settings = path.read_text("utf-8")
    assert old in settings
    path.write_text(settings.replace(old, new), "utf-8")


def rows_for(task_type, count):
    """Rows of any type, in which a word of every text gives the label away."""
    for n in range(count):
        offered = task_type.labels[: 3 + n // 12 % 2 if task_type.has_varying_options else None]
        number = n % len(offered)
        label, cue = task_type.labels[number], "abcdefgh"[number] * 4
        row = {"label": label}
        row |= {key.name: n if key.kind == "number" else f"key{n}" for key in task_type.keys}
        for text in task_type.texts:
            right = text.option in (None, label)
            row[text.name] = f"one{n} two {cue if right else 'zzzz'} {text.name}"
        row |= {text.name: "" for text in task_type.options[len(offered) :]}
        for place, mark in enumerate(task_type.marks):
            start = len(f"one{n} ") if place == len(task_type.marks) - 1 else 0
            row |= {mark.start: start, mark.end: start + 3}
        if task_type.answer_kind.is_forced_choice:
            del row["label"]
        if task_type.answer_kind.marks_spans:
            start = row[task_type.target].index(cue)
            row["label"] = [[start, start + len(cue), label]]
        yield row


def load(folder, config):
    import datasets

    return datasets.load_dataset(str(folder), config, cache_dir=str(Path("hf-cache").resolve()))
