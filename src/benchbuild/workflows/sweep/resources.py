"""The grid's [slurm] table: what each job asks for."""

import re
from math import ceil
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

Positive = Annotated[int, Meta(ge=1)]

# These stand in a script's #SBATCH lines, where a line's end or a backslash would not stay text.
Word = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\x7f\\]+\Z")]
Flag = Annotated[str, Meta(pattern=r"\A[a-z][a-z_-]+\Z")]
WARNING_SECONDS = 90  # before the time limit, when a job puts itself back in the queue
FEWEST_MINUTES = 5  # Slurm may warn a minute early
# The sweep depends on its own values for these. sbatch also takes any start of an option's name.
RESERVED = (
    *("array", "chdir", "error", "job-name", "no-requeue", "nodes", "ntasks", "ntasks-per-node"),
    *("output", "parsable", "signal", "test-only", "time", "wait", "wrap", "clusters"),
)
_TIME = re.compile(r"(?:(\d{1,4})-)?(\d{1,7}(?::\d\d?){0,2})")


class SlurmResources(Struct, forbid_unknown_fields=True):
    time: int | str = 240
    gpus: Annotated[int, Meta(ge=0)] | Word = 0  # 2, or with their type: a100:2
    cpus: Positive | None = None
    memory: Annotated[str, Meta(pattern=r"\A\d+[KMGT]B?\Z")] | None = None
    partition: Word | None = None
    account: Word | None = None
    qos: Word | None = None
    constraint: Word | None = None
    jobs: Positive | None = None
    requeues: Annotated[int, Meta(ge=0)] = 20
    offline: bool = False
    sbatch: dict[Flag, Word | int | bool] = {}

    def __post_init__(self) -> None:
        if self.minutes < FEWEST_MINUTES:
            raise ValueError(f"must be at least {FEWEST_MINUTES} minutes")
        for flag in self.sbatch:
            if any(each.startswith(flag.replace("_", "-")) for each in RESERVED):
                raise ValueError(f"{flag} is set by the sweep itself")

    @property
    def minutes(self) -> int:
        """sbatch reads M, M:S, H:M:S, D-H, D-H:M and D-H:M:S."""
        if not (found := _TIME.fullmatch(str(self.time))):
            raise ValueError('must be minutes, or look like "4:00:00" or "1-12"')
        parts = [int(part) for part in found[2].split(":")]
        units = (3600, 60, 1) if found[1] or len(parts) == 3 else (60, 1)
        seconds = sum(part * unit for part, unit in zip(parts, units, strict=False))
        return int(found[1] or 0) * 24 * 60 + ceil(seconds / 60)

    def for_submitit(self) -> dict[str, Any]:
        more = {flag: value for flag, value in self.sbatch.items() if value is not False}
        return {
            "time": self.minutes,
            "gres": f"gpu:{self.gpus}" if self.gpus else None,
            "cpus_per_task": self.cpus,
            # From Slurm 22.05, srun does not take this over from sbatch.
            "srun_args": [f"--cpus-per-task={self.cpus}"] if self.cpus else [],
            "mem": self.memory,
            "partition": self.partition,
            "account": self.account,
            "qos": self.qos,
            "constraint": self.constraint,
            "signal_delay_s": WARNING_SECONDS,
            "stderr_to_stdout": True,
            "wckey": None,  # submitit's own is refused where these keys are enforced
            "additional_parameters": {"requeue": True} | more,
        } | ({"array_parallelism": self.jobs} if self.jobs else {})


_FORMS = {
    "memory": 'must look like "32G"',
    "sbatch": "takes long options of sbatch, with one line of text, a number or true for each",
}


def read_resources(table: object) -> tuple[SlurmResources, list[str]]:
    """Key by key, to find every fault."""
    if not isinstance(table, dict):
        return SlurmResources(), ["must be one table."]
    valid, faults = {}, []
    for key, value in table.items():
        if key not in SlurmResources.__struct_fields__:
            known = ", ".join(SlurmResources.__struct_fields__)
            faults.append(f'There is no key "{key}". Choose from {known}.')
            continue
        try:
            msgspec.convert({key: value}, SlurmResources)
            valid[key] = value
        except msgspec.ValidationError as error:
            reason = str(error).partition(" - at ")[0]
            if "regex" in reason or (key == "memory"):
                reason = _FORMS.get(key, "must be one line of text, with no backslash")
            faults.append(f"{key}: {reason}.")
    return msgspec.convert(valid, SlurmResources), faults
