"""Reading delimited text: tables of facts in CSV or TSV, and lists of rated word pairs.

In a table, blocks of plain lines are split as arrays, and the csv module reads the others.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Literal, NamedTuple
from unicodedata import normalize

import numpy as np

from semantic_db import progress
from semantic_db.errors import FileError, Line
from semantic_db.files.formats import Reading
from semantic_db.files.streams import (
    ENCODING_ADVICE,
    decode,
    is_utf8,
    read_padded,
    read_text,
    size_of,
)
from semantic_db.files.table_layout import (
    SAMPLE,
    Layout,
    edge_layout,
    extent,
    header_layout,
    holds_numbers,
    is_edge_header,
    is_fact_header,
    looks_like_data,
    with_point,
)
from semantic_db.files.table_writers import unguarded
from semantic_db.files.tables import NO_FACTS, TOO_NARROW, Source, TableImport, quoted
from semantic_db.kernels.arrays import Bytes, in_parallel
from semantic_db.kernels.columns import check_utf8, line_blocks, mapped, split_plain
from semantic_db.kernels.labels import SLACK, Spans
from semantic_db.output import Output
from semantic_db.text.messages import counted
from semantic_db.values.numbers import read_number

_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)")
_COMMENTS = re.compile(rb"(?:\xef\xbb\xbf)?(?:(?:#[^\r\n]*+|[ \t]*+)(?:\r\n?|\n))*+")
_TITLE_ROWS = 5
_PADDING = " \t"
BLOCK_BYTES = 1 << 20
_LONGEST_CELL = 2**31 - 1

_SEPARATORS = "\t;,| "
_WORD_HEADING = re.compile(r"(word|term|w)[ _-]?[12ab]|word|other", re.IGNORECASE)
# What stands where a rating was meant to be, and so is no heading.
_FAILED_RATING = re.compile(r"nan|[+-]?inf(inity)?|n/?a|null|none|#.+[!?a]|[-?]|.*\d\.\d+", re.I)


class Position(NamedTuple):
    offset: int
    line: int


class Dialect(NamedTuple):
    delimiter: str
    has_quoting: bool = True


class TextRow(NamedTuple):
    start: Position
    cells: list[str]


class Cursor:
    """Reads rows from a position on. After a `csv.Error`, it is at the start of the faulty row."""

    def __init__(self, text: memoryview, position: Position, dialect: Dialect) -> None:
        self._text = text
        self._dialect = dialect
        self.position = position

    def __iter__(self) -> Iterator[TextRow]:
        taken: list[str] = []
        offset = self.position.offset

        def lines() -> Iterator[str]:
            nonlocal offset
            for match in _LINE.finditer(self._text, offset):
                offset = match.end()
                taken.append(match[0].decode())
                yield taken[-1]

        delimiter, has_quoting = self._dialect
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE
        for cells in csv.reader(
            lines(), delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
        ):
            start, self.position = self.position, Position(offset, self.position.line + len(taken))
            written = "".join(taken)
            taken.clear()
            yield TextRow(start, [_cleaned(cell, written) for cell in cells])


def _cleaned(cell: str, written: str) -> str:
    """Spaces around a cell are padding unless they are inside quotes."""
    trimmed = cell.strip(_PADDING)
    is_kept = trimmed != cell and '"{}"'.format(cell.replace('"', '""')) in written
    return unguarded(cell if is_kept else trimmed)


def after_comments(text: memoryview) -> Position:
    skipped = _COMMENTS.match(text)
    assert skipped
    return Position(skipped.end(), len(_LINE.findall(skipped[0])) + 1)


def first_rows(text: memoryview, start: Position, dialect: Dialect) -> list[TextRow]:
    """Those before any fault, without the empty ones."""
    rows: list[TextRow] = []
    with suppress(csv.Error):
        rows.extend(islice((row for row in Cursor(text, start, dialect) if any(row.cells)), SAMPLE))
    return rows


def best_delimiter(text: memoryview, start: Position, delimiters: str) -> str:
    """The first of those that split most rows, and split them most evenly."""
    merits: dict[str, tuple[bool, int]] = {}
    for delimiter in delimiters:
        rows = first_rows(text, start, Dialect(delimiter))
        if delimiter == "\t" and len(rows) < 2:
            rows = first_rows(text, start, Dialect(delimiter, has_quoting=False))
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        splits_most = widths.total() > len(rows) / 2
        # A tab is hardly ever part of a label, and a space very often is.
        is_tabbed = splits_most and delimiter == "\t" and len(rows[0].cells) > 1
        if is_tabbed or (rows and is_fact_header(rows[0].cells)):
            return delimiter
        merits[delimiter] = splits_most and delimiter != " ", max(widths.values(), default=0)
    return max(merits, key=merits.__getitem__)


def title_count(rows: list[TextRow], has_header: bool) -> int:
    """How many rows stand above the table: lone cells, and short rows set off from it."""
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        if is_fact_header(row.cells) and (has_header or not index):
            return index
    usual = Counter(extent(row.cells) for row in rows).most_common(1)[0][0]
    for index, (start, cells) in enumerate(rows[:-1]):
        below = rows[index + 1]
        filled, filled_below = sum(map(bool, cells)), sum(map(bool, below.cells))
        # A header may leave the subjects' column unnamed.
        is_lone = filled == 1 and not (has_header and extent(cells) == usual > 1)
        is_set_off = (
            has_header
            and extent(cells) < usual
            and (
                below.start.line > start.line + 1 or filled_below == 1 or 2 * filled <= filled_below
            )
        )
        if not (is_lone or is_set_off or (cells[0].startswith("#") and index)):
            return index
    return len(rows) - 1


class _QuotingError(Exception):
    """Its argument is the line."""


def read(reading: Reading) -> None:
    buffer = _padded_utf8(reading)
    text = buffer.data[:-SLACK]
    limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        start = after_comments(text)
        # Only an edge list may have spaces between its cells.
        choices = _SEPARATORS.strip(" ") if reading.options.edges is None else _SEPARATORS
        delimiter = best_delimiter(text, start, choices)
        # Many programs write tabs between cells and give quotes no meaning.
        for has_quoting in (True, False):
            try:
                _Reader(Source.of(reading), buffer, start, Dialect(delimiter, has_quoting)).read()
                return
            except _QuotingError as failure:
                if delimiter != "\t":
                    cause = (
                        'a quoted cell must end with its quote, and a quote inside is written ""'
                    )
                    raise Source.of(reading).fault(failure.args[0], cause) from None
    finally:
        csv.field_size_limit(limit)


def _padded_utf8(reading: Reading) -> Bytes:
    """The text, ending in a line feed, and then the slack that spans need."""
    file, encoding = reading.file, reading.options.encoding
    if (size := size_of(file)) and is_utf8(encoding):
        buffer = read_padded(file, size)
        try:
            check_utf8(buffer)
        except UnicodeDecodeError:
            decode(reading.name, buffer.data)
    else:
        data = decode(reading.name, file.read(), encoding).encode()
        buffer = read_padded(io.BytesIO(data), len(data))
    return buffer[:-1] if buffer[-SLACK - 2 :].tobytes().startswith(b"\n") else buffer


@dataclass
class _Reader:
    source: Source
    buffer: Bytes
    position: Position
    dialect: Dialect

    def __post_init__(self) -> None:
        self.text = self.buffer.data[:-SLACK]
        # Columns of objects that are numbers written with a comma.
        self.decimal_columns: list[int] = []

    def read(self) -> None:
        rows = first_rows(self.text, self.position, self.dialect)
        if len(rows) < 3:
            # So few may mean a fault near the top, which is the thing to report.
            self._rows_before(len(self.text))
        if not rows:
            self.source.note(NO_FACTS)
            return
        titles = title_count(rows, has_header=self.source.options.edges is None)
        layout = self._layout(rows[titles:])
        if titles:
            layout.notes.append(
                f"the table starts at line {rows[titles].start.line}, below a title"
            )
        if not self.dialect.has_quoting:
            layout.notes.append("its quotes do not enclose cells, so they were kept as text")
        sample = [row.cells for row in rows if row.start >= self.position]
        has_commas = False
        if self.dialect.delimiter == ";":
            numeric = [p for p in layout.columns if holds_numbers(sample, p)]
            has_commas = any("," in "".join(row[p : p + 1]) for row in sample for p in numeric)
            self.decimal_columns = [p for p in numeric if layout.is_wide and p in layout.objects]
            if has_commas:
                layout.notes.append("a comma in a number was read as a decimal point")
        first_line = self.position.line if self.position == rows[titles].start else 0
        table = TableImport(self.source, layout, has_commas, first_line)
        self._read_body(table, layout)
        table.learn()

    def _layout(self, rows: list[TextRow]) -> Layout:
        """The layout. `position` moves to the first row of data."""
        (self.position, first), below = rows[0], [row.cells for row in rows[1:]]
        edges, line = self.source.options.edges, self.position.line
        if "\0" in "".join(first) and edges is None:
            raise self.source.fault(line, "this is not UTF-8 text; name it with --encoding")
        if extent(first) < 2:
            cause = f"{TOO_NARROW}, with commas, semicolons or tabs between"
            raise self.source.fault(line, cause)
        shown = quoted(", ".join(filter(None, first)))
        if edges is not None and not is_edge_header(first, below):
            return edge_layout(edges, [first, *below])
        if edges is None and looks_like_data(first, below):
            raise self.source.fault(
                line,
                f"the first row, {shown}, looks like data; add a header row, or read it as "
                "source, target and weight with --edges OP or load[OP]",
            )
        self._rows_before(self.position.offset + 1)
        layout = header_layout(first, below, edges)
        if edges is not None:
            layout.notes.append(f"the first row, {shown}, was taken as a header")
        return layout

    def _read_body(self, table: TableImport, layout: Layout) -> None:
        blocks = line_blocks(self.text, self.position.offset, BLOCK_BYTES)
        splits = in_parallel(lambda b: split_plain(self.buffer, b, self.dialect.delimiter), blocks)
        with progress.task(f"reading {self.source.name}", len(blocks)) as task:
            for block, split in zip(blocks, splits, strict=True):
                # A quoted cell may have run on into this block.
                if split and self.position.offset == block.start and _fits(split, layout):
                    lines = np.arange(len(split[0])) + self.position.line
                    self.position = Position(block.stop, int(lines[-1]) + 1)
                else:
                    rows = self._rows_before(block.stop)
                    lines = np.array([row.start.line for row in rows])
                    cells = zip(*(self._fitted(row, layout) for row in rows), strict=True)
                    split = list(map(Spans.of, cells))
                if split:
                    columns = dict(enumerate(split))
                    for column in self.decimal_columns:
                        columns[column] = mapped(columns[column], with_point)
                    table.add(columns, lines)
                task.advance()

    def _rows_before(self, offset: int) -> list[TextRow]:
        """Read on to the end of the row that reaches this offset, leaving out empty ones."""
        if self.position.offset >= offset:
            return []
        cursor, rows = Cursor(self.text, self.position, self.dialect), []
        try:
            for row in cursor:
                if any(row.cells):
                    rows.append(row)
                if cursor.position.offset >= offset:
                    break
        except csv.Error:
            raise _QuotingError(cursor.position.line) from None
        self.position = cursor.position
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
        raise self.source.fault(row.start.line, f"this row has {cause}")


def _fits(columns: list[Spans], layout: Layout) -> bool:
    return max(layout.required, max(layout.objects) + 1) <= len(columns) <= layout.width


class RatedPair(NamedTuple):
    word: str
    other: str
    rating: float | None


class _PairRow(NamedTuple):
    line: Line
    cells: list[str]

    @property
    def rating(self) -> float | None:
        text = normalize("NFKC", "".join(self.cells[2:3])).replace(",", ".").replace("−", "-")
        # The point makes a long run of digits a double, which is refused if it is too large.
        return read_number(f"{text}." if text.isdigit() else text)

    @property
    def is_header(self) -> bool:
        return (
            sum(bool(_WORD_HEADING.fullmatch(cell)) for cell in self.cells) > 1 and not self.rating
        )

    @property
    def is_pair(self) -> bool:
        words = self.cells[:2]
        if len(words) < 2 or not all(words) or self.is_header:
            return False
        third = "".join(self.cells[2:3])
        return not third or self.rating is not None or bool(_FAILED_RATING.fullmatch(third))


def read_pairs(name: str, output: Output, encoding: str = "utf-8") -> list[RatedPair]:
    """Comments, a title and a header may come before the first pair."""
    text = read_text(name, encoding)
    if "\0" in text:
        raise FileError(f"{name} is binary or UTF-16; {ENCODING_ADVICE}")
    lines = [
        Line(name, number, line.rstrip("\n"))
        for number, line in enumerate(io.StringIO(text, newline=None), 1)
        if not line.lstrip(' \t"').startswith("#")
    ]
    rows = max((_split(lines, separator) for separator in _SEPARATORS), key=_fit)
    start = _first_pair(rows)
    if start == len(rows):
        raise FileError(f"{name} is empty: it has no pairs of words")
    # The first row could be a heading that looks like a pair.
    body = rows[start + 1 :] or rows[start:]
    for column in (0, 1) if all(row.rating is None for row in body) else ():
        if all(read_number("".join(row.cells[column:][:1])) is not None for row in body):
            raise FileError(
                f"column {column + 1} of {name} holds numbers; the two words must come first"
            )
    if start and not rows[start - 1].is_header:
        output.note(f"took {name} up to line {rows[start - 1].line.number} as its heading")
    return [_pair(row) for row in rows[start:]]


def _split(lines: list[Line], separator: str) -> list[_PairRow]:
    rows = []
    for line in lines:
        text = " ".join(line.text.split()) if separator == " " else line.text
        try:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        except csv.Error as failure:
            raise FileError(str(failure), line) from None
        if line.text.strip(_SEPARATORS + '"'):
            rows.append(_PairRow(line, [cell.strip() for cell in cells]))
    return _words_first(rows)


def _words_first(rows: list[_PairRow]) -> list[_PairRow]:
    """Without empty columns, and with those that a header names as words at the front."""
    header = next((row for row in rows if row.is_header), None)
    headings = enumerate(header.cells if header else ())
    named = [at for at, cell in headings if _WORD_HEADING.fullmatch(cell)][:2]
    used = {at for row in rows if row is not header for at, cell in enumerate(row.cells) if cell}
    order = named + sorted(used - set(named))
    return [_PairRow(line, [cells[at] for at in order if at < len(cells)]) for line, cells in rows]


def _fit(rows: list[_PairRow]) -> tuple[int, int]:
    rated = sum(row.rating is not None for row in rows)
    return rated, sum(row.is_pair or row.is_header for row in rows)


def _first_pair(rows: list[_PairRow]) -> int:
    """The row after the header, or else after whatever is no pair before the pairs begin."""
    for at, row in enumerate(takewhile(lambda row: row.rating is None, rows)):
        if row.is_header:
            # A row of units may follow it.
            return at + 1 + any(not any(each.cells[:2]) for each in rows[at + 1 : at + 2])
    rated = (at for at, row in enumerate(rows) if row.is_pair and row.rating is not None)
    unrated = (at for at, row in enumerate(rows) if row.is_pair)
    first = next(rated, next(unrated, 0))
    return max((at + 1 for at in range(first) if not rows[at].is_pair), default=0)


def _pair(row: _PairRow) -> RatedPair:
    cells = row.cells
    if len(cells) < 2 or not all(cells[:2]):
        raise FileError("a row needs two words, and may have a rating after them", row.line)
    if any(cells[2:3]) and row.rating is None:
        raise FileError(f"the rating '{cells[2]}' is not a number", row.line)
    if len(cells) == 4 and re.search(r",\s*-?[0-9]+,[0-9]+\s*$", row.line.text):
        raise FileError("write the rating with a decimal point, or in quotes", row.line)
    return RatedPair(cells[0], cells[1], row.rating)
