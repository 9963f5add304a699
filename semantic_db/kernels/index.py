"""Exact top-k search by any measure, through an inverted index.

Each label lists the rows that hold it, with its normalised value in each. The rows are split into
tiers by length. A short row can meet only a few of the query's labels, which caps its score, so a
search goes from long rows to short ones and stops once no shorter row could make the top k.
"""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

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
from semantic_db.kernels.measures import SIMM, Measure, tidied
from semantic_db.kernels.rows import Rows

# The most kets that a row of each tier can hold.
_TIERS = (1 << 31, 47, 15, 7, 3, 1)
# Wider than any rounding error, so that pruning never loses a tie.
SLACK = 1e-10
# Keeping a sum for every slot is quickest while there are at most this many slots to a term.
_DENSE = 12
_ARRAYS = ("slot_rows", "slot_lengths", "tier_ends", "lists", "bounds", "slots", "values")


class Index:
    """Rows are given *slots* in order of tier, so that the few long ones have small numbers."""

    # Goes up whenever the arrays change their meaning, so that saved ones are not misread.
    LAYOUT = 1

    def __init__(self, rows: Rows, measure: Measure = SIMM, is_normalised: bool = False) -> None:
        self.measure = measure
        rows = rows if is_normalised else measure.normalised(rows)
        row_of = rows.row_numbers()
        tier_of = np.searchsorted(-np.array(_TIERS[1:]), -rows.lengths(), "right").astype(np.int32)
        tiers, slot_rows = stable_sort(tier_of)
        self.slot_rows: Ints = slot_rows.copy()
        self.slot_lengths: Ints = rows.lengths()[slot_rows if measure.needs_lengths else slice(0)]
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
        self.values: Floats = rows.weights()[order]
        self._scratch = np.empty(len(rows), np.intp)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in _ARRAYS}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], measure: Measure = SIMM) -> Self:
        """The index that gave these arrays. They are not copied, and may be read-only."""
        index = cls.__new__(cls)
        vars(index).update({name: arrays[name] for name in _ARRAYS}, measure=measure)
        index._scratch = np.empty(len(index.slot_rows), np.intp)
        return index

    def search(
        self, ids: Ints, query: Floats, top: int | None, hidden: Bools | None
    ) -> tuple[Ints, Floats]:
        """Rows and their scores against a normalised query: the `top` best or more, unsorted."""
        lists = self.lists.take(ids, mode="clip").astype(np.intp)
        is_held = (lists | ids) >= 0
        lists, query = lists[is_held], query[is_held]
        best_possible = self.measure.ceilings(query, len(ids))
        slots: Ints = np.zeros(0, np.intp)
        scores, floor = np.zeros(0), 0.0
        for tier, longest in enumerate(_TIERS if len(query) else ()):
            if best_possible[min(longest, len(query)) - 1] <= floor:
                break
            found, sums = self._score_tier(tier, lists, query, len(ids), floor)
            if hidden is not None:
                visible = ~hidden[self.slot_rows[found]]
                found, sums = found[visible], sums[visible]
            slots, scores = np.concatenate((slots, found)), np.concatenate((scores, sums))
            if top and len(scores) >= top:
                # Sorting beats partitioning here, because so many scores are equal.
                floor = max(np.sort(scores)[-top] - SLACK, 0.0)
                kept = (scores > floor).nonzero()[0]
                slots, scores = slots[kept], scores[kept]
        return self.slot_rows[slots], scores

    def _score_tier(
        self, tier: int, lists: Ints, query: Floats, length: int, floor: float
    ) -> tuple[Ints, Floats]:
        """The slots of this tier that score above the floor, and their scores."""
        starts = self.bounds[tier:].take(lists)
        counts = self.bounds[tier + 1 :].take(lists) - starts
        at = ranges(starts, counts)
        terms = query.repeat(counts)
        self.measure.combine(terms, self.values.take(at, mode="clip"), out=terms)
        slots = self.slots.take(at, mode="clip").astype(np.intp)
        is_dense = self.tier_ends[tier] < _DENSE * len(slots)
        if not is_dense:
            # Each slot elects one of its terms to collect the others, which needs no sort.
            self._scratch[slots] = np.arange(len(slots))
        sums = sums_by(slots if is_dense else self._scratch.take(slots), terms)
        if self.measure.needs_lengths:
            lengths = self.slot_lengths[: len(sums)] if is_dense else self.slot_lengths[slots]
            sums = self.measure.scores(sums, lengths[: len(sums)], length)
        kept = (sums > floor).nonzero()[0]
        return kept if is_dense else slots[kept], sums[kept]


def scan(
    rows: Rows,
    ids: Ints,
    query: Floats,
    hidden: Bools | None,
    measure: Measure = SIMM,
    is_normalised: bool = False,
) -> tuple[Ints, Floats]:
    """What `Index.search` gives with no top, by one pass over the rows."""
    wanted = np.zeros(max(int(rows.ids.max(initial=0)), int(ids.max(initial=0))) + 1)
    wanted[ids[ids >= 0]] = query[ids >= 0]
    is_wanted = wanted > 0
    at = is_wanted[rows.ids].nonzero()[0]
    holders = rows.offsets.searchsorted(at, "right") - 1
    if not is_normalised:
        holders = holders[run_starts(holders)]
        if hidden is not None:
            holders = holders[~hidden[holders]]
        met = measure.normalised(rows.take(holders))
        found, scores = scan(met, ids, query, None, measure, is_normalised=True)
        return holders[found], scores
    sums = sums_by(holders, measure.combine(wanted[rows.ids[at]], rows.weights()[at]), len(rows))
    found = (sums > 0 if hidden is None else (sums > 0) & ~hidden).nonzero()[0]
    return found, measure.scores(sums[found], rows.lengths()[found], len(ids))


def best_first(rows: Ints, scores: Floats, top: int | None) -> tuple[Ints, Floats]:
    """The scores tidied and ranked. Ties go to the earlier row."""
    scores = tidied(scores)
    order = np.lexsort((rows, -scores))[: np.count_nonzero(scores)][:top]
    return rows[order], scores[order]
