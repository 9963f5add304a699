"""A session: a machine, its files, and the console's memory of what was typed."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import semantic_db.operators  # noqa: F401  (registers the built-ins)
from semantic_db.commands.default_ket import with_default_ket
from semantic_db.commands.hints import Hints, nearly_a_command
from semantic_db.commands.instructions import Instruction, as_meant, read_instruction
from semantic_db.commands.registry import Argument, Invocation, is_refused_in_files
from semantic_db.errors import SemanticDBError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.workspace import FileManager
from semantic_db.output import Output
from semantic_db.recursion import with_room_for_frames
from semantic_db.results.tables import Table
from semantic_db.syntax import tree
from semantic_db.syntax.lines import BLANKS, Entry
from semantic_db.syntax.lint import order_surprises
from semantic_db.syntax.parser import parse_expression
from semantic_db.values.kets import EMPTY, Value

Result = TypeVar("Result")

_REMEMBERED_LINES = 10_000


class Quit(Exception):
    """The `quit` command was given."""


class Session:
    def __init__(self, output: Output, seed: int | None = None, strict: bool = False) -> None:
        self.output = output
        self.machine = Machine(output, seed, strict)
        self.files = FileManager(self.machine, is_refused_in_files)
        self.machine.load_file = self.files.load_ordinary
        self.hints = Hints(self.machine)
        self.history: deque[str] = deque(maxlen=_REMEMBERED_LINES)
        self.shows_times = True
        self.default_ket: Value = EMPTY
        self.last_value: Value = EMPTY
        # The table that the last value stands for, if it does.
        self.last_table: Table | None = None
        self.last_statement: tree.Statement | None = None
        self._warnings_before = 0

    def reset(self) -> None:
        self.machine.knowledge.reset()
        self.default_ket = self.last_value = EMPTY
        self.last_statement = None

    def read(self, entry: Entry) -> Instruction:
        return read_instruction(self.machine, entry)

    def read_all(self, entries: Iterable[Entry]) -> list[Instruction]:
        """Read a whole script, so that a mistake anywhere stops it before anything has run."""
        return [self.read(entry) for entry in entries]

    def execute(self, instruction: Instruction) -> Value | None:
        """Carry out a statement or a command. Gives the value that a console would print."""
        instruction = as_meant(self.machine.context, instruction)
        self.machine.last_table = None
        if isinstance(instruction, Invocation) and not instruction.command.is_recorded:
            value = self._execute(instruction)
        else:
            # What a statement's bodies had learned before an error stays.
            text, work = instruction.line.text.strip(BLANKS), partial(self._execute, instruction)
            value = self.machine.knowledge.transact(text, work, SemanticDBError)
        if value is not None:
            self.last_table = self.machine.table_behind(value)
        return value

    def explain_empty(self, instruction: Instruction) -> None:
        """After something typed gave `|>`, name the slip that is the likely cause, if any."""
        if isinstance(query := as_meant(self.machine.context, instruction), tree.Query):
            has_warned = self.machine.warnings.count > self._warnings_before
            self.hints.explain_empty(with_default_ket(query, self.default_ket), has_warned)

    def change(
        self, description: str, work: Callable[[], Result], *commit_on: type[Exception]
    ) -> Result:
        """Do some work as one step that `undo` can take back."""
        machine = self.machine
        return machine.knowledge.transact(description, partial(machine.guarded, work), *commit_on)

    def _execute(self, instruction: Instruction) -> Value | None:
        if isinstance(instruction, Invocation):
            work, arguments = instruction.command.work, instruction.arguments
            return self.machine.guarded(lambda: work(self, *arguments), instruction.line)
        self.last_statement = instruction
        for message, line in order_surprises(instruction):
            self.machine.guarded(partial(self.machine.warnings.warn, message), line)
        self._warnings_before = self.machine.warnings.count
        if not isinstance(instruction, tree.Question):
            self.machine.run(instruction)
            return None
        slip = None
        if isinstance(instruction, tree.Query):
            slip = nearly_a_command(self.machine, instruction)
            instruction = with_default_ket(instruction, self.default_ket)
        self.last_value = with_room_for_frames(lambda: self.machine.run(instruction, slip) or EMPTY)
        return self.last_value

    def evaluate(self, argument: Argument) -> Value:
        """The value of a command's argument."""
        query = tree.Query(parse_expression(argument.line, argument.column), argument.line)
        return self.machine.run(query) or EMPTY
