"""Themes: what patterns are compressed into, and when those of an earlier time will still do."""

from dataclasses import dataclass, replace
from json import dumps
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import Bools, Ints, first_mentions, positions_in
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.themes import Matrix, Vectors, decomposed, decomposed_apart, matrix_of
from semantic_db.kernels.word_pairs import pair_keys
from semantic_db.limits import MAX_THEME_FEATURES
from semantic_db.search.method import Method
from semantic_db.search.sources import label_of, side_or_channel
from semantic_db.store.context import Context

# Themes are found again once this share of the patterns' weight has moved.
_REBUILT_SHARE = 1 / 10
_SAMPLED_THEMES = 16
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Themes:
    """Row i of `basis` says how much of each theme `features[i]` has."""

    ops: tuple[str, ...]
    labels: LabelTable
    # Each is a channel and a label's number, as in `Gathered`.
    features: Ints
    basis: Vectors
    # The singular values.
    strengths: Vectors
    # Each feature's weight in all the patterns of that time, and last that of all other features.
    totals: Vectors

    def renumbered(self, labels: LabelTable, numbers: Ints) -> "Themes":
        """In the numbers of another table, without the features whose number there is -1."""
        ids = numbers[label_of(self.features)]
        features, kept = pair_keys(side_or_channel(self.features), ids), ids >= 0
        basis = self.basis if kept.all() else self.basis[kept]
        totals = self.totals[np.append(kept, True)]
        return Themes(self.ops, labels, features[kept], basis, self.strengths, totals)


class Compressed(NamedTuple):
    """Patterns as they are now, as a matrix with a column for each feature of the themes."""

    themes: Themes
    matrix: Matrix
    # The column of each number in the patterns, or -1. The last stands for all later numbers.
    columns: Ints


def kept_themes(context: Context) -> dict[str, Themes]:
    """By their method, as text. A snapshot holds them."""
    return context.cached("themes", None, dict)


def key_of(method: Method) -> str:
    return dumps(method._replace(is_plain=False))


def compressed(
    context: Context, method: Method, rows: Rows, features: Ints | None, taught: Bools | None = None
) -> Compressed:
    """With the kept themes, or else new ones.

    `taught` marks, by label, the only features to use, and comes with rows of only such names.
    """
    if features is None:
        features = np.arange(int(rows.ids.max(initial=-1)) + 1)
    kept, key = kept_themes(context), key_of(method)
    wanted = _commonest(rows, len(features), taught)
    if (old := kept.get(key)) and old.labels is context.labels:
        matrix = matrix_of(rows, columns := _columns(features, old.features), len(old.features))
        if _still_fit(old, method.themes, rows, matrix):
            new = wanted[columns[wanted] < 0][: MAX_THEME_FEATURES - len(old.features)]
            if not len(new):
                return Compressed(old, matrix, columns)
            if themes := _with_features(old, matrix, rows, features, features[new]):
                columns = _columns(features, themes.features)
                return Compressed(themes, matrix_of(rows, columns, len(themes.features)), columns)
    kept.pop(key, None)
    chosen = features[wanted]
    matrix = matrix_of(rows, columns := _columns(features, chosen), len(chosen))
    decompose = decomposed_apart if method.keeps_links_apart else decomposed
    basis, strengths = decompose(matrix, method.themes)
    kept[key] = Themes(method.ops, context.labels, chosen, basis, strengths, _totals(rows, matrix))
    return Compressed(kept[key], matrix, columns)


def _still_fit(themes: Themes, asked: int, rows: Rows, matrix: Matrix) -> bool:
    """Whether little weight has moved, and the themes explain nearly as much as they did."""
    # Themes that hold their patterns whole are few, and have no room for anything new.
    share = _REBUILT_SHARE if len(themes.strengths) >= asked else _ROUNDING
    if np.abs(_totals(rows, matrix) - themes.totals).sum() > share * themes.totals.sum():
        return False
    sample = slice(None, None, len(themes.strengths) // _SAMPLED_THEMES + 1)
    now, then = matrix @ themes.basis[:, sample], themes.strengths[sample]
    explained = np.square(now).sum(dtype=np.float64) / (np.square(then).sum() or 1)
    return bool(explained >= 1 - max(share, _ROUNDING**0.5))


def _with_features(
    themes: Themes, matrix: Matrix, rows: Rows, features: Ints, new: Ints
) -> Themes | None:
    """Each new feature is placed by the patterns that have it, as xᵀUΣ⁻¹.

    None if a pattern has only features that nothing can place.
    """
    added = matrix_of(rows, _columns(features, new), len(new))
    holders = np.diff(added.indptr).nonzero()[0]
    added, known = added[holders], matrix[holders]
    basis = added.T @ (known @ themes.basis) / np.square(themes.strengths)
    if not (np.diff(known.indptr) + abs(added) @ basis.any(axis=1)).all():
        return None
    every = np.append(themes.features, new)
    return replace(themes, features=every, basis=np.concatenate((themes.basis, basis)))


def _commonest(rows: Rows, count: int, allowed: Bools | None) -> Ints:
    """In order of first mention, which is the same from any file."""
    ids = rows.ids[first_mentions(rows.ids, count)]
    ids = ids if allowed is None else ids[allowed[ids]]
    if len(ids) <= MAX_THEME_FEATURES:
        return ids
    return ids[np.sort((-np.bincount(rows.ids)[ids]).argsort(kind="stable")[:MAX_THEME_FEATURES])]


def _columns(features: Ints, chosen: Ints) -> Ints:
    columns = np.full(len(features) + 1, -1, np.int32)
    columns[positions_in(features, chosen)] = np.arange(len(chosen))
    columns[-1] = -1
    return columns


def _totals(rows: Rows, matrix: Matrix) -> Vectors:
    totals = np.bincount(matrix.indices, np.abs(matrix.data), matrix.shape[1])
    return np.append(totals, np.abs(rows.weights()).sum() - totals.sum()).astype(np.float32)
