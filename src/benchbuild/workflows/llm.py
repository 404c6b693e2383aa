"""`baseline llm` and `prompts`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib import import_module
from statistics import fmean, stdev
from typing import Any, Protocol, cast

from benchbuild.baselines.generation import pairs, perplexity, replies
from benchbuild.baselines.llm.api_model import Served
from benchbuild.baselines.llm.eval_set import EvalSet, Setting
from benchbuild.baselines.llm.hf_model import ANSWER_TOKENS, Local
from benchbuild.baselines.llm.layouts import IN_TURNS, Prompt, split_at_answer
from benchbuild.core.items import digest
from benchbuild.core.progress import Progress, no_progress
from benchbuild.core.results import Results
from benchbuild.curate.privacy.private_items import refuse_left_out
from benchbuild.kinds import handler_for
from benchbuild.models.requests import LoglikelihoodRequest
from benchbuild.project.runs import Run
from benchbuild.scoring.plans import Earlier, RunPlan
from benchbuild.workflows.arguments import Tasks, as_function, as_tasks
from benchbuild.workflows.model_options import ModelLike, as_model

__all__ = ["Local", "Served", "Setting", "estimate", "llm", "prompts", "set_exams", "spread"]


class _Runner(Protocol):
    """A module that makes the runs for one kind of answer. For labels, the model does that."""

    def record(self, model: Local | Served, exam: EvalSet) -> Run: ...
    def evaluate(
        self, model: Local | Served, exam: EvalSet, fresh: bool, progress: Progress
    ) -> Run: ...
    def prompts(self, model: Local | Served | None, exam: EvalSet) -> Iterator[dict[str, Any]]: ...


def _runner(exam: EvalSet) -> _Runner | None:
    module = handler_for(exam.benchmark.task.type).llm_runner
    return cast(_Runner, import_module(module)) if module else None


def set_exams(tasks: Tasks, settings: Sequence[Setting] = (Setting(),)) -> list[EvalSet]:
    """Build the prompts of every task with every setting. Errors show before a model is loaded."""
    from benchbuild.workflows.icl import Method, MethodSearch  # on use: it imports the readers

    return [
        search.eval_set(setting, Method(shots=setting.shots, examples=setting.examples))
        for search in map(MethodSearch.of, as_tasks(tasks))
        for setting in settings
    ]


def plan_llm(
    exams: EvalSet | Sequence[EvalSet],
    model: ModelLike,
    fresh: bool = False,
    progress: Progress = no_progress,
) -> RunPlan[Results[Run]]:
    """Score the model, and store each run as it ends. With `fresh`, no earlier result is reused."""
    listed, chosen = [exams] if isinstance(exams, EvalSet) else exams, as_model(model)
    for ledger in {exam.benchmark.ledger for exam in listed if _is_sent(exam, chosen)}:
        refuse_left_out(ledger)

    def make(earlier: Earlier) -> Results[Run]:
        both = zip(earlier, listed, strict=True)
        return Results(run or _evaluate(chosen, exam, fresh, progress) for run, exam in both)

    return RunPlan([(exam.benchmark.task, _record(chosen, exam)) for exam in listed], make, fresh)


llm = as_function("llm", plan_llm, RunPlan.run)


def _is_sent(exam: EvalSet, model: Local | Served) -> bool:
    """Whether a server gets the items, to answer them or to judge the answers."""
    return isinstance(model, Served) or bool(exam.judge and isinstance(exam.judge.model, Served))


def _record(model: Local | Served, exam: EvalSet) -> Run:
    runner = _runner(exam)
    return runner.record(model, exam) if runner else model.record(exam)


def _evaluate(model: Local | Served, exam: EvalSet, fresh: bool, progress: Progress) -> Run:
    runner = _runner(exam)
    return (
        runner.evaluate(model, exam, fresh, progress)
        if runner
        else model.evaluate(exam, fresh, progress)
    )


def estimate(exams: Sequence[EvalSet], model: Served, fresh: bool = False) -> dict[str, int]:
    """Count the requests and tokens that are still to be sent. Nothing is sent."""
    waiting: list[Prompt] = []
    unscored: list[LoglikelihoodRequest] = []
    for exam in exams:
        _record(model, exam)  # which refuses what a server cannot do
        task = exam.benchmark.task
        if task.type.answer_kind.is_rated:
            waiting += replies.unsent(model, exam, fresh)
        elif task.type.answer_kind.is_generated or not model.scores_labels:
            waiting += model.unsent(exam, fresh)
        else:
            unscored += model.unscored(task, _requests(model, exam), fresh).values()
    return model.count(waiting, unscored)


def _requests(model: Served, exam: EvalSet) -> list[LoglikelihoodRequest]:
    if exam.benchmark.task.type.answer_kind.has_prompt:
        return [each.request for each in model.reader.read_all(exam.prompts)]
    if exam.benchmark.task.type.answer_kind.is_forced_choice:
        return pairs.requests_of(model, exam)
    return perplexity.requests_of(model, exam)


def prompts(exam: EvalSet, model: Local | Served | None = None) -> Iterator[dict[str, Any]]:
    """Yield each item's prompt. With no model, it is that for a model without a chat template."""
    if runner := _runner(exam):
        yield from runner.prompts(model, exam)
        return
    for prompt in exam.prompts:
        text, choices = prompt.text, prompt.wording.words
        if model and model.scores_labels:
            reading = model.reader.read(prompt)
            text, choices = reading.prompt, reading.choices
        elif isinstance(model, Local):
            text = model.reader.open(prompt, model.token_limit(ANSWER_TOKENS)).prompt
        elif model is None:
            text, choices = split_at_answer(text + prompt.wording.gap, choices)
        turns = {"messages": prompt.messages} if prompt.layout in IN_TURNS else {}
        rotation = {"rotation": prompt.rotation} if exam.setting.rotate else {}
        yield {"id": prompt.id, "prompt": text, "choices": choices} | turns | rotation


def spread(runs: Sequence[Run]) -> list[dict[str, Any]]:
    """Summarise how the first metric varies across prompts, for each task and number of shots."""
    groups = defaultdict(list)
    for run in runs:
        if metric := next(iter(run.metrics), ""):
            rest = digest(run.split, run.settings | {"template": None})
            groups[run.task, run.settings.get("shots", 0), rest].append(run.metrics[metric])
    return [
        {"task": task, "shots": shots, "prompts": len(scores)}
        | {"mean": fmean(scores), "sd": stdev(scores), "min": min(scores), "max": max(scores)}
        for (task, shots, _), scores in groups.items()
        if len(scores) > 1
    ]
