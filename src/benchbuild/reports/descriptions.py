"""How a row of the report was run, in words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean

from benchbuild.core.plurals import counted
from benchbuild.curate.decontamination import removal_notes
from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.systems import System
from benchbuild.reports.tables import ReportCell, ReportTable, percent
from benchbuild.reports.task_results import SystemResult
from benchbuild.scoring.answer_order import ROTATED

_BASELINES = {
    "majority": "A trivial baseline, such as the commonest label for every item",
    "linear": "A linear model that was trained on the task's train split",
    "finetune": "Fine-tuned by the team",
    "llm": "Prompted by the team",
    "elsewhere": "The predictions were made elsewhere and sent in, so their settings are not known",
    "human": "People, on a sample of the items",
}
_NOT_SHOWN = ("made", "folder", "prompt", "judge_setup", "request_fields")  # mostly hashes


def flags(results: Sequence[SystemResult]) -> str:
    """What a reader must know before comparing this row with others."""
    found = ["sent in"] if results[0].runs[0].baseline == "elsewhere" else []
    shares = [result.unanswered for result in results]
    if (highest := max(shares)) >= 0.01:
        bound = "up to " if _share(min(shares)) != _share(highest) else ""
        found.append(f"{bound}{_share(highest)} {_missing(results[0])}")
    if any(map(_shortened, results)):
        found.append("examples dropped")
    return ", ".join(found)


def describe(result: SystemResult) -> str:
    """One system on one task."""
    return " ".join(filter(None, [_method(result), _outcome(result)]))


def description_table(leaderboard: Leaderboard) -> ReportTable:
    rows = []
    for system in dict.fromkeys([*leaderboard.systems, *leaderboard.names]):
        own = {t.name: t.results[system] for t in leaderboard.all_results if system in t.results}
        sentences = [*_by_task(own, _method), *_by_task(own, _outcome)]
        rows.append([ReportCell(leaderboard.names[system]), ReportCell(" ".join(sentences))])
    return ReportTable("How each system was run", ["System", "Description"], rows, text_columns=2)


def _by_task(own: Mapping[str, SystemResult], say: Callable[[SystemResult], str]) -> Iterator[str]:
    """Tasks are named only where something else is said of each."""
    tasks: dict[str, list[str]] = {}
    for name, result in own.items():
        tasks.setdefault(say(result), []).append(name)
    for said, names in tasks.items():
        if said:
            yield said if len(tasks) == 1 else f"{', '.join(names)}: {said}"


def _method(result: SystemResult) -> str:
    opening = _BASELINES.get(result.runs[0].baseline, "Trained and run by the team")
    settings = _settings(System.of(result.runs[0]))
    return f"{opening}: {settings}." if settings else f"{opening}."


def _settings(system: System) -> str:
    return "; ".join(_setting(*pair) for pair in system.settings if pair[0] not in _NOT_SHOWN)


def _setting(name: str, value: str) -> str:
    match name, value:
        case "shots", _:
            return f"{counted(int(value), 'example')} in the prompt"
        case "examples", _:
            return f"choice of examples: {value}"
        case "dtype", _:
            return f"precision {value}"
        case "scoring", "generated":
            return "the answer is read from the text that it writes"
        case "scoring", "log-probability":
            return "the answer is the option that it finds most likely"
        case "freeze", "none":
            return "no layers frozen"
        case "freeze", _:
            return f"{value}{' layers' if value.isdecimal() else ''} frozen"
        case "judge", _:
            return f"unreadable answers were given to the model {value}"
        case "server", _:
            return "through an API"
        case "rate", _:
            return f"learning rate {value}"
        case "batch", _:
            return f"batch size {value}"
        case "template", _:
            return f'prompt "{value}"'
        case _, "True" | "False":
            return f"{'with' if value == 'True' else 'without'} {name.replace('_', ' ')}"
    return f"{name.replace('_', ' ')} {value}"


def _outcome(result: SystemResult) -> str:
    sentences = []
    if people := result.runs[0].details.get("people"):
        sentences.append(f"People who answered: {people}.")
    if result.runs[0].settings.get("limit") == result.runs[0].items:
        sentences.append(f"Scored on a sample of {counted(result.runs[0].items)}.")
    if ngrams := result.runs[0].settings.get("ngrams"):
        sentences.append(f"It uses character n-grams of length {ngrams}.")
    if len(result.runs) > 1:
        sentences.append(f"The mean of {len(result.runs)} seeds.")
    sentences += removal_notes(result.runs[0].details.get("removed_items", 0))
    if share := _shortened(result):
        sentences.append(f"{_share(share)} of the prompts lost examples to fit the context.")
    if share := result.unanswered:
        sentences.append(f"{_share(share)} of the answers were {_missing(result)}.")
    if held := [run.metrics[ROTATED] for run in result.runs if ROTATED in run.metrics]:
        sentences.append(f"Right under every rotation of the options: {percent(fmean(held))}%.")
    return " ".join(sentences)


def _shortened(result: SystemResult) -> float:
    """The share of the items whose prompt had fewer examples than the settings say."""
    return fmean(run.details.get("shortened_items", 0) / run.items for run in result.runs)


def _missing(result: SystemResult) -> str:
    return "missing" if result.runs[0].baseline in ("elsewhere", "human") else "unreadable"


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "Under 1%"
