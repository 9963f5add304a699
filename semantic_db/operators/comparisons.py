"""Comparing the numbers in labels."""

from semantic_db.evaluator.parameters import Number
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, yes_or_no
from semantic_db.values.labels import split_value
from semantic_db.values.numbers import read_number


@operator("is-less-than", on="ket")
def is_less_than(label: str, coefficient: float, bound: Number) -> Kets | None:
    """Say whether the number in each label is below the bound.

    sa: is-less-than[18] |age: 12>
    |yes>
    """
    number = read_number(split_value(label)[1])
    return None if number is None else yes_or_no(number < bound)
