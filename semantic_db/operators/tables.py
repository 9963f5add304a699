"""Tables: working out their cells, and drawing them as text or HTML."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, OpOrStar, TextOrStar
from semantic_db.evaluator.registry import operator
from semantic_db.layout import left_aligned
from semantic_db.output import Output
from semantic_db.values.kets import Kets, Value, first_label
from semantic_db.values.labels import SEPARATOR
from semantic_db.values.numbers import short_coefficient
from semantic_db.values.printing import saved_coefficient, show_readable

_RANK = "rank"

# A label, a rank, a coefficient or an operator's answer.
Cell = str | int | float | Value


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
