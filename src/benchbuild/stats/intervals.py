"""95% intervals that have a formula."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev

Z = 1.96


def margin(accuracy: float, items: int) -> float:
    """Half the width of an accuracy's interval, by the normal approximation."""
    return min(0.5, Z * sqrt(accuracy * (1 - accuracy) / items))


def wilson_width(items: int) -> float:
    """The width of Wilson's interval when the answers are all right or all wrong."""
    return Z**2 / (items + Z**2)


def bounded_mean_interval(
    values: Sequence[float], lowest: float, highest: float
) -> tuple[float, float]:
    """Student's interval for a mean, with one extra value at each end of the scale.

    Without the extra values, few or nearly equal values would give far too narrow an interval.
    """
    from scipy.special import stdtrit

    padded = [*values, lowest, highest]
    half = float(stdtrit(len(padded) - 1, 0.975)) * stdev(padded) / len(padded) ** 0.5
    low, high = max(lowest, fmean(padded) - half), min(highest, fmean(padded) + half)
    return min(low, fmean(values)), max(high, fmean(values))
