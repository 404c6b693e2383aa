"""`baseline llm` and `prompts`, from their options to their runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar

from benchbuild.baselines.llm.eval_set import EvalSet
from benchbuild.core.answer_kinds import LIKELIHOOD
from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress, no_progress
from benchbuild.core.results import Results
from benchbuild.project.runs import Run
from benchbuild.workflows.arguments import (
    Names,
    PathLike,
    Paths,
    Tasks,
    as_paths,
    as_split,
    as_tasks,
    each_of,
)
from benchbuild.workflows.icl import (
    METHOD_OPTIONS,
    MethodSearch,
    Resources,
    check_resources,
    parse_methods,
)
from benchbuild.workflows.llm import Local, Served, Setting, estimate, llm, prompts
from benchbuild.workflows.model_options import ModelLike, as_model, as_model_name

Options = ParamSpec("Options")
Result = TypeVar("Result")


class LlmEvaluation:
    """One model on some tasks, under every combination of the listed options.

    `options` are the other options of `baseline llm`: those of the in-context methods, such as
    `pairs=3`, and those of the model, such as `device="cpu"` or `server=URL`.
    """

    def __init__(
        self,
        tasks: Tasks,
        model: ModelLike = "",
        *,
        shots: Names = None,
        prompt: Names = None,
        examples: Names = None,
        seed: int = 13,
        split: str = "test",
        limit: int | None = None,
        fresh: bool = False,
        method: Names = None,
        choose: bool = False,
        parallel: Paths = None,
        word_list: PathLike = "",
        translator: PathLike = "",
        progress: Progress = no_progress,
        **options: Any,
    ) -> None:
        self.settings = [
            Setting(name, seed=seed, split=as_split(split), limit=limit)
            for name in each_of(prompt) or ["eng"]
        ]
        self.fresh, self.choose, self.progress = fresh, choose, progress
        of_methods = {name: options.pop(name) for name in METHOD_OPTIONS if name in options}
        if options.get("chat") or options.get("server"):
            require_model(model)
        self.model = as_model(model, **options)
        self.tasks = as_tasks(tasks)
        self._refuse_unused_options()
        of_methods |= {"shots": shots, "examples": examples}
        self.methods = parse_methods(method, of_methods, self._is_chat)
        device = options.get("device") or getattr(self.model, "device", "auto")
        self.resources = Resources(
            as_paths(parallel),
            as_model_name(word_list),
            as_model_name(translator),
            device,
            progress,
        )
        check_resources(self.resources, self.methods)
        self._searches = [MethodSearch.of(task, self.resources) for task in self.tasks]

    @cached_property
    def eval_sets(self) -> list[EvalSet]:
        """With `choose` they are of validation."""
        settings = self.settings
        if self.choose:
            settings = [replace(setting, split="validation") for setting in settings]
        built = [each for search in self._searches for each in search.exams(settings, self.methods)]
        self.resources.helpers.clear()  # to leave their memory to the LLM
        return built

    def run(self, announce: Callable[[dict[str, int]], None] | None = None) -> Results[Run]:
        """With `choose`, each task's run on test comes first, and then all those on validation.

        `announce` is told the number of requests before they are sent to a server.
        """
        require_model(self.model.name)

        def score(eval_sets: Sequence[EvalSet]) -> Results[Run]:
            if announce and isinstance(self.model, Served):
                announce(estimate(eval_sets, self.model, self.fresh))
            return llm(eval_sets, self.model, self.fresh, self.progress)

        runs = score(self.eval_sets)
        if not self.choose:
            return runs
        best = [search.best(self.settings, self.methods, runs) for search in self._searches]
        return Results([*score(best), *runs])

    def estimate(self) -> dict[str, int]:
        """The requests and tokens that are still to be sent to the server."""
        if not isinstance(self.model, Served):
            raise UserError("--dry-run goes only with --server.")
        self._refuse_choose()
        return estimate(self.eval_sets, self.model, self.fresh)

    def prompts(self) -> Iterator[dict[str, Any]]:
        """What the model gets for each item. With several runs, each line also names its run."""
        self._refuse_choose()
        for eval_set in self.eval_sets:
            run = {
                "task": eval_set.benchmark.task.name,
                "template": eval_set.name,
                "shots": eval_set.setting.shots,
            }
            run |= {key: value for key, value in eval_set.settings.items() if value is not None}
            for line in prompts(eval_set, self.model if self.model.name else None):
                yield line | run if len(self.eval_sets) > 1 else line

    def _is_chat(self) -> bool:
        if isinstance(self.model, Served):
            return True
        return self.model.reader.chat if self.model.name else self.model.chat is not False

    def _refuse_unused_options(self) -> None:
        if not self.tasks:
            raise UserError("There is no task to score. Name one or more.")
        kinds = {task.type.answer_kind for task in self.tasks}
        if isinstance(self.model, Local):
            if self.model.beams > 1 and not any(kind.is_generated for kind in kinds):
                raise UserError("--beams is for a model that writes a translation or reply.")
            if self.model.stride and LIKELIHOOD not in kinds:
                raise UserError("--stride is for a task that measures perplexity.")
        if self.choose and not all(kind.takes_examples for kind in kinds):
            raise UserError("--choose is for tasks with labels or translations.")
        if self.settings[0].split != "test":
            self._refuse_choose()

    def _refuse_choose(self) -> None:
        if self.choose:
            raise UserError(
                "--choose scores validation, then test. To look at one, use --split alone."
            )


def require_model(model: ModelLike) -> None:
    if not model:
        raise UserError("Say which model, as in: --model HuggingFaceTB/SmolLM2-135M-Instruct")


def _as_function(
    prepare: Callable[Options, LlmEvaluation], finish: Callable[[LlmEvaluation], Result]
) -> Callable[Options, Result]:
    """A function with the parameters of `prepare`, which editors and `help` then show."""

    @wraps(prepare, assigned=["__doc__"], updated=[])
    def function(*arguments: Options.args, **options: Options.kwargs) -> Result:
        return finish(prepare(*arguments, **options))

    return function


evaluate_llm = _as_function(LlmEvaluation, LlmEvaluation.run)
list_prompts = _as_function(LlmEvaluation, lambda evaluation: Results(evaluation.prompts()))
