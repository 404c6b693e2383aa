"""The account of how each task was made, on the card and in `report --methods`."""

import shutil
import subprocess
from pathlib import Path

import pytest
from releases import open_format_1
from samples import configure, sitting, task, write_rows

import benchbuild as bb
from benchbuild.core.resources import type_names
from benchbuild.curate.ledger import Ledger
from benchbuild.release.account.gathering import builder_methods
from benchbuild.release.citations import find_citations
from benchbuild.tasks import find_type

WORDS = ["harbour", "violin", "meadow", "lantern", "glacier", "pepper", "saddle", "orchard"]
NAMES = ("negative", "positive")


def methods(cli, *options):
    return cli("report", "--methods", *options).stdout


def rows(split, numbers, **more):
    return [
        {"sentence": f"{WORDS[n]} " * 4 + WORDS[n], "label": NAMES[n % 2], "split": split} | more
        for n in numbers
    ]


def imported(cli, given, *options, file="Interview with Zosia.jsonl"):
    if not Path("benchbuild.toml").exists():
        cli("new-task", "sentiment", "--lang", "eng")
    cli("import", "sentiment", write_rows(file, given), *options)


def test_imported_answers_are_counted_though_their_judge_reviews_here(cli):
    given = [row | {"ana": row["label"], "ben": row["label"]} for row in rows("train", range(4))]
    given[0]["ben"], given[1]["ben"] = "positive", "negative"
    given[0]["label"] = given[2]["label"] = given[3]["label"] = ""
    imported(cli, given, "--annotators", "ana,ben")
    sitting("ana", "review").label("negative")
    text = methods(cli)
    assert "Of their 8 final answers, 7 came from imported files." in text
    assert "1 disputed, then settled by an imported final label" in text
    assert "as they stood" not in text


def test_every_builder_is_described():
    assert builder_methods().keys() == {name for name in type_names() if find_type(name).builder}


def test_only_settings_that_had_an_effect_are_recorded(cli):
    def recorded(name, text, file):
        cli("new-task", name, "--lang", "mlt")
        Path(file).write_text(text, "utf-8")
        cli("build", name, file)
        [step] = Ledger(task(name)).journal.steps
        return step.header.settings

    good, bad = "Il-kelb jiekol il-laħam.", "Il-kelb jieklu il-laħam."
    pairs = recorded("translation", f"mlt\teng\n{good}\tThe dog eats the meat.\n", "pairs.tsv")
    assert pairs.keys() == {"lines", "max_words", "seed"}
    judged = recorded("cola", f"sentence,label\n{good},1\n{bad},0\n", "judged.csv")
    assert judged["max_words"] == "60"
    assert judged.keys().isdisjoint({"reasons", "identify", "similarity", "pairs_per_form"})
    raw = recorded("sentiment", good, "raw.txt")
    assert (raw["identify"], raw["similarity"]) == ("by script only", "0.9")


def test_errors_that_a_program_made_are_called_so(cli):
    cli("new-task", "cola", "--lang", "eng")
    lines = [f"She took part in the {word} festival." for word in WORDS[:4]]
    Path("Zosia.txt").write_text("\n".join([*lines, "We stayed at home all day."]))
    Path("forms.csv").write_text("Wrong;Right;Phenomenon\nmade part;took part;Calque\n")
    cli("build", "cola", "Zosia.txt", "--reference", "forms.csv", "--set=identify=false")
    for person in ("ana", "ben"):
        at = sitting(person, name="cola")
        while at.current:
            at.label(at.current.proposed)
    cli("split", "cola")
    cli("export", "out")
    card, text = Path("out/README.md").read_text("utf-8"), methods(cli)
    account = card[card.index("### Sources") : card.index("### Baselines")]
    assert account.strip() in text
    for said in (
        "a copy with an error that a program made",
        "| sentences in which no error can be made | 1 |",
        "identify = false; ",
        "pairs_per_form = 6; ",
        "reference = (given)",
        "| phenomenon | calque |",
        "An item needs 2 judges, and all of its judges must agree.",
    ):
        assert said in account
    assert "judged under these guidelines" not in card
    header = next(task("cola").journal.glob("*.jsonl")).read_text("utf-8").partition("\n")[0]
    assert not any(name in card + text + header for name in ("Zosia", "forms.csv"))


def test_counts_follow_a_corrected_file_and_undo(cli):
    imported(cli, [*rows("train", [0, 1, 2]), *rows("train", [2])])
    imported(cli, rows("test", [3, 4]), file="b.jsonl")
    before = methods(cli)
    assert "The import read 6 rows, and gave 5 candidates." in before
    imported(cli, rows("test", [3, 4, 5]), file="b.jsonl")
    corrected = methods(cli)
    assert "The import read 7 rows, and gave 6 candidates." in corrected
    assert "already in the task" not in corrected
    cli("undo", "sentiment", cli.json("history", "sentiment")[-1]["id"], "--yes")
    assert methods(cli) == before


def test_what_two_clones_both_did_counts_once(cli):
    imported(cli, rows("train", range(4)))
    alone, journal = methods(cli), task().journal
    shutil.move(journal, "theirs")
    journal.mkdir()
    imported(cli, rows("train", range(4)))
    shutil.copytree("theirs", journal, dirs_exist_ok=True)
    assert len(cli.json("history", "sentiment")) == 2
    assert methods(cli) == alone


def test_disputes_and_rejections_are_counted_without_what_people_typed(cli):
    imported(cli, [row | {"label": ""} for row in rows("train", range(5))])
    answers = dict(zip(WORDS, ["negative", "positive", "positive"], strict=False))
    reasons = {WORDS[3]: "Broken text", WORDS[4]: "Zosia said so"}
    for person in ("ana", "ben"):
        at = sitting(person)
        while at.current:
            word = at.current.fields["sentence"].split()[0]
            if word in reasons:
                at.reject(reasons[word])
            else:
                at.label(answers[word] if person == "ana" else "negative")
    sitting("carl", "review").label("positive")
    text = methods(cli)
    assert "settled 1 dispute. 1 item is left out as disputed (20.0% of the 5" in text
    assert "| Rejected: broken text | 1 |\n" in text
    assert "| Rejected for another reason | 1 |\n" in text
    assert "Zosia" not in text


def test_one_judge_is_not_called_agreement(cli):
    imported(cli, [row | {"label": ""} for row in rows("train", [0])])
    path = task().folder / "task.toml"
    path.write_text('type = "sentiment"\nlabels = ["negative", "positive"]\ngold.judges.train = 1')
    sitting("ana").label("positive")
    assert "1 given by one person" in methods(cli)


def test_examples_hold_no_test_text_name_or_erased_text(cli):
    train = rows("train", range(5))
    train[0]["sentence"] = "So he said: " + rows("test", [7])[0]["sentence"]
    train[1]["sentence"] = "Ask Zosia about the violin."
    imported(cli, [*train, *rows("validation", [5]), *rows("test", [6])])
    cli("new-task", "sentiment", "--lang", "eng", "--name", "other")
    cli("import", "other", write_rows("other.jsonl", rows("test", [7])))
    cli("person", "zosia", "--consent")
    erased = next(item for item in cli.items("sentiment") if WORDS[2] in item["sentence"])
    cli("redact", "--item", erased["id"], "--yes")
    text = methods(cli)
    assert [word for word in WORDS if word in text] == WORDS[3:5]
    assert "| Erased | 1 |" in text


def test_the_team_can_choose_the_examples(cli):
    imported(cli, rows("train", range(8)))
    unshown = next(item for item in cli.items("sentiment") if item["sentence"] not in methods(cli))
    configure("sentiment", "labels =", f'examples = ["{unshown["id"]}"]\nlabels =')
    assert unshown["sentence"] in methods(cli)


def test_flores_text_is_never_an_example(cli):
    imported(cli, rows("train", range(4)), "--credit", "FLORES-200")
    text = methods(cli)
    assert not any(word in text for word in WORDS)
    assert "@misc{nllb2022," in text


def test_withheld_labels_and_their_tags_change_nothing(cli):
    texts = []
    for labels, domain in ((NAMES, "news"), (("positive", "positive"), "complaints")):
        test = rows("test", [4, 5], domain=domain)
        test = [row | {"label": label} for row, label in zip(test, labels, strict=True)]
        imported(cli, [*rows("train", range(4), domain="news"), *test])
        texts.append(methods(cli, "--withhold-test-labels"))
    assert texts[0] == texts[1]
    assert "| domain | news | 4 | – |" in texts[0]
    assert "| domain | complaints | 0 | 2 |" in methods(cli)


def test_an_anonymous_section_names_nobody(cli):
    imported(cli, rows("train", range(2)) + rows("test", [2, 3]), "--credit", "Kowalska's notes")
    cli("statement", "authors=Ann Kowalska", "consent=Kowalska paid 20 EUR an hour.")
    predictions = [{"id": item["id"], "prediction": "positive"} for item in cli.items("sentiment")]
    tested = {item["id"] for item in cli.items("sentiment") if item["split"] == "test"}
    file = write_rows("p.jsonl", [row for row in predictions if row["id"] in tested])
    cli("score", "sentiment", file, "--model", "/home/zosia/kowalska-bert")
    assert "Kowalska paid 20 EUR" in methods(cli)
    for form in ("markdown", "latex"):
        text = methods(cli, "--anonymous", "--format", form).lower()
        assert "paid 20 eur" in text and "-bert" in text
        assert "kowalska" not in text and "zosia" not in text


def test_an_anonymous_statement_hides_a_name_as_commands_show_it(cli):
    imported(cli, rows("train", range(2)), "--as", "zosia")
    imported(cli, rows("train", range(2)), "--as", "benedek", file="b.jsonl")
    cli("statement", "authors=The Team;", "annotators=zosia and benedek are the team's teachers.")
    cli("export", "out", "--anonymous")
    for text in (methods(cli, "--anonymous"), Path("out/README.md").read_text("utf-8")):
        assert "are the team's teachers" in text
        assert "zosia" not in text and "benedek" not in text


def test_older_items_are_said_to_be_unrecorded(cli):
    open_format_1()
    text = methods(cli)
    assert "the method, the settings and what was dropped are not recorded" in text
    assert "Nothing was dropped" not in text and "Its settings were" not in text


def test_only_known_works_get_bibtex():
    models = ["FacebookAI/xlm-roberta-base", "ana/xlm-roberta-base-tuned"]
    known, lacking = find_citations(["FLORES and SIB-200", "Our notes"], models)
    assert [each.key for each in known] == [
        "nllb2022",
        "adelani2023sib200",
        "conneau2019unsupervised",
    ]
    assert lacking == ["Our notes", models[1]]


def test_options_that_do_not_fit_are_refused(cli):
    cli("new-task", "sentiment", "--lang", "eng")
    assert "nothing to describe" in cli("report", "--methods", fails=True).output
    imported(cli, rows("train", range(2)))
    for options in (["--format=csv"], ["--json"], ["-o", "methods.html"]):
        cli("report", "--methods", *options, fails=True)
    assert "only with --methods" in cli("report", "--anonymous", fails=True).output
    assert not Path("methods.html").exists()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex")
def test_the_latex_compiles_whatever_the_text(cli):
    texts = [r"Дзень ў \input{x} 100% $ & # _ ~", "[ሰላም] \\end{document} مرحبا"]
    given = [
        row | {"sentence": text} for row, text in zip(rows("train", [0, 1]), texts, strict=True)
    ]
    imported(cli, given, "--credit", "[Notes] & 100% of a long name of a source")
    cli("import", "sentiment", write_rows("t.jsonl", rows("test", [2, 3])))
    cli("baseline", "majority", "sentiment")
    assert [path.name for path in bb.write_methods(bb.methods(), "paper")] == [
        "methods.md",
        "methods.tex",
    ]
    assert "Дзень" in Path("paper/methods.tex").read_text("utf-8")
    command = [
        "pdflatex",
        "-draftmode",
        "-interaction=nonstopmode",
        "-halt-on-error",
        "methods.tex",
    ]
    done = subprocess.run(command, capture_output=True, cwd="paper")
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]


def test_a_language_that_could_not_be_identified_is_called_so(cli):
    cli("new-task", "ner", "--lang", "mlt")
    Path("a.txt").write_text("\n".join(f"Dan huwa ktieb dwar {word}." for word in WORDS))
    cli("build", "ner", "a.txt")
    header = next(task("ner").journal.glob("*.jsonl")).read_text("utf-8").partition("\n")[0]
    assert '"identify":"by script only"' in header


def test_imported_labels_are_not_credited_to_the_guidelines(cli):
    imported(cli, [*rows("train", [0, 1, 2]), *rows("test", [3, 4])])
    cli("export", "out")
    card = Path("out/README.md").read_text("utf-8")
    assert "No released item is recorded as judged under these guidelines." in card


def test_the_linear_baseline_says_what_it_was_trained_on(cli):
    leaking = {"sentence": "lantern " * 4 + "lantern. Yes.", "label": "negative", "split": "train"}
    imported(cli, [*rows("train", [0, 1, 2]), leaking, *rows("test", [3, 4])])
    cli("baseline", "linear", "sentiment")
    text = methods(cli)
    assert "character n-grams of length 1-5. Training items removed for holding" in text
    assert "or by item with under 5 groups" in text


def test_the_precision_is_that_of_the_main_metric(cli):
    cli("new-task", "cola", "--lang", "eng")
    given = [row | {"label": n % 2} for n, row in enumerate(rows("test", range(4)))]
    cli("import", "cola", write_rows("a.jsonl", given))
    assert "With 4 test items, an MCC near 0 is known to within 98.0 points" in methods(cli)


def test_a_small_test_of_spans_is_a_limit(cli):
    cli("new-task", "ner", "--lang", "eng")
    Path("test.txt").write_text("Ana B-PER\nsang O\n\nBen B-PER\nleft O\n")
    cli("import", "ner", "test.txt")
    assert "With 2 items in test, scores are imprecise." in cli("check", "ner").stdout
    assert "With 2 test items, scores are imprecise." in methods(cli)
    with pytest.raises(bb.UserError, match="baseline linear eng/ner"):
        task("ner").require_labels("the majority baseline")
