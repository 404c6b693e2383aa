"""Speed and memory of `build rte` on made-up dumps, beside qwikidata reading the same file.

    python benchmarks/wikidata.py speed SAMPLE.json.gz [--gb 2] [--format gz]
    python benchmarks/wikidata.py memory [--entities 5000000]

SAMPLE is a piece of a real dump, with Belarusian labels. Needs qwikidata and psutil.
"""

import argparse
import bz2
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from isal import igzip

from benchbuild.core.progress import FilterCounts
from benchbuild.sources.io.compression import open_bytes
from benchbuild.sources.wikidata.extract import Wanted
from benchbuild.sources.wikidata.scan import scan

BENCHBUILD = [sys.executable, "-m", "benchbuild"]
OPENERS = {"json": open, "gz": igzip.open, "bz2": bz2.open}


def write_copies(sample, path, size, keep_labels):
    """The sample over and over with fresh ids. The first copy keeps its own, for values to name."""
    with open_bytes(sample) as stream:
        lines = [line.rstrip(b",\n") for line in stream if len(line) > 3]
    ids = [json.loads(line)["id"].encode() for line in lines]
    bare = [re.sub(rb'"be(?=(-tarask)?")', b'"bx', line) for line in lines]
    chance, written, copy = random.Random(1).random, 0, 0
    with OPENERS[path.suffix[1:]](path, "wb") as file:
        while written < size:
            for old, labelled, unlabelled in zip(ids, lines, bare, strict=True):
                line = labelled if not copy or chance() < keep_labels else unlabelled
                new = b"%b%d" % (old[:1], int(old[1:]) + copy * 1_000_000)
                line = line.replace(b'"id":"%b"' % old, b'"id":"%b"' % new)
                line = line.replace(b'"id":"%b$' % old, b'"id":"%b$' % new)
                written += file.write((b",\n" if written else b"[\n") + line)
            copy += 1
        file.write(b"\n]\n")
    return written


def write_people(path, count):
    """Labelled entities with three statements each, over 300 properties."""

    def claim(entity, number, kind, value):
        snak = f'{{"snaktype":"value","datavalue":{{"value":{value},"type":"{kind}"}}}}'
        return f'"P{number}":[{{"mainsnak":{snak},"id":"Q{entity}${number}","rank":"normal"}}]'

    with igzip.open(path, "wt", 1, encoding="utf-8") as file:
        for n in range(1, count + 1):
            born = f'{{"time":"+{1500 + n % 500}-00-00T00:00:00Z","precision":9}}'
            claims = (
                claim(n, 3000 + n % 100, "time", born),
                claim(n, 4000 + n % 100, "quantity", f'{{"amount":"+{n}","unit":"1"}}'),
                claim(n, 5000 + n % 100, "wikibase-entityid", f'{{"id":"Q{n // 2 + 1}"}}'),
            )
            label = f'{{"be":{{"language":"be","value":"Аляксандра Багдановіч {n}"}}}}'
            file.write(
                f'{{"type":"item","id":"Q{n}","labels":{label},"claims":{{{",".join(claims)}}}}}\n'
            )


def timed(work):
    """Wall seconds, and CPU seconds with those of child processes."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def peer(path):
    from qwikidata.json_dump import WikidataJsonDump

    return sum("be" in entity["labels"] for entity in WikidataJsonDump(str(path)))


def scan_alone(path):
    sizes = {"time": 2000, "quantity": 2000, "entity": 8000}
    scan([path], Wanted(("be", "be-tarask"), "Cyrl"), sizes, FilterCounts())


def new_project(parent):
    folder = tempfile.mkdtemp(dir=parent)
    new_task = [*BENCHBUILD, "new-task", "rte", "--lang", "bel"]
    subprocess.run(new_task, cwd=folder, check=True, capture_output=True)
    return folder


def build(project, path):
    command = [*BENCHBUILD, "build", "rte", str(path)]
    subprocess.run(command, cwd=project, check=True, capture_output=True)


def speed(options, folder):
    print("labelled  reader         wall s   CPU s    MB/s  x peer")
    for name, keep_labels in (("63%", 1), ("4%", 0.05)):
        path = folder / ("dump.json" + ("" if options.format == "json" else f".{options.format}"))
        size = write_copies(options.sample, path, options.gb * 1e9, keep_labels)
        project = new_project(folder)
        times = {
            "qwikidata": timed(lambda path=path: peer(path)),
            "scan": timed(lambda path=path: scan_alone(path)),
            "whole build": timed(lambda path=path, project=project: build(project, path)),
        }
        for reader, (wall, cpu) in times.items():
            rate, ratio = size / wall / 1e6, times["qwikidata"][0] / wall
            print(f"{name:>8}  {reader:<12} {wall:8.2f} {cpu:7.2f} {rate:7.0f} {ratio:7.1f}")


def memory(options, folder):
    write_people(path := folder / "people.json.gz", options.entities)
    command, peak, start = [*BENCHBUILD, "build", "rte", str(path)], 0, time.perf_counter()
    process = psutil.Popen(command, cwd=new_project(folder), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.05)
    if process.returncode:
        sys.exit("The build failed.")
    seconds = time.perf_counter() - start
    print(f"{options.entities:,} labelled entities: {peak / 1e6:,.0f} MB at most, {seconds:.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subject", choices=["speed", "memory"])
    parser.add_argument("sample", type=Path, nargs="?")
    parser.add_argument("--gb", type=float, default=2)
    parser.add_argument("--format", choices=OPENERS, default="gz")
    parser.add_argument("--entities", type=int, default=5_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"speed": speed, "memory": memory}[options.subject](options, Path(scratch))
