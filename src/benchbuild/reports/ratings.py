"""The results of a task whose replies are rated. People and LLM judges are kept apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from benchbuild.core.events import Judgement, Reply
from benchbuild.core.items import Split
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.rating.cases import ASPECTS, SCALES
from benchbuild.curate.rating.opinions import Opinion, RaterAgreement, among, between
from benchbuild.curate.rating.ratings import Ratings
from benchbuild.curate.records import Record
from benchbuild.project.runs import load_runs, run_name
from benchbuild.project.verdicts import Judge, load_judges
from benchbuild.reports.local_names import signature_parts
from benchbuild.reports.rating_statistics import Estimate, Opinions, merge_orders
from benchbuild.reports.systems import System, names_of


@dataclass(frozen=True)
class RaterGroup:
    """All the people who rated, or one LLM judge."""

    opinions: Opinions
    agreement: dict[str, RaterAgreement]  # by aspect: among the people, or the judge's with them
    judge: Judge | None = None
    people: int = 0
    changed: int = 0  # pairs on which the judge's verdict changed with their order

    def unanswered(self, *aspects: str) -> tuple[int, int]:
        """The number of missing or unreadable answers, and the number of all answers."""
        answers = [each.answer for each in self.opinions.given if each.aspect in aspects]
        return answers.count(None), len(answers)


@dataclass(frozen=True)
class RatedTask:
    name: str
    ledger: Ledger
    split: Split

    @cached_property
    def ratings(self) -> Ratings:
        return Ratings(self.ledger)

    @cached_property
    def records(self) -> dict[str, Record]:
        return {each.id: each for each in self.ratings.records if each.split == self.split}

    @cached_property
    def replies(self) -> list[Reply]:
        return [reply for reply in self.ratings.replies if reply.item in self.records]

    def _system(self, reply: Reply) -> System:
        return System.named("llm", reply.model, reply.settings, self.ledger.task.root)

    @cached_property
    def authors(self) -> dict[str, set[System]]:
        authors = defaultdict(set)
        for reply in self.replies:
            authors[reply.hash].add(self._system(reply))
        return dict(authors)

    @cached_property
    def names(self) -> dict[System, str]:
        return names_of(sorted(set[System]().union(*self.authors.values())))

    def judge_name(self, judge: Judge) -> str:
        """With the settings in which it differs from other judges of that name."""

        def system(judge: Judge) -> System:
            settings = signature_parts(judge.signature) | {"judge": None}
            return System.named("llm", judge.model, settings, self.ledger.task.root)

        judges = (raters.judge for raters in self.rater_groups if raters.judge)
        return names_of(map(system, judges))[system(judge)]

    def _is_in_split(self, opinion: Opinion) -> bool:
        return all(hash in self.authors for hash in opinion.replies)

    @cached_property
    def _human_ratings(self) -> list[Judgement]:
        return list(filter(self._is_in_split, self.ratings.standing))

    @cached_property
    def rater_groups(self) -> list[RaterGroup]:
        first = list(filter(self._is_in_split, self.ratings.first()))
        agreement = {aspect: among(first, aspect) for aspect in ASPECTS}
        count = len({judgement.by for judgement in self._human_ratings})
        rater_groups = [
            RaterGroup(Opinions(self._human_ratings, self.authors), agreement, people=count)
        ]
        for judge in load_judges(self.ledger.task):
            verdicts, changed = merge_orders(filter(self._is_in_split, judge.verdicts))
            agreement = {
                aspect: between(verdicts, self._human_ratings, aspect) for aspect in ASPECTS
            }
            rater_groups.append(
                RaterGroup(Opinions(verdicts, self.authors), agreement, judge, changed=changed)
            )
        return [raters for raters in rater_groups if raters.opinions.given]

    @cached_property
    def unrated(self) -> Counter[System]:
        """The systems that nobody has rated yet, each with the number of prompts it answered."""
        seen = {
            s for each in self._human_ratings for hash in each.replies for s in self.authors[hash]
        }
        in_split = (reply for reply in self.ratings.in_runs if reply.item in self.records)
        answered = {(self._system(reply), reply.item) for reply in in_split}
        return Counter(system for system, _ in sorted(answered) if system not in seen)

    @cached_property
    def flagged(self) -> Counter[System]:
        """For each system, the number of replies that a rater flagged as naming their author."""
        flagged = self.ratings.flagged & self.authors.keys()
        return Counter(sorted(system for hash in flagged for system in self.authors[hash]))

    @property
    def signatures(self) -> list[str]:
        """The signatures of the judges, and of the runs that have not been deleted."""
        task, runs = self.ledger.task, {reply.run for reply in self.replies}
        of_runs = [run.signature for run in load_runs(task) if run_name(run) in runs]
        return [
            *sorted(of_runs),
            *(raters.judge.signature for raters in self.rater_groups if raters.judge),
        ]

    def notes(self) -> Iterator[str]:
        name, present = self.ledger.task.name, {reply.hash for reply in self.ratings.in_runs}
        if self.unrated:
            yield f"{name}: to rate the replies, run: benchbuild rate {name} --as NAME"
        if outdated := sum(not present.issuperset(each.replies) for each in self._human_ratings):
            yield (
                f"{name}: {outdated:,} ratings are of replies that are in no current run, since "
                "the run was repeated or deleted, or the prompt was edited. They still count."
            )

    def rows(self) -> Iterator[dict[str, Any]]:
        """One row for each figure, for CSV and JSON."""
        for system, items in self.unrated.items():
            yield {"task": self.name, "system": self.names[system], "items": items, "ratings": 0}
        for system, count in self.flagged.items():
            row = {"system": self.names[system], "measure": "flagged", "value": count}
            yield {"task": self.name, "rated_by": "people"} | row
        for raters in self.rater_groups:
            by = f"model-labelled: {self.judge_name(raters.judge)}" if raters.judge else "people"
            start = {"task": self.name, "rated_by": by}
            for aspect in (question.aspect for question in SCALES):
                for system, mean in sorted(raters.opinions.means(aspect).items()):
                    yield start | self._row(system, aspect, mean)
            for pair in raters.opinions.pairwise:
                counts = {"wins": pair.wins, "ties": pair.ties, "losses": pair.losses, "p": pair.p}
                against = {"against": self.names[pair.second]}
                yield start | self._row(pair.first, "win_rate", pair.rate) | against | counts
            for aspect, agreement in raters.agreement.items():
                unanswered, asked = raters.unanswered(aspect)
                low, high = agreement.interval or (None, None)
                alpha = {
                    "measure": f"{aspect}_alpha",
                    "value": agreement.alpha,
                    "low": low,
                    "high": high,
                }
                if asked:
                    yield start | alpha | {"ratings": asked, "unanswered": unanswered}

    def _row(self, system: System, measure: str, estimate: Estimate) -> dict[str, Any]:
        return {"system": self.names[system], "measure": measure, **estimate._asdict()}
