"""Tables: CSV, TSV, JSON Lines and Parquet."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import BinaryIO

Cell = str | int | float | None

FACT_HEADER = ("subject", "operator", "object", "coefficient")
_WRITERS = {".csv": "csv_rows", ".tsv": "csv_rows", ".jsonl": "json_rows", ".parquet": "arrow_rows"}
EXTENSIONS = tuple(_WRITERS)


def write_rows(
    extension: str, file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    """Write any table as its rows arrive. A column holds text or numbers, and None is no value."""
    import_module(f"{__name__}.{_WRITERS[extension]}").write_rows(extension, file, header, rows)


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
