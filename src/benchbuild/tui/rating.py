"""The rating screen: a conversation, or two side by side, and one question at a time."""

from collections.abc import Iterator
from typing import ClassVar

from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Static

from benchbuild.curate.rating.cases import CANNOT_JUDGE, Case, MaskedReply
from benchbuild.tui.base_screen import (
    COMMENT,
    HELP,
    LEAVE,
    MOVES,
    SKIP,
    THE_END,
    UNDO,
    BaseApp,
    BaseScreen,
)
from benchbuild.tui.dialogs import numbered
from benchbuild.tui.keys import RATING_KEYS, bind, bind_digits
from benchbuild.tui.render import MUTED, REVERSED, lines, plain
from benchbuild.workflows.rating import RatingSitting, RatingStep


class Scroller(VerticalScroll):
    """Shows when there is more text below, so that nobody rates half of a reply."""

    def on_mount(self) -> None:
        for change in ("scroll_y", "virtual_size"):
            self.watch(self, change, self.on_resize)

    def on_resize(self) -> None:
        self.call_after_refresh(self._tell_of_more)

    def _tell_of_more(self) -> None:
        self.border_subtitle = "↓ more" if self.scroll_y < self.max_scroll_y else ""


class RatingScreen(BaseScreen[RatingSitting]):
    KEYS = RATING_KEYS
    BINDINGS: ClassVar[list[BindingType]] = [
        *bind_digits("choose"),
        bind("0,delete", "choose(0)", description=CANNOT_JUDGE),
        *(SKIP, UNDO, HELP, bind("f2", "flag", "f", "flag name"), COMMENT, LEAVE, *MOVES),
        bind("up", "line(-1)"),
        bind("down", "line(1)"),
    ]
    _in_view: Case | None = None

    def _middle(self) -> Iterator[Widget]:
        sides = Horizontal(Static(id="first"), Static(id="second"), id="sides")
        yield Scroller(sides, id="item", can_focus=False)
        yield Static(id="question")

    def on_mount(self) -> None:
        self.set_class(self.sitting.mode == "compare", "pairs")
        self._options.can_focus = False  # or Enter would give whatever answer is highlighted
        self.set_focus(None)
        self.show()

    def show(self, _: object = None) -> None:
        step = self.sitting.current
        self._show_bars(self._remarks(step) if step else Content())
        self._options.display = self.query_one("#question").display = step is not None
        if not step or step.case is not self._in_view:  # its second question keeps the place
            self._show_case(step.case if step else None)
        if step:
            self._set("#question", plain(step.question.text, "bold"))
            self._options.set_options(numbered(list(map(plain, step.question.choices))))
            chosen = self.sitting.choice(step)
            self._options.highlighted = chosen - 1 if chosen else None

    def _show_case(self, case: Case | None) -> None:
        self._in_view, replies = case, case.replies if case else ()
        names = ("Reply A", "Reply B") if len(replies) == 2 else ("Reply",)
        sides = list(map(_conversation, replies, names))
        self._set("#first", sides[0] if sides else THE_END)
        self._set("#second", lines(sides[1:]))
        self.query_one("#second").display = len(sides) == 2
        self.query_one("#item").scroll_home(animate=False, immediate=True)

    def _remarks(self, step: RatingStep) -> Content:
        sitting = self.sitting
        choices = {
            question: sitting.choice(RatingStep(step.case, question))
            for question in step.case.questions
        }
        own = [
            f"{question.aspect} {(CANNOT_JUDGE, *question.keys)[number]}"
            for question, number in choices.items()
            if number is not None
        ]
        if flagged := sitting.flagged:
            which = ("reply A names", "reply B names", "both name")[flagged - 1]
            own.append(f"{which if len(step.case.replies) == 2 else 'the reply names'} the author")
        if own:
            return plain(f"Yours: {' · '.join(own)}", "$text-primary")
        if sitting.task.language.direction == "rtl":
            return plain(REVERSED, "$text-warning")
        if step.case.key in sitting.optional:
            return plain("Enough others have rated this one, so it is optional.", MUTED)
        return plain("", MUTED)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_choose(event.option_index + 1)

    def action_choose(self, number: int) -> None:
        self._do(lambda: self.sitting.choose(number))

    def action_flag(self) -> None:
        self._do(self.sitting.flag)

    def action_line(self, direction: int) -> None:
        self.query_one("#item").scroll_relative(y=direction, animate=False)


def _conversation(reply: MaskedReply, name: str) -> Content:
    turns = (
        (
            lines([plain("Person", MUTED), plain(prompt, "bold")]),
            lines([plain(name, "$text-accent"), plain(said) or plain("(nothing)", MUTED)]),
        )
        for prompt, said in reply.turns
    )
    return lines((part for turn in turns for part in turn), gap=2)


class RatingApp(BaseApp[RatingSitting]):
    SCREEN = RatingScreen
