"""What a Hub repository's earlier revisions hold, and what they tell a clone."""

import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest
from releases import FORMAT_1, erase_one, files, open_format_1, rows_of, task_of, text_of
from samples import configure, sitting, task, write_rows
from stand_in_hub import Repo, stand_in_hub

from benchbuild.core.errors import UserError
from benchbuild.project.folders import Project
from benchbuild.release import upload
from benchbuild.workflows import releasing

PUBLISH, WITHHOLD = ("publish", "us/bench"), "--withhold-test-labels"
LOST = "--record-lost"


@pytest.fixture
def repo(cli, monkeypatch):
    with stand_in_hub() as hub:
        hub.connect(monkeypatch)
        yield hub.repos.setdefault("us/bench", Repo(True))


def readable_labels(repo):
    tables = (rows_of(content) for content in repo.readable() if content[:4] == b"PAR1")
    return {row["label"] for table in tables for row in table}


def test_a_second_language_an_erasure_and_withholding(cli, repo):
    task_of(cli)
    cli(*PUBLISH)
    repo.tags["paper"] = repo.refs["refs/convert/parquet"] = repo.sha
    task_of(cli, "sco/sentiment")
    gone = erase_one(cli, "eng/sentiment")
    said = cli(*PUBLISH, WITHHOLD, "--public", fails=True).stderr
    assert "hold erased text and withheld test answers" in said
    assert (repo.private, repo.commits) == (True, 1)

    cli(*PUBLISH, WITHHOLD, "--public", "--squash-history")
    assert (repo.private, repo.tags) == (False, {"v2.0.0": repo.sha})
    assert gone not in text_of(repo.readable())
    assert readable_labels(repo) == {-1}
    data = {path for path in repo.files if path.startswith("data/")}
    assert data == {"data/sentiment/test.parquet", "data/sco_sentiment/test.parquet"}
    assert "Nothing has changed" in cli(*PUBLISH, "--public").stdout


@pytest.mark.parametrize("secret", ["text", "text of a deleted task", "name", "labels"])
def test_a_clone_without_records_finds_secrets_deep_in_the_history(cli, repo, secret):
    task_of(cli)
    task_of(cli, "eng/other")
    cli("person", "ana", "--consent", "--credit", "Ana Lima")
    cli(*PUBLISH)
    if secret == "name":
        assert "--squash-history" in cli("redact", "--person", "ana", "--yes").stdout
    elif secret != "labels":
        erase_one(cli, "other")
    if "deleted" in secret:
        shutil.rmtree("datasets/eng/other")
    assert "--squash-history" in cli(*PUBLISH, *[WITHHOLD] * (secret == "labels")).stdout
    shutil.rmtree("releases")
    repo.tags.clear()
    assert "--squash-history" in cli(*PUBLISH, LOST, "--public", fails=True).stderr
    assert repo.private


def test_a_history_without_secrets_is_kept(cli, repo):
    task_of(cli)
    erase_one(cli, "sentiment")
    cli(*PUBLISH, WITHHOLD)
    task_of(cli, "eng/other", file="train.jsonl")
    cli(*PUBLISH, "--public")
    assert (repo.private, sorted(repo.tags)) == (False, ["v1.0.0", "v1.1.0"])


def test_text_that_was_erased_before_it_was_published_is_no_secret(cli, repo):
    task_of(cli)
    erase_one(cli, "sentiment")
    cli(*PUBLISH)
    cli(*PUBLISH, "--public")
    assert not repo.private


def test_a_public_repository_stops_too_until_the_user_chooses(cli, repo):
    task_of(cli)
    cli(*PUBLISH, "--public")
    gone = erase_one(cli, "sentiment")
    assert "--keep-history" in cli(*PUBLISH, "--public", fails=True).stderr
    assert "Anyone can read" in cli(*PUBLISH, "--public", "--keep-history").stdout
    assert gone not in text_of(repo.files.values())
    repo.private = True
    cli(*PUBLISH, "--public", "--keep-history", fails=True)


def test_the_user_is_asked(cli, repo):
    task_of(cli)
    cli(*PUBLISH)
    gone = erase_one(cli, "sentiment")
    with pytest.raises(UserError, match="Nothing was sent"):
        releasing.publish(Project.find(), "bench", public=True, confirm=lambda _: False)
    releasing.publish(Project.find(), "bench", public=True, confirm=lambda said: "Squash" in said)
    assert gone not in text_of(repo.readable())


@pytest.mark.parametrize("ref", ["refs/heads/draft", "refs/pr/1"])
def test_a_branch_that_a_squash_would_leave_stops_it(cli, repo, ref):
    task_of(cli)
    cli(*PUBLISH)
    repo.refs[ref] = repo.sha
    assert ref in cli(*PUBLISH, WITHHOLD, "--public", "--squash-history", fails=True).stderr
    assert (repo.private, repo.commits) == (True, 1)


def test_a_clone_without_records_goes_on_from_the_hubs_release(cli, repo):
    def publish_from_clone():
        shutil.rmtree("releases")
        return cli(*PUBLISH, LOST).stdout

    task_of(cli, "sco/sentiment")
    cli(*PUBLISH, WITHHOLD)
    assert "1.0.0. Nothing has changed" in publish_from_clone()
    Path("benchbuild.toml").write_text('title = "Ours"')
    assert "Version 1.0.1" in publish_from_clone()
    task_of(cli, "eng/sentiment")
    assert "Version 1.1.0. eng_sentiment: new.\n" in publish_from_clone()
    configure("sco/sentiment", '"negative", "positive"', '"positive", "negative"')
    assert "Version 2.0.0" in publish_from_clone()
    cli("import", "eng/sentiment", write_rows("test.jsonl", [{"text": "More", "label": 1}]))
    assert "Version 3.0.0" in publish_from_clone()
    assert readable_labels(repo) == {-1}
    assert b"**1.0.0** First release." in repo.files["README.md"]


def test_a_repository_of_format_1(cli, repo):
    open_format_1()
    repo.commit(files(FORMAT_1 / "exported"))
    repo.tags["v1.0.0"] = repo.sha
    gone = cli.items("cola")[0]["sentence"]
    assert gone in text_of(repo.files.values())
    erase_one(cli, "cola")
    for person in ("judge-b", "judge-h"):
        cli("person", person, "--consent")
    options = ["--task", "qa", "--public"]
    assert "erased text" in cli(*PUBLISH, *options, fails=True).stderr
    cli(*PUBLISH, *options, "--squash-history")
    assert gone not in text_of(repo.readable())
    assert repo.files.keys() == files(FORMAT_1 / "exported").keys()


def publish_format_1(cli, repo, change=lambda path, content: content):
    """That release withheld its test labels."""
    open_format_1()
    repo.commit({path: change(path, data) for path, data in files(FORMAT_1 / "exported").items()})
    for person in ("judge-b", "judge-h"):
        cli("person", person, "--consent")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("| Model-written and model-labelled |", "| Interview with Zofia.csv |"),
        ("| Model-written and model-labelled |", "| Model-written by /home/zofia/best |"),
        ("|baseline:majority", "|baseline:elsewhere|model:/home/zofia/best"),
    ],
)
def test_file_names_in_old_cards_stop_a_public_release(cli, repo, old, new):
    publish_format_1(cli, repo, lambda _, content: content.replace(old.encode(), new.encode()))
    assert "zofia" in text_of(repo.readable()).lower()
    cli(*PUBLISH)
    assert "names of your files" in cli(*PUBLISH, "--public", fails=True).stderr
    cli(*PUBLISH, "--public", "--squash-history")
    assert "zofia" not in text_of(repo.readable()).lower()


def test_a_format_1_history_without_secrets_goes_public(cli, repo):
    publish_format_1(cli, repo)
    options = ["--public", "--give-test-labels"]
    assert "labels by someone who declined" in cli(*PUBLISH, *options, fails=True).stderr
    for person in ("judge-d", "judge-e"):
        cli("person", person, "--consent")
    cli(*PUBLISH, *options)
    assert not repo.private


def test_the_own_ids_of_withheld_items_stop_a_public_release(cli, repo):
    publish_format_1(cli, repo)
    assert "test ids that give away" in cli(*PUBLISH, "--public", fails=True).stderr
    assert repo.private


@pytest.mark.parametrize("change", [["--no-consent"], ["--credit", ""]])
def test_a_withdrawn_credit_stops_a_public_release(cli, repo, change):
    task_of(cli)
    cli("person", "ana", "--consent", "--credit", "Ana")
    cli("person", "ben", "--consent", "--credit", "Ben Anand Jr.")
    cli(*PUBLISH)
    cli(*PUBLISH, "--public")
    cli("person", "ana", *change)
    assert "erased or withdrawn" in cli(*PUBLISH, "--public", fails=True).stderr


@pytest.mark.parametrize("place", ["train", "guidelines"])
def test_an_old_revision_that_quotes_a_withheld_item_stops_a_public_release(cli, repo, place):
    task_of(cli, "eng/other", file="train.jsonl")
    text = "A sentence that is later put in test."
    if place == "train":
        cli("import", "other", write_rows("train.jsonl", [{"text": f"So: {text}", "label": 1}]))
    else:
        Path("datasets/eng/other/guidelines.md").write_text(f"{text} That is positive.")
    cli(*PUBLISH)
    task_of(cli, count=12)
    cli("import", "sentiment", write_rows("test.jsonl", [{"text": text, "label": 1}]))
    assert "withheld test answers" in cli(*PUBLISH, WITHHOLD, "--public", fails=True).stderr
    cli(*PUBLISH, WITHHOLD, "--public", "--squash-history")
    cli(*PUBLISH, "--public")


@pytest.mark.parametrize("same_number", [False, True])
def test_a_clone_that_has_not_synced_cannot_publish(cli, repo, monkeypatch, same_number):
    Path("first").mkdir()
    monkeypatch.chdir("first")
    task_of(cli)
    cli(*PUBLISH)
    shutil.copytree(".", "../second")
    gone = erase_one(cli, "sentiment")
    cli(*PUBLISH)
    monkeypatch.chdir("../second")
    if same_number:
        cli("redact", "--item", cli.items("sentiment")[1]["id"], "--yes")
        assert "Version 2.0.0" in cli("export", "out", "--record").stdout
    assert "Sync the whole project" in cli(*PUBLISH, fails=True).stderr
    assert repo.commits == 2
    shutil.copytree("../first", ".", dirs_exist_ok=True)
    cli(*PUBLISH)
    assert gone not in text_of(repo.files.values())


def test_a_lost_record_needs_an_option_only_if_the_release_would_change(cli, repo):
    task_of(cli)
    cli(*PUBLISH)
    shutil.rmtree("releases")
    cli(*PUBLISH)
    shutil.rmtree("releases")
    task_of(cli, "eng/other")
    assert LOST in cli(*PUBLISH, fails=True).stderr
    assert "Version 1.1.0" in cli(*PUBLISH, LOST).stdout


def test_work_goes_on_after_a_cut_off_publish_and_an_edit_on_the_hub(cli, repo, monkeypatch):
    task_of(cli)
    with monkeypatch.context() as patch:
        patch.setattr(upload, "_tag", Mock(side_effect=OSError))
        cli(*PUBLISH, fails=True)
    assert (repo.commits, list(Path("releases").glob("1.*"))) == (1, [])
    repo.commit(repo.files | {"README.md": repo.files["README.md"] + b"\nA word of ours.\n"})
    task_of(cli, "eng/other")
    assert "Version 1.1.0" in cli(*PUBLISH).stdout


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("undo", "import was undone"),
        ("delete", "row or task"),
        ("edit", "edited out"),
        ("reject", "never asked"),
        ("redact", "name that was"),
    ],
)
def test_a_private_repository_may_hold_what_a_public_one_may_not(cli, repo, change, words):
    task_of(cli)
    rows = write_rows("train.jsonl", [{"text": "Dear diary", "label": 0}])
    cli("import", "sentiment", rows, "--licence", "MIT")
    step, items = cli.json("history", "sentiment")[-1]["id"], [cli.items("sentiment")[-1]["id"]]
    (task().folder / "guidelines.md").write_text("If unsure, ask Zorka Veras.")
    cli("person", "ben", "--consent")
    if change == "reject":
        sitting("ana", "review", items=items).edit({"sentence": "My own words"})
        for person in ("ana", "ben"):
            sitting(person, "review", items=items).label("negative")
    cli(*PUBLISH)
    if change == "undo":
        cli("undo", "sentiment", step, "--yes")
    elif change == "edit":
        sitting("ben", "review", items=items).edit({"sentence": "My diary"})
    elif change == "delete":
        sitting("ben", "review", items=items).label("negative")
        cli(
            "import",
            "sentiment",
            write_rows("train.jsonl", [{"text": "Other", "label": 1}]),
            "--same-file",
        )
    elif change == "reject":
        sitting("ben", "review", items=items).reject("broken text")
    else:
        cli("person", "Zorka Veras", "--consent")
        cli("redact", "--person", "Zorka Veras", "--yes")
    assert words in cli(*PUBLISH, "--public", fails=True).stderr
    cli(*PUBLISH, "--public", "--squash-history")
    assert not repo.private


@pytest.mark.parametrize("where", ["tag", "guidelines"])
def test_a_detail_that_was_taken_out_of_a_tag_or_the_guidelines_stops_it(cli, repo, where):
    task_of(cli)
    rows = write_rows("train.jsonl", [{"text": "Dear diary", "label": 0}])
    for words, options in (("Olga on +44 20 7946 0958", ()), ("us", ("--public",))):
        tag = words if where == "tag" else "us"
        cli("import", "sentiment", rows, "--licence", "MIT", "--tag", f"domain={tag}")
        if where == "guidelines":
            (task().folder / "guidelines.md").write_text(f"Ask {words}.")
        said = cli(*PUBLISH, *options, fails=bool(options)).output
    assert "--squash-history" in said


def test_a_credit_for_a_source_that_was_taken_back_stops_it(cli, repo):
    task_of(cli)
    rows = write_rows("train.jsonl", [{"text": "Dear diary", "label": 0}])
    cli("import", "sentiment", rows, "--licence", "MIT", "--credit", "Interview with Hanna")
    cli(*PUBLISH)
    cli("undo", "sentiment", cli.json("history", "sentiment")[-1]["id"], "--yes")
    cli("import", "sentiment", rows, "--licence", "MIT", "--credit", "Interviews")
    assert "edited out" in cli(*PUBLISH, "--public", fails=True).stderr


@pytest.mark.parametrize("after", ["no gold", "another label", "same label", "votes", "unasked"])
def test_labels_without_consent_do_not_go_public_in_old_revisions(cli, repo, after):
    task_of(cli)
    cli("import", "sentiment", write_rows("train.jsonl", [{"text": "A day"}]), "--licence", "MIT")
    items = [cli.items("sentiment")[-1]["id"]]
    for person in ("ana", "ben"):
        sitting(person, items=items).label("negative")
    for person in ("ben", "eve"):
        cli("person", person, "--consent")
    cli(*PUBLISH, *(["--label-counts"] if after == "votes" else []))
    if after == "unasked":
        sitting("eve", "review", items=items).reject("broken text")
    else:
        cli("person", "ana", "--no-consent")
    if after in ("another label", "same label", "votes"):
        label = "positive" if after == "another label" else "negative"
        sitting("ben" if after == "votes" else "eve", "review", items=items).label(label)
    if after == "votes":
        configure("sentiment", "train = 2", "train = 1")
    if after != "same label":
        assert "labels by someone who" in cli(*PUBLISH, "--public", fails=True).stderr
        cli(*PUBLISH, "--squash-history")
    cli(*PUBLISH, "--public")
    assert not repo.private


def test_an_old_translation_of_a_withheld_item_stops_a_public_release(cli, repo):
    for code, opening, in_test in (("eng", "This is day", 12), ("fra", "Voici le jour", 13)):
        cli("new-task", "sentiment", "--lang", code)
        rows = [
            {"id": n, "text": f"{opening} {n}", "label": n % 2}
            | {"split": "test" if n < in_test else "train"}
            for n in range(20)
        ]
        cli("import", f"{code}/sentiment", write_rows(f"{code}.jsonl", rows), "--licence", "MIT")
        if code == "eng":
            cli(*PUBLISH, WITHHOLD)
    assert "withheld test answers" in cli(*PUBLISH, "--public", fails=True).stderr
    cli(*PUBLISH, "--public", "--squash-history")
    assert "This is day 12" not in text_of(repo.readable())
    cli(*PUBLISH, "--public")
