"""Chat: the answer is a reply to each turn. People rate it, so there is no metric."""

from functools import cached_property

from benchbuild.kinds.base import Handler, Scorer
from benchbuild.project.runs import Scores


class ReplyScorer(Scorer):
    @cached_property
    def scores(self) -> Scores:
        return Scores(len(self.runs[0]), {}, {})


class KindHandler(Handler):
    scorer = ReplyScorer
    llm_runner = "benchbuild.baselines.generation.replies"
