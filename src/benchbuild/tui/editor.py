"""A text box whose marks stay on their words while it is edited."""

from collections.abc import Sequence

from textual.widgets import TextArea

from benchbuild.core.items import Fields
from benchbuild.core.tasktype import Mark, Text
from benchbuild.tasks.fields import span_of
from benchbuild.text.normalise import visible
from benchbuild.text.spans import Span, follow, word_at


class Editor(TextArea):
    def __init__(self, field: Text, marks: Sequence[Mark], values: Fields) -> None:
        self.field, self.marks = field, marks
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self.fill(values)

    def fill(self, values: Fields) -> None:
        self._given = str(values.get(self.field.name, ""))
        self.text = visible(self._given)
        # A mark is followed from the text in which it was put, so retyping its word keeps it.
        self._anchors: dict[Mark, tuple[Span, str]] = {
            mark: (span, self.text) for mark in self.marks if (span := span_of(mark, values))
        }

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def span(self, mark: Mark) -> Span | None:
        anchor = self._anchors.get(mark)
        return follow(*anchor, self.text) if anchor else None

    def put(self, mark: Mark) -> None:
        """Mark the selection or, without one, the word at the cursor."""
        start, end = (len(self.get_text_range((0, 0), at)) for at in sorted(self.selection))
        chosen = self.text[start:end]
        if chosen.strip():
            start += len(chosen) - len(chosen.lstrip())
        span = (start, start + len(chosen.strip())) if chosen.strip() else word_at(self.text, end)
        if span:
            self._anchors[mark] = span, self.text

    @property
    def values(self) -> Fields:
        # Control characters are shown as symbols. Turn those back into the original characters.
        hidden = {ord(visible(c)): c for c in self._given if visible(c) not in self._given}
        untouched = self.text == visible(self._given)
        values: Fields = {
            self.field.name: self._given if untouched else self.text.translate(hidden)
        }
        for mark in self.marks:
            if span := self.span(mark):
                values[mark.start], values[mark.end] = span
        return values
