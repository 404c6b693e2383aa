"""One command on several kinds of task makes one row of the report."""

from llm_tasks import add_rows
from samples import rows_for, sentiment, task
from span_tasks import split_ner
from stand_in_api import said, serving

from benchbuild.project.runs import Run
from benchbuild.reports.shared_rows import shared_rows
from benchbuild.reports.systems import System, by_system, names_of


def llm(model="a", **settings):
    return System("llm", model, tuple(sorted((k, str(v)) for k, v in settings.items())))


def test_a_model_that_took_labels_and_spans_has_one_row_and_a_mean(cli):
    sentiment(cli, 10, labelled=True, file="test.jsonl")
    split_ner(cli)
    with serving(lambda body: said("LOC: Dakar")) as server:
        cli("baseline", "llm", "sentiment", "ner", *server.options)
    report = cli.json("report")
    assert len({row["system"] for row in report["scores"]}) == len(report["means"]) == 1
    said_of = {row["task"]: row["description"] for row in report["scores"]}
    assert "the answer is read from" in said_of["sentiment"]
    assert "the answer is read from" not in said_of["ner"]


def test_a_model_has_the_same_name_in_translation(cli):
    sentiment(cli, 10, labelled=True, file="test.jsonl")
    cli("new-task", "translation", "--lang", "bel")
    add_rows(cli, "translation", "test", list(rows_for(task("translation").type, 4)))
    with serving(lambda body: said("positive")) as server:
        cli("baseline", "llm", "sentiment", "translation", *server.options)
    assert [row["system"] for row in cli.json("report")["scores"]] == ["m (0-shot)"] * 2
    scored = llm(template="eng", shots=0, scoring="log-probability")
    greedy, wide = (llm(template="eng", shots=0, beams=n, max_tokens=90) for n in (1, 4))
    assert shared_rows([[scored], [greedy]])[greedy] == scored
    assert shared_rows([[scored], [wide]])[wide] == wide
    assert names_of([scored, wide])[scored] == "a (0-shot)"  # it also names a translation's row
    assert "p compares" not in " ".join(cli("report").output.split())  # there is only one system


def test_a_local_models_spans_and_pairs_join_the_row_with_their_settings():
    asked = {"template": "eng", "chat": True}
    zero, five = (llm(**asked, shots=n, scoring="log-probability") for n in (0, 5))
    names, quotes = (llm(**asked, shots=0, max_tokens=n) for n in (40, 64))
    names_five, pairs = llm(**asked, shots=5, max_tokens=40), llm(scoring="log-probability")
    rows = shared_rows([[five, zero], [names, names_five], [quotes], [pairs]])
    assert [rows[each] for each in (names, quotes, pairs, names_five)] == [zero, zero, zero, five]
    assert set(shared_rows([[names], [quotes], [pairs]]).values()) == {names}


def test_other_settings_keep_their_own_rows():
    asked = {"template": "eng", "shots": 0}
    scored = llm(**asked, scoring="log-probability")
    for other in (
        llm(**asked, scoring="generated"),
        llm(**asked, thinking=True),
        llm(template="bel", shots=0),
        llm("b", **asked),
    ):
        assert shared_rows([[scored], [other]])[other] == other
    short, long = (llm(**asked, max_tokens=n) for n in (10, 20))
    assert len(set(shared_rows([[scored], [short, long]]).values())) == 2


def test_a_run_is_never_named_by_the_token_limit_of_another():
    asked = {"template": "eng", "shots": 0}
    brief, usual = (llm(**asked, scoring="generated", max_tokens=n) for n in (16, 1024))
    same, long = (llm(**asked, max_tokens=n) for n in (1024, 4096))
    rows = shared_rows([[brief, usual], [same, long]])
    assert (rows[same], rows[long]) == (usual, long)
    high = llm(**asked, scoring="generated", max_tokens=4096)
    rows = shared_rows([[high], [same, long]])
    assert (rows[same], rows[long]) == (same, high)
    assert shared_rows([[usual], [long]])[long] == usual  # the name shows no limit


def test_an_encoder_that_was_saved_is_named_by_its_training_items():
    plain, saved = (
        Run(task="eng/sib", baseline="finetune", data_hash="", model="enc", prompt_hash=kept)
        for kept in (None, "367c6972abcd")
    )
    names = names_of(by_system([plain, saved]))
    assert sorted(names.values()) == ["enc", "enc (train subset 367c6972)"]
