import json
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from samples import configure, sitting, task, write_rows
from stand_in_api import said, serving

from benchbuild.core.items import Candidate, Item, digest
from benchbuild.curate.annotation.drafts import Filled
from benchbuild.curate.annotation.shared_texts import known_fields
from benchbuild.curate.ledger import Ledger
from benchbuild.tui.app import LabelApp
from benchbuild.tui.render import remarks
from benchbuild.workflows.adding import FilterCounts, build_step, store_items
from benchbuild.workflows.packing import pack


def add(name, *items, label=None, basis="builder"):
    ledger, counts = Ledger(task(name)), FilterCounts()
    step = build_step(ledger, [Candidate(item, label, basis) for item in items], counts)
    store_items(ledger, step, counts, dry_run=False)


def drafts(cli, name, *contexts, fields=None, lang="eng", **options):
    cli("new-task", name, "--lang", lang)
    items = [Item(digest(each), fields or {}, draft=True, context=each) for each in contexts]
    add(name, *items, **options)


def statements(cli, count):
    drafts(cli, "rte", *({"Statement": f"Town {n} | founded | {1900 + n}"} for n in range(count)))


def asked(body):
    return body["messages"][-1]["content"]


def numbered(body):
    return said(f'Here it is:\n"Sentence {digest(asked(body))} is here."')


def run(cli, name, answer=numbered, *options):
    with serving(answer) as server:
        output = cli("draft", name, *server.options, *options).output
    return output, [asked(body) for *_, body in server.requests]


def test_from_proposals_to_the_card_the_export_and_the_report(cli):
    statements(cli, 5)
    configure("rte", "train = 0.6, validation = 0.2, test = 0.2", "test = 1.0")
    configure("rte", "train = 2, validation = 2, test = 2", "train = 1, validation = 1, test = 1")
    output, prompts = run(cli, "rte", numbered, "--limit", "4")
    assert output.startswith("Sending the text of 4 drafts to 127.0.0.1:")
    assert len(prompts) == 12
    assert all("Text: Sentence" in prompt for prompt in prompts[4:])
    assert {item["state"] for item in cli.items("rte")} == {"draft"}

    ana = sitting("ana", name="rte")
    assert "A model proposed" in str(remarks(task("rte").type, ana.current, "ana", blind=True))
    for number in range(5):
        own = {"text": "Mine.", "hypothesis.entailment": "Yes.", "hypothesis.not_entailment": "No."}
        values = own | ana.current.fields
        ana.fill_draft(Filled(values | {"text": values["text"] + " Yes." * (number == 0)}))
    items = cli.items("rte")
    changes = [
        item["tags"].get("draft_changed", "") for item in items if item["state"] == "pending"
    ]
    assert sorted(changes) == ["0.00"] * 6 + ["0.07"] * 2  # 5 characters of 73
    assert "Placed 2" in cli("split", "rte").output

    ben = sitting("ben", "review", "rte")
    for _ in range(8):
        assert not remarks(task("rte").type, ben.current, "ben", blind=False)
        record = ben.current
        ben.label(record.verdict.label)
        assert ben.answers[record.id].role == "blind"
    cli("split", "rte")
    rows = [
        {"id": item["id"], "prediction": item["label"] if item["tags"] else "entailment"}
        for item in cli.items("rte")
    ]
    scored = cli("score", "rte", write_rows("p.jsonl", rows), "--model", "owner/m").output
    assert "by draft_changed" not in scored
    [score] = cli.json("report", "rte")["scores"]
    assert (score["accuracy"], score["accuracy_without_drafted"]) == (0.9, 0.5)
    assert "Models on the items that they drafted" in cli("report", "rte").output

    cli("export", "out")
    table = pyarrow.parquet.read_table(next(Path("out").rglob("test.parquet"))).to_pydict()
    assert sorted(table["drafted_by"], key=str) == [None] * 2 + ["m"] * 8
    assert "| test | m | 8 | 2 | 2% |" in Path("out/README.md").read_text("utf-8")


def test_discarding_opens_the_draft_again_and_undo_takes_all_back(cli):
    statements(cli, 2)
    run(cli, "rte")
    ana = sitting("ana", name="rte")
    ana.reject("broken text")
    assert (ana.current.state, ana.current.fields) == ("draft", {})
    ana.undo()
    assert ana.current.fields
    ana.reject("broken text")
    output, prompts = run(cli, "rte")
    assert "which was discarded: 1" in output
    assert not prompts
    cli("undo", "rte", cli.json("history", "rte")[1]["id"], "--yes")
    assert not any(item["text"] for item in cli.items("rte"))


def test_a_spreadsheet_confirms_corrects_and_discards(cli):
    contexts = [{"First turn in English": f"Question {n}?"} for n in range(4)]
    drafts(cli, "chat", *contexts, lang="cym", label="usable", basis="reference")
    _, prompts = run(cli, "chat")
    assert prompts[0].startswith("Translate into Welsh.")
    cli("pack", "chat", "--for", "ana", "-o", "pack.xlsx")
    book = openpyxl.load_workbook("pack.xlsx")
    header, *rows = book["Write"].rows
    rows = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]
    assert "A model proposed" in rows[0]["(note)"].value
    rows[0]["your answer"].value = "usable"
    rows[1]["First turn"].value = "Beth?"
    rows[2]["your answer"].value = "Reject"
    book.save("pack.xlsx")
    cli("merge", "pack.xlsx")
    found = [
        (i["state"], bool(i["turn1"]), i["tags"].get("draft_changed")) for i in cli.items("chat")
    ]
    assert sorted(found, key=str)[:3] == [
        ("draft", False, None),
        ("draft", True, None),
        ("pending", True, "0.00"),  # though its label is inherited
    ]
    assert float(sorted(found, key=str)[3][2]) > 0.8


def test_an_inherited_label_stays_but_needs_a_second_person(cli):
    context = {"Text in English": "We won."}
    drafts(cli, "sib", context, lang="cym", label="sports", basis="reference")
    run(cli, "sib")
    ana = sitting("ana", name="sib")
    ana.fill_draft(Filled(ana.current.fields))
    assert [item["state"] for item in cli.items("sib")] == ["pending"]
    sitting("ben", name="sib").label("sports")
    assert [item["label"] for item in cli.items("sib")] == ["sports"]


def test_a_draft_that_came_back_as_kept_is_not_out_any_more(cli):
    statements(cli, 3)
    sent = pack(task("rte"), "ana", Path("ana.html"), limit=2)
    number, kept = next(iter(sent.numbered(sent.sections[0])))
    answers = [{"number": number, "revision": 1, "kept": True}]
    Path("back.json").write_text(json.dumps({"pack": sent.id, "format": 1, "answers": answers}))
    cli("merge", "back.json")
    assert sitting("ben", name="rte").current.id == kept.id
    assert "out in a pack: 1" in run(cli, "rte")[0]
    assert Ledger(task("rte")).records[kept.id].fields


def test_an_item_that_repeats_a_models_passage_says_so_and_follows_its_edits(cli):
    cli("new-task", "belebele", "--lang", "eng")
    fields = ({"link": "https://example.org", "question_number": n} for n in (1, 2))
    items = (Item(digest(each), each, draft=True, context={"About": "Towns"}) for each in fields)
    add("belebele", *items, label=task("belebele").type.labels[0], basis="reference")
    run(cli, "belebele", numbered, "--limit", "1")
    ana = sitting("ana", name="belebele")
    first = next(record for record in ana.ledger if "question" in record.fields)
    ana.go_to(first.id)
    ana.fill_draft(Filled(first.fields))
    ana = sitting("ana", name="belebele", only="drafts")
    own = {"question": "Why?", **{f"mc_answer{n}": f"Reason {n}" for n in range(1, 5)}}
    ana.fill_draft(Filled(known_fields(ana.ledger, ana.current) | own))

    def changes():
        tags = [item["tags"] for item in cli.items("belebele")]
        assert [each["drafted_by"] for each in tags] == ["m", "m"]
        return [float(each["draft_changed"]) for each in tags]

    assert changes() == [0, 0]
    ben = sitting("ben", name="belebele")
    ben.edit(ben.current.fields | {"flores_passage": "A person wrote all of this again."})
    assert min(changes()) > 0.1


def test_a_page_says_that_a_model_wrote_it(cli):
    statements(cli, 2)
    run(cli, "rte", numbered, "--limit", "1")
    cli("pack", "rte", "--for", "ana", "-o", "pack.html")
    assert Path("pack.html").read_text("utf-8").count("A model proposed this text") == 1
    assert "out in a pack: 1" in run(cli, "rte")[0]


async def test_a_proposal_is_confirmed_and_discarded_with_keys(cli):
    statements(cli, 2)
    run(cli, "rte")
    async with LabelApp(sitting("ana", name="rte")).run_test() as pilot:
        await pilot.press("f2", "f2", "0", "4")
    found = [(item["state"], item["tags"].get("draft_changed")) for item in cli.items("rte")]
    assert sorted(found) == [("draft", None), ("pending", "0.00"), ("pending", "0.00")]


def test_a_phrase_becomes_a_sentence_and_keeps_its_mark(cli):
    cli("new-task", "wic", "--lang", "eng")
    fields = {"word": "bank", "sentence1": "a steep bank", "start1": 8, "end1": 12}
    fields |= {"sentence2": "The bank lent us all of the money.", "start2": 4, "end2": 8}
    add("wic", Item("a" * 16, fields, tags={"form": "phrase"}), label="different")
    configure("wic", 'builder_suffices = ["train"]', "builder_suffices = []")
    assert "no usable text" in run(cli, "wic", lambda _: said("We climbed a steep hill."))[0]
    run(cli, "wic", lambda _: said("We climbed a steep bank today."))
    ana = sitting("ana", name="wic")
    assert (ana.current.fields["start1"], ana.current.verdict.label) == (19, None)
    ana.reject("broken text")
    assert (ana.current.fields, ana.current.tags) == (fields, {"form": "phrase"})
    assert ana.current.verdict.label == "different"
    ana.undo()
    ana.edit(ana.current.fields | {"sentence1": "We climbed a steep bank."})
    assert ana.current.tags == {"drafted_by": "m", "draft_changed": "0.20"}


def test_a_schema_is_edited_around_its_marks(cli):
    fields = {"text": "Ann told Eve that she won.", "span2_start": 18, "span2_end": 21}
    fields |= {"span1_start.correct": 0, "span1_end.correct": 3}
    fields |= {"span1_start.incorrect": 9, "span1_end.incorrect": 12}
    drafts(cli, "wsc", {}, fields=fields)
    _, [prompt] = run(cli, "wsc", lambda _: said("Proudly, Ann told Eve that she won."))
    assert "Candidate: Ann\nCandidate: Eve" in prompt  # nobody has said which is correct
    ana = sitting("ana", name="wsc")
    ana.fill_draft(Filled(ana.current.fields))
    marked = {(item["span1_text"], item["span2_text"]) for item in cli.items("wsc")}
    assert marked == {("Ann", "she"), ("Eve", "she")}


def test_private_and_withheld_text_stays_here(cli):
    secret = "Olga Petrova lives above the bakery in Mill Street."
    drafts(cli, "rte", {"Statement": secret}, {"Statement": "Rome | founded | 753 BC"})
    cli("new-task", "sentiment", "--lang", "eng")
    cli("import", "sentiment", write_rows("rows.jsonl", [{"text": secret}]))
    sitting("ana").reject("private")
    output, prompts = run(cli, "rte", numbered, "--dry-run")
    assert ("Rome" in output, prompts) == (True, [])

    settings = Path("benchbuild.toml")
    before = settings.read_text("utf-8")
    kept = [line for line in before.splitlines() if not line.startswith("withhold_test_labels")]
    settings.write_text("\n".join(["withhold_test_labels = true", *kept]), "utf-8")
    output, prompts = run(cli, "rte")
    assert ("withheld" in output, prompts) == (True, [])

    settings.write_text(before, "utf-8")
    output, prompts = run(cli, "rte")
    assert "private, erased or refused text: 1" in output
    assert len(prompts) == 3
    assert "Olga" not in json.dumps(prompts)


@pytest.mark.parametrize("kind", ["llama", "t5"])
def test_local_models_write_and_translate(cli, monkeypatch, kind):
    from tiny_llms import save_tiny

    from benchbuild.baselines.llm.decoding import Completion

    def generate(self, task, requests, *_):
        return [Completion(f"Un {number}.") for number in range(len(requests))]

    save_tiny("models/tiny", kind)
    drafts(cli, "sib", {"Text in English": "It rained. We left."}, lang="cym")
    with monkeypatch.context() as patch:
        patch.setattr("benchbuild.baselines.llm.hf_model.Local.generate_from_ids", generate)
        cli("draft", "sib", "--model", "models/tiny")
    [proposal] = sitting("ana", name="sib").current.versions
    assert proposal.model == "tiny"
    assert proposal.fields["text"] == {"llama": "Un 0.", "t5": "Un 0. Un 1."}[kind]


@pytest.mark.parametrize(("question", "proposed"), [("Rome is in:", "Roma è in:"), ("Where?", "")])
def test_a_translation_may_end_in_a_colon_if_its_original_does(cli, question, proposed):
    cli("new-task", "choice", "--lang", "eng")
    row = {"question": question, "choices": ["Italy", "Spain"], "answer": "A"}
    cli("import", "choice", write_rows("test.jsonl", [row]))
    cli("translate", "eng/choice", "--to", "ita")
    run(cli, "ita/choice", lambda _: said("Roma è in:"))
    assert [item["question"] for item in cli.items("ita/choice")] == [proposed]
