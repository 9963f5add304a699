"""Names compared by their themes, one with another or in an analogy."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from semantic_db import progress
from semantic_db.kernels.arrays import Bools, Ints, Spread, in_parallel, marks_of
from semantic_db.kernels.kets import ArrayKets, each_row
from semantic_db.kernels.nearest import Points, query_blocks
from semantic_db.kernels.themes import (
    DECIMALS,
    Vectors,
    directions,
    distinct_rows,
    groups_of,
    matrix_of,
    products,
    smoothed,
    unit,
)
from semantic_db.search.method import Method
from semantic_db.search.patterns import Patterns, largest
from semantic_db.search.ranking import Recaller
from semantic_db.search.sources import label_of, side_or_channel, version_of
from semantic_db.search.themes import compressed
from semantic_db.values.kets import Kets

# A document is averaged with its nearest: one for each so many documents, up to a limit.
_DOCUMENTS_PER_NEIGHBOUR, _MOST_NEIGHBOURS, _MOST_LANDMARKS = 100, 8, 10_000


class Themed(Patterns):
    """It answers as `Patterns` does, by the cosine of their projections onto the themes."""

    def __init__(self, machine: Recaller, method: Method) -> None:
        with progress.task(f"reading the patterns of {method.source}"):
            super().__init__(machine, method)
        context, rows, rare = machine.context, self.index.rows, self.index.excluded
        owners, features = self.sources.owners, self.sources.features
        if rare is None:
            themes, matrix, self._columns = compressed(context, method, rows, features)
        else:
            common = marks_of(owners[~rare], len(context.labels))
            themes, _, self._columns = compressed(context, method, rows.where(~rare), None, common)
            matrix = matrix_of(rows, self._columns, len(themes.features))
        self.count, self._basis = min(len(themes.strengths), method.themes), themes.basis
        self._groups = groups_of(matrix)[0]
        if method.counted_by:
            self._basis = themes.basis / np.sqrt(themes.strengths)
        which = None
        if features is not None and (shared := distinct_rows(matrix)):
            matrix, which = matrix[shared[0]], shared[1]
        vectors = directions(matrix, self._basis)
        neighbours = min(len(owners) // _DOCUMENTS_PER_NEIGHBOUR, _MOST_NEIGHBOURS)
        if method.counted_by:
            # A word is known by its neighbours, and also by whose neighbour it is.
            own = self._columns.take(owners, mode="clip")
            as_neighbours = unit(themes.basis[own[own >= 0]] * np.sqrt(themes.strengths))
            vectors[own >= 0] = unit(vectors[own >= 0] + as_neighbours)
        elif method.is_for_documents and neighbours > 1:
            vectors = smoothed(vectors, self._groups, neighbours, _MOST_LANDMARKS)
        self._points = Points(vectors, which, self._groups)

    @staticmethod
    def of(machine: Recaller, method: Method) -> "Themed":
        version = version_of(machine.context, method)
        return machine.context.cached(method, version, lambda: Themed(machine, method))

    def nearest(self, label: str, top: int | None, allowed: Bools | None = None) -> Kets:
        if (row := self.find(label)) < 0:
            return {}
        return self._best(self._points.cosines(row), top, allowed, self._points.vector(row))

    def nearest_to_each(
        self, labels: Sequence[str], top: int | None, allowed: Bools | None, spread: Spread | None
    ) -> Iterator[Kets]:
        """Each must have a pattern."""
        rows, owners = np.array(list(map(self.find, labels)), np.int32), self.sources.owners
        work = partial(self._points.nearest, rows, top, self._offered(allowed))
        for found in (spread or in_parallel)(work, query_blocks(len(rows), len(owners))):
            yield from each_row(self.index.labels, found.with_ids(owners[found.ids]))

    def nearest_to_all(self, labels: Sequence[str], top: int | None, allowed: Bools | None) -> Kets:
        """By their mean score. Each must have a pattern."""
        total = np.zeros(len(self._groups), np.float32)
        for label in labels:
            total += self._points.cosines(self.find(label))
        return self._best(total / len(labels), top, allowed)

    def score(self, a: str, b: str) -> float:
        """From -1 to 1."""
        return self._score(*self._pair(a, b))

    def terms(self, a: str, b: str, most: int | None = None) -> Kets:
        row, other = self._pair(a, b)
        if (score := self._score(row, other)) <= 0:
            return {}
        shared = self._terms(row, other)
        terms = shared.chosen(self._columns.take(shared.ids, mode="clip") >= 0)
        terms = terms or self._leanings(other, self._points.vector(row))
        scale, terms = score / (terms.weights().sum() or 1), largest(terms, most)
        return self._spelt(terms.ids, terms.weights() * scale)

    def answering(self, query: ArrayKets, top: int | None, allowed: Bools | None) -> Kets:
        """Themes blur a rare word, so half of the score is for holding the words themselves."""
        rows, exact = self.index.scores(query)
        if not len(rows):
            return {}
        scores = (self._points.vectors @ self._direction(query)).clip(0)
        scores *= np.isin(self._groups, self._groups[rows])
        scores[rows] += exact / exact.max()
        return self._best(scores / 2, top, allowed)

    def query_terms(self, query: ArrayKets, label: str) -> Kets:
        if shared := super().query_terms(query, label):
            return shared
        terms = self._leanings(self.find(label), self._direction(query))
        return self._spelt(terms.ids, terms.coefficients)

    def analogous(self, names: Sequence[str], top: int | None, allowed: Bools | None) -> Kets:
        """The answers to "A is to B as C is to what?". Each of the three must have a pattern.

        docs/similarity.md gives the formulas. Their divisors keep the scores below 1.
        """
        rows = list(map(self.find, names))
        like_a, like_b, like_c = map(self._points.cosines, rows)
        if self.sources.features is None:
            scores = (like_b - like_a + like_c) / 3
        else:
            links, most = self._joined_alike(self.sources.features, *rows)
            scores = like_b - 2 * like_a + 2.3 * like_b.clip(0) * like_c.clip(0) + links
            sharing, exact = self.index.scores(self._row(self.index.rows, rows[2]))
            scores[sharing] += 1.2 * np.sqrt(exact)
            scores *= ((self._groups == self._groups[rows[1]]) | (links > 0)) / (4.5 + most)
        scores[rows] = 0
        return self._best(scores, top, allowed)

    def sample(self, side: str, allowed: Bools | None, most: int) -> tuple[Ints, Vectors, int]:
        """The label numbers and vectors of a side's names, longest pattern first and no more than
        `most`; and how many there are.
        """
        owners, sides, kinds = self.sources.owners, self.sources.sides, self.method.kinds
        has_vector = np.asarray(self._points.vectors.any(axis=1))
        is_kept = has_vector if self._points.which is None else has_vector[self._points.which]
        if sides is not None:
            is_kept &= sides == (kinds.index(side) if side in kinds else -1)
        if (offered := self._offered(allowed)) is not None:
            is_kept &= offered
        rows = is_kept.nonzero()[0]
        chosen = rows[(-self.index.rows.lengths()[rows]).argsort(kind="stable")[:most]]
        return owners[chosen], self._points.vector(chosen), len(rows)

    def _joined_alike(self, features: Ints, a: int, b: int, c: int) -> tuple[Vectors, int]:
        """For each row, in how many directions C is joined to it by just the operators that join
        A to B; and the most that this could be.
        """
        owners, sides = self.sources.owners, self.sources.sides
        counts, most = np.zeros(len(owners), np.float32), 0
        of_a, of_c = (features[self._row(self.sources.patterns, row).ids] for row in (a, c))
        joining = side_or_channel(of_a[label_of(of_a) == owners[b]])
        for direction in np.unique(joining % 2):
            wanted = joining[joining % 2 == direction]
            own = of_c[side_or_channel(of_c) % 2 == direction]
            labels, which, every = np.unique(label_of(own), False, True, True)
            alike = np.bincount(which, np.isin(side_or_channel(own), wanted), len(labels))
            chosen = labels[(every == len(wanted)) & (alike == len(wanted))]
            counts += marks_of(chosen, len(self.index.labels))[owners]
            most += 1
        return counts if sides is None else counts * (sides == sides[b]), most

    def _offered(self, allowed: Bools | None) -> Bools | None:
        """By row, whether it may be an answer."""
        offered = None if allowed is None else allowed.take(self.sources.owners, mode="clip")
        if (excluded := self.index.excluded) is None:
            return offered
        return ~excluded if offered is None else offered & ~excluded

    def _best(
        self, scores: Vectors, top: int | None, allowed: Bools | None, query: Vectors | None = None
    ) -> Kets:
        rows, best = self._points.best(scores, top, self._offered(allowed), query)
        return ArrayKets(self.index.labels, self.sources.owners[rows], best)

    def _score(self, row: int, other: int) -> float:
        if min(row, other) < 0 or self._groups[row] != self._groups[other]:
            return 0.0
        product = products(self._points.vector(other), self._points.vector(row))
        return min(float(product.round(DECIMALS)), 1.0)

    def _parts(self, kets: ArrayKets) -> Vectors:
        """Each feature's part of their projection."""
        columns = self._columns.take(kets.ids, mode="clip")
        sizes = np.where(columns < 0, 0, kets.weights()).astype(np.float32)
        parts: Vectors = self._basis[columns] * sizes[:, None]
        return parts

    def _direction(self, kets: ArrayKets) -> Vectors:
        return unit(self._parts(kets).sum(axis=0))

    def _leanings(self, row: int, query: Vectors) -> ArrayKets:
        """For a row that shares no feature with a query: those of its own that lean towards it."""
        own = self._row(self.index.rows, row)
        terms = (self._parts(own) @ query).astype(np.float64)
        return ArrayKets(own.labels, own.ids[terms > 0], terms[terms > 0])
