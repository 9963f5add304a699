"""Running entries and scripts on a database, and printing their values and errors."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from semantic_db import progress
from semantic_db.commands.instructions import Instruction
from semantic_db.database import SemanticDB
from semantic_db.errors import Line, ParseError, SemanticDBError
from semantic_db.syntax.lines import BLANKS, Entry, console_entries
from semantic_db.syntax.tree import Statement
from semantic_db.text.escapes import on_one_line
from semantic_db.text.plurals import counted


class Console:
    def __init__(self, db: SemanticDB) -> None:
        self.session = db.session
        self.output = db.session.output
        self.has_failed = False

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Print an error in the block, and go on after it."""
        try:
            yield
        except SemanticDBError as error:
            self.has_failed = True
            self.output.error(error)
        except MemoryError:
            self.has_failed = True
            self.output.error("there is not enough memory for this")

    def enter(self, entry: Entry) -> None:
        """Run what was typed."""
        lines = [entry.line.text.strip(BLANKS), *(line.text for line in entry.body)]
        self.session.history.append("\n".join(lines).rstrip())
        with self.reporting_errors():
            self._execute(self.session.read(_checked(entry)))

    def run_script(
        self,
        entries: Iterable[Entry],
        translate: Callable[[Statement], Statement] = lambda same: same,
    ) -> None:
        """Parse everything, and then run it as far as the first error, which is raised."""
        instructions, machine = self.session.read_all(map(_checked, entries)), self.session.machine
        if machine.warnings.is_strict:
            from semantic_db.evaluator.checks import replaced_rules

            statements = (each if isinstance(each, Statement) else None for each in instructions)
            if fault := next(replaced_rules(machine.registry, statements), None):
                raise fault
        for instruction in instructions:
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
        if unsaved := self.session.machine.knowledge.unsaved():
            lost = ", ".join(
                f"{counted(c.unsaved_changes, 'change')} to '{c.name}'" for c in unsaved
            )
            self.output.note(on_one_line(f"left without saving {lost}"))

    def _execute(self, instruction: Instruction) -> None:
        with progress.task("working"):
            if (value := self.session.execute(instruction)) is not None:
                self.output.last_value = value
                self.output.print_value(value)
                if not value:
                    self.session.explain_empty(instruction)


def _piped_lines() -> Iterator[Line]:
    for number, data in enumerate(sys.stdin.buffer if sys.stdin else (), 1):
        yield Line("<stdin>", number, data.decode("utf-8-sig", "surrogateescape").rstrip("\r\n"))


def _checked(entry: Entry) -> Entry:
    """Refuse an entry that holds bytes which were not UTF-8."""
    for line in (entry.line, *entry.body):
        try:
            line.text.encode()
        except UnicodeEncodeError as fault:
            raise ParseError("this is not UTF-8 text", line, fault.start) from None
    return entry
