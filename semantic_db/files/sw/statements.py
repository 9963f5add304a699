"""Running the statements of a file one at a time, and going on after a faulty one."""

from bisect import insort

from semantic_db.errors import FaultyFileError, Line, ParseError, SemanticDBError
from semantic_db.files.formats import Format, Reading
from semantic_db.syntax.lines import Entry
from semantic_db.syntax.parser import parse
from semantic_db.syntax.tree import Question, Statement

MAX_LISTED_FAULTS = 20


class StatementRunner:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.machine = reading.machine
        self._faults: list[tuple[int, SemanticDBError]] = []
        self._fault_count = 0

    def parse(self, entry: Entry) -> Statement | None:
        """The entry's statement, or None if it is faulty."""
        try:
            if self.reading.is_command(entry.line.text):
                raise ParseError(
                    "a loaded file may not hold commands; to run it as a script, use "
                    f"sdb run {self.reading.name}"
                )
            return Format(self.reading.extension).in_our_language(parse(entry))
        except SemanticDBError as fault:
            self._record(fault, entry.line)
            return None

    def run(self, statement: Statement | None) -> None:
        if statement is None:
            return
        try:
            value = self.machine.run(statement)
        except SemanticDBError as fault:
            self._record(fault, statement.line)
            return
        if self.reading.print_queries and isinstance(statement, Question):
            self.machine.output.last_value = value or ()
            self.machine.output.print_value(value or ())

    def finish(self) -> None:
        if self._faults:
            faults = [fault for _, fault in self._faults]
            raise FaultyFileError(self.reading.name, faults, self._fault_count)

    def _record(self, fault: SemanticDBError, line: Line) -> None:
        fault.locate(line)
        self._fault_count += 1
        # A bulk read finds faults out of order, but they are reported in order.
        insort(self._faults, (line.number, fault.with_traceback(None)), key=lambda each: each[0])
        del self._faults[MAX_LISTED_FAULTS:]
