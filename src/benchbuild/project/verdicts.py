"""What an LLM judge said of some replies. It is kept apart from the journal, which is people's."""

import msgspec

from benchbuild.core.disk import replace_file
from benchbuild.core.items import digest
from benchbuild.project.settings import FORMAT, read_record
from benchbuild.project.task import Task


class JudgeVerdict(msgspec.Struct, frozen=True):
    """Its fields mean what a judgement's do."""

    item: str
    replies: tuple[str, ...]
    aspect: str
    answer: str | int | None  # None where none could be read


class Judge(msgspec.Struct):
    model: str
    signature: str
    verdicts: list[JudgeVerdict]
    format: int = FORMAT

    def __repr__(self) -> str:
        return f"<Judge {self.model}: {len(self.verdicts):,} verdicts>"


def load_judges(task: Task) -> list[Judge]:
    """Each judge once, with all that it has said in any clone."""
    judges: dict[str, Judge] = {}
    for path in sorted(task.folder.glob("runs/judges/[!.]*.json")):
        judge = read_record(path, Judge, "Delete it, and judge again.")
        if (first := judges.setdefault(judge.signature, judge)) is not judge:
            first.verdicts += judge.verdicts
    for judge in judges.values():
        readable_last = sorted(judge.verdicts, key=lambda verdict: verdict.answer is not None)
        judge.verdicts = list({(v.replies, v.aspect): v for v in readable_last}.values())
    return list(judges.values())


def save_judge(task: Task, judge: Judge) -> None:
    """The new verdicts get a file of their own, so that two clones' files never conflict."""
    known = {v for j in load_judges(task) if j.signature == judge.signature for v in j.verdicts}
    if new := [verdict for verdict in judge.verdicts if verdict not in known]:
        path = task.folder / "runs" / "judges" / f"{digest(judge.signature)}.{digest(new)[:8]}.json"
        content = msgspec.json.encode(msgspec.structs.replace(judge, verdicts=new))
        replace_file(path, content + b"\n")
