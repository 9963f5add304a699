"""A fixed set of patterns, compared with each other under one measure."""

from functools import cached_property

import numpy as np

from semantic_db.kernels.arrays import Bools, Floats, Ints
from semantic_db.kernels.index import Index, best_first, scan
from semantic_db.kernels.measures import SIMM, Measure, single_ket_scores
from semantic_db.kernels.rows import Rows


class Space:
    """Any row may be a query, but a `hidden` one is never among the answers."""

    def __init__(self, rows: Rows, measure: Measure, hidden: Bools | None = None) -> None:
        self.measure = measure
        self.hidden = hidden
        self.rows = measure.normalised(rows)
        # For `simm`, the coefficient of each row that is a single ket, and 0 for the others.
        self.singles = np.zeros(len(rows))
        if measure is SIMM:
            single = (rows.lengths() == 1).nonzero()[0]
            self.singles[single] = rows.take(single).weights()
        self._has_scanned = False

    @cached_property
    def index(self) -> Index:
        return Index(self.rows, self.measure, is_normalised=True)

    def nearest(self, row: int, top: int | None) -> tuple[Ints, Floats]:
        """The best rows and their scores, best first."""
        query = self.rows[row : row + 1]
        # One pass is quicker than building the index, so a lone search never pays for it.
        if self._has_scanned:
            limit = None if self.singles[row] > 0 else top
            found, scores = self.index.search(query.ids, query.weights(), limit, self.hidden)
        else:
            found, scores = scan(
                self.rows, query.ids, query.weights(), self.hidden, self.measure, is_normalised=True
            )
        self._has_scanned = True
        if self.singles[row] > 0:
            both = self.singles[found] > 0
            scores[both] = single_ket_scores(self.singles[row], self.singles[found[both]])
        return best_first(found, scores, top)

    def terms(self, row: int, other: int) -> tuple[Ints, Floats]:
        """The labels that two rows share, in the first's order, and their parts of the score."""
        a, b = self.rows[row : row + 1], self.rows[other : other + 1]
        _, in_a, in_b = np.intersect1d(a.ids, b.ids, assume_unique=True, return_indices=True)
        order = in_a.argsort()
        in_a, in_b = in_a[order], in_b[order]
        terms = self.measure.combine(a.weights()[in_a], b.weights()[in_b])
        if min(self.singles[row], self.singles[other]) > 0:
            terms *= single_ket_scores(self.singles[row], self.singles[other])
        elif self.measure.needs_lengths and len(terms):
            score = self.measure.scores(terms.sum(keepdims=True), a.lengths(), b.lengths())
            terms *= score / terms.sum()
        return a.ids[in_a], terms
