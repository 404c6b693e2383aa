"""`judge`: have an LLM rate the replies too."""

from collections.abc import Sequence

from benchbuild.baselines.llm.api_model import Served
from benchbuild.baselines.llm.hf_model import Local
from benchbuild.baselines.llm_judge import JudgeRequests
from benchbuild.core.progress import Progress, no_progress
from benchbuild.curate.ledger import Ledger
from benchbuild.curate.rating.ratings import Ratings
from benchbuild.project.task import Task
from benchbuild.project.verdicts import Judge, save_judge


def prepare(task: Task, *, pairs: bool = False, models: Sequence[str] = ()) -> JudgeRequests:
    return JudgeRequests(task, Ratings(Ledger(task)).require_cases(pairs=pairs, models=models))


def estimate(hearing: JudgeRequests, model: Served, fresh: bool = False) -> dict[str, int]:
    """What is still to be sent, before anything is."""
    known = model.written(hearing.task, hearing.prompts, fresh)
    return model.count([p for p, text in zip(hearing.prompts, known, strict=True) if not text])


def judge(
    hearing: JudgeRequests,
    model: Local | Served,
    fresh: bool = False,
    progress: Progress = no_progress,
) -> Judge:
    Ratings(Ledger(hearing.task)).keep_replies()
    heard = hearing.hold(model, fresh, progress)
    save_judge(hearing.task, heard)
    return heard
