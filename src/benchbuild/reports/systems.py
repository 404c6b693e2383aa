"""A system is a row of the report: all the runs that differ only in their task and seed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchbuild.baselines.external_predictions import read_size
from benchbuild.core.items import digest
from benchbuild.project.folders import Project
from benchbuild.project.runs import Run, load_runs
from benchbuild.reports.local_names import model_name, setting_value

KINDS = ("majority", "linear", "encoder", "llm", "other", "human")
_ONE_ROW = {"majority": "Majority", "linear": "Linear", "human": "Human"}
_ALWAYS_SHOWN = ("method", "shots", "freeze")
_SIZE_IN_NAME = re.compile(r"(?<![a-z\d.])\d+(\.\d+)?[mb](?![a-z\d])", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class System:
    kind: str
    model: str
    settings: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, run: Run, *, by_prompt: bool = False) -> "System":
        if run.baseline in _ONE_ROW:
            return cls(run.baseline, _ONE_ROW[run.baseline])
        kind = {"finetune": "encoder"}.get(run.baseline, run.details.get("kind", run.baseline))
        # An encoder has no prompt. Its hash is of the training items that --save left.
        hashed = "train_subset" if run.baseline == "finetune" else "prompt"
        settings = (
            run.settings
            | {
                "limit": None,
                "direction": None,  # it belongs to the task
                "rotate": None,  # its predictions are those for the options' own order
                "revision": (run.revision or "")[:8] or None,
                hashed: run.prompt_hash[:8] if by_prompt and run.prompt_hash else None,
                "made": "elsewhere" if run.baseline == "elsewhere" else None,
            }
        )
        return cls.named(kind, run.model or run.baseline, settings, project_of(run).root)

    @classmethod
    def named(cls, kind: str, given: str, settings: Mapping[str, object], root: Path) -> "System":
        """Without local folders and servers. A short hash still tells them apart."""
        model = model_name(given, root)
        settings = {**settings, "folder": digest(given)[:4] if model != given else None}
        pairs = sorted(
            (k, setting_value(k, str(v), root)) for k, v in settings.items() if v is not None
        )
        return cls(kind if kind in KINDS else "other", model, tuple(pairs))

    def without(self, setting: str) -> "System":
        return System(self.kind, self.model, tuple(p for p in self.settings if p[0] != setting))


def project_of(run: Run) -> Project:
    return Project.around(Path(run.predictions).parent) or Project(Path())


def kinds_of_models(project: Project) -> dict[str, str]:
    """Each model's kind, such as `llm`. It holds in all tasks, even if only one run gives it."""
    kinds = defaultdict(set)
    for run in (run for task in project.tasks() for run in load_runs(task) if run.model):
        system = System.of(run)
        kinds[system.model].add(system.kind)
    return {model: min(own, key=KINDS.index) for model, own in kinds.items()}


def by_system(runs: Sequence[Run], *, rotated: bool = False) -> dict[System, list[Run]]:
    """Group one task's runs. Only those on the most items count, and the newest for each seed.

    With `rotated`, the choice is among the runs that rotated the options.
    """
    external = next((run for run in runs if run.baseline == "elsewhere"), None)
    kinds = kinds_of_models(project_of(external)) if external else {}

    def system_of(run: Run, by_prompt: bool = False) -> System:
        system = System.of(run, by_prompt=by_prompt)
        kind = kinds.get(system.model) if run.baseline == "elsewhere" else None
        return replace(system, kind=kind or system.kind)

    prompts = defaultdict(set)
    for run in runs:
        prompts[system_of(run), run.seed, run.items].add(run.prompt_hash)
    reworded = {system for (system, *_), hashes in prompts.items() if len(hashes) > 1}
    seeds: defaultdict[System, dict[object, Run]] = defaultdict(dict)
    wanted = (run for run in runs if not rotated or "rotate" in run.settings)
    for run in sorted(wanted, key=_precedence):
        system = system_of(run, by_prompt=system_of(run) in reworded)
        same_length = {
            seed: other for seed, other in seeds[system].items() if other.items == run.items
        }
        seeds[system] = same_length | {run.seed: run}
    return {system: list(each.values()) for system, each in seeds.items()}


def _precedence(run: Run) -> tuple[int, list[int], bool, str]:
    version = [int(part) for part in re.findall(r"\d+", run.versions.get("benchbuild", ""))]
    return run.items, version, "rotate" in run.settings, run.signature


def names_of(systems: Iterable[System]) -> dict[System, str]:
    """Name each system by its model, and by the settings that differ among that model's systems."""
    families = defaultdict(list)
    for system in dict.fromkeys(systems):
        families[system.model].append(system)
    short = [re.sub(r"^[\w.-]+/(?=[\w.-]+$)", "", model) for model in families]  # no owner
    names = {}
    for (model, family), short_name in zip(families.items(), short, strict=True):
        name = short_name if short.count(short_name) == 1 else model
        if name != short_name and all(("made", "elsewhere") in each.settings for each in family):
            name = f"{short_name} {digest(model)[:4]}"  # its "owner" may be someone's folder
        shared = set.intersection(*(set(system.settings) for system in family))
        for system in family:
            shown = [p for p in system.settings if p not in shared or p[0] in _ALWAYS_SHOWN]
            details = ", ".join(filter(None, (_describe(*pair) for pair in shown)))
            names[system] = f"{name} ({details})" if details else name
    return names


def _describe(setting: str, value: str) -> str:
    match setting, value:
        case "shots", _:
            return f"{value}-shot"
        case ("freeze", "none") | ("examples", "first") | ("scoring", "log-probability"):
            return ""
        case "method", _:
            return value
        case "freeze", _:
            return f"{value} frozen"
        case _, "True":
            return setting
        case _, "False":
            return f"no {setting}"
    return f"{setting.replace('_', ' ')} {value}"


def size_of(system: System, runs: Sequence[Run], given: Mapping[str, str | float]) -> int | None:
    """The number of parameters: from the settings, else from a run, else from the model's name."""
    measured = (run.details.get("parameters") for run in runs)
    named = _SIZE_IN_NAME.search(system.model)
    stated = [given.get(system.model), *(given.get(run.model or "") for run in runs)]
    size = next(filter(None, [*stated, *measured]), named and named[0])
    return read_size(size) if size else None
