"""The best rows of dense vectors for each of many queries, as work that another process can do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import Bools, Floats, Ints, blocks, marks_of, offsets_of
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.themes import DECIMALS, FLOOR, Vectors, products

_SCORES_AT_ONCE, _FEWEST_QUERIES, _MOST_QUERIES = 1 << 22, 16, 1 << 8
_RESCORED_AT_ONCE = 1 << 12


def query_blocks(queries: int, rows: int) -> list[slice]:
    size = _SCORES_AT_ONCE // max(rows, 1)
    return blocks(queries, min(max(size, _FEWEST_QUERIES), _MOST_QUERIES))


@dataclass(eq=False)
class Points:
    """Rows of length 1, which are compared by cosine."""

    vectors: Vectors
    # Rows may share a vector, and then this says which is each one's.
    which: Ints | None
    # As `groups_of` gives them.
    groups: Ints
    # The last group that was asked about, and the rows that are not in it.
    _outsiders: tuple[int, Ints] | None = None

    def vector(self, rows: int | Ints) -> Vectors:
        vectors: Vectors = self.vectors[rows if self.which is None else self.which[rows]]
        return vectors

    def cosines(self, row: int, rough: Vectors | None = None) -> Vectors:
        """Of every row with this one, from those of the vectors. They are 0 outside its group."""
        cosines = self.vectors @ self.vector(row) if rough is None else rough
        if self.which is not None:
            cosines = cosines.take(self.which)
        group = self.groups.item(row)
        if (outsiders := self._outsiders) is None or outsiders[0] != group:
            outsiders = self._outsiders = group, (self.groups != group).nonzero()[0]
        cosines[outsiders[1]] = 0
        return cosines

    def best(
        self, scores: Vectors, top: int | None, offered: Bools | None, query: Vectors | None = None
    ) -> tuple[Ints, Floats]:
        """`query` is the one vector that gave the scores, if one did."""
        if offered is not None:
            scores *= offered
        exactly = None if query is None else lambda rows: products(self.vector(rows), query)
        return best_rows(scores, top, exactly)

    def nearest(self, rows: Ints, top: int | None, offered: Bools | None, part: slice) -> Rows:
        """For a part of some rows, the best others with their scores."""
        queries = self.vector(rows[part])
        every = zip(rows[part].tolist(), queries, queries @ self.vectors.T, strict=True)
        return _packed(
            [self.best(self.cosines(x, rough), top, offered, q) for x, q, rough in every]
        )


class Predictions(NamedTuple):
    """Each user's best items. An item has a row of `basis`, and a user one of `queries`."""

    basis: Vectors
    groups: Ints
    queries: Vectors
    # The items that each user has, with their ratings.
    baskets: Rows
    top: int | None
    offered: Bools | None

    def best(self, part: slice) -> Rows:
        found, queries = [], self.queries[part]
        for user, rough in enumerate(queries @ self.basis.T, part.start):
            own = self.baskets[user : user + 1]
            if self.groups.any():
                rough *= marks_of(self.groups[own.ids[own.weights() != 0]], len(rough))[self.groups]
            rough[own.ids] = 0
            found.append(self._best(self.queries[user], rough))
        return _packed(found)

    def _best(self, query: Vectors, rough: Vectors) -> tuple[Ints, Floats]:
        """A score is a share of the best rating, or of the best prediction if that is higher."""
        highest = (rough >= max(rough.max(initial=0) - FLOOR, FLOOR)).nonzero()[0]
        best = float(products(self.basis[highest], query).max(initial=0))
        scale = 1 / max(round(best, 3) + 1e-3, 1)
        rough *= scale if self.offered is None else scale * self.offered
        return best_rows(rough, self.top, lambda rows: products(self.basis[rows], query) * scale)


def best_rows(
    rough: Vectors, top: int | None, exactly: Callable[[Ints], Floats] | None = None
) -> tuple[Ints, Floats]:
    """The best rows and their scores, given the `rough` ones, in which a barred row has 0.

    `exactly` scores some rows again in double precision, so that an answer does not depend on how
    many queries were multiplied at once, or on which processor.
    """
    least = FLOOR
    if top is not None and top < len(rough):
        least = max(least, np.partition(rough, -top)[-top] - FLOOR)
    rows = (rough >= least).nonzero()[0]
    scores = rough[rows].astype(np.float64)
    if exactly:
        for block in blocks(len(rows), _RESCORED_AT_ONCE):
            scores[block] = exactly(rows[block])
    scores = np.minimum(scores.round(DECIMALS), 1)
    order = (-scores).argsort(kind="stable")[:top]
    return rows[order], scores[order]


def _packed(found: list[tuple[Ints, Floats]]) -> Rows:
    rows, scores = zip(*found, strict=True)
    lengths = np.array(list(map(len, rows)), np.int64)
    return Rows(offsets_of(lengths), np.concatenate(rows), np.concatenate(scores))
