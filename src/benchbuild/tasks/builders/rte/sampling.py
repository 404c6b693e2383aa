"""Choosing statements that are spread over properties and subjects, in the shares asked for."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from benchbuild.sources.wikidata.reservoir import Claim, Stratum
from benchbuild.tasks.builders.rte.facts import Fact
from benchbuild.tasks.builders.rte.settings import RteSettings

_TURN = 2  # statements that a property gives at a time, so that they can make a pair
_SLACK = 0.99  # statements by which a share may miss its target before it changes the order

Rank = tuple[int, bool, int, str]  # of a property; the lowest is next


@dataclass
class Shares:
    """Counts of statements, by what their subjects are."""

    total: int = 0
    local: int = 0
    people: int = 0
    women: int = 0

    def plus(self, stratum: Stratum) -> "Shares":
        gender, is_local = stratum
        return Shares(
            self.total + 1,
            self.local + is_local,
            self.people + bool(gender),
            self.women + (gender == "woman"),
        )

    def miss(self, settings: RteSettings) -> float:
        errors = self.local - settings.local * self.total, self.women - settings.women * self.people
        return round(sum(max(0, abs(error) - _SLACK) for error in errors), 6)


@dataclass
class Sampler:
    """Draws from the claims of one value type. A claim is parsed only when its turn comes."""

    settings: RteSettings
    countries: frozenset[str]
    templated: Collection[str]
    uses: Mapping[str, int]  # how common each property is in the source
    facts_of: Callable[[Claim], list[Fact]]  # those not drawn yet; drawing one removes it
    subjects: Counter[str] = field(default_factory=Counter)
    properties: Counter[str] = field(default_factory=Counter)
    shares: Shares = field(default_factory=Shares)

    def draw(self, claims: Iterable[Claim]) -> Iterator[Fact]:
        """Every usable statement, those that add most variety first."""
        left = sorted(claims, key=lambda claim: (claim.lot, claim.subject.id))
        cap = self.settings.per_subject
        while left:
            yield from self._round(left, cap)
            left = [claim for claim in left if self.facts_of(claim)]
            cap += self.settings.per_subject

    def _round(self, claims: list[Claim], cap: int) -> Iterator[Fact]:
        """At most one statement from each claim, and none about a subject that has `cap`."""
        queues: dict[Stratum, dict[str, deque[Claim]]] = defaultdict(lambda: defaultdict(deque))
        for claim in claims:
            queues[claim.subject.stratum(self.countries)][claim.property].append(claim)
        heaps = {stratum: sorted(map(self._rank, queue)) for stratum, queue in queues.items()}
        while heaps:
            _, rank, stratum = min(
                (self.shares.plus(stratum).miss(self.settings), self._first(heap), stratum)
                for stratum, heap in heaps.items()
            )
            queue = queues[stratum][rank[-1]]
            if fact := self._take(queue, cap):
                self.shares = self.shares.plus(stratum)
                yield fact
            if not queue:
                heapq.heappop(heaps[stratum])
            if not heaps[stratum]:
                del heaps[stratum]

    def _take(self, queue: deque[Claim], cap: int) -> Fact | None:
        while queue:
            claim = queue.popleft()
            if self.subjects[claim.subject.id] < cap and (facts := self.facts_of(claim)):
                self.subjects[claim.subject.id] += 1
                self.properties[claim.property] += 1
                return facts.pop(0)
        return None

    def _rank(self, property_id: str) -> Rank:
        is_templated = property_id in self.templated
        turn = _TURN * (self.settings.template_turns if is_templated else 1)
        turns_taken = self.properties[property_id] // turn
        return turns_taken, not is_templated, -self.uses[property_id], property_id

    def _first(self, heap: list[Rank]) -> Rank:
        """The top of a heap whose ranks may have risen since they were put in."""
        while (rank := self._rank(heap[0][-1])) != heap[0]:
            heapq.heapreplace(heap, rank)
        return rank
