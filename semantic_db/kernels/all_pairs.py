"""The best matches of every pattern, found for a block of queries at a time."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Floats,
    Ints,
    Spread,
    balanced_blocks,
    in_parallel,
    offsets_of,
)
from semantic_db.kernels.measures import Measure
from semantic_db.kernels.native import core, struct
from semantic_db.kernels.outranked import outranked
from semantic_db.kernels.postings import Postings
from semantic_db.kernels.rows import Rows

# A job has about this many terms, and a match to hand back counts as several.
_JOB_TERMS, _MATCH_TERMS = 1 << 22, 64
# A label is common if more rows than this hold it.
_COMMON = 128
# Leaving rows out of lists makes a term dearer, so at most this share of the terms may remain.
_WORTH_LEAVING_OUT = 1 / 4


class Space(NamedTuple):
    """Normalised rows, to be compared with each other."""

    rows: Rows
    measure: Measure
    # What `single_kets` gave before the rows were normalised, or all 0 if the measure is not simm.
    singles: Floats
    # Rows that are neither queries nor matches.
    excluded: Bools | None = None
    # If given, the only rows that can be another's match.
    offered: Bools | None = None


class BestMatches(NamedTuple):
    """Row i of `matches` holds the best rows for `queries[i]`, with scores as coefficients."""

    queries: Ints
    matches: Rows


def all_nearest(space: Space, top: int, spread: Spread = in_parallel) -> Iterator[BestMatches]:
    """The best matches of each row in order, with the row itself first."""
    pairs = _Pairs(space, top := min(max(top, 0), len(space.rows)))
    work = pairs.terms + _MATCH_TERMS * offsets_of(np.diff(pairs.terms).clip(1, max(top, 1)))
    return spread(
        partial(pairs.best_matches, top), balanced_blocks(work, _JOB_TERMS) if top else []
    )


def earlier_matches(space: Space, least: float) -> Iterator[tuple[Ints, Ints]]:
    """The later and earlier row of each pair whose `simm` is at least `least`, by later row.

    The labels must be numbered from the commonest, and each row must be in that order.
    """
    pairs = _Pairs(space)

    def matches(job: slice) -> tuple[Ints, Ints]:
        workspace, found = pairs.postings.borrow(pairs.longest), []
        for row in range(job.start, job.stop):
            count = core.earlier_matches(*pairs.native, row, least, workspace)
            found.append(workspace.arrays["rows"][:count].copy())
        pairs.postings.give_back(workspace)
        return pairs.numbers[job].repeat(list(map(len, found))), pairs.numbers[
            np.concatenate(found)
        ]

    return in_parallel(matches, balanced_blocks(pairs.terms, _JOB_TERMS))


class _Pairs:
    """The rows that are not excluded, and their postings. With a `top`, those serve only for it."""

    def __init__(self, space: Space, top: int = 0) -> None:
        included = np.ones(len(space.rows), np.bool_) if space.excluded is None else ~space.excluded
        self.numbers = included.nonzero()[0].astype(np.int32)
        rows, singles = space.rows.where(included), space.singles[included]
        self.longest = int(rows.lengths().max(initial=0))
        offered, label_count = rows, int(rows.ids.max(initial=-1)) + 1
        if space.offered is not None:
            offered = rows.keeping(space.offered[included].repeat(rows.lengths()))
        listed = _listed(offered, singles, space.measure, top) if top else offered
        self.postings = Postings(listed, space.measure, label_count)
        # For each row, how many terms the queries before it have.
        sizes = np.diff(self.postings.native.arrays["list_starts"])
        self.terms = offsets_of(sizes[rows.ids])[rows.offsets]
        self.native = (
            self.postings.native,
            struct(
                "Space",
                offsets=rows.offsets,
                ids=rows.ids,
                values=rows.weights(),
                singles=singles,
                is_partial=None if listed is offered else listed.lengths() < rows.lengths(),
            ),
        )

    def best_matches(self, top: int, job: slice) -> BestMatches:
        count = job.stop - job.start
        room = min(count * top, count + int(self.terms[job.stop] - self.terms[job.start]))
        found = np.empty(count + 1, np.int64), np.empty(room, np.int32), np.empty(room)
        workspace = self.postings.borrow(self.longest)
        core.best_matches(*self.native, job.start, job.stop, top, workspace, *found)
        self.postings.give_back(workspace)
        offsets, rows, scores = found
        matches = Rows(offsets, self.numbers[rows[: offsets[-1]]], scores[: offsets[-1]])
        return BestMatches(self.numbers[job], matches)


def _listed(rows: Rows, singles: Floats, measure: Measure, top: int) -> Rows:
    """The rows, less the common labels of those that are outranked, if that saves enough."""
    counts = np.bincount(rows.ids)
    is_common = (counts > _COMMON)[rows.ids]
    merits = np.where(measure.needs_lengths, -rows.lengths(), 0)
    is_outranked = outranked(rows.keeping(is_common), singles, merits, top)
    if not is_outranked.any():
        return rows
    is_kept = ~(is_common & is_outranked.repeat(rows.lengths()))
    terms = counts.astype(np.float64)
    is_worth_it = terms[rows.ids[is_kept]].sum() < _WORTH_LEAVING_OUT * np.square(terms).sum()
    return rows.keeping(is_kept) if is_worth_it else rows
