"""A context's labels and its known order, as arrays."""

import numpy as np

from semantic_db.kernels.arrays import Ints, first_mentions, gather
from semantic_db.kernels.labels import LabelTable


class Directory:
    """`ids` gives the label number at each place, and `places` the reverse, with -1 for none."""

    def __init__(self) -> None:
        self.labels = LabelTable()
        self.ids: Ints = np.zeros(0, np.int32)
        self.places: Ints = np.zeros(0, np.int32)

    @classmethod
    def of(cls, labels: LabelTable, known: int) -> "Directory":
        """A directory in which the first `known` labels have their own numbers as places."""
        directory = cls()
        directory.labels = labels
        directory.ids = directory.places = np.arange(known, dtype=np.int32)
        return directory

    def __len__(self) -> int:
        return len(self.ids)

    def place_of(self, label: str) -> int:
        number = self.labels.find(label)
        return int(self.places[number]) if 0 <= number < len(self.places) else -1

    def places_of(self, ids: Ints) -> Ints:
        """The place of each label number, or -1."""
        if missing := len(self.labels) - len(self.places):
            self.places = np.concatenate((self.places, np.full(missing, -1, np.int32)))
        return gather(self.places, ids)

    def admit(self, ids: Ints) -> Ints:
        """The place of each label number. Those with none get one, in order of first mention."""
        distinct = ids[first_mentions(ids, len(self.labels))]
        new = distinct[self.places_of(distinct) < 0]
        if len(new):
            places = self.places.copy()
            places[new] = np.arange(len(self), len(self) + len(new), dtype=np.int32)
            self.ids, self.places = np.concatenate((self.ids, new)), places
        return self.places_of(ids)
