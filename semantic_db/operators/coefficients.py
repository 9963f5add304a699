"""Coefficients: scaling and ranking them, moving them to and from labels, noise and curves."""

import math
from collections.abc import Callable
from itertools import product
from math import ceil, cos, exp, floor, hypot, isfinite, pi, sin, tau, ulp
from typing import Annotated

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Number, Positive, number_kind
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import check_size
from semantic_db.values.kets import Kets, Value, add_up, first_label, scale_kets
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import (
    full_form,
    is_within,
    just_below,
    net_total,
    read_number,
    short_coefficient,
    short_form,
    steps,
)
from semantic_db.values.symbols import coordinates

Base = Annotated[float, number_kind("a number above 0, other than 1", lambda n: 0 < n != 1)]
Deviation = Annotated[float, number_kind("a number, 0 or more", lambda n: n >= 0)]
# Rounding error, in steps, must not drop a point that lies exactly at the edge.
_SLACK = 1e-9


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
    return normalize({label: exp(c - shift) for label, c in kets.items()})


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
    return {label: float(index) for index, label in enumerate(kets, 1)}


@operator("srank", on="seq", reserved=True)
def srank(value: Value) -> list[Kets]:
    """Multiply each position by its place, from 1.

    sa: srank (|do> . |> . 2|mi>)
    |do> . |> . 6|mi>
    """
    return [scale_kets(kets, index) for index, kets in enumerate(value, 1)]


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


@operator("smooth", on="ket")
def smooth(label: str, coefficient: float, step: Number) -> Kets | None:
    """Keep half of each number's coefficient, and move a quarter one step to either side.

    sa: smooth[5] 4|age: 40>
    |age: 35> + 2|age: 40> + |age: 45>
    """
    category, value = split_value(label)
    if (number := read_number(value)) is None:
        return None
    shares = ((number - step, 0.25), (number, 0.5), (number + step, 0.25))
    return add_up((category + short_form(y), share * coefficient) for y, share in shares)


@operator("Gaussian", on="ket")
def gaussian(label: str, coefficient: float, sigma: Positive, step: Positive = 1) -> Kets | None:
    """Spread a number, or a pair of them, over the multiples of the step within 9 sigma².

    The weight is exp(-distance / (2 sigma²)): despite the name, the distance is not squared.

    sa: Gaussian[0.4] |age: 40>
    0.044|age: 39> + |age: 40> + 0.044|age: 41>
    """
    head, centre = coordinates(label)
    if len(centre) not in (1, 2):
        return None
    reach = 9 * sigma * sigma
    width = 2 * reach / step + 1
    check_size(width if len(centre) == 1 else width * width, "this Gaussian")
    spread = [_multiples_near(x, reach, step) for x in centre]
    return add_up(
        (
            SEPARATOR.join([*head, *(text for text, _ in point)]),
            coefficient * exp(-hypot(*[gap for _, gap in point]) / sigma / sigma / 2),
        )
        for point in product(*spread)
    )


def _multiples_near(centre: Number, reach: Number, step: Number) -> list[tuple[str, float]]:
    """Each multiple of the step within reach, as text, and how far it is from the centre."""
    below, offset = divmod(centre, step)
    first, last = ceil((offset - reach) / step - _SLACK), floor((offset + reach) / step + _SLACK)
    return [(short_form((below + k) * step), k * step - offset) for k in range(first, last + 1)]


def _height(wave: Callable[[float], float], angle: float) -> float:
    if not isfinite(angle):
        raise OverflowError
    height = wave(angle)
    # Where the wave crosses 0, all that is left is the rounding error of the angle.
    return 0.0 if abs(height) < 4 * ulp(angle) else height


def _sample(wave: Callable[[float], float], *arguments: Value) -> Kets:
    start, end, half_turns = (read_number(first_label(each)) for each in arguments)
    if not isinstance(start, int) or not isinstance(end, int) or start == end or half_turns is None:
        raise EvaluationError(
            f"{wave.__name__}(...) needs two different whole numbers and then a number, "
            f"as in {wave.__name__}(|0>, |10>, |2>)"
        )
    check_size(end - start + 1, "this wave")
    return {
        short_form(x): _height(wave, pi * half_turns * (x - start) / (end - start))
        for x in range(start, end + 1)
    }


@function("sin", reserved=True)
def sine(first: Value, last: Value, half_turns: Value) -> Kets:
    """Sample a sine wave at each whole number from the first to the last.

    sa: sin(|0>, |2>, |0.5>)
    0|0> + 0.707|1> + |2>
    """
    return _sample(sin, first, last, half_turns)


@function("cos", reserved=True)
def cosine(first: Value, last: Value, half_turns: Value) -> Kets:
    """Sample a cosine wave at each whole number from the first to the last.

    sa: cos(|0>, |3>, |1>)
    |0> + 0.5|1> - 0.5|2> - |3>
    """
    return _sample(cos, first, last, half_turns)


@operator("propagate", on="ket")
def propagate(
    label: str, coefficient: float, frequency: Number, step: Positive, reach: Number
) -> Kets | None:
    """Spread a bare number as a cosine wave that peaks at it, out to `reach` on either side.

    sa: propagate[0.5, 1, 2] |10>
    |8> - |9> + |10> - |11> + |12>
    """
    if (centre := read_number(label)) is None:
        return None
    return add_up(
        (short_form(centre + offset), coefficient * _height(cos, tau * frequency * offset))
        for offset in steps(-reach, reach, step)
    )


def _with_value(category: str, value: str) -> Kets:
    return {category + SEPARATOR + value if category.strip(" ") else value: 1.0}


@operator("push-float", on="ket", reserved=True)
def push_float(label: str, coefficient: float) -> Kets:
    """Move each coefficient into its label, as the last part.

    sa: push-float 2.5|flour>
    |flour: 2.5>
    """
    return _with_value(label.rstrip(" "), full_form(coefficient))


@operator("to-category", on="ket", reserved=True)
def to_category(label: str, coefficient: float) -> Kets:
    """Move each coefficient into its label, as the last part, rounded to 3 decimals.

    One that would round to 0 keeps three significant digits.

    sa: to-category 2.71828|flour>
    |flour: 2.718>
    """
    return _with_value(label, short_coefficient(coefficient))


def _category_and_number(label: str) -> tuple[str, Number | None]:
    """The category is the blank label if there is none."""
    category, _, value = label.rpartition(SEPARATOR)
    return category or " ", read_number(value)


@operator("pop-float", on="ket", reserved=True)
def pop_float(label: str, coefficient: float) -> Kets:
    """Take the number off the end of each label, and multiply the coefficient by it.

    sa: pop-float (2|flour: 2.5> + |salt: some>)
    5|flour> + |salt: some>
    """
    category, number = _category_and_number(label)
    return {label: coefficient} if number is None else {category: coefficient * number}


@operator("to-value", on="ket", reserved=True)
def to_value(label: str, coefficient: float) -> Kets:
    """Take the number off the end of each label, and make it the coefficient.

    sa: to-value (2|flour: 2.5> + |salt: some>)
    2.5|flour> + |salt: some>
    """
    category, number = _category_and_number(label)
    return {label: coefficient} if number is None else {category: float(number)}


@operator("apply-value", on="ket", reserved=True)
def apply_value(label: str, coefficient: float) -> Kets:
    """Multiply each coefficient by the number at the end of its label, which stays.

    sa: apply-value (2|flour: 2.5> + |salt: some>)
    5|flour: 2.5> + |salt: some>
    """
    _, number = _category_and_number(label)
    return {label: coefficient if number is None else coefficient * number}


@operator("to-number", on="ket")
def to_number(label: str, coefficient: float) -> Kets:
    """Turn a label that ends in a number or a fraction into a bare coefficient.

    sa: to-number 2|cups: 3/4>
    1.5| >
    """
    above, slash, below = split_value(label)[1].partition("/")
    numerator, denominator = read_number(above), read_number(below) if slash else 1
    if numerator is None or not denominator:
        return {label: coefficient}
    return {" ": coefficient * (numerator / denominator)}
