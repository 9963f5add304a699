"""The answers for many kets as rows, one for each."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from semantic_db.kernels.arrays import Bools, Ints, first_mentions, net_sums, ranges, sort_pairs
from semantic_db.kernels.rows import Rows
from semantic_db.store.answers import Answers, KetTest, Ranker
from semantic_db.store.context import Context
from semantic_db.store.packed.kets import PackedKets, packed_in
from semantic_db.store.packed.listing import chosen_kets, marked
from semantic_db.store.packed.mapping import distinct_kets
from semantic_db.store.packed.packing import Batch, learn_batch, next_stamps
from semantic_db.values.kets import Kets, Value, overflow
from semantic_db.values.rounding import levelled


class PackedAnswers(Answers):
    subjects: PackedKets

    def __init__(self, subjects: PackedKets, rows: Rows) -> None:
        self.subjects = subjects
        self.labels = subjects.labels
        self.rows = rows

    def total(self) -> Kets:
        """All the answers added up."""
        return self._added(self.rows)

    def where_first(self, test: KetTest) -> Kets:
        passes, terms, which = self._first_kets(weighted=True)
        passes[passes] = np.array([test(*term) for term in terms], np.bool_)[which]
        return chosen_kets(self.subjects, passes)

    def where_any(self, wanted: Kets | None) -> Kets:
        if wanted is None:
            return chosen_kets(self.subjects, self.rows.filled())
        found = marked(self.labels, wanted)[self.rows.ids].nonzero()[0]
        return chosen_kets(self.subjects, np.diff(found.searchsorted(self.rows.offsets)) > 0)

    def sorted_by_first(self, rank: Ranker, ask: Callable[[Kets], Answers]) -> Kets:
        filled, terms, which = self._first_kets(weighted=False)
        ranks = np.full(len(filled), -1, np.int32)
        ranks[filled] = np.array(rank([label for label, _ in terms]), np.int32)[which]
        is_at_one = (self.subjects.weights() == 1).all()
        at_one = self if is_at_one else ask(PackedKets(self.labels, self.subjects.ids))
        return chosen_kets(self.subjects, np.lexsort((np.asarray(at_one.first_amounts()), ranks)))

    def first_amounts(self) -> Any:
        amounts, filled = np.zeros(len(self.rows)), self.rows.filled()
        firsts = self.rows.offsets[:-1][filled]
        if self.rows.coefficients is None:
            amounts[filled] = 1.0
        else:
            distinct, which = np.unique(self.rows.coefficients[firsts], return_inverse=True)
            amounts[filled] = np.array(list(map(levelled, distinct.tolist())))[which]
        return amounts

    def common(self) -> Value:
        smallest = np.full(len(self.labels), np.inf)
        np.minimum.at(smallest, self.rows.ids, self.rows.weights())
        ids = self.rows[0:1].ids
        ids = ids[(self._mention_counts()[ids] == len(self.rows)) & (smallest[ids] > 0)]
        return (PackedKets(self.labels, ids, smallest[ids]),)

    def union(self) -> Value:
        largest = np.where(self._mention_counts() == len(self.rows), -np.inf, 0.0)
        np.maximum.at(largest, self.rows.ids, self.rows.weights())
        ids = self.rows.ids[first_mentions(self.rows.ids, len(self.labels))]
        return (PackedKets(self.labels, ids, largest[ids] + 0.0),)

    def mentioning(self, targets: Kets, keep_index: bool = False) -> Kets:
        mentioned, rows = self._by_target
        ids = packed_in(self.labels, targets).ids.astype(mentioned.dtype, copy=False)
        starts = mentioned.searchsorted(ids)
        found = self.subjects.ids[
            rows[ranges(starts, mentioned.searchsorted(ids, "right") - starts)]
        ]
        if len(ids) == 1:
            return PackedKets(self.labels, found)
        return self._added(Rows.of_single_kets(found))

    def learn_unique(self, context: Context, dest: str) -> None:
        unique = self.rows.keeping(self._mention_counts()[self.rows.ids] == 1)
        filled = unique.filled()
        holders = context.known.packed().admit(self.subjects.ids[filled])
        stamps = next_stamps(context, len(holders))
        learn_batch(context, dest, Batch(holders, stamps, unique.where(filled)))

    @cached_property
    def _by_target(self) -> tuple[Ints, Ints]:
        """Every mention's label number, ascending, beside its row."""
        mentioned, rows = sort_pairs(self.rows.ids, self.rows.row_numbers())
        return mentioned.copy(), rows.copy()

    def _mention_counts(self) -> Ints:
        return np.bincount(self.rows.ids, minlength=len(self.labels))

    def _first_kets(self, weighted: bool) -> tuple[Bools, list[tuple[str, float]], Ints]:
        """Which rows have a ket, their distinct first kets, and which of those each has."""
        rows, filled = self.rows, self.rows.filled()
        starts = rows.offsets[:-1][filled]
        weights = rows.coefficients[starts] if weighted and rows.coefficients is not None else None
        if weighted and self.subjects.coefficients is not None:
            with np.errstate(over="ignore"):
                shares = np.minimum(self.subjects.coefficients[filled], 1.0)
                weights = (1.0 if weights is None else weights) / shares
        ids, weights, which = distinct_kets(rows.ids[starts], weights)
        return filled, list(zip(self.labels.texts(ids), weights.tolist(), strict=True)), which

    def _added(self, rows: Rows) -> Kets:
        sums = net_sums(rows.ids, rows.coefficients, len(self.labels))
        ids = rows.ids[first_mentions(rows.ids, len(self.labels))]
        if not np.isfinite(sums).all():
            raise overflow()
        return PackedKets(self.labels, ids, sums[ids])
