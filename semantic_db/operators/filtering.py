"""Keeping the kets that pass a test."""

from collections.abc import Callable, Iterable
from functools import partial

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.answers import answers_of, holding
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, Op
from semantic_db.evaluator.registry import Lazy, function, operator
from semantic_db.operators.calling import named_operators, names_in_chain
from semantic_db.values.kets import Kets, Value, above_zero, first_ket, flatten, ket, without
from semantic_db.values.rounding import just_above, just_below
from semantic_db.values.truth import is_true


def _is_half_true(label: str, coefficient: float) -> bool:
    return is_true(label, coefficient) and coefficient >= just_below(0.5)


def _is_over_half_true(label: str, coefficient: float) -> bool:
    return is_true(label, coefficient) and coefficient > just_above(0.5)


def _passing_any(
    machine: Machine, kets: Kets, ops: Iterable[str], passing: Callable[[str, Kets], Kets]
) -> Kets:
    """The kets that pass for at least one operator. A ket that has passed is not tested again."""
    failed = kets
    for op in ops:
        if passed := passing(op, failed):
            failed = without(failed, passed)
    return without(kets, failed)


@operator("such-that", "such-that-and", on="seq")
def such_that(machine: Machine, value: Value, test: Op, *more: Op) -> list[Kets]:
    """Keep the kets for which every test says `yes` or `true`, with coefficient 0.5 or more.

    A test is given the ket's coefficient, and one below 1 lowers the bound in proportion. Kets of
    0 or less and empty positions are dropped.

    sa: such-that[is-prime] (|8> + |11> + |15> + |17>)
    |11> + |17>
    """

    def passing(kets: Kets) -> Kets:
        for op in (test, *more):
            kets = answers_of(machine, [op], kets).where_first(_is_half_true)
        return kets

    return [kept for kets in value if (kept := passing(above_zero(kets)))]


@operator("such-that-or", on="seq")
def such_that_or(machine: Machine, value: Value, test: Op, *more: Op) -> list[Kets]:
    """Keep the kets for which some test says `yes` or `true`, with coefficient above 0.5.

    As in `such-that`, a ket's coefficient below 1 lowers the bound in proportion.

    sa: is-ripe |fig> => |yes>
    sa: is-cheap |yam> => |yes>
    sa: such-that-or[is-ripe, is-cheap] (|yam> + |lime> + |fig>)
    |yam> + |fig>
    """

    def passing(op: str, kets: Kets) -> Kets:
        return answers_of(machine, [op], kets).where_first(_is_over_half_true)

    candidates = (above_zero(kets) for kets in value)
    kept = (_passing_any(machine, kets, (test, *more), passing) for kets in candidates)
    return [kets for kets in kept if kets]


@function("where", binds_self=True, yields_to_operator=True)
def where(condition: Lazy, *, given: Value) -> list[Kets]:
    """Keep the kets of the input for which a condition is true, as for `if`.

    In the condition `|_self>` is each ket in turn, at coefficient 1; in a body, `|__self>` is
    still the rule's own ket. The kets keep their coefficients and positions.

    sa: age |Ada> => |36>
    sa: age |Bo> => |9>
    sa: where(age |_self> > |17>) (2|Ada> + |Bo>)
    2|Ada>
    """
    return [
        {label: c for label, c in kets.items() if is_true(*first_ket(condition(ket(label))))}
        for kets in given
    ]


def _filter(machine: Machine, ops: Value, wanted: Value) -> Callable[[Kets], Kets]:
    context, named, labels = machine.context, flatten(ops), flatten(wanted)

    def passing(chain: list[str], kets: Kets) -> Kets:
        return answers_of(machine, chain, kets).where_any(None if STAR in labels else labels)

    def passing_own(op: str, kets: Kets) -> Kets:
        return passing([op], holding(context, kets, op))

    for name, _ in named_operators(named):
        return partial(passing, names_in_chain(machine, name))
    if STAR not in named:
        raise EvaluationError("a filter's first argument must be an operator, as |op: age>, or |*>")
    return lambda kets: _passing_any(machine, kets, context.operators(), passing_own)


@function("filter", reserved=True)
def filter_(machine: Machine, op: Value, wanted: Value, *, given: Value) -> list[Kets]:
    """Keep the kets of the input for which the operator gives one of the wanted labels.

    `|*>` as the operator means any of the ket's own, and as a wanted label any answer.

    sa: eats |fox> => |hen> + |vole>
    sa: eats |hen> => |corn>
    sa: filter(|op: eats>, |vole>) (|hen> + |fox>)
    |fox>
    """
    return list(map(_filter(machine, op, wanted), given))


@function("not-filter", reserved=True)
def not_filter(machine: Machine, op: Value, wanted: Value, *, given: Value) -> list[Kets]:
    """Keep the kets of the input that `filter` leaves out.

    sa: eats |fox> => |hen> + |vole>
    sa: not-filter(|op: eats>, |*>) (|stone> + |fox>)
    |stone>
    """
    passing = _filter(machine, op, wanted)
    return [without(kets, passing(kets)) for kets in given]
