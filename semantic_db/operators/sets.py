"""Superpositions as sets and bags."""

from collections.abc import Callable
from itertools import zip_longest

from semantic_db.evaluator.registry import function
from semantic_db.values.kets import Kets, Value, add_up, each_ket, flatten, positive, scale_kets


def combine(a: Value, b: Value, how: Callable[[float, float], float]) -> Value:
    """Position by position, each label of either side with its two coefficients combined."""
    nothing: Kets = {}
    return tuple(
        {label: how(x.get(label, 0.0), y.get(label, 0.0)) for label in (*x, *y)}
        for x, y in zip_longest(a, b, fillvalue=nothing)
    )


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


def holds(state: Kets, needs: Kets) -> bool:
    return bool(needs) and all(state.get(label, 0.0) >= c for label, c in needs.items())


@function("consume-reaction", reserved=True, aliases=["process-reaction"])
def consume_reaction(state: Value, needs: Value, products: Value) -> Kets:
    """If the state holds the needs, take them out and add the products.

    sa: consume-reaction(3|H2> + |O2>, 2|H2> + |O2>, 2|H2O>)
    |H2> + 2|H2O>
    """
    have, need = flatten(state), flatten(needs)
    if not holds(have, need):
        return have
    left = positive(add_up([*have.items(), *scale_kets(need, -1.0).items()]))
    return add_up([*left.items(), *each_ket(products)])
