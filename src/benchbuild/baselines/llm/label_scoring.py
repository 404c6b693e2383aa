"""The two ways to get a label from an LLM: by log-probability, or from a generated answer."""

from collections.abc import Callable, Sequence
from math import exp
from statistics import fmean
from typing import TypeVar

import msgspec

from benchbuild.baselines.llm.answer_parsing import read_answer, read_score
from benchbuild.baselines.llm.decoding import Completion
from benchbuild.baselines.llm.eval_set import EvalSet
from benchbuild.baselines.llm.layouts import Prompt
from benchbuild.baselines.llm.own_reasoning import Scorer, reader_for
from benchbuild.baselines.llm.run_notes import NOT_GREEDY, note_dropped, note_unknown, timed
from benchbuild.core.errors import UserError
from benchbuild.core.progress import Progress
from benchbuild.kinds.score import predict_numbers
from benchbuild.models.reasoning import without_thinking
from benchbuild.project.runs import Prediction, Run
from benchbuild.scoring.runs import finish_run, predict_best, score_predictions
from benchbuild.tasks.answers.scale import write_number

BY_LIKELIHOOD, GENERATED = "log-probability", "generated"
Result = TypeVar("Result")


def score_labels(
    model: Scorer, eval_set: EvalSet, run: Run, fresh: bool, progress: Progress
) -> list[list[float]]:
    """For each item, the log-probability of each label's word after the prompt."""
    reader = reader_for(model, eval_set.benchmark.task, eval_set.prompts, run, fresh)
    with timed(run):
        readings = zip(eval_set.prompts, reader.read_all(eval_set.prompts), strict=True)
        pairs = [(each.request, prompt.shots - each.shots) for prompt, each in readings]
        requests = [request for request, _ in pairs]
        note_dropped(run, list(map(max, _by_item(eval_set, [dropped for _, dropped in pairs]))))
        note_unknown(run, model.reader, [request.context for request in requests], "prompts")
    return model.score(eval_set.benchmark.task, requests, run, fresh, progress)


def finish_scored(eval_set: EvalSet, run: Run, scores: list[list[float]]) -> Run:
    """Store the run, with `accuracy_norm`, which divides each score by its word's length."""
    labels = eval_set.benchmark.task.type.labels
    if eval_set.benchmark.task.type.answer_kind.is_scale:
        return _finish_expected(eval_set, run, scores)
    divided = [
        [score / len(word) for score, word in zip(row, prompt.wording.words, strict=True)]
        for row, prompt in zip(scores, eval_set.prompts, strict=True)
    ]
    others = predict_best(eval_set.records, [r[0] for r in _by_item(eval_set, divided)], labels)
    inside = [each for each, r in zip(others, eval_set.records, strict=True) if not r.out_of_domain]
    normalised = score_predictions(eval_set.benchmark, inside or others)
    run.metrics["accuracy_norm"] = normalised.metrics["accuracy"]
    run.intervals["accuracy_norm"] = normalised.intervals["accuracy"]
    records = eval_set.benchmark.ledger.records
    asked = [records[prompt.id] for prompt in eval_set.prompts]
    return _finish_labels(eval_set, run, predict_best(asked, scores, labels))


def _by_item(eval_set: EvalSet, results: Sequence[Result]) -> list[list[Result]]:
    """Group the prompts' results. An item has several if its options are rotated."""
    items: list[list[Result]] = []
    for prompt, result in zip(eval_set.prompts, results, strict=True):
        if not prompt.rotation:
            items.append([])
        items[-1].append(result)
    return items


def _finish_labels(eval_set: EvalSet, run: Run, answers: Sequence[Prediction]) -> Run:
    """`answers` has one for each prompt. An item's prediction is that for its own order."""
    by_item = _by_item(eval_set, answers)
    if eval_set.setting.rotate:
        for own in by_item:
            own[0].rotations = [each.prediction for each in own]
    return finish_run(eval_set.benchmark, run, [own[0] for own in by_item])


def _finish_expected(eval_set: EvalSet, run: Run, scores: list[list[float]]) -> Run:
    """The mean of the scale's points, weighted by their probabilities. It ranks with no ties."""
    points = list(map(float, eval_set.benchmark.task.type.labels))
    means = [fmean(points, [exp(score - max(row)) for score in row]) for row in scores]
    return finish_run(eval_set.benchmark, run, predict_numbers(eval_set.records, means))


class GeneratedAnswer(msgspec.Struct):
    label: int | None  # None where none could be read
    cut: bool = False
    empty: bool = False
    dropped: int = 0  # examples
    tokens: tuple[int, int] = (0, 0)
    greedy: bool = True
    refused: bool = False
    score: float | None = None  # on a scale, where it may lie between two labels

    @property
    def needs_judge(self) -> bool:
        """Whether it is a whole answer in which no label was found."""
        is_read = self.label is not None or self.score is not None
        return not (is_read or self.cut or self.empty or self.refused)


def require_options_shown(eval_set: EvalSet) -> None:
    """A model that writes its answer cannot choose among options that it has not seen."""
    task = eval_set.benchmark.task
    options = {str(r.fields.get(text.name)) for r in eval_set.records for text in task.type.options}
    if all(
        set(prompt.wording.words) <= options
        and not all(word in prompt.text for word in prompt.wording.words)
        for prompt in eval_set.prompts
    ):
        raise UserError(
            f"{task.name}: the prompt {eval_set.name} shows no options, so it needs "
            "log-probabilities, and this model writes its answers. Take another --prompt."
        )


def read_label(eval_set: EvalSet, prompt: Prompt, reply: Completion) -> GeneratedAnswer:
    """Read the label from a reply. A refusal has none, even if it names one."""
    said = "" if reply.refused else reply.text
    task_type, words, item = eval_set.benchmark.task.type, prompt.wording.words, prompt.wording.item
    answer = GeneratedAnswer(
        None, reply.cut, reply.empty, reply.dropped, reply.tokens, reply.greedy, reply.refused
    )
    if task_type.answer_kind.is_scale and words == task_type.labels:
        answer.score = read_score(said, words, item, reply.cut)
    else:
        answer.label = read_answer(said, words, item, reply.cut)
    return answer


def finish_written(
    eval_set: EvalSet, run: Run, replies: Sequence[Completion], fresh: bool, progress: Progress
) -> Run:
    """Read the labels from whole replies."""
    answers = [read_label(eval_set, *both) for both in zip(eval_set.prompts, replies, strict=True)]
    return finish_judged(eval_set, run, answers, lambda n: replies[n].text, fresh, progress)


def finish_judged(
    eval_set: EvalSet,
    run: Run,
    answers: list[GeneratedAnswer],
    text_of: Callable[[int], str],
    fresh: bool,
    progress: Progress,
) -> Run:
    """A judge, if there is one, gets the text of each unreadable answer."""
    if judge := eval_set.judge:
        unread = [n for n, answer in enumerate(answers) if answer.needs_judge]
        asked = [(eval_set.prompts[n], without_thinking(text_of(n))) for n in unread]
        labels = judge.read(eval_set.benchmark.task, asked, run, fresh, progress)
        for n, label in zip(unread, labels, strict=True):
            answers[n].label = label
    return finish_generated(eval_set, run, answers)


def finish_generated(eval_set: EvalSet, run: Run, answers: list[GeneratedAnswer]) -> Run:
    unreadable = [answer for answer in answers if answer.label is None and answer.score is None]
    run.metrics["unreadable"] = len(unreadable) / len(answers)
    read, written = map(sum, zip(*(answer.tokens for answer in answers), strict=True))
    run.details |= {"unreadable": len(unreadable), "input_tokens": read, "output_tokens": written}
    run.notes.append(
        f"Scored by generated answers, not log-probabilities. {len(unreadable):,} of "
        f"{len(answers):,} ({run.metrics['unreadable']:.1%}) were unreadable, and count as "
        f"{eval_set.benchmark.task.type.answer_kind.missing_counts_as}."
    )
    if cut := sum(answer.cut for answer in unreadable):
        run.notes.append(f"{cut:,} of those ran out of tokens. Raise --max-tokens.")
    if refused := sum(answer.refused for answer in unreadable):
        run.notes.append(f"{refused:,} of those were refused, by the model or the server's filter.")
    if empty := sum(answer.empty for answer in unreadable):
        again = " The same command asks for them again." if "server" in run.settings else ""
        run.notes.append(f"{empty:,} of those were empty.{again}")
    if not all(answer.greedy for answer in answers):
        run.notes.append(NOT_GREEDY)
    note_dropped(run, list(map(max, _by_item(eval_set, [answer.dropped for answer in answers]))))
    labels = dict(enumerate(eval_set.benchmark.task.type.labels))
    predictions = [
        Prediction(
            prompt.id,
            None if answer.label is None else labels[answer.label],
            [float(number == answer.label) for number in labels],
        )
        if answer.score is None
        else Prediction(prompt.id, write_number(answer.score), [])
        for prompt, answer in zip(eval_set.prompts, answers, strict=True)
    ]
    return _finish_labels(eval_set, run, predictions)
