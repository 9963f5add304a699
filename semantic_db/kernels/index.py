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
    positions_in,
    ranges,
    run_starts,
    stable_sort,
    sums_by,
)
from semantic_db.kernels.rows import Rows
from semantic_db.values.similarity import SCORE_GRID, SHRINK

# The most kets that a row of each tier can hold.
_TIERS = (1 << 31, 31, 9, 3, 1)
# Wider than any rounding error, so that pruning never loses a tie.
_SLACK = 1e-10


class Index:
    def __init__(self, rows: Rows) -> None:
        rows = shares(rows)
        row_of = rows.row_numbers()
        tier_of = np.searchsorted(-np.array(_TIERS[1:]), -rows.lengths(), "right").astype(np.int32)
        keys, order = stable_sort(rows.ids * len(_TIERS) + tier_of[row_of])
        runs = run_starts(keys)
        labels, tiers = np.divmod(keys[runs], len(_TIERS))
        self.labels: Ints = labels[run_starts(labels)]
        counts = np.zeros((len(self.labels), len(_TIERS)), np.int64)
        counts[self.labels.searchsorted(labels), tiers] = np.diff(runs, append=len(keys))
        # The list of label i in tier t runs from bounds[i * tiers + t] to the next bound.
        self.bounds = offsets_of(counts.reshape(-1))
        self.rows: Ints = row_of[order]
        self.shares: Floats = rows.weights()[order]
        self._scratch = np.empty(len(rows), np.intp)

    def search(
        self, ids: Ints, query: Floats, top: int | None, hidden: Bools | None
    ) -> tuple[Ints, Floats]:
        """Rows and their scores against the query's shares: at least the `top` best, unsorted."""
        at = positions_in(self.labels, ids)
        present = at >= 0
        lists, query = at[present] * len(_TIERS), query[present]
        best_possible = np.sort(query)[::-1].cumsum()
        rows, scores = np.zeros(0, np.intp), np.zeros(0)
        floor = 0.0
        for tier, longest in enumerate(_TIERS if len(query) else ()):
            if best_possible[min(longest, len(query)) - 1] <= floor:
                break
            found, sums = self._score_tier(lists + tier, query, floor)
            if hidden is not None:
                visible = ~hidden[found]
                found, sums = found[visible], sums[visible]
            rows, scores = np.concatenate((rows, found)), np.concatenate((scores, sums))
            if top and len(scores) >= top:
                floor = max(np.partition(scores, -top)[-top] - _SLACK, 0.0)
                kept = (scores > floor).nonzero()[0]
                rows, scores = rows[kept], scores[kept]
        return rows, scores

    def _score_tier(self, lists: Ints, query: Floats, floor: float) -> tuple[Ints, Floats]:
        starts = self.bounds[lists]
        counts = self.bounds[lists + 1] - starts
        at = ranges(starts, counts)
        terms = np.minimum(self.shares.take(at), query.repeat(counts))
        rows = self.rows.take(at).astype(np.intp)
        # Each row elects one of its terms to collect the others, which needs no sort.
        self._scratch[rows] = np.arange(len(rows))
        sums = sums_by(self._scratch.take(rows), terms)
        kept = (sums > floor).nonzero()[0]
        return rows[kept], sums[kept]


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
    scores = np.where(scores >= 1 - 1 / SCORE_GRID, 1.0, np.rint(scores * SCORE_GRID) / SCORE_GRID)
    order = np.lexsort((rows, -scores))[: np.count_nonzero(scores)][:top]
    return rows[order], scores[order]


def query_shares(ids: Ints, coefficients: Floats) -> tuple[Ints, Floats]:
    """`shares` for one superposition, with less overhead."""
    if coefficients.min() <= 0:
        ids, coefficients = ids[coefficients > 0], coefficients[coefficients > 0]
    if coefficients.max(initial=0) > 1e280:
        coefficients = coefficients * SHRINK
    return ids, coefficients / coefficients.sum()
