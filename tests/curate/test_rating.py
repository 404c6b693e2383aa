"""Rating replies in the terminal, and what becomes of the ratings."""

import csv
import errno
import io
import os
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from chats import add_prompts, chat, figures, is_good, rate_all, rater, reply, standing
from samples import sentiment, sitting

from benchbuild.core.errors import UserError
from benchbuild.reports.rating_statistics import estimate
from benchbuild.stats.agreement import alpha
from benchbuild.tui.rating import RatingApp

RUNS = Path("datasets/eng/chat/runs")


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def test_means_win_rates_and_agreement_reach_every_format(cli):
    chat(cli, 8)
    assert "not yet rated" in cli("report").output
    assert cli.json("status", "chat")["next"] == "benchbuild rate eng/chat --as NAME"
    rate_all("ana", 5, 2)
    rate_all("ben", 4, 2)
    rate_all("ana", pairs=True)
    found = figures(cli)
    able, duel = found["able-7b", "helpfulness"], found["able-7b", "win_rate"]
    assert (able["value"], able["items"], able["ratings"]) == (4.5, 8, 16)
    assert able["low"] < 4.5 < able["high"] <= 5
    assert found["weak-1b", "naturalness"]["value"] == 2
    assert (duel["against"], duel["value"], duel["wins"]) == ("weak-1b", 1, 8)
    assert duel["p"] == pytest.approx(2 / 2**8)
    expected = alpha([[5, 4]] * 8 + [[2, 2]] * 8, ordinal=True)
    assert found[None, "helpfulness_alpha"]["value"] == expected

    cli("report", "-o", "report", "--details")
    for name in ("report.md", "report.tex", "index.html"):
        text = Path("report", name).read_text("utf-8")
        assert all(each in text for each in ("4.50", "100.0", f"{expected:.2f}", "by turns"))
    rows = csv.DictReader(io.StringIO(Path("report/report.csv").read_text("utf-8")))
    assert ("able-7b", "helpfulness", "4.5") in {
        (r["system"], r["measure"], r["value"]) for r in rows
    }
    cli("export", "out")
    assert "4.50" in Path("out/README.md").read_text("utf-8")

    status = cli.json("status", "chat")
    assert status["ratings"]["conversations"] == {"cases": 16, "rated": 16, "enough": 16}
    assert (status["judgements"], status["gold"]) == (0, 8)
    assert status["next"].endswith("--pairs")
    assert "8 of 8 pairs, 0 by enough people" in cli("status", "chat").output


@pytest.mark.parametrize("shares", [(0.2,) * 5, (0.9, 0.05, 0.02, 0.02, 0.01), (0.1, 0, 0, 0, 0.9)])
@pytest.mark.parametrize("prompts", [10, 80])
def test_intervals_cover_the_true_mean(shares, prompts):
    draws = np.random.default_rng(0).choice(range(1, 6), (400, prompts), p=shares).tolist()
    found = [estimate({str(n): [mark] for n, mark in enumerate(draw)}, 1, 5) for draw in draws]
    truth = np.dot(shares, range(1, 6))
    assert np.mean([each.low <= truth <= each.high for each in found]) > 0.92


def test_order_and_sides_are_random_and_each_persons_own(cli):
    chat(cli, 60)
    orders = []
    for person in ("ana", "ben"):
        sitting, seen = rater(person, pairs=True), []
        while step := sitting.current:
            seen.append((step.case.item, is_good(step.case.replies[0].turns)))
            sitting.choose(3)
        assert 15 < sum(first for _, first in seen) < 45
        orders.append(seen)
    assert [item for item, _ in orders[0]] != [item for item, _ in orders[1]]
    assert dict(orders[0]) != dict(orders[1])
    assert figures(cli)["able-7b", "win_rate"]["value"] == 0.5


def test_wherever_a_rater_stops_the_systems_have_the_same_prompts(cli):
    chat(cli, 30)
    ana = rater("ana")
    for _ in range(20):
        ana.choose(3)
    assert set(Counter(each.item for each in standing()).values()) == {4}


def test_half_a_case_is_kept_and_can_be_undone_or_changed(cli):
    chat(cli)
    first = rater("ana")
    case = first.current.case
    first.choose(4)
    ana = rater("Ana")
    assert (ana.current.case, ana.current.question.aspect) == (case, "naturalness")
    ana.choose(0)
    assert ana.done == 1
    ana.undo()
    assert (ana.done, [each.answer for each in standing()]) == (0, [4])
    ana.back()
    ana.choose(3)
    ana.skip()
    assert ana.current.case != case
    assert [each.answer for each in standing()] == [3]


def test_ratings_outlive_their_runs(cli):
    chat(cli)
    rate_all("ana")
    before = figures(cli)
    add_prompts(cli, [4])
    assert figures(cli) == before
    reply("maker/able-7b", "Good")
    assert len(rater("ana").waiting) == 1
    shutil.rmtree(RUNS)
    assert figures(cli) == before
    assert "16 ratings are of replies that are in no current run" in cli("report").output
    assert rate_all("ben").done == 8


def test_a_rating_is_of_the_very_text(cli):
    chat(cli, 1)
    rate_all("ana")
    reply("maker/weak-1b", "Poorer")
    reply("maker/twin-7b", "Good")
    ana = rater("ana")
    assert (len(ana.waiting), ana.current.case.replies[0].turns[0][1][:6]) == (1, "Poorer")
    assert figures(cli)["twin-7b", "helpfulness"]["value"] == 5
    assert len(rater("ana", pairs=True).waiting) == 1


def test_a_stale_reply_is_never_shown_under_an_edited_prompt(cli):
    chat(cli, 1)
    for person in ("ana", "ben"):
        editor = sitting(person, name="chat")
        editor.edit({"turn1": "Tell me of something else."})
        editor.label("usable")
    assert cli.json("status", "chat")["gold"] == 1
    with pytest.raises(UserError, match="no replies yet"):
        rater("ana")


def test_consent_and_redaction_cover_ratings(cli):
    chat(cli)
    rate_all("anastasia", 5)
    rate_all("ben", 3)
    cli("person", "ben", "--no-consent")
    assert figures(cli)["able-7b", "helpfulness"]["value"] == 5
    with pytest.raises(UserError, match="declined"):
        rater("ben")
    [doomed] = [item["id"] for item in cli.items("chat") if "thing 2" in item["turn1"]]
    cli("redact", "--person", "anastasia", "--yes")
    cli("redact", "--item", doomed, "--yes")
    stored = b"".join(path.read_bytes() for path in Path("datasets").rglob("*") if path.is_file())
    assert b"anastasia" not in stored
    assert b"thing 2" not in stored
    assert figures(cli)["able-7b", "helpfulness"]["ratings"] == 3


def test_what_cannot_be_rated_says_why(cli):
    sentiment(cli)
    chat(cli)
    assert "no replies to rate" in cli("rate", "sentiment", "--as", "a", fails=True).output
    assert "maker/able-7b" in cli("rate", "chat", "--as", "a", "--of", "abel", fails=True).output
    with pytest.raises(UserError, match="two systems"):
        rater("ana", pairs=True, models=["able-7b"])


async def test_the_screen_is_blind_scrolls_and_shows_text_as_text(cli, monkeypatch):
    chat(cli, 1)
    shutil.rmtree(RUNS)
    reply("maker/able-7b", "[/b] \x1b[2J I am Able\n" + "line\n" * 40 + "The end")
    async with RatingApp(rater("ana")).run_test(size=(80, 24)) as pilot:
        await pilot.pause()
        text = screen_text(pilot.app)
        assert "[/b] ␛[2J I am [name]" in text
        assert ("more" in text, "The end" in text, "maker" in text) == (True, False, False)
        await pilot.press("enter", *["pagedown"] * 5, "4")
        assert all(each in screen_text(pilot.app) for each in ("The end", "How natural"))

        def full(_):
            raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            await pilot.press("2")
        assert all(each in screen_text(pilot.app) for each in ("NOT SAVED", "How natural"))
        await pilot.press("7", "2", "backspace")
        await pilot.click("#choices", offset=(8, 2))
        assert "Nothing is left" in screen_text(pilot.app)
    assert Counter(each.answer for each in standing()) == {4: 1, 3: 1}


async def test_a_pair_stands_side_by_side(cli):
    chat(cli, 1)
    async with RatingApp(rater("ana", pairs=True)).run_test(size=(80, 24)) as pilot:
        await pilot.pause()
        assert "more" not in screen_text(pilot.app)
        [line] = [line for line in screen_text(pilot.app).split("\n") if "Good" in line]
        await pilot.press("1" if line.index("Good") < line.index("Poor") else "2")
    assert figures(cli)["able-7b", "win_rate"]["wins"] == 1
