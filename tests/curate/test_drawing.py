from collections import Counter
from pathlib import Path

import pytest
from samples import configure, sitting, task

from benchbuild.core.items import Candidate, Item, digest
from benchbuild.curate.annotation.queues import BATCH
from benchbuild.tui.render import remarks
from benchbuild.workflows.building import build


@pytest.fixture
def offer(cli, monkeypatch):
    """Build a sentiment task from candidates that are numbered from the best."""
    cli("new-task", "sentiment", "--lang", "eng")
    configure("sentiment", "validation = 250, test = 250", "validation = 20, test = 20")
    configure("sentiment", "train = 1500", "train = 100")

    def offer(source, count, basis="suggestion", group_size=1, draft=False):
        def candidate(n):
            text, groups = f"{source} {n}", (f"form:{source}{n // group_size}",)
            item = Item(digest(text), {"sentence": text}, groups=groups, draft=draft)
            return Candidate(item, ("negative", "positive")[n % 2], basis)

        name = task().type.builder.replace(":", ".")
        monkeypatch.setattr(name, lambda request: map(candidate, range(count)))
        build(task())

    return offer


def reserved(cli):
    return {item["sentence"]: item["earmark"] for item in cli.items("sentiment") if item["earmark"]}


def seen(count):
    ana, numbers = sitting("ana"), []
    for _ in range(count):
        numbers.append(int(ana.current.fields["sentence"].split()[1]))
        ana.forward()
    return numbers


def test_the_best_are_reserved_and_seen_first_but_not_in_the_order_of_their_labels(cli, offer):
    offer("a", 400)
    assert reserved(cli).keys() == {f"a {n}" for n in range(80)}
    numbers = seen(3 * BATCH)
    assert sorted(numbers[:BATCH]) == [*range(BATCH)] != numbers[:BATCH]
    assert sorted(numbers) == [*range(3 * BATCH)]


def test_drafts_come_in_their_exact_order(offer):
    offer("a", 200, draft=True)
    assert seen(100) == [*range(100)]


@pytest.mark.parametrize("basis", ["suggestion", "builder"])
def test_a_later_source_gets_its_share_of_what_nobody_has_touched(cli, offer, basis):
    offer("a", 400, basis)
    first = reserved(cli)
    offer("b", 400, basis)
    assert Counter(text[0] for text in reserved(cli)) == {"a": 40, "b": 40}
    cli("undo", "sentiment", cli.json("history", "sentiment")[-1]["id"], "--yes")
    assert reserved(cli) == first

    ana = sitting("ana")
    ana.go_to(digest("a 38"))
    ana.label("negative")
    cli("pack", "sentiment", "--for", "ben", "--limit", "7", "-o", "ben.html")
    ledger = sitting("ana").ledger
    touched = {r.fields["sentence"] for r in ledger if len(r.events) > 3}
    assert len(touched) >= 7
    offer("c", 4000, basis)
    now = reserved(cli)
    assert all(now[text] == first[text] for text in touched)
    assert sum(text[0] == "c" for text in now) > 55


def test_groups_are_reserved_whole(cli, offer):
    offer("a", 400, group_size=8)
    cli("pack", "sentiment", "--for", "ben", "--limit", "2", "-o", "ben.html")
    offer("b", 4000, group_size=8)
    sizes = Counter((text[0], int(text[2:]) // 8, split) for text, split in reserved(cli).items())
    assert set(sizes.values()) == {8}


def test_a_guess_is_not_shown_before_the_answer(cli, offer):
    offer("a", 4)
    assert cli.json("status", "sentiment")["next"] == "benchbuild label eng/sentiment --as NAME"
    ana = sitting("ana", "review")
    assert not remarks(task().type, ana.current, "ana", blind=False)
    ana.label("positive")
    ana.back()
    assert ana.current.judged_by("ana")[0].role == "blind"
    assert "A guess" in str(remarks(task().type, ana.current, "ana", blind=False))
    assert "A guess" not in str(remarks(task().type, ana.current, "ben", blind=False))


def test_an_early_split_strands_no_gold_that_is_tied_to_reserved_items(cli, offer):
    def judge(items):
        for person in ("ana", "ben"):
            judging = sitting(person)
            for item in items:
                judging.go_to(item["id"])
                judging.label(item["proposed"])

    offer("a", 140, group_size=4)
    first = [i for i in cli.items("sentiment") if i["earmark"] and int(i["sentence"][2:]) % 4 < 2]
    judge(first)
    output = cli("split", "sentiment").output
    assert "wait for more gold" in output and "share a group" not in output
    judge([item for item in cli.items("sentiment") if not item["label"]])
    assert "Left out" not in cli("split", "sentiment").output


def test_items_that_are_disputed_at_import_get_their_share_of_test(cli, offer):
    labels = ("negative", "positive")
    rows = [f"text {n},{labels[n % 2]},{labels[(n + (n < 70)) % 2]}" for n in range(140)]
    Path("judged.csv").write_text("\n".join(["sentence,ana,ben", *rows]))
    cli("import", "sentiment", "judged.csv", "--annotators", "ana,ben")
    cleo = sitting("cleo", "review")
    for n in range(70):
        assert cleo.current.state == "disputed"
        cleo.label(labels[n % 2])
    cli("split", "sentiment")
    held_out = [item for item in cli.items("sentiment") if item["split"] != "train"]
    assert Counter(item["label"] for item in held_out) == {"negative": 20, "positive": 20}
    assert 12 <= sum(int(item["sentence"].split()[1]) < 70 for item in held_out) <= 28


@pytest.fixture
def many_disputes(cli):
    """The items on which Ana and Ben agree could fill validation and test by themselves."""
    cli("new-task", "sentiment", "--lang", "eng")
    configure("sentiment", "1500, validation = 250, test = 250", "40, validation = 20, test = 20")
    labels = ("negative", "positive")
    rows = [f"text {n},{labels[n % 2]},{labels[(n + (n < 100)) % 2]}" for n in range(300)]
    Path("judged.csv").write_text("\n".join(["sentence,ana,ben", *rows]))
    cli("import", "sentiment", "judged.csv", "--annotators", "ana,ben")


def test_review_begins_with_the_disputes_that_are_reserved(many_disputes):
    cleo, stages = sitting("cleo", "review"), []
    for _ in range(100):
        stages.append(cleo.current.reservation.stage if cleo.current.reservation else "train")
        cleo.label("positive")
    assert stages == sorted(stages) and len(set(stages)) == 3


def test_split_says_once_that_disputed_items_lost_their_places(cli, many_disputes):
    assert "makes those splits easier" in " ".join(cli("split", "sentiment").output.split())
    assert "easier" not in cli("split", "sentiment").output
