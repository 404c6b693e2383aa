"""How this folder was made, by commit d28f362. Never run it with a later one.

    cd tests/format1_all_types; PYTHONPATH=RELEASE/src:RELEASE/tests:.. python write.py

The text is model-written, and the people are placeholders whose answers this script gives.
`expected.json` holds what that release itself read from the project. The packs themselves are
not kept, since `merge` needs only the journal's record of them and the files in `returned/`.

    judge-a   agreed, with a credit name
    judge-b   was never asked
    judge-c   agreed, without a credit name
    judge-d   labelled, edited and rejected in eng/sentiment, and then declined
    judge-e   declined before sco was added, so the refusal is stored only for eng
    judge-f   agrees in a returned page
    judge-g   declines in a returned spreadsheet
    judge-h, judge-i   take the human baseline; the pack of judge-i is still out
    judge-gone         was redacted
    annotator-a, annotator-b   are columns of an imported file

Those who decline work only in the two sentiment tasks, which have no runs. `declined_work` in
`expected.json` lists their items.
"""

import json
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import stored_projects
import tiny_encoders
import tiny_llms
from benchbuild.curate.packs.workbook import ANSWER
from benchbuild.curate.writing import Filled
from chats import rate_all
from format1.write import CREDIT, cli, id_of, run, state
from samples import configure, sitting, task, write_rows
from stand_in_api import said, serving

from benchbuild.project.folders import Project
from benchbuild.workflows import checking, human
from benchbuild.workflows.packing import pack, pack_replies

HERE = Path(__file__).resolve().parent
RETURNED = HERE / "returned"
ENGLISH, SCOTS = "eng/sentiment", "sco/sentiment"
DECLINING = ("judge-d", "judge-e", "judge-g")
TABLES = {
    "belebele": """
link|question_number|flores_passage|question|mc_answer1|mc_answer2|mc_answer3|mc_answer4|label|split
mill|1|The mill shut in May.|When did it shut?|May|June|July|March|1|test
ferry|1|The ferry takes an hour.|How long is the trip?|A day|An hour|A week|A minute|2|test""",
    "chat": """
turn1|turn2|split
How do I boil an egg?||test
Name a tall tree.|Where does it grow?|test""",
    "cola": """
sentence|label|split
The dogs bark at night.|acceptable|train
Him like a apples.|unacceptable|train
We have seen that play.|acceptable|test
Who did you wonder left?|unacceptable|test""",
    "perplexity": """
text|split
Fog lay on the river until noon, and no boat left the quay.|test
By evening the wind had turned, and the nets came in full.|test""",
    "qa": """
question|answer1|answer2|answer3|answer4|label|split
What is porridge made of?|Rice|Peas|Oats|Figs|3|test
Which month ends the year?|May|June|April|December|4|test""",
    "rte": """
text|hypothesis|label|split
The tower is 90 m tall.|It is over 50 m tall.|entailment|train
The shop opens at nine.|It opens at dawn.|not_entailment|train
Both twins can swim.|One twin can swim.|entailment|validation
The well is dry.|The well is full.|not_entailment|validation
The choir has forty singers.|It has over ten singers.|entailment|test
The road was built in 1960.|It was built before 1900.|not_entailment|test""",
    "sib": """
index_id|text|label|split
1|The striker scored twice.|sports|train
2|Sleep helps a cold to pass.|health|test
3|Book the night train early.|travel|test""",
    "translation": """
source_text|target_text|split
The children are playing outside.|The bairns are playin ootside.|test
I do not know that small house.|I dinna ken that wee hoose.|test""",
    "wic": """
word|sentence1|sentence2|label|split
bank|The <b>bank</b> lent money.|We sat on the river <b>bank</b>.|different|train
key|I lost my <b>key</b>.|This <b>key</b> opens the shed.|same|train
bat|A <b>bat</b> flew past.|She swung the <b>bat</b>.|different|test
cup|My <b>cup</b> is empty.|He washed a <b>cup</b>.|same|test""",
    "wnli": """
sentence1|sentence2|label|split
The vase hit the floor and it broke.|The vase broke.|entailment|test
The cat chased the moth until it flew off.|The cat flew off.|not_entailment|test""",
    "wsc": """
text|span1_text|span1_index|span2_text|span2_index|label|split
The pot fell on the rug and it cracked.|The pot|0|it|7|correct|test
The fox saw the hen and it clucked.|The fox|0|it|6|incorrect|test""",
    ENGLISH: """
sentence|annotator-a|annotator-b
The soup was lovely.|positive|positive
The film was awful.|negative|negative
What a kind driver!|positive|positive
My room smelled bad.|negative|negative
I enjoyed every page.|positive|positive
Our bus broke down again.|negative|negative
It was long but fair.|positive|negative""",
    SCOTS: """
sentence|label|split
Whit a braw day!|positive|train
The wather is dreich.|negative|train
She sang a bonnie sang.|positive|test
I am fair scunnert.|negative|test""",
}


def add(name, table, options=""):
    header, *lines = (line.split("|") for line in table.strip().split("\n"))
    rows = (dict(zip(header, line, strict=True)) for line in lines)
    run(f"import {name} {write_rows('rows.jsonl', rows)} {CREDIT} {options}")


def at(words, judge, name=ENGLISH, mode="label"):
    return sitting(f"judge-{judge}", mode, name, items=[id_of(words, name)])


def english_tasks():
    for name in sorted(TABLES.keys() - {ENGLISH, SCOTS, "translation"}):
        run(f"new-task {name} --lang eng")
        add(name, TABLES[name])
    run("new-task sentiment --lang eng")
    configure(ENGLISH, "1500, validation = 250, test = 250", "0.5, validation = 0, test = 0.5")
    add(ENGLISH, TABLES[ENGLISH], "--annotators annotator-a,annotator-b")
    run(f"split {ENGLISH}")


def refusals():
    """Without judge-d, the rejected item is gold again, and so is the text before the edit."""
    table = "sentence|label\nThe cook is a fool.|negative\nGreat tea, says my neighbour.|positive"
    add(ENGLISH, table, "--split train")
    add(ENGLISH, "sentence\nThe view was grand.\nNobody came to help.\nA warm welcome.")
    at("is a fool", "d", mode="review").reject("offensive")
    editor = at("Great tea", "d", mode="review")
    editor.edit({"sentence": "Great tea."})
    editor.label("positive")
    for judge in ("a", "d"):
        at("was grand", judge).label("positive")
    at("Nobody came", "e").label("negative")
    run(
        "person judge-a --variety Standard --consent --credit 'Judge A'",
        "person judge-c --consent",
        "person judge-d --no-consent",
        "person judge-e --no-consent",
    )


def second_language():
    for name in (SCOTS, "sco/translation"):
        kind = name.removeprefix("sco/")
        run(f"new-task {kind} --lang sco")
        add(name, TABLES.get(name) or TABLES[kind])
    add(SCOTS, "sentence\nThe kail wis gey guid.", "--split train")
    for judge in ("a", "e"):
        at("kail", judge, SCOTS).label("positive")


def twin_and_redactions():
    add("cola", "sentence\nShe walk to school.", "--split test")
    add("cola", "sentence\nErase this line.\nThey was late.\nBirds can sing.")
    twin = Filled({"sentence": "She walks to school."}, tags={"phenomenon": "agreement"})
    at("She walk to", "a", "cola").write_twin(twin)
    at("She walk to", "b", "cola").label("unacceptable")
    at("She walks", "gone", "cola").label("acceptable")
    unsure = at("They was", "b", "cola")
    unsure.label("acceptable")
    unsure.undo()
    unsure.comment("Some dialects allow it.")
    unsure.skip()
    run(
        "person judge-gone --consent --credit 'Judge Gone'",
        "redact --person judge-gone --yes",
        f"redact --item {id_of('Erase this', 'cola')} --yes",
    )


def written_in_a_pack():
    form = pack(task("rte"), "judge-c", Path("first-draft.html"), only="drafts", blanks=1)
    answer = draft_answer("The lake is 12 km long.", "It is over 5 km long.", "It is 2 km long.")
    run(f"merge {save_return(Path('first-draft.json'), form, [answer])}")


def draft_answer(text, entailed, other):
    fields = {"text": text, "hypothesis.entailment": entailed, "hypothesis.not_entailment": other}
    return {"fields": fields, "tags": {"reasoning": "comparison"}}


def save_return(path, made, answers, **more):
    rows = [{"number": n, "revision": 1, **answer} for n, answer in enumerate(answers, 1)]
    path.write_text(json.dumps({"pack": made.id, "answers": rows, **more}) + "\n", "utf-8")
    return path


def stand_in(body):
    prompt = body["messages"][-1]["content"]
    if body["model"] == "referee" and "Good" in prompt and "Poor" in prompt:
        return said("Answer: A" if prompt.index("Good") < prompt.index("Poor") else "Answer: B")
    replies = {
        "able-7b": "Good answer, with details.",
        "weak-1b": "Poor answer.",
        "translator": "The bairns are playin in that wee hoose.",
        "referee": "Answer: 4" if "Good" in prompt else "Answer: 2",
    }
    return said(replies[body["model"]])


def scored():
    tiny_encoders.save_tiny(Path("tiny-encoder"))
    tiny_llms.save_tiny(Path("tiny-llm"))
    guesses = ({"id": item["id"], "prediction": "entailment"} for item in cli.items("wnli"))
    write_rows("guesses.jsonl", guesses)
    run(
        *(f"baseline {kind} cola" for kind in ("majority", "linear")),
        "baseline finetune rte --model tiny-encoder --epochs 1 --seeds 1 --max-length 64",
        *(f"baseline llm {name} --model tiny-llm" for name in ("qa", "perplexity")),
        "score wnli guesses.jsonl --model placeholder --kind llm --parameters 1B",
    )
    with serving(stand_in) as server:
        served = f"--server {server.options[-1]}"
        run(
            f"baseline llm translation --model translator {served}",
            *(f"baseline llm chat --model {name} {served}" for name in ("able-7b", "weak-1b")),
            *(f"judge chat --model referee {served} {pairs}" for pairs in ("", "--pairs")),
        )
    rate_all("judge-a", 5, 2)
    rate_all("judge-a", pairs=True)
    rate_all("judge-b", 4, 2)


def human_baseline():
    tasks = [task("wic"), task("wsc")]
    packs = human.deal(tasks, ["judge-h", "judge-i"], Path("packs"), 2)
    for trial in human.trials(tasks, "judge-h"):
        while trial.current:
            trial.label(trial.current.label)
    run("baseline human wic")
    [made] = (made for made in packs.values() if made.person == "judge-i")
    answers = [{"label": item.label} for section in made.sections for item in section.items]
    save_return(RETURNED / "baseline.json", made, answers)


def outstanding_packs():
    made = pack(task("cola"), "judge-f", Path("judging.html"))
    labels = {"They was late.": "unacceptable", "Birds can sing.": "acceptable"}
    answers = [{"label": labels[item.fields["sentence"]]} for item in made.sections[0].items]
    about = {"revision": 1, "variety": "Northern", "consent": True, "credit": "Judge F"}
    save_return(RETURNED / "judging.json", made, answers, about=about)

    made = pack(task("rte"), "judge-a", Path("drafts.html"), only="drafts", blanks=1)
    answer = draft_answer("The hall seats 300.", "It seats over 100.", "It seats only 30.")
    save_return(RETURNED / "drafts.json", made, [answer])

    made = pack_replies(task("chat"), "judge-c", Path("rating.html"), limit=2)
    answers = [{"ratings": {"helpfulness": mark, "naturalness": 3}} for mark in (1, 4)]
    save_return(RETURNED / "rating.json", made, answers)
    made = pack_replies(task("chat"), "judge-b", Path("pairs.html"), pairs=True)
    save_return(RETURNED / "pairs.json", made, [{"ratings": {"preference": n}} for n in (1, 3)])

    pack(task(ENGLISH), "judge-g", Path("judging.xlsx"))
    book = openpyxl.load_workbook("judging.xlsx")
    for sheet, heading, value in (("Items", ANSWER, "positive"), ("About you", "(consent)", "no")):
        [column] = (cells for cells in book[sheet].columns if heading in cells[0].value)
        for cell in column[1:]:
            cell.value = value
    book.save(RETURNED / "judging.xlsx")


def released():
    settings = Path("benchbuild.toml")
    settings.write_text(settings.read_text("utf-8").replace('title = ""', 'title = "All types"'))
    for name in ("cola", "rte"):
        finding = checking.check(Project.find(), [task(name)])[0]
        run(f"check {name} --waive {finding.name} --reason 'This is only a sample.'")
    run("export out --record --withhold-test-labels")


def facts():
    tasks = state()
    for known in tasks.values():
        # One is advice, and the other repeats what "people" holds.
        del known["status"]["next"], known["status"]["declined"]
    return {
        "tasks": tasks,
        "people": stored_projects.people(),
        "ratings": stored_projects.ratings(task("chat")),
    }


def declined_work():
    work = {}
    for each in Project.find().tasks():
        for event in stored_projects.events(each):
            if event.get("by") in DECLINING and event["event"] in ("judgement", "edit"):
                work.setdefault(each.name, {}).setdefault(event["by"], set()).add(event["item"])
    return work


def expected():
    known = {
        "events": stored_projects.event_counts(),
        "runs": stored_projects.runs(),
        "release": stored_projects.release(),
        "rating_figures": cli.json("report")["ratings"],
        "opened": (opened := facts()),
    }
    cli("merge", *sorted(RETURNED.iterdir()))
    merged = facts()
    # To keep the file small, it holds only those tasks that the merge changed.
    merged["tasks"] = {n: t for n, t in merged["tasks"].items() if t != opened["tasks"][n]}
    scores = {name: human.score(task(name)) for name in ("wic", "wsc")}
    merged["human"] = {name: {"items": s.items, "metrics": s.metrics} for name, s in scores.items()}
    return known | {"merged": merged, "declined_work": declined_work()}


if __name__ == "__main__":
    RETURNED.mkdir()
    with TemporaryDirectory() as scratch, chdir(scratch):
        english_tasks()
        refusals()
        second_language()
        twin_and_redactions()
        written_in_a_pack()
        scored()
        human_baseline()
        outstanding_packs()
        released()
        unused = shutil.ignore_patterns("cache", "sentences", "bel.jinja")
        for name in ("datasets", "releases"):
            shutil.copytree(name, HERE / "project" / name, ignore=unused)
        shutil.copy("benchbuild.toml", HERE / "project")
        shutil.copytree("out", HERE / "exported")
        text = json.dumps(expected(), ensure_ascii=False, separators=(",", ":"), default=sorted)
        (HERE / "expected.json").write_text(text + "\n", "utf-8")
