"""The commands and the documented Python names, as plain values.

Run with the code of a release on the path, this writes interface.json.
"""

import inspect
import json
import pkgutil
from pathlib import Path
from typing import get_args

from typer.main import get_command

from benchbuild.cli import app

KEPT = Path(__file__).with_suffix(".json")
# Every name that the manual showed at commit d28f362.
NAMES = """
audit:check
baselines.llm.decoding:Decoding baselines.llm.layouts:Prompt baselines.llm.layouts:Prompt.of
core.errors:UserError core.resources:EXAMPLE
curate.benchmark:Benchmark curate.benchmark:Benchmark.splits curate.ledger:Ledger
project.folders:Project project.folders:Project.find project.folders:Project.task
project.task:Task
workflows.adapting:adapt workflows.adapting:Adapting workflows.adapting:Sources
workflows.baselines:linear workflows.baselines:majority workflows.building:build
workflows.checking:check workflows.checking:repair workflows.checking:waive
workflows.curating:accept workflows.curating:items workflows.curating:split
workflows.diagnosing:diagnose workflows.finetune:finetune workflows.human:deal workflows.human:score
workflows.importing:import_files workflows.judging:judge workflows.judging:prepare
workflows.llm:Local workflows.llm:Local.write workflows.llm:Served workflows.llm:llm
workflows.llm:prompts workflows.llm:set_exams workflows.merging:merge
workflows.packing:pack workflows.packing:pack_replies workflows.planning:forecast
workflows.rating:RatingSitting workflows.redacting:erase_items workflows.redacting:erase_person
workflows.releasing:export workflows.releasing:export_harness workflows.releasing:publish
workflows.reporting:report workflows.reporting:score workflows.reporting:write_report
workflows.sampling:sample workflows.scaffold:new_task workflows.sitting:Sitting
workflows.status:status workflows.sweep.running:Sweep workflows.team:describe workflows.team:share
workflows.tuning:Tuning workflows.tuning:tune
workflows.variants:by_command workflows.variants:by_table workflows.variants:derive
"""
SITTING_KEYS = "back comment edit fill_draft forward label reject skip undo write_new write_twin"


def commands(group=None, prefix=""):
    """By command, and then by each spelling of an option or the place of an argument."""
    found = {}
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            found |= commands(command, f"{name} ")
            continue
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        found[prefix + name] = {
            spelling: _parameter(each)
            for each in command.params
            for spelling in (
                [str(arguments.index(each))]
                if each in arguments
                else [*each.opts, *each.secondary_opts]
            )
        }
    return found


def _parameter(parameter):
    default, annotation = parameter.default, parameter.type_descriptor.annotation
    return {
        "required": parameter.required,
        "is_flag": getattr(parameter, "is_flag", False),
        "many": parameter.multiple or parameter.nargs == -1,
        "default": default if isinstance(default, bool | int | float | None) else str(default),
        "choices": sorted(each for each in get_args(annotation) if isinstance(each, str)),
    }


def python_names():
    """By name: the parameters that can be given by place, by name, and those that must be given."""
    found = {}
    for name in [*NAMES.split(), *(f"workflows.sitting:Sitting.{k}" for k in SITTING_KEYS.split())]:
        value, parameters = pkgutil.resolve_name(f"benchbuild.{name}"), []
        if callable(value) and not (isinstance(value, type) and issubclass(value, Exception)):
            parameters = inspect.signature(value).parameters.values()
        named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
        found[name] = {
            "by_place": [p.name for p in named if p.kind == p.POSITIONAL_OR_KEYWORD],
            "by_name": [p.name for p in named],
            "required": [p.name for p in named if p.default is p.empty],
        }
    return found


if __name__ == "__main__":
    parts = {"commands": commands(), "python": python_names()}
    rows = {
        part: ",\n".join(f" {json.dumps(name)}: {json.dumps(each)}" for name, each in own.items())
        for part, own in parts.items()
    }
    KEPT.write_text("{" + ",\n".join(f'"{part}": {{\n{rows[part]}}}' for part in rows) + "}\n")
