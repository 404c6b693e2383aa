"""From an item's judgements to its gold label."""

from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Literal, NamedTuple

from benchbuild.core.answer_kinds import AnswerKind
from benchbuild.core.events import PEOPLES_ROLES, TESTING_ROLES, AnyEvent, Judgement, Role
from benchbuild.core.items import Split
from benchbuild.project.task_settings import GoldRules

State = Literal["draft", "written", "pending", "gold", "disputed", "rejected", "conflict"]
# How a gold label was made.
Made = Literal["people", "reviewed", "settled", "reference", "builder", "unreviewed"]


class Verdict(NamedTuple):
    state: State
    label: str | None = None  # the gold label or, while pending, the one given so far
    made: Made | None = None


PENDING, DISPUTED, REJECTED = Verdict("pending"), Verdict("disputed"), Verdict("rejected")


NO_VOTE = {"suggestion", *TESTING_ROLES}
_ballot = attrgetter("role", "by", "answer", "rejected")
_settles = attrgetter("settles")
Ballot = tuple[Role, str, object, str | None]


def decide(
    judgements: Sequence[Judgement],
    kind: AnswerKind,
    rules: GoldRules,
    split: Split,
    history: Sequence[AnyEvent] = (),
) -> Verdict:
    """Weigh the judgements of an item's present text by the rules for one split.

    A blind label that was overruled in the item's `history` stays so if its judge gives it again.
    """
    overruled: tuple[Ballot, ...] = ()
    if any(map(_settles, judgements)):
        settled = {event for judgement in judgements for event in judgement.settles}
        earlier = (each for each in history if type(each) is Judgement and each.id in settled)
        said = {(_ballot(e), e.shown) for e in earlier if e.role == "blind" and e.rejected is None}
        settled.update(each.id for each in judgements if (_ballot(each), each.shown) in said)
        overruled = tuple(_ballot(each) for each in judgements if each.id in settled)
        judgements = [each for each in judgements if each.id not in settled]
    standing = tuple(map(_ballot, judgements))
    suffices = split in rules.builder_suffices
    unanimous = rules.rule == "unanimous"
    return _count(kind, standing, overruled, rules.judges[split], suffices, unanimous)


@lru_cache(maxsize=4096)  # a task's items share a handful of patterns
def _count(
    kind: AnswerKind,
    standing: tuple[Ballot, ...],
    overruled: tuple[Ballot, ...],
    needed: int,
    builder_suffices: bool,
    unanimous: bool,
) -> Verdict:
    def judge(role: Role, person: str) -> str:
        return person if role in PEOPLES_ROLES else ""  # the source is one judge, with no name

    standing, overruled = (
        tuple(ballot for ballot in ballots if ballot[0] not in NO_VOTE)
        for ballots in (standing, overruled)
    )
    if any(rejected is not None for *_, rejected in standing):
        return REJECTED
    roles = {role for role, *_ in standing}
    judges = {judge(role, by) for role, by, _, rejected in standing + overruled if rejected is None}
    votes = {(judge(role, by), answer) for role, by, answer, _ in standing}
    if not votes:
        return PENDING

    enough = len(judges) >= needed
    label = kind.combine(sorted(str(answer) for _, answer in votes), unanimous)
    if label is None:
        if kind.is_forced_choice and "review" in roles and len({a for _, a in votes}) == 1:
            return REJECTED  # a reviewer has settled on the bad sentence
        return DISPUTED if unanimous or enough else PENDING

    if "reference" in roles:
        return Verdict("gold", label, "reference")
    if enough and judges != {""}:
        made: Made = "settled" if overruled else "reviewed" if "" in judges else "people"
        return Verdict("gold", label, made)
    if "builder" in roles and (enough or builder_suffices):
        return Verdict("gold", label, "builder")
    if "accept" in roles:
        return Verdict("gold", label, "unreviewed")
    return Verdict("pending", label)
