"""`%sw`, `%%sw` and `%sw_db`."""

import re
import textwrap
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from keyword import iskeyword
from typing import Any

from IPython.core.magic import needs_local_scope, no_var_expand

from semantic_db.commands.instructions import Instruction
from semantic_db.commands.session import Quit
from semantic_db.database import SemanticDB
from semantic_db.errors import EvaluationError, ParseError, SemanticDBError
from semantic_db.extending import operator
from semantic_db.notebook.output import NotebookOutput
from semantic_db.notebook.variables import Variables
from semantic_db.results.public import KetSequence, Superposition, checked_label, from_value
from semantic_db.syntax.lines import file_entries, numbered, outline
from semantic_db.text.escapes import harmless
from semantic_db.values.kets import EMPTY, Value

_OUT_OPTION = re.compile(r"-o\s+(\S+)")
_DOLLAR_NAME = re.compile(r"\$(\w+)")
# What an operator gives when its real answer is the thing that it displayed.
_RECEIPTS = [({label: 1.0},) for label in ("table", "plot")]


class Magics:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._output = NotebookOutput()
        self._variables = Variables(shell.user_ns)
        self._db = SemanticDB(output=self._output)

    def register(self) -> None:
        operator("py", on="none")(self._variables.read)
        self._shell.register_magic_function(self.sw, "line_cell")
        self._shell.register_magic_function(self.sw_db, "line")

    @no_var_expand  # type: ignore[untyped-decorator]
    @needs_local_scope  # type: ignore[untyped-decorator]
    def sw(
        self, line: str, cell: str | None = None, local_ns: dict[str, Any] | None = None
    ) -> Superposition | KetSequence | None:
        """Run statements and commands. In them, py[name] is the value of a Python variable.

        result = %sw friends py[who]

        %%sw -o result
        friends |Fred> => |Sam> + |Mary>
        friends |Fred>
        """
        self._variables.namespace = ChainMap(local_ns or {}, self._shell.user_ns)
        try:
            with _briefly_failing(), self._displaying():
                name = None if cell is None else _variable_to_set(line.strip())
                value = self._run(line if cell is None else cell, is_kept=name is not None)
        finally:
            self._variables.namespace = self._shell.user_ns
        table = self._db.session.last_table
        if name is None:
            return None if value is None else from_value(value, table)
        self._shell.user_ns[name] = from_value(value or EMPTY, table if value else None)
        return None

    @no_var_expand  # type: ignore[untyped-decorator]
    def sw_db(self, line: str) -> SemanticDB:
        """Give the SemanticDB that %sw uses. `%sw_db mine` first makes it the variable `mine`."""
        if name := line.strip():
            with _briefly_failing():
                if not isinstance(db := self._shell.user_ns.get(name), SemanticDB):
                    raise EvaluationError(f"{name} is not a variable that holds a SemanticDB")
            self._db = db
        return self._db

    def _run(self, text: str, is_kept: bool) -> Value | None:
        """Display each value, except one that ends the text: that is given back."""
        session, output = self._db.session, self._output
        instructions = self._read(textwrap.dedent(checked_label(text)))
        self._variables.allow_those_in(text)
        session.history.append(text.strip())
        last = None
        with suppress(Quit):
            for instruction in instructions:
                displays = output.displays
                if (value := session.execute(instruction)) is None:
                    continue
                last = output.last_value = value
                if not value:
                    session.explain_empty(instruction)
                if output.displays > displays and value in _RECEIPTS:
                    continue
                if instruction is instructions[-1]:
                    return value
                output.print_value(value)
        return last if is_kept else None

    def _read(self, text: str) -> list[Instruction]:
        try:
            return self._db.session.read_all(file_entries(numbered("<cell>", text)))
        except ParseError as error:
            if error.line and (variable := _DOLLAR_NAME.search(outline(error.line.text))):
                error.message += f"; a Python variable is written py[{variable[1]}]"
            raise

    @contextmanager
    def _displaying(self) -> Iterator[None]:
        """A user's own database gets its own output back afterwards."""
        session = self._db.session
        own = session.output
        session.output = session.machine.output = self._output
        try:
            yield
        finally:
            session.output = session.machine.output = own


def _variable_to_set(options: str) -> str | None:
    if not options:
        return None
    match = _OUT_OPTION.fullmatch(options)
    if not match or not match[1].isidentifier() or iskeyword(match[1]):
        raise ParseError("only -o and a variable's name may follow %%sw; statements go below it")
    return match[1]


@contextmanager
def _briefly_failing() -> Iterator[None]:
    """An error still fails the cell, but IPython shows its message in place of a traceback."""
    try:
        yield
    except SemanticDBError as error:
        lines = harmless(f"error: {error}").split("\n")
        error._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
        raise
