"""The part of a checkpoint that holds many rules of one operator, as arrays."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from semantic_db.files.snapshot import packed, unpacked
from semantic_db.kernels.arrays import Ints
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.excerpts import Excerpt
from semantic_db.store.rules import Rule, Subject
from semantic_db.store.table import Table, differing_subjects

# Fewer rules are spelt out one by one, which also keeps their place among the other rules.
FEWEST_PACKED = 1_000


def pack(base: Excerpt, now: Excerpt, spared: Iterable[Subject]) -> tuple[Any, list[Subject]]:
    """The rows that differ, if they are many, or else None; and the other subjects that differ."""
    table = now.table or base.table
    assert table
    singles = (x for x in (CONTEXT_LABEL, *spared, *base.singles, *now.singles) if type(x) is str)
    ids = differing_subjects(base.table, now.table)
    ids = ids[~np.isin(ids, table.labels.find_all(singles))]
    if len(ids) < FEWEST_PACKED:
        return None, now.differences(base)
    tables = [_part(each.table, ids) for each in (base, now)]
    base, now = (Excerpt(each.singles, _part(each.table, ids, False)) for each in (base, now))
    return [each and b64encode(packed(each)).decode() for each in tables], now.differences(base)


def unpack(context: Context, op: str, described: Any) -> Iterator[tuple[str, Rule, Rule]]:
    """Put in the packed rules. Those that have had another change since are left to the caller,
    each with what the files gave for it and what was packed.
    """
    labels = context.labels
    base, now = (each and unpacked("the log", b64decode(each), labels) for each in described)
    ids = np.concatenate([each.subjects for each in (base, now) if each])
    others = labels.intern_texts([entry.label for entry in context.irregular(op)])
    changed = differing_subjects(base, _part(context.rows(op), ids))
    changed = np.union1d(changed, others[np.isin(others, ids)])
    context.exchange(op, *(Excerpt({}, _part(each, changed, False)) for each in (base, now)))
    old, new = Excerpt({}, base), Excerpt({}, now)
    return ((label, old.get(label), new.get(label)) for label in labels.texts(changed))


def _part(table: Table | None, ids: Ints, is_among: bool = True) -> Table | None:
    """The rows of these subjects, or of the others."""
    return (table.where(np.isin(table.subjects, ids) == is_among) or None) if table else None
