"""`ner` and `extractive-qa`, from `import` or `build` to `load_dataset`."""

import gzip
import json
from pathlib import Path
from unicodedata import normalize

import pytest
from samples import load, sitting, task, write_rows
from span_tasks import AWA, DAKAR, PASSAGE, TEXT, given, ner, question_drafts, records, split_ner

from benchbuild import history, score, undo
from benchbuild.core.errors import UserError
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.ledger import Ledger

ROWS = [("Awa", "B-PER"), ("Diop", "I-PER"), ("#", "O"), ("St. Louis", "B-LOC"), ("2000.", "O")]
SPANS = [[0, 8, "PER"], [17, 22, "LOC"]]
EMOJI = f"😀 {TEXT}"


def imported(cli, name, content, *options, task="ner", **more):
    if not Path("datasets/eng", task).exists():
        cli("new-task", task, "--lang", "eng")
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return " ".join(cli("import", task, name, *options, **more).output.split())


def exported(cli, config="ner", *options):
    cli("export", "out", *options)
    return load("out", config)


def tags_of(data):
    return [[data.features["ner_tags"].feature.names[n] for n in row] for row in data["ner_tags"]]


@pytest.mark.parametrize(
    ("name", "head", "line"),
    [
        ("test.txt", "", "{word}\t{tag}"),
        ("test.conll", "-DOCSTART-\t-X-\tO\tO\n\n", "{word}\tNNP\tB-NP\t{tag}\r"),
        ("test.iob2", "# sent_id = 1\n", "{n}\t{word}\t{tag}\t-\t-"),
        ("test.bio", "", "{tag}\t{word}"),
        ("test.csv", "\ufeffMy corpus;\nword;tag\n", "{word};{tag}"),
    ],
)
def test_conll_keeps_its_tokens_its_tags_and_its_repeats(cli, name, head, line):
    lines = "".join(line.format(n=n, word=w, tag=t) + "\n" for n, (w, t) in enumerate(ROWS, 1))
    imported(cli, name, f"{head}{lines}\n\n{lines}")
    assert "Kept 0" in " ".join(cli("import", "ner", name).output.split())
    test = exported(cli)["test"]
    assert [
        [*zip(*row, strict=True)] for row in zip(test["tokens"], tags_of(test), strict=True)
    ] == [ROWS] * 2


@pytest.mark.parametrize(
    "table",
    [
        "sentence_id,word,tag\n1,Awa,B-PER\n1,sang,O\n2,Bintu,B-PER\n2,ran,O\n",
        "Sentence #,Word,POS,Tag\nS1,Awa,N,B-PER\n,sang,V,O\nS2,Bintu,N,B-PER\n,ran,V,O\n",
        "tokens,tags\nAwa sang,B-PER O\nBintu ran,B-PER O\n",
        'tokens,ner_tags\n"[""Awa"", ""sang""]","[""B-PER"", ""O""]"\nBintu ran,B-PER O\n',
    ],
)
def test_tables_with_a_row_for_each_token_or_sentence(cli, table):
    imported(cli, "a.csv", table)
    found = {record.fields["text"]: record.label for record in records()}
    assert found == {"Awa sang": "0-3:PER", "Bintu ran": "0-5:PER"}


@pytest.mark.parametrize("inner", ["B-LOC", "B-PER", "O"])
def test_conll_with_nested_names_asks_which_layer(cli, inner):
    lines = f"1\tReal\tB-ORG\tO\n2\tMadrid\tI-ORG\t{inner}\n3\tin\tO\tO\n4\tRome\tB-LOC\tO\n"
    assert "--map label=3 or --map label=4" in imported(cli, "a.tsv", lines, fails=True)
    cli("import", "ner", "a.tsv", "--map", "label=", "--dry-run")
    cli("import", "ner", "a.tsv", "--map", "label=3")
    assert given() == {"": "0-11:ORG|15-19:LOC"}


@pytest.mark.parametrize(
    ("name", "content", "span"),
    [
        ("a.csv", "context,question,answer,answer_start\nSee [1] or [1].,Where?,[1],11\n", "11-14"),
        ("a.csv", "context,question,answer\nFrom [1897] on.,When?,[1897]\n", "5-11"),
        ("a.json", [{"context": "In 7 or 7.", "question": "When?", "answers": [[8, "7"]]}], "8-9"),
    ],
)
def test_an_answers_words_are_not_read_as_a_list_or_an_offset(cli, name, content, span):
    imported(cli, name, content, task="extractive-qa")
    assert [record.label for record in records("extractive-qa")] == [span]


def test_an_empty_cell_is_no_answer_if_the_user_says_so(cli):
    table = "context,question,answer,answer_start\nIn 1897.,When?,1897,3\nIn 1897.,Who?,,-1\n"
    imported(cli, "a.csv", table, task="extractive-qa")
    assert {record.label for record in records("extractive-qa")} == {"3-7", None}
    cli("import", "extractive-qa", "a.csv", "--labels", "empty=O")
    assert {record.label for record in records("extractive-qa")} == {"3-7", "none"}


def test_bioes_in_a_script_without_spaces(cli):
    imported(cli, "a.txt", "我 O\n在 O\n北 B-LOC\n京 E-LOC\n沪 S-LOC\n。 O\n")
    assert [(r.fields["text"], r.label) for r in records()] == [("我在北京沪。", "2-4:LOC|4-5:LOC")]


def studio(start, end, words):
    value = {"start": start, "end": end, "text": words, "labels": ["LOC"]}
    result = [{"from_name": "label", "type": "labels", "value": value}]
    annotations = [{"completed_by": 1, "result": result}, {"completed_by": 2, "result": []}]
    return [{"id": 1, "annotations": annotations, "data": {"text": EMOJI}}]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            [{"text": f" {TEXT}", "label": [[1, 10, "per"], [18, 23, "LOC"]]}],
            {"": f"{AWA}|{DAKAR}"},
        ),
        ([{"id": 1, "text": TEXT, "label": SPANS, "Comments": []}], {"": f"{AWA}|{DAKAR}"}),
        (
            [{"text": TEXT, "entities": [{"start_offset": 0, "end_offset": 8, "label": "PER"}]}],
            {"": AWA},
        ),
        (studio(19, 24, "Dakar"), {"user1": "19-24:LOC", "user2": "none"}),
        (studio(20, 25, "Dakar"), {"user1": "19-24:LOC", "user2": "none"}),  # in UTF-16
        (
            [
                {"text": TEXT, "spans": [{"start": 0, "end": 8, "label": "PER"}], "answer": answer}
                | {"_annotator_id": f"news-{person}", "_view_id": view}
                for person, answer, view in (
                    ("ana", "accept", "ner_manual"),
                    ("bob", "ignore", "ner_manual"),
                    ("eve", "accept", "ner"),
                )
            ],
            {"ana": AWA},
        ),
    ],
)
def test_offsets_and_the_exports_of_tools(cli, content, expected):
    imported(cli, "a.json", content)
    assert given() == expected


def test_what_doccano_exports_after_the_last_span_is_not_taken_to_have_none(cli):
    rows = [
        {"id": n, "text": f"{TEXT} {n}", "label": SPANS * (n == 1), "Comments": []}
        for n in range(3)
    ]
    assert "empty=O" in imported(cli, "a.json", rows)
    assert [record.label for record in records()] == ["none", f"{AWA}|{DAKAR}", None]
    cli("import", "ner", "a.json", "--labels", "empty=O")
    assert records()[2].label == "none"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Awa B-PER\nDiop\nflew O\nhome O\n", "a.txt, line 2: needs a token"),
        ("a.txt", "Awa 0\nflew O\nhome O\n", "a.txt, line 1: needs a token"),
        ("a.txt", "Wolof B-MISC\nis O\n", 'row 1: label "MISC" is not one of'),
        ("a.json", [{"tokens": ["a", "b"], "tags": ["O"]}], "2 tokens, but 1 tag"),
        ("a.json", [{"tokens": ["a"], "ner_tags": [1]}], "--labels 0=O,1=B-PER"),
        ("a.json", [{"text": TEXT, "spans": [[0, 8, "PER"], [4, 8, "LOC"]]}], "overlap"),
        ("a.json", [{"text": TEXT, "spans": [[30, 99, "PER"]]}], "30 to 99 marks no words"),
        ("a.json", studio(3, 8, "Dakar"), 'the span "Dakar" is not at 3'),
        ("a.csv", "text,label\nA good day,positive\nGood,positive\n", "row 2"),
    ],
)
def test_a_fault_is_named_and_nothing_is_imported(cli, name, content, message):
    assert message in imported(cli, name, content, fails=True)
    assert records() == []


def test_labels_are_renamed_left_out_and_numbered(cli):
    row = {"tokens": ["Awa", "speaks", "Wolof"], "ner_tags": [1, 0, 2]}
    imported(cli, "a.json", [row], "--labels", "0=O,1=B-PERSON,2=B-MISC,PERSON=PER,MISC=O")
    assert given() == {"": "0-3:PER"}


def test_squad_keeps_every_answer_on_its_words_and_an_export_imports_again(cli):
    context = " Cafe\u0301 Nord opened in 1897."
    answers = [{"text": "1897", "answer_start": 22}, {"text": "in 1897", "answer_start": 19}]
    qas = [
        {"id": "a", "question": "When?", "answers": answers},
        {"id": "b", "question": "Who?", "answers": [], "is_impossible": True},
    ]
    squad = {
        "version": "2",
        "data": [{"title": "T", "paragraphs": [{"context": context, "qas": qas}]}],
    }
    imported(cli, "test.json", squad, task="extractive-qa")
    rows = {row["question"]: row["answers"] for row in exported(cli, "extractive-qa")["test"]}
    assert rows == {
        "When?": {"text": ["in 1897", "1897"], "answer_start": [17, 20]},
        "Who?": {"text": [], "answer_start": []},
    }
    cli("new-task", "extractive-qa", "--lang", "eng", "--name", "again")
    cli("import", "again", "out/data/extractive-qa/test.parquet")
    assert {record.label for record in records("again")} == {"17-24|20-24", "none"}


def test_no_column_tells_of_withheld_spans(cli):
    """Two projects differ only in their test spans, which may end inside a word."""
    files = []
    for name, spans in (("one", [[0, 3, "PER"], [17, 20, "LOC"]]), ("two", [])):
        cli("new-task", "ner", "--lang", "eng", "--name", name)
        cli(
            "import",
            name,
            write_rows("test.jsonl", [{"text": TEXT, "spans": spans}]),
            "--labels",
            "empty=O",
        )
        cli("export", name, "--task", name, "--withhold-test-labels")
        files.append(load(name, name)["test"].remove_columns("canary").to_list())
    assert files[0] == files[1]
    assert "labelled spans" in cli("export", "harness", "--format", "lm-eval", fails=True).output
    assert (files[0][0]["ner_tags"], files[0][0]["tokens"][4]) == (None, "Dakar")


def test_a_span_that_ends_inside_a_word_is_exported_exactly(cli):
    imported(cli, "test.json", [{"text": "Bilbon bizi da.", "spans": [[0, 5, "LOC"]]}])
    test = exported(cli)["test"]
    assert (test[0]["tokens"][:2], tags_of(test)[0][:2]) == (["Bilbo", "n"], ["B-LOC", "O"])
    assert test[0]["spans"] == {"start": [0], "end": [5], "label": ["LOC"]}


@pytest.mark.parametrize(
    ("edited", "counts"),
    [
        (TEXT.replace("w", "w ", 1), False),
        (TEXT.replace(" ", "  ", 1), False),
        (TEXT.replace("a", "а"), True),
    ],
)
def test_spans_count_after_an_edit_only_if_no_word_has_moved(cli, edited, counts):
    ner(cli)
    sitting("ana", name="ner").label(DAKAR)
    sitting("bob", name="ner", items=[records()[0].id]).edit({"text": edited})
    assert given() == ({"ana": DAKAR} if counts else {})


def test_a_repair_and_a_corrected_file_move_no_span(cli):
    text = TEXT.replace(" ", "  ", 1)
    imported(cli, "a.json", [{"id": 1, "text": text, "spans": [[18, 23, "LOC"]]}])
    assert "lose their marked spans" in cli("check", "ner", "--repair").output
    assert (records()[0].fields["text"], given()) == (text, {"": "18-23:LOC"})
    Path("a.json").write_text(json.dumps([{"id": 1, "text": TEXT, "spans": SPANS[1:]}]), "utf-8")
    cli("import", "ner", "a.json", "--same-file")
    assert (records()[0].fields["text"], given()) == (TEXT, {"": DAKAR})


def test_a_variant_keeps_each_span_on_its_words(cli):
    split_ner(cli)
    Path("rules.csv").write_text("from,to\nw,ou\nk,kk\n", "utf-8")
    cli("variant", "ner", "other", "--table", "rules.csv")
    marked = {
        row["text"][start:end]
        for row in exported(cli, "other")["test"]
        for start, end in zip(row["spans"]["start"], row["spans"]["end"], strict=True)
    }
    assert marked == {"Aoua", "Chidi", "Dakkar"}


@pytest.mark.parametrize(
    "answer", ["PER", "0-99:PER", "0-8:CAT", "0-8", f"{DAKAR}|{AWA}", "3-4:PER"]
)
def test_an_answer_that_does_not_fit_is_not_stored(cli, answer):
    ner(cli)
    with pytest.raises(UserError):
        sitting("ana", name="ner").label(answer)


def test_a_type_of_ones_own_has_spans_with_one_label(cli):
    own = 'type = "terms"\nanswer = "entities"\nlabels = ["a term"]\nfields = ["line"]\n'
    Path("own.toml").write_text(own, "utf-8")
    cli("new-task", "own.toml", "--lang", "eng")
    for split, text in (("train", "Use a plough now."), ("test", "We plough here.")):
        start = text.index("plough")
        row = {"line": text, "spans": [[start, start + 6, "a term"]]}
        cli("import", "terms", write_rows(f"{split}.jsonl", [row]))
    assert cli.json("baseline", "linear", "terms")["metrics"]["recall"] == 1
    assert "a term: plough" in cli("prompts", "terms", "--shots", 1).output
    assert tags_of(exported(cli, "terms")["test"]) == [["O", "B-a term", "O", "O"]]


def test_agreement_is_span_f1(cli):
    ner(cli)
    sitting("ana", name="ner").label(f"{AWA}|{DAKAR}")
    sitting("bob", name="ner").label(AWA)
    assert "Span F1 0.67" in cli("status", "ner").output
    assert records()[0].state == "disputed"


def test_names_are_proposed_for_review_and_test_still_gets_a_blind_judge(cli):
    from benchbuild.curate.annotation.judging import place
    from benchbuild.curate.annotation.marking import marked_before

    cli("new-task", "ner", "--lang", "eng")
    Path("text.txt").write_text(TEXT, "utf-8")
    Path("names.csv").write_text("name,label\nAwa,PER\nAwa Diop,per\nhom,LOC\n", "utf-8")
    city = {"id": "Q1", "labels": {"en": {"value": "Dakar"}}, "claims": {"P625": []}}
    write_rows("dump.jsonl", [city])
    cli(
        "build", "ner", "text.txt", "--set", "names=names.csv,dump.jsonl", "--set", "identify=false"
    )
    assert records()[0].proposed == f"{AWA}|{DAKAR}"
    for person, blind, shown in (("ana", True, 0), ("ana", False, 2)):
        assert len(marked_before(records()[0], person, blind=blind).agreed) == shown
    (ana := sitting("ana", "review", name="ner")).label(AWA)
    assert records()[0].label == AWA
    ana.ledger.store([place(records()[0], "test")])
    assert marked_before(records()[0], "bob", blind=False).agreed == []
    sitting("bob", "review", name="ner").label(AWA)
    assert {each.role for each in records()[0].human_judgements} == {"review", "blind"}
    assert records()[0].label == AWA


def test_real_files_come_back_exactly(cli, real_data):
    folder, nfc = real_data / "labelled", lambda text: normalize("NFC", text)
    cli("new-task", "ner", "--lang", "wol", "--name", "wolof")
    cli("import", "wolof", wolof := folder / "masakhaner-wolof/test.txt")
    slot = folder / "basqueglue/slot/val.jsonl.gz"
    rows = [json.loads(line) for line in gzip.decompress(slot.read_bytes()).splitlines()]
    labels = ",".join({tag[2:] for row in rows for tag in row["tags"]} - {""})
    cli("new-task", "ner", "--lang", "eus", "--name", "slot", "--labels", labels)
    cli("import", "slot", slot, "--split", "test")
    cli("new-task", "extractive-qa", "--lang", "vie", "--name", "xquad")
    cli("import", "xquad", xquad := folder / "xquad/xquad.vi.json.gz", "--split", "test")
    cli("export", "out")

    from seqeval.metrics.sequence_labeling import get_entities

    blocks = nfc(wolof.read_text("utf-8")).strip().split("\n\n")
    columns = [[*zip(*map(str.split, block.split("\n")), strict=True)] for block in blocks]
    for name, wanted in (("wolof", columns), ("slot", [(r["tokens"], r["tags"]) for r in rows])):
        test = load("out", name)["test"]
        assert sorted(zip(test["tokens"], map(get_entities, tags_of(test)), strict=True)) == sorted(
            (list(tokens), get_entities(list(tags))) for tokens, tags in wanted
        )
    articles = json.loads(gzip.decompress(xquad.read_bytes()))["data"]
    test = load("out", "xquad")["test"]
    assert sorted((r["context"], r["question"], r["answers"]["text"][0]) for r in test) == sorted(
        tuple(nfc(text).strip() for text in (p["context"], q["question"], q["answers"][0]["text"]))
        for article in articles
        for p in article["paragraphs"]
        for q in p["qas"]
    )


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("ner", {"text": TEXT, "label": []}),
        ("ner", {"tokens": ["Awa", "flew"], "tags": ["O", "O"]}),
        ("extractive-qa", {"context": TEXT, "question": "Who?", "answers": {"text": []}}),
    ],
)
def test_a_file_without_any_span_is_unlabelled(cli, name, row):
    assert "empty=O" in imported(cli, "test.json", [row], task=name)
    assert [record.label for record in records(name)] == [None]
    cli("import", name, "test.json", "--labels", "empty=O")
    assert [record.label for record in records(name)] == ["none"]


@pytest.mark.parametrize(
    ("name", "row", "answer"),
    [
        ("extractive-qa", {"context": TEXT, "question": "Who?", "answer": "Awa Diop"}, "0-3"),
        ("sts", {"sentence1": TEXT, "sentence2": "Awa flew.", "score": 2.5}, "4"),
    ],
)
def test_a_reviewers_small_correction_replaces_the_answer(cli, name, row, answer):
    imported(cli, "test.json", [row], task=name)
    sitting("ana", "review", name, items=[records(name)[0].id]).label(answer)
    assert records(name)[0].label == answer


def test_the_spans_of_the_export_can_be_scored(cli):
    split_ner(cli)
    rows = [{"id": row["id"], "prediction": row["spans"]} for row in exported(cli)["test"]]
    assert score(task("ner"), write_rows("mine.jsonl", rows), "mine").metrics["f1"] == 1


@pytest.mark.parametrize("name", ["test.tsv", "test.json"])
def test_characters_with_their_spaces_as_tokens_keep_the_text(cli, name):
    rows = [
        {"tokens": list("김 철수는 왔다"), "tags": ["B-PER", *["I-PER"] * 3, *"OOOO"]},
        {"tokens": list("서울에"), "tags": ["B-LOC", "I-LOC", "O"]},
    ]
    lines = ("\n".join(map("{}\t{}".format, *row.values())) for row in rows)
    imported(cli, name, rows if name == "test.json" else "## 주석\n" + "\n\n".join(lines))
    assert {(r.fields["text"], r.label) for r in records()} == {
        ("김 철수는 왔다", "0-4:PER"),
        ("서울에", "0-2:LOC"),
    }


def test_a_stray_space_among_words_joins_none_of_them(cli):
    words = ["Awa", " ", "sang", *["la"] * 10]
    imported(cli, "test.json", [{"tokens": words, "tags": ["B-PER", *"O" * (len(words) - 1)]}])
    assert records()[0].fields["text"].startswith("Awa sang la la")


@pytest.mark.parametrize(
    "answer",
    [{"answers": {"text": ["Awa"], "answer_start": [0]}}, {"answer": "Awa", "answer_start": 0}],
)
def test_the_columns_of_an_answer_are_not_called_left_out(cli, answer):
    row = {"context": TEXT, "question": "Who?", "note": "x"} | answer
    assert "left out the column note." in imported(cli, "test.json", [row], task="extractive-qa")


def test_items_gives_a_drafts_passage(cli):
    question_drafts(cli)
    cli("build", "qa", "text.txt", "--set", "shortest=10", "--set", "identify=false")
    drafts = cli.items("qa")
    assert {draft["context"] for draft in drafts} == {PASSAGE}
    assert "What to ask about" in drafts[-1]["draft_context"]


@pytest.mark.parametrize(
    ("start", "tokens"), [(9, ["Un", "'", "ora", "."]), (7, ["Un'ora", "."])], ids=["cut", "whole"]
)
def test_a_file_whose_names_stop_at_an_apostrophe_has_all_its_words_cut_there(cli, start, tokens):
    rows = [
        {"text": "Un'ora.", "spans": []},
        {"text": "Amiamo l'Italia.", "spans": [[start, 15, "LOC"]]},
    ]
    imported(cli, "test.json", rows)
    assert "Kept 0" in " ".join(cli("import", "ner", "test.json").output.split())
    seen = exported(cli)["test"]["tokens"]
    assert tokens in seen
    assert sorted(exported(cli, "ner", "--withhold-test-labels")["test"]["tokens"]) == sorted(seen)


def test_a_corrected_file_that_takes_the_ending_off_a_name_has_its_words_cut(cli):
    for end in (9, 6):
        rows = [
            {"text": "Saat 5'te.", "spans": []},
            {"text": "Ankara'da kal.", "spans": [[0, end, "LOC"]]},
        ]
        imported(cli, "test.json", rows)
    tokens = exported(cli, "ner", "--withhold-test-labels")["test"]["tokens"]
    assert sorted(tokens) == [["Ankara", "'", "da", "kal", "."], ["Saat", "5", "'", "te", "."]]


def test_a_corrected_file_gives_other_tokens_to_the_same_text_until_it_is_undone(cli):
    def state():
        return list(exported(cli)["test"]["tokens"]), Benchmark(Ledger(task("ner"))).hash

    imported(
        cli, "test.json", [{"tokens": ["在", "北京", "大学"], "tags": ["O", "B-ORG", "I-ORG"]}]
    )
    before = state()
    imported(cli, "test.json", [{"tokens": ["在", "北京大学"], "tags": ["O", "B-ORG"]}])
    tokens, hash = state()
    assert tokens == [["在", "北京大学"]]
    assert hash != before[1]
    undo(task("ner"), history(task("ner"))[-1].id)
    assert state() == before


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("weibo.conll.dev", "validation"),
        ("train", "train"),
        ("esp.testa", "validation"),
        ("esp.testb", "test"),
    ],
)
def test_a_split_may_be_the_end_of_a_files_name_or_all_of_it(cli, name, split):
    imported(cli, name, "Ana B-PER\ncame O\n\nRain O\n. O\n")
    assert {each.split for each in records("ner")} == {split}


@pytest.mark.parametrize(
    "blank",
    [{"text": "", "answer_start": 0}, {"text": "a ford", "answer_start": -1}, [0, ""], [-1, "a"]],
)
def test_an_answer_may_differ_in_case_and_one_without_a_place_is_left_out(cli, blank):
    bridge = {"text": "the Bridge", "answer_start": 0}
    rows = [
        {"context": PASSAGE, "question": question, "answers": answers}
        for question, answers in {"What?": [blank, bridge], "Why?": [blank], "Who?": []}.items()
    ]
    imported(cli, "a.json", rows, task="extractive-qa")
    labels = {each.fields["question"]: each.label for each in records("extractive-qa")}
    assert labels == {"What?": "0-10", "Why?": None, "Who?": "none"}
