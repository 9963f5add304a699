"""Why two names match: the kets that they share, each with its part of their score."""

from collections import defaultdict

from semantic_db.values.kets import Kets, Value
from semantic_db.values.similarity import ranking, sequence_similarity, shares, tidy_score

# How many shared kets a match gives as its reasons.
REASONS = 5


def reasons_from(terms: Kets) -> Kets:
    """The terms of a score, largest first."""
    return ranking({label: tidy_score(term) for label, term in terms.items()})


def simm_terms(first: Value, second: Value) -> Kets:
    """`Index.terms` for two rules as they are, which may be sequences."""
    terms: defaultdict[str, float] = defaultdict(float)
    for own, other in zip(first, second, strict=False):
        theirs = shares(other)
        shared = {x: min(c, theirs[x]) for x, c in shares(own).items() if x in theirs}
        # The special cases change a position's score, which its terms must still add up to.
        factor = sequence_similarity((own,), (other,)) / (sum(shared.values()) or 1)
        for label, term in shared.items():
            terms[label] += term * factor / max(len(first), len(second))
    return terms
