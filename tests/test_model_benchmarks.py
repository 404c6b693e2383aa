"""The benchmarks that also check results, at sizes that take seconds on a CPU."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

FAMILIES = [
    *("gemma4_text", "mistral3", "aya_vision", "qwen3_moe", "llama4_text", "phimoe"),
    *("qwen3_next", "falcon_h1", "deepseek_v3", "moshi", "marian", "canine"),
]


def run(script, *arguments):
    command = [sys.executable, Path(__file__).parents[1] / "benchmarks" / script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_every_timed_part_of_the_gpu_benchmark_runs_and_agrees_with_its_peer():
    pytest.importorskip("lm_eval")
    parts = ["scoring", "generation", "finetune", "adapt"]
    assert run("gpu.py", *parts, "--tiny", "--only", "1.5B", "XLM-R").count("of peak") == 12


def test_the_gpu_benchmark_finds_the_cuda_tests():
    """Given no files, pytest would run the whole suite."""
    found = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "gpu.py"))["TESTS"]
    assert {"test_cuda.py", "test_cuda_commands.py"} <= {path.name for path in found}


def test_a_dozen_families_score_write_and_learn_as_transformers_does():
    pytest.importorskip("peft")
    assert run("architectures.py", *FAMILIES).splitlines()[-1] == f"{len(FAMILIES)} right"
