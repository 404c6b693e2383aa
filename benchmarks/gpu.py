"""The CUDA tests, then scoring, generation and training beside their peers, on one GPU.

    python benchmarks/gpu.py [PART...] [--only MODEL...] [--tiny]

It needs no network and no data: the models have real shapes and random weights, and the text and
the tokenizer are made up. With --tiny it takes seconds on a CPU, and its figures mean nothing.
It fails if a result differs from the peer's.
"""

import argparse
import logging
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

PARTS = ("tests", "scoring", "generation", "finetune", "adapt")
TESTS = sorted((Path(__file__).parents[1] / "tests").rglob("test_cuda*.py"))


def measure(parts, only, tiny, folder):
    """Gives the cases whose results differ."""
    os.environ |= {
        "HF_HUB_OFFLINE": "1",
        "TQDM_DISABLE": "1",
        "HF_ASSETS_CACHE": str(folder / "assets"),
    }
    import gpu_llm
    import gpu_training
    import transformers
    from gpu_setup import Bench

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("lm_eval").setLevel(logging.ERROR)
    bench = Bench(folder, tiny, only)
    packages = ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers", "lm-eval"))
    print(f"{bench.device_name}, {bench.peak / 1e12:.3g} TFLOP/s at its peak; {packages}")
    work = {"scoring": gpu_llm.scoring, "generation": gpu_llm.generation}
    work |= {"finetune": gpu_training.finetuning, "adapt": gpu_training.adapting}
    for part in parts:
        print(f"\n# {part}: benchbuild / its peer", flush=True)
        work[part](bench)
    return bench.different


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument("--only", nargs="+", help="1.5B, 8B, hybrid, XLM-R or mDeBERTa")
    parser.add_argument("--tiny", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    failed = []
    if "tests" in options.parts and subprocess.call([sys.executable, "-m", "pytest", "-q", *TESTS]):
        failed.append("tests")
    if timed := [part for part in options.parts if part != "tests"]:
        with TemporaryDirectory() as folder:
            failed += measure(timed, options.only, options.tiny, Path(folder))
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
