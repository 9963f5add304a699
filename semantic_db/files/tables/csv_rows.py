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
    # What other readers would trim, or take for a comment, a separator or the end of a line.
    needs_quotes = re.compile(r"\A[\s#]|[\r\t;]|\s\Z").search
    remaining = chain([header], rows)
    while block := list(islice(remaining, _ROWS_AT_ONCE)):
        for row in block:
            cells, writer = list(row), plain
            for place, cell in enumerate(cells):
                if isinstance(cell, str):
                    if _FORMULA.match(cell):
                        cells[place] = f"'{cell}"
                    if needs_quotes(cell):
                        writer = quoting
                elif cell is not None:
                    cells[place] = plain_number(cell)
            writer.writerow(cells)
        file.write(text.getvalue().encode())
        text.seek(0)
        text.truncate()
