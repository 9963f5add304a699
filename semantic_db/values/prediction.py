"""Finding one sequence in another, with gaps allowed."""

from collections.abc import Iterator

from semantic_db.values.kets import Value
from semantic_db.values.matching import as_factor
from semantic_db.values.similarity import MATCH_ALL, scorer, tidy_score


class GappedPattern:
    """A match pairs each position with a later one of a sequence, and multiplies their scores."""

    def __init__(self, pattern: Value) -> None:
        self._scorers = [scorer(kets) for kets in pattern]
        self._places: dict[str, list[int]] = {}
        for place, kets in enumerate(pattern):
            for label in kets:
                self._places.setdefault(label, []).append(place)

    def endings(self, sequence: Value) -> Iterator[tuple[int, float, float]]:
        """Each length after which matches end, with the best of their weights and the sum.

        There can be exponentially many matches, so they are counted and never listed.
        """
        length = len(self._scorers)
        if length > len(sequence):
            return
        # Entry i stands for the matches so far of the first i positions.
        best, total = [1.0] + [0.0] * length, [1.0] + [0.0] * length
        for end, kets in enumerate(sequence, 1):
            places = {i for label in (MATCH_ALL, *kets) for i in self._places.get(label, ())}
            # Going backwards, no match can use this position twice.
            for i in sorted(range(length) if MATCH_ALL in kets else places, reverse=True):
                if not best[i] or not (score := as_factor(self._scorers[i](kets))):
                    continue
                if i + 1 == length:
                    yield end, self._tidy(best[i] * score), total[i] * score
                else:
                    best[i + 1] = max(best[i + 1], best[i] * score)
                    total[i + 1] += total[i] * score

    def _tidy(self, weight: float) -> float:
        """A product can be very small, so it keeps twelve digits and not decimals."""
        return tidy_score(weight) if len(self._scorers) == 1 else float(f"{weight:.12g}")
