"""Sampling sine and cosine waves, with the height as the coefficient."""

from collections.abc import Callable
from math import cos, isfinite, pi, sin, tau, ulp

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.parameters import Number, Positive
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import check_size
from semantic_db.operators.ranges import steps
from semantic_db.values.kets import Kets, Value, add_up, first_label
from semantic_db.values.numbers import read_number, short_form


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
