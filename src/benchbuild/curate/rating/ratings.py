"""The ratings that stand, and the cases that still need people."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from benchbuild.core.errors import UserError
from benchbuild.core.events import Judgement, Packed, Reply
from benchbuild.core.items import digest
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.rating.cases import FLAG, Case, MaskedReply, flagged_in
from benchbuild.curate.rating.masking import masker_for
from benchbuild.curate.rating.replies import as_stored, prompts_of, replies_in_runs
from benchbuild.curate.records import Record, first_judgements


def own_ratings(record: Record, person: str, case: Case, aspect: str) -> list[Judgement]:
    """More than one where the person answered in two clones."""
    asked = (person, case.key, aspect)
    return [each for each in record.of(Judgement) if (each.by, each.shown, each.aspect) == asked]


def _one_each(judgements: Iterable[Judgement]) -> list[Judgement]:
    ratings = (each for each in judgements if each.replies and each.aspect != FLAG)
    ordered = sorted(ratings, key=lambda each: each.id)
    return list({(each.by, each.shown, each.aspect): each for each in ordered}.values())


@dataclass(frozen=True)
class Ratings:
    ledger: Ledger

    def __post_init__(self) -> None:
        task = self.ledger.task
        if not task.type.answer_kind.is_rated:
            raise UserError(f"{task.name}: has no replies to rate. Those are for a chat task.")

    @cached_property
    def records(self) -> list[Record]:
        """A rejected prompt is no part of the benchmark, and nor are the replies to it."""
        return [record for record in self.ledger if record.state not in ("rejected", "draft")]

    @cached_property
    def _with_originals(self) -> list[tuple[Reply, Reply]]:
        """The runs' replies, each as the journal has it and as the model wrote it."""
        records = self.ledger.records
        return [(as_stored(records[r.item], r), r) for r in replies_in_runs(self.ledger)]

    @cached_property
    def in_runs(self) -> list[Reply]:
        return [stored for stored, _ in self._with_originals]

    @cached_property
    def _masked(self) -> dict[str, MaskedReply]:
        """By id. One list of names serves all replies, or the masks would tell the model."""
        masker = masker_for(frozenset(reply.model for reply in self.replies))
        originals = {stored.id: original for stored, original in self._with_originals}
        return {r.id: MaskedReply.of(r, masker, originals.get(r.id)) for r in self.offered}

    @cached_property
    def flagged(self) -> set[str]:
        """The hashes of the replies that a rater says still name their author."""
        flags = (j for record in self.records for j in record.of(Judgement) if j.aspect == FLAG)
        return {hash for flag in flags for hash in flagged_in(flag)}

    @cached_property
    def replies(self) -> list[Reply]:
        """Those in the journal, and any that are only in runs so far."""
        kept = [reply for record in self.records for reply in record.of(Reply)]
        found = {reply.id: reply for reply in (*self.in_runs, *kept)}
        return [found[id] for id in sorted(found)]

    def unkept(self) -> list[Reply]:
        """Those that the journal lacks. They must be stored before anyone sees them."""
        kept = {reply.id for record in self.records for reply in record.of(Reply)}
        return [reply for reply in self.replies if reply.id not in kept]

    def keep_replies(self) -> None:
        self.ledger.store(self.unkept(), "replies")

    @cached_property
    def standing(self) -> list[Judgement]:
        """One for each person, case and aspect."""
        return _one_each(each for record in self.records for each in record.of(Judgement))

    def first(self) -> Iterator[Judgement]:
        for record in self.records:
            yield from _one_each(first_judgements(self.ledger.histories[record.id]))

    @cached_property
    def offered(self) -> list[Reply]:
        """What the runs hold and, where a run is gone, what someone has begun to rate of it."""
        begun = {hash for judgement in self.standing for hash in judgement.replies}
        answered = {digest(r.item, r.model, r.settings) for r in self.in_runs}
        return self.in_runs + [
            reply
            for reply in self.replies
            if reply.hash in begun
            and digest(reply.item, reply.model, reply.settings) not in answered
            if [prompt for prompt, _ in reply.turns]
            == prompts_of(self.ledger, self.ledger.records[reply.item])
        ]

    def cases(self, *, pairs: bool, models: Sequence[str] = ()) -> list[Case]:
        """Equal texts are one case. Two replies that look the same are no pair."""
        by_item = defaultdict(list)
        for reply in self._of_models(models):
            by_item[reply.item].append(reply)
        cases = (
            Case(tuple(self._masked[reply.id] for reply in replies))
            for own in by_item.values()
            for replies in combinations(own, 1 + pairs)
            if len({reply.hash for reply in replies}) == len(replies)
            if len({self._masked[reply.id].turns for reply in replies}) == len(replies)
            if len({digest(reply.model, reply.settings) for reply in replies}) == len(replies)
        )
        return list({case.key: case for case in cases}.values())

    def _of_models(self, models: Sequence[str]) -> list[Reply]:
        known = {reply.model for reply in self.offered}
        named = {name: {m for m in known if name in (m, m.rpartition("/")[2])} for name in models}
        if unknown := [name for name, found in named.items() if not found]:
            choices = ", ".join(sorted(known)) or "none"
            raise UserError(f'--of: "{unknown[0]}" has no replies here. These have: {choices}')
        wanted = set().union(*named.values()) or known
        return [reply for reply in self.offered if reply.model in wanted]

    def require_cases(self, *, pairs: bool, models: Sequence[str] = ()) -> list[Case]:
        if cases := self.cases(pairs=pairs, models=models):
            return cases
        name = self.ledger.task.name
        lacking = "two systems with different replies to one prompt" if pairs else "replies yet"
        raise UserError(f"{name}: has no {lacking}. Run: benchbuild baseline llm {name} --model M")

    @cached_property
    def _answered(self) -> dict[str, Counter[str]]:
        answered: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for judgement in self.standing:
            answered[judgement.shown][judgement.by] += 1
        return answered

    def raters(self, case: Case) -> set[str]:
        """Those who have answered all its questions."""
        return {by for by, n in self._answered[case.key].items() if n == len(case.questions)}

    def lacking(self, case: Case) -> int:
        """How many more people it should have."""
        return max(0, self.ledger.task.settings.gold.judges["test"] - len(self.raters(case)))

    def queue(self, cases: Iterable[Case], person: str, private: Container[str]) -> list[Case]:
        """What this person has not finished, in a random order of their own.

        The replies to a `private` prompt are left out.

        First is what they have begun; last, what they hold in a pack or enough others have rated.
        The replies to one prompt come together, so that wherever a person stops, all the systems
        have been rated on the same prompts.
        """
        sent = (each for record in self.records for each in record.of(Packed))
        held = {each.shown for each in sent if each.person == person}

        def place(case: Case) -> tuple[bool, bool, bool, str, str]:
            begun = person in self._answered[case.key]
            shuffled = digest(person, case.item), digest(person, case.key)
            return not begun, case.key in held, not self.lacking(case), *shuffled

        waiting = (c for c in cases if c.item not in private and person not in self.raters(c))
        return [case.shown_to(person) for case in sorted(waiting, key=place)]
