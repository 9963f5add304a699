"""Superpositions as sets and bags."""

from collections.abc import Callable
from itertools import zip_longest
from math import fsum
from operator import mul

from semantic_db.evaluator.registry import function
from semantic_db.values.kets import Kets, Value, first_label, flatten, positive, yes_or_no
from semantic_db.values.rounding import just_below, net, net_total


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
