"""BLEU and chrF++ from summed statistics, and tasks that are scored by them."""

import csv
import io
import random
from pathlib import Path

import pytest
import sacrebleu
from samples import load, task, write_rows

from benchbuild.kinds.likelihood import LIKELIHOOD_METRICS
from benchbuild.scoring.corpus_metrics import bootstrap_scores, score_sums
from benchbuild.scoring.significance import paired_bootstrap
from benchbuild.scoring.translation_metrics import TRANSLATION_METRICS, text_statistics

CHRF, BITS = TRANSLATION_METRICS["chrf"], LIKELIHOOD_METRICS["bits_per_byte"]
WORDS = [f"w{letter}{other}" for letter in "abcdefg" for other in "aeiou"]


def sentences(count=60):
    rng = random.Random(0)
    return [" ".join(rng.choices(WORDS, k=rng.randint(6, 14))) + "." for _ in range(count)]


def spoilt(texts, share, seed=1):
    rng = random.Random(seed)
    return [" ".join(w if rng.random() > share else "zzz" for w in t.split()) for t in texts]


def scores_of(outputs, references):
    rows, signatures = text_statistics(outputs, references)
    return score_sums(TRANSLATION_METRICS, rows, range(len(rows)), [0] * len(rows)), signatures


def test_scores_and_intervals_are_sacrebleus():
    references = sentences(200)
    outputs = ["", *spoilt(references[1:], 0.3)]
    scores, signatures = scores_of(outputs, references)
    for name, metric in {"bleu": sacrebleu.BLEU(), "chrf": sacrebleu.CHRF(word_order=2)}.items():
        assert scores.metrics[name] == pytest.approx(
            metric.corpus_score(outputs, [references]).score
        )
        assert signatures[name] == str(metric.get_signature())
        low, high = scores.intervals[name]
        theirs = metric.corpus_score(outputs, [references], n_bootstrap=1000)._ci
        assert (high - low) / 2 == pytest.approx(theirs, rel=0.15)


@pytest.mark.parametrize(
    ("text", "tokenizer"),
    [
        ("我今天去学校看书了", "zh"),
        ("わたしは今日学校へ行きました", "char"),
        ("วันนี้ฉันไปโรงเรียน", "char"),
    ],
)
def test_a_script_without_spaces_gets_a_bleu(text, tokenizer):
    scores, signatures = scores_of([text[:-1]], [text])
    assert f"tok:{tokenizer}|" in signatures["bleu"]
    assert 50 < scores.metrics["bleu"] < 100


def test_the_paired_test_tells_a_lead_from_chance():
    references = sentences()
    good, twin, bad = (
        bootstrap_scores(
            CHRF, text_statistics(spoilt(references, share, seed), references)[:1], range(60)
        )
        for share, seed in ((0.2, 1), (0.2, 2), (0.5, 3))
    )
    lead, p = paired_bootstrap(good, bad, 60)
    assert lead > 10 and p < 0.001
    assert paired_bootstrap(good, twin, 60)[1] > 0.05
    assert paired_bootstrap(good, good, 60) == (0, 1)


def test_fewer_bits_are_a_lead():
    ours, theirs = ([[-loss * size, size] for size in range(5, 25)] for loss in (1.0, 2.0))
    both = (bootstrap_scores(BITS, [rows], range(20)) for rows in (ours, theirs))
    assert paired_bootstrap(*both, 20)[0] == pytest.approx(1.4427, 1e-4)


def test_a_small_steady_lead_shows_only_because_the_resamples_are_paired():
    rng = random.Random(0)
    ours = [[-rng.uniform(10, 90), 10] for _ in range(40)]
    theirs = [[loss - rng.uniform(0, 1), size] for loss, size in ours]
    both = (bootstrap_scores(BITS, [rows], range(40)) for rows in (ours, theirs))
    assert paired_bootstrap(*both, 40)[1] < 0.001
    two = (bootstrap_scores(BITS, [rows[:2]], range(2)) for rows in (ours, theirs))
    assert paired_bootstrap(*two, 2)[1] >= 0.5


def test_translations_made_elsewhere_are_ranked_and_references_can_be_withheld(cli):
    cli("new-task", "translation", "--lang", "qaa")
    kind = task("translation").type
    source = next(text.name for text in kind.texts if text.name != kind.target)
    rows = [{source: f"Line {n}.", kind.target: text} for n, text in enumerate(sentences())]
    cli("import", "translation", write_rows("test.jsonl", rows))
    items = cli.items("translation")
    references = [item[kind.target] for item in items]
    for name, share in (("bad", 0.6), ("good", 0.1)):
        pairs = zip(items, spoilt(references, share), strict=True)
        answers = [{"id": item["id"], "prediction": text} for item, text in pairs]
        cli("score", "translation", write_rows("answers.jsonl", answers), "--model", name)

    table = list(csv.DictReader(io.StringIO(cli("report", "--format", "csv").stdout)))
    assert [(row["system"], row["rank"]) for row in table] == [("good", "1"), ("bad", "2")]
    expected = sacrebleu.corpus_bleu(spoilt(references, 0.1), [references]).score
    assert float(table[0]["bleu"]) == pytest.approx(expected)
    cli("report", "-o", "report")
    assert all("nw:2" in Path("report", f).read_text("utf-8") for f in ("index.html", "report.tex"))

    cli("export", "out", "--withhold-test-labels")
    assert set(load("out", "translation")["test"][kind.target]) == {None}
    published = "".join(f.read_bytes().decode(errors="ignore") for f in Path("out").rglob("*.*"))
    assert not any(text in published for text in references)
