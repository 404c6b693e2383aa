"""How well the alignment guard finds a dropped line, beside comparing lengths line by line.

    python benchmarks/flores.py DATA

DATA holds flores200/, sib200/ and belebele/. Each trial drops one of the first 250 devtest lines,
so that the number of lines gives nothing away.
"""

import sys
from math import log
from pathlib import Path
from statistics import fmean, median
from time import perf_counter, process_time

from benchbuild.core.progress import FilterCounts
from benchbuild.sources.flores.alignment import align
from benchbuild.sources.flores.corpus import FloresOptions, read_corpus
from benchbuild.sources.flores.layout import PARTS
from benchbuild.sources.flores.references import read_belebele, read_sib
from benchbuild.tasks import find_type
from benchbuild.text.language import find_language

LANGUAGES = ("amh", "arb", "bel", "deu", "rus")
LINES = PARTS["devtest"][:250]
DROPPED = LINES[::3]


def by_guard(translation, original):
    slip = align(translation, original).misalignment
    return slip and slip.index


def by_ratio(translation, original):
    """The usual filter for parallel text: the first line over twice or under half as long."""
    ratios = {i: log(len(t) / len(original[i])) for i, t in translation.items() if i in original}
    usual = fmean(ratios.values())
    return next((i for i in sorted(ratios) if abs(ratios[i] - usual) > log(2)), None)


def without(lines, dropped):
    return dict(zip(LINES, (lines[i] for i in LINES if i != dropped), strict=False))


def report_drops(name, corpora, original):
    for finder in (by_guard, by_ratio):
        trials = [(i, finder(without(c.lines, i), original)) for c in corpora for i in DROPPED]
        errors = [abs(found - dropped) for dropped, found in trials if found]
        missed = [LINES.stop - dropped for dropped, found in trials if not found]
        print(
            f"{name:9} {finder.__name__}: caught {len(errors)} of {len(trials)}; off by a median "
            f"of {median(errors):g} lines, within 3 in {sum(e <= 3 for e in errors)}; "
            f"misses at most {max(missed, default=0)} lines from the end"
        )


def main(data):
    labels = find_type("sib").labels
    sib, belebele = read_sib(data / "sib200", labels), read_belebele(data / "belebele")
    languages = list(map(find_language, LANGUAGES))
    wall, cpu = perf_counter(), process_time()
    corpora = [
        read_corpus([data / "flores200"], each, sib, FloresOptions(), FilterCounts())
        for each in languages
    ]
    wall, cpu = (perf_counter() - wall) / len(corpora), (process_time() - cpu) / len(corpora)
    print(f"Reading and checking a language: {cpu:.2f} s of CPU, {wall:.2f} s in all")

    report_drops("FLORES", corpora, corpora[0].original)
    report_drops("Belebele", corpora, belebele.sentences(corpora[0].links))
    report_drops("SIB-200", corpora, sib.sentences({}))

    sound = [read_sib(folder, labels) for folder in (data / "sib200").iterdir()]
    sound = [each.sentences({}) for each in sound if each.code != sib.code]
    for finder in (by_guard, by_ratio):
        alarms = sum(finder(lines, sib.sentences({})) is not None for lines in sound)
        print(f"{finder.__name__}: refuses {alarms} of {len(sound)} published translations")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
