"""The baselines of `ner` and `extractive-qa`, and `score`."""

import json
from pathlib import Path
from statistics import fmean

import pytest
from samples import write_rows
from span_tasks import records, split_ner
from stand_in_api import said, serving
from tiny_encoders import save_tiny, tiny_tokenizer

from benchbuild.baselines.generation.spans import listed_entities, locate
from benchbuild.models.encoder_windows import windows_of
from benchbuild.text.tagging import token_spans


def questions(cli, filler=0):
    """The answer is always "zz", wherever it stands. One question in four has none."""
    cli("new-task", "extractive-qa", "--lang", "swh", "--name", "qa")
    for split, numbers in (("train", range(32)), ("dev", range(32, 40)), ("test", range(40, 48))):
        rows = []
        for n in numbers:
            words = [
                f"{n * 7919}",
                *"abcdefgh"[: n % 7],
                *["k"] * filler,
                "zz" if n % 4 else "y",
                "m",
            ]
            rows.append(
                {"context": " ".join(words), "question": f"q{n}?", "answers": ["zz"][: n % 4]}
            )
        cli("import", "qa", write_rows(f"{split}.jsonl", rows))


def finetune(cli, task, model, *options):
    [run] = cli.json("baseline", "finetune", task, "--model", model, "--seeds", 1, *options)["runs"]
    return run


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta", "deberta-v2", "modernbert"])
def test_the_fast_path_trains_as_transformers_does(cli, tmp_path, kind):
    split_ner(cli)
    questions(cli)
    model = save_tiny(tmp_path / "model", kind, dropout=0.0)
    for task in ("ner", "qa"):
        options = task, model, "--epochs", 2, "--rate", 1e-3, "--freeze", 1
        fast, plain = finetune(cli, *options), finetune(cli, *options, "--plain")
        assert (fast["details"]["path"], plain["details"]["path"]) == ("fast", "plain")
        assert fast["details"]["loss"] == pytest.approx(plain["details"]["loss"], abs=1e-3)
        assert fast["metrics"] == plain["metrics"]


def test_an_encoder_learns_spans_that_stand_past_its_first_window(cli, tmp_path):
    split_ner(cli)
    questions(cli, filler=12)
    model = save_tiny(tmp_path / "model", dropout=0.0)
    options = "--epochs", 12, "--rate", 5e-3, "--batch", 8, "--max-length", 16
    tagger = finetune(cli, "ner", model, *options, "--save", "tagger")
    assert tagger["metrics"]["recall"] >= 0.75
    assert "B-LOC" in json.loads(Path("tagger/config.json").read_bytes())["label2id"]
    reader = finetune(cli, "qa", model, *options)
    assert reader["metrics"] == {"f1": 1, "exact_match": 1}
    assert any("several windows" in note for note in reader["notes"])


@pytest.mark.parametrize("task", ["ner", "qa"])
def test_the_scores_of_one_run_and_of_several_are_printed(cli, tmp_path, task):
    split_ner(cli)
    questions(cli)
    options = "--model", save_tiny(tmp_path / "model"), "--epochs", 1
    for seeds in (1, 2):
        shown = cli("baseline", "finetune", task, *options, "--seeds", seeds).output
        assert "F1" in shown
        assert "majority" not in shown


def test_windows_cover_every_token_and_cut_a_long_question():
    text = " ".join("abcdefghij" * 5)
    windows = windows_of(tiny_tokenizer(), [text], ["q " * 40], 24)
    assert max(len(window.tokens) for window in windows) == 24
    assert {start for w in windows for start in w.offsets[:, 0]} == set(range(0, len(text), 2))


def test_an_llm_lists_entities_and_an_invented_one_is_wrong(cli):
    split_ner(cli)
    with serving(lambda _: said("Sure:\n- **PER**: Awa\n- LOC: Dakar.")) as server:
        run = cli.json("baseline", "llm", "ner", *server.options, "--shots", 1)
    assert "Entities: PER: Bintu | LOC: Dakar\n" in server.requests[0][2]["messages"][0]["content"]
    assert (run["metrics"]["precision"], run["metrics"]["recall"]) == (0.75, 0.75)
    assert run["metrics"]["unseen_f1"] == 0


@pytest.mark.parametrize(
    ("reply", "share"),
    [
        ('[{"text": "Awa", "label": "PER"}]', 1),
        ("Sorry, I do not know this language.", 1),
        ("Entities: None.", 0),
        ("There are no named entities.", 0),
        ("PER:\nLOC:", 0),
    ],
)
def test_an_unreadable_list_is_told_from_an_empty_one(cli, reply, share):
    split_ner(cli)
    with serving(lambda _: said(reply)) as server:
        run = cli.json("baseline", "llm", "ner", *server.options)
    assert any("unreadable" in note for note in run["notes"]) == bool(share)
    assert [row["unanswered_share"] for row in cli.json("report")["scores"]] == [share]


@pytest.mark.parametrize(
    ("reply", "marked", "invented"),
    [
        ("none", [], 0),
        ("LOC: Ghana | ORG: Bank of Ghana", ["Bank of Ghana", "Ghana"], 0),
        ('{"per": ["Ana", "Kofi"], "LOC": []}', ["Ana", "Kofi"], 0),
        (
            "**PER:**\n- Ana\n- Kofi\n\n**LOC:**\n* Ghana\n\nThat is all.",
            ["Ana", "Kofi", "Ghana", "Ghana"],
            0,
        ),
        ("PER: Anan | LOC: none", [], 1),
    ],
)
def test_a_list_of_entities_is_placed_on_whole_words(reply, marked, invented):
    text = "Ana, Ananse and Kofi left the Bank of Ghana in Ghana."
    spans, missing = locate(listed_entities(reply, ["PER", "ORG", "LOC"]), text, token_spans(text))
    assert ([text[start:end] for start, end, _ in sorted(spans)], missing) == (marked, invented)


def test_an_llm_quotes_an_answer_or_says_that_there_is_none(cli):
    questions(cli)

    def answer(body):
        passage = body["messages"][0]["content"].rpartition("Passage:")[2]
        return said("Answer: zz m" if "zz" in passage else "None.")

    with serving(answer) as server:
        run = cli.json("baseline", "llm", "qa", *server.options, "--shots", 2)
    assert run["metrics"] == pytest.approx({"f1": (6 * 2 / 3 + 2) / 8, "exact_match": 0.25})


@pytest.mark.parametrize(
    "reply", [said("<think>Hm", "length"), said(None, "content_filter"), said("")]
)
def test_a_reply_without_an_answer_does_not_say_that_there_is_none(cli, reply):
    questions(cli)
    with serving(lambda _: reply) as server:
        run = cli.json("baseline", "llm", "qa", *server.options)
    assert run["metrics"] == {"f1": 0, "exact_match": 0, "unreadable": 1}


def test_lm_eval_and_score_give_the_same_scores_to_the_same_answers(cli):
    from lm_eval.tasks import TaskManager

    questions(cli)
    cli("export", "harness", "--format", "lm-eval")
    manager = TaskManager(include_path="harness", include_defaults=False)
    harness = manager.load(["swh_qa"])["tasks"]["swh_qa"]
    documents, said = (
        list(harness.test_docs()),
        ["ZZ!", "a zz", "zz北京", "", "y", "zz", "«zz»", ""],
    )
    scores = [
        harness.process_results(each, [text]) for each, text in zip(documents, said, strict=True)
    ]
    Path("p.json").write_text(
        json.dumps({d["id"]: t for d, t in zip(documents, said, strict=True)})
    )
    metrics = cli.json("score", "qa", "p.json", "--model", "m")["metrics"]
    assert metrics == pytest.approx({name: fmean(row[name] for row in scores) for name in metrics})
    assert metrics["f1"] > metrics["exact_match"]


def test_score_reads_tags_numbers_and_offsets_and_the_unseen_are_scored_apart(cli):
    split_ner(cli)
    tags = ["B-PER", "O", "O", "O", "B-LOC", "O", "O", "O"]
    forms = [tags, " ".join(tags), [1, 0, 0, 0, 5, 0, 0, 0]]
    test = sorted((r for r in records() if r.split == "test"), key=lambda r: r.fields["text"])
    rows = [
        {"id": r.id, "prediction": form}
        for r, form in zip(
            test, [*forms, [{"start": 0, "end": 5, "label": "PER"}], [], ""], strict=True
        )
    ]
    run = cli.json("score", "ner", write_rows("p.jsonl", rows), "--model", "m")
    assert run["metrics"] == {"f1": 14 / 19, "precision": 1, "recall": 7 / 12, "unseen_f1": 0.5}
    assert "F1 on unseen" in cli("report", "--format", "markdown").output
    [seen] = [f for f in cli.json("check", "ner") if f["code"] == "seen-entities"]
    assert seen["message"].startswith("75% of the entities in test")
    rows[0]["prediction"] = tags[1:]
    refusal = cli("score", "ner", write_rows("p.jsonl", rows), "--model", "m", fails=True)
    assert "8 tokens, but 7 tags" in refusal.output


@pytest.mark.parametrize(
    ("text", "names", "reply"),
    [
        ("Vive all'Aquila.", ["Aquila"], "LOC: Aquila"),
        ("Bizi da Bilbon.", ["Bilbo"], "LOC: Bilbo"),
        ("Da Roma a Pisa.", ["Roma", "Pisa"], "LOC: Roma; Pisa"),
        ('Al Teatro "La Fenice" ieri.', ['Teatro "La Fenice"'], 'LOC: Teatro "La Fenice"'),
        ("Al Teatro «La Fenice» ieri.", ["Teatro «La Fenice»"], "LOC: Teatro «La Fenice»"),
        ('Vado a "Roma".', ["Roma"], 'LOC: "Roma"'),
    ],
)
def test_an_llm_that_copies_each_name_exactly_is_right(cli, text, names, reply):
    cli("new-task", "ner", "--lang", "ita")
    spans = [[text.index(name), text.index(name) + len(name), "LOC"] for name in names]
    cli("import", "ner", write_rows("test.jsonl", [{"text": text, "spans": spans}]))
    with serving(lambda _: said(reply)) as server:
        assert cli.json("baseline", "llm", "ner", *server.options)["metrics"]["f1"] == 1
