"""The report as Markdown, CSV, LaTeX, HTML and JSON."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from benchbuild.project.runs import Run
from benchbuild.reports import local_names, plots
from benchbuild.reports.descriptions import describe, description_table
from benchbuild.reports.details import details, missed
from benchbuild.reports.drafted import drafted_columns, drafted_tables
from benchbuild.reports.item_tables import item_analysis_rows, item_analysis_tables
from benchbuild.reports.leaderboard import Leaderboard
from benchbuild.reports.order_tables import rotation_tables
from benchbuild.reports.rating_tables import rated_details, rated_tables
from benchbuild.reports.ratings import RatedTask
from benchbuild.reports.rendering import latex_document, render
from benchbuild.reports.summary import summary_tables
from benchbuild.reports.systems import project_of
from benchbuild.reports.tables import ReportTable
from benchbuild.reports.task_results import TaskResults
from benchbuild.text.normalise import escape_formula


@dataclass(frozen=True)
class Report:
    leaderboard: Leaderboard
    detailed: bool = False  # HTML and JSON always have the details
    secret: bool = False  # the test labels are withheld
    flores: Collection[str] = ()  # the tasks whose text is never quoted
    private: Mapping[str, set[str]] = field(default_factory=dict)  # by task, items never quoted

    @property
    def hides_answers(self) -> bool:
        return self.secret and self.leaderboard.split == "test"

    @property
    def summary(self) -> list[ReportTable]:
        board = self.leaderboard
        return [
            *summary_tables(board),
            *rotation_tables(board),
            *drafted_tables(board),
            *rated_tables(board),
            *item_analysis_tables(board),
        ]

    @property
    def descriptions(self) -> ReportTable:
        return description_table(self.leaderboard)

    @property
    def tables(self) -> list[ReportTable]:
        tables = self.summary
        if self.detailed:
            if self.leaderboard.all_results:
                tables.append(self.descriptions)
            for task in self.leaderboard.main_tasks:
                tables += self.details(task)
            for rated in self.leaderboard.rated:
                tables += rated_details(rated)
        return tables

    def details(self, task: TaskResults) -> list[ReportTable]:
        name = task.benchmark.task.name
        tables = details(
            self.leaderboard,
            task,
            secret=self.hides_answers,
            is_flores=name in self.flores,
            private=self.private.get(name, ()),
        )
        return list(tables)

    def signed(self, runs: Iterable[Run]) -> list[str]:
        return [
            local_names.signature(run.signature, secret=self.secret, root=project_of(run).root)
            for run in runs
        ]

    def signatures(self, task: TaskResults) -> list[str]:
        """The human baseline's is left out, since nobody can repeat the run from it."""
        results = (*task.results.values(), *task.rotated.values())
        machines = (result for result in results if result.system.kind != "human")
        return sorted(set(self.signed(run for result in machines for run in result.runs)))

    def rated_signatures(self, rated: RatedTask) -> list[str]:
        root = rated.ledger.task.root
        return [local_names.signature(each, secret=False, root=root) for each in rated.signatures]

    @property
    def all_signatures(self) -> list[str]:
        scored = map(self.signatures, self.leaderboard.all_results)
        rated = map(self.rated_signatures, self.leaderboard.rated)
        return list(dict.fromkeys(each for part in (*scored, *rated) for each in part))

    def __repr__(self) -> str:
        return f"<Report of {self.leaderboard.title} on {self.leaderboard.split}>"


def markdown(report: Report) -> str:
    return render("report/report.md.jinja", report=report, signatures=report.all_signatures)


def latex(report: Report) -> str:
    prose = report.descriptions  # too long for a cell that cannot wrap
    tables = [table for table in report.tables if table != prose]
    return latex_document(render("report/tables.tex.jinja", tables=tables))


def html(report: Report) -> str:
    leaderboard = report.leaderboard
    only = leaderboard.averaged[0] if len(leaderboard.averaged) == 1 else None
    return render(
        "report/leaderboard.html.jinja",
        report=report,
        summary=report.summary,
        overall=plots.plots(leaderboard, only),
        plots={
            task.name: [] if task is only else plots.plots(leaderboard, task)
            for task in leaderboard.main_tasks
        },
        rated_details=rated_details,
        frame=(plots.LEFT, plots.RIGHT, plots.TOP, plots.BOTTOM),
    )


def as_csv(report: Report) -> str:
    return _csv([*_rows(report), *_rated_rows(report)])


def figures(report: Report) -> str:
    return _csv(list(_cell_rows(report)))


def _csv(rows: list[dict[str, Any]]) -> str:
    columns = list(dict.fromkeys(key for row in rows for key in row))
    columns.sort(key=lambda column: column == "signatures")  # the widest column goes last
    file = io.StringIO()
    writer = csv.DictWriter(file, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: _as_cell(cell) for column, cell in row.items()} for row in rows)
    return file.getvalue()


def _as_cell(cell: object) -> object:
    return escape_formula(cell) if isinstance(cell, str) else cell


def _rows(report: Report) -> Iterator[dict[str, Any]]:
    leaderboard = report.leaderboard
    averaged = {task.name for task in leaderboard.averaged}
    for task in leaderboard.all_results:
        for system, result in task.results.items():
            row: dict[str, Any] = {
                "task": task.name,
                "system": leaderboard.names[system],
                "kind": system.kind,
                "parameters": leaderboard.sizes[system],
                "items": len(result.items),
                "runs": len(result.scorer.runs),
                "rank": task.ranks.get(system),
                "tied": task.is_tied(system),
            }
            if deviations := result.scorer.deviations:
                names = ("accuracy", *task.type.metrics)
                row |= {f"{name}_sd": deviations[name] for name in names if name in deviations}
            for metric, value in result.scores.metrics.items():
                low, high = result.scores.intervals[metric]
                row |= {metric: value, f"{metric}_low": low, f"{metric}_high": high}
            row |= drafted_columns(task, result)
            if task.name in averaged and (mean := leaderboard.mean(system)):
                row |= {"mean": mean.value, "mean_low": mean.low, "mean_high": mean.high}
            row |= {"unanswered_share": result.unanswered, "description": describe(result)}
            signed = [] if system.kind == "human" else result.runs
            yield row | {"signatures": " ".join(report.signed(signed))}


def _cell_rows(report: Report) -> Iterator[dict[str, Any]]:
    """A row for each figure in the page's tables."""
    for table in replace(report, detailed=True).tables:
        first, above = table.text_columns, dict[int, str]()
        for row in table.rows:
            # An empty name continues the one above.
            names = [
                cell.text or above.get(at, "")
                for at, cell in enumerate(row[table.name_column : first])
            ]
            above = dict(enumerate(names))
            for column, cell in zip(table.header, row, strict=True):
                if cell.figures:
                    place = {"table": table.title, "row": " / ".join(names), "column": column}
                    yield {**place, **cell.figures}


def _rated_rows(report: Report) -> list[dict[str, Any]]:
    return [row for rated in report.leaderboard.rated for row in rated.rows()]


def as_data(report: Report) -> dict[str, Any]:
    leaderboard, names = report.leaderboard, report.leaderboard.names
    means = ((system, leaderboard.mean(system)) for system in leaderboard.systems)
    return {
        "split": leaderboard.split,
        "scores": list(_rows(report)),
        "means": [{"system": names[system], **mean._asdict()} for system, mean in means if mean],
        "tests": [
            {"task": task.name, "system": names[a], "against": names[b], "lead": lead, "p": p}
            for task in leaderboard.all_results
            for (a, b), (lead, p) in task.tests.items()
        ],
        "ratings": _rated_rows(report),
        "missed": {
            task.name: missed(task)
            for task in leaderboard.main_tasks
            if task.type.is_labelled and not report.hides_answers
        },
        "item_analysis": item_analysis_rows(leaderboard, secret=report.hides_answers),
        "notes": leaderboard.notes,
    }


# Each format's writer, and the name of its file in a folder.
FORMATS: dict[str, tuple[Callable[[Report], str], str]] = {
    "markdown": (markdown, "report.md"),
    "figures": (figures, "figures.csv"),  # before "csv", which other .csv files get
    "csv": (as_csv, "report.csv"),
    "latex": (latex, "report.tex"),
    "html": (html, "index.html"),
}
