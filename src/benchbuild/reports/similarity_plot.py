"""The plot of a model's likeness across languages, as a picture of its own."""

from collections.abc import Mapping

from benchbuild.baselines.icl.cka import Similarity
from benchbuild.reports.rendering import render

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#b0568c", "#a07800", "#6b7280")


def plot_similarity(model: str, curves: Mapping[str, Similarity]) -> str:
    """As SVG, with a line for each pair of languages."""
    last = max(len(curve["layers"]) for curve in curves.values()) - 1
    return render("similarity.svg.jinja", model=model, curves=curves, last=last, colours=COLOURS)
