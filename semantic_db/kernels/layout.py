"""Placing vectors in a plane so that near ones stay near, by the forces of McInnes's UMAP."""

import numpy as np
from numpy.typing import NDArray

from semantic_db.kernels.arrays import Floats, Ints, blocks, in_parallel
from semantic_db.kernels.themes import Vectors

# A point is a complex number.
_Points = NDArray[np.complex64]

_NEIGHBOURS, _STRANGERS, _ROUNDS, _SEED = 10, 30, 250, 2016
_ROWS_AT_ONCE = 256
_SPREAD, _LONGEST_PUSH, _STEP = 10, 4, 0.25


def laid_out(vectors: Vectors) -> Floats:
    """Two coordinates from 0 to 1 for each row. The same rows give the same places."""
    count, rng = len(vectors), np.random.default_rng(_SEED)
    if count < 2:
        return np.full((count, 2), 0.5)
    points = (
        _start(vectors) + rng.normal(0, 0.1, (count, 2)).astype(np.float32).view(np.complex64)[:, 0]
    )
    neighbours = _nearest(vectors, min(_NEIGHBOURS, max(count // 8, 1)))
    for turn in range(_ROUNDS):
        gaps = points[neighbours] - points[:, None]
        pulls = 2 * gaps / (1 + _squares(gaps))
        moves = pulls.sum(axis=1)
        # A pull acts on both ends.
        for unit, part in ((1, pulls.real), (1j, pulls.imag)):
            moves -= unit * np.bincount(neighbours.ravel(), part.ravel(), count).astype(np.float32)
        gaps = (
            points[:, None] - points[rng.integers(count, size=(count, _STRANGERS), dtype=np.int32)]
        )
        squares = _squares(gaps)
        sizes = np.minimum(
            4 / (1e-3 + squares) / (1 + squares), _LONGEST_PUSH / np.sqrt(squares + 1e-9)
        )
        moves += (gaps * sizes).sum(axis=1)
        points += moves * (_STEP * (1 - turn / _ROUNDS))
    places = np.column_stack((points.real, points.imag)).astype(np.float64)
    low, high = places.min(axis=0), places.max(axis=0)
    centred: Floats = (places - (low + high) / 2) / ((high - low).max() or 1) + 0.5
    return centred


def _start(vectors: Vectors) -> _Points:
    """Along the two principal axes, which keeps the large shapes."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    along = np.pad(centred @ axes[:, :2], ((0, 0), (0, 2 - min(len(axes), 2))))
    along *= _SPREAD / (np.abs(along).max() or 1)
    return np.asarray(along[:, 0] + 1j * along[:, 1], np.complex64)


def _nearest(vectors: Vectors, count: int) -> Ints:
    def find(block: slice) -> Ints:
        scores = vectors[block] @ vectors.T
        np.fill_diagonal(scores[:, block], -2)
        return np.sort(scores.argpartition(-count)[:, -count:])

    return np.concatenate(list(in_parallel(find, blocks(len(vectors), _ROWS_AT_ONCE))))


def _squares(gaps: _Points) -> Vectors:
    squares: Vectors = np.square(gaps.real) + np.square(gaps.imag)
    return squares
