"""Which rows are joined by chains of `simm` scores at or above a threshold."""

import numpy as np

from semantic_db.kernels.all_pairs import earlier_matches
from semantic_db.kernels.arrays import Bools, Floats, Ints, run_starts, sort_pairs
from semantic_db.kernels.index import SLACK
from semantic_db.kernels.measures import SIMM, row_sums, tidied
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.space import Space

_MIX = np.uint64(0x9E3779B97F4A7C15)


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
    found += _scored_links(Space(rows[0:star], SIMM), least)
    return sort_pairs(*map(np.concatenate, zip(*found, strict=True)))


def _scored_links(space: Space, least: float) -> list[tuple[Ints, Ints]]:
    rows = space.rows
    # A label that one row holds adds to no score. Without those, many rows are copies.
    rows = space.rows = _commonest_first(rows.keeping(np.bincount(rows.ids)[rows.ids] > 1))
    totals = row_sums(rows, rows.weights())
    originals = _originals(rows, space.singles)
    is_copy = (originals != np.arange(len(rows))) & (tidied(totals) >= least)
    found = [(is_copy.nonzero()[0], originals[is_copy])]
    space.hidden = is_copy | (totals < least - SLACK) | (totals == 0)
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
