"""Sorting kets in steps short enough for Ctrl-C to get in between them."""

from collections.abc import Callable
from heapq import merge
from itertools import islice
from typing import Any

from semantic_db.values.kets import Kets

Term = tuple[str, float]

_RUN = 250_000


def sorted_kets(kets: Kets, key: Callable[[Term], Any]) -> dict[str, float]:
    """The kets in ascending order of their keys. Ties keep their order."""
    terms = iter(kets.items())
    runs = [sorted(islice(terms, _RUN), key=key) for _ in range(0, len(kets), _RUN)]
    return dict(runs[0] if len(runs) == 1 else merge(*runs, key=key))


def heaviest_first(kets: Kets) -> dict[str, float]:
    return sorted_kets(kets, lambda term: -term[1])


def reversed_kets(kets: Kets) -> dict[str, float]:
    return {label: kets[label] for label in reversed(list(kets))}
