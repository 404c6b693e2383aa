"""Filling a draft from the templates, with hypotheses whose labels follow from the value."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from random import Random
from typing import NamedTuple

from benchbuild.sources.wikidata.statements import POINT_IN_TIME, Entity, Quantity, Time
from benchbuild.sources.wikidata.units import UNITS, convert, dimension
from benchbuild.tasks.builders.rte.bounds import Bound, Scale, round_step, true_and_false
from benchbuild.tasks.builders.rte.display import Display
from benchbuild.tasks.builders.rte.facts import Fact, extent, ordered, year_of
from benchbuild.tasks.builders.rte.templates import NoTemplateError, SentenceTemplates

# Qualifiers that say how a value is known, so that a sentence stays true without them: method,
# imported from, subject of, source website, ordinal, reason for preferred rank.
_ASIDES = frozenset({"P459", "P143", "P805", "P1896", "P1545", "P7452"})
_FIRST_YEAR = 100  # earlier ones need an era
_YEARS_REACH, _AMOUNT_REACH = 10, 4  # steps


class Hypotheses(NamedTuple):
    entailed: str
    not_entailed: str
    reasoning: str


@dataclass(frozen=True)
class Proposer:
    book: SentenceTemplates
    display: Display

    def propose(
        self, facts: Sequence[Fact], mate: Fact | None, random: Random
    ) -> tuple[str, Hypotheses | None]:
        """The text and hypotheses that templates can give. `mate` supplies a false entity value."""
        text, hypotheses = "", None
        with suppress(NoTemplateError):
            text = " ".join(self._say(fact, "text", self._value(fact)) for fact in facts)
            hypotheses = self._hypotheses(facts, mate, random)
        if hypotheses and hypotheses.entailed == hypotheses.not_entailed:
            hypotheses = None
        return text, hypotheses

    def _hypotheses(self, facts: Sequence[Fact], mate: Fact | None, random: Random) -> Hypotheses:
        first, *rest = random.sample(facts, len(facts))
        match first.value, rest:
            case Entity(), _:
                return self._swapped(first, rest[0] if rest else mate)
            case _, [second]:
                return self._compared(first, second)
            case Quantity() as quantity, _:
                return self._amounts(first, quantity, random)
        scale = Scale(Decimal(1), _YEARS_REACH, Decimal(_FIRST_YEAR), Decimal(date.today().year))
        return self._bounded(first, extent(first), scale, random, self._years)

    def _swapped(self, fact: Fact, mate: Fact | None) -> Hypotheses:
        """Two paired facts swap values, so each value is false as often as it is true."""
        if not mate:
            raise NoTemplateError
        true, false = (self._say(fact, "hypothesis", self._value(owner)) for owner in (fact, mate))
        return Hypotheses(true, false, "paraphrase")

    def _compared(self, fact: Fact, other: Fact) -> Hypotheses:
        def said(more: bool) -> str:
            name = self._name(other.subject.id)
            if isinstance(fact.value, Quantity):
                return self._sentence(fact, "compare", other=name, more=more)
            return self._claim(fact, self.book.phrase("later" if more else "earlier", other=name))

        is_more = ordered(fact, other) == (other, fact)
        return Hypotheses(said(is_more), said(not is_more), "comparison")

    def _amounts(self, fact: Fact, quantity: Quantity, random: Random) -> Hypotheses:
        if not quantity.amount or not (ends := extent(fact)):
            raise NoTemplateError
        others = _other_units(quantity)
        unit = random.choice(others) if others and random.random() < 0.5 else quantity.unit
        amount, low, high = (convert(x, quantity.unit, unit) for x in (quantity.amount, *ends))
        spread = Decimal(str(self.book.properties[fact.property_id].spread))
        step = round_step(abs(amount) * spread / (_AMOUNT_REACH + 1))
        if not unit and amount == int(amount):
            step = max(step, Decimal(1))
        scale = Scale(step, _AMOUNT_REACH, least=step if amount > 0 else None)
        found = self._bounded(fact, (low, high), scale, random, lambda b: self._measure(b, unit))
        return found if unit == quantity.unit else found._replace(reasoning="conversion")

    def _bounded(
        self,
        fact: Fact,
        ends: tuple[Decimal, Decimal] | None,
        scale: Scale,
        random: Random,
        word: Callable[[Bound], str],
    ) -> Hypotheses:
        if not ends or not (bounds := true_and_false(ends, scale, random)):
            raise NoTemplateError
        true, false = (self._claim(fact, word(bound)) for bound in bounds)
        return Hypotheses(true, false, "comparison" if None in bounds[0] else "interval")

    def _years(self, bound: Bound) -> str:
        low, high = (None if end is None else int(end) for end in bound)
        if low is None or high is None:
            return self.book.phrase("after" if low else "before", year=low or high)
        return self.book.phrase("between", low=low, high=high)

    def _measure(self, bound: Bound, unit: str) -> str:
        low, high = (None if end is None else self.display.amount(end, unit) for end in bound)
        if bound.low is None or high is None:
            return self.book.phrase("more" if low else "less", amount=low or high)
        return self.book.phrase("range", low=self.display.number(bound.low), high=high)

    def _value(self, fact: Fact) -> str:
        match fact.value:
            case Entity(entity):
                return self._name(entity)
            case Time() as time:
                return self._time(time)
            case Quantity(amount, unit):
                entry = self.book.properties.get(fact.property_id)
                if entry and entry.dimension == dimension(unit):
                    return self.display.amount(amount, unit)
        raise NoTemplateError

    def _time(self, time: Time) -> str:
        if time.year < _FIRST_YEAR:
            raise NoTemplateError
        key = "month" if time.month else "year"
        if time.day:
            key = "day"
        parts = {"day": time.day, "month": time.month, "year": time.year}
        said = self.book.phrase(key, date=self.display.date(time), **parts)
        return self.book.phrase("julian", date=said) if time.julian and time.month else said

    def _name(self, entity: str) -> str:
        label = self.display.names.own(entity)
        return label.text if label else entity

    def _claim(self, fact: Fact, value: str) -> str:
        has_own = self.book.properties[fact.property_id].hypothesis
        return self._say(fact, "hypothesis" if has_own else "text", value)

    def _say(self, fact: Fact, key: str, value: str) -> str:
        return self._sentence(fact, key, value=value)

    def _sentence(self, fact: Fact, key: str, **variables: object) -> str:
        year = year_of(fact.statement)
        sayable = _ASIDES | {POINT_IN_TIME} if year else _ASIDES
        if any(qualifier not in sayable for qualifier, _ in fact.statement.qualifiers):
            raise NoTemplateError
        if year and year < _FIRST_YEAR:
            raise NoTemplateError
        return self.book.sentence(
            fact.property_id,
            key,
            subject=self._name(fact.subject.id),
            woman={"woman": True, "man": False}.get(fact.subject.gender),
            when=self.book.phrase("year", year=year) if year else "",
            **variables,
        )


def _other_units(quantity: Quantity) -> list[str]:
    """Units in which the amount is still a number that people would say."""
    return [
        key
        for key, unit in UNITS.items()
        if unit.everyday
        and key != quantity.unit
        and unit.dimension == dimension(quantity.unit)
        and Decimal("0.2") <= abs(convert(quantity.amount, quantity.unit, key)) < 1_000_000
    ]
