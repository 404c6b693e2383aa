"""Minimal pairs from the twins of a CoLA task, which people have judged already."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from benchbuild.core.errors import UserError
from benchbuild.core.items import FROM_ITEM, Candidate, Fields, Item, digest
from benchbuild.tasks.answers.pair import GOOD
from benchbuild.tasks.minimal_pairs import is_confirmed
from benchbuild.tasks.request import BuildRequest
from benchbuild.text.normalise import fold


class PairSettings(Struct, forbid_unknown_fields=True):
    from_test: bool = True


def build(request: BuildRequest) -> Iterator[Candidate]:
    settings, counts = request.read_settings(PairSettings), request.counts
    if request.sources or not request.tasks:
        name = request.folder.name
        raise UserError(
            f"Name a cola task, as in: benchbuild build {name} cola\n"
            f"For a table of pairs, use: benchbuild import {name} FILE"
        )
    for sentences in request.tasks.values():
        confirmed = list(filter(is_confirmed, sentences))
        wanted = [each for each in confirmed if settings.from_test or each.item.split != "test"]
        pairs = list(_pairs_among(wanted))
        used = len({id for pair in pairs for id in pair.made_from})
        counts.read["sentences"] += len(sentences)
        counts.drop_many("sentences not yet confirmed", len(sentences) - len(confirmed))
        counts.drop_many("sentences of test", len(confirmed) - len(wanted))
        counts.drop_many("sentences without a confirmed twin", len(wanted) - used)
        counts.used["sentences"] += used
        yield from (Candidate(pair, GOOD, "builder") for pair in pairs)


def _pairs_among(sentences: Sequence[Candidate]) -> Iterator[Item]:
    """Each unacceptable sentence of a CoLA task with its acceptable twin."""
    acceptable: defaultdict[str, list[Item]] = defaultdict(list)
    for item in (each.item for each in sentences if each.label == "acceptable"):
        # A sentence may have been stored before a builder made its twin, and so lack the group.
        for key in {*_pair_keys(item), f"pair:{digest(fold(str(item.fields['sentence'])))}"}:
            acceptable[key].append(item)
    for bad in (each.item for each in sentences if each.label == "unacceptable"):
        matches = {good.id: good for key in _pair_keys(bad) for good in acceptable.get(key, ())}
        for good in matches.values():
            fields: Fields = {"good": good.fields["sentence"], "bad": bad.fields["sentence"]}
            tags = {k: v for k, v in (good.tags | bad.tags).items() if k != "distribution"}
            passages = (group for group in good.groups if group.startswith("passage:"))
            groups = (FROM_ITEM + good.id, FROM_ITEM + bad.id, *passages)
            if fields["good"] != fields["bad"]:
                yield Item(digest(fields), fields, bad.source, tags, groups)


def _pair_keys(item: Item) -> list[str]:
    return [group for group in item.groups if group.startswith("pair:")] or [f"pair:{item.id}"]
