"""A truncated singular value decomposition of sparse rows, and the dense ones that it gives."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semantic_db import progress
from semantic_db.kernels.arrays import Floats, Ints, blocks, distinct, for_each, in_parallel
from semantic_db.kernels.rows import Rows

# One vector or a row for each, in single precision, which halves the memory and the time.
Vectors = NDArray[np.floating[Any]]
# A scipy `csr_array`.
Matrix = Any

# Single precision leaves so many decimals of a score, and nothing of one below the floor.
DECIMALS = 6
FLOOR = 1e-5

_PASSES, _SPARE_THEMES, _SEED = 3, 16, 2016
# So many columns fill a line of the processor's cache.
_COLUMNS_AT_ONCE = 16
_ROWS_AT_ONCE = 1 << 12
_SCORES_AT_ONCE = 1 << 22
# A direction with less than this share of the largest one's square is rounding error.
_NOISE = 1e-12
_WEAKEST_THEME = 1e-3
# A group is large if it has this share of the entries.
_LARGE_SHARE = 1 / 5
_WORTH_SHARING = 3 / 4


def matrix_of(rows: Rows, columns: Ints, width: int) -> Matrix:
    """Each number goes into its column. One whose column is -1 is left out.

    The last column stands for all later numbers.
    """
    from scipy.sparse import csr_array

    kept = rows.with_ids(columns.take(rows.ids, mode="clip"))
    kept = kept.keeping(kept.ids >= 0)
    offsets = kept.offsets.astype(np.int32) if len(kept.ids) < 1 << 31 else kept.offsets
    return csr_array((kept.weights().astype(np.float32), kept.ids, offsets), (len(rows), width))


def decomposed(matrix: Matrix, count: int) -> tuple[Vectors, Vectors]:
    """V and the diagonal of Σ in matrix ≈ UΣVᵀ, by Halko, Martinsson and Tropp's randomised method.

    There are fewer than `count` themes if the matrix holds fewer.
    """
    if matrix.shape[0] >= matrix.shape[1]:
        return _right_vectors(matrix, count)
    # The time and the memory go with the length of the vectors that are sought.
    left, strengths = _right_vectors(turned := matrix.T.tocsr(), count)
    return _projected(turned, left / strengths), strengths


def _right_vectors(matrix: Matrix, count: int) -> tuple[Vectors, Vectors]:
    width = min(count + _SPARE_THEMES, min(matrix.shape) + 2) if matrix.nnz else 0
    sample, turned = np.empty((matrix.shape[1], width), np.float32), matrix.T

    def start(part: slice) -> None:
        shape = matrix.shape[0], part.stop - part.start
        noise = np.random.default_rng([_SEED, part.start]).random(shape, np.float32)
        sample[:, part] = turned @ np.subtract(noise, 0.5, out=noise)

    def sharpen(part: slice) -> None:
        sample[:, part] = turned @ (matrix @ np.ascontiguousarray(sample[:, part]))

    with progress.task("finding themes", _PASSES + 2) as task:
        for step in (start, *[sharpen] * _PASSES):
            for_each(step, blocks(sample.shape[1], _COLUMNS_AT_ONCE))
            squares, axes = _principal_axes(_gram(sample), _NOISE)
            sample = _times(sample, axes / np.sqrt(squares))
            task.advance()
        squares, axes = _principal_axes(_gram(sample, matrix), _WEAKEST_THEME**2)
        basis = np.ascontiguousarray(_times(sample, axes[:, :count]))
    return basis, np.sqrt(squares[:count]).astype(np.float32)


def decomposed_apart(matrix: Matrix, count: int) -> tuple[Vectors, Vectors]:
    """As `decomposed`, but each large group gets `count` themes of its own.

    Otherwise the side with more names, such as the films, would take nearly all of them.
    """
    rows, columns = groups_of(matrix)
    sizes = np.bincount(rows, np.diff(matrix.indptr), int(columns.max(initial=0)) + 1)
    is_large = sizes >= _LARGE_SHARE * max(matrix.nnz, 1)
    # The small groups go together; or with the largest, if they are small even so.
    rest = -1 if sizes[~is_large].sum() >= _LARGE_SHARE * matrix.nnz else sizes.argmax()
    parts = np.where(is_large, np.arange(len(sizes)), rest)
    if len(used := np.unique(parts[sizes > 0])) < 2:
        return decomposed(matrix, count)
    own_columns = [parts[columns] == part for part in used]
    found = [
        decomposed(matrix[parts[rows] == part][:, own], count)
        for part, own in zip(used, own_columns, strict=True)
    ]
    strengths = np.concatenate([each for _, each in found])
    basis, start = np.zeros((len(columns), len(strengths)), np.float32), 0
    for own, (vectors, _) in zip(own_columns, found, strict=True):
        basis[own, start : start + vectors.shape[1]] = vectors
        start += vectors.shape[1]
    return basis, strengths


def _gram(vectors: Vectors, matrix: Matrix | None = None) -> Floats:
    """The products of the columns with each other, or with a matrix those of `matrix @ vectors`."""
    vectors = vectors if matrix is None else np.ascontiguousarray(vectors)

    def part(block: slice) -> Floats:
        own = (vectors[block] if matrix is None else matrix[block] @ vectors).astype(np.float64)
        return own.T @ own

    count = len(vectors) if matrix is None else matrix.shape[0]
    return sum(in_parallel(part, blocks(count, _ROWS_AT_ONCE)), np.zeros((vectors.shape[1],) * 2))


def _principal_axes(gram: Floats, least_share: float) -> tuple[Floats, Floats]:
    """Its eigenvalues, largest first and without the negligible ones, and their vectors."""
    squares, axes = np.linalg.eigh(gram)
    kept = (squares > least_share * squares.max(initial=0)).nonzero()[0][::-1]
    return squares[kept], axes[:, kept]


def _times(vectors: Vectors, factor: Floats) -> Vectors:
    """The product, which is written over the vectors."""
    width, single = factor.shape[1], factor.astype(np.float32)

    def multiply(block: slice) -> None:
        vectors[block, :width] = vectors[block] @ single

    for_each(multiply, blocks(len(vectors), _ROWS_AT_ONCE))
    return vectors[:, :width]


def _projected(
    matrix: Matrix, basis: Vectors, finish: Callable[[Vectors], Vectors] = np.asarray
) -> Vectors:
    vectors = np.empty((matrix.shape[0], basis.shape[1]), np.float32)

    def project(block: slice) -> None:
        vectors[block] = finish(matrix[block] @ basis)

    for_each(project, blocks(len(vectors), _ROWS_AT_ONCE))
    return vectors


def directions(matrix: Matrix, basis: Vectors) -> Vectors:
    """Each row's projection, of length 1."""
    return _projected(matrix, basis, unit)


def distinct_rows(matrix: Matrix) -> tuple[Ints, Ints] | None:
    """Some rows, and for each row which of those has its direction; or None if that saves little.

    Most names in a link graph have just one link, and so share their direction with many others.
    """
    is_single = np.diff(matrix.indptr) == 1
    keys = np.arange(len(is_single), dtype=np.int32) + np.int32(matrix.shape[1])
    keys[is_single] = matrix.indices[matrix.indptr[:-1][is_single]]
    examples, which = distinct(keys)
    return (examples, which) if len(examples) < _WORTH_SHARING * len(keys) else None


def unit(vectors: Vectors) -> Vectors:
    """Each row at length 1, or all 0 if it is too short to have a direction."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Vectors = vectors / np.where(lengths > FLOOR, lengths, np.inf)
    return scaled


def groups_of(matrix: Matrix) -> tuple[Ints, Ints]:
    """A number for each row and for each column, which is shared by those that a chain of entries
    joins. Any score between two groups is only the error of the decomposition.
    """
    rows, width = Rows(matrix.indptr, matrix.indices), matrix.shape[1]
    columns, is_filled = rows.groups(width), rows.filled()
    groups = np.full(len(rows), width, np.int32)
    groups[is_filled] = columns[rows.ids[rows.offsets[:-1][is_filled]]]
    return groups, columns


def products(vectors: Vectors, query: Vectors) -> Floats:
    """In double precision."""
    return np.asarray(vectors @ query.astype(np.float64), np.float64)


def smoothed(vectors: Vectors, groups: Ints, neighbours: int, most_landmarks: int) -> Vectors:
    """Each row with the mean of its nearest added, at length 1.

    Those are sought among evenly spaced landmarks, which keeps the time linear in the rows.
    """
    step = -(-len(vectors) // most_landmarks)
    landmarks, theirs = np.ascontiguousarray(vectors[::step]), groups[::step]

    def smooth(block: slice) -> Vectors:
        scores = vectors[block] @ landmarks.T
        nearest = scores.argpartition(-neighbours)[:, -neighbours:]
        is_near = np.take_along_axis(scores, nearest, 1) > FLOOR
        is_near &= theirs[nearest] == groups[block, None]
        return unit(vectors[block] + (landmarks[nearest] * is_near[..., None]).mean(axis=1))

    parts = blocks(len(vectors), _SCORES_AT_ONCE // 4 // len(landmarks))
    with progress.task("placing each document among its neighbours", len(parts)) as task:
        new = np.empty_like(vectors)
        for block, part in zip(parts, in_parallel(smooth, parts), strict=True):
            new[block] = part
            task.advance()
    return new
