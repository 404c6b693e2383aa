"""What a rater is shown and asked, and the event for each answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from benchbuild.core.events import Judgement, Reply
from benchbuild.core.items import digest
from benchbuild.curate.rating.masking import NameMasker

MARKS = range(1, 6)
TIE = "tie"
CANNOT_JUDGE = "cannot judge"
Answer = str | int | None


@dataclass(frozen=True)
class RatingQuestion:
    aspect: str
    text: str
    choices: tuple[str, ...]  # for the keys 1, 2 and so on; 0 is for one who cannot judge

    @property
    def keys(self) -> tuple[str, ...]:
        """The choices as one writes them down: a mark by its number."""
        return tuple(map(str, MARKS)) if self in SCALES else self.choices


SCALES = (
    RatingQuestion(
        "helpfulness",
        "How helpful are the replies?",
        ("Of no use", "Of little use", "Partly useful", "Useful", "Right and complete"),
    ),
    RatingQuestion(
        "naturalness",
        "How natural is their language?",
        ("Not the language", "Hard to follow", "Clear but odd", "Nearly natural", "Natural"),
    ),
)
PREFERENCE = RatingQuestion("preference", "Which conversation is better?", ("A", "B", "Tie"))
ASPECTS = tuple(question.aspect for question in (*SCALES, PREFERENCE))

# A rater may say that a reply still names its author. Nobody has to, and 0 takes it back.
FLAG = "names_author"
NEITHER, BOTH = "none", "both"
_FLAG_OF_ONE = RatingQuestion(FLAG, "Does the reply still name its model or company?", ("Yes",))
_FLAG_OF_TWO = RatingQuestion(
    FLAG, "Which reply still names its model or company?", ("A", "B", "Both")
)


class MaskedReply(NamedTuple):
    """A reply as raters see it. Its hash is that of the stored text, so no mask changes it."""

    item: str
    run: str
    hash: str
    turns: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, stored: Reply, masker: NameMasker, original: Reply | None = None) -> "MaskedReply":
        turns = tuple(
            (prompt, masker.mask(text, prompt)) for prompt, text in (original or stored).turns
        )
        return cls(stored.item, stored.run, stored.hash, turns)


def flagged_in(flag: Judgement) -> tuple[str, ...]:
    """The hashes of the replies that it flags."""
    return tuple(each for each in flag.replies if flag.answer in (each, BOTH))


@dataclass(frozen=True)
class Case:
    """One conversation to rate, or two to compare, in the order shown."""

    replies: tuple[MaskedReply, ...]

    @property
    def item(self) -> str:
        return self.replies[0].item

    @cached_property
    def hashes(self) -> tuple[str, ...]:
        return tuple(reply.hash for reply in self.replies)

    @cached_property
    def key(self) -> str:
        """Follows from the texts, whatever their order and whichever models wrote them."""
        return digest(sorted(self.hashes))

    @property
    def questions(self) -> tuple[RatingQuestion, ...]:
        return SCALES if len(self.replies) == 1 else (PREFERENCE,)

    @property
    def flag(self) -> RatingQuestion:
        return _FLAG_OF_ONE if len(self.replies) == 1 else _FLAG_OF_TWO

    @property
    def flag_answers(self) -> list[Answer]:
        """What is stored for each choice of `flag`, from 0."""
        return [NEITHER, *self.hashes] if len(self.replies) == 1 else [NEITHER, *self.hashes, BOTH]

    @property
    def answers(self) -> list[Answer]:
        """What is stored for each key, from 0. Of a pair it is the winner, and not its side."""
        return [None, *(MARKS if len(self.replies) == 1 else (*self.hashes, TIE))]

    def shown_to(self, person: str) -> "Case":
        """Sides fall at random, but stay as they are each time that this person looks."""
        return Case(tuple(sorted(self.replies, key=lambda r: digest(person, self.key, r.hash))))

    def judgement(
        self, aspect: str, choice: int, earlier: Sequence[Judgement], seconds: float | None
    ) -> Judgement:
        answer = (self.flag_answers if aspect == FLAG else self.answers)[choice]
        return Judgement(
            item=self.item,
            replaces=tuple(each.id for each in earlier),
            role="blind",
            shown=self.key,
            answer=answer,
            rejected=CANNOT_JUDGE if answer is None else None,
            run=" ".join(reply.run for reply in self.replies),
            replies=self.hashes,
            aspect=aspect,
            seconds=None if aspect == FLAG else seconds,
        )
