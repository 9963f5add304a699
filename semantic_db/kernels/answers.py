"""What an operator says of each of many kets, and the questions that built-ins ask about that."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Floats,
    Ints,
    distinct_floats,
    first_mentions,
    net_sums,
    ranges,
    sort_pairs,
)
from semantic_db.kernels.kets import ArrayKets, Labels, distinct_kets, ids_in, kets_of, marked
from semantic_db.kernels.rows import Rows
from semantic_db.values.kets import Kets, overflow
from semantic_db.values.rounding import levelled

KetTest = Callable[[str, float], bool]
# Gives each of some distinct labels its rank, from 0. Labels that tie have the same one.
Ranker = Callable[[list[str]], Sequence[int]]


class Answers:
    """A row for each of the *subjects*, which are the kets that were asked about."""

    def __init__(self, subjects: Kets, labels: Labels, rows: Rows) -> None:
        self.subjects = subjects
        self.labels = labels
        self.rows = rows

    def total(self) -> Kets:
        """All the answers added up."""
        return self._added(self.rows)

    def where_first(self, test: KetTest) -> Kets:
        """The subjects whose answer has a first ket, and one that passes a pure test.

        Subjects are above 0. For one below 1, the test gets the answer's coefficient over its own.
        """
        passes, firsts = self.rows.filled(), self._firsts()
        weights = firsts.coefficients
        if (own := self._own_coefficients()) is not None:
            with np.errstate(over="ignore"):
                weights = firsts.weights() / np.minimum(own[passes], 1.0)
        ids, weights, which = distinct_kets(firsts.ids, weights)
        verdicts = list(map(test, self.labels.texts(ids), weights.tolist()))
        passes[passes] = np.array(verdicts, np.bool_)[which]
        return self._chosen(passes.nonzero()[0])

    def where_any(self, wanted: Kets | None) -> Kets:
        """The subjects whose answer has one of these labels or, for None, any ket."""
        if wanted is None:
            return self._chosen(self.rows.filled().nonzero()[0])
        found = marked(self.labels, wanted)[self.rows.ids].nonzero()[0]
        return self._chosen(np.diff(found.searchsorted(self.rows.offsets)).nonzero()[0])

    def sorted_by_first(self, rank: Ranker, ask: Callable[[Kets], "Answers"]) -> Kets:
        """The subjects by the rank of their answer's first label. Those with none come first.

        Ties go by the first coefficient of the answer for the subject at 1, which `ask` can get.
        """
        ids, _, which = distinct_kets(self._firsts().ids, None)
        ranks = np.zeros(len(self.rows), np.int32)
        ranks[self.rows.filled()] = np.array(rank(self.labels.texts(ids)), np.int32)[which] + 1
        amounts = self._first_amounts()
        if (own := self._own_coefficients()) is not None:
            doubtful = ((own != 1) & (np.bincount(ranks)[ranks] > 1)).nonzero()[0]
            if len(doubtful):
                amounts[doubtful] = ask(self._chosen(doubtful, at_one=True))._first_amounts()
        return self._chosen(np.lexsort((amounts, ranks)))

    def common(self) -> Kets:
        """What every answer has, at its smallest coefficient if that is above 0."""
        smallest = np.full(len(self.labels), np.inf)
        np.minimum.at(smallest, self.rows.ids, self.rows.weights())
        ids = self.rows[0:1].ids
        ids = ids[(self._mention_counts()[ids] == len(self.rows)) & (smallest[ids] > 0)]
        return kets_of(self.labels, ids, smallest[ids])

    def union(self) -> Kets:
        """Each label at its largest coefficient, which is 0 where it is absent."""
        largest = np.where(self._mention_counts() == len(self.rows), -np.inf, 0.0)
        np.maximum.at(largest, self.rows.ids, self.rows.weights())
        ids = self.rows.ids[first_mentions(self.rows.ids, len(self.labels))]
        return kets_of(self.labels, ids, largest[ids] + 0.0)

    def unique(self) -> Rows:
        """Each answer with only the labels that no other has."""
        return self.rows.keeping(self._mention_counts()[self.rows.ids] == 1)

    def mentioning(self, targets: Kets) -> Kets:
        """The sum, for each target in turn, of the subjects whose answer has its label."""
        mentioned, rows = self._by_target
        ids = ids_in(self.labels, targets).astype(mentioned.dtype, copy=False)
        starts = mentioned.searchsorted(ids)
        found = rows[ranges(starts, mentioned.searchsorted(ids, "right") - starts)]
        if len(ids) == 1:
            return self._chosen(found, at_one=True)
        return self._added(Rows.of_single_kets(ids_in(self.labels, self.subjects)[found]))

    @cached_property
    def _by_target(self) -> tuple[Ints, Ints]:
        """Every mention's label number, ascending, beside its row."""
        mentioned, rows = sort_pairs(self.rows.ids, self.rows.row_numbers())
        return mentioned.copy(), rows.copy()

    def _own_coefficients(self) -> Floats | None:
        if isinstance(self.subjects, ArrayKets):
            return self.subjects.coefficients
        return np.fromiter(self.subjects.values(), np.float64, len(self.subjects))

    def _chosen(self, rows: Ints | Bools, at_one: bool = False) -> Kets:
        """The subjects of these rows."""
        subjects = self.subjects
        if isinstance(subjects, ArrayKets):
            return (
                ArrayKets(subjects.labels, subjects.ids[rows]) if at_one else subjects.chosen(rows)
            )
        labels = map(list(subjects).__getitem__, rows.tolist())
        return dict.fromkeys(labels, 1.0) if at_one else {x: subjects[x] for x in labels}

    def _mention_counts(self) -> Ints:
        return np.bincount(self.rows.ids, minlength=len(self.labels))

    def _firsts(self) -> Rows:
        """The first ket of each answer that has one."""
        starts, coefficients = self.rows.offsets[:-1][self.rows.filled()], self.rows.coefficients
        return Rows.of_single_kets(
            self.rows.ids[starts], None if coefficients is None else coefficients[starts]
        )

    def _first_amounts(self) -> Floats:
        """The levelled coefficient of each answer's first ket, or 0 if it has none."""
        amounts = self.rows.filled().astype(np.float64)
        if (coefficients := self._firsts().coefficients) is not None:
            distinct, which = distinct_floats(coefficients)
            amounts[amounts > 0] = np.array(list(map(levelled, distinct.tolist())))[which]
        return amounts

    def _added(self, rows: Rows) -> Kets:
        ids = rows.ids[first_mentions(rows.ids, len(self.labels))]
        sums = net_sums(rows.ids, rows.coefficients, len(self.labels))[ids]
        if not np.isfinite(sums).all():
            raise overflow()
        return kets_of(self.labels, ids, sums)
