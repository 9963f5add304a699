"""Tables and matrices: working out their cells, and printing them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, starmap
from typing import NamedTuple

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, Count, Op, OpOrStar, TextOrStar
from semantic_db.evaluator.registry import operator
from semantic_db.layout import left_aligned, padded, side_by_side
from semantic_db.limits import check_size
from semantic_db.output import Output
from semantic_db.values.kets import Kets, Value, first_label, flatten, ket, sequence
from semantic_db.values.labels import SEPARATOR, natural_key
from semantic_db.values.numbers import short_coefficient, tidy_coefficient
from semantic_db.values.printing import saved_coefficient, show_readable

_RANK = "rank"
# A label, a rank, a coefficient or an operator's answer.
Cell = str | int | float | Value
_DECIMALS = 2


def _exact(answer: Value) -> str:
    return " . ".join(
        ", ".join(x if c == 1 else f"{saved_coefficient(c)} {x}" for x, c in kets.items())
        for kets in answer
    )


class Table(NamedTuple):
    """The cells hold whole labels. A category is dropped only from what is shown."""

    headings: list[str]
    rows: list[list[Cell]]
    # Rows that are not shown, but that the columns are made wide enough for.
    left_out: Sequence[list[Cell]] = ()
    underlines_headings: bool = True
    drops_categories: bool = True
    # How an answer is shown, and how it is exported.
    spell: Callable[[Value], str] = show_readable
    spell_exactly: Callable[[Value], str] = _exact

    def lines(self, output: Output) -> Iterator[str]:
        texts = list(self._texts())
        rows, columns = texts[: len(self.rows)], zip(self.headings, *texts, strict=True)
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
            yield [self.spell_exactly(cell) if isinstance(cell, tuple) else cell for cell in row]

    def _repr_html_(self) -> str:
        from semantic_db.values.markup import html_table

        first = self.rows[0] if self.rows else self.headings
        numeric = [isinstance(cell, int | float) for cell in first]
        return html_table(
            self.headings, islice(self._texts(), len(self.rows)), len(self.rows), numeric
        )

    def _texts(self) -> Iterator[list[str]]:
        """The rows as they are shown, and then those left out."""
        categories = [
            _shared_category(column) if self.drops_categories else ""
            for column in zip(*(self.rows or self.left_out), strict=True)
        ]
        for row in chain(self.rows, self.left_out):
            yield list(map(self._text, row, categories))

    def _text(self, cell: Cell, category: str) -> str:
        if isinstance(cell, str):
            return cell.removeprefix(category)
        if not isinstance(cell, tuple):
            return short_coefficient(cell)
        return self.spell(
            tuple({x.removeprefix(category): c for x, c in kets.items()} for kets in cell)
        )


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
    headings, rows, *_ = build_table(machine, kets, heading, *ops)
    complete = [row for row in rows if _is_complete(row)]
    left_out = [row for row in rows if not _is_complete(row)]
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
        [label, *(cell(label, coefficient) for _, cell in columns)]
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
        return machine.apply_to(op, label)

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


def _is_complete(row: list[Cell]) -> bool:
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
