"""Frequency classes: how many halvings a coefficient lies below the largest."""

from math import floor, log2

from semantic_db.values.kets import Kets, positive


class FrequencyList:
    """The kets of a superposition that are above 0. A label not among them is in the last class."""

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
