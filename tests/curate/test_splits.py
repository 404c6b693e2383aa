from collections import Counter, defaultdict
from pathlib import Path

import pytest
from samples import configure, sentiment, sitting, write_rows

from benchbuild.core.items import digest
from benchbuild.curate.splits.stratified_split import Allocation, SplitItem, allocate


def counts(cli, name, *keys):
    items = [item | item["tags"] for item in cli.items(name) if item["split"]]
    return Counter((item["split"], *(item[key] for key in keys)) for item in items)


def placed(cli, name="sentiment"):
    return {item["id"]: item["split"] for item in cli.items(name) if item["split"]}


def test_equal_by_label_and_tag(cli):
    cli("new-task", "sentiment", "--lang", "eng")
    rows = [{"text": f"S{n}", "label": n % 2, "domain": f"d{n % 5}"} for n in range(2000)]
    cli("import", "sentiment", write_rows("rows.jsonl", rows))
    cli("split", "sentiment")
    cells = counts(cli, "sentiment", "label", "domain")
    assert len(cells) == 30
    assert {(split, count) for (split, *_), count in cells.items()} == {
        ("train", 150),
        ("validation", 25),
        ("test", 25),
    }


def test_scales_down_then_tops_up_and_moves_nothing(cli):
    sentiment(cli, 80, labelled=True)
    assert "scaled down validation from 250 to 10" in cli("split", "sentiment").output
    before = placed(cli)
    assert Counter(before.values()) == {"train": 60, "validation": 10, "test": 10}
    assert "Placed 0" in cli("split", "sentiment").output

    rows = [{"text": f"More {n}", "label": n % 2} for n in range(80)]
    cli("import", "sentiment", write_rows("more.jsonl", rows))
    cli("split", "sentiment")
    assert placed(cli).items() > before.items()
    assert Counter(placed(cli).values()) == {"train": 120, "validation": 20, "test": 20}


def test_the_seed_decides_and_not_the_order(cli):
    rows = [{"text": f"S{n}", "label": n % 2} for n in range(80)]
    for name, order in (("a", rows), ("b", rows[::-1]), ("c", rows)):
        cli("new-task", "sentiment", "--lang", "eng", "--name", name)
        configure(name, "seed = 13", f"seed = {7 if name == 'c' else 13}")
        cli("import", name, write_rows("rows.jsonl", order))
        cli("split", name)
    assert placed(cli, "a") == placed(cli, "b") != placed(cli, "c")


def test_groups_stay_together_and_balance_is_restored(cli):
    cli("new-task", "rte", "--lang", "eng")
    rows = [{"text": f"T{n // 2}", "hypothesis": f"H{n}", "label": n % 2} for n in range(200)]
    cli("import", "rte", write_rows("rows.jsonl", rows))
    ana = sitting("ana", "review", "rte")
    for item in [item for item in cli.items("rte") if item["label"] == "entailment"][:10]:
        ana.go_to(item["id"])
        ana.reject("broken")
    assert "would upset the balance" in cli("split", "rte").output

    homes = defaultdict(set)
    for item in cli.items("rte"):
        homes[item["text"]] |= {item["split"]} - {None}
    assert max(map(len, homes.values())) == 1
    cells = counts(cli, "rte", "label")
    assert sorted(cells.values()) == [18, 18, 18, 18, 54, 54]


def test_punctuation_does_not_hide_a_repeat(cli):
    cli("new-task", "cola", "--lang", "eng")
    rows = [{"text": f"Day {n}{stop}", "label": n % 2} for n in range(60) for stop in ("", ".")]
    cli("import", "cola", write_rows("rows.jsonl", rows))
    cli("split", "cola")
    homes = {(i["sentence"].rstrip("."), i["split"]) for i in cli.items("cola") if i["split"]}
    assert len(homes) == 60


def test_a_sources_splits_are_kept(cli):
    sentiment(cli, 5, labelled=True, file="test.jsonl")
    cli("split", "sentiment")
    assert Counter(placed(cli).values()) == {"test": 5}


def test_out_of_domain_items_are_kept_apart(cli):
    cli("new-task", "cola", "--lang", "eng")
    rows = [
        {"text": f"S{n}", "label": n % 2, "distribution": "out" if n < 20 else ""}
        for n in range(120)
    ]
    cli("import", "cola", write_rows("rows.jsonl", rows))
    cli("split", "cola")
    outside = Counter(item["split"] for item in cli.items("cola") if item["tags"])
    assert outside == {"validation": 10, "test": 10}
    assert cli.json("baseline", "majority", "cola")["out_of_domain"]["items"] == 10
    assert "test_ood" in cli("export", "out").output


def test_items_that_a_model_picked_stay_in_train(cli):
    from benchbuild.baselines.active_learning import pick_likely

    sentiment(cli, 200)
    for person, options in (("ana", {"picker": pick_likely}), ("bob", {})):
        judge = sitting(person, **options)
        while judge.current:
            judge.label("positive" if "good" in judge.current.fields["sentence"] else "negative")
    judge = sitting("eve")
    while judge.waiting:
        judge.label("positive" if "good" in judge.current.fields["sentence"] else "negative")
    cli("split", "sentiment")
    items = cli.items("sentiment")
    assert {item["split"] for item in items if item["tags"].get("picked") == "model"} == {"train"}
    assert sum(item["split"] == "test" for item in items) == 24


@pytest.mark.parametrize(("count", "needs_more"), [(40, False), (10, True)])
def test_an_early_split_says_to_judge_what_is_waiting(cli, count, needs_more):
    sentiment(cli, count)
    configure("sentiment", "train = 1500, validation = 250, test = 250", "train = 20, test = 20")
    output = " ".join(cli("split", "sentiment").output.split())
    assert f"Judge the {count} that are waiting first" in output
    assert ("add more" in output.lower()) == needs_more


def test_a_rare_label_is_named_and_does_not_send_every_item_to_train(cli):
    kind = 'type = "topic"\nquestion = "Which?"\nlabels = ["a", "b"]\n[[fields]]\nname = "text"\n'
    Path("topic.toml").write_text(kind, "utf-8")
    cli("new-task", "topic.toml", "--lang", "eng")
    rows = [{"text": f"S{n}", "label": "ab"[n < 2]} for n in range(100)]
    cli("import", "topic", write_rows("rows.jsonl", rows))
    assert '"b" is rare' in cli("split", "topic").output
    assert not placed(cli, "topic")
    configure("topic", 'name = "text"', 'name = "text"\n[split]\nbalance = []')
    cli("split", "topic")
    assert Counter(placed(cli, "topic").values()) == {"train": 60, "validation": 20, "test": 20}


@pytest.mark.parametrize("size", [4, 6, 8])
def test_a_split_that_fills_inside_a_group_parts_no_twins(size):
    items = [
        SplitItem(digest(n), label, (), f"pair:{n // 2}", frozenset({"form:a"}), {}, ())
        for n, label in enumerate(["right", "wrong"] * 6)
    ]
    allocation = Allocation(["right", "wrong"])
    allocate(allocation, {"test": items}, {"test": size})
    pairs = Counter(item.match for item in items if item.id in allocation.splits_by_item)
    assert list(pairs.values()) == [2] * (size // 2)


def test_a_label_without_gold_items_is_not_said_to_be_taken(cli):
    cli("new-task", "sentiment", "--lang", "eng")
    rows = [{"text": f"S{n}", "label": "positive"} for n in range(9)]
    cli("import", "sentiment", write_rows("rows.jsonl", rows))
    assert "took them all" not in cli("split", "sentiment").output
