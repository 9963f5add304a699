"""Keeping some kets or positions."""

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op, Whole
from semantic_db.evaluator.registry import operator
from semantic_db.operators.conditions import is_true
from semantic_db.values.kets import Kets, Value, first_ket, slice_kets


def bounds(first: int, last: int, length: int) -> tuple[int, int]:
    """The slice for places that count from 1, or back from -1 at the end."""
    start = first - 1 if first >= 0 else length + first
    stop = last if last >= 0 else length + last + 1
    return max(start, 0), max(stop, 0)


@operator("select", on="sp", needs_first=lambda first, last: last if first >= 0 < last else None)
def select(kets: Kets, first: Whole, last: Whole) -> Kets:
    """Keep the kets from one place to another. The first is 1 and the last is -1.

    sa: select[2,-1] (|gold> + |silver> + |bronze>)
    |silver> + |bronze>
    """
    return slice_kets(kets, *bounds(first, last, len(kets)))


@operator("such-that", "such-that-and", on="seq")
def such_that(machine: Machine, value: Value, test: Op, *more: Op) -> list[Kets]:
    """Keep the kets for which every test says `yes` or `true`.

    sa: such-that[is-prime] (|8> + |11> + |15> + |17>)
    |11> + |17>
    """

    def passes(op: str, label: str, coefficient: float) -> bool:
        answer, strength = first_ket(machine.apply_to(op, label, coefficient))
        return is_true(answer) and strength >= 0.5

    kept = (
        {x: c for x, c in kets.items() if c > 0 and all(passes(op, x, c) for op in (test, *more))}
        for kets in value
    )
    return [kets for kets in kept if kets]
