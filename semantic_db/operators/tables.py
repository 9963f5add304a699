"""Tables: working out their cells, and drawing them as text or HTML."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, OpOrStar, TextOrStar
from semantic_db.evaluator.registry import operator
from semantic_db.layout import left_aligned
from semantic_db.output import Output
from semantic_db.values.kets import Kets, Value, add_up, first_label
from semantic_db.values.labels import without_first_category
from semantic_db.values.numbers import short_form
from semantic_db.values.printing import saved_coefficient, show_readable

_RANK = "rank"

# A label, a rank, a coefficient or an operator's answer.
Cell = str | int | float | Value


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[Cell]]
    # Rows that are not shown, but that the columns are made wide enough for.
    left_out: Sequence[list[Cell]] = ()
    underlines_headings: bool = True

    def lines(self, output: Output) -> Iterator[str]:
        rows = list(map(_texts, self.rows))
        columns = zip(self.headings, *rows, *map(_texts, self.left_out), strict=True)
        widths = [max(map(output.width, column)) for column in columns]
        rule = "+" + "+".join("-" * (width + 2) for width in widths) + "+"

        def line(row: list[str]) -> str:
            return "| " + " | ".join(map(partial(left_aligned, output), row, widths)) + " |"

        yield from (rule, line(self.headings), *[rule] * self.underlines_headings)
        yield from map(line, rows)
        yield rule

    def exact_rows(self) -> Iterator[list[str | int | float]]:
        """The cells with nothing rounded. Ranks and coefficients are numbers."""
        for row in self.rows:
            yield [_exact(cell) if isinstance(cell, tuple) else cell for cell in row]

    def _repr_html_(self) -> str:
        from semantic_db.values.markup import html_table

        first = self.rows[0] if self.rows else self.headings
        numeric = [isinstance(cell, int | float) for cell in first]
        return html_table(self.headings, map(_texts, self.rows), len(self.rows), numeric)


class _Receipt(str):
    """The label of `|table>`. It keeps its table, which another ket of that name does not have."""

    table: Table


def table_behind(value: Value) -> Table | None:
    """The table that was printed, if this value is the `|table>` that it gave."""
    label = first_label(value) if len(value) == 1 and len(value[0]) == 1 else ""
    return label.table if isinstance(label, _Receipt) else None


@operator("table", on="sp", aliases=["gtable"])
def table(machine: Machine, kets: Kets, heading: TextOrStar, *ops: OpOrStar) -> Kets:
    """Print a row for each ket, with a column for each operator.

    `coeff` is the ket's coefficient, `rank` in first place numbers the rows, and `*` in second
    place stands for every operator that the kets have.

    sa: pets |Ada> => |cat> + 2|fish>
    sa: table[rank,who,coeff,pets] (3|Ada> + |Bo>)
    +------+-----+-------+-------------+
    | rank | who | coeff | pets        |
    +------+-----+-------+-------------+
    | 1    | Ada | 3     | cat, 2 fish |
    | 2    | Bo  | 1     |             |
    +------+-----+-------+-------------+
    |table>
    """
    return print_table(machine, build_table(machine, kets, heading, *ops))


@operator("rank-table", on="sp")
def rank_table(machine: Machine, kets: Kets, heading: TextOrStar, *ops: OpOrStar) -> Kets:
    """Print a `table` with its rows numbered.

    sa: rank-table[drink] (|tea> + |milk>)
    +------+-------+
    | rank | drink |
    +------+-------+
    | 1    | tea   |
    | 2    | milk  |
    +------+-------+
    |table>
    """
    return table(machine, kets, _RANK, heading, *ops)


@operator("strict-table", on="sp")
def strict_table(machine: Machine, kets: Kets, heading: TextOrStar, *ops: OpOrStar) -> Kets:
    """Print a `table` without the rows that have an empty cell.

    sa: age |Bo> => |9>
    sa: strict-table[who,age] (|Ada> + |Bo>)
    +-----+-----+
    | who | age |
    +-----+-----+
    | Bo  | 9   |
    +-----+-----+
    |table>
    """
    headings, rows, *_ = build_table(machine, kets, heading, *ops)
    complete = [row for row in rows if all(_texts(row))]
    left_out = [row for row in rows if not all(_texts(row))]
    return print_table(machine, Table(headings, complete, left_out))


@operator("strict-rank-table", on="sp")
def strict_rank_table(machine: Machine, kets: Kets, heading: TextOrStar, *ops: OpOrStar) -> Kets:
    """Print a `strict-table`, with each row's number from before any were left out.

    sa: age |Bo> => |9>
    sa: strict-rank-table[who,age] (|Ada> + |Bo>)
    +------+-----+-----+
    | rank | who | age |
    +------+-----+-----+
    | 2    | Bo  | 9   |
    +------+-----+-----+
    |table>
    """
    return strict_table(machine, kets, _RANK, heading, *ops)


def build_table(machine: Machine, kets: Kets, heading: str, *ops: str) -> Table:
    """The cells of `table[heading, ops]`."""
    is_ranked = heading == _RANK and bool(ops)
    if is_ranked:
        heading, ops = ops[0], ops[1:]
    columns = _columns(machine, kets, ops)
    headings = [heading, *(name for name, _ in columns)]
    rows: list[list[Cell]] = [
        [without_first_category(label), *(cell(label, coefficient) for _, cell in columns)]
        for label, coefficient in kets.items()
    ]
    if is_ranked:
        return Table([_RANK, *headings], [[rank, *row] for rank, row in enumerate(rows, 1)])
    return Table(headings, rows)


def operators_of_any(machine: Machine, kets: Kets) -> list[str]:
    """What `*` stands for: the operators of the kets' own rules, in order of first appearance."""
    return list(dict.fromkeys(op for label in kets for op in machine.context.operators_of(label)))


def _columns(
    machine: Machine, kets: Kets, ops: Sequence[str]
) -> list[tuple[str, Callable[[str, float], Cell]]]:
    def answer(op: str, label: str, coefficient: float) -> Value:
        shortened = (
            add_up((without_first_category(x), c) for x, c in position.items())
            for position in machine.apply_to(op, label)
        )
        return tuple(shortened)

    def coeff(label: str, coefficient: float) -> float:
        return float(coefficient)

    if ops and ops[0] == STAR:
        return [(op, partial(answer, op)) for op in operators_of_any(machine, kets)]
    return [(op, coeff if op == "coeff" else partial(answer, op)) for op in ops]


def print_table(machine: Machine, cells: Table, name: str = "table") -> Kets:
    machine.output.show(cells)
    label = _Receipt(name)
    label.table = cells
    return {label: 1.0}


def _texts(row: list[Cell]) -> list[str]:
    return list(map(_text, row))


def _text(cell: Cell) -> str:
    if isinstance(cell, tuple):
        return show_readable(cell)
    return cell if isinstance(cell, str) else short_form(cell)


def _exact(answer: Value) -> str:
    return " . ".join(
        ", ".join(x if c == 1 else f"{saved_coefficient(c)} {x}" for x, c in kets.items())
        for kets in answer
    )
