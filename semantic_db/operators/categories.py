"""The parts of a label such as `animal: bird: jay`, and numbers as its last part."""

from itertools import accumulate

from semantic_db.evaluator.registry import operator
from semantic_db.operators.counting import number_ket
from semantic_db.values.kets import Kets
from semantic_db.values.labels import SEPARATOR, split_value, without_first_category
from semantic_db.values.numbers import Number, full_form, read_number, short_coefficient


@operator("extract-category", on="label", reserved=True)
def extract_category(label: str) -> str:
    """Remove the last part of each label that has more than one.

    sa: extract-category |animal: bird: jay>
    |animal: bird>
    """
    return label.rsplit(SEPARATOR, 1)[0]


@operator("extract-value", on="label", reserved=True)
def extract_value(label: str) -> str:
    """Keep the last part of each label.

    sa: extract-value |animal: bird: jay>
    |jay>
    """
    return split_value(label)[1]


@operator("find-leading-category", on="label", reserved=True, aliases=["extract-head"])
def find_leading_category(label: str) -> str:
    """Keep the first part of each label.

    sa: find-leading-category |animal: bird: jay>
    |animal>
    """
    return label.partition(SEPARATOR)[0]


@operator("remove-leading-category", on="label", reserved=True, aliases=["extract-headless"])
def remove_leading_category(label: str) -> str:
    """Remove the first part of each label that has more than one.

    sa: remove-leading-category |animal: bird: jay>
    |bird: jay>
    """
    return without_first_category(label)


@operator("extract-tail", on="label")
def extract_tail(label: str) -> str:
    """Keep what follows the first part of each label. A label of one part gives nothing.

    sa: extract-tail (|animal: bird: jay> + |stone>)
    |bird: jay>
    """
    return label.partition(SEPARATOR)[2]


@operator("expand-hierarchy", on="ket", reserved=True)
def expand_hierarchy(label: str, coefficient: float) -> Kets:
    """Give each category that a label is in, widest first, and then the label.

    sa: expand-hierarchy |animal: bird: jay>
    |animal> + |animal: bird> + |animal: bird: jay>
    """
    levels = accumulate(label.split(SEPARATOR), lambda wider, part: wider + SEPARATOR + part)
    return dict.fromkeys(levels, coefficient)


@operator("category-depth", on="ket", reserved=True, aliases=["cat-depth"], asks_empty=True)
def category_depth(label: str, coefficient: float) -> Kets:
    """Count the parts of each label.

    sa: category-depth |animal: bird: jay>
    |number: 3>
    """
    return number_ket(label.count(SEPARATOR) + 1 if label else 0)


def _with_value(category: str, value: str) -> Kets:
    return {category + SEPARATOR + value if category.strip(" ") else value: 1.0}


@operator("push-float", on="ket", reserved=True)
def push_float(label: str, coefficient: float) -> Kets:
    """Move each coefficient into its label, as the last part.

    sa: push-float 2.5|flour>
    |flour: 2.5>
    """
    return _with_value(label.rstrip(" "), full_form(coefficient))


@operator("to-category", on="ket", reserved=True)
def to_category(label: str, coefficient: float) -> Kets:
    """Move each coefficient into its label, as the last part, rounded to 3 decimals.

    One that would round to 0 keeps three significant digits.

    sa: to-category 2.71828|flour>
    |flour: 2.718>
    """
    return _with_value(label, short_coefficient(coefficient))


def _category_and_number(label: str) -> tuple[str, Number | None]:
    """The category is the blank label if there is none."""
    category, _, value = label.rpartition(SEPARATOR)
    return category or " ", read_number(value)


@operator("pop-float", on="ket", reserved=True)
def pop_float(label: str, coefficient: float) -> Kets:
    """Take the number off the end of each label, and multiply the coefficient by it.

    sa: pop-float (2|flour: 2.5> + |salt: some>)
    5|flour> + |salt: some>
    """
    category, number = _category_and_number(label)
    return {label: coefficient} if number is None else {category: coefficient * number}


@operator("to-value", on="ket", reserved=True)
def to_value(label: str, coefficient: float) -> Kets:
    """Take the number off the end of each label, and make it the coefficient.

    sa: to-value (2|flour: 2.5> + |salt: some>)
    2.5|flour> + |salt: some>
    """
    category, number = _category_and_number(label)
    return {label: coefficient} if number is None else {category: float(number)}


@operator("apply-value", on="ket", reserved=True)
def apply_value(label: str, coefficient: float) -> Kets:
    """Multiply each coefficient by the number at the end of its label, which stays.

    sa: apply-value (2|flour: 2.5> + |salt: some>)
    5|flour: 2.5> + |salt: some>
    """
    _, number = _category_and_number(label)
    return {label: coefficient if number is None else coefficient * number}


@operator("to-number", on="ket")
def to_number(label: str, coefficient: float) -> Kets:
    """Turn a label that ends in a number or a fraction into a bare coefficient.

    sa: to-number 2|cups: 3/4>
    1.5| >
    """
    above, slash, below = split_value(label)[1].partition("/")
    numerator, denominator = read_number(above), read_number(below) if slash else 1
    if numerator is None or not denominator:
        return {label: coefficient}
    return {" ": coefficient * (numerator / denominator)}
