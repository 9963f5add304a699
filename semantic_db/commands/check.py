"""`sdb check`: reading knowledge files and scripts for their faults, and running nothing."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from semantic_db import progress
from semantic_db.commands.registry import Invocation, first_word, is_refused_in_files, recognise
from semantic_db.commands.session import Session, nearly_a_command
from semantic_db.errors import Line, ParseError, SemanticDBError
from semantic_db.evaluator.checks import Checker, position
from semantic_db.evaluator.operator_names import ANY_OPERATOR
from semantic_db.files.formats import Format
from semantic_db.files.line_limit import read_statements
from semantic_db.files.options import ReadOptions
from semantic_db.files.streams import expanded, explained, opened, size_of
from semantic_db.files.sw_reader import MAX_LISTED_FAULTS, is_worth_scanning
from semantic_db.syntax import tree
from semantic_db.syntax.lines import Entry, file_entries, first_column, numbered
from semantic_db.syntax.parser import parse, parse_expression

# The commands that learn rules from somewhere else.
_LOADING = ("load", "line-load", "load-text", "web-load", "example")


class FileChecker:
    """Reads files for a `Checker`, and prints what it finds."""

    def __init__(self, session: Session, allows_commands: bool, options: ReadOptions) -> None:
        self._checker = Checker(session.machine.registry)
        self._machine, self._output = session.machine, session.output
        self._is_strict = session.machine.warnings.is_strict
        self._allows_commands = allows_commands
        self._options = options
        self._has_failed = False
        # The files that scripts load.
        self._loaded: dict[str, None] = {}

    def check(self, names: Iterable[str]) -> bool:
        """Says whether there was no error."""
        for name in names:
            self._check_file(name)
        self._read_loaded_files()
        if self._is_strict:
            self._report(self._checker.warnings())
        else:
            for warning in self._checker.warnings():
                self._output.warning(str(warning))
        if note := self._checker.note():
            self._output.note(note)
        return not self._has_failed

    def _report(self, faults: Iterable[SemanticDBError]) -> None:
        for fault in faults:
            self._has_failed = True
            self._output.error(fault)

    def _check_file(self, name: str) -> None:
        try:
            with explained(f"cannot read {name}"), progress.task(f"checking {name}"):
                for part in self._parts(name, self._options):
                    if isinstance(part, Entry):
                        self._report(sorted(self._entry_faults(part), key=position))
                    else:
                        self._report(sorted(self._checker.check(part), key=position))
        except SemanticDBError as fault:
            self._report([fault])

    def _read_loaded_files(self) -> None:
        """They are read only for the operators that they define."""
        for name in self._loaded:
            try:
                with explained(f"cannot read {name}"):
                    # It may be a pipe, or one that the script writes first.
                    if not expanded(name).is_file():
                        raise FileNotFoundError
                    for part in self._parts(name, ReadOptions()):
                        with suppress(SemanticDBError):
                            self._checker.note_rules(
                                parse(part) if isinstance(part, Entry) else part
                            )
            except SemanticDBError:
                self._checker.note_learned(ANY_OPERATOR)

    def _parts(self, name: str, options: ReadOptions) -> Iterator[Entry | tree.Body]:
        """What may hold a mistake. The checker is told of the file's other rules."""
        self._checker.begin_file()
        if Format.of(expanded(name), options).holds_statements:
            yield from self._entries(name, options.encoding)
            return
        # These formats hold rules and no statements, so loading one runs nothing.
        scratch = Session(self._output)
        scratch.files.load(name, **options._asdict())
        for context in scratch.machine.knowledge.contexts.values():
            yield from self._checker.note_context(context)

    def _entries(self, name: str, encoding: str) -> Iterator[Entry]:
        with opened(name) as file:
            if not is_worth_scanning(size := size_of(file), encoding):
                yield from file_entries(numbered(name, read_statements(name, file, encoding)))
                return
            from semantic_db.files.sw_bulk import ScannedFile

            yield from ScannedFile(name, file, size).entries_to_check()

    def _entry_faults(self, entry: Entry) -> Iterator[SemanticDBError]:
        may_be_command = self._allows_commands or is_refused_in_files(entry.line.text)
        if may_be_command and (invocation := recognise(entry.line)):
            self._note_command(invocation)
            try:
                yield from self._command_faults(invocation)
            except SemanticDBError as fault:
                fault.locate(entry.line)
                yield fault
            return
        for _ in range(MAX_LISTED_FAULTS):
            try:
                statement = parse(entry)
                if self._allows_commands and isinstance(statement, tree.Query):
                    self._note_mistyped_command(statement)
                yield from self._checker.check(statement)
                return
            except SemanticDBError as fault:
                fault.locate(entry.line)
                yield fault
                if fault.line not in entry.body:
                    self._checker.note_faulty(entry.line)
                    return
                # Parsing stops at a body's first fault, so that line is blanked to find the rest.
                body = [_blanked(line) if line == fault.line else line for line in entry.body]
                entry = Entry(entry.line, tuple(body))

    def _note_mistyped_command(self, query: tree.Query) -> None:
        if "|" not in query.line.text and (typo := nearly_a_command(self._machine, query)):
            self._checker.note_misreading(typo, query.line)

    def _note_command(self, invocation: Invocation) -> None:
        checker, line = self._checker, invocation.line
        checker.note_command()
        word = first_word(line.text)
        if word == "context" and invocation.arguments:
            checker.note_context_name(invocation.arguments[0].text)
        elif word == "create":
            checker.note_inverses(line.number)
        elif word in _LOADING and invocation.arguments:
            file = invocation.arguments[0]
            if "load FILE" in invocation.command.forms and file.ops is None:
                self._loaded[file.text] = None
            else:
                checker.note_any_learned(line, line.number)

    def _command_faults(self, invocation: Invocation) -> Iterator[SemanticDBError]:
        if not self._allows_commands:
            raise ParseError(
                "a knowledge file may not hold commands; if this is a script for sdb run, "
                "check it with --script"
            )
        # Only the forms that lack their argument, and so always fail, have no help.
        if not invocation.command.summary:
            raise ParseError("this command needs a name after it")
        forms = " ".join(invocation.command.forms)
        for text, line, column, _ in invocation.arguments:
            if "EXPR" in forms or ("x = TEXT" in forms and "|" in text):
                yield from self._checker.check(tree.Query(parse_expression(line, column), line))


def _blanked(line: Line) -> Line:
    return line._replace(text=line.text[: first_column(line.text)] + "|>")
