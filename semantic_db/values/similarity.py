"""How alike two values are: `simm` and its relatives, for one pair at a time.

Sums run from left to right in the order of the first value's kets, as they do in the kernels. So a
rule gets the same score, to the last bit, whether or not it is in an index.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from math import floor, fsum, inf, isfinite, log, log2, sqrt
from operator import add

from semantic_db.values.kets import Kets, Value, overflow, positive, scale_kets

MATCH_ALL = "#STAR#"
# Scores that agree to twelve decimals are equal, so rounding error never breaks a tie.
SCORE_GRID = 1e12
# Brings any sum of doubles into range without changing a ratio.
SHRINK = 2.0**-64
# A running total that falls to this share of its peak has lost digits, and is added up afresh.
CANCELLED = 0.01


def tidy_score(score: float) -> float:
    return 1.0 if score >= 1 - 1 / SCORE_GRID else round(score * SCORE_GRID) / SCORE_GRID


def _total(terms: Iterable[float]) -> float:
    """Unlike `sum`, this rounds in the same way in every version of Python."""
    return reduce(add, terms, 0.0)


def shares(kets: Kets) -> dict[str, float]:
    """Each positive coefficient as a share of their sum."""
    kept = positive(kets)
    total = _total(kept.values())
    if not isfinite(total):
        return shares({label: c * SHRINK for label, c in kept.items()})
    return {label: c / total for label, c in kept.items()}


def _minima(a: Kets, b: Kets) -> float:
    return _total([min(c, b[label]) for label, c in a.items() if label in b])


def overlap(a: Kets, b: Kets) -> float:
    return _minima(shares(a), shares(b))


def scorer(a: Kets) -> Callable[[Kets], float]:
    """The scaled similarity to `a`, prepared for comparing many superpositions with it."""
    first = next(iter(a), None)
    own = shares(a)
    position = dict(zip(own, range(len(own)), strict=True))

    def score(b: Kets) -> float:
        if first is None or not b:
            return 0.0
        other = next(iter(b))
        if MATCH_ALL in (first, other):
            return 1.0
        if len(a) == 1 and len(b) == 1:
            low, high = sorted((a[first], b[other]))
            return low / high if first == other and low > 0 else 0.0
        theirs = shares(b)
        shared = sorted(own.keys() & theirs.keys(), key=position.__getitem__)
        return _total([min(own[label], theirs[label]) for label in shared])

    return score


def scaled_similarity(a: Kets, b: Kets) -> float:
    return scorer(a)(b)


def sequence_scorer(a: Value) -> Callable[[Value], float]:
    """`sequence_similarity` to `a`, prepared for many values."""
    scorers = [scorer(kets) for kets in a]

    def score(b: Value) -> float:
        total = sum([score_of(kets) for score_of, kets in zip(scorers, b, strict=False)])
        return tidy_score(total / max(len(a), len(b), 1))

    return score


def sequence_similarity(
    a: Value, b: Value, measure: Callable[[Kets, Kets], float] = scaled_similarity
) -> float:
    """The scores of the positions added up, over the length of the longer sequence."""
    return tidy_score(sum(map(measure, a, b)) / max(len(a), len(b), 1))


def ranking(scores: Kets, top: int | None = None) -> dict[str, float]:
    """The candidates that score above 0, highest first. Ties keep their order."""
    return dict(sorted(positive(scores).items(), key=lambda term: -term[1])[:top])


def as_factor(score: float) -> float:
    """A score to multiply by: exact at 0 and 1, and elsewhere with all its digits."""
    tidy = tidy_score(score)
    return tidy if tidy in (0, 1) else score


def as_threshold(least: float) -> float:
    """Rounded as scores are, so that a score of a third reaches a threshold of 1/3."""
    return max(tidy_score(least), 1 / SCORE_GRID) if 0 < least <= 1 else least


def unscaled_similarity(a: Kets, b: Kets) -> float:
    a, b = positive(a), positive(b)
    larger = max(_total(a.values()), _total(b.values()))
    if not isfinite(larger):
        return unscaled_similarity(scale_kets(a, SHRINK), scale_kets(b, SHRINK))
    return _minima(a, b) / (larger or 1)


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


def coefficient(a: Kets, b: Kets) -> float:
    """The Bhattacharyya coefficient."""
    p, q = shares(a), shares(b)
    total = fsum(sqrt(share) * sqrt(q[label]) for label, share in p.items() if label in q)
    # Rounding error must not put equal patterns at a distance, least of all a negative one.
    return 1.0 if total >= 1 - 1 / SCORE_GRID else total


def distance(*coefficients: float) -> float:
    """The sum of the distances that these coefficients stand for. No overlap is infinitely far."""
    return sum(abs(log(each)) if each else inf for each in coefficients)


class Blend:
    """A growing sum. Scoring against it takes time in proportion to the other side alone."""

    def __init__(self, first: Kets) -> None:
        self.kets: dict[str, float] = {}
        self._total = self._peak = 0.0
        self.add(first, 1.0)

    def score(self, other: Kets) -> float:
        if len(self.kets) < 2 or not isfinite(self._total):
            return scaled_similarity(self.kets, other)
        if other and MATCH_ALL in (next(iter(self.kets)), next(iter(other))):
            return 1.0
        pairs = [(self.kets.get(label, 0.0), share) for label, share in shares(other).items()]
        return sum([min(own / self._total, share) for own, share in pairs if own > 0])

    def add(self, other: Kets, factor: float) -> None:
        for label, coefficient in other.items():
            old = self.kets.get(label, 0.0)
            new = self.kets[label] = old + factor * coefficient
            if not isfinite(new):
                raise overflow()
            self._total += max(new, 0.0) - max(old, 0.0)
            self._peak = max(self._peak, self._total)
        if self._total < self._peak * CANCELLED:
            self._total = self._peak = sum([c for c in self.kets.values() if c > 0])


class FrequencyList:
    """The kets above 0, each in a class: how many halvings it lies below the largest.

    A label that is not among them is in the last class.
    """

    def __init__(self, kets: Kets) -> None:
        self.counts = positive(kets)
        self._largest = max(self.counts.values(), default=1.0)
        self._last_class = self._class(min(self.counts.values(), default=1.0)) + 1

    def _class(self, count: float) -> int:
        # The ratio of the two could be too small to hold.
        return floor(0.5 + (log2(self._largest) - log2(count)))

    def class_of(self, label: str) -> int:
        return self._class(self.counts[label]) if label in self.counts else self._last_class

    def normed(self, label: str) -> float:
        """From 1 for the most frequent labels down to 0 for an absent one."""
        return 1 - self.class_of(label) / self._last_class
