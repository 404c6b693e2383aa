"""What a file's labels mean. Bare numbers count from 0, and the user is told so."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from benchbuild.core.errors import UserError
from benchbuild.core.tasktype import TaskType
from benchbuild.tasks.answers.scale import read_number, write_number
from benchbuild.tasks.fields import new_option
from benchbuild.text.normalise import MISSING, fold, in_ascii_digits, normalised

_TRUTH = {"false": 0, "no": 0, "f": 0, "true": 1, "yes": 1, "t": 1}
UNLABELLED = (*MISSING, "-1")


@lru_cache(maxsize=1 << 10)
def _key(name: str) -> str:
    name = name.removeprefix("__label__")  # as in fastText
    typed = re.sub(r"(?<=\w)\.$", "", fold(normalised("NFKC", name)))
    key = re.sub(r"(?<![\s_-])[\s_-]+(?=[^\W\d])", "_", typed).replace("−", "-")
    return in_ascii_digits(re.sub(r"^\+?(-?\d+)(?:[.,]0+)?$", r"\1", key))


def _all_among(values: Iterable[str], known: Collection[str]) -> bool:
    """Whether some value is a label, and each is a known one. It stops early on a text column."""
    labels = (key for value in values if (key := _key(value[:100])) not in UNLABELLED)
    first = next(labels, None)
    return first in known and all(key in known for key in labels)


class AmbiguousLabels(UserError):
    """An error in a whole file, and not in one row."""


def by_class_number(given: Mapping[str, str], class_names: Sequence[str]) -> Mapping[str, str]:
    """Where the classes' names are numbers too, as stars are, `given` may name either."""
    numbers = {_key(name): str(number) for number, name in enumerate(class_names)}
    keys = set(map(_key, given))
    if not keys <= numbers.keys() or all(numbers[key] == key for key in keys):
        return given
    if keys <= set(numbers.values()):
        raise UserError(
            f"--labels: {min(keys)} may be a class's name or its number. Give the meaning of "
            f"every class: {', '.join(class_names)}."
        )
    return {numbers[_key(name)]: label for name, label in given.items()}


@dataclass
class LabelReader:
    task_type: TaskType
    given: Mapping[str, str]  # the user's own meanings, by value in the file
    class_names: Sequence[str] = ()  # the file's own names for its numbers
    columns: Collection[str] = ()  # the file's, which may tell how it numbers the labels
    may_guess: bool = True  # whether bare numbers may be taken to count the task's labels
    takes_text: bool = False  # whether any other value is the text of an option
    guessed: dict[str, str] = field(default_factory=dict)  # the meanings taken for bare values

    def __post_init__(self) -> None:
        labels = self.task_type.labels
        aliases = self.task_type.label_aliases.items()
        self._named = {_key(old): new or None for old, new in aliases if new in (*labels, "")}
        self._named |= {_key(label): label for label in labels}
        for name in self.given.values():
            if name and _key(name) not in self._named:
                raise UserError(f'--labels: "{name}" is not one of {", ".join(labels)}')
        self._given = {_key(old): self._named.get(_key(new)) for old, new in self.given.items()}

    def check_scale(self, values: Collection[str], place: str) -> None:
        """Refuse -1 where it looks like one end of a scale, and not like a missing label."""
        keys = {_key(value) for value in values}
        scales = {2: [{"-1", "1"}], 3: [{"-1", "1"}, {"-1", "0"}, {"-1", "0", "1"}]}
        named = self._given or self.class_names or "-1" in self._named
        if keys.difference(MISSING) in scales.get(len(self.task_type.labels), []) and not named:
            first, *_, last = self.task_type.labels
            raise UserError(
                f"{place}: -1 may mean {first}, or no label. Say which, with "
                f"--labels=-1={first},1={last} or with --labels=-1=,1={last}"
            )

    def copy(self) -> "LabelReader":
        """A reader for trying values, whose guesses are not reported."""
        return replace(self, guessed={})

    def are_named(self, values: Collection[str]) -> bool:
        """Whether a column holds labels by their names, and nothing else."""
        names = {key for key in (*self._named, *self._given) if not key.isdecimal()}
        return _all_among(values, names)

    def are_readable(self, values: Collection[str]) -> bool:
        """Whether a column could hold labels, by their names or as numbers."""
        count = len(self.task_type.labels)
        if self.task_type.answer_kind.is_scale:
            return _all_among(values, {_key(v) for v in values if read_number(v) is not None})
        known = {*self._named, *self._given, *map(str, range(count)), *_TRUTH}
        return _all_among(values, known)

    def conflict(self, taken: str, other: str) -> bool:
        """Whether the second value gives a label that the first does not give."""
        if _key(other) in UNLABELLED or _key(taken) == _key(other):
            return False
        reader = self.copy()
        try:
            return reader(taken) != reader(other)
        except UserError:
            return True

    def __call__(self, value: str) -> str | None:
        key, labels = _key(value), self.task_type.labels
        number = int(key) if key.isdecimal() and len(key) < 9 else None
        if number is not None and number < len(self.class_names) and key not in self._given:
            value = self.class_names[number]
            key = _key(value)
            number = int(key) if key.isdecimal() else None
        if key in self._given:
            return self._given[key]
        if key in self._named or key in UNLABELLED:
            return self._named.get(key)
        if self.task_type.answer_kind.is_scale:
            return self._score(value)
        if self.takes_text:
            return key if key.isdecimal() else new_option(self.task_type, value)
        if len(labels) == 2:
            number = _TRUTH.get(key, number)
        # Once the user has numbered some labels, or the labels are numbers, nothing is guessed.
        numbered = any(name.isdecimal() for name in (*self._given, *labels))
        if number is not None and number < len(labels) and self.may_guess and not numbered:
            order = labels if key in _TRUTH else self._numbering()
            return self.guessed.setdefault(key, order[number])
        raise UserError(f'label "{value.strip()[:100]}" is not one of {", ".join(labels)}')

    def _score(self, value: str) -> str:
        score = value.strip() if (number := read_number(value)) is None else write_number(number)
        if fault := self.task_type.answer_kind.fault(self.task_type, score, None):
            raise UserError(fault)
        return score

    def _numbering(self) -> Sequence[str]:
        labels = self.task_type.labels
        known = {c: o for c, o in self.task_type.numberings.items() if {*o} == {*labels}}
        if not known:
            return labels
        found = {order for names, order in known.items() if {*names} <= {*self.columns}}
        if len(found) == 1:
            return found.pop()
        orders = dict.fromkeys(known.values())
        choices = (",".join(f"{n}={label}" for n, label in enumerate(order)) for order in orders)
        raise AmbiguousLabels(
            "the labels are bare numbers, and data sets of this type number them in opposite "
            f"ways. Say what they mean, with --labels {' or --labels '.join(choices)}"
        )
