"""Output and questions at a terminal: long values are cut short, and long listings paged."""

import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain

from prompt_toolkit import PromptSession
from prompt_toolkit.output import create_output

from semantic_db import progress
from semantic_db.console import pager
from semantic_db.output import Output
from semantic_db.text.escapes import harmless, on_one_line
from semantic_db.values.kets import Value
from semantic_db.values.printing import show_in_pieces, size_of

_DIM, _PLAIN = "\x1b[2m", "\x1b[0m"
# A value that fits on the screen is shown whole. A longer one gets this many rows.
_ROWS_OF_A_CUT_VALUE = 8


class TerminalOutput(Output):
    interactive = True

    def __init__(self) -> None:
        # The time that the user took to read and answer, which timings leave out.
        self.seconds_waited = 0.0
        self._is_on_screen = sys.stdout.isatty()
        self._is_dumb = os.environ.get("TERM") == "dumb"

    def print(self, text: str = "") -> None:
        if self._is_on_screen and text.count("\n") >= shutil.get_terminal_size().lines:
            self.print_lines([text])
        else:
            super().print(text)

    def print_lines(self, lines: Iterable[str], total: str = "") -> None:
        if self._is_on_screen:
            self._page((f"{line}\n" for line in lines), total)
        else:
            super().print_lines(lines)

    def print_value(self, value: Value, whole: bool = False) -> None:
        if not self._is_on_screen:
            super().print_value(value)
        elif whole:
            self._page(chain(map(on_one_line, show_in_pieces(value)), "\n"), size_of(value))
        else:
            self._print_start(value)

    def aside(self, text: str) -> None:
        """A message that should not catch the eye."""
        if os.environ.get("NO_COLOR") or self._is_dumb or not sys.stderr.isatty():
            self.message(text)
        else:
            sys.stdout.flush()
            with progress.hidden():
                sys.stderr.write(f"{_DIM}{harmless(text)}{_PLAIN}\n")

    def ask(self, question: str) -> str:
        asking: PromptSession[str] = PromptSession(output=create_output(always_prefer_tty=True))
        with suppress(EOFError), self._waiting():
            return asking.prompt(on_one_line(question))
        return ""

    def _print_start(self, value: Value) -> None:
        size = shutil.get_terminal_size()
        room = size.columns * max(size.lines - 2, _ROWS_OF_A_CUT_VALUE)
        text = ""
        for piece in show_in_pieces(value):
            text += on_one_line(piece[: room + 1])
            if len(text) > room:
                start = text[: size.columns * _ROWS_OF_A_CUT_VALUE - len(" ...")]
                super().print(f"{start[: start.rfind('>') + 1] or start} ...")
                self.note(f"cut short: {size_of(value)} in all; type show all to see the rest")
                return
        super().print(text)

    def _page(self, pieces: Iterable[str], total: str) -> None:
        if not pager.page(pieces, self._choose) and total:
            self.note(f"cut short: {total} in all")

    def _choose(self) -> pager.Choice:
        if self._is_dumb:
            return "all"
        with self._waiting():
            return pager.read_choice()

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            with progress.hidden():
                yield
        finally:
            self.seconds_waited += time.perf_counter() - started
