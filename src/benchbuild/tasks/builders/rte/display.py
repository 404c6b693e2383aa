"""Statements as the writer sees them: in the language, with units, precision and qualifiers."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, localcontext

from babel import Locale, UnknownLocaleError
from babel.dates import format_date, format_skeleton
from babel.numbers import format_decimal
from babel.units import format_unit

from benchbuild.sources.wikidata.statements import (
    CENTURY,
    DAY,
    DECADE,
    MONTH,
    MOST_DIGITS,
    YEAR,
    Entity,
    Quantity,
    Statement,
    Time,
    Value,
)
from benchbuild.sources.wikidata.units import UNITS
from benchbuild.tasks.builders.rte.facts import Fact, Names

_OTHERS_SHOWN = 5
_PRECISE_ENOUGH = 4 * MOST_DIGITS
_PRECISION = {DAY: "to the day", MONTH: "to the month", YEAR: "to the year"}


def find_locale(*codes: str) -> Locale:
    """The first of these languages that CLDR has dates and numbers for."""
    for code in codes:
        with suppress(UnknownLocaleError, ValueError):
            return Locale.parse(code.replace("-", "_"))
    return Locale("en")


@dataclass(frozen=True)
class Display:
    names: Names
    locale: Locale

    def fact(self, fact: Fact) -> str:
        subject, property_name = self.name(fact.subject.id), self.name(fact.property_id)
        lines = [f"{subject} — {property_name}: {self.value(fact.value)}"]
        return "\n".join(lines + [f"  {text}" for text in self._qualifiers(fact.statement)])

    def other_values(self, fact: Fact) -> str:
        """The property's other values, which a hypothesis must not treat as false."""
        others = [s for s in fact.siblings if s.rank != "deprecated" and s is not fact.statement]
        shown = [
            ", ".join([self.value(other.value), *self._qualifiers(other)])
            for other in others[:_OTHERS_SHOWN]
        ]
        if more := len(others) - len(shown):
            shown.append(f"and {more:,} more")
        return "\n".join(shown)

    def _qualifiers(self, statement: Statement) -> list[str]:
        return [f"{self.name(key)}: {self.value(value)}" for key, value in statement.qualifiers]

    def name(self, entity: str) -> str:
        """The label, with its language unless that is the task's first; or else the id."""
        if not (label := self.names.label(entity)):
            return entity
        is_plain = label.language == self.names.languages[0]
        return label.text if is_plain else f"{label.text} ({label.language})"

    def value(self, value: Value | str) -> str:
        match value:
            case Entity(entity):
                return self.name(entity)
            case Quantity(amount, unit, (low, high)) if low != high:
                return f"{self.amount(amount, unit)} ({self.number(low)} … {self.number(high)})"
            case Quantity(amount, unit):
                return self.amount(amount, unit)
            case Time(precision=precision) if precision >= YEAR:
                calendar = ", Julian calendar" if value.julian else ""
                return f"{self.date(value)} ({_PRECISION[precision]}{calendar})"
            case Time():
                return self._period(value)
        return value

    def number(self, amount: Decimal) -> str:
        with localcontext(prec=_PRECISE_ENOUGH):
            return format_decimal(amount, locale=self.locale, decimal_quantization=False)

    def amount(self, amount: Decimal, unit: str) -> str:
        if unit not in UNITS:
            return f"{self.number(amount)} {self.name(unit)}".strip()
        unrounded = self.locale.decimal_formats[None].pattern + "#" * MOST_DIGITS
        with localcontext(prec=_PRECISE_ENOUGH):
            # Short forms need no case ending, which a template could not give them.
            return format_unit(amount, UNITS[unit].cldr, "short", unrounded, self.locale)

    def date(self, time: Time) -> str:
        if not time.month:
            return self._year(time.year)
        with suppress(ValueError, OverflowError):  # BCE, or a day that only the Julian calendar has
            day = date(time.year, time.month, time.day or 1)
            if time.day:
                return format_date(day, "long", self.locale)
            return format_skeleton("yMMMM", day, locale=self.locale)
        month = self.locale.months["format" if time.day else "stand-alone"]["wide"][time.month]
        return f"{time.day or ''} {month} {self._year(time.year)}".strip()

    def _year(self, year: int) -> str:
        return str(year) if year >= 0 else f"{-year} {self.locale.eras['abbreviated'][0]}"

    def _period(self, time: Time) -> str:
        sign, years = -1 if time.year < 0 else 1, abs(time.year)
        if time.precision == DECADE:
            first, last, name = years // 10 * 10, years // 10 * 10 + 9, "a decade"
        elif time.precision == CENTURY:
            century = (years + 99) // 100
            first, last, name = century * 100 - 99, century * 100, f"century {century}"
        else:
            return f"{self._year(time.year)} (very roughly)"
        start, end = sorted((sign * first, sign * last))
        return f"{abs(start)}–{self._year(end)} ({name})"
