"""Patterns after a few edits, which give just what building them again would.

An edit changes a few patterns, and those are made anew. Under IDF it also shifts every weight, but
by a factor that is known to be small. So the old index can still say which of the other patterns
might be among the best, and only those are weighed again and scored.
"""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property

import numpy as np

from semantic_db import progress
from semantic_db.kernels.arrays import Floats, Ints, distinct, offsets_of, positions_in
from semantic_db.kernels.kets import ArrayKets, rows_of
from semantic_db.kernels.measures import HUGE, SIMM
from semantic_db.kernels.postings import best_first
from semantic_db.kernels.rows import Rows
from semantic_db.search.index import Index
from semantic_db.search.method import Method
from semantic_db.search.patterns import Patterns, for_index, largest, score_of
from semantic_db.search.ranking import Recaller
from semantic_db.search.sides import Name
from semantic_db.search.sources import Part, Sources, reads_other_rules, summed, version_of
from semantic_db.search.weights import Frequencies
from semantic_db.store.context import Context
from semantic_db.store.excerpts import NO_RULES, Excerpt
from semantic_db.values.kets import Kets, flatten
from semantic_db.values.labels import is_pattern

# Patterns are built again once this share of the rules, or of the patterns' kets, has changed.
_REBUILT_SHARE = 1 / 8
# And once the weights have shifted so far that the old index would offer too many rows.
_LEAST_MARGIN = 1 / 4


class _TooDifferent(Exception):
    pass


class PatternKeeper:
    """One method's patterns in one context, as the rules stand."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self._latest: tuple[Hashable, Patterns | Revision] | None = None
        # What was last built whole, and the rules of that time, if it can be revised.
        self._base: tuple[Patterns, Sources, dict[str, Excerpt]] | None = None

    def current(self, machine: Recaller) -> "Patterns | Revision":
        version = version_of(machine.context, self._method)
        if self._latest and self._latest[0] == version:
            return self._latest[1]
        if revision := self._revised(machine.context):
            self._latest = version, revision
            return revision
        return self.whole(machine)

    def whole(self, machine: Recaller) -> Patterns:
        """With all of them in one index."""
        context, method = machine.context, self._method
        version = version_of(context, method)
        if self._latest and self._latest[0] == version and isinstance(self._latest[1], Patterns):
            return self._latest[1]
        self._latest = self._base = None
        # Under PPMI an edit can make any ket start or cease to count.
        is_revisable = method.weight in ("none", "idf") and not reads_other_rules(context, method)
        with progress.task(f"reading the patterns of {method.source}"):
            patterns = Patterns(machine, method)
        is_weighable = method.weight == "none" or patterns.frequencies
        if is_revisable and is_weighable and isinstance(patterns.sources, Sources):
            self._base = patterns, patterns.sources, context.excerpts(method.ops)
        self._latest = version, patterns
        return patterns

    def _revised(self, context: Context) -> "Patterns | Revision | None":
        if self._base is None or reads_other_rules(context, self._method):
            return None
        (base, sources, earlier), now = self._base, context.excerpts(self._method.ops)
        holders, ordinals = sources.holders, sources.rules.keys
        # Undoing and renaming can change the known order.
        known = context.known_order().ids
        if context.labels is not base.index.labels or not np.array_equal(
            known[ordinals[ordinals < len(known)]], holders
        ):
            return None
        edited: set[str] = set()
        for op in self._method.ops:
            old, new = earlier.get(op, NO_RULES), now.get(op, NO_RULES)
            if old.table is not new.table:
                return None
            edited.update(x for x in old.differences(new) if isinstance(x, str))
        if len(edited) > len(holders) * _REBUILT_SHARE:
            return None
        labels = sorted((x for x in edited if x and not is_pattern(x)), key=context.ordinal)
        try:
            return Revision(base, sources, context, labels) if labels else base
        except _TooDifferent:
            return None


class Revision:
    """It answers as `Patterns` does. The base's row for a name that has changed is *stale*."""

    def __init__(
        self, base: Patterns, sources: Sources, context: Context, edited: list[str]
    ) -> None:
        """`edited` are the holders whose rules differ, in known order."""
        self._base, self._labels, self._measure = base, context.labels, base.index.measure
        self._sources, edits = sources, _Edits(base, sources, context, edited)
        rows = base.rows_of(edits.names)
        stale = rows[rows >= 0]
        offsets = sources.patterns.offsets
        if (offsets[stale + 1] - offsets[stale]).sum() > offsets[-1] * _REBUILT_SHARE:
            raise _TooDifferent
        self._owners, self._places, self._patterns = edits.patterns()
        if self._patterns.weights().max(initial=0) > HUGE:
            raise _TooDifferent
        self._frequencies, margin = base.frequencies, 1.0
        if base.frequencies:
            old = self._old_patterns(stale)
            self._frequencies = base.frequencies.exchanged(old, self._patterns)
            moved = np.concatenate((old.ids, self._patterns.ids))
            margin = _margin(base.frequencies, self._frequencies, moved)
        self._is_stale = np.zeros(len(base.index.rows), np.bool_)
        self._is_stale[stale] = True
        self._unchanged = replace(base.index, excluded=self._is_stale, margin=margin)
        self._changed = self._index(self._owners, self._patterns)

    def names(self) -> Kets:
        return self._names

    def placed(self, label: str) -> Name | None:
        return Name(label) if len(self._pattern(label).ids) else None

    def pattern(self, label: str) -> Kets:
        own = self._pattern(label)
        return ArrayKets(self._labels, own.ids, own.coefficients)

    def nearest(self, label: str, top: int | None) -> Kets:
        own, sources = self._weighted(self._pattern(label)), self._sources
        query = ArrayKets(self._labels, own.ids, own.coefficients)
        # Between two single kets scale counts, which pruning knows nothing of.
        pruned = None if self._measure is SIMM and len(query) == 1 else top
        offered = np.sort(self._unchanged.natural_scores(query, pruned)[0])
        at, scores = self._index(sources.owners[offered], self._old_patterns(offered)).scores(query)
        rows, (changed, changed_scores) = offered[at], self._changed.scores(query)
        order = np.append(sources.places[rows], self._places[changed]).argsort(kind="stable")
        owners = np.append(sources.owners[rows], self._owners[changed])[order]
        best, scores = best_first(
            np.arange(len(order)), np.append(scores, changed_scores)[order], top
        )
        return ArrayKets(self._labels, owners[best], scores)

    def score(self, a: str, b: str) -> float:
        return score_of(self.terms(a, b))

    def terms(self, a: str, b: str, most: int | None = None) -> ArrayKets:
        both = Rows.concatenate([self._pattern(a), self._pattern(b)])
        return largest(self._index(self._labels.find_all((a, b)), both).terms(0, 1), most)

    @cached_property
    def _names(self) -> Kets:
        sources, is_kept = self._sources, ~self._is_stale
        at = sources.places[is_kept].searchsorted(self._places)
        return ArrayKets(self._labels, np.insert(sources.owners[is_kept], at, self._owners))

    def _pattern(self, label: str) -> Rows:
        """One row, which may be empty."""
        number = self._labels.find_all([label])
        if len(at := (self._owners == number).nonzero()[0]):
            return self._patterns.take(at)
        row = self._base.rows_of(number)
        if number[0] < 0 or row[0] < 0 or self._is_stale[row[0]]:
            return self._patterns.take(np.array([-1]))
        return self._old_patterns(row)

    def _old_patterns(self, rows: Ints) -> Rows:
        patterns = self._sources.patterns
        return patterns.at(patterns.keys[rows])

    def _weighted(self, patterns: Rows) -> Rows:
        weighted = self._frequencies.weigh(patterns) if self._frequencies else patterns
        return for_index(weighted, self._measure)

    def _index(self, owners: Ints, patterns: Rows) -> Index:
        return Index(self._labels, owners, self._weighted(patterns), self._measure, is_dense=True)


def _margin(old: Frequencies, new: Frequencies, moved: Ints) -> float:
    """Under the old weights, the best patterns reach this share of the last best one's score.

    If one label's weight has grown at most k times as much as another's, no score is out by more
    than a factor of k. Only the `moved` labels can have another number of holders.
    """
    moved = moved[moved < len(old.holders)]
    before, after = old.holders[moved], new.holders[moved]
    matters = (before != after) & (before > 0) & (after > 0)
    # Any other label lies between the rarest and the commonest.
    extremes = [1, int(old.holders.max())]
    was = old.rarities(np.append(before[matters], extremes))
    now = new.rarities(np.append(after[matters], extremes))
    if min(was.min(), now.min()) <= 0:
        raise _TooDifferent
    margin = float((now / was).min() / (now / was).max()) ** 2
    if margin < _LEAST_MARGIN:
        raise _TooDifferent
    return margin


class _Edits:
    """The edited rules laid over those that some patterns were made from."""

    def __init__(
        self, base: Patterns, sources: Sources, context: Context, edited: list[str]
    ) -> None:
        self._base, self._sources, self._known = base, sources, context.known_order()
        labels = context.labels
        holders = labels.intern_texts(edited)
        rules = [[context.get(op, label) for label in edited] for op in base.method.ops]
        rows = summed(
            [
                rows_of(labels, [flatten(x) if isinstance(x, tuple) else {} for x in own])
                for own in rules
            ]
        )
        self._edited = Part(self._known.ordinals_of(holders), rows)
        # Those whose pattern or place may have changed, ascending.
        self.names = np.sort(holders)
        if self._sources.inward:
            old = self._sources.rules.at(self._edited.keys)
            mentioned = np.concatenate((holders, old.ids, rows.ids))
            self.names = mentioned[distinct(mentioned)[0]]

    def patterns(self) -> tuple[Ints, Floats, Rows]:
        """Those of `names` that have a pattern, in order, with their places and their patterns.

        The places are among those of the base, and a half lies between two of them.
        """
        ordinals = self._known.ordinals_of(self.names)
        patterns = outward = self._rules(ordinals)
        is_target = ~outward.filled()
        places = self._sources.rules.keys.searchsorted(ordinals).astype(np.float64) - 0.5
        turns = ordinals.astype(np.int64)
        if self._sources.inward:
            sources = self._linking(self._sources.inward)
            inward = sources.with_ids(self._known.ids[sources.ids])
            patterns = inward if self._base.method.direction == "in" else summed([outward, inward])
            linked = is_target & sources.filled()
            firsts = sources.ids[sources.offsets[:-1][linked]]
            places[linked], turns[linked] = self._first_mentions(self.names[linked], firsts)
        order = np.lexsort((turns, is_target, places))
        order = order[patterns.filled()[order]]
        return self.names[order], places[order], patterns.take(order)

    def _rules(self, ordinals: Ints) -> Rows:
        at = positions_in(self._edited.keys, ordinals)
        old = self._sources.rules.at(np.where(at < 0, ordinals, -1))
        both = Rows.concatenate([old, self._edited.rows])
        return both.take(np.where(at < 0, np.arange(len(old)), len(old) + at))

    def _linking(self, inward: Part) -> Rows:
        """For each name, the ordinals of those that link to it, ascending."""
        rows, keys = self._base.rows_of(self.names), self._sources.patterns.keys
        old, new = inward.at(np.where(rows < 0, -1, keys[rows])), self._edited.rows
        ordinals = self._known.ordinals_of(old.ids)
        is_kept = positions_in(self._edited.keys, ordinals) < 0
        targets = np.append(old.row_numbers()[is_kept], self.names.searchsorted(new.ids))
        sources = np.append(ordinals[is_kept], self._edited.keys.repeat(new.lengths()))
        weights = np.append(old.weights()[is_kept], new.weights())
        order = np.lexsort((sources, targets))
        offsets = offsets_of(np.bincount(targets, minlength=len(self.names)))
        return Rows(offsets, sources[order], weights[order])

    def _first_mentions(self, targets: Ints, firsts: Ints) -> tuple[Floats, Ints]:
        """The places of names that hold no rule, and numbers that put equal places in order.

        `firsts` are the ordinals of the first holders that link to them.
        """
        assert self._sources.starts is not None
        examples, which = distinct(firsts)
        rules = self._rules(firsts[examples])
        turns = distinct(rules.ids)[0]
        turns = turns[rules.ids[turns].searchsorted(targets)]
        is_edited = positions_in(self._edited.keys, firsts) >= 0
        steps = np.where(is_edited, -0.5, turns - rules.offsets[which])
        starts = self._sources.starts[self._sources.rules.keys.searchsorted(firsts)]
        return starts.astype(np.float64) + steps, turns
