"""Ranking an operator's holders by the `simm` of their rules, or by a label's frequency."""

import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from semantic_db.store import thresholds
from semantic_db.store.context import Context
from semantic_db.store.rules import Rules, StoredRule
from semantic_db.values.frequencies import FrequencyList
from semantic_db.values.kets import Kets, Value, flatten, slice_kets
from semantic_db.values.similarity import MATCH_ALL, sequence_scorer

Evaluate = Callable[[str, StoredRule], Value]
# A holder, its score, and anything else that is known of the match.
Scored = TypeVar("Scored", bound=tuple[Any, ...])


class EditIndex:
    """Which edits could match a label. It may name too many, so it never has to forget."""

    def __init__(self, rules: Rules) -> None:
        self.pending = set(rules.stamps)
        self.holders: dict[str, set[str]] = {}
        self.match_anything: set[str] = set()
        # How many kets could be moved into the table.
        self.packable = 0
        self.longest = 1

    def catch_up(self, rules: Rules, limit: float) -> bool:
        """Take in the latest edits, unless that would put more than `limit` packable kets here."""
        fresh = [(holder, rules.get(holder)) for holder in self.pending if holder]
        packable = sum(len(r[0]) for _, r in fresh if isinstance(r, tuple) and len(r) == 1)
        if packable and self.packable + packable >= limit:
            return False
        for holder, rule in fresh:
            length = sys.maxsize if isinstance(rule, StoredRule) else len(rule or ())
            self.longest = max(self.longest, length)
            if isinstance(rule, StoredRule) or any(MATCH_ALL in kets for kets in rule or ()):
                self.match_anything.add(holder)
                continue
            for kets in rule or ():
                for label in kets:
                    self.holders.setdefault(label, set()).add(holder)
        self.packable += packable
        self.pending = set()
        return True

    def candidates(self, rules: Rules, query: Value) -> set[str]:
        if not rules.stamps:
            return set()
        if any(MATCH_ALL in kets for kets in query):
            return set(rules.stamps) - {""}
        found = set(self.match_anything)
        for kets in query:
            for label in self.holders.keys() & kets.keys():
                found |= self.holders[label]
        return {holder for holder in found if holder in rules.stamps}


def rank_holders(
    context: Context, op: str, query: Value, evaluate: Evaluate, top: int | None = None
) -> Kets:
    """The `top` best holders of `op`, or all that score above 0, with their scores."""
    if op not in context.operators:
        return {}
    rules, index = indexed(context, op)
    from_table = rank_table(rules, query, top)
    candidates = index.candidates(rules, query)
    if not candidates:
        return from_table
    score = sequence_scorer(query)
    scores = [(x, score(value)) for x, value in evaluated(context, op, candidates, evaluate)]
    return dict(merged(context, from_table.items(), scores)[:top])


def rank_table(rules: Rules, query: Value, top: int | None = None) -> Kets:
    if rules.table is None or not query:
        return {}
    return rules.table.rank(query, top, rules.hidden if rules.hidden_count else None)


def rank_topics(context: Context, op: str, labels: Kets, evaluate: Evaluate) -> Iterator[Kets]:
    """For each label, the holders of `op` ranked by its normed frequency class in their rules."""
    if op not in context.operators or not labels:
        return
    rules, index = indexed(context, op)
    table, hidden = rules.table, rules.hidden
    from_edits: dict[str, list[tuple[str, float]]] = {}
    for holder, value in evaluated(context, op, index.candidates(rules, (labels,)), evaluate):
        frequencies = FrequencyList(flatten(value))
        for label in frequencies.counts.keys() & labels.keys():
            from_edits.setdefault(label, []).append((holder, frequencies.normed(label)))
    for label in labels:
        from_table: Iterable[tuple[str, float]] = ()
        if table is not None:
            rows, scores = table.searcher.rank_topics(label, hidden)
            holders = table.directory.labels.texts(table.subjects(rows))
            from_table = zip(holders, scores.tolist(), strict=True)
        yield dict(merged(context, from_table, from_edits.get(label, [])))


def evaluated(
    context: Context, op: str, holders: Iterable[str], evaluate: Evaluate
) -> Iterator[tuple[str, Value]]:
    """These holders in known order, each with the value of its rule."""
    found = [(x, context.rule(op, x)) for x in sorted(holders, key=context.known.place_of)]
    for holder, rule in found:
        yield holder, evaluate(holder, rule) if isinstance(rule, StoredRule) else rule or ()


def merged(
    context: Context, from_table: Iterable[Scored], from_edits: Sequence[Scored]
) -> list[Scored]:
    """One ranking from that of the table and the scores of edits, which are in known order."""
    place_of = context.known.place_of
    ranked = list(from_table)
    # Looking up a place in the table is slow, so it is done only where an edit ties with a row.
    tied = {term[1] for term in from_edits} & {term[1] for term in ranked}
    ranked += [term for term in from_edits if term[1] > 0]
    ranked.sort(key=lambda term: (-term[1], place_of(term[0]) if term[1] in tied else 0))
    return ranked


def longest_rule(context: Context, op: str) -> int:
    """A number of positions that no rule of `op` exceeds."""
    return indexed(context, op)[1].longest if op in context.operators else 0


def at_least(ranking: Kets, least: float) -> Kets:
    """The start of a ranking, as far as it scores `least` or more. The rest is never read."""

    def is_below(place: int) -> bool:
        return min(slice_kets(ranking, place, place + 1).values()) < least

    return slice_kets(ranking, 0, bisect_left(range(len(ranking)), True, key=is_below))


def without(kets: Kets, label: str, top: int | None) -> Kets:
    """A ranking with one label left out, cut to `top`."""
    if label in kets:
        kets = {other: score for other, score in kets.items() if other != label}
    return kets if top is None else slice_kets(kets, 0, top)


def indexed(context: Context, op: str) -> tuple[Rules, EditIndex]:
    """The operator's rules with their edits indexed, packed first if the edits have grown large."""
    rules = context.operators[op]
    index = rules.edit_index = rules.edit_index or EditIndex(rules)
    if index.pending:
        packed = len(rules.table.rows.ids) if rules.table else 0
        if not index.catch_up(rules, max(thresholds.PACKED_KETS, packed * thresholds.REPACK_SHARE)):
            from semantic_db.store.packed.packing import pack

            pack(context, op)
            return indexed(context, op)
    return rules, index
