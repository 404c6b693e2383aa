"""Making a draft of one statement, or of a pair."""

from collections.abc import Sequence
from random import Random

from benchbuild.core.items import Fields, Item, Source, digest
from benchbuild.sources.wikidata.statements import Entity, ValueType
from benchbuild.tasks.builders.rte.display import Display
from benchbuild.tasks.builders.rte.facts import Fact, Names, key_of
from benchbuild.tasks.builders.rte.proposals import Proposer
from benchbuild.tasks.request import BuildRequest

LICENCE, CREDIT = "CC0-1.0", "Wikidata"


def make_draft(
    request: BuildRequest,
    proposer: Proposer,
    kind: ValueType,
    facts: Sequence[Fact],
    mate: Fact | None = None,
) -> Item:
    draft_id = digest(sorted((fact.subject.id, key_of(fact)) for fact in facts))
    text, hypotheses = proposer.propose(facts, mate, Random(digest(request.seed, draft_id)))
    fields: Fields = {}
    tags = {"value_type": kind, "statements": "pair" if len(facts) > 1 else "one"}
    if text:
        fields["text"], tags["templated"] = text, "text"
    if hypotheses:
        fields["hypothesis.entailment"] = hypotheses.entailed
        fields["hypothesis.not_entailment"] = hypotheses.not_entailed
        tags |= {"templated": "all", "reasoning": hypotheses.reasoning}
    named = [entity for fact in facts for entity in _entities(fact)]
    lent = _entities(mate)[1:] if mate and hypotheses else []
    if languages := _other_languages(named + lent, proposer.display.names):
        tags["label_language"] = ",".join(languages)
    groups = tuple(dict.fromkeys(group for fact in facts for group in _groups(fact)))
    context = _context(facts, proposer.display)
    return Item(
        draft_id, fields, _source(facts, request), tags, groups, draft=True, context=context
    )


def _entities(fact: Fact) -> list[str]:
    return [fact.subject.id, fact.value.id] if isinstance(fact.value, Entity) else [fact.subject.id]


def _other_languages(entities: Sequence[str], names: Names) -> list[str]:
    labels = filter(None, map(names.own, entities))
    return sorted({label.language for label in labels} - {names.languages[0]})


def _groups(fact: Fact) -> tuple[str, str]:
    """Groups for the statement, and for what would reveal it: its inverse, or another year."""
    is_link = isinstance(fact.value, Entity)
    ends = sorted(_entities(fact)) if is_link else [fact.subject.id, fact.property_id]
    return f"statement:{key_of(fact)}", f"fact:{'-'.join(ends)}"


def _source(facts: Sequence[Fact], request: BuildRequest) -> Source:
    ids: dict[str, str] = {}
    for fact, suffix in zip(facts, ("", "2"), strict=False):
        own = {"statement": key_of(fact), "property": fact.property_id}
        own |= zip(("subject", "value"), _entities(fact), strict=False)
        ids |= {key + suffix: value for key, value in own.items()}
    file = facts[0].subject.file if request.sources else "wikidata.org"
    place = ", ".join(f"{fact.subject.id} {fact.property_id}" for fact in facts)
    return Source(file, place, request.licence or LICENCE, request.credit or CREDIT, ids)


def _context(facts: Sequence[Fact], display: Display) -> dict[str, str]:
    context = {}
    for fact, suffix in zip(facts, ("", " 2"), strict=False):
        context[f"Statement{suffix}"] = display.fact(fact)
        if others := display.other_values(fact):
            context[f"Also true{suffix}"] = others
    return context
