"""Arithmetic and comparisons on the numbers in labels, and conversions of temperature."""

from collections.abc import Callable
from math import hypot, isfinite
from operator import add, ge, gt, le, lt, mul, sub

from semantic_db.evaluator.parameters import NonZero, Number, Whole
from semantic_db.evaluator.registry import function, operator
from semantic_db.values import decimals
from semantic_db.values.decimals import as_exact, read_exact, write_exact
from semantic_db.values.kets import Kets, Value, first_label, number_ket, yes_or_no
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import number_in, read_number, tidy_form
from semantic_db.values.symbols import coordinates

_EXACT: dict[str, Callable[[int, int], int]] = {"+": add, "-": sub, "*": mul}
_TOLERANCE = 0.0001
# What each scale reads at 0 °C, and how many of its degrees make one of Celsius.
_SCALES = {"F": (32.0, 1.8), "C": (0.0, 1.0), "K": (273.15, 1.0)}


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
    try:
        # Three single kets are the usual case, and unpacking is quicker than three calls.
        ((a,),), ((name,),), ((b,),) = left, symbol, right
    except ValueError:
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


def _is_close(number: Number, target: Number) -> bool:
    try:
        return abs(number - target) <= _TOLERANCE
    except OverflowError:
        return False


def _declare(
    name: str, question: str, holds: Callable[[Number, Number], bool], phrase: str
) -> None:
    def keep(label: str, coefficient: float, bound: Number) -> Kets | None:
        number = number_in(label)
        return {label: coefficient} if number is not None and holds(number, bound) else None

    def test(label: str, coefficient: float, bound: Number) -> Kets | None:
        number = number_in(label)
        return None if number is None else yes_or_no(holds(number, bound))

    keep.__doc__ = f"""Keep the kets whose number is {phrase} the bound.

    sa: {name}[18] (|age: 17> + |age: 18> + |age: 19>)
    {" + ".join(f"|age: {age}>" for age in (17, 18, 19) if holds(age, 18))}
    """
    test.__doc__ = f"""Say whether the number in each label is {phrase} the bound.

    sa: {question}[18] (|age: 17> . |age: 18> . |age: 19>)
    {" . ".join("|yes>" if holds(age, 18) else "|no>" for age in (17, 18, 19))}
    """
    operator(name, on="ket")(keep)
    operator(question, on="ket")(test)


_declare("greater-than", "is-greater-than", gt, "above")
_declare("greater-equal-than", "is-greater-equal-than", ge, "at or above")
_declare("less-than", "is-less-than", lt, "below")
_declare("less-equal-than", "is-less-equal-than", le, "at or below")
_declare("equal", "is-equal", _is_close, "within 0.0001 of")


@operator("in-range", on="ket")
def in_range(label: str, coefficient: float, low: Number, high: Number) -> Kets | None:
    """Keep the kets whose number is from `low` to `high`, both included.

    sa: in-range[13, 19] (|age: 12> + 2|age: 19>)
    2|age: 19>
    """
    number = number_in(label)
    return {label: coefficient} if number is not None and low <= number <= high else None


@operator("is-in-range", on="ket")
def is_in_range(label: str, coefficient: float, low: Number, high: Number) -> Kets | None:
    """Say whether the number in each label is from `low` to `high`, both included.

    sa: is-in-range[13, 19] (|age: 12> . |age: 19>)
    |no> . |yes>
    """
    number = number_in(label)
    return None if number is None else yes_or_no(low <= number <= high)


@operator("is-mod", on="ket", asks_empty=True)
def is_mod(label: str, coefficient: float, divisor: NonZero) -> Kets:
    """Say whether each label holds a number whose remainder is within 0.0001 of 0.

    sa: is-mod[4] (|year: 2024> . |year: 2025> . |soon>)
    |yes> . |no> . |no>
    """
    number, bound = read_exact(split_value(label)[1]), as_exact(_TOLERANCE)
    return yes_or_no(
        number is not None and -bound <= decimals.modulo(number, as_exact(divisor)) <= bound
    )


@function("distance", reserved=True)
def distance(a: Value, b: Value) -> Kets | None:
    """Measure the straight line between two labels that differ only in the numbers they end in.

    sa: distance(|at: 1: 1>, |at: 4: 5>)
    |number: 5>
    """
    head, here = coordinates(first_label(a))
    other, there = coordinates(first_label(b))
    if not here or head != other or len(here) != len(there):
        return None
    return number_ket(hypot(*(x - y for x, y in zip(here, there, strict=True))))


def _converted(label: str, unit: str) -> Kets | None:
    before, _, value = label.rpartition(SEPARATOR)
    category, old_unit = split_value(before)
    old_scale, reading = _SCALES.get(old_unit[:1]), read_number(value)
    if old_scale is None or reading is None:
        return None
    if old_scale != _SCALES[unit]:
        (old_zero, old_degree), (zero, degree) = old_scale, _SCALES[unit]
        reading = (reading - old_zero) / old_degree * degree + zero
    if not isfinite(reading):
        raise OverflowError
    return {f"{category}{unit}{SEPARATOR}{reading:z.2f}": 1.0}


@operator("F", on="ket")
def fahrenheit(label: str, coefficient: float) -> Kets | None:
    """Convert a temperature to Fahrenheit. The part before the number starts with F, C or K.

    sa: F |oven: Celsius: 180>
    |oven: F: 356.00>
    """
    return _converted(label, "F")


@operator("C", on="ket")
def celsius(label: str, coefficient: float) -> Kets | None:
    """Convert a temperature to Celsius. The part before the number starts with F, C or K.

    sa: C |F: 98.6>
    |C: 37.00>
    """
    return _converted(label, "C")


@operator("K", on="ket")
def kelvin(label: str, coefficient: float) -> Kets | None:
    """Convert a temperature to Kelvin. The part before the number starts with F, C or K.

    sa: K |C: 100>
    |K: 373.15>
    """
    return _converted(label, "K")
