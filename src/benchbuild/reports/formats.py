"""The report as Markdown, CSV, LaTeX, HTML and JSON."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from benchbuild.project.runs import Run
from benchbuild.reports import local_names, plots
from benchbuild.reports.details import details, missed
from benchbuild.reports.generation import generation_tables
from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.methods import method_tables
from benchbuild.reports.rating_tables import rated_details, rated_tables
from benchbuild.reports.rendering import render
from benchbuild.reports.systems import project_of
from benchbuild.reports.tables import ReportTable, is_tied, summary
from benchbuild.reports.task_results import TaskResults


@dataclass(frozen=True)
class Report:
    standings: Leaderboard
    detailed: bool = False  # the page and the JSON always are
    secret: bool = False  # the test labels are withheld
    flores: Collection[str] = ()  # the tasks whose text is never quoted

    @property
    def hides_answers(self) -> bool:
        return self.secret and self.standings.split == "test"

    @property
    def summary(self) -> list[ReportTable]:
        parts = (summary, method_tables, generation_tables, rated_tables)
        return [table for part in parts for table in part(self.standings)]

    @property
    def tables(self) -> list[ReportTable]:
        closer = self.standings.contests if self.detailed else []
        rated = self.standings.rated if self.detailed else []
        parts = [self.summary, *map(self.details, closer), *map(rated_details, rated)]
        return [table for part in parts for table in part]

    def details(self, contest: TaskResults) -> list[ReportTable]:
        is_flores = contest.benchmark.task.name in self.flores
        return list(
            details(self.standings, contest, secret=self.hides_answers, is_flores=is_flores)
        )

    def signed(self, runs: Iterable[Run]) -> list[str]:
        return [
            local_names.signature(run.signature, secret=self.secret, root=project_of(run).root)
            for run in runs
        ]

    def signatures(self, contest: TaskResults) -> list[str]:
        """People's runs have none that could be run again."""
        machines = (entry for entry in contest.entries.values() if entry.system.kind != "human")
        return sorted(self.signed(run for entry in machines for run in entry.runs))

    @property
    def all_signatures(self) -> list[str]:
        scored = map(self.signatures, self.standings.all_results)
        rated = (
            [local_names.signature(stored, secret=False) for stored in each.signatures]
            for each in self.standings.rated
        )
        return list(dict.fromkeys(each for part in (*scored, *rated) for each in part))


def markdown(report: Report) -> str:
    return render("report/report.md.jinja", report=report, signatures=report.all_signatures)


def latex(report: Report) -> str:
    body = render("report/tables.tex.jinja", tables=report.tables)
    letters = {letter: f"{ord(letter):04X}" for letter in sorted(set(body)) if not letter.isascii()}
    return render("report/report.tex.jinja", body=body, letters=letters)


def html(report: Report) -> str:
    standings = report.standings
    only = standings.averaged[0] if len(standings.averaged) == 1 else None
    return render(
        "report/leaderboard.html.jinja",
        report=report,
        summary=report.summary,
        overall=plots.plots(standings, only),
        plots={c.name: [] if c is only else plots.plots(standings, c) for c in standings.contests},
        rated_details=rated_details,
        frame=(plots.LEFT, plots.RIGHT, plots.TOP, plots.BOTTOM),
    )


def as_csv(report: Report) -> str:
    rows = [*_rows(report), *_rated_rows(report)]
    columns = sorted(dict.fromkeys(key for row in rows for key in row), key="signatures".__eq__)
    file = io.StringIO()
    writer = csv.DictWriter(file, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: _inert(cell) for column, cell in row.items()} for row in rows)
    return file.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would take such a text for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def _rows(report: Report) -> Iterator[dict[str, Any]]:
    standings = report.standings
    for contest in standings.all_results:
        for system, entry in contest.entries.items():
            row: dict[str, Any] = {
                "task": contest.name,
                "system": standings.names[system],
                "kind": system.kind,
                "parameters": standings.sizes[system],
                "items": len(entry.items),
                "runs": len(entry.answers),
                "rank": contest.ranks.get(system),
                "tied": is_tied(contest, system),
            }
            if (task_type := contest.benchmark.task.type).is_labelled:
                for metric in dict.fromkeys(["accuracy", *task_type.metrics]):
                    row[f"{metric}_sd"] = entry.deviation_of(metric)
            for metric, value in entry.scores.metrics.items():
                low, high = entry.scores.intervals[metric]
                row |= {metric: value, f"{metric}_low": low, f"{metric}_high": high}
            signed = [] if system.kind == "human" else entry.runs
            yield row | {"signatures": " ".join(report.signed(signed))}


def _rated_rows(report: Report) -> list[dict[str, Any]]:
    return [row for rated in report.standings.rated for row in rated.rows()]


def as_data(report: Report) -> dict[str, Any]:
    standings, names = report.standings, report.standings.names
    means = ((system, standings.mean(system)) for system in standings.systems)
    return {
        "split": standings.split,
        "scores": list(_rows(report)),
        "means": [{"system": names[system], **mean._asdict()} for system, mean in means if mean],
        "tests": [
            {"task": contest.name, "system": names[a], "against": names[b], "lead": lead, "p": p}
            for contest in standings.all_results
            for (a, b), (lead, p) in contest.tests.items()
        ],
        "ratings": _rated_rows(report),
        "missed": {c.name: missed(c) for c in standings.contests if not report.hides_answers},
        "notes": standings.notes,
    }


# Each format's writer, and the name of its file in a folder.
FORMATS: dict[str, tuple[Callable[[Report], str], str]] = {
    "markdown": (markdown, "report.md"),
    "csv": (as_csv, "report.csv"),
    "latex": (latex, "report.tex"),
    "html": (html, "index.html"),
}
