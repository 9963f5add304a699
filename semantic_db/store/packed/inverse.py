"""Inverting operators by one sort each."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import (
    Ints,
    first_mentions,
    gather,
    offsets_of,
    run_starts,
    sort_pairs,
    stable_sort,
)
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import Context
from semantic_db.store.packed.kets import PackedKets
from semantic_db.store.packed.packing import Batch, learn_batch, next_stamps, pack, rows_of
from semantic_db.store.rules import StoredRule


class _Links(NamedTuple):
    """An operator's mentions in `dump` order. A sequence may mention a target more than once."""

    holders: Ints
    stamps: Ints
    rows: Rows
    may_repeat: bool


def invert(
    context: Context, inverses: Mapping[str, str], left_out: Collection[str]
) -> dict[str, PackedKets]:
    """Learn the inverse of each operator under the name given for it, and give its targets."""
    directory = context.known.packed()
    links = {dest: _links(context, op, left_out) for op, dest in inverses.items()}
    links = {dest: each for dest, each in links.items() if len(each.holders)}
    stamps = _admit_in_dump_order(context, links) if len(links) > 1 else {}
    found = {}
    for dest in stamps or links:
        holders, _, rows, may_repeat = links[dest]
        targets, sources = sort_pairs(directory.admit(rows.ids), holders.repeat(rows.lengths()))
        starts = run_starts(targets)
        inverse = Rows(np.append(starts, len(targets)), gather(directory.ids, sources))
        own_stamps = stamps[dest] if stamps else next_stamps(context, len(starts))
        batch = Batch(targets[starts], own_stamps, inverse.merged() if may_repeat else inverse)
        learn_batch(context, dest, batch)
        found[dest] = PackedKets(directory.labels, gather(directory.ids, batch.holders))
    return found


def _links(context: Context, op: str, left_out: Collection[str]) -> _Links:
    rules = pack(context, op)
    directory = context.known.packed()
    sequences = {x: rule for x, rule in rules.edits() if not isinstance(rule, StoredRule)}
    elements = rows_of(directory.labels, [kets for rule in sequences.values() for kets in rule])
    rows = elements.joined(offsets_of(np.array(list(map(len, sequences.values())), np.int64)))
    holders = directory.places_of(directory.labels.intern_texts(sequences))
    stamps = np.array([rules.stamps[label] for label in sequences], np.int64)
    if table := rules.table:
        holders = np.concatenate((table.holders, holders))
        stamps = np.concatenate((table.stamps, stamps))
        rows = Rows.concatenate([table.rows, rows]) if sequences else table.rows
    _, order = stable_sort(holders)
    is_used = (rows.lengths() > 0) & ~np.isin(holders, list(map(directory.place_of, left_out)))
    order = order[is_used[order]]
    return _Links(holders[order], stamps[order], rows.take(order), bool(sequences))


def _admit_in_dump_order(context: Context, links: Mapping[str, _Links]) -> dict[str, Ints]:
    """Give out places and stamps as if the rules of all the operators were gone through in turn.

    The inverses come in order of first use, each with its stamps in its targets' known order.
    """
    directory = context.known.packed()
    targets, holders, stamps = [], [], []
    for each in links.values():
        firsts = first_mentions(each.rows.ids, len(directory.labels))
        rows = each.rows.offsets.searchsorted(firsts, "right") - 1
        targets.append(each.rows.ids[firsts])
        holders.append(each.holders[rows])
        stamps.append(each.stamps[rows])
    order = np.lexsort((np.concatenate(stamps), np.concatenate(holders)))
    directory.admit(np.concatenate(targets)[order])
    turns = np.empty(len(order), np.int64)
    turns[order] = np.arange(len(order)) + context.clock + 1
    own_turns = np.split(turns, np.cumsum([len(own) for own in targets[:-1]]))
    by_first_use = sorted(zip(links, targets, own_turns, strict=True), key=lambda each: each[2][0])
    return {dest: own[directory.places_of(ids).argsort()] for dest, ids, own in by_first_use}
