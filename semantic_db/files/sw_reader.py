"""Running a `.sw` file's statements in order, and going on after a faulty one."""

from bisect import insort
from collections.abc import Iterable
from contextlib import suppress

from semantic_db import progress
from semantic_db.errors import FaultyFileError, FileError, Line, ParseError, SemanticDBError
from semantic_db.evaluator.operator_names import seeming_operator
from semantic_db.files.formats import FORMATS, Reading
from semantic_db.files.line_limit import read_statements
from semantic_db.files.streams import is_utf8, size_of
from semantic_db.files.sw_headings import READ_BYTES, learn_headings
from semantic_db.files.sw_outline import run_outlined
from semantic_db.syntax.lines import Entry, file_entries, numbered
from semantic_db.syntax.parser import parse
from semantic_db.syntax.tree import Question, Statement

# Parsing a smaller file takes less time than importing numpy for the scanner would.
SMALLEST_SCANNED = 1_000_000
MAX_LISTED_FAULTS = 20
_PROSE_LETTERS = 5_000


def is_worth_scanning(size: int, encoding: str) -> bool:
    return size >= SMALLEST_SCANNED and is_utf8(encoding)


def read(reading: Reading) -> None:
    runner = StatementRunner(reading)
    size = size_of(reading.file)
    if is_worth_scanning(size, reading.options.encoding):
        from semantic_db.files.sw_bulk import BulkLoad, ScannedFile

        text = reading.file.read(READ_BYTES).decode(errors="replace")
        reading.file.seek(0)
        _refuse_other_text(reading.name, text)
        scanned = ScannedFile(reading.name, reading.file, size)
        if reading.machine.warnings.is_strict:
            runner.record_replacements(scanned.entries_to_check())
        BulkLoad(scanned, runner).run()
    else:
        text = read_statements(reading.name, reading.file, reading.options.encoding)
        _refuse_other_text(reading.name, text)
        if reading.machine.warnings.is_strict:
            runner.record_replacements(file_entries(numbered(reading.name, text)))
        with progress.task(f"loading {reading.name}", text.count("\n") + 1) as task:
            for entry in file_entries(numbered(reading.name, text)):
                runner.run(runner.parse(entry))
                task.done = entry.line.number
    learn_headings(reading.machine.knowledge, text[:READ_BYTES])
    runner.finish()


def _refuse_other_text(name: str, start: str) -> None:
    """Otherwise each of its words would get a warning."""
    if start.lstrip("\ufeff \r\n").startswith(("<mediawiki", "<?xml")):
        raise FileError(
            f"{name} holds XML, not rules; if it is a MediaWiki dump, give --format xml"
        )
    if "multistream-index" in name and "=>" not in start:
        raise FileError(f"{name} is the index of a dump; take the file with .xml in its name")
    if name.lower().endswith((".txt", ".md")) and "=>" not in start and len(start) > _PROSE_LETTERS:
        raise FileError(
            f"{name} holds no rules; for its words use sdb words or load-text, for documents name "
            "its folder, and for a table give --format or --edges"
        )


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
            return FORMATS[self.reading.extension].in_our_language(parse(entry))
        except SemanticDBError as fault:
            self._record(fault, entry.line)
            # Faults are reported last, so a warning that follows from one would come before it.
            self.machine.warnings.note_attempts(filter(None, [seeming_operator(entry.line.text)]))
            return None

    def record_replacements(self, entries: Iterable[Entry]) -> None:
        """Take as faults the rules that replace one that nothing has used."""
        from semantic_db.evaluator.replaced_rules import replaced_rules

        def statement_of(entry: Entry) -> Statement | None:
            with suppress(SemanticDBError):
                return parse(entry)
            return None

        for fault in replaced_rules(self.machine.registry, map(statement_of, entries)):
            assert fault.line
            self._record(fault, fault.line)

    def run(self, statement: Statement | None) -> None:
        if statement is None:
            return
        try:
            value = run_outlined(self.machine, statement, self.reading.passages)
        except SemanticDBError as fault:
            self._record(fault, statement.line)
            return
        if self.reading.print_queries and isinstance(statement, Question):
            self.machine.output.print_answer(value or (), self.machine.table_behind(value or ()))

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
