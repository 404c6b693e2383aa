"""`baseline majority` and `baseline linear`."""

from benchbuild.curate.benchmark import Benchmark
from benchbuild.project.runs import Run
from benchbuild.workflows.arguments import TaskLike, as_ledger, as_split


def majority(task: TaskLike, split: str = "test") -> Run:
    """Always answer with the commonest label."""
    from benchbuild.baselines.majority import run_majority

    return run_majority(Benchmark(as_ledger(task)), as_split(split))


def linear(task: TaskLike, split: str = "test", seed: int = 13) -> Run:
    """Train a linear SVM on character n-grams."""
    from benchbuild.baselines.linear import run_linear

    return run_linear(Benchmark(as_ledger(task)), as_split(split), seed)
