"""Patterns made from rules: added together, read as links, and weighted."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from semantic_db import progress
from semantic_db.kernels.arrays import Ints, first_mentions, run_starts, sort_pairs, stable_sort
from semantic_db.kernels.kets import ArrayKets, rows_of
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.measures import MEASURES, positive, row_sums, weighted
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.space import Space
from semantic_db.search.method import Method
from semantic_db.search.recall import Recaller
from semantic_db.store.rules import StoredRule
from semantic_db.values.kets import Kets, flatten, overflow
from semantic_db.values.labels import is_pattern
from semantic_db.values.similarity import tidy_score


class _Named(NamedTuple):
    """Rows, each with a number that says whose it is."""

    owners: Ints
    rows: Rows


class Patterns(ABC):
    """Row i of the space is the weighted pattern of the label numbered `owners[i]`."""

    def __init__(self, labels: LabelTable, owners: Ints, space: Space) -> None:
        self.labels, self.owners, self.space = labels, owners, space
        self._row_of = np.full(len(labels), -1, np.int32)
        self._row_of[owners] = np.arange(len(owners), dtype=np.int32)
        self._names = ArrayKets(labels, owners if space.hidden is None else owners[~space.hidden])

    @abstractmethod
    def pattern_at(self, row: int) -> Kets:
        """The pattern before it was weighted."""

    def names(self) -> Kets:
        return self._names

    def pattern(self, label: str) -> Kets:
        return {} if (row := self._find(label)) < 0 else self.pattern_at(row)

    def nearest(self, label: str, top: int | None) -> Kets:
        if (row := self._find(label)) < 0:
            return {}
        rows, scores = self.space.nearest(row, top)
        return ArrayKets(self.labels, self.owners[rows], scores)

    def score(self, a: str, b: str) -> float:
        return tidy_score(float(self.terms(a, b).weights().sum()))

    def terms(self, a: str, b: str) -> ArrayKets:
        rows = self._find(a), self._find(b)
        if min(rows) < 0:
            return ArrayKets(self.labels, np.zeros(0, np.int32))
        return ArrayKets(self.labels, *self.space.terms(*rows))

    def _find(self, label: str) -> int:
        number = self.labels.find(label)
        return int(self._row_of[number]) if 0 <= number < len(self._row_of) else -1


class _OperatorPatterns(Patterns):
    def __init__(self, machine: Recaller, method: Method) -> None:
        labels = machine.context.labels
        owners, self._rows = _gathered(machine, method)
        hidden = None
        if method.min_total:
            kept = positive(self._rows)
            hidden = row_sums(kept, kept.weights()) < method.min_total
        space = Space(weighted(self._rows, method.weight), MEASURES[method.measure], hidden)
        super().__init__(labels, owners, space)

    def pattern_at(self, row: int) -> Kets:
        own = self._rows[row : row + 1]
        return ArrayKets(self.labels, own.ids, own.coefficients)


def patterns_for(machine: Recaller, method: Method) -> Patterns:
    """The patterns as the rules now stand, built only if they have changed."""
    context = machine.context
    # A stored rule may read any other rule.
    reads_others = any(
        isinstance(entry.rule, StoredRule) and not is_pattern(entry.label)
        for op in method.ops
        for entry in context.irregular(op)
    )

    def build() -> Patterns:
        with progress.task(f"reading the patterns of {method.source}"):
            return _OperatorPatterns(machine, method)

    version = context.version if reads_others else context.version_of(*method.ops)
    return context.cached(method, version, build)


def _gathered(machine: Recaller, method: Method) -> _Named:
    """Each name's label number and pattern."""
    places, rows = _added([part for op in method.ops for part in _rules(machine, op)])
    labels, known = machine.context.labels, machine.context.known_order()
    if method.direction in (None, "out"):
        return _Named(known.ids[places], rows)
    # The holders come first and then the other targets, so no other operator affects the order.
    mentioned = np.concatenate((known.ids[places], rows.ids))
    order = mentioned[first_mentions(mentioned, len(labels))]
    places = np.arange(len(places), dtype=np.int32)
    place_of = np.empty(len(labels), np.int32)
    place_of[order] = np.arange(len(order), dtype=np.int32)
    linked, sources = sort_pairs(place_of[rows.ids], places.repeat(rows.lengths()))
    starts = run_starts(linked)
    inward = _Named(linked[starts], Rows(np.append(starts, len(linked)), order[sources]))
    places, rows = inward if method.direction == "in" else _added([_Named(places, rows), inward])
    return _Named(order[places], rows)


def _rules(machine: Recaller, op: str) -> list[_Named]:
    """The rules by their holders' places. General rules, such as that of `|*>`, are no pattern."""
    context = machine.context
    others = [x for x in context.irregular(op) if x.label and not is_pattern(x.label)]
    # The rows are taken before a memoizing rule can add its answer to them.
    table = context.rows(op)
    values = {
        x.ordinal: kets for x in others if (kets := flatten(machine.answer(op, x.label, 1.0)))
    }
    evaluated = _Named(np.array(list(values), np.int32), rows_of(table.labels, [*values.values()]))
    named = table.where(~table.is_general)
    return [evaluated, _Named(named.ordinals, named.rows)]


def _added(parts: list[_Named]) -> _Named:
    """One row for each owner, in ascending order: the sum of its rows."""
    parts = [part for part in parts if len(part.owners)] or parts[:1]
    owners, order = stable_sort(np.concatenate([part.owners for part in parts]))
    rows = Rows.concatenate([part.rows for part in parts]).take(order)
    firsts = run_starts(owners)
    if len(firsts) < len(owners):
        rows = rows.joined(np.append(firsts, len(owners))).merged()
        if rows.coefficients is not None and not np.isfinite(rows.coefficients).all():
            raise overflow()
    return _Named(owners[firsts], rows)
