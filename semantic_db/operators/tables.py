"""Tables."""

from collections.abc import Sequence

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, TextOrStar
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, add_up
from semantic_db.values.labels import without_first_category
from semantic_db.values.numbers import short_form
from semantic_db.values.printing import show_readable


@operator("table", on="sp")
def table(machine: Machine, kets: Kets, heading: TextOrStar, *ops: TextOrStar) -> Kets:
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
    is_ranked = heading == "rank" and bool(ops)
    if is_ranked:
        heading, ops = ops[0], ops[1:]
    if ops[:1] == (STAR,):
        ops = tuple(dict.fromkeys(op for x in kets for op in machine.context.operators_of(x)))
    rows = [[heading, *ops]]
    for label, coefficient in kets.items():
        cells = [
            short_form(coefficient) if op == "coeff" else _cell(machine, op, label) for op in ops
        ]
        rows.append([without_first_category(label), *cells])
    if is_ranked:
        rows = [[str(rank or "rank"), *row] for rank, row in enumerate(rows)]
    machine.output.print(_draw(rows))
    return {"table": 1.0}


def _cell(machine: Machine, op: str, label: str) -> str:
    answer = machine.apply_to(op, label)
    shortened = (add_up((without_first_category(x), c) for x, c in kets.items()) for kets in answer)
    return show_readable(tuple(shortened))


def _draw(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = "+" + "+".join("-" * (width + 2) for width in widths) + "+"
    heading, *body = ("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
    return "\n".join([rule, heading, rule, *body, rule])
