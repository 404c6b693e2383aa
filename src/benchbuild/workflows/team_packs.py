"""`pack` for several tasks or people: each person gets one page with all their work."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

from benchbuild.core.errors import UserError
from benchbuild.core.events import Judgement
from benchbuild.curate.annotation.queues import is_newcomer
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.localisation.examples import not_to_ask
from benchbuild.curate.packs.contents import Pack, Section, blind_queue, choose
from benchbuild.curate.privacy.people import People, person_named
from benchbuild.curate.privacy.private_items import PrivateItems
from benchbuild.curate.privacy.redaction import people_in
from benchbuild.curate.rating.ratings import Ratings
from benchbuild.curate.validation import check_name
from benchbuild.project.folders import Project
from benchbuild.project.variants import read_variant
from benchbuild.workflows.arguments import (
    Names,
    PathLike,
    ProjectLike,
    as_list,
    as_path,
    project_and_tasks,
)
from benchbuild.workflows.human import waiting_sections
from benchbuild.workflows.packing import check_pack_path, new_pack_path, rating_section, write_pack

Only = Literal["items", "drafts"] | None


@dataclass(frozen=True)
class TeamPacks:
    packs: dict[Path, Pack]
    idle: list[str]  # the people for whom nothing is left


def pack_all(
    project: ProjectLike = None,
    people: Names = None,
    output: PathLike = "packs",
    *,
    limit: int | None = None,
    only: Only = None,
    pairs: bool = False,
) -> TeamPacks:
    """Write each person one pack of the named tasks, or of all. By default, everyone gets one.

    `output` is a folder or, for one person, FILE.html. `limit` holds for each task.
    """
    (project, named), output = project_and_tasks(project), as_path(output)
    opened = {task.name: Ledger(task) for task in project.tasks()}
    private = PrivateItems(list(opened.values()))
    ledgers = [opened[task.name] for task in named] or list(opened.values())
    names = list(dict.fromkeys(map(person_named, as_list(people)))) or _team(project, ledgers)
    if not names:
        raise UserError("Nobody has worked on these tasks yet. Name the people: --for ana,ben")
    if is_file := bool(output.suffix) and not output.is_dir():
        _check_file(output, names)
    for person in names:  # before any pack is written
        check_name(People(project.root).erasures, person)

    packed = TeamPacks({}, [])
    for person in names:
        if sections := _sections(ledgers, person, private, limit, only, pairs):
            path = output if is_file else new_pack_path(project.root, output, person)
            packed.packs[path] = write_pack(person, sections, path, private)
        else:
            packed.idle.append(person)
    if not packed.packs:
        raise UserError(f"Nothing is left for {', '.join(names)}. See: benchbuild status")
    return packed


def only_person(name: str, path: Path) -> str:
    """A comma separates people, unless the project knows someone of that whole name."""
    names, project = as_list(name), Project.find()
    if names[1:] and person_named(name) not in _team(project, list(map(Ledger, project.tasks()))):
        _check_file(path, names)
    return name


def _check_file(path: Path, people: Sequence[str]) -> None:
    if len(people) > 1:
        raise UserError(f"{path.name}: one file is for one person. Give a folder: -o packs")
    check_pack_path(path)
    if path.suffix.lower() == ".xlsx":
        raise UserError(f"{path.name}: a spreadsheet holds one task. Name it, or use FILE.html.")


def _team(project: Project, ledgers: Sequence[Ledger]) -> list[str]:
    """Those who have worked, were given work or have a record, and have not declined."""
    people = People(project.root)
    events = (event for ledger in ledgers for record in ledger for event in record.events)
    # A judgement without a time was imported, and its judge may never have been in the team.
    names = {name for e in events if e.at or type(e) is not Judgement for name in people_in(e)}
    return sorted((names | people.known.keys()) - people.declined - people.erasures.aliases - {""})


def _sections(
    ledgers: Sequence[Ledger],
    person: str,
    private: PrivateItems,
    limit: int | None,
    only: Only,
    pairs: bool,
) -> list[Section]:
    """The human baseline, then labelling and writing, then rating. Optional items come alone."""
    # Someone who has a share of one task is no newcomer to the others.
    newcomer = is_newcomer(chain(*ledgers), person)
    queues = {
        ledger: blind_queue(ledger, person, only, not_to_ask(ledger, private, person), newcomer)
        for ledger in ledgers
        if not read_variant(ledger.task)  # which follows its original
    }
    sections = [] if only else waiting_sections(ledgers, person, private)
    for ledger, (needed, _) in queues.items():
        sections.append(Section(ledger, choose(ledger, person, needed, limit)))
    for ledger in ledgers:
        if ledger.task.type.answer_kind.is_rated and not only:
            ratings, left_out = Ratings(ledger), private.left_out.get(ledger.task.name, ())
            if cases := ratings.queue(ratings.cases(pairs=pairs), person, left_out)[:limit]:
                sections.append(rating_section(ratings, cases))
    if not any(section.items for section in sections):
        for ledger, (_, optional) in queues.items():
            sections.append(Section(ledger, choose(ledger, person, optional, limit)))
    return [section for section in sections if section.items]
