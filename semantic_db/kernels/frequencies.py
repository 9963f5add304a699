"""Rows read as frequency lists, as `values.frequencies` defines them."""

from functools import cached_property

import numpy as np

from semantic_db.kernels.arrays import Floats, Ints, offsets_of, stable_sort
from semantic_db.kernels.measures import positive
from semantic_db.kernels.rows import Rows

# Sorting the kets by label costs about as much as this many passes over them.
_SCANS = 30


class FrequencyLists:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows = positive(rows)
        self._scans = 0
        # The logarithms of each row's largest and smallest coefficients, unless all are 1.
        self._extremes: Floats | None = None
        if rows.coefficients is not None and len(rows.ids):
            self._extremes = np.zeros((2, len(rows)))
            filled = rows.filled()
            for logs, pick in zip(self._extremes, (np.maximum, np.minimum), strict=True):
                logs[filled] = np.log2(pick.reduceat(rows.coefficients, rows.offsets[:-1][filled]))

    def normed(self, label: int) -> tuple[Ints, Floats]:
        """The rows that hold a label, and its normed class in each."""
        at = self._mentions(label)
        found = self._rows.offsets.searchsorted(at, "right") - 1
        if self._extremes is None:
            return found, np.ones(len(found))
        largest, smallest = self._extremes[:, found]
        classes = np.floor(0.5 + (largest - np.log2(self._rows.weights()[at])))
        return found, 1 - classes / (np.floor(0.5 + (largest - smallest)) + 1)

    def _mentions(self, label: int) -> Ints:
        self._scans += 1
        if self._scans <= _SCANS:
            return np.flatnonzero(self._rows.ids == label)
        starts, order = self._by_label
        if not 0 <= label < len(starts) - 1:
            return order[:0]
        return order[starts[label] : starts[label + 1]]

    @cached_property
    def _by_label(self) -> tuple[Ints, Ints]:
        return offsets_of(np.bincount(self._rows.ids)), stable_sort(self._rows.ids)[1].copy()
