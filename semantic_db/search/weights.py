"""Weights, which make a ket count for less the more patterns it is in."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import Floats, Ints, balanced_blocks, sums_by
from semantic_db.kernels.measures import HUGE, positive, row_sums
from semantic_db.kernels.rows import Rows
from semantic_db.values.similarity import SCORE_GRID, SHRINK

_PPMI_SMOOTHING = 0.75
_COUNTED_KETS = 1 << 21


class Weighting(NamedTuple):
    """What `none`, `idf` or `ppmi` does to any of some patterns. Kets that weigh 0 are dropped."""

    weigh: Callable[[Rows], Rows]
    # What IDF weights were made from, unless the coefficients had to be shrunk.
    frequencies: "Frequencies | None" = None


class Frequencies(NamedTuple):
    """How many patterns hold each label above 0, and how many hold any."""

    holders: Ints
    patterns: int

    def rarities(self, holders: Ints) -> Floats:
        with np.errstate(divide="ignore"):
            rarities: Floats = np.log(self.patterns / np.maximum(holders, 1))
        return rarities

    def weigh(self, rows: Rows) -> Rows:
        rows = positive(rows)
        rarities = self.rarities(self.holders[rows.ids])
        return positive(Rows(rows.offsets, rows.ids, rarities * rows.weights()))

    def exchanged(self, old: Rows, new: Rows) -> "Frequencies":
        """After some of the patterns have been replaced."""
        old, new = positive(old), positive(new)
        spare = np.zeros(max(int(new.ids.max(initial=0)) + 1 - len(self.holders), 0), np.int32)
        holders = np.concatenate((self.holders, spare))
        np.subtract.at(holders, old.ids, np.int32(1))
        np.add.at(holders, new.ids, np.int32(1))
        return Frequencies(holders, self.patterns + int(new.filled().sum() - old.filled().sum()))


def weighting(name: str, patterns: Rows) -> Weighting:
    if name == "none" or not len(patterns.ids):
        return Weighting(lambda rows: rows)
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
    if name == "idf":
        frequencies = Frequencies(totals.astype(np.int32), filled)
        return Weighting(
            lambda rows: frequencies.weigh(rows.scaled(factor)), None if factor else frequencies
        )
    with np.errstate(divide="ignore", invalid="ignore"):
        smoothed = totals**_PPMI_SMOOTHING
        rarities = np.log(smoothed.sum()) - np.log(smoothed)
    return Weighting(lambda rows: _ppmi(counts(rows), rarities))


def _ppmi(rows: Rows, rarities: Floats) -> Rows:
    counts = rows.weights()
    values = np.log(counts)
    with np.errstate(divide="ignore"):
        values -= np.log(row_sums(rows, counts)).repeat(rows.lengths())
    values += rarities[rows.ids]
    # Rounding error must not keep a ket whose true weight is 0.
    return Rows(rows.offsets, rows.ids, values).keeping(values >= 1 / SCORE_GRID)
