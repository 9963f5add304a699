"""Where results and messages go, and how a question is put to the user."""

import re
import sys
from collections.abc import Iterable
from typing import TextIO

from semantic_db import progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _CONTROL.sub(lambda match: f"<{ord(match[0]):02X};", text)


class Output:
    """Standard output and standard error, with nobody to ask. The terminal overrides `ask`."""

    interactive = False

    def print(self, text: str = "") -> None:
        _write(sys.stdout, text)

    def print_lines(self, lines: Iterable[str]) -> None:
        """Print a listing, which may be very long."""
        for line in lines:
            self.print(line)

    def width(self, text: str) -> int:
        """The room that text takes in a table: its code points, or at a terminal its columns."""
        if (text.isascii() and text.isprintable()) or not sys.stdout.isatty():
            return len(text)
        from wcwidth import wcwidth

        return sum(max(wcwidth(character), 0) for character in harmless(text))

    def note(self, text: str) -> None:
        self.message(f"note: {text}")

    def warning(self, text: str) -> None:
        self.message(f"warning: {text}")

    def error(self, error: Exception | str) -> None:
        self.message(f"error: {error}")

    def message(self, text: str) -> None:
        # The two streams often share a pipe, where they must keep their order.
        sys.stdout.flush()
        _write(sys.stderr, text)

    def ask(self, question: str) -> str:
        """The user's answer, which is empty if there is none."""
        return ""

    def confirm(self, question: str) -> bool:
        """Whether to go ahead. Away from a terminal the answer is always yes."""
        return not self.interactive or self.ask(f"{question} (y/n) ").lower().startswith("y")


def _write(stream: TextIO, text: str) -> None:
    if stream.isatty():
        with progress.hidden():
            stream.write(harmless(text) + "\n")
        return
    stream.write(text)
    # An unbuffered stream ignores a short write, so it takes a second one to notice a full disk.
    stream.write("\n")
