"""Dealing items to splits under constraints. It knows nothing of journals or task types."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, groupby, islice, product

from benchbuild.core.items import HELD_OUT, Split

# Bounds on the search for one hand, which keep dealing linear in the number of cards.
CARDS_TRIED, HANDS_TRIED = 12, 200


Rank = tuple[bool, ...]  # for each preferred tag, whether it is missed


@dataclass(slots=True, eq=False)
class SplitItem:
    """What the dealer knows of an item."""

    id: str
    label: str | None  # None where labels are not balanced, or this one is not known yet
    stratum: tuple[str, ...]  # the values of the balanced tags
    match: str
    groups: frozenset[str]
    caps: dict[str, int]  # its capped keys, each with its cap
    rank: Rank
    weight: int = 1  # how many items it stands for: a draft can give several


Pool = dict[str | None, deque[SplitItem]]


@dataclass
class Allocation:
    """The cards dealt so far."""

    labels: Sequence[str]  # those that a balanced split holds equally
    dealt: dict[str, Split] = field(default_factory=dict)
    homes: dict[str, set[Split]] = field(default_factory=dict)  # by group
    uses: Counter[tuple[Split, str]] = field(default_factory=Counter)  # of capped keys
    matches: set[tuple[Split, str]] = field(default_factory=set)
    sizes: Counter[Split] = field(default_factory=Counter)
    by_label: Counter[tuple[Split, str | None]] = field(default_factory=Counter)
    by_stratum: Counter[tuple[Split, tuple[str, ...]]] = field(default_factory=Counter)

    def claim(self, groups: Iterable[str], split: Split) -> None:
        for group in groups:
            self.homes.setdefault(group, set()).add(split)

    def put(self, card: SplitItem, split: Split) -> None:
        self.dealt[card.id] = split
        self.claim(card.groups, split)
        for key in card.caps:
            self.uses[split, key] += 1
        self.matches.add((split, card.match))
        self.sizes[split] += card.weight
        self.by_label[split, card.label] += 1
        self.by_stratum[split, card.stratum] += card.weight

    def straddles(self, card: SplitItem, split: Split) -> bool:
        return any(home != split for group in card.groups for home in self.homes.get(group, ()))

    def fits(self, card: SplitItem, split: Split) -> bool:
        """Once false, this stays false, so a card that does not fit can be thrown away."""
        if card.id in self.dealt or self.straddles(card, split):
            return False
        return split == "train" or all(self.uses[split, k] < cap for k, cap in card.caps.items())

    def fit_together(self, hand: Sequence[SplitItem], split: Split) -> bool:
        shared = {key for a, b in combinations(hand, 2) for key in a.caps.keys() & b.caps.keys()}
        return split == "train" or all(
            self.uses[split, key] + sum(key in each.caps for each in hand) <= card.caps[key]
            for card in hand
            for key in shared.intersection(card.caps)
        )

    def wanted(self, split: Split) -> list[str]:
        """The labels of the next hand: those that the split has fewest of."""
        least = min((self.by_label[split, label] for label in self.labels), default=0)
        return [label for label in self.labels if self.by_label[split, label] == least]


def allocate(
    board: Allocation, offered: Mapping[Split, Sequence[SplitItem]], sizes: Mapping[Split, int]
) -> None:
    """Fill the splits as far as `sizes`, in hands of one card a label, in the order offered.

    The best hands go first: those from one match value, with all preferred tags. Then the lesser
    preferences give way, then the match, then the first preference, and last the strata.
    """
    ranks = sorted({card.rank for cards in offered.values() for card in cards}) or [(False,)]
    rounds: list[tuple[Rank, Callable[[SplitItem], tuple[Hashable, Hashable]]]] = [
        (rank, pool_key)
        for _, tier in groupby(ranks, key=lambda rank: rank[:1])
        for pool_key, rank in product((_by_match, _by_stratum), list(tier))
    ]
    for rank, pool_key in [*rounds, (ranks[-1], lambda card: (None, None))]:
        dealers = {
            split: _hands(board, split, [c for c in cards if c.rank <= rank], pool_key, size)
            for split, cards in offered.items()
            if board.sizes[split] < (size := sizes[split])
        }
        while dealers:  # the splits take turns, so that they share the best hands fairly
            split = min(dealers, key=lambda split: board.sizes[split] / sizes[split])
            if not next(dealers[split], None):
                del dealers[split]


def _by_match(card: SplitItem) -> tuple[Hashable, Hashable]:
    return card.stratum, card.match


def _by_stratum(card: SplitItem) -> tuple[Hashable, Hashable]:
    return card.stratum, None


def _hands(
    board: Allocation,
    split: Split,
    cards: Sequence[SplitItem],
    pool_key: Callable[[SplitItem], tuple[Hashable, Hashable]],
    size: int,
) -> Iterator[Sequence[SplitItem]]:
    cards = [card for card in cards if board.fits(card, split)]
    # Where hands cannot match, values that the split already has at least tell nothing new.
    cards.sort(key=lambda card: (split, card.match) not in board.matches)
    members: defaultdict[str, list[SplitItem]] = defaultdict(list)
    sorted_out: defaultdict[Hashable, defaultdict[Hashable, list[SplitItem]]]
    sorted_out = defaultdict(lambda: defaultdict(list))
    for card in cards:
        stratum, match = pool_key(card)
        sorted_out[stratum][match].append(card)
        for group in card.groups if split in HELD_OUT else ():
            members[group].append(card)
    strata = {name: deque(map(_pool, pools.values())) for name, pools in sorted_out.items()}
    # Cards that share a group with a dealt one can go nowhere else, so they are next in line.
    mates: defaultdict[Hashable, deque[Pool]] = defaultdict(deque)
    while strata and board.sizes[split] < size:
        name = min(strata, key=lambda name: board.by_stratum[split, name])  # type: ignore[index]
        line = mates[name] or strata[name]
        pool = line.popleft()
        if hand := _draw(board, split, pool, size - board.sizes[split]):
            for card in hand:
                board.put(card, split)
            line.append(pool)
            left = (mate for c in hand for g in c.groups for mate in members.pop(g, ()))
            mates[name].append(_pool(sorted(dict.fromkeys(left), key=lambda mate: mate.id)))
            yield hand
        elif not strata[name]:
            del strata[name]


def _pool(cards: Iterable[SplitItem]) -> Pool:
    pool: Pool = defaultdict(deque)
    for card in cards:
        pool[card.label].append(card)
    return pool


def _draw(board: Allocation, split: Split, pool: Pool, room: int) -> Sequence[SplitItem]:
    wanted = board.wanted(split)
    if 0 < len(wanted) <= room:
        choices = [_fitting(board, split, pool[label], CARDS_TRIED) for label in wanted]
        for hand in islice(product(*choices), HANDS_TRIED):
            if board.fit_together(hand, split):
                return hand
    return _fitting(board, split, pool[None], 1)


def _fitting(
    board: Allocation, split: Split, cards: deque[SplitItem], most: int
) -> list[SplitItem]:
    """The first cards that fit. Those before them that do not are thrown away."""
    found: list[SplitItem] = []
    while cards and len(found) < most:
        if board.fits(card := cards.popleft(), split):
            found.append(card)
    cards.extendleft(reversed(found))
    return found
