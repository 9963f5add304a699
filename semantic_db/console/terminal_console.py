"""What running a statement adds at a terminal: its timing, and stopping it with Ctrl-C."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from semantic_db.console.console import Console
from semantic_db.console.interrupts import Interrupts
from semantic_db.console.terminal_output import TerminalOutput
from semantic_db.database import SemanticDB
from semantic_db.syntax.lines import Entry

# Nobody notices a shorter wait.
_SHORTEST_TIME_SHOWN = 0.1


class TerminalConsole(Console):
    output: TerminalOutput

    def __init__(self, db: SemanticDB) -> None:
        super().__init__(db)
        self.interrupts = Interrupts()

    def enter(self, entry: Entry) -> None:
        """Ctrl-C is reported and then raised, so that the rest of a paste is dropped."""
        started = self._working_time()
        with self.stoppable():
            super().enter(entry)
        seconds = self._working_time() - started
        if self.session.shows_times and seconds >= _SHORTEST_TIME_SHOWN:
            self.output.aside(f"({seconds:.2f} s)")

    @contextmanager
    def stoppable(self) -> Iterator[None]:
        try:
            with self.interrupts.allowed():
                yield
        except KeyboardInterrupt:
            self.session.machine.knowledge.roll_back_all()
            # The terminal has echoed ^C on this line.
            self.output.message("")
            self.output.note("stopped; what was known is kept")
            raise

    def _working_time(self) -> float:
        return time.perf_counter() - self.output.seconds_waited
