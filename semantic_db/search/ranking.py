"""Ranking an operator's holders by their rules as they are: those in the index, and loose ones."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar

from semantic_db.store.context import Context
from semantic_db.store.rules import StoredRule
from semantic_db.values.kets import Kets, Value, flatten, scale, slice_kets
from semantic_db.values.similarity import (
    FrequencyList,
    is_star,
    overlap,
    sequence_scorer,
    sequence_similarity,
    unscaled_similarity,
)
from semantic_db.values.symbols import have_same_kets

if TYPE_CHECKING:
    from semantic_db.search.index import RuleIndex

# A holder, its score, and anything else that is known of the match.
Scored = TypeVar("Scored", bound=tuple[Any, ...])
# `simm` itself, its relatives, or `simm` for only the rules that are as long as the query.
Score = Literal["simm", "natural", "unscaled", "strict"]


class Recaller(Protocol):
    """What a search needs of the evaluator, which lies above it: to run stored rules."""

    @property
    def context(self) -> Context: ...

    def answer(self, op: str, label: str, coefficient: float) -> Value: ...

    def apply_to(self, op: str, label: str) -> Value: ...


class PlainRules(NamedTuple):
    """A `Recaller` that runs nothing, and so always ends: a stored rule gives no answer."""

    context: Context

    def answer(self, op: str, label: str, coefficient: float) -> Value:
        rule = self.context.get(op, label)
        return scale(rule, coefficient) if isinstance(rule, tuple) else ()

    def apply_to(self, op: str, label: str) -> Value:
        return self.answer(op, label, 1.0)


def search(
    machine: Recaller, op: str, query: Value, top: int | None = None, by: Score = "simm"
) -> Kets:
    """The `top` best holders of `op`, or all that score above 0, with their scores."""
    if not (query and machine.context.count(op)):
        return {}
    rules = indexed(machine.context, op)
    index, first = rules.index, query[0]
    # Dividing by the query's length can make scores tie that pruning took to differ.
    pruned = top if len(query) == 1 else None
    if by == "natural":
        found = index.natural_scores(first, pruned)
    elif by == "unscaled":
        found = index.unscaled_scores(first)
    else:
        found = index.scores({} if by == "strict" and len(query) > 1 else first, pruned)
    ranked = index.ranking(found, top, len(query))
    if not (candidates := rules.candidates(query)):
        return ranked
    score = _scorer(query, by)
    scores = [(holder, score(value)) for holder, value in evaluated(machine, op, candidates)]
    return dict(merged(machine.context, ranked.items(), scores)[:top])


def _scorer(query: Value, by: Score) -> Callable[[Value], float]:
    if by in ("natural", "unscaled"):
        measure = overlap if by == "natural" else unscaled_similarity
        return partial(sequence_similarity, query, measure=measure)
    score = sequence_scorer(query)
    return score if by == "simm" else lambda rule: score(rule) * (len(rule) == len(query))


def equal_holders(machine: Recaller, op: str, query: Value, stars: bool) -> Kets:
    """The holders whose rules equal the query. With `stars`, a rule's `*` matches any position."""
    if not machine.context.count(op):
        return {}

    def matches(rule: Value) -> bool:
        return len(rule) == len(query) and all(
            (stars and is_star(own)) or have_same_kets((own,), (kets,))
            for own, kets in zip(rule, query, strict=True)
        )

    rules = indexed(machine.context, op)
    table, rows = rules.table, set()
    if len(query) == 1:
        rows.update(rules.index.with_same_labels(query[0]).tolist())
        rows.update(rules.index.starting_with(["*"])[0].tolist() if stars else ())
    equal = [row for row in sorted(rows) if matches((table.kets(row),))]
    held = [(holder, 1.0) for holder in table.labels.texts(table.subjects[equal])]
    # A rule of empty positions has no label to be found by.
    candidates = rules.candidates((*query, {"*": 1.0})) if any(query) else rules.loose
    loose = [(holder, 1.0) for holder, rule in evaluated(machine, op, candidates) if matches(rule)]
    return dict(merged(machine.context, held, loose))


def rank_topics(machine: Recaller, op: str, labels: Kets) -> Iterator[Kets]:
    """For each label, the holders of `op` ranked by its normed frequency class in their rules."""
    if not (labels and machine.context.count(op)):
        return
    context = machine.context
    rules = indexed(context, op)
    loose: dict[str, list[tuple[str, float]]] = {}
    for holder, value in evaluated(machine, op, rules.candidates((labels,))):
        frequencies = FrequencyList(flatten(value))
        for label in frequencies.counts.keys() & labels.keys():
            loose.setdefault(label, []).append((holder, frequencies.normed(label)))
    for label in labels:
        yield dict(merged(context, rules.index.by_frequency(label).items(), loose.get(label, [])))


def indexed(context: Context, op: str) -> "RuleIndex":
    from semantic_db.search.index import RuleIndex

    return RuleIndex.of(context, op)


def evaluated(machine: Recaller, op: str, holders: Iterable[str]) -> Iterator[tuple[str, Value]]:
    """These holders in known order, each with the value of its rule."""
    context = machine.context
    found = [(x, context.get(op, x)) for x in sorted(holders, key=context.ordinal)]
    for holder, rule in found:
        value = machine.answer(op, holder, 1.0) if isinstance(rule, StoredRule) else rule
        yield holder, value or ()


def merged(context: Context, ranked: Iterable[Scored], loose: Sequence[Scored]) -> list[Scored]:
    """One ranking from that of the index and the loose rules, which are in known order."""
    both = list(ranked)
    # Looking up an ordinal is slow, so it is done only where a loose rule ties with a row.
    tied = {term[1] for term in loose} & {term[1] for term in both}
    both += [term for term in loose if term[1] > 0]
    both.sort(key=lambda term: (-term[1], context.ordinal(term[0]) if term[1] in tied else 0))
    return both


def longest_rule(context: Context, op: str) -> int:
    """A number of positions that no rule of `op` exceeds."""
    return indexed(context, op).longest if context.count(op) else 0


def at_least(ranking: Kets, least: float) -> Kets:
    """The start of a ranking, as far as it scores `least` or more. The rest is never read."""

    def is_below(position: int) -> bool:
        return min(slice_kets(ranking, position, position + 1).values()) < least

    return slice_kets(ranking, 0, bisect_left(range(len(ranking)), True, key=is_below))


def without(kets: Kets, label: str, top: int | None) -> Kets:
    """A ranking with one label left out, cut to `top`."""
    if label in kets:
        kets = {other: score for other, score in kets.items() if other != label}
    return kets if top is None else slice_kets(kets, 0, top)
