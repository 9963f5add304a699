"""Listing holders, and picking out kets, without turning their labels into text."""

import numpy as np

from semantic_db.kernels.arrays import Bools, Ints, first_mentions, sort_pairs
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.spans import windows
from semantic_db.store.packed.directory import Directory
from semantic_db.store.packed.kets import PackedKets, packed_in
from semantic_db.store.rules import Rules
from semantic_db.values.kets import Kets


def listed(directory: Directory, chosen: list[Rules], every: bool) -> PackedKets:
    """The labels with a rule in every one of `chosen`, or in any, in known order."""
    is_listed = np.full(len(directory), every)
    for rules in chosen:
        holds = np.zeros(len(directory), np.bool_) if every else is_listed
        _mark_holders(directory, rules, holds)
        if every:
            is_listed &= holds
    if (empty_label := directory.place_of("")) >= 0:
        is_listed[empty_label] = False
    return PackedKets(directory.labels, directory.ids[is_listed])


def chosen_kets(kets: PackedKets, chosen: Bools | Ints) -> PackedKets:
    coefficients = None if kets.coefficients is None else kets.coefficients[chosen]
    return PackedKets(kets.labels, kets.ids[chosen], coefficients)


def marked(labels: LabelTable, kets: Kets) -> Bools:
    """For each label number, whether the kets have it."""
    marks = np.zeros(len(labels) + 1, np.bool_)
    marks[packed_in(labels, kets).ids] = True
    return marks[:-1]


def above_zero(directory: Directory, kets: Kets) -> PackedKets:
    packed = packed_in(directory.labels, kets, intern=True)
    return packed if packed.coefficients is None else chosen_kets(packed, packed.coefficients > 0)


def without(directory: Directory, kets: Kets, left_out: Kets) -> PackedKets:
    packed = packed_in(directory.labels, kets, intern=True)
    return chosen_kets(packed, ~marked(directory.labels, left_out)[packed.ids])


def holding(directory: Directory, kets: Kets, rules: Rules) -> PackedKets:
    packed = packed_in(directory.labels, kets, intern=True)
    holders = listed(directory, [rules], every=False)
    return chosen_kets(packed, marked(directory.labels, holders)[packed.ids])


def starting_with(directory: Directory, kets: Kets, prefixes: list[str]) -> PackedKets:
    """The sum of the labels that start with each prefix, in one pass for each length of prefix."""
    labels = directory.labels
    ids = packed_in(labels, kets, intern=True).ids
    spans = labels.spans(ids)
    by_length: dict[int, dict[bytes, int]] = {}
    for number, prefix in enumerate(map(str.encode, prefixes)):
        by_length.setdefault(len(prefix), {})[prefix] = number
    numbers, places = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for length, group in by_length.items():
        if len(long_enough := (spans.lengths >= length).nonzero()[0]):
            ordered = sorted(group)
            wanted = np.array(ordered, f"S{length}")
            heads = windows(labels.buffer, length)[spans.starts[long_enough]].view(wanted.dtype)
            nearest = wanted[:-1].searchsorted(heads)
            matches = wanted[nearest] == heads
            numbers.append(np.array([group[prefix] for prefix in ordered])[nearest[matches]])
            places.append(long_enough[matches])
    _, found = sort_pairs(np.concatenate(numbers), np.concatenate(places))
    distinct = found[first_mentions(found, len(ids))]
    return PackedKets(labels, ids[distinct], np.bincount(found)[distinct].astype(np.float64))


def _mark_holders(directory: Directory, rules: Rules, holds: Bools) -> None:
    if rules.table:
        holds[rules.table.holders[~np.frombuffer(rules.hidden, np.bool_)]] = True
    if rules.stamps:
        holds[directory.places_of(directory.labels.intern_texts(rules.stamps))] = True
