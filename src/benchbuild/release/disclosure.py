"""Finding withheld answers in the other things that a release publishes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import regex

from benchbuild.core.errors import UserError
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.derivation import find_original
from benchbuild.curate.fingerprints import main_texts
from benchbuild.curate.public_ids import open_fields
from benchbuild.release.attribution import HIDDEN
from benchbuild.text.overlap import SHORTEST_TEXT, NgramIndex, match_key

SHORTEST_SENTENCE = 16  # letters; two data sets share shorter sentences by chance
MOST_GIVEN_AWAY = 0.1  # of a task's answers; if more are shown, the team must decide what to do
_TOKEN = regex.compile(r"[^\W_\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+|\S")


def sentence_keys(texts: Iterable[str]) -> set[str]:
    """The match keys of the texts that are too long to stand in another data set by chance."""
    return {key for key in map(match_key, texts) if len(key) >= SHORTEST_SENTENCE}


class WithheldAnswers:
    """Finds the rows that show the answers to one task's test items.

    A row shows a reference if it holds that text. It shows a label if it holds all the texts of
    the test item; the caller checks that the row has a label of the same kind.
    """

    def __init__(self, benchmark: Benchmark) -> None:
        task_type = self.task_type = benchmark.task.type
        self._items: defaultdict[str, list[tuple[str, set[str]]]] = defaultdict(list)
        every_key = set[str]()
        for record in benchmark.splits["test"] if task_type.answer_kind.answers else []:
            if task_type.answer_kind.is_annotated:
                keys = {
                    match_key(str(record.fields.get(text.name, ""))) for text in task_type.texts
                }
                keys.discard("")
            else:
                keys = sentence_keys([str(record.fields[task_type.target])])
            if keys:
                self._items[max(keys, key=len)].append((record.id, keys))
                every_key |= keys
        self._index = NgramIndex(every_key)

    def shown_by(self, texts: Iterable[str]) -> set[str]:
        """The ids of the test items whose answers a row with these texts shows."""
        if not self._items:
            return set()
        found = {key for text in texts for key in self._index.keys_in(match_key(text))}
        return {id for key in found for id, keys in self._items.get(key, ()) if keys <= found}


class WithheldQuotes:
    """Finds quotations of withheld test items in prose, which gives examples with their answers."""

    def __init__(self, benchmarks: Iterable[Benchmark]) -> None:
        keys = set[str]()
        for benchmark in benchmarks:
            task_type = benchmark.task.type
            test = benchmark.splits["test"] if task_type.answer_kind.answers else []
            versions = [fields for record in test for fields in (record.fields, record.item.fields)]
            # A variant's guidelines are a copy, so they quote items in the original's spelling.
            if test and (original := find_original(benchmark.ledger)):
                versions += [record.fields for record in original if record.split == "test"]
            for fields in versions:
                texts = {text.name: str(fields.get(text.name, "")) for text in task_type.texts}
                keys |= sentence_keys(texts.values())
                main_names = {*main_texts(task_type, fields), task_type.target}
                keys |= {match_key(text) for name, text in texts.items() if name in main_names}
        self._index = NgramIndex(keys)
        self._short_keys = {key for key in keys if 0 < len(key) < SHORTEST_TEXT}

    def hide(self, prose: str) -> str:
        """Replace each paragraph that quotes an item."""
        paragraphs = prose.split("\n\n")
        return "\n\n".join(HIDDEN if self.are_in(text) else text for text in paragraphs)

    def are_in(self, prose: str) -> bool:
        return any(self._index.spans(match_key(prose))) or self._has_short_item(prose)

    def _has_short_item(self, prose: str) -> bool:
        """A short item counts only as whole words: "We ran" is not in "we rang"."""
        tokens = list(_TOKEN.finditer(prose)) if self._short_keys else []
        for number, first in enumerate(tokens):
            for last in tokens[number : number + 2 * SHORTEST_TEXT]:
                key = match_key(prose[first.start() : last.end()])
                if key in self._short_keys:
                    return True
                if len(key) >= SHORTEST_TEXT:
                    break
        return False


def disclosing_items(
    public: Mapping[str, Benchmark], withheld: Collection[str], going: Collection[str]
) -> tuple[dict[str, set[str]], list[str]]:
    """The items to leave out of each config because they show withheld answers, and notes.

    `public` has the configs of this release and the last. `going` names those that are written
    now. Raises where leaving items out is not enough: for example, the other direction of a
    translation task holds all of its references.
    """
    left_out, notes = defaultdict[str, set[str]](set), []
    for name, secret in public.items():
        if secret.task.name not in withheld or not secret.task.type.answer_kind.answers:
            continue
        answers, size = WithheldAnswers(secret), len(secret.splits["test"])
        for other_name, other in public.items():
            if name not in going and other_name not in going:
                continue
            shown = _shown_answers(secret, answers, other, other.task.name in withheld)
            if not shown:
                continue
            count = len(set[str]().union(*shown.values()))
            fact = (
                f"{other_name} shows {count:,} of the {size:,} withheld "
                f"{secret.task.type.answer_kind.answers} of {name}."
            )
            scored = other.splits["test"] if other.task.type.answer_kind.answers else []
            if (
                count > MOST_GIVEN_AWAY * size
                or other_name not in going
                or any(record.id in shown for record in scored)
            ):
                only_one = (
                    "" if other is secret else "release only one of the tasks, with --task; or "
                )
                raise UserError(
                    f"{fact} Nothing was released. Reject the items of {other.task.name} that show "
                    f"them, such as {min(shown)}; or {only_one}give the answers, with "
                    f"--task {secret.task.name} --give-test-labels."
                )
            left_out[other_name].update(shown)
            notes.append(f"{fact} The items that show them are left out: {len(shown):,}.")
    return left_out, notes


def share_labels(first: Sequence[str], second: Sequence[str]) -> bool:
    return not set(first).isdisjoint(second)


def _shown_answers(
    secret: Benchmark, answers: WithheldAnswers, other: Benchmark, other_withholds: bool
) -> dict[str, set[str]]:
    """For each item of `other` that shows answers of `secret`, the test items that they answer."""
    task_type, other_type = secret.task.type, other.task.type
    if task_type.answer_kind.is_annotated:
        asks_the_same = other_type.name == task_type.name or share_labels(
            task_type.labels, other_type.labels
        )
        if not (other_type.answer_kind.is_annotated and asks_the_same):
            return {}
    # A variant or a translation of an item has another text, but the same id and label.
    has_same_labels = task_type.answer_kind.is_annotated and set(task_type.labels) == set(
        other_type.labels
    )
    tested = {record.id for record in secret.splits["test"]} if has_same_labels else set()
    shown = {}
    for split, records in other.splits.items():
        has_answers = split != "test" or not other_withholds
        if task_type.answer_kind.is_annotated and not has_answers:
            continue
        for record in records:
            fields = record.fields if has_answers else open_fields(other_type, record.fields)
            items = answers.shown_by(str(fields.get(text.name, "")) for text in other_type.texts)
            if split == "test" and record.id in tested:
                items.add(record.id)
            if items:
                shown[record.id] = items
    return shown
