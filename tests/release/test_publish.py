import json
import shutil
from pathlib import Path

import pytest
from samples import load, sentiment, sitting, write_rows
from stand_in_hub import Repo, stand_in_hub


@pytest.fixture
def hub(cli, monkeypatch):
    sentiment(cli, 4, labelled=True, file="test.jsonl")
    with stand_in_hub() as hub:
        hub.connect(monkeypatch)
        yield hub


def test_two_tasks_then_one_again_and_back_in_by_name(cli, hub, tmp_path):
    sentiment(cli, 6, labelled=True, name="other", file="dev.jsonl")
    assert hub.run(tmp_path, "publish", "us/bench").returncode == 0
    repo = hub.repos["us/bench"]
    assert (repo.private, repo.commits) == (True, 1)

    again = hub.run(tmp_path, "publish", "us/bench", "--task", "sentiment", "--public")
    assert (again.returncode, repo.private) == (0, False), again.stderr
    for path, content in repo.files.items():
        Path("copy", path).parent.mkdir(parents=True, exist_ok=True)
        Path("copy", path).write_bytes(content)
    assert len(load("copy", "sentiment")["test"]) == 4
    assert len(load("copy", "other")["validation"]) == 6

    cli("new-task", "sentiment", "--lang", "eng", "--name", "back", "--labels", "positive,negative")
    back = hub.run(tmp_path, "import", "back", "us/bench", "--config", "other")
    assert back.returncode == 0, back.stderr
    there, here = (
        {(item["sentence"], item["label"], item["split"]) for item in cli.items(name)}
        for name in ("other", "back")
    )
    assert there == here


def test_a_dry_run_sends_nothing(hub, tmp_path):
    result = hub.run(tmp_path, "publish", "us/bench", "--dry-run", token="")
    assert (result.returncode, hub.requests) == (0, [])


@pytest.mark.parametrize(
    ("token", "drop", "private", "message"),
    [
        ("", "", True, "no Hugging Face token"),
        ("bad", "", True, "403"),
        ("good", "/commit/", True, "connection to the Hub failed"),
        ("good", "", False, "add --public"),
    ],
)
def test_failures_are_short_and_publish_nothing(hub, tmp_path, token, drop, private, message):
    hub.drop, hub.repos["us/bench"] = drop, Repo(private)
    result = hub.run(tmp_path, "publish", "us/bench", token=token)
    assert (result.returncode, hub.repos["us/bench"].files) == (1, {})
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_versions_are_tagged_and_other_peoples_work_stays(cli, hub):
    theirs = {"README.md": b"---\ntags: [ours]\n---\nA word of theirs.\n", "paper.pdf": b"%PDF"}
    repo = hub.repos["us/bench"] = Repo(True, dict(theirs))
    cli("publish", "us/bench")
    first = repo.sha
    cli("import", "sentiment", write_rows("test.jsonl", [{"text": "New", "label": 1}]))
    cli("publish", "us/bench")
    assert repo.tags == {"v1.0.0": first, "v2.0.0": repo.sha}
    card = repo.files["README.md"].decode()
    assert all(said in card for said in ("- ours", "A word of theirs.", "test: 1 added"))
    assert repo.files["paper.pdf"] == theirs["paper.pdf"]


def test_a_hub_that_cannot_tag_still_gets_the_release(cli, hub):
    hub.bare = True
    result = cli("publish", "us/bench")
    assert hub.repos["us/bench"].commits == 1
    assert "not its tag v1.0.0" in result.stdout


@pytest.mark.parametrize(
    ("options", "bare", "gated", "commits"),
    [
        (["--public"], False, "auto", 1),
        (["--public", "--no-gate"], False, False, 1),
        (["--public"], True, False, 0),
        ([], False, "auto", 1),
        ([], True, False, 1),
    ],
)
def test_flores_is_gated_before_it_arrives(cli, hub, options, bare, gated, commits):
    rows = write_rows("dev.jsonl", [{"text": "A line", "label": 1}])
    cli("import", "sentiment", rows, "--credit", "FLORES+")
    hub.bare = bare
    said = cli("publish", "us/bench", *options, fails=not commits).stdout
    assert (hub.repos["us/bench"].gated, hub.repos["us/bench"].commits) == (gated, commits)
    assert ("before you make it public" in said) == (bare and not options)


def test_a_release_that_cannot_be_recorded_is_not_sent_and_a_lost_record_is_made_again(cli, hub):
    Path("releases").touch()
    assert (cli("publish", "us/bench", fails=True).exit_code, hub.requests) == (1, [])
    Path("releases").unlink()
    for _ in range(2):
        assert "was taken" not in cli("publish", "us/bench").stdout
        next(Path("releases").glob("1.0.0*")).unlink()  # as though it was killed after the upload
    repo = hub.repos["us/bench"]
    assert (repo.commits, repo.tags) == (1, {"v1.0.0": repo.sha})
    assert json.loads(repo.files["croissant.json"])["url"] == f"{hub.url}/datasets/us/bench"


def test_a_stale_file_that_was_deleted_by_hand_and_a_taken_tag(cli, hub):
    card = "---\nconfigs:\n- config_name: sentiment\n  data_files:\n  - split: train\n"
    card += "    path: data/sentiment/train.parquet\n---\n"
    repo = Repo(True, {"README.md": card.encode()}, tags={"v1.0.0": "0" * 40})
    hub.repos["us/bench"] = repo
    result = cli("publish", "us/bench")
    assert repo.commits == 1
    assert "v1.0.0 was taken" in result.stdout


def test_an_audit_error_stops_it_until_it_is_waived(cli, hub):
    copy = write_rows("train.jsonl", [{"text": "A bad day, number 0.", "label": 0}])
    cli("import", "sentiment", copy)
    assert "leak/exact" in cli("publish", "us/bench", fails=True).stderr
    assert "This stops publish" in cli("export", "out").stdout
    cli("check", "sentiment", "--waive", "leak/exact", "--reason", "Kept on purpose.")
    cli("publish", "us/bench")
    assert b"| Kept on purpose. |" in hub.repos["us/bench"].files["README.md"]


def test_nothing_goes_public_with_the_work_of_someone_who_was_never_asked(cli, hub):
    rows = [{"text": "Judged elsewhere.", "eve": 1, "ivo": 1}]
    cli("import", "sentiment", write_rows("train.jsonl", rows), "--annotators", "eve,ivo")
    ana = sitting("ana", "review")
    ana.edit({"sentence": "In her own words."})
    ana.label("positive")
    sitting("ben", items=[*ana.answers]).label("positive")
    cli("person", "ben", "--consent")
    cli("publish", "us/bench")
    assert "on record for ana, whose" in cli("publish", "us/bench", "--public", fails=True).stderr
    cli("person", "ana", "--no-consent")
    assert "declined the licence" in cli("publish", "us/bench", "--public", fails=True).stderr
    assert hub.repos["us/bench"].private
    cli("publish", "us/bench", "--public", "--squash-history")
    assert not hub.repos["us/bench"].private


@pytest.mark.parametrize(
    ("text", "action", "stops"),
    [
        ("Ask Zosia.", lambda ana: ana.reject("Private"), True),
        ("Ask Zosia.", lambda ana: ana.reject("broken text"), False),
        ("Write to zosia@example.org.", lambda ana: ana.edit({"sentence": "Write."}), True),
    ],
)
def test_private_text_in_the_history_stops_a_public_release(cli, hub, text, action, stops):
    cli("import", "sentiment", write_rows("train.jsonl", [{"text": text, "label": 1}]))
    cli("publish", "us/bench")
    action(sitting("ana", "review", items=[cli.items("sentiment")[-1]["id"]]))
    cli("person", "ana", "--consent")
    said = cli("publish", "us/bench", "--public", fails=stops).stderr
    assert (hub.repos["us/bench"].private, "as private" in said) == (stops, stops)


def test_a_deleted_task_in_the_history_stops_a_public_release(cli, hub):
    cli("new-task", "sentiment", "--lang", "eng", "--name", "other")
    rows = write_rows("train.jsonl", [{"text": "Ask Zosia.", "label": 1}])
    cli("import", "other", rows, "--licence", "MIT")
    cli("publish", "us/bench")
    shutil.rmtree("datasets/eng/other")
    assert "task was deleted" in cli("publish", "us/bench", "--public", fails=True).stderr
    assert hub.repos["us/bench"].private


def test_a_longer_copy_of_a_private_text_is_left_out_and_stops_it_too(cli, hub):
    text = "Zosia has been ill since the winter came."
    rows = [{"text": text}, {"text": f"RT: {text}", "label": 0}]
    cli("import", "sentiment", write_rows("train.jsonl", rows))
    cli("publish", "us/bench")
    sitting("ana", items=[cli.items("sentiment")[-2]["id"]]).reject("private")
    assert "as private" in cli("publish", "us/bench", "--public", fails=True).stderr
    cli("export", "out")
    assert "train" not in load("out", "sentiment")


def test_a_variant_needs_the_consent_of_those_who_judged_its_original(cli, hub):
    ana = sitting("ana", "review")
    ana.label(ana.current.label)
    Path("rules.csv").write_text("from,to\nday,dai\n")
    cli("variant", "sentiment", "alt", "--table", "rules.csv")
    said = cli("publish", "us/bench", "--task", "alt", "--public", fails=True).stderr
    assert "on record for ana" in said
