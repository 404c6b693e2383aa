"""A test sentence, its translation and its passage stay out of every prompt."""

import csv
import json
import re
import unicodedata
from pathlib import Path

import pytest
from llm_tasks import add_rows, prompts
from samples import sitting, task

from benchbuild.baselines.icl import example_pool
from benchbuild.core.events import Add
from benchbuild.core.items import Item
from benchbuild.curate.annotation.drafts import Filled
from benchbuild.curate.decontamination import LeakFilter
from benchbuild.curate.fingerprints import Fingerprint
from benchbuild.curate.ledger import Ledger
from benchbuild.sources.flores.layout import PASSAGE_OF
from benchbuild.workflows.icl import PRESETS, MethodSearch, Resources, make_method
from benchbuild.workflows.llm import Setting

CODES = {"bel": "bel_Cyrl", "rus": "rus_Cyrl", "eng": "eng_Latn", "deu": "deu_Latn"}
LONG = "The council met one morning and decided, after much talk, to leave the old bridge alone."


@pytest.mark.parametrize(
    ("held", "offered", "barred"),
    [
        ("Сям'я і дом", "СЯМ’Я  i дом!", True),
        (LONG, f"It rained. {LONG} Nobody minded.", True),
        (LONG, LONG.replace("alone", "as it was"), True),
        (LONG, "After much talk, to leave the old bridge", True),
        ("Nobody ever crossed it again.", f"{LONG} “Nobody ever crossed it again”", True),
        ("委员会决定不动那座旧桥。没有人反对。", "委员会决定不动那座旧桥。", True),
        ("This is the sentence with number 1", "This is the sentence with number 12", False),
        ("Сям'я і дом", "Сямʼя і дом", True),
        ("Вось і хата", "Bось і хата", True),  # a Latin capital
        ("Ｎｏ ﬁsh today", "No fish to\u00adday", True),
        ("5 people were hurt", "It was in 2019. 5 people were hurt.", True),
        ("It cost 1,000 roubles", "They say it cost 1000 roubles.", True),
        ("The old bridge", LONG, True),
        ("Old bridge", LONG, False),
    ],
)
def test_what_counts_as_the_same_text(held, offered, barred):
    assert LeakFilter([Fingerprint([held])]).is_leak(Fingerprint([offered])) is barred


def test_a_translation_that_the_other_task_trains_on_is_barred(cli):
    for code, splits in (("deu", ("test", "train")), ("eng", ("train", "train"))):
        cli("new-task", "sentiment", "--lang", code)
        for id, split in enumerate(splits):
            row = {"id": id, "sentence": f"{code} {id}", "label": "positive"}
            add_rows(cli, f"{code}/sentiment", split, [row])
    [line] = prompts(cli, "deu/sentiment", "--shots", 1, "--examples-from", "eng")
    assert "eng 1" in line["prompt"] and "eng 0" not in line["prompt"]


def test_the_original_of_a_translated_test_item_is_no_example(cli):
    cli("new-task", "sentiment", "--lang", "deu")
    draft = Item("draft", {}, split="test", draft=True, context={"Translate": LONG})
    Ledger(task()).store([Add(item=draft.id, content=draft)])
    sitting("ana").fill_draft(Filled({"sentence": "Der Rat ließ die Brücke stehen."}, "positive"))
    sitting("ben").label("positive")
    cli("new-task", "sentiment", "--lang", "eng")
    rows = [{"sentence": text, "label": "positive"} for text in (LONG, "All is well.")]
    add_rows(cli, "eng/sentiment", "train", rows)
    [line] = prompts(cli, "deu/sentiment", "--shots", 1, "--examples-from", "eng")
    assert "All is well." in line["prompt"] and LONG not in line["prompt"]


def plain(text):
    return re.sub(r"\W", "", unicodedata.normalize("NFC", text))


@pytest.fixture(scope="module")
def flores(real_data):
    """Each language's lines, and each line's article, read without the product."""

    def lines(pattern, skip=0):
        files = (real_data / "flores200" / pattern.format(part) for part in ("dev", "devtest"))
        return [line for f in files for line in f.read_text("utf-8").split("\n")[skip:] if line]

    texts = {short: lines("{0}/" + code + ".{0}") for short, code in CODES.items()}
    return texts | {"link": [line.split("\t")[0] for line in lines("metadata_{0}.tsv", 1)]}


def test_the_passages_are_those_of_the_metadata(flores):
    numbers = {link: number for number, link in enumerate(dict.fromkeys(flores["link"]))}
    assert dict(enumerate(numbers[link] for link in flores["link"])) == PASSAGE_OF


@pytest.fixture
def shown(monkeypatch):
    """All that a method shows beside the items, or induces a word list from."""
    seen, induce = set(), example_pool.induce

    def watched(pairs):
        seen.update(text for pair in pairs for text in pair[:2])
        return induce(pairs)

    def show(trial, split, name, **options):
        seen.clear()
        method = make_method(name, {"retriever": "bm25"} | options)
        for prompt in trial.eval_set(Setting(split=split), method).prompts:
            seen.update([*prompt.alignment.pairs, *(each.text for each in prompt.examples)])
        return set(seen)

    monkeypatch.setattr(example_pool, "induce", watched)
    return show


def articles_in(texts, flores):
    """The articles of which a sentence is there, in any language."""
    text = plain(" ".join(texts))
    starts = {text[n : n + 12] for n in range(len(text))}
    return {
        link
        for code in CODES
        for link, line in zip(flores["link"], map(plain, flores[code]), strict=True)
        if line[:12] in starts and line[-12:] in starts and line in text
    }


@pytest.fixture
def sib(cli, real_data, flores):
    """The articles of each split."""
    articles = {}
    for short in ("bel", "rus", "eng"):
        cli("new-task", "sib", "--lang", short)
        for split in ("train", "dev", "test"):
            path = real_data / "sib200" / CODES[short] / f"{split}.tsv"
            cli("import", f"{short}/sib", path, "--split", split)
            rows = csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t")
            articles[split] = {flores["link"][int(row["index_id"])] for row in rows}
    assert articles["train"] & articles["test"], "the published splits do share passages"
    return articles


def test_no_preset_leaks_on_sib(sib, flores, shown, real_data, monkeypatch):
    given = Resources([real_data / "flores200"], translator=str(real_data / "flores200"))
    trial = MethodSearch.of(task("bel/sib"), given)
    for other in ("rus", "eng"):
        texts = {text for name in PRESETS for text in shown(trial, "test", name, other=other)}
        found = articles_in(texts, flores)
        assert len(found) > 300 and not found & sib["test"]

    trial = MethodSearch.of(task("bel/sib"))  # the pairs now come from the tasks themselves
    texts = shown(trial, "validation", "x-icl-ica", glosses=True, with_translations=True)
    found = articles_in(texts | shown(trial, "validation", "", shots=50), flores)
    assert len(found) > 50 and not found & (sib["test"] | sib["dev"])

    monkeypatch.setattr(LeakFilter, "find", lambda _, items: [False] * len(items))
    unguarded = shown(MethodSearch.of(task("bel/sib")), "test", "few-shot")
    assert articles_in(unguarded, flores) & sib["test"]


def test_no_leak_on_belebele_whose_passages_straddle_the_splits(cli, real_data, flores, shown):
    tested = set()
    for short in ("deu", "eng"):
        cli("new-task", "belebele", "--lang", short)
        lines = (real_data / f"belebele/{CODES[short]}.jsonl").read_bytes().splitlines()
        rows = sorted(map(json.loads, lines), key=lambda r: (r["link"], r["question_number"]))[:300]
        # English trains on every question, also on those that German tests.
        test = rows[::5] if short == "deu" else []
        tested |= {row["link"] for row in test}
        for split, part in (("test", test), ("train", [row for row in rows if row not in test])):
            if part:
                add_rows(cli, f"{short}/belebele", split, part)
    # A table does not say that it is FLORES, nor which line is which.
    with Path("pairs.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(zip(flores["eng"], flores["deu"], strict=True))
    assert tested <= set(flores["link"])
    for parallel in ([], [Path("pairs.csv")]):
        trial = MethodSearch.of(task("deu/belebele"), Resources(parallel))
        texts = shown(trial, "test", "x-icl-ica", glosses=True) | shown(trial, "test", "few-shot")
        found = articles_in(texts, flores)
        assert len(found) > 50 and not found & tested
