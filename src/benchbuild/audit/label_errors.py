"""Labels that are likely wrong, ranked by how little the models believe them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from benchbuild.audit.context import AuditContext
from benchbuild.audit.findings import Finding, counted, few, quoted
from benchbuild.audit.out_of_fold import Opinion, linear_opinion, stored_opinions
from benchbuild.curate.records import Record
from benchbuild.scoring.classification_metrics import Array

NOISE = 0.05  # the share of wrong labels that is allowed for
LEAST_SKILL = 0.15  # the share of the labels' entropy that a model must explain to be heard
LIKELY = 0.5  # the chance of being wrong from which a label is listed


class Beliefs(NamedTuple):
    records: list[Record]
    gold: NDArray[np.int64]
    probabilities: Array  # one row a record, one column a label
    models: list[str]

    @property
    def doubts(self) -> Array:
        """The chance that each gold label is wrong, if wrong labels fall evenly."""
        given = self.probabilities[np.arange(len(self.gold)), self.gold]
        slip: Array = (1 - given) * NOISE / (self.probabilities.shape[1] - 1)
        return slip / (slip + given * (1 - NOISE))


def check_labels(subject: AuditContext) -> Iterator[Finding]:
    beliefs = pool(subject, [*linear_opinion(subject), *stored_opinions(subject)])
    doubts, labels = beliefs.doubts, subject.type.labels
    ranked = [
        (beliefs.records[at], labels[beliefs.probabilities[at].argmax()])
        for at in np.argsort(-doubts, kind="stable")
        if doubts[at] >= LIKELY and not _was_reviewed(beliefs.records[at])
    ]
    if ranked:
        yield Finding(
            "wrong-label",
            "note",
            f"Models ({', '.join(beliefs.models)}) doubt the labels of "
            f"{len(ranked):,} of {counted(len(doubts))}.",
            [record.id for record, _ in ranked],
            "Review them in this order. Some will only be hard: keep those.",
            examples=few(
                f"{r.label}, or {other}? {quoted(subject.whole(r))}" for r, other in ranked
            ),
        )


def pool(subject: AuditContext, opinions: Iterable[Opinion]) -> Beliefs:
    """Each item's mean probabilities, with a better model weighing more."""
    places = {record.id: at for at, record in enumerate(subject.gold)}
    gold = np.array(subject.benchmark.label_ids(subject.gold), int)
    sums, models = np.zeros((len(gold), len(subject.type.labels))), set()
    for opinion in opinions:
        rows = [places[record.id] for record in opinion.records]
        probabilities, skill = _calibrate(opinion.scores, gold[rows])
        if skill >= LEAST_SKILL:
            sums[rows] += skill**2 * probabilities
            models.add(opinion.by)
    heard = np.flatnonzero(sums.any(axis=1))
    means = sums[heard] / sums[heard].sum(axis=1, keepdims=True)
    return Beliefs([subject.gold[at] for at in heard], gold[heard], means, sorted(models))


def _calibrate(scores: Array, gold: NDArray[np.int64]) -> tuple[Array, float]:
    """Margins, logits and log-probabilities on one scale, and how much of the labels they tell."""
    scores = scores - scores.max(axis=1, keepdims=True)
    scores = np.maximum(scores / (-np.median(scores.min(axis=1)) or 1), -100)

    def loss(sharpness: float) -> float:
        given = softmax(sharpness * scores, axis=1)[np.arange(len(gold)), gold]
        # Without room for wrong labels, they would flatten the probabilities that should show them.
        return float(-np.log((1 - NOISE) * given + NOISE / scores.shape[1]).mean())

    best = minimize_scalar(loss, bounds=(0, 20), method="bounded")
    entropy = -np.log(np.bincount(gold)[gold] / len(gold)).mean()
    return softmax(best.x * scores, axis=1), 1 - best.fun / entropy if entropy else 0


def _was_reviewed(record: Record) -> bool:
    """Whether someone has looked again, beyond the review that made the label gold."""
    reviews = sum(judgement.role == "review" for judgement in record.judgements)
    return reviews > (record.verdict.made == "reviewed")
