"""Delimited text as rows of cells: its separator, quotes and comments."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import BinaryIO, Literal, NamedTuple

import numpy as np

from semantic_db.errors import FileError
from semantic_db.files.options import ReadOptions, both_ways
from semantic_db.files.streams import ENCODING_ADVICE, decode, is_utf8
from semantic_db.files.table_layout import SAMPLE, Row
from semantic_db.files.table_numbers import is_number
from semantic_db.files.table_writers import unguarded
from semantic_db.kernels.arrays import Bytes, touch
from semantic_db.kernels.columns import is_well_formed

COMMENT = re.compile(r" *[#%]+(?: |$)")
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)")
_NAMES = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars", " ": "spaces"}
_OF_EXTENSION = {".csv": ",", ".tsv": "\t"}
# networkx ends an edge with its attributes, and puts no quotes around them.
_ATTRIBUTES = re.compile(r"(?<=[,;|\t ])\{['\"].*")
_LONGEST_CELL = 2**31 - 1


class TextRow(NamedTuple):
    offset: int
    line: int
    cells: list[str]
    # Whether a space follows a separator, as in prose.
    is_spaced: bool = False


class StrayQuoteError(FileError):
    """A quote that does not enclose a cell."""


class DelimitedText:
    """`offset` and `line` are where the next row starts."""

    def __init__(
        self,
        name: str,
        file: BinaryIO,
        extension: str,
        options: ReadOptions,
        counts_rows: bool = False,
    ) -> None:
        """With `counts_rows`, a row is one line even if its cells have line breaks."""
        self.name, self.options, self._counts_rows = name, options, counts_rows
        self.buffer = _whole_lines(name, file, options.encoding)
        self.text = self.buffer.data
        if bytes(self.text[:14]) == b"%%MatrixMarket":
            advice = "read it with scipy.io.mmread, and give that to learn_matrix"
            raise self.fault(1, f"a Matrix Market file is no table; {advice}")
        self.notes: list[str] = []
        self.delimiter = options.delimiter or self._find_delimiter(_OF_EXTENSION.get(extension))
        self.rewind(has_quoting=True)

    def rewind(self, has_quoting: bool) -> None:
        self.has_quoting = has_quoting
        self.offset, self.line = 0, 1
        # The lines that are comments, and those that a quoted cell joined to the one before.
        self.comments: set[int] = set()
        self.continued: set[int] = set()

    def fault(self, line: int, cause: str, kind: type[FileError] = FileError) -> FileError:
        return kind(f"{self.name}:{line}: {cause}")

    def rows(self, end: int | None = None) -> Iterator[TextRow]:
        """Those that are not empty, up to the one that reaches the offset `end`."""
        taken: list[str] = []
        offset, end = self.offset, len(self.text) if end is None else end

        def lines() -> Iterator[str]:
            nonlocal offset
            for match in _LINE.finditer(self.text, offset):
                offset, line = match.end(), match[0].decode()
                taken.append(line if taken else self._first_line(line))
                yield taken[-1]

        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if self.has_quoting else csv.QUOTE_NONE
        reader = csv.reader(
            lines(), delimiter=self.delimiter, quoting=quoting, skipinitialspace=True, strict=True
        )
        while self.offset < end:
            try:
                cells = next(reader)
            except csv.Error:
                cause = 'a quoted cell must end with its quote, and a quote inside is written ""'
                raise self.fault(self.line, cause, StrayQuoteError) from None
            count = 1 if self._counts_rows else len(taken)
            if count > 1:
                self._note_continued(taken, len(cells))
            written = "".join(taken)
            cells = [_cleaned(cell, written) for cell in cells]
            row = TextRow(self.offset, self.line, cells, f"{self.delimiter} " in written)
            self.offset, self.line = offset, self.line + count
            taken.clear()
            if any(row.cells):
                yield row

    def _first_line(self, line: str) -> str:
        """The first line of a row as the csv module needs it."""
        delimiter = self.delimiter
        line = line.replace("\t", " ") if delimiter == " " else line
        if COMMENT.match(line):
            # A header may start so too, but in prose a space follows each comma.
            is_row = delimiter != " " and delimiter in line.replace(f"{delimiter} ", "")
            is_comment = not (is_row and self.options.expects_header)
        else:
            is_comment = line.startswith("#") and delimiter not in line
        if is_comment:
            self.comments.add(self.line)
            return ""
        if self.has_quoting and self._has_attributes(line):
            return _ATTRIBUTES.sub(lambda found: _in_quotes(found[0].rstrip()), line)
        return line

    def _has_attributes(self, line: str) -> bool:
        return line.rstrip().endswith("}") and self.options.is_edge_list

    def _note_continued(self, lines: list[str], width: int) -> None:
        are_rows = all(x.count(self.delimiter) >= width - 1 for x in lines if x.strip())
        if are_rows and self.delimiter.isspace():
            raise self.fault(self.line, "a quote here joins several rows", StrayQuoteError)
        self.continued.update(range(self.line + 1, self.line + len(lines)))

    def _find_delimiter(self, own: str | None) -> str:
        """The one that splits the first lines most evenly. The extension's own wins a tie."""
        every = (match[0].decode() for match in _LINE.finditer(self.text))
        lines = list(islice((x for x in every if x.strip() and not COMMENT.match(x)), SAMPLE))
        if "\0" in "".join(lines[:1]):
            raise self.fault(1, f"this is binary or UTF-16; {ENCODING_ADVICE}")
        lines = [_ATTRIBUTES.sub("1", x) if self._has_attributes(x) else x for x in lines]
        tables = {
            each: list(filter(any, csv.reader(lines, delimiter=each, skipinitialspace=True)))
            for each in ",\t;|"
        }
        evenness = {each: _evenness(rows) for each, rows in tables.items()}
        tied = [each for each in tables if evenness[each] == max(evenness.values())]
        if len(tied) > 1 and any(_has_decimal_commas(tables[x]) for x in tied if x != ","):
            tied = [each for each in tied if each != ","]
        best = next(each for each in (own, "\t", *tied) if each in tied)
        rivals = [each for each in tied if each != best and evenness[best]]
        if self.options.is_edge_list:
            rows, words = tables[best], [line.split() for line in lines]
            if _share_split(rows) <= 0.5 and _share_split(words) > _share_split(rows):
                return " "
            if best != own and words != rows and _evenness(words) == 1:
                is_numbered = all(is_number(word) for row in words for word in row)
                if best == "\t" and (is_numbered or _share_split(rows[1:] or rows) < 1):
                    return " "
                if len(rows[0]) < len(words[0]) and all(map(is_number, words[0][2:])):
                    rivals.append(" ")
        if rivals:
            choice = f"{_NAMES[best]} or {_NAMES[rivals[0]]}; name one with"
            if best != own and (best != "\t" or " " in rivals):
                cause = f"its cells could be parted by {choice} {both_ways('delimiter')}"
                raise FileError(f"{self.name}: {cause}")
            other = f"for {_NAMES[rivals[0]]}, use {both_ways('delimiter')}"
            self.notes.append(f"split at {_NAMES[best]}; {other}")
        return best


@contextmanager
def long_cells() -> Iterator[None]:
    """The csv module has one limit for the whole process."""
    limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def _whole_lines(name: str, file: BinaryIO, encoding: str) -> Bytes:
    """The text, in UTF-8 and ending in a line feed."""
    if not (is_utf8(encoding) and file.seekable()):
        file = io.BytesIO(decode(name, file.read(), encoding).encode())
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    touch(buffer := np.empty(size + 1, np.uint8))
    buffer = buffer[: file.readinto(buffer.data[:size]) + 1]  # type: ignore[attr-defined]
    buffer[-1] = ord("\n")
    if not is_well_formed(buffer):
        decode(name, buffer.data)
    buffer = buffer[3:] if buffer[:3].tobytes() == "\ufeff".encode() else buffer
    return buffer[:-1] if buffer[-2:].tobytes() == b"\n\n" else buffer


def _in_quotes(cell: str) -> str:
    return '"{}"'.format(cell.replace('"', '""'))


def _cleaned(cell: str, written: str) -> str:
    """Spaces around a cell are padding unless they are inside quotes."""
    trimmed = cell.strip(" \t")
    return unguarded(cell if trimmed != cell and _in_quotes(cell) in written else trimmed)


def _evenness(rows: Sequence[Row]) -> float:
    """The share of the rows that have the commonest number of cells, other than one."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values()) / len(rows) if widths else 0


def _share_split(rows: Sequence[Row]) -> float:
    return sum(len(row) > 1 for row in rows) / max(len(rows), 1)


def _has_decimal_commas(rows: Sequence[Row]) -> bool:
    """Whether there are commas, but below the first row only inside numbers."""
    cells = [(at, x.strip()) for row in rows[len(rows) > 1 :] for at, x in enumerate(row)]
    with_commas = [at > 0 and is_number(cell) for at, cell in cells if "," in cell]
    return bool(with_commas) and all(with_commas)
