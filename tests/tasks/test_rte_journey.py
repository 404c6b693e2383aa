"""From a dump to a loaded export, through the screen."""

from collections import Counter, defaultdict

import pytest
from wikidata_samples import dump, entity, world, year

from benchbuild.cli.options import open_task
from benchbuild.curate.annotation.drafts import Filled
from benchbuild.tui.app import LabelApp
from benchbuild.workflows.sitting import Sitting

NAMES = ("text", "hypothesis.entailment", "hypothesis.not_entailment")


async def write_on_screen(draft, *keys):
    sitting = Sitting(open_task("rte"), "ala", "label", items=[draft["id"]])
    async with LabelApp(sitting).run_test() as pilot:
        await pilot.press("enter", *keys, "f2")


def write_the_rest():
    sitting = Sitting(open_task("rte"), "ala", "label", only="drafts")
    while draft := sitting.current:
        stand_ins = {name: f"{name} of {draft.id}" for name in NAMES}
        sitting.fill_draft(Filled(stand_ins | draft.fields))


def agree_with_the_writer():
    sitting = Sitting(open_task("rte"), "bohdan", "label")
    while item := sitting.current:
        sitting.label(item.judged_by("ala")[0].answer)


@pytest.fixture(params=["made up", "real"])
def source(request, tmp_path):
    if request.param == "real":
        return "bel", request.getfixturevalue("real_data") / "wikidata" / "1000-entities.json.bz2"
    (path := tmp_path / "dump.json").write_bytes(dump([*world(50), entity("Q1", P1=year(1900))]))
    return "eng", path


async def test_from_a_dump_to_a_loaded_export(cli, source, tmp_path):
    from datasets import load_dataset

    language, path = source
    cli("new-task", "rte", "--lang", language)
    cli("build", "rte", path, "--set", "statements=40", "--set", "pairs=10")
    drafts = {item["tags"].get("templated"): item for item in cli.items("rte")}
    await write_on_screen(drafts["all"])
    await write_on_screen(drafts[None], "a", "tab", "b", "tab", "c")
    written = [item for item in cli.items("rte") if item["state"] == "pending"]
    assert {
        (item["text"], item["hypothesis"], item["tags"].get("templated")) for item in written
    } == {
        *((drafts["all"]["text"], drafts["all"][name], "all") for name in NAMES[1:]),
        ("a", "b", None),
        ("a", "c", None),
    }

    write_the_rest()
    cli("accept", "rte", "--as", "ala")
    assert cli.json("status", "rte")["gold"] == 0
    agree_with_the_writer()
    cli("split", "rte")

    homes = defaultdict(set)
    for item in cli.items("rte"):
        for key in {"statement", "statement2"} & item["source"]["ids"].keys():
            homes[item["source"]["ids"][key]] |= {item["split"]} - {None}
    assert {len(splits) for splits in homes.values()} == {1}

    cli("export", "hub")
    loaded = load_dataset(str(tmp_path / "hub"), "rte", cache_dir=str(tmp_path / "cache"))
    for split in ("validation", "test"):
        assert Counter(loaded[split]["label"]) == {0: 30, 1: 30}
        kinds = Counter(loaded[split]["value_type"])
        assert list(kinds.values()) == [20] * 3  # one draft is two items
    # Train lacks the few items that share a statement with the last ones held out.
    assert 170 <= 2 * sum(loaded["train"]["label"]) == len(loaded["train"]) <= 180
