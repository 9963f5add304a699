"""The parts of a label such as `animal: bird: jay`."""

from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import full_form


@operator("extract-value", on="label", reserved=True)
def extract_value(label: str) -> str:
    """Keep the last part of each label.

    sa: extract-value |animal: bird: jay>
    |jay>
    """
    return split_value(label)[1]


@operator("push-float", on="ket", reserved=True)
def push_float(label: str, coefficient: float) -> Kets:
    """Move each coefficient into its label, as the last part.

    sa: push-float 2.5|flour>
    |flour: 2.5>
    """
    category = label.rstrip(" ")
    return {(category and category + SEPARATOR) + full_form(coefficient): 1.0}
