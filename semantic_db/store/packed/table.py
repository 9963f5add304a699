"""An operator's plain rules as arrays, which never change."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from semantic_db.kernels.arrays import Ints, balanced_blocks
from semantic_db.kernels.rows import Rows
from semantic_db.store import thresholds
from semantic_db.store.packed.directory import Directory
from semantic_db.store.packed.kets import PackedKets
from semantic_db.store.packed.search import Searcher
from semantic_db.values.kets import Kets, Value
from semantic_db.values.labels import is_pattern


class Table:
    """Row i is the rule of the label at place `holders[i]`. The places ascend; no row is empty."""

    def __init__(self, directory: Directory, holders: Ints, stamps: Ints, rows: Rows) -> None:
        self.directory = directory
        self.holders = holders
        self.stamps = stamps
        self.rows = rows
        self.searcher = Searcher(directory.labels, rows)

    def __len__(self) -> int:
        return len(self.holders)

    def row_of(self, label: str) -> int:
        place = self.directory.place_of(label)
        if place < 0:
            return -1
        holders = self.holders.data
        row = bisect_left(holders, place)
        return row if row < len(holders) and holders[row] == place else -1

    def subjects(self, rows: Ints | slice = slice(None)) -> Ints:
        """The label numbers of the holders of these rows."""
        return self.directory.ids[self.holders[rows]]

    def kets(self, row: int) -> Kets:
        rows = self.rows
        start, end = rows.offsets.data[row : row + 2]
        coefficients = None if rows.coefficients is None else rows.coefficients[start:end]
        kets = PackedKets(self.directory.labels, rows.ids[start:end], coefficients)
        return kets if end - start >= thresholds.LAZY_KETS else kets.unpacked()

    @cached_property
    def patterns(self) -> set[str]:
        """The holders that are general patterns."""
        labels = self.directory.labels
        subjects = self.subjects()
        ends_in_star = labels.buffer[labels.offsets[1:][subjects] - 1] == ord("*")
        return set(filter(is_pattern, labels.texts(subjects[ends_in_star])))

    def entries(self, op: str, hidden: bytes) -> Iterator[tuple[int, int, str, str, Value]]:
        """The place, stamp, operator, label and value of each row that is not hidden."""
        labels = self.directory.labels
        for block in balanced_blocks(self.rows.offsets, 4096):
            rows = self.rows[block]
            kets = list(zip(labels.texts(rows.ids), rows.weights().tolist(), strict=True))
            offsets = rows.offsets.tolist()
            columns = zip(
                hidden[block],
                self.holders[block].tolist(),
                self.stamps[block].tolist(),
                labels.texts(self.subjects(block)),
                map(slice, offsets, offsets[1:]),
                strict=True,
            )
            for is_hidden, place, stamp, label, own in columns:
                if not is_hidden:
                    yield place, stamp, op, label, (dict(kets[own]),)

    def rank(self, query: Value, top: int | None, hidden: bytearray | None) -> Kets:
        mask = None if hidden is None else np.frombuffer(hidden, np.bool_)
        rows, scores = self.searcher.rank(query, top, mask)
        return PackedKets(self.directory.labels, self.subjects(rows), scores)
