"""Which systems of different tasks are one row of the report."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from benchbuild.reports.systems import System

_SET_BY_TASK = ("scoring", "max_tokens")  # where there are no labels to choose from
_NOT_IN_EVERY_TASK = ("template", "chat", "context")


def shared_rows(tasks: Sequence[Collection[System]]) -> dict[System, System]:
    """The row for each of these tasks' systems.

    One command records other settings for spans, minimal pairs or translation than for labels.
    Such a system joins the closest row of its model that lacks its tasks, so that the model has
    one name and a mean. Where rows are named by their limit of tokens, the limit must match too.
    """
    limits = defaultdict(set)
    for row in _joined(tasks, ()).values():
        limits[row.model].add(_limit(row))
    return _joined(tasks, [model for model, own in limits.items() if len(own) > 1])


def _joined(tasks: Sequence[Collection[System]], by_limit: Collection[str]) -> dict[System, System]:
    taken = defaultdict(set)
    for number, systems in enumerate(tasks):
        for system in systems:
            taken[system].add(number)
    limits = {(system.model, _limit(system)) for system in taken if _chooses(system)}

    def order(each: System) -> tuple[bool, int, bool, System]:
        has_other_limit = (each.model, _limit(each)) not in limits
        return not _chooses(each), -len(each.settings), has_other_limit, each

    rows: dict[System, System] = {}
    for system in sorted(taken, key=order):
        free = (row for row in rows.values() if not taken[row] & taken[system])
        fitting = [row for row in free if _fits(system, row)]
        if system.model in by_limit and (limit := _limit(system)):
            fitting = [row for row in fitting if _limit(row) in (None, limit)]
        rows[system] = min(
            fitting, key=lambda row: len({*row.settings} ^ {*system.settings}), default=system
        )
        taken[rows[system]] |= taken[system]
    return rows


def _limit(system: System) -> str | None:
    return dict(system.settings).get("max_tokens")


def _chooses(system: System) -> bool:
    return {"scoring", "template"} <= dict(system.settings).keys()


def _fits(system: System, row: System) -> bool:
    if _chooses(system) or not system.kind == row.kind == "llm" or system.model != row.model:
        return False
    own, other = (
        {p for p in s.settings if p[0] not in _SET_BY_TASK} - {("beams", "1")}
        for s in (system, row)
    )
    more = other - own - {("shots", "0")}
    return own <= other and all(name in _NOT_IN_EVERY_TASK for name, _ in more)
