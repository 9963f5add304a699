"""Arithmetic on the numbers in labels."""

from collections.abc import Callable
from operator import add, mul, sub

from semantic_db.evaluator.parameters import NonZero, Number, Whole
from semantic_db.evaluator.registry import function, operator
from semantic_db.values import decimals
from semantic_db.values.decimals import as_exact, read_exact, write_exact
from semantic_db.values.kets import Kets, Value, first_label
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import read_number, tidy_form

_EXACT: dict[str, Callable[[int, int], int]] = {"+": add, "-": sub, "*": mul}


def _changed(label: str, operation: decimals.Operation, parameter: Number) -> str:
    """The label with its number changed. A label that holds no number stays as it is."""
    category, value = split_value(label)
    if (number := read_exact(value)) is None:
        return label
    return category + write_exact(operation(number, as_exact(parameter)))


@function("arithmetic", reserved=True)
def arithmetic(left: Value, symbol: Value, right: Value) -> Kets | None:
    """Combine two numbers of the same category by `+`, `-`, `*`, `/`, `%` or `^`.

    As in the other operators here, whole numbers are exact, and the rest are worked out in decimal
    to 15 significant digits.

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
    x, y = read_exact(a), read_exact(b)
    operation = decimals.BY_SYMBOL.get(split_value(name)[1])
    if x is None or y is None or operation is None:
        return None
    try:
        return {category + write_exact(operation(x, y)): 1.0}
    except ArithmeticError:
        return None


@operator("plus", on="label")
def plus(label: str, amount: Number) -> str:
    """Add to the number in each label.

    sa: plus[1] |age: 41>
    |age: 42>
    """
    return _changed(label, decimals.add, amount)


@operator("minus", on="label")
def minus(label: str, amount: Number) -> str:
    """Subtract from the number in each label.

    sa: minus[0.5] |3>
    |2.5>
    """
    return _changed(label, decimals.subtract, amount)


@operator("times-by", on="label", aliases=["times"])
def times_by(label: str, factor: Number) -> str:
    """Multiply the number in each label.

    sa: times-by[3] |cm: 4>
    |cm: 12>
    """
    return _changed(label, decimals.multiply, factor)


@operator("divide-by", on="label")
def divide_by(label: str, divisor: NonZero) -> str:
    """Divide the number in each label.

    sa: divide-by[4] (|kg: 10> + |kg: 12>)
    |kg: 2.5> + |kg: 3>
    """
    return _changed(label, decimals.divide, divisor)


@operator("int-divide-by", on="label")
def int_divide_by(label: str, divisor: NonZero) -> str:
    """Divide the number in each label, rounding down.

    sa: int-divide-by[4] (|10> + |-10>)
    |2> + |-3>
    """
    return _changed(label, decimals.floor_divide, divisor)


@operator("mod", on="label")
def mod_(label: str, divisor: NonZero) -> str:
    """Replace the number in each label by its remainder, which has the sign of the divisor.

    sa: mod[12] |hour: 17>
    |hour: 5>
    """
    return _changed(label, decimals.modulo, divisor)


@operator("round", on="label")
def round_(label: str, places: Whole) -> str:
    """Round the number in each label. Halves go to even, and `round[-2]` rounds to hundreds.

    sa: round[2] |e: 2.71828>
    |e: 2.72>
    """
    return _changed(label, lambda number, _: decimals.round_to(number, places), places)


@operator("tidy-number", on="label")
def tidy_number(label: str) -> str:
    """Round the number in each label to 5 decimals, and write it without trailing zeros.

    sa: tidy-number (|kg: 3.0> + |0.6666667> + |tea>)
    |kg: 3> + |0.66667> + |tea>
    """
    category, value = split_value(label)
    number = read_number(value)
    return label if number is None else category + tidy_form(number)
