"""How `report` and `export` grow with the items, and the interval beside SciPy's bootstrap.

python benchmarks/report.py
"""

import json
import random
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
from scipy.stats import bootstrap

from benchbuild.cli import app
from benchbuild.scoring.classification_metrics import score
from benchbuild.stats.bootstrap import RESAMPLES

SYSTEMS = 5


def seconds(work: Callable[[], object]) -> float:
    started = process_time()
    work()
    return process_time() - started


def run(command: str) -> float:
    with redirect_stdout(StringIO()):
        return seconds(lambda: app(command.split(), standalone_mode=False))


def write(name: str, rows: list[dict[str, object]]) -> None:
    Path(name).write_text("\n".join(map(json.dumps, rows)), "utf-8")


def grow(items: int) -> tuple[float, float]:
    draw = random.Random(0)
    run("new-task rte --lang eng")
    texts = [draw.randbytes(30).hex(" ", 3) for _ in range(items // 2)]
    rows = [{"text": t, "hypothesis": f"{n} {t}", "label": n} for t in texts for n in (0, 1)]
    write("test.jsonl", rows)
    run("import rte test.jsonl")
    with redirect_stdout(StringIO()) as listed:
        app(["items", "rte"], standalone_mode=False)
    ids = [json.loads(line)["id"] for line in listed.getvalue().splitlines()]
    for system in range(SYSTEMS):
        write("said.jsonl", [{"id": id, "prediction": draw.randrange(2)} for id in ids])
        run(f"score rte said.jsonl --model m{system}")
    return run("report -o report"), run("export out")


def main() -> None:
    for items in (100, 5_000, 50_000):  # the first pays for the imports
        with TemporaryDirectory() as folder, chdir(folder):
            report, export = grow(items)
        print(f"{items:>6,} test items: report {report:.2f} s, export {export:.2f} s of CPU")
    right = np.random.default_rng(0).random((2_500, 2)) < 0.7
    said, groups = right.ravel().astype(int).tolist(), [n // 2 for n in range(right.size)]
    ours = seconds(lambda: print(score([1] * right.size, said, 2, groups).intervals["accuracy"]))
    options = {"n_resamples": RESAMPLES, "method": "percentile"}
    means = (right.mean(axis=1),)
    theirs = seconds(lambda: print(bootstrap(means, np.mean, **options).confidence_interval))
    print(f"An interval over 2,500 groups: {ours:.3f} s here, {theirs:.3f} s in SciPy")


if __name__ == "__main__":
    main()
