"""benchmarks/gpu.py runs on a CPU at tiny sizes, so that it works when a GPU is at hand."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "gpu.py"


def test_every_timed_part_runs_and_agrees_with_its_peer():
    pytest.importorskip("lm_eval")
    parts = ["scoring", "generation", "finetune", "adapt"]
    command = [sys.executable, SCRIPT, *parts, "--tiny", "--only", "1.5B", "XLM-R"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("of peak") == 12
