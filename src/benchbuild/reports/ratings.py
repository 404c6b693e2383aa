"""One task whose replies have been rated: by people and, apart from them, by LLM judges."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from benchbuild.core.events import Judgement, Reply
from benchbuild.core.items import Split
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.rating.agreement import Opinion, RaterAgreement, among, between
from benchbuild.curate.rating.cases import ASPECTS, SCALES
from benchbuild.curate.rating.ratings import Ratings
from benchbuild.curate.records import Record
from benchbuild.project.runs import load_runs, run_name
from benchbuild.project.verdicts import Judge, load_judges
from benchbuild.reports.local_names import model_name
from benchbuild.reports.rating_statistics import Estimate, Opinions, both_ways
from benchbuild.reports.systems import System, names_of


def _system(reply: Reply) -> System:
    return System("llm", reply.model, tuple(sorted(reply.settings.items())))


@dataclass(frozen=True)
class Panel:
    """All the people, or one judge."""

    opinions: Opinions
    agreement: dict[str, RaterAgreement]  # by aspect: among the people, or the judge's with them
    judge: Judge | None = None
    people: int = 0
    changed: int = 0  # pairs on which the judge's verdict changed with their order

    def unanswered(self, *aspects: str) -> tuple[int, int]:
        """What people could not judge, or could not be read from the judge; and all there is."""
        answers = [each.answer for each in self.opinions.given if each.aspect in aspects]
        return answers.count(None), len(answers)


@dataclass(frozen=True)
class Rated:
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

    @cached_property
    def authors(self) -> dict[str, set[System]]:
        authors = defaultdict(set)
        for reply in self.replies:
            authors[reply.hash].add(_system(reply))
        return dict(authors)

    @cached_property
    def names(self) -> dict[System, str]:
        return names_of(sorted(set[System]().union(*self.authors.values())))

    def _counts(self, opinion: Opinion) -> bool:
        return all(hash in self.authors for hash in opinion.replies)

    @cached_property
    def _people(self) -> list[Judgement]:
        return list(filter(self._counts, self.ratings.standing))

    @cached_property
    def panels(self) -> list[Panel]:
        first = list(filter(self._counts, self.ratings.first()))
        agreement = {aspect: among(first, aspect) for aspect in ASPECTS}
        count = len({judgement.by for judgement in self._people})
        panels = [Panel(Opinions(self._people, self.authors), agreement, people=count)]
        for judge in load_judges(self.ledger.task):
            said, changed = both_ways(filter(self._counts, judge.verdicts))
            agreement = {aspect: between(said, self._people, aspect) for aspect in ASPECTS}
            panels.append(Panel(Opinions(said, self.authors), agreement, judge, changed=changed))
        return [panel for panel in panels if panel.opinions.given]

    @cached_property
    def unrated(self) -> Counter[System]:
        """The systems in the runs of which nobody has rated a reply, and their prompts."""
        seen = {s for each in self._people for hash in each.replies for s in self.authors[hash]}
        answered = {(_system(r), r.item) for r in self.ratings.in_runs if r.item in self.records}
        return Counter(system for system, _ in sorted(answered) if system not in seen)

    @cached_property
    def flagged(self) -> Counter[System]:
        """How many of each system's replies a rater says still name their author."""
        flagged = self.ratings.flagged & self.authors.keys()
        return Counter(sorted(system for hash in flagged for system in self.authors[hash]))

    @property
    def signatures(self) -> list[str]:
        """Those of the runs that are still here, and of the judges."""
        task, runs = self.ledger.task, {reply.run for reply in self.replies}
        signed = [run.signature for run in load_runs(task) if run_name(run) in runs]
        return [*sorted(signed), *(panel.judge.signature for panel in self.panels if panel.judge)]

    def notes(self) -> Iterator[str]:
        name, present = self.ledger.task.name, {reply.hash for reply in self.ratings.in_runs}
        if self.unrated:
            yield f"{name}: to rate the replies, run: benchbuild rate {name} --as NAME"
        if past := sum(not present.issuperset(each.replies) for each in self._people):
            yield (
                f"{name}: {past:,} ratings are of replies that no run now gives, since it was "
                "redone or deleted, or the prompt was edited. They count."
            )

    def rows(self) -> Iterator[dict[str, Any]]:
        """For CSV and JSON: one for each figure."""
        for system, items in self.unrated.items():
            yield {"task": self.name, "system": self.names[system], "items": items, "ratings": 0}
        for system, count in self.flagged.items():
            row = {"system": self.names[system], "measure": "flagged", "value": count}
            yield {"task": self.name, "rated_by": "people"} | row
        for panel in self.panels:
            by = f"model-labelled: {model_name(panel.judge.model)}" if panel.judge else "people"
            start = {"task": self.name, "rated_by": by}
            for aspect in (question.aspect for question in SCALES):
                for system, mean in sorted(panel.opinions.means(aspect).items()):
                    yield start | self._row(system, aspect, mean)
            for duel in panel.opinions.duels:
                counts = {"wins": duel.wins, "ties": duel.ties, "losses": duel.losses, "p": duel.p}
                against = {"against": self.names[duel.second]}
                yield start | self._row(duel.first, "win_rate", duel.rate) | against | counts
            for aspect, concord in panel.agreement.items():
                unanswered, asked = panel.unanswered(aspect)
                low, high = concord.interval or (None, None)
                alpha = {
                    "measure": f"{aspect}_alpha",
                    "value": concord.alpha,
                    "low": low,
                    "high": high,
                }
                if asked:
                    yield start | alpha | {"ratings": asked, "unanswered": unanswered}

    def _row(self, system: System, measure: str, found: Estimate) -> dict[str, Any]:
        return {"system": self.names[system], "measure": measure, **found._asdict()}
