"""Making tables: from an operator's edits, and from many new rules at once."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Ints,
    offsets_of,
    positions_in,
    run_starts,
    stable_sort,
)
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import Context
from semantic_db.store.packed.directory import Directory
from semantic_db.store.packed.table import Table
from semantic_db.store.rules import Rule, Rules
from semantic_db.values.kets import Kets


class Batch(NamedTuple):
    """Rules for one operator, in the order they take effect. `adds` marks those that are `+=>`."""

    holders: Ints
    stamps: Ints
    rows: Rows
    adds: Bools | None = None


def is_packable(label: str, rule: Rule) -> bool:
    """Stored rules, sequences, a lone empty position and the empty label stay among the edits."""
    return isinstance(rule, tuple) and len(rule) == 1 and bool(rule[0]) and label != ""


def rows_of(labels: LabelTable, superpositions: Sequence[Kets]) -> Rows:
    coefficients = np.fromiter(chain.from_iterable(k.values() for k in superpositions), np.float64)
    return Rows(
        offsets_of(np.fromiter(map(len, superpositions), np.int64, len(superpositions))),
        labels.intern_texts(chain.from_iterable(superpositions)),
        None if (coefficients == 1).all() else coefficients,
    )


def pack(context: Context, op: str) -> Rules:
    """The operator's rules with no row hidden, and no edit that a table could hold."""
    directory = context.known.packed()
    rules = context.operators.get(op) or Rules()
    if rules.hidden_count or any(is_packable(*edit) for edit in rules.edits()):
        rules = context.operators[op] = _rebuilt(directory, rules, None)
    return rules


def learn_batch(context: Context, op: str, batch: Batch) -> None:
    """Learn every row. One that adds must not meet a stored rule or a sequence."""
    if len(batch.holders):
        rules = _rebuilt(context.known.packed(), context.operators.get(op) or Rules(), batch)
        rules.changed = context.clock = max(context.clock, int(batch.stamps.max()))
        context.operators[op] = rules


def next_stamps(context: Context, count: int) -> Ints:
    """One new stamp for rules that all have different labels. It takes no memory."""
    return np.broadcast_to(np.int64(context.clock + 1), count)


def _rebuilt(directory: Directory, rules: Rules, new: Batch | None) -> Rules:
    labels = directory.labels
    batches = []
    if table := rules.table:
        live = (~np.frombuffer(rules.hidden, np.bool_)).nonzero()[0]
        batches.append(Batch(table.holders[live], table.stamps[live], table.rows.take(live)))
    edits = dict(rules.edits())
    plain = {x: r[0] for x, r in edits.items() if isinstance(r, tuple) and is_packable(x, r)}
    if plain:
        holders = directory.places_of(labels.intern_texts(plain))
        stamps = np.array([rules.stamps[label] for label in plain])
        batches.append(Batch(holders, stamps, rows_of(labels, list(plain.values()))))
    holders, stamps, rows, _ = _settled([*batches, new] if new else batches)

    others = [label for label in edits if label not in plain]
    replaced = positions_in(holders, directory.places_of(labels.intern_texts(others))).tolist()
    if any(row >= 0 for row in replaced):
        stamps = stamps.copy()
    rebuilt = Rules(
        Table(directory, holders, stamps, rows) if len(holders) else None, rules.changed
    )
    for label, row in zip(others, replaced, strict=True):
        if row >= 0:
            stamps[row] = rules.stamps[label]
        else:
            rebuilt.put(label, edits[label], rules.stamps[label])
    return rebuilt


def _settled(batches: list[Batch]) -> Batch:
    """One row for each holder, in known order, with the stamp of its first rule."""
    holders, stamps, rows, adds = batches[0]
    if len(batches) > 1:
        holders = np.concatenate([batch.holders for batch in batches])
        stamps = np.concatenate([batch.stamps for batch in batches])
        rows = Rows.concatenate([batch.rows for batch in batches])
    if (holders[1:] > holders[:-1]).all():
        return Batch(holders, stamps, rows)
    adds = np.concatenate(
        [np.zeros(len(b.holders), np.bool_) if b.adds is None else b.adds for b in batches]
    )
    holders, order = stable_sort(holders)
    firsts = run_starts(holders)
    # A holder's value is its last `=>`, or else its first rule, plus every `+=>` after that.
    begins_value = ~adds[order]
    begins_value[firsts] = True
    last_beginning = np.maximum.reduceat(np.where(begins_value, np.arange(len(order)), 0), firsts)
    ends = np.append(firsts[1:], len(order))
    counted = np.arange(len(order)) >= last_beginning.repeat(ends - firsts)
    rows = rows.take(order[counted])
    if len(rows) > len(firsts):
        rows = rows.joined(offsets_of(ends - last_beginning)).merged()
    return Batch(holders[firsts], stamps[order[firsts]], rows)
