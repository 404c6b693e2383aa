"""The list that functions return when they have several results."""

from textwrap import shorten
from typing import TypeVar

Result = TypeVar("Result")
MOST_SHOWN, LONGEST_LINE = 5, 150


class Results(list[Result]):
    """A list whose repr shows only its start, so that it does not fill a notebook.

    `next(results)` removes the first result and returns it, as with an iterator.
    """

    def __next__(self) -> Result:
        if not self:
            raise StopIteration
        return self.pop(0)

    def __repr__(self) -> str:
        lines = [shorten(repr(result), LONGEST_LINE) for result in self[:MOST_SHOWN]]
        if len(self) > MOST_SHOWN:
            lines.append(f"... and {len(self) - MOST_SHOWN:,} more")
        return "[" + ",\n ".join(lines) + "]"
