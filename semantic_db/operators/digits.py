"""The digits of a number: in groups of three, or in another base."""

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import MAX_BASE_DIGITS
from semantic_db.operators.categories import to_number
from semantic_db.values.kets import Kets, Value, first_ket
from semantic_db.values.labels import split_value
from semantic_db.values.numbers import full_form, read_number, write_number


@operator("to-comma-number", on="label", reserved=True)
def to_comma_number(label: str) -> str:
    """Put commas between the thousands of the number in each label.

    sa: to-comma-number |km: 384400.5>
    |km: 384,400.5>
    """
    from decimal import Decimal

    category, value = split_value(label)
    if (number := read_number(value)) is None:
        return label
    text = full_form(number)
    return category + (text if abs(number) < 1000 else f"{Decimal(text):,}")


def _whole_part(value: Value) -> int:
    """As `to-number` reads it, but exact for whole numbers too long for a coefficient."""
    label, coefficient = first_ket(value)
    number = read_number(split_value(label)[1])
    if isinstance(number, int) and coefficient % 1 == 0:
        return number * int(coefficient)
    (product,) = to_number(label, coefficient).values()
    return int(product)


@function("to-base", reserved=True)
def to_base(number: Value, base: Value) -> Kets:
    """Give a number's digits in a base, lowest first, as the coefficients of the base's powers.

    sa: to-base(|11>, |3>)
    2|1> + 0|3> + |9>
    """
    left, radix = _whole_part(number), _whole_part(base)
    if radix < 2:
        raise EvaluationError("the base of to-base(...) must be 2 or more")
    if left >= 10**MAX_BASE_DIGITS:
        raise EvaluationError(f"to-base(...) takes a number of at most {MAX_BASE_DIGITS:,} digits")
    digits, power = {}, 1
    while left > 0:
        left, digit = divmod(left, radix)
        digits[write_number(power)] = float(digit)
        power *= radix
    return digits
