"""One run of `adapt`: training on the tokenized sources, and saving the model."""

from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

import msgspec

from benchbuild.baselines.llm.run_notes import MAX_UNKNOWN_SHARE
from benchbuild.core.errors import UserError
from benchbuild.core.items import digest
from benchbuild.core.plurals import counted
from benchbuild.core.progress import Progress
from benchbuild.models.batching import within_memory
from benchbuild.models.fast.private_names import fallback_notes
from benchbuild.models.loading import uses_bf16
from benchbuild.models.lookup import model_name
from benchbuild.training.adapters import dtype_for
from benchbuild.training.checkpoints import Checkpoint
from benchbuild.training.config import CAUSAL, ENCODER, INSTRUCTIONS, MAX_REPEATS, TrainingConfig
from benchbuild.training.data.data_mix import DataMix
from benchbuild.training.data.sources import Adaptation
from benchbuild.training.distributed import Processes
from benchbuild.training.loop import DIVERGED, Diverged, TrainingLoop
from benchbuild.training.objective_module import ObjectiveModule, ObjectiveState, TrainingData
from benchbuild.training.saving import save_folder
from benchbuild.training.sharding import ShardedCheckpoint, gathered_weights
from benchbuild.training.trainable_model import TrainableModel

# The papers' batch size suits billions of characters. With it, a novel would be a single step.
MIN_STEPS, MIN_BATCH = 200, 4
_PACKAGES = ("benchbuild", "numpy", "torch", "transformers", "tokenizers", "peft", "accelerate")


@dataclass
class AdaptationJob:
    base_model: TrainableModel
    data_mix: DataMix
    processes: Processes
    progress: Progress

    def __post_init__(self) -> None:
        if self.base_model.settings.shard and self.processes.count == 1:
            raise UserError(
                "--shard needs several processes. Start the command with: "
                "accelerate launch --multi_gpu -m benchbuild"
            )
        self.train = self.data_mix.mix(self.base_model.settings)
        self.recipe = self._recipe()
        for part in self.data_mix.parts:
            part.trained *= self.recipe.epochs

    def record(self) -> Adaptation:
        """Describe the run, with its signature. No weights are loaded."""
        base_model, settings, data_mix = self.base_model, self.base_model.settings, self.data_mix
        weights = sorted((settings.weights or {}).items())
        options = {
            "objective": base_model.objective_name,
            **settings.adapter,
            **self.recipe.settings,
            "max_length": base_model.length,
            "budget": settings.budget,
            "weights": ",".join(f"{codes}={weight:g}" for codes, weight in weights) or None,
            "dtype": dtype_for(settings, self.processes.device),
            "precision": "bf16" if uses_bf16(self.processes.device) else None,
            "bits": settings.quantised,
            "plain": settings.plain or None,
            "seed": settings.seed,
        }
        chosen = {name: value for name, value in options.items() if value is not None}
        name, data = model_name(settings.model), digest(data_mix.token_store.hash(), self.train)
        parts = {"model": f"{name}@{base_model.revision[:8]}", "data": data[:8], **chosen}
        parts["benchbuild"] = version("benchbuild")
        return Adaptation(
            "|".join(f"{key}:{value}" for key, value in parts.items()),
            name,
            base_model.revision,
            chosen,
            {package: version(package) for package in _PACKAGES},
            data_mix.parts,
            guarded_items=data_mix.guarded_items,
            notes=data_mix.notes + self._notes(),
        )

    def run(self, record: Adaptation, folder: Path) -> Adaptation:
        settings, data_mix = self.base_model.settings, self.data_mix
        key = digest(record.signature, record.versions, self.processes.device.type)
        if settings.shard:
            key += "-sharded"
        checkpoint, loaded = Checkpoint.named(key), self.base_model.load(self.processes.device)
        record.notes += loaded.notes + fallback_notes(settings.plain)
        data = TrainingData(data_mix.token_store.example, self.train, data_mix.held_out)
        module = ObjectiveModule(
            loaded.objective, data, self.recipe, self.processes, sharded=settings.shard
        )
        if settings.shard:
            checkpoint = ShardedCheckpoint(
                checkpoint.folder, loaded.objective.model, self.processes
            )
        loop = TrainingLoop(
            module, settings.seed, checkpoint, settings.checkpoint_every, progress=self.progress
        )
        record.path, save = loaded.objective.path, loaded.save
        try:
            with within_memory(module.memory_message):
                state = loop.run()
            _note_losses(record, state)
            if module.recomputes_layers:
                record.notes.append("Gradient checkpointing saved memory, at some cost in time.")
            if settings.shard:
                save = partial(save, weights=gathered_weights(loaded.objective.model))
        except Diverged:
            record.status = "failed"
            record.notes.append(DIVERGED)
        if self.processes.is_first:
            if record.status == "finished":
                writers = save, self.base_model.reader.tokenizer.save_pretrained
                # Without the time, so that the same run gives the same files.
                save_folder(folder, record.signature, msgspec.to_builtins(record), *writers)
                record.seconds, record.resumed_at = state.seconds, loop.resumed_at
            checkpoint.remove()
        return record

    def _recipe(self) -> TrainingConfig:
        settings, on_text = self.base_model.settings, self.data_mix.parts[0].unit == "paragraphs"
        llm_preset = CAUSAL if on_text else INSTRUCTIONS
        preset = llm_preset if self.base_model.objective_name == "causal" else ENCODER
        recipe = settings.recipe(preset).with_options(epochs=1 if settings.budget else None)
        suited = max(MIN_BATCH, len(self.train) * recipe.epochs // MIN_STEPS)
        return recipe.with_options(batch=settings.batch or min(preset.batch, suited))

    def _notes(self) -> list[str]:
        notes, parts, settings = [], self.data_mix.parts, self.base_model.settings
        budget, repeats = settings.budget, settings.epochs or MAX_REPEATS
        for part in parts:
            is_weighted = settings.weights and part.unit == "paragraphs"
            if is_weighted and part.trained >= repeats * (part.characters - 1):
                notes.append(
                    f"{part.name} has too little text for its share by --weights, since a text is "
                    f"read at most {counted(repeats, 'time')}. Other languages get the rest."
                )
            if part.unknown_tokens > MAX_UNKNOWN_SHARE:
                notes.append(
                    f"The tokenizer does not know {part.unknown_tokens:.0%} of {part.name}."
                )
            if not part.trained:
                notes.append(
                    f"The share of {part.name} is less than one sequence, so none is used."
                )
        if budget and (used := sum(part.trained for part in parts)) < 0.9 * budget:
            notes.append(f"The text fills only {used:,} characters of the budget.")
        return notes


def _note_losses(record: Adaptation, state: ObjectiveState) -> None:
    record.steps = state.step
    for part in record.parts:
        part.before, part.after = (state.held_out[n].get(part.name, {}) for n in (0, -1))
        # Only the first loss counts, since detection gets harder as its generator improves.
        first = next(iter(part.before), None)
        if first and part.after[first] > part.before[first]:
            record.notes.append(
                f"The held-out loss of {part.name} rose. Try a lower --rate, or fewer --epochs."
            )
