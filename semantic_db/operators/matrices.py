"""Operators printed as matrices."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Op
from semantic_db.evaluator.registry import operator
from semantic_db.layout import padded, side_by_side
from semantic_db.limits import check_size
from semantic_db.output import Output
from semantic_db.values.kets import Kets, flatten, ket, sequence
from semantic_db.values.labels import natural_key
from semantic_db.values.numbers import short_coefficient

_DECIMALS = 2


class Matrix(NamedTuple):
    row_labels: list[str]
    columns: list[Kets]

    def entries(self, decimals: int) -> list[list[str]]:
        """Column by column, as text."""
        return [
            [
                short_coefficient(column[x], decimals) if x in column else "0"
                for x in self.row_labels
            ]
            for column in self.columns
        ]


@operator("matrix", on="sp", asks_bare=True)
def matrix(machine: Machine, kets: Kets, op: Op, *more: Op) -> Kets | None:
    """Print a matrix for each operator. The last acts first, on the input.

    If no input is written, it acts on its holders.

    sa: moves |a> => 2|b>
    sa: moves |b> => 0.5|a> + |b>
    sa: matrix[moves]
    [ a ] = [  0  0.5  ] [ a ]
    [ b ]   [  2  1    ] [ b ]
    |matrix>
    """
    return _print_product(machine, kets, [[each] for each in (op, *more)])


@operator("merged-matrix", on="sp", aliases=["vector"], asks_bare=True)
def merged_matrix(machine: Machine, kets: Kets, op: Op, *more: Op) -> Kets | None:
    """Print one `matrix` for the operators applied in turn, the last one first.

    sa: moves |a> => 2|b>
    sa: moves |b> => 0.5|a> + |b>
    sa: merged-matrix[moves,moves]
    [ a ] = [  1  0.5  ] [ a ]
    [ b ]   [  2  2    ] [ b ]
    |matrix>
    """
    return _print_product(machine, kets, [[op, *more]])


@operator("naked-matrix", on="sp", asks_bare=True)
def naked_matrix(machine: Machine, kets: Kets, op: Op, *more: Op) -> Kets | None:
    """Print a `merged-matrix` without its labels.

    sa: moves |a> => 2|b>
    sa: moves |b> => 0.5|a> + |b>
    sa: naked-matrix[moves]
    [  0  0.5  ]
    [  2  1    ]
    |matrix>
    """
    ops = (op, *more)
    merged = _matrix_of(machine, ops, _first_columns(machine, kets, ops[-1]))
    return _print(machine, _bracketed(machine.output, merged))


@operator("sp-propagate", on="sp")
def sp_propagate(machine: Machine, kets: Kets, op: Op, columns: Count) -> Kets | None:
    """Print the input as a column, and beside it what repeating `op` makes of it.

    There is a row for each label that occurs, in the order of `ket-sort`.

    sa: moves |a> => 2|b>
    sa: moves |b> => 0.5|a> + |b>
    sa: sp-propagate[moves,4] |a>
    1 0 1 1
    0 2 2 4
    |matrix>
    """

    def states(state: Kets) -> Iterable[Kets]:
        yield state
        for _ in range(columns - 1):
            state = flatten(machine.apply(op, sequence([state])))
            yield state

    entries = _gather(states(kets), columns).entries(decimals=3)
    return _print(machine, side_by_side(machine.output, entries, " "))


def _first_columns(machine: Machine, kets: Kets, op: str) -> list[str]:
    return sorted(machine.context.holders(op), key=natural_key) if "" in kets else list(kets)


def _matrix_of(machine: Machine, ops: Sequence[str], labels: Sequence[str]) -> Matrix:
    def column(label: str) -> Kets:
        value = ket(label)
        for op in reversed(ops):
            value = machine.apply(op, value)
        return flatten(value)

    return _gather(map(column, labels), len(labels))


def _gather(columns: Iterable[Kets], count: int) -> Matrix:
    """Too large a matrix is refused as soon as its rows show it, before the rest is worked out."""
    labels: dict[str, float] = {}
    gathered = []
    for column in columns:
        gathered.append(dict(column.items()))
        labels |= gathered[-1]
        check_size(max(len(labels), 1) * count, "this matrix")
    return Matrix(sorted(labels, key=natural_key), [*gathered])


def _print_product(machine: Machine, kets: Kets, factors: Sequence[Sequence[str]]) -> Kets | None:
    """Each factor is the operators that make up one matrix."""
    output = machine.output
    labels = _first_columns(machine, kets, factors[-1][-1])
    blocks = [_label_block(output, labels)]
    for ops in reversed(factors):
        factor = _matrix_of(machine, ops, labels)
        if not (labels := factor.row_labels):
            return None
        blocks.append(_bracketed(output, factor))
    blocks += [["="], _label_block(output, labels)]
    return _print(machine, side_by_side(output, reversed(blocks), " "))


def _label_block(output: Output, labels: Sequence[str]) -> list[str]:
    return [f"[ {label} ]" for label in padded(output, labels)]


def _bracketed(output: Output, numbers: Matrix) -> list[str]:
    return [f"[  {row}  ]" for row in side_by_side(output, numbers.entries(_DECIMALS), "  ")]


def _print(machine: Machine, lines: Sequence[str]) -> Kets | None:
    machine.output.print_lines(line.rstrip() for line in lines)
    return {"matrix": 1.0} if lines else None
