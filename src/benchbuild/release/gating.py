"""FLORES+ asks that its text be kept from crawlers, so a copy on the Hub stands behind a gate."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from benchbuild.curate.benchmark import Benchmark
from benchbuild.curate.records import Record
from benchbuild.release.disclosure import sentence_keys
from benchbuild.sources.flores.layout import INDEX, WHOLE
from benchbuild.text.overlap import NgramIndex

# The Hub shows this to whoever asks for the files.
CONDITIONS = {
    "extra_gated_prompt": "This data set holds text from FLORES, which is meant for evaluation. "
    "Please do not host it in plain text where web crawlers can reach it, and do not train on it.",
    "extra_gated_fields": {"I will keep this text away from web crawlers": "checkbox"},
}
_NAMED = re.compile(r"flores|sib-?200|belebele|\w_[a-z]{4}\.dev(test)?\b", re.IGNORECASE)
_ARTICLE = re.compile(r"https?://en\.wiki(news|books|voyage)\.org/")  # where FLORES was taken from
# Bit n says whether sentence n of FLORES is among SIB-200's 1,004, in any language.
_IN_SIB = int(
    "1803a060000000193b160fbc3cfdf80f0c120bffe30015f03f7ffdfe11ca38007827da170a3819d602bfc0004f"
    "fcfd13d816f671b1c7c1a0f873e0244fdc09004005c1200a050783f8cff80140801b80f7bfc1e6fffff60007d7"
    "06c3d981c002ff77e28ffff1fce3f2dfcbf9d00381a3e09fc3e418ffc4ff01de3fffffa8ff3dec000dff9ffc1d"
    "fffdbe003ec1fbdfe1e1e19bffeffe2e60009e5ff6cf20dcbe418305f63901ec1fe706847c10001c1ff9471f0f"
    "f9fbfc07ff1d01f20786010080dff4000ff000c01f47059ffbe7e7f119bef000b67e9e35fbed1800c6403e1bc8"
    "3d7e47602189ee01ed4fd1f1e8807801d063b44181e307d47fe3",
    16,
)
FEWEST_SIB_ROWS, LEAST_SIB_SHARE = 3, 0.9


def flores_tasks(benchmarks: Sequence[Benchmark]) -> set[str]:
    """The tasks with items that are known to be from FLORES, or that share text with such items."""
    known = {each.task.name: _from_flores(each) for each in benchmarks}
    tasks = {name for name, records in known.items() if records}
    keys = {
        key for each in benchmarks for key in sentence_keys(_texts(each, known[each.task.name]))
    }
    if not keys:
        return tasks
    flores = NgramIndex(keys)
    for other in (each for each in benchmarks if each.task.name not in tasks):
        own_keys = sentence_keys(_texts(other, _released(other)))
        # Either may be a sentence in the other's passage.
        if any(map(flores.keys_in, own_keys)) or any(map(NgramIndex(own_keys).keys_in, keys)):
            tasks.add(other.task.name)
    return tasks


def _released(benchmark: Benchmark) -> list[Record]:
    return [record for part in benchmark.splits.values() for record in part]


def _from_flores(benchmark: Benchmark) -> list[Record]:
    by_source = defaultdict(list)
    for record in _released(benchmark):
        by_source[record.item.source.file, record.item.source.credit].append(record)
    found = []
    for names, records in by_source.items():
        is_whole = any(map(_NAMED.search, names)) or _are_sib(records)
        found += records if is_whole else list(filter(_is_placed, records))
    return found


def _is_placed(record: Record) -> bool:
    """In one of FLORES's passages: by a builder, or by a link as in Belebele."""
    by_builder = any(group.startswith("flores:") for group in record.item.groups)
    return by_builder or bool(_ARTICLE.match(str(record.fields.get("link", ""))))


def _are_sib(records: Collection[Record]) -> bool:
    """By their numbers. Rows that are numbered one after another are someone's own."""
    numbers = {number for r in records if isinstance(number := r.fields.get(INDEX), int)}
    if len(numbers) < FEWEST_SIB_ROWS or max(numbers) - min(numbers) < len(numbers):
        return False
    matching = sum(_IN_SIB >> number & 1 for number in numbers if number in WHOLE)
    return matching >= LEAST_SIB_SHARE * len(numbers)


def _texts(benchmark: Benchmark, records: Iterable[Record]) -> set[str]:
    """Sentences and passages, without questions and their options."""
    texts = benchmark.task.type.texts
    names = [text.name for text in texts if text.group] or [text.name for text in texts]
    return {str(record.fields.get(name, "")) for record in records for name in names}
