"""`pack`: send items out as one file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from secrets import token_hex
from typing import Literal

from benchbuild.core.conflicts import ignore_in_git, keep_out_of_git
from benchbuild.core.disk import replacing
from benchbuild.core.errors import UserError
from benchbuild.core.events import Add
from benchbuild.core.items import WRITTEN_HERE, Item
from benchbuild.curate.annotation.queues import is_newcomer
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.localisation.examples import guideline_examples, not_to_ask
from benchbuild.curate.localisation.guidelines import translated_guidelines
from benchbuild.curate.localisation.translations import edits_in_use
from benchbuild.curate.packs.contents import Pack, Section, blind_queue, choose
from benchbuild.curate.packs.ui_strings import ENGLISH, WORDS_FILE, read_words
from benchbuild.curate.privacy.people import person_named
from benchbuild.curate.privacy.private_items import PrivateItems, private_items_around
from benchbuild.curate.rating.cases import Case
from benchbuild.curate.rating.ratings import Ratings
from benchbuild.curate.validation import check_name
from benchbuild.project.folders import Project
from benchbuild.project.project_journal import write_project_events
from benchbuild.project.steps import Step
from benchbuild.release.disclosure import WithheldQuotes
from benchbuild.workflows.arguments import Names, PathLike, TaskLike, as_list, as_path, as_task

DEFAULT_FOLDER = Path("packs")


def pack(
    task: TaskLike,
    name: str,
    path: PathLike,
    *,
    limit: int | None = None,
    only: Literal["items", "drafts"] | None = None,
    blanks: int = 0,
) -> Pack:
    """Pack a person's blind queue, and `blanks` empty forms for new items."""
    task, path = as_task(task), as_path(path)
    ledger, person = Ledger(task), person_named(name)
    check_pack_path(path)
    private = private_items_around(ledger)
    left_out = not_to_ask(ledger, private, person)
    needed, optional = blind_queue(ledger, person, only, left_out, is_newcomer(ledger, person))
    records = choose(ledger, person, needed or optional, limit)
    empty = [Item(token_hex(8), {}, WRITTEN_HERE, draft=True) for _ in range(blanks)]
    if not records and not empty:
        raise UserError(f"{task.name} has nothing left for {person}. See: benchbuild status")
    ledger.apply(added := [Add(item=item.id, content=item) for item in empty])
    records += (ledger.records[item.id] for item in empty)
    return write_pack(person, [Section(ledger, records, unstored=added)], path, private)


def pack_replies(
    task: TaskLike,
    name: str,
    path: PathLike,
    *,
    limit: int | None = None,
    pairs: bool = False,
    models: Names = (),
) -> Pack:
    """Pack the conversations that a person has yet to rate or, with `pairs`, to compare."""
    task, path, models = as_task(task), as_path(path), as_list(models)
    ratings, person = Ratings(Ledger(task)), person_named(name)
    check_pack_path(path)
    cases = ratings.require_cases(pairs=pairs, models=models)
    private = private_items_around(ratings.ledger)
    cases = ratings.queue(cases, person, private.left_out.get(task.name, ()))[:limit]
    if not cases:
        raise UserError(f"{task.name} has nothing left for {person}. See: benchbuild status")
    return write_pack(person, [rating_section(ratings, cases)], path, private)


def rating_section(ratings: Ratings, cases: Sequence[Case]) -> Section:
    ledger = ratings.ledger
    ledger.apply(unkept := ratings.unkept())
    records = [ledger.records[case.item] for case in cases]
    return Section(ledger, records, cases=cases, purpose="rating", unstored=unkept)


def with_guidelines(section: Section, private: PrivateItems) -> Section:
    """As far as they are translated, and without the paragraphs that quote a withdrawn text."""
    task, hide = section.ledger.task, WithheldQuotes((), private.withdrawn).hide
    guidelines = hide(translated_guidelines(task, hide(task.guidelines)))
    if section.purpose not in ("judging", "review"):  # the human baseline has its own examples
        return replace(section, guidelines=guidelines)
    examples = guideline_examples(section.ledger, private)
    return replace(section, guidelines=guidelines, examples=examples)


def new_pack_path(root: Path, folder: Path, person: str) -> Path:
    """A name that no file has yet, since an older pack may hold answers."""
    if folder == DEFAULT_FOLDER:  # two clones would write different packs under the same names
        ignore_in_git(root, f"{DEFAULT_FOLDER}/for-*.html")
    stem = re.sub(r"\W+", "-", person)
    paths = (folder / f"for-{stem}{f'-{n}' * (n > 1)}.html" for n in count(1))
    return next(path for path in paths if not path.exists())


def write_pack(
    person: str, sections: Sequence[Section], path: Path, private: PrivateItems | None = None
) -> Pack:
    """A caller that has `private` already gives it, since making it reads every task."""
    task, people = sections[0].ledger.task, sections[0].ledger.people
    check_name(people.erasures, person)
    private = private or private_items_around(sections[0].ledger)
    sections = [with_guidelines(section, private) for section in sections]
    made = Pack(person, sections, asks_person=not people[person].consent)
    language = task.folder.parent
    words, licence = read_words(language), Project(task.root).settings.licence
    content: str | bytes
    if is_workbook := path.suffix.lower() == ".xlsx":
        if task.type.answer_kind.marks_spans:
            raise UserError(
                f"{task.name}: spans cannot be marked in a spreadsheet, since a cell holds no "
                f"offsets. Write a page, which also works offline: {path.with_suffix('.html').name}"
            )
        if task.type.answer_kind.is_forced_choice:
            raise UserError(
                f"{task.name}: a spreadsheet's columns would show which sentence is the good one. "
                f"Write a page, which also works offline: {path.with_suffix('.html').name}"
            )
        from benchbuild.curate.packs.xlsx_writer import render_workbook

        content = render_workbook(made, words, licence)
    else:
        from benchbuild.curate.packs.page import render_page

        content = render_page(made, words, licence)
    lacking = [] if (language / WORDS_FILE).exists() else [language / WORDS_FILE]
    # The pack appears last: one that the journal does not know could never be merged.
    with replacing({**dict.fromkeys(lacking, ENGLISH.read_bytes()), path: content}):
        if made.asks_person:
            write_project_events(task.root, "pack", people.ask(person, made.id))
        for section in sections:
            sent = made.events(section)
            sent[0].words = edits_in_use(language) if is_workbook else ()
            section.ledger.write(Step.new("pack", [*section.unstored, *sent]))
            section.ledger.apply(sent)
    keep_out_of_git(task.root, [path])
    return made


def check_pack_path(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm", ".xlsx"):
        raise UserError(f"{path.name}: a pack's name ends in .html or .xlsx")
    if path.exists():
        raise UserError(
            f"{path}: already exists, and may hold someone's answers. Use another name."
        )
