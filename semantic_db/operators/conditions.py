"""Choosing by yes and no, and asserting an answer."""

from collections.abc import Callable

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import Lazy, function, lift, operator
from semantic_db.operators.control import call_each
from semantic_db.values.kets import (
    TRUE_LABELS,
    Kets,
    Value,
    first_ket,
    flatten,
    holds,
    is_false,
    is_true,
    is_yes,
    scale,
    yes_or_no,
)
from semantic_db.values.printing import saved_coefficient, start_of
from semantic_db.values.symbols import are_equal


@function("if", reserved=True, lazy=True)
def if_(condition: Lazy, then: Lazy, otherwise: Lazy, neither: Lazy | None = None) -> Value:
    """Choose by whether the condition is `yes` or `true`. Only the chosen branch is evaluated.

    In any condition, a yes or true with a coefficient of 0 or less counts as `no`. A fourth
    argument is the answer when the condition is not `no` or `false` either.

    sa: if(|yes>, |tea>, |coffee>)
    |tea>
    """
    verdict = first_ket(condition())
    if is_true(*verdict):
        return then()
    return otherwise() if neither is None or is_false(*verdict) else neither()


def _is_true_in_lower_case(condition: Value) -> bool:
    label, coefficient = first_ket(condition)
    return label in TRUE_LABELS and is_true(label, coefficient)


@function("value-if", lazy=True)
def value_if(condition: Lazy, then: Lazy, otherwise: Lazy) -> Value:
    """Like `if`, but the condition must be exactly `yes` or `true`, in lower case.

    sa: value-if(|3> < |5>, |tea>, |coffee>)
    |tea>
    """
    return then() if _is_true_in_lower_case(condition()) else otherwise()


@function("op-if")
def op_if(
    machine: Machine, condition: Value, then: Value, otherwise: Value, *, given: Value
) -> Value:
    """Choose operators as `value-if` does, and call only those on the input.

    sa: op-if(|no>, |op: to-upper>, |op: ssplit>) |tea>
    |t> . |e> . |a>
    """
    ops = then if _is_true_in_lower_case(condition) else otherwise
    return call_each(machine, flatten(ops), given)


@function("wif", reserved=True)
def wif(condition: Value, then: Value, otherwise: Value) -> Kets:
    """Blend both answers. The chosen one gets the condition's coefficient c, and the other 1 - c.

    sa: wif(0.75|yes>, |tea>, |coffee>)
    0.75|tea> + 0.25|coffee>
    """
    label, weight = first_ket(condition)
    first, second = (weight, 1 - weight) if label.lower() in TRUE_LABELS else (1 - weight, weight)
    return flatten(scale((flatten(then),), first) + scale((flatten(otherwise),), second))


@function("and", reserved=True)
def and_(a: Value, b: Value) -> Kets:
    """Say whether both conditions are `yes` or `true`.

    sa: and(|yes>, |True>)
    |yes>
    """
    return yes_or_no(is_true(*first_ket(a)) and is_true(*first_ket(b)))


@function("or", reserved=True)
def or_(a: Value, b: Value) -> Kets:
    """Say whether either condition is `yes` or `true`, with the largest coefficient of those.

    sa: or(|no>, 0.7|yes>)
    0.7|yes>
    """
    weights = [weight for label, weight in map(first_ket, (a, b)) if is_true(label, weight)]
    return {"yes": max(weights)} if weights else yes_or_no(False)


@function("xor")
def xor(a: Value, b: Value) -> Kets:
    """Say whether one condition is `yes` and the other is not.

    sa: xor(|yes>, |no>)
    |yes>
    """
    return yes_or_no(holds(a) != holds(b))


def _answer_each(value: Value, test: Callable[[bool], bool]) -> Value:
    """For each ket, the result of a test of whether it is a yes."""
    return lift(lambda *term: yes_or_no(test(is_yes(*term))), "ket", asks_empty=False)(value)


@function("and")
def and_each(condition: Value, *, given: Value) -> Value:
    """Say for each ket of the input whether both it and the condition are `yes`.

    sa: and(|yes>) (|yes> . |no>)
    |yes> . |no>
    """
    return _answer_each(given, lambda each: each and holds(condition))


@function("or")
def or_each(condition: Value, *, given: Value) -> Value:
    """Say for each ket of the input whether it or the condition is `yes`.

    sa: or(|yes>) (|yes> . |no>)
    |yes> . |yes>
    """
    return _answer_each(given, lambda each: each or holds(condition))


@function("xor")
def xor_each(condition: Value, *, given: Value) -> Value:
    """Say for each ket of the input whether it or the condition is `yes`, but not both.

    sa: xor(|yes>) (|yes> . |no>)
    |no> . |yes>
    """
    return _answer_each(given, lambda each: each != holds(condition))


@operator("not", on="ket")
def not_(label: str, coefficient: float) -> Kets:
    """Give `no` for each ket that is true, and `yes` for each that is false, as for `if`.

    Any other label is an error.

    sa: not (|2> > |3>)
    |yes>
    """
    if not (is_true(label, coefficient) or is_false(label, coefficient)):
        raise EvaluationError(f"not takes yes, no, true or false, but was given |{label}>")
    return yes_or_no(is_false(label, coefficient))


@function("assert", yields_to_operator=True)
def assert_true(machine: Machine, condition: Value) -> None:
    """Stop with an error unless the condition is true, as for `if`.

    Only its first ket decides, so there is a warning if a later one is not true.

    sa: assert(|2> < |3>)
    |>
    """
    if not is_true(*first_ket(condition)):
        raise EvaluationError(f"assertion failed: the condition is {start_of(condition)}")
    if not all(is_true(*term) for term in flatten(condition).items()):
        machine.warnings.warn(f"only the first ket of {start_of(condition)} is asserted")


@function("assert")
def assert_equal(got: Value, expected: Value) -> None:
    """Stop with an error that shows both values, unless they are equal as for `==`.

    sa: assert(split |tea jam>, |jam> + |tea>)
    |>
    """
    if not are_equal(got, expected):
        shown, wanted = start_of(got), start_of(expected)
        have_same_labels = list(map(set, got)) == list(map(set, expected))
        # A coefficient of 1.0002 shows as 1.0, and one of 1 not at all.
        is_unclear = shown == wanted or (have_same_labels and ".0|" in shown + wanted)
        detail = _first_difference(got, expected) if is_unclear else ""
        raise EvaluationError(f"assertion failed: got {shown}, expected {wanted}{detail}")


def _first_difference(got: Value, expected: Value) -> str:
    """For values that print alike, since they are rounded or cut short."""
    for ours, theirs in zip(got, expected, strict=False):
        for label in (*ours, *theirs):
            if label not in ours or label not in theirs:
                return f"; |{label}> is {'extra' if label in ours else 'missing'}"
            if not are_equal(({label: ours[label]},), ({label: theirs[label]},)):
                have, want = saved_coefficient(ours[label]), saved_coefficient(theirs[label])
                return f"; |{label}> has {have}, not {want}"
    return ""
