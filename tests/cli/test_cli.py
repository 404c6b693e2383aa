"""The command line as a whole: its help, and completion in real shells."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from benchbuild.cli import app

TOP = get_command(app).commands
COMMANDS = [[name] for name in TOP] + [["baseline", name] for name in TOP["baseline"].commands]


def test_help_follows_the_work(cli):
    shown = cli("--help").output
    steps = ["Start", "Gather items", "Judge", "Team", "Split and check", "Score", "Release"]
    assert re.findall(r"^(\w[\w ]+):$", shown, re.MULTILINE) == [*steps, "Options"]
    scoring = re.findall(
        r"^  (\w+)  ", shown[shown.index("Score:") : shown.index("Release:")], re.M
    )
    assert (scoring[0], scoring[-1]) == ("baseline", "report")


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_help_fits_a_terminal_and_names_no_types(cli, command):
    shown = cli(*command, "--help").output
    assert max(map(len, shown.splitlines())) <= 80
    assert not re.search(r"<(str|bool|int|float|list|path)|\[\[|\{|\.\.\.\]\.", shown)


@pytest.mark.parametrize(
    "usage",
    [
        "adapt [CORPUS]... --model MODEL --output DIR [OPTIONS]",
        "import TASK FILE... [OPTIONS]",
        "label TASK --as NAME [OPTIONS]",
        "status [TASK] [OPTIONS]",
    ],
)
def test_usage_names_what_must_be_given(cli, usage):
    assert cli(usage.split()[0], "--help").output.splitlines()[0].endswith(usage)


@pytest.fixture
def tasks(cli):
    for name, language in [("wic", "bel"), ("cola", "bel"), ("cola", "eng")]:
        cli("new-task", name, "--lang", language)


def completed(line):
    env = {
        "_BENCHBUILD_COMPLETE": "complete_bash",
        "COMP_WORDS": f"benchbuild {line}",
        "COMP_CWORD": str(len(line.split(" "))),
    }
    return CliRunner().invoke(app, env=env, prog_name="benchbuild").output.split()


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("re", ["review", "redact", "report"]),
        ("baseline l", ["linear", "llm"]),
        ("pack wic --l", ["--limit"]),
        ("new-task w", ["wic", "wnli", "wsc"]),
        ("label ", ["bel/cola", "wic", "eng/cola"]),
        ("status bel/w", ["bel/wic"]),
        ("report wic e", ["eng/cola"]),
        ("baseline human w", ["wic"]),
        ("baseline llm wic bel/c", ["bel/cola"]),
        ("export out --task w", ["wic"]),
        ("export out --format l", ["lm-eval"]),
        ("baseline linear wic --split t", ["train", "test"]),
        ("import wic ", []),  # which leaves the shell to offer files
    ],
)
def test_completion(tasks, line, offered):
    assert completed(line) == offered


def test_outside_a_project_no_task_is_offered(cli):
    assert completed("label ") == []


SCRIPTS = {
    "bash": 'eval "$1"; COMP_WORDS=(benchbuild label w) COMP_CWORD=2; '
    '_benchbuild_completion benchbuild; echo "${COMPREPLY[@]}"',
    "fish": "eval $argv[-1]; complete -C 'benchbuild label w'",
}


@pytest.mark.parametrize("shell", SCRIPTS)
def test_a_real_shell_completes_a_task(tasks, tmp_path, shell):
    folder = str(Path(sys.executable).parent)
    if os.name == "nt" or not (shutil.which(shell) and shutil.which("benchbuild", path=folder)):
        pytest.skip(f"needs {shell}, and benchbuild installed")
    env = os.environ | {"PATH": folder + os.pathsep + os.environ["PATH"], "HOME": str(tmp_path)}

    def run(*command, **more):
        return subprocess.run(command, env=env | more, capture_output=True, text=True).stdout

    script = run("benchbuild", _BENCHBUILD_COMPLETE=f"source_{shell}")
    assert run(shell, "-c", SCRIPTS[shell], shell, script).split() == ["wic"]
