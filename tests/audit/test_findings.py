import json
from pathlib import Path

import pytest
from audited import add, found, ledger, make, numbers, rows

from benchbuild import audit
from benchbuild.audit.licences import forbids
from benchbuild.cli import labelling


def leaky(cli):
    table = rows(48)
    table[4]["sentence"] = table[0]["sentence"]
    make(cli, table)
    return table


def test_a_clean_task_has_no_findings(cli):
    make(cli, rows(1200))
    assert cli.json("check") == []
    assert "0 errors, 0 warnings, 0 notes" in cli("check", "--only", "leak").output


def test_an_empty_task_is_only_told_so(cli):
    cli("new-task", "wsc", "--lang", "bel")
    assert [(each["code"], each["severity"]) for each in cli.json("check")] == [("size", "note")]


def test_an_error_fails_the_command_until_it_is_waived(cli):
    leaky(cli)
    first, *_ = json.loads(cli("check", "sentiment", "--json", fails=True).stdout)
    assert (first["code"], first["severity"], len(first["items"])) == ("leak", "error", 2)
    assert "--open leak/exact --as NAME" in cli("check", "--only", "leak", fails=True).output
    assert "Say why" in cli("check", "--waive", "leak", fails=True).output

    cli("check", "--waive", "leak", "--reason", 'Official: "[/b]"')
    assert 'Reason: Official: "[/b]"' in cli("check", "--only", "leak").output
    cli("check", "--unwaive", "leak/exact")
    cli("check", "--only", "leak", fails=True)


def test_a_waiver_does_not_cover_new_errors(cli):
    table = leaky(cli)
    cli("check", "--waive", "leak/exact", "--reason", "One copy is harmless.")
    add(cli, "sentiment", [table[1] | {"id": 99, "split": "test"}])
    assert found("leak")["leak/exact"].blocks


def test_a_release_gets_errors_and_all_that_was_waived(cli):
    table = leaky(cli)
    Path("web.txt").write_text(table[5]["sentence"], "utf-8")
    cli("check", "--corpus", "web.txt", "--waive", "contamination", "--reason", "It is public.")
    cli("check", "--waive", "size", "--reason", "A pilot.")
    assert {each.name: each.waived for each in audit.check_for_release(ledger())} == {
        "leak/exact": None,
        "size": "A pilot.",
        "contamination/web.txt": "It is public.",
    }


def test_open_shows_a_findings_items_for_review(cli, monkeypatch):
    leaky(cli)
    sittings = []
    monkeypatch.setattr(labelling, "sit", sittings.append)
    cli("check", "--open", "leak", "--as", "ana")
    items = found("leak")["leak/exact"].items
    assert (sittings[0].mode, sittings[0].current.id) == ("review", items[0])
    assert sittings[0].waiting == set(items)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--only leek", "is not one of"),
        ("--open size --as ana", "has no items"),
        ("--open leak", "--as ana"),
        ("--waive mark --reason why", "not found now"),
        ("--unwaive leak", "has no waiver"),
        ("--repair --only leak", "no safe repair"),
        ("--repair --waive leak", "Give one of"),
        ("--unwaive leak --json", "Leave it out"),
        ("--corpus nowhere.txt", "nowhere.txt"),
    ],
)
def test_mistakes_are_explained(cli, options, cause):
    leaky(cli)
    assert cause in cli("check", *options.split(), fails=True).output


def test_a_waiver_without_a_reason_is_refused(cli):
    leaky(cli)
    (ledger().task.folder / "waivers.toml").write_text('[[waiver]]\nfinding="size"\nreason=" "')
    assert "waivers.toml" in cli("check", fails=True).output


@pytest.mark.parametrize(
    ("kind", "label", "severity"),
    [
        ("sentiment", lambda n: int(n % 7 > 0), "warning"),
        ("cola", lambda n: int(n % 7 > 0), "note"),
        ("sentiment", lambda n: 1, "error"),
    ],
)
def test_balance(cli, kind, label, severity):
    make(cli, rows(label=label), kind)
    assert found("balance", kind)["balance/test"].severity == severity


def test_size_gives_the_precision(cli):
    make(cli, rows(75, split=lambda n: "test"))
    finding = found("size")["size"]
    assert finding.severity == "warning" and "11.3 points" in finding.message


@pytest.mark.parametrize(("every", "is_low"), [(3, True), (30, False)])
def test_agreement(cli, every, is_low):
    table = rows(
        60, label=lambda n: "", ana=lambda n: n % 2, bea=lambda n: (n + (n % every == 0)) % 2
    )
    make(cli, table, "sentiment", "--annotators", "ana,bea")
    disputed = [sorted(numbers(finding)) for finding in found("agreement").values()]
    assert disputed == ([list(range(0, 60, every))] if is_low else [])


def test_the_demo_is_unreviewed_but_has_no_errors(cli, monkeypatch):
    cli("demo")
    monkeypatch.chdir("benchbuild-demo")
    unreviewed = found("unreviewed", "wic")["unreviewed/test"]
    assert set(unreviewed.items) == {i["id"] for i in cli.items("wic") if i["split"] == "test"}
    assert not found("unreviewed")
    assert not any(
        f.blocks for task in ("wic", "sentiment") for f in audit.check_for_release(ledger(task))
    )


@pytest.mark.parametrize(
    ("source", "chosen", "is_forbidden"),
    [
        ("CC BY-SA 4.0", "cc-by-sa-4.0", False),
        ("CC-BY-SA-3.0", "CC-BY-SA-4.0", False),
        ("CC-BY-4.0", "CC-BY-NC-SA-4.0", False),
        ("CC0", "MIT", False),
        ("By the author's leave", "MIT", False),
        ("CC-BY-SA-4.0", "CC-BY-SA-3.0", True),
        ("CC-BY-SA-4.0", "CC-BY-NC-SA-4.0", True),
        ("CC-BY-SA-4.0", "Our own terms", True),
        ("CC-BY-NC-4.0", "Apache-2.0", True),
        ("CC-BY-ND-4.0", "CC-BY-4.0", True),
        ("ODbL", "CC-BY-SA-4.0", True),
        ("MIT", "CC0-1.0", True),
    ],
)
def test_licence_terms(source, chosen, is_forbidden):
    assert bool(forbids(source, chosen)) == is_forbidden


def test_licences_missing_clashing_and_forbidden(cli):
    table = rows(12)
    make(cli, table[:6], licence="CC-BY-SA-4.0")
    assert not found("licence")
    add(cli, "sentiment", table[6:7], licence=None)
    add(cli, "sentiment", table[7:8], licence="CC-BY-NC-4.0")
    assert {name: (f.severity, numbers(f)) for name, f in found("licence").items()} == {
        "licence/missing": ("warning", [6]),
        "licence/clash": ("warning", [7]),
    }
    Path("benchbuild.toml").write_text('licence = "CC-BY-SA-4.0"')
    forbidden = found("licence")["licence/forbidden"]
    assert forbidden.blocks and numbers(forbidden) == [7]


def test_a_damaged_journal(cli):
    make(cli, rows(6))
    (ledger().task.journal / "torn.jsonl").write_text('{"event":')
    assert "torn.jsonl" in found("damage")["damage"].examples[0]
