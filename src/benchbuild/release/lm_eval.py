"""Task configs for lm-evaluation-harness, with the prompts as `baseline llm` words them.

Each prompt is written out whole. The harness would run a template outside any sandbox, and
choose its own examples.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import yaml

from benchbuild.baselines.generation.translation import LINE_END
from benchbuild.baselines.llm.eval_set import EvalSet, Setting, build_eval_set
from benchbuild.baselines.llm.templates import ENGLISH
from benchbuild.core.disk import clear_leftovers, replacing
from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.core.resources import TEMPLATES
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.public_ids import open_fields
from benchbuild.release.options import Options
from benchbuild.release.parquet import NO_LABEL, exported_ids, is_withheld
from benchbuild.release.selection import Selection
from benchbuild.scoring.corpus_metrics import text_statistics

LOADER = "benchbuild_items"  # a path in a config would be taken from wherever the harness runs
USUAL_TOKENS = 256  # that the harness lets a model write
TOKENS_A_LETTER = 3  # of the original, where the length of the references is withheld
_HEADING = re.compile(rb"# Written by benchbuild for (.+?)\. The next.*\n(?:# State: (\w+))?")

Row = dict[str, Any]


class _Function(str):
    """Names one of the loader's."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_Function, lambda dumper, name: dumper.represent_scalar("!function", name))


@dataclass(frozen=True)
class HarnessTask:
    origin: str  # the task's name here
    name: str
    gap: str
    rows: list[Row]
    prompt_hash: str
    scoring: Row  # the part of the config that depends on the task's output


def harness_tasks(
    selection: Selection, settings: Sequence[Setting], canary: str
) -> list[HarnessTask]:
    """Replies are left out: only people can score them."""
    ways = {"label": settings, "text": settings, "likelihood": [Setting()], "reply": []}
    return [
        task
        for name, benchmark in selection.chosen.items()
        if benchmark.splits["test"]
        for setting in ways[benchmark.task.type.output]
        for task in _tasks(
            name, build_eval_set(benchmark, setting), selection.options_of(name), canary
        )
    ]


def _tasks(name: str, exam: EvalSet, options: Options, canary: str) -> Iterator[HarnessTask]:
    task = exam.benchmark.task
    gaps = {prompt.wording.gap for prompt in exam.prompts}
    if len(gaps) > 1:
        raise UserError(
            f"{task.name}/prompts/{exam.name}: the harness needs one gap for all items."
        )
    rows, scoring = _FORMS[task.type.output](exam, [is_withheld(r, options) for r in exam.records])
    ids = exported_ids(exam.benchmark, options)
    for suffix in ("", "_ood"):
        part = [
            {"id": ids[record.id]} | row | {"canary": canary}
            for record, row in zip(exam.records, rows, strict=True)
            if record.out_of_domain == bool(suffix)
        ]
        part.sort(key=lambda row: row["id"])
        # The exam's hash covers the references and the items' own order, which could be guessed.
        version = digest(part) if options.withhold else exam.hash or exam.benchmark.hash
        if part:
            yield HarnessTask(
                task.name, _stem(name, exam) + suffix, min(gaps), part, version, scoring
            )


def _stem(name: str, exam: EvalSet) -> str:
    code = exam.benchmark.task.name.partition("/")[0]
    parts = [
        "" if name.startswith(f"{code}_") else code,  # the harness has tasks called wic and rte
        name,
        "" if exam.name == ENGLISH else exam.name,
        f"{exam.setting.shots}shot" if exam.setting.shots else "",
    ]
    return re.sub(r"[^\w-]", "_", "_".join(filter(None, parts)))


def _choices(exam: EvalSet, withheld: Sequence[bool]) -> tuple[list[Row], Row]:
    labels = exam.benchmark.label_ids(exam.records)
    rows = [
        {
            "prompt": prompt.text,
            "choices": prompt.wording.words,
            "label": NO_LABEL if out else label,
        }
        for prompt, label, out in zip(exam.prompts, labels, withheld, strict=True)
    ]
    return rows, {
        "output_type": "multiple_choice",
        "doc_to_text": "prompt",
        "doc_to_choice": "choices",
        "doc_to_target": "label",
        "metric_list": [_metric("acc", "mean"), _metric("acc_norm", "mean")],
    }


def _texts(exam: EvalSet, withheld: Sequence[bool]) -> tuple[list[Row], Row]:
    references = [prompt.wording.words[0] for prompt in exam.prompts]
    rows = [
        {"prompt": prompt.opening, "target": "" if out else reference}
        for prompt, reference, out in zip(exam.prompts, references, withheld, strict=True)
    ]
    signature = text_statistics([""], [" ".join(references)])[1]["bleu"]
    tokenizer = dict(part.split(":") for part in signature.split("|"))["tok"]
    bleu = "bleu" if tokenizer == "13a" else _Function(f"{LOADER}.bleu_{tokenizer}")
    # The model's tokenizer is not known here. One that lacks the script takes a token a letter.
    lengths = list(map(len, references))
    if any(withheld):
        originals = (open_fields(exam.benchmark.task.type, r.fields) for r in exam.records)
        lengths = [TOKENS_A_LETTER * len(str(text)) for each in originals for text in each.values()]
    limit = max(USUAL_TOKENS, *lengths)
    return rows, {
        "output_type": "generate_until",
        "doc_to_text": "prompt",
        "doc_to_target": "target",
        "generation_kwargs": {"until": [LINE_END], "do_sample": False, "max_gen_toks": limit},
        "metric_list": [_metric("chrf++", "chrf++"), _metric("bleu", bleu)],
    }


def _likelihoods(exam: EvalSet, withheld: Sequence[bool]) -> tuple[list[Row], Row]:
    """There is no label to withhold: the text is the item."""
    return [{"text": prompt.text} for prompt in exam.prompts], {
        "output_type": "loglikelihood_rolling",
        "doc_to_text": "",
        "doc_to_target": "text",
        "metric_list": [
            _metric("bits_per_byte", "bits_per_byte", higher=False),
            _metric("byte_perplexity", "weighted_perplexity", higher=False),
        ],
    }


_FORMS = {"label": _choices, "text": _texts, "likelihood": _likelihoods}


def _metric(name: str, aggregation: object, higher: bool = True) -> Row:
    return {"metric": name, "aggregation": aggregation, "higher_is_better": higher}


def configs_in(folder: Path) -> dict[Path, tuple[str, str]]:
    """Those that benchbuild wrote, each with its task and the state that the task was in."""
    paths = (path for path in sorted(folder.glob("*.yaml")) if path.is_file())
    headings = ((path, _HEADING.match(path.read_bytes())) for path in paths)
    return {path: (got[1].decode(), (got[2] or b"").decode()) for path, got in headings if got}


def withheld_in(folder: Path) -> set[str]:
    """The tasks whose items are there without their answers."""
    tasks = set()
    for path, (task, _) in configs_in(folder).items():
        with suppress(OSError, msgspec.DecodeError), path.with_suffix(".jsonl").open("rb") as rows:
            row = msgspec.json.decode(rows.readline(), type=dict)
            if row.get("label") == NO_LABEL or row.get("target") == "":
                tasks.add(task)
    return tasks


def outdated_configs(
    folder: Path, benchmarks: Collection[Benchmark], withheld: Collection[str]
) -> dict[Path, str]:
    """Those whose task is gone or has changed, each with its task."""
    configs = configs_in(folder)
    there = {task for task, _ in configs.values()}
    states = {b.task.name: _state(b, withheld) for b in benchmarks if b.task.name in there}
    return {path: task for path, (task, state) in configs.items() if states.get(task) != state}


def _state(benchmark: Benchmark, withheld: Collection[str]) -> str:
    """A hash of all that prompts can show, examples included, and of no withheld answer."""
    kind = benchmark.task.type
    is_secret = bool(kind.answers) and benchmark.task.name in withheld
    rows = (
        digest(open_fields(kind, record.fields))
        if is_secret and split == "test"
        else digest(split, record.shown, record.label)
        for split, part in benchmark.splits.items()
        for record in part
    )
    return digest(kind.labels, sorted(rows))


def remove_configs(paths: Collection[Path]) -> None:
    for path in paths:
        path.with_suffix(".jsonl").unlink(missing_ok=True)
        path.unlink()


def write_harness(
    tasks: Sequence[HarnessTask], folder: Path, selection: Selection, stale: Collection[Path]
) -> None:
    files: dict[Path, bytes | str] = {
        folder / f"{LOADER}.py": (TEMPLATES / "shared" / f"{LOADER}.py.txt").read_bytes()
    }
    states = {b.task.name: _state(b, selection.withheld) for b in selection.chosen.values()}
    for task in tasks:
        heading = f"# Written by benchbuild for {task.origin}. The next export replaces it.\n"
        heading += f"# State: {states[task.origin]}\n"
        files[folder / f"{task.name}.jsonl"] = msgspec.json.Encoder().encode_lines(task.rows)
        files[folder / f"{task.name}.yaml"] = heading + _config(task)
    with replacing(files):
        remove_configs([path for path in stale if path not in files])
    clear_leftovers(folder, older_than=0)


def _config(task: HarnessTask) -> str:
    config = {
        "task": task.name,
        "tag": ["benchbuild"],
        "dataset_kwargs": {"file": f"{task.name}.jsonl"},
        "test_split": "test",
        **task.scoring,
        "target_delimiter": task.gap,
        "num_fewshot": 0,  # or the harness would draw examples from the test items
        "metadata": {"version": task.prompt_hash[:8]},
        "custom_dataset": _Function(f"{LOADER}.load"),
    }
    return yaml.dump(config, Dumper=_Dumper, sort_keys=False)
