"""Words' patterns: left counts plus right counts, under PPMI and cosine.

A long text's counts fill much of the memory, so unlike other patterns these are made a block at
a time, and only the weighted ones are kept.
"""

import numpy as np

from semantic_db.errors import EvaluationError
from semantic_db.kernels.arrays import (
    Bools,
    Floats,
    Ints,
    balanced_blocks,
    for_each,
    in_parallel,
    offsets_of,
    positions_in,
    sums_by,
)
from semantic_db.kernels.index import best_first, scan
from semantic_db.kernels.kets import ArrayKets
from semantic_db.kernels.measures import (
    HUGE,
    MEASURES,
    Measure,
    positive,
    ppmi,
    rarities_of,
    row_sums,
)
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.space import Space
from semantic_db.search.patterns import Patterns
from semantic_db.store.context import Context
from semantic_db.store.table import Table
from semantic_db.values.kets import Kets, overflow
from semantic_db.values.labels import is_pattern
from semantic_db.values.words import LEFT, OCCURRENCES, RIGHT

MIN_OCCURRENCES = 5

_BLOCK_KETS = 1 << 18


class _CosineOfUnitRows(Measure):
    def normalised(self, rows: Rows) -> Rows:
        return rows


class _ScannedSpace(Space):
    """Nearly every word shares a neighbour with every other, so an index would save little."""

    def nearest(self, row: int, top: int | None) -> tuple[Ints, Floats]:
        query = self.rows[row : row + 1]
        scores = np.zeros(len(self.rows))

        def score(block: slice) -> None:
            found, sums = scan(
                self.rows[block], query.ids, query.weights(), None, self.measure, is_normalised=True
            )
            scores[block][found] = sums

        for_each(score, balanced_blocks(self.rows.offsets, 4 * _BLOCK_KETS))
        if self.hidden is not None:
            scores[self.hidden] = 0
        found = scores.nonzero()[0]
        return best_first(found, scores[found], top)


class WordPatterns(Patterns):
    def __init__(self, context: Context) -> None:
        left, right, occurrences = (_table(context, op) for op in (LEFT, RIGHT, OCCURRENCES))
        self._sides = [table for table in (left, right) if table]
        if not self._sides:
            raise EvaluationError(f"no word has a {LEFT} or {RIGHT} rule of its own")
        self._places = np.unique(np.concatenate([side.ordinals for side in self._sides]))
        hidden = _too_rare(occurrences, self._places)
        space = _ScannedSpace(self._weighted(len(context.labels)), _CosineOfUnitRows(), hidden)
        super().__init__(context.labels, context.known_order().ids[self._places], space)

    def pattern_at(self, row: int) -> Kets:
        own = self._merged(slice(row, row + 1))
        commonest = np.argsort(-own.weights(), kind="stable")
        return ArrayKets(self.labels, own.ids[commonest], own.weights()[commonest])

    def _merged(self, block: slice) -> Rows:
        places = self._places[block]
        both = Rows.concatenate([_rows_at(side, places) for side in self._sides])
        by_word = np.arange(len(both)).reshape(-1, len(places)).T.ravel()
        groups = np.arange(0, len(both) + 1, len(self._sides))
        return positive(both.take(by_word)).joined(groups).merged()

    def _weighted(self, label_count: int) -> Rows:
        totals, lengths = np.zeros(label_count), np.zeros(len(self._places), np.int64)
        for side in self._sides:
            lengths[self._places.searchsorted(side.ordinals)] += side.rows.lengths()
            for block in balanced_blocks(side.rows.offsets, 8 * _BLOCK_KETS):
                rows = positive(side.rows[block])
                totals += sums_by(rows.ids, rows.weights(), len(totals))
        if totals.max() > HUGE:
            raise overflow()
        rarities, cosine = rarities_of(totals), MEASURES["cosine"]
        blocks = balanced_blocks(offsets_of(lengths), _BLOCK_KETS)
        parts = in_parallel(
            lambda block: cosine.normalised(ppmi(self._merged(block), rarities)), blocks
        )
        # The room that stays unused is never touched, and so costs nothing.
        ids, values, end = np.empty(lengths.sum(), np.int32), np.empty(lengths.sum()), 0
        for block, part in zip(blocks, parts, strict=True):
            start, end = end, end + len(part.ids)
            ids[start:end], values[start:end] = part.ids, part.weights()
            lengths[block] = part.lengths()
        return Rows(offsets_of(lengths), ids[:end], values[:end])


def _table(context: Context, op: str) -> Table:
    for entry in context.irregular(op):
        if not is_pattern(entry.label):
            raise EvaluationError(
                f"{op} |{entry.label}> is a stored rule or a sequence, not counts"
            )
    return context.rows(op)


def _rows_at(table: Table, places: Ints) -> Rows:
    """A row for each place, which is empty where the table has none."""
    at = positions_in(table.ordinals, places)
    rows = table.rows.take(at[at >= 0])
    return rows.joined(offsets_of((at >= 0).astype(np.int64)))


def _too_rare(occurrences: Table, places: Ints) -> Bools:
    """Words seen too seldom to offer. None is, in a text so short that they make up most of it."""
    times = np.zeros(len(places))
    if occurrences:
        rows = _rows_at(occurrences, places)
        times = row_sums(rows, rows.weights())
    is_rare = times < MIN_OCCURRENCES
    is_long = (~is_rare).sum() > 1 and times[~is_rare].sum() > times[is_rare].sum()
    return is_rare if is_long else np.zeros(len(places), np.bool_)
