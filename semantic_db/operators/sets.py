"""Superpositions as sets and bags, and what the answers for many kets share."""

from collections.abc import Callable
from itertools import zip_longest
from math import fsum
from operator import mul
from typing import TYPE_CHECKING

from semantic_db.evaluator.answers import answers_by_position, answers_of, survey
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op
from semantic_db.evaluator.registry import function, operator
from semantic_db.values.kets import (
    Kets,
    Value,
    above_zero,
    add_up,
    each_ket,
    first_label,
    flatten,
    positive,
    scale_kets,
    yes_or_no,
)
from semantic_db.values.numbers import just_below, net, net_total
from semantic_db.values.symbols import add_by_position

if TYPE_CHECKING:
    from semantic_db.kernels.kets import Answers


def combine(a: Value, b: Value, how: Callable[[float, float], float]) -> Value:
    """Position by position, each label of either side with its two coefficients combined."""
    nothing: Kets = {}
    return tuple(
        {label: how(x.get(label, 0.0), y.get(label, 0.0)) for label in (*x, *y)}
        for x, y in zip_longest(a, b, fillvalue=nothing)
    )


def contains(bag: Kets, part: Kets) -> bool:
    """Whether `part` has kets, and the bag has at least as much of each."""
    return bool(part) and all(bag.get(label, 0.0) >= just_below(c) for label, c in part.items())


@function("intersection", reserved=True, aliases=["intn"])
def intersection(a: Value, b: Value, c: Value | None = None) -> Value:
    """Keep the labels that are in every argument, each with its smallest coefficient.

    sa: intersection(2|tea> + |jam>, 3|tea> + |rice>)
    2|tea>
    """
    common = tuple(map(positive, combine(a, b, min)))
    return common if c is None else intersection(common, c)


@function("union", reserved=True)
def union(a: Value, b: Value, c: Value | None = None) -> Value:
    """Keep the labels that are in any argument, each with its largest coefficient.

    sa: union(2|tea> + |jam>, 3|tea> + |rice>)
    3|tea> + |jam> + |rice>
    """
    either = combine(a, b, max)
    return either if c is None else union(either, c)


@function("addition", reserved=True)
def addition(a: Value, b: Value) -> Value:
    """Add two values, position by position.

    sa: addition(2|tea> . |jam>, 3|tea> . |rice>)
    5|tea> . |jam> + |rice>
    """
    return combine(a, b, net)


@function("sum")
def sum_(a: Value, b: Value) -> Value:
    """Add two values, position by position, and keep the coefficients above 0.

    sa: sum(2|tea> + |jam>, 3|tea> - |jam>)
    5|tea>
    """
    return tuple(map(positive, addition(a, b)))


@function("parallel-sum-sequences")
def parallel_sum_sequences(other: Value, *, given: Value) -> Value:
    """Add a value to the input, position by position.

    sa: parallel-sum-sequences(|tea> . |rice>) (|tea> . |jam>)
    2|tea> . |jam> + |rice>
    """
    return addition(given, other)


@function("XOR")
def difference(other: Value, *, given: Value) -> list[Kets]:
    """Keep the labels whose coefficient differs from the input's, with the size of the difference.

    sa: XOR(3|tea> + |jam> + |rice>) (|tea> + |jam>)
    2|tea> + |rice>
    """
    return list(map(positive, combine(given, other, lambda x, y: abs(net(x, -y)))))


@function("multiply", reserved=True)
def multiply(a: Value, b: Value) -> Value:
    """Multiply the two coefficients of each label. One that is missing counts as 0.

    sa: multiply(2|tea> + |jam>, 3|tea>)
    6|tea> + 0|jam>
    """
    return combine(a, b, mul)


@function("complement", reserved=True)
def complement(a: Value, b: Value) -> Value:
    """Keep the labels of both arguments, with coefficient 0 for those that they share.

    sa: complement(2|tea> + |jam>, 3|tea> + 4|rice>)
    0|tea> + |jam> + 4|rice>
    """
    return combine(a, b, lambda x, y: 0.0 if x and y else x + y)


@function("exclude")
def exclude(unwanted: Value, value: Value) -> Value:
    """Keep the kets of the second argument that are not in the first.

    On both sides, only coefficients above 0 count.

    sa: exclude(|jam>, 3|tea> + 2|jam> + |rice>)
    3|tea> + |rice>
    """
    return tuple(map(positive, combine(value, unwanted, lambda c, veto: 0.0 if veto > 0 else c)))


@function("mbr", reserved=True)
def mbr(element: Value, bag: Value) -> Kets:
    """Give a label with the coefficient that it has in a bag, unless that is 0.

    sa: mbr(|jam>, 3|tea> + 2|jam>)
    2|jam>
    """
    label = first_label(element)
    coefficient = flatten(bag).get(label)
    return {label: coefficient} if coefficient else {}


@function("is-mbr", reserved=True)
def is_mbr(element: Value, bag: Value) -> Kets:
    """Say whether a label is in a bag, with a coefficient other than 0.

    sa: is-mbr(|jam>, 3|tea> + 2|jam>)
    |yes>
    """
    return yes_or_no(bool(mbr(element, bag)))


@function("mbr")
def mbr_of_input(element: Value, *, given: Value) -> Kets:
    """Give a label with the coefficient that it has in the input, even if that is 0.

    sa: mbr(|rice>) (3|tea> + 2|jam>)
    0|rice>
    """
    label, bag = first_label(element), flatten(given)
    return {label: bag.get(label, 0.0)} if bag else {}


@function("is-mbr")
def is_mbr_of_input(element: Value, *, given: Value) -> Kets:
    """Say whether a label is in the input, with a coefficient above 0.

    sa: is-mbr(|jam>) (3|tea> + 2|jam>)
    |yes>
    """
    return yes_or_no(flatten(given).get(first_label(element), 0.0) > 0)


def _share_inside(part: Value, whole: Value) -> float:
    kets = flatten(part)
    total = net_total(kets.values())
    (inside,) = intersection((kets,), (flatten(whole),))
    return round(fsum(inside.values()) / total, 12) if total > 0 else 0.0


@function("subset", reserved=True)
def subset(part: Value, whole: Value) -> Kets:
    """Give the share of the first bag that is also in the second.

    sa: subset(3|tea> + |jam>, 2|tea> + 5|jam>)
    0.75|subset>
    """
    return {"subset": _share_inside(part, whole)}


@function("is-subset", reserved=True)
def is_subset(part: Value, whole: Value) -> Kets:
    """Say whether the second bag holds all of the first, which must not be empty.

    sa: is-subset(2|tea>, |tea> + |jam>)
    |no>
    """
    return yes_or_no(_share_inside(part, whole) >= 1)


@function("is-subset")
def is_subset_of_input(part: Value, *, given: Value) -> Kets:
    """Say whether the input has at least as much of every ket of a bag. Neither may be empty.

    sa: is-subset(2|tea>) (3|tea> + |jam>)
    |yes>
    """
    return yes_or_no(any(given) and contains(flatten(given), flatten(part)))


@operator("common", "intn", on="sp")
def common(machine: Machine, kets: Kets, op: Op) -> Value:
    """Keep the labels that `op` gives for every ket, each with its smallest coefficient.

    sa: eats |fox> => |hen> + 3|vole>
    sa: eats |owl> => 2|vole> + |moth>
    sa: common[eats] (|fox> + |owl>)
    2|vole>
    """
    return tuple(answers.common() for answers in answers_by_position(machine, op, kets))


@operator("union", on="sp")
def union_of_answers(machine: Machine, kets: Kets, op: Op) -> Value:
    """Keep the labels that `op` gives for any ket, each with its largest coefficient.

    sa: eats |fox> => |hen> + 3|vole>
    sa: eats |owl> => 2|vole> + |moth>
    sa: union[eats] (|fox> + |owl>)
    |hen> + 3|vole> + |moth>
    """
    return tuple(answers.union() for answers in answers_by_position(machine, op, kets))


@operator("op-union", on="sp")
def op_union(machine: Machine, kets: Kets, op: Op) -> list[Kets]:
    """The same as `union[op]`, keeping only the coefficients above 0.

    sa: eats |fox> => 0|hen> + 3|vole>
    sa: eats |owl> => 2|vole> + |moth>
    sa: op-union[eats] (|fox> + |owl>)
    3|vole> + |moth>
    """
    return [above_zero(position) for position in union_of_answers(machine, kets, op)]


@operator("op-sum", on="sp")
def op_sum(machine: Machine, kets: Kets, op: Op) -> list[Kets]:
    """Add up what `op` gives for each ket, keeping only the coefficients above 0.

    sa: eats |fox> => 0|hen> + 3|vole>
    sa: eats |owl> => 2|vole> + |moth>
    sa: op-sum[eats] (|fox> + |owl>)
    5|vole> + |moth>
    """
    context = machine.context
    # Ket rules are added up by recall itself, which is quick for a large operator.
    if kets and context.count(op) and context.function(op, 1) is None:
        total = machine.apply(op, (kets,))
    else:
        total = add_by_position(machine.apply_to(op, *term) for term in kets.items())
    return [above_zero(position) for position in total]


@operator("inverse", on="sp")
def inverse(machine: Machine, kets: Kets, op: Op) -> Kets:
    """List the known kets for which `op` gives this label. Nothing is learned.

    Unlike with `find-inverse`, stored and general rules count.

    sa: eats |fox> => |hen> + 3|vole>
    sa: eats |owl> #=> |vole>
    sa: inverse[eats] |vole>
    |fox> + |owl>
    """
    if not kets:
        return {}
    context = machine.context
    kinds = survey(context, op)

    def ask() -> "Answers":
        return answers_of(
            machine, [op], context.holders() if kinds.is_general else context.holders(op)
        )

    if kinds.is_general or not kinds.is_fixed:
        return ask().mentioning(kets)
    return context.cached(("inverse", op), context.version_of(op), ask).mentioning(kets)


@operator("find-unique", on="none")
def find_unique(machine: Machine, op: Op, *more: Op) -> Kets:
    """Learn `unique-op` for each ket with an `op` rule: what no other such ket's answer has.

    Any other ket loses its `unique-op` rule. General and stored rules stay.

    sa: eats |fox> => |hen> + 3|vole>
    sa: eats |owl> => 2|vole> + |moth>
    sa: find-unique[eats]
    |find-unique>
    sa: unique-eats |owl>
    |moth>
    """
    import numpy as np

    for each in (op, *more):
        context, dest = machine.context, f"unique-{each}"
        holders = context.holders(each)
        unique = answers_of(machine, [each], holders).unique()
        if context.count(dest):
            spared = [x.label for x in context.irregular(dest) if not isinstance(x.rule, tuple)]
            kept = context.labels.intern_texts([*context.patterns(dest), *spared])
            renewed = np.append(kept, holders.ids[unique.filled()])
            old = context.holders(dest).ids
            context.remove_rows(dest, old[~np.isin(old, renewed)])
        context.put_rows(dest, holders.ids, unique)
    return {"find-unique": 1.0}


@function("consume-reaction", reserved=True, aliases=["process-reaction"])
def consume_reaction(state: Value, needs: Value, products: Value) -> Kets:
    """If the state holds the needs, take them out and add the products.

    sa: consume-reaction(3|H2> + |O2>, 2|H2> + |O2>, 2|H2O>)
    |H2> + 2|H2O>
    """
    have, need = flatten(state), flatten(needs)
    if not contains(have, need):
        return have
    left = positive(add_up([*have.items(), *scale_kets(need, -1.0).items()]))
    return add_up([*left.items(), *each_ket(products)])


@function("catalytic-reaction", reserved=True, aliases=["process-catalytic-reaction"])
def catalytic_reaction(state: Value, needs: Value, products: Value) -> Kets:
    """If the state holds the needs, keep them and add the products.

    sa: catalytic-reaction(|hen> + |grain>, |hen>, 2|egg>)
    |hen> + |grain> + 2|egg>
    """
    have = flatten(state)
    return flatten((have, *products)) if contains(have, flatten(needs)) else have


@function("transform")
def transform(needs: Value, products: Value, *, given: Value) -> Kets:
    """If the input holds the needs, subtract them and add the products. Used-up kets stay, at 0.

    sa: transform(2|H2> + |O2>, 2|H2O>) (3|H2> + |O2>)
    |H2> + 0|O2> + 2|H2O>
    """
    have, need = flatten(given), flatten(needs)
    if need and not contains(have, need):
        return have
    return flatten((have, scale_kets(need, -1.0), flatten(products)))
