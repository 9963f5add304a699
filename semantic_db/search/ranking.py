"""Ranking an operator's holders by the `simm` of their rules, or by a label's frequency."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from semantic_db.store.context import Context
from semantic_db.store.rules import StoredRule
from semantic_db.values.frequencies import FrequencyList
from semantic_db.values.kets import Kets, Value, flatten, slice_kets
from semantic_db.values.similarity import sequence_scorer

if TYPE_CHECKING:
    from semantic_db.search.index import OperatorIndex

Evaluate = Callable[[str, StoredRule], Value]
# A holder, its score, and anything else that is known of the match.
Scored = TypeVar("Scored", bound=tuple[Any, ...])


def indexed(context: Context, op: str) -> "OperatorIndex":
    from semantic_db.search.index import operator_index

    return operator_index(context, op)


def rank_holders(
    context: Context, op: str, query: Value, evaluate: Evaluate, top: int | None = None
) -> Kets:
    """The `top` best holders of `op`, or all that score above 0, with their scores."""
    if not context.count(op):
        return {}
    index = indexed(context, op)
    from_table = index.rank_rows(query, top)
    candidates = index.candidates(query)
    if not candidates:
        return from_table
    score = sequence_scorer(query)
    scores = [(x, score(value)) for x, value in evaluated(context, op, candidates, evaluate)]
    return dict(merged(context, from_table.items(), scores)[:top])


def rank_topics(context: Context, op: str, labels: Kets, evaluate: Evaluate) -> Iterator[Kets]:
    """For each label, the holders of `op` ranked by its normed frequency class in their rules."""
    if not context.count(op) or not labels:
        return
    index = indexed(context, op)
    table = index.table
    from_edits: dict[str, list[tuple[str, float]]] = {}
    for holder, value in evaluated(context, op, index.candidates((labels,)), evaluate):
        frequencies = FrequencyList(flatten(value))
        for label in frequencies.counts.keys() & labels.keys():
            from_edits.setdefault(label, []).append((holder, frequencies.normed(label)))
    for label in labels:
        from_table: Iterable[tuple[str, float]] = ()
        if table:
            rows, scores = index.searcher.rank_topics(label, index.hidden)
            holders = table.labels.texts(table.subjects[rows])
            from_table = zip(holders, scores.tolist(), strict=True)
        yield dict(merged(context, from_table, from_edits.get(label, [])))


def evaluated(
    context: Context, op: str, holders: Iterable[str], evaluate: Evaluate
) -> Iterator[tuple[str, Value]]:
    """These holders in known order, each with the value of its rule."""
    found = [(x, context.get(op, x)) for x in sorted(holders, key=context.ordinal)]
    for holder, rule in found:
        yield holder, evaluate(holder, rule) if isinstance(rule, StoredRule) else rule or ()


def merged(
    context: Context, from_table: Iterable[Scored], from_edits: Sequence[Scored]
) -> list[Scored]:
    """One ranking from that of the table and the scores of edits, which are in known order."""
    place_of = context.ordinal
    ranked = list(from_table)
    # Looking up a place in the table is slow, so it is done only where an edit ties with a row.
    tied = {term[1] for term in from_edits} & {term[1] for term in ranked}
    ranked += [term for term in from_edits if term[1] > 0]
    ranked.sort(key=lambda term: (-term[1], place_of(term[0]) if term[1] in tied else 0))
    return ranked


def longest_rule(context: Context, op: str) -> int:
    """A number of positions that no rule of `op` exceeds."""
    return indexed(context, op).longest if context.count(op) else 0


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
