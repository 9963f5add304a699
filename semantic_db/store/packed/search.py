"""Searching one table, with the special cases of `simm` that the index leaves out."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from semantic_db.kernels.arrays import Bools, Floats, Ints
from semantic_db.kernels.frequencies import FrequencyLists
from semantic_db.kernels.index import Index, best_first, scan
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.measures import query_shares, single_ket_scores
from semantic_db.kernels.rows import Rows
from semantic_db.store.packed.kets import PackedKets, packed_in
from semantic_db.values.kets import Kets, Value
from semantic_db.values.similarity import MATCH_ALL


class Searcher:
    def __init__(self, labels: LabelTable, rows: Rows) -> None:
        self._labels = labels
        self._rows = rows
        self._has_scanned = False
        self.index: Index | None = None

    def rank(self, query: Value, top: int | None, hidden: Bools | None) -> tuple[Ints, Floats]:
        """The best rows and their scores. A row has one position, so it meets only the first."""
        kets = query[0]
        if not kets:
            return np.zeros(0, np.intp), np.zeros(0)
        rows: Ints
        perfect: Ints
        if self._starts_with_star(kets):
            rows, scores = np.zeros(0, np.intp), np.zeros(0)
            perfect = np.arange(len(self._rows))
        else:
            # Pruning assumes the plain sum of shares, which these two cases change afterwards.
            limit = top if len(kets) > 1 and len(query) == 1 else None
            rows, scores = self._overlaps(packed_in(self._labels, kets), limit, hidden)
            perfect = self._matching_all
        if len(perfect):
            perfect = perfect if hidden is None else perfect[~hidden[perfect]]
            others = ~np.isin(rows, perfect)
            rows = np.concatenate((perfect, rows[others]))
            scores = np.concatenate((np.ones(len(perfect)), scores[others]))
        return best_first(rows, scores / len(query), top)

    def rank_topics(self, label: str, hidden: bytearray) -> tuple[Ints, Floats]:
        """The rows that hold a label, ranked by its normed frequency class in each."""
        rows, scores = self._frequency_lists.normed(self._labels.find(label))
        # Equal fractions give equal doubles, so ties need no rounding.
        order = np.argsort(-scores, kind="stable")
        order = order[~np.frombuffer(hidden, np.bool_)[rows[order]]]
        return rows[order], scores[order]

    def starting_with(self, labels: Iterable[str] | None, hidden: bytearray) -> tuple[Ints, Ints]:
        """The rows whose first label is one of these, or all rows, and those first labels."""
        firsts = self._rows.ids[self._rows.offsets[:-1]]
        chosen = ~np.frombuffer(hidden, np.bool_)
        if labels is not None:
            chosen &= np.isin(firsts, self._labels.find_all(labels))
        return chosen.nonzero()[0], firsts[chosen]

    @cached_property
    def _frequency_lists(self) -> FrequencyLists:
        return FrequencyLists(self._rows)

    def _starts_with_star(self, kets: Kets) -> bool:
        if isinstance(kets, PackedKets):
            return kets.labels.text(kets.ids.item(0)) == MATCH_ALL
        return next(iter(kets)) == MATCH_ALL

    def _overlaps(
        self, kets: PackedKets, top: int | None, hidden: Bools | None
    ) -> tuple[Ints, Floats]:
        ids, shares = query_shares(kets.ids, kets.weights())
        # One pass is quicker than building the index, so a lone search never pays for it.
        if self.index is None and self._has_scanned:
            self.index = Index(self._rows)
        self._has_scanned = True
        if self.index is None:
            rows, scores = scan(self._rows, ids, shares, hidden)
        else:
            rows, scores = self.index.search(ids, shares, top, hidden)
        if len(kets) == 1:
            self._rescore_single_kets(rows, scores, kets.weights()[0])
        return rows, scores

    def _rescore_single_kets(self, rows: Ints, scores: Floats, wanted: float) -> None:
        offsets, coefficients = self._rows.offsets, self._rows.coefficients
        single = offsets[rows + 1] - offsets[rows] == 1
        held = 1.0 if coefficients is None else coefficients[offsets[rows[single]]]
        scores[single] = single_ket_scores(held, wanted)

    @cached_property
    def _matching_all(self) -> Ints:
        star = self._labels.find(MATCH_ALL)
        if star < 0:
            return np.zeros(0, np.intp)
        return np.flatnonzero(self._rows.ids[self._rows.offsets[:-1]] == star)
