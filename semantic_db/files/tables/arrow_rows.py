"""Writing rows as Parquet."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, BinaryIO

from semantic_db.errors import FileError
from semantic_db.files.extras import require
from semantic_db.files.tables import FACT_HEADER, Cell, distinct

_ROWS_IN_GROUP = 1 << 17


def write_rows(
    extension: str, file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    """The first group of rows decides the type of each column."""
    arrow = require("pyarrow", "parquet", "writing Parquet")
    parquet = require("pyarrow.parquet", "parquet", "writing Parquet")
    remaining = iter(rows)

    def next_columns() -> list[tuple[Cell, ...]]:
        return list(zip(*islice(remaining, _ROWS_IN_GROUP), strict=True))

    columns = next_columns()
    types = [_type_of(cells) for cells in columns] or [
        "double" if name == FACT_HEADER[-1] else "string" for name in header
    ]
    schema = arrow.schema(list(zip(distinct(header), types, strict=True)))
    with parquet.ParquetWriter(file, schema) as writer:
        while columns:
            arrays = [_array(arrow, *each) for each in zip(columns, types, strict=True)]
            writer.write_table(arrow.table(arrays, schema=schema))
            columns = next_columns()


def _type_of(cells: Sequence[Cell]) -> str:
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds or any(issubclass(kind, str) for kind in kinds):
        return "string"
    return "int64" if kinds == {int} else "double"


def _array(arrow: Any, cells: Sequence[Cell], kind: str) -> Any:
    if kind == "string":
        cells = [cell if cell is None else str(cell) for cell in cells]
    # Arrow would cut the fraction off a number that it is told is an integer; a cast refuses to.
    try:
        return arrow.array(cells).cast(kind)
    except (arrow.ArrowException, OverflowError) as failure:
        raise FileError(f"a column of numbers cannot be written as Parquet: {failure}") from None
