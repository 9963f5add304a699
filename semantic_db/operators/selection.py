"""Keeping some kets or positions: by index, by coefficient, by a test or at random."""

from collections.abc import Callable, Iterable
from functools import partial
from heapq import nlargest

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.answers import answers_of, holding
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, Natural, Op, Whole
from semantic_db.evaluator.registry import Lazy, function, operator
from semantic_db.operators.control import names_in_chain
from semantic_db.values.kets import (
    Kets,
    Value,
    above_zero,
    bounds,
    first_ket,
    first_label,
    flatten,
    is_true,
    ket,
    named_operators,
    positive,
    slice_kets,
    without,
)
from semantic_db.values.numbers import just_above, just_below, read_number


@operator("select", on="sp", needs_first=lambda first, last: last if first >= 0 < last else None)
def select(kets: Kets, first: Whole, last: Whole) -> Kets:
    """Keep the kets from one place to another. The first is 1 and the last is -1.

    sa: select[2,-1] (|gold> + |silver> + |bronze>)
    |silver> + |bronze>
    """
    return slice_kets(kets, *bounds(first, last, len(kets)))


@operator("sselect", on="seq")
def sselect(value: Value, first: Whole, last: Whole) -> Value:
    """Keep the positions from one place to another. The first is 1 and the last is -1.

    sa: sselect[2,-1] (|do> . |re> . |mi>)
    |re> . |mi>
    """
    return value[slice(*bounds(first, last, len(value)))]


@operator("drop", on="sp", reserved=True)
def drop(kets: Kets) -> Kets:
    """Keep the kets whose coefficient is above 0.

    sa: drop (2|tea> + 0|jam> - |rice>)
    2|tea>
    """
    return positive(kets)


@operator("sdrop", on="seq", reserved=True)
def sdrop(value: Value) -> list[Kets]:
    """Keep the kets whose coefficient is above 0, and remove the positions left empty.

    sa: sdrop (|do> . 0|re> . |> . |mi>)
    |do> . |mi>
    """
    return list(filter(None, map(positive, value)))


@operator("drop-below", on="sp")
def drop_below(kets: Kets, least: float) -> Kets:
    """Keep the kets whose coefficient is at least a threshold.

    sa: drop-below[2] (|tea> + 2|jam> + 3|rice>)
    2|jam> + 3|rice>
    """
    least = just_below(least)
    return {label: c for label, c in kets.items() if c >= least}


@operator("drop-above", on="sp")
def drop_above(kets: Kets, most: float) -> Kets:
    """Keep the kets whose coefficient is at most a threshold.

    sa: drop-above[2] (|tea> + 2|jam> + 3|rice>)
    |tea> + 2|jam>
    """
    most = just_above(most)
    return {label: c for label, c in kets.items() if c <= most}


@operator("top", on="sp")
def top(kets: Kets, count: Natural) -> Kets:
    """Keep so many of the kets with the largest coefficients, and any that tie. It does not sort.

    sa: top[2] (2|tea> + |jam> + 5|rice> + 2|figs>)
    2|tea> + 5|rice> + 2|figs>
    """
    largest = nlargest(count, kets.values())
    return drop_below(kets, largest[-1]) if largest else {}


@operator("pick", on="sp")
def pick(machine: Machine, kets: Kets, count: Natural) -> Kets:
    """Choose so many different kets at random, in random order; all of them if there are fewer.

    sa: how-many pick[2] (|tea> + |jam> + |rice>)
    |number: 2>
    """
    return dict(machine.random.sample(list(kets.items()), min(count, len(kets))))


@function("pick")
def pick_computed(machine: Machine, count: Value, *, given: Value) -> list[Kets]:
    """The same as `pick[count]`, with the count given as a ket.

    sa: how-many pick(|1> ++ |1>) (|tea> + |jam> + |rice>)
    |number: 2>
    """
    label = first_label(count)
    number = read_number(label)
    if number is None or number < 0 or number % 1:
        raise EvaluationError(f"pick(...) needs a whole number, 0 or more, not |{label}>")
    return [pick(machine, kets, int(number)) for kets in given]


@operator("pick-elt", "pick-an-element-from", on="sp", reserved=True)
def pick_elt(machine: Machine, kets: Kets) -> Kets:
    """Choose one ket at random. All are equally likely, whatever their coefficients.

    sa: how-many pick-elt (|heads> + |tails>)
    |number: 1>
    """
    if not kets:
        return kets
    index = machine.random.randrange(len(kets))
    return slice_kets(kets, index, index + 1)


@operator("weighted-pick-elt", on="sp", reserved=True)
def weighted_pick_elt(machine: Machine, kets: Kets) -> Kets:
    """Choose one ket at random, in proportion to its coefficient, which must be above 0.

    sa: weighted-pick-elt (0|heads> + 3|tails> - |edge>)
    3|tails>
    """
    if not (candidates := positive(kets)):
        return candidates
    # Scaled down, so that the total of the weights cannot overflow.
    largest = max(candidates.values())
    weights = [coefficient / largest for coefficient in candidates.values()]
    return dict(machine.random.choices(list(candidates.items()), weights))


@operator("spick-elt", on="seq", reserved=True)
def spick_elt(machine: Machine, value: Value) -> Kets:
    """Choose one position at random.

    sa: show-many spick-elt (|do> . |re> . |mi>)
    |number: 1>
    """
    return machine.random.choice(value) if value else {}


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
