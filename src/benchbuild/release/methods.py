"""A paper's data section: each task's account, the statistics, the baselines and the checklist."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from benchbuild.core.items import SPLITS, WRITTEN_HERE
from benchbuild.core.local_paths import MODEL_CREDIT
from benchbuild.core.plurals import counted
from benchbuild.curate.ingest.provenance import MODEL_SETTINGS
from benchbuild.curate.public_ids import open_fields
from benchbuild.curate.records import Record
from benchbuild.kinds import handler_for
from benchbuild.release.account.gathering import gatherings
from benchbuild.release.account.judging import measured_agreement
from benchbuild.release.account.released import UNNAMED, Passage, listed, paragraph
from benchbuild.release.account.writing import drafted_changes
from benchbuild.release.citations import Citation, find_citations
from benchbuild.release.metadata import ReleaseMetadata
from benchbuild.release.task_card import TaskFacts, public_table
from benchbuild.reports.formats import Report
from benchbuild.reports.local_names import signature_parts
from benchbuild.reports.rendering import latex_document, render
from benchbuild.reports.tables import ABSENT, ReportCell, ReportTable, count_cell
from benchbuild.text.fragments import count_words

# What the ACL's Responsible NLP checklist asks and no journal can tell, each with the part of the
# data statement that may answer it.
CHECKLIST = {
    "How the judges and writers were recruited, and who they are": "annotators",
    "What they were paid, and what they and the texts' authors agreed to": "consent",
    "Whether an ethics board approved the work, or found it exempt": "",
    "Who wrote or spoke the texts": "speakers",
    "Which varieties of the language the texts are in": "varieties",
    "Whether the texts name people or are offensive, and what was done about it": "personal_data",
    "What the data is for, and whether its sources allow that use": "uses",
    "The limitations of the work": "limits",
    "Its biases and risks": "biases",
    "The hardware, and the total computing time": "",
    "Whether AI assistants were used outside benchbuild": "",
}
LINE, LONG_CELL = 105, 30  # characters, in a LaTeX table
# Parts of a signature. The address of a server may name the team's institution.
_NOT_SETTINGS = ("task", "data", "split", "baseline", "model", "server", "benchbuild")


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[str | ReportTable]
    passages: Sequence[Passage] = ()


@dataclass(frozen=True)
class Methods:
    about: ReleaseMetadata
    tasks: Sequence[TaskFacts]
    report: Report  # of the same items
    notes: list[str]  # for the team, and no part of the text

    @cached_property
    def sections(self) -> list[Section]:
        return [
            Section("Overview", [*paragraph(self._overview()), self._statistics()]),
            *map(_task_section, self.tasks),
            Section("Baselines", list(self._baselines())),
        ]

    @property
    def checklist(self) -> list[tuple[str, str]]:
        """Each question, with what the team's data statement says, if anything."""
        said = self.about.statement
        return [(question, said.get(part, "")) for question, part in CHECKLIST.items()]

    @cached_property
    def citations(self) -> tuple[list[Citation], list[str]]:
        """Those that are known, and the names of the other sources and models."""
        credits = [name for task in self.tasks for name, _, _ in task.sources]
        outside = (name for name in credits if name not in (UNNAMED, WRITTEN_HERE.credit))
        sources = [name for name in outside if not name.startswith(MODEL_CREDIT)]
        models = [
            name.removeprefix(MODEL_CREDIT) for name in credits if name.startswith(MODEL_CREDIT)
        ]
        models += (model for task in self.tasks for _, model in drafted_changes(task))
        for task in self.tasks:
            settings = (each.settings for each in gatherings(task.benchmark.ledger))
            named = (own[key] for own in settings for key in MODEL_SETTINGS if key in own)
            models += map(self.about.team.hide_from_reviewers, named)
        signatures = map(self.about.team.hide_from_reviewers, self.report.all_signatures)
        for run in map(signature_parts, signatures):
            models += (run[key].partition("@")[0] for key in ("model", "judge") if key in run)
        return find_citations(sources, models)

    def _overview(self) -> Iterator[str]:
        team, licence = self.about.team, self.about.settings.licence
        languages = sorted({task.benchmark.task.language.name for task in self.tasks})
        items = sum(len(task.records) for task in self.tasks if not task.original)
        yield (
            f"The benchmark has {counted(len(self.tasks), 'task')} in {listed(languages)}, with "
            f"{counted(items)} in all. It was made with benchbuild."
        )
        if any(task.original for task in self.tasks):
            yield "That count leaves out the tasks that repeat another in a second orthography."
        yield f"Its licence is {licence}." if licence else ""
        if withheld := [task.name for task in self.tasks if task.split_note]:
            yield f"The test answers of {listed(withheld)} are withheld."
        if team.consenting:
            yield f"People whose consent to the licence is on record: {team.consenting}."
        if team.varieties:
            yield f"The varieties that they speak: {'; '.join(team.varieties)}."

    def _statistics(self) -> ReportTable:
        rows, measures = [], set[str]()
        for task in self.tasks:
            benchmark, kind = task.benchmark, task.benchmark.task.type
            value = (
                measured_agreement(benchmark.ledger)[0]
                if kind.answer_kind.is_asked_of_people
                else None
            )
            measure = handler_for(kind).agreement_name
            measures.update([measure] if value is not None else [])
            rows.append(
                [
                    ReportCell(task.name),
                    ReportCell(kind.metrics[0] if kind.metrics else "ratings"),
                    *(count_cell(len(benchmark.splits[split])) for split in SPLITS),
                    ReportCell(f"{fmean(_words(task, record) for record in task.records):.1f}"),
                    ABSENT if task.original else ReportCell(f"{task.judges_an_item:.1f}"),
                    ABSENT if value is None else ReportCell(f"{value:.2f}"),
                ]
            )
        header = ["Task", "Metric", *SPLITS, "Words", "Judges", "Agreement"]
        note = "Words and judges are means over the items. Only people count as judges."
        if measures:
            note += f" Agreement is {' or '.join(sorted(measures))}, as each task's section says."
        return ReportTable("Statistics of the tasks", header, rows, note, text_columns=2)

    def _baselines(self) -> Iterator[str | ReportTable]:
        report, described = self.report, self.report.descriptions
        rows = list(described.rows)
        for rated in report.leaderboard.rated:
            for run in map(signature_parts, report.rated_signatures(rated)):
                settings = "; ".join(f"{k} = {v}" for k, v in run.items() if k not in _NOT_SETTINGS)
                name = run.get("model") or run.get("judge", "")
                rows.append([ReportCell(name), ReportCell(f"On {rated.name}: {settings}.")])
        if not rows:
            yield "None has been run on this version of the data."
            return
        for table in (*report.summary, replace(described, rows=rows)):
            yield public_table(table, self.about.team)

    def __repr__(self) -> str:
        return f"<Methods of {self.about.title}: {counted(len(self.tasks), 'task')}>"


def _words(task: TaskFacts, record: Record) -> int:
    """Without a reference, whose length may be withheld with it."""
    kind = task.benchmark.task.type
    fields = open_fields(kind, record.fields)
    return sum(count_words(str(fields.get(text.name, ""))) for text in kind.texts)


def _task_section(task: TaskFacts) -> Section:
    kind = task.benchmark.task.type
    opening = [f"{task.languages}. The question for each item is: {kind.question}"]
    if kind.answer_kind.labels_spans or (kind.is_labelled and not kind.options):
        opening.append(f"The labels are {listed(kind.labels)}.")
    waived = [f"{task.told(finding)} The team accepted this: {why}" for finding, why in task.waived]
    limits = (
        [Passage("Limits", [*paragraph(task.limits), *waived])] if task.limits or waived else []
    )
    return Section(task.name, paragraph(opening), [*task.passages, *limits])


def markdown(methods: Methods) -> str:
    return render("methods/methods.md.jinja", methods=methods)


def latex(methods: Methods) -> str:
    body = render("methods/methods.tex.jinja", methods=methods, wrapped_widths=_wrapped_widths)
    return latex_document(body)


def _wrapped_widths(table: ReportTable) -> list[float]:
    """For each column of long texts, its share of the line. The others have 0, and do not wrap."""
    lengths = [max(len(row[n].text) for row in table.rows) for n in range(len(table.header))]
    long = [min(length, LINE) if length > LONG_CELL else 0 for length in lengths]
    short = (
        max(n, len(head)) for n, head in zip(lengths, table.header, strict=True) if n <= LONG_CELL
    )
    room = max(LINE - sum(short) - 3 * len(lengths), LONG_CELL * sum(map(bool, long)))
    scale = min(1, room / (sum(long) or 1))
    return [length * scale / LINE for length in long]


# Each format's writer, and the name of its file in a folder.
FORMATS = {"markdown": (markdown, "methods.md"), "latex": (latex, "methods.tex")}
