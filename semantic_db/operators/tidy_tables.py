"""Tables whose cells are written as sums: `tea + 2 jam`."""

from collections.abc import Callable

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, OpOrStar, TextOrStar
from semantic_db.evaluator.registry import operator
from semantic_db.operators.tables import Table, operators_of_any, print_table
from semantic_db.values.kets import Kets, Value, add_up, flatten
from semantic_db.values.labels import without_first_category
from semantic_db.values.numbers import tidy_form


@operator("tidy-table", on="seq")
def tidy_table(machine: Machine, value: Value, heading: TextOrStar, *ops: OpOrStar) -> Kets:
    """Print a `table` whose cells are sums, multiplied by the coefficient of the row's ket.

    `*` works as in `table`, but `rank` and `coeff` are ordinary names.

    sa: needs |bake: scone> => 2|food: flour> + |milk>
    sa: tidy-table[bake,needs] 3|bake: scone>
    +-------+------------------+
    | bake  | needs            |
    +-------+------------------+
    | scone | 6 flour + 3 milk |
    +-------+------------------+
    |tidy table>
    """
    headings, *rows = _rows(machine, flatten(value), heading, ops, without_first_category)
    return print_table(machine, Table(headings, [[*row] for row in rows]), "tidy table")


@operator("transpose-table", on="seq")
def transpose_table(machine: Machine, value: Value, heading: TextOrStar, *ops: OpOrStar) -> Kets:
    """Print the cells of a `tidy-table`, with whole labels and a column for each ket.

    sa: age |Ada> => |36>
    sa: age |Bo> => |9>
    sa: transpose-table[who,age] (|Ada> + |Bo>)
    +-----+-----+----+
    | who | Ada | Bo |
    | age | 36  | 9  |
    +-----+-----+----+
    |table>
    """
    headings, *rows = zip(*_rows(machine, flatten(value), heading, ops, str), strict=True)
    cells = Table([*headings], [[*row] for row in rows], underlines_headings=False)
    return print_table(machine, cells)


def _rows(
    machine: Machine, kets: Kets, heading: str, ops: tuple[str, ...], cut: Callable[[str], str]
) -> list[list[str]]:
    """The headings, and then a row for each ket."""
    names = operators_of_any(machine, kets) if ops[:1] == (STAR,) else ops

    def cell(answer: Value) -> str:
        return " . ".join(_sum(add_up((cut(x), c) for x, c in each.items())) for each in answer)

    rows = (
        [cut(label), *(cell(machine.apply_to(op, label, coefficient)) for op in names)]
        for label, coefficient in kets.items()
    )
    return [[heading, *names], *rows]


def _sum(kets: Kets) -> str:
    terms = (
        ("- " if c < 0 else "+ ") + (label if abs(c) == 1 else f"{tidy_form(abs(c))} {label}")
        for label, c in kets.items()
    )
    return " ".join(terms).removeprefix("+ ")
