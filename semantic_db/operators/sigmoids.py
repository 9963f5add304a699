"""The sigmoids: each replaces a coefficient by a function of that coefficient alone."""

import math

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.registry import operator
from semantic_db.values.numbers import is_within, just_above, just_below, net, whole_if_near


@operator("clean", on="coefficient", reserved=True)
def clean(coefficient: float) -> float:
    """Make each coefficient 1 if it is above 0, and otherwise 0.

    sa: clean (3|tea> - 2|jam>)
    |tea> + 0|jam>
    """
    return coefficient > 0


@operator("binary-filter", on="coefficient", reserved=True)
def binary_filter(coefficient: float) -> float:
    """Make each coefficient 1 if it is above 0.96, and otherwise 0.

    sa: binary-filter (0.97|on> + 0.5|off>)
    |on> + 0|off>
    """
    return coefficient > just_above(0.96)


@operator("not-binary-filter", on="coefficient", reserved=True)
def not_binary_filter(coefficient: float) -> float:
    """Make each coefficient 0 if it is above 0.96, and otherwise 1.

    sa: not-binary-filter (0.97|on> + 0.5|off>)
    0|on> + |off>
    """
    return coefficient <= just_above(0.96)


@operator("NOT", on="coefficient", reserved=True)
def not_(coefficient: float) -> float:
    """Make each coefficient 0 if it is above 0.04, and otherwise 1.

    sa: NOT (0.5|on> + 0.01|off>)
    0|on> + |off>
    """
    return coefficient <= just_above(0.04)


@operator("xor-filter", on="coefficient", reserved=True)
def xor_filter(coefficient: float) -> float:
    """Make each coefficient 1 if it is from 0.96 to 1.04, and otherwise 0.

    sa: xor-filter (0|neither> + |one> + 2|both>)
    0|neither> + |one> + 0|both>
    """
    return is_within(coefficient, 0.96, 1.04)


@operator("pos", on="coefficient", reserved=True, aliases=["ReLU"])
def pos(coefficient: float) -> float:
    """Make each negative coefficient 0.

    sa: pos (3|tea> - 2|jam>)
    3|tea> + 0|jam>
    """
    return max(0.0, coefficient)


@operator("abs", on="coefficient", reserved=True)
def abs_(coefficient: float) -> float:
    """Remove the sign of each coefficient.

    sa: abs (3|tea> - 2|jam>)
    3|tea> + 2|jam>
    """
    return abs(coefficient)


@operator("invert", on="coefficient", reserved=True)
def invert(coefficient: float) -> float:
    """Replace each coefficient by 1 divided by it. 0 stays 0.

    sa: invert (4|tea> + 0|jam>)
    0.25|tea> + 0|jam>
    """
    return 1 / coefficient if coefficient else 0


@operator("square", on="coefficient", reserved=True)
def square(coefficient: float) -> float:
    """Square each coefficient.

    sa: square (3|tea> - 2|jam>)
    9|tea> + 4|jam>
    """
    return coefficient * coefficient


@operator("sqrt", on="coefficient", reserved=True)
def sqrt(coefficient: float) -> float:
    """Take the square root of each coefficient. A negative one is an error.

    sa: sqrt (9|tea> + 2|jam>)
    3|tea> + 1.414|jam>
    """
    if coefficient < 0:
        raise EvaluationError(f"sqrt cannot take the negative coefficient {coefficient:g}")
    return math.sqrt(coefficient)


@operator("floor", on="coefficient", reserved=True)
def floor(coefficient: float) -> float:
    """Round each coefficient down to a whole number.

    sa: floor (2.7|tea> - 2.2|jam>)
    2|tea> - 3|jam>
    """
    return math.floor(whole_if_near(coefficient))


@operator("ceiling", on="coefficient", reserved=True)
def ceiling(coefficient: float) -> float:
    """Round each coefficient up to a whole number.

    sa: ceiling (2.2|tea> - 2.7|jam>)
    3|tea> - 2|jam>
    """
    return math.ceil(whole_if_near(coefficient))


@operator("increment", on="coefficient", reserved=True, aliases=["sigmoid-inc"])
def increment(coefficient: float) -> float:
    """Add 1 to each coefficient.

    sa: increment (3|tea> + 0|jam>)
    4|tea> + |jam>
    """
    return net(coefficient, 1.0)


@operator("decrement", on="coefficient", reserved=True, aliases=["sigmoid-dec"])
def decrement(coefficient: float) -> float:
    """Subtract 1 from each coefficient.

    sa: decrement (3|tea> + |jam>)
    2|tea> + 0|jam>
    """
    return net(coefficient, -1.0)


@operator("subtraction-invert", on="coefficient")
def subtraction_invert(coefficient: float, total: float) -> float:
    """Subtract each coefficient from a number.

    sa: subtraction-invert[1] (0.25|rain> + |sun>)
    0.75|rain> + 0|sun>
    """
    return net(total, -coefficient)


@operator("set-to", on="coefficient")
def set_to(coefficient: float, number: float) -> float:
    """Give every ket the same coefficient.

    sa: set-to[5] (3|tea> + 0|jam>)
    5|tea> + 5|jam>
    """
    return number


@operator("max-filter", on="coefficient", aliases=["sigmoid-min"])
def max_filter(coefficient: float, most: float) -> float:
    """Lower each coefficient that is above a limit to that limit.

    sa: max-filter[2] (3|tea> + |jam>)
    2|tea> + |jam>
    """
    return min(coefficient, most)


@operator("sigmoid-max", on="coefficient")
def sigmoid_max(coefficient: float, least: float) -> float:
    """Raise each coefficient that is below a limit to that limit.

    sa: sigmoid-max[2] (3|tea> + |jam>)
    3|tea> + 2|jam>
    """
    return max(coefficient, least)


@operator("threshold-filter", on="coefficient")
def threshold_filter(coefficient: float, least: float) -> float:
    """Make each coefficient below a threshold 0.

    sa: threshold-filter[2] (2|tea> + |jam>)
    2|tea> + 0|jam>
    """
    return coefficient if coefficient >= just_below(least) else 0


@operator("not-threshold-filter", on="coefficient")
def not_threshold_filter(coefficient: float, most: float) -> float:
    """Make each coefficient above a threshold 0.

    sa: not-threshold-filter[2] (3|tea> + 2|jam>)
    0|tea> + 2|jam>
    """
    return coefficient if coefficient <= just_above(most) else 0


@operator("sigmoid-in-range", on="coefficient")
def sigmoid_in_range(coefficient: float, least: float, most: float) -> float:
    """Make each coefficient outside a range 0. Both ends are inside.

    sa: sigmoid-in-range[2,3] (|tea> + 2|jam> + 4|rice>)
    0|tea> + 2|jam> + 0|rice>
    """
    return coefficient if is_within(coefficient, least, most) else 0
