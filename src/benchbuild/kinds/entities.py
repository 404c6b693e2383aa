"""Sequence labelling: the answer is any number of labelled spans of the type's `target` text."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import ClassVar

from benchbuild.core.errors import UserError
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.records import Record
from benchbuild.kinds._spans import SpanHandler, feature, list_of, parsed
from benchbuild.kinds.base import Columns, Row, Scorer
from benchbuild.project.runs import Prediction, Run
from benchbuild.scoring.span_metrics import ENTITY_METRICS
from benchbuild.tasks.answers.spans import as_stored, read_spans, tokens_of, write_spans
from benchbuild.tasks.importing.span_values import spans_in
from benchbuild.text.normalise import fold
from benchbuild.text.spans import Span
from benchbuild.text.tagging import LabelledSpan, cut_at, from_tags, tag_names, to_tags

NOT_IN_TEXT = {"not_in_text": 1}  # in a list of predicted spans: a name that the model made up


def names_in(records: Iterable[Record], target: str) -> list[str]:
    """The words of each gold span, in a form that ignores case."""
    return [
        fold(str(record.fields[target])[start:end])
        for record in records
        for start, end, _ in read_spans(record.label)
    ]


def span_statistics(
    text: str,
    predicted: Collection[LabelledSpan],
    gold: Collection[LabelledSpan],
    seen: Collection[str],
) -> list[float]:
    sets = set(predicted) & set(gold), set(predicted), set(gold)
    unseen = (sum(fold(text[a:b]) not in seen for a, b, _ in spans) for spans in sets)
    return [*map(len, sets), *unseen]


def count_as_wrong(predictions: Sequence[Prediction], invented: Sequence[int], run: Run) -> None:
    """Add to each prediction the entities that it listed and that its text does not have."""
    for prediction, count in zip(predictions, invented, strict=True):
        prediction.statistics[1] += count  # predicted
        prediction.statistics[4] += count  # predicted and unseen
    if total := sum(invented):
        run.notes.append(
            f"Listed entities that are not in their text, and so are wrong: {total:,}."
        )


class EntityScorer(Scorer):
    metrics = ENTITY_METRICS


class KindHandler(SpanHandler):
    scorer = EntityScorer
    checks = frozenset({"agreement", "seen-entities"})
    hub_category = "token-classification"
    simple_baselines: ClassVar[Mapping[str, str]] = {
        "linear": "benchbuild.baselines.linear_tagger:predict"
    }
    agreement_name = "Span F1"

    def overlap(self, text: str, first: str, second: str) -> tuple[float, float]:
        ours, theirs = set(read_spans(first)), set(read_spans(second))
        return 2 * len(ours & theirs), len(ours) + len(theirs)

    def tokens(self, record: Record) -> list[Span]:
        """They follow from the text alone, so they tell nothing of the spans."""
        return tokens_of(record.item, self.task_type.target, self.text_of(record))

    def from_stored(
        self, benchmark: Benchmark, run: Run, answers: Mapping[str, str | None]
    ) -> list[Prediction]:
        return self.predictions(benchmark.ledger.records, benchmark.splits["train"], answers)

    def predictions(
        self,
        records: Mapping[str, Record],
        train: Iterable[Record],
        answers: Mapping[str, str | None],
    ) -> list[Prediction]:
        seen = set(names_in(train, self.task_type.target))
        return [
            Prediction(
                id,
                answer,
                [],
                statistics=span_statistics(
                    self.text_of(records[id]),
                    read_spans(answer),
                    read_spans(records[id].label),
                    seen,
                ),
            )
            for id, answer in answers.items()
        ]

    def to_predictions(
        self, benchmark: Benchmark, run: Run, answers: Mapping[str, str | None]
    ) -> list[Prediction]:
        stored, invented, faults = {}, [], []
        for id, cell in answers.items():
            value, count = parsed(cell or ""), 0
            if isinstance(value, list) and (count := value.count(NOT_IN_TEXT)):
                value = [each for each in value if each != NOT_IN_TEXT]
            invented.append(count)
            try:
                stored[id] = write_spans(self._read(benchmark.ledger.records[id], value))
            except UserError as error:
                faults.append(f"The prediction for {id}: {error}")
        if faults:
            raise UserError.listing(faults, "Nothing was scored.")
        predictions = self.from_stored(benchmark, run, stored)
        count_as_wrong(predictions, invented, run)
        return predictions

    def _read(self, record: Record, value: object) -> list[LabelledSpan]:
        """A tag for each exported token, by name or by number, or else a list of spans."""
        value = value.split() if isinstance(value, str) else value
        if value and isinstance(value, list) and isinstance(value[0], str | int):
            names = {str(n): name for n, name in enumerate(tag_names(self.task_type.labels))}
            tokens = self.tokens(record)
            if len(value) == len(cut := cut_at(tokens, read_spans(record.label))):
                tokens = cut
            spans = from_tags(tokens, [names.get(str(tag), str(tag)) for tag in value])
        else:
            text = self.text_of(record)  # a SentencePiece token starts with the space before it
            spans = read_spans(as_stored(text, spans_in(value, text)))
        for span in spans:
            answer = write_spans([span])
            if fault := self.task_type.answer_kind.fault(self.task_type, answer, record.fields):
                raise UserError(fault)
        return spans

    def input_columns(self, records: Sequence[Record], told: Sequence[Record | None]) -> Columns:
        rows = []
        for record, known in zip(records, told, strict=True):
            text, spans = self.text_of(record), read_spans(known.label) if known else []
            rows.append([text[start:end] for start, end in cut_at(self.tokens(record), spans)])
        return {"tokens": rows}

    def answer_columns(self, records: Sequence[Record | None]) -> Columns:
        numbers = {name: n for n, name in enumerate(tag_names(self.task_type.labels))}

        def tags(record: Record) -> list[int]:
            spans = read_spans(record.label)
            return [numbers[tag] for tag in to_tags(cut_at(self.tokens(record), spans), spans)]

        def offsets(record: Record) -> Row:
            spans = read_spans(record.label)
            return {key: [getattr(span, key) for span in spans] for key in LabelledSpan._fields}

        return {
            "ner_tags": [record and tags(record) for record in records],
            "spans": [record and offsets(record) for record in records],
        }

    def hub_features(self, labels: Sequence[str]) -> Row:
        span = {"start": feature("int64"), "end": feature("int64"), "label": feature("string")}
        return {
            "tokens": list_of(feature("string")),
            "ner_tags": list_of({"names": tag_names(labels), "_type": "ClassLabel"}),
            "spans": {key: list_of(member) for key, member in span.items()},
        }
