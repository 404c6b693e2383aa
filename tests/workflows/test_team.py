import shutil
import subprocess
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from samples import sentiment, sitting, task, write_rows
from sklearn.metrics import cohen_kappa_score

from benchbuild.curate.annotation.human_baseline import latin_order
from benchbuild.project.folders import Project
from benchbuild.server.links import Links
from benchbuild.workflows import human


def truth(record):
    return "positive" if "good" in record.fields["sentence"] else "negative"


def work(person, count=None, answer=truth):
    judge = sitting(person)
    for _ in range(len(judge.waiting) if count is None else count):
        judge.label(answer(judge.current))


def test_sharing_with_an_overlap_and_handing_on(cli):
    sentiment(cli, 30)
    cli("share", "sentiment", "--among", "ana,ben,eve", "--overlap", "1.5")
    queues = {person: sitting(person).waiting for person in ("ana", "ben", "eve")}
    assert [len(queue) for queue in queues.values()] == [15, 15, 15]
    seen_by = Counter(item for queue in queues.values() for item in queue)
    assert Counter(seen_by.values()) == {1: 15, 2: 15}
    assert "15 items" in cli("pack", "sentiment", "--for", "ana", "-o", "ana.html").output

    work("ana", 5)
    cli("share", "sentiment", "--from", "ana", "--among", "ivo")
    assert len(sitting("ivo").waiting) == 10
    assert cli.json("status", "sentiment")["people"]["ana"]["owed"] == 0


def test_hidden_checks_measure_a_person_and_leave_gold_alone(cli):
    sentiment(cli, 10, labelled=True)
    cli("import", "sentiment", write_rows("new.jsonl", [{"text": f"good {n}"} for n in range(6)]))
    before = {item["id"]: item["label"] for item in cli.items("sentiment")}
    cli("share", "sentiment", "--among", "ana", "--checks", "10")
    work("ana", answer=lambda record: "positive")
    ana = cli.json("status", "sentiment")["people"]["ana"]
    assert (ana["judgements"], ana["checks"], ana["check_accuracy"]) == (6, 10, 0.5)
    assert {item["id"]: item["label"] for item in cli.items("sentiment")} == before


def test_agreement(cli):
    first, second = "0011010111", "0111000110"
    cli("new-task", "sentiment", "--lang", "eng")
    rows = [
        {"text": f"S{n}", "a": a, "b": b}
        for n, (a, b) in enumerate(zip(first, second, strict=True))
    ]
    cli("import", "sentiment", write_rows("rows.jsonl", rows), "--annotators", "a,b")
    status = cli.json("status", "sentiment")
    agreement = status["agreement"]
    assert agreement["pairs"][0]["kappa"] == pytest.approx(cohen_kappa_score([*first], [*second]))
    assert agreement["interval"][0] < agreement["alpha"] < agreement["interval"][1]
    assert agreement["confusions"] == [{"labels": ["negative", "positive"], "count": 3}]
    assert len(status["disputed"]) == 3
    assert "kappa 0.40 for a and b" in cli("status").output


def everything():
    files = (path for path in Path("datasets").rglob("*") if path.is_file())
    return " ".join(f"{path} {path.read_text('utf-8')}" for path in files).casefold()


def test_redacting_a_name_keeps_the_labels(cli):
    sentiment(cli, 4)
    cli("share", "sentiment", "--among", "Zosia,ben")
    cli("pack", "sentiment", "--for", "Zosia", "-o", "pack.html")
    cli("person", "zosia", "--credit", "Zosia K.")
    sitting("ben").comment("Ask ZOSIA")
    (task().folder / "guidelines.md").write_text("In doubt, ask Zosia.", "utf-8")
    cli("check", "--waive", "size", "--reason", "Zosia says so.")
    work("Zosia")
    work("ben")
    cli("redact", "--person", "Zosia", fails=True)  # nobody confirms
    assert "zosia" in everything()
    cli("redact", "--person", "Zosia", "--yes")
    assert "zosia" not in everything()
    assert cli.json("status", "sentiment")["gold"] == 4


@pytest.mark.parametrize("suffix", [" (conflicted copy)", ".sync-conflict-1"])
@pytest.mark.parametrize("option", ["--person", "--item"])
def test_a_conflicted_copy_that_holds_what_was_erased_is_pointed_out(cli, option, suffix):
    sentiment(cli, 4)
    work("Zosia")
    item = cli.items("sentiment")[0]
    name, secret = ("zosia", "zosia") if option == "--person" else (item["id"], item["sentence"])
    before = {path: path.read_bytes() for path in task().journal.glob("*.jsonl")}
    cli("redact", option, name, "--yes")
    items = cli.items("sentiment")
    for path, content in before.items():
        path.with_stem(path.stem + suffix).write_bytes(content)
    assert cli.items("sentiment") == items
    [note] = cli.json("status", "sentiment")["damage"]
    assert "The journal has 1 fault." in cli("check").output
    cli(*note.split("benchbuild ")[-1].split(), "--yes")
    assert secret.lower() not in everything()
    assert not cli.json("status", "sentiment")["damage"]


def test_redacting_a_text_wherever_it_is(cli):
    cli("new-task", "rte", "--lang", "eng")
    texts = ["Secret address", "Secret address", "Harmless"]
    rows = write_rows(
        "a.jsonl", [{"text": t, "hypothesis": f"H{n}", "label": 1} for n, t in enumerate(texts)]
    )
    cli("import", "rte", rows)
    secret = cli.items("rte")[0]["id"]
    ana = sitting("ana", name="rte")
    ana.go_to(secret)
    ana.edit({"text": "Secret street", "hypothesis": "H"})
    ana.comment("So secret")
    cli("redact", "--item", secret, "--yes")
    cli("import", "rte", rows)
    assert "secret" not in everything()
    assert [item["state"] for item in cli.items("rte")] == ["rejected", "rejected", "gold"]
    assert cli.json("plan", "rte")["rejection_rate"] == 0  # nobody judged them


def test_redacting_a_text_reaches_its_copy_in_another_orthography(cli):
    cli("new-task", "rte", "--lang", "eng")
    rows = [{"text": "Secret address", "hypothesis": "Here", "label": 1}]
    cli("import", "rte", write_rows("a.jsonl", rows), "--split", "test")
    Path("rules.csv").write_text("from,to\nss,ß\ne,é\n", "utf-8")
    cli("variant", "rte", "respelt", "--table", "rules.csv")
    cli("import", "rte", write_rows("b.jsonl", [{"text": "Secret address", "hypothesis": "Late"}]))
    late = next(item for item in cli.items("rte") if item["hypothesis"] == "Late")
    assert "sécrét" in everything()
    cli("redact", "--item", late["id"], "--yes")
    assert "sécrét" not in everything()


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_two_clones_merge_through_git(cli, tmp_path, monkeypatch):
    def git(*arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *who, *arguments], check=True, capture_output=True)

    def commit():
        git("add", ".")
        git("commit", "-m", "Work")

    (tmp_path / "ana").mkdir()
    monkeypatch.chdir(tmp_path / "ana")
    sentiment(cli, 8)
    git("init", "-b", "main")
    commit()
    git("clone", ".", "../ben")
    for person in ("ana", "ben"):
        monkeypatch.chdir(tmp_path / person)
        work(person)
        cli("person", person, "--consent")
        cli("pack", "sentiment", "--for", "eve", "-o", f"../{person}.html")
        commit()
    gold = []
    for person, other in (("ana", "ben"), ("ben", "ana")):
        monkeypatch.chdir(tmp_path / person)
        git("pull", "--no-rebase", "--no-edit", f"../{other}", "main")
        gold.append({item["id"]: item["label"] for item in cli.items("sentiment") if item["label"]})
    assert gold[0] == gold[1]
    assert len(gold[0]) == 8


@pytest.mark.parametrize("count", [4, 5])
def test_each_task_follows_each_other_equally(count):
    rows = [latin_order(range(count), row) for row in range(count * (1 + count % 2))]
    follows = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(follows), len(set(follows.values()))) == (count * (count - 1), 1)
    assert len(set(Counter(row[0] for row in rows).values())) == 1


def test_one_baseline_pack_has_no_item_in_two_orthographies(cli):
    sentiment(cli, 100, labelled=True)
    cli("split", "sentiment")
    Path("rules.csv").write_text("from,to\ny,j\n", "utf-8")
    cli("variant", "sentiment", "other", "--table", "rules.csv")
    packs = human.deal([task(), task("other")], ["ivo", "uma"], "packs")
    for first, second in (pack.sections for pack in packs.values()):
        assert {r.id for r in first.items}.isdisjoint(r.id for r in second.items)


def test_the_human_baseline(cli):
    people = ["ana", "ben", "eve", "ivo", "uma"]
    sentiment(cli, 1200, labelled=True)
    cli("split", "sentiment")
    tested = [item["id"] for item in cli.items("sentiment") if item["split"] == "test"]
    ana = sitting("ana", items=tested[:100])
    for _ in range(100):
        ana.label(truth(ana.current))
    gold = {item["id"]: item["label"] for item in cli.items("sentiment")}
    assert "--people" in cli("baseline", "human", "sentiment", fails=True).output
    assert "--people" in cli("baseline", "human", "sentiment", "--as", "ivo", fails=True).output

    cli("baseline", "human", "sentiment", "--people", ",".join(people))
    for person in people:
        [trial] = human.trials([task()], person)
        assert Counter(gold[item] for item in trial.waiting) == {"negative": 10, "positive": 10}
        assert person != "ana" or not trial.waiting & set(tested[:100])
        for _ in range(5):
            assert trial.current.split == "validation"
            trial.label(truth(trial.current))
        while trial.current:
            trial.label("positive" if person == "uma" else truth(trial.current))
    run = cli.json("baseline", "human", "sentiment")
    assert (run["items"], run["metrics"]["accuracy"]) == (100, 0.9)
    assert {item["id"]: item["label"] for item in cli.items("sentiment")} == gold
    assert run["data_hash"] == cli.json("baseline", "majority", "sentiment")["data_hash"]


def test_git_ignores_a_pack_under_any_name(cli):
    sentiment(cli)
    subprocess.run(["git", "init", "--quiet"], check=True)
    for name in ("ben.xlsx", "sent/ben.html"):
        cli("pack", "sentiment", "--for", "ben", "-o", name)
        subprocess.run(["git", "check-ignore", "--quiet", name], check=True)


def answer_baseline(person, answer=truth):
    [trial] = human.trials([task()], person)
    items = set(trial.waiting)
    while record := trial.current:
        trial.label(answer(record) if record.id in items else truth(record))
    return items


def test_a_newcomer_gets_the_baseline_items_of_someone_who_declined(cli):
    sentiment(cli, 200, labelled=True)
    cli("split", "sentiment")
    deal = ("baseline", "human", "sentiment", "--people")
    cli(*deal, "ivo,uma")
    answer_baseline("ivo")
    hers = answer_baseline("uma", lambda _: "positive")
    assert "dealt already" in cli(*deal, "eve", fails=True).output
    cli("person", "uma", "--no-consent")
    assert "declined" in cli(*deal, "ivo,uma", fails=True).output
    cli(*deal, "eve")
    assert answer_baseline("eve") == hers
    assert "dealt already" in cli(*deal, "ben", fails=True).output
    run = cli.json("baseline", "human", "sentiment")
    assert (run["items"], run["metrics"]["accuracy"]) == (24, 1)


def test_an_item_that_two_clones_dealt_counts_once(cli, monkeypatch, tmp_path):
    sentiment(cli, 200, labelled=True)
    cli("split", "sentiment")
    shutil.copytree(tmp_path, other := tmp_path.with_name(f"{tmp_path.name}-clone"))
    for folder, person in ((other, "uma"), (tmp_path, "ivo")):
        monkeypatch.chdir(folder)
        cli("baseline", "human", "sentiment", "--people", person)
        answer_baseline(person)
    shutil.copytree(other / "datasets", "datasets", dirs_exist_ok=True)
    run = cli.json("baseline", "human", "sentiment")
    assert (run["items"], run["metrics"]["accuracy"]) == (24, 1)
    assert "24 items were answered by several people" in run["notes"][0]


def test_a_refusal_under_an_unknown_name_is_recorded_and_names_the_known_people(cli):
    sentiment(cli)
    work("yann-fañch", 1)
    Links(Project.find().root).issue(["ben"], [], 0)
    for name in ("Yann", "Yann", "Soaz"):
        shown = " ".join(cli("person", name, "--no-consent").output.split())
        assert "people are: ben, yann-fañch." in shown
    assert "people are" not in cli("person", "ben", "--no-consent").output
    assert cli.json("status", "sentiment")["declined"] == ["ben", "soaz", "yann"]
