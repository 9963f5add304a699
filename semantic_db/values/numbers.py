"""Reading and writing the numbers in labels, and keeping rounding error from deciding anything."""

import re
from collections.abc import Collection, Iterator
from math import fsum, inf, isfinite, log10

from semantic_db.errors import EvaluationError
from semantic_db.limits import MAX_DIGITS, check_size
from semantic_db.values.labels import split_value

Number = int | float

TIDY_DECIMALS = 5
_OVERSHOOT = 1e-7

_NUMBER = re.compile(r" *[+-]?(?:([0-9]+)|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?) *")
# Python refuses to convert longer integers directly, but Decimal does not.
_DIRECT_DIGITS = 600
_BITS_PER_DIGIT = 3.3219281

# A difference below this share of the numbers that it came from is rounding error.
TOLERANCE = 1e-12


def read_number(text: str) -> Number | None:
    """The number that `text` spells: an exact integer if it is only digits, else a double."""
    if text.isdigit() and text.isascii() and len(text) < _DIRECT_DIGITS:
        return int(text)
    match = _NUMBER.fullmatch(text)
    if match is None:
        return None
    if match[1] is None:
        number = float(text)
        return number if isfinite(number) else None
    if len(text) < _DIRECT_DIGITS:
        return int(text)
    check_digits(len(match[1]))
    from decimal import Decimal

    return int(Decimal(text))


def number_in(label: str) -> Number | None:
    """The number after the label's last category."""
    return read_number(split_value(label)[1])


def check_digits(count: float) -> None:
    if count > MAX_DIGITS:
        raise EvaluationError(f"a whole number may have at most {MAX_DIGITS:,} digits")


def write_number(number: Number) -> str:
    """An integer in full, or a double as Python's `repr` writes it."""
    if isinstance(number, float):
        if not isfinite(number):
            raise EvaluationError("a number is too large to hold")
    elif number.bit_length() > _DIRECT_DIGITS:
        check_digits(number.bit_length() / _BITS_PER_DIGIT)
        from decimal import Decimal

        return str(Decimal(number))
    return repr(number)


def short_form(number: Number, decimals: int = 3) -> str:
    """Rounded, without trailing zeros, a trailing point or a negative zero."""
    if isinstance(number, int) or not isfinite(number):
        return write_number(number)
    text = f"{number:.{decimals}f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def tidy_form(number: Number) -> str:
    return short_form(number, TIDY_DECIMALS)


def fixed_form(number: float, decimals: int) -> str:
    """With so many decimals, or with three significant digits if it would wrongly show as 0."""
    text = f"{number:.{decimals}f}"
    return f"{number:.3g}" if number and not float(text) else text


def short_coefficient(number: Number, decimals: int = 3) -> str:
    """The short form, but only 0 is written as 0."""
    text = short_form(number, decimals)
    return fixed_form(number, decimals) if number and text == "0" else text


def tidy_coefficient(number: Number) -> str:
    return short_coefficient(number, TIDY_DECIMALS)


def whole_power(base: int, exponent: int) -> int:
    """For an exponent of 0 or more."""
    if abs(base) > 1:
        check_digits(log10(abs(base)) * min(exponent, 10**18))
    result: int = base**exponent
    return result


def full_form(number: Number) -> str:
    """Without a point if whole, otherwise the shortest digits that read back the same."""
    whole = isinstance(number, int) or number.is_integer()
    return write_number(int(number) if whole else number)


def net(a: float, b: float) -> float:
    """The sum, which is 0 if the two cancel. Hot loops call this only if one is negative."""
    total = a + b
    size = abs(total)
    return 0.0 if size and (size < TOLERANCE * abs(a) or size < TOLERANCE * abs(b)) else total


def net_total(terms: Collection[float]) -> float:
    """The sum, which is 0 if it is negligible beside the largest term."""
    total = fsum(terms)
    return 0.0 if abs(total) < TOLERANCE * max(map(abs, terms), default=0.0) else total


def just_below(bound: float) -> float:
    """The least coefficient that counts as equal to the bound."""
    return bound - TOLERANCE * abs(bound)


def just_above(bound: float) -> float:
    """The greatest coefficient that counts as equal to the bound."""
    return bound + TOLERANCE * abs(bound)


def is_within(coefficient: float, least: float, most: float) -> bool:
    return just_below(least) <= coefficient <= just_above(most)


def whole_if_near(coefficient: float) -> float:
    whole = round(coefficient)
    return whole if is_within(coefficient, whole, whole) else coefficient


def levelled(coefficient: float) -> float:
    """Without the digits that rounding error reaches, so that equal amounts tie in a sort."""
    return float(f"{coefficient:.13g}")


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
