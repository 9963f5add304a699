"""IPython and Jupyter: `%sw`, `%%sw`, `%sw_db` and `py[name]`, and how results are displayed.

Only `%load_ext semantic_db` imports this.
"""

import re
import textwrap
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from keyword import iskeyword
from numbers import Integral, Real
from typing import Any

from IPython.core.magic import needs_local_scope, no_var_expand
from IPython.display import display

from semantic_db.commands.registry import Instruction, Quit
from semantic_db.commands.session import RECEIPTS, Outcome
from semantic_db.database import SemanticDB
from semantic_db.errors import EvaluationError, ParseError, SemanticDBError
from semantic_db.extending import operator
from semantic_db.output import Output
from semantic_db.results import Result
from semantic_db.results.html import table_html
from semantic_db.results.pictures import BarChart, Graph
from semantic_db.results.public import KetSequence, Superposition, checked_label, from_value
from semantic_db.results.rankings import Match
from semantic_db.results.svg_png import svg
from semantic_db.results.tables import Table
from semantic_db.results.text import text_lines
from semantic_db.syntax.lines import file_entries, numbered, outline
from semantic_db.text.terminal import harmless
from semantic_db.values.kets import EMPTY, Value
from semantic_db.values.numbers import full_form

_OUT_OPTION = re.compile(r"-o\s+(\S+)")
_DOLLAR_NAME = re.compile(r"\$(\w+)")
_LINES_SHOWN = 2000
_MENTION = re.compile(r'\bpy\[[ \t]*"?(\w+)')


class Magics:
    shows_times = False

    def __init__(self, shell: Any) -> None:
        self.history: list[str] = []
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
            with _briefly_failing(), self._db.redirected(self._output):
                name = None if cell is None else _variable_to_set(line.strip())
                outcome = self._run(line if cell is None else cell, is_kept=name is not None)
        finally:
            self._variables.namespace = self._shell.user_ns
        if name is None:
            return None if outcome is None else from_value(*outcome)
        self._shell.user_ns[name] = from_value(*outcome or Outcome(EMPTY))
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

    def _run(self, text: str, is_kept: bool) -> Outcome | None:
        """Display each value, except one that ends the text: that is given back."""
        db, output = self._db, self._output
        instructions = self._read(textwrap.dedent(checked_label(text)))
        self._variables.allow_those_in(text)
        self.history.append(text.strip())
        last = None
        with suppress(Quit):
            for instruction in instructions:
                displays = output.displays
                if (outcome := db.execute(instruction, self)) is None:
                    continue
                last, value = outcome, outcome.value
                output.last_value = value
                if not value and (hint := db.explain_empty(instruction)):
                    output.note(hint)
                if output.displays > displays and value in RECEIPTS:
                    continue
                if instruction is instructions[-1]:
                    return outcome
                output.print_value(value)
        return last if is_kept else None

    def _read(self, text: str) -> list[Instruction]:
        try:
            return list(map(self._db.parse, file_entries(numbered("<cell>", text))))
        except ParseError as error:
            if error.line and (variable := _DOLLAR_NAME.search(outline(error.line.text))):
                error.message += f"; a Python variable is written py[{variable[1]}]"
            raise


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


class NotebookOutput(Output):
    def __init__(self) -> None:
        self.displays = 0

    def print(self, text: str = "") -> None:
        # A notebook obeys colour codes and backspaces, as a terminal does.
        super().print(harmless(text))

    def message(self, text: str) -> None:
        super().message(harmless(text))

    def print_lines(self, lines: Iterable[str], total: str = "") -> None:
        if shown := _first_lines(lines, total):
            self.print("\n".join(shown))

    def print_value(self, value: Value, whole: bool = False) -> None:
        if whole:
            super().print_value(value)
        else:
            display(from_value(value))

    def show(self, result: Result) -> None:
        if isinstance(result, Table):
            forms = {"text/html": table_html(result)}
        elif isinstance(result, Graph | BarChart):
            forms = {"image/svg+xml": svg(result)}
        else:
            super().show(result)
            return
        forms["text/plain"] = harmless("\n".join(_first_lines(text_lines(result))))
        display(forms, raw=True)
        self.displays += 1


def _first_lines(lines: Iterable[str], total: str = "") -> list[str]:
    shown = list(islice(lines, _LINES_SHOWN + 1))
    if len(shown) > _LINES_SHOWN:
        shown[-1] = f"... cut short after {_LINES_SHOWN:,} lines{total and f': {total} in all'}"
    return shown


class Variables:
    """`py[name]`. Only the variables that a cell has named, so a loaded file cannot read others."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self.namespace = namespace
        self._named: set[str] = set()

    def allow_those_in(self, text: str) -> None:
        self._named.update(_MENTION.findall(text))

    def read(self, name: str) -> Superposition | KetSequence:
        """In a notebook, the value of a Python variable."""
        if name not in self._named:
            raise EvaluationError(f"py[{name}] is not written in any %sw line or %%sw cell so far")
        if name not in self.namespace:
            raise EvaluationError(f"there is no Python variable called {name}")
        try:
            return _as_value(self.namespace[name])
        except EvaluationError as fault:
            raise EvaluationError(f"py[{name}] cannot be used: {fault}") from None


def _as_value(given: Any) -> Superposition | KetSequence:
    if isinstance(given, Superposition | KetSequence):
        return given
    if isinstance(given, list):
        return Superposition(map(_as_term, given))
    return Superposition(_as_term(given) if isinstance(given, Real) else given)


def _as_term(item: Any) -> Any:
    if isinstance(item, Match):
        return item.label, item.score
    if isinstance(item, bool):
        return "yes" if item else "no"
    if isinstance(item, Real):
        return full_form(int(item) if isinstance(item, Integral) else float(item))
    return item
