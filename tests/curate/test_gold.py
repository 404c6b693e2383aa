"""What judgements add up to."""

from pathlib import Path

import pytest
from samples import configure, sentiment, sitting, task, write_rows

from benchbuild.core.errors import UserError
from benchbuild.core.events import Add
from benchbuild.core.items import GAP, Item
from benchbuild.curate.annotation.drafts import Filled
from benchbuild.curate.ledger import Ledger
from benchbuild.stats.agreement import alpha


def outcome(cli, name="sentiment"):
    [item] = cli.items(name)
    return item["state"], item["label"]


def give(*labels, mode="label"):
    for person, label in zip(("ana", "bob", "eve"), labels, strict=False):
        sitting(person, mode).label(label)


@pytest.mark.parametrize(
    ("rule", "labels", "expected"),
    [
        ("unanimous", ["positive"], ("pending", None)),
        ("unanimous", ["positive", "positive"], ("gold", "positive")),
        ("unanimous", ["positive", "negative", "positive"], ("disputed", None)),
        ("majority", ["positive", "negative"], ("disputed", None)),
        ("majority", ["positive", "negative", "positive"], ("gold", "positive")),
    ],
)
def test_rules(cli, rule, labels, expected):
    sentiment(cli, 1)
    configure("sentiment", 'rule = "unanimous"', f'rule = "{rule}"')
    give(*labels)
    assert outcome(cli) == expected


def test_one_person_is_one_judge(cli):
    sentiment(cli, 1)
    sitting("Ana").label("negative")
    again = sitting("ana ", "review")
    assert again.current is None
    again.back()
    again.label("positive")
    assert outcome(cli) == ("pending", None)


def test_a_reviewer_settles_a_dispute_and_agreement_stays_blind(cli):
    sentiment(cli, 1)
    give("positive", "negative")
    before = cli.json("status", "sentiment")["agreement"]
    sitting("ana", "review").label("negative")
    assert outcome(cli) == ("gold", "negative")
    assert cli.json("status", "sentiment")["agreement"] == before == {**before, "alpha": 0}


def test_a_rejection_stands_until_a_reviewer_overrules_it(cli):
    sentiment(cli, 1)
    sitting("ana").reject("broken")
    assert outcome(cli) == ("rejected", None)
    bob = sitting("bob", "review")
    bob.go_to(cli.items("sentiment")[0]["id"])
    bob.label("positive")
    assert outcome(cli) == ("pending", None)
    sitting("eve").label("positive")
    assert outcome(cli) == ("gold", "positive")


def test_an_edit_makes_judgements_stale_unless_it_is_cosmetic(cli):
    cli("new-task", "sentiment", "--lang", "bel")
    cli("import", "sentiment", write_rows("a.jsonl", [{"text": "Сям'я  i дом", "label": 1}]))
    ana = sitting("ana")
    ana.edit({"sentence": "Сям’я  i дом"})
    ana.edit({"sentence": "Сям’я і дом"})
    assert outcome(cli) == ("gold", "positive")
    ana.edit({"sentence": "Сям’я без дома"})
    ana.label("negative")
    assert outcome(cli) == ("pending", None)
    sitting("bob").label("negative")
    assert outcome(cli) == ("gold", "negative")
    assert cli.json("status", "sentiment")["agreement"]["items"] == 0


def test_undo_and_resuming(cli):
    sentiment(cli, 3)
    ana = sitting("ana")
    first = ana.current.id
    ana.skip()
    second = ana.current.id
    ana.label("positive")
    ana.label("positive")
    ana.undo()
    third = ana.current.id
    assert len({first, second, third}) == 3
    assert cli.json("status", "sentiment")["judgements"] == 1

    later = sitting("ana")
    assert later.current.id == third
    later.label("negative")
    assert later.current.id == first


def test_a_builders_label_is_one_judge(cli):
    rows = [f"w{n},{h},Here is w{n} as {h} {e}." for n in range(9) for h in "12" for e in "abc"]
    Path("words.csv").write_text("\n".join(["word,homonym,example", *rows]))
    cli("new-task", "wic", "--lang", "eng")
    cli("build", "wic", "words.csv")
    assert {(bool(i["earmark"]), i["state"]) for i in cli.items("wic")} == {
        (True, "pending"),
        (False, "gold"),
    }
    ana = sitting("ana", "review", "wic")
    confirmed, proposed = ana.current.id, ana.current.proposed
    ana.label(proposed)
    changed = ana.current.id
    ana.label("same" if ana.current.proposed == "different" else "different")
    cli("accept", "wic", "--as", "ana")
    items = {item["id"]: item for item in cli.items("wic")}
    assert items[confirmed]["earmark"]
    assert (items[confirmed]["label"], items[changed]["state"]) == (proposed, "disputed")
    assert cli.json("status", "wic")["made"].keys() == {"builder", "reviewed", "unreviewed"}


def test_writing_gives_items_that_share_their_text(cli):
    cli("new-task", "rte", "--lang", "eng")
    ana = sitting("ana", name="rte")
    values = {"text": "Built in 1932.", "hypothesis.entailment": "It is old."}
    with pytest.raises(UserError, match="is empty"):
        ana.write_new(Filled(values))
    ana.write_new(Filled(values | {"hypothesis.not_entailment": "It is new."}))
    assert sitting("ana", name="rte").current is None

    bob = sitting("bob", name="rte")
    bob.edit(bob.current.fields | {"text": "Built in 1832."})
    assert {(item["text"], item["hypothesis"]) for item in cli.items("rte")} == {
        ("Built in 1832.", "It is old."),
        ("Built in 1832.", "It is new."),
    }
    bob.undo()
    assert {item["text"] for item in cli.items("rte")} == {"Built in 1932."}


def test_a_draft_cannot_be_saved_with_its_gap(cli):
    cli("new-task", "sib", "--lang", "eng")
    draft = Item("d", {"text": f"One. {GAP}"}, draft=True)
    Ledger(task("sib")).store([Add(item="d", content=draft)])
    with pytest.raises(UserError, match="Translate what is missing"):
        sitting("ana", name="sib").fill_draft(Filled(draft.fields, "travel"))


def test_alpha_of_krippendorffs_own_example():
    # The four observers and twelve units of "Computing Krippendorff's Alpha-Reliability" (2011).
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    assert alpha(units) == pytest.approx(0.743, abs=5e-4)
    values = [list(map(int, unit)) for unit in units]
    assert alpha(values) == pytest.approx(0.743, abs=5e-4)
    assert alpha(values, ordinal=True) == pytest.approx(0.815, abs=5e-4)
    assert alpha(["11", "11"]) is None
