"""Sorting kets in steps short enough for Ctrl-C to get in between them."""

from collections.abc import Callable
from heapq import merge
from itertools import islice, pairwise
from typing import Any

from semantic_db.values.builder import add_by_position
from semantic_db.values.kets import Kets, flatten
from semantic_db.values.rounding import TOLERANCE, levelled

Term = tuple[str, float]

_RUN = 250_000


def sorted_kets(kets: Kets, key: Callable[[Term], Any]) -> dict[str, float]:
    """The kets in ascending order of their keys. Ties keep their order."""
    terms = iter(kets.items())
    runs = [sorted(islice(terms, _RUN), key=key) for _ in range(0, len(kets), _RUN)]
    return dict(runs[0] if len(runs) == 1 else merge(*runs, key=key))


def heaviest_first(kets: Kets) -> dict[str, float]:
    """Coefficients that differ only by rounding error tie."""
    ordered = sorted_kets(kets, lambda term: -term[1])
    # Levelling is slow, and matters only if two neighbours are that close.
    near = 2 * TOLERANCE
    if any(a != b and a - b <= near * abs(a) for a, b in pairwise(ordered.values())):
        keys = {c: -levelled(c) for c in set(kets.values())}
        return sorted_kets(kets, lambda term: keys[term[1]])
    return ordered


def merged_ranking(kets: Kets, rank: Callable[[str, float], Kets]) -> Kets:
    """The rankings for these kets added up, with the best first. A single one is left unread."""
    if len(kets) == 1:
        return rank(*next(iter(kets.items())))
    return heaviest_first(flatten(add_by_position((rank(*term),) for term in kets.items())))


def reversed_kets(kets: Kets) -> dict[str, float]:
    return {label: kets[label] for label in reversed(list(kets))}
