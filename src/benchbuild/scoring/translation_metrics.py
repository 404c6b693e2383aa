"""BLEU and chrF++, through sacreBLEU."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from benchbuild.scoring.corpus_metrics import Metric
from benchbuild.text.scripts import letters_by_script
from benchbuild.text.words import UNSPACED

BLEU_STATISTICS = 10  # an item's first ten statistics are for BLEU, and the rest for chrF++


@cache
def _bleu(tokenizer: str = "13a") -> Any:
    from sacrebleu.metrics import BLEU

    return BLEU(tokenize=tokenizer, force=True)


@cache
def _chrf() -> Any:
    from sacrebleu.metrics import CHRF

    return CHRF(word_order=2)


# sacreBLEU's own significance tests call the same two private methods.
def _score(metric: Any, total: list[float]) -> float:
    return float(metric._compute_score_from_stats(total).score)


TRANSLATION_METRICS = {
    "chrf": Metric("chrF++", 1, 1, lambda total: _score(_chrf(), total[BLEU_STATISTICS:])),
    "bleu": Metric("BLEU", 1, 1, lambda total: _score(_bleu(), total[:BLEU_STATISTICS])),
}


def text_statistics(
    outputs: Sequence[str], references: Sequence[str]
) -> tuple[list[list[float]], dict[str, str]]:
    """Each output's statistics for BLEU and chrF++, and sacreBLEU's signature of each metric."""
    metrics = {"bleu": _bleu(bleu_tokenizer("".join(references))), "chrf": _chrf()}
    parts = (each._extract_corpus_statistics(outputs, [references]) for each in metrics.values())
    rows = [[*bleu, *chrf] for bleu, chrf in zip(*parts, strict=True)]
    return rows, {name: str(metric.get_signature()) for name, metric in metrics.items()}


def bleu_tokenizer(text: str) -> str:
    """sacreBLEU's default splits at spaces, so a script without spaces needs another."""
    letters = letters_by_script(text)
    if 2 * len(UNSPACED.findall(text)) <= letters.total():
        return "13a"
    return "zh" if 2 * letters["Hani"] > letters.total() > 10 * letters["Hira"] else "char"
