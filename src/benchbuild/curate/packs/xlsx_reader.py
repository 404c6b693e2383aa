"""Reading the answers out of a spreadsheet pack, however it was sorted or saved."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from benchbuild.core.errors import UserError
from benchbuild.core.items import Fields
from benchbuild.core.tasktype import TaskType, Text
from benchbuild.curate.annotation.drafts import form_of
from benchbuild.curate.packs.brackets import from_brackets, with_brackets
from benchbuild.curate.packs.contents import prefilled
from benchbuild.curate.packs.rating_rows import as_read, ratings_in, texts_in
from benchbuild.curate.packs.responses import (
    LARGEST_UNPACKED,
    PersonDetails,
    Return,
    ReturnedAnswer,
)
from benchbuild.curate.packs.sent import Sent
from benchbuild.curate.packs.ui_strings import PRIVATE, Words, read_words
from benchbuild.curate.packs.xlsx_writer import (
    ABOUT,
    ANSWER,
    CODE,
    COMMENT,
    NEW_OPTION,
    OPTIONS,
    header_of,
)
from benchbuild.curate.rating.cases import ASPECTS, FLAG
from benchbuild.curate.shared_options import offered
from benchbuild.sources.io.archives import ZIP_DAMAGE
from benchbuild.sources.tables.reading import read_tables
from benchbuild.sources.tables.table import Row, column_key, knowing
from benchbuild.tasks.fields import FORMULA_ERRORS, span_of
from benchbuild.text.normalise import fold, squeeze

MISSORTED = "holds another row's text: were only some of the columns sorted?"
WAITS = "Nothing was taken from this file, as its consent cannot be read. Fix it and merge again."
_CODE = re.compile(r"p([0-9a-f]{12})n(\d{1,9})")
_ABOUT_CODE = re.compile(r"p[0-9a-f]{12}n0")
_LISTED = re.compile(r"^(\d+)\. (.*\S)", re.MULTILINE)
_TYPED_DATE = re.compile(r"(?=.*\d)\w+(?:[-/.:, ]+\w+){1,2}")
_SHOWN_DATE = re.compile(
    r"(?P<iso>\d{4}-\d\d-\d\d)|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d:\d\d(?: [AP]M)?"
    r"|(?P<named_month>\d\d?[-.][^\W\d]{3,4}|[^\W\d]{3,4}[-.]\d\d)"
)
_AFTER_ANY_TIME = 2**40  # seconds
_SAVED = re.compile(rb"<(?:dcterms:modified|dc:date)[^>]*>(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)")


def read_workbook(
    path: Path, packs: Mapping[str, Mapping[int, Sent]], faults: list[str]
) -> list[Return]:
    saved = _saved_at(path)
    rows: defaultdict[str, list[tuple[str, int, Row]]] = defaultdict(list)
    for table in read_tables(path, knowing(CODE), may_lose_letters=True):
        for row in table.rows:
            place = f"{table.name}, row {row.number}"
            code = _CODE.fullmatch(_cell(row, CODE).casefold())
            if _is_astray(row, code):
                raise UserError(f"{place}: its {CODE} or a header is missing or changed. {WAITS}")
            if code:
                rows[code[1]].append((place, int(code[2]), row))
            elif any(_cell(row, name) for name in (ANSWER, NEW_OPTION, COMMENT, *ASPECTS, FLAG)):
                faults.append(f"{place}: has an answer, but its {CODE} is missing or changed")
    if not rows:
        raise UserError(f"{path.name}: holds no answers to a pack. Expected what a pack saves.")

    returns = []
    for pack, own in rows.items():
        returns.append(returned := Return(pack))
        reader = _RowReader(packs.get(pack, {}), saved, int(path.stat().st_mtime))
        for place, number, row in own if pack in packs else ():
            try:
                if number == 0:
                    returned.about = reader.about(row)
                elif answer := reader.answer(number, row):
                    returned.answers.append(answer)
            except UserError as error:
                if number == 0:  # it may be a refusal
                    raise UserError(f"{place}: {error}. {WAITS}") from error
                faults.append(f"{place}: {error}")
    return returns


def _cell(row: Row, name: str) -> str:
    return row.cells.get(column_key(name), "").strip()


def _option_meanings(sent: Sent, row: Row) -> dict[str, str | None]:
    """What an answer means where items share their options: a number counts the row's own list."""
    kind, new = sent.ledger.task.type, _cell(row, NEW_OPTION)
    listed = dict(_LISTED.findall(_cell(row, OPTIONS)))
    meanings: dict[str, str | None] = {"": new or None}
    if new:  # the person may also have given it the next number
        return meanings | dict.fromkeys(kind.labels[len(listed) :], new) | {fold(new): new}
    stored = kind.labels_for(sent.fields)
    meanings |= {label: label for label in stored}
    known = offered(kind, sent.record).values()
    for number, text in listed.items():
        # A number stands for the text that was sent, which a plain CSV may have lost letters of.
        same = [each for each in known if _only_lost_letters(each, text)]
        answer = number if number in stored else same[0] if len(same) == 1 else text
        meanings |= dict.fromkeys(map(fold, (number, text, f"{number}. {text}")), answer)
    return meanings


def _about(row: Row, name: str) -> str | None:
    """A header of "About you" is a question, and then this name."""
    return next((cell.strip() for key, cell in row.cells.items() if key.endswith(name)), None)


def _is_astray(row: Row, code: re.Match[str] | None) -> bool:
    """Whether the row may answer the question on consent, and would not be read as that."""
    consent, filled = _about(row, "consent"), [c.strip() for c in row.cells.values() if c.strip()]
    if code:
        return int(code[2]) == 0 and consent is None and len(filled) > 1
    return bool(consent) or (len(filled) > 1 and any(map(_ABOUT_CODE.fullmatch, filled)))


def _only_lost_letters(sent: str, cell: str) -> bool:
    """Excel's plain CSV writes "?" for what its code page lacks. That is no edit."""
    if "?" not in cell:
        return False
    kept = set(cell) - {"?"}
    lost = "".join(c if c in kept or c.isascii() else "?" for c in sent)
    return re.sub(r"\?+", "?", squeeze(lost)) == re.sub(r"\?+", "?", squeeze(cell))


def _became_a_formula(sent: str, cell: str) -> bool:
    """A spreadsheet does that to a text such as "- Yes, she said". That is no edit.

    In a workbook, a cell with an error is read as an empty one.
    """
    return sent.startswith(("=", "-", "+", "@")) and cell.strip() in ("", *FORMULA_ERRORS)


def _became_a_date(sent: str, cell: str) -> bool:
    """A spreadsheet turns "5/10" into 2027-05-10 or 10-May, and "5:10" into a time: no edit."""
    shown = _SHOWN_DATE.fullmatch(cell.strip())
    if not (shown and _TYPED_DATE.fullmatch(sent)):
        return False
    before, after = ([int(n) for n in re.findall(r"\d{1,9}", text)] for text in (sent, cell))
    if (typed := _SHOWN_DATE.fullmatch(sent)) and typed.lastgroup == shown.lastgroup:
        return before == after  # a date in the same form may have been corrected
    lost = [n for n in before if {n, n + 1900, n + 2000, n - 1900, n - 2000}.isdisjoint(after)]
    return len(lost) <= bool(shown["named_month"])


def _open_archive(path: Path) -> bytes:
    """A workbook's record of itself. One that would unpack to too much is refused."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
                raise UserError(
                    f"{path.name}: unpacks to over {LARGEST_UNPACKED >> 20} MiB, as no return does"
                )
            names = {"docProps/core.xml", "meta.xml"}.intersection(archive.namelist())
            return b"".join(map(archive.read, sorted(names)))
    except (*ZIP_DAMAGE, RuntimeError, OSError) as error:  # a password is a RuntimeError
        raise UserError(
            f"{path.name}: is cut off or damaged ({error}). Ask for it again."
        ) from error


def _saved_at(path: Path) -> int | None:
    """When the file was saved, by its own record. That only orders one person's own returns."""
    saved = _SAVED.search(_open_archive(path)) if zipfile.is_zipfile(path) else None
    with suppress(ValueError):  # no such date
        if saved:
            return max(0, int(datetime.fromisoformat(f"{saved[1].decode()}Z").timestamp()))
    return None


class _RowReader:
    def __init__(self, sent: Mapping[int, Sent], saved: int | None, modified: int) -> None:
        self._sent, self._saved = sent, saved
        self._revision = modified if saved is None else saved

    @cached_property
    def _words(self) -> Words:
        """As the workbook has them. A translation may have been corrected or refused since."""
        edits = {edit for sent in self._sent.values() for edit in sent.packed.words}
        return read_words(next(iter(self._sent.values())).ledger.task.folder.parent, edits)

    @cached_property
    def _rows_sent(self) -> set[str]:
        return {self._shown(sent)[2] for sent in self._sent.values()} - {""}

    def _shown(self, sent: Sent) -> tuple[TaskType, Fields, str]:
        """The layout and values of an item's row, and its texts joined."""
        kind = sent.ledger.task.type
        draft = sent.record.item.draft
        layout, fields = (
            (form_of(kind), prefilled(kind, sent.fields)) if draft else (kind.editable, sent.fields)
        )
        if not sent.packed.shared_first:  # an older workbook has the marks in the type's order
            layout = replace(layout, per_label=())
        return (
            layout,
            fields,
            squeeze(" ".join(with_brackets(layout, t, fields) for t in layout.texts)),
        )

    def _spellings(self, word: str) -> tuple[str, str]:
        """An interface word in English, and as the team has translated it."""
        return word, fold(self._words.interface[word])

    def about(self, row: Row) -> PersonDetails | None:
        variety, consent, credit = (_about(row, name) or "" for name in ABOUT)
        say = self._words.interface
        meanings = {"": None} | self._words.yes_and_no
        if fold(consent) not in meanings:
            raise UserError(f'consent "{consent:.80}" is not {say["yes"]} or {say["no"]}')
        agrees = meanings[fold(consent)]
        # An old file may be saved again, so no time can show that a yes came after a no.
        revision = _AFTER_ANY_TIME if agrees is False else self._saved or 0
        about = PersonDetails(revision, variety, agrees, credit)
        return about if variety or consent or credit else None

    def answer(self, number: int, row: Row) -> ReturnedAnswer | None:
        if not (sent := self._sent.get(number)):
            return ReturnedAnswer(number)
        if sent.packed.replies:
            return self._rating(sent, row)
        kind, draft = sent.ledger.task.type, sent.record.item.draft
        meanings: dict[str, str | None] = {"": None} | {
            fold(written): label
            for label in kind.labels
            for written in (label, label.replace("_", " "), self._words.label(label))
        }
        given = fold(_cell(row, ANSWER))
        if kind.options_by and not draft:
            meanings = _option_meanings(sent, row)
        is_private = given in (f"reject: {PRIVATE}", fold(self._words.reject_as_private))
        rejects = given not in meanings and (is_private or given in self._spellings("reject"))
        if given not in meanings and not rejects and _cell(row, NEW_OPTION):
            raise UserError(f'has both "{ANSWER}" and "{NEW_OPTION}". Delete one of them')
        takes = draft and kind.per_label and given in self._spellings("yes")
        if given not in meanings and not (rejects or takes):
            labels = [label for label in kind.labels if fold(label) in meanings]
            allowed = f"one of {', '.join(labels)}, or reject" if labels else "an answer yet"
            if kind.options_by:
                allowed += f'. For one that the row does not list, write it under "{NEW_OPTION}"'
            elif draft and kind.per_label:
                allowed = "yes or reject"
            raise UserError(f'"{_cell(row, ANSWER):.80}" is not {allowed}')

        fields, comment = self._edited(sent, row), _cell(row, COMMENT)
        # A model's proposal goes out without a label, so any label confirms it.
        if not fields and (takes or (draft and sent.proposal and meanings.get(given))):
            fields = self._shown(sent)[1]
        if draft and fields and sent.proposal and not given:
            given = fold(sent.record.verdict.label or sent.record.proposed or "")
        if draft and not fields and not kind.per_label:
            given = ""  # the label that a draft came with is no answer by itself
        reason = PRIVATE if is_private else comment or "no reason given"
        answer = ReturnedAnswer(
            number,
            self._revision,
            label=meanings.get(given),
            rejected=reason if rejects else None,
            comment=comment,
            fields=fields,
            tags={
                tag: value for tag in kind.annotator_tags if draft and (value := _cell(row, tag))
            },
        )
        return answer if answer.label or rejects or comment or fields else None

    def _rating(self, sent: Sent, row: Row) -> ReturnedAnswer | None:
        if not (case := sent.case):
            return ReturnedAnswer(sent.packed.number)
        if (seen := texts_in(row)) != as_read(case) and seen in self._cases_sent:
            raise UserError(MISSORTED)
        ratings, comment = ratings_in(row, case, self._words), _cell(row, COMMENT)
        answer = ReturnedAnswer(
            sent.packed.number, self._revision, comment=comment, ratings=ratings
        )
        return answer if ratings or comment else None

    @cached_property
    def _cases_sent(self) -> set[str]:
        return {as_read(case) for sent in self._sent.values() if (case := sent.case)}

    def _column(self, layout: TaskType, text: Text, sent: Sent, row: Row) -> str:
        """By its header; or by the field's name, as older packs have it; or by the header's end."""
        for key in map(column_key, (header_of(layout, text, self._words), text.name)):
            if key in row.cells:
                return key
        context = sent.record.item.context
        others = [ANSWER, COMMENT, *context, *map(self._words.of, context)]
        others += [each.heading for each in layout.texts if len(each.heading) > len(text.heading)]
        end, taken = column_key(text.heading), tuple(filter(None, map(column_key, others)))
        return next((key for key in row.cells if key.endswith(end) and not key.endswith(taken)), "")

    def _edited(self, sent: Sent, row: Row) -> Fields | None:
        layout, shown, joined = self._shown(sent)
        fields, cells = dict(shown), []
        for text in layout.texts:
            before = with_brackets(layout, text, shown)
            column = self._column(layout, text, sent, row)
            cell = row.cells.get(column, before)  # it may have been deleted
            changes = (_only_lost_letters, _became_a_formula, _became_a_date)
            if any(by_the_program(before, cell) for by_the_program in changes):
                cell = before
            cells.append(cell)
            if squeeze(cell) != squeeze(before):
                for mark in layout.marks:
                    if mark.of == text.name and span_of(mark, fields):
                        del fields[mark.start], fields[mark.end]
                fields |= from_brackets(layout, text, cell, before)
        now = squeeze(" ".join(cells))
        if now != joined and now in self._rows_sent:
            raise UserError(MISSORTED)
        return fields if now != joined else None
