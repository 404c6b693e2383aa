"""Language modelling: the answer is the probability that a model gives the `target` field."""

from collections.abc import Sequence
from math import exp, log

from benchbuild.kinds.base import (
    ExportsToHarness,
    HarnessItem,
    Row,
    Scorer,
    harness_metric,
)
from benchbuild.scoring.corpus_metrics import Metric

# An item's statistics are its log-likelihood and its length in UTF-8 bytes.
LIKELIHOOD_METRICS = {
    "bits_per_byte": Metric("Bits per byte", 3, -1, lambda total: -total[0] / total[1] / log(2)),
    "byte_perplexity": Metric("Byte perplexity", 3, -1, lambda total: exp(-total[0] / total[1])),
}


class LikelihoodScorer(Scorer):
    metrics = LIKELIHOOD_METRICS


class KindHandler(ExportsToHarness):
    scorer = LikelihoodScorer
    llm_runner = "benchbuild.baselines.generation.perplexity"

    def harness_task(self, items: Sequence[HarnessItem]) -> tuple[list[Row], Row]:
        return [{"text": item.prompt} for item in items], {
            "output_type": "loglikelihood_rolling",
            "doc_to_text": "",
            "doc_to_target": "text",
            "metric_list": [
                harness_metric("bits_per_byte", "bits_per_byte", higher_is_better=False),
                harness_metric("byte_perplexity", "weighted_perplexity", higher_is_better=False),
            ],
        }
