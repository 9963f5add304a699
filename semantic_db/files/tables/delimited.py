"""CSV and TSV. Blocks of plain lines are split as arrays, and the csv module reads the others."""

import csv
import os
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from semantic_db import progress
from semantic_db.files.facts import facts_of
from semantic_db.files.formats import Reading, Writing
from semantic_db.files.tables import FACT_HEADER, write_rows
from semantic_db.files.tables.csv_text import (
    Cursor,
    Dialect,
    Place,
    TextRow,
    after_comments,
    best_delimiter,
    first_rows,
    title_count,
)
from semantic_db.files.tables.importing import Source, TableImport, fault, quoted
from semantic_db.files.tables.layout import (
    Layout,
    edge_layout,
    extent,
    header_layout,
    holds_numbers,
    is_edge_header,
    looks_like_data,
    with_point,
)
from semantic_db.files.text import decode, is_utf8
from semantic_db.kernels.arrays import Bytes, in_parallel
from semantic_db.kernels.columns import is_utf8_text, mapped, split_plain
from semantic_db.kernels.labels import SLACK, Spans
from semantic_db.text.plurals import counted

BLOCK_BYTES = 1 << 20
_LINE_FEED = re.compile(rb"\n")
_LONGEST_CELL = 2**31 - 1


class _QuotingError(Exception):
    """Its argument is the line."""


def read(reading: Reading) -> None:
    buffer = _padded_utf8(reading)
    text = buffer.data[:-SLACK]
    limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        start = after_comments(text)
        delimiter = best_delimiter(text, start, "\t;,|" + " " * (reading.options.edges is not None))
        # Many programs write tabs between cells and give quotes no meaning.
        for has_quoting in (True, False):
            try:
                _Reader(reading, buffer, start, Dialect(delimiter, has_quoting)).read()
                return
            except _QuotingError as failure:
                if delimiter != "\t":
                    cause = (
                        'a quoted cell must end with its quote, and a quote inside is written ""'
                    )
                    raise fault(reading, failure.args[0], cause) from None
    finally:
        csv.field_size_limit(limit)


def write(writing: Writing) -> None:
    write_rows(writing.extension, writing.file, FACT_HEADER, facts_of(writing))


def _padded_utf8(reading: Reading) -> Bytes:
    """The text, ending in a line feed, and then the slack that spans need."""
    file, encoding = reading.file, reading.options.encoding
    size = os.fstat(file.fileno()).st_size
    if size and is_utf8(encoding):
        buffer = np.empty(size + 1 + SLACK, np.uint8)
        size = file.readinto(buffer.data[:size])  # type: ignore[attr-defined]
        if not is_utf8_text(buffer[:size]):
            decode(reading.name, buffer.data[:size])
    else:
        data = decode(reading.name, file.read(), encoding).encode()
        buffer, size = np.frombuffer(bytearray(data + bytes(1 + SLACK)), np.uint8), len(data)
    buffer[size:] = ord("\n")
    return buffer[: size + int(buffer[size - 1] != ord("\n")) + SLACK]


@dataclass
class _Reader:
    reading: Reading
    buffer: Bytes
    place: Place
    dialect: Dialect

    def __post_init__(self) -> None:
        self.text = self.buffer.data[:-SLACK]
        # Columns of objects that are numbers written with a comma.
        self.decimal_columns: list[int] = []

    def read(self) -> None:
        rows = first_rows(self.text, self.place, self.dialect)
        if len(rows) < 3:
            # So few may mean a fault near the top, which is the thing to report.
            self._rows_before(len(self.text))
        if not rows:
            self.reading.machine.output.note(f"{self.reading.name}: there are no facts in it")
            return
        titles = title_count(rows, has_header=self.reading.options.edges is None)
        layout = self._layout(rows[titles:])
        if titles:
            layout.notes.append(
                f"the table starts at line {rows[titles].start.line}, below a title"
            )
        if not self.dialect.has_quoting:
            layout.notes.append("its quotes do not enclose cells, so they were kept as text")
        sample = [row.cells for row in rows if row.start >= self.place]
        has_commas = False
        if self.dialect.delimiter == ";":
            numeric = [p for p in layout.columns if holds_numbers(sample, p)]
            has_commas = any("," in "".join(row[p : p + 1]) for row in sample for p in numeric)
            self.decimal_columns = [p for p in numeric if layout.is_wide and p in layout.objects]
            if has_commas:
                layout.notes.append("a comma in a number was read as a decimal point")
        first_line = self.place.line if self.place == rows[titles].start else 0
        table = TableImport(Source.of(self.reading), layout, has_commas, first_line)
        self._read_body(table, layout)
        table.learn()

    def _layout(self, rows: list[TextRow]) -> Layout:
        """The layout. `place` moves to the first row of data."""
        (self.place, first), below = rows[0], [row.cells for row in rows[1:]]
        edges, line = self.reading.options.edges, self.place.line
        if "\0" in "".join(first) and edges is None:
            raise fault(self.reading, line, "this is not UTF-8 text; name it with --encoding")
        if extent(first) < 2:
            cause = "a table needs two columns or more, with commas, semicolons or tabs between"
            raise fault(self.reading, line, cause)
        shown = quoted(", ".join(filter(None, first)))
        if edges is not None and not is_edge_header(first, below):
            return edge_layout(edges, [first, *below])
        if edges is None and looks_like_data(first, below):
            raise fault(
                self.reading,
                line,
                f"the first row, {shown}, looks like data; add a header row, or read it as "
                "source, target and weight with --edges OP or load[OP]",
            )
        self._rows_before(self.place.offset + 1)
        layout = header_layout(first, below, edges)
        if edges is not None:
            layout.notes.append(f"the first row, {shown}, was taken as a header")
        return layout

    def _read_body(self, table: TableImport, layout: Layout) -> None:
        cuts = [self.place.offset]
        while cuts[-1] < len(self.text):
            found = _LINE_FEED.search(self.text, cuts[-1] + BLOCK_BYTES)
            cuts.append(found.end() if found else len(self.text))
        blocks = [slice(*ends) for ends in pairwise(cuts)]
        splits = in_parallel(lambda b: split_plain(self.buffer, b, self.dialect.delimiter), blocks)
        with progress.task(f"reading {self.reading.name}", len(blocks)) as task:
            for block, split in zip(blocks, splits, strict=True):
                # A quoted cell may have run on into this block.
                if split and self.place.offset == block.start and _fits(split, layout):
                    lines = np.arange(len(split[0])) + self.place.line
                    self.place = Place(block.stop, int(lines[-1]) + 1)
                else:
                    rows = self._rows_before(block.stop)
                    lines = np.array([row.start.line for row in rows])
                    cells = zip(*(self._fitted(row, layout) for row in rows), strict=True)
                    split = list(map(Spans.of, cells))
                if split:
                    columns = dict(enumerate(split))
                    for place in self.decimal_columns:
                        columns[place] = mapped(columns[place], with_point)
                    table.add(columns, lines)
                task.advance()

    def _rows_before(self, offset: int) -> list[TextRow]:
        """Read on to the end of the row that reaches this offset, leaving out empty ones."""
        if self.place.offset >= offset:
            return []
        cursor, rows = Cursor(self.text, self.place, self.dialect), []
        try:
            for row in cursor:
                if any(row.cells):
                    rows.append(row)
                if cursor.place.offset >= offset:
                    break
        except csv.Error:
            raise _QuotingError(cursor.place.line) from None
        self.place = cursor.place
        return rows

    def _fitted(self, row: TextRow, layout: Layout) -> list[str]:
        cells = row.cells
        if len(cells) == layout.width:
            return cells
        if len(cells) < layout.required:
            cause = f"{counted(len(cells), 'cell')}, but needs {layout.required}"
        elif extent(cells) > layout.width:
            cause = f"{extent(cells)} cells, but the table has room for {layout.width}"
        else:
            return cells[: layout.width] + [""] * (layout.width - len(cells))
        raise fault(self.reading, row.start.line, f"this row has {cause}")


def _fits(columns: list[Spans], layout: Layout) -> bool:
    return max(layout.required, max(layout.objects) + 1) <= len(columns) <= layout.width
