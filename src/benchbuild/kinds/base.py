"""What the module of a kind of answer provides, and the defaults that it can keep."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

from benchbuild.core.items import Fields
from benchbuild.core.tasktype import TaskType
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.records import Record
from benchbuild.project.runs import Prediction, Run, Scores
from benchbuild.scoring.classification_metrics import METRICS
from benchbuild.scoring.corpus_metrics import Metric, bootstrap_scores, score_sums
from benchbuild.scoring.significance import clusters, paired_bootstrap
from benchbuild.stats.agreement import alpha, alpha_interval
from benchbuild.stats.bootstrap import Array

LOADER = "benchbuild_items"  # the Python module that is exported beside lm-eval's configs
Row = dict[str, Any]
Columns = dict[str, list[Any]]
Unit = tuple[Fields, Sequence[str]]  # an item, and the answers that different people gave it


@dataclass(frozen=True)
class Scorer:
    """One system's predictions on one task, to be scored and compared with another system's.

    By default, the metrics are computed from the sum of the predictions' `statistics`, and systems
    are compared by a paired bootstrap.
    """

    metrics: ClassVar[Mapping[str, Metric]] = {}
    benchmark: Benchmark
    runs: Sequence[Sequence[Prediction]]  # one for each seed
    grouped_as: Benchmark | None = None  # a paired test needs one task's groups on both sides

    def on(self, items: Collection[str]) -> Self:
        """Keep only the predictions for these items."""
        kept = ([prediction for prediction in run if prediction.id in items] for run in self.runs)
        return replace(self, runs=[run for run in kept if run])

    @cached_property
    def items(self) -> set[str]:
        return {prediction.id for prediction in self.predictions}

    @cached_property
    def predictions(self) -> list[Prediction]:
        return [prediction for run in self.runs for prediction in run]

    @property
    def seeds(self) -> list[int]:
        """The number of each prediction's run."""
        return [seed for seed, run in enumerate(self.runs) for _ in run]

    def groups(self, order: Sequence[str] = ()) -> list[int]:
        """The number of each prediction's group. `order` decides how single items are numbered."""
        ids = [prediction.id for prediction in self.predictions]
        numbers = self.clusters(order or ids)
        return [numbers[id] for id in ids]

    def clusters(self, items: Sequence[str]) -> dict[str, int]:
        return clusters(self.grouped_as or self.benchmark, items)

    @property
    def metric(self) -> str:
        """The type's first metric, by which systems are ranked and compared."""
        return self.benchmark.task.type.metrics[0]

    def title(self, metric: str) -> str:
        return self.metrics[metric].title if metric in self.metrics else METRICS[metric]

    @property
    def sign(self) -> int:
        """-1 if a lower score is better."""
        return self.metrics[self.metric].sign

    @cached_property
    def scores(self) -> Scores:
        """The means over the runs, with their intervals."""
        metrics = {name: self.metrics[name] for name in self.benchmark.task.type.metrics}
        statistics = [prediction.statistics for prediction in self.predictions]
        return score_sums(metrics, statistics, self.groups(), self.seeds)

    @property
    def deviations(self) -> dict[str, float | None]:
        """The standard deviation over seeds, for the metrics of which the report gives it."""
        return {}

    def compare(self, other: Self, groups: Mapping[str, int]) -> tuple[float, float]:
        """This system's lead on the items that both answered, and its uncorrected p.

        `groups` has the group number of every item in the task.
        """
        if not (shared := self.items & other.items):
            return 0, 1
        ours = self if self.items == shared else self.on(shared)
        return ours.paired_test(other if other.items == shared else other.on(shared))

    def paired_test(self, other: Self) -> tuple[float, float]:
        """As `compare`, for two systems that answered the same items."""
        groups = len(set(self._item_groups))
        return paired_bootstrap(self._bootstrap_scores, other._bootstrap_scores, groups)

    @cached_property
    def _item_groups(self) -> list[int]:
        return list(self.clusters(sorted(self.items)).values())

    @cached_property
    def _bootstrap_scores(self) -> Array:
        items = sorted(self.items)
        by_id = ({each.id: each.statistics for each in run} for run in self.runs)
        statistics = [[run[id] for id in items] for run in by_id]
        return bootstrap_scores(self.metrics[self.metric], statistics, self._item_groups)


class HarnessItem(NamedTuple):
    """A test item with its prompt, for lm-evaluation-harness."""

    record: Record
    prompt: str
    opening: str  # the prompt as a model that writes text continues it
    words: Sequence[str]  # each label's word, or the reference
    is_withheld: bool
    language: str  # its code


class HarnessFunction(str):
    """The name of a function in `LOADER`."""


def harness_metric(name: str, aggregation: str, higher_is_better: bool = True) -> Row:
    return {"metric": name, "aggregation": aggregation, "higher_is_better": higher_is_better}


@dataclass(frozen=True)
class Handler:
    scorer: ClassVar[type[Scorer]]
    checks: ClassVar[frozenset[str]] = frozenset()  # those of `audit.CHECKS_OF_ANSWERS` that apply
    hub_category: ClassVar[str] = "text-generation"  # one of the Hub's `task_categories`
    llm_runner: ClassVar[str | None] = None  # the module that runs an LLM, unless it picks a label
    # For "majority" and "linear": the "module:function" that predicts. See `simple_baseline`.
    simple_baselines: ClassVar[Mapping[str, str]] = {}
    agreement_name: ClassVar[str] = "Krippendorff's alpha"
    task_type: TaskType

    def agreement(self, units: Sequence[Unit]) -> float | None:
        """How well people agree. None if that cannot be measured."""
        return alpha(answers for _, answers in units)

    def agreement_interval(self, units: Sequence[Unit]) -> tuple[float, float] | None:
        return alpha_interval(answers for _, answers in units)

    def from_stored(
        self, benchmark: Benchmark, run: Run, answers: Mapping[str, str | None]
    ) -> list[Prediction]:
        """The predictions for answers as the journal spells them, such as people's, by item id."""
        labels = self.task_type.labels
        return [
            Prediction(id, answer, [float(label == answer) for label in labels])
            for id, answer in answers.items()
        ]

    def input_columns(self, records: Sequence[Record], told: Sequence[Record | None]) -> Columns:
        """Further exported columns, which withheld items have too. `told` has None for those."""
        return {}

    def answer_columns(self, records: Sequence[Record | None]) -> Columns:
        """The exported columns that hold the answers. None stands for a withheld item."""
        return {}

    def vote_columns(self, records: Sequence[Record | None]) -> Columns:
        """The columns that `--label-counts` adds."""
        return {}

    def hub_features(self, labels: Sequence[str]) -> Row:
        """The `datasets` feature of each column that is not a plain value."""
        return {}


class ExportsToHarness(Handler, ABC):
    """The handler of a kind that lm-evaluation-harness can score."""

    @abstractmethod
    def harness_task(self, items: Sequence[HarnessItem]) -> tuple[list[Row], Row]:
        """lm-eval's row for each item, and the part of its config that says how to score them."""


class ReadsPredictions(Handler, ABC):
    """The handler of a kind for which `benchbuild score` can read predictions from a file."""

    @abstractmethod
    def from_harness(self, cell: str, place: str) -> str:
        """The answer in the `filtered_resps` that lm-eval logs. `place` is for error messages."""

    @abstractmethod
    def read_answer(self, cell: str, read_label: Callable[[str], str | None]) -> str | None:
        """None if the cell is empty."""

    @abstractmethod
    def to_predictions(
        self, benchmark: Benchmark, run: Run, answers: Mapping[str, str | None]
    ) -> list[Prediction]:
        """`answers` are by item id."""
