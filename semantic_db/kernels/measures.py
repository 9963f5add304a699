"""The measures of similarity, on arrays.

Every measure is a sum with one term for each label that two patterns share. A pattern is first
*normalised*, so that a term needs only the label's two values.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from semantic_db.kernels.arrays import Floats, Ints, offsets_of, stable_sort
from semantic_db.kernels.native import core
from semantic_db.kernels.rows import Rows
from semantic_db.values.similarity import SCORE_GRID, SHRINK

# Coefficients above this could overflow when added up.
HUGE = 1e280
# Sorting the kets by label costs about as much as this many passes over them.
_SCANS = 30


class Measure:
    """As it stands this is cosine. The others override what differs."""

    combine: np.ufunc = np.multiply
    # What core.h calls a term of this kind.
    code = 0
    # Whether `scores` reads the patterns' lengths.
    needs_lengths = False

    def normalised(self, rows: Rows) -> Rows:
        # Going through shares keeps the squares in range.
        rows = shares(rows)
        sizes = np.sqrt(row_sums(rows, np.square(rows.weights())))
        return rows.scaled(1 / np.where(sizes > 0, sizes, 1.0))

    def scores(self, sums: Floats, lengths: Ints, other_lengths: Ints | int) -> Floats:
        return sums


class _Bhattacharyya(Measure):
    def normalised(self, rows: Rows) -> Rows:
        rows = shares(rows)
        return Rows(rows.offsets, rows.ids, np.sqrt(rows.weights()))


class _Simm(Measure):
    combine, code = np.minimum, 1

    def normalised(self, rows: Rows) -> Rows:
        return shares(rows)


class _Jaccard(Measure):
    code, needs_lengths = 2, True

    def normalised(self, rows: Rows) -> Rows:
        rows = positive(rows)
        return Rows(rows.offsets, rows.ids, np.ones(len(rows.ids)))

    def scores(self, sums: Floats, lengths: Ints, other_lengths: Ints | int) -> Floats:
        scores: Floats = sums / np.maximum(lengths + other_lengths - sums, 1)
        return scores


SIMM = _Simm()
MEASURES = {
    "simm": SIMM,
    "cosine": Measure(),
    "jaccard": _Jaccard(),
    "bhattacharyya": _Bhattacharyya(),
}


def positive(rows: Rows) -> Rows:
    return rows if rows.are_positive() else rows.keeping(rows.weights() > 0)


def row_sums(rows: Rows, terms: Floats) -> Floats:
    sums = np.empty(len(rows))
    core.row_sums(rows.offsets, terms, len(rows), sums)
    return sums


def shares(rows: Rows) -> Rows:
    """Each positive coefficient as a share of its row's sum. The other kets are dropped."""
    rows = positive(rows)
    weights = rows.weights()
    totals = row_sums(rows, weights)
    if np.isinf(totals).any():
        return shares(rows.scaled(np.where(np.isinf(totals), SHRINK, 1.0)))
    divisors = totals.repeat(rows.lengths())
    return Rows(rows.offsets, rows.ids, np.divide(weights, divisors, out=divisors))


def query_shares(ids: Ints, coefficients: Floats | None) -> tuple[Ints, Floats]:
    """`shares` for one superposition, with less overhead. With None they are all 1."""
    if coefficients is None:
        return ids, np.full(len(ids), 1 / len(ids))
    if coefficients.min() <= 0:
        ids, coefficients = ids[coefficients > 0], coefficients[coefficients > 0]
    if coefficients.max(initial=0) > HUGE:
        coefficients = coefficients * SHRINK
    return ids, coefficients / coefficients.cumsum()[-1:]


def single_kets(rows: Rows) -> Floats:
    """The coefficient of each row that is a single ket, and 0 for the others."""
    coefficients, single = np.zeros(len(rows)), (rows.lengths() == 1).nonzero()[0]
    coefficients[single] = rows.take(single).weights()
    return coefficients


def single_ket_scores(a: Floats | float, b: Floats | float) -> Floats:
    """The exception in `simm`: between two single kets, scale counts."""
    scores: Floats = np.minimum(a, b) / np.maximum(a, b)
    return scores


def tidied(scores: Floats) -> Floats:
    """As by `tidy_score`."""
    is_perfect = scores >= 1 - 1 / SCORE_GRID
    scores = np.rint(scores * SCORE_GRID) / SCORE_GRID
    scores[is_perfect] = 1.0
    return scores


class FrequencyLists:
    """Each row as a `FrequencyList`."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows = positive(rows)
        self._scans = 0
        # The logarithms of each row's largest and smallest coefficients, unless all are 1.
        self._extremes: Floats | None = None
        if rows.stored is not None and len(rows.ids):
            self._weights = weights = rows.weights()
            self._extremes = np.zeros((2, len(rows)))
            filled = rows.filled()
            for logs, pick in zip(self._extremes, (np.maximum, np.minimum), strict=True):
                logs[filled] = np.log2(pick.reduceat(weights, rows.offsets[:-1][filled]))

    def normed(self, label: int) -> tuple[Ints, Floats]:
        """The rows that hold a label, and its normed class in each."""
        at = self._mentions(label)
        found = self._rows.offsets.searchsorted(at, "right") - 1
        if self._extremes is None:
            return found, np.ones(len(found))
        largest, smallest = self._extremes[:, found]
        classes = np.floor(0.5 + (largest - np.log2(self._weights[at])))
        return found, 1 - classes / (np.floor(0.5 + (largest - smallest)) + 1)

    def _mentions(self, label: int) -> Ints:
        self._scans += 1
        if self._scans <= _SCANS:
            return np.flatnonzero(self._rows.ids == label)
        starts, order = self._by_label
        if not 0 <= label < len(starts) - 1:
            return order[:0]
        return order[starts[label] : starts[label + 1]]

    @cached_property
    def _by_label(self) -> tuple[Ints, Ints]:
        return offsets_of(np.bincount(self._rows.ids)), stable_sort(self._rows.ids)[1].copy()


def spearman(a: Sequence[float], b: Sequence[float]) -> float | None:
    """Spearman's rank correlation, or None if either side lacks two different numbers."""
    if len(set(a)) < 2 or len(set(b)) < 2:
        return None
    return round(float(np.corrcoef(_ranks(a), _ranks(b))[0, 1]), 12)


def _ranks(numbers: Sequence[float]) -> Floats:
    """Equal numbers share the mean of their ranks."""
    _, groups, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
    ranks: Floats = (sizes.cumsum() - (sizes - 1) / 2)[groups]
    return ranks
