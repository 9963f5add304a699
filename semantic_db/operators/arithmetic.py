"""Arithmetic on the numbers in labels."""

from collections.abc import Callable
from math import isfinite
from operator import add, mod, mul, sub, truediv

from semantic_db.evaluator.parameters import NonZero, Number, Whole
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import MAX_DIGITS
from semantic_db.values.kets import Kets, Value, first_label
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import power, read_number, tidy_form, write_number


def change_number(label: str, change: Callable[[Number], Number]) -> str:
    """The label with its number changed. A label that holds no number stays as it is."""
    category, value = split_value(label)
    number = read_number(value)
    return label if number is None else category + write_number(change(number))


_EXACT: dict[str, Callable[[int, int], int]] = {"+": add, "-": sub, "*": mul}
_OPERATIONS: dict[str, Callable[[Number, Number], Number | complex]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "/": truediv,
    "%": mod,
    "^": power,
}


@function("arithmetic", reserved=True)
def arithmetic(left: Value, symbol: Value, right: Value) -> Kets | None:
    """Combine two numbers of the same category by `+`, `-`, `*`, `/`, `%` or `^`.

    sa: arithmetic(|kg: 6>, |*>, |kg: 7>)
    |kg: 42>
    """
    a, name, b = first_label(left), first_label(symbol), first_label(right)
    # Short whole numbers need none of the care below.
    digits = a + b
    if name in _EXACT and digits.isdigit() and digits.isascii() and a and b and len(digits) < 99:
        return {str(_EXACT[name](int(a), int(b))): 1.0}
    category = ""
    if SEPARATOR in a or SEPARATOR in b:
        (category, a), (other, b) = split_value(a), split_value(b)
        if category != other:
            return None
    x, y = read_number(a), read_number(b)
    operation = _OPERATIONS.get(name) or _OPERATIONS.get(split_value(name)[1])
    if x is None or y is None or operation is None:
        return None
    try:
        result = operation(x, y)
    except (ZeroDivisionError, OverflowError):
        return None
    if isinstance(result, int) or (isinstance(result, float) and isfinite(result)):
        return {category + write_number(result): 1.0}
    return None


@operator("plus", on="label")
def plus(label: str, amount: Number) -> str:
    """Add to the number in each label.

    sa: plus[1] |age: 41>
    |age: 42>
    """
    return change_number(label, lambda number: number + amount)


@operator("minus", on="label")
def minus(label: str, amount: Number) -> str:
    """Subtract from the number in each label.

    sa: minus[0.5] |3>
    |2.5>
    """
    return change_number(label, lambda number: number - amount)


@operator("times-by", on="label", aliases=["times"])
def times_by(label: str, factor: Number) -> str:
    """Multiply the number in each label.

    sa: times-by[3] |cm: 4>
    |cm: 12>
    """
    return change_number(label, lambda number: number * factor)


@operator("divide-by", on="label")
def divide_by(label: str, divisor: NonZero) -> str:
    """Divide the number in each label. The result is never written as a whole number.

    sa: divide-by[4] (|kg: 10> + |kg: 12>)
    |kg: 2.5> + |kg: 3.0>
    """
    return change_number(label, lambda number: number / divisor)


@operator("int-divide-by", on="label")
def int_divide_by(label: str, divisor: NonZero) -> str:
    """Divide the number in each label, rounding down.

    sa: int-divide-by[4] (|10> + |-10>)
    |2> + |-3>
    """
    return change_number(label, lambda number: number // divisor)


@operator("mod", on="label")
def mod_(label: str, divisor: NonZero) -> str:
    """Replace the number in each label by its remainder, which has the sign of the divisor.

    sa: mod[12] |hour: 17>
    |hour: 5>
    """
    return change_number(label, lambda number: number % divisor)


@operator("round", on="label")
def round_(label: str, decimals: Whole) -> str:
    """Round the number in each label. Halves go to even, and `round[-2]` rounds to hundreds.

    sa: round[2] |e: 2.71828>
    |e: 2.72>
    """
    # Python works out 10 ** -decimals, however large that is.
    return change_number(label, lambda number: round(number, max(decimals, -MAX_DIGITS - 1)))


@operator("tidy-number", on="label")
def tidy_number(label: str) -> str:
    """Round the number in each label to 5 decimals, and write it without trailing zeros.

    sa: tidy-number (|kg: 3.0> + |0.6666667> + |tea>)
    |kg: 3> + |0.66667> + |tea>
    """
    category, value = split_value(label)
    number = read_number(value)
    return label if number is None else category + tidy_form(number)
