"""A random sample of a dump's claims. It has every property, and does not grow with the dump."""

from bisect import bisect_right
from collections import defaultdict
from typing import Literal

import msgspec

Gender = Literal["woman", "man", "other", ""]  # empty for what is not a person
Stratum = tuple[Gender, bool]  # and whether the subject is tied to one of the given countries
Limits = dict[Stratum, dict[str, int]]  # by property, the highest `lot` that can still be kept


class SampledEntity(msgspec.Struct, frozen=True, gc=False):
    id: str
    gender: Gender
    countries: frozenset[str]
    file: str

    def stratum(self, countries: frozenset[str]) -> Stratum:
        return self.gender, not countries.isdisjoint(self.countries)


class Claim(msgspec.Struct, frozen=True, gc=False):
    """All the statements of one property about one subject, still as JSON."""

    lot: int  # a random key: a hash of subject, property and seed. The lowest ones are kept.
    subject: SampledEntity
    property: str
    stratum: Stratum
    json: bytes


class Pool:
    """Keeps about `size` claims, cutting the commonest properties down first.

    What it holds in the end does not depend on the order in which the claims came.
    """

    def __init__(self, size: int) -> None:
        self.limits: Limits = defaultdict(dict)
        self._size = size
        self._depth = size  # the most claims that one bucket keeps
        self._room = size
        self._buckets: defaultdict[tuple[str, Stratum], dict[str, Claim]] = defaultdict(dict)

    def add(self, claim: Claim) -> None:
        self._buckets[claim.property, claim.stratum][claim.subject.id] = claim
        self._room -= 1
        if self._room < 0:
            self._trim()

    def claims(self) -> list[Claim]:
        self._trim()
        return [claim for bucket in self._buckets.values() for claim in bucket.values()]

    @property
    def is_partial(self) -> bool:
        return bool(self.limits)

    def _trim(self) -> None:
        lengths = list(map(len, self._buckets.values()))

        def total(depth: int) -> int:
            return sum(min(length, depth) for length in lengths)

        self._depth = max(1, bisect_right(range(1, self._depth + 1), self._size, key=total))
        for (property_id, stratum), bucket in self._buckets.items():
            if len(bucket) > self._depth:
                ranked = sorted(bucket.values(), key=lambda claim: (claim.lot, claim.subject.id))
                for claim in ranked[self._depth :]:
                    del bucket[claim.subject.id]
                self.limits[stratum][property_id] = ranked[self._depth - 1].lot
        self._room = max(self._size, len(lengths)) // 2
