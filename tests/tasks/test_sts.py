import json
from pathlib import Path

import numpy as np
import pytest
from llm_tasks import predictions
from releases import everything_in
from samples import configure, load, sitting, task, write_rows
from scipy import stats
from span_tasks import records
from stand_in_api import said, serving

from benchbuild.curate.annotation.drafts import Filled
from benchbuild.scoring.correlations import resampled
from benchbuild.stats.bootstrap import resample_counts
from benchbuild.workflows.human import trials

WORDS = "river stone cloud bread horse night apple chair grass light mouse paper".split()  # noqa: SIM905


def rows(count, first=0):
    """The score is the number of words that the two sentences share."""
    for n in range(first, first + count):
        own = [f"{word}{n}" for word in WORDS]
        second = own[: n % 6] + own[6 + n % 6 : 11]
        yield {
            "sentence1": " ".join(own[:5]),
            "sentence2": f"{' '.join(second)} too",
            "score": n % 6,
        }


@pytest.fixture(autouse=True)
def sts(cli):
    cli("new-task", "sts", "--lang", "eng")


def judged(cli, *scores):
    """Each item gets one of these lists of scores, from different people."""
    people = ["ana", "ben", "cleo"][: len(scores[0])]
    table = [
        {"sentence1": row["sentence1"], "sentence2": row["sentence2"]}
        | dict(zip(people, own, strict=True))
        for row, own in zip(rows(len(scores)), scores, strict=True)
    ]
    cli("import", "sts", write_rows("rows.jsonl", table), "--annotators", ",".join(people))
    return [
        item["label"] if item["state"] == "gold" else item["state"] for item in cli.items("sts")
    ]


def test_gold_is_the_mean_and_a_wide_gap_is_a_dispute(cli):
    assert judged(cli, (3, 4), (0, 0), (1, 3), (1, 4)) == [3.5, 0, 2, "disputed"]
    sitting("cleo", "review", "sts").label("2")
    assert cli.items("sts")[3]["label"] == 2
    configure("sts", "[gold]", "[gold]\nwidest_gap = 1")
    assert [item["state"] for item in cli.items("sts")[:3]] == ["gold", "gold", "disputed"]


def test_a_majority_leaves_out_a_judge_who_is_far_off(cli):
    configure("sts", 'rule = "unanimous"', 'rule = "majority"')
    assert judged(cli, (4, 5, 0), (1, 3, 5), (1, 2, 3)) == [4.5, "disputed", 2]


def test_agreement_is_interval_alpha(cli):
    units = [(0, 1), (2, 2), (5, 3), (4, 5), (1, 4)]
    judged(cli, *units)
    values = np.array(units, float)
    expected = ((values.ravel()[:, None] - values.ravel()) ** 2).sum() / (10 * 9)
    alpha = 1 - ((values[:, 0] - values[:, 1]) ** 2).mean() / expected
    agreement = cli.json("status", "sts")["agreement"]
    assert agreement["alpha"] == pytest.approx(alpha)
    assert agreement["interval"][0] < alpha < agreement["interval"][1]


def test_scores_are_read_as_people_write_them_and_exported_as_numbers(cli):
    scores = {"3,25": 3.25, "5.0": 5, "0": 0, " 0.333333333 ": 0.333333333}
    lines = "".join(f"One {n};Two {n};{score}\n" for n, score in enumerate(scores))
    Path("test.csv").write_text(f"Sentence1;Sentence2;Score\n{lines}", "utf-8")
    cli("import", "sts", "test.csv")
    cli("export", "out")
    assert sorted(load("out", "sts")["test"]["label"]) == sorted(scores.values())
    cli("export", "secret", "--withhold-test-labels")
    assert set(load("secret", "sts")["test"]["label"]) == {-1.0}


@pytest.mark.parametrize("score", [7, "high", "inf", -0.5])
def test_a_score_off_the_scale_is_refused(cli, score):
    file = write_rows("test.jsonl", [*rows(5), next(rows(1, 5)) | {"score": score}])
    assert "is not a number from 0 to 5" in cli("import", "sts", file, fails=True).output


def test_a_team_chooses_its_scale(cli):
    cli("new-task", "sts", "--lang", "eng", "--name", "likert", "--labels", "1,2,3,4,5,6,7")
    cli("import", "likert", write_rows("test.jsonl", [next(rows(1)) | {"score": 6.5}]))
    assert cli.items("likert")[0]["label"] == 6.5
    failed = cli("new-task", "sts", "--lang", "eng", "--name", "x", "--labels", "3,1", fails=True)
    assert "points of a scale" in failed.output


def test_correlations_are_scipys_and_systems_are_compared(cli):
    cli("import", "sts", write_rows("train.jsonl", rows(60, 100)))
    cli("import", "sts", write_rows("test.jsonl", rows(30)))
    assert cli.json("baseline", "majority", "sts")["metrics"]["spearman"] == 0
    assert cli.json("baseline", "linear", "sts")["metrics"]["spearman"] > 0.8

    test = [item for item in cli.items("sts") if item["split"] == "test"]
    gold, said = [item["label"] for item in test], [n % 6 / 10 + n % 4 / 5 for n in range(30)]
    file = [{"id": item["id"], "prediction": own} for item, own in zip(test, said, strict=True)]
    metrics = cli.json("score", "sts", write_rows("said.jsonl", file), "--model", "mine")["metrics"]
    assert metrics["spearman"] == pytest.approx(stats.spearmanr(gold, said).statistic)
    assert metrics["pearson"] == pytest.approx(stats.pearsonr(gold, said).statistic)
    report = cli.json("report")
    assert next((row["system"], row["rank"]) for row in report["scores"]) == ("Linear", 1)
    assert "sts Spearman" in cli("report", "--format", "markdown", "--details").stdout
    cli("report", "-o", "report")


def test_people_are_a_baseline(cli):
    between = [row | {"score": row["score"] * 0.9} for row in rows(24)]
    for split, part in (("test", between[:12]), ("validation", between[12:])):
        cli("import", "sts", write_rows(f"{split}.jsonl", part))
    cli("baseline", "human", "sts", "--people", "ana")
    [trial] = trials([task("sts")], "ana")
    while trial.current:
        trial.label(str(round(float(trial.current.label) / 0.9)))
    assert cli.json("baseline", "human", "sts")["metrics"]["spearman"] == pytest.approx(1)
    assert sum(cli.json("status", "sts")["splits"]["test"].values()) == 12


def test_the_human_baseline_has_the_scores_of_test_in_proportion(cli):
    skewed = [row | {"score": row["score"] if n < 12 else 0} for n, row in enumerate(rows(60))]
    cli("import", "sts", write_rows("test.jsonl", skewed))
    cli("baseline", "human", "sts", "--people", "ana", "--items", "30")
    drawn = sorted(record.label for record in records("sts") if record.given_to("baseline"))
    assert drawn == [*"0" * 25, *"12345"]


def test_close_scores_are_no_dispute_on_the_card(cli):
    table = [row | {"ana": 2, "ben": 3 if n else 5} for n, row in enumerate(rows(4))]
    options = ("--annotators", "ana,ben", "--map", "label=score", "--licence", "CC0-1.0")
    cli("import", "sts", write_rows("test.jsonl", table), *options)
    cli("export", "out")
    assert "final label settled 1 dispute" in everything_in("out")


def test_a_writer_scores_their_pair(cli):
    sitting("ana", name="sts").write_new(Filled({"sentence1": "A.", "sentence2": "B."}, "4"))
    sitting("ben", name="sts").label("5")
    assert [item["label"] for item in cli.items("sts")] == [4.5]


def test_a_resample_is_scored_as_if_its_items_were_repeated():
    gold, said = np.array([0, 1, 1, 3, 5, 2, 4.0]), np.array([1, 1, 2, 0.5, 4, 4, 3])
    counts = next(resample_counts(np.ones(7, int)))[0]
    expected = stats.spearmanr(gold.repeat(counts), said.repeat(counts)).statistic
    assert resampled("spearman", gold, [said], range(7))[1] == pytest.approx(expected)


def test_an_llm_gives_its_expected_score(cli, tmp_path):
    from tiny_llms import save_tiny

    cli("import", "sts", write_rows("test.jsonl", rows(6)))
    examples = [row | {"score": 3.8} for row in rows(2, 10)]
    cli("import", "sts", write_rows("validation.jsonl", examples))
    options = ["--shots", 2, "--examples", "balanced"]
    assert "too\\nAnswer: 4\\n" in cli("prompts", "sts", *options).stdout
    run = cli.json("baseline", "llm", "sts", "--model", save_tiny(tmp_path / "model"), *options)
    said = {float(each["prediction"]) for each in predictions(run)}
    assert len(said) == 6
    assert all(0 < score < 5 for score in said)


def test_an_encoder_learns_by_regression(cli, tmp_path):
    from tiny_encoders import save_tiny

    for split, first in (("train", 0), ("validation", 48), ("test", 96)):
        cued = [
            row | {"sentence1": f"{n}", "sentence2": f"{'a ' * row['score']}{'b ' * 3}{n}"}
            for n, row in enumerate(rows(48 if split == "train" else 12, first), first)
        ]
        cli("import", "sts", write_rows(f"{split}.jsonl", cued))
    options = ["--model", save_tiny(tmp_path / "encoder", dropout=0.0), "--seeds", 1]
    run = cli.json("baseline", "finetune", "sts", *options, "--epochs", 10, "--rate", 0.003)
    assert run["metrics"]["spearman"] > 0.7
    assert run["details"]["loss"][-1] < run["details"]["loss"][0] / 2


def test_the_builder_proposes_pairs_from_unrelated_to_close(cli):
    subjects = ["The farmer", "My sister", "A young doctor", "Our teacher", "That sailor"]
    deeds = ["bought a boat", "painted the fence", "lost his keys", "sang all night"]
    ends = ["last week", "before the storm", "without any help"]
    lines = [f"{a} {b} {c}." for a in subjects for b in deeds for c in ends]
    Path("text.txt").write_text("\n".join(lines), "utf-8")
    for _ in range(2):
        cli("build", "sts", "text.txt", "--set", "pairs=20", "--set", "rewrites=2")
    items = cli.items("sts")
    pairs = [(i["sentence1"], i["sentence2"]) for i in items if i["state"] == "pending"]
    assert (len(pairs), len(items)) == (20, 22)
    assert len({item["sentence1"] for item in items} | {second for _, second in pairs}) == 42
    shared = sorted(len({*first.split()} & {*second.split()}) for first, second in pairs)
    assert shared[0] == 0
    assert shared[-1] >= 6


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("4", "4"),
        ("4.0", "4"),
        ("Answer: 3,5", "3.5"),
        ("**4/5**", "4"),
        ("4.5\n\nBoth tell of 2 people.", "4.5"),
        ("2\n\nOne says 3.5 metres.", "2"),
        ("7.5", None),
        ("4/10", None),
        ("3 or 3.5", None),
    ],
)
def test_a_written_score_may_lie_between_two_points(cli, reply, score):
    cli("import", "sts", write_rows("test.jsonl", rows(3)))
    with serving(lambda _: said(reply)) as server:
        run = cli.json("baseline", "llm", "sts", *server.options)
    assert run["metrics"]["unreadable"] == (score is None)
    [file] = Path("datasets/eng/sts/runs").glob("*.predictions.jsonl")
    assert {json.loads(line)["prediction"] for line in file.read_text().splitlines()} == {score}
