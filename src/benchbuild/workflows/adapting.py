"""`adapt`."""

from pathlib import Path

import msgspec

from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.core.progress import Progress, no_progress
from benchbuild.models.lookup import require_extra
from benchbuild.project.folders import Project
from benchbuild.sources.io.compression import STANDARD_INPUT
from benchbuild.training.config import MOST_REPEATS, Adapting
from benchbuild.training.data.sources import Adaptation, Corpus, Parallel, Sources

__all__ = ["Adapting", "Corpus", "Parallel", "Sources", "adapt"]


def adapt(
    project: Project,
    sources: Sources,
    settings: Adapting,
    folder: Path,
    progress: Progress = no_progress,
) -> Adaptation | None:
    """Train the model further and save it, unless the folder holds that very run.

    Of several processes, all but the first return None.
    """
    _check(sources, settings)
    require_extra("torch", "transformers", "accelerate", "peft")

    from benchbuild.baselines.adapt import Trainer
    from benchbuild.curate.decontamination import LeakFilter
    from benchbuild.training.checkpoints import Checkpoint
    from benchbuild.training.data.data_mix import DataMix
    from benchbuild.training.data.preprocessing import DatasetBuilder
    from benchbuild.training.distributed import Processes
    from benchbuild.training.saving import check_output, saved_record
    from benchbuild.training.trainable_model import TrainableModel

    processes, subject = Processes.on(settings.device), TrainableModel.open(settings)
    if not sources.corpora:
        subject = subject.as_assistant()
    check_output(folder, settings.model)
    shown = progress if processes.is_first else no_progress
    # Named by the output, so that the next try writes over what a killed one left.
    scratch = Checkpoint.named(digest(str(folder.resolve())))

    def gather() -> DataMix:
        leak_filter = LeakFilter.for_project(project.tasks())
        gatherer = DatasetBuilder(sources, leak_filter, subject.reader, subject.length, shown)
        return gatherer.gather(scratch.folder / "tokens")

    try:
        trainer = Trainer(subject, processes.by_first(gather), processes, shown)
        record = processes.by_first(trainer.record)
        if stored := saved_record(folder, record.signature):
            record = msgspec.convert(stored | {"reused": True}, Adaptation)
        else:
            record = trainer.run(record, folder)
    finally:
        if processes.is_first:
            scratch.remove()
    return record if processes.is_first else None


def _check(sources: Sources, settings: Adapting) -> None:
    paths = [*sources.chats, *(path for each in sources.corpora for path in each.paths)]
    paths += [path for each in sources.parallel for path in each.paths]
    if not paths:
        raise UserError("Name a corpus to learn from, or give --chat or --parallel.")
    if absent := [path for path in paths if path != STANDARD_INPUT and not path.exists()]:
        raise UserError.listing([f"{path}: no such file" for path in absent])
    if sources.corpora and sources.chats:
        raise UserError(
            "A corpus and --chat are two stages. Adapt on the corpus first, then give the folder "
            "that it writes as --model, with --chat."
        )
    if (sources.corpora or settings.budget) and (settings.epochs or 0) > MOST_REPEATS:
        raise UserError(f"--epochs: a text is read at most {MOST_REPEATS} times. Add more text.")
