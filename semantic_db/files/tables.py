"""Tables of any format as facts, a block of rows at a time, and facts as a table."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from semantic_db.errors import FileError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.cells import Record, unquoted
from semantic_db.files.facts import Facts, facts_to_save
from semantic_db.files.formats import Reading, Writing
from semantic_db.files.options import ReadOptions
from semantic_db.files.table_layout import (
    EDGES_OPTION,
    SAMPLE,
    Layout,
    Row,
    header_layout,
    is_heading,
    with_point,
)
from semantic_db.files.table_writers import FACT_HEADER, write_rows
from semantic_db.kernels.arrays import BLOCK, Bools, Floats, Ints
from semantic_db.kernels.columns import joined, mapped, read_decimals
from semantic_db.kernels.labels import Spans
from semantic_db.syntax.parser import is_operator_name
from semantic_db.text.messages import clipped
from semantic_db.values.numbers import read_number

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
NO_FACTS = "there are no facts in it"
TOO_NARROW = "a table needs two columns or more"


class Source(NamedTuple):
    """Where a table comes from: a file, or a frame in Python."""

    machine: Machine
    name: str
    options: ReadOptions
    # Whether a fault is located by its line, and not by its row.
    has_lines: bool
    # How this user asks for an edge list.
    edges_option: str = EDGES_OPTION

    @classmethod
    def of(cls, reading: Reading) -> "Source":
        return cls(reading.machine, reading.name, reading.options, reading.extension != ".parquet")

    def fault(self, line: int, cause: str) -> FileError:
        where = f":{line}" if self.has_lines else f": row {line}"
        return FileError(f"{self.name}{where}: {cause}")

    def layout(self, header: Row, sample: Sequence[Row], line: int = 1) -> Layout:
        """For a table that is sure to have a header."""
        if len(header) < 2:
            raise self.fault(line, TOO_NARROW)
        layout = header_layout(header, sample, self.options.edges, self.edges_option)
        if layout.width > len(header):
            raise self.fault(line, "there is no column of targets")
        return layout

    def note(self, text: str) -> None:
        self.machine.output.note(f"{self.name}: {text}")


def write(writing: Writing) -> None:
    write_rows(writing.extension, writing.file, FACT_HEADER, facts_to_save(writing))


def quoted(cell: str) -> str:
    return repr(clipped(cell))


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

    def add_typed(
        self,
        columns: Sequence[Any],
        labels: Callable[[Any], Spans],
        numbers: Callable[[Any], Floats | None],
        rows: Ints,
    ) -> None:
        """Add another library's columns. `numbers` gives None for one that is not stored so."""
        weight = self._layout.weight
        weights = None if weight is None else numbers(columns[weight])
        texts = [p for p in self._layout.columns if weights is None or p != weight]
        self.add({p: labels(columns[p]) for p in texts}, rows, weights)

    def add(self, columns: Mapping[int, Spans], lines: Ints, weights: Floats | None = None) -> None:
        """The column of weights may be missing, or come as numbers."""
        layout = self._layout
        subjects = columns[layout.subject]
        objects = [columns[position] for position in layout.objects]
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
            rows, positions = np.nonzero(targets.lengths.reshape(len(names), -1).T)
            targets = targets[positions * len(subjects) + rows]
            subjects, operators = subjects[rows], Spans.of(names)[positions]
        if self._source.options.unquote:
            subjects, targets = mapped(subjects, unquoted), mapped(targets, unquoted)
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
        for note in notes if ops else [NO_FACTS]:
            self._source.note(note)

    def _refuse(self, is_faulty: Bools, lines: Ints, cause: str) -> None:
        if is_faulty.any():
            raise self._source.fault(int(lines[is_faulty.argmax()]), cause)

    def _weights(self, cells: Spans, lines: Ints) -> Floats:
        weights = read_decimals(cells)
        weights[cells.lengths == 0] = 1
        needs_parsing = ~np.isfinite(weights)
        if self._decimal_commas:
            needs_parsing |= cells.buffer.take(cells.starts + cells.lengths - 4) == ord(".")
        weights[needs_parsing] = list(
            map(self._weight, cells[needs_parsing].texts(), lines[needs_parsing].tolist())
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


def learn_records(source: Source, records: Callable[[], Iterator[tuple[int, Record]]]) -> None:
    """Learn records, each with its line. The key that most often comes first is the subject."""
    # Any record may bring a new key. Reading twice takes far less memory than keeping them.
    found: dict[str, None] = {}
    first_keys: Counter[str] = Counter()
    for _, record in records():
        found.update(dict.fromkeys(record))
        first_keys.update(islice(record, 1))
    if not found:
        source.note(NO_FACTS)
        return
    keys, remaining = list({first_keys.most_common(1)[0][0]: None} | found), records()
    block = list(islice(remaining, SAMPLE))
    sample = [["".join(record.get(key, [])[:1]) for key in keys] for _, record in block]
    layout = source.layout(keys, sample, block[0][0])
    if layout.is_wide and not is_heading(subject := keys[layout.subject]):
        layout.notes.append(f"the subjects are the values of the first key, '{subject}'")
    table = TableImport(source, layout)
    while block:
        lines, rows = [], []
        for line, record in block:
            cells = [record.get(key, [""]) for key in keys]
            if any(len(cells[p]) > 1 for p in layout.columns if p not in layout.objects):
                raise source.fault(line, "only objects can be given as a list")
            for row in _rows(cells, layout):
                lines.append(line)
                rows.append(row)
        if columns := list(zip(*rows, strict=True)):
            table.add({p: Spans.of(columns[p]) for p in layout.columns}, np.array(lines))
        block = list(islice(remaining, BLOCK))
    table.learn()


def _rows(cells: list[list[str]], layout: Layout) -> Iterator[list[str]]:
    """One row for each item of the longest list of objects."""
    for item in range(max(len(cells[position]) for position in layout.objects)):
        yield [
            "".join(texts[item : item + 1] if position in layout.objects else texts[:1])
            for position, texts in enumerate(cells)
        ]
