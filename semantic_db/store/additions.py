"""Rows that are added to a whole operator, and summed only when it is read.

A long run of additions then takes linear time, as with a `GrowingRule` for one label.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import Bools
from semantic_db.store.edits import OperatorRules
from semantic_db.store.order import KnownOrder
from semantic_db.store.table import Table, merged, stacked


class Additions(NamedTuple):
    """A table, and rows that wait to be added to it."""

    first: Table
    waiting: tuple[Table, ...]
    # By ordinal, whether any of them has a row.
    is_held: Bools
    kets: int

    @classmethod
    def to(cls, table: Table) -> "Additions":
        is_held = np.zeros(table.ordinals[-1] + 1, np.bool_)
        is_held[table.ordinals] = True
        return cls(table, (), is_held, len(table.rows.ids))

    def plus(self, new: Table) -> "Additions":
        is_held = np.zeros(max(len(self.is_held), int(new.ordinals.max()) + 1), np.bool_)
        is_held[: len(self.is_held)] = self.is_held
        is_held[new.ordinals] = True
        return Additions(self.first, (*self.waiting, new), is_held, self.kets + len(new.rows.ids))

    @property
    def is_due(self) -> bool:
        """Summing is paid for once the waiting kets outnumber the rest."""
        return self.kets > 2 * len(self.first.rows.ids)

    def summed(self) -> Table:
        every = stacked([self.first, *self.waiting])
        return merged(None, every, np.ones(len(every), np.bool_))


class GrowingRules(OperatorRules):
    """It can be counted as it is. Any other read, and any edit, has its table summed first."""

    def __init__(self, order: KnownOrder, additions: Additions, version: int) -> None:
        super().__init__(order, additions.first, version)
        del self.table
        self.additions: Additions | None = additions
        self.rebuilt_kets = additions.kets

    @cached_property
    def table(self) -> Table:  # type: ignore[override]
        assert self.additions
        self.table, self.additions = self.additions.summed(), None
        self.rebuilt_kets = len(self.table.rows.ids)
        return self.table

    def __len__(self) -> int:
        if self.additions is None:
            return super().__len__()
        return int(np.count_nonzero(self.additions.is_held))

    @property
    def kets(self) -> int:
        return super().kets if self.additions is None else self.additions.kets
