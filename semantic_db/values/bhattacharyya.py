"""The plain definitions of the Bhattacharyya coefficient and distance."""

from math import fsum, inf, log, sqrt

from semantic_db.values.kets import Kets
from semantic_db.values.similarity import SCORE_GRID, shares


def coefficient(a: Kets, b: Kets) -> float:
    p, q = shares(a), shares(b)
    total = fsum(sqrt(share) * sqrt(q[label]) for label, share in p.items() if label in q)
    # Rounding error must not put equal patterns at a distance, least of all a negative one.
    return 1.0 if total >= 1 - 1 / SCORE_GRID else total


def distance(*coefficients: float) -> float:
    """The sum of the distances that these coefficients stand for. No overlap is infinitely far."""
    return sum(abs(log(each)) if each else inf for each in coefficients)
