"""Spreading a number over its neighbours, so that near numbers come out similar."""

from itertools import product
from math import ceil, exp, floor, hypot

from semantic_db.evaluator.parameters import Number, Positive
from semantic_db.evaluator.registry import operator
from semantic_db.limits import check_size
from semantic_db.values.infix import coordinates
from semantic_db.values.kets import Kets, add_up
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import read_number, short_form

# Rounding error, in steps, must not drop a point that lies exactly at the edge.
_SLACK = 1e-9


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
