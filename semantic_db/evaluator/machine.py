"""The machine: it runs statements, and compiles each stored rule when it is first called."""

import sys
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from semantic_db.errors import EvaluationError, Line, SemanticDBError
from semantic_db.evaluator.clock import Clock
from semantic_db.evaluator.compiler import compile_body, run_top_level
from semantic_db.evaluator.operator_names import uses_in
from semantic_db.evaluator.runtime import Code, Frame, Runtime
from semantic_db.evaluator.warnings import Running
from semantic_db.limits import MAX_RULE_DEPTH
from semantic_db.output import Output
from semantic_db.recursion import from_host, is_stack_deep, with_room
from semantic_db.results.tables import Table
from semantic_db.store.rules import StoredRule
from semantic_db.syntax.tree import Statement
from semantic_db.values.kets import Kets, Value

if TYPE_CHECKING:
    from random import Random

Result = TypeVar("Result")

_NOT_COMPILED: Any = None, None, None
# So few, as for the statements of a file, are no recursion and need no look at the stack.
_USUAL_GUARDS = 3


class Machine(Runtime):
    def __init__(self, output: Output, seed: int | None = None, strict: bool = False) -> None:
        super().__init__(output, strict)
        # Set by the session, which has the files. It takes a name and a folder to stay in.
        self.load_file: Callable[[str, Path | None], None]
        # The last table that was shown, and the label of the ket that its operator gave.
        self.last_table: tuple[str, Table] | None = None
        self.clock = Clock()
        self._seed = seed
        # More than one while a statement runs a file, or a built-in calls its database.
        self._guards = 0
        self._forget_compiled_code()

    @cached_property
    def random(self) -> "Random":
        from random import Random

        return Random(self._seed)

    def run(self, statement: Statement, misreading: str | None = None) -> Value | None:
        """Run one statement, and give its value if it has one.

        `misreading` says what else it was likely meant as, in place of naming unknown operators.
        """

        def work() -> Value | None:
            if misreading:
                self.warnings.warn_instead(misreading, uses_in(self.registry, statement))
            return run_top_level(self, statement)

        return self.guarded(work, statement.line)

    def table_behind(self, value: Value) -> Table | None:
        """The last table, if this value is the ket that its operator gave."""
        label, table = self.last_table or ("", None)
        return table if len(value) == 1 and len(value[0]) == 1 and label in value[0] else None

    def guarded(self, work: Callable[[], Result], line: Line | None = None) -> Result:
        """Do some work, with every way it can fail turned into an error that has a location.

        Warnings count the work as one statement.
        """
        if self._registry_version != self.registry.version:
            self._forget_compiled_code()
        warnings = self.warnings
        outer, warnings.running = warnings.running, Running(line, self._depth)
        guards = self._guards
        try:
            self._guards = guards + 1
            if guards >= MAX_RULE_DEPTH:
                raise EvaluationError(
                    f"built-ins have called their database {MAX_RULE_DEPTH:,} calls deep; "
                    "one may be missing a base case"
                )
            if not guards:
                return from_host(work)
            return work() if guards < _USUAL_GUARDS else with_room(work)
        except SemanticDBError as failure:
            error = failure
        except RecursionError:
            error = EvaluationError(
                f"this nests too deeply for Python's recursion limit of {sys.getrecursionlimit():,}"
                "; call it from less deep, or use sys.setrecursionlimit"
            )
        except MemoryError:
            error = EvaluationError("there is not enough memory for this")
        except OverflowError:
            error = EvaluationError("a number is too large to hold")
        finally:
            warnings.running, self._guards = outer, guards
            if not self._depth:
                self._stacks.release()
        if line is not None:
            error.locate(line)
        raise error

    def run_body(self, op: str, rule: StoredRule, frame: Frame) -> Value:
        code: Code
        edition, code, calls_per_look = rule.code or _NOT_COMPILED
        if edition is not self._edition:
            code, calls_per_look = compile_body(self, rule.body, stars=len(frame) - 1)
            rule.code = self._edition, code, calls_per_look
        depth = self._depth = self._depth + 1
        folder = self.folder
        try:
            self.folder = rule.folder or folder
            if depth % calls_per_look:
                return code(frame)
            if depth >= MAX_RULE_DEPTH:
                raise EvaluationError(
                    f"the rule {op or 'with no name'} is nested {MAX_RULE_DEPTH:,} calls deep; "
                    "it may be missing a base case"
                )
            return self._stacks.run(partial(code, frame)) if is_stack_deep() else code(frame)
        finally:
            self._depth, self.folder = depth - 1, folder

    def _forget_compiled_code(self) -> None:
        """It holds on to whatever its names meant. A rule's code counts only in its own edition."""
        self._registry_version = self.registry.version
        self._edition = object()
        self._plain_steps, self._compounds = {}, {}

    def _recall_by_plan(self, op: str, kets: Kets) -> Value | None:
        from semantic_db.evaluator.plans import recall_by_plan

        return recall_by_plan(self, op, kets)
