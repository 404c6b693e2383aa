"""What a Hub repository's earlier revisions hold, and what they tell a clone."""

import shutil
from pathlib import Path

import pytest
from huggingface_hub import constants
from releases import FORMAT_1, erase_one, files, open_format_1, rows_of, task_of, text_of
from samples import configure, write_rows
from stand_in_hub import Repo, stand_in_hub

from benchbuild.core.errors import UserError
from benchbuild.project.folders import Project
from benchbuild.workflows import releasing

PUBLISH, WITHHOLD = ("publish", "us/bench"), "--withhold-test-labels"


@pytest.fixture
def repo(cli, monkeypatch):
    with stand_in_hub() as hub:
        download = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", download)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setenv("HF_TOKEN", "good")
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
    assert "--squash-history" in cli(*PUBLISH, "--public", fails=True).stderr
    assert repo.private


def test_a_history_without_secrets_is_kept(cli, repo):
    task_of(cli)
    task_of(cli, "eng/other", file="train.jsonl")
    erase_one(cli, "sentiment")
    cli(*PUBLISH, WITHHOLD)
    shutil.rmtree("datasets/eng/other")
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
        return cli(*PUBLISH).stdout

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
    shutil.rmtree("releases")
    for person in ("judge-b", "judge-h"):
        cli("person", person, "--consent")
    options = ["--task", "qa", "--public"]
    assert "erased text" in cli(*PUBLISH, *options, fails=True).stderr
    cli(*PUBLISH, *options, "--squash-history")
    assert gone not in text_of(repo.readable())
    assert repo.files.keys() == files(FORMAT_1 / "exported").keys()


def test_the_user_hears_that_old_cards_name_source_files(cli, repo):
    open_format_1()
    old = files(FORMAT_1 / "exported")
    file = cli.items("cola")[0]["source"]["file"].encode()  # as for a source without a credit
    old["README.md"] = old["README.md"].replace(b"Model-written and model-labelled", file)
    repo.commit(old)
    assert "name your source files" in cli(*PUBLISH).stdout
