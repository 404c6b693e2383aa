"""The same items, imported in two languages and split apart. A model wrote the texts."""

import pytest
from releases import everything_in
from samples import sitting, task, write_rows

from benchbuild.core.items import digest
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.translating.matching import translations_in

WITHHOLD = "--withhold-test-labels"


def row(name, opening, number):
    text, start = f"{opening} {digest(opening, number)} Dakar", len(opening) + 18
    if name == "ner":
        return {"text": text, "spans": [[start, start + 5, ("PER", "LOC", "ORG")[number % 3]]]}
    if name == "extractive-qa":
        text += " and so on" * (number * 5 % 12)
        return {"context": text, "question": f"{opening} {number}?", "answer": "Dakar"}
    return {"premise": text, "hypothesis": f"{opening} {number}.", "label": number % 3}


def parallel(cli, name, id_of=digest, in_test=range(6, 12), shift=0):
    for code, opening, test in (("eng", "Here is", range(6)), ("fra", "Voici", in_test)):
        cli("new-task", name, "--lang", code)
        rows = [
            row(name, opening, n + shift * (code == "fra"))
            | {"id": id_of(n), "split": "test" if n in test else "train"}
            for n in range(12)
        ]
        cli("import", f"{code}/{name}", write_rows(f"{code}.jsonl", rows))
    return translations_in(Ledger(task(f"eng/{name}")), Ledger(task(f"fra/{name}")))


@pytest.mark.parametrize(
    ("name", "id_of"),
    [("extractive-qa", digest), ("extractive-qa", str), ("ner", str), ("nli", str)],
)
def test_one_languages_train_does_not_give_the_others_test(cli, name, id_of):
    assert len(parallel(cli, name, id_of)) == 12
    assert "shows 6 of the 6 withheld" in cli("export", "out", WITHHOLD, fails=True).stderr


@pytest.mark.parametrize("name", ["extractive-qa", "ner"])
def test_files_that_only_count_their_rows_alike_are_not_parallel(cli, name):
    assert not parallel(cli, name, str, shift=1)
    cli("export", "out", WITHHOLD)


def test_parallel_files_with_the_same_splits_are_released(cli):
    parallel(cli, "extractive-qa", in_test=range(6))
    assert "left out" not in cli("export", "out", WITHHOLD).stdout


@pytest.mark.parametrize("first_id", [0, 30])
def test_a_later_batch_does_not_hide_that_two_files_are_parallel(cli, first_id):
    for code, opening, test in (("eng", "Here is", range(15)), ("fra", "Voici", range(15, 30))):
        cli("new-task", "nli", "--lang", code)
        rows = [
            row("nli", opening, n) | {"id": n, "split": "test" if n in test else "train"}
            for n in range(30)
        ]
        cli("import", f"{code}/nli", write_rows(f"{code}.jsonl", rows))
        more = [row("nli", code, n + len(opening)) | {"id": first_id + n} for n in range(12)]
        cli("import", f"{code}/nli", write_rows(f"{code}-train.jsonl", more))
    assert "shows 15 of the 15 withheld" in cli("export", "out", WITHHOLD, fails=True).stderr


@pytest.mark.parametrize("name", ["extractive-qa", "ner", "nli"])
@pytest.mark.parametrize("how", ["private", "erased", "only these"])
def test_the_translation_of_a_withdrawn_item_waits_for_review(cli, name, how):
    id, translation = min(parallel(cli, name, str).items())
    text = translation.fields[task(f"fra/{name}").type.texts[0].name]
    if how == "private":
        sitting("ana", "review", f"eng/{name}", items=[id]).reject("private")
    else:
        options = ["--only-these"] if how == "only these" else []
        assert translation.id in cli("redact", "--item", id, "--yes", *options).stdout
    cli("export", "out")
    assert text not in everything_in("out")
    sitting("ben", "review", f"fra/{name}", items=[translation.id]).label(translation.label)
    cli("export", "out")
    assert text in everything_in("out")


def test_erasing_holds_back_nothing_in_a_file_that_only_counts_its_rows_alike(cli):
    parallel(cli, "ner", str, shift=1)
    cli("redact", "--item", min(Ledger(task("eng/ner")).records), "--yes")
    assert "left out" not in cli("export", "out").stdout
