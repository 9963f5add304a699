"""Changing coefficients, and leaving labels and their order alone."""

from semantic_db.evaluator.registry import operator


@operator("clean", on="coefficient", reserved=True)
def clean(coefficient: float) -> float:
    """Make each coefficient 1 if it is above 0, and otherwise 0.

    sa: clean (3|tea> - 2|jam>)
    |tea> + 0|jam>
    """
    return coefficient > 0
