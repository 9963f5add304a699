"""Summing a value up in one ket: counts, totals, means, medians and extremes."""

from collections.abc import Callable
from heapq import nlargest
from itertools import accumulate

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op
from semantic_db.evaluator.registry import operator
from semantic_db.values import decimals
from semantic_db.values.decimals import Exact, weighted_total
from semantic_db.values.kets import Kets, Value, each_ket, number_ket, yes_or_no
from semantic_db.values.labels import COUNT_CATEGORY, split_value
from semantic_db.values.numbers import (
    just_above,
    just_below,
    net,
    net_total,
    short_coefficient,
    write_number,
)
from semantic_db.values.symbols import no_number

# Numbers, each with the coefficient that it is counted by.
Counted = list[tuple[Exact, float]]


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


def _summarise(
    name: str, summary: Callable[[Counted], Exact], machine: Machine, value: Value, op: str | None
) -> Kets:
    counted: Counted = []
    examples: dict[str, str] = {}
    for label, coefficient in each_ket(value if op is None else machine.apply(op, value)):
        if not coefficient:
            continue
        category, text = split_value(label)
        if (number := decimals.read_exact(text)) is None:
            raise EvaluationError(f"{name} cannot use |{label}>, which {no_number(label)}")
        if coefficient < 0 and summary is not weighted_total:
            raise EvaluationError(f"{name} cannot count |{label}> a negative number of times")
        examples.setdefault(category, label)
        counted.append((number, coefficient))
    if not counted:
        return {}
    return {_shared_category(name, examples) + decimals.write_exact(summary(counted)): 1.0}


def _shared_category(name: str, examples: dict[str, str]) -> str:
    """`examples` has a label for each category. Bare numbers and counts go with any."""
    named = [category for category in examples if category not in ("", COUNT_CATEGORY)]
    if len(named) > 1:
        a, b = examples[named[0]], examples[named[1]]
        raise EvaluationError(f"{name} cannot use |{a}> with |{b}>: their categories differ")
    return named[0] if named else max(examples)


def _mean(counted: Counted) -> Exact:
    return decimals.divide(weighted_total(counted), weighted_total([(1, c) for _, c in counted]))


def _median(counted: Counted) -> Exact:
    numbers, weights = zip(*sorted(counted), strict=True)
    reached = list(accumulate(map(decimals.as_exact, weights), decimals.exact_add))
    shares = (float(decimals.divide(weight, reached[-1])) for weight in reached)
    index, share = next(each for each in enumerate(shares) if each[1] >= just_below(0.5))
    if share > just_above(0.5):
        middle: Exact = numbers[index]
        return middle
    return decimals.divide(decimals.exact_add(numbers[index], numbers[index + 1]), 2)


@operator("total", on="seq")
def total(machine: Machine, value: Value, op: Op | None = None) -> Kets:
    """Add up the numbers in the labels, each times its coefficient. `total[op]` is `total op`.

    The labels must share one category, though a bare number goes with any. With nothing to count,
    the answer is empty.

    sa: total (3|kg: 0.1> + |kg: 2>)
    |kg: 2.3>
    sa: price |tea> => |3>
    sa: price |jam> => |4.5>
    sa: total[price] (2|tea> + |jam>)
    |10.5>
    """
    return _summarise("total", weighted_total, machine, value, op)


@operator("mean", on="seq")
def mean(machine: Machine, value: Value, op: Op | None = None) -> Kets:
    """Average the numbers that `total` would add. A negative coefficient is an error.

    sa: mean (3|age: 10> + |age: 30>)
    |age: 15>
    """
    return _summarise("mean", _mean, machine, value, op)


@operator("median", on="seq")
def median(machine: Machine, value: Value, op: Op | None = None) -> Kets:
    """Find the middle of the numbers that `mean` would average, or the mean of the middle two.

    sa: median (|1> + |4> + |5> + |90>)
    |4.5>
    """
    return _summarise("median", _median, machine, value, op)


@operator("smallest", on="seq")
def smallest(machine: Machine, value: Value, op: Op | None = None) -> Kets:
    """Find the smallest of the numbers that `mean` would average.

    sa: smallest (|m: 12> + |m: 9.5> + 0|m: 1>)
    |m: 9.5>
    """
    return _summarise("smallest", lambda counted: min(counted)[0], machine, value, op)


@operator("largest", on="seq")
def largest(machine: Machine, value: Value, op: Op | None = None) -> Kets:
    """Find the largest of the numbers that `mean` would average.

    sa: largest (|m: 12> + |m: 9.5>)
    |m: 12>
    """
    return _summarise("largest", lambda counted: max(counted)[0], machine, value, op)


@operator("merge-value", on="seq", reserved=True)
def merge_value(value: Value) -> Kets:
    """Add up labels that are bare numbers, each times its coefficient, and round to 3 decimals.

    Any other label is an error. `total` keeps more digits, and takes categories.

    sa: merge-value (3|10> + |0.5>)
    |30.5>
    """
    counted: Counted = []
    for label, coefficient in each_ket(value):
        if (number := decimals.read_exact(label)) is None:
            raise EvaluationError(f"merge-value cannot use |{label}>, which is not a bare number")
        counted.append((number, coefficient))
    exact = weighted_total(counted)
    return {write_number(exact) if isinstance(exact, int) else short_coefficient(float(exact)): 1.0}
