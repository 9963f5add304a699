"""Exact top-k search by `simm`, through an inverted index.

Each label lists the rows that hold it, with its share of each. The rows are split into tiers by
length. A row of m kets cannot score more than the query's m largest shares together, so a search
goes from long rows to short ones and stops once no shorter row could make the top k.
"""

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Floats,
    Ints,
    offsets_of,
    ranges,
    run_starts,
    stable_sort,
    sums_by,
)
from semantic_db.kernels.rows import Rows
from semantic_db.values.similarity import SCORE_GRID, SHRINK

# The most kets that a row of each tier can hold.
_TIERS = (1 << 31, 47, 15, 7, 3, 1)
# Wider than any rounding error, so that pruning never loses a tie.
_SLACK = 1e-10
# Keeping a sum for every slot is quickest while there are at most this many slots to a term.
_DENSE = 12


class Index:
    """Rows are given *slots* in order of tier, so that the few long ones have small numbers."""

    def __init__(self, rows: Rows) -> None:
        rows = shares(rows)
        row_of = rows.row_numbers()
        tier_of = np.searchsorted(-np.array(_TIERS[1:]), -rows.lengths(), "right").astype(np.int32)
        tiers, slot_rows = stable_sort(tier_of)
        self.slot_rows: Ints = slot_rows.copy()
        self.tier_ends: Ints = tiers.searchsorted(np.arange(len(_TIERS)), "right")
        slot_of = np.empty(len(rows), np.int32)
        slot_of[self.slot_rows] = np.arange(len(rows), dtype=np.int32)

        keys, order = stable_sort(rows.ids * len(_TIERS) + tier_of[row_of])
        runs = run_starts(keys)
        labels, tiers = np.divmod(keys[runs], len(_TIERS))
        held = labels[run_starts(labels)]
        # The list of label i in tier t runs from bounds[lists[i] + t] to the next bound. A label
        # that no row holds has -1, and so has the spare last entry, which stands for all the rest.
        self.lists: Ints = np.full(int(held.max(initial=0)) + 2, -1, np.int32)
        self.lists[held] = np.arange(len(held)) * len(_TIERS)
        counts = np.zeros(len(held) * len(_TIERS), np.int64)
        counts[self.lists[labels] + tiers] = np.diff(runs, append=len(keys))
        self.bounds = offsets_of(counts)
        self.slots: Ints = slot_of[row_of[order]]
        self.shares: Floats = rows.weights()[order]
        self._scratch = np.empty(len(rows), np.intp)

    def search(
        self, ids: Ints, query: Floats, top: int | None, hidden: Bools | None
    ) -> tuple[Ints, Floats]:
        """Rows and their scores against the query's shares: at least the `top` best, unsorted."""
        lists = self.lists.take(ids, mode="clip").astype(np.intp)
        is_held = (lists | ids) >= 0
        lists, query = lists[is_held], query[is_held]
        best_possible = np.sort(query)[::-1].cumsum()
        slots: Ints = np.zeros(0, np.intp)
        scores, floor = np.zeros(0), 0.0
        for tier, longest in enumerate(_TIERS if len(query) else ()):
            if best_possible[min(longest, len(query)) - 1] <= floor:
                break
            found, sums = self._score_tier(tier, lists, query, floor)
            if hidden is not None:
                visible = ~hidden[self.slot_rows[found]]
                found, sums = found[visible], sums[visible]
            slots, scores = np.concatenate((slots, found)), np.concatenate((scores, sums))
            if top and len(scores) >= top:
                # Sorting beats partitioning here, because so many scores are equal.
                floor = max(np.sort(scores)[-top] - _SLACK, 0.0)
                kept = (scores > floor).nonzero()[0]
                slots, scores = slots[kept], scores[kept]
        return self.slot_rows[slots], scores

    def _score_tier(
        self, tier: int, lists: Ints, query: Floats, floor: float
    ) -> tuple[Ints, Floats]:
        """The slots of this tier that score above the floor, and their scores."""
        starts = self.bounds[tier:].take(lists)
        counts = self.bounds[tier + 1 :].take(lists) - starts
        at = ranges(starts, counts)
        terms = query.repeat(counts)
        np.minimum(terms, self.shares.take(at, mode="clip"), out=terms)
        slots = self.slots.take(at, mode="clip").astype(np.intp)
        is_dense = self.tier_ends[tier] < _DENSE * len(slots)
        if not is_dense:
            # Each slot elects one of its terms to collect the others, which needs no sort.
            self._scratch[slots] = np.arange(len(slots))
        sums = sums_by(slots if is_dense else self._scratch.take(slots), terms)
        kept = (sums > floor).nonzero()[0]
        return kept if is_dense else slots[kept], sums[kept]


def scan(rows: Rows, ids: Ints, query: Floats, hidden: Bools | None) -> tuple[Ints, Floats]:
    """What `Index.search` gives with no top, by one pass over the rows."""
    ids, query = ids[ids >= 0], query[ids >= 0]
    wanted = np.zeros(max(int(rows.ids.max(initial=0)), int(ids.max(initial=0))) + 1, np.bool_)
    wanted[ids] = True
    holders = rows.offsets.searchsorted(wanted[rows.ids].nonzero()[0], "right") - 1
    holders = holders[run_starts(holders)]
    if hidden is not None:
        holders = holders[~hidden[holders]]
    found, scores = Index(rows.take(holders)).search(ids, query, None, None)
    return holders[found], scores


def shares(rows: Rows) -> Rows:
    """Each positive coefficient as a share of its row's sum. The other kets are dropped."""
    if rows.coefficients is not None:
        rows = rows.keeping(rows.coefficients > 0)
    totals = np.bincount(rows.row_numbers(), rows.coefficients, len(rows))
    if np.isinf(totals).any():
        return shares(rows.scaled(np.where(np.isinf(totals), SHRINK, 1.0)))
    return Rows(rows.offsets, rows.ids, rows.weights() / totals.repeat(rows.lengths()))


def best_first(rows: Ints, scores: Floats, top: int | None) -> tuple[Ints, Floats]:
    """The scores tidied as by `tidy_score` and ranked. Ties go to the earlier row."""
    is_perfect = scores >= 1 - 1 / SCORE_GRID
    scores = np.rint(scores * SCORE_GRID) / SCORE_GRID
    scores[is_perfect] = 1.0
    order = np.lexsort((rows, -scores))[: np.count_nonzero(scores)][:top]
    return rows[order], scores[order]


def query_shares(ids: Ints, coefficients: Floats) -> tuple[Ints, Floats]:
    """`shares` for one superposition, with less overhead."""
    if coefficients.min() <= 0:
        ids, coefficients = ids[coefficients > 0], coefficients[coefficients > 0]
    if coefficients.max(initial=0) > 1e280:
        coefficients = coefficients * SHRINK
    return ids, coefficients / coefficients.sum()
