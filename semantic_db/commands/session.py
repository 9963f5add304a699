"""A session: a machine, its files, and the console's memory of what was typed."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar
from weakref import WeakSet

import semantic_db.operators  # noqa: F401  (registers the built-ins)
from semantic_db.commands.hints import Hints, mistyped_command
from semantic_db.commands.registry import Argument, Invocation, is_command, recognise
from semantic_db.errors import FileError, ParseError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.manager import FileManager, explained
from semantic_db.output import Output
from semantic_db.recursion import with_room_for_frames
from semantic_db.store.journal import Journal
from semantic_db.syntax import tree
from semantic_db.syntax.lines import BLANKS, Entry, outline
from semantic_db.syntax.parser import parse, parse_expression
from semantic_db.values.kets import EMPTY, Value

Result = TypeVar("Result")
Instruction = tree.Statement | Invocation

_REMEMBERED_LINES = 10_000
# These are also likely names for operators, so in a file, or once they have rules, they are that.
_GIVES_WAY = re.compile(
    r"[ \t]*((?:examples?|trace(?=[ \t]+[^ \t]))(?![\w-])|help(?=[ \t]+(?!--)\S)"
    r"|export(?![\w-]|.*\.(?i:csv|tsv|jsonl|parquet)\b[^>]*$)"
    r"|draw(?![\w\[-]|.*\.(?i:svg|png|dot)\b[^>]*$))"
)
_HELP_ON_ARROW = re.compile(r"([ \t]*help[ \t]+)([+.#!]?=>)[ \t]*")

# The machines in use, whose compiled rules go stale when a Python program adds a built-in.
MACHINES: WeakSet[Machine] = WeakSet()


class Quit(Exception):
    """The `quit` command was given."""


def is_refused_in_files(text: str) -> bool:
    return is_command(text) and not _GIVES_WAY.match(text)


class Session:
    def __init__(self, output: Output, seed: int | None = None) -> None:
        self.output = output
        self.machine = Machine(output, seed)
        self.files = FileManager(self.machine, is_refused_in_files)
        self.machine.load_file = self._load_ordinary_file
        MACHINES.add(self.machine)
        self.journal = Journal(self.machine.knowledge)
        self.files.on_save = self.journal.note_save
        self.hints = Hints(self.machine)
        self.history: deque[str] = deque(maxlen=_REMEMBERED_LINES)
        self.shows_times = True
        self.default_ket: Value = EMPTY
        self.last_value: Value = EMPTY
        self.last_statement: tree.Statement | None = None

    def reset(self) -> None:
        self.machine.knowledge.reset()
        self.default_ket = self.last_value = EMPTY
        self.last_statement = None

    def read(self, entry: Entry) -> Instruction:
        line = entry.line
        if not entry.body and (arrow := _HELP_ON_ARROW.fullmatch(line.text)):
            line = line._replace(text=f'{arrow[1]}"{arrow[2]}"')
        try:
            return recognise(line) or parse(entry)
        except ParseError:
            is_statement = "|" in line.text or "=>" in line.text
            if not is_statement and (hint := mistyped_command(self.machine.context, line.text)):
                raise ParseError(hint, line, len(line.text) - len(line.text.lstrip())) from None
            raise

    def read_all(self, entries: Iterable[Entry]) -> list[Instruction]:
        """Read a whole script, so that a mistake anywhere stops it before anything has run."""
        return [self.read(entry) for entry in entries]

    def execute(self, instruction: Instruction) -> Value | None:
        """Carry out a statement or a command. Gives the value that a console would print."""
        instruction = self._meant(instruction)
        if isinstance(instruction, Invocation) and not instruction.command.is_recorded:
            return self._execute(instruction)
        with self.journal.recording(instruction.line.text.strip(BLANKS)):
            return self._execute(instruction)

    def explain_empty(self, instruction: Instruction) -> None:
        """After something typed gave `|>`, name the slip that is the likely cause, if any."""
        if isinstance(query := self._meant(instruction), tree.Query):
            self.hints.explain_empty(self._with_default_ket(query))

    def _meant(self, instruction: Instruction) -> Instruction:
        word = isinstance(instruction, Invocation) and _GIVES_WAY.match(instruction.line.text)
        if word and self.machine.context.uses_name(word[1]):
            with suppress(ParseError):
                return parse(Entry(instruction.line))
        return instruction

    def change(self, description: str, work: Callable[[], Result]) -> Result:
        """Do some work as one step that `undo` can take back."""
        with self.journal.recording(description):
            return self.machine.guarded(work)

    def _execute(self, instruction: Instruction) -> Value | None:
        if isinstance(instruction, Invocation):
            work, arguments = instruction.command.work, instruction.arguments
            return self.machine.guarded(lambda: work(self, *arguments), instruction.line)
        self.last_statement = instruction
        if not isinstance(instruction, tree.Question):
            self.machine.run(instruction)
            return None
        if isinstance(instruction, tree.Query):
            instruction = self._with_default_ket(instruction)
        self.last_value = with_room_for_frames(lambda: self.machine.run(instruction) or EMPTY)
        return self.last_value

    def evaluate(self, argument: Argument) -> Value:
        """The value of a command's argument."""
        query = tree.Query(parse_expression(argument.line, argument.column), argument.line)
        return self.machine.run(query) or EMPTY

    def _load_ordinary_file(self, name: str) -> None:
        """A stranger's file can ask for this, and reading a device or a pipe may never end."""
        path = self.files.path_of(name)
        with explained(f"cannot read {name}"):
            if path.exists() and not path.is_file():
                raise FileError(f"cannot read {name}: it is a folder, device or pipe, not a file")
        self.files.load(name)

    def _with_default_ket(self, query: tree.Query) -> tree.Query:
        if not self.default_ket or "|>" in outline(query.line.text):
            return query
        operand = tree.Literal(self.default_ket)

        def given_operands(chain: tree.Chain) -> tree.Chain:
            return tree.Chain(tuple(replace(term, operand=operand) for term in chain.terms))

        return replace(query, expression=tree.map_chains(query.expression, given_operands))
