"""Reactions: a state that holds what is needed gains the products."""

from semantic_db.evaluator.registry import function
from semantic_db.operators.sets import contains
from semantic_db.values.kets import Kets, Value, add_up, each_ket, flatten, positive, scale_kets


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
