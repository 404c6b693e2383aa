import pytest
from audited import CYRILLIC, add, found, ledger, make, numbers, rows

from benchbuild.audit.text_defects import finders
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.blind_labels import first_labels
from benchbuild.workflows.sitting import Sitting


def blemishes(text):
    found = finders([text]).items()
    return [(code, text[b.start : b.end], b.fixed) for code, find in found for b in find(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Мiнск вялікі", ("mixed-script", "Мiнск", "Мінск")),
        ("хлеб i соль", ("mixed-script", "i", "і")),
        ("кöр", ("mixed-script", "кöр", "кӧр")),
        ("у Officе", ("mixed-script", "Officе", "Office")),
        ("кIант", ("mixed-script", "кIант", None)),
        ("банкCredit", ("mixed-script", "банкCredit", None)),
        ("a wοrd", ("mixed-script", "wοrd", "word")),
        ("բարeւներ", ("mixed-script", "բարeւներ", None)),
        ("сям’я, аб’ява, з'ява", ("apostrophes", "'", "’")),
        ("salt &amp; pepper", ("markup", "&amp;", "&")),
        ("a &#27; b", None),
        ("one<br/>two", ("markup", "<br/>", None)),
        ("soft\xadly", ("markup", "\xad", "")),
        ("see [[Minsk|the city]]", ("markup", "[[Minsk|the city]]", None)),
        ("itâ€™s", ("markup", "â€", None)),
        ("a  b", ("spaces", "  ", " ")),
    ],
)
def test_blemishes(text, expected):
    assert blemishes(text) == ([expected] if expected else [])


@pytest.mark.parametrize(
    "text",
    [
        "Я купіў iPhone у Google-краме, вітамін C і Twitter'ам",
        "5 μm, xʷməθkʷəy̓əm",
        "O‘zbekiston, to‘g‘ri, ma’no",
        "'quoted' and ‘quoted’, isn't it",
        'AT&T; R&D; 3 < 5 > 2 [sic] <name> 2**3 "He said "no""',
        "他用iPhone说‘好’的，卡拉OK店",
        "קניתי בAmazon",
        "می\u200cروم",
    ],
)
def test_what_only_looks_like_a_blemish(text):
    assert not blemishes(text)


def marked(cli):
    table = [
        {
            "word": "каса",
            "sentence1": 'Мiнск &amp;  ""вёска"": <b>кaса</b> тут.',
            "sentence2": "Гэта <b>каса</b> і сям’я.",
            "ana": "same",
            "bea": "same",
        }
    ]
    make(cli, table, "wic", "--annotators", "ana,bea", "--split", "test", lang="bel")
    return cli.items("wic")[0]


def test_a_repair_keeps_marks_and_labels_and_can_be_undone(cli):
    before, data = marked(cli), Benchmark(ledger("wic")).hash
    left = cli.json("check", "--repair", "--only", "markup,mixed-script,spaces")
    (item,) = cli.items("wic")
    assert not left
    assert item["sentence1"] == 'Мінск & "вёска": каса тут.'
    assert item["sentence1"][item["start1"] : item["end1"]] == "каса"
    assert (item["id"], item["label"]) == (before["id"], "same")
    assert list(first_labels(ledger("wic")).values()) == [{"ana": "same", "bea": "same"}]

    Sitting(ledger("wic").task, "cai", "label", items=[item["id"]]).label("same")
    cli("check", "--undo-repair")
    assert cli.items("wic") == [before]
    assert Benchmark(ledger("wic")).hash == data
    assert cli.json("status", "wic")["judgements"] == 3
    assert "no repair to undo" in cli("check", "--undo-repair", fails=True).output


def test_repairs_are_undone_one_by_one(cli):
    states = [marked(cli)]
    for code in ("spaces", "mixed-script"):
        cli("check", "--repair", "--only", code)
        states += cli.items("wic")
    assert len({state["sentence1"] for state in states}) == 3
    for state in states[1::-1]:
        cli("check", "--undo-repair")
        assert cli.items("wic") == [state]


def test_undoing_leaves_what_a_person_edited_since(cli):
    make(cli, [{"sentence": text, "label": 1} for text in ("a  b", "c  d")])
    cli("check", "--repair", "--only", "spaces")
    first = cli.items("sentiment")[0]["id"]
    Sitting(ledger().task, "ana", "review", items=[first]).edit({"sentence": "mine"})
    assert "Left 1 item" in cli("check", "--undo-repair").output
    assert [item["sentence"] for item in cli.items("sentiment")] == ["mine", "c  d"]


def test_a_repair_spares_minimal_pairs_and_what_was_waived(cli):
    texts = {"it`s so": 0, "it's so": 1, "don't  go": 1}
    make(cli, [{"sentence": text, "label": label} for text, label in texts.items()], "cola")
    cli("check", "--waive", "spaces", "--reason", "As the source has them.")
    assert "Left 1 " in cli("check", "--repair").output
    assert [item["sentence"] for item in cli.items("cola")] == list(texts)


@pytest.mark.parametrize(
    ("word", "sentence", "span", "misses"),
    [
        ("bank", "The bank is shut.", (4, 8), False),
        ("bank", "The banks are shut.", (4, 8), False),
        ("bank", "The banks are shut.", (4, 9), False),
        ("go", "She went home.", (4, 8), False),
        ("银行", "他去银行了", (2, 4), False),
        ("bank", "The bank is shut.", (5, 9), True),
        ("bank", "The bank is shut.", (12, 16), True),
        ("go", "She went home.", (5, 8), True),
    ],
)
def test_marks(cli, word, sentence, span, misses):
    row = {"word": word, "sentence1": sentence, "start1": span[0], "end1": span[1]}
    make(cli, [row | {"sentence2": word, "start2": 0, "end2": len(word)}], "wic")
    assert bool(found("mark", "wic")) == misses


def test_personal_data_is_found_and_never_quoted(cli):
    texts = ["Write to ana@example.org.", "Call +375 29 123-45-67.", "Ask @ana_k"]
    texts += ["@user and @USER, [email]", "See example.org: 12 500 000 in 1990-2000."]
    make(cli, [{"id": n, "sentence": text} for n, text in enumerate(texts)])
    finding = found("personal-data")["personal-data"]
    assert sorted(numbers(finding)) == [0, 1, 2]
    assert "ana" not in repr(finding)


def test_text_in_another_script_than_was_declared(cli):
    make(cli, rows(12, letters=("ᱛᱜᱝᱞᱠ", "ᱚᱟᱤ")), lang="sat_Beng")
    finding = found("wrong-script")["wrong-script"]
    assert len(finding.items) == 12 and "Olck" in finding.message


def test_a_few_items_in_another_script_or_language(cli):
    make(cli, rows())
    assert not found("wrong-script") and not found("wrong-language")
    texts = [
        "This is what they should have thought about before.",
        rows(1, 0, CYRILLIC)[0]["sentence"],
    ]
    add(cli, "sentiment", [{"id": 900 + n, "sentence": text} for n, text in enumerate(texts)])
    english = found("wrong-language")["wrong-language"]
    assert numbers(english) == [900] and "English" in english.message
    assert numbers(found("wrong-script")["wrong-script"]) == [901]


def with_sentences(cli, language, texts):
    cli("new-task", "sentiment", "--lang", language)
    add(cli, "sentiment", [{"id": n, "sentence": text} for n, text in enumerate(texts)])


def test_check_doubts_only_what_a_builder_would_drop(cli):
    texts = ["Дощ ішов усю ніч.", "Діти щиро раділи першому снігу.", "Я ещё не читал эту книгу."]
    with_sentences(cli, "ukr", texts)
    assert numbers(found("wrong-language")["wrong-language"]) == [2]


def test_burmese_in_zawgyi(cli):
    zawgyi, unicode = "ဒီဆိုင္က ထမင္းဟင္း အရမ္းေကာင္းတယ္။", "ဒီဆိုင်က ထမင်းဟင်း အရမ်းကောင်းတယ်။"
    with_sentences(cli, "mya", [unicode, zawgyi])
    assert numbers(found("zawgyi")["zawgyi"]) == [1]


def test_real_belarusian_and_russian(cli, real_data):
    cli("new-task", "sib", "--lang", "bel")
    cli("import", "sib", real_data / "sib200/rus_Cyrl/dev.tsv")
    assert len(found("wrong-language", "sib")["wrong-language"].items) > 90
    cli("import", "sib", real_data / "sib200/bel_Cyrl/train.tsv")
    doubted = found("wrong-language", "sib")["wrong-language"].items
    records = ledger("sib").records
    assert len(doubted) > 50 and {records[id].split for id in doubted} == {"validation"}


def test_common_voices_latin_i_is_fixed(cli, real_data):
    cli("new-task", "sentiment", "--lang", "bel")
    cli("import", "sentiment", real_data / "text/common-voice-be.txt")
    assert found("mixed-script")
    assert not cli.json("check", "--repair", "--only", "mixed-script")
    assert not any("i" in item["sentence"] for item in cli.items("sentiment"))


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "iso8859-5", "cp866", "cp737"])
def test_utf8_that_was_read_in_another_encoding_is_an_error_and_is_not_fixed(cli, encoding):
    table = rows(30, letters=("пткмнлЭ", "аіу"))
    for row in table:
        row["sentence"] = row["sentence"].encode().decode(encoding, "ignore")
    make(cli, table)
    add(cli, "sentiment", rows(12, seed=1, letters=CYRILLIC), file="sound.jsonl")
    finding = found("garbled")["garbled"]
    assert (finding.severity, len(finding.items)) == ("error", 30)
    assert not found("markup")
    before = cli.items("sentiment")
    cli("check", "--repair", "--only", "markup,mixed-script,apostrophes")
    assert cli.items("sentiment") == before
    assert "garbled" in cli("publish", "us/it", "--dry-run", fails=True).stderr


@pytest.mark.parametrize(
    "letters", [("мпстМ", "іўё"), ("βγδκλμνπ", "αεο"), ("ÃÂÉ", "çõo"), CYRILLIC]
)
def test_true_text_is_not_taken_for_garbled(cli, letters):
    make(cli, rows(30, letters=letters))
    assert not found("garbled")


@pytest.mark.parametrize(
    ("text", "fixed"),
    [
        ('"Er sagte: ""Nein."""', 'Er sagte: "Nein."'),
        ('"Sie sei „neu."""', 'Sie sei „neu."'),
        ('So war es. "Der ""Deal"" gilt." Gut.', 'So war es. Der "Deal" gilt. Gut.'),
        ('Der ""Deal"" gilt.', 'Der "Deal" gilt.'),
        ('"Ein ganzes Zitat."', '"Ein ganzes Zitat."'),
    ],
)
def test_a_repair_takes_off_the_quotes_of_a_csv_cell(cli, text, fixed):
    make(cli, [{"sentence": text, "label": 1}])
    cli("check", "--repair", "--only", "markup")
    assert [record.fields["sentence"] for record in ledger()] == [fixed]


def test_twins_that_differ_in_a_capital_or_a_sharp_s_are_no_duplicates(cli):
    texts = ["Ich gehe zu fuß.", "Ich gehe zu Fuß.", "Er trinkt in Massen.", "Er trinkt in Maßen."]
    table = [{"sentence": text, "label": n % 2} for n, text in enumerate(texts)]
    make(cli, table, "cola")
    make(cli, table)
    assert not found("duplicate", "cola")
    assert len(found("duplicate")["duplicate/labels"].items) == 4


def test_a_defect_in_a_shared_text_counts_in_each_item(cli):
    shared = {"premise": "One &amp; two.", "label": "entailment"}
    make(cli, [shared | {"hypothesis": text} for text in ("One.", "Two.", "Both.")], "nli")
    assert found("markup", "nli")["markup"].message.endswith(": 3 in 3 items.")
