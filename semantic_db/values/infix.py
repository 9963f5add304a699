"""What the infix symbols make of two labels: `|3> ++ |4>`, `|1> .. |9>`, `|2> < |5>`."""

import operator
from collections.abc import Callable
from itertools import product
from math import isfinite, prod

from semantic_db.errors import EvaluationError
from semantic_db.limits import check_size
from semantic_db.values.kets import Value
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import TIDY_DECIMALS, Number, power, read_number, tidy_form

# The labels that take the place of the two that met. There are none if a condition is not met.
Infix = Callable[[str, str], list[str]]
Calculation = Callable[[Number, Number], str]

_SAME_COEFFICIENT = 0.0001


def are_equal(a: Value, b: Value) -> bool:
    """`==`: the same labels in each position, in any order, with nearly the same coefficients."""
    return a == b or (
        len(a) == len(b)
        and all(
            x.keys() == y.keys() and all(abs(c - y[k]) < _SAME_COEFFICIENT for k, c in x.items())
            for x, y in zip(a, b, strict=True)
        )
    )


def coordinates(label: str) -> tuple[list[str], list[Number]]:
    """A label's head, as parts, and the unbroken run of numbers after it."""
    head, numbers = label.split(SEPARATOR), []
    while head and (number := read_number(head[-1])) is not None:
        numbers.append(number)
        head.pop()
    return head, numbers[::-1]


def _arithmetic(calculate: Calculation) -> Infix:
    def combine(a: str, b: str) -> list[str]:
        try:
            if (x := read_number(a)) is not None and (y := read_number(b)) is not None:
                return [calculate(x, y)]
            (head, xs), (other, ys) = coordinates(a), coordinates(b)
            if not xs or len(xs) != len(ys) or (head and other and head != other):
                return []
            return [SEPARATOR.join([*(head or other), *map(calculate, xs, ys)])]
        except ZeroDivisionError:
            raise EvaluationError(f"|{a}> and |{b}> would need a division by zero") from None

    return combine


def _quotient(x: Number, y: Number) -> str:
    if isinstance(x, float) or isinstance(y, float):
        return tidy_form(x / y)
    # A double would lose the digits of a large whole quotient.
    units, rest = divmod(abs(x) * 10**TIDY_DECIMALS, abs(y))
    units += 2 * rest + units % 2 > abs(y)
    whole, fraction = divmod(units, 10**TIDY_DECIMALS)
    sign = "-" if units and (x < 0) != (y < 0) else ""
    return f"{sign}{tidy_form(whole)}.{fraction:0{TIDY_DECIMALS}}".rstrip("0").rstrip(".")


def _remainder(x: Number, y: Number) -> str:
    size = abs(int(x)) % abs(int(y))
    return tidy_form(-size if x < 0 else size)


def _power(x: Number, y: Number) -> str:
    result = power(x, y)
    if isinstance(result, complex):
        raise EvaluationError(f"{x} to the power {y} is not a real number")
    return tidy_form(result)


def _span(a: str, b: str) -> list[str]:
    (head, starts), (other, ends) = coordinates(a), coordinates(b)
    if not starts or len(starts) != len(ends) or head != other:
        return []
    counts = [_count_between(start, end) for start, end in zip(starts, ends, strict=True)]
    if not all(counts):
        return []
    check_size(prod(counts), "this range")
    axes = (
        [tidy_form(start + k) for k in range(n)] for start, n in zip(starts, counts, strict=True)
    )
    return [SEPARATOR.join([*head, *point]) for point in product(*axes)]


def _count_between(start: Number, end: Number) -> int:
    distance = end - start
    if isinstance(distance, float):
        if not isfinite(distance):
            raise OverflowError
        distance = round(distance, 9) // 1
    return max(int(distance) + 1, 0)


def _comparison(test: Callable[[Number, Number], bool]) -> Infix:
    def compare(a: str, b: str) -> list[str]:
        if SEPARATOR in a or SEPARATOR in b:
            (category, a), (other, b) = split_value(a), split_value(b)
            if category != other:
                return []
        x, y = read_number(a), read_number(b)
        return [] if x is None or y is None else ["yes" if test(x, y) else "no"]

    return compare


INFIX: dict[str, Infix] = {
    "++": _arithmetic(lambda x, y: tidy_form(x + y)),
    "--": _arithmetic(lambda x, y: tidy_form(x - y)),
    "**": _arithmetic(lambda x, y: tidy_form(x * y)),
    "//": _arithmetic(_quotient),
    "%%": _arithmetic(_remainder),
    "^^": _arithmetic(_power),
    "..": _span,
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
    "&&": lambda a, b: ["yes" if a == b == "yes" else "no"],
    "||": lambda a, b: ["yes" if "yes" in (a, b) else "no"],
}
