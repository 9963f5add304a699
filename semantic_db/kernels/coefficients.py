"""The coefficients of many kets, kept in whichever form takes least memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import Bools, Floats, Ints, offsets_of, ranges

# A position doubles the room that a coefficient takes, and slows every use of it.
_SPARSE_SHARE = 1 / 4


class Sparse(NamedTuple):
    """Only the coefficients that are not 1, with the ascending positions of their kets."""

    positions: Ints
    values: Floats


# None if they are all 1.
Coefficients = Floats | Sparse | None


def compact(coefficients: Coefficients) -> Coefficients:
    if not isinstance(coefficients, np.ndarray):
        return coefficients
    is_listed = coefficients != 1
    if np.count_nonzero(is_listed) > _SPARSE_SHARE * len(coefficients):
        return coefficients
    positions = is_listed.nonzero()[0]
    return _sparse(positions, coefficients[positions])


def dense(coefficients: Coefficients, count: int) -> Floats:
    """One for each of `count` kets."""
    if isinstance(coefficients, np.ndarray):
        return coefficients
    every = np.ones(count)
    if coefficients is not None:
        every[coefficients.positions] = coefficients.values
    return every


def listed(coefficients: Coefficients) -> Floats:
    """All but some that are 1, for a test that any 1 would pass."""
    if coefficients is None:
        return np.zeros(0)
    return coefficients.values if isinstance(coefficients, Sparse) else coefficients


def between(coefficients: Coefficients, start: int, end: int) -> Coefficients:
    if not isinstance(coefficients, Sparse):
        return None if coefficients is None else coefficients[start:end]
    positions, values = coefficients
    first, last = positions.searchsorted((start, end)).tolist()
    return _sparse(positions[first:last] - start if start else positions[:last], values[first:last])


def in_runs(sparse: Sparse, starts: Ints, offsets: Ints) -> Coefficients:
    """Those of some runs of kets, once run i has moved from `starts[i]` to `offsets[i]`."""
    firsts = sparse.positions.searchsorted(starts)
    counts = sparse.positions.searchsorted(starts + np.diff(offsets)) - firsts
    chosen, shifts = ranges(firsts, counts), (offsets[:-1] - starts).repeat(counts)
    return _sparse(sparse.positions[chosen] + shifts, sparse.values[chosen])


def remaining(coefficients: Coefficients, kept: Bools, dropped: Ints) -> Coefficients:
    """Those of the kets that are kept. `dropped` lists the others."""
    if not isinstance(coefficients, Sparse):
        return None if coefficients is None else coefficients[kept]
    stays = kept[coefficients.positions]
    positions, values = coefficients.positions[stays], coefficients.values[stays]
    return _sparse(positions - dropped.searchsorted(positions), values)


def end_to_end(parts: Sequence[Coefficients], counts: Sequence[int]) -> Coefficients:
    """Those of several runs, of so many kets each."""
    if len(parts) == 1 or all(part is None for part in parts):
        return parts[0] if parts else None
    starts = offsets_of(np.array(counts, np.int64)).tolist()
    if sum(len(listed(part)) for part in parts) > _SPARSE_SHARE * starts[-1]:
        every = np.empty(starts[-1])
        for part, start, count in zip(parts, starts, counts, strict=False):
            every[start : start + count] = dense(part, count)
        return every
    positions, values = [], []
    for part, start in zip(parts, starts, strict=False):
        if isinstance(part, np.ndarray):
            part = Sparse(own := (part != 1).nonzero()[0], part[own])
        if part is not None:
            positions.append(part.positions + start)
            values.append(part.values)
    return _sparse(np.concatenate(positions), np.concatenate(values))


def _sparse(positions: Ints, values: Floats) -> Sparse | None:
    return Sparse(positions, values) if len(positions) else None
