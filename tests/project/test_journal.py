"""Nothing may lose a label."""

import errno
import os
import random
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from samples import sentiment, sitting, task

from benchbuild.core.errors import UserError
from benchbuild.curate.ledger import Ledger


def newest():
    return max(task().journal.iterdir())


def judgements(cli):
    return cli.json("status", "sentiment")["judgements"]


def test_a_torn_last_line_is_reported_and_the_rest_loads(cli):
    sentiment(cli)
    ana = sitting("ana")
    for _ in range(3):
        ana.label("positive")
    newest().write_bytes(newest().read_bytes()[:-20])
    status = cli.json("status", "sentiment")
    assert status["judgements"] == 2
    assert "line 4: was cut off" in status["damage"][0]


def test_files_that_git_or_a_synced_folder_touched(cli):
    sentiment(cli)
    ana = sitting("ana")
    ana.comment("one\u2028line")
    ana.label("positive")
    path = newest()
    shutil.copy(path, path.with_stem("conflicted copy"))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    ana.label("negative")
    assert (judgements(cli), Ledger(task()).damage) == (2, [])


def test_a_newer_format_is_refused(cli):
    sentiment(cli)
    (task().journal / "new.jsonl").write_text('{"event":"header","format":3}\n{"event":"new"}\n')
    assert "newer benchbuild" in cli("status", fails=True).output


def test_two_people_at_once(cli):
    sentiment(cli)
    ana, bob = sitting("ana"), sitting("bob")
    for _ in range(6):
        ana.label("positive")
        bob.label("positive")
    assert (judgements(cli), cli.json("status", "sentiment")["gold"]) == (12, 6)


def test_a_full_disk_stores_nothing_and_does_not_move_on(cli, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    sentiment(cli)
    ana = sitting("ana")
    ana.label("positive")
    shown = ana.current.id
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(OSError, match="No space"):
            ana.label("positive")
        Path("more.txt").write_text("One more")
        assert "No space" in cli("import", "sentiment", "more.txt", fails=True).output
    assert (ana.current.id, judgements(cli), len(cli.items("sentiment"))) == (shown, 1, 6)
    ana.label("negative")
    assert (judgements(cli), Ledger(task()).damage) == (2, [])


def test_edits_in_two_clones_conflict_until_settled(cli):
    sentiment(cli, 1, labelled=True, file="test.jsonl")
    ana, bob = sitting("ana"), sitting("bob")
    for person, text in ((ana, "Hers"), (bob, "His")):
        person.edit({"sentence": text})
        person.label("positive")
    assert cli.json("status", "sentiment")["states"] == {"conflict": 1}
    cli("export", "out", fails=True)

    eve = sitting("eve", "review")
    eve.settle_text({"sentence": "His"})
    eve.label("positive")
    assert [(i["sentence"], i["label"]) for i in cli.items("sentiment")] == [("His", "positive")]


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_events_never_matters(cli, seed):
    def state():
        records = Ledger(task()).records
        return {id: (r.fields, r.verdict, r.target_split, r.tags) for id, r in records.items()}

    draw = random.Random(seed)
    sentiment(cli, 8)
    people = [sitting(name, draw.choice(["label", "review"])) for name in ("ana", "ben", "eve")]
    for step in range(60):
        person = draw.choice(people)
        person.go_to(draw.choice(sorted(person.ledger.records)))
        with suppress(UserError):
            draw.choice(
                [
                    partial(person.label, draw.choice(["negative", "positive"])),
                    partial(person.label, "positive"),
                    partial(person.edit, {"sentence": f"Text {step % 7}"}),
                    partial(person.reject, "broken"),
                    person.undo,
                ]
            )()
    cli("split", "sentiment")
    before = state()
    lines = [line for path in task().journal.iterdir() for line in path.read_bytes().splitlines()]
    draw.shuffle(lines)
    shutil.rmtree(task().journal)
    task().journal.mkdir()
    (task().journal / "all.jsonl").write_bytes(b"\n".join(lines * 2) + b"\n")
    assert state() == before
