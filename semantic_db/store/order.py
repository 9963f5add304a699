"""The known order: each label that has ever had a rule in a context, numbered from 0."""

from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from semantic_db.kernels.arrays import Ints
    from semantic_db.kernels.labels import LabelTable, Numbering


class KnownOrder:
    """A label's number in it is its *ordinal*. It grows at the end, and only undoing cuts it back.

    Labels that come one at a time are in a dict. The arrays catch up when they are asked for.
    """

    def __init__(self) -> None:
        self._count = 0
        self._singles: dict[str, int] = {}
        self._arrays: Numbering | None = None

    @classmethod
    def of(cls, labels: "LabelTable", numbering: "Numbering") -> "KnownOrder":
        order = cls()
        order.labels, order._arrays, order._count = labels, numbering, len(numbering)
        return order

    def __len__(self) -> int:
        return self._count

    @cached_property
    def labels(self) -> "LabelTable":
        from semantic_db.kernels.labels import LabelTable

        return LabelTable()

    def offer_labels(self, labels: "LabelTable") -> None:
        vars(self).setdefault("labels", labels)

    def ordinal(self, label: str) -> int:
        """-1 if it has none."""
        ordinal = self._singles.get(label, -1)
        if ordinal >= 0 or self._arrays is None:
            return ordinal
        return self._arrays.ordinal(self.labels.find(label))

    def admit(self, label: str) -> None:
        if self.ordinal(label) < 0:
            self._singles[label] = self._count
            self._count += 1

    def admit_all(self, ids: "Ints") -> None:
        """New ordinals are given out in order of first mention."""
        (arrays := self.arrays()).extend(ids)
        self._count = len(arrays)

    def arrays(self) -> "Numbering":
        from semantic_db.kernels.labels import Numbering

        arrays = self._arrays = self._arrays or Numbering.of_first(0)
        if waiting := self._count - len(arrays):
            latest = list(islice(reversed(self._singles), waiting))[::-1]
            arrays.extend(self.labels.intern_texts(latest))
        return arrays

    def cut_back(self, count: int) -> None:
        singles = self._singles
        while singles and next(reversed(singles.values())) >= count:
            singles.popitem()
        if self._arrays is not None and len(self._arrays) > count:
            self._arrays = self._arrays.cut_back(count)
        self._count = count

    def with_renamed(self, old: str, new: str) -> "KnownOrder":
        """A copy in which `new`, which has no ordinal, has that of `old`."""
        arrays = self.arrays()
        old_id, new_id = self.labels.intern_texts([old, new]).tolist()
        return KnownOrder.of(self.labels, arrays.replaced(old_id, new_id))
