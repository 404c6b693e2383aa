"""The data set card: YAML that tells `datasets` how to load each config, then the text."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from benchbuild.core.errors import UserError
from benchbuild.kinds import all_handlers
from benchbuild.release.features import in_card
from benchbuild.release.gating import CONDITIONS
from benchbuild.release.licence_names import on_card
from benchbuild.release.parquet import Config
from benchbuild.reports.rendering import as_markdown, from_markdown

_FRONT = re.compile(r"\ufeff?\s*---\r?\n(.*?)\r?\n---[ \t]*(?:\r?\n|\Z)", re.DOTALL)
OPENING, CLOSING = ".", ".."  # sections that no task can be named after
_SECTION = re.compile(r"<!-- benchbuild: ([^\n]+?) -->\n.*?<!-- /benchbuild -->", re.DOTALL)


@dataclass(frozen=True)
class CardSection:
    """One task's part of a card."""

    text: str

    @property
    def task(self) -> str:
        """Empty in a card of format 1."""
        return _line(self.text, "<!-- task: ", " -->")

    @property
    def configs(self) -> list[str]:
        return _line(self.text, "- Config: ").split(", ")

    @property
    def is_format_1(self) -> bool:
        return not self.task

    @property
    def sources(self) -> list[str]:
        """The first column of the table of sources."""
        table = self.text.partition("| Source | Licence | Items |\n")[2].partition("\n\n")[0]
        return [from_markdown(name) for name in re.findall(r"(?m)^\| (.*?) \| ", table)]

    @property
    def signatures(self) -> list[str]:
        return re.findall(r"(?m)^task:.*$", self.text)

    @property
    def guidelines(self) -> str:
        fenced = re.search(r"\n### Guidelines\n.*?`{3,}markdown\n(.*)\n`{3,}", self.text, re.DOTALL)
        return fenced[1] if fenced else ""

    def is_in(self, language: str) -> bool:
        opening = self.text.partition("\n- Config: ")[0]
        name = re.escape(as_markdown(language))
        return bool(re.search(rf"^(From .* into )?{name}\.|^From {name} into ", opening, re.M))


def _line(text: str, start: str, end: str = "") -> str:
    found = re.search(f"^{re.escape(start)}(.*){re.escape(end)}$", text, re.MULTILINE)
    return from_markdown(found[1]) if found else ""


@dataclass
class Card:
    metadata: dict[str, Any] = field(default_factory=dict)
    body: str = ""

    @classmethod
    def parse(cls, text: str) -> "Card":
        front = _FRONT.match(text)
        try:
            metadata = yaml.safe_load(front[1]) if front else {}
        except yaml.YAMLError as error:
            raise UserError(f"The README.md that is there has broken YAML: {error}") from error
        body = text[front.end() if front else 0 :].replace("\r\n", "\n")
        return cls(metadata if isinstance(metadata, dict) else {}, body)

    def __str__(self) -> str:
        front = yaml.safe_dump(self.metadata, allow_unicode=True, sort_keys=False)
        return f"---\n{front}---\n\n{self.body.strip()}\n"

    @property
    def is_ours(self) -> bool:
        return bool(_SECTION.search(self.body))

    def listed(self, key: str) -> list[Any]:
        value = self.metadata.get(key) or []
        return value if isinstance(value, list) else [value]

    @property
    def is_gated(self) -> bool:
        return "extra_gated_prompt" in self.metadata

    def data_files(self) -> set[str]:
        """The files of the configs that are laid out as ours."""
        files = (each for config in self.listed("configs") for each in config.get("data_files", ()))
        paths = (str(each.get("path")) for each in files if isinstance(each, dict))
        return {path for path in paths if re.fullmatch(r"data/[^/]+/\w+\.parquet", path)}

    @property
    def _sections(self) -> dict[str, str]:
        return {match[1]: match[0] for match in _SECTION.finditer(self.body)}

    @property
    def tasks(self) -> dict[str, CardSection]:
        return {
            n: CardSection(text)
            for n, text in self._sections.items()
            if n not in (OPENING, CLOSING)
        }

    @property
    def history(self) -> list[tuple[str, list[str]]]:
        """Each version and its changes, the newest first."""
        lines = re.findall(r"(?m)^- \*\*(\d+\.\d+\.\d+)\*\* (.*)$", self._sections.get(CLOSING, ""))
        return [(version, [from_markdown(changes)]) for version, changes in lines]

    @property
    def contributors(self) -> list[str]:
        names = _line(self._sections.get(CLOSING, ""), "Contributors: ", ".")
        return names.split("; ") if names else []

    def without_tasks(self) -> "Card":
        """The card without our configs. A config that has no section is somebody else's."""
        ours = {name for section in self.tasks.values() for name in section.configs}
        theirs = {
            key: [each for each in self.listed(key) if each.get("config_name") not in ours]
            for key in ("configs", "dataset_info")
        }
        return Card(self.metadata | theirs, self.body)

    def over(self, earlier: "Card") -> "Card":
        """This card, with all that someone else wrote in an earlier one."""
        earlier, ours = earlier.without_tasks(), {c["config_name"] for c in self.listed("configs")}
        theirs = {k: value for k, value in earlier.metadata.items() if CONDITIONS.get(k) != value}
        metadata = self.metadata | theirs | self.metadata
        for key in ("configs", "dataset_info"):
            kept = [each for each in earlier.listed(key) if each.get("config_name") not in ours]
            metadata[key] = [*kept, *self.listed(key)]
        shared = ["language", "license"] if len(metadata["configs"]) > len(ours) else []
        for key in ("tags", "task_categories", *shared):
            kept = earlier.listed(key)
            if key == "task_categories" and not shared:
                ours = {handler.hub_category for handler in all_handlers()}
                kept = [each for each in kept if each not in ours]
            values = list(dict.fromkeys(map(str, [*kept, *self.listed(key)])))
            metadata[key] = values[0] if key == "license" and len(values) == 1 else values
        if "other" not in Card(metadata).listed("license"):
            metadata.pop("license_name", None)
        if not _SECTION.sub("", earlier.body).strip():
            return Card(metadata, self.body)

        sections, there = self._sections, earlier._sections
        new = [text for name, text in sections.items() if name not in there]
        if CLOSING in there:  # new tasks go before it
            sections[CLOSING], new = "\n\n".join([*new, sections[CLOSING]]), []
        body = _SECTION.sub(lambda match: sections.get(match[1], ""), earlier.body)
        return Card(metadata, "\n\n".join([body.strip(), *new]))


def new_card(
    title: str,
    languages: Collection[str],
    licences: Collection[str],
    configs: Sequence[Config],
    sections: Mapping[str, str],
) -> Card:
    metadata = {
        "pretty_name": title,
        "language": sorted(languages),
        **on_card(licences),
        "task_categories": sorted({config.category for config in configs}),
        "tags": ["benchbuild"],
        "configs": [
            {
                "config_name": config.name,
                "data_files": [{"split": s, "path": config.path(s)} for s in config.files],
                # `datasets` caches a folder by this YAML alone, and would load an earlier export.
                "description": f"Data {config.checksum}",
            }
            for config in configs
        ],
        "dataset_info": [{"config_name": c.name, "features": _features(c)} for c in configs],
    }
    marked = (
        f"<!-- benchbuild: {name} -->\n{text.strip()}\n<!-- /benchbuild -->"
        for name, text in sections.items()
    )
    return Card(metadata, "\n\n".join(marked))


def _features(config: Config) -> list[dict[str, Any]]:
    return [{"name": column} | in_card(feature) for column, feature in config.features.items()]
