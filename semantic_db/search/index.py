"""The index that every search asks, and beside it the rules that it does not hold."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from semantic_db.kernels.arrays import Bools, Floats, Ints, Spread, in_parallel
from semantic_db.kernels.kets import ArrayKets, as_arrays
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.measures import (
    SIMM,
    FrequencyLists,
    Measure,
    query_shares,
    shares,
    single_ket_scores,
    single_kets,
)
from semantic_db.kernels.postings import (
    Postings,
    best_first,
    rows_holding,
    scanned_scores,
    unscaled_scores,
)
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import Context
from semantic_db.store.rules import Rule, StoredRule, is_regular
from semantic_db.store.table import Table
from semantic_db.values.kets import Kets, Value, positive
from semantic_db.values.similarity import MATCH_ALL

if TYPE_CHECKING:
    from semantic_db.kernels.all_pairs import BestMatches

# The key of the postings among a table's indexes.
SIMM_INDEX = "simm"
# The index is built again once the rules written since hold this share of its kets, and these more.
_REBUILT_SHARE = 1 / 32
_REBUILT_KETS = 1_000

# Rows and their scores, in no order and not yet rounded.
Scores = tuple[Ints, Floats]


@dataclass(eq=False)
class Index:
    """Scores patterns against a query. Row i is the pattern of the label numbered `owners[i]`.

    Rows and queries are normalised for the measure, except under `simm`, which needs their scale.
    Their numbers may be those of other features than labels, unless there are wildcards.
    """

    labels: LabelTable
    owners: Ints
    rows: Rows
    measure: Measure = SIMM
    # Rows that are never among the answers.
    excluded: Bools | None = None
    # Whether a pattern that starts with `#STAR#` matches any other.
    has_wildcards: bool = False
    # Whether nearly every two rows share a label, so that postings would not be worth their memory.
    is_dense: bool = False
    # Beside the best rows, a search gives all that reach this share of the last one's score.
    margin: float = 1.0
    # Holds the postings, which are good for as long as the rows are.
    built: dict[str, Any] = field(default_factory=dict)
    _has_scanned: bool = False

    def scores(self, kets: Kets, top: int | None = None) -> Scores:
        """The `top` best rows or more. All the special cases of `simm` are here."""
        if self.measure is not SIMM or not kets:
            return self.natural_scores(kets, top)
        query = as_arrays(self.labels, kets)
        if self.has_wildcards and self._is_wildcard(kets):
            every = self._included(np.arange(len(self.rows)))
            return every, np.ones(len(every))
        # Between two single kets scale counts, which pruning knows nothing of.
        rows, scores = self.natural_scores(query, top if len(query) > 1 else None)
        if len(query) == 1:
            single = self.rows.offsets[rows + 1] - self.rows.offsets[rows] == 1
            held = self.rows.take(rows[single]).weights()
            scores[single] = single_ket_scores(held, query.weights()[0])
        if len(self._wildcard_rows):
            perfect = self._included(self._wildcard_rows)
            others = ~np.isin(rows, perfect)
            rows = np.concatenate((perfect, rows[others]))
            scores = np.concatenate((np.ones(len(perfect)), scores[others]))
        return rows, scores

    def natural_scores(self, kets: Kets, top: int | None = None) -> Scores:
        """`scores` by the measure alone."""
        if not (kets and len(self.rows)):
            return np.zeros(0, np.intp), np.zeros(0)
        query = as_arrays(self.labels, kets)
        if self.measure is SIMM:
            ids, values = query_shares(query.ids, query.coefficients)
        else:
            ids, values = query.ids, query.weights()
        # One pass is quicker than building the postings, so a lone search never pays for them.
        if self._has_scanned and not self.is_dense and SIMM_INDEX not in self.built:
            self.built[SIMM_INDEX] = Postings(self.rows, self.measure, 0, self._normalised)
        if SIMM_INDEX in self.built:
            postings: Postings = self.built[SIMM_INDEX]
            return postings.search(ids, values, top, self.excluded, self.margin)
        self._has_scanned = True
        rows = np.arange(len(self.rows)) if self.is_dense else rows_holding(self.rows, ids)
        scores = scanned_scores(self.rows, rows, ids, values, self.measure, self._normalised)
        is_kept = scores > 0 if self.excluded is None else (scores > 0) & ~self.excluded[rows]
        return rows[is_kept], scores[is_kept]

    def unscaled_scores(self, kets: Kets) -> Scores:
        query = as_arrays(self.labels, positive(kets))
        if not query:
            return self.natural_scores({})
        rows = self._included(rows_holding(self.rows, query.ids))
        return rows, unscaled_scores(self.rows.take(rows), query.ids, query.weights())

    def ranking(self, found: Scores, top: int | None = None, positions: int = 1) -> Kets:
        """The rows' owners, best first. A row meets only the first of a query's `positions`."""
        rows, scores = best_first(found[0], found[1] / positions, top)
        return ArrayKets(self.labels, self.owners[rows], scores)

    def all_rankings(
        self, top: int, offered: Bools | None = None, spread: Spread | None = None
    ) -> "Iterator[BestMatches]":
        """For each row that is not excluded, itself and its best matches. It has no wildcards."""
        from semantic_db.kernels.all_pairs import Space, all_nearest

        singles = single_kets(self.rows) if self.measure is SIMM else np.zeros(len(self.rows))
        space = Space(self._normalised(self.rows), self.measure, singles, self.excluded, offered)
        return all_nearest(space, top, spread or in_parallel)

    def terms(self, row: int, other: int) -> ArrayKets:
        """The labels that two rows share, in the first's order, with their parts of the score."""
        a, b = self.rows[row : row + 1], self.rows[other : other + 1]
        scale = 1.0
        if (
            self.measure is SIMM
            and len(a.ids) == len(b.ids) == 1
            and min(a.weights(), b.weights()) > 0
        ):
            scale = single_ket_scores(a.weights(), b.weights()).item()
        a, b = self._normalised(a), self._normalised(b)
        # A forged snapshot may repeat a label in a row, so they are not assumed to be unique.
        _, in_a, in_b = np.intersect1d(a.ids, b.ids, return_indices=True)
        order = in_a.argsort()
        in_a, in_b = in_a[order], in_b[order]
        terms = self.measure.combine(a.weights()[in_a], b.weights()[in_b])
        if self.measure.needs_lengths and len(terms):
            total = terms.sum(keepdims=True)
            scale = (self.measure.scores(total, a.lengths(), b.lengths()) / total).item()
        return ArrayKets(self.labels, a.ids[in_a], terms * scale)

    def by_frequency(self, label: str) -> Kets:
        """The owners of the rows with a label, ranked by its normed frequency class in each."""
        rows, scores = self._frequency_lists.normed(self.labels.find(label))
        # Equal fractions give equal doubles, so ties need no rounding.
        order = np.argsort(-scores, kind="stable")
        if self.excluded is not None:
            order = order[~self.excluded[rows[order]]]
        return ArrayKets(self.labels, self.owners[rows[order]], scores[order])

    def starting_with(self, labels: Iterable[str] | None) -> tuple[Ints, Ints]:
        """The rows whose first label is one of these, or all rows, and those first labels."""
        firsts = self.rows.ids[self.rows.offsets[:-1]]
        rows: Ints = np.arange(len(firsts))
        if labels is not None:
            rows = np.isin(firsts, self.labels.find_all(labels)).nonzero()[0]
        rows = self._included(rows)
        return rows, firsts[rows]

    def with_same_labels(self, kets: Kets) -> Ints:
        ids = as_arrays(self.labels, kets).ids
        rows = self._included((self.rows.lengths() == len(ids)).nonzero()[0])
        held = self.rows.take(rows).ids.reshape(len(rows), len(ids))
        same: Ints = rows[np.isin(held, ids).all(axis=1)]
        return same

    def exclude(self, row: int) -> None:
        if self.excluded is None:
            self.excluded = np.zeros(len(self.rows), np.bool_)
        self.excluded[row] = True

    def _included(self, rows: Ints) -> Ints:
        return rows if self.excluded is None else rows[~self.excluded[rows]]

    def _normalised(self, rows: Rows) -> Rows:
        return shares(rows) if self.measure is SIMM else rows

    def _is_wildcard(self, kets: Kets) -> bool:
        if isinstance(kets, ArrayKets):
            return kets.labels.text(kets.ids.item(0)) == MATCH_ALL
        return next(iter(kets)) == MATCH_ALL

    @cached_property
    def _wildcard_rows(self) -> Ints:
        if self.has_wildcards and self.labels.find(MATCH_ALL) >= 0:
            return self.starting_with([MATCH_ALL])[0]
        return np.zeros(0, np.intp)

    @cached_property
    def _frequency_lists(self) -> FrequencyLists:
        return FrequencyLists(self.rows)


class RuleIndex:
    """An operator's rows of some earlier time, and beside them the *loose* rules, which are scored
    one by one: the irregular ones, and those written since.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.index = Index(
            table.labels, table.subjects, table.rows, has_wildcards=True, built=table.indexes
        )
        self.loose: set[str] = set()
        # No rule has more positions.
        self.longest = 1
        self._room = len(table.rows.ids) * _REBUILT_SHARE + _REBUILT_KETS
        # These may name too many rules, so they never have to forget.
        self._mentioning: dict[str, set[str]] = {}
        self._match_anything: set[str] = set()

    @staticmethod
    def of(context: Context, op: str) -> "RuleIndex":
        def update(old: RuleIndex, written: set[str]) -> RuleIndex:
            rules = {label: context.get(op, label) for label in written if label}
            regular = (r[0] for x, r in rules.items() if type(r) is tuple and is_regular(x, r))
            old._room -= sum(map(len, regular))
            new = old
            if old._room < 0:
                new = RuleIndex(context.rows(op))
                rules = {entry.label: entry.rule for entry in context.irregular(op) if entry.label}
            for label, rule in rules.items():
                new._note(label, context.ordinal(label), rule)
            return new

        return context.indexed(op, RuleIndex, update)

    def candidates(self, query: Value) -> set[str]:
        """The holders of the loose rules that could match."""
        if not self.loose or any(MATCH_ALL in kets for kets in query):
            return set(self.loose)
        found = set(self._match_anything)
        for kets in query:
            for label in self._mentioning.keys() & kets.keys():
                found |= self._mentioning[label]
        return found & self.loose

    def _note(self, holder: str, ordinal: int, rule: Rule | None) -> None:
        if (row := self.table.row_of(ordinal)) >= 0:
            self.index.exclude(row)
        if rule is None:
            self.loose.discard(holder)
            return
        self.loose.add(holder)
        self.longest = max(self.longest, sys.maxsize if isinstance(rule, StoredRule) else len(rule))
        if isinstance(rule, StoredRule) or any(MATCH_ALL in kets for kets in rule):
            self._match_anything.add(holder)
            return
        for kets in rule:
            for label in kets:
                self._mentioning.setdefault(label, set()).add(holder)
