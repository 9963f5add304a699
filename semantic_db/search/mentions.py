"""The labels that a context mentions, as a subject or in a value, and completing one of them."""

from collections.abc import Iterable, Iterator
from functools import partial
from heapq import nsmallest
from itertools import islice

import numpy as np

from semantic_db.kernels.arrays import Bools, Ints, blocks, positions_in
from semantic_db.search.name_scan import starting_with
from semantic_db.store.context import Context
from semantic_db.values.spelling import prefix_test

# Matches are ranked in batches of at least this many, so a common prefix ends the search early.
_RANKED_AT_ONCE = 4096


def is_mentioned(context: Context, label: str) -> bool:
    marks = _marks(context)
    return 0 <= (number := context.labels.find(label)) < len(marks) and bool(marks[number])


def labels_starting(context: Context, prefix: str, limit: int, op: str | None = None) -> list[str]:
    """Up to `limit` labels that start so, in any case and with or without their category.

    Those with a rule for `op` come first, and then the shortest. Of many thousands that match,
    only the first are ranked.
    """
    found = set(islice(filter(prefix_test(prefix), _may_start_with(context, prefix, op)), limit))

    def preference(label: str) -> tuple[bool, bool, int, str]:
        return label != prefix, op is None or not context.get(op, label), len(label), label

    return nsmallest(limit, found - {""}, preference)


def _may_start_with(context: Context, prefix: str, op: str | None) -> Iterator[str]:
    """The prefix itself if it is a label, then batches with the holders of `op` first."""
    if prefix and is_mentioned(context, prefix):
        yield prefix
    labels = context.labels
    for ids in _batches(context, prefix):
        order = np.lexsort((labels.spans(ids).lengths, ~_holds(context, ids, op)))
        yield from (text for text in map(labels.text, ids[order].tolist()) if text != prefix)


def _batches(context: Context, prefix: str) -> Iterator[Ints]:
    marks = _marks(context)
    everything = blocks(len(marks), _RANKED_AT_ONCE)
    runs: Iterable[Ints] = (np.arange(block.start, block.stop) for block in everything)
    batch: Ints = np.zeros(0, np.int64)
    for ids in starting_with(context.labels, prefix) if prefix else runs:
        ids = ids[ids < len(marks)]
        batch = np.concatenate((batch, ids[marks[ids]]))
        if len(batch) >= _RANKED_AT_ONCE:
            yield batch
            batch = batch[:0]
    yield batch


def _holds(context: Context, ids: Ints, op: str | None) -> Bools:
    if op is None:
        return np.zeros(len(ids), np.bool_)
    ordinals = context.known_order().ordinals_of(ids)
    is_irregular = np.isin(ordinals, [entry.ordinal for entry in context.irregular(op)])
    return (positions_in(context.rows(op).ordinals, ordinals) >= 0) | is_irregular


def _marks(context: Context) -> Bools:
    """By label number. The label table also keeps labels that no rule mentions any more."""

    def build() -> Bools:
        parts = [
            context.cached(("mentions", op), context.version_of(op), partial(_own, context, op))
            for op in context.tables(context.operators())
        ]
        marks = np.zeros(len(context.labels), np.bool_)
        for own in parts:
            marks[: len(own)] |= own
        return marks

    return context.cached("mentions", context.version, build)


def _own(context: Context, op: str) -> Bools:
    table, others = context.rows(op), context.irregular(op)
    values = (entry.rule for entry in others if isinstance(entry.rule, tuple))
    texts = [entry.label for entry in others] + [x for v in values for kets in v for x in kets]
    mentions = table.rows.ids, table.subjects, context.labels.intern_texts(texts)
    marks = np.zeros(len(context.labels), np.bool_)
    for mentioned in mentions:
        for block in blocks(len(mentioned)):
            marks[mentioned[block].astype(np.intp)] = True
    return marks
