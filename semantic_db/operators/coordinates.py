"""Labels as points: `at: 3: 4` has the head `at` and two coordinates."""

from math import hypot

from semantic_db.evaluator.registry import function
from semantic_db.operators.counting import number_ket
from semantic_db.values.infix import coordinates
from semantic_db.values.kets import Kets, Value, first_label


@function("distance", reserved=True)
def distance(a: Value, b: Value) -> Kets | None:
    """Measure the straight line between two labels that differ only in the numbers they end in.

    sa: distance(|at: 1: 1>, |at: 4: 5>)
    |number: 5>
    """
    head, here = coordinates(first_label(a))
    other, there = coordinates(first_label(b))
    if not here or head != other or len(here) != len(there):
        return None
    return number_ket(hypot(*(x - y for x, y in zip(here, there, strict=True))))
