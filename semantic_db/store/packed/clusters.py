"""Grouping and averaging an operator's rules on arrays."""

from collections.abc import Iterator, Mapping

import numpy as np

from semantic_db.kernels import averaging, linking
from semantic_db.kernels.measures import HUGE
from semantic_db.kernels.rows import Rows
from semantic_db.store import thresholds
from semantic_db.store.context import Context
from semantic_db.store.packed.kets import PackedKets
from semantic_db.store.packed.packing import Batch, learn_batch, next_stamps, pack, rows_of
from semantic_db.values.clusters import groups
from semantic_db.values.kets import Kets
from semantic_db.values.similarity import MATCH_ALL


class Answers:
    """A row for each holder, in known order. `evaluated` has those that no table can hold."""

    def __init__(self, context: Context, op: str, evaluated: Mapping[str, Kets]) -> None:
        self._context = context
        rules = pack(context, op)
        directory = self._directory = context.known.packed()
        labels = directory.labels
        # A memoizing rule has just become a plain one, and may be in the table by now.
        others = [holder for holder in evaluated if holder in rules.stamps]
        places = directory.places_of(labels.intern_texts(others))
        rows = rows_of(labels, [evaluated[holder] for holder in others])
        if table := rules.table:
            places = np.concatenate((table.holders, places))
            rows = Rows.concatenate([table.rows, rows]) if others else table.rows
        order = places.argsort(kind="stable")
        self._holders, rows = directory.ids[places[order]], rows.take(order)
        self._rows, filled = rows, rows.filled()
        self._matches_all = np.zeros(len(rows), np.bool_)
        self._matches_all[filled] = rows.ids[rows.offsets[:-1][filled]] == labels.find(MATCH_ALL)

    def groups(self, least: float) -> Iterator[Kets]:
        later, earlier = linking.links(self._rows, least, self._matches_all)
        linked = zip(later.data, earlier.data, strict=True)
        labels, holders = self._directory.labels, self._holders
        for members in groups(len(holders), linked):
            if len(members) < thresholds.LAZY_KETS:
                yield {labels.text(holders.item(member)): 1.0 for member in members}
            else:
                yield PackedKets(labels, holders[members])

    def learn_averages(self, least: float, prefix: str, dest: str) -> bool:
        """Gives False, with nothing learned, if sums of the coefficients might overflow."""
        if np.abs(self._rows.weights()).max(initial=0) > HUGE:
            return False
        rows = averaging.averages(self._rows, least, self._matches_all)
        filled = rows.filled()
        names = (f"{prefix}{number + 1}" for number in filled.nonzero()[0].data)
        holders = self._directory.admit(self._directory.labels.intern_texts(names))
        stamps = next_stamps(self._context, len(holders))
        learn_batch(self._context, dest, Batch(holders, stamps, rows.where(filled)))
        return True
