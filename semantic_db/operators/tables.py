"""Tables and matrices: working out their cells."""

from collections.abc import Iterable, Sequence
from itertools import filterfalse

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, Count, Op, OpOrStar, TextOrStar
from semantic_db.evaluator.registry import operator
from semantic_db.limits import check_size
from semantic_db.results.tables import Cell, Matrices, Matrix, MatrixStyle, Row, Table
from semantic_db.values.kets import Kets, Value, flatten, ket, sequence
from semantic_db.values.labels import natural_key

_RANK = "rank"


@operator("table", on="sp", aliases=["gtable"])
def table(machine: Machine, kets: Kets, heading: TextOrStar, *ops: OpOrStar) -> Kets:
    """Print a row for each ket, with a column for each operator.

    `coeff` is the ket's coefficient, `rank` in first place numbers the rows, and `*` in second
    place stands for every operator that the kets have. A column drops a first category that all
    its labels share, unless it is capitalised like a title. `export` writes whole labels.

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
    whole = build_table(machine, kets, heading, *ops)
    complete, left_out = filter(_is_complete, whole.rows), filterfalse(_is_complete, whole.rows)
    return print_table(machine, whole._replace(rows=tuple(complete), left_out=tuple(left_out)))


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
    is_star = ops[:1] == (STAR,)
    names = operators_of_any(machine, kets) if is_star else ops

    def cell(op: str, label: str, coefficient: float) -> Cell:
        return float(coefficient) if op == "coeff" and not is_star else machine.apply_to(op, label)

    headings = heading, *names
    rows = ((label, *[cell(op, label, c) for op in names]) for label, c in kets.items())
    if is_ranked:
        return Table((_RANK, *headings), tuple((rank, *row) for rank, row in enumerate(rows, 1)))
    return Table(headings, tuple(rows))


def operators_of_any(machine: Machine, kets: Kets) -> list[str]:
    """What `*` stands for: the operators of the kets' own rules, in order of first appearance."""
    return list(dict.fromkeys(op for label in kets for op in machine.context.operators_of(label)))


def print_table(machine: Machine, cells: Table, name: str = "table") -> Kets:
    machine.output.show(cells)
    machine.last_table = name, cells
    return {name: 1.0}


def _is_complete(row: Row) -> bool:
    return all(any(cell) for cell in row if isinstance(cell, tuple))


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
    return print_table(machine, _tidy(machine, flatten(value), heading, ops), "tidy table")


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
    tidy = _tidy(machine, flatten(value), heading, ops)
    _, *rows = zip(tidy.headings, *tidy.rows, strict=True)
    return print_table(machine, Table((heading, *flatten(value)), tuple(rows), "transposed"))


def _tidy(machine: Machine, kets: Kets, heading: str, ops: tuple[str, ...]) -> Table:
    names = operators_of_any(machine, kets) if ops[:1] == (STAR,) else ops
    rows: list[Row] = [(x, *[machine.apply_to(op, x, c) for op in names]) for x, c in kets.items()]
    return Table((heading, *names), tuple(rows), "tidy")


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
    return _print_product(machine, kets, [[op, *more]], "naked")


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

    return _print(machine, Matrices((_gather(states(kets), columns),), style="series"))


def _gather(columns: Iterable[Kets], count: int) -> Matrix:
    """Too large a matrix is refused as soon as its rows show it, before the rest is worked out."""
    labels: dict[str, float] = {}
    gathered = []
    for column in columns:
        gathered.append(dict(column.items()))
        labels |= gathered[-1]
        check_size(max(len(labels), 1) * count, "this matrix")
    return Matrix(tuple(sorted(labels, key=natural_key)), tuple(gathered))


def _print_product(
    machine: Machine, kets: Kets, factors: Sequence[Sequence[str]], style: MatrixStyle = "labelled"
) -> Kets | None:
    """Each factor is the operators that make up one matrix."""
    op = factors[-1][-1]
    first = tuple(sorted(machine.context.holders(op), key=natural_key) if "" in kets else kets)
    labels, matrices = first, []
    for ops in reversed(factors):
        columns = (flatten(machine.apply_chain(ops, ket(label))) for label in labels)
        matrices.append(_gather(columns, len(labels)))
        labels = matrices[-1].row_labels
    return _print(machine, Matrices(tuple(reversed(matrices)), first, style))


def _print(machine: Machine, product: Matrices) -> Kets | None:
    if not product.factors[0].row_labels:
        return None
    machine.output.show(product)
    return {"matrix": 1.0}
