"""People's answers to a sample of test, scored as any other run."""

from benchbuild.core.errors import UserError
from benchbuild.core.plurals import count_phrase
from benchbuild.curate.annotation.human_baseline import answer_of, answers_to
from benchbuild.curate.benchmark import Benchmark
from benchbuild.kinds import handler_for
from benchbuild.project.runs import Run
from benchbuild.scoring.runs import finish_run, start_run


def run_human(benchmark: Benchmark) -> Run:
    task = benchmark.task
    assigned = [record for record in benchmark.require("test") if record.given_to("baseline")]
    answers = [answer for record in assigned if (answer := answer_of(record))]
    if not answers:
        remedy = "Merge their packs first" if assigned else "Assign items with --people A,B,C,D,E"
        raise UserError(f"{task.name}: nobody has answered for the human baseline. {remedy}.")
    run = start_run(benchmark, "human", [], settings={"drawn": len(assigned)})
    run.seconds = sum(answer.seconds or 0 for answer in answers)
    run.details = {"people": len({answer.by for answer in answers})}
    if len(answers) < len(assigned):
        run.notes.append(f"Only {len(answers)} of the {len(assigned)} items have been answered.")
    if twice := sum(len({each.by for each in answers_to(record)}) > 1 for record in assigned):
        items = count_phrase(twice, "items were")
        run.notes.append(f"{items} answered by several people. One answer counts, drawn by lot.")
    if unanswerable := sum(answer.answer is None for answer in answers):
        items = count_phrase(unanswerable, "items, which count")
        worth = task.type.answer_kind.missing_counts_as
        run.notes.append(f"People could not answer {items} as {worth}.")
    given = {each.item: None if each.answer is None else str(each.answer) for each in answers}
    return finish_run(benchmark, run, handler_for(task.type).from_stored(benchmark, run, given))
