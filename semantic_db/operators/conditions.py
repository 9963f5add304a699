"""Choosing by yes and no."""

from semantic_db.evaluator.registry import function
from semantic_db.values.kets import Value, first_label


def is_true(label: str) -> bool:
    return label.lower() in ("yes", "true")


@function("if", reserved=True)
def if_(condition: Value, then: Value, otherwise: Value, neither: Value | None = None) -> Value:
    """Choose by whether the condition is `yes` or `true`. Every argument is evaluated.

    A fourth argument is the answer when the condition is not `no` or `false` either.

    sa: if(|yes>, |tea>, |coffee>)
    |tea>
    """
    label = first_label(condition)
    if is_true(label):
        return then
    return otherwise if neither is None or label.lower() in ("no", "false") else neither
