"""Inverting operators: `inverse-op |target>` lists the holders whose rule mentions the target."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import (
    Ints,
    first_mentions,
    gather,
    offsets_of,
    stable_sort,
)
from semantic_db.kernels.kets import rows_of
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.rules import StoredRule
from semantic_db.store.table import Table
from semantic_db.values.labels import INVERSE_PREFIX


class _Links(NamedTuple):
    """An operator's mentions in `dump` order. A sequence may mention a target more than once."""

    ordinals: Ints
    times: Ints
    rows: Rows
    may_repeat: bool


def find_inverse(context: Context, op: str) -> None:
    _rebuild(context, [op], left_out={""})


def create_inverse(context: Context) -> None:
    """Invert every operator that is not itself an inverse, leaving out the context's own label."""
    had_rules = [*context.operators(), *context.former_operators()]
    ops = [op for op in had_rules if not op.startswith(INVERSE_PREFIX)]
    _rebuild(context, ops, left_out={"", CONTEXT_LABEL})


def _rebuild(context: Context, ops: list[str], left_out: Collection[str]) -> None:
    """Replace the plain rules of each inverse. Its general and stored rules stay."""
    links = {
        INVERSE_PREFIX + op: _links(context, op, table, left_out)
        for op, table in context.tables(ops).items()
    }
    used = {dest: each for dest, each in links.items() if len(each.ordinals)}
    stale = {dest: _stale(context, dest, links[dest]) for dest in links if context.count(dest)}
    if len(used) == 1:
        ((dest, only),) = used.items()
        with context.batch(only.rows.ids, [dest], 1):
            _learn(context, dest, only, None)
    elif used:
        targets, turns = _in_dump_order(context, used)
        with context.batch(targets, list(turns), len(targets)) as start:
            for dest, (ids, own) in turns.items():
                in_known_order = context.known_order().ordinals_of(ids).argsort()
                _learn(context, dest, used[dest], start + own[in_known_order])
    for dest, ids in stale.items():
        context.remove_rows(dest, ids)


def _links(context: Context, op: str, table: Table, left_out: Collection[str]) -> _Links:
    ordinals, times, rows = table.ordinals, table.times, table.rows
    sequences = [(x, x.rule) for x in context.irregular(op) if isinstance(x.rule, tuple)]
    if sequences:
        elements = rows_of(table.labels, [kets for _, rule in sequences for kets in rule])
        joined = elements.joined(offsets_of(np.array([len(rule) for _, rule in sequences])))
        ordinals = np.concatenate((ordinals, [entry.ordinal for entry, _ in sequences]))
        times = np.concatenate((times, [entry.time for entry, _ in sequences]))
        rows = Rows.concatenate([rows, joined])
    _, order = stable_sort(ordinals)
    is_used = rows.filled() & ~np.isin(ordinals, list(map(context.ordinal, left_out)))
    order = order[is_used[order]]
    return _Links(ordinals[order], times[order], rows.take(order), bool(sequences))


def _stale(context: Context, dest: str, links: _Links) -> Ints:
    """The holders of an inverse that are no longer targets."""
    holders = context.holders(dest).ids
    spared = context.labels.intern_texts([*context.patterns(dest), *_stored(context, dest)])
    stays = np.zeros(len(context.labels), np.bool_)
    stays[links.rows.ids] = stays[spared] = True
    return holders[~stays[holders]]


def _stored(context: Context, op: str) -> list[str]:
    return [x.label for x in context.irregular(op) if isinstance(x.rule, StoredRule)]


def _learn(context: Context, dest: str, links: _Links, times: Ints | None) -> None:
    """`times` are for the targets in known order."""
    known, rows = context.known_order(), Rows(links.rows.offsets, links.rows.ids)
    targets, inverse = rows.inverted(
        known.ids[links.ordinals], known.by_label(rows.ids), len(known)
    )
    inverse, subjects = (
        inverse.merged() if links.may_repeat else inverse,
        gather(known.ids, targets),
    )
    if stored := _stored(context, dest):
        has_own_rule = np.isin(subjects, context.labels.find_all(stored))
        inverse = inverse.keeping(~has_own_rule.repeat(inverse.lengths()))
    context.put_rows(dest, subjects, inverse, times=times)


def _in_dump_order(
    context: Context, links: Mapping[str, _Links]
) -> tuple[Ints, dict[str, tuple[Ints, Ints]]]:
    """Each operator's targets, as going through the rules of all the operators would meet them.

    Gives them all in that order; and for each inverse, by first use, its targets with their turns.
    """
    targets, ordinals, times = [], [], []
    for each in links.values():
        firsts = first_mentions(each.rows.ids, len(context.labels))
        rows = each.rows.offsets.searchsorted(firsts, "right") - 1
        targets.append(each.rows.ids[firsts])
        ordinals.append(each.ordinals[rows])
        times.append(each.times[rows])
    order = np.lexsort((np.concatenate(times), np.concatenate(ordinals)))
    turns = np.empty(len(order), np.int64)
    turns[order] = np.arange(len(order))
    own_turns = np.split(turns, np.cumsum([len(own) for own in targets[:-1]]))
    by_first_use = sorted(zip(links, targets, own_turns, strict=True), key=lambda each: each[2][0])
    return np.concatenate(targets)[order], {dest: (ids, own) for dest, ids, own in by_first_use}
