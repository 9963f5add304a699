"""Showing long text a screen at a time. It is made only as far as it is read."""

import os
import select
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from semantic_db import progress
from semantic_db.text.columns import fitting
from semantic_db.text.escapes import harmless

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


def page(pieces: Iterable[str], choose: Callable[[], Choice]) -> bool:
    """Write the pieces end to end. Gives False if the reader stopped before the last."""
    size = shutil.get_terminal_size()
    # One row is for the invitation, and one keeps the line above in sight.
    room = height = max(size.lines - 2, 1)
    is_paging, last = True, "\n"
    for row in _rows(pieces, size.columns):
        if is_paging and not room:
            _write("" if last.endswith("\n") else "\n")
            if (choice := choose()) == "stop":
                return False
            is_paging, room = choice != "all", 1 if choice == "line" else height
        _write(last := row)
        room -= 1
    return True


def read_choice() -> Choice:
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
