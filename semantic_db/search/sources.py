"""Gathering each name's pattern from the rules: as they are, or read as links."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import (
    Floats,
    Ints,
    first_mentions,
    offsets_of,
    positions_in,
    stable_sort,
)
from semantic_db.kernels.kets import added_rows, rows_of
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.word_pairs import pair_keys
from semantic_db.search.method import Method
from semantic_db.search.ranking import Recaller
from semantic_db.store.context import Context
from semantic_db.store.rules import StoredRule
from semantic_db.values.kets import flatten, overflow
from semantic_db.values.labels import is_pattern


class Part(NamedTuple):
    """Rows that are not empty, with ascending keys that say whose they are."""

    keys: Ints
    rows: Rows

    def at(self, keys: Ints) -> Rows:
        """A row for each key, which is empty where there is none."""
        return self.rows.take(positions_in(self.keys, keys))


class Sum:
    """For each key, the sum of its rows in several parts. It is added up only when it is read."""

    def __init__(self, parts: list[Part]) -> None:
        self._parts = [part for part in parts if len(part.keys)] or parts[:1]
        lengths = np.zeros(max(int(part.keys.max(initial=0)) for part in parts) + 1, np.int64)
        for part in self._parts:
            lengths[part.keys] += part.rows.lengths()
        self.keys: Ints = lengths.nonzero()[0]
        # Where each row would start if the parts shared no label.
        self.offsets = offsets_of(lengths[self.keys])

    def __getitem__(self, block: slice) -> Rows:
        if len(self._parts) == 1:
            return self._parts[0].rows[block]
        return self.at(self.keys[block])

    def at(self, keys: Ints) -> Rows:
        return summed([part.at(keys) for part in self._parts])


def summed(parts: list[Rows]) -> Rows:
    """Row i is the sum of row i of each part."""
    rows = added_rows(parts) if len(parts) > 1 and len(parts[0]) else parts[0]
    if not rows.are_finite():
        raise overflow()
    return rows


@dataclass(frozen=True)
class Gathered:
    """Pattern i is that of the label numbered `owners[i]`."""

    owners: Ints
    patterns: Sum
    # What the numbers in a pattern stand for, or None if for labels. Each is a pair: a *channel*,
    # which is twice the operator's place in the method and 1 more for an in-link; and a label.
    features: Ints | None
    # Each owner's side, as its place in the method's `kinds`.
    sides: Ints | None


@dataclass(frozen=True)
class Sources(Gathered):
    """With what a revision needs. A name's *place* is where it is first met, when the holders are
    read and then their rules.
    """

    # The holders' label numbers, and their rules by ordinal.
    holders: Ints
    rules: Sum
    places: Ints
    # Under the keys of `patterns`, the label numbers of those that link to each name.
    inward: Part | None = None
    # Where each holder's rule starts among the places.
    starts: Ints | None = None


def side_or_channel(pairs: Ints) -> Ints:
    return pairs >> 32


def label_of(pairs: Ints) -> Ints:
    return pairs.astype(np.int32)


def gathered(machine: Recaller, method: Method) -> Gathered:
    return _apart(machine, method) if method.keeps_links_apart else _merged(machine, method)


def version_of(context: Context, method: Method) -> Hashable:
    """It differs whenever the patterns may."""
    if reads_other_rules(context, method):
        return context.version
    return context.version_of(*method.ops, *filter(None, [method.counted_by]))


def reads_other_rules(context: Context, method: Method) -> bool:
    """A stored rule may read any other rule."""
    return any(
        isinstance(entry.rule, StoredRule) and not is_pattern(entry.label)
        for op in method.ops
        for entry in context.irregular(op)
    )


def _merged(machine: Recaller, method: Method) -> Sources:
    outward = Sum([part for op in method.ops for part in _rules(machine, op)])
    labels, holders = machine.context.labels, machine.context.known_order().ids[outward.keys]
    if method.direction in (None, "out"):
        return Sources(holders, outward, None, None, holders, outward, np.arange(len(holders)))
    rows = outward[0 : len(holders)]
    # The holders come first and then the other targets, so no other operator affects the order.
    mentioned = np.concatenate((holders, rows.ids))
    names = mentioned[places := first_mentions(mentioned, len(labels))]
    key_of = np.empty(len(labels), np.int32)
    key_of[names] = np.arange(len(names), dtype=np.int32)
    inward = Part(*rows.inverted(holders, key_of, len(names)))
    links = Sum([inward] if method.direction == "in" else [Part(key_of[holders], rows), inward])
    owners, places = names[links.keys], places[links.keys]
    starts = len(holders) + rows.offsets
    return Sources(owners, links, None, None, holders, outward, places, inward, starts)


def _apart(machine: Recaller, method: Method) -> Gathered:
    names, features, weights = _ends(machine, method)
    names, firsts, which = np.unique(names, return_index=True, return_inverse=True)
    # By side, and then by first mention.
    order = np.lexsort((firsts, side_or_channel(names)))
    rows, edges = stable_sort(order.argsort()[which])
    features, ids = np.unique(features, return_inverse=True)
    patterns = Rows(
        offsets_of(np.bincount(rows, minlength=len(names))),
        ids[edges].astype(np.int32),
        None if weights is None else weights[edges],
    )
    sides = side_or_channel(names[order]) if method.sides else None
    every = Sum([Part(np.arange(len(names)), patterns)])
    return Gathered(label_of(names[order]), every, features, sides)


def _ends(machine: Recaller, method: Method) -> tuple[Ints, Ints, Floats | None]:
    """Each link from the ends that the direction asks for: its name, feature and coefficient."""
    parts = [(number, x) for number, op in enumerate(method.ops) for x in _rules(machine, op)]
    ordinals, order = stable_sort(np.concatenate([part.keys for _, part in parts]))
    rows = Rows.concatenate([part.rows for _, part in parts]).take(order)
    ops = np.array([n for n, _ in parts], np.int32).repeat([len(x.keys) for _, x in parts])
    ops = ops[order].repeat(rows.lengths())
    ends = machine.context.known_order().ids[ordinals].repeat(rows.lengths()), rows.ids
    kinds = {kind: number for number, kind in enumerate(method.kinds)}
    sides = np.zeros((len(method.ops), 2), np.int32)
    sides[: len(method.sides)] = np.reshape(
        [kinds[x] for own in method.sides for x in own], (-1, 2)
    )
    # Out-links are seen from end 0, and in-links from end 1.
    chosen = {"out": [0], "in": [1]}.get(method.direction or "", [0, 1])
    return (
        np.concatenate([pair_keys(sides[ops, end], ends[end]) for end in chosen]),
        np.concatenate([pair_keys(2 * ops + end, ends[1 - end]) for end in chosen]),
        None if rows.stored is None else np.tile(rows.weights(), len(chosen)),
    )


def _rules(machine: Recaller, op: str) -> list[Part]:
    """The rules by their holders' ordinals. A general rule, as for `|*>`, is no pattern."""
    context = machine.context
    others = [x for x in context.irregular(op) if x.label and not is_pattern(x.label)]
    # The rows are taken before a memoizing rule can add its answer to them.
    table = context.rows(op)
    values = {
        x.ordinal: kets for x in others if (kets := flatten(machine.answer(op, x.label, 1.0)))
    }
    evaluated = Part(np.array(list(values), np.int32), rows_of(table.labels, [*values.values()]))
    named = table.where(~table.is_general)
    return [evaluated, Part(named.ordinals, named.rows)]
