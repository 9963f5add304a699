"""Names compared by their themes, one with another or in an analogy."""

from collections.abc import Iterator, Sequence

import numpy as np

from semantic_db import progress
from semantic_db.kernels.arrays import Bools, Ints, blocks, marks_of
from semantic_db.kernels.kets import ArrayKets
from semantic_db.kernels.themes import (
    DECIMALS,
    Vectors,
    best_rows,
    directions,
    distinct_rows,
    groups_of,
    matrix_of,
    products,
    rough_scores,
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
        self._outsiders: tuple[int, Ints] = -1, owners[:0]
        if method.counted_by:
            self._basis = themes.basis / np.sqrt(themes.strengths)
        # Rows may share a vector, and then this says which is each one's.
        self._which: Ints | None = None
        if features is not None and (shared := distinct_rows(matrix)):
            matrix, self._which = matrix[shared[0]], shared[1]
        self._vectors = directions(matrix, self._basis)
        neighbours = min(len(owners) // _DOCUMENTS_PER_NEIGHBOUR, _MOST_NEIGHBOURS)
        if method.counted_by:
            # A word is known by its neighbours, and also by whose neighbour it is.
            own = self._columns.take(owners, mode="clip")
            as_neighbours = unit(themes.basis[own[own >= 0]] * np.sqrt(themes.strengths))
            self._vectors[own >= 0] = unit(self._vectors[own >= 0] + as_neighbours)
        elif method.is_for_documents and neighbours > 1:
            self._vectors = smoothed(self._vectors, self._groups, neighbours, _MOST_LANDMARKS)

    @staticmethod
    def of(machine: Recaller, method: Method) -> "Themed":
        version = version_of(machine.context, method)
        return machine.context.cached(method, version, lambda: Themed(machine, method))

    def nearest(self, label: str, top: int | None, allowed: Bools | None = None) -> Kets:
        if (row := self.find(label)) < 0:
            return {}
        return self._best(self._cosines(row), top, allowed, self._vector(row))

    def nearest_to_each(
        self, labels: Sequence[str], top: int | None, allowed: Bools | None
    ) -> Iterator[Kets]:
        """Each must have a pattern."""
        for block in blocks(len(labels)):
            queries = self._vector(rows := np.array(list(map(self.find, labels[block]))))
            every = zip(rows, queries, rough_scores(self._vectors, queries), strict=True)
            for row, query, rough in every:
                yield self._best(self._cosines(row, rough), top, allowed, query)

    def nearest_to_all(self, labels: Sequence[str], top: int | None, allowed: Bools | None) -> Kets:
        """By their mean score. Each must have a pattern."""
        total = np.zeros(len(self._groups), np.float32)
        for label in labels:
            total += self._cosines(self.find(label))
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
        terms = terms or self._leanings(other, self._vector(row))
        scale, terms = score / (terms.weights().sum() or 1), largest(terms, most)
        return self._spelt(terms.ids, terms.weights() * scale)

    def answering(self, query: ArrayKets, top: int | None, allowed: Bools | None) -> Kets:
        """Themes blur a rare word, so half of the score is for holding the words themselves."""
        rows, exact = self.index.scores(query)
        if not len(rows):
            return {}
        scores = (self._vectors @ self._direction(query)).clip(0)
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
        like_a, like_b, like_c = map(self._cosines, rows)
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
        has_vector = np.asarray(self._vectors.any(axis=1))
        is_kept = has_vector if self._which is None else has_vector[self._which]
        if sides is not None:
            is_kept &= sides == (kinds.index(side) if side in kinds else -1)
        if allowed is not None:
            is_kept &= allowed.take(owners, mode="clip")
        if self.index.excluded is not None:
            is_kept &= ~self.index.excluded
        rows = is_kept.nonzero()[0]
        chosen = rows[(-self.index.rows.lengths()[rows]).argsort(kind="stable")[:most]]
        return owners[chosen], self._vector(chosen), len(rows)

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

    def _vector(self, rows: int | Ints) -> Vectors:
        vectors: Vectors = self._vectors[rows if self._which is None else self._which[rows]]
        return vectors

    def _cosines(self, row: int, rough: Vectors | None = None) -> Vectors:
        """Of every row with this one, from those of the vectors. They are 0 outside its group."""
        cosines = self._vectors @ self._vector(row) if rough is None else rough
        if self._which is not None:
            cosines = cosines.take(self._which)
        if self._outsiders[0] != (group := self._groups.item(row)):
            self._outsiders = group, (self._groups != group).nonzero()[0]
        cosines[self._outsiders[1]] = 0
        return cosines

    def _best(
        self, scores: Vectors, top: int | None, allowed: Bools | None, query: Vectors | None = None
    ) -> Kets:
        """`query` is the one vector that gave the scores, if one did."""
        owners = self.sources.owners
        if self.index.excluded is not None:
            scores[self.index.excluded] = 0
        if allowed is not None:
            scores *= allowed.take(owners, mode="clip")
        exactly = None if query is None else lambda rows: products(self._vector(rows), query)
        rows, best = best_rows(scores, top, exactly)
        return ArrayKets(self.index.labels, owners[rows], best)

    def _score(self, row: int, other: int) -> float:
        if min(row, other) < 0 or self._groups[row] != self._groups[other]:
            return 0.0
        product = products(self._vector(other), self._vector(row))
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
