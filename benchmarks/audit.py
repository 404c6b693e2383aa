"""The time of `check` on 5,000 items and on 50,000, and its speed through a corpus.

BENCHBUILD_REAL_DATA=... python benchmarks/audit.py
"""

import os
import random
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path
from time import perf_counter, process_time

from audit_projects import project_with

from benchbuild import audit
from benchbuild.audit.contamination import search_corpora
from benchbuild.curate.ledger import Ledger
from benchbuild.project.task import Task

SIZES = (5_000, 50_000)
CORPUS = 200_000  # sentences
SPLITS = ["train"] * 8 + ["validation", "test"]


def sentences(count: int, seed: int) -> list[str]:
    """Runs of three words from FLORES's Belarusian, so that phrases recur as in real text."""
    files = Path(os.environ["BENCHBUILD_REAL_DATA"], "flores200").glob("*/bel_Cyrl.*")
    words = [word for path in sorted(files) for word in path.read_text("utf-8").split()]
    chance = random.Random(seed)
    starts = (chance.choices(range(len(words) - 3), k=chance.randint(3, 7)) for _ in range(count))
    return [" ".join(word for at in each for word in words[at : at + 3]) for each in starts]


def timed(task: Task) -> Counter[str]:
    """CPU seconds by step, from reading the journal on."""
    marks = [("load", process_time())]

    def progress(step: str, done: float, total: float | None = None) -> None:
        if step.startswith(task.name):
            marks.append((step.partition(": ")[2], process_time()))

    audit.check(Ledger(task), progress=progress)
    marks.append(("", process_time()))
    return Counter({step: end - start for (step, start), (_, end) in pairwise(marks)})


def task_of(size: int, folder: Path) -> Task:
    # A label that can be learnt, or the search for wrong labels would give up early.
    rows = [
        (
            text,
            "positive" if text.count("а") > text.count("е") * 3.5 else "negative",
            SPLITS[n % 10],
        )
        for n, text in enumerate(sentences(size, seed=size))
    ]
    (folder / str(size)).mkdir()
    return project_with(folder / str(size), "bel", rows).task


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, totals = Path(name), []
        timed(task_of(500, folder))  # loads the libraries, which would flatter the ratio
        for size in SIZES:
            task, started = task_of(size, folder), perf_counter()
            steps = timed(task)
            totals.append(steps.total())
            slowest = ", ".join(f"{step} {seconds:.1f}" for step, seconds in steps.most_common(6))
            wall = perf_counter() - started
            print(f"{size:>6,} items: {totals[-1]:.1f} s CPU, {wall:.1f} s wall ({slowest})")
        print(f"Ratio: {totals[1] / totals[0]:.1f} (at most 12)")

        corpus, ledger = folder / "corpus.txt", Ledger(task)
        corpus.write_text("\n".join(sentences(CORPUS, seed=0)), "utf-8")
        started = process_time()
        search_corpora([corpus], [ledger])
        size, seconds = corpus.stat().st_size / 1e6, process_time() - started
        print(f"Corpus of {size:.0f} MB, 10,000 held-out items: {size / seconds:.1f} MB/s of CPU")


if __name__ == "__main__":
    main()
