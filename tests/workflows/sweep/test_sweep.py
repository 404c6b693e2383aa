"""Running a grid on this machine, in real workers."""

import os
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest
from llm_tasks import add_rows
from samples import rows_for, task
from sweep_worker import give_orders, noted, watch_workers
from sweeps import TASKS, states, sweep, take_results, two_tasks


@pytest.fixture(autouse=True)
def project(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    two_tasks(cli)


def test_each_model_loads_once_and_gives_the_single_commands_results(cli, monkeypatch):
    import tiny_encoders
    import tiny_llms

    watch_workers(monkeypatch)
    tiny_llms.save_tiny("llm")
    tiny_encoders.save_tiny("bert")
    for kind in ("translation", "perplexity", "chat"):
        cli("new-task", kind, "--lang", "bel")
        add_rows(cli, kind, "test", rows_for(task(kind).type, 3))
    grid = """
        tasks = ["bel/sentiment", "ukr/sentiment"]
        [[llm]]
        tasks = ["translation", "chat"]
        model = "llm"
        max_tokens = 4
        [[llm]]
        tasks = ["perplexity"]
        model = "llm"
        [tune]
        tasks = ["bel/sentiment"]
        model = "llm"
        epochs = 1
        bits = "none"
        [[llm]]
        model = "llm"
        shots = [0, 2]
        [finetune]
        model = "bert"
        freeze = ["none", 1, 2]
        seeds = 2
        epochs = 2
        [[llm]]
        model = "llm"
        shots = 2
        examples = ["random", "nearest"]
        choose = true
        """
    swept = sweep(cli, grid)
    assert set(states(swept)) == {"finished"}
    assert Counter(note["load"] for note in noted("load")) == {"llm": 1 + 1, "bert": 1}  # tune's
    assert swept["report"]

    started = len(noted("start"))
    assert states(sweep(cli, grid)) == ["skipped"] * swept["finished"]
    assert len(noted("start")) == started

    results = take_results()
    assert len(results) == swept["finished"] == 3 + 1 + len(TASKS) * (2 + 6 + 3)
    for command in dict.fromkeys(run["command"] for run in swept["runs"]):
        cli(*shlex.split(command)[1:])
    assert take_results() == results


@pytest.mark.parametrize("options", ["methods = ['lora', 'dora']", "bits = 8\nseeds = 2"])
def test_tuning_quantises_once_and_gives_the_single_commands_results(cli, monkeypatch, options):
    pytest.importorskip("bitsandbytes")
    from tiny_llms import save_tiny

    watch_workers(monkeypatch)
    save_tiny("llm", hidden_size=64, intermediate_size=64)
    swept = sweep(cli, f"[tune]\nmodel = 'llm'\nepochs = 2\nrate = 0.01\n{options}")
    assert states(swept) == ["finished"] * 4 and len(noted("load")) == 1
    results = take_results()
    for run in swept["runs"]:
        cli(*shlex.split(run["command"])[1:])
    assert take_results() == results


@pytest.mark.parametrize("head", [None, 2, 5])
@pytest.mark.parametrize("kind", ["bert", "xlm-roberta", "deberta-v2", "modernbert", "albert"])
def test_a_copy_from_memory_is_the_model_from_disk(kind, head):
    import tiny_encoders
    import torch
    from transformers import AutoModelForSequenceClassification

    from benchbuild.models.cache import ModelCache
    from benchbuild.models.encoder import Encoder

    tiny_encoders.save_tiny("model", kind)
    if head:
        classifier = AutoModelForSequenceClassification.from_pretrained("model", num_labels=head)
        classifier.save_pretrained("model")
    cache = ModelCache()
    for labels, seed in (("abc", 1), ("ab", 2), ("ab", 2)):
        with cache.open():
            copy = Encoder("model").load(labels, seed)
            after = torch.get_rng_state()
        read = Encoder("model").load(labels, seed)
        assert torch.equal(after, torch.get_rng_state())
        torch.testing.assert_close(copy.state_dict(), read.state_dict(), rtol=0, atol=0)
        for weight in copy.parameters():  # as training would
            weight.detach().zero_()


def test_it_shows_the_plan_and_ends_with_the_report(cli):
    Path("grid.toml").write_text("[majority]")
    Path("msgspec.py").write_text("raise SystemExit('a file in the project was run')")
    said = cli("sweep", "grid.toml").stdout
    assert said.index("To run") < said.index("50.0") < said.index("Finished now: 2")
    assert Path(".sweeps/.gitignore").read_text() == "*\n"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signals")
def test_it_goes_on_past_workers_that_die_and_redoes_only_their_runs(cli, monkeypatch):
    watch_workers(monkeypatch)
    give_orders(kill="--split=train", crash="--split=validation", exhaust="ukr/sentiment")
    grid = "[majority]\nsplits = ['train', 'validation', 'test']"
    result = sweep(cli, grid, fails=True)
    assert states(result) == ["failed", "failed", "finished", "failed", "failed", "failed"]
    errors = [run["error"] for run in result["runs"]]
    assert "ran out of memory" in errors[0]
    assert "Segmentation fault" in errors[1]
    assert "20.00 GiB. See " in errors[5]
    assert "Traceback" in Path(errors[5].partition("See ")[2]).read_text()
    assert result["report"]
    give_orders()
    assert Counter(states(sweep(cli, grid))) == {"finished": 5, "skipped": 1}


def test_a_model_that_is_still_to_be_saved_is_planned(cli):
    import tiny_encoders

    tiny_encoders.save_tiny("bert")
    grid = f"[finetune]\ntask = '{TASKS[0]}'\nmodel = 'bert'\nepochs = 1\nseeds = 1\nsave = 'best'"
    cli(*shlex.split(sweep(cli, grid, "--plan")["runs"][0]["command"])[1:])
    assert states(sweep(cli, grid, "--plan")) == ["skipped"]
    shutil.rmtree("best")
    assert states(sweep(cli, grid, "--plan")) == ["skipped", "planned"]


def test_runs_that_need_a_helper_model_are_planned_once_it_has_run(cli):
    from tiny_llms import save_tiny

    save_tiny("llm")
    save_tiny("translator", "t5")
    grid = f"""
        [llm]
        task = '{TASKS[0]}'
        model = 'llm'
        text = ['original', 'translated']
        translator = 'translator'
        choose = true
        limit = 2
        """
    assert [run["signature"] for run in sweep(cli, grid, "--plan")["runs"]] == [None]
    assert states(sweep(cli, grid)) == ["finished"] * 3
    assert states(sweep(cli, grid, "--plan")) == ["skipped"] * 3


def test_a_run_that_diverges_has_failed(cli):
    import tiny_encoders

    from benchbuild.cli.sweep_worker import single_commands
    from benchbuild.workflows.sweep.cells import Cell
    from benchbuild.workflows.sweep.earlier_runs import EarlierRuns
    from benchbuild.workflows.sweep.worker import attempt

    tiny_encoders.save_tiny("bert")
    given = {"model": ["--model=bert"], "rate": ["--rate=1e30"], "seeds": ["--seeds=1"]}
    outcome = attempt(
        Cell("", "finetune", TASKS[0], "bert", given), single_commands().plan, EarlierRuns()
    )
    assert [(each.state, "diverged" in each.error) for each in outcome.entries] == [
        ("failed", True)
    ]


@pytest.mark.parametrize(
    ("visible", "gpus"), [(None, {"0", "1"}), ("5, GPU-ab,9", {"5", "GPU-ab"})]
)
def test_each_gpu_gets_a_worker(cli, monkeypatch, visible, gpus):
    import tiny_llms
    import torch

    watch_workers(monkeypatch)
    give_orders(pretend="llm")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    tiny_llms.save_tiny("llm")
    grid = "model = 'llm'\ndtype = 'float32'\n[[llm]]\n[[llm]]\ndevice = 'cuda'\nshots = 1"
    sweep(cli, grid)
    seen = [(note["CUDA_VISIBLE_DEVICES"], "cuda" in note["start"]) for note in noted("start")]
    assert set(seen[:2]) == {(gpu, False) for gpu in gpus}
    assert seen[2:] == [(visible, True)] * 2


def test_slurm_is_named_where_there_is_none(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    Path("grid.toml").write_text("[majority]")
    assert "no sbatch here" in cli("sweep", "grid.toml", "--slurm", fails=True).output
