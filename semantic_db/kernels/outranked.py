"""Rows that a common label alone can never bring into anyone's best matches.

If every name has one of three tags, each has a third of the others as matches. But among rows with
the same common labels, one is *outranked* once `top` earlier ones have values at least as large.
Those score no less against any query with which it shares nothing else, and they win the ties.
"""

import numpy as np

from semantic_db.kernels.arrays import Bools, Floats, Ints
from semantic_db.kernels.rows import Rows

# Rows with more common labels than this are seldom alike in all of them.
_MOST_LABELS = 6


def outranked(common: Rows, kinds: Floats, merits: Ints, top: int) -> Bools:
    """Some of the outranked rows, given each one's kets with common labels.

    Only rows of one kind are compared. A row's merit counts as one more of its values.
    """
    found, lengths = np.zeros(len(common), np.bool_), common.lengths()
    for length in range(1, _MOST_LABELS + 1):
        rows = (lengths == length).nonzero()[0]
        part = common.take(rows)
        by_label = np.lexsort((part.ids, part.row_numbers()))
        keys = np.column_stack((part.ids[by_label].reshape(-1, length), kinds[rows]))
        values = np.column_stack((part.weights()[by_label].reshape(-1, length), merits[rows]))
        order = np.lexsort(keys.T)
        changes = (keys[order[1:]] != keys[order[:-1]]).any(axis=1).nonzero()[0] + 1
        edges = np.concatenate(([0], changes, [len(rows)]))
        for group in (np.diff(edges) > 2 * top).nonzero()[0].tolist():
            alike = order[edges[group] : edges[group + 1]]
            found[rows[alike]] = _below_earlier(values[alike], top)
    return found


def _below_earlier(values: Floats, top: int) -> Bools:
    """Each stretch of rows is compared with the `top` best before it, and is as long as those."""
    found, totals, start = np.zeros(len(values), np.bool_), values.sum(axis=1), top
    while start < len(values):
        least = values[np.argsort(totals[:start])[-top:]].min(axis=0)
        found[start : 2 * start] = (values[start : 2 * start] <= least).all(axis=1)
        start *= 2
    return found
