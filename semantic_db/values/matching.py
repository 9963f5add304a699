"""The relatives of `simm`: unscaled, weighted, and against a template."""

from collections.abc import Callable, Iterable
from math import isfinite

from semantic_db.values.kets import Kets, Value, positive, scale_kets
from semantic_db.values.similarity import (
    SCORE_GRID,
    SHRINK,
    overlap,
    scaled_similarity,
    tidy_score,
)


def as_factor(score: float) -> float:
    """A score to multiply by: exact at 0 and 1, and elsewhere with all its digits."""
    tidy = tidy_score(score)
    return tidy if tidy in (0, 1) else score


def as_threshold(least: float) -> float:
    """Rounded as scores are, so that a score of a third reaches a threshold of 1/3."""
    return max(tidy_score(least), 1 / SCORE_GRID) if 0 < least <= 1 else least


def unscaled_similarity(a: Kets, b: Kets) -> float:
    a, b = positive(a), positive(b)
    larger = max(sum(a.values()), sum(b.values()))
    if not isfinite(larger):
        return unscaled_similarity(scale_kets(a, SHRINK), scale_kets(b, SHRINK))
    return sum([min(c, b[label]) for label, c in a.items() if label in b]) / (larger or 1)


def weighted_similarity(weights: Kets) -> Callable[[Kets, Kets], float]:
    def weighted(kets: Kets) -> Kets:
        own = {label: weights[label] for label in kets if label in weights}
        # Scale plays no part, and with no weight above 1 no product can overflow.
        largest = max(map(abs, own.values()), default=0) or 1
        return {label: weight / largest * kets[label] for label, weight in own.items()}

    return lambda a, b: overlap(weighted(a), weighted(b))


def is_star(position: Kets) -> bool:
    return next(iter(position), "") == "*"


def template_match(template: Value, other: Value, either_side: bool) -> float:
    """The product of the positions' scores, from each end as far as the first star."""

    def product(pairs: Iterable[tuple[Kets, Kets]]) -> float:
        match = 1.0
        for own, theirs in pairs:
            if is_star(own) or (either_side and is_star(theirs)):
                break
            match *= as_factor(scaled_similarity(own, theirs))
        return match

    if not template or not other:
        return 0.0
    from_front = product(zip(template, other, strict=False))
    return from_front * product(zip(reversed(template), reversed(other), strict=False))
