"""Weights, which make a ket count for less the more patterns it is in."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import Floats, Ints, balanced_blocks, sums_by
from semantic_db.kernels.measures import HUGE, positive, row_sums
from semantic_db.kernels.rows import Rows
from semantic_db.values.similarity import SCORE_GRID, SHRINK

_PPMI_SMOOTHING = 0.75
# Two documents that share only a very rare word are seldom about one thing. In the exact search,
# a word counts half if this share of them hold it, or in a large collection this many.
_HALF_TRUSTED_SHARE, _HALF_TRUSTED = 1 / 500, 8
_COUNTED_KETS = 1 << 21


class Weighting(NamedTuple):
    """What a weight does to any of some patterns. Kets that weigh 0 are dropped."""

    weigh: Callable[[Rows], Rows]
    # What IDF weights were made from, unless the coefficients had to be shrunk.
    frequencies: "Frequencies | None" = None


class Frequencies(NamedTuple):
    """How many patterns hold each label above 0, and how many hold any."""

    holders: Ints
    patterns: int
    # For the words of documents: repeats count less and less, and no word weighs nothing.
    is_damped: bool = False
    half_trusted: float = 0

    def rarities(self, holders: Ints) -> Floats:
        with np.errstate(divide="ignore"):
            rarities: Floats = np.log((self.patterns + self.is_damped) / np.maximum(holders, 1))
        return rarities

    def weigh(self, rows: Rows, trust: int = 1) -> Rows:
        rows = positive(rows)
        holders, counts = self.holders[rows.ids], rows.weights()
        rarities = self.rarities(holders)
        if self.is_damped:
            counts = np.minimum(counts, 1 + np.log(np.maximum(counts, 1)))
            rarities *= (holders / (holders + self.half_trusted)) ** trust
        return positive(Rows(rows.offsets, rows.ids, rarities * counts))

    def weigh_query(self, rows: Rows) -> Rows:
        """Whoever asks for a rare word means it, so this makes up for the patterns' distrust."""
        return self.weigh(rows, trust=-1)

    def exchanged(self, old: Rows, new: Rows) -> "Frequencies":
        """After some of the patterns have been replaced."""
        old, new = positive(old), positive(new)
        spare = np.zeros(max(int(new.ids.max(initial=0)) + 1 - len(self.holders), 0), np.int32)
        holders = np.concatenate((self.holders, spare))
        np.subtract.at(holders, old.ids, np.int32(1))
        np.add.at(holders, new.ids, np.int32(1))
        return Frequencies(holders, self.patterns + int(new.filled().sum() - old.filled().sum()))


def weighting(name: str, patterns: Rows, is_exact: bool = True) -> Weighting:
    if name == "none" or not len(patterns.ids):
        return Weighting(lambda rows: rows)
    factor = SHRINK if patterns.weights().max() > HUGE else None

    def counts(rows: Rows) -> Rows:
        return positive(rows.scaled(factor))

    # For each label, the patterns that have it under IDF, or its total count under PPMI.
    totals, filled = np.zeros(int(patterns.ids.max()) + 1), 0
    for block in balanced_blocks(patterns.offsets, _COUNTED_KETS):
        rows = counts(patterns[block])
        terms = rows.weights() if name == "ppmi" else np.ones(len(rows.ids))
        totals += sums_by(rows.ids, terms, len(totals))
        filled += int(np.count_nonzero(rows.filled()))
    if name != "ppmi":
        half_trusted = min(filled * _HALF_TRUSTED_SHARE, _HALF_TRUSTED) * is_exact
        frequencies = Frequencies(totals.astype(np.int32), filled, name == "tf-idf", half_trusted)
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
