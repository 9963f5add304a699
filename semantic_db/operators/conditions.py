"""Choosing by yes and no."""

from semantic_db.evaluator.registry import function
from semantic_db.values.kets import Kets, Value, first_ket, first_label, flatten, scale, yes_or_no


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


@function("wif", reserved=True)
def wif(condition: Value, then: Value, otherwise: Value) -> Kets:
    """Blend both answers. The chosen one gets the condition's coefficient c, and the other 1 - c.

    sa: wif(0.75|yes>, |tea>, |coffee>)
    0.75|tea> + 0.25|coffee>
    """
    label, weight = first_ket(condition)
    first, second = (weight, 1 - weight) if is_true(label) else (1 - weight, weight)
    return flatten(scale((flatten(then),), first) + scale((flatten(otherwise),), second))


@function("and", reserved=True)
def and_(a: Value, b: Value) -> Kets:
    """Say whether both conditions are `yes` or `true`.

    sa: and(|yes>, |True>)
    |yes>
    """
    return yes_or_no(is_true(first_label(a)) and is_true(first_label(b)))


@function("or", reserved=True)
def or_(a: Value, b: Value) -> Kets:
    """Say whether either condition is `yes` or `true`, with the largest coefficient of those.

    sa: or(|no>, 0.7|yes>)
    0.7|yes>
    """
    weights = [weight for label, weight in map(first_ket, (a, b)) if is_true(label)]
    return {"yes": max(weights)} if weights else yes_or_no(False)
