"""How the runs of several in-context methods look."""

from collections import defaultdict
from collections.abc import Sequence

from benchbuild.cli.output import say, say_next, say_notes, say_table, text
from benchbuild.cli.render.runs import TITLES, say_run, score_text
from benchbuild.project.runs import Run, Scores
from benchbuild.reports.systems import System, names_of


def say_comparison(runs: Sequence[Run]) -> None:
    """One line a run; then, in full, those that were chosen."""
    systems = names_of(map(System.of, runs))

    def name(run: Run) -> str:
        return f"{run.task} {systems[System.of(run)].partition(' ')[2]}"

    chosen = [run for run in runs if "chosen_among" in run.details]
    tried = [run for run in runs if run not in chosen]
    _say_tried(tried, [name(run) for run in tried])
    for run in chosen:
        say(text(f"\nChosen: {name(run)}", "bold"))
        say_run(run, False)
    if not chosen:
        if tried[0].split == "test":
            say_notes(
                ["The best of several scores on test is too high. To pick one, add --choose."]
            )
        say_next(f"benchbuild report --split {tried[0].split}")


def _say_tried(runs: Sequence[Run], names: Sequence[str]) -> None:
    rows, noted = [], defaultdict(list)
    titles = dict.fromkeys(TITLES[_metric(run)] for run in runs)
    for number, (run, name) in enumerate(zip(runs, names, strict=True), 1):
        score = score_text(Scores(run.items, run.metrics, run.intervals), _metric(run))
        rows.append([f"{number}. {name}", run.items, score, round(run.seconds)])
        for note in run.notes:
            noted[note].append(str(number))
    say_table([f"On {runs[0].split}", "Items", " or ".join(titles), "Seconds"], rows)
    say(text("\n".join(f"{n}. {run.signature}" for n, run in enumerate(runs, 1)), "dim"))
    say_notes(f"{', '.join(numbers)}: {note}" for note, numbers in noted.items())


def _metric(run: Run) -> str:
    return next(name for name in run.metrics if name in TITLES)
