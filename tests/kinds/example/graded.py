"""A kind of answer that benchbuild does not have: a number, scored by its mean absolute error."""

from benchbuild.core.answer_kinds import AnswerKind
from benchbuild.kinds.base import ReadsPredictions, Scorer
from benchbuild.project.runs import Prediction
from benchbuild.scoring.corpus_metrics import Metric

GRADED = AnswerKind("graded", "grades", hides_target=True)


class GradeScorer(Scorer):
    metrics = {"mae": Metric("Mean error", 2, -1, lambda total: total[0] / total[1])}  # noqa: RUF012


class KindHandler(ReadsPredictions):
    scorer = GradeScorer
    hub_category = "sentence-similarity"

    def from_harness(self, cell, place):
        return cell

    def read_answer(self, cell, read_label):
        return cell

    def to_predictions(self, benchmark, run, answers):
        gold = {id: float(benchmark.ledger.records[id].fields["grade"]) for id in answers}
        return [
            Prediction(id, None, [], [answer], [abs(float(answer) - gold[id]), 1])
            for id, answer in answers.items()
        ]

    def answer_columns(self, records):
        return {"grade": [int(record.fields["grade"]) if record else None for record in records]}
