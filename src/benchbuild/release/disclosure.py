"""Finding withheld answers in the other things that a release publishes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import regex

from benchbuild.core.errors import UserError
from benchbuild.core.items import Fields, Item
from benchbuild.core.plurals import count_phrase
from benchbuild.core.tasktype import TaskType
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.derivation import find_original
from benchbuild.curate.fingerprints import main_texts
from benchbuild.curate.privacy.withdrawn_texts import WithdrawnTexts
from benchbuild.curate.public_ids import open_fields
from benchbuild.curate.records import Record, fields_of
from benchbuild.curate.translating.matching import imported_translations
from benchbuild.release.attribution import HIDDEN
from benchbuild.text.match_keys import SHORTEST_TEXT, match_key
from benchbuild.text.normalise import squeeze
from benchbuild.text.overlap import FuzzyIndex, NgramIndex

SHORTEST_SENTENCE = 16  # letters; two data sets share shorter sentences by chance
MOST_GIVEN_AWAY = 0.1  # of a task's answers; if more are shown, the team must decide what to do
_NUMBER = regex.compile(r"\d+")
_TOKEN = regex.compile(r"[^\W_\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+|\S")

Matches = dict[str, set[str]]  # by an item's id, the ids of the withheld test items that it holds


def sentence_keys(texts: Iterable[str]) -> set[str]:
    """The match keys of the texts that are too long to stand in another data set by chance."""
    return {key for key in map(match_key, texts) if len(key) >= SHORTEST_SENTENCE}


def _test_items(benchmark: Benchmark) -> list[Record]:
    """Also those that are not gold yet: an answer that is public cannot be withheld later."""
    return [each for each in benchmark.ledger if each.split == "test" and each.state != "rejected"]


class WithheldAnswers:
    """Finds the rows that show the answers to these tasks' test items.

    A row shows a reference if it holds that text. It shows a label if it holds all the texts of
    the test item; the caller checks that the row has a label of the same kind. One index serves
    all tasks, so that each row is searched only once.
    """

    def __init__(self, benchmarks: Iterable[Benchmark]) -> None:
        # By an item's longest key: its task, its id and all of its keys.
        self._items: defaultdict[str, list[tuple[str, str, set[str]]]] = defaultdict(list)
        every_key = set[str]()
        for benchmark in benchmarks:
            task = benchmark.task
            for record in _test_items(benchmark):
                # A typo that was fixed in test may still stand in a copy of the item.
                versions = map(fields_of, benchmark.ledger.versions(record.id))
                for keys in filter(None, (_answer_keys(task.type, each) for each in versions)):
                    self._items[max(keys, key=len)].append((task.name, record.id, keys))
                    every_key |= keys
        self._keys, self._index = sorted(every_key), NgramIndex(every_key)

    def near_copies(self, texts: Iterable[str]) -> dict[str, set[str]]:
        """By text, the keys that it nearly is. With another number, it states another fact."""
        own, others = self._keys, sorted(set(texts)) if self._keys else []
        keys, copies = [*map(match_key, others)], defaultdict(set)
        for key, other in FuzzyIndex(own).like(keys) if keys else ():
            if _NUMBER.findall(own[key]) == _NUMBER.findall(keys[other]):
                copies[others[other]].add(own[key])
        return copies

    def shown_by(self, texts: Iterable[str], near: Iterable[str] = ()) -> dict[str, set[str]]:
        """By task name, the ids of the test items whose answers a row with these texts shows.

        The row is taken to hold the `near` keys as well.
        """
        if not self._items:
            return {}
        found = {key for text in texts for key in self._index.keys_in(match_key(text))}
        found.update(near)
        shown = defaultdict(set)
        for key in found:
            for task, item, keys in self._items.get(key, ()):
                if keys <= found:
                    shown[task].add(item)
        return shown


def _answer_keys(task_type: TaskType, fields: Fields) -> set[str]:
    if task_type.answer_kind.hides_target:
        return sentence_keys([str(fields.get(task_type.target, ""))])
    if task_type.answer_kind.answers:
        return {match_key(str(fields.get(text.name, ""))) for text in task_type.texts} - {""}
    return set()


class WithheldQuotes:
    """Finds quotations of withheld test items in prose, which gives examples with their answers."""

    def __init__(self, benchmarks: Iterable[Benchmark], withdrawn: WithdrawnTexts) -> None:
        """Quotations of the `withdrawn` texts are found too."""
        self._withdrawn, keys = withdrawn, set(map(match_key, withdrawn.sentences))
        for benchmark in benchmarks:
            task_type = benchmark.task.type
            test = _test_items(benchmark) if task_type.answer_kind.answers else []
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
        if any(self._withdrawn.causes_in(squeeze(prose))):
            return True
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
    secrets = {name: each for name, each in public.items() if each.task.name in withheld}
    answers = WithheldAnswers(secrets.values())
    left_out, notes = defaultdict[str, set[str]](set), []
    for other_name, other in public.items():
        other_withholds = other_name in secrets and bool(other.task.type.answer_kind.answers)
        matches = _matching_items(answers, other, other_withholds)
        near = _near_copies(answers, other) if other_name in going else {}
        for name, secret in secrets.items():
            copies = near.get(secret.task.name, {})
            if ids := copies.keys() & _shown_answers(secret, other, other_withholds, copies):
                ids -= matches[secret.task.name].keys()
            if ids:
                left_out[other_name].update(ids)
                items = count_phrase(len(ids), "items that have")
                notes.append(
                    f"{other_name}: left out {items} nearly a withheld test text of {name}."
                )
            if name not in going and other_name not in going:
                continue
            shown = _shown_answers(secret, other, other_withholds, matches[secret.task.name])
            shown = shown | _shown_by_derivation(secret, other, other_withholds)
            shown |= _shown_by_translation(secret, other, other_withholds)
            if not shown:
                continue
            count, size = len(set[str]().union(*shown.values())), len(_test_items(secret))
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
                remedy = _remedy(secret, other, shown, both_go={name, other_name} <= {*going})
                raise UserError(f"{fact} Nothing was released. {remedy}")
            left_out[other_name].update(shown)
            notes.append(f"{fact} The items that show them are left out: {len(shown):,}.")
    return left_out, notes


def share_labels(first: Sequence[str], second: Sequence[str]) -> bool:
    return not set(first).isdisjoint(second)


def _matching_items(
    answers: WithheldAnswers, benchmark: Benchmark, withholds: bool
) -> defaultdict[str, Matches]:
    """By the name of a withheld task, the items whose published texts hold its test texts."""
    task_type, matches = benchmark.task.type, defaultdict[str, Matches](dict)
    for split, records in benchmark.splits.items():
        for record in records:
            is_withheld = withholds and split == "test"
            fields = open_fields(task_type, record.fields) if is_withheld else record.fields
            texts = (str(fields.get(text.name, "")) for text in task_type.texts)
            for task, items in answers.shown_by(texts).items():
                matches[task][record.id] = items
    return matches


def _near_copies(answers: WithheldAnswers, benchmark: Benchmark) -> dict[str, Matches]:
    """As `_matching_items`, for the items of train and validation that match only nearly."""
    texts = {
        record.id: [str(record.fields.get(text.name, "")) for text in benchmark.task.type.texts]
        for split, records in benchmark.splits.items()
        for record in (records if split != "test" else ())
    }
    copies = answers.near_copies(text for own in texts.values() for text in own)
    matches = defaultdict[str, Matches](dict)
    for id, own in texts.items():
        if near := [key for text in own for key in copies.get(text, ())]:
            for task, items in answers.shown_by(own, near).items():
                matches[task][id] = items
    return matches


def _shown_answers(
    secret: Benchmark, other: Benchmark, other_withholds: bool, matches: Matches
) -> Matches:
    """A match always shows a reference. It shows a label only if it has one of the same kind."""
    secret_type, other_type = secret.task.type, other.task.type
    is_pair = secret_type.twin and other_type.answer_kind.is_forced_choice
    if is_pair or not secret_type.answer_kind.is_annotated:
        return matches
    is_same_type = secret_type.name == other_type.name
    if not (is_same_type or share_labels(secret_type.labels, other_type.labels)):
        return {}
    other_test = {record.id for record in other.splits["test"]}
    if other_withholds:
        return {id: items for id, items in matches.items() if id not in other_test}
    if set(secret_type.labels) != set(other_type.labels):
        return matches
    # A variant or a translation of an item has another text, but the same id and label.
    same_ids = other_test.intersection(record.id for record in secret.splits["test"])
    return {id: {id} for id in same_ids} | matches


def _shown_by_derivation(secret: Benchmark, other: Benchmark, other_withholds: bool) -> Matches:
    """An item whose label was made from other items' labels tells of theirs, and they of its."""
    if other is secret or not secret.task.type.answer_kind.is_annotated:
        return {}
    public = _with_answers(other, other_withholds)
    withheld = {record.id: record.item for record in _test_items(secret)}
    shown: Matches = defaultdict(set)
    for item in public.values():
        for origin in withheld.keys() & item.made_from:
            shown[item.id].add(origin)
    for item in withheld.values():
        for origin in item.made_from if public.keys() >= {*item.made_from} else ():
            shown[origin].add(item.id)
    return dict(shown)


def _shown_by_translation(secret: Benchmark, other: Benchmark, other_withholds: bool) -> Matches:
    """Parallel files that were imported and split apart have one item in two splits."""
    translations = translated_test_items(secret, other)
    public = _with_answers(other, other_withholds) if translations else {}
    return {id: items for id, items in translations.items() if id in public}


def translated_test_items(secret: Benchmark, other: Benchmark) -> Matches:
    """The items of `other` that parallel files give as translations of these test items."""
    if not secret.task.type.answer_kind.is_annotated:
        return {}
    test = [record.id for record in _test_items(secret)]
    found = imported_translations(secret.ledger, test, [other.ledger])
    return {translation.id: {id} for id, _, translation in found}


def _with_answers(benchmark: Benchmark, withholds: bool) -> dict[str, Item]:
    parts = (p for split, p in benchmark.splits.items() if not (withholds and split == "test"))
    return {record.id: record.item for part in parts for record in part}


def _remedy(secret: Benchmark, other: Benchmark, shown: Matches, *, both_go: bool) -> str:
    choices = [f"Reject the items of {other.task.name} that show them, such as {min(shown)}"]
    if both_go and other is not secret:
        choices.append("release only one of the tasks, with --task")
    tasks = [secret.task.name]
    if other is not secret and any(record.id in shown for record in _test_items(other)):
        tasks.append(other.task.name)  # each shows the other's answers, so one alone would stop
    choices.append(f"give the answers, with --task {' --task '.join(tasks)} --give-test-labels")
    return "; or ".join(choices) + "."
