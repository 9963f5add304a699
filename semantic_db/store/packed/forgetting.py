"""Leaving many labels out of operators in one step."""

from collections.abc import Iterator, Mapping
from itertools import compress

import numpy as np

from semantic_db.store.context import CONTEXT_LABEL
from semantic_db.store.forgetting import with_edits
from semantic_db.store.packed.directory import Directory
from semantic_db.store.packed.kets import packed_in
from semantic_db.store.packed.table import Table
from semantic_db.store.rules import Rules
from semantic_db.values.kets import Kets


def remainders(
    directory: Directory, operators: Mapping[str, Rules], kets: Kets
) -> Iterator[tuple[str, Rules]]:
    """Each operator without the rules of these labels. The rule that names the context stays."""
    labels, own_place = directory.labels, directory.place_of(CONTEXT_LABEL)
    # The spare last entry is for labels that have no place.
    spared = np.ones(len(directory) + 1, np.bool_)
    spared[directory.places_of(packed_in(labels, kets, intern=True).ids)] = False
    spares_context = bool(spared[own_place])
    for op, rules in operators.items():
        spared[own_place] = spares_context or not op
        rest = None
        if table := rules.table:
            kept = spared[table.holders] & ~np.frombuffer(rules.hidden, np.bool_)
            rest = Table(directory, table.holders[kept], table.stamps[kept], table.rows.where(kept))
        kept = spared[directory.places_of(labels.intern_texts(rules.stamps))]
        yield op, with_edits(Rules(rest or None), rules, compress(rules.stamps, kept.tolist()))
