"""Some label numbers in an order, with the way back from each to its place in that order."""

from dataclasses import dataclass

import numpy as np

from semantic_db.kernels.arrays import Ints, first_mentions, gather


@dataclass(frozen=True)
class Numbering:
    ids: Ints
    # By label number, with -1 for none. Its last entry is spare, and stands for all later labels.
    _ordinals: Ints

    @classmethod
    def of_first(cls, count: int) -> "Numbering":
        """The first labels, each with its own number as its ordinal."""
        ordinals = np.arange(count + 1, dtype=np.int32)
        ordinals[-1] = -1
        return cls(ordinals[:-1], ordinals)

    def __len__(self) -> int:
        return len(self.ids)

    def ordinal(self, number: int) -> int:
        return self._ordinals.item(number) if number < len(self._ordinals) else -1

    def ordinals_of(self, ids: Ints) -> Ints:
        return gather(self._padded(ids), ids)

    def extended(self, ids: Ints) -> "Numbering":
        """With those of the labels that are new at the end, in order of first mention."""
        ordinals = self._padded(ids)
        distinct = ids[first_mentions(ids, len(ordinals))]
        new = distinct[ordinals[distinct] < 0]
        if not len(new):
            return self
        ordinals = ordinals.copy() if ordinals is self._ordinals else ordinals
        ordinals[new] = np.arange(len(self), len(self) + len(new), dtype=np.int32)
        return Numbering(np.concatenate((self.ids, new), dtype=np.int32), ordinals)

    def cut_back(self, count: int) -> "Numbering":
        return Numbering(self.ids[:count], np.where(self._ordinals < count, self._ordinals, -1))

    def replaced(self, old: int, new: int) -> "Numbering":
        ids, ordinals = self.ids.copy(), self._padded(np.array([new])).copy()
        ids[ordinals[old]] = new
        ordinals[[old, new]] = -1, ordinals[old]
        return Numbering(ids, ordinals)

    def _padded(self, ids: Ints) -> Ints:
        missing = int(ids.max(initial=-1)) + 2 - len(self._ordinals)
        if missing <= 0:
            return self._ordinals
        return np.concatenate((self._ordinals, np.full(missing, -1, np.int32)))
