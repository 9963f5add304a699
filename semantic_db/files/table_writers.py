"""Writing rows as CSV, TSV, JSON Lines, Parquet or a workbook."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, BinaryIO

from semantic_db.errors import FileError
from semantic_db.files.formats import require
from semantic_db.results.records import Batches

Cell = str | int | float | None
_Rows = Iterable[Sequence[Cell]]

FACT_HEADER = ("subject", "operator", "object", "coefficient")
TABLE_EXTENSIONS = (".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".parquet")

# An apostrophe makes a cell text. A cell that only looks guarded gets one too, to read back.
# A negative number runs nothing.
_FORMULA = re.compile(r"(?!-[0-9]+(\.[0-9]+)?\Z)'*\s*[-=+@]")
# What other readers would trim, or take for a comment, a separator or the end of a line.
_NEEDS_QUOTES = re.compile(r"\A[\s#]|[\r\t;]|\s\Z")
_ROWS_AT_ONCE = 4096
_ROWS_IN_GROUP = 1 << 17
_COLUMN_WIDTH = 20
# Excel's own limits.
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 2**20, 2**14, 2**15 - 1


def write_rows(extension: str, file: BinaryIO, header: Sequence[str], rows: _Rows) -> None:
    """Write any table as its rows arrive. A column holds text or numbers, and None is no value."""
    header = distinct(header)
    if extension == ".parquet":
        _write_parquet(file, header, rows)
    elif extension == ".xlsx":
        _write_workbook(file, header, rows)
    elif extension in (".jsonl", ".ndjson"):
        _write_json_lines(file, header, rows)
    else:
        _write_delimited(file, header, rows, "\t" if extension == ".tsv" else ",")


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number after each repeat."""
    found: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for name in names:
        new = name
        while new in found:
            repeats[name] = repeats.get(name, 1) + 1
            new = f"{name}-{repeats[name]}"
        found[new] = None
    return list(found)


def plain_number(number: int | float) -> int | float:
    """A whole number as an integer, so that it is written without a point."""
    is_whole = isinstance(number, float) and number.is_integer() and abs(number) < 2**53
    return int(number) if is_whole else number


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _write_delimited(file: BinaryIO, header: Sequence[str], rows: _Rows, delimiter: str) -> None:
    """Text that a spreadsheet shows and never runs."""
    import csv

    text = io.StringIO()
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


def _write_json_lines(file: BinaryIO, header: Sequence[str], rows: _Rows) -> None:
    import json

    encode = json.JSONEncoder(ensure_ascii=False).encode
    for row in rows:
        file.write(f"{encode(dict(zip(header, row, strict=True)))}\n".encode())


def _write_workbook(file: BinaryIO, header: Sequence[str], rows: _Rows) -> None:
    """Every text is a string cell, which a spreadsheet never takes for a formula or a link."""
    from tempfile import TemporaryDirectory

    writer = require("xlsxwriter", "excel", "writing a workbook")
    with (
        TemporaryDirectory(prefix="sdb-") as scratch,
        writer.Workbook(file, {"constant_memory": True, "tmpdir": scratch}) as book,
    ):
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(chain([header], rows)):
            if number >= _SHEET_ROWS or len(row) > _SHEET_COLUMNS:
                limit = f"{_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns"
                raise FileError(f"a sheet holds only {limit}; write CSV or Parquet")
            for at, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write(number, at, cell)
                elif len(cell) > _CELL_LENGTH:
                    limit = f"{_CELL_LENGTH:,} characters"
                    raise FileError(f"row {number + 1} has a cell of over {limit}; write CSV")
                elif cell.startswith("<r>") and cell.endswith("</r>"):
                    # XlsxWriter would pass it on as markup.
                    sheet.write_rich_string(number, at, cell[:1], cell[1:2], cell[2:])
                elif cell:
                    sheet.write_string(number, at, cell, None if number else bold)
        sheet.set_column(0, len(header) - 1, _COLUMN_WIDTH)


def _write_parquet(file: BinaryIO, header: Sequence[str], rows: _Rows) -> None:
    """The first group of rows decides the type of each column."""
    arrow = require("pyarrow", "parquet", "writing Parquet")
    parquet = require("pyarrow.parquet", "parquet", "writing Parquet")
    groups = _column_groups(rows)
    columns = next(groups, [])
    types = [_type_of(cells) for cells in columns] or [
        "double" if name == FACT_HEADER[-1] else "string" for name in header
    ]
    schema = arrow.schema(list(zip(header, types, strict=True)))
    with parquet.ParquetWriter(file, schema) as writer:
        while columns:
            arrays = [_array(arrow, *each) for each in zip(columns, types, strict=True)]
            writer.write_table(arrow.table(arrays, schema=schema))
            columns = next(groups, [])


def _column_groups(rows: _Rows) -> Iterator[list[list[Cell]]]:
    if not isinstance(rows, Batches):
        remaining = iter(rows)
        some = iter(lambda: list(islice(remaining, _ROWS_AT_ONCE)), [])
        rows = Batches(list(zip(*each, strict=True)) for each in some)
    group: list[list[Cell]] = []
    for columns in (each for each in rows.batches if each and each[0]):
        group = group or [[] for _ in columns]
        for cells, more in zip(group, columns, strict=True):
            cells += more
        if len(group[0]) >= _ROWS_IN_GROUP:
            yield group
            group = []
    if group:
        yield group


def _type_of(cells: Sequence[Cell]) -> str:
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds or any(issubclass(kind, str) for kind in kinds):
        return "string"
    return "int64" if kinds == {int} else "double"


def _array(arrow: Any, cells: Sequence[Cell], kind: str) -> Any:
    if kind == "string":
        with suppress(arrow.ArrowException):
            return arrow.array(cells, arrow.string())
        cells = [cell if cell is None else str(cell) for cell in cells]
    # Arrow would cut the fraction off a number that it is told is an integer; a cast refuses to.
    try:
        return arrow.array(cells).cast(kind)
    except (arrow.ArrowException, OverflowError) as failure:
        raise FileError(f"a column of numbers cannot be written as Parquet: {failure}") from None
