"""Finding an operator's holders by the relatives of `simm`, or by equality."""

from collections.abc import Callable, Iterable
from functools import partial

from semantic_db.search.ranking import Evaluate, evaluated, indexed, merged
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, Value
from semantic_db.values.matching import is_star, unscaled_similarity
from semantic_db.values.similarity import overlap, sequence_scorer, sequence_similarity
from semantic_db.values.symbols import have_same_kets


def rank_loosely(
    context: Context, op: str, query: Value, evaluate: Evaluate, is_scaled: bool, top: int | None
) -> Kets:
    """The holders ranked by `natural-simm` if `is_scaled`, or else by `unscaled-simm`."""
    if not context.count(op) or not query:
        return {}
    index = indexed(context, op)
    from_table: Kets = {}
    if index.table:
        from semantic_db.search import row_matching

        from_table = row_matching.rank(index.table, index.hidden, query, is_scaled, top)
    measure = overlap if is_scaled else unscaled_similarity
    edits = evaluated(context, op, index.candidates(query), evaluate)
    score = partial(sequence_similarity, query, measure=measure)
    return _with_edits(context, from_table, edits, score, top)


def rank_strictly(
    context: Context, op: str, query: Value, evaluate: Evaluate, top: int | None
) -> Kets:
    """The holders whose rules are as long as the query, ranked by `simm`."""
    if not context.count(op):
        return {}
    index = indexed(context, op)
    from_table = index.rank_rows(query, top) if len(query) == 1 else {}
    edits = evaluated(context, op, index.candidates(query), evaluate)
    same_length = (edit for edit in edits if len(edit[1]) == len(query))
    return _with_edits(context, from_table, same_length, sequence_scorer(query), top)


def equal_holders(context: Context, op: str, query: Value, evaluate: Evaluate, stars: bool) -> Kets:
    """The holders whose rules equal the query. With `stars`, a rule's `*` matches any position."""
    if not context.count(op):
        return {}

    def matches(rule: Value) -> bool:
        return len(rule) == len(query) and all(
            (stars and is_star(own)) or have_same_kets((own,), (kets,))
            for own, kets in zip(rule, query, strict=True)
        )

    index = indexed(context, op)
    # A rule of empty positions has no label to be found by.
    candidates = index.candidates((*query, {"*": 1.0})) if any(query) else index.loose
    from_table: Kets = {}
    if (table := index.table) and len(query) == 1:
        from semantic_db.search import row_matching

        rows = row_matching.with_same_labels(index, query[0], stars)
        from_table = row_matching.holders_at(
            table, [row for row in rows if matches((table.kets(row),))]
        )
    edits = evaluated(context, op, candidates, evaluate)
    return _with_edits(context, from_table, edits, lambda rule: float(matches(rule)), None)


def _with_edits(
    context: Context,
    from_table: Kets,
    edits: Iterable[tuple[str, Value]],
    score: Callable[[Value], float],
    top: int | None,
) -> Kets:
    scores = [(holder, points) for holder, rule in edits if (points := score(rule))]
    return dict(merged(context, from_table.items(), scores)[:top]) if scores else from_table
