"""Flip 5% of NusaX's labels, and see how many stand at the top of our ranking and cleanlab's.

pip install cleanlab
BENCHBUILD_REAL_DATA=... python benchmarks/audit_labels.py
"""

import csv
import os
import random
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from audit_projects import project_with
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores

from benchbuild.audit.context import AuditContext
from benchbuild.audit.label_errors import LIKELY, pool
from benchbuild.audit.out_of_fold import linear_opinion

FLIPPED, SEEDS, TOPS = 0.05, range(10), (10, 25, 50)


def nusax() -> list[tuple[str, str]]:
    rows = []
    folder = Path(os.environ["BENCHBUILD_REAL_DATA"], "labelled", "nusax-acehnese")
    for path in sorted(folder.glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows += [(row["text"], row["label"]) for row in csv.DictReader(file)]
    return rows


def trial(rows: list[tuple[str, str]], share: float, seed: int) -> dict[str, list[float]]:
    """For each ranking: its precision at each top, then how many it flags and how many rightly."""
    chance, labels = random.Random(seed), sorted({label for _, label in rows})
    flips = {
        at: chance.choice([label for label in labels if label != rows[at][1]])
        for at in chance.sample(range(len(rows)), round(share * len(rows)))
    }
    noisy = [(text, flips.get(at, label), "train") for at, (text, label) in enumerate(rows)]
    with tempfile.TemporaryDirectory() as folder:
        subject = AuditContext(project_with(Path(folder), "ace", noisy))
        beliefs = pool(subject, linear_opinion(subject))
    wrong = np.array([int(record.item.source.ids["id"]) in flips for record in beliefs.records])
    given = beliefs.gold, beliefs.probabilities
    theirs = find_label_issues(*given, n_jobs=1)
    rankings = {"benchbuild": (-beliefs.error_probability, beliefs.error_probability >= LIKELY)}
    for method in ("self_confidence", "normalized_margin"):
        rankings[f"cleanlab {method}"] = get_label_quality_scores(*given, method=method), theirs
    return {
        name: [
            *(wrong[np.argsort(quality)[:top]].mean() for top in TOPS),
            flagged.sum(),
            wrong[flagged].sum(),
        ]
        for name, (quality, flagged) in rankings.items()
    }


def main() -> None:
    rows, figures = nusax(), defaultdict(list)
    for seed in SEEDS:
        for name, row in trial(rows, FLIPPED, seed).items():
            figures[name].append(row)
    clean = trial(rows, 0, 0)
    print(f"{len(rows):,} items, {FLIPPED:.0%} flipped, means over {len(SEEDS)} seeds")
    print(f"{'':27}", *(f"top {top:<3}" for top in TOPS), "flagged  flipped  flagged if none is")
    for name, runs in figures.items():
        *tops, flagged, rightly = np.mean(runs, axis=0)
        precisions = (f"{each:<7.3f}" for each in tops)
        print(f"{name:27}", *precisions, f"{flagged:7.1f}  {rightly:7.1f}  {clean[name][-2]:7}")


if __name__ == "__main__":
    main()
