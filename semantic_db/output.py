"""Where results and messages go, and how a question is put to the user."""

import sys
import warnings
from collections.abc import Iterable
from typing import TextIO

from semantic_db import progress
from semantic_db.errors import SemanticDBWarning
from semantic_db.results import Result
from semantic_db.results.tables import Table
from semantic_db.results.text import text_lines
from semantic_db.text.terminal import harmless, on_one_line
from semantic_db.values.kets import Value
from semantic_db.values.printing import show


class Output:
    """Standard output and standard error, with nobody to ask. The terminal overrides `ask`."""

    interactive = False
    # What the console printed last, for `show all`.
    last_value: Value = ()

    def print(self, text: str = "") -> None:
        _write(sys.stdout, text)

    def print_lines(self, lines: Iterable[str], total: str = "") -> None:
        """Print a listing, which may be very long. `total` is for a reader who stops early."""
        for line in lines:
            self.print(line)

    def print_value(self, value: Value, whole: bool = False) -> None:
        """Print as a query does. The terminal cuts a long value short, unless it must be whole."""
        self.print(self.cell(show(value)))

    def print_answer(self, value: Value, table: Table | None) -> None:
        """The value of a query, and the table that it stands for, which has been shown."""
        self.last_value = value
        self.print_value(value)

    def show(self, result: Result) -> None:
        """Print the text form. A notebook displays a rich one."""
        self.print_lines(text_lines(result))

    def cell(self, text: str) -> str:
        """The text as it can stand in one row: at a terminal, line breaks are spelled out."""
        return text if text.isprintable() or not sys.stdout.isatty() else on_one_line(text)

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


class LibraryOutput(Output):
    """For a Python program, which gets its warnings through the `warnings` module."""

    def warning(self, text: str) -> None:
        # The warning belongs to the nearest caller outside this package.
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(harmless(text), SemanticDBWarning, stacklevel=level)


class SilentOutput(Output):
    """For work that is done again, and has had its say."""

    def print(self, text: str = "") -> None:
        pass

    def print_lines(self, lines: Iterable[str], total: str = "") -> None:
        pass

    def print_value(self, value: Value, whole: bool = False) -> None:
        pass

    def show(self, result: Result) -> None:
        pass

    def message(self, text: str) -> None:
        pass


def _write(stream: TextIO, text: str) -> None:
    if stream.isatty():
        with progress.hidden():
            stream.write(harmless(text) + "\n")
        return
    stream.write(text)
    # An unbuffered stream ignores a short write, so it takes a second one to notice a full disk.
    stream.write("\n")
