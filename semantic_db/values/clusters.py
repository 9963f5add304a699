"""The plain definitions of grouping and averaging superpositions by `simm`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import isfinite
from operator import itemgetter

from semantic_db.values.kets import Kets, overflow
from semantic_db.values.matching import as_factor
from semantic_db.values.similarity import MATCH_ALL, scaled_similarity, scorer, shares, tidy_score

# A running total that falls to this share of its peak has lost digits, and is added up afresh.
CANCELLED = 0.01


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


def averages(patterns: Iterable[Kets], least: float) -> list[Kets]:
    """Each pattern is added to the average most like it, times its score, or starts a new one."""
    blends: list[Blend] = []
    for kets in patterns:
        scores = [blend.score(kets) for blend in blends]
        tidy = list(map(tidy_score, scores))
        if (best := max(tidy, default=0.0)) > 0 and best >= least:
            chosen = tidy.index(best)
            blends[chosen].add(kets, as_factor(scores[chosen]))
        else:
            blends.append(Blend(kets))
    return [blend.kets for blend in blends]


def links(patterns: Sequence[Kets], least: float) -> Iterator[tuple[int, int]]:
    """Each pattern's number with that of each earlier one against which it scores enough."""
    for later, score in enumerate(map(scorer, patterns)):
        yield from ((later, i) for i in range(later) if tidy_score(score(patterns[i])) >= least)


def groups(count: int, linked: Iterable[tuple[int, int]]) -> Iterator[list[int]]:
    """The groups that links join, given in order of their later ends.

    A newcomer goes to the end of the first group that it is linked to, and the others follow it.
    """
    # A group is a chain that starts at its earliest member, to which `leader` leads.
    leader, following = list(range(count)), [0] * count
    last = leader.copy()

    def first_of(member: int) -> int:
        while leader[member] != member:
            leader[member] = leader[leader[member]]
            member = leader[member]
        return member

    for newcomer, own in groupby(linked, itemgetter(0)):
        first, *others = sorted({first_of(earlier) for _, earlier in own})
        for joining in (newcomer, *others):
            following[last[first]] = joining
            leader[joining], last[first] = first, last[joining]
    for first in range(count):
        if leader[first] == first:
            members = [first]
            while member := following[members[-1]]:
                members.append(member)
            yield members
