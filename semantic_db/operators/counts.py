"""Counting kets and positions, and adding up their coefficients."""

from heapq import nlargest

from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, Value, each_ket, number_ket, yes_or_no
from semantic_db.values.numbers import (
    net,
    net_total,
)


@operator("how-many", on="sp", reserved=True, aliases=["count"], by_size=True)
def how_many(kets: Kets) -> Kets:
    """Count the kets, whatever their coefficients.

    sa: how-many (|fig> + 5|plum>)
    |number: 2>
    """
    return number_ket(len(kets))


@operator("show-many", on="seq", reserved=True)
def show_many(value: Value) -> Kets:
    """Count the positions of a sequence, empty ones included.

    sa: show-many (|do> . |> . |mi>)
    |number: 3>
    """
    return number_ket(len(value))


@operator("do-you-know", on="seq", reserved=True, by_size=True)
def do_you_know(value: Value) -> Kets:
    """Say whether there is any ket at all.

    sa: do-you-know age |Nobody>
    |no>
    """
    return yes_or_no(any(value))


@operator("measure-currency", on="sp", reserved=True, aliases=["count-sum"])
def measure_currency(kets: Kets) -> Kets:
    """Add up the coefficients.

    sa: measure-currency (2|fig> + 5.5|plum>)
    |number: 7.5>
    """
    return number_ket(net_total(kets.values()))


@operator("smeasure-currency", on="seq", reserved=True)
def smeasure_currency(value: Value) -> Kets:
    """Add up the coefficients of every position of a sequence.

    sa: smeasure-currency (2|fig> . 5|plum> + |fig>)
    |number: 8>
    """
    return number_ket(net_total([coefficient for _, coefficient in each_ket(value)]))


@operator("discrimination", on="sp", reserved=True, aliases=["discrim"])
def discrimination(kets: Kets) -> Kets:
    """Give the lead of the largest coefficient over the second largest, or over 0 if it is alone.

    sa: discrimination (2|fig> + 9|plum> + 6|pear>)
    3| >
    """
    first, second, *_ = *nlargest(2, kets.values()), 0.0, 0.0
    return {" ": net(first, -second)}
