"""Delimited text as rows, by way of the csv module, and what stands above a table's first row."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from semantic_db.files.tables.csv_rows import unguarded
from semantic_db.files.tables.layout import SAMPLE, extent, is_fact_header

_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)")
_COMMENTS = re.compile(rb"(?:\xef\xbb\xbf)?(?:(?:#[^\r\n]*+|[ \t]*+)(?:\r\n?|\n))*+")
_TITLE_ROWS = 5
_PADDING = " \t"


class Place(NamedTuple):
    offset: int
    line: int


class Dialect(NamedTuple):
    delimiter: str
    has_quoting: bool = True


class TextRow(NamedTuple):
    start: Place
    cells: list[str]


class Cursor:
    """Reads rows from a place on. After a `csv.Error`, `place` is the start of the faulty row."""

    def __init__(self, text: memoryview, place: Place, dialect: Dialect) -> None:
        self._text = text
        self._dialect = dialect
        self.place = place

    def __iter__(self) -> Iterator[TextRow]:
        taken: list[str] = []
        offset = self.place.offset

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
            start, self.place = self.place, Place(offset, self.place.line + len(taken))
            written = "".join(taken)
            taken.clear()
            yield TextRow(start, [_cleaned(cell, written) for cell in cells])


def _cleaned(cell: str, written: str) -> str:
    """Spaces around a cell are padding unless they are inside quotes."""
    trimmed = cell.strip(_PADDING)
    is_kept = trimmed != cell and '"{}"'.format(cell.replace('"', '""')) in written
    return unguarded(cell if is_kept else trimmed)


def after_comments(text: memoryview) -> Place:
    skipped = _COMMENTS.match(text)
    assert skipped
    return Place(skipped.end(), len(_LINE.findall(skipped[0])) + 1)


def first_rows(text: memoryview, start: Place, dialect: Dialect) -> list[TextRow]:
    """Those before any fault, without the empty ones."""
    rows: list[TextRow] = []
    with suppress(csv.Error):
        rows.extend(islice((row for row in Cursor(text, start, dialect) if any(row.cells)), SAMPLE))
    return rows


def best_delimiter(text: memoryview, start: Place, delimiters: str) -> str:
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
    for place, row in enumerate(rows[:_TITLE_ROWS]):
        if is_fact_header(row.cells) and (has_header or not place):
            return place
    usual = Counter(extent(row.cells) for row in rows).most_common(1)[0][0]
    for place, (start, cells) in enumerate(rows[:-1]):
        below = rows[place + 1]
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
        if not (is_lone or is_set_off or (cells[0].startswith("#") and place)):
            return place
    return len(rows) - 1
