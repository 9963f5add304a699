"""`SemanticDB`: the Python interface, and what the console and the command line are built on."""

import os
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from numbers import Integral
from threading import RLock
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

import semantic_db.commands  # noqa: F401  (registers the commands)
from semantic_db.commands.session import Quit, Session
from semantic_db.errors import EvaluationError, FaultyFileError
from semantic_db.evaluator.registry import Scope, Work
from semantic_db.extending import declare_function, declare_operator
from semantic_db.files.formats import ReadOptions
from semantic_db.files.results import write_result
from semantic_db.output import LibraryOutput, Output
from semantic_db.results.public import (
    Drawing,
    KetSequence,
    KetsLike,
    Matches,
    Superposition,
    checked_label,
    from_value,
    records_of,
    to_value,
)
from semantic_db.search import Finder, Match
from semantic_db.store.context import CONTEXT_LABEL, is_bookkeeping
from semantic_db.syntax.lines import file_entries, numbered
from semantic_db.values.kets import EMPTY, Value
from semantic_db.values.words import WINDOW

FileName = str | os.PathLike[str]
Result = TypeVar("Result")
Given = ParamSpec("Given")


def _locked(
    method: Callable[Concatenate["SemanticDB", Given], Result],
) -> Callable[Concatenate["SemanticDB", Given], Result]:
    @wraps(method)
    def holding_lock(self: "SemanticDB", /, *given: Given.args, **keywords: Given.kwargs) -> Result:
        with self._lock:
            return method(self, *given, **keywords)

    return holding_lock


class SemanticDB:
    """A set of contexts and their rules. Two of these share nothing, and threads take turns.

    Every failure is a `SemanticDBError`. `seed` fixes what the random built-ins draw. A likely
    mistake, such as an unknown operator, is a `SemanticDBWarning`, or with `strict` an error.
    """

    def __init__(
        self, *, seed: int | None = None, strict: bool = False, output: Output | None = None
    ) -> None:
        self.session = Session(output or LibraryOutput(), seed, strict)
        self._lock = RLock()

    @_locked
    def __repr__(self) -> str:
        rules = self.session.machine.context.rule_count()
        return f"<SemanticDB in context {self.context!r} with {rules:,} rules>"

    @property
    @_locked
    def context(self) -> str:
        """The name of the current context. Setting it switches, and creates it if need be."""
        return self.session.machine.context.name

    @context.setter
    @_locked
    def context(self, name: str) -> None:
        knowledge = self.session.machine.knowledge
        self.session.change(f"context {name}", lambda: knowledge.switch(checked_label(name)))

    @_locked
    def contexts(self) -> list[str]:
        """The names of the contexts, oldest first."""
        return list(self.session.machine.knowledge.contexts)

    @_locked
    def operators(self) -> list[str]:
        """The operators that have rules in this context, and then its functions."""
        context = self.session.machine.context
        names = dict.fromkeys([*context.operators(), *(name for name, _ in context.functions)])
        learned = context.changed_since(-1)
        return [name for name in names if name in learned]

    @_locked
    def kets(self, op: str | None = None) -> list[str]:
        """The labels that have a rule of their own for `op`, or for any operator."""
        context = self.session.machine.context
        ops = [] if op is None else [checked_label(op)]
        labels = list(context.holders(*ops))
        if CONTEXT_LABEL in labels and all(
            is_bookkeeping(each, CONTEXT_LABEL)
            for each in ops or context.operators_of(CONTEXT_LABEL)
        ):
            labels.remove(CONTEXT_LABEL)
        return labels

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep a block's changes as one step for `undo`, or none of them if it raises.

        Other threads wait until the block ends. Transactions may nest.
        """
        with self._lock, self.session.machine.knowledge.transaction("transaction"):
            yield

    def operator(self, *names: str, on: Scope) -> Callable[[Work], Work]:
        """As `semantic_db.operator`, for this database alone."""
        return declare_operator(self.session.machine.registry, names, on)

    def function(self, *names: str) -> Callable[[Work], Work]:
        """As `semantic_db.function`, for this database alone."""
        return declare_function(self.session.machine.registry, names)

    @_locked
    def run(self, text: str) -> Superposition | KetSequence:
        """Run statements and commands as a script, and give the last value.

        The text is parsed whole before any of it runs, and stops at its first error. The value
        prints as it does at the console.
        """
        if "\n" in checked_label(text):
            text = textwrap.dedent(text)
        last, table = EMPTY, None
        with suppress(Quit):
            for instruction in self.session.read_all(file_entries(numbered("<text>", text))):
                if (value := self.session.execute(instruction)) is not None:
                    last, table = value, self.session.last_table
        return from_value(last, table)

    @_locked
    def learn(self, op: str, label: str, value: KetsLike | KetSequence) -> None:
        """Do `op |label> => value`, so an empty value forgets. The label is taken as it is."""
        rule = checked_label(op), checked_label(label), to_value(value), ":=>"
        self.session.change(f"{op} |{label}> => ...", lambda: self.session.machine.learn(*rule))

    @_locked
    def recall(self, op: str, kets: KetsLike | KetSequence) -> Superposition | KetSequence:
        """Apply an operator to a label or a value. Rules come before a built-in of their name."""
        machine, name, value = self.session.machine, checked_label(op), to_value(kets)

        def apply() -> Value:
            machine.warnings.note_use(name)
            machine.last_table = None
            return machine.apply(name, value)

        answer = self.session.change(f"{op} ...", apply)
        return from_value(answer, machine.table_behind(answer))

    @_locked
    def similar(
        self,
        name: str,
        op: str | None = None,
        top: int | None = 30,
        *,
        measure: str | None = None,
        weight: str | None = None,
        direction: str | None = None,
        why: bool = False,
    ) -> list[Match]:
        """The names most like `name`, as `sdb similar` finds them. A `top` of None gives all.

        A name that is not a label stands for the nearest one. The first match is the name taken.
        """
        if top is not None and (not isinstance(top, Integral) or top < 1):
            raise EvaluationError(f"top must be a whole number, 1 or more, not {top!r}")
        machine = self.session.machine
        ops = None if op is None else (checked_label(op),)
        finder = Finder(machine, ops, measure, weight, direction)
        return self.session.change(
            f"similar {name}",
            lambda: Matches(finder.matches(finder.resolve(checked_label(name)), top, why)),
        )

    @_locked
    def export(self, result: KetsLike | KetSequence | list[Match], file: FileName) -> None:
        """Write what `run`, `recall` or `similar` gave as CSV, TSV, JSON Lines or Parquet."""
        files, rows = self.session.files, records_of(result)
        self.session.machine.guarded(lambda: write_result(files, os.fspath(file), rows))

    @_locked
    def load(
        self,
        file: FileName,
        *,
        encoding: str = "utf-8",
        edges: str | None = None,
        unquote: bool = False,
    ) -> None:
        """Learn a file's rules. With faulty statements, the rest are learned before the error.

        `edges` names the operator of a table with no header, and `unquote` decodes a table's
        percent-encoded names.
        """
        name, options = os.fspath(file), ReadOptions(encoding, edges, unquote)
        self.session.change(
            f"load {name}", lambda: self.session.files.load(name, options), FaultyFileError
        )

    @_locked
    def load_text(
        self, file: FileName, *, window: int | Literal["sentence"] = WINDOW, encoding: str = "utf-8"
    ) -> None:
        """Add the word counts of a text file or a folder of them, as `load-text` does."""
        from semantic_db.files.texts import load_text

        files, name = self.session.files, os.fspath(file)
        self.session.change(f"load-text {name}", lambda: load_text(files, name, window, encoding))

    @_locked
    def draw(
        self,
        file: FileName | None = None,
        *,
        ops: Iterable[str] | None = None,
        around: str | None = None,
        depth: int = 1,
    ) -> Drawing:
        """The graph, which a notebook shows. With `file`, it is also written as SVG, PNG or DOT."""
        from semantic_db.files.picture import save_picture
        from semantic_db.results.subgraph import graph_of

        machine, chosen = self.session.machine, _operator_list(ops)
        graph = machine.guarded(lambda: graph_of(machine.context, chosen, around, depth))
        if file is not None:
            machine.guarded(lambda: save_picture(self.session.files, os.fspath(file), graph))
        return Drawing(*graph)

    @_locked
    def save(
        self, file: FileName, *, ops: Iterable[str] | None = None, multi: bool = False
    ) -> None:
        """Write this context, or every one if `multi`; with `ops`, only those operators' rules."""
        chosen = _operator_list(ops)
        self.session.machine.guarded(
            lambda: self.session.files.save(os.fspath(file), multi, chosen)
        )

    @_locked
    def learn_frame(self, frame: Any, *, edges: str | None = None) -> None:
        """Learn a pandas or polars DataFrame as `load` learns a table.

        `edges` names the operator of a frame of sources, targets and perhaps weights.
        """
        from semantic_db.files.frames import learn_frame

        self.session.change("learn_frame", lambda: learn_frame(self.session.machine, frame, edges))

    @_locked
    def learn_matrix(
        self, op: str, matrix: Any, rows: Iterable[object], columns: Iterable[object] | None = None
    ) -> None:
        """Learn each row of a scipy.sparse or numpy matrix as the `op` of that row's label.

        Without `columns`, the columns have the rows' labels.
        """
        from semantic_db.files.graphs import learn_matrix

        self.session.change(
            f"learn_matrix {op}",
            lambda: learn_matrix(self.session.machine, op, matrix, rows, columns),
        )

    @_locked
    def learn_graph(
        self, graph: Any, op: str | None = None, *, weight: str | None = "weight"
    ) -> None:
        """Learn the edges of a networkx graph, both ways if it is undirected.

        Without `op`, an edge's operator is its `operator` attribute, or else its key.
        """
        from semantic_db.files.graphs import learn_graph

        machine = self.session.machine
        self.session.change("learn_graph", lambda: learn_graph(machine, graph, op, weight))

    @_locked
    def to_pandas(self, ops: str | Iterable[str] | None = None) -> Any:
        """A DataFrame of the facts of `ops`, or of all: subject, operator, object, coefficient."""
        from semantic_db.files.frames import to_pandas

        return self.session.machine.guarded(lambda: to_pandas(self.session.machine, ops))

    @_locked
    def to_polars(self, ops: str | Iterable[str] | None = None) -> Any:
        """As `to_pandas`, for polars."""
        from semantic_db.files.frames import to_polars

        return self.session.machine.guarded(lambda: to_polars(self.session.machine, ops))

    @_locked
    def to_matrix(self, op: str, *, square: bool = False) -> tuple[Any, list[str], list[str]]:
        """An operator as a scipy `csr_array`, with the labels of its rows and of its columns.

        With `square`, rows and columns have the same labels, as in an adjacency matrix.
        """
        from semantic_db.files.graphs import to_matrix

        return self.session.machine.guarded(lambda: to_matrix(self.session.machine, op, square))

    @_locked
    def to_networkx(self, ops: str | Iterable[str] | None = None, *, directed: bool = True) -> Any:
        """A multigraph with an edge for each fact, keyed by its operator and with a `weight`."""
        from semantic_db.files.graphs import to_networkx

        machine = self.session.machine
        return machine.guarded(lambda: to_networkx(machine, ops, directed))


def _operator_list(ops: Iterable[str] | None) -> list[str] | None:
    return None if ops is None else [ops] if isinstance(ops, str) else list(ops)
