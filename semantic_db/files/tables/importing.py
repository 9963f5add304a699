"""Turning the columns of a table into facts, a block of rows at a time."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from semantic_db.errors import FileError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.facts import Facts
from semantic_db.files.formats import Reading, ReadOptions
from semantic_db.files.tables.layout import EDGES_OPTION, Layout, Row, with_point
from semantic_db.kernels.arrays import Bools, Floats, Ints
from semantic_db.kernels.columns import joined, mapped, read_decimals
from semantic_db.kernels.labels import Spans
from semantic_db.syntax.parser import is_operator_name
from semantic_db.values.numbers import read_number

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_SHOWN = 60


class Source(NamedTuple):
    """Where a table comes from: a file, or a frame in Python."""

    machine: Machine
    name: str
    options: ReadOptions
    # Whether a fault is placed by its line, and not by its row.
    has_lines: bool
    # How this user asks for an edge list.
    edges_option: str = EDGES_OPTION

    @classmethod
    def of(cls, reading: Reading) -> "Source":
        return cls(reading.machine, reading.name, reading.options, reading.extension != ".parquet")

    def fault(self, line: int, cause: str) -> FileError:
        place = f":{line}" if self.has_lines else f": row {line}"
        return FileError(f"{self.name}{place}: {cause}")


def fault(reading: Reading, line: int, cause: str) -> FileError:
    return Source.of(reading).fault(line, cause)


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= _SHOWN else f"{cell[:_SHOWN]}...")


class TableImport:
    def __init__(
        self, source: Source, layout: Layout, decimal_commas: bool = False, first_line: int = 0
    ) -> None:
        self._source = source
        self._layout = layout
        self._decimal_commas = decimal_commas
        self._facts = Facts()
        # The line of an edge list's first row, if that was not taken as a header.
        self._first_line = first_line

    def add_rows(self, rows: Sequence[Row], lines: Sequence[int]) -> None:
        """Each row must have the layout's width."""
        if rows:
            cells = list(zip(*rows, strict=True))
            self.add({p: Spans.of(cells[p]) for p in self._layout.columns}, np.array(lines))

    def add(self, columns: Mapping[int, Spans], lines: Ints, weights: Floats | None = None) -> None:
        """The column of weights may be missing, or come as numbers."""
        layout = self._layout
        subjects = columns[layout.subject]
        objects = [columns[place] for place in layout.objects]
        required = {"subject": subjects}
        if layout.operator is not None:
            required["operator"] = columns[layout.operator]
        if not layout.is_wide:
            required["object"] = objects[0]
        for role, cells in required.items():
            if not cells.lengths.all():
                is_filled = np.any([each.lengths > 0 for each in columns.values()], axis=0)
                self._refuse(is_filled & (cells.lengths == 0), lines, f"this row has no {role}")
        if weights is not None:
            self._refuse(~np.isfinite(weights), lines, "the coefficient is not a finite number")
        elif layout.weight is not None and layout.weight in columns:
            weights = self._weights(columns[layout.weight], lines)

        names = list(layout.objects.values())
        operators: str | Spans = required.get("operator", names[0])
        targets = joined(objects)
        if len(names) > 1:
            # Row by row, which is the order in which the subjects become known.
            rows, places = np.nonzero(targets.lengths.reshape(len(names), -1).T)
            targets = targets[places * len(subjects) + rows]
            subjects, operators = subjects[rows], Spans.of(names)[places]
        if self._source.options.unquote:
            subjects, targets = mapped(subjects, _decoded), mapped(targets, _decoded)
        self._facts.add_columns(subjects, operators, targets, weights)

    def learn(self) -> None:
        layout, ops = self._layout, self._facts.operators
        self._facts.learn(self._source.machine)
        notes = layout.notes + [
            f"the column '{layout.renamed[op]}' is the operator {op}"
            for op in ops
            if op in layout.renamed
        ]
        if odd := next((op for op in ops if not is_operator_name(op)), None):
            notes.append(f"'{odd}' cannot be typed as an operator; use apply(|op: {odd}>, |x>)")
        for note in notes if ops else ["there are no facts in it"]:
            self._source.machine.output.note(f"{self._source.name}: {note}")

    def _refuse(self, is_faulty: Bools, lines: Ints, cause: str) -> None:
        if is_faulty.any():
            raise self._source.fault(int(lines[is_faulty.argmax()]), cause)

    def _weights(self, cells: Spans, lines: Ints) -> Floats:
        weights = read_decimals(cells)
        weights[cells.lengths == 0] = 1
        is_doubtful = ~np.isfinite(weights)
        if self._decimal_commas:
            is_doubtful |= cells.buffer.take(cells.starts + cells.lengths - 4) == ord(".")
        weights[is_doubtful] = list(
            map(self._weight, cells[is_doubtful].texts(), lines[is_doubtful].tolist())
        )
        return weights

    def _weight(self, cell: str, line: int) -> float:
        if not cell:
            return 1.0
        if _THOUSANDS.fullmatch(cell) and ("." if self._decimal_commas else ",") in cell:
            whole, part = re.split("[.,]", cell)
            cause = f"could be {whole}{part} or a fraction; write {whole}{part} or {cell}0"
        elif read_number(text := with_point(cell)) is None:
            cause = "is not a number"
            if line == self._first_line:
                cause += "; if this row is a header, name its columns source, target and weight"
        elif np.isfinite(weight := float(text)):
            return weight
        else:
            cause = "is too large"
        raise self._source.fault(line, f"the coefficient {quoted(cell)} {cause}")


def _decoded(name: str) -> str:
    try:
        return unquote(name, errors="strict")
    except UnicodeDecodeError:
        return name
