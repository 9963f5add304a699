"""An operator's regular rules as arrays, which never change."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Ints,
    balanced_blocks,
    offsets_of,
    positions_in,
    run_starts,
    stable_sort,
)
from semantic_db.kernels.coefficients import between, dense
from semantic_db.kernels.kets import ArrayKets
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.store.rules import RuleEntry
from semantic_db.values.kets import Kets
from semantic_db.values.labels import is_pattern

# A shorter row is handed out as a dict, which costs less than views of the arrays would.
SHORTEST_ARRAY_ROW = 32
_ENTRIES_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Table:
    """Row i is the rule of the label numbered `subjects[i]`. No row is empty.

    `ordinals` are the subjects' places in the known order, and ascend. `times` say when each first
    got this operator, and so order one label's rules.
    """

    labels: LabelTable
    subjects: Ints
    ordinals: Ints
    times: Ints
    rows: Rows
    # What a search has built from the rows, which is good for as long as they are.
    indexes: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.subjects)

    def row_of(self, ordinal: int) -> int:
        """-1 if there is none."""
        ordinals = self.ordinals.data
        row = bisect_left(ordinals, ordinal)
        return row if row < len(ordinals) and ordinals[row] == ordinal else -1

    def find(self, label: str) -> int:
        """`row_of`, for when the known order may have changed since."""
        subjects, rows = self._by_subject
        at = bisect_left(subjects.data, number := self.labels.find(label))
        return int(rows[at]) if at < len(rows) and subjects[at] == number else -1

    @cached_property
    def _by_subject(self) -> tuple[Ints, Ints]:
        return stable_sort(self.subjects)

    def kets(self, row: int) -> Kets:
        rows = self.rows
        start, end = rows.offsets.data[row : row + 2]
        own = between(rows.stored, start, end)
        coefficients = None if own is None else dense(own, end - start)
        kets = ArrayKets(self.labels, rows.ids[start:end], coefficients)
        return kets if end - start >= SHORTEST_ARRAY_ROW else kets.unpacked()

    @cached_property
    def is_general(self) -> Bools:
        """Which rows are the rules of general patterns, such as `|*>`."""
        labels = self.labels
        is_general: Bools = labels.buffer[labels.offsets[1:][self.subjects] - 1] == ord("*")
        is_general[is_general] = list(map(is_pattern, labels.texts(self.subjects[is_general])))
        return is_general

    @cached_property
    def patterns(self) -> set[str]:
        return set(self.labels.texts(self.subjects[self.is_general]))

    def where(self, chosen: Bools) -> "Table":
        if chosen.all():
            return self
        columns = self.subjects[chosen], self.ordinals[chosen], self.times[chosen]
        return Table(self.labels, *columns, self.rows.where(chosen))

    def part(self, rows: list[int], subjects: list[Ints]) -> "Table":
        """These rows, and those of these label numbers."""
        chosen = np.array(rows, np.intp)
        if any(each is self.subjects for each in subjects):
            return self
        if subjects:
            is_chosen = np.isin(self.subjects, np.concatenate(subjects), kind="table")
            is_chosen[chosen] = True
            return self.where(is_chosen)
        chosen.sort()
        columns = self.subjects[chosen], self.ordinals[chosen], self.times[chosen]
        return Table(self.labels, *columns, self.rows.take(chosen))

    def numbered_by(self, labels: LabelTable) -> "Table":
        """The same rows in the numbers of other labels. The ordinals then mean nothing."""
        if labels is self.labels:
            return self
        subjects, ids = (labels.translated(self.labels, x) for x in (self.subjects, self.rows.ids))
        return Table(labels, subjects, self.ordinals, self.times, self.rows.with_ids(ids))

    def subjects_besides(self, table: "Table | None", others: Collection[object]) -> Ints:
        """Its subjects that are neither in that table nor among the others."""
        taken = [self.labels.find_all([each for each in others if isinstance(each, str)])]
        taken += [table.subjects] if table else []
        return self.subjects[~np.isin(self.subjects, np.concatenate(taken), kind="table")]

    def without_rows(self, rows: Collection[int]) -> "Table":
        if not rows:
            return self
        is_kept = np.ones(len(self), np.bool_)
        is_kept[list(rows)] = False
        return self.where(is_kept)

    def entries(self, op: str) -> Iterator[RuleEntry]:
        texts = self.labels.texts
        for block in balanced_blocks(self.rows.offsets, _ENTRIES_AT_ONCE):
            rows = self.rows[block]
            kets = list(zip(texts(rows.ids), rows.weights().tolist(), strict=True))
            offsets = rows.offsets.tolist()
            for ordinal, time, label, own in zip(
                self.ordinals[block].tolist(),
                self.times[block].tolist(),
                texts(self.subjects[block]),
                map(slice, offsets, offsets[1:]),
                strict=True,
            ):
                yield RuleEntry(ordinal, time, op, label, (dict(kets[own]),))


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of each in turn, for `merged` to put in order."""
    subjects, ordinals, times = (
        np.concatenate([getattr(table, name) for table in tables])
        for name in ("subjects", "ordinals", "times")
    )
    rows = Rows.concatenate([table.rows for table in tables])
    return Table(tables[0].labels, subjects, ordinals, times, rows)


def merged(old: Table | None, new: Table, adds: Bools | None = None) -> Table:
    """A table from rows in the order they take effect. `adds` marks the new ones that are `+=>`.

    `new` may be in any order, and repeat a subject. A subject keeps the time of its first row.
    """
    if old and not new:
        return old
    if old:
        adds = None if adds is None else np.concatenate((np.zeros(len(old), np.bool_), adds))
        new = stacked([old, new])
    if (new.ordinals[1:] > new.ordinals[:-1]).all():
        return new
    ordinals, order = stable_sort(new.ordinals)
    firsts = run_starts(ordinals)
    # A subject's value is its last `=>`, or else its first rule, plus every `+=>` after that.
    begins_value = np.ones(len(order), np.bool_) if adds is None else ~adds[order]
    begins_value[firsts] = True
    last_beginning = np.maximum.reduceat(np.where(begins_value, np.arange(len(order)), 0), firsts)
    ends = np.append(firsts[1:], len(order))
    counted = np.arange(len(order)) >= last_beginning.repeat(ends - firsts)
    rows = new.rows.take(order[counted])
    if len(rows) > len(firsts):
        rows = rows.joined(offsets_of(ends - last_beginning)).merged()
    earliest = order[firsts]
    return Table(new.labels, new.subjects[earliest], ordinals[firsts], new.times[earliest], rows)


def overriding(table: Table, irregular: Sequence[RuleEntry]) -> tuple[Table, list[RuleEntry]]:
    """The table, with the times of the irregular rules that its rows replace; and the others."""
    rows = positions_in(table.ordinals, np.array([entry.ordinal for entry in irregular], np.int32))
    if (rows >= 0).any():
        times = table.times.copy()
        times[rows[rows >= 0]] = np.array([entry.time for entry in irregular])[rows >= 0]
        table = replace(table, times=times)
    return table, [entry for entry, row in zip(irregular, rows.tolist(), strict=True) if row < 0]


def differing_subjects(one: Table | None, other: Table | None) -> Ints:
    """The labels that do not have the same row in both, as the first that has rows numbers them."""
    if one is other or not (one or other):
        return np.zeros(0, np.int32)
    if not (one and other):
        return next(table.subjects for table in (one, other) if table)
    other = other.numbered_by(one.labels)
    _, ours, theirs = np.intersect1d(one.subjects, other.subjects, True, return_indices=True)
    is_as_long = one.rows.lengths()[ours] == other.rows.lengths()[theirs]
    a, b = one.rows.take(ours[is_as_long]), other.rows.take(theirs[is_as_long])
    unequal = ((a.ids != b.ids) | (a.weights() != b.weights())).nonzero()[0]
    same = np.delete(one.subjects[ours[is_as_long]], a.offsets.searchsorted(unequal, "right") - 1)
    every = np.concatenate((one.subjects, other.subjects))
    is_listed = np.append(np.ones(len(one), np.bool_), ~np.isin(other.subjects, one.subjects))
    return every[is_listed & ~np.isin(every, same)]


def same_time(time: int, count: int) -> Ints:
    """One time for rules that all have different subjects. It takes no memory."""
    return np.broadcast_to(np.int64(time), count)


def without_subjects(
    table: Table, irregular: Sequence[RuleEntry], subjects: Ints
) -> tuple[Table, list[RuleEntry]]:
    others = table.labels.intern_texts([entry.label for entry in irregular])
    is_kept = np.ones(len(table.labels), np.bool_)
    is_kept[subjects] = False
    return table.where(is_kept[table.subjects]), list(compress(irregular, is_kept[others].tolist()))


def with_subject_renamed(table: Table, old: str, new: str) -> Table:
    old_id, new_id = table.labels.intern_texts([old, new])
    return replace(table, subjects=np.where(table.subjects == old_id, new_id, table.subjects))
