"""The plain definition of `simm`, which every indexed search must agree with."""

from collections.abc import Callable
from math import isfinite

from semantic_db.values.kets import Kets, Value, positive

MATCH_ALL = "#STAR#"
# Scores that agree to twelve decimals are equal, so rounding error never breaks a tie.
SCORE_GRID = 1e12
# Brings any sum of doubles into range without changing a ratio.
SHRINK = 2.0**-64


def tidy_score(score: float) -> float:
    return 1.0 if score >= 1 - 1 / SCORE_GRID else round(score * SCORE_GRID) / SCORE_GRID


def shares(kets: Kets) -> dict[str, float]:
    """Each positive coefficient as a share of their sum."""
    kept = positive(kets)
    total = sum(kept.values())
    if not isfinite(total):
        return shares({label: c * SHRINK for label, c in kept.items()})
    return {label: c / total for label, c in kept.items()}


def overlap(a: Kets, b: Kets) -> float:
    return _shared(shares(a), shares(b))


def _shared(a: Kets, b: Kets) -> float:
    if len(b) < len(a):
        a, b = b, a
    return sum([min(share, b[label]) for label, share in a.items() if label in b])


def scorer(a: Kets) -> Callable[[Kets], float]:
    """The scaled similarity to `a`, prepared for comparing many superpositions with it."""
    first = next(iter(a), None)
    own_shares = shares(a)

    def score(b: Kets) -> float:
        if first is None or not b:
            return 0.0
        other = next(iter(b))
        if MATCH_ALL in (first, other):
            return 1.0
        if len(a) == 1 and len(b) == 1:
            low, high = sorted((a[first], b[other]))
            return low / high if first == other and low > 0 else 0.0
        return _shared(own_shares, shares(b))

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
