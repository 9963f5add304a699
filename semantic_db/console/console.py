"""Running entries and scripts on a database, and printing their values and errors."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from semantic_db import progress
from semantic_db.commands.registry import Instruction, first_word
from semantic_db.database import SemanticDB
from semantic_db.errors import Line, ParseError, SemanticDBError
from semantic_db.files.line_limit import lines_of
from semantic_db.syntax.lines import BLANKS, Entry, console_entries
from semantic_db.syntax.tree import Statement
from semantic_db.text.messages import counted
from semantic_db.text.terminal import on_one_line

_REMEMBERED_ENTRIES = 10_000
# These run a query, which may print, before they write their file.
_WRITE_LATE = ("draw", "save-plot")


class Console:
    def __init__(self, db: SemanticDB) -> None:
        self.db = db
        self.output = db.output
        self.history: deque[str] = deque(maxlen=_REMEMBERED_ENTRIES)
        self.shows_times = True
        self.has_failed = False
        self._has_lost_state = False

    def warn_of_lost_state(self, failure: OSError) -> None:
        """Once is enough: the history and the log share a folder."""
        if not self._has_lost_state:
            self._has_lost_state = True
            cause = failure.strerror or failure
            self.output.warning(f"history and unsaved work may not be kept after this run: {cause}")

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Print an error in the block, and go on after it."""
        try:
            yield
        except (SemanticDBError, MemoryError) as error:
            self.has_failed = True
            if not self.output.interactive:
                self.db.note_unseen_error()
            is_ours = isinstance(error, SemanticDBError)
            self.output.error(error if is_ours else "there is not enough memory for this")

    def enter(self, entry: Entry) -> None:
        """Run what was typed."""
        lines = [entry.line.text.strip(BLANKS), *(line.text for line in entry.body)]
        self.history.append("\n".join(lines).rstrip())
        with self.reporting_errors():
            self._execute(self.db.parse(_checked(entry)))

    def run_script(
        self,
        entries: Iterable[Entry],
        translate: Callable[[Statement], Statement] = lambda same: same,
        before_last: Callable[[], None] | None = None,
    ) -> None:
        """Parse everything, and then run it as far as the first error, which is raised.

        `before_last` is called when no more than one entry is left, which writes no file late.
        """
        instructions = self.db.parse_script(map(_checked, entries))
        for number, instruction in enumerate(instructions, 1):
            is_last = number == len(instructions)
            if before_last and is_last and first_word(instruction.line.text) not in _WRITE_LATE:
                before_last()
            self._execute(
                translate(instruction) if isinstance(instruction, Statement) else instruction
            )

    def read_pipe(self) -> None:
        for entry in console_entries(_piped_lines()):
            self.enter(entry)
            # Another program may be waiting for this answer before it sends more.
            sys.stdout.flush()

    def leave(self) -> None:
        """Say what is being left unsaved."""
        if unsaved := self.db.unsaved():
            lost = ", ".join(f"{counted(n, 'change')} to '{name}'" for name, n in unsaved.items())
            self.output.note(on_one_line(f"left without saving {lost}"))

    def _execute(self, instruction: Instruction) -> None:
        with progress.task("working"):
            if outcome := self.db.execute(instruction, self):
                self.output.print_answer(*outcome)
                if not outcome.value and (hint := self.db.explain_empty(instruction)):
                    self.output.note(hint)


def _piped_lines() -> Iterator[Line]:
    for number, data in enumerate(lines_of("<stdin>", sys.stdin.buffer) if sys.stdin else (), 1):
        yield Line("<stdin>", number, data.decode("utf-8-sig", "surrogateescape").rstrip("\r\n"))


def _checked(entry: Entry) -> Entry:
    """Refuse an entry that holds bytes which were not UTF-8."""
    for line in (entry.line, *entry.body):
        try:
            line.text.encode()
        except UnicodeEncodeError as fault:
            raise ParseError("this is not UTF-8 text", line, fault.start) from None
    return entry
