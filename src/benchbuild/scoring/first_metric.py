"""The order of a run's metrics. Apart from `metrics`, so that `status` need not load numpy."""

from collections.abc import Mapping

from benchbuild.core.tasktype import TaskType


def first_metric_first(task_type: TaskType, metrics: Mapping[str, float]) -> dict[str, float]:
    """Where a command shows one score, it shows the first."""
    return {name: metrics[name] for name in (*task_type.metrics, *metrics) if name in metrics}
