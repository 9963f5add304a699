"""Grouping rows by chains of high `simm` scores, and merging them into running averages."""

import numpy as np

from semantic_db.kernels.all_pairs import Space, earlier_matches
from semantic_db.kernels.arrays import (
    Bools,
    Floats,
    Ints,
    offsets_of,
    ranges,
    run_starts,
    sort_pairs,
    sums_by,
)
from semantic_db.kernels.measures import (
    SIMM,
    row_sums,
    shares,
    single_ket_scores,
    single_kets,
    tidied,
)
from semantic_db.kernels.postings import SLACK
from semantic_db.kernels.rows import Rows
from semantic_db.values.similarity import CANCELLED, SCORE_GRID, as_factor, tidy_score

_MIX = np.uint64(0x9E3779B97F4A7C15)
# From this many terms, it pays to try to rule out a match without the commonest labels.
_MANY_TERMS = 2_000


def links(rows: Rows, least: float, matches_all: Bools) -> tuple[Ints, Ints]:
    """Later and earlier rows, in order: enough links to join the same groups at the same times."""
    if least <= 0:
        return np.arange(1, len(rows)), np.zeros(max(len(rows) - 1, 0), np.intp)
    if least > 1:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    # From the first row that matches anything onwards, there is only one group.
    star = int(matches_all.argmax()) if matches_all.any() else len(rows)
    others = np.flatnonzero(rows.filled() & (np.arange(len(rows)) != star) & matches_all.any())
    found = [(np.maximum(others, star), np.minimum(others, star))]
    found += _scored_links(rows[0:star], least)
    return sort_pairs(*map(np.concatenate, zip(*found, strict=True)))


def _scored_links(rows: Rows, least: float) -> list[tuple[Ints, Ints]]:
    rows, singles = shares(rows), single_kets(rows)
    # A label that one row holds adds to no score. Without those, many rows are copies.
    rows = _commonest_first(rows.keeping(np.bincount(rows.ids)[rows.ids] > 1))
    totals = row_sums(rows, rows.weights())
    originals = _originals(rows, singles)
    is_copy = (originals != np.arange(len(rows))) & (tidied(totals) >= least)
    found = [(is_copy.nonzero()[0], originals[is_copy])]
    space = Space(rows, SIMM, singles, is_copy | (totals < least - SLACK) | (totals == 0))
    leaders = np.arange(len(rows))
    for later, earlier in earlier_matches(space, least):
        found.append(_thinned(leaders, later, earlier))
    return found


def _commonest_first(rows: Rows) -> Rows:
    """With the labels renumbered from the most widely held, and each row in that order."""
    ranks = np.argsort(np.argsort(-np.bincount(rows.ids), kind="stable")).astype(np.int32)
    ids = ranks[rows.ids]
    order = np.argsort(rows.row_numbers().astype(np.int64) << 32 | ids)
    return Rows(rows.offsets, ids[order], rows.weights()[order])


def _originals(rows: Rows, singles: Floats) -> Ints:
    """For each row, the earliest that is the same. It is the row itself if hashes collide."""
    terms = (rows.ids.astype(np.uint64) * _MIX ^ rows.weights().view(np.uint64)) * _MIX
    terms ^= terms >> np.uint64(29)
    running = np.concatenate((np.zeros(1, np.uint64), (terms * _MIX).cumsum()))
    hashes = np.diff(running[rows.offsets]) + singles.view(np.uint64)
    _, firsts, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    own, originals, lengths = np.arange(len(rows)), firsts[inverse], rows.lengths()
    could_be = (lengths[originals] == lengths) & (singles[originals] == singles)
    originals = np.where(could_be, originals, own)
    theirs = rows.take(originals)
    differing = rows.row_numbers()[(theirs.ids != rows.ids) | (theirs.weights() != rows.weights())]
    originals[differing] = differing
    return originals


def _thinned(leaders: Ints, later: Ints, earlier: Ints) -> tuple[Ints, Ints]:
    """About one link from a row to each group. `leaders` points rows to earlier ones of theirs."""
    np.minimum.at(leaders, later, earlier)
    firsts = earlier
    while ((further := leaders[firsts]) != firsts).any():
        leaders[firsts] = leaders[further]
        firsts = leaders[firsts]
    later, firsts = sort_pairs(later, firsts)
    distinct = run_starts(later.astype(np.int64) << 32 | firsts)
    later, firsts = later[distinct], firsts[distinct]
    # Groups are merged only now, since these links must not see what later ones joined.
    np.minimum.at(leaders, later, firsts)
    np.minimum.at(leaders, firsts, leaders[later])
    return later, firsts


def averages(rows: Rows, least: float, matches_all: Bools) -> Rows:
    """Each row is added to the average most like it, times its score, or starts a new one.

    The coefficients must be small enough to add up.
    """
    blends = _Blends(rows, max(least, 1 / SCORE_GRID))
    for row, is_star in enumerate(matches_all.data):
        blends.take_in(row, bool(is_star))
    return blends.finish()


class _Blends:
    """A label has a *slot* for each row that holds it, which is as many as averages can need."""

    def __init__(self, rows: Rows, least: float) -> None:
        self._least = least
        self._offsets, self._ids = rows.offsets.data, rows.ids.astype(np.intp)
        self._weights = rows.weights()
        self._shares = np.maximum(self._weights, 0)
        totals = row_sums(rows, self._shares)
        self._shares /= np.where(totals > 0, totals, 1).repeat(rows.lengths())
        self._row_totals = totals.data

        self._starts = offsets_of(np.bincount(rows.ids))
        self._used = np.zeros(len(self._starts), np.intp)
        # For each slot: its average, the label's coefficient there, and the ket that brought it.
        self._owners = np.full(len(rows.ids), -1)
        self._values = np.zeros(len(rows.ids))
        self._origins = np.zeros(len(rows.ids), np.int32)

        # For each average: the sum of its positive coefficients, and its number of kets.
        self._count = 0
        self._totals, self._peaks = np.zeros(len(rows)), np.zeros(len(rows))
        self._lengths = np.zeros(len(rows), np.intp)
        self._scratch = np.zeros(len(rows), np.intp)
        self._first_filled: int | None = None
        self._first_star: int | None = None

    def take_in(self, row: int, is_star: bool) -> None:
        kets = slice(self._offsets[row], self._offsets[row + 1])
        if kets.start == kets.stop:
            self._count += 1
            return
        ids = self._ids[kets]
        used = self._used[ids]
        perfect = self._first_filled if is_star else self._first_star
        size = used.sum()
        if perfect is not None or (size and (size < _MANY_TERMS or self._may_match(kets, used))):
            slots = ranges(self._starts[ids], used)
            owners = self._owners[slots]
            best, score = self._best(kets, used, slots, owners)
            if perfect is not None and (score < 1 or perfect < best):
                best, score = perfect, 1.0
            if tidy_score(score) >= self._least:
                own = (owners == best).nonzero()[0]
                self._add(best, score, kets, slots[own], used.cumsum().searchsorted(own, "right"))
                return
        if self._first_filled is None:
            self._first_filled = self._count
        if is_star and self._first_star is None:
            self._first_star = self._count
        self._fill_slots(self._count, np.arange(kets.start, kets.stop), 1.0)
        self._totals[self._count] = self._peaks[self._count] = self._row_totals[row]
        self._count += 1

    def finish(self) -> Rows:
        slots = (self._owners >= 0).nonzero()[0]
        owners, origins = self._owners[slots], self._origins[slots]
        values = np.zeros(len(self._ids))
        values[origins] = self._values[slots]
        kets = sort_pairs(owners, origins)[1]
        offsets = offsets_of(self._lengths[: self._count])
        return Rows(offsets, self._ids[kets].astype(np.int32), values[kets])

    def _overlaps(self, shares: Floats, used: Ints, slots: Ints, owners: Ints) -> Floats:
        """Each average's score, at just one of its slots."""
        terms = np.maximum(self._values[slots], 0)
        terms /= np.maximum(self._totals[owners], 5e-324)
        np.minimum(terms, shares.repeat(used), out=terms)
        self._scratch[owners] = np.arange(len(owners))
        return sums_by(self._scratch[owners], terms, len(owners))

    def _may_match(self, kets: slice, used: Ints) -> bool:
        """False if the commonest labels could not make up for what the others lack."""
        order = np.argsort(-used)
        shares = self._shares[kets][order]
        skipped = int(shares.cumsum().searchsorted(self._least * 0.75))
        if not skipped:
            return True
        rest = order[skipped:]
        slots = ranges(self._starts[self._ids[kets][rest]], used[rest])
        scores = self._overlaps(shares[skipped:], used[rest], slots, self._owners[slots])
        return bool(scores.max(initial=0) + shares[:skipped].sum() >= self._least - SLACK)

    def _best(self, kets: slice, used: Ints, slots: Ints, owners: Ints) -> tuple[int, float]:
        """The earliest average with the highest score."""
        if not len(slots):
            return 0, 0.0
        scores = self._overlaps(self._shares[kets], used, slots, owners)
        if len(used) == 1:
            single = ((self._lengths[owners] == 1) & (scores > 0)).nonzero()[0]
            held, wanted = self._values[slots[single]], self._weights[kets.start]
            scores[single] = single_ket_scores(held, wanted)
        tidy = np.rint(scores * SCORE_GRID)
        tied = (tidy == tidy[tidy.argmax()]).nonzero()[0]
        best = tied[owners[tied].argmin()]
        return owners.item(best), as_factor(scores.item(best))

    def _add(self, owner: int, factor: float, kets: slice, slots: Ints, shared: Ints) -> None:
        """Add a row to an average, which has these slots for the row's `shared` kets."""
        weights = self._weights[kets]
        old = self._values[slots]
        new = self._values[slots] = old + factor * weights[shared]
        gain = (np.maximum(new, 0) - np.maximum(old, 0)).sum()
        if len(shared) < len(weights):
            is_new = np.ones(len(weights), np.bool_)
            is_new[shared] = False
            self._fill_slots(owner, is_new.nonzero()[0] + kets.start, factor)
            gain += factor * np.maximum(weights[is_new], 0).sum()
        total = self._totals[owner] + gain
        if total < self._peaks[owner] * CANCELLED:
            total = self._peaks[owner] = np.maximum(self._values[self._owners == owner], 0).sum()
        self._totals[owner], self._peaks[owner] = total, max(total, self._peaks[owner])

    def _fill_slots(self, owner: int, kets: Ints, factor: float) -> None:
        ids = self._ids[kets]
        used = self._used[ids]
        slots = self._starts[ids] + used
        self._used[ids] = used + 1
        self._owners[slots], self._origins[slots] = owner, kets
        self._values[slots] = factor * self._weights[kets]
        self._lengths[owner] += len(kets)
