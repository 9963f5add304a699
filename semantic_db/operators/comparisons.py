"""Comparing the numbers in labels. A comparison is a filter, and with `is-` a yes-or-no test."""

from collections.abc import Callable
from operator import ge, gt, le, lt

from semantic_db.evaluator.parameters import NonZero, Number
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, yes_or_no
from semantic_db.values.labels import split_value
from semantic_db.values.numbers import read_number

_TOLERANCE = 0.0001


def _number_in(label: str) -> Number | None:
    return read_number(split_value(label)[1])


def _is_close(number: Number, target: Number) -> bool:
    try:
        return abs(number - target) <= _TOLERANCE
    except OverflowError:
        return False


def _declare(
    name: str, question: str, holds: Callable[[Number, Number], bool], phrase: str
) -> None:
    def keep(label: str, coefficient: float, bound: Number) -> Kets | None:
        number = _number_in(label)
        return {label: coefficient} if number is not None and holds(number, bound) else None

    def test(label: str, coefficient: float, bound: Number) -> Kets | None:
        number = _number_in(label)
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
    number = _number_in(label)
    return {label: coefficient} if number is not None and low <= number <= high else None


@operator("is-in-range", on="ket")
def is_in_range(label: str, coefficient: float, low: Number, high: Number) -> Kets | None:
    """Say whether the number in each label is from `low` to `high`, both included.

    sa: is-in-range[13, 19] (|age: 12> . |age: 19>)
    |no> . |yes>
    """
    number = _number_in(label)
    return None if number is None else yes_or_no(low <= number <= high)


@operator("is-mod", on="ket", asks_empty=True)
def is_mod(label: str, coefficient: float, divisor: NonZero) -> Kets:
    """Say whether each label holds a number whose remainder is within 0.0001 of 0.

    sa: is-mod[4] (|year: 2024> . |year: 2025> . |soon>)
    |yes> . |no> . |no>
    """
    from semantic_db.values.decimals import as_exact, modulo, read_exact

    number, bound = read_exact(split_value(label)[1]), as_exact(_TOLERANCE)
    return yes_or_no(number is not None and -bound <= modulo(number, as_exact(divisor)) <= bound)
