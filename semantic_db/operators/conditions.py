"""Choosing by yes and no."""

from collections.abc import Callable

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import function
from semantic_db.evaluator.scopes import lift
from semantic_db.operators.calling import call_each
from semantic_db.values.kets import (
    Kets,
    Value,
    first_ket,
    first_label,
    flatten,
    holds,
    scale,
    yes_or_no,
)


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


@function("value-if")
def value_if(condition: Value, then: Value, otherwise: Value) -> Value:
    """Like `if`, but the condition must be exactly `yes` or `true`, in lower case.

    sa: value-if(|3> < |5>, |tea>, |coffee>)
    |tea>
    """
    return then if first_label(condition) in ("yes", "true") else otherwise


@function("op-if")
def op_if(
    machine: Machine, condition: Value, then: Value, otherwise: Value, *, given: Value
) -> Value:
    """Choose operators as `value-if` does, and call only those on the input.

    sa: op-if(|no>, |op: to-upper>, |op: ssplit>) |tea>
    |t> . |e> . |a>
    """
    return call_each(machine, flatten(value_if(condition, then, otherwise)), given)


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


@function("xor")
def xor(a: Value, b: Value) -> Kets:
    """Say whether one condition is `yes` and the other is not.

    sa: xor(|yes>, |no>)
    |yes>
    """
    return yes_or_no(holds(a) != holds(b))


def _answer_each(value: Value, test: Callable[[bool], bool]) -> Value:
    """For each ket, the result of a test of whether its label is `yes`."""
    return lift(lambda label, _: yes_or_no(test(label == "yes")), "ket", asks_empty=False)(value)


@function("and")
def and_each(condition: Value, *, given: Value) -> Value:
    """Say for each ket of the input whether both it and the condition are `yes`.

    sa: and(|yes>) (|yes> . |no>)
    |yes> . |no>
    """
    return _answer_each(given, lambda is_yes: is_yes and holds(condition))


@function("or")
def or_each(condition: Value, *, given: Value) -> Value:
    """Say for each ket of the input whether it or the condition is `yes`.

    sa: or(|yes>) (|yes> . |no>)
    |yes> . |yes>
    """
    return _answer_each(given, lambda is_yes: is_yes or holds(condition))


@function("xor")
def xor_each(condition: Value, *, given: Value) -> Value:
    """Say for each ket of the input whether it or the condition is `yes`, but not both.

    sa: xor(|yes>) (|yes> . |no>)
    |no> . |yes>
    """
    return _answer_each(given, lambda is_yes: is_yes != holds(condition))
