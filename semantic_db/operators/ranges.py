"""Runs of numbers, and random draws from them."""

from collections.abc import Iterator
from math import ceil, floor, inf

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Natural
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import check_size
from semantic_db.values.kets import Kets, Value, add_up, first_label
from semantic_db.values.labels import split_value
from semantic_db.values.numbers import Number, check_digits, read_number, short_form, tidy_form

_OVERSHOOT = 1e-7


def steps(start: Number, end: Number, step: Number) -> Iterator[Number]:
    """The numbers from `start` that do not pass `end` by more than rounding error."""
    if step == 0:
        raise EvaluationError("the step of a range cannot be 0")
    is_exact = all(isinstance(number, int) for number in (start, end, step))
    slack = 0 if is_exact else _OVERSHOOT if step > 0 else -_OVERSHOOT
    span = end - start + slack
    # Floor division of an infinite span would give NaN, which passes every limit.
    count = span / step if abs(span) == inf else span // step + 1
    check_size(count, "this range")
    return (start + k * step for k in range(int(count) if count > 0 else 0))


def _read_range(
    first: Value, last: Value, step: Value | None
) -> tuple[str, Number, Number, Number] | None:
    """The category, the two ends and the step; None unless they are numbers of one category."""
    (category, a), (other, b) = split_value(first_label(first)), split_value(first_label(last))
    start, end = read_number(a), read_number(b)
    stride = 1 if step is None else read_number(split_value(first_label(step))[1])
    if category != other or start is None or end is None or stride is None:
        return None
    return category, start, end, stride


@function("range", reserved=True)
def range_(first: Value, last: Value, step: Value | None = None) -> Kets | None:
    """Add up the numbers from the first to the last, in steps of 1 unless given.

    sa: range(|day: 1>, |day: 7>, |3>)
    |day: 1> + |day: 4> + |day: 7>
    """
    if (read := _read_range(first, last, step)) is None:
        return None
    category, start, end, stride = read
    return add_up((category + short_form(number), 1.0) for number in steps(start, end, stride))


@function("srange")
def srange(first: Value, last: Value, step: Value | None = None) -> list[Kets] | None:
    """Give the numbers of `range` as a sequence. A step of 0 gives only the first.

    sa: srange(|9>, |1>, |-4>)
    |9> . |5> . |1>
    """
    if (read := _read_range(first, last, step)) is None:
        return None
    category, start, end, stride = read
    numbers = steps(start, end, stride) if stride else [start]
    return [{category + tidy_form(number): 1.0} for number in numbers]


@function("random-int")
def random_between(machine: Machine, first: Value, last: Value) -> Kets | None:
    """Choose a whole number at random from the first to the last, both included.

    As with `range`, the answer is empty if there is none.

    sa: is-in-range[1, 6] random-int(|1>, |6>)
    |yes>
    """
    if (read := _read_range(first, last, None)) is None:
        return None
    category, start, end, _ = read
    low, high = ceil(start), floor(end)
    return {category + tidy_form(machine.random.randint(low, high)): 1.0} if low <= high else None


@operator("random-int", on="ket", asks_empty=True)
def random_int(machine: Machine, label: str, coefficient: float, digits: Natural) -> Kets:
    """Replace each ket by a random whole number, 0 or more, of at most this many digits.

    sa: is-in-range[0, 999] random-int[3]
    |yes>
    """
    check_digits(digits)
    return {short_form(machine.random.randrange(10**digits)): 1.0}
