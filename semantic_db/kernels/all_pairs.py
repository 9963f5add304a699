"""The best matches of every pattern, found for a block of queries at a time on several threads."""

import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Floats,
    Ints,
    balanced_blocks,
    blocks,
    in_parallel,
    offsets_of,
    positions_in,
    ranges,
    run_starts,
    stable_sort,
    sums_by,
)
from semantic_db.kernels.measures import Measure, positive, row_sums, single_ket_scores, tidied
from semantic_db.kernels.outranked import outranked
from semantic_db.kernels.postings import SLACK
from semantic_db.kernels.rows import Rows
from semantic_db.values.similarity import SCORE_GRID

# A label's list of rows is padded to whole chunks, which are copied much faster than single items.
_CHUNK = 8
# A job has about this many terms, and is done in passes that stay in the processor's cache.
_JOB_TERMS = 1 << 21
_PASS_TERMS = 56_000
# The most pairs of a query and a row that one pass may keep track of.
_CELLS = 1 << 24
# A query's scores are cut into this many parts for each match wanted.
_PARTS = 3
# A label is common if more rows than this hold it.
_COMMON = 128
# Leaving rows out of lists makes a term dearer, so at most this share of the terms may remain.
_WORTH_LEAVING_OUT = 1 / 4
_SCORE_BITS = int(SCORE_GRID).bit_length()


class Space(NamedTuple):
    """Normalised rows, to be compared with each other."""

    rows: Rows
    measure: Measure
    # What `single_kets` gave before the rows were normalised, or all 0 if the measure is not simm.
    singles: Floats
    # Rows that are neither queries nor matches.
    excluded: Bools | None = None


class BestMatches(NamedTuple):
    """Row i of `matches` holds the best rows for `queries[i]`, with scores as coefficients."""

    queries: Ints
    matches: Rows


class _Terms(NamedTuple):
    """How many terms each query has, and then each term's row and value."""

    sizes: Ints
    rows: Ints
    values: Floats


def all_nearest(space: Space, top: int) -> Iterator[BestMatches]:
    """The best matches of each row in order, with the row itself first."""
    lists = _TopLists(space, min(top, len(space.rows)))
    return in_parallel(lists.answer, balanced_blocks(lists.term_offsets, _JOB_TERMS))


def earlier_matches(space: Space, least: float) -> Iterator[tuple[Ints, Ints]]:
    """The later and earlier row of each pair whose `simm` is at least `least`, by later row.

    The labels must be numbered from the commonest, and each row must be in that order.
    """
    lists = _ThresholdLists(space, least)
    return in_parallel(lists.matches, balanced_blocks(lists.term_offsets, _JOB_TERMS))


class _Lists:
    """For each label, the rows that hold it and its value in each."""

    def __init__(self, space: Space) -> None:
        self._measure = space.measure
        included = np.ones(len(space.rows), np.bool_) if space.excluded is None else ~space.excluded
        self._numbers = included.nonzero()[0]
        rows = self._rows = space.rows.where(included)
        # The padding belongs to one more row, whose terms are all 0.
        self._width = len(rows) + 1
        self._lengths = np.append(rows.lengths(), 0)
        self._singles = np.append(space.singles[included], 0)
        self._singles_differ = len(np.unique(self._singles[self._singles > 0])) > 1

        listed = self._listed(rows)
        counts = np.bincount(listed.ids, minlength=int(rows.ids.max(initial=-1)) + 1)
        self._chunk_counts = -(-counts // _CHUNK)
        self._chunk_starts = offsets_of(self._chunk_counts)
        order = stable_sort(listed.ids)[1]
        positions = ranges(self._chunk_starts[:-1] * _CHUNK, counts)
        self._holders = np.full((self._chunk_starts[-1], _CHUNK), len(rows), np.int32)
        self._holders.reshape(-1)[positions] = listed.row_numbers()[order]
        self._values = np.zeros(self._holders.shape)
        self._values.reshape(-1)[positions] = listed.weights()[order]
        self._queries = queries = self._looked_up(rows)
        self.term_offsets = offsets_of(self._chunk_counts[queries.ids] * _CHUNK)[queries.offsets]
        self._own = threading.local()

    def _listed(self, rows: Rows) -> Rows:
        """The kets of each row that are put in the lists."""
        return rows

    def _looked_up(self, rows: Rows) -> Rows:
        """The kets of each row whose lists are read."""
        return rows

    def _passes(self, job: slice) -> list[slice]:
        return [
            slice(job.start + part.start + cut.start, job.start + part.start + cut.stop)
            for part in balanced_blocks(self.term_offsets[job.start : job.stop + 1], _PASS_TERMS)
            for cut in blocks(part.stop - part.start, max(_CELLS // self._width, 1))
        ]

    def _terms(self, block: slice) -> _Terms:
        queries = self._queries[block]
        counts = self._chunk_counts[queries.ids]
        chunks = ranges(self._chunk_starts[queries.ids], counts)
        terms = self._values.take(chunks, axis=0, mode="clip").reshape(-1)
        self._measure.combine(terms, queries.weights().repeat(counts * _CHUNK), out=terms)
        rows = self._holders.take(chunks, axis=0, mode="clip").reshape(-1)
        return _Terms(np.diff(self.term_offsets[block.start : block.stop + 1]), rows, terms)

    def _scores(self, block: slice, found: _Terms) -> tuple[Ints, Floats]:
        """Each term's cell (a query and a row), and that cell's score at just one of its terms."""
        queries, (sizes, rows, terms) = self._queries[block], found
        cells = np.arange(0, len(queries) * self._width, self._width).repeat(sizes)
        cells += rows
        if not hasattr(self._own, "scratch"):
            self._own.scratch = np.empty(max(_CELLS, self._width), np.int32)
        # Each cell elects one of its terms to collect the others, which needs no sort.
        elected = self._own.scratch.view(np.uint16 if len(cells) <= 1 << 16 else np.int32)
        elected[cells] = np.arange(len(cells), dtype=elected.dtype)
        scores = sums_by(elected.take(cells, mode="clip"), terms, len(terms))
        if self._measure.needs_lengths:
            lengths = queries.lengths().repeat(sizes)
            scores = self._measure.scores(scores, self._lengths[rows], lengths)
        if self._singles_differ and self._singles[block].any():
            own, other = self._singles[block].repeat(sizes), self._singles[rows]
            both = (own > 0) & (other > 0)
            scores[both] = single_ket_scores(own[both], other[both])
        return cells, scores


class _TopLists(_Lists):
    def __init__(self, space: Space, top: int) -> None:
        self._top = top
        # The kets that are in no list, because their rows are outranked.
        self._left_out: Rows | None = None
        super().__init__(space)

    def _listed(self, rows: Rows) -> Rows:
        counts = np.bincount(rows.ids).astype(np.float64)
        is_common = (counts > _COMMON)[rows.ids]
        merits = np.where(self._measure.needs_lengths, -rows.lengths(), 0)
        is_outranked = outranked(rows.keeping(is_common), self._singles[:-1], merits, self._top)
        is_left_out = is_common & is_outranked.repeat(rows.lengths())
        if counts[rows.ids[~is_left_out]].sum() >= _WORTH_LEAVING_OUT * (counts @ counts):
            return rows
        left_out = rows.keeping(is_left_out)
        # With an empty row for the padding.
        self._left_out = replace(left_out, offsets=np.pad(left_out.offsets, (0, 1), "edge"))
        return rows.keeping(~is_left_out)

    def _terms(self, block: slice) -> _Terms:
        """A row that is the query itself, or is in one of its lists, gets its other terms too."""
        found = super()._terms(block)
        if (left_out := self._left_out) is None:
            return found
        queries = self._queries[block]
        owners = queries.row_numbers().astype(np.int64) << 32
        kets = np.arange(len(owners)).repeat(self._chunk_counts[queries.ids] * _CHUNK)
        is_partial = left_out.offsets[found.rows + 1] > left_out.offsets[found.rows]
        selves = np.arange(len(queries)) << 32 | np.arange(block.start, block.stop)
        pairs = np.sort(np.append(owners[kets[is_partial]] | found.rows[is_partial], selves))
        pairs = pairs[run_starts(pairs)]
        rest = left_out.take(pairs.astype(np.int32))
        pairs = pairs.repeat(rest.lengths())
        by_key = (keys := owners | queries.ids).argsort()
        at = positions_in(keys[by_key], pairs >> 32 << 32 | rest.ids)
        met, rows = by_key[at[at >= 0]], pairs[at >= 0].astype(np.int32)
        values = self._measure.combine(queries.weights()[met], rest.weights()[at >= 0])
        # Terms are added in the order of the query's labels, as in any other search.
        order = np.append(kets, met).argsort(kind="stable")
        return _Terms(
            found.sizes + np.bincount(owners[met] >> 32, minlength=len(queries)),
            np.append(found.rows, rows)[order],
            np.append(found.values, values)[order],
        )

    def answer(self, job: slice) -> BestMatches:
        queries, rows, scores = map(
            np.concatenate, zip(*map(self._candidates, self._passes(job)), strict=True)
        )
        scores = tidied(scores)
        # One integer orders the pairs by query and then by score, a query's own row first.
        keys = (queries - job.start + 1) << _SCORE_BITS
        keys -= np.rint(scores * SCORE_GRID).astype(np.int64) + (rows == queries) + 1
        # A plain sort is quick, and leaves only the best and their ties for the slow one.
        ordered = np.sort(keys)
        counts = np.bincount(queries - job.start, minlength=job.stop - job.start)
        kept = np.minimum(counts, self._top)
        lasts = (offsets_of(counts)[:-1] + kept - 1).repeat(counts)
        best = (keys <= ordered[lasts]).nonzero()[0]
        best = best[np.lexsort((rows[best], keys[best]))]
        best = best[ranges(keys[best].searchsorted(np.arange(len(kept)) << _SCORE_BITS), kept)]
        matches = Rows(offsets_of(kept), self._numbers[rows[best]], scores[best])
        return BestMatches(self._numbers[job], positive(matches))

    def _candidates(self, block: slice) -> tuple[Ints, Ints, Floats]:
        """Pairs of a query and a row, with their scores, among which are each query's best."""
        cells, scores = self._scores(block, terms := self._terms(block))
        floors = self._floors(scores, offsets_of(terms.sizes)[:-1], terms.sizes)
        at = (scores > floors.repeat(terms.sizes)).nonzero()[0]
        queries, rows = np.divmod(cells[at], self._width)
        return queries + block.start, rows, scores[at]

    def _floors(self, scores: Floats, starts: Ints, sizes: Ints) -> Floats:
        """For each query, a score that its `top` best are above.

        The highest scores of separate parts belong to different rows, so the k-th highest of them
        is at most the k-th best of all.
        """
        floors, parts = np.zeros(len(sizes)), _PARTS * self._top
        is_long = sizes >= parts
        if is_long.any():
            cuts = starts[is_long, None] + sizes[is_long, None] * np.arange(parts + 1) // parts
            # The spare last cut of each query keeps the short queries out of its last part.
            peaks = np.maximum.reduceat(scores[: cuts[-1, -1]], cuts.reshape(-1)[:-1])
            peaks = np.append(peaks, 0).reshape(cuts.shape)[:, :-1]
            floors[is_long] = np.maximum(np.sort(peaks)[:, -self._top] - SLACK, 0)
        return floors


class _ThresholdLists(_Lists):
    """A query puts off its commonest labels, whose lists are longest, until few rows are left."""

    def __init__(self, space: Space, least: float) -> None:
        self._least = least
        super().__init__(space)
        self._keys = self._rows.row_numbers().astype(np.int64) << 32 | self._rows.ids
        self._allowances = row_sums(self._put_off, self._put_off.weights())

    def _looked_up(self, rows: Rows) -> Rows:
        running = np.append(0, rows.weights().cumsum())
        so_far = running[1:] - running[rows.offsets[:-1]].repeat(rows.lengths())
        # Too little to make a match alone, even with the rounding error of so long a sum.
        is_put_off = so_far < self._least * 0.75 - 1e-6
        self._put_off = rows.keeping(is_put_off)
        return rows.keeping(~is_put_off)

    def matches(self, job: slice) -> tuple[Ints, Ints]:
        later, earlier = map(np.concatenate, zip(*map(self._pairs, self._passes(job)), strict=True))
        return self._numbers[later], self._numbers[earlier]

    def _pairs(self, block: slice) -> tuple[Ints, Ints]:
        cells, scores = self._scores(block, terms := self._terms(block))
        floors = np.maximum(self._least - self._allowances[block] - SLACK, 0)
        at = (scores > floors.repeat(terms.sizes)).nonzero()[0]
        later, earlier = np.divmod(cells[at], self._width)
        later += block.start
        is_earlier = earlier < later
        later, earlier, scores = later[is_earlier], earlier[is_earlier], scores[at[is_earlier]]
        rest = self._put_off.take(later)
        pairs = rest.row_numbers()
        found = positions_in(self._keys, earlier[pairs] << 32 | rest.ids)
        shared = np.minimum(rest.weights(), self._rows.weights()[found]) * (found >= 0)
        is_match = tidied(scores + sums_by(pairs, shared, len(later))) >= self._least
        return later[is_match], earlier[is_match]
