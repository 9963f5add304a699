"""Grouping and averaging the holders of an operator by the `simm` of their flattened rules."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np

from semantic_db.kernels.clusters import averages, links
from semantic_db.kernels.kets import ArrayKets, rows_of
from semantic_db.kernels.measures import HUGE
from semantic_db.kernels.rows import Rows
from semantic_db.search.ranking import Recaller, evaluated
from semantic_db.values.kets import Kets, flatten, overflow
from semantic_db.values.similarity import MATCH_ALL


class Clustering:
    """A row for each holder, in known order."""

    def __init__(self, machine: Recaller, op: str) -> None:
        self._context = context = machine.context
        # The rows are taken before a memoizing rule can add its answer to them.
        table, others = context.rows(op), [x for x in context.irregular(op) if x.label]
        values = evaluated(machine, op, [entry.label for entry in others])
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
        later, earlier = links(self._rows, least, self._matches_all)
        linked = zip(later.data, earlier.data, strict=True)
        labels, holders = self._context.labels, self._holders
        for first, *others in _groups(len(holders), linked):
            if others:
                yield ArrayKets(labels, holders[[first, *others]])
            else:
                yield {labels.text(holders.item(first)): 1.0}

    def learn_averages(self, least: float, prefix: str, dest: str) -> None:
        """Learn the running averages of the rules, under `prefix` and their numbers from 1."""
        if np.abs(self._rows.weights()).max(initial=0) > HUGE:
            raise overflow()
        rows = averages(self._rows, least, self._matches_all)
        names = (f"{prefix}{number + 1}" for number in range(len(rows)))
        self._context.put_rows(dest, self._context.labels.intern_texts(names), rows)


def _groups(count: int, linked: Iterable[tuple[int, int]]) -> Iterator[list[int]]:
    """The groups that links join, given in order of their later ends.

    A newcomer goes to the end of the first group that it is linked to, and the others follow it.
    """
    # A group is a chain that starts at its earliest member, to which `leader` leads.
    leader, following = list(range(count)), [0] * count
    last = leader.copy()

    def first_of(member: int) -> int:
        while leader[member] != member:
            leader[member] = leader[leader[member]]
            member = leader[member]
        return member

    for newcomer, own in groupby(linked, itemgetter(0)):
        first, *others = sorted({first_of(earlier) for _, earlier in own})
        for joining in (newcomer, *others):
            following[last[first]] = joining
            leader[joining], last[first] = first, last[joining]
    for first in range(count):
        if leader[first] == first:
            members = [first]
            while member := following[members[-1]]:
                members.append(member)
            yield members
