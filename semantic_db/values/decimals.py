"""Decimal arithmetic on the numbers in labels. Whole numbers stay exact; the rest keep 15 digits.

Each operation rounds once, from its exact operands. A result that does not exist raises
ZeroDivisionError, OverflowError or NotRealError.
"""

import decimal
import operator
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from functools import reduce
from math import isfinite

from semantic_db.limits import MAX_DIGITS
from semantic_db.values import numbers
from semantic_db.values.numbers import TOLERANCE

Exact = int | Decimal
Operation = Callable[[Exact, Exact], Exact]

DIGITS = 15

# Neither traps: a result out of range is an infinity or a NaN, which `_rounded` refuses.
_ROUNDING = Context(DIGITS, decimal.ROUND_HALF_EVEN, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[])
# Room for the longest whole number beside the smallest double.
_EXACT = _ROUNDING.copy()
_EXACT.prec = MAX_DIGITS + 1000


class NotRealError(ArithmeticError):
    pass


def read_exact(text: str) -> Exact | None:
    """The number that `read_number` finds, with every digit as it is written."""
    number = numbers.read_number(text)
    return _EXACT.create_decimal(text.strip(" ")) if isinstance(number, float) else number


def as_exact(number: numbers.Number) -> Exact:
    """A double as the shortest decimal that stands for it, and an integer if that is whole."""
    if isinstance(number, int):
        return number
    exact = Decimal(repr(number))
    return int(exact) if number.is_integer() else exact


def write_exact(number: Exact) -> str:
    """An integer in full, or else in the style of the format `.15g`."""
    if isinstance(number, int):
        return numbers.write_number(number)
    if not (number := _ROUNDING.normalize(_rounded(number))):
        return "0"
    if -4 <= number.adjusted() < DIGITS:
        return f"{number:f}"
    digits, _, exponent = f"{number:e}".partition("e")
    return f"{digits}e{int(exponent):+03}"


def _rounded(number: Decimal) -> Decimal:
    number = _ROUNDING.plus(number)
    # Past the range of a double, a label would not be read as a number again.
    if not isfinite(number):
        raise OverflowError
    return number


def _operation(on_integers: Callable[[int, int], int], on_decimals: Operation) -> Operation:
    def operate(x: Exact, y: Exact) -> Exact:
        if isinstance(x, int) and isinstance(y, int):
            return on_integers(x, y)
        return _rounded(Decimal(on_decimals(x, y)))

    return operate


def _floor_divmod(x: Exact, y: Exact) -> tuple[Decimal, Decimal]:
    if not y:
        raise ZeroDivisionError
    # Decimal cuts the quotient towards zero.
    quotient, rest = _EXACT.divmod(x, y)
    if not quotient.is_finite():
        raise OverflowError
    if rest and (rest < 0) != (y < 0):
        return _EXACT.subtract(quotient, 1), _ROUNDING.add(rest, y)
    return quotient, rest


add = _operation(operator.add, _ROUNDING.add)
subtract = _operation(operator.sub, _ROUNDING.subtract)
multiply = _operation(operator.mul, _ROUNDING.multiply)
floor_divide = _operation(operator.floordiv, lambda x, y: _floor_divmod(x, y)[0])
modulo = _operation(operator.mod, lambda x, y: _floor_divmod(x, y)[1])


def divide(x: Exact, y: Exact) -> Exact:
    if not y:
        raise ZeroDivisionError
    if isinstance(x, int) and isinstance(y, int) and not x % y:
        return x // y
    return _rounded(_ROUNDING.divide(x, y))


def power(x: Exact, y: Exact) -> Exact:
    if isinstance(x, int) and isinstance(y, int) and y >= 0:
        return numbers.whole_power(x, y)
    if not y:
        return 1
    if not x and y < 0:
        raise ZeroDivisionError
    if (result := _ROUNDING.power(x, y)).is_nan():
        raise NotRealError
    return _rounded(result)


def round_to(x: Exact, places: int) -> Exact:
    """Halves go to even."""
    # Python works out 10 ** -places, however large that is.
    places = max(places, -MAX_DIGITS - 1)
    if isinstance(x, int):
        return round(x, places)
    if places >= -int(x.as_tuple().exponent):
        return x
    return _EXACT.quantize(x, _EXACT.scaleb(1, -places))


def exact_add(x: Exact, y: Exact) -> Exact:
    """For a running total, which is rounded only at the end."""
    return x + y if isinstance(x, int) and isinstance(y, int) else _EXACT.add(x, y)


def weighted_total(terms: Sequence[tuple[Exact, float]]) -> Exact:
    """Each number times its coefficient, added up with nothing rounded."""
    weights = {c: as_exact(c) for c in {c for _, c in terms}}
    products = [_exact_product(number, weights[c]) for number, c in terms]
    total: Exact = reduce(exact_add, products) if products else 0
    # Only a coefficient with a fraction can bring rounding error in.
    if not all(c.is_integer() for c in weights):
        largest = max(map(_EXACT.abs, products))
        if _EXACT.abs(total) < _EXACT.multiply(largest, as_exact(TOLERANCE)):
            return 0
    return total


def _exact_product(x: Exact, y: Exact) -> Exact:
    return x * y if isinstance(x, int) and isinstance(y, int) else _EXACT.multiply(x, y)


BY_SYMBOL: dict[str, Operation] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "%": modulo,
    "^": power,
}
