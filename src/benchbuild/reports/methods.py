"""Each LLM's in-context methods beside its plain prompt."""

from collections import defaultdict
from collections.abc import Iterator

from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.tables import ABSENT, ReportCell, ReportTable, first_score_cell, verdict
from benchbuild.reports.task_results import SystemResult, TaskResults
from benchbuild.scoring.significance import holm

_ADDED = ("shots", "pairs", "glosses", "text")


def method_tables(standings: Leaderboard) -> Iterator[ReportTable]:
    for contest in standings.contests:
        by_model = defaultdict(list)
        for entry in contest.entries.values():
            if entry.runs[0].baseline == "llm":
                by_model[entry.system.model].append(entry)
        for entries in by_model.values():
            plain = [entry for entry in entries if _is_plain(entry)]
            if plain and any("context_seconds" in entry.runs[0].details for entry in entries):
                base = max(plain, key=lambda entry: len(entry.credit))
                if others := [entry for entry in entries if entry is not base]:
                    yield _table(standings, contest, base, others)


def _is_plain(entry: SystemResult) -> bool:
    settings = entry.runs[0].settings
    return settings.get("method", "zs") == "zs" and not any(map(settings.get, _ADDED))


def _table(
    standings: Leaderboard, contest: TaskResults, base: SystemResult, others: list[SystemResult]
) -> ReportTable:
    def start(entry: SystemResult) -> list[ReportCell]:
        chosen = any("chosen_among" in run.details for run in entry.runs)
        name = standings.names[entry.system] + ", chosen on validation" * chosen
        return [ReportCell(name), ReportCell(f"{len(entry.credit):,}"), first_score_cell(entry)]

    results = [contest.compare(entry, base) for entry in others]
    rows = [[*start(base), ABSENT, ABSENT, ABSENT]] + [
        start(entry) + verdict(lead, p, "better", "worse")
        for entry, (lead, _), p in zip(others, results, holm([p for _, p in results]), strict=True)
    ]
    header = ["System", "Items", standings.metric_name(contest), "Difference", "p", "Verdict"]
    note = "Paired tests against the first row, on the items that both answered, Holm-corrected."
    return ReportTable(
        f"{contest.name}: in-context methods against the plain prompt", header, rows, note
    )
