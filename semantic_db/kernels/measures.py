"""The measures of similarity and the weightings, on arrays.

Every measure is a sum with one term for each label that two patterns share. A pattern is first
*normalised*, so that a term needs only the label's two values.
"""

import numpy as np

from semantic_db.kernels.arrays import Floats, Ints, sums_by
from semantic_db.kernels.rows import Rows
from semantic_db.values.similarity import SCORE_GRID, SHRINK

_PPMI_SMOOTHING = 0.75
# Coefficients above this could overflow when added up.
HUGE = 1e280


class Measure:
    """As it stands this is cosine. The others override what differs."""

    combine: np.ufunc = np.multiply
    # Whether `scores` reads the patterns' lengths.
    needs_lengths = False

    def normalised(self, rows: Rows) -> Rows:
        # Going through shares keeps the squares in range.
        rows = shares(rows)
        return rows.scaled(_inverse(np.sqrt(row_sums(rows, np.square(rows.weights())))))

    def scores(self, sums: Floats, lengths: Ints, other_lengths: Ints | int) -> Floats:
        return sums

    def ceilings(self, query: Floats, length: int) -> Floats:
        """Entry m - 1 is the most that a pattern of m labels can score against these values."""
        ceilings: Floats = np.sqrt(np.square(np.sort(query)[::-1]).cumsum())
        return ceilings


class _Bhattacharyya(Measure):
    def normalised(self, rows: Rows) -> Rows:
        rows = shares(rows)
        return Rows(rows.offsets, rows.ids, np.sqrt(rows.weights()))


class _Simm(Measure):
    combine = np.minimum

    def normalised(self, rows: Rows) -> Rows:
        return shares(rows)

    def ceilings(self, query: Floats, length: int) -> Floats:
        return np.sort(query)[::-1].cumsum()


class _Jaccard(Measure):
    needs_lengths = True

    def normalised(self, rows: Rows) -> Rows:
        rows = positive(rows)
        return Rows(rows.offsets, rows.ids, np.ones(len(rows.ids)))

    def scores(self, sums: Floats, lengths: Ints, other_lengths: Ints | int) -> Floats:
        scores: Floats = sums / np.maximum(lengths + other_lengths - sums, 1)
        return scores

    def ceilings(self, query: Floats, length: int) -> Floats:
        return np.arange(1.0, len(query) + 1) / length


SIMM = _Simm()
MEASURES = {
    "simm": SIMM,
    "cosine": Measure(),
    "jaccard": _Jaccard(),
    "bhattacharyya": _Bhattacharyya(),
}


def positive(rows: Rows) -> Rows:
    return rows if rows.coefficients is None else rows.keeping(rows.coefficients > 0)


def row_sums(rows: Rows, terms: Floats) -> Floats:
    return sums_by(rows.row_numbers(), terms, len(rows))


def shares(rows: Rows) -> Rows:
    """Each positive coefficient as a share of its row's sum. The other kets are dropped."""
    rows = positive(rows)
    totals = np.bincount(rows.row_numbers(), rows.coefficients, len(rows))
    if np.isinf(totals).any():
        return shares(rows.scaled(np.where(np.isinf(totals), SHRINK, 1.0)))
    return Rows(rows.offsets, rows.ids, rows.weights() / totals.repeat(rows.lengths()))


def query_shares(ids: Ints, coefficients: Floats) -> tuple[Ints, Floats]:
    """`shares` for one superposition, with less overhead."""
    if coefficients.min() <= 0:
        ids, coefficients = ids[coefficients > 0], coefficients[coefficients > 0]
    if coefficients.max(initial=0) > HUGE:
        coefficients = coefficients * SHRINK
    return ids, coefficients / coefficients.sum()


def weighted(rows: Rows, weight: str) -> Rows:
    """The rows under `none`, `idf` or `ppmi`. A weighting drops the kets that it takes to 0."""
    if weight == "none":
        return rows
    if rows.coefficients is not None and rows.coefficients.max(initial=0) > HUGE:
        rows = rows.scaled(SHRINK)
    rows = positive(rows)
    if not len(rows.ids):
        return rows
    if weight == "idf":
        return positive(Rows(rows.offsets, rows.ids, _idf(rows)))
    return ppmi(rows, rarities_of(sums_by(rows.ids, rows.weights())))


def _idf(rows: Rows) -> Floats:
    holders = np.maximum(np.bincount(rows.ids), 1)
    values: Floats = np.log(np.count_nonzero(rows.filled()) / holders)[rows.ids]
    values *= rows.weights()
    return values


def rarities_of(totals: Floats) -> Floats:
    """Each label's own part of PPMI, from its total count in all the patterns."""
    smoothed = totals**_PPMI_SMOOTHING
    with np.errstate(divide="ignore", invalid="ignore"):
        rarities: Floats = np.log(smoothed.sum()) - np.log(smoothed)
    return rarities


def ppmi(rows: Rows, rarities: Floats) -> Rows:
    """Rows of positive counts under PPMI. They may be only some of the patterns."""
    counts = rows.weights()
    values = np.log(counts)
    with np.errstate(divide="ignore"):
        values -= np.log(row_sums(rows, counts)).repeat(rows.lengths())
    values += rarities[rows.ids]
    # Rounding error must not keep a ket whose true weight is 0.
    return Rows(rows.offsets, rows.ids, values).keeping(values >= 1 / SCORE_GRID)


def _inverse(sizes: Floats) -> Floats:
    return 1 / np.where(sizes > 0, sizes, 1.0)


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
