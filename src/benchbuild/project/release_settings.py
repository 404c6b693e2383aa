"""`benchbuild.toml`: what the team decides about the release."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from benchbuild.project.settings import FORMAT

Version = Annotated[str, Meta(pattern=r"^(\d{1,9}\.\d{1,9}\.\d{1,9})?\Z")]
Day = Annotated[str, Meta(pattern=r"^(\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01]))?\Z")]


class DataStatement(Struct, forbid_unknown_fields=True):
    """The parts of a data statement that no journal can tell."""

    rationale: str = ""
    varieties: str = ""
    speakers: str = ""
    annotators: str = ""
    situation: str = ""
    consent: str = ""
    personal_data: str = ""
    uses: str = ""
    biases: str = ""
    limits: str = ""
    maintenance: str = ""


class ProjectSettings(Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    title: str = ""
    licence: str = ""
    version: Version = ""
    authors: tuple[str, ...] = ()
    date: Day = ""
    homepage: str = ""
    citation: str = ""
    canary: str = ""
    withhold_test_labels: bool = False
    statement: DataStatement = msgspec.field(default_factory=DataStatement)
    sizes: dict[str, str | float] = {}  # parameters by model, where no run has counted them
