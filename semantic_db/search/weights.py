"""Weights, which make a ket count for less the more patterns it is in."""

from collections.abc import Callable

import numpy as np

from semantic_db.kernels.arrays import Floats, balanced_blocks, sums_by
from semantic_db.kernels.measures import HUGE, positive, row_sums
from semantic_db.kernels.rows import Rows
from semantic_db.values.similarity import SCORE_GRID, SHRINK

_PPMI_SMOOTHING = 0.75
_COUNTED_KETS = 1 << 21


def weighting(name: str, patterns: Rows) -> Callable[[Rows], Rows]:
    """What `none`, `idf` or `ppmi` does to any of these patterns. Kets that weigh 0 are dropped."""
    if name == "none" or not len(patterns.ids):
        return lambda rows: rows
    factor = SHRINK if patterns.weights().max() > HUGE else None

    def counts(rows: Rows) -> Rows:
        return positive(rows.scaled(factor))

    # For each label, the patterns that have it under IDF, or its total count under PPMI.
    totals, filled = np.zeros(int(patterns.ids.max()) + 1), 0
    for block in balanced_blocks(patterns.offsets, _COUNTED_KETS):
        rows = counts(patterns[block])
        terms = np.ones(len(rows.ids)) if name == "idf" else rows.weights()
        totals += sums_by(rows.ids, terms, len(totals))
        filled += int(np.count_nonzero(rows.filled()))
    with np.errstate(divide="ignore", invalid="ignore"):
        if name == "idf":
            weigh, rarities = _idf, np.log(filled / np.maximum(totals, 1))
        else:
            smoothed = totals**_PPMI_SMOOTHING
            weigh, rarities = _ppmi, np.log(smoothed.sum()) - np.log(smoothed)
    return lambda rows: weigh(counts(rows), rarities)


def _idf(rows: Rows, rarities: Floats) -> Rows:
    return positive(Rows(rows.offsets, rows.ids, rarities[rows.ids] * rows.weights()))


def _ppmi(rows: Rows, rarities: Floats) -> Rows:
    counts = rows.weights()
    values = np.log(counts)
    with np.errstate(divide="ignore"):
        values -= np.log(row_sums(rows, counts)).repeat(rows.lengths())
    values += rarities[rows.ids]
    # Rounding error must not keep a ket whose true weight is 0.
    return Rows(rows.offsets, rows.ids, values).keeping(values >= 1 / SCORE_GRID)
