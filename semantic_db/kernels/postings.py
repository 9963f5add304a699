"""Scoring rows against one query: through an inverted index, or in a pass over them.

Both add a row's terms in the order of the query's labels, and so agree to the last bit.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from semantic_db.kernels.arrays import (
    BLOCK,
    LONG_BLOCK,
    Bools,
    Floats,
    Ints,
    balanced_blocks,
    for_each,
    marks_of,
    offsets_of,
)
from semantic_db.kernels.measures import SIMM, Measure, positive, row_sums, tidied
from semantic_db.kernels.native import core, struct
from semantic_db.kernels.rows import Rows, by_key
from semantic_db.values.similarity import SHRINK

# Wider than any rounding error, so that pruning never loses a tie.
SLACK = 1e-10
_TIERS = 32


class Postings:
    """Each label lists the rows that hold it, with its value in each. Long rows come first."""

    def __init__(
        self,
        rows: Rows,
        measure: Measure = SIMM,
        label_count: int = 0,
        normalised: Callable[[Rows], Rows] = lambda rows: rows,
    ) -> None:
        """The rows are normalised a block at a time, if they are not already."""
        label_count = max(label_count, int(rows.ids.max(initial=-1)) + 1)
        lengths = rows.lengths()
        # A row of tier t has at least 2^t kets.
        tiers = np.frexp(lengths)[1].astype(np.int8) - 1
        slot_rows = (-tiers).argsort(kind="stable").astype(np.int32)
        lengths = lengths[slot_rows]
        lists = by_key(
            lambda part: normalised(rows.take(slot_rows[part])),
            balanced_blocks(offsets_of(lengths), LONG_BLOCK),
            np.arange(len(rows), dtype=np.int32),
            None,
            label_count,
        )
        self.native = struct(
            "Postings",
            measure=measure.code,
            label_count=label_count,
            list_starts=lists.offsets,
            slots=lists.ids,
            values=lists.weights(),
            slot_rows=slot_rows,
            slot_lengths=lengths if measure.needs_lengths else None,
            tier_ends=np.bincount(tiers + 1, minlength=_TIERS + 1)[:0:-1].cumsum()[::-1],
        )
        self._row_count = len(rows)
        # Workspaces that no thread is using. Making one costs more than a search.
        self._spare: list[Any] = []

    def borrow(self, length: int) -> Any:
        """A workspace for queries of up to this length. `give_back` keeps it for another search."""
        try:
            workspace = self._spare.pop()
            if len(workspace.arrays["terms"]) >= length:
                return workspace
        except IndexError:
            pass
        positions = np.zeros(self.native.label_count, np.int32)
        return _workspace(self._row_count, positions, max(2 * length, 1 << 16))

    def give_back(self, workspace: Any) -> None:
        self._spare.append(workspace)

    def search(
        self, ids: Ints, query: Floats, top: int | None, excluded: Bools | None, margin: float = 1.0
    ) -> tuple[Ints, Floats]:
        """Rows and their scores against a normalised query, unsorted: the `top` best, and all that
        reach `margin` times the score of the last of those.
        """
        workspace, top = self.borrow(len(ids)), min(max(top or 0, 0), self._row_count)
        count = core.search(self.native, ids, query, len(ids), top, margin, excluded, workspace)
        found = workspace.arrays["rows"][:count].copy(), workspace.arrays["scores"][:count].copy()
        self.give_back(workspace)
        return found


def _workspace(rows: int, positions: Ints, length: int) -> Any:
    return struct(
        "Workspace",
        sums=np.zeros(rows),
        best=np.empty(rows),
        rows=np.empty(rows, np.int32),
        scores=np.empty(rows),
        positions=positions,
        cursors=np.empty(length, np.int64),
        terms=np.empty(length),
        marks=np.zeros(length // 64 + 1, np.uint64),
    )


def rows_holding(rows: Rows, ids: Ints) -> Ints:
    """The rows that have any of these labels."""
    marks = marks_of(ids[ids >= 0], int(ids.max(initial=-1)) + 1)
    holds, (offsets, held) = np.empty(len(rows), np.bool_), rows.arrays

    def look(block: slice) -> None:
        count = block.stop - block.start
        core.rows_holding(offsets[block.start :], held, count, marks, len(marks), holds[block])

    for_each(look, balanced_blocks(offsets, LONG_BLOCK))
    return holds.nonzero()[0]


def overlaps(rows: Rows, ids: Ints, query: Floats, measure: Measure) -> Floats:
    """For each row, the sum of its terms with the query."""
    return _overlaps(rows.__getitem__, rows.offsets, ids, query, measure)[0]


def scanned_scores(
    rows: Rows,
    chosen: Ints,
    ids: Ints,
    query: Floats,
    measure: Measure,
    normalised: Callable[[Rows], Rows],
) -> Floats:
    """The scores of the chosen rows, which are taken and normalised a block at a time."""
    offsets = offsets_of(rows.offsets[chosen + 1] - rows.offsets[chosen])
    found = _overlaps(lambda x: normalised(rows.take(chosen[x])), offsets, ids, query, measure)
    return measure.scores(*found, len(ids))


def _overlaps(
    make: Callable[[slice], Rows], offsets: Ints, ids: Ints, query: Floats, measure: Measure
) -> tuple[Floats, Ints]:
    """With the length of each row as it was made."""
    positions = np.zeros(int(ids.max(initial=-1)) + 1, np.int32)
    positions[ids[ids >= 0]] = (ids >= 0).nonzero()[0] + 1
    sums, lengths = np.empty(len(offsets) - 1), np.empty(len(offsets) - 1, np.int64)

    def add(block: slice) -> None:
        workspace = _workspace(0, positions, len(ids))
        own = *(part := make(block)).arrays, part.coefficients, len(part)
        core.overlaps(*own, query, len(positions), measure.code, workspace, sums[block])
        lengths[block] = part.lengths()

    for_each(add, balanced_blocks(offsets, 2 * BLOCK))
    return sums, lengths


def unscaled_scores(rows: Rows, ids: Ints, query: Floats) -> Floats:
    """The `unscaled_similarity` of each row with a query whose coefficients are above 0."""
    rows = positive(rows)
    with np.errstate(over="ignore", invalid="ignore"):
        larger = np.maximum(row_sums(rows, rows.weights()), query.cumsum()[-1])
        scores: Floats = overlaps(rows, ids, query, SIMM) / larger
    if len(huge := np.isinf(larger).nonzero()[0]):
        scores[huge] = unscaled_scores(rows.take(huge).scaled(SHRINK), ids, query * SHRINK)
    return scores


def best_first(rows: Ints, scores: Floats, top: int | None) -> tuple[Ints, Floats]:
    """The scores tidied and ranked. Ties go to the earlier row."""
    scores = tidied(scores)
    order = np.lexsort((rows, -scores))[: np.count_nonzero(scores)][:top]
    return rows[order], scores[order]
