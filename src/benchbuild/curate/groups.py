"""The keys that tie items together, so that no split learns another's answers."""

from collections.abc import Iterable, Sequence

from benchbuild.core.tasktype import Mark, TaskType, Text
from benchbuild.curate.records import Record
from benchbuild.text.near_duplicates import letters_of
from benchbuild.text.normalise import fold


def groups_of(record: Record, task_type: TaskType) -> set[str]:
    """The builder's keys, and those of the grouped fields both as they were and as they are."""
    groups = set(record.item.groups)
    if task_type.twin:
        groups.add(pair_of(record))
    edited = record.fields is not record.item.fields
    for field in task_type.fields:
        if not isinstance(field, Mark) and field.group:
            for fields in (record.fields, record.item.fields) if edited else (record.fields,):
                if value := str(fields.get(field.name, "")):
                    key = text_key(value) if isinstance(field, Text) else value
                    groups.add(f"{field.group}:{key}")
    return groups


def connected_groups(keys: Sequence[Iterable[str]]) -> list[int]:
    """A number for each item, from 0, the same for all that a chain of group keys connects."""
    first_with: dict[str, int] = {}
    links = [(n, first_with.setdefault(key, n)) for n, own in enumerate(keys) for key in own]
    if all(item == first for item, first in links):  # which saves the time to import SciPy
        return list(range(len(keys)))

    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = [item for item, _ in links], [first for _, first in links]
    graph = coo_array(([True] * len(links), ends), shape=(len(keys), len(keys)))
    return list(connected_components(graph, directed=False)[1].tolist())


def text_key(text: str) -> str:
    """A text is the same whatever its punctuation: sources repeat it with a comma more or less."""
    return letters_of(fold(text)) or text


def pair_of(record: Record) -> str:
    """The group that an item shares with its twin, should it ever get one."""
    return next((g for g in record.item.groups if g.startswith("pair:")), f"pair:{record.id}")


def values_of(name: str, record: Record, groups: set[str]) -> list[str]:
    """What a split rule means by a name: a kind of group, or else a field or a tag."""
    prefix = f"{name}:"
    if found := [group for group in groups if group.startswith(prefix)]:
        return found
    value = str(record.fields.get(name) or record.tags.get(name, ""))
    return [prefix + fold(value)] if value else []
