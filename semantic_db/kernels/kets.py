"""Superpositions as label numbers, and what an operator answers for each of many kets."""

from collections.abc import Callable, ItemsView, Iterable, Iterator, KeysView, Sequence, ValuesView
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Floats,
    Ints,
    distinct,
    distinct_floats,
    first_mentions,
    net_sums,
    offsets_of,
    ranges,
    sort_pairs,
)
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.values.kets import Kets, LazyKets, overflow
from semantic_db.values.numbers import levelled


class TextLabels:
    """Numbers for labels that are text already, and are needed for just one step."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._numbers)

    def texts(self, ids: Ints) -> list[str]:
        return list(map(list(self._numbers).__getitem__, ids.tolist()))

    def find_all(self, labels: Iterable[str]) -> Ints:
        return np.array([self._numbers.get(label, -1) for label in labels], np.int32)

    def intern_texts(self, labels: Iterable[str]) -> Ints:
        numbers = self._numbers
        return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int32)


Labels = LabelTable | TextLabels


class ArrayKets(LazyKets):
    __slots__ = ("_unpacked", "coefficients", "ids", "labels")

    def __init__(self, labels: LabelTable, ids: Ints, coefficients: Floats | None = None) -> None:
        self.labels = labels
        self.ids = ids
        self.coefficients = coefficients
        self._unpacked: dict[str, float] | None = None

    def __reduce__(self) -> tuple[type, tuple[Kets]]:
        """A pickle or a copy holds these labels, and not their whole table."""
        return dict, (self.unpacked(),)

    def unpacked(self) -> dict[str, float]:
        if self._unpacked is None:
            texts = self.labels.texts(self.ids)
            if self.coefficients is None:
                self._unpacked = dict.fromkeys(texts, 1.0)
            else:
                self._unpacked = dict(zip(texts, self.coefficients.tolist(), strict=True))
        return self._unpacked

    def weights(self) -> Floats:
        return np.ones(len(self.ids)) if self.coefficients is None else self.coefficients

    def sliced(self, start: int, stop: int) -> Kets:
        return self.chosen(slice(start, stop))

    def scaled(self, factor: float) -> Kets:
        with np.errstate(over="ignore", invalid="ignore"):
            coefficients = self.weights() * factor
        if not np.isfinite(coefficients).all():
            raise overflow()
        return ArrayKets(self.labels, self.ids, coefficients)

    def chosen(self, which: Bools | Ints | slice) -> "ArrayKets":
        coefficients = None if self.coefficients is None else self.coefficients[which]
        return ArrayKets(self.labels, self.ids[which], coefficients)

    def above_zero(self) -> Kets:
        return self if self.coefficients is None else self.chosen(self.coefficients > 0)

    def within(self, other: Kets) -> Kets:
        return self.chosen(marked(self.labels, other)[self.ids])

    def without(self, other: Kets) -> Kets:
        return self.chosen(~marked(self.labels, other)[self.ids])

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[str]:
        return iter(self.unpacked())

    def __getitem__(self, label: str) -> float:
        return self.unpacked()[label]

    def __contains__(self, label: object) -> bool:
        return label in self.unpacked()

    def keys(self) -> KeysView[str]:
        return self.unpacked().keys()

    def values(self) -> ValuesView[float]:
        return self.unpacked().values()

    def items(self) -> ItemsView[str, float]:
        return self.unpacked().items()


def as_arrays(labels: LabelTable, kets: Kets, intern: bool = False) -> ArrayKets:
    """The kets as numbers in this table. An unknown label is added if `intern`, or else is -1."""
    if isinstance(kets, ArrayKets) and kets.labels is labels:
        return kets
    ids = labels.intern_texts(kets) if intern else labels.find_all(kets)
    return ArrayKets(labels, ids, np.fromiter(kets.values(), np.float64, len(kets)))


def ids_in(labels: Labels, kets: Kets) -> Ints:
    """The numbers of the kets' labels, with -1 for those that have none."""
    return (
        kets.ids if isinstance(kets, ArrayKets) and kets.labels is labels else labels.find_all(kets)
    )


def kets_of(labels: Labels, ids: Ints, coefficients: Floats) -> Kets:
    if isinstance(labels, LabelTable):
        return ArrayKets(labels, ids, coefficients)
    return dict(zip(labels.texts(ids), coefficients.tolist(), strict=True))


def marked(labels: Labels, kets: Kets) -> Bools:
    """For each label number, whether the kets have it."""
    marks = np.zeros(len(labels) + 1, np.bool_)
    marks[ids_in(labels, kets)] = True
    return marks[:-1]


def rows_of(labels: Labels, superpositions: Sequence[Kets]) -> Rows:
    # A row from a forged snapshot may repeat a label, and so have fewer values than its length.
    values = [kets.values() for kets in superpositions]
    coefficients = np.fromiter(chain.from_iterable(values), np.float64)
    return Rows(
        offsets_of(np.fromiter(map(len, values), np.int64, len(values))),
        labels.intern_texts(chain.from_iterable(superpositions)),
        None if (coefficients == 1).all() else coefficients,
    )


def each_row(labels: LabelTable, rows: Rows) -> Iterator[ArrayKets]:
    weights = rows.weights()
    for start, end in pairwise(rows.offsets.tolist()):
        yield ArrayKets(labels, rows.ids[start:end], weights[start:end])


def added_rows(parts: Sequence[Rows]) -> Rows:
    """Row i is the sum of row i of each part."""
    stacked = Rows.concatenate(parts)
    interleaved = np.arange(len(stacked)).reshape(len(parts), -1).T.ravel()
    return stacked.take(interleaved).joined(np.arange(0, len(stacked) + 1, len(parts))).merged()


def distinct_kets(ids: Ints, coefficients: Floats | None) -> tuple[Ints, Floats, Ints]:
    """The label numbers and coefficients of the distinct kets, and which of them each ket is."""
    if coefficients is None:
        examples, which = distinct(ids)
        return ids[examples], np.ones(len(examples)), which
    _, sizes = distinct_floats(coefficients)
    _, examples, which = np.unique(sizes << 32 | ids, return_index=True, return_inverse=True)
    return ids[examples], coefficients[examples], which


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
            tied = ((own != 1) & (np.bincount(ranks)[ranks] > 1)).nonzero()[0]
            if len(tied):
                amounts[tied] = ask(self._chosen(tied, at_one=True))._first_amounts()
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


def with_prefixes(kets: ArrayKets, prefixes: list[str]) -> ArrayKets:
    """The sum, for each of some distinct prefixes in turn, of the labels that start with it."""
    labels, ids = kets.labels, kets.ids
    spans = labels.spans(ids)
    by_length: dict[int, dict[bytes, int]] = {}
    for number, prefix in enumerate(map(str.encode, prefixes)):
        by_length.setdefault(len(prefix), {})[prefix] = number
    numbers, positions = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for length, group in by_length.items():
        if len(long_enough := (spans.lengths >= length).nonzero()[0]):
            ordered = sorted(group)
            wanted = np.array(ordered, f"S{length}")
            heads = spans[long_enough].heads(length)
            nearest = wanted[:-1].searchsorted(heads)
            matches = wanted[nearest] == heads
            numbers.append(np.array([group[prefix] for prefix in ordered])[nearest[matches]])
            positions.append(long_enough[matches])
    _, found = sort_pairs(np.concatenate(numbers), np.concatenate(positions))
    distinct = found[first_mentions(found, len(ids))]
    return ArrayKets(labels, ids[distinct], np.bincount(found)[distinct].astype(np.float64))
