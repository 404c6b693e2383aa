"""One person's work of one kind in one task. Each piece has a key, such as its item's id."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import ClassVar

from benchbuild.core.events import Packed, Purpose
from benchbuild.curate.annotation.assignment import is_given_to, is_taken, was_kept
from benchbuild.curate.annotation.bundles import bundled
from benchbuild.curate.annotation.human_baseline import answer_of
from benchbuild.curate.annotation.queues import least_contested, queue
from benchbuild.curate.packs.contents import Section, blind_queue, may_go_out, shuffled
from benchbuild.curate.packs.sent import Sent
from benchbuild.curate.rating.cases import Case
from benchbuild.curate.rating.ratings import Ratings, own_ratings
from benchbuild.server.live_task import LiveTask


class Urgency(IntEnum):
    NONE = 0
    OPTIONAL = 1
    NEEDED = 2


class Worklist(ABC):
    purpose: ClassVar[Purpose]

    def __init__(self, live: LiveTask, person: str, private: Container[str]) -> None:
        self.live, self.ledger, self.person, self.private = live, live.ledger, person, private
        self._waiting, self._is_fresh = deque[str](), True

    @property
    def left(self) -> int:
        """About how many pieces are still to be handed out."""
        return len(self._waiting)

    def note_held(self, keys: Container[str]) -> None:
        """These wait no longer. A new worklist has them anywhere, and later only at its head."""
        if self._is_fresh:
            self._waiting = deque(key for key in self._waiting if key not in keys)
            self._is_fresh = False
        while self._waiting and self._waiting[0] in keys:
            self._waiting.popleft()

    @abstractmethod
    def urgency(self, key: str) -> Urgency: ...

    def needed(self) -> Iterator[str]:
        """The next keys, most urgent first. It may repeat those that the person holds."""
        while self._waiting:
            if self.urgency(key := self._waiting.popleft()):
                yield key

    def bundle_of(self, key: str) -> Sequence[str]:
        """The keys that go out together with this one, which is among them."""
        return [key]

    def with_others(self) -> Iterator[str]:
        """Needed too, but other people hold them and may be answering them."""
        return iter(())

    def optional(self) -> Iterator[str]:
        return iter(())

    def key_of(self, packed: Packed) -> str | None:
        """None if it is of another kind of work, or has changed since it was sent."""
        purpose = "judging" if packed.purpose == "check" else packed.purpose
        if purpose != self.purpose or not (record := self.ledger.records.get(packed.item)):
            return None
        if was_kept(record, packed):
            return None
        is_same = Sent(self.ledger, packed).is_up_to_date
        return record.id if is_same and packed.rechecks == record.held_for else None

    def notices(self) -> list[str]:
        """What is shown under the guidelines."""
        return []

    def in_order(self, keys: Sequence[str]) -> Sequence[str]:
        return keys

    def section(self, keys: Sequence[str]) -> Section:
        return Section(self.ledger, [self.ledger.records[id] for id in keys], purpose=self.purpose)


class Labelling(Worklist):
    """The blind queue. It is put in order once, and each item is checked again as it is drawn."""

    purpose = "judging"

    def __init__(
        self, live: LiveTask, person: str, private: Container[str], newcomer: bool
    ) -> None:
        super().__init__(live, person, private)
        self._is_newcomer = newcomer
        needed, optional = blind_queue(self.ledger, person, None, private, newcomer)
        self._waiting.extend(bundled(needed, live.bundles) if live.bundles else needed)
        # A tuple, since the garbage collector would go through each person's list again and again.
        self._optional = iter(tuple(optional))
        self._with_others, self._spare = deque[str](), deque[str]()
        self._seen = len(live.touched)

    def urgency(self, key: str) -> Urgency:
        record = self.ledger.records.get(key)
        if not record or record.state == "written":
            return Urgency.NONE
        if not may_go_out(record, self.person, self.private):
            return Urgency.NONE
        needed, optional = queue([record], self.person, "label", newcomer=self._is_newcomer)
        return Urgency.NEEDED if needed else Urgency.OPTIONAL if optional else Urgency.NONE

    def needed(self) -> Iterator[str]:
        yield from self._draw_needed()
        # Then the items that people have written or edited since the queue was made.
        self._waiting.extend(dict.fromkeys(self.live.touched[self._seen :]))
        self._seen = len(self.live.touched)
        yield from self._draw_needed()

    def with_others(self) -> Iterator[str]:
        held = [*filter(None, map(self.ledger.records.get, self._with_others))]
        if any(record.item.draft for record in held):  # more people may have taken some since
            self._with_others = deque(least_contested(held, self.person))
        while self._with_others:
            if self._is_needed(id := self._with_others.popleft()):
                yield id

    def optional(self) -> Iterator[str]:
        for id in filter(self.urgency, self._optional):
            if is_taken(self.ledger.records[id], self.live.task.settings.gold):
                self._spare.append(id)
            else:
                yield id
        while self._spare:
            if self.urgency(id := self._spare.popleft()):
                yield id

    def bundle_of(self, key: str) -> Sequence[str]:
        return [id for id in self.live.bundles.get(key, [key]) if id == key or self.urgency(id)]

    def in_order(self, keys: Sequence[str]) -> Sequence[str]:
        return [record.id for record in shuffled([self.ledger.records[id] for id in keys])]

    def _is_needed(self, id: str) -> bool:
        if (urgency := self.urgency(id)) is Urgency.OPTIONAL:
            self._spare.append(id)
        return urgency is Urgency.NEEDED

    def _draw_needed(self) -> Iterator[str]:
        records, taken, assigned = self.ledger.records, self.live.taken, self.live.assigned
        while self._waiting:
            id = self._waiting.popleft()
            is_own = id in assigned and id in records and is_given_to(records[id], self.person)
            if id in taken and not is_own:
                self._with_others.appendleft(id)  # their holders will reach the last ones last
            elif self._is_needed(id):
                yield id


class HumanBaseline(Worklist):
    purpose = "baseline"

    def __init__(self, live: LiveTask, person: str, dealt: Section) -> None:
        super().__init__(live, person, ())
        self._dealt, self._ids = dealt, {record.id for record in dealt.items}
        self._waiting = deque(record.id for record in dealt.items)

    def urgency(self, key: str) -> Urgency:
        record = self.ledger.records.get(key) if key in self._ids else None
        return Urgency.NEEDED if record and not answer_of(record) else Urgency.NONE

    def section(self, keys: Sequence[str]) -> Section:
        return replace(self._dealt, items=super().section(keys).items)


class Rating(Worklist):
    """Its keys are those of the cases, since an item has one for each model or pair of models."""

    purpose = "rating"

    def __init__(
        self, live: LiveTask, person: str, private: Container[str], cases: Sequence[Case]
    ) -> None:
        super().__init__(live, person, private)
        self._cases = {case.key: case.shown_to(person) for case in cases}
        queue = Ratings(self.ledger).queue(cases, person, private)
        self._waiting = deque(case.key for case in queue)

    def urgency(self, key: str) -> Urgency:
        case = self._cases[key]
        record = self.ledger.records.get(case.item)
        if not record or record.state == "rejected" or record.id in self.private:
            return Urgency.NONE
        answers = [
            own_ratings(record, self.person, case, question.aspect) for question in case.questions
        ]
        return Urgency.NONE if all(answers) else Urgency.NEEDED

    def key_of(self, packed: Packed) -> str | None:
        return packed.shown if packed.purpose == "rating" and packed.shown in self._cases else None

    def section(self, keys: Sequence[str]) -> Section:
        cases = [self._cases[key] for key in keys]
        return replace(super().section([case.item for case in cases]), cases=cases)
