"""What a release says of itself as a whole: its title, data statement, canary and citation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import NAMESPACE_OID, uuid5

import msgspec

from benchbuild.core.items import digest
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.public_ids import open_fields
from benchbuild.project.release_settings import ProjectSettings
from benchbuild.release.attribution import Team
from benchbuild.reports.rendering import as_latex
from benchbuild.text.language import Language

HEADINGS = {
    "rationale": "Why these texts and tasks",
    "varieties": "Language varieties",
    "speakers": "Who wrote or spoke the texts",
    "annotators": "Who judged them",
    "situation": "When, where and for whom the texts were made",
    "consent": "Consent and pay",
    "personal_data": "Personal and sensitive data",
    "uses": "Intended uses",
    "biases": "Known biases",
    "limits": "Limits",
    "maintenance": "Maintenance and contact",
}


def title_of(settings: ProjectSettings, languages: Sequence[Language]) -> str:
    return settings.title or f"{', '.join(sorted({each.name for each in languages}))} benchmark"


def new_canary(benchmarks: Sequence[Benchmark]) -> str:
    """Made from the items, so that every clone makes the same one."""
    texts = sorted(
        digest(open_fields(benchmark.task.type, record.fields))
        for benchmark in benchmarks
        for part in benchmark.splits.values()
        for record in part
    )
    guid = uuid5(NAMESPACE_OID, "".join(texts))
    return f"This is benchmark data: keep it out of training corpora. Canary GUID {guid}"


@dataclass(frozen=True)
class ReleaseMetadata:
    settings: ProjectSettings
    languages: Sequence[Language]
    team: Team
    canary: str

    @property
    def title(self) -> str:
        return self.team.hide_from_reviewers(title_of(self.settings, self.languages), prose=True)

    @property
    def authors(self) -> Sequence[str]:
        return () if self.team.anonymous else self.settings.authors

    @property
    def homepage(self) -> str:
        return "" if self.team.anonymous else self.settings.homepage

    @cached_property
    def statement(self) -> dict[str, str]:
        """The fields that are filled in."""
        given = msgspec.structs.asdict(self.settings.statement)
        filled = {key: text.strip() for key, text in given.items() if text.strip()}
        if self.team.anonymous:
            filled.pop("maintenance", None)
        return {
            key: self.team.hide_from_reviewers(text, prose=True) for key, text in filled.items()
        }

    @property
    def empty(self) -> list[str]:
        return [key for key in HEADINGS if not getattr(self.settings.statement, key).strip()]

    def citation(self, version: str) -> str:
        if self.settings.citation.strip() and not self.team.anonymous:
            return self.settings.citation.strip()
        fields = {
            "title": f"{{{as_latex(self.title)}}}",
            "author": " and ".join(map(as_latex, self.authors))
            or "Anonymous" * self.team.anonymous,
            "year": self.settings.date[:4],
            "note": f"Version {version}",
            "url": self.homepage,
        }
        key = re.sub(r"[^a-z0-9]+", "-", self.title.lower()).strip("-") or "benchmark"
        lines = (f"  {name} = {{{value}}}," for name, value in fields.items() if value)
        return "\n".join([f"@misc{{{key},", *lines, "}"])
