"""Extractive questions: the answer is one span of the type's `target` text, or there is none."""

from collections.abc import Callable, Mapping, Sequence

from benchbuild.core.errors import UserError
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.records import Record
from benchbuild.kinds._spans import NO_REPLY, SpanHandler, feature, list_of, parsed
from benchbuild.kinds.base import (
    LOADER,
    Columns,
    ExportsToHarness,
    HarnessFunction,
    HarnessItem,
    Row,
    Scorer,
    harness_metric,
)
from benchbuild.kinds.text import LINE_END, USUAL_TOKENS
from benchbuild.project.runs import Prediction, Run
from benchbuild.scoring.span_metrics import ANSWER_METRICS, answer_statistics
from benchbuild.tasks.answers.spans import NONE, read_spans, says_none

_WORDS = ("prediction_text", "answer", "text")


def words_of(text: str, answer: str | None) -> list[str]:
    return [text[start:end] for start, end, _ in read_spans(answer)]


def _words_in(prediction: object) -> str:
    """Also from the object that transformers' pipeline gives, or one like SQuAD's `answers`."""
    if isinstance(prediction, list):
        if len(prediction) > 1:
            raise UserError(f"the prediction has {len(prediction)} answers. Give only the best.")
        return _words_in(prediction[0]) if prediction else ""
    if isinstance(prediction, dict):
        if not (key := next((key for key in _WORDS if key in prediction), None)):
            raise UserError('the prediction has no "answer" or "text". Give the answer\'s words.')
        return _words_in(prediction[key])
    return "" if prediction is None else str(prediction)


class ExtractScorer(Scorer):
    metrics = ANSWER_METRICS


class KindHandler(SpanHandler, ExportsToHarness):
    scorer = ExtractScorer
    hub_category = "question-answering"
    agreement_name = "Span F1"

    def overlap(self, text: str, first: str, second: str) -> tuple[float, float]:
        return answer_statistics(" ".join(words_of(text, first)[:1]), words_of(text, second), "")[
            0
        ], 1

    def statistics(self, benchmark: Benchmark, record: Record, words: str) -> list[float]:
        references = words_of(self.text_of(record), record.label)
        return answer_statistics(words, references, benchmark.task.language.code)

    def from_stored(
        self, benchmark: Benchmark, run: Run, answers: Mapping[str, str | None]
    ) -> list[Prediction]:
        predictions = []
        for id, answer in answers.items():
            record = benchmark.ledger.records[id]
            words = " ".join(words_of(self.text_of(record), answer)[:1])
            scores = self.statistics(benchmark, record, words) if answer else [0.0, 0.0, 1.0]
            predictions.append(Prediction(id, answer, [], [words], scores))
        return predictions

    def to_predictions(
        self, benchmark: Benchmark, run: Run, answers: Mapping[str, str | None]
    ) -> list[Prediction]:
        """An answer is given as its words. None is wrong even where the passage has no answer."""
        predictions = []
        for id, text in answers.items():
            record = benchmark.ledger.records[id]
            scores = [0.0, 0.0, 1.0] if text is None else self.statistics(benchmark, record, text)
            predictions.append(Prediction(id, None, [], [text or ""], scores))
        return predictions

    def answer_columns(self, records: Sequence[Record | None]) -> Columns:
        def as_in_squad(record: Record) -> Row:
            starts = [span.start for span in read_spans(record.label)]
            return {"text": words_of(self.text_of(record), record.label), "answer_start": starts}

        return {"answers": [record and as_in_squad(record) for record in records]}

    def harness_task(self, items: Sequence[HarnessItem]) -> tuple[list[Row], Row]:
        rows = []
        for item in items:
            answers = (
                [] if item.is_withheld else words_of(self.text_of(item.record), item.record.label)
            )
            target = "" if item.is_withheld else next(iter(answers), NONE)
            rows.append({"prompt": item.opening, "target": target, "answers": answers})
        scoring = "score_english_answer" if items[0].language == "eng" else "score_answer"
        return rows, {
            "output_type": "generate_until",
            "doc_to_text": "prompt",
            "doc_to_target": "target",
            "generation_kwargs": {
                "until": [LINE_END],
                "do_sample": False,
                "max_gen_toks": USUAL_TOKENS,
            },
            "process_results": HarnessFunction(f"{LOADER}.{scoring}"),
            "metric_list": [harness_metric(name, "mean") for name in ANSWER_METRICS],
        }

    def from_harness(self, cell: str, place: str) -> str:
        """In a list, so that a reply which looks like one is still read as words."""
        if not cell:
            return NO_REPLY
        return repr([] if says_none(text := super().from_harness(cell, place)) else [text])

    def read_answer(self, cell: str, read_label: Callable[[str], str | None]) -> str | None:
        if cell == NO_REPLY:
            return None
        value = parsed(cell)
        is_words = isinstance(value, list) and not all(isinstance(v, str | dict) for v in value)
        return (cell if is_words else _words_in(value)).strip()  # a passage may cite "[1]"

    def hub_features(self, labels: Sequence[str]) -> Row:
        texts, starts = list_of(feature("string")), list_of(feature("int32"))
        return {"answers": {"text": texts, "answer_start": starts}}
