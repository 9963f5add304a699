"""Report the faults in files, with their places. Nothing in them is run."""

import os
from collections.abc import Iterable, Iterator

from semantic_db import progress
from semantic_db.cli.arguments import Parser, add_reading_options, reading_options
from semantic_db.commands.registry import Invocation, is_refused_in_files, recognise
from semantic_db.database import SemanticDB
from semantic_db.errors import Line, ParseError, SemanticDBError
from semantic_db.evaluator.registry import REGISTRY, Form
from semantic_db.files.formats import Format, Reading, ReadOptions
from semantic_db.files.manager import expanded, explained
from semantic_db.files.sw.statements import MAX_LISTED_FAULTS, StatementRunner
from semantic_db.files.text import decode, is_utf8
from semantic_db.output import Output
from semantic_db.store import thresholds
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import tree
from semantic_db.syntax.lines import Entry, file_entries, numbered
from semantic_db.syntax.parser import parse, parse_expression


def main(arguments: list[str]) -> int:
    parser = Parser("sdb check", __doc__)
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a knowledge file or script")
    add("--script", action="store_true", help="allow commands, as sdb run does")
    add_reading_options(parser)
    options = parser.parse_intermixed_args(arguments)
    checker = _Checker(Output(), options.script, reading_options(options))
    for name in options.files:
        checker.check_file(name)
    checker.warn_of_unknown_functions()
    return int(checker.has_failed)


class _Checker:
    def __init__(self, output: Output, allows_commands: bool, options: ReadOptions) -> None:
        self.has_failed = False
        self._output = output
        self._allows_commands = allows_commands
        self._options = options
        # By name and number of arguments. An operator can be called with one.
        self._defined: set[tuple[str, int]] = set()
        self._calls: list[tuple[str, int, Line, int]] = []

    def check_file(self, name: str) -> None:
        try:
            with explained(f"cannot read {name}"), progress.task(f"checking {name}"):
                if Format.of(expanded(name), self._options).holds_statements:
                    for entry in self._entries(name):
                        self._report(self._entry_faults(entry))
                else:
                    self._check_by_loading(name)
        except SemanticDBError as fault:
            self._report([fault])

    def warn_of_unknown_functions(self) -> None:
        for name, arity, line, column in self._calls:
            if (name, arity) not in self._defined:
                doubt = REGISTRY.unknown(name, Form.CALL, arity)
                doubt.message += ", unless another file defines it"
                doubt.locate(line, column)
                self._output.warning(str(doubt))

    def _report(self, faults: Iterable[SemanticDBError]) -> None:
        for fault in sorted(faults, key=lambda x: (x.line.number if x.line else 0, x.column or 0)):
            self.has_failed = True
            self._output.error(fault)

    def _entries(self, name: str) -> Iterator[Entry]:
        """The entries that may hold a fault."""
        path = expanded(name)
        kind, encoding = Format.of(path), self._options.encoding
        with path.open("rb") as raw, kind.expanded(name, raw) as file:
            size = os.fstat(file.fileno()).st_size
            if size < thresholds.BULK_BYTES or not is_utf8(encoding):
                return file_entries(numbered(name, decode(name, file.read(), encoding)))
            from semantic_db.files.sw.skimming import Skimmer

            machine = SemanticDB().session.machine
            reading = Reading(machine, name, path, file, kind.extension, is_refused_in_files)
            skimmer = Skimmer(StatementRunner(reading), name, file, size)
        self._defined.update((op, 1) for op in skimmer.scan.operators)
        return skimmer.other_entries()

    def _check_by_loading(self, name: str) -> None:
        """These formats hold rules and no statements, so loading one runs nothing."""
        scratch = SemanticDB()
        scratch.session.files.load(name, self._options)
        for context in scratch.session.machine.knowledge.contexts.values():
            self._defined.update((op, 1) for op in context.operators)
            rules = [rule for each in context.operators.values() for _, rule in each.edits()]
            for stars, functions in context.functions.items():
                self._defined.update((op, stars) for op in functions)
                rules += functions.values()
            for rule in rules:
                if isinstance(rule, StoredRule):
                    self._report(self._tree_faults(rule.body))

    def _entry_faults(self, entry: Entry) -> Iterator[SemanticDBError]:
        may_be_command = self._allows_commands or is_refused_in_files(entry.line.text)
        if may_be_command and (invocation := recognise(entry.line)):
            try:
                yield from self._command_faults(invocation)
            except SemanticDBError as fault:
                fault.locate(entry.line)
                yield fault
            return
        for _ in range(MAX_LISTED_FAULTS):
            try:
                yield from self._tree_faults(parse(entry))
                return
            except SemanticDBError as fault:
                fault.locate(entry.line)
                yield fault
                if fault.line not in entry.body:
                    return
                # Parsing stops at a body's first fault, so that line is blanked to find the rest.
                body = [_blanked(line) if line == fault.line else line for line in entry.body]
                entry = Entry(entry.line, tuple(body))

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
                yield from self._tree_faults(tree.Query(parse_expression(line, column), line))

    def _tree_faults(self, root: tree.Node) -> Iterator[SemanticDBError]:
        calls = []
        for node in tree.walk(root):
            if isinstance(node, tree.Learn | tree.Store):
                stars = node.subject.count if isinstance(node.subject, tree.Stars) else 1
                self._defined.add((node.op, stars))
            for part, line in _own_parts(node):
                if isinstance(part, tree.Compound) and (fault := _parameter_fault(part)):
                    fault.locate(line, part.column)
                    yield fault
                elif isinstance(part, tree.Call) and not _is_built_in(part):
                    calls.append((part.name, len(part.arguments), line, part.column))
        self._calls += sorted(calls, key=lambda call: call[2:])


def _own_parts(node: tree.Node) -> Iterator[tuple[tree.Node, Line]]:
    """If the node is a statement, what stands on its line, leaving out any statements within."""
    if line := getattr(node, "line", None):
        for member in vars(node).values():
            if isinstance(member, tree.Node) and not isinstance(member, tree.Body):
                yield from ((part, line) for part in tree.walk(member))


def _parameter_fault(node: tree.Compound) -> SemanticDBError | None:
    builtin = REGISTRY.find(node.name, Form.PARAMETERS, len(node.parameters))
    if builtin is None:
        return REGISTRY.unknown(node.name, Form.PARAMETERS, len(node.parameters))
    try:
        builtin.read(node.name, node.parameters)
    except SemanticDBError as fault:
        return fault
    return None


def _is_built_in(call: tree.Call) -> bool:
    arity = len(call.arguments)
    is_plain = arity == 1 and REGISTRY.find(call.name, Form.PLAIN)
    return bool(is_plain or REGISTRY.find(call.name, Form.CALL, arity))


def _blanked(line: Line) -> Line:
    indent = len(line.text) - len(line.text.lstrip())
    return line._replace(text=line.text[:indent] + "|>")
