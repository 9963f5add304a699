"""Grouping and averaging the holders of an operator by the `simm` of their flattened rules."""

from collections.abc import Iterator

import numpy as np

from semantic_db.kernels import averaging, linking
from semantic_db.kernels.kets import ArrayKets, rows_of
from semantic_db.kernels.measures import HUGE
from semantic_db.kernels.rows import Rows
from semantic_db.search.ranking import Evaluate, evaluated
from semantic_db.store.context import Context
from semantic_db.values.clusters import groups
from semantic_db.values.kets import Kets, flatten, overflow
from semantic_db.values.similarity import MATCH_ALL


class Clustering:
    """A row for each holder, in known order."""

    def __init__(self, context: Context, op: str, evaluate: Evaluate) -> None:
        self._context = context
        # The rows are taken before a memoizing rule can add its answer to them.
        table, others = context.rows(op), [x for x in context.irregular(op) if x.label]
        values = evaluated(context, op, [entry.label for entry in others], evaluate)
        rows = Rows.concatenate(
            [table.rows, rows_of(table.labels, [flatten(v) for _, v in values])]
        )
        ordinals = np.concatenate((table.ordinals, np.array([x.ordinal for x in others], np.int32)))
        order = ordinals.argsort(kind="stable")
        self._holders, rows = context.known_order().ids[ordinals[order]], rows.take(order)
        self._rows, filled, star = rows, rows.filled(), table.labels.find(MATCH_ALL)
        self._matches_all = np.zeros(len(rows), np.bool_)
        self._matches_all[filled] = rows.ids[rows.offsets[:-1][filled]] == star

    def groups(self, least: float) -> Iterator[Kets]:
        """The holders that chains of scores of at least `least` join."""
        later, earlier = linking.links(self._rows, least, self._matches_all)
        linked = zip(later.data, earlier.data, strict=True)
        labels, holders = self._context.labels, self._holders
        for first, *others in groups(len(holders), linked):
            if others:
                yield ArrayKets(labels, holders[[first, *others]])
            else:
                yield {labels.text(holders.item(first)): 1.0}

    def learn_averages(self, least: float, prefix: str, dest: str) -> None:
        """Learn the running averages of the rules, under `prefix` and their numbers from 1."""
        if np.abs(self._rows.weights()).max(initial=0) > HUGE:
            raise overflow()
        rows = averaging.averages(self._rows, least, self._matches_all)
        names = (f"{prefix}{number + 1}" for number in range(len(rows)))
        self._context.put_rows(dest, self._context.labels.intern_texts(names), rows)
