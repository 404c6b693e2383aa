"""Stored runs: one record and one predictions file each."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from benchbuild.core.conflicts import merge_by_union, refuse_marker
from benchbuild.core.disk import replace_file, replace_files
from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.project.settings import FORMAT, read_record
from benchbuild.project.task import Task


class Prediction(msgspec.Struct, omit_defaults=True):
    id: str
    prediction: str | None  # a label's name; None where no answer could be read, or none is asked
    scores: list[float]  # one for each label, in order
    output: list[str] = []  # what a model wrote: a text for each turn
    statistics: list[float] = []  # for metrics that are functions of a sum over the items
    rotations: list[str | None] = []  # the label that was given under each rotation of the options


class Scores(msgspec.Struct):
    items: int
    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%


class Run(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    signature: str = ""
    task: str
    baseline: str
    split: str = "test"
    data_hash: str
    model: str | None = None
    revision: str | None = None
    settings: dict[str, Any] = {}  # everything else that can change the result
    prompt_hash: str | None = None
    seed: int | None = None
    versions: dict[str, str] = {}
    status: Literal["finished", "failed"] = "finished"
    items: int = 0
    metrics: dict[str, float] = {}
    intervals: dict[str, tuple[float, float]] = {}
    by_tag: dict[str, dict[str, Scores]] = {}
    out_of_domain: Scores | None = None
    details: dict[str, Any] = {}  # what else this kind of baseline measured
    notes: list[str] = []
    seconds: float = 0.0  # the work, without loading the model
    predictions: str = ""  # stored as a file's name; a full path once loaded
    replaces: list[str] = []  # the files of earlier records with this signature

    @property
    def is_complete(self) -> bool:
        """Whether nothing is left to do, such as asking a server again for an empty reply."""
        return self.status == "finished" and not self.details.get("unanswered")

    def sign(self) -> str:
        """Equal signatures mean the same method on the same data."""
        parts = {
            "task": self.task,
            "data": self.data_hash[:8],
            "split": self.split,
            "baseline": self.baseline,
            "model": self.model and "@".join(filter(None, [self.model, (self.revision or "")[:8]])),
            **self.settings,
            "prompt": self.prompt_hash and self.prompt_hash[:8],
            "seed": self.seed,
            "benchbuild": self.versions.get("benchbuild"),
        }
        return "|".join(f"{key}:{value}" for key, value in parts.items() if value is not None)

    def __repr__(self) -> str:
        scores = ", ".join(f"{name} {value:.3f}" for name, value in self.metrics.items())
        shown = (
            f"{key}={self.settings[key]}" for key in ("shots", "limit") if key in self.settings
        )
        system = " ".join(filter(None, [self.baseline, self.model, *shown]))
        return f"<Run of {system} on {self.task}, {self.split}: {scores or self.status}>"


def run_name(run: Run) -> str:
    """The start of the names of a run's files. Runs with one signature share it."""
    return f"{run.baseline}-{digest(run.sign())}"


def save_run(task: Task, run: Run, predictions: Sequence[Prediction]) -> Run:
    """Files are named by their content, and none is changed or deleted. So two clones that make
    the same run, in different times, have no conflict in git.
    """
    folder, name = task.folder / "runs", run_name(run)
    beside = folder / f"{name}.{digest(predictions)[:8]}.predictions.jsonl"
    earlier = _read_records(folder.glob(f"{name}*.json"))
    run = replace(run, signature=run.sign(), predictions=str(beside), replaces=[])
    files = {beside: msgspec.json.Encoder().encode_lines(predictions)}
    if [_outcome(each) for each in _standing(earlier)] != [_outcome(run)]:
        stored = replace(run, predictions=beside.name, replaces=sorted(earlier))
        record = msgspec.json.format(msgspec.json.encode(stored)) + b"\n"
        files[folder / f"{name}.{digest(record.decode())[:8]}.json"] = record
    replace_files(files)  # the predictions first, so that no record stands without them
    return run


def stored_run(task: Task, run: Run) -> Run | None:
    """The run that has this one's signature."""
    return next(_standing(_read_records(task.folder.glob(f"runs/{run_name(run)}*.json"))), None)


def load_runs(task: Task) -> list[Run]:
    """One for each signature."""
    runs = _standing(_read_records(task.folder.glob("runs/[!.]*.json")))
    # A run from before the task was renamed gives way to the same run under its present name.
    by_method: dict[str, Run] = {}
    for run in runs:
        method = replace(run, task="").sign()
        if method not in by_method or run.task == task.name:
            by_method[method] = run
    return list(by_method.values())


def _read_records(paths: Iterable[Path]) -> dict[str, Run]:
    runs = {}
    for path in sorted(paths):
        run = read_record(path, Run, "Delete it and run it again.")
        runs[path.name] = replace(run, predictions=str(path.with_name(Path(run.predictions).name)))
    return runs


def _standing(runs: Mapping[str, Run]) -> Iterator[Run]:
    """Of those that two clones made, one that finished is taken. Every clone takes the same."""
    replaced = {name for run in runs.values() for name in run.replaces}
    by_signature: dict[str, Run] = {}
    for name, run in runs.items():
        taken = by_signature.get(run.signature)
        if name not in replaced and (taken is None or taken.status != "finished"):
            by_signature[run.signature] = run
    return iter(by_signature.values())


def _outcome(run: Run) -> bytes:
    return msgspec.json.encode(replace(run, seconds=0, replaces=[]))


def load_predictions(run: Run) -> list[Prediction]:
    return _read_predictions(Path(run.predictions))


def _read_predictions(path: Path) -> list[Prediction]:
    try:
        lines = msgspec.json.Decoder(Prediction).decode_lines(path.read_bytes())
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        refuse_marker(path, f"runs/{path.name}")
        raise UserError(f"runs/{path.name}: {error}. Delete that run and run it again.") from error
    # Where two clones erased neighbouring lines, git has kept both versions of each.
    erased = {each.id: each for each in lines if not each.output}
    return list(({each.id: each for each in lines} | erased).values())


def erase_outputs(task: Task, items: Collection[str]) -> None:
    """What a model wrote for an item may well repeat it."""
    for path in task.folder.glob("runs/[!.]*.predictions.jsonl") if items else ():
        before = _read_predictions(path)
        after = [replace(each, output=[]) if each.id in items else each for each in before]
        if after != before:
            merge_by_union(path.parent)
            replace_file(path, msgspec.json.Encoder().encode_lines(after))
