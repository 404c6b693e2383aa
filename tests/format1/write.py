"""How this folder was made, by the first release (commit 1072be0). Never run it with a later one.

    cd tests/format1; PYTHONPATH=FIRST_RELEASE/src:FIRST_RELEASE/tests python write.py

The text is model-written, and the judges are placeholders whose answers this script gives.
`expected.json` holds what that release itself read from the project.
"""

import json
import shlex
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pyarrow.parquet
import tiny_encoders
import tiny_llms
from benchbuild.core.funnel import Funnel
from benchbuild.curate.judging import retag
from benchbuild.curate.packs.workbook import ANSWER
from benchbuild.curate.writing import Filled
from conftest import Cli
from samples import configure, sitting, task, write_rows

from benchbuild.core.items import Candidate, Item, Source
from benchbuild.curate.ledger import Ledger
from benchbuild.project.folders import Project
from benchbuild.workflows import checking, human
from benchbuild.workflows.adding import add_candidates
from benchbuild.workflows.packing import pack

HERE = Path(__file__).resolve().parent
CREDIT = "--licence MIT --credit 'Model-written and model-labelled'"
THINGS = ["soup", "film", "train", "hotel", "song", "café", "book", "garden", "lesson", "bread"]
OWN_TYPE = """type = "idiom"
question = "Is the marked phrase meant literally?"
labels = ["no", "yes"]

[[fields]]
name = "sentence"
group = "sentence"

[[fields]]
name = "phrase"
marks = "sentence"
"""
cli = Cli()


def run(*commands):
    for command in commands:
        cli(*shlex.split(command))


def id_of(words, name="sentiment"):
    return next(item["id"] for item in cli.items(name) if words in item["sentence"])


def at(words, judge, mode="label"):
    return sitting(f"judge-{judge}", mode, items=[id_of(words)])


def imported():
    run("new-task sentiment --lang eng")
    configure(
        "sentiment", "1500, validation = 250, test = 250", "0.4, validation = 0.2, test = 0.4"
    )
    rows = [
        {"sentence": f"The {thing} was {word}.", "judge-a": label, "judge-b": label}
        for thing in THINGS
        for word, label in (("awful", "negative"), ("lovely", "positive"))
    ]
    rows[0]["judge-b"] = rows[2]["judge-b"] = "positive"
    run(f"import sentiment {write_rows('rated.jsonl', rows)} --annotators judge-a,judge-b {CREDIT}")
    texts = ["It's fine, I guess.", "What a day", "NA", "Erase this line.", "Two copies differ."]
    write_rows(
        "open.jsonl", ({"sentence": text} for text in [*texts, "Rain again.", "Sun at last."])
    )
    run(f"import sentiment open.jsonl --domain talk {CREDIT}")
    moved = write_rows("moved.jsonl", [{"sentence": "A dull\u2028evening.", "label": "negative"}])
    run(*(f"import sentiment {moved} {CREDIT} {more}" for more in ("", "--split train")))


def judged():
    at("soup was awful", "c", "review").label("negative")
    first = at("I guess", "a")
    first.label("positive")
    first.back()
    first.edit({"sentence": "It’s fine, I guess."})
    second = at("What a day", "b")
    second.label("negative")
    second.undo()
    second.edit({"sentence": "What a fine day!"})
    second.label("positive")
    at("What a fine", "gone").label("positive")
    at("NA", "a").reject("not a sentence")
    third = at("Rain again", "c")
    third.comment("It depends on the farmer.")
    third.skip()
    third.ledger.store(retag(third.ledger.records[id_of("Rain again")], {"domain": "weather"}))
    at("Sun at last", "d").label("negative")
    for number, clone in enumerate([at("Two copies", "a"), at("Two copies", "b")], 3):
        clone.edit({"sentence": f"{number} copies differ."})
    run(
        "person judge-a --variety Standard --consent --credit 'Judge A'",
        "person judge-d --no-consent",
        "redact --person judge-gone --yes",
        f"redact --item {id_of('Erase this')} --yes",
        "split sentiment",
        "share sentiment --among judge-e,judge-f --checks 1",
    )
    judge = sitting("judge-e")
    while "judge-e" not in judge.current.given_to("check"):
        judge.forward()
    judge.label(judge.current.label)


def built():
    run("new-task rte --lang eng")
    source = Source("facts.txt", "line 1", "CC0-1.0", "Model-written", {"statement": "S1"})
    drafts = [
        Item(f"{n:016x}", {"text": text}, source, draft=True, context={"Statement": text})
        for n, text in enumerate(["The bridge opened in 1950.", "The lake is 12 km long."], 1)
    ]
    pairs = [
        Candidate(
            Item(f"{n:016x}", {"text": "Ice is cold.", "hypothesis": h}, source), label, basis
        )
        for n, h, label, basis in [
            (3, "Ice is not hot.", "entailment", "builder"),
            (4, "Ice is blue.", "not_entailment", "suggestion"),
        ]
    ]
    add_candidates(Ledger(task("rte")), [*map(Candidate, drafts), *pairs], Funnel(), {})
    run("accept rte --as judge-a")
    hypotheses = {"entailment": "It opened after 1900.", "not_entailment": "It opened in 1850."}
    values = drafts[0].fields | {f"hypothesis.{key}": text for key, text in hypotheses.items()}
    writer = sitting("judge-a", name="rte", items=[drafts[0].id])
    writer.fill_draft(Filled(values, tags={"reasoning": "comparison"}))


def own_type_and_variant():
    Path("idiom.toml").write_text(OWN_TYPE, "utf-8")
    rows = [
        {"sentence": "😀 Her joke <b>broke the ice</b>.", "label": "no"},
        {"sentence": "𞤀𞤣: the ship <b>broke the ice</b>.", "label": "yes"},
    ]
    Path("rules.csv").write_text("from,to\nthe,ðe\n", "utf-8")
    run(
        "new-task idiom.toml --lang eng",
        f"import idiom {write_rows('test.jsonl', rows)} {CREDIT}",
        "variant idiom respelt --table rules.csv",
        "baseline majority idiom",
    )


def scored():
    tiny_encoders.save_tiny(Path("tiny-encoder"))
    tiny_llms.save_tiny(Path("tiny-llm"))
    tested = [item for item in cli.items("sentiment") if item["split"] == "test"]
    write_rows("guesses.jsonl", ({"id": item["id"], "prediction": "positive"} for item in tested))
    human.deal([task()], ["judge-h"], Path("packs"), 2)
    for trial in human.trials([task()], "judge-h"):
        while trial.current:
            trial.label(trial.current.label)
    run(
        *(f"baseline {name} sentiment" for name in ("majority", "linear", "human")),
        "baseline finetune sentiment --model tiny-encoder --epochs 1 --seeds 1 --max-length 64",
        "baseline llm sentiment --model tiny-llm",
        "score sentiment guesses.jsonl --model placeholder --kind llm --parameters 1B",
    )


def packed():
    def answers(made, name, *rows, **more):
        Path(name).write_text(json.dumps({"pack": made.id, "answers": rows, **more}), "utf-8")

    first = pack(task("rte"), "judge-b", Path("b.html"), only="items", limit=1)
    answers(first, "b.json", {"number": 1, "revision": 1, "label": "entailment", "seconds": 4})
    run("merge b.json")
    # These two stay outstanding, for a later release to merge.
    page = pack(task(), "judge-f", Path("f.html"))
    rows = [{"number": n, "revision": 1, "label": "positive"} for n in (1, 2)]
    answers(page, HERE / "returned.json", *rows, about={"revision": 1, "consent": True})
    pack(task("rte"), "judge-g", Path("g.xlsx"), only="items")
    book = openpyxl.load_workbook("g.xlsx")
    column = [cell.value for cell in book["Items"][1]].index(ANSWER) + 1
    for row in range(2, book["Items"].max_row + 1):
        book["Items"].cell(row, column, "entailment")
    book.save(HERE / "returned.xlsx")


def released():
    settings = Path("benchbuild.toml")
    settings.write_text(settings.read_text("utf-8").replace('title = ""', 'title = "Format 1"'))
    finding = checking.check(Project.find(), [task()])[0]
    run(f"check sentiment --waive {finding.name} --reason 'This is only a sample.'")
    run("export out --record")


def state():
    names = [status["task"] for status in cli.json("status")]
    return {name: {"items": cli.items(name), "status": cli.json("status", name)} for name in names}


def expected():
    files = sorted(Path("out/data").glob("*/*.parquet"))
    tables = {f.as_posix(): pyarrow.parquet.read_table(f).to_pylist() for f in files}
    known = {"opened": state(), "exported": tables}
    run(f"merge {HERE / 'returned.json'} {HERE / 'returned.xlsx'}")
    return known | {"merged": state()}


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        for step in (imported, judged, built, own_type_and_variant, scored, packed, released):
            step()
        unused = shutil.ignore_patterns("cache", "sentences", "bel.jinja")
        for name in ("datasets", "releases"):
            shutil.copytree(name, HERE / "project" / name, ignore=unused)
        shutil.copy("benchbuild.toml", HERE / "project")
        text = json.dumps(expected(), ensure_ascii=False, separators=(",", ":"))
        (HERE / "expected.json").write_text(text + "\n", "utf-8")
