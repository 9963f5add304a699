"""Superpositions as label numbers, and the way there from dicts."""

from collections.abc import ItemsView, Iterable, Iterator, KeysView, Sequence, ValuesView
from itertools import chain
from typing import Protocol

import numpy as np

from semantic_db.kernels.arrays import Bools, Floats, Ints, distinct, distinct_floats, offsets_of
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.values.kets import Kets, LazyKets, overflow


class Labels(Protocol):
    """Gives labels numbers, as a `LabelTable` does."""

    def __len__(self) -> int: ...

    def texts(self, ids: Ints) -> list[str]: ...

    def find_all(self, labels: Iterable[str]) -> Ints: ...

    def intern_texts(self, labels: Iterable[str]) -> Ints: ...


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


class ArrayKets(LazyKets):
    __slots__ = ("_unpacked", "coefficients", "ids", "labels")

    def __init__(self, labels: LabelTable, ids: Ints, coefficients: Floats | None = None) -> None:
        self.labels = labels
        self.ids = ids
        self.coefficients = coefficients
        self._unpacked: dict[str, float] | None = None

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
        coefficients = None if self.coefficients is None else self.coefficients[start:stop]
        return ArrayKets(self.labels, self.ids[start:stop], coefficients)

    def scaled(self, factor: float) -> Kets:
        with np.errstate(over="ignore", invalid="ignore"):
            coefficients = self.weights() * factor
        if not np.isfinite(coefficients).all():
            raise overflow()
        return ArrayKets(self.labels, self.ids, coefficients)

    def chosen(self, which: Bools | Ints) -> "ArrayKets":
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
    coefficients = np.fromiter(chain.from_iterable(k.values() for k in superpositions), np.float64)
    return Rows(
        offsets_of(np.fromiter(map(len, superpositions), np.int64, len(superpositions))),
        labels.intern_texts(chain.from_iterable(superpositions)),
        None if (coefficients == 1).all() else coefficients,
    )


def distinct_kets(ids: Ints, coefficients: Floats | None) -> tuple[Ints, Floats, Ints]:
    """The label numbers and coefficients of the distinct kets, and which of them each ket is."""
    if coefficients is None:
        examples, which = distinct(ids)
        return ids[examples], np.ones(len(examples)), which
    _, sizes = distinct_floats(coefficients)
    _, examples, which = np.unique(sizes << 32 | ids, return_index=True, return_inverse=True)
    return ids[examples], coefficients[examples], which
