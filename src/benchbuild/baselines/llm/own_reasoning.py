"""Some models open their reasoning by themselves, and only their weights show it."""

from collections.abc import Sequence
from dataclasses import replace
from math import log
from typing import Protocol

from benchbuild.baselines.llm.layouts import Prompt
from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress, no_progress
from benchbuild.models.requests import LoglikelihoodRequest
from benchbuild.models.tokenization import PromptTokenizer
from benchbuild.project.runs import Run
from benchbuild.project.task import Task

LIKELY = log(0.5)


class Scorer(Protocol):
    @property
    def reader(self) -> PromptTokenizer: ...

    def score(
        self,
        task: Task,
        requests: Sequence[LoglikelihoodRequest],
        run: Run | None,
        fresh: bool,
        progress: Progress,
    ) -> list[list[float]]: ...


def reader_for(
    model: Scorer, task: Task, prompts: Sequence[Prompt], run: Run | None, fresh: bool
) -> PromptTokenizer:
    """The model's tokenizer, set to close such reasoning at once unless the model may think.

    The run's first prompt decides, since a model that was tuned on a task answers it directly.
    """
    reader = model.reader
    if not prompts or not reader.in_turns(prompts[0]) or reader.switches_reasoning:
        return reader
    tags, probe = reader.reasoning_probe(prompts[0])
    score, tag = LIKELY, ""
    if probe.length <= reader.context:
        reused = run.details.get("reused", 0) if run else 0
        [scores] = model.score(task, [probe], run, fresh, no_progress)
        score, tag = max(zip(scores, tags, strict=True))
        if run:
            run.details["reused"] = reused  # which counts only items
    if reader.thinking and score <= LIKELY:
        raise UserError(
            "--thinking needs a chat template that can turn reasoning on, or a model that reasons "
            "by itself. Leave it out."
        )
    if reader.thinking or score <= LIKELY:
        return reader
    if run and "closed_reasoning" not in run.details:
        run.details["closed_reasoning"] = tag
        remedy = "leave out --tokenizer" if "server" in run.settings else "add --thinking"
        run.notes.append(
            f"The model opens its reasoning with {tag} by itself, so each prompt was given an "
            f"empty reasoning at its end. To let the model reason, {remedy}."
        )
    return replace(reader, own_opening=tag + "\n" * tag.startswith("<"))
