import random

import pytest
from samples import sentiment, sitting
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer

from benchbuild.baselines.linear_features import NGRAMS, Features
from benchbuild.scoring.classification_metrics import score
from benchbuild.tasks import find_type


@pytest.mark.parametrize("labels", [2, 7])
def test_metrics_equal_scikit_learns(labels):
    draw = random.Random(labels)
    gold = [draw.randrange(labels) for _ in range(200)]
    said = [label if draw.random() < 0.6 else draw.randrange(labels) for label in gold]
    assert score(gold, said, labels + 1).metrics == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(gold, said),
            "macro_f1": metrics.f1_score(gold, said, average="macro"),
            "mcc": metrics.matthews_corrcoef(gold, said),
        }
    )


def test_features_are_scikit_learns_tf_idf():
    known, new = ["Ab  ab c", "ΟΔΟΣ d\u0301e\tab", "", "c"], ["ab Zz", " ", "οδος"]
    plain = TfidfVectorizer(analyzer="char_wb", ngram_range=NGRAMS, sublinear_tf=True).fit(known)
    features = Features(find_type("sentiment"), [{"sentence": text} for text in known])
    ours = features([{"sentence": text} for text in known + new])
    assert ours.toarray() == pytest.approx(plain.transform(known + new).toarray(), abs=1e-6)


def test_the_interval_has_the_binomial_width():
    low, high = score([0, 1] * 102, [0, 1] * 76 + [0, 0] + [1, 0] * 25, 2).intervals["accuracy"]
    assert (low, high) == pytest.approx((0.69, 0.81), abs=0.01)


def test_a_perfect_score_on_few_items_is_still_in_doubt():
    wilson = binomtest(8, 8).proportion_ci(method="wilson")
    assert score([0, 1] * 4, [0, 1] * 4, 2).intervals["accuracy"] == pytest.approx(wilson, abs=1e-4)
    assert score([0, 1] * 4, [1, 0] * 4, 2).intervals["accuracy"][1] == pytest.approx(
        1 - wilson.low, abs=1e-4
    )


def test_a_run_goes_stale_when_its_data_changes(cli):
    sentiment(cli, 40, labelled=True)
    cli("split", "sentiment")
    run = cli.json("baseline", "linear", "sentiment")
    assert run["signature"] in cli("baseline", "linear", "sentiment").output
    assert [each["state"] for each in cli.json("status", "sentiment")["runs"]] == ["finished"]
    sitting("ana").reject("broken")
    [stale] = cli.json("status", "sentiment")["runs"]
    assert (stale["state"], stale["metrics"]) == ("stale", {})


@pytest.mark.parametrize(
    ("kind", "options", "folder", "published"),
    [
        ("sib", [], "sib200/bel_Cyrl", 0.78),
        ("sentiment", ["--labels", "negative,neutral,positive"], "labelled/nusax-acehnese", 0.81),
    ],
)
def test_linear_on_real_data(cli, real_data, kind, options, folder, published):
    cli("new-task", kind, "--lang", "qaa", *options)
    cli("import", kind, *(real_data / folder).iterdir())
    assert round(cli.json("baseline", "linear", kind)["metrics"]["accuracy"], 2) >= published
