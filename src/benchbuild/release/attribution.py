"""Who may be named in a release, and keeping everyone else out of it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from benchbuild.core.events import PEOPLES_ROLES, Add, AnyEvent, Edit, Judgement
from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.privacy.people import Person
from benchbuild.curate.privacy.redaction import people_in
from benchbuild.project.release_settings import ProjectSettings
from benchbuild.text.normalise import fold, nfc

HIDDEN = "[withheld]"
SHORTEST_NAME = 3  # letters; anything shorter would match ordinary words
_OWNER = r"(?:huggingface\.co/(?:datasets/)?|git(?:hub|lab)\.com/)([\w.-]+)"
_ADDRESS = r"(?:https?://|www\.)\S*[^\s.,;:)]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
_SERVER = r"(?<=\|\w*server:)[^|\s]+"  # in a run's signature


@dataclass(frozen=True)
class Team:
    people: Sequence[Person]  # with a blank record for those whom only a journal names
    settings: ProjectSettings
    anonymous: bool
    credits: Collection[str] = ()  # with those that were cleared or changed

    @classmethod
    def of(
        cls, benchmarks: Sequence[Benchmark], settings: ProjectSettings, anonymous: bool
    ) -> "Team":
        known = [person for each in benchmarks[:1] for person in each.ledger.people.known.values()]
        histories = (events for each in benchmarks for events in each.ledger.histories.values())
        named = {name for events in histories for event in events for name in people_in(event)}
        others = named - {"", *(person.name for person in known)}
        credits = benchmarks[0].ledger.people.credits if benchmarks else ()
        return cls([*known, *map(Person, sorted(others))], settings, anonymous, credits)

    @property
    def credited(self) -> list[str]:
        agreed = {each.credit for each in self.people if each.credit and each.consent is not False}
        return [] if self.anonymous else sorted(agreed)

    @property
    def consenting(self) -> int:
        return len({person.name for person in self.people if person.consent})

    @property
    def varieties(self) -> list[str]:
        return sorted({self.hide(p.variety) for p in self.people if p.variety and p.consent})

    def hide(self, text: str, *, prose: bool = False, any_case: Collection[str] = ()) -> str:
        """Without the names that must not be told.

        In `prose`, a word without a capital is an ordinary word, unless it is in `any_case`.
        """

        def shown(found: regex.Match[str]) -> str:
            is_word = prose and found[0].islower() and fold(found[0]) not in any_case
            return found[0] if is_word else HIDDEN

        if self.anonymous:
            text = regex.sub(f"{_ADDRESS}|{_SERVER}", HIDDEN, text)
        if not self._secrets:
            return text
        return regex.sub(
            r"(?<![^\W_])\L<names>(?![^\W_])",
            shown,
            nfc(text),
            flags=regex.IGNORECASE,
            names=self._secrets,
        )

    def hide_from_reviewers(self, text: str, *, prose: bool = False) -> str:
        """For what the team wrote for the card, and so meant to be read as it stands.

        The team may write a person's name as commands show it, without a capital.
        """
        if not self.anonymous:
            return text
        return self.hide(text, prose=prose, any_case={fold(each.name) for each in self.people})

    @cached_property
    def _secrets(self) -> list[str]:
        names = _with_parts([*(each.name for each in self.people), *self.credits])
        if self.anonymous:
            owner = regex.findall(_OWNER, self.settings.homepage)
            names |= _with_parts([*owner, *self.settings.authors])
        else:
            agreed = (each.name for each in self.people if each.credit in self.credited)
            names -= _with_parts([*agreed, *self.credited, *self.settings.authors])
        return sorted(name for name in names if len(name) >= SHORTEST_NAME)


def never_asked(benchmarks: Iterable[Benchmark]) -> list[str]:
    """Those whose work goes out, and who have neither agreed to the licence nor declined it.

    The labels of imported annotators, which have no time, are covered by their source's licence.
    """
    names = set[str]()
    for benchmark in benchmarks:
        events = (e for part in benchmark.splits.values() for r in part for e in r.events)
        worked = {event.by for event in events if event.by and event.at and _is_work(event)}
        names |= {name for name in worked if benchmark.ledger.people[name].consent is None}
    return sorted(names)


def _is_work(event: AnyEvent) -> bool:
    if isinstance(event, Judgement):
        return event.role in PEOPLES_ROLES or event.role == "baseline"
    return isinstance(event, Add | Edit)


def _with_parts(names: Iterable[str]) -> set[str]:
    return {part for name in map(fold, names) for part in (name, *name.replace(",", " ").split())}
