"""The patterns that names are compared by: rules added together, or read as links."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Ints,
    balanced_blocks,
    first_mentions,
    in_parallel,
    offsets_of,
    positions_in,
)
from semantic_db.kernels.kets import ArrayKets, added_rows, rows_of
from semantic_db.kernels.measures import MEASURES, SIMM, Measure, row_sums
from semantic_db.kernels.rows import Rows
from semantic_db.search.index import Index
from semantic_db.search.method import Method
from semantic_db.search.ranking import Recaller
from semantic_db.search.weights import Frequencies, weighting
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, flatten, overflow
from semantic_db.values.labels import is_pattern
from semantic_db.values.similarity import tidy_score

# A counted name that occurs less often is no answer.
MIN_OCCURRENCES = 5

_BLOCK_KETS = 1 << 18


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
    if rows.coefficients is not None and not np.isfinite(rows.coefficients).all():
        raise overflow()
    return rows


class Sources(NamedTuple):
    """What patterns were made from. A name's *place* is where it is first met, when the holders
    are read and then their rules.
    """

    # The holders' label numbers, and their rules by ordinal.
    holders: Ints
    rules: Sum
    # Each pattern's owner, and that name's place.
    owners: Ints
    places: Ints
    patterns: Sum
    # Under the keys of `patterns`, the label numbers of those that link to each name.
    inward: Part | None = None
    # Where each holder's rule starts among the places.
    starts: Ints | None = None


class Patterns:
    """Each name's pattern under one method, weighted and indexed."""

    def __init__(self, machine: Recaller, method: Method) -> None:
        labels = machine.context.labels
        self.method, self.sources = method, _gathered(machine, method)
        owners = self.sources.owners
        rare = None
        if method.counted_by is not None:
            rare = _too_rare(machine.context, method.counted_by, owners)
        rows, self.frequencies = _weighted(self.sources.patterns, method)
        measure = MEASURES[method.measure]
        # Nearly every word shares a neighbour with every other.
        self.index = Index(labels, owners, rows, measure, rare, is_dense=rare is not None)
        # The spare last entry stands for all later labels.
        self._row_of = np.full(len(labels) + 1, -1, np.int32)
        self._row_of[owners] = np.arange(len(owners), dtype=np.int32)
        self._names = ArrayKets(labels, owners if rare is None else owners[~rare])

    def names(self) -> Kets:
        return self._names

    def pattern(self, label: str) -> Kets:
        return self._kets(self.sources.patterns, label)

    def nearest(self, label: str, top: int | None) -> Kets:
        return self.index.ranking(self.index.scores(self._kets(self.index.rows, label), top), top)

    def score(self, a: str, b: str) -> float:
        return score_of(self.terms(a, b))

    def terms(self, a: str, b: str) -> ArrayKets:
        rows = self._find(a), self._find(b)
        if min(rows) < 0:
            return ArrayKets(self.index.labels, np.zeros(0, np.int32))
        return self.index.terms(*rows)

    def rows_of(self, ids: Ints) -> Ints:
        """Where the patterns of these label numbers are, or -1."""
        return self._row_of.take(ids, mode="clip")

    def _kets(self, rows: Rows | Sum, label: str) -> Kets:
        if (row := self._find(label)) < 0:
            return {}
        own = rows[row : row + 1]
        return ArrayKets(self.index.labels, own.ids, own.coefficients)

    def _find(self, label: str) -> int:
        number = self.index.labels.find(label)
        return int(self._row_of[number]) if 0 <= number < len(self._row_of) else -1


def score_of(terms: ArrayKets) -> float:
    return tidy_score(float(terms.weights().cumsum()[-1:].sum()))


def _gathered(machine: Recaller, method: Method) -> Sources:
    outward = Sum([part for op in method.ops for part in _rules(machine, op)])
    labels, holders = machine.context.labels, machine.context.known_order().ids[outward.keys]
    if method.direction in (None, "out"):
        return Sources(holders, outward, holders, np.arange(len(holders)), outward)
    rows = outward[0 : len(holders)]
    # The holders come first and then the other targets, so no other operator affects the order.
    mentioned = np.concatenate((holders, rows.ids))
    names = mentioned[places := first_mentions(mentioned, len(labels))]
    key_of = np.empty(len(labels), np.int32)
    key_of[names] = np.arange(len(names), dtype=np.int32)
    inward = Part(*rows.inverted(holders, key_of, len(names)))
    links = Sum([inward] if method.direction == "in" else [Part(key_of[holders], rows), inward])
    owners, places = names[links.keys], places[links.keys]
    return Sources(holders, outward, owners, places, links, inward, len(holders) + rows.offsets)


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


def _weighted(patterns: Sum, method: Method) -> tuple[Rows, Frequencies | None]:
    """The rows for an index. A long text's counts fill much of the memory, so each step works a
    block at a time, and in the same two arrays.
    """
    measure = MEASURES[method.measure]
    if measure is SIMM and method.weight == "none":
        return patterns[0 : len(patterns.keys)], None
    blocks = balanced_blocks(patterns.offsets, _BLOCK_KETS)
    # The room that stays unused is never touched, and so costs nothing.
    ids, values = np.empty(patterns.offsets[-1], np.int32), np.empty(patterns.offsets[-1])

    def filled(step: Callable[[slice], Rows]) -> Rows:
        lengths, end = np.zeros(len(patterns.keys), np.int64), 0
        # No step lengthens a block, so none overwrites what a later one has yet to read.
        for block, part in zip(blocks, in_parallel(step, blocks), strict=True):
            start, end = end, end + len(part.ids)
            ids[start:end], values[start:end] = part.ids, part.weights()
            lengths[block] = part.lengths()
        return Rows(offsets_of(lengths), ids[:end], values[:end])

    counts = filled(patterns.__getitem__)
    weigh, frequencies = weighting(method.weight, counts)
    return filled(lambda block: for_index(weigh(counts[block]), measure)), frequencies


def for_index(weighted: Rows, measure: Measure) -> Rows:
    return weighted if measure is SIMM else measure.normalised(weighted)


def _too_rare(context: Context, op: str, owners: Ints) -> Bools:
    """Names seen too seldom to offer. None is, in a text so short that they make up most of it."""
    table = context.rows(op)
    rows = Part(table.ordinals, table.rows).at(context.known_order().ordinals_of(owners))
    times = row_sums(rows, rows.weights())
    is_rare = times < MIN_OCCURRENCES
    is_long = (~is_rare).sum() > 1 and times[~is_rare].sum() > times[is_rare].sum()
    return is_rare if is_long else np.zeros(len(owners), np.bool_)
