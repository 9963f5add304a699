"""Operators as arrays, with their edits laid over their tables. The rules are left as they are."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import Ints, offsets_of, positions_in
from semantic_db.kernels.kets import ArrayKets, rows_of
from semantic_db.kernels.rows import Rows
from semantic_db.store.edits import OperatorRules
from semantic_db.store.order import KnownOrder
from semantic_db.store.rules import Rule, is_regular
from semantic_db.store.table import Table, merged
from semantic_db.values.kets import Kets


class Listing(NamedTuple):
    """Rules of several operators in `dump` order, each with a number that the caller gave it."""

    ordinals: Ints
    times: Ints
    tags: Ints
    rows: Rows

    @classmethod
    def of(cls, table: Table, tag: int) -> "Listing":
        return cls(
            table.ordinals, table.times, np.broadcast_to(np.int32(tag), len(table)), table.rows
        )

    @classmethod
    def merged(cls, parts: Sequence["Listing"]) -> "Listing":
        parts = [part for part in parts if len(part.ordinals)]
        if len(parts) < 2:
            none = np.zeros(0, np.int32)
            return parts[0] if parts else cls(none, none, none, Rows(offsets_of(none), none))
        ordinals, times, tags = (np.concatenate([part[n] for part in parts]) for n in range(3))
        order = np.lexsort((times, ordinals))
        rows = Rows.concatenate([part.rows for part in parts]).take(order)
        return cls(ordinals[order], times[order], tags[order], rows)

    def within(self, span: slice) -> "Listing":
        """Those whose labels lie in this span of the known order."""
        bounds = np.array([span.start, span.stop], self.ordinals.dtype)
        own = slice(*self.ordinals.searchsorted(bounds))
        return Listing(self.ordinals[own], self.times[own], self.tags[own], self.rows[own])


def tables_of(order: KnownOrder, operators: Mapping[str, OperatorRules]) -> dict[str, Table]:
    """Each operator's regular rules, edits included. All their labels are numbered in one step."""
    edits = {
        op: [edit for edit in rules.edits() if is_regular(edit[0], edit[1])]
        for op, rules in operators.items()
    }
    every = [edit for own in edits.values() for edit in own]
    labels, numbering = order.labels, order.arrays()
    subjects = labels.intern_texts([label for label, _, _ in every])
    ordinals = numbering.ordinals_of(subjects)
    times = np.array([time for _, _, time in every], np.int64)
    rows = rows_of(labels, [rule[0] for _, rule, _ in every if isinstance(rule, tuple)])
    tables, end = {}, 0
    for op, rules in operators.items():
        own = slice(end, end := end + len(edits[op]))
        edited = Table(labels, subjects[own], ordinals[own], times[own], rows[own])
        tables[op] = merged(rules.unedited(), edited)
    return tables


def listed(order: KnownOrder, operators: Sequence[OperatorRules], every: bool) -> ArrayKets:
    """The labels with a rule for every one of the operators, or for any, in known order."""
    numbering = order.arrays()
    counts = np.zeros(len(numbering), np.int32)
    edited = [label for rules in operators for label in rules.live_edits()]
    ordinals = numbering.ordinals_of(order.labels.intern_texts(edited))
    np.add.at(counts, ordinals, 1)
    for rules in operators:
        if table := rules.table:
            np.add.at(counts, np.delete(table.ordinals, rules.replaced_rows()), np.int32(1))
    if (empty_label := order.ordinal("")) >= 0:
        counts[empty_label] = 0
    return ArrayKets(order.labels, numbering.ids[counts >= (len(operators) if every else 1)])


def lookup(order: KnownOrder, rules: OperatorRules, ids: Ints) -> tuple[Rows, dict[int, Rule]]:
    """Each label's own rule as a row, which may be empty; and the irregular rules, by label number.

    The work grows with the labels asked about, and not with the operator.
    """
    labels, table, edited = order.labels, rules.table, rules.edited_labels()
    if table is None:
        own = Rows(np.zeros(len(ids) + 1, np.int64), ids[:0])
    elif np.array_equal(ids, table.subjects):
        own = table.rows
    else:
        ordinals = order.arrays().ordinals_of(ids)
        own = table.rows.take_within_reason(positions_in(table.ordinals, ordinals))
    if len(edited) < len(ids):
        numbers = labels.find_all(edited)
        at = np.isin(ids, numbers[numbers >= 0]).nonzero()[0]
    else:
        at = np.array([label in edited for label in labels.texts(ids)], np.bool_).nonzero()[0]
    if not len(at):
        return own, {}
    distinct, which = np.unique(ids[at], return_inverse=True)
    regular: list[Kets] = []
    irregular = {}
    for number, label in zip(distinct.tolist(), labels.texts(distinct), strict=True):
        rule = rules.get(label)
        regular.append(rule[0] if isinstance(rule, tuple) and is_regular(label, rule) else {})
        if rule and not regular[-1]:
            irregular[number] = rule
    source = np.arange(len(ids))
    source[at] = len(ids) + which
    both = Rows.concatenate([own, rows_of(labels, regular)])
    return both.take_within_reason(source), irregular
