"""Listing holders without turning their labels into text."""

import numpy as np

from semantic_db.kernels.arrays import Bools
from semantic_db.store.packed.directory import Directory
from semantic_db.store.packed.kets import PackedKets
from semantic_db.store.rules import Rules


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


def _mark_holders(directory: Directory, rules: Rules, holds: Bools) -> None:
    if rules.table:
        holds[rules.table.holders[~np.frombuffer(rules.hidden, np.bool_)]] = True
    if rules.stamps:
        holds[directory.places_of(directory.labels.intern_texts(rules.stamps))] = True
