"""A superposition held as label numbers."""

from collections.abc import ItemsView, Iterator, KeysView, ValuesView

import numpy as np

from semantic_db.kernels.arrays import Floats, Ints
from semantic_db.kernels.labels import LabelTable
from semantic_db.values.kets import Kets, LazyKets, overflow


class PackedKets(LazyKets):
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
        return PackedKets(self.labels, self.ids[start:stop], coefficients)

    def scaled(self, factor: float) -> Kets:
        with np.errstate(over="ignore", invalid="ignore"):
            coefficients = self.weights() * factor
        if not np.isfinite(coefficients).all():
            raise overflow()
        return PackedKets(self.labels, self.ids, coefficients)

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


def packed_in(labels: LabelTable, kets: Kets, intern: bool = False) -> PackedKets:
    """The kets as numbers in this table. An unknown label is added if `intern`, or else is -1."""
    if isinstance(kets, PackedKets) and kets.labels is labels:
        return kets
    ids = labels.intern_texts(kets) if intern else labels.find_all(kets)
    return PackedKets(labels, ids, np.fromiter(kets.values(), np.float64, len(kets)))
