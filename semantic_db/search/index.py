"""Finding which of an operator's rules bear on a query, without reading them all."""

import sys
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from semantic_db.kernels.arrays import Bools, Floats, Ints
from semantic_db.kernels.frequencies import FrequencyLists
from semantic_db.kernels.index import Index, best_first, scan
from semantic_db.kernels.kets import ArrayKets, as_arrays
from semantic_db.kernels.measures import query_shares, single_ket_scores
from semantic_db.store.context import Context
from semantic_db.store.rules import Rule, StoredRule, is_regular
from semantic_db.store.table import Table
from semantic_db.values.kets import Kets, Value
from semantic_db.values.similarity import MATCH_ALL

# The key of the inverted index among a table's indexes.
SIMM_INDEX = "simm"
# The index is built again once the rules written since hold this share of its kets, and these more.
_REBUILT_SHARE = 1 / 32
_REBUILT_KETS = 1_000


def operator_index(context: Context, op: str) -> "OperatorIndex":
    def update(index: OperatorIndex, written: set[str]) -> OperatorIndex:
        rules = {label: context.get(op, label) for label in written if label}
        regular = (
            rule[0] for x, rule in rules.items() if type(rule) is tuple and is_regular(x, rule)
        )
        index.room -= sum(map(len, regular))
        if index.room < 0:
            index = OperatorIndex(context.rows(op))
            rules = {entry.label: entry.rule for entry in context.irregular(op) if entry.label}
        for label, rule in rules.items():
            index.note(label, context.ordinal(label), rule)
        return index

    return context.indexed(op, OperatorIndex, update)


class OperatorIndex:
    """The rows of some earlier time, and beside them the *loose* rules, which are scored one by
    one: the irregular ones, and those written since. A row that was replaced is `hidden`.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.searcher = Searcher(table)
        self.hidden = bytearray(len(table))
        self.loose: set[str] = set()
        # No rule has more positions.
        self.longest = 1
        self.room = len(table.rows.ids) * _REBUILT_SHARE + _REBUILT_KETS
        # These may name too many rules, so they never have to forget.
        self._mentioning: dict[str, set[str]] = {}
        self._match_anything: set[str] = set()
        self._hides_any = False

    def note(self, holder: str, ordinal: int, rule: Rule | None) -> None:
        if (row := self.table.row_of(ordinal)) >= 0:
            self.hidden[row] = self._hides_any = True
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

    def candidates(self, query: Value) -> set[str]:
        """The holders of the loose rules that could match."""
        if not self.loose or any(MATCH_ALL in kets for kets in query):
            return set(self.loose)
        found = set(self._match_anything)
        for kets in query:
            for label in self._mentioning.keys() & kets.keys():
                found |= self._mentioning[label]
        return found & self.loose

    def rank_rows(self, query: Value, top: int | None = None) -> Kets:
        if not (self.table and query):
            return {}
        hidden = np.frombuffer(self.hidden, np.bool_) if self._hides_any else None
        rows, scores = self.searcher.rank(query, top, hidden)
        return ArrayKets(self.table.labels, self.table.subjects[rows], scores)


class Searcher:
    """Searches one table, with the special cases of `simm` that the inverted index leaves out."""

    def __init__(self, table: Table) -> None:
        self._labels = table.labels
        self._rows = table.rows
        self._indexes = table.indexes
        self._has_scanned = False

    def rank(self, query: Value, top: int | None, hidden: Bools | None) -> tuple[Ints, Floats]:
        """The best rows and their scores. A row has one position, so it meets only the first."""
        kets = query[0]
        if not kets:
            return np.zeros(0, np.intp), np.zeros(0)
        rows: Ints
        perfect: Ints
        if self._starts_with_star(kets):
            rows, scores = np.zeros(0, np.intp), np.zeros(0)
            perfect = np.arange(len(self._rows))
        else:
            # Pruning assumes the plain sum of shares, which these two cases change afterwards.
            limit = top if len(kets) > 1 and len(query) == 1 else None
            rows, scores = self._overlaps(as_arrays(self._labels, kets), limit, hidden)
            perfect = self._matching_all
        if len(perfect):
            perfect = perfect if hidden is None else perfect[~hidden[perfect]]
            others = ~np.isin(rows, perfect)
            rows = np.concatenate((perfect, rows[others]))
            scores = np.concatenate((np.ones(len(perfect)), scores[others]))
        return best_first(rows, scores / len(query), top)

    def rank_topics(self, label: str, hidden: bytearray) -> tuple[Ints, Floats]:
        """The rows that hold a label, ranked by its normed frequency class in each."""
        rows, scores = self._frequency_lists.normed(self._labels.find(label))
        # Equal fractions give equal doubles, so ties need no rounding.
        order = np.argsort(-scores, kind="stable")
        order = order[~np.frombuffer(hidden, np.bool_)[rows[order]]]
        return rows[order], scores[order]

    def starting_with(self, labels: Iterable[str] | None, hidden: bytearray) -> tuple[Ints, Ints]:
        """The rows whose first label is one of these, or all rows, and those first labels."""
        firsts = self._rows.ids[self._rows.offsets[:-1]]
        chosen = ~np.frombuffer(hidden, np.bool_)
        if labels is not None:
            chosen &= np.isin(firsts, self._labels.find_all(labels))
        return chosen.nonzero()[0], firsts[chosen]

    @cached_property
    def _frequency_lists(self) -> FrequencyLists:
        return FrequencyLists(self._rows)

    def _starts_with_star(self, kets: Kets) -> bool:
        if isinstance(kets, ArrayKets):
            return kets.labels.text(kets.ids.item(0)) == MATCH_ALL
        return next(iter(kets)) == MATCH_ALL

    def _overlaps(
        self, kets: ArrayKets, top: int | None, hidden: Bools | None
    ) -> tuple[Ints, Floats]:
        ids, shares = query_shares(kets.ids, kets.weights())
        # One pass is quicker than building the index, so a lone search never pays for it.
        if SIMM_INDEX not in self._indexes and self._has_scanned:
            self._indexes[SIMM_INDEX] = Index(self._rows)
        self._has_scanned = True
        if SIMM_INDEX in self._indexes:
            rows, scores = self._indexes[SIMM_INDEX].search(ids, shares, top, hidden)
        else:
            rows, scores = scan(self._rows, ids, shares, hidden)
        if len(kets) == 1:
            self._rescore_single_kets(rows, scores, kets.weights()[0])
        return rows, scores

    def _rescore_single_kets(self, rows: Ints, scores: Floats, wanted: float) -> None:
        offsets, coefficients = self._rows.offsets, self._rows.coefficients
        single = offsets[rows + 1] - offsets[rows] == 1
        held = 1.0 if coefficients is None else coefficients[offsets[rows[single]]]
        scores[single] = single_ket_scores(held, wanted)

    @cached_property
    def _matching_all(self) -> Ints:
        star = self._labels.find(MATCH_ALL)
        if star < 0:
            return np.zeros(0, np.intp)
        return np.flatnonzero(self._rows.ids[self._rows.offsets[:-1]] == star)
