"""`adapt`."""

import os
import re
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec

from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.core.progress import Progress, no_progress
from benchbuild.models.lookup import require_extra
from benchbuild.project.folders import Project
from benchbuild.sources.corpora import Reading
from benchbuild.sources.io.compression import STANDARD_INPUT
from benchbuild.text.language import Language, find_language
from benchbuild.training.config import MAX_REPEATS, Adapting
from benchbuild.training.data.sources import Adaptation, Corpus, Parallel, Sources
from benchbuild.workflows.arguments import (
    Pairs,
    PathLike,
    Paths,
    ProjectLike,
    as_pairs,
    as_path,
    as_paths,
    as_project,
    each_of,
)
from benchbuild.workflows.model_options import training_fields

__all__ = ["Adapting", "Corpus", "Parallel", "Sources", "adapt", "adapt_model"]


_SIZES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}


def adapt_model(
    project: ProjectLike,
    corpora: Paths = (),
    *,
    model: PathLike,
    output: PathLike,
    lang: str = "",
    parallel: Paths = (),
    chat: Paths = (),
    budget: int | str | None = None,
    weights: Pairs = None,
    reading: Pairs = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Adaptation | None:
    """Train a model further on text, instructions or translations.

    A file in another language is given as "rus=PATH". `weights` divide the budget, as in
    `{"liv+vro": 3, "est": 1}`. `options` are the fields of `Adapting`, such as `epochs=2`.
    """
    characters = None if budget in (None, "") else _parse_size(str(budget))
    project = as_project(project)
    options |= {"model": model, "budget": characters, "weights": _parse_weights(project, weights)}
    settings = Adapting(**training_fields(Adapting, options))
    texts, pairs = _by_language(project, corpora, lang), _by_language(project, parallel, "eng")
    sources = Sources(
        [Corpus(language, paths) for language, paths in texts.items()],
        [Parallel(_language(project, lang), other, paths) for other, paths in pairs.items()],
        as_paths(chat),
        _parse_reading(reading),
    )
    return adapt(project, sources, settings, output, progress)


def adapt(
    project: ProjectLike,
    sources: Sources,
    settings: Adapting,
    folder: PathLike,
    progress: Progress = no_progress,
) -> Adaptation | None:
    """Train the model further and save it, unless the folder already holds the same run.

    Of several processes, all but the first return None.
    """
    project, folder = as_project(project), as_path(folder)
    _check(sources, settings)
    require_extra("torch", "transformers", "accelerate", "peft")

    from benchbuild.baselines.adapt import AdaptationJob
    from benchbuild.curate.decontamination import LeakFilter
    from benchbuild.training.checkpoints import Checkpoint
    from benchbuild.training.data.data_mix import DataMix
    from benchbuild.training.data.preprocessing import DatasetBuilder
    from benchbuild.training.distributed import Processes
    from benchbuild.training.saving import check_output, saved_record
    from benchbuild.training.trainable_model import TrainableModel

    processes, model = Processes.on(settings.device), TrainableModel.open(settings)
    if not sources.corpora:
        model = model.as_assistant()
    check_output(folder, settings.model)
    shown = progress if processes.is_first else no_progress
    # Named by the output, so that the next try writes over what a killed one left.
    scratch = Checkpoint.named(digest(str(folder.resolve())))

    def gather() -> DataMix:
        leak_filter = LeakFilter.for_project(project.tasks())
        builder = DatasetBuilder(sources, leak_filter, model.reader, model.length, shown)
        return builder.gather(scratch.folder / "tokens")

    try:
        job = AdaptationJob(model, processes.run_in_first(gather), processes, shown)
        record = processes.run_in_first(job.record)
        if stored := saved_record(folder, record.signature):
            record = msgspec.convert(stored | {"reused": True}, Adaptation)
        else:
            record = job.run(record, folder)
    finally:
        if processes.is_first:
            scratch.remove()
    return record if processes.is_first else None


def _parse_size(text: str) -> int:
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?(?:e\d\d?)?)([kmbg]?)", text.lower().replace("_", ""))
    if not (size := int(float(found[1]) * _SIZES[found[2]]) if found else 0):
        raise UserError(f'--budget: "{text}" is not a number of characters, such as 500000 or 3B.')
    return size


def _parse_weights(project: Project, given: Pairs) -> dict[str, float] | None:
    weights, listed = {}, given if isinstance(given, Mapping) else each_of(given)
    for names, weight in as_pairs("--weights", listed).items():
        codes = sorted(_language(project, name.strip()).code for name in names.split("+"))
        if (key := "+".join(codes)) in weights:
            raise UserError(
                f"--weights names {key} twice. All scripts and spellings of a language share "
                "one weight."
            )
        try:
            weights[key] = float(weight)
        except ValueError:
            raise UserError(f'--weights: "{weight}" is not a number, as in rus=12.') from None
    return weights or None


def _by_language(project: Project, given: Paths, usual: str) -> dict[Language, list[Path]]:
    """Group the paths by language. Each is given as PATH or CODE=PATH."""
    paths: dict[Language, list[Path]] = {}
    language = cache(partial(_language, project))  # a shell's * may name thousands of files
    listed = [given] if isinstance(given, str | os.PathLike) else given or ()
    for each in dict.fromkeys(os.fspath(path) for path in listed):
        found = None if Path(each).exists() else re.fullmatch(r"([\w-]+)=(.+)", each)
        code, path = found.groups() if found else (usual, each)
        paths.setdefault(language(code), []).append(Path(path).expanduser())
    return paths


def _language(project: Project, code: str) -> Language:
    """The project's own description of the language, if it has one."""
    known = {task.language.code: task.language for task in project.tasks()}
    if code:
        found = find_language(code)
        return known.get(found.code, found)
    if len(known) != 1:
        raise UserError(
            f"Say which language the text is in, as in: --lang {next(iter(known), 'bel')}"
        )
    return known.popitem()[1]


def _parse_reading(given: Pairs) -> Reading:
    chosen = as_pairs("--set", given)
    if unknown := chosen.keys() - {"column", "translation", "lines", "private"}:
        raise UserError(f'--set: "{unknown.pop()}" is not column, translation, lines or private.')
    try:
        return Reading(**{
            key: msgspec.convert(value, Reading.__annotations__[key], strict=False)
            for key, value in chosen.items()
        })  # fmt: skip
    except msgspec.ValidationError as error:
        raise UserError(
            "--set: lines must be auto, wrapped or separate, and private must be true or false."
        ) from error


def _check(sources: Sources, settings: Adapting) -> None:
    paths = [*sources.chats, *(path for each in sources.corpora for path in each.paths)]
    paths += [path for each in sources.parallel for path in each.paths]
    if not paths:
        raise UserError("Name a corpus to learn from, or give --chat or --parallel.")
    if absent := [path for path in paths if path != STANDARD_INPUT and not path.exists()]:
        raise UserError.listing([f"{path}: no such file" for path in absent])
    if sources.corpora and sources.chats:
        raise UserError(
            "A corpus and --chat cannot be used together. Adapt on the corpus first. Then run "
            "adapt again with --chat, and give the first run's folder as --model."
        )
    weighted = sorted(code for codes in settings.weights or () for code in codes.split("+"))
    languages = sorted({corpus.language.code for corpus in sources.corpora})
    if weighted and weighted != languages:
        raise UserError(
            f"--weights names {', '.join(weighted)}. It must name each language of the corpora "
            f"once: {', '.join(languages) or 'there is no corpus'}."
        )
    if (sources.corpora or settings.budget) and (settings.epochs or 0) > MAX_REPEATS:
        raise UserError(
            f"--epochs: a text can be used at most {MAX_REPEATS} times. Add more text instead."
        )
