"""Writing rows as CSV or TSV that a spreadsheet shows and never runs."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import BinaryIO

from semantic_db.files.tables import Cell, plain_number

# An apostrophe makes a cell text. A cell that only looks guarded gets one too, to read back.
_FORMULA = re.compile(r"'*\s*[-=+@]")
# What other readers would trim, or take for a comment, a separator or the end of a line.
_NEEDS_QUOTES = re.compile(r"\A[\s#]|[\r\t;]|\s\Z")
_ROWS_AT_ONCE = 4096


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def write_rows(
    extension: str, file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    text, delimiter = io.StringIO(), "\t" if extension == ".tsv" else ","
    plain = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    quoting = csv.writer(
        text, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC
    )
    remaining = chain([header], rows)
    while block := list(islice(remaining, _ROWS_AT_ONCE)):
        # Cells repeat a great deal, so each distinct one is looked at once.
        cells = set(chain.from_iterable(block))
        texts = [cell for cell in cells if isinstance(cell, str)]
        written: dict[Cell, Cell] = {cell: f"'{cell}" for cell in filter(_FORMULA.match, texts)}
        to_quote = {written.get(cell, cell) for cell in filter(_NEEDS_QUOTES.search, texts)}
        written |= {n: plain_number(n) for n in cells if isinstance(n, int | float) and n % 1 == 0}
        for row in block:
            cells_written = list(map(written.get, row, row))
            (plain if to_quote.isdisjoint(cells_written) else quoting).writerow(cells_written)
        file.write(text.getvalue().encode())
        text.seek(0)
        text.truncate()
