"""Scoring rows against one query: through an inverted index, or in a pass over them.

Both add a row's terms in the order of the query's labels, and so agree to the last bit.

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
    balanced_blocks,
    gather,
    in_parallel,
    offsets_of,
    ranges,
    run_starts,
    stable_sort,
    sums_by,
)
from semantic_db.kernels.measures import SIMM, Measure, positive, row_sums, tidied
from semantic_db.kernels.rows import Rows
from semantic_db.values.similarity import SHRINK

# The most kets that a row of each tier can hold.
_TIERS = (1 << 31, 47, 15, 7, 3, 1)
# Wider than any rounding error, so that pruning never loses a tie.
SLACK = 1e-10
# Keeping a sum for every slot is quickest while there are at most this many slots to a term.
_DENSE = 12
_SCANNED_KETS = 1 << 20
_ARRAYS = ("slot_rows", "slot_lengths", "tier_ends", "lists", "bounds", "slots", "values")


class Postings:
    """Rows are given *slots* in order of tier, so that the few long ones have small numbers."""

    # Goes up whenever the arrays change their meaning, so that saved ones are not misread.
    LAYOUT = 1

    def __init__(self, rows: Rows, measure: Measure = SIMM) -> None:
        """The rows must be normalised."""
        self.measure = measure
        lengths = rows.lengths()
        tier_of = np.searchsorted(-np.array(_TIERS[1:]), -lengths, "right").astype(np.int8)
        tiers, slot_rows = stable_sort(tier_of)
        self.slot_rows: Ints = slot_rows.copy()
        self.slot_lengths: Ints = lengths[slot_rows if measure.needs_lengths else slice(0)]
        self.tier_ends: Ints = tiers.searchsorted(np.arange(len(_TIERS)), "right")
        slot_of = np.empty(len(rows), np.int32)
        slot_of[self.slot_rows] = np.arange(len(rows), dtype=np.int32)

        keys, order = stable_sort(rows.ids * len(_TIERS) + tier_of.repeat(lengths))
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
        self.slots: Ints = gather(slot_of.repeat(lengths), order)
        self.values: Floats = gather(rows.weights(), order)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in _ARRAYS}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """The `simm` index that gave these arrays. They are not copied, and may be read-only."""
        index = cls.__new__(cls)
        vars(index).update({name: arrays[name] for name in _ARRAYS}, measure=SIMM)
        return index

    def search(
        self, ids: Ints, query: Floats, top: int | None, excluded: Bools | None, margin: float = 1.0
    ) -> tuple[Ints, Floats]:
        """Rows and their scores against a normalised query, unsorted: the `top` best, and all that
        reach `margin` times the score of the last of those.
        """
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
            if excluded is not None:
                included = ~excluded[self.slot_rows[found]]
                found, sums = found[included], sums[included]
            slots, scores = np.concatenate((slots, found)), np.concatenate((scores, sums))
            if top and len(scores) >= top:
                # Sorting beats partitioning here, because so many scores are equal.
                floor = max(np.sort(scores)[-top] * margin - SLACK, 0.0)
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
        groups = slots
        if not is_dense:
            # Each slot elects one of its terms to collect the others, which needs no sort.
            elected = np.empty(self.tier_ends[tier], np.int32)
            elected[slots] = np.arange(len(slots), dtype=np.int32)
            groups = elected.take(slots).astype(np.intp)
        sums = sums_by(groups, terms)
        if self.measure.needs_lengths:
            lengths = self.slot_lengths[: len(sums)] if is_dense else self.slot_lengths[slots]
            sums = self.measure.scores(sums, lengths[: len(sums)], length)
        kept = (sums > floor).nonzero()[0]
        return kept if is_dense else slots[kept], sums[kept]


def rows_holding(rows: Rows, ids: Ints) -> Ints:
    """The rows that have any of these labels."""
    is_wanted = _positions(ids) >= 0

    def holders(block: slice) -> Ints:
        part = rows[block]
        at = is_wanted.take(part.ids, mode="clip").nonzero()[0]
        found: Ints = part.offsets.searchsorted(at, "right") + (block.start - 1)
        return found[run_starts(found)]

    parts = in_parallel(holders, balanced_blocks(rows.offsets, _SCANNED_KETS))
    return np.concatenate([np.zeros(0, np.intp), *parts])


def overlaps(rows: Rows, ids: Ints, query: Floats, combine: np.ufunc) -> Floats:
    """For each row, the sum of its terms with the query."""
    position_of = _positions(ids)
    # On narrow integers a stable sort is a radix sort.
    narrow = np.min_scalar_type(len(ids))

    def sums(block: slice) -> Floats:
        part = rows[block]
        positions = position_of.take(part.ids, mode="clip")
        at = (positions >= 0).nonzero()[0]
        at = at[positions[at].astype(narrow).argsort(kind="stable")]
        terms = combine(query.take(positions[at]), part.weights()[at])
        return sums_by(part.row_numbers()[at], terms, len(part))

    parts = in_parallel(sums, balanced_blocks(rows.offsets, _SCANNED_KETS))
    return np.concatenate([np.zeros(0), *parts])


def unscaled_scores(rows: Rows, ids: Ints, query: Floats) -> Floats:
    """The `unscaled_similarity` of each row with a query whose coefficients are above 0."""
    rows = positive(rows)
    with np.errstate(over="ignore", invalid="ignore"):
        larger = np.maximum(row_sums(rows, rows.weights()), query.cumsum()[-1])
        scores: Floats = overlaps(rows, ids, query, np.minimum) / larger
    if len(huge := np.isinf(larger).nonzero()[0]):
        scores[huge] = unscaled_scores(rows.take(huge).scaled(SHRINK), ids, query * SHRINK)
    return scores


def _positions(ids: Ints) -> Ints:
    """By label number, its position among `ids` or -1. The last entry stands for all the rest."""
    positions = np.full(int(ids.max(initial=0)) + 2, -1, np.int32)
    positions[ids] = np.arange(len(ids), dtype=np.int32)
    positions[-1] = -1
    return positions


def best_first(rows: Ints, scores: Floats, top: int | None) -> tuple[Ints, Floats]:
    """The scores tidied and ranked. Ties go to the earlier row."""
    scores = tidied(scores)
    order = np.lexsort((rows, -scores))[: np.count_nonzero(scores)][:top]
    return rows[order], scores[order]
