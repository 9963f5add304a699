"""Why two names match: the kets that they share, each with its part of their score."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, Value, add_up, flatten
from semantic_db.values.labels import INVERSE_PREFIX, hashed
from semantic_db.values.similarity import ranking, sequence_similarity, shares, tidy_score

# How many shared kets a match gives as its reasons.
REASONS = 5

_HASH = re.compile("[0-9a-f]{4,32}")
# A hash is traced among all the names only if they are few, and a chance fit is this unlikely.
_MOST_TRACED, _CHANCE = 200_000, 0.01


def reasons_from(*terms: Kets) -> Kets:
    """The terms of one score or of several, largest first."""
    total = terms[0] if len(terms) == 1 else add_up(x for own in terms for x in own.items())
    return ranking({label: tidy_score(term) for label, term in total.items()})


def unhashed(context: Context, op: str, name: str, reasons: Iterable[str]) -> tuple[str, ...]:
    """Each hash in a name's rule as the label that it was made from, where that can be told."""

    def traced(reason: str) -> str:
        digits = len(reason)
        return context.cached(
            ("unhashed", op, digits),
            (context.version, name if linking else None),
            lambda: _by_hash(linking or _few_holders(context, op, digits), digits),
        ).get(reason, reason)

    rules = (rule for own, rule in context.rules_of(name) if own.startswith(INVERSE_PREFIX))
    linking = next((flatten(rule) for rule in rules if isinstance(rule, tuple)), None)
    return tuple(traced(reason) if _HASH.fullmatch(reason) else reason for reason in reasons)


def _few_holders(context: Context, op: str, digits: int) -> Collection[str]:
    is_safe = context.count(op) < min(_MOST_TRACED, _CHANCE * 16**digits)
    return context.holders(op) if is_safe else ()


def _by_hash(labels: Collection[str], digits: int) -> dict[str, str]:
    counts = Counter(hashes := [hashed(label, digits) for label in labels])
    return {x: label for x, label in zip(hashes, labels, strict=True) if counts[x] == 1}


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
