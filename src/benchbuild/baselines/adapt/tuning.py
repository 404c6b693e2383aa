"""One run of `baseline tune`: an adapter learns a task's answers, and the engine scores it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import isfinite
from time import perf_counter

import numpy as np

from benchbuild.baselines.adapt.adapters import dtype_for, load_learner, merged, save_llm
from benchbuild.baselines.adapt.causal import language_objective
from benchbuild.baselines.adapt.loop import DIVERGED, Data, Loop
from benchbuild.baselines.adapt.objective import Example
from benchbuild.baselines.adapt.processes import Processes
from benchbuild.baselines.adapt.saving import save_folder
from benchbuild.baselines.adapt.settings import Tuning
from benchbuild.baselines.finetune.checkpoints import Checkpoint
from benchbuild.baselines.llm.cpu import speed_up
from benchbuild.baselines.llm.engine import Engine
from benchbuild.baselines.llm.passes import Model
from benchbuild.baselines.llm.prompts import Exam, set_exam
from benchbuild.baselines.llm.questions import Question
from benchbuild.baselines.llm.reader import Reader
from benchbuild.baselines.models import model_name, model_revision
from benchbuild.baselines.recording import finish_run, predict_best, start_run
from benchbuild.baselines.steps import Diverged
from benchbuild.core.funnel import Progress
from benchbuild.core.items import Split, digest
from benchbuild.curate.decontamination import LeakFilter, removal_notes
from benchbuild.curate.records import Record
from benchbuild.project.runs import Run, save_run

VALIDATION: Split = "validation"


@dataclass
class Tuner:
    exam: Exam  # the zero-shot one, on test
    reader: Reader
    leak_filter: LeakFilter
    settings: Tuning
    processes: Processes
    progress: Progress

    @cached_property
    def train(self) -> list[Record]:
        return self.leak_filter.training_items(self.exam.benchmark)

    @cached_property
    def data(self) -> Data:
        examples = self._examples("train", self.train)
        size, validation = len(examples), self.exam.benchmark.splits[VALIDATION]
        inside = [record for record in validation if not record.out_of_domain]
        examples += self._examples(VALIDATION, inside or validation) if validation else []
        held = range(size, len(examples))
        return Data(examples.__getitem__, range(size), {VALIDATION: held} if held else {})

    def record(self) -> Run:
        """All that the signature needs. It loads no weights."""
        settings, benchmark = self.settings, self.exam.benchmark
        removed = len(benchmark.splits["train"]) - len(self.train)
        told = {
            **settings.adapter,
            "template": self.exam.name,
            "chat": self.reader.chat,
            **settings.recipe.settings,
            "dtype": dtype_for(settings, self.processes.device),
            "bits": settings.quantised,
            "limit": self.exam.setting.limit,
        }
        # Other tasks may decide which items are left, and the data's hash does not know of them.
        kept = [record.id for record in self.train] if removed else None
        return start_run(
            benchmark,
            "tune",
            ["torch", "transformers", "tokenizers", "peft", "accelerate"]
            + ["bitsandbytes"] * bool(settings.quantised),
            model=model_name(settings.model),
            revision=model_revision(settings.model),
            settings={name: value for name, value in told.items() if value is not None},
            prompt_hash=digest(self.exam.hash, kept) if kept else self.exam.hash,
            seed=settings.seed,
            details={"kind": "llm", "train_items": len(self.train), "removed_items": removed},
            notes=self._notes(removed),
        )

    def run(self, run: Run) -> Run | None:
        """Only the first process scores, stores and saves."""
        settings, data = self.settings, self.data
        questions = [self.reader.read(prompt).question for prompt in self.exam.prompts]
        checkpoint = Checkpoint.named(digest(run.sign(), run.versions, self.processes.device.type))
        model = load_learner(settings, self.processes.device)
        try:
            self._train(model, data, run, checkpoint)
            if not self.processes.is_first:
                return None
            run = self._score_and_save(model, questions, run)
        except Diverged:
            if not self.processes.is_first:
                return None
            run.status = "failed"
            run.notes.append(DIVERGED)
            run = save_run(self.exam.benchmark.task, run, [])
        checkpoint.remove()
        return run

    def _train(self, model: Model, data: Data, run: Run, checkpoint: Checkpoint) -> None:
        settings, chooser = self.settings, VALIDATION if data.held_out else None
        loop = Loop(
            language_objective(model),
            data,
            settings.recipe,
            settings.seed,
            self.processes,
            checkpoint,
            settings.checkpoint_every,
            chooser,
            self.progress,
        )
        state = loop.run()
        run.seconds = state.seconds
        run.details |= {
            "validation_losses": [each[chooser]["loss"] for each in state.held_out if chooser],
            "losses": np.reshape(state.losses, (-1, loop.epoch_steps)).mean(1).tolist(),
            "best_epoch": state.best_epoch,
            "resumed_at": loop.resumed_at,
            "trained_parameters": (trained := sum(each.numel() for each in loop.weights)),
            "parameters": model.num_parameters() - trained,
            "device": self.processes.device.type,
            "path": loop.objective.path,
        }

    def _score_and_save(self, model: Model, questions: list[Question], run: Run) -> Run:
        settings, benchmark, started = self.settings, self.exam.benchmark, perf_counter()
        if not settings.quantised:  # those that are might not fit in memory once merged
            model = speed_up(merged(model, settings))
        scores: dict[int, list[float]] = {}
        for number, row in (engine := Engine.around(model)).score(questions):
            if not all(map(isfinite, row)):
                raise Diverged
            scores[number] = row
            self.progress(f"Scoring {run.task}", len(scores), len(questions))
        run.seconds += perf_counter() - started
        run.details["method"] = engine.method
        rows, labels = [scores[n] for n in sorted(scores)], benchmark.task.type.labels
        run = finish_run(benchmark, run, predict_best(self.exam.records, rows, labels))
        if settings.save:
            plain = merged(model, settings) if settings.quantised else model
            writers = partial(save_llm, plain), self.reader.tokenizer.save_pretrained
            save_folder(settings.save, run.signature, {"signature": run.signature}, *writers)
        return run

    def _examples(self, split: Split, records: Sequence[Record]) -> list[Example]:
        """Each is the very tokens by which the engine would score the gold label."""
        benchmark = self.exam.benchmark
        exam = set_exam(benchmark, replace(self.exam.setting, split=split, limit=None))
        prompts, examples = {prompt.id: prompt for prompt in exam.prompts}, []
        for record, label in zip(records, benchmark.label_ids(list(records)), strict=True):
            context, choices = self.reader.read(prompts[record.id]).question
            tokens = np.array([*context, *choices[label]], np.int32)
            examples.append(Example(tokens, np.arange(len(tokens)) >= len(context)))
        return examples

    def _notes(self, removed: int) -> list[str]:
        notes = removal_notes(removed)
        if not self.exam.benchmark.splits[VALIDATION]:
            notes.append("There is no validation split, so the last epoch is scored.")
        if self.settings.wants_four_bits and not self.settings.quantised:
            notes.append("bitsandbytes is not installed, so the weights were not in 4 bits.")
        return notes
