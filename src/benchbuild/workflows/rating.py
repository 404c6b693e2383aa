"""`rate`: one person's turn at rating models' replies."""

from time import monotonic
from typing import NamedTuple

from benchbuild.core.errors import UserError
from benchbuild.core.events import Comment, Judgement
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.privacy.people import person_named
from benchbuild.curate.privacy.private_items import private_items_around
from benchbuild.curate.rating.cases import FLAG, Case, RatingQuestion
from benchbuild.curate.rating.ratings import Ratings, own_ratings
from benchbuild.workflows.arguments import Names, TaskLike, as_list, as_task
from benchbuild.workflows.base_sitting import BaseSitting


class RatingStep(NamedTuple):
    case: Case
    question: RatingQuestion


class RatingSitting(BaseSitting[int]):
    """It asks one question at a time, so that half a case's answers are never lost."""

    def __init__(
        self, task: TaskLike, name: str, *, pairs: bool = False, models: Names = ()
    ) -> None:
        task, models = as_task(task), as_list(models)
        super().__init__(Ledger(task), person_named(name), "rate")
        self.mode = "compare" if pairs else "rate"
        ratings = Ratings(self.ledger)
        cases = ratings.require_cases(pairs=pairs, models=models)
        ratings.keep_replies()
        private = private_items_around(self.ledger).left_out.get(task.name, ())
        cases = [case for case in cases if case.item not in private]  # also those already rated
        queue = ratings.queue(cases, self.person, private)
        self.waiting = {case.key for case in queue}
        self.optional = {case.key for case in queue if not ratings.lacking(case)}
        self._total = len(cases)
        # Earlier answers lie behind the starting point, so "back" reaches them too.
        past = [case.shown_to(self.person) for case in cases if case.key not in self.waiting]
        past.sort(key=lambda case: self._own(RatingStep(case, case.questions[-1]))[0].at)
        self._steps = [
            RatingStep(case, each) for case in (*past, *queue) for each in case.questions
        ]
        self._position = 0
        self._go_on(0)

    @property
    def current(self) -> RatingStep | None:
        """None at the end of the queue."""
        return self._steps[self._position] if self._position < len(self._steps) else None

    @property
    def done(self) -> int:
        return self._total - len(self.waiting)

    def choice(self, step: RatingStep) -> int | None:
        """The key with which this person has answered it."""
        own = self._own(step)
        return list[object](step.case.answers).index(own[0].answer) if own else None

    def choose(self, number: int) -> None:
        """From 1, or 0 for one who cannot judge."""
        step, seconds = self._step(), self._seconds_spent()
        if not 0 <= number <= len(step.question.choices):
            raise UserError(f"Choose from 1 to {len(step.question.choices)}.")
        judgement = step.case.judgement(step.question.aspect, number, self._own(step), seconds)
        self._write(self._position, [judgement])
        self._seconds.append(seconds)
        self._recount(step.case)
        self._go_on(self._position + 1)

    @property
    def flagged(self) -> int:
        """The number of the choice of `Case.flag` that this person has made, or 0."""
        case = self._step().case
        own = self._own(RatingStep(case, case.flag))
        return list[object](case.flag_answers).index(own[0].answer) if own else 0

    def flag(self) -> None:
        """Say that the reply still names its author, or take that back.

        For a pair, each call goes one further: A, B, both, neither.
        """
        case = self._step().case
        choice = (self.flagged + 1) % len(case.flag_answers)
        earlier = self._own(RatingStep(case, case.flag))
        self._write(self._position, [case.judgement(FLAG, choice, earlier, None)])

    def comment(self, text: str) -> None:
        self._write(self._position, [Comment(item=self._step().case.item, text=text)])

    def skip(self) -> None:
        case, question = self._step()
        self._go_on(self._position + len(case.questions) - case.questions.index(question))

    def undo(self) -> None:
        self._go_to(self._take_back())
        self._recount(self._step().case)

    def back(self) -> None:
        self._go_to(self._position - 1)

    def forward(self) -> None:
        self._go_to(self._position + 1)

    def _step(self) -> RatingStep:
        if step := self.current:
            return step
        raise UserError("There is no conversation in view.")

    def _own(self, step: RatingStep) -> list[Judgement]:
        record = self.ledger.records[step.case.item]
        return own_ratings(record, self.person, step.case, step.question.aspect)

    def _recount(self, case: Case) -> None:
        finished = all(self._own(RatingStep(case, question)) for question in case.questions)
        (self.waiting.discard if finished else self.waiting.add)(case.key)

    def _go_on(self, start: int) -> None:
        """To the next question without an answer; at the end, to any that was passed over."""
        places = (*range(start, len(self._steps)), *range(start))
        open_ones = (place for place in places if not self._own(self._steps[place]))
        self._go_to(next(open_ones, len(self._steps)))

    def _go_to(self, position: int) -> None:
        self._position = max(0, min(position, len(self._steps)))
        self._shown_at = monotonic()
