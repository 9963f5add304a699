"""The part of a checkpoint that holds many rules of one operator, as arrays."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from semantic_db.files.loads import Load
from semantic_db.files.snapshot import packed, unpacked
from semantic_db.kernels.arrays import Ints, marks_of
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.excerpts import NO_RULES, Excerpt
from semantic_db.store.rules import Rule, Subject
from semantic_db.store.table import Table, differing_subjects, stacked

# Fewer rules are spelt out one by one, which also keeps their place among the other rules.
FEWEST_PACKED = 1_000


def pack(
    loads: list[Load], context: Context, op: str, now: Excerpt, spared: Iterable[Subject]
) -> tuple[Any, list[Load], Excerpt]:
    """The rows to log, if they are many, or else None. Then the loads and the rules again, with
    only those rows that must still be looked at one by one.
    """
    pair, labels, own = (context.name, op), context.labels, context.renumbered
    layers = [(own(load.replaced.get(pair, NO_RULES)), own(load.taught[pair])) for load in loads]
    excerpts = [now, *chain(*layers)]
    singles = chain([CONTEXT_LABEL], spared, *(each.singles for each in excerpts))
    base, rewritten, odd = _laid_over([(under.table, taught.table) for under, taught in layers])
    left = np.append(odd, labels.find_all(x for x in singles if type(x) is str))
    is_logged = marks_of(np.append(rewritten, differing_subjects(base, now.table)), len(labels))
    is_logged[left[left >= 0]] = False
    if len(ids := is_logged.nonzero()[0]) < FEWEST_PACKED:
        described, left = None, np.append(left, ids)
    else:
        tables = (_part(each, ids) for each in (base, now.table))
        described = [each and b64encode(packed(each)).decode() for each in tables]

    def cut_down(excerpt: Excerpt) -> Excerpt:
        return Excerpt(excerpt.singles, _part(excerpt.table, left))

    loads = [
        replace(load, replaced={pair: cut_down(under)}, taught={pair: cut_down(taught)})
        for load, (under, taught) in zip(loads, layers, strict=True)
    ]
    return described, loads, cut_down(now)


def _laid_over(layers: list[tuple[Table | None, Table | None]]) -> tuple[Table | None, Ints, Ints]:
    """From the rows that each load replaced and taught: the last to be taught for each subject.

    Also the subjects that a load wrote over. And those for which loading only the files may give
    another row, since a load forgot them, or changed a row that no earlier one had taught.
    """
    base, rewritten, odd = None, [_subjects(None)], [_subjects(None)]
    for under, taught in layers:
        replaced, own = _subjects(under), _subjects(taught)
        rewritten += [replaced, own[np.isin(own, _subjects(base))]]
        changed = differing_subjects(under, _part(taught, replaced))
        odd.append(replaced[~np.isin(replaced, own)])
        odd.append(differing_subjects(_part(under, changed), _part(base, changed)))
        earlier = _part(base, own, False)
        base = stacked([earlier, taught]) if earlier and taught else earlier or taught
    return base, np.concatenate(rewritten), np.concatenate(odd)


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


def _subjects(table: Table | None) -> Ints:
    return table.subjects if table else np.zeros(0, np.int32)


def _part(table: Table | None, ids: Ints, is_among: bool = True) -> Table | None:
    """The rows of these subjects, or of the others."""
    return (table.where(np.isin(table.subjects, ids) == is_among) or None) if table else None
