"""`SemanticDB`: the Python interface, and what the console and the command line are built on."""

import os
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal

import semantic_db.commands  # noqa: F401  (registers the commands)
from semantic_db.commands.session import Quit, Session
from semantic_db.errors import EvaluationError, FaultyFileError
from semantic_db.files.formats import ReadOptions
from semantic_db.files.results import result_from_python, write_result
from semantic_db.output import LibraryOutput, Output
from semantic_db.search import Finder, Match, Matches
from semantic_db.syntax.lines import file_entries, numbered
from semantic_db.values.kets import EMPTY, Value
from semantic_db.values.public import (
    KetSequence,
    KetsLike,
    Superposition,
    checked_label,
    from_value,
    to_value,
)
from semantic_db.values.words import WINDOW

if TYPE_CHECKING:
    from semantic_db.pictures import Graph

FileName = str | os.PathLike[str]


class SemanticDB:
    """A set of contexts and their rules. Two of these share nothing.

    Every failure is a `SemanticDBError`. `seed` fixes what the random built-ins draw. A likely
    mistake, such as an unknown operator, is a `SemanticDBWarning`, or with `strict` an error.
    """

    def __init__(
        self, *, seed: int | None = None, strict: bool = False, output: Output | None = None
    ) -> None:
        self.session = Session(output or LibraryOutput(), seed, strict)

    def __repr__(self) -> str:
        rules = self.session.machine.context.rule_count()
        return f"<SemanticDB in context {self.context!r} with {rules:,} rules>"

    @property
    def context(self) -> str:
        """The name of the current context. Setting it switches, and creates it if need be."""
        return self.session.machine.context.name

    @context.setter
    def context(self, name: str) -> None:
        knowledge = self.session.machine.knowledge
        self.session.change(f"context {name}", lambda: knowledge.switch(checked_label(name)))

    def run(self, text: str) -> Superposition | KetSequence:
        """Run statements and commands as a script, and give the last value.

        The text is parsed whole before any of it runs, and stops at its first error. The value
        prints as it does at the console.
        """
        if "\n" in checked_label(text):
            text = textwrap.dedent(text)
        last = EMPTY
        with suppress(Quit):
            for instruction in self.session.read_all(file_entries(numbered("<text>", text))):
                if (value := self.session.execute(instruction)) is not None:
                    last = value
        return from_value(last)

    def learn(self, op: str, label: str, value: KetsLike | KetSequence) -> None:
        """Do `op |label> => value`, so an empty value forgets. The label is taken as it is."""
        rule = checked_label(op), checked_label(label), to_value(value), ":=>"
        self.session.change(f"{op} |{label}> => ...", lambda: self.session.machine.learn(*rule))

    def recall(self, op: str, kets: KetsLike | KetSequence) -> Superposition | KetSequence:
        """Apply an operator to a label or a value. Rules come before a built-in of their name."""
        machine, name, value = self.session.machine, checked_label(op), to_value(kets)

        def apply() -> Value:
            machine.doubts.note_use(name)
            return machine.apply(name, value)

        return from_value(self.session.change(f"{op} ...", apply))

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
        return machine.guarded(
            lambda: Matches(finder.matches(finder.resolve(checked_label(name)), top, why))
        )

    def export(self, result: KetsLike | KetSequence | list[Match], file: FileName) -> None:
        """Write what `run`, `recall` or `similar` gave as CSV, TSV, JSON Lines or Parquet."""
        files, rows = self.session.files, result_from_python(result)
        self.session.machine.guarded(lambda: write_result(files, os.fspath(file), rows))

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

    def load_text(
        self, file: FileName, *, window: int | Literal["sentence"] = WINDOW, encoding: str = "utf-8"
    ) -> None:
        """Add the word counts of a text file or a folder of them, as `load-text` does."""
        from semantic_db.files.words import load_text

        files, name = self.session.files, os.fspath(file)
        self.session.change(f"load-text {name}", lambda: load_text(files, name, window, encoding))

    def draw(
        self,
        file: FileName | None = None,
        *,
        ops: Iterable[str] | None = None,
        around: str | None = None,
        depth: int = 1,
    ) -> "Graph":
        """The graph, which a notebook shows. With `file`, it is also written as SVG, PNG or DOT."""
        from semantic_db.files.picture import save_picture
        from semantic_db.pictures import graph_of

        machine, chosen = self.session.machine, _operator_list(ops)
        graph = machine.guarded(lambda: graph_of(machine.context, chosen, around, depth))
        if file is not None:
            machine.guarded(lambda: save_picture(self.session.files, os.fspath(file), graph))
        return graph

    def save(
        self, file: FileName, *, ops: Iterable[str] | None = None, multi: bool = False
    ) -> None:
        """Write this context, or every one if `multi`; with `ops`, only those operators' rules."""
        chosen = _operator_list(ops)
        self.session.machine.guarded(
            lambda: self.session.files.save(os.fspath(file), multi, chosen)
        )

    def learn_frame(self, frame: Any, *, edges: str | None = None) -> None:
        """Learn a pandas or polars DataFrame as `load` learns a table.

        `edges` names the operator of a frame of sources, targets and perhaps weights.
        """
        from semantic_db.conversions.frames import learn_frame

        self.session.change("learn_frame", lambda: learn_frame(self.session.machine, frame, edges))

    def learn_matrix(
        self, op: str, matrix: Any, rows: Iterable[object], columns: Iterable[object] | None = None
    ) -> None:
        """Learn each row of a scipy.sparse or numpy matrix as the `op` of that row's label.

        Without `columns`, the columns have the rows' labels.
        """
        from semantic_db.conversions.matrices import learn_matrix

        self.session.change(
            f"learn_matrix {op}",
            lambda: learn_matrix(self.session.machine, op, matrix, rows, columns),
        )

    def learn_graph(
        self, graph: Any, op: str | None = None, *, weight: str | None = "weight"
    ) -> None:
        """Learn the edges of a networkx graph, both ways if it is undirected.

        Without `op`, an edge's operator is its `operator` attribute, or else its key.
        """
        from semantic_db.conversions.graphs import learn_graph

        machine = self.session.machine
        self.session.change("learn_graph", lambda: learn_graph(machine, graph, op, weight))

    def to_pandas(self, ops: str | Iterable[str] | None = None) -> Any:
        """A DataFrame of the facts of `ops`, or of all: subject, operator, object, coefficient."""
        from semantic_db.conversions.frames import to_pandas

        return self.session.machine.guarded(lambda: to_pandas(self.session.machine, ops))

    def to_polars(self, ops: str | Iterable[str] | None = None) -> Any:
        """As `to_pandas`, for polars."""
        from semantic_db.conversions.frames import to_polars

        return self.session.machine.guarded(lambda: to_polars(self.session.machine, ops))

    def to_matrix(self, op: str, *, square: bool = False) -> tuple[Any, list[str], list[str]]:
        """An operator as a scipy `csr_array`, with the labels of its rows and of its columns.

        With `square`, rows and columns have the same labels, as in an adjacency matrix.
        """
        from semantic_db.conversions.matrices import to_matrix

        return self.session.machine.guarded(lambda: to_matrix(self.session.machine, op, square))

    def to_networkx(self, ops: str | Iterable[str] | None = None, *, directed: bool = True) -> Any:
        """A multigraph with an edge for each fact, keyed by its operator and with a `weight`."""
        from semantic_db.conversions.graphs import to_networkx

        machine = self.session.machine
        return machine.guarded(lambda: to_networkx(machine, ops, directed))


def _operator_list(ops: Iterable[str] | None) -> list[str] | None:
    return None if ops is None else [ops] if isinstance(ops, str) else list(ops)
