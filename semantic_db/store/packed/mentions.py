"""The labels that rules mention, searched by how they start without turning them into text."""

from collections.abc import Iterable, Iterator
from functools import partial
from weakref import ref

import numpy as np

from semantic_db.kernels.arrays import Bools, Ints, blocks
from semantic_db.kernels.labels import LabelTable
from semantic_db.store.context import Context
from semantic_db.store.packed.kets import PackedKets, packed_in
from semantic_db.store.packed.names import starting_with
from semantic_db.store.packed.table import Table
from semantic_db.store.rules import Rules
from semantic_db.values.kets import LazyKets

# Matches are ranked in batches of at least this many, so a common prefix ends the search early.
_RANKED_AT_ONCE = 4096


class PackedMentions:
    """A label table also keeps labels that no rule mentions any more, so these are marked."""

    def __init__(self, labels: LabelTable) -> None:
        self.labels = labels
        self.marks: Bools = np.zeros(len(labels), np.bool_)

    @classmethod
    def of(cls, texts: Iterable[str]) -> "PackedMentions":
        labels = LabelTable()
        labels.intern_texts(texts)
        mentions = cls(labels)
        mentions.marks[:] = True
        return mentions

    def may_start_with(self, prefix: str, rules: Rules | None) -> Iterator[str]:
        """The prefix itself if it is a label, then batches with the holders of `rules` first."""
        if 0 <= (exact := self.labels.find(prefix)) < len(self.marks) and self.marks[exact]:
            yield prefix
        for ids in self._batches(prefix):
            order = np.lexsort((self.labels.spans(ids).lengths, ~self._holds(ids, rules)))
            yield from map(self.labels.text, ids[order].tolist())

    def _batches(self, prefix: str) -> Iterator[Ints]:
        everything = blocks(len(self.marks), _RANKED_AT_ONCE)
        runs: Iterable[Ints] = (np.arange(block.start, block.stop) for block in everything)
        batch: Ints = np.zeros(0, np.int64)
        for ids in starting_with(self.labels, prefix) if prefix else runs:
            ids = ids[ids < len(self.marks)]
            batch = np.concatenate((batch, ids[self.marks[ids]]))
            if len(batch) >= _RANKED_AT_ONCE:
                yield batch
                batch = batch[:0]
        yield batch

    def _holds(self, ids: Ints, rules: Rules | None) -> Bools:
        if rules is None or not rules.table or rules.table.directory.labels is not self.labels:
            return np.zeros(len(ids), np.bool_)
        holders, places = rules.table.holders, rules.table.directory.places_of(ids)
        rows = holders.searchsorted(places.astype(holders.dtype))
        holds: Bools = holders.take(rows, mode="clip") == places
        return holds


def in_arrays(context: Context, values: list[LazyKets]) -> list[PackedMentions]:
    """What the context's tables and these values mention: one part for each label table."""
    parts: dict[LabelTable, PackedMentions] = {}

    def marks_for(labels: LabelTable) -> Bools:
        if labels not in parts:
            parts[labels] = PackedMentions(labels)
        return parts[labels].marks

    for op, rules in context.operators.items():
        if table := rules.table:
            version = ref(table), rules.hidden_count
            own = context.derived(("mentions", op), version, partial(_marks, table, rules.hidden))
            marks_for(table.directory.labels)[: len(own)] |= own
    for kets in values:
        if not isinstance(kets, PackedKets):
            kets = packed_in(LabelTable(), kets, intern=True)
        marks_for(kets.labels)[kets.ids] = True
    return list(parts.values())


def _marks(table: Table, hidden: bytearray) -> Bools:
    is_shown = ~np.frombuffer(hidden, np.bool_)
    ids = table.rows.ids
    if not is_shown.all():
        ids = ids[is_shown.repeat(np.diff(table.rows.offsets))]
    marks = np.zeros(len(table.directory.labels), np.bool_)
    for mentioned in (ids, table.directory.ids.take(table.holders[is_shown])):
        for block in blocks(len(mentioned)):
            marks[mentioned[block].astype(np.intp)] = True
    return marks
