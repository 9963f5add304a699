"""Scaling, ranking and disturbing coefficients. See also the sigmoids."""

import math
from typing import Annotated

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import number_kind
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets, Value, scale_kets
from semantic_db.values.rounding import is_within, just_below, net_total

Base = Annotated[float, number_kind("a number above 0, other than 1", lambda n: 0 < n != 1)]
Deviation = Annotated[float, number_kind("a number, 0 or more", lambda n: n >= 0)]


def _largest(kets: Kets) -> float:
    return max(kets.values(), default=0.0)


def _in_proportion(kets: Kets, old: float, new: float) -> Kets:
    return {label: new * c / old for label, c in kets.items()} if old > 0 else {}


@operator("normalize", on="sp", reserved=True)
def normalize(kets: Kets, total: float = 1.0) -> Kets:
    """Scale the coefficients so that they add up to 1, or to the total given.

    The answer is empty unless their sum is above 0.

    sa: normalize[100] (3|tea> + |jam>)
    75|tea> + 25|jam>
    """
    return _in_proportion(kets, net_total(kets.values()), total)


@operator("rescale", on="sp", reserved=True)
def rescale(kets: Kets, largest: float = 1.0) -> Kets:
    """Scale the coefficients so that the largest is 1, or the number given.

    The answer is empty unless one of them is above 0.

    sa: rescale (4|tea> + |jam>)
    |tea> + 0.25|jam>
    """
    return _in_proportion(kets, _largest(kets), largest)


@operator("softmax", on="sp", reserved=True)
def softmax(kets: Kets) -> Kets:
    """Replace each coefficient c by exp(c), scaled so that they add up to 1.

    sa: softmax (1001|tea> + 1000|jam>)
    0.731|tea> + 0.269|jam>
    """
    # Shifting changes no ratio, and keeps exp from overflowing.
    shift = _largest(kets)
    return normalize({label: math.exp(c - shift) for label, c in kets.items()})


def _in_base(natural_log: float, base: float | None) -> float:
    if base is None:
        return natural_log
    power = natural_log / math.log(base)
    # The division alone makes log[10] of 1000 fall just short of 3.
    return round(power) if math.isclose(power, round(power), rel_tol=1e-15) else power


@operator("log", on="coefficient", reserved=True)
def log(coefficient: float, base: Base | None = None) -> float:
    """Take the logarithm of each coefficient, natural or to a base. 0 or less gives 0.

    sa: log[10] (1000|tea> - 5|jam>)
    3|tea> + 0|jam>
    """
    if coefficient <= 0 or is_within(coefficient, 1, 1):
        return 0
    return _in_base(math.log(coefficient), base)


@operator("log+1", on="coefficient", reserved=True)
def log_plus_one(coefficient: float, base: Base | None = None) -> float:
    """Take the logarithm of 1 more than each coefficient. 0 or less gives 0.

    sa: log+1[2] (7|tea> + |jam>)
    3|tea> + |jam>
    """
    return _in_base(math.log1p(coefficient), base) if coefficient > 0 else 0


@operator("rank", on="sp", reserved=True)
def rank(kets: Kets) -> Kets:
    """Give each ket its place, from 1, as its coefficient. It does not sort.

    sa: rank (5|gold> + 9|silver> + |bronze>)
    |gold> + 2|silver> + 3|bronze>
    """
    return {label: float(place) for place, label in enumerate(kets, 1)}


@operator("srank", on="seq", reserved=True)
def srank(value: Value) -> list[Kets]:
    """Multiply each position by its place, from 1.

    sa: srank (|do> . |> . 2|mi>)
    |do> . |> . 6|mi>
    """
    return [scale_kets(kets, place) for place, kets in enumerate(value, 1)]


@operator("to-coeff", on="label", reserved=True)
def to_coeff(label: str) -> str:
    """Blank each label, which leaves the total of the coefficients.

    sa: to-coeff (3|tea> + 4|jam>)
    7| >
    """
    return " "


@operator("apply-weights", on="sp")
def apply_weights(kets: Kets, weight: float, *more: float) -> Kets:
    """Multiply the first ket by the first weight, and so on. Kets without a weight are dropped.

    sa: apply-weights[3,0.5] (2|tea> + |jam> + |rice>)
    6|tea> + 0.5|jam>
    """
    return {label: c * w for (label, c), w in zip(kets.items(), (weight, *more), strict=False)}


@operator("inhibition", on="sp")
def inhibition(kets: Kets, strength: float) -> Kets:
    """Take a fraction off every coefficient above 0, except the largest.

    sa: inhibition[0.75] (8|tea> + 4|jam> - 4|rice>)
    8|tea> + |jam> - 4|rice>
    """
    largest = just_below(_largest(kets))
    return {label: c * (1 - strength) if 0 < c < largest else c for label, c in kets.items()}


@operator("absolute-noise", on="sp")
def absolute_noise(machine: Machine, kets: Kets, most: float) -> Kets:
    """Add to each coefficient a random number between 0 and a limit.

    sa: floor absolute-noise[0.9] (3|tea> + 5|jam>)
    3|tea> + 5|jam>
    """
    return {label: c + machine.random.uniform(0, most) for label, c in kets.items()}


@operator("relative-noise", on="sp")
def relative_noise(machine: Machine, kets: Kets, fraction: float) -> Kets:
    """Add to each coefficient a random number between 0 and a fraction of the largest.

    sa: floor relative-noise[0.1] (3|tea> + 5|jam>)
    3|tea> + 5|jam>
    """
    return absolute_noise(machine, kets, fraction * _largest(kets))


@operator("random", on="sp")
def random_(machine: Machine, kets: Kets, mean: float, deviation: Deviation) -> Kets:
    """Multiply each coefficient by its own draw from a normal distribution.

    sa: floor random[2.5, 0.01] (|tea> + 3|jam>)
    2|tea> + 7|jam>
    """
    return {label: c * machine.random.normalvariate(mean, deviation) for label, c in kets.items()}
