"""Tables, matrices and grids, and what stands in a table's cells."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, starmap
from typing import Literal, NamedTuple

from semantic_db.values.kets import Kets, Value
from semantic_db.values.labels import SEPARATOR
from semantic_db.values.numbers import short_coefficient, tidy_coefficient
from semantic_db.values.printing import saved_coefficient, show_readable

# A label, a rank, a coefficient or an operator's answer.
Cell = str | int | float | Value
Row = tuple[Cell, ...]
MatrixStyle = Literal["labelled", "naked", "series"]


class Table(NamedTuple):
    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    # A plain table lists an answer's kets, and the others write it as a sum.
    style: Literal["plain", "tidy", "transposed"] = "plain"
    # Rows that are not shown, but that the columns are made wide enough for.
    left_out: tuple[Row, ...] = ()


class Matrix(NamedTuple):
    row_labels: tuple[str, ...]
    columns: tuple[Kets, ...]


class Matrices(NamedTuple):
    """A product, from left to right. The last factor's columns are for `column_labels`."""

    factors: tuple[Matrix, ...]
    column_labels: tuple[str, ...] = ()
    style: MatrixStyle = "labelled"


class Grid(NamedTuple):
    """Rows of labels and numbers. A number that rounds to 0 is shown as `zero`."""

    rows: tuple[tuple[str | float, ...], ...]
    style: Literal["map", "grid", "frame", "patch"]
    zero: str = ""


def shown_columns(table: Table) -> list[Iterator[str]]:
    """The cells for a reader: rounded, and without a category that a whole column shares.

    The rows that are left out come last.
    """

    def shown(column: Row) -> Iterator[str]:
        deciding = column[: len(table.rows) or None]
        category = "" if table.style == "transposed" else _shared_category(deciding)
        for cell in column:
            if isinstance(cell, str):
                yield cell.removeprefix(category)
            elif not isinstance(cell, tuple):
                yield short_coefficient(cell)
            else:
                if category:
                    cell = tuple({x.removeprefix(category): c for x, c in k.items()} for k in cell)
                yield show_readable(cell) if is_plain else _as_sums(cell, tidy_coefficient)

    is_plain = table.style == "plain"
    columns = list(zip(*table.rows, *table.left_out, strict=True)) or [()] * len(table.headings)
    return list(map(shown, columns))


def exact_cell(table: Table, cell: Cell) -> str | int | float:
    """The cell for another program: an answer is text, with whole labels and nothing rounded."""
    if not isinstance(cell, tuple):
        return cell
    write = show_readable if table.style == "plain" else _as_sums
    return write(cell, saved_coefficient)


def _as_sums(answer: Value, form: Callable[[float], str]) -> str:
    def term(label: str, c: float) -> str:
        return ("- " if c < 0 else "+ ") + (label if abs(c) == 1 else f"{form(abs(c))} {label}")

    return " . ".join(" ".join(starmap(term, kets.items())).removeprefix("+ ") for kets in answer)


def _labels(cell: Cell) -> Iterator[str]:
    if isinstance(cell, str):
        yield cell
    elif isinstance(cell, tuple):
        yield from chain.from_iterable(cell)


def _shared_category(column: Iterable[Cell]) -> str:
    """The first category of every label, with its separator, unless it reads like a title."""
    labels = chain.from_iterable(map(_labels, column))
    first = next(labels, "")
    name = first.partition(SEPARATOR)[0]
    if name[:1].isupper() and any(letter.islower() for letter in name[1:]):
        return ""
    category = name + SEPARATOR
    is_shared = all(x.startswith(category) and x != category for x in chain([first], labels))
    return category if is_shared else ""
