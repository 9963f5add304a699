"""Tables whose cells are written as sums: `tea + 2 jam`."""

from collections.abc import Callable
from functools import partial
from itertools import starmap

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, OpOrStar, TextOrStar
from semantic_db.evaluator.registry import operator
from semantic_db.operators.tables import Cell, Table, operators_of_any, print_table
from semantic_db.values.kets import Kets, Value, flatten
from semantic_db.values.numbers import tidy_coefficient
from semantic_db.values.printing import saved_coefficient


@operator("tidy-table", on="seq")
def tidy_table(machine: Machine, value: Value, heading: TextOrStar, *ops: OpOrStar) -> Kets:
    """Print a `table` whose cells are sums, multiplied by the coefficient of the row's ket.

    `*` works as in `table`, but `rank` and `coeff` are ordinary names.

    sa: needs |bake: scone> => 2|food: flour> + |food: milk>
    sa: tidy-table[bake,needs] 3|bake: scone>
    +-------+------------------+
    | bake  | needs            |
    +-------+------------------+
    | scone | 6 flour + 3 milk |
    +-------+------------------+
    |tidy table>
    """
    cells = _table_of_sums(*_cells(machine, flatten(value), heading, ops))
    return print_table(machine, cells, "tidy table")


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
    kets = flatten(value)
    names, columns = _cells(machine, kets, heading, ops)
    _, *rows = map(list, zip(names, *columns, strict=True))
    cells = _table_of_sums(
        [heading, *kets], rows, underlines_headings=False, drops_categories=False
    )
    return print_table(machine, cells)


def _cells(
    machine: Machine, kets: Kets, heading: str, ops: tuple[str, ...]
) -> tuple[list[str], list[list[Cell]]]:
    """The headings, and a row for each ket."""
    names = operators_of_any(machine, kets) if ops[:1] == (STAR,) else ops
    rows: list[list[Cell]] = [
        [label, *(machine.apply_to(op, label, coefficient) for op in names)]
        for label, coefficient in kets.items()
    ]
    return [heading, *names], rows


def _as_sums(form: Callable[[float], str], answer: Value) -> str:
    def term(label: str, c: float) -> str:
        return ("- " if c < 0 else "+ ") + (label if abs(c) == 1 else f"{form(abs(c))} {label}")

    return " . ".join(" ".join(starmap(term, kets.items())).removeprefix("+ ") for kets in answer)


_table_of_sums = partial(
    Table,
    spell=partial(_as_sums, tidy_coefficient),
    spell_exactly=partial(_as_sums, saved_coefficient),
)
