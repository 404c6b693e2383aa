"""`baseline finetune`."""

from collections.abc import Sequence
from pathlib import Path

from benchbuild.baselines.finetune.results import Series
from benchbuild.baselines.finetune.transfer import mix
from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress, no_progress
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ledger import Ledger
from benchbuild.models.lookup import pick_device, require_extra
from benchbuild.models.sweeping import Rehearsed, reuse
from benchbuild.project.folders import Project
from benchbuild.project.task import Task
from benchbuild.training.finetune_config import DEFAULT_MODEL, Recipe, read_depths


def finetune(
    task: Task,
    model: str = DEFAULT_MODEL,
    recipe: Recipe | None = None,
    *,
    freeze: str = "none",
    seeds: Sequence[int] = (13, 14, 15),
    train_on: Sequence[Task] = (),
    save: Path | None = None,
    device: str = "auto",
    trust_remote_code: bool = False,
    progress: Progress = no_progress,
) -> Series:
    """Run each depth of `freeze` with each seed, but for the runs that are already finished."""
    task.require_labels("fine-tuning")
    require_extra()
    benchmark = Benchmark(Ledger(task))
    benchmark.require("test")
    saved_for = Project.find(task.folder).tasks() if save else []
    transfer = mix(benchmark, _other_data(benchmark, train_on), saved_for)

    from benchbuild.baselines.finetune.experiment import Experiment
    from benchbuild.models.encoder import Encoder
    from benchbuild.training.classifier_saving import check_classifier_folder

    chosen, named = pick_device(device), (model, trust_remote_code)
    encoder = reuse(Encoder, named, lambda: Encoder(*named))
    depths = read_depths(freeze, encoder.layers)
    if save:
        check_classifier_folder(save, model)
    # A sweep gives each depth and seed a command, and these share tokens and frozen states.
    experiment = reuse(
        Experiment,
        (
            task.folder,
            benchmark.hash,
            transfer.signature,
            transfer.saving_key,
            named,
            recipe,
            chosen,
        ),
        lambda: Experiment(benchmark, transfer, encoder, recipe or Recipe(), chosen),
    )
    experiment.save, experiment.progress = save, progress
    try:
        return experiment.run(depths, seeds)
    except Rehearsed:  # a tokenizer's faults would otherwise show only when the training starts
        reuse(Encoder.load_tokenizer, named, encoder.load_tokenizer)
        raise


def _other_data(benchmark: Benchmark, named: Sequence[Task]) -> list[Benchmark]:
    """A task without training items learns from the others of its type, unless some are named."""
    task = benchmark.task
    others = {each.name: each for each in named if each.folder != task.folder}
    if others or benchmark.splits["train"]:
        return [Benchmark(Ledger(others[name])) for name in sorted(others)]
    if any(record.split == "train" for record in benchmark.ledger):
        benchmark.require("train")
    alike = [
        Benchmark(Ledger(each))
        for each in Project.find(task.folder).tasks()
        if (each.type.name, each.type.labels) == (task.type.name, task.type.labels)
    ]
    if found := [each for each in alike if each.splits["train"]]:
        return found
    raise UserError(
        f"{task.name} has no training items, nor has any task like it. Import some into a task "
        "of their own, in any language, with --split train; then name it with --train-on TASK."
    )
