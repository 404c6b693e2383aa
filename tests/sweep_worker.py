"""The real worker, watched. It notes what it does, and `orders.json` can make it misbehave."""

import ctypes
import json
import os
import sys
import time
from dataclasses import replace
from pathlib import Path

from benchbuild.cli import sweep_worker
from benchbuild.workflows.sweep.worker import serve


def watch_workers(monkeypatch):
    commands = replace(sweep_worker.single_commands(), worker=[sys.executable, __file__])
    monkeypatch.setattr(sweep_worker, "single_commands", lambda: commands)
    give_orders()


def give_orders(**orders):
    """Each names a word of the commands that it is for: `kill="--seed=2"`."""
    Path("orders.tmp").write_text(json.dumps(orders))
    Path("orders.tmp").replace("orders.json")


def noted(kind):
    lines = Path("notes.jsonl").read_text().splitlines() if Path("notes.jsonl").exists() else []
    return [note for note in map(json.loads, lines) if kind in note]


def _note(**what):
    environment = {name: os.environ.get(name) for name in ("CUDA_VISIBLE_DEVICES", "SLURM_JOB_ID")}
    with Path("notes.jsonl").open("a") as file:
        file.write(json.dumps(what | environment | {"process": os.getpid()}) + "\n")


def _is_ordered(what, words):
    return json.loads(Path("orders.json").read_text()).get(what) in words


def _count_loads():
    from transformers import modeling_utils

    if (find := modeling_utils._get_resolved_checkpoint_files).__name__ != "counted":

        def counted(pretrained_model_name_or_path, **more):
            if pretrained_model_name_or_path:
                _note(load=pretrained_model_name_or_path)
            return find(pretrained_model_name_or_path, **more)

        modeling_utils._get_resolved_checkpoint_files = counted


def _plan(words):
    _note(start=" ".join(words))
    while _is_ordered("hold", words):
        time.sleep(0.1)
    if _is_ordered("kill", words):
        os.kill(os.getpid(), 9)
    if _is_ordered("crash", words):
        ctypes.string_at(0)
    if _is_ordered("exhaust", words):
        raise RuntimeError("CUDA out of memory. Tried to allocate 20.00 GiB\nMore on this.")
    if _is_ordered("pretend", words):  # to spare the import of torch
        time.sleep(0.5)
        words = ["majority", words[1]]
    if words[0] not in ("majority", "linear"):
        _count_loads()
    return sweep_worker._plan(words)


if __name__ == "__main__":
    serve(_plan)
