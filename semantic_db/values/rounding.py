"""Adding and comparing coefficients so that rounding error decides nothing."""

from collections.abc import Collection
from math import fsum

# A difference below this share of the numbers that it came from is rounding error.
TOLERANCE = 1e-12


def net(a: float, b: float) -> float:
    """The sum, which is 0 if the two cancel. Hot loops call this only if one is negative."""
    total = a + b
    size = abs(total)
    return 0.0 if size and (size < TOLERANCE * abs(a) or size < TOLERANCE * abs(b)) else total


def net_total(terms: Collection[float]) -> float:
    """The sum, which is 0 if it is negligible beside the largest term."""
    total = fsum(terms)
    return 0.0 if abs(total) < TOLERANCE * max(map(abs, terms), default=0.0) else total


def just_below(bound: float) -> float:
    """The least coefficient that counts as equal to the bound."""
    return bound - TOLERANCE * abs(bound)


def just_above(bound: float) -> float:
    """The greatest coefficient that counts as equal to the bound."""
    return bound + TOLERANCE * abs(bound)


def is_within(coefficient: float, least: float, most: float) -> bool:
    return just_below(least) <= coefficient <= just_above(most)


def levelled(coefficient: float) -> float:
    """Without the digits that rounding error reaches, so that equal amounts tie in a sort."""
    return float(f"{coefficient:.13g}")
