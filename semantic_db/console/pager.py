"""Output and questions at a terminal: long values are cut short, and long listings paged.

A listing is made only as far as it is read.
"""

import os
import select
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Literal

from prompt_toolkit import PromptSession
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import create_output

from semantic_db import progress
from semantic_db.output import Output
from semantic_db.text.terminal import fitting, harmless, on_one_line
from semantic_db.values.kets import Value
from semantic_db.values.printing import show_in_pieces, size_of

_DIM, _PLAIN = "\x1b[2m", "\x1b[0m"
# A value that fits on the screen is shown whole. A longer one gets this many rows.
_ROWS_OF_A_CUT_VALUE = 8
Choice = Literal["page", "line", "all", "stop"]

INVITATION = "-- more: Space for a page, Enter for a line, a for all, q to stop --"
_CHOICES: dict[str, Choice] = {
    " ": "page",
    Keys.PageDown: "page",
    Keys.Enter: "line",
    Keys.ControlJ: "line",
    Keys.Down: "line",
    "a": "all",
}
_KEY_WAIT = 0.05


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
        """Write the pieces end to end, until the reader stops."""
        size = shutil.get_terminal_size()
        # One row is for the invitation, and one keeps the line above in sight.
        room = height = max(size.lines - 2, 1)
        is_paging, last = True, "\n"
        for row in _rows(pieces, size.columns):
            if is_paging and not room:
                _write("" if last.endswith("\n") else "\n")
                with self._waiting():
                    choice = "all" if self._is_dumb else _read_choice()
                if choice == "stop":
                    if total:
                        self.note(f"cut short: {total} in all")
                    return
                is_paging, room = choice != "all", 1 if choice == "line" else height
            _write(last := row)
            room -= 1

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            with progress.hidden():
                yield
        finally:
            self.seconds_waited += time.perf_counter() - started


def _read_choice() -> Choice:
    """Wait for a key. Any that the invitation does not name stops, so nobody is trapped."""
    keyboard = create_input()
    with keyboard.raw_mode():
        _write(INVITATION[: shutil.get_terminal_size().columns - 1])
        sys.stdout.flush()
        keys: list[KeyPress] = []
        while not keys and not keyboard.closed:
            if os.name == "posix":
                select.select([keyboard.fileno()], [], [], _KEY_WAIT)
            keys = keyboard.read_keys() or keyboard.flush_keys()
        _write(progress.ERASE_LINE)
    if any(press.key == Keys.ControlC for press in keys):
        raise KeyboardInterrupt
    return _CHOICES.get(keys[0].key, "stop") if keys else "stop"


def _rows(pieces: Iterable[str], columns: int) -> Iterator[str]:
    """The terminal wraps long lines itself, so that they can be copied whole."""
    rest = ""
    for piece in pieces:
        *lines, rest = (rest + harmless(piece)).expandtabs().split("\n")
        for line in lines:
            yield from _wrapped(line, columns, "\n")
        *full, rest = _wrapped(rest, columns, "")
        yield from full


def _wrapped(line: str, columns: int, end: str) -> Iterator[str]:
    start = 0
    while start + len(row := fitting(line, columns, start)) < len(line):
        yield row
        start += len(row)
    yield row + end


def _write(text: str) -> None:
    with progress.hidden():
        sys.stdout.write(text)
        sys.stdout.flush()
