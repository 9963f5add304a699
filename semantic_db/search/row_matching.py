"""Searching one table by the relatives of `simm`, each in a pass over its arrays."""

import numpy as np

from semantic_db.kernels.arrays import Floats, Ints
from semantic_db.kernels.index import best_first, scan
from semantic_db.kernels.kets import ArrayKets, as_arrays
from semantic_db.kernels.measures import query_shares
from semantic_db.search.index import OperatorIndex
from semantic_db.store.table import Table
from semantic_db.values.kets import Kets, Value, positive


def rank(table: Table, hidden: bytearray, query: Value, is_scaled: bool, top: int | None) -> Kets:
    """The holders by overlap, or by unscaled similarity. A row meets only the first position."""
    labels, mask = table.labels, np.frombuffer(hidden, np.bool_)
    kets = as_arrays(labels, positive(query[0]))
    if not kets:
        return {}
    if is_scaled:
        rows, scores = scan(table.rows, *query_shares(kets.ids, kets.weights()), mask)
    else:
        rows, scores = _unscaled_scores(table, kets)
        scores[mask[rows]] = 0
    rows, scores = best_first(rows, scores / len(query), top)
    return ArrayKets(labels, table.subjects[rows], scores)


def _unscaled_scores(table: Table, kets: ArrayKets) -> tuple[Ints, Floats]:
    mentions = np.isin(table.rows.ids, kets.ids).nonzero()[0]
    rows = np.unique(table.rows.offsets.searchsorted(mentions, "right") - 1)
    part = table.rows.take(rows)
    # In this unit only the total of a row can overflow, and then its score is 0 anyway.
    unit = kets.weights().max()
    wanted = kets.weights() / unit
    # The spare last entry takes the labels that the table does not know.
    by_label = np.zeros(max(part.ids.max(initial=0), kets.ids.max()) + 2)
    by_label[kets.ids] = wanted
    with np.errstate(over="ignore"):
        held = np.maximum(part.weights(), 0) / unit
    row_of = part.row_numbers()
    shared = np.bincount(row_of, np.minimum(held, by_label[part.ids]))
    return rows, shared / np.maximum(np.bincount(row_of, held), wanted.sum())


def with_same_labels(index: OperatorIndex, kets: Kets, stars: bool) -> list[int]:
    """The rows that hold just these labels and, with `stars`, those that start with `*`."""
    table, hidden = index.table, index.hidden
    ids = as_arrays(table.labels, kets).ids
    rows = ((table.rows.lengths() == len(ids)) & ~np.frombuffer(hidden, np.bool_)).nonzero()[0]
    held = table.rows.take(rows).ids.reshape(len(rows), len(ids))
    rows = rows[np.isin(held, ids).all(axis=1)]
    if stars:
        rows = np.union1d(rows, index.searcher.starting_with(["*"], hidden)[0])
    return list(rows.tolist())


def holders_at(table: Table, rows: list[int]) -> Kets:
    return ArrayKets(table.labels, table.subjects[rows])
