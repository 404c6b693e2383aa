"""Reading items whose answers are spans: tagged tokens, offsets, SQuAD, and the tools' exports."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from benchbuild.core.errors import UserError
from benchbuild.core.items import Candidate, Item, Source, digest
from benchbuild.core.progress import FilterCounts
from benchbuild.core.tasktype import TaskType
from benchbuild.sources.annotation_tools import doccano
from benchbuild.sources.annotation_tools.answers import Answer, Export
from benchbuild.sources.io.compression import suffix_of
from benchbuild.sources.io.lines import read_checked_text
from benchbuild.sources.tables.conll import read_conll
from benchbuild.sources.tables.paths import value_at, value_of, with_column
from benchbuild.sources.tables.reading import DELIMITED, TABLES
from benchbuild.sources.tables.squad import flatten_squad
from benchbuild.sources.tables.table import Row, Table, cell_text, column_key
from benchbuild.tasks.answers.spans import as_stored
from benchbuild.tasks.importing.columns import SPAN_COLUMNS, columns_called, usual_names
from benchbuild.tasks.importing.judgements import Vote, candidates_of, names_of
from benchbuild.tasks.importing.labels import AmbiguousLabels
from benchbuild.tasks.importing.options import RowOptions
from benchbuild.tasks.importing.rows import TableReader
from benchbuild.tasks.importing.span_values import SPACE, find_tokens, has_place, spans_in
from benchbuild.text.normalise import nfc
from benchbuild.text.spans import Span
from benchbuild.text.tagging import (
    OUTSIDE,
    LabelledSpan,
    cuts_at_apostrophe,
    from_tags,
    is_tag,
    join_tokens,
    token_spans,
    tokens_at_apostrophes,
)

EMPTY = "empty"  # in --labels: a text without spans
_START = "answerstart"  # the key of the column that says where an answer's words are


def read_conll_file(path: Path, task_type: TaskType, options: RowOptions) -> list[Table | Export]:
    """Nothing, unless the task has labelled spans and the file has CoNLL's columns."""
    is_text = suffix_of(path.name) not in (TABLES - DELIMITED) | {".zip"}
    if is_text and task_type.answer_kind.labels_spans:
        columns = options.mapping.get("tokens", ""), options.mapping.get("label")
        if table := read_conll(path.name, read_checked_text(path), task_type.labels, *columns):
            return [table]
    return []


class SpanReader(TableReader):
    def __init__(
        self,
        part: Table | Export,
        task_type: TaskType,
        options: RowOptions,
        source: Source,
        folder: str,
    ) -> None:
        self._export = part if isinstance(part, Export) else None
        table = part.table if isinstance(part, Export) else flatten_squad(part)
        if not table.rows:
            raise UserError(f"{table.name}: has no questions")
        if options.annotators:
            raise UserError(
                "--annotators is for labels. Import each person's spans with --as NAME."
            )
        mapping, self._name = dict(options.mapping), table.name
        if table.columns == ["tokens", "tags"]:  # the numbers were those of CoNLL's columns
            mapping = {role: name for role, name in mapping.items() if not name.isdecimal()}
        self._wants_spans = mapping.get("label") != ""
        self._tokens = _column(table, mapping.pop("tokens", None), SPAN_COLUMNS["tokens"])
        self._spans = _column(table, mapping.pop("label", None), SPAN_COLUMNS["label"])
        self._target, self._counts = task_type.target, Counter[str]()
        has_text = mapping.get(self._target) or columns_called(
            table, usual_names(task_type)[self._target]
        )
        if self._tokens and not has_text:
            table = with_column(table, self._target, _texts(list(map(self._tokens_in, table.rows))))
        self._numbered_tags = {
            n: tag for n, tag in options.labels.items() if n.isdecimal() and is_tag(tag)
        }
        renamed = {
            old: new for old, new in options.labels.items() if old not in self._numbered_tags
        }
        self._meanings = _meanings(task_type.labels, renamed)
        self._has_spans = self._cuts_words = False
        self._unknown: dict[str, int] = {}  # each label, and the first row that has it
        for_texts = replace(options, mapping=mapping | {"label": "", "tokens": ""}, labels={})
        super().__init__(table, task_type, for_texts, source, folder)
        self._answers = self._answers_by_row()
        everyone = [answer for own in self._answers for answer in own]
        self._names = names_of(everyone, options.people, self._export or Export("", table, []))

    @property
    def people(self) -> set[str]:
        return {"", *self._names.values()} if self._names else set()

    def read(self, counts: FilterCounts, faults: list[str]) -> Iterator[Candidate]:
        votes, items = defaultdict[str, list[Vote]](list), dict[str, Item]()
        repeats = Counter[str]()
        for place, row in self._rows(counts):
            try:
                item = self._item(row)
                given = list(self._votes(row, item, self._answers[place]))
            except UserError as error:
                faults.append(self._fault(row, error))
                continue
            repeats[item.id] += 1
            if item.id in items and not (self._export or item.source.ids):
                # Running text repeats sentences, and published scores count each of them.
                item = msgspec.structs.replace(item, id=digest(item.id, repeats[item.id]))
            elif item.id in items:
                counts.drop(
                    "rows that repeat an item", str(item.fields[self._target]), item.source.location
                )
            items.setdefault(item.id, item)
            votes[item.id] += given
        faults += (
            f'{self.table.name}, row {number}: label "{label:.60}" is not one of '
            f"{', '.join(self.task_type.labels)}. To leave it out, give --labels {label:.60}=O"
            for label, number in self._unknown.items()
        )
        if any(votes.values()) and not self._has_spans and EMPTY not in self._meanings:
            votes.clear()  # as in a test set whose answers are hidden
            why = "texts were left unlabelled, since none has a span. If that is their answer, give"
            self._counts[f"{why} --labels {EMPTY}=O"] = len(items)
        counts.notes += (f"{self.table.name}: {note}" for note in self._notes())
        for id, item in items.items():
            yield from candidates_of(self._cut(item) if self._cuts_words else item, votes[id], ())

    def _cut(self, item: Item) -> Item:
        """A tagger can only find names that are whole tokens, so all the file's texts are cut."""
        text = str(item.fields[self._target])
        if item.token_lengths or (tokens := tokens_at_apostrophes(text)) == token_spans(text):
            return item
        return msgspec.structs.replace(item, token_lengths=tuple(b - a for a, b in tokens))

    def _answers_by_row(self) -> Sequence[Sequence[Answer]]:
        rows = self.table.rows
        if not self._wants_spans or not (self._export or self._spans):
            return [[] for _ in rows]
        if not self._export:
            values = map(self._answer_in, rows)
            unanswered = (None,) if EMPTY in self._meanings else (None, "")
            return [[] if value in unanswered else [Answer(spans=value or [])] for value in values]
        answers = self._export.answers
        if not any(isinstance(a.spans, list) and a.spans for own in answers for a in own):
            raise UserError(
                f"{self._name}: has no spans in a form that is read from {self._export.tool}. To "
                "import the texts alone, give --map label="
            )
        if self._export.tool == doccano.TOOL and EMPTY not in self._meanings:
            # It exports a text that nobody has opened as it does one that has no spans.
            last = {a.person: n for n, own in enumerate(answers) for a in own if a.spans}
            answers = [
                [a for a in own if n <= last.get(a.person, -1)] for n, own in enumerate(answers)
            ]
            why = "texts after a person's last span were left unlabelled. If they were read, give "
            why += f"--labels {EMPTY}=O"
            self._counts[why] = sum(map(len, self._export.answers)) - sum(map(len, answers))
        self._counts.update(f"answers {a.unused}" for own in answers for a in own if a.unused)
        return [[answer for answer in own if not answer.unused] for own in answers]

    def _answer_in(self, row: Row) -> object:
        """Words that the text has are an answer as they stand, even "[1]", which is JSON too."""
        given = value_at(row, self._spans)
        if isinstance(given, str) and not self.task_type.answer_kind.labels_spans:
            text = row.cells.get(self.columns[self._target], "")
            if given in text and given.strip() != "[]":
                return given
        value = _value(row, self._spans)
        if isinstance(value, list) and value and not self.task_type.answer_kind.labels_spans:
            placed = [answer for answer in value if has_place(answer)]
            why = "answers were left out, since they have no words or their start is -1"
            self._counts[why] += len(value) - len(placed)
            return placed or ""  # which does not say that there is no answer
        return value

    def _item(self, row: Row) -> Item:
        item = super()._item(row)
        text = str(item.fields[self._target])
        tokens = [nfc(token) for token in self._tokens_in(row) if token != SPACE]
        if (found := find_tokens(tokens, text)) and found != token_spans(text):
            return msgspec.structs.replace(item, token_lengths=tuple(map(len, tokens)))
        return item

    def _votes(self, row: Row, item: Item, answers: Sequence[Answer]) -> Iterator[Vote]:
        text, kind = row.cells[self.columns[self._target]], self.task_type.answer_kind
        for given in answers:
            spans = self._read(row, given.spans, text)
            self._has_spans |= bool(spans)
            if kind.labels_spans and not (self._tokens or self._cuts_words):
                self._cuts_words = cuts_at_apostrophe(text, spans)
            answer = as_stored(text, self._relabelled(row, spans))
            if fault := kind.fault(self.task_type, answer, item.fields):
                raise UserError(fault)
            yield Vote("" if given.is_final else self._names[given.person], answer)

    def _read(self, row: Row, value: object, text: str) -> list[LabelledSpan]:
        if not self.task_type.answer_kind.labels_spans:
            if isinstance(value, str) and (start := row.cells.get(_START)):
                value = {"text": value, "start": start}
            return spans_in(value, text)
        tags = value.split() if isinstance(value, str) else value
        if not (tags and isinstance(tags, list) and isinstance(tags[0], str | int)):
            return spans_in(value, text)
        return from_tags(self._token_spans(row, text), list(map(self._tag, tags)))

    def _token_spans(self, row: Row, text: str) -> list[Span]:
        if found := find_tokens(self._tokens_in(row) or text.split(), text):
            return found
        raise UserError("its tokens are not those of its text")

    def _tag(self, value: object) -> str:
        if not (tag := cell_text(value).strip()).isdecimal():
            return tag
        names = self.table.class_names.get(column_key(self._spans), ())
        if tag in self._numbered_tags:
            return self._numbered_tags[tag]
        if int(tag) >= len(names):
            raise AmbiguousLabels(
                "its tags are numbers. Name each: --labels 0=O,1=B-PER,2=I-PER,..."
            )
        return names[int(tag)]

    def _relabelled(self, row: Row, spans: list[LabelledSpan]) -> Iterator[LabelledSpan]:
        for span in spans:
            if not self.task_type.answer_kind.labels_spans:
                yield span._replace(label="")
            elif (label := self._meanings.get(span.label.casefold())) is None:
                self._unknown.setdefault(span.label, row.number)
            elif label:
                yield span._replace(label=label)
            else:
                self._counts[f"spans of {span.label}, left out"] += 1

    def _tokens_in(self, row: Row) -> list[str]:
        value = _value(row, self._tokens) if self._tokens else None
        listed = value if isinstance(value, list) else cell_text(value).split()
        given = (cell_text(t.get("text") if isinstance(t, dict) else t) for t in listed)
        tokens = [SPACE if token.isspace() else token.strip() for token in given]
        if not all(tokens):
            raise UserError(
                f"{self._name}, row {row.number}: token {tokens.index('') + 1} is empty"
            )
        return tokens

    def _taken(self) -> dict[str, str]:
        own = {"tokens": self._tokens, "spans": self._spans}
        is_extract = self._spans and not self.task_type.answer_kind.labels_spans
        if is_extract and _START in self.table.columns:
            own["start"] = self.table.heading(_START)
        return super()._taken() | {role: name for role, name in own.items() if name}

    def _used_columns(self) -> list[str]:
        """With the parts of an object, such as `answers.text`."""
        headings = map(self.table.heading, self.table.columns)
        return [*super()._used_columns(), *(h for h in headings if h.startswith(f"{self._spans}."))]

    def _notes(self) -> Iterator[str]:
        if self._export:
            yield f"was read as an export of {self._export.tool}."
        if people := sorted(self.people - {""}):
            yield f"has the judgements of {', '.join(people)}. To rename one, give --as OLD=NEW."
        yield from (f"{count:,} {what}." for what, count in self._counts.items() if count)
        yield from super()._notes()


def _texts(sentences: Sequence[Sequence[str]]) -> list[str]:
    """Where a file has its spaces as tokens, and not just a stray one, no others are put in."""
    if 10 * sum(tokens.count(SPACE) for tokens in sentences) > sum(map(len, sentences)):
        return list(map("".join, sentences))
    return [join_tokens([t for t in tokens if t != SPACE])[0] for tokens in sentences]


def _meanings(labels: Sequence[str], renamed: Mapping[str, str]) -> dict[str, str]:
    """The task's label for each of a file's, in any letter case. "" leaves its spans out."""
    own = {label.casefold(): label for label in labels}
    for new in renamed.values():
        if new != OUTSIDE and new.casefold() not in own:
            raise UserError(f'--labels: "{new}" is not O, or one of {", ".join(labels)}')
    return own | {old.casefold(): own.get(new.casefold(), "") for old, new in renamed.items()}


def _value(row: Row, name: str) -> object:
    value = value_at(row, name)
    return value if isinstance(value, list | dict) else value_of(row, column_key(name))


def _column(table: Table, asked: str | None, usual: Sequence[str]) -> str:
    """Its name as the file spells it. An object, such as SQuAD's `answers`, counts as a column."""
    present = {key: table.heading(key) for key in table.columns}
    present |= {column_key(name): name for name in table.rows[0].record}
    if asked is None:
        return next((present[key] for key in map(column_key, usual) if key in present), "")
    if asked and column_key(asked) not in present and value_at(table.rows[0], asked) is None:
        raise UserError(f'{table.name}: has no column "{asked}"')
    return present.get(column_key(asked), asked)
